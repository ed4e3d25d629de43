"""Whose responses are shown: the study's, mine or the class's. They are never pooled."""

from functools import cache
from typing import Any

from markupsafe import Markup

from contextmodel.app.session import Panel, Session
from contextmodel.classroom.experiment import Experiment, Sitting
from contextmodel.classroom.store import ClassFile
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study


class Responses(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sittings: dict[str, Sitting] = {}  # by the experiment's fingerprint
        self._experiment = Experiment(self.state.setting.opening.study)
        self._class_size = -1
        # The projector opens on the class's ratings.
        if self.classroom:
            self.show("class")

    @property
    def experiment(self) -> Experiment:
        study = self.state.setting.opening.study
        if self._experiment.study is not study:
            self._experiment = Experiment(study)
        return self._experiment

    @property
    def sitting(self) -> Sitting | None:
        possible = self.sittings and not self.experiment.obstacle
        return self.sittings.get(self.experiment.fingerprint) if possible else None

    @property
    def classroom(self) -> ClassFile | None:
        """The class, if it is taking the study on show."""
        classroom = self.session.hosting.classroom
        return classroom if classroom and classroom.is_of(self.experiment) else None

    def context(self) -> dict[str, Any]:
        choices = {"study": "Simulated" if self.experiment.study.simulated else "The study’s"}
        if self.sitting and self.sitting.finished:
            choices["mine"] = "Mine"
        if self.classroom:
            choices["class"] = "The class’s"
        link = self.session.hosting.join_link
        return {
            "whose": self.state.setting.whose,
            "whose_choices": choices,
            "join": link and {"link": link, "code": _qr_code(link)},
        }

    def _study_of(self, whose: str) -> Study:
        if whose == "mine" and self.sitting:
            return self.experiment.answered(self.sitting.answers, "your own run of the experiment")
        if whose == "class" and (classroom := self.classroom):
            self._class_size = classroom.size()
            return classroom.answered(self.experiment.study)
        if whose != "study":
            raise InputError("There are no such responses to this study.")
        return self.experiment.study

    def on_whose(self, whose: str) -> None:
        self.show(whose, "change of responses")

    def show(self, whose: str, undo_as: str = "") -> None:
        setting = self.state.setting
        model = setting.model.against(self._study_of(whose))
        self.state.change(
            undo_as, model=model, whose=whose, loss=setting.loss if whose == setting.whose else None
        )

    def class_has_grown(self) -> bool:
        # On other tabs the ratings hold still, or no long analysis could finish during a class.
        watching = self.state.setting.whose == "class" and self.session.tab in ("explore", "join")
        if not watching or "fit" in self.session.jobs.running():
            return False
        classroom = self.classroom
        return classroom is not None and classroom.size() != self._class_size

    def settle(self) -> None:
        if self.class_has_grown():
            self.show("class")


@cache
def _qr_code(link: str) -> Markup:
    import segno

    return Markup(segno.make(link, error="l").svg_inline(omitsize=True, light="#fff", border=3))
