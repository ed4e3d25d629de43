"""The Compare tab: models and conjunction rules, ranked on held-out items."""

from typing import Any

from contextmodel.analysis.tasks import Report
from contextmodel.app.jobs import Task
from contextmodel.app.panels.controls import is_small
from contextmodel.app.session import Panel
from contextmodel.models.files import option_defaults
from contextmodel.plots.prediction import item_by_item


class Compare(Panel):
    title = "Compare"

    @property
    def has_sliders(self) -> bool:
        return False

    def context(self) -> dict[str, Any]:
        job = self.session.job("comparison")
        figure = item_by_item(job.result) if job and job.result else None
        return {"job": job, "figure": figure, "model": self.state.model}

    def task_comparison(self) -> Task:
        setting, rivals = self.state.setting, self.session.rivals
        # A rival that is on show is compared as a rival, not twice.
        model = setting.opening.with_study(self.state.study) if setting.rival else setting.model

        def work(report: Report) -> object:
            from contextmodel.analysis.comparison import compare

            return compare(model, rivals, progress=report)

        return Task((model.study, type(model), option_defaults(type(model)) | model.options), work)

    def settle(self) -> None:
        due = (
            self.session.tab == "compare"
            and self.state.study.answers
            and is_small(self.state.model)
        )
        if due and self.session.job("comparison") is None:
            self.session.start("comparison")
