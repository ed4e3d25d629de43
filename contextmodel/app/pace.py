"""A move by hand draws the plots and the sliders' values first. The rest of the page follows.

Nobody reads the working at 60 frames a second, and to draw it would take a third of each.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

# Seconds. Moves that come closer than the first are a drag, in which all is drawn about as often.
_APART = 0.08
# How long the rest waits: for the plots of one move to be painted, or for a drag to go on.
_AFTER_ONE_MOVE, _AFTER_A_DRAG = 0.03, 0.1
# Not a Timer each time, as the kernel opens a socket for each thread that ever sends a message.
_THREAD = ThreadPoolExecutor(1)


class Pace:
    def __init__(self, draw_all: Callable[[], None]) -> None:
        self._draw_all = draw_all
        self._all_drawn_at = self._moved_at = time.monotonic()
        self._caught_up = threading.Event()
        self._caught_up.set()

    def moved(self) -> bool:
        """Whether to draw all of this move. If not the rest follows, even if no other move does."""
        now = time.monotonic()
        in_a_drag, self._moved_at = now - self._moved_at < _APART, now
        if in_a_drag and now - self._all_drawn_at > _APART:
            return True
        if self._caught_up.is_set():
            self._caught_up = threading.Event()
            seconds = _AFTER_A_DRAG if in_a_drag else _AFTER_ONE_MOVE
            later = _THREAD.submit(self._catch_up, self._caught_up, seconds)
            later.add_done_callback(Future.result)  # logs what would otherwise go unseen
        return False

    def drew_all(self) -> None:
        self._all_drawn_at = time.monotonic()
        self._caught_up.set()

    def _catch_up(self, caught_up: threading.Event, seconds: float) -> None:
        if not caught_up.wait(seconds):
            self._draw_all()
