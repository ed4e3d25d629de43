"""A widget that shows a laboratory, or parts of one. Its page sends actions, and gets HTML back."""

import gzip
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets

from contextmodel.app.laboratory import Laboratory
from contextmodel.classroom.screens import PAGES
from contextmodel.plots.style import DARK
from contextmodel.resources import PLOTLY_JS


def _joined(pattern: str) -> str:
    """The page's scripts, or styles, as one text: they share a scope and need no build."""
    shared = [file for file in sorted(PAGES.glob(pattern)) if file.name != "page.js"]
    files = shared + sorted(Path(__file__).parent.glob(f"static/{pattern}"))
    return "\n".join(file.read_text() for file in files)


class View(anywidget.AnyWidget):
    _esm = f"const DARK = {json.dumps(DARK)};\n{_joined('*.js')}"
    _css = _joined("*.css")

    # The whole picture is in synced traits, so that a reloaded notebook shows the present state.
    page = traitlets.Unicode().tag(sync=True)
    controls = traitlets.Unicode().tag(sync=True)
    panel = traitlets.Unicode().tag(sync=True)
    working = traitlets.Unicode().tag(sync=True)
    values = traitlets.Dict().tag(sync=True)  # apart from the controls, so a move spares those
    still = traitlets.Unicode().tag(sync=True)  # what a notebook shows without a kernel
    pictures = traitlets.Dict().tag(sync=True)  # by the keys that the page names them by
    progress = traitlets.Dict().tag(sync=True)
    answered = traitlets.Int().tag(sync=True)
    children = traitlets.Tuple().tag(sync=True, **ipywidgets.widget_serialization)

    def __init__(self, laboratory: Laboratory, parts: Sequence[str] | None) -> None:
        self._laboratory, self._parts = laboratory, parts
        with laboratory.lock:
            super().__init__(**self._drawn(whole=True))
            laboratory.redraws.append(self._redraw)
        self.on_msg(self._receive)

    def _drawn(self, whole: bool) -> dict[str, Any]:
        laboratory = self._laboratory
        running = laboratory.session.jobs.running()
        return laboratory.drawn(self._parts, whole) | {
            "pictures": laboratory.pictures(),
            "progress": {name: job.fraction for name, job in running.items() if job.fraction},
            "answered": laboratory.answered,
        }

    def _redraw(self, whole: bool) -> None:
        with self.hold_sync():
            for name, value in self._drawn(whole).items():
                setattr(self, name, value)

    def _receive(self, _: object, message: dict[str, Any], buffers: Sequence[memoryview]) -> None:
        def reply(content: dict[str, Any], data: bytes | None = None) -> None:
            self.send(content | {"to": message.get("view")}, None if data is None else [data])

        action, laboratory = message.get("action"), self._laboratory
        if action == "plotly":
            reply({"kind": "plotly"}, gzip.compress(PLOTLY_JS.read_bytes(), 1))
        elif action == "guarded":
            laboratory.sliders.resend()
        elif action == "beat":
            reply({"kind": "beat"})
            if laboratory.responses.has_news():
                laboratory.settle()
        elif action in laboratory.actions:
            with laboratory.lock:
                laboratory.session.reply = reply
                laboratory.act(action, *message.get("arguments", ()), *map(bytes, buffers))

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return data | ({"text/html": self.still} if self.still else {}), metadata

    def close(self) -> None:
        if self.comm is not None:
            self._laboratory.redraws.remove(self._redraw)
            self.layout.close()
        super().close()
