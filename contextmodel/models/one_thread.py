"""Holds BLAS to one thread while we compute, and then gives the user's setting back.

Its pools fight each other and our own threads for the cores, and can slow a fit tenfold.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import OpenBLASController, ThreadpoolController


@cache
def _pools(with_scipy: bool) -> ThreadpoolController:
    """Finding the pools is slow, so it is done again only once scipy has brought its own."""
    return ThreadpoolController()


@contextmanager
def _from_any_thread() -> Iterator[None]:
    """From 3.8, threadpoolctl heeds only the first thread to set a limit, until that is cleared."""
    clear = getattr(OpenBLASController, "clear_controlling_thread", lambda force: None)
    clear(force=True)
    yield
    clear(force=True)


class _OneThread:
    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._limits: dict[ThreadpoolController, Any] = {}

    def __enter__(self) -> None:
        with self._lock, _from_any_thread():
            self._users += 1
            # While another thread is still importing scipy, its pool may not be there to find.
            pools = _pools(hasattr(sys.modules.get("scipy.optimize"), "minimize"))
            if pools not in self._limits:
                self._limits[pools] = pools.limit(limits=1, user_api="blas")

    def __exit__(self, *_: object) -> None:
        with self._lock, _from_any_thread():
            self._users -= 1
            while self._limits and not self._users:
                self._limits.popitem()[1].restore_original_limits()


ONE_THREAD = _OneThread()
