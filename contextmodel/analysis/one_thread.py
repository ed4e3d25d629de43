"""Holds BLAS to one thread while any fit runs, and then gives the user's setting back."""

import threading

import scipy.optimize  # noqa: F401 - its BLAS must be loaded to be found
from threadpoolctl import ThreadpoolController


class _OneThread:
    """numpy's and scipy's pools of threads fight over the cores, and slow a fit tenfold."""

    def __init__(self) -> None:
        self._pools, self._lock = ThreadpoolController(), threading.Lock()
        self._users = 0

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                self._limit = self._pools.limit(limits=1, user_api="blas")

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


ONE_THREAD = _OneThread()
