"""Kernels that are this environment's own, and a connection to them that does not lag."""

from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Nagle's algorithm holds each small message for 40 ms, which caps a drag at 21 frames/s."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


class OwnKernel(KernelSpecManager):
    """A user's own `python3` kernel would win over ours, and may lack this package."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, kernel_dirs=[])
