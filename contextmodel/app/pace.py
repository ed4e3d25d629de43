"""A move by hand draws the plots and the sliders' values first. The rest of the page follows.

Nobody reads the working at 60 frames a second, and to draw it would take a third of each.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

# Moves fewer seconds apart than this are a drag. The rest is drawn when it pauses for as long.
_PAUSE = 0.15
# After a single move, the rest waits only for the plots to be painted.
_PAINTING = 0.03
# A drag also draws all at every so many moves. By the clock, a slow machine would at each one.
_MOVES = 12
# Not a Timer each time, as the kernel opens a socket for each thread that ever sends a message.
_THREAD = ThreadPoolExecutor(1)


class Pace:
    def __init__(self, draw_all: Callable[[], None]) -> None:
        self._draw_all = draw_all
        self._moved_at, self._moves_behind = 0.0, 0
        self._overtaken = threading.Event()

    def moved(self) -> bool:
        """Whether to draw all of this move. If not the rest follows, even if no other move does."""
        now = time.monotonic()
        in_a_drag, self._moved_at = now - self._moved_at < _PAUSE, now
        self._moves_behind += 1
        if self._moves_behind >= _MOVES:
            return True
        self._overtaken.set()
        self._overtaken = threading.Event()
        later = _THREAD.submit(self._catch_up, self._overtaken, _PAUSE if in_a_drag else _PAINTING)
        later.add_done_callback(Future.result)  # logs what would otherwise go unseen
        return False

    def drew_all(self) -> None:
        self._moves_behind = 0
        self._overtaken.set()

    def _catch_up(self, overtaken: threading.Event, seconds: float) -> None:
        if not overtaken.wait(seconds):
            self._draw_all()
