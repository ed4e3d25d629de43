"""The Explore tab: heatmap, scatter, running correlation, working and stimulus space."""

import math
from collections.abc import Sequence
from typing import Any

from contextmodel.app.panels.responses import Responses
from contextmodel.app.panels.working import working_context
from contextmodel.app.session import Panel, Session
from contextmodel.app.state import Visit, usual_locks
from contextmodel.models.model import Model
from contextmodel.plots.heatmap import VIEWS, heatmap
from contextmodel.plots.scatter import MOST_POINTS, scatter
from contextmodel.plots.space import has_space, space, surface_model

PARTS = ("heatmap", "scatter", "correlation", "working", "space")


class Explore(Panel):
    title = "Explore"

    def __init__(self, session: Session, responses: Responses) -> None:
        super().__init__(session)
        self._responses, self._view = responses, "model"
        self._surface: Model | None = None

    def context(self) -> dict[str, Any]:
        state, study, parts = self.state, self.state.study, self.session.parts or PARTS
        grid, score = state.setting.grid, state.setting.score
        view = self._view if score else "model"
        return {
            "parts": parts,
            "view": view,
            "views": VIEWS if score else (),
            "crowded": score and score.cells > MOST_POINTS,
            "heatmap": "heatmap" in parts and heatmap(study, grid, view, state.selected),
            "scatter": "scatter" in parts and score and scatter(study, grid, state.selected),
            "score": score,
            "trace": score and _trace(state.trace),
            "why": "working" in parts and working_context(state.model, grid, *state.selected),
            "space": "space" in parts and has_space(study) and self._space(),
            **self._responses.context(),
        }

    def _space(self) -> dict[str, Any]:
        model = self.state.model
        if self._surface is None or self._surface.declaration is not model.declaration:
            self._surface = surface_model(model)
        return space(model.study, self._surface.at(model.values), self.state.selected[1])

    def on_view(self, view: str) -> None:
        self._view = view if view in VIEWS else "model"

    def on_select(self, row: int, column: int) -> None:
        rows, columns = self.state.setting.grid.shape
        if 0 <= row < rows and 0 <= column < columns:
            self.state.selected = int(row), int(column)

    def on_revisit(self, number: int) -> None:
        setting = self.state.setting
        for visit in self.state.trace:
            if visit.number == number:
                same = type(visit.model) is type(setting.model)
                locked = setting.locked if same else usual_locks(visit.model)
                self.state.change(model=visit.model, rival=visit.rival, locked=locked)
                return


def _trace(visits: Sequence[Visit]) -> dict[str, Any]:
    """The recent values of r as a path in a box of 100 by 100, broken where r was undefined."""
    defined = [visit.r for visit in visits if not math.isnan(visit.r)] or [0.0]
    low, high = (
        math.floor(min(defined) * 50 - 0.1) / 50,
        min(1, math.ceil(max(defined) * 50 + 0.1) / 50),
    )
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
