"""Just enough of two protocols to run a script in Firefox and in WebKit."""

import asyncio
import json
import os
import shutil
import subprocess
import tempfile
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from tornado.websocket import websocket_connect

from support.servers import free_port, is_listening, wait_until


@contextmanager
def _running(command, port):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Any request for another host goes to a closed port on this one.
        own = {
            "HOME": home,
            "WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS": "1",
            "no_proxy": "localhost,127.0.0.1",
        }
        own |= dict.fromkeys(["http_proxy", "https_proxy"], f"http://127.0.0.1:{free_port()}")
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = psutil.Popen(
            [part.format(home=home) for part in command], env=os.environ | own, **quiet
        )
        try:
            wait_until(lambda: is_listening(port), 90, "the browser's start")
            yield
        finally:
            for one in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    one.terminate()
            process.wait(20)


def in_firefox(url, script):
    """The value of the promise that the script gives."""
    port = free_port()

    async def talk():
        socket = await websocket_connect(f"ws://127.0.0.1:{port}/session")

        async def ask(method, **params):
            socket.write_message(json.dumps({"id": 1, "method": method, "params": params}))
            while "id" not in (
                reply := json.loads(await asyncio.wait_for(socket.read_message(), 90))
            ):
                pass
            return reply["result"]

        await ask("session.new", capabilities={})
        tab = (await ask("browsingContext.create", type="tab"))["context"]
        await ask("browsingContext.navigate", context=tab, url=url, wait="complete")
        answer = await ask(
            "script.evaluate", expression=script, target={"context": tab}, awaitPromise=True
        )
        return answer["result"]["value"] if answer["type"] == "success" else answer

    command = [
        "firefox-esr",
        "--headless",
        "--profile",
        "{home}",
        f"--remote-debugging-port={port}",
    ]
    with _running(command, port), ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, talk()).result()


def in_webkit(url, script):
    port = free_port()

    def ask(path, **content):
        request = urllib.request.Request(
            f"http://127.0.0.1:{port}/session{path}", json.dumps(content).encode()
        )
        with urllib.request.urlopen(request, timeout=90) as reply:
            return json.load(reply)["value"]

    browser = {
        "binary": str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"))),
        "args": ["--automation"],
    }
    with _running(["xvfb-run", "-a", "WebKitWebDriver", f"--port={port}"], port):
        wanted = {"webkitgtk:browserOptions": browser, "timeouts": {"script": 80_000}}
        session = ask("", capabilities={"alwaysMatch": wanted})["sessionId"]
        ask(f"/{session}/url", url=url)
        return ask(f"/{session}/execute/sync", script=f"return {script}", args=[])


ENGINES = {"firefox-esr": in_firefox, "WebKitWebDriver": in_webkit}


def is_installed(engine):
    return bool(shutil.which(engine))
