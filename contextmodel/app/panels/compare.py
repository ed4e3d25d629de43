"""The Compare tab: models and conjunction rules, ranked on held-out items."""

from typing import Any

from contextmodel.analysis.comparison import compare
from contextmodel.analysis.tasks import Report
from contextmodel.app.jobs import Task
from contextmodel.app.panels.controls import is_small
from contextmodel.app.session import Panel
from contextmodel.models.catalogue import all_options
from contextmodel.plots.figures import figure_of
from contextmodel.plots.style import Figure

_FEW = 60  # participants, to fit each of whom without being asked


class Compare(Panel):
    title = "Compare"

    @property
    def has_sliders(self) -> bool:
        return False

    def figure(self, comparison: Any) -> Figure:
        return figure_of(comparison)

    @property
    def has_people(self) -> bool:
        study = self.state.model.study
        named = all(one.participants for one in study.answered)
        return named and len(study.participants) > 1 and not study.has_curves

    def task_comparison(self) -> Task:
        return self._task(None)

    def task_individuals(self) -> Task:
        return self._task("participant")

    def _task(self, by: str | None) -> Task:
        state, setting = self.state, self.state.setting
        # A rival that is on show is compared as a rival, not twice.
        model = setting.opening.with_study(state.model.study) if setting.on_rival else state.model

        def work(report: Report) -> object:
            return compare(model, () if by else setting.rivals, by=by, progress=report)

        return Task((model.study, type(model), all_options(model)), work)

    def settle(self) -> None:
        if not (self.looking.tab == "compare" and self.state.loss and is_small(self.state.model)):
            return
        job, few = self.session.job("comparison"), len(self.state.model.study.participants) <= _FEW
        if job is None:
            self.session.start("comparison")
        elif job.result and self.has_people and few and self.session.job("individuals") is None:
            self.session.start("individuals")
