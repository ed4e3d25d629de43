"""In a quick drag, the plots and the sliders' values follow every move, and the rest every few.

Nobody reads the working at 60 frames a second, and to draw it would take a third of each.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

_SECONDS_APART, _SECONDS_TO_CATCH_UP = 0.08, 0.1
# Not a Timer each time, as the kernel opens a socket for each thread that ever sends a message.
_THREAD = ThreadPoolExecutor(1)


class Pace:
    def __init__(self, draw_all: Callable[[], None]) -> None:
        self._draw_all, self._all_drawn_at = draw_all, time.monotonic()
        self._caught_up = threading.Event()
        self._caught_up.set()

    @property
    def is_too_soon(self) -> bool:
        return time.monotonic() - self._all_drawn_at < _SECONDS_APART

    def drew_all(self) -> None:
        self._all_drawn_at = time.monotonic()
        self._caught_up.set()

    def drew_some(self) -> None:
        """The rest follows, even if this was the last move."""
        if self._caught_up.is_set():
            self._caught_up = threading.Event()
            later = _THREAD.submit(self._catch_up, self._caught_up)
            later.add_done_callback(Future.result)  # logs what would otherwise go unseen

    def _catch_up(self, caught_up: threading.Event) -> None:
        if not caught_up.wait(_SECONDS_TO_CATCH_UP):
            self._draw_all()
