"""A visitor without a browser: it speaks to the dashboard as the page does."""

import asyncio
import json
import re
import uuid
from urllib.parse import urlsplit

from jupyter_server.services.kernels.connection.base import deserialize_binary_message
from tornado.httpclient import AsyncHTTPClient, HTTPClientError, HTTPRequest
from tornado.websocket import websocket_connect


class Visitor:
    async def ask_for_page(self, link, cookie=""):
        client = AsyncHTTPClient(force_instance=True)
        response = await client.fetch(
            link, raise_error=False, request_timeout=300, headers={"Cookie": cookie}
        )
        client.close()
        self.cookie = "; ".join(
            one.partition(";")[0] for one in response.headers.get_list("Set-Cookie")
        )
        self.status, self.html = response.code, response.body.decode()

    async def arrive(self, link):
        """Ask for the page, connect to its kernel, and fetch the widgets' state."""
        await self.ask_for_page(link)
        if self.status != 200:
            return self
        address, kernel = urlsplit(link), re.search(r'"kernelId": "([\w-]+)"', self.html)[1]
        channels = (
            f"ws://{address.netloc}/api/kernels/{kernel}/channels?session_id=s&{address.query}"
        )
        self._socket = await websocket_connect(
            HTTPRequest(channels, request_timeout=300, connect_timeout=300), max_message_size=2**27
        )
        control = {"comm_id": "control", "target_name": "jupyter.widget.control", "data": {}}
        self.send("comm_open", control, {"version": "1.0.0"})
        self.send("comm_msg", {"comm_id": "control", "data": {"method": "request_states"}})
        states = (await self.receive(lambda data: data.get("method") == "update_states"))["states"]
        self.widgets = {name: widget["state"] for name, widget in states.items()}
        return self

    def send(self, kind, content, metadata=None):
        header = {
            "msg_id": uuid.uuid4().hex,
            "msg_type": kind,
            "session": "s",
            "username": "",
            "version": "5.3",
        }
        message = {
            "header": header,
            "parent_header": {},
            "metadata": metadata or {},
            "content": content,
        }
        self._socket.write_message(json.dumps(message | {"channel": "shell"}))

    async def receive(self, wanted):
        while True:
            raw = await asyncio.wait_for(self._socket.read_message(), 300)
            message = json.loads(raw) if isinstance(raw, str) else deserialize_binary_message(raw)
            if wanted(data := message["content"].get("data", {})):
                return data

    async def move_slider(self, value):
        """Returns once the new picture has come back."""
        slider = next(
            name for name, state in self.widgets.items() if state.get("description") == "s[D3]"
        )
        update = {"method": "update", "state": {"value": value}, "buffer_paths": []}
        self.send("comm_msg", {"comm_id": slider, "data": update})
        await self.receive(lambda data: "panel" in data.get("state", {}))

    @property
    def _app(self):
        return next(name for name, state in self.widgets.items() if "page" in state)

    async def act(self, action, *arguments, answer="update"):
        content = {"action": action, "arguments": arguments}
        self.send(
            "comm_msg", {"comm_id": self._app, "data": {"method": "custom", "content": content}}
        )
        await self.receive(
            lambda data: answer in (data.get("method"), data.get("content", {}).get("kind"))
        )


class Student:
    """Speaks to the server as the students' page does, and tries again as that does."""

    def __init__(self, link, record):
        self.link, self.record = link, record

    async def _fetch(self, url, **how):
        while True:
            client = AsyncHTTPClient(force_instance=True)
            try:
                response = await client.fetch(url, raise_error=False, request_timeout=300, **how)
                if response.code != 503:
                    assert response.code == 200, response.body
                    return response.body.decode()
            except OSError, HTTPClientError:
                pass
            finally:
                client.close()
            await asyncio.sleep(1)

    async def post(self, what, **content):
        body, kind = json.dumps({"key": self.key, **content}), {"Content-Type": "application/json"}
        url = self.link.replace("/join", f"/join/{what}")
        return json.loads(await self._fetch(url, method="POST", body=body, headers=kind))

    async def take_part(self, pause=0.0):
        self.key = re.search(r'"key": "([\w-]+)"', await self._fetch(self.link))[1]
        start = self.record | {"practice": [], "testing": False, "test": []}
        receipt = await self.post("record", record=start | {"condition": None})
        self.record["condition"] = receipt["condition"]
        for done in range(len(self.record["test"]) + 1):
            await asyncio.sleep(pause)
            await self.post("record", record=self.record | {"test": self.record["test"][:done]})

    async def result(self, fit=False):
        return (await self.post("result", record=self.record, fit=fit))["html"]
