"""Real servers and a real browser."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
DRAWN = ".cm-heatmap-figure .main-svg"
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]


def find_browser():
    names = ["chromium", "chromium-browser", "google-chrome", "chrome"]
    usual = [
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    ]
    return next(filter(None, map(shutil.which, names + usual)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_browser(), args=_QUIET)


def wait_until(condition, seconds=30, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{what} did not hold within {seconds} s"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Server:
    """`python -m` these arguments on a free loopback port, with no Jupyter settings."""

    flags = ("--no-browser",)

    def __init__(self, *arguments, cwd=None, port=None, python=sys.executable, env=()):
        self.port = port or free_port()
        self.url = f"http://localhost:{self.port}/"
        self._home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.home = Path(self._home.name)
        places = {"CONFIG_DIR": "config", "DATA_DIR": "data", "RUNTIME_DIR": "runtime"}
        own = {f"JUPYTER_{name}": str(self.home / folder) for name, folder in places.items()}
        own |= dict.fromkeys(["TMPDIR", "IPYTHONDIR"], str(self.home))
        with (self.home / "log").open("wb") as log:
            self.process = psutil.Popen(
                [python, "-m", *map(str, arguments), *self.flags, f"--port={self.port}"],
                cwd=cwd or self.home,
                env=os.environ | own | dict(env),
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        wait_until(self._listening, 60, "the server's start")

    def _listening(self):
        assert self.process.poll() is None, self.log
        return is_listening(self.port)

    @property
    def log(self):
        return (self.home / "log").read_text()

    def printed(self, pattern):
        return wait_until(lambda: re.search(pattern, self.log), what=pattern)[1]

    def kernels(self):
        def is_kernel(child):
            try:
                forked = child.ppid() != self.process.pid and "forkserver" in str(child.cmdline())
                return forked or bool({"-f", "--multiprocessing-fork"} & set(child.cmdline()))
            except psutil.Error:
                return False

        return list(filter(is_kernel, self.process.children(recursive=True)))

    def stop(self, kill=False):
        if self.process.poll() is None:
            children = self.process.children(recursive=True)
            self.process.kill() if kill else self.process.terminate()
            for process in psutil.wait_procs([self.process, *children], 0 if kill else 10)[1]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self._home.cleanup()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
