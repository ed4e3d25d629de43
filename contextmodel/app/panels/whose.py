"""Whose responses are shown: the study's, mine or the class's. They are never pooled."""

from functools import cache

from markupsafe import Markup

from contextmodel.app.session import Panel, Session
from contextmodel.classroom.experiment import Experiment, Participation
from contextmodel.classroom.store import ClassFile
from contextmodel.studies.study import Study


class WhoseResponses(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.participations: dict[str, Participation] = {}  # by the experiment's fingerprint
        self._experiment = Experiment(self.state.setting.shown)
        self._class_size = -1

    @property
    def experiment(self) -> Experiment:
        study = self.state.setting.shown
        if self._experiment.study is not study:
            self._experiment = Experiment(study)
        return self._experiment

    @property
    def participation(self) -> Participation | None:
        possible = self.participations and not self.experiment.obstacle
        return self.participations.get(self.experiment.fingerprint) if possible else None

    @property
    def classroom(self) -> ClassFile | None:
        """The class, if it is taking the study on show."""
        classroom = self.session.hosting.classroom
        return classroom if classroom and classroom.is_of(self.experiment) else None

    @property
    def choices(self) -> dict[str, str]:
        choices = {"study": "Simulated" if self.experiment.study.simulated else "The study’s"}
        if self.participation and self.participation.finished:
            choices["mine"] = "Mine"
        if self.classroom:
            choices["class"] = "The class’s"
        return choices

    @property
    def join_code(self) -> Markup:
        return _qr_code(self.session.hosting.join_link)

    def _study_of(self, whose: str) -> Study:
        if whose == "mine" and self.participation:
            return self.experiment.answered(
                self.participation.answers, "your own run of the experiment"
            )
        if whose == "class" and (classroom := self.classroom):
            self._class_size = classroom.size()
            return classroom.answered(self.experiment.study)
        return self.experiment.study

    def on_whose(self, whose: str) -> None:
        self.looking.whose[self.state.source] = whose

    def class_has_grown(self) -> bool:
        # On other tabs the ratings hold still, or no long analysis could finish during a class.
        watching = self.state.whose == "class" and self.looking.tab in ("explore", "join")
        if not watching or "fit" in self.session.jobs.running():
            return False
        classroom = self.classroom
        return classroom is not None and classroom.size() != self._class_size

    def settle(self) -> None:
        """Show the responses that were asked for, whenever they are to be had."""
        choices = self.choices
        if self.looking.tab == "take-part" and "mine" in choices:
            self.on_whose("mine")
        wanted = self.looking.whose.get(self.state.source, "study")
        whose = wanted if wanted in choices else "study"
        if whose != self.state.whose or self.class_has_grown():
            self.state.show_responses(whose, self._study_of(whose))


@cache
def _qr_code(link: str) -> Markup:
    import segno

    return Markup(segno.make(link, error="l").svg_inline(omitsize=True, light="#fff", border=3))
