"""A score over two parameters, with the others held."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from contextmodel.analysis.losses import choose_loss
from contextmodel.analysis.results import Result
from contextmodel.analysis.tasks import Progress, reporting
from contextmodel.models.model import Model


@dataclass(frozen=True, repr=False, eq=False)
class Landscape(Result):
    """`table` has a row for each value of `y` and a column for each of `x`; NaN if undefined."""

    model: Model
    x: str
    y: str
    measure: str
    table: pd.DataFrame

    @property
    def summary(self) -> list[str]:
        return [f"{self.measure} over {self.x} and {self.y}.", self.model.study.provenance]


def landscape(
    model: Model, x: str, y: str, *, measure: str = "r", steps: int = 41, progress: Progress = True
) -> Landscape:
    """`measure` is "r", "rmse" or a loss. Each parameter runs over its slider's range."""
    across, up = model.declaration[x], model.declaration[y]
    one_set = across.sums_to_one and across.group == up.group
    if x == y or (one_set and len(model.declaration.expand(across.group)) == 2):
        raise ValueError(f"{x} fixes {y}. Choose two parameters that can move separately.")
    if steps < 2:
        raise ValueError("steps must be 2 or more.")
    choose_loss(model.study, None if measure in ("r", "rmse") else measure)
    xs, ys = (np.linspace(*p.span_with(model.values[p.name]), steps) for p in (across, up))
    heights = np.full((steps, steps), np.nan)
    with reporting(progress, "Landscape") as report:
        for row, column in np.ndindex(steps, steps):
            report(row * steps + column, steps**2)
            if not one_set or xs[column] + ys[row] <= 1 + 1e-12:
                score = model.with_params({x: xs[column], y: ys[row]}).score()
                heights[row, column] = getattr(score, measure)
    table = pd.DataFrame(heights, pd.Index(ys, name=y), pd.Index(xs, name=x))
    return Landscape(model, x, y, measure, table)
