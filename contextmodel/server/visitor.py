"""One visitor's kernel. Forked kernels share all that has been loaded before they start."""

import multiprocessing
import os
import signal
import sys
import threading

# Elsewhere a fork is unsafe or unavailable, and each kernel loads the app for itself.
FORKS = sys.platform == "linux"
PROCESSES = multiprocessing.get_context("forkserver" if FORKS else "spawn")


def warm_up() -> None:
    """Start loading the app now, ahead of the first visitor."""
    # Thirty visitors share the cores, and the arrays are small: a thread pool each would only wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A visitor's kernel has one page, so no other needs to hear each move echoed.
    os.environ["JUPYTER_WIDGETS_ECHO"] = "0"
    if FORKS:
        from multiprocessing import forkserver

        PROCESSES.set_forkserver_preload([__name__, "contextmodel.server.preload"])
        forkserver.ensure_running()


def run_kernel(connection_file: str, environment: dict[str, str], folder: str) -> None:
    follow_server()
    os.environ.update(environment)
    os.chdir(folder)
    if "role=student" in environment.get("QUERY_STRING", ""):
        give_way()
    do_without_extras()
    import ipywidgets
    from ipykernel.kernelapp import IPKernelApp

    kernel = IPKernelApp.instance()
    # By default the kernel remembers the last 65,536 messages' signatures, which take 10 MB.
    lean = ["--HistoryManager.enabled=False", "--Session.digest_history_size=1024"]
    # At any lower level of logging, the kernel prints how to connect to it.
    kernel.initialize(["-f", connection_file, *lean, "--log-level=CRITICAL"])
    kernel.log_level = "WARN"
    # ipywidgets does this as it is imported, but only if a kernel is running by then.
    ipywidgets.register_comm_target()
    kernel.start()


def give_way() -> None:
    """Run at low priority, so that the projector stays quick."""
    import psutil

    psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else 19)


def do_without_extras() -> None:
    """A dashboard has no use for the debugger or for completion, which the kernel would load."""
    sys.modules.update(debugpy=None, jedi=None)  # type: ignore[call-overload]


def follow_server() -> None:
    """Leave Ctrl+C to the server, and end when it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_server, daemon=True).start()


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)
