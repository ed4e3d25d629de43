"""Tipping points: the values at which one parameter changes an item's designation."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contextmodel.analysis.space import Names
from contextmodel.analysis.tasks import Progress, reporting
from contextmodel.models.designation import leaders, spell_leaders
from contextmodel.models.model import Model, as_model
from contextmodel.studies.design import Matrix

Leaders = NDArray[np.bool_]
Turn = tuple[float, int, Leaders, Leaders]  # the value, the item, and who leads below and above

COLUMNS = ["parameter", "value", "item", "below", "above"]
_EDGE = 1e-12
_GRID = np.unique([0, *np.geomspace(1e-6, 1e-2, 13), *np.linspace(0, 1, 201), 1 - 1e-6])


def tipping_points(
    model: Model, parameters: Names | None = None, *, held: Names = (), progress: Progress = True
) -> pd.DataFrame:
    """Every value inside a parameter's range with a different designation on each side.

    The other parameters keep their values, but for the rest of a sum-to-1 set, which rescales
    unless it is `held`. The context models are solved exactly. Other models are searched in 200
    steps over the slider's range, so two turns within one step can be missed.
    """
    model = as_model(model)
    study, declaration = model.study, model.declaration
    names = declaration.names if parameters is None else declaration.expand(parameters)
    held = declaration.expand(held)
    find = _exact if model.has_shortcut("summed_similarity_ends") else partial(_searched, held=held)
    rows = []
    with reporting(progress, "Tipping points") as report:
        for done, name in enumerate(names):
            report(done, len(names))
            moves = not declaration[name].inert and declaration.can_move([name], held)
            turns = find(model, name) if moves else []
            for value, row, *sides in sorted(turns, key=lambda turn: (round(turn[0], 10), turn[1])):
                below, above = (spell_leaders(side, study.categories) for side in sides)
                rows.append((name, value, study.items[row], below, above))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"value": float})


def in_words(point: Any) -> str:
    """A row of the table as a phrase."""
    return f"{point.item} turns from {point.below} to {point.above} at {point.value:.3g}"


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


def _exact(model: Any, name: str) -> Iterator[Turn]:
    """Each category's summed similarity is a line in this parameter: follow the top one."""
    starts, ends = model.summed_similarity_ends(name)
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
    def singles(of: Model, value: float) -> Matrix:
        return of.singles(model.values.updated({name: value}, held))

    low, high = model.declaration[name].span_with(model.values[name])
    high = min(high, model.values.most(name, held))
    grid = np.minimum(low + _GRID * (high - low), high)
    leading = np.array([leaders(singles(model, value)) for value in grid])
    for row in np.flatnonzero((leading != leading[0]).any(axis=(0, 2))).tolist():
        for point, below, above in _changes(leading[:, row]):
            alone, start = partial(singles, model.alone(row)), grid[point - 1]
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
    singles_at: Callable[[float], Matrix], leader: Leaders, low: float, high: float
) -> float:
    """False position, in its Illinois form. scipy's root finders would cost a visitor 46 MiB."""

    def lead(value: float) -> float:
        singles = singles_at(value)[0]
        return singles[leader].max() - singles[~leader].max()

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
