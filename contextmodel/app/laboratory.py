"""One app's panels, on one state. An action is answered, and then every view of it is redrawn."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import lru_cache
from typing import Any

from contextmodel.app.drawing import draw
from contextmodel.app.jobs import Jobs, explain
from contextmodel.app.keeping import Keeping
from contextmodel.app.pace import Pace
from contextmodel.app.panels.compare import Compare
from contextmodel.app.panels.controls import Controls
from contextmodel.app.panels.data import Data
from contextmodel.app.panels.explore import PARTS, Explore
from contextmodel.app.panels.exports import Exports
from contextmodel.app.panels.fit import Fitting
from contextmodel.app.panels.header import Header
from contextmodel.app.panels.join import Join
from contextmodel.app.panels.learning import Learning
from contextmodel.app.panels.robustness import Robustness
from contextmodel.app.panels.take_part import TakePart
from contextmodel.app.panels.upload import Upload
from contextmodel.app.panels.whose import WhoseResponses
from contextmodel.app.session import Notice, Panel, Session
from contextmodel.app.sliders import Sliders
from contextmodel.classroom.pictures import looks_of
from contextmodel.models.one_thread import ONE_THREAD
from contextmodel.studies.study import Study

# The page sends these of its own accord, so they leave a notice standing.
_UNPROMPTED = ("settle", "record", "restore", "scrub")


class Laboratory:
    def __init__(self, session: Session) -> None:
        self.session, self.lock = session, threading.RLock()
        self.redraws: list[Callable[[bool], None]] = []  # one for each view
        self.announce: Callable[[], None] = lambda: None  # tells a user's observers
        self.answered = 0  # counts actions, so that the page hears even of one that changed nothing
        session.jobs = Jobs(self.lock, self._redraw, self._job_ended)
        self._pace = Pace(self._redraw)
        self.sliders = Sliders(session.state, self._slide)
        self.responses = WhoseResponses(session)
        self.keeping = Keeping(session)
        self.upload = Upload(session)
        self._controls, self._learning = Controls(session, self.sliders), Learning(session)
        self._tabs: dict[str, Panel] = {
            "explore": Explore(session),
            "robustness": Robustness(session),
            "compare": Compare(session),
            "data": Data(session, self.upload),
            "take-part": TakePart(session, self.responses),
        }
        if session.hosting.join_link and not session.hosting.is_student:
            self._tabs["join"] = Join(session, self.responses)
        self._panels = [self.responses, Header(session), self._controls, Exports(session)]
        self._panels += [Fitting(session), self.keeping, self.upload, *self._tabs.values()]
        self._panels.append(self._learning)
        self.actions = self._collect("on_")
        session.tasks = self._collect("task_")
        self.responses.settle()
        self.sliders.arrange()

    def _collect(self, prefix: str) -> dict[str, Any]:
        methods: dict[str, Any] = {}
        for panel in self._panels:
            for name in (name for name in dir(panel) if name.startswith(prefix)):
                if name.removeprefix(prefix) in methods:
                    raise TypeError(f"Two panels have a method {name}. Rename one.")
                methods[name.removeprefix(prefix)] = getattr(panel, name)
        return methods

    # Acting

    def act(self, action: str, *arguments: Any) -> None:
        """Do what a control on the page does."""
        with self.lock:
            if action not in _UNPROMPTED:
                self.session.notice = None
            self.answered += 1
            self._attempt(self.actions[action], *arguments)
            self.settle()

    def _slide(self, name: str, value: float, by_hand: bool) -> None:
        """The hot path: whatever else is due waits until the sliders rest."""
        with self.lock:
            self.session.notice = None
            with self.session.state.hurrying(), ONE_THREAD:
                self._attempt(self._controls.slide, name, value)
            self.refresh(whole=not by_hand or self._pace.moved())

    def settle(self) -> None:
        with self.lock:
            self._attempt(self.session.state.refine)
            for panel in self._panels:
                self._attempt(panel.settle)
            self.refresh()

    def _attempt(self, change: Callable[..., None], *arguments: Any) -> None:
        try:
            change(*arguments)
        except Exception as error:
            self.session.notice = Notice(explain(error), error=True)

    def _job_ended(self, problem: str) -> None:
        if problem:
            self.session.notice = Notice(problem, error=True)
        self.settle()

    def _stop_if_stale(self, name: str) -> None:
        session, task = self.session, self.session.jobs.by_name[name].task
        if not task.lasting and session.job(name) is None:
            session.jobs.cancel(name)
            if task.then:
                session.notice = Notice(f"The {name} was stopped, as its settings changed.")

    # Showing

    def refresh(self, whole: bool = True) -> None:
        """Make all that shows the state true to it."""
        for name in self.session.jobs.running():
            self._attempt(self._stop_if_stale, name)
        self.sliders.arrange()
        self._redraw(whole)
        # These run a user's observers. If one fails, the rest still run before its error is raised.
        with ExitStack() as last_first:
            last_first.callback(self.announce)
            for name in reversed(list(self.sliders.by_name)):
                last_first.callback(self.sliders.show, name)

    def _redraw(self, whole: bool = True) -> None:
        with self.lock, ONE_THREAD:
            for redraw in self.redraws:
                redraw(whole)
            if whole:
                self._pace.drew_all()

    def drawn(self, parts: Sequence[str] | None, whole: bool) -> dict[str, Any]:
        """A view's traits, for the app or some parts of it. Unless `whole`, just what is live."""
        session, state = self.session, self.session.state
        if self.responses.closed:
            return {"page": draw("closed"), "controls": "", "panel": "", "working": ""}
        if session.looking.tab not in self._tabs:
            session.looking.tab = "explore"
        tab = "explore" if parts else session.looking.tab
        panel = self._tabs[tab]
        sidebar = "sliders" in parts if parts else panel.has_sliders
        names = {"session": session, "state": state, "study": state.study, "parts": parts}
        names |= {"responses": self.responses, "learning": self._learning, "tab": tab}
        live = {
            "panel": draw(tab, panel=panel, **names),
            "values": self._controls.values() if sidebar else {},
        }
        if not whole:
            return live
        working = tab == "explore" and "working" in (parts or PARTS) and not state.model.learns
        return live | {
            "page": draw("page", tabs=self._tabs, sidebar=sidebar, **names),
            "controls": draw("controls", panel=self._controls, **names) if sidebar else "",
            "working": draw("working", panel=panel, **names) if working else "",
            "still": "" if session.hosting.served else draw("still", **names),
        }

    def pictures(self) -> dict[str, str]:
        """Those of every condition, and of a class's own experiment."""
        return _pictures_of(self.session.state.setting.study, self.responses.taken.study)

    def close(self) -> None:
        for name in self.session.jobs.running():
            self.session.jobs.cancel(name)
        self.sliders.close()


@lru_cache(2)
def _pictures_of(*studies: Study) -> dict[str, str]:
    parts = [part for study in studies for part in (study, *study.by_condition.values())]
    return {key: url for part in parts for key, url in looks_of(part).sources.items()}
