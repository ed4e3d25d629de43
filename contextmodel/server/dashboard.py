"""Voila, set up to serve this one app safely and quickly."""

import asyncio
import hmac
import logging
import math
import os
import re
import secrets
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

import tornado.ioloop
import tornado.web
from jupyter_server.auth.decorator import allow_unauthenticated
from tornado.httpserver import HTTPServer
from traitlets.config import Config
from voila.app import Voila
from voila.tornado.handler import TornadoVoilaHandler

from contextmodel.classroom.trouble import TroubleBoard
from contextmodel.resources import PLOTLY_JS
from contextmodel.server.kernels import OwnKernel, PromptConnection
from contextmodel.server.scripts import PLOTLY_PATH, PlotlyHandler, compressing, packed
from contextmodel.server.students import LOCAL_NAMES, Hall, StudentHandler

_EXTENSIONS = [
    "anywidget",
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager8",
]
# A page that vanishes without a word, as a sleeping phone's does, frees its kernel after this long.
IDLE_SECONDS = 90


# Of voila's routes, those that our page uses.
_ROUTES = ("/api/kernels/", "/voila/templates/", "/voila/api/shutdown/", "/voila/labextensions/")
# Windows' select takes 512 sockets. A visitor holds about 6, and more while their page loads.
_WINDOWS_VISITORS, _WINDOWS_CONNECTIONS = 30, 280
# A slow browser may use a connection long after it opened it. Windows has none to spare for that.
_UNUSED_SECONDS = 5 if os.name == "nt" else 60


class PageHandler(TornadoVoilaHandler):
    """Gives each visitor a kernel, until the server is full. The lecturer always gets one."""

    @allow_unauthenticated  # so as to turn a stranger away in words, not with a login form
    async def get(self, path: str | None = None) -> None:
        server: Dashboard = self.settings["voila"]
        if path or not self.current_user:
            return self.send_error(404 if path else 403)
        is_student, visitor = not self._is_lecturer(server), self._visitor()
        if is_student and server.hall and self.get_query_argument("tab", "") == "take-part":
            return self.redirect(
                f"/join?{urlencode({'token': server.secret} if server.secret else {})}"
            )
        if is_student and server.hall and not server.hall.allowed["model"]:
            return self.send_error(423)
        if (is_student or not server.lecturer_key) and not server.has_room_for(visitor):
            return self.send_error(503)
        # The kernel is told of its visitor by us alone.
        asked = parse_qsl(self.request.query, keep_blank_values=True)
        told = [
            (name, value) for name, value in asked if name not in ("lecturer", "role", "visitor")
        ]
        role = "student" if is_student else "lecturer" if server.lecturer_key else "owner"
        self.request.query = urlencode([("role", role), ("visitor", visitor), *told])
        server.arriving.add(self)
        try:
            await asyncio.wait_for(super().get(path), IDLE_SECONDS)
        except TimeoutError:
            # Voila would wait for ever on a kernel that failed to start.
            self.finish("<script>location.reload()</script>")
        finally:
            server.arriving.discard(self)
        return None

    def _is_lecturer(self, server: Dashboard) -> bool:
        """By their link, and from then on by a cookie, as the page takes the key off the screen."""
        key, cookie = server.lecturer_key, f"lecturer-{server.own_port}"
        given = self.get_query_argument("lecturer", "") or self.get_cookie(cookie, "")
        if is_lecturer := hmac.compare_digest(str(given).encode(), key.encode()) or not key:
            self.set_cookie(cookie, key, httponly=True, samesite="Lax")
        return is_lecturer

    def _visitor(self) -> str:
        """Tells a reload from a newcomer."""
        known = self.get_cookie("visitor") or ""
        visitor = known if re.fullmatch(r"[0-9a-f]{16}", known) else secrets.token_hex(8)
        self.set_cookie("visitor", visitor, httponly=True, samesite="Lax")
        return visitor

    def flush(self, include_footers: bool = False) -> Any:
        # The first of the page goes out once its kernel exists, and is counted as such.
        self.settings["voila"].arriving.discard(self)
        return super().flush(include_footers)


