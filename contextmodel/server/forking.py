"""Has Jupyter start visitors' kernels through multiprocessing, which can fork them ready-made."""

import os
import secrets
import sys
from collections.abc import Mapping
from typing import Any

from jupyter_client.provisioning import LocalProvisioner
from jupyter_server.services.kernels.kernelmanager import ServerKernelManager

from contextmodel.server.visitor import FORKS, PROCESSES, run_kernel


class _AsPopen:
    """A multiprocessing process with the methods that Jupyter calls on a subprocess."""

    stdin = stdout = stderr = None

    def __init__(self, process: Any) -> None:
        self._process, self.kill = process, process.kill

    def poll(self) -> int | None:
        return self._process.exitcode

    wait = poll


def not_inherited(environment: Mapping[Any, str], inherited: Mapping[str, str]) -> dict[str, str]:
    """On Windows, more than a pipe holds would hang the server if Ctrl+C ended the kernel first."""
    # Some names are members of voila's enum, and unpickling those would import all of voila.
    named = {getattr(name, "value", name): text for name, text in environment.items()}
    return {name: text for name, text in named.items() if inherited.get(name) != text}


class _Provisioner(LocalProvisioner):
    async def launch_kernel(self, cmd: list[str], **settings: Any) -> Any:
        environment = not_inherited(settings["env"], {} if FORKS else os.environ)
        arguments = self.parent.connection_file, environment, settings["cwd"]  # type: ignore[union-attr]
        process = PROCESSES.Process(target=run_kernel, args=arguments)  # type: ignore[attr-defined]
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
        self.query = str(settings["env"].get("QUERY_STRING", ""))  # says whose place it is
        if sys.platform == "linux":
            # In a crowd, a TCP port chosen for one kernel can be taken before it is bound.
            self.transport, self.ip = "ipc", f"@contextmodel-{secrets.token_hex(8)}"
        self.provisioner = _Provisioner(parent=self, kernel_spec=self.kernel_spec)
        return await super()._async_pre_start_kernel(**settings)
