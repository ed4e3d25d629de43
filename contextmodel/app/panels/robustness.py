"""The Robustness tab: tipping points, the landscape, cross-validation and the bootstrap."""

from functools import partial
from typing import Any

from contextmodel.analysis.bootstrap import bootstrap
from contextmodel.analysis.landscape import landscape, possible_axes
from contextmodel.analysis.tasks import Report
from contextmodel.analysis.tipping import NONE_FOR_LEARNERS
from contextmodel.analysis.validation import cross_validate
from contextmodel.app.jobs import Task
from contextmodel.app.panels.controls import is_small
from contextmodel.app.panels.fit import inputs_of_fit, what_to_fit
from contextmodel.app.session import Panel
from contextmodel.plots.figures import figure_of
from contextmodel.plots.style import Figure
from contextmodel.studies.errors import InputError
from contextmodel.studies.losses import LOSSES


class Robustness(Panel):
    title = "Robustness"
    why_no_tipping = NONE_FOR_LEARNERS

    @property
    def automatic(self) -> bool:
        return is_small(self.state.model)

    def axes(self) -> dict[str, str]:
        """The landscape's x, y and measure: the user's choices, as far as this model has them."""
        state, chosen = self.state, self.looking.axes
        pairs = possible_axes(state.model, state.setting.locked_shares)
        best = max(pairs, key=partial(_agreement, chosen), default=None)
        if best is None or state.loss is None:
            return {}
        by_loss = chosen.get("measure", "r") != "r"
        return {"x": best[0], "y": best[1], "measure": state.loss if by_loss else "r"}

    def parameters(self) -> dict[str, str]:
        pairs = possible_axes(self.state.model, self.state.setting.locked_shares)
        return {x: x for x, _ in pairs}

    def measures(self) -> dict[str, str]:
        return {"r": "correlation"} | {n: LOSSES[n].words for n in [self.state.loss] if n}

    def figure(self, result: Any) -> Figure:
        return figure_of(result, self.state.model)

    def on_axis(self, axis: str, name: str) -> None:
        # The newest choice goes last, and wins if the two axes cannot move separately.
        others = {other: chosen for other, chosen in self.axes().items() if other != axis}
        self.looking.axes = others | {axis: name}
        self.session.start("landscape")

    def on_jump(self, x: float, y: float) -> None:
        job = self.session.job("landscape")
        if job and job.result:
            values = {job.result.x: float(f"{x:.12g}"), job.result.y: float(f"{y:.12g}")}
            self.state.change("jump", self.state.setting.with_values(values))

    def task_landscape(self) -> Task:
        model, axes, held = self.state.model, self.axes(), self.state.setting.locked_shares
        moving = [axes[axis] for axis in "xy" if axes]
        # Moving along the two axes leaves the landscape as it is, though a set's others rescale.
        spans = [model.declaration[name].span_with(model.values[name]) for name in moving]
        corner = model.values.updated({n: model.declaration[n].span[0] for n in moving}, held)
        key = model.study, model.declaration, axes, spans, held, corner.vector.round(10).tolist()

        def work(report: Report) -> object:
            if not axes:
                raise InputError("A landscape needs responses, and two parameters that can move.")
            return landscape(
                model, axes["x"], axes["y"], measure=axes["measure"], held=held, progress=report
            )

        return Task(key, work)

    def task_validation(self) -> Task:
        given = what_to_fit(self.session)

        def work(report: Report) -> object:
            return cross_validate(**given, progress=report)

        return Task(inputs_of_fit(self.state), work)

    def task_bootstrap(self) -> Task:
        given = what_to_fit(self.session)

        def work(report: Report) -> object:
            result = bootstrap(**given, progress=report)
            result.summary  # noqa: B018 - its diagnosis is worked out here, not while drawing
            return result

        return Task(inputs_of_fit(self.state), work)

    def settle(self) -> None:
        due = self.looking.tab == "robustness" and self.automatic and self.axes()
        if due and self.session.job("landscape") is None:
            self.session.start("landscape")


def _agreement(chosen: dict[str, str], pair: tuple[str, str]) -> list[bool]:
    """Which of the choices a pair of axes follows, the newest first."""
    axes = dict(zip("xy", pair, strict=True))
    return [axes.get(axis) == name for axis, name in reversed(chosen.items())]
