"""The Robustness tab: tipping points, the landscape, cross-validation and the bootstrap."""

from typing import Any

from contextmodel.analysis.landscape import landscape, usual_axes
from contextmodel.analysis.losses import LOSS_NAMES, choose_loss
from contextmodel.analysis.tasks import Report
from contextmodel.app.jobs import Task
from contextmodel.app.panels.controls import is_small
from contextmodel.app.panels.header import inputs_of_fit
from contextmodel.app.session import Panel, Session
from contextmodel.plots import prediction, robustness
from contextmodel.studies.errors import InputError


class Robustness(Panel):
    title = "Robustness"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._chosen: dict[str, str] = {}

    def _axes(self) -> dict[str, str]:
        """The landscape's x, y and measure: the user's choices, where this model has them."""
        model, setting = self.state.model, self.state.setting
        usual = usual_axes(model)
        if usual is None or self.state.study.answers is None:
            return {}
        axes = dict(zip("xy", usual, strict=True))
        axes |= {
            a: n for a, n in self._chosen.items() if a in axes and n in model.declaration.names
        }
        by_loss = self._chosen.get("measure", "r") != "r"
        return axes | {"measure": choose_loss(self.state.study, setting.loss) if by_loss else "r"}

    def context(self) -> dict[str, Any]:
        model, session, axes = self.state.model, self.session, self._axes()
        jobs = {
            name: session.job(name) for name in ("tipping", "landscape", "validation", "bootstrap")
        }
        results = {name: job.result if job else None for name, job in jobs.items()}
        drawers = {
            "tipping": lambda table: robustness.tipping(table, model),
            "landscape": lambda result: robustness.landscape(result, model),
            "validation": prediction.errors,
            "bootstrap": robustness.intervals,
        }
        measures = {"r": "correlation"}
        if axes:
            loss = choose_loss(self.state.study, self.state.setting.loss)
            measures[loss] = LOSS_NAMES[loss]
        return {
            "jobs": jobs,
            "figures": {
                n: drawers[n](result) for n, result in results.items() if result is not None
            },
            "automatic": is_small(model),
            "axes": axes,
            "parameters": {p.name: p.name for p in model.declaration if not p.inert},
            "measures": measures,
        }

    def on_axis(self, axis: str, name: str) -> None:
        self._chosen = self._axes() | {axis: name}
        self.session.start("landscape")

    def on_jump(self, x: float, y: float) -> None:
        job = self.session.job("landscape")
        if job and job.result:
            values = {job.result.x: float(f"{x:.12g}"), job.result.y: float(f"{y:.12g}")}
            self.state.change("jump", model=self.state.model.with_params(values))

    def task_landscape(self) -> Task:
        model, axes = self.state.model, self._axes()
        moving = [axes[axis] for axis in "xy" if axes]
        # Moving along the two axes leaves the landscape as it is, though a set's others rescale.
        spans = [model.declaration[name].span_with(model.values[name]) for name in moving]
        corner = model.values.updated({n: model.declaration[n].span[0] for n in moving})
        key = model.study, model.declaration, axes, spans, corner.vector.round(10).tolist()

        def work(report: Report) -> object:
            if not axes:
                raise InputError("A landscape needs responses, and two parameters that can move.")
            return landscape(model, axes["x"], axes["y"], measure=axes["measure"], progress=report)

        return Task(key, work)

    def task_validation(self) -> Task:
        setting = self.state.setting

        def work(report: Report) -> object:
            from contextmodel.analysis.validation import cross_validate

            return cross_validate(
                setting.model, loss=setting.loss, free=setting.free, progress=report
            )

        return Task(inputs_of_fit(setting), work)

    def task_bootstrap(self) -> Task:
        setting = self.state.setting

        def work(report: Report) -> object:
            from contextmodel.analysis.bootstrap import bootstrap

            result = bootstrap(setting.model, loss=setting.loss, free=setting.free, progress=report)
            result.summary  # noqa: B018 - its diagnosis is worked out here, not while drawing
            return result

        return Task(inputs_of_fit(setting), work)

    def settle(self) -> None:
        due = self.session.tab == "robustness" and is_small(self.state.model) and self._axes()
        if due and self.session.job("landscape") is None:
            self.session.start("landscape")
