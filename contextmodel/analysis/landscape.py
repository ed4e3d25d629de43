"""A score over two parameters, with the others held."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from contextmodel.analysis.losses import choose_loss
from contextmodel.analysis.results import Result
from contextmodel.analysis.tasks import Progress, reporting
from contextmodel.models.model import Model, as_model
from contextmodel.studies.errors import InputError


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


def _inseparable(model: Model, x: str, y: str) -> bool:
    across = model.declaration[x]
    return x == y or (
        across.sums_to_one and model.declaration.expand(across.group) in ([x, y], [y, x])
    )


def usual_axes(model: Model) -> tuple[str, str] | None:
    """The first two parameters that matter and can move separately, if there are two."""
    names = [parameter.name for parameter in model.declaration if not parameter.inert]
    return next((pair for pair in combinations(names, 2) if not _inseparable(model, *pair)), None)


def landscape(
    model: Model, x: str, y: str, *, measure: str = "r", steps: int = 41, progress: Progress = True
) -> Landscape:
    """`measure` is "r", "rmse" or a loss. Each parameter runs over its slider's range."""
    model = as_model(model)
    across, up = model.declaration[x], model.declaration[y]
    one_set = across.sums_to_one and across.group == up.group
    if _inseparable(model, x, y):
        raise InputError(f"{x} fixes {y}. Choose two parameters that can move separately.")
    if steps < 2:
        raise InputError("steps must be 2 or more.")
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
