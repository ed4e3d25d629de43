"""The Compare tab: models and conjunction rules, ranked on held-out items."""

from typing import Any

from contextmodel.analysis.comparison import compare
from contextmodel.analysis.tasks import Report
from contextmodel.app.jobs import Task
from contextmodel.app.panels.controls import is_small
from contextmodel.app.session import Panel
from contextmodel.models.catalogue import option_defaults
from contextmodel.plots.figures import figure_of
from contextmodel.plots.style import Figure


class Compare(Panel):
    title = "Compare"

    @property
    def has_sliders(self) -> bool:
        return False

    def figure(self, comparison: Any) -> Figure:
        return figure_of(comparison)

    def task_comparison(self) -> Task:
        state, rivals = self.state, self.state.setting.rivals
        # A rival that is on show is compared as a rival, not twice.
        model = (
            state.setting.opening.with_study(state.study) if state.setting.on_rival else state.model
        )

        def work(report: Report) -> object:
            return compare(model, rivals, progress=report)

        return Task((model.study, type(model), option_defaults(type(model)) | model.options), work)

    def settle(self) -> None:
        due = (
            self.looking.tab == "compare"
            and self.state.study.answers
            and is_small(self.state.model)
        )
        if due and self.session.job("comparison") is None:
            self.session.start("comparison")