def _without_error_pages(handler: Any) -> Any:
    """Only scripts use these routes, and Jupyter's pages need files that we do not serve."""

    class Plain(handler):
        def write_error(self, status_code: int, **_: Any) -> None:
            self.finish()

    return Plain


class _Server(HTTPServer):
    def handle_stream(self, stream: Any, address: Any) -> None:
        if os.name == "nt" and len(self._connections) >= _WINDOWS_CONNECTIONS:
            stream.close()  # the students' page tries again
        else:
            super().handle_stream(stream, address)


class Dashboard(Voila):
    def __init__(
        self,
        notebook: Path,
        host: str,
        token: str,
        lecturer_key: str,
        max_visitors: int,
        board: TroubleBoard,
    ) -> None:
        config = Config(
            VoilaConfiguration={
                "template": "",
                "file_allowlist": [],
                "extension_allowlist": _EXTENSIONS,
                "allow_template_override": "NO",
                "allow_theme_override": "NO",
                "kernel_spec_manager_class": OwnKernel,
                "resources": {"plotly_url": PLOTLY_PATH},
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
                "allow_remote_access": bool(token) or host not in LOCAL_NAMES,
            },
        )
        # Warnings would push the links off the screen: of Jupyter's ping settings at every
        # connection, and of each try by a page that is still open from before a restart.
        for log in ("tornado.general", "tornado.access"):
            logging.getLogger(log).setLevel(logging.ERROR)
        self.max_visitors = (
            min(max_visitors, _WINDOWS_VISITORS) if os.name == "nt" else max_visitors
        )
        self.secret, self.lecturer_key, self._board = token, lecturer_key, board
        self.hall: Hall | None = None
        self._refused = -math.inf
        self.arriving: set[PageHandler] = set()
        self.initialize([])

    def run(self, sockets: list[socket.socket], on_ready: Callable[[], None]) -> None:
        self._sockets, self._on_ready = sockets, on_ready
        self.own_port = sockets[0].getsockname()[1]
        self.start()

    def has_room_for(self, visitor: str) -> bool:
        """Someone who reloads still holds their place, as their old kernel has not yet ended."""
        kernels = map(self.kernel_manager.get_kernel, self.kernel_manager.list_kernel_ids())
        queries = [getattr(one, "query", "") for one in kernels]
        queries += [page.request.query for page in self.arriving]
        places = [query for query in queries if "role=lecturer" not in query.partition("&")[0]]
        if (
            len(places) < self.max_visitors
            or sum(f"visitor={visitor}" in one for one in places) == 1
        ):
            return True
        self._refused = time.monotonic()
        full = f"The whole app is full, at {self.max_visitors} visitors. Others wait for a place"
        self._board.post("room", f"{full}{'; the experiment is open to all' * bool(self.hall)}.")
        return False

    def init_handlers(self) -> list[Any]:
        *routes, (pattern, _, arguments) = super().init_handlers()
        routes = [
            (path, _without_error_pages(compressing(handler)), *rest)
            for path, handler, *rest in routes
            if path.startswith(_ROUTES)
        ]
        if self.hall:
            routes += [
                ("/join(?:/(.+))?", StudentHandler, {"hall": self.hall, "token": self.secret})
            ]
        return [*routes, (PLOTLY_PATH, PlotlyHandler), (pattern, PageHandler, arguments)]

    async def _keep_watch(self) -> None:
        """Waking often also lets Windows notice Ctrl+C."""
        if time.monotonic() - self._refused > 30:
            self._board.post("room", "")
        if self.hall:
            await self.hall.look_at_file()

    def listen(self) -> None:
        server = _Server(self.app, idle_connection_timeout=_UNUSED_SECONDS, max_body_size=2**20)
        server.add_sockets(self._sockets)
        tornado.ioloop.PeriodicCallback(self._keep_watch, 500).start()
        self.ioloop = tornado.ioloop.IOLoop.current()
        self.ioloop.add_callback(self._on_ready)
        self.ioloop.add_callback(packed, str(PLOTLY_JS))
        try:
            self.ioloop.start()
        except KeyboardInterrupt:
            pass
        finally:
            if self.hall:
                self.hall.close()
            self.stop()
