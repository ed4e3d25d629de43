"""A score over two parameters, with the others held."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from contextmodel.analysis.losses import choose_loss
from contextmodel.analysis.results import Result
from contextmodel.analysis.space import Names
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


def separable(model: Model, x: str, y: str, held: Collection[str] = ()) -> bool:
    """Whether each of two parameters can move while the other stays."""
    return x != y and model.declaration.can_move([x, y], held)


def possible_axes(model: Model, held: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """Each pair of parameters that matter and can move separately."""
    names = [parameter.name for parameter in model.declaration if not parameter.inert]
    return (pair for pair in permutations(names, 2) if separable(model, *pair, held))


def landscape(
    model: Model,
    x: str,
    y: str,
    *,
    measure: str = "r",
    steps: int = 41,
    held: Names = (),
    progress: Progress = True,
) -> Landscape:
    """`measure` is "r", "rmse" or a loss. Each parameter runs over its slider's range.

    As a share of 1 moves, the rest of its set rescales, but for those that are `held`.
    """
    model = as_model(model)
    across, up = model.declaration[x], model.declaration[y]
    held = model.declaration.expand(held)
    if not separable(model, x, y, held):
        raise InputError(f"{x} and {y} cannot move separately. Choose two parameters that can.")
    if steps < 2:
        raise InputError("steps must be 2 or more.")
    choose_loss(model.study, None if measure in ("r", "rmse") else measure)
    xs, ys = (np.linspace(*p.span_with(model.values[p.name]), steps).tolist() for p in (across, up))
    heights = np.full((steps, steps), np.nan)
    with reporting(progress, "Landscape") as report:
        for row, column in np.ndindex(steps, steps):
            report(row * steps + column, steps**2)
            try:
                values = model.values.updated({x: xs[column], y: ys[row]}, held)
            except InputError:
                continue  # the shares would sum to more than 1
            heights[row, column] = getattr(model.at(values).score(), measure)
    table = pd.DataFrame(heights, pd.Index(ys, name=y), pd.Index(xs, name=x))
    return Landscape(model, x, y, measure, table)
