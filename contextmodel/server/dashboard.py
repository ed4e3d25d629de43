"""Voila, set up to serve this one app safely and quickly."""

import asyncio
import gzip
import logging
import socket
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import plotly
import tornado.ioloop
import tornado.web
from jupyter_server.auth.decorator import allow_unauthenticated
from tornado.httpserver import HTTPServer
from traitlets.config import Config
from voila.app import Voila
from voila.tornado.handler import TornadoVoilaHandler

from contextmodel.resources import PLOTLY_JS
from contextmodel.server.kernels import OwnKernel, PromptConnection

_PLOTLY_PATH = f"/plotly-{plotly.__version__}.js"
_EXTENSIONS = [
    "anywidget",
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager8",
]
# A page that vanishes without a word, as a sleeping phone's does, frees its kernel after this long.
IDLE_SECONDS = 90


class PageHandler(TornadoVoilaHandler):
    """Gives each visitor a kernel, until the server is full."""

    @allow_unauthenticated  # so as to turn a stranger away in words, not with a login form
    async def get(self, path: str | None = None) -> None:
        server = self.settings["voila"]
        if path:
            self.send_error(404)
        elif not self.current_user:
            self.send_error(403)
        elif server.visitors() >= server.max_visitors:
            self.send_error(503)
        else:
            server.arriving.add(self)
            try:
                await asyncio.wait_for(super().get(path), IDLE_SECONDS)
            except TimeoutError:
                # Voila would wait for ever on a kernel that failed to start.
                self.finish("<script>location.reload()</script>")
            finally:
                server.arriving.discard(self)

    def flush(self, include_footers: bool = False) -> Any:
        # The first of the page goes out once its kernel exists, and is counted as such.
        self.settings["voila"].arriving.discard(self)
        return super().flush(include_footers)


class PlotlyHandler(tornado.web.RequestHandler):
    """plotly.js, which a browser then loads while its kernel starts, and keeps."""

    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        self.set_header("Content-Encoding", "gzip")
        self.set_header("Cache-Control", "max-age=31536000, immutable")
        self.finish(_packed_plotly())


@cache
def _packed_plotly() -> bytes:
    return gzip.compress(PLOTLY_JS.read_bytes())


class Dashboard(Voila):
    def __init__(self, notebook: Path, host: str, token: str, max_visitors: int) -> None:
        config = Config(
            VoilaConfiguration={
                "template": "",
                "file_allowlist": [],
                "extension_allowlist": _EXTENSIONS,
                "allow_template_override": "NO",
                "allow_theme_override": "NO",
                "kernel_spec_manager_class": OwnKernel,
                "resources": {"plotly_url": _PLOTLY_PATH},
            },
            MappingKernelManager={
                "cull_idle_timeout": IDLE_SECONDS,
                "cull_interval": 10,
                "cull_busy": True,
                "transport_encryption": "auto",
                "kernel_manager_class": "contextmodel.server.forking.VisitorKernel",
            },
        )
        super().__init__(
            config=config,
            notebook_path=str(notebook),
            template_paths=[str(Path(__file__).parent / "pages")],
            ip=host,
            token=token or None,
            kernel_websocket_connection_class=PromptConnection,
            config_file_paths=[],
            log_level="ERROR",
            # Without a token, only localhost may be named: another site's name could point here.
            tornado_settings={
                "allow_remote_access": bool(token) or host not in ("localhost", "127.0.0.1", "::1"),
            },
        )
        # Tornado warns of Jupyter's own ping settings at every connection.
        logging.getLogger("tornado.general").setLevel(logging.ERROR)
        self.max_visitors = max_visitors
        self.arriving: set[PageHandler] = set()
        self.initialize([])

    def run(self, sockets: list[socket.socket], on_ready: Callable[[], None]) -> None:
        self._sockets, self._on_ready = sockets, on_ready
        self.start()

    def visitors(self) -> int:
        return len(self.kernel_manager.list_kernel_ids()) + len(self.arriving)

    def init_handlers(self) -> list[Any]:
        kept = [route for route in super().init_handlers() if "/voila/files" not in route[0]]
        pattern, _, arguments = kept.pop()
        return [*kept, (_PLOTLY_PATH, PlotlyHandler), (pattern, PageHandler, arguments)]

    def listen(self) -> None:
        HTTPServer(self.app).add_sockets(self._sockets)
        self.ioloop = tornado.ioloop.IOLoop.current()
        self.ioloop.add_callback(self._on_ready)
        self.ioloop.add_callback(_packed_plotly)
        try:
            self.ioloop.start()
        except KeyboardInterrupt:
            pass
        finally:
            self.stop()
