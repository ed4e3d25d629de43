"""Kernels that are this environment's own, and a connection to them that does not lag."""

import asyncio
from functools import partial
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

_BUSY_AFTER_SECONDS = 0.1


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Gets the answer to a move to the page at once, and with nothing ahead of it."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._held: dict[str, asyncio.TimerHandle] = {}  # by the request that each is about

    def connect(self) -> Any:
        # Nagle's algorithm holds each small message for 40 ms, which caps a drag at 21 frames/s.
        self.websocket_handler.set_nodelay(True)
        return super().connect()

    def handle_outgoing_message(self, stream: Any, outgoing_msg: list[Any]) -> None:
        """A page that is hard at work takes in one message between frames, so each costs a frame.

        It is therefore told that the kernel is busy with a widget only if that lasts.
        """
        forward = partial(super().handle_outgoing_message, stream, outgoing_msg)
        request, state = self._status_for_a_widget(outgoing_msg)
        if held := self._held.pop(request, None):
            held.cancel()
        if state == "busy":
            self._held[request] = asyncio.get_running_loop().call_later(
                _BUSY_AFTER_SECONDS, forward
            )
        else:
            forward()

    def _status_for_a_widget(self, message: list[Any]) -> tuple[str, str]:
        """The request and the kernel's state; both empty for any other kind of message."""
        _, (_, header, parent, _, content, *_) = self.session.feed_identities(message)
        unpack = self.session.unpack
        if unpack(header)["msg_type"] == "status" and unpack(parent).get("msg_type") == "comm_msg":
            return unpack(parent)["msg_id"], unpack(content)["execution_state"]
        return "", ""

    def disconnect(self) -> Any:
        for held in self._held.values():
            held.cancel()
        return super().disconnect()


class OwnKernel(KernelSpecManager):
    """A user's own `python3` kernel would win over ours, and may lack this package."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, kernel_dirs=[])
