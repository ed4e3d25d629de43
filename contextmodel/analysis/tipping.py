"""Tipping points: the values at which one parameter changes an item's designation."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contextmodel.analysis.problem import Given, Problem
from contextmodel.analysis.space import Names
from contextmodel.analysis.tasks import Progress, reporting
from contextmodel.models.designation import leaders, spell_leaders
from contextmodel.models.model import Model
from contextmodel.models.parameters import Values
from contextmodel.models.predicting import category_memberships, on_one_item
from contextmodel.models.sealed import shortcut
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import StudyError

Leaders = NDArray[np.bool_]
Turn = tuple[float, int, Leaders, Leaders]  # the value, the item, and who leads below and above

COLUMNS = ["parameter", "value", "item", "below", "above"]
NONE_FOR_LEARNERS = (
    "A learner has no tipping points. Each of its learners meets the trials in another order and "
    "turns at another value, so no one value changes an item’s category."
)
_EDGE = 1e-12
# Of an item and an exemplar. In larger batches, the memory costs more than the calls save.
_PAIRS_AT_ONCE = 12_000
_GRID = np.unique([0, *np.geomspace(1e-6, 1e-2, 13), *np.linspace(0, 1, 201), 1 - 1e-6])


def tipping_points(
    model: Given, parameters: Names | None = None, *, held: Names = (), progress: Progress = True
) -> pd.DataFrame:
    """Every value inside a parameter's range with a different designation on each side.

    The context models are solved exactly. Other models are searched in 200 steps over the slider's
    range, so two turns within one step can be missed.

    model: a model, a fit, or a dict of models by condition.
    parameters: those to move, one at a time, by name or by group. By default all.
    held: shares of 1 that are not to rescale as another of their set moves.
    progress: as `fit` takes it.
    """
    problem = Problem.of(model)
    if any(one.learns for one in problem.models.values()):
        raise StudyError(NONE_FOR_LEARNERS)
    moves = [
        (condition, one, name)
        for condition, one in problem.models.items()
        for name in one.declaration.names
        if not parameters or name in (problem.own_names(condition, parameters) or ())
    ]
    rows = []
    with reporting(progress, "Tipping points") as report:
        for done, (condition, one, name) in enumerate(moves):
            report(done, len(moves))
            turns = _turns(one, name, problem.own_names(condition, held) or [])
            for value, row, *sides in sorted(turns, key=lambda turn: (round(turn[0], 10), turn[1])):
                below, above = (spell_leaders(side, one.study.categories) for side in sides)
                joint = problem.joint_names(condition)[name]
                rows.append((joint, value, one.study.items[row], below, above, condition))
    table = pd.DataFrame(rows, columns=[*COLUMNS, "condition"]).astype({"value": float})
    return table[COLUMNS] if "" in problem.models else table


def _turns(model: Model, name: str, held: list[str]) -> Iterable[Turn]:
    if model.declaration[name].inert or not model.declaration.can_move([name], held):
        return []
    ends = None if model._response_rule else shortcut(model, "_evidence_at_ends")
    return _exact(*ends(name)) if ends else _searched(model, name, held)


def in_words(point: Any) -> str:
    """A row of the table as a phrase."""
    where = f"in {point.condition}, " if hasattr(point, "condition") else ""
    item = f"item {point.item}" if str(point.item).isdigit() else point.item
    below = f"category {point.below}" if str(point.below).isdigit() else point.below
    return f"{where}{item} turns from {below} to {point.above} at {point.value:.3g}"


def _changes(leading: Leaders) -> Iterator[tuple[int, Leaders, Leaders]]:
    """Each point along one item's path at which no earlier leader leads. A touch is no change."""
    current = leading[0]
    for point in (np.flatnonzero((leading[1:] != leading[:-1]).any(axis=1)) + 1).tolist():
        if (current & leading[point]).any():
            current = current & leading[point]
        elif leading[point].any():
            if current.any():
                yield point, current, leading[point]
            current = leading[point]


def _exact(starts: Matrix, ends: Matrix) -> Iterator[Turn]:
    """Each category's summed similarity is a line in this parameter: follow the top one."""
    with np.errstate(divide="ignore", invalid="ignore"):
        top = [sums >= sums.max(axis=1, keepdims=True) for sums in (starts, ends)]
        for row in np.flatnonzero(~(top[0] & top[1]).any(axis=1)).tolist():
            start, slope = starts[row], ends[row] - starts[row]
            crossings = (start[:, None] - start) / (slope - slope[:, None])
            inside = np.unique(crossings[(crossings > _EDGE) & (crossings < 1 - _EDGE)])
            edges = np.concatenate([[0], inside[np.diff(inside, prepend=0) > _EDGE], [1]])
            sums = start + slope * (edges[:-1, None] + edges[1:, None]) / 2
            leading = sums >= sums.max(axis=1, keepdims=True) * (1 - 1e-13)
            for point, below, above in _changes(leading):
                yield float(edges[point]), row, below, above


def _searched(model: Model, name: str, held: list[str]) -> Iterator[Turn]:
    def memberships(of: Model, value: float) -> Matrix:
        return category_memberships(of, model.values.updated({name: value}, held))

    low, high = model.declaration[name].span_with(model.values[name])
    high = min(high, model.values.most(name, held))
    grid = np.minimum(low + _GRID * (high - low), high)
    settings = np.array([model.values.updated({name: value}, held).vector for value in grid])
    size = max(1, _PAIRS_AT_ONCE // (len(model.study.items) * len(model.study.design.exemplars)))
    batches = (Values(model.declaration, settings[n : n + size]) for n in range(0, len(grid), size))
    leading = np.concatenate([leaders(category_memberships(model, one)) for one in batches])
    for row in np.flatnonzero((leading != leading[0]).any(axis=(0, 2))).tolist():
        for point, below, above in _changes(leading[:, row]):
            alone, start = partial(memberships, on_one_item(model, row)), grid[point - 1]
            # A third category may lead briefly between the two.
            for _ in model.study.categories:
                start = _end_of_lead(alone, below, start, grid[point])
                beyond = min(start + 1e-6 * (high - low), grid[point])
                successor = leaders(alone(beyond))[0]
                if (successor & (above | below)).any():
                    break
                yield start, row, below, successor
                below, start = successor, beyond
            yield start, row, below, above


def _end_of_lead(
    memberships_at: Callable[[float], Matrix], leader: Leaders, low: float, high: float
) -> float:
    """False position, in its Illinois form. scipy's root finders would cost a visitor 46 MiB."""

    def lead(value: float) -> float:
        memberships = memberships_at(value)[0]
        return memberships[leader].max() - memberships[~leader].max()

    old, new, tolerance = (low, lead(low)), (high, lead(high)), 1e-9 * (high - low)
    if not old[1] > 0 > new[1]:
        return float(low if old[1] <= 0 else high)
    for _ in range(100):
        value = (old[0] * new[1] - new[0] * old[1]) / (new[1] - old[1])
        newest = value, lead(min(max(value, low), high))
        if abs(value - new[0]) <= tolerance or not abs(newest[1]) > 0:
            break
        old, new = (new if newest[1] * new[1] < 0 else (old[0], old[1] / 2)), newest
    return float(value)
