"""Visitors' kernels, forked from one process that has loaded the app, so they start at once."""

import multiprocessing
import os
import sys
import threading
from importlib import import_module
from typing import Any

from jupyter_client.provisioning import LocalProvisioner
from jupyter_server.services.kernels.kernelmanager import ServerKernelManager

_PRELOAD = "contextmodel.server.preload"
# Elsewhere a fork is unsafe or unavailable, and each kernel loads the app for itself.
_PROCESSES: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")


def warm_up() -> None:
    """Start loading the app now, ahead of the first visitor."""
    if sys.platform == "linux":
        _PROCESSES.set_forkserver_preload([_PRELOAD])
        import_module("multiprocessing.forkserver").ensure_running()


def _run_kernel(connection_file: str, environment: dict[str, str], folder: str) -> None:
    def end_with_server() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(0)

    threading.Thread(target=end_with_server, daemon=True).start()
    os.environ.update(environment)
    os.chdir(folder)
    import_module(_PRELOAD)
    from ipykernel.kernelapp import launch_new_instance

    # Given a parent, the kernel does not print how to connect to it.
    parent = [f"--IPKernelApp.parent_handle={os.getppid()}"] if os.name == "posix" else []
    launch_new_instance(["-f", connection_file, "--HistoryManager.enabled=False", *parent])


class _AsPopen:
    """A multiprocessing process with the methods that Jupyter calls on a subprocess."""

    stdin = stdout = stderr = None

    def __init__(self, process: Any) -> None:
        self._process, self.kill = process, process.kill

    def poll(self) -> int | None:
        return self._process.exitcode

    wait = poll


class _Provisioner(LocalProvisioner):
    async def launch_kernel(self, cmd: list[str], **settings: Any) -> Any:
        arguments = self.parent.connection_file, settings["env"], settings["cwd"]  # type: ignore[union-attr]
        process = _PROCESSES.Process(target=_run_kernel, args=arguments)
        process.start()
        self.process, self.pid = _AsPopen(process), process.pid  # type: ignore[assignment]
        return self.connection_info

    async def send_signal(self, signum: int) -> None:
        """Jupyter signals only to end a kernel, and a dashboard's has nothing to finish."""
        if self.process:
            self.process.kill()


class VisitorKernel(ServerKernelManager):
    async def _async_pre_start_kernel(self, **settings: Any) -> Any:
        # A restarted kernel has no widgets, so it would only hold a place.
        self.autorestart = False
        self.provisioner = _Provisioner(parent=self, kernel_spec=self.kernel_spec)
        return await super()._async_pre_start_kernel(**settings)
