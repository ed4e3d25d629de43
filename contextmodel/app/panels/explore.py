"""The Explore tab: heatmap, scatter, running correlation, working and stimulus space."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from contextmodel.app.panels.working import working_context
from contextmodel.app.session import Panel, Session
from contextmodel.app.state import Visit
from contextmodel.models.conditions import by_condition
from contextmodel.models.model import Model
from contextmodel.models.scoring import Score
from contextmodel.plots.heatmap import VIEWS, heatmap
from contextmodel.plots.scatter import MOST_POINTS, scatter
from contextmodel.plots.space import has_space, space, surface_model
from contextmodel.plots.style import Figure
from contextmodel.studies.design import Matrix

PARTS = ("heatmap", "scatter", "correlation", "working", "space", "curves", "training")


class Explore(Panel):
    title = "Explore"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._surface: Model | None = None

    @property
    def view(self) -> str:
        compares = self.state.score and not self.state.study.has_curves
        return self.looking.heatmap if compares else "model"

    @property
    def crowded(self) -> bool:
        score = self.state.score
        return score is not None and score.cells > MOST_POINTS and not self.state.study.has_curves

    @property
    def has_space(self) -> bool:
        return has_space(self.state.part)

    def heatmap(self, grid: Matrix) -> Figure:
        return heatmap(self.state.study, grid, self.view, self.state.setting.selected)

    def scatter(self) -> Figure:
        return scatter(self.state.study, self.state.grid, self.state.setting.selected)

    def overall(self) -> Score | None:
        """Over all conditions, if several have responses."""
        model, outcome = self.state.model, self.state.outcome
        if len(model.study.answered) < 2 or model.study.has_curves:
            return None
        return outcome.score_of([one for one in by_condition(model).values() if one.study.answers])

    def trace(self) -> dict[str, Any]:
        return _trace(self.state.trace)

    def working(self) -> dict[str, Any]:
        return working_context(self.state.part, self.state.grid, *self.state.setting.selected)

    def space(self) -> Figure:
        model = self.state.part
        if self._surface is None or self._surface.values.declaration is not model.declaration:
            self._surface = surface_model(model)
        return space(
            model.study, self._surface.with_values(model.values), self.state.setting.selected[1]
        )

    def on_view(self, view: str) -> None:
        self.looking.heatmap = view if view in VIEWS else "model"

    def on_select(self, row: int, column: int) -> None:
        self._select(row, column, None)

    def on_step(self, down: int, right: int) -> None:
        """An arrow key on the heatmap."""
        row, column = self.state.setting.selected
        self._select(row + down, column + right, "arrows")

    def _select(self, row: int, column: int, gesture: object) -> None:
        rows, columns = self.state.grid.shape
        if 0 <= row < rows and 0 <= column < columns:
            setting = replace(self.state.setting, selected=(int(row), int(column)))
            self.state.change("selection", setting, gesture=gesture)

    def on_revisit(self, number: int) -> None:
        if visit := next((one for one in self.state.trace if one.number == number), None):
            self.state.change("return", self.state.setting.with_model(visit.model, visit.choice))


def _trace(visits: Sequence[Visit]) -> dict[str, Any]:
    """The recent values of r as a path in a box of 100 by 100, broken where r was undefined."""
    defined = [visit.r for visit in visits if not math.isnan(visit.r)] or [0.0]
    low = math.floor(min(defined) * 50 - 0.1) / 50
    high = min(1, math.ceil(max(defined) * 50 + 0.1) / 50)
    slots = max(len(visits) - 1, 20)
    steps, pen, end = [], "M", None
    for place, visit in enumerate(visits):
        end = None
        if not math.isnan(visit.r):
            end = f"{100 * place / slots:.1f} {100 * (high - visit.r) / (high - low):.1f}"
            steps.append(pen + end)
        pen = "L" if end else "M"
    ends = {"first": visits[0].number, "last": visits[-1].number, "slots": slots}
    return {"path": "".join(steps), "end": end, "low": low, "high": high, **ends}
