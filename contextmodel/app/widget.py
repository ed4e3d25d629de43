"""The widget. The page sends actions; the panels answer them; what they render goes back."""

import gzip
import json
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets

from contextmodel.app.jobs import Jobs, explain
from contextmodel.app.panels.compare import Compare
from contextmodel.app.panels.controls import Controls
from contextmodel.app.panels.data import Data
from contextmodel.app.panels.explore import Explore
from contextmodel.app.panels.exports import Exports
from contextmodel.app.panels.header import Header
from contextmodel.app.panels.join import Join
from contextmodel.app.panels.responses import Responses
from contextmodel.app.panels.robustness import Robustness
from contextmodel.app.panels.take_part import TakePart
from contextmodel.app.panels.upload import Upload
from contextmodel.app.session import Notice, Panel, Session
from contextmodel.app.sliders import Sliders
from contextmodel.models.model import Model
from contextmodel.plots.style import DARK
from contextmodel.reporting.templates import environment
from contextmodel.resources import PLOTLY_JS

_HERE = Path(__file__).parent
TEMPLATES = environment(_HERE / "templates")


def _joined(pattern: str) -> str:
    """The page's scripts, or styles, as one text: they share a scope and need no build."""
    return "\n".join(file.read_text("utf-8") for file in sorted(_HERE.glob(f"static/{pattern}")))


class App(anywidget.AnyWidget):
    """The laboratory. `model` is what the sliders now say."""

    _esm = f"const DARK = {json.dumps(DARK)};\n{_joined('*.js')}"
    _css = _joined("*.css")

    # The whole picture is in synced traits, so that a reloaded notebook shows the present state.
    page = traitlets.Unicode().tag(sync=True)
    panel = traitlets.Unicode().tag(sync=True)
    progress = traitlets.Dict().tag(sync=True)
    children = traitlets.Tuple().tag(sync=True, **ipywidgets.widget_serialization)

    def __init__(self, session: Session) -> None:
        self.session, self._lock = session, threading.RLock()
        self._revision = 0  # makes the page differ after an action, even one that changed nothing
        session.jobs = Jobs(self._lock, self._show_progress, self._job_ended)
        self._sliders = Sliders(self._move)
        self._responses = Responses(session)
        upload, self._header = Upload(session), Header(session)
        self._controls = Controls(session, self._sliders)
        self._take_part = TakePart(session, self._responses)
        self._tabs: dict[str, Panel] = {
            "explore": Explore(session, self._responses),
            "robustness": Robustness(session),
            "compare": Compare(session),
            "data": Data(session, upload),
            "take-part": self._take_part,
        }
        if session.hosting.join_link:
            self._tabs["join"] = Join(session, self._responses)
        others = self._responses, self._header, self._controls, Exports(session), upload
        self._panels = [*others, *self._tabs.values()]
        self._actions = self._collect("on_")
        session.tasks = self._collect("task_")
        if session.tab not in self._tabs:
            session.tab = "explore"
        super().__init__(**self._rendered())
        self.on_msg(self._receive)

    @property
    def model(self) -> Model:
        return self.session.state.model

    def _collect(self, prefix: str) -> dict[str, Any]:
        return {
            name.removeprefix(prefix): getattr(panel, name)
            for panel in self._panels
            for name in dir(panel)
            if name.startswith(prefix)
        }

    def _receive(self, _: object, message: dict[str, Any], buffers: Sequence[memoryview]) -> None:
        def reply(content: dict[str, Any], data: bytes | None = None) -> None:
            self.send(content | {"to": message.get("view")}, None if data is None else [data])

        action = message.get("action")
        if action == "plotly":
            reply({"kind": "plotly"}, gzip.compress(PLOTLY_JS.read_bytes(), 1))
        elif action == "beat":
            reply({"kind": "beat"})
            if self._responses.class_has_grown():
                self._attempt(lambda: None)
        elif action in self._actions:
            with self._lock:
                self.session.reply = reply
                self.act(action, *message.get("arguments", ()), *map(bytes, buffers))

    def act(self, action: str, *arguments: Any) -> None:
        """Do what a control on the page does."""
        if action not in ("settle", "record"):
            self.session.notice = None
            self._revision += 1
        self._attempt(lambda: self._actions[action](*arguments))

    def _attempt(self, change: Callable[[], None]) -> None:
        """Make a change and show the outcome: if it fails, the state as it was, and why."""
        with self._lock:
            try:
                change()
                if self.session.tab not in self._tabs:
                    self.session.tab = "explore"
                for panel in self._panels:
                    panel.settle()
            except Exception as error:
                self.session.notice = Notice(explain(error), error=True)
            self._drop_stale_jobs()
            self._update(self._rendered())

    def _move(self, name: str, value: float) -> None:
        """The hot path: only the open tab is rendered, and the rest waits for a pause."""
        with self._lock:
            state, session = self.session.state, self.session
            try:
                state.change(model=state.model.with_params({name: value}))
            except Exception as error:
                session.notice = Notice(explain(error), error=True)
                self._update(self._rendered())
                return
            session.notice = None
            self._drop_stale_jobs()
            self.panel = self._rendered_tab()
            self._sliders.show(state.model, self._controls.shown())

    def _drop_stale_jobs(self) -> None:
        session = self.session
        for name in session.jobs.running():
            if session.job(name) is None:
                session.jobs.cancel(name)
                if name in ("fit", "report", "upload"):
                    session.notice = Notice(f"The {name} was stopped, as its settings changed.")

    def _job_ended(self, problem: str) -> None:
        if problem:
            self.session.notice = Notice(problem, error=True)
        self._revision += 1
        self._attempt(lambda: None)

    def _show_progress(self) -> None:
        self.progress = self._fractions()

    def _fractions(self) -> dict[str, float]:
        running = self.session.jobs.running()
        return {name: job.fraction for name, job in running.items() if job.fraction}

    def _rendered_tab(self) -> str:
        session = self.session
        template = TEMPLATES.get_template(f"{session.tab}.html")
        return template.render(
            self._tabs[session.tab].context(), session=session, study=session.state.study
        )

    def _rendered(self) -> dict[str, Any]:
        session = self.session
        self._sliders.show(self.model, self._controls.shown())
        page = TEMPLATES.get_template("page.html").render(
            self._header.context() | self._controls.context() | self._take_part.page_context(),
            session=session,
            study=session.state.study,
            tabs=self._tabs,
            revision=self._revision,
        )
        return {
            "page": page,
            "panel": self._rendered_tab(),
            "progress": self._fractions(),
            "children": tuple(self._sliders.by_name.values()),
        }

    def _update(self, traits: dict[str, Any]) -> None:
        with self.hold_sync():
            for name, value in traits.items():
                setattr(self, name, value)

    def close(self) -> None:
        if self.comm is not None:
            for name in self.session.jobs.running():
                self.session.jobs.cancel(name)
            self._sliders.close()
            self.layout.close()
        super().close()
