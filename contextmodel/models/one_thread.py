"""Holds BLAS to one thread while we compute, and then gives the user's setting back.

Its pools fight each other and our own threads for the cores, and can slow a fit tenfold.
"""

import sys
import threading
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _pools(with_scipy: bool) -> ThreadpoolController:
    """Finding the pools is slow, so it is done again only once scipy has brought its own."""
    return ThreadpoolController()


class _OneThread:
    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                pools = _pools("scipy.optimize" in sys.modules)
                self._limit = pools.limit(limits=1, user_api="blas")

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


ONE_THREAD = _OneThread()
