import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

from contextmodel.server.kernels import PromptConnection


def passed_on(monkeypatch, request, steps):
    """What the page hears, when the kernel takes these steps in answer to a request."""
    heard, connection = [], PromptConnection()
    session = connection.session

    def hear(_, stream, message):
        content = session.unpack(message[-1])
        heard.append(content.get("execution_state", "update"))

    monkeypatch.setattr(ZMQChannelsWebsocketConnection, "handle_outgoing_message", hear)
    monkeypatch.setattr(ZMQChannelsWebsocketConnection, "disconnect", lambda _: None)

    async def answer():
        parent = session.msg(request)
        for step in [*steps.split(), "wait"]:
            if step == "wait":
                await asyncio.sleep(0.15)
            elif step == "close":
                connection.disconnect()
            else:
                kind = (
                    ("comm_msg", {}) if step == "update" else ("status", {"execution_state": step})
                )
                message = session.serialize(session.msg(*kind, parent=parent))
                connection.handle_outgoing_message("iopub", message)

    with ThreadPoolExecutor() as thread:  # Playwright keeps a loop running in this one
        thread.submit(asyncio.run, answer()).result()
    return " ".join(heard)


@pytest.mark.parametrize(
    ("asked", "steps", "heard"),
    [
        ("comm_msg", "busy update idle", "update idle"),
        ("comm_msg", "busy wait update idle", "busy update idle"),
        ("comm_msg", "busy update wait idle", "update busy idle"),
        ("comm_msg", "busy close", ""),
        ("execute_request", "busy update idle", "busy update idle"),
    ],
)
def test_the_page_hears_that_a_widget_keeps_the_kernel_busy_only_if_it_lasts(
    monkeypatch, asked, steps, heard
):
    assert passed_on(monkeypatch, asked, steps) == heard
