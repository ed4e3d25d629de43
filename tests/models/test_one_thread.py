import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from contextmodel.models.one_thread import ONE_THREAD

SCIPY_COMES_MEANWHILE = """
import sys, types, numpy
from threadpoolctl import threadpool_info
from contextmodel.models.one_thread import ONE_THREAD

def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

users = threads()
sys.modules["scipy.optimize"] = types.ModuleType("half imported")
with ONE_THREAD:
    del sys.modules["scipy.optimize"]
    import scipy.optimize
    with ONE_THREAD:
        assert threads() <= {1}
assert threads() == users
"""


def test_scipys_pool_is_held_too_if_it_is_imported_during_a_redraw():
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", SCIPY_COMES_MEANWHILE], check=True, env=environment)


def test_any_thread_can_hold_the_pools_and_any_other_give_them_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    import_module("numpy")
    if not threads():
        pytest.skip("this BLAS has no pool that can be limited")
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as job:
        users = threads()
        job.submit(ONE_THREAD.__enter__).result()
        held = threads()
        ONE_THREAD.__exit__()
        assert 1 in held and threads() == users
