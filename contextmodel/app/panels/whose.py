"""Whose responses are shown: the study's, mine or the class's. They are never pooled."""

from dataclasses import dataclass, field
from functools import cache

from markupsafe import Markup
lazy import segno

from contextmodel.app.session import Panel, Session
from contextmodel.classroom.experiment import Experiment, Participation
from contextmodel.classroom.store import ALLOWED, ClassFile
from contextmodel.studies.errors import StudyError
from contextmodel.studies.study import Study


@dataclass(frozen=True)
class News:
    """What was last heard from the server and the class file."""

    size: int = 0
    head_count: dict[str, int] = field(default_factory=dict)
    allowed: dict[str, bool] = field(default_factory=lambda: dict(ALLOWED))
    trouble: str = ""


class WhoseResponses(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.participations: dict[str, Participation] = {}  # by `key`
        self._experiment, self._shown = Experiment(self.state.setting.study), tuple[object, ...]()
        self.news = News()
        self.news = self._listen()

    @property
    def _own(self) -> Experiment:
        study = self.state.setting.study
        if self._experiment.study is not study:
            self._experiment = Experiment(study)
        return self._experiment

    @property
    def classroom(self) -> ClassFile | None:
        """The class, if it is taking the study on show."""
        classroom = self.session.hosting.classroom
        return classroom if classroom and classroom.is_of(self._own) else None

    @property
    def taken(self) -> Experiment:
        """The experiment that Take part runs."""
        return classroom.experiment if (classroom := self.classroom) else self._own

    @property
    def key(self) -> str:
        """Where the browser keeps its record: apart for each experiment, and for each class."""
        if self.taken.obstacle or self.session.parts is not None:
            return ""
        return classroom.key if (classroom := self.classroom) else self.taken.fingerprint

    @property
    def participation(self) -> Participation | None:
        return self.participations.get(self.key) if self.participations else None

    @property
    def closed(self) -> bool:
        """Whether this is a student's app, and the model's answers are not to be seen just now."""
        return self.session.hosting.is_student and not self.news.allowed["model"]

    @property
    def choices(self) -> dict[str, str]:
        choices = {"study": "Simulated" if self._own.study.simulated else "The study’s"}
        if self.participation and self.participation.finished:
            choices["mine"] = "Mine"
        if self.classroom and (self.news.allowed["class"] or not self.session.hosting.is_student):
            choices["class"] = "The class’s"
        return choices

    @property
    def join_code(self) -> Markup:
        return _qr_code(self.session.hosting.join_link)

    def _study_of(self, whose: str) -> Study:
        experiment = self._own
        if whose == "mine" and (me := self.participation):
            conditions = {me.participant: me.condition}
            origin = "your own run of the experiment"
            return experiment.answered(me.answers, conditions, origin, me.practice)
        if whose == "class" and (classroom := self.classroom):
            return classroom.answered(experiment.study)
        return experiment.study

    def on_whose(self, whose: str) -> None:
        self.looking.whose[self.state.source] = whose

    def _listen(self) -> News:
        hosting = self.session.hosting
        trouble = hosting.trouble.read() if hosting.trouble else ""
        try:
            if file := hosting.classroom:
                return News(file.size(), file.head_count(), file.allowed(), trouble)
        except StudyError as error:
            trouble = trouble or str(error) * (not hosting.is_student)
        return News(self.news.size, self.news.head_count, self.news.allowed, trouble)

    def has_news(self) -> bool:
        before, self.news = self.news, self._listen()
        return self.news != before

    def settle(self) -> None:
        """Show the responses that were asked for, whenever they are to be had."""
        choices, state = self.choices, self.state
        if self.looking.tab == "take-part" and "mine" in choices:
            self.on_whose("mine")
        wanted = self.looking.whose.get(state.source, "study")
        whose = wanted if wanted in choices else "study"
        # On other tabs a class's answers hold still, or no long analysis could finish.
        watching = (
            self.looking.tab in ("explore", "join") and "fit" not in self.session.jobs.running()
        )
        version = (
            (self.news.size,) if whose == "class" else (self.participation,) * (whose == "mine")
        )
        if whose != state.whose or (version != self._shown and (watching or whose == "mine")):
            self._shown = version
            state.show_responses(whose, self._study_of(whose))


@cache
def _qr_code(link: str) -> Markup:
    return Markup(segno.make(link, error="l").svg_inline(omitsize=True, light="#fff", border=3))
