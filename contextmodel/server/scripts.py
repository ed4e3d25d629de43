"""The page's scripts, compressed once for all visitors."""

import gzip
from functools import cache
from pathlib import Path
from typing import Any

import plotly
import tornado.web

from contextmodel.resources import PLOTLY_JS

PLOTLY_PATH = f"/plotly-{plotly.__version__}.js"


@cache
def packed(path: str) -> bytes:
    return gzip.compress(Path(path).read_bytes(), 6)


class PlotlyHandler(tornado.web.RequestHandler):
    """plotly.js, which a browser then loads while its kernel starts, and keeps."""

    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        self.set_header("Content-Encoding", "gzip")
        self.set_header("Cache-Control", "max-age=31536000, immutable")
        self.finish(packed(str(PLOTLY_JS)))


def compressing(handler: Any) -> Any:
    """One of voila's handlers. If it serves files, it now sends them compressed."""
    if not issubclass(handler, tornado.web.StaticFileHandler):
        return handler

    class Compressing(handler):
        @classmethod
        def get_content(cls, path: str, start: int | None = None, end: int | None = None) -> bytes:
            return packed(path)[start:end]

        def get_content_size(self) -> int:
            return len(packed(self.absolute_path))

        def set_extra_headers(self, path: str) -> None:
            super().set_extra_headers(path)
            self.set_header("Content-Encoding", "gzip")

    return Compressing
