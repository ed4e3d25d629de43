"""A score over two parameters, with the others held."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from contextmodel.analysis.problem import Given, Problem
from contextmodel.analysis.results import Result
from contextmodel.analysis.space import Names
from contextmodel.analysis.tasks import Progress, reporting
from contextmodel.models.model import Model
from contextmodel.models.parameters import Values
from contextmodel.models.predicting import expected_together
from contextmodel.models.scoring import score
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError


@dataclass(frozen=True, repr=False, eq=False)
class Landscape(Result):
    """`table` has a row for each value of `y` and a column for each of `x`; NaN if undefined."""

    problem: Problem
    x: str
    y: str
    measure: str
    table: pd.DataFrame

    @property
    def summary(self) -> list[str]:
        return [f"{self.measure} over {self.x} and {self.y}.", self.problem.provenance]


def separable(model: Model, x: str, y: str, held: Collection[str] = ()) -> bool:
    """Whether each of two parameters can move while the other stays."""
    return x != y and model.declaration.can_move([x, y], held)


def possible_axes(model: Model, held: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """Each pair of parameters that matter and can move separately."""
    names = [parameter.name for parameter in model.declaration if not parameter.inert]
    return (pair for pair in permutations(names, 2) if separable(model, *pair, held))


def landscape(
    model: Given,
    x: str,
    y: str,
    *,
    measure: str = "r",
    steps: int | None = None,
    held: Names = (),
    progress: Progress = True,
) -> Landscape:
    """A score over two parameters' ranges, with the others held.

    model: a model, a fit, or a dict of models by condition, in each of which the two move.
    x, y: the parameters across and up.
    measure: "r", "rmse" or a loss.
    steps: how many values of each: 41, or 15 for a learner.
    held: shares of 1 that are not to rescale as another of their set moves.
    progress: as `fit` takes it.
    """
    problem = Problem.of(model, None if measure in ("r", "rmse") else measure)
    first = problem.leading
    across, up = first.declaration[x], first.declaration[y]
    held = first.declaration.expand(held)
    if not separable(first, x, y, held):
        raise InputError(f"{x} and {y} cannot move separately. Choose two parameters that can.")
    steps = (15 if first.learns else 41) if steps is None else steps
    if steps < 2:
        raise InputError("steps must be 2 or more.")
    for study in problem.studies:
        study.loss(problem.asked_loss)
    xs, ys = (np.linspace(*p.span_with(first.values[p.name]), steps).tolist() for p in (across, up))
    heights = np.full((steps, steps), np.nan)
    with reporting(progress, "Landscape") as report:
        for row, height in enumerate(ys):
            report(row, steps)
            heights[row] = _row(problem, [{x: one, y: height} for one in xs], held, measure)
    table = pd.DataFrame(heights, pd.Index(ys, name=y), pd.Index(xs, name=x))
    return Landscape(problem, x, y, measure, table)


def _row(problem: Problem, points: list[dict[str, float]], held: list[str], measure: str) -> Matrix:
    models, settings = problem.models, {}
    own = {c: {name: problem.own_names(c, name) or () for name in points[0]} for c in models}
    kept = {condition: problem.own_names(condition, held) or () for condition in models}
    for column, point in enumerate(points):
        moves = {c: {its: point[name] for name in point for its in own[c][name]} for c in models}
        with suppress(InputError):  # the shares would sum to more than 1
            settings[column] = [models[c].values.updated(moves[c], kept[c]).vector for c in models]
    pairs = zip(models.values(), zip(*settings.values(), strict=True), strict=False)
    values = [Values(model.declaration, np.array(rows)) for model, rows in pairs]
    predicted = expected_together(list(models.values()), values) if values else []
    heights = np.full(len(points), np.nan)
    for column, *each in zip(settings, *predicted, strict=True):
        heights[column] = getattr(score(problem.studies, each), measure)
    return heights
