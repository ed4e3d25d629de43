"""What to distrust in a fit: values at a bound, and values that the data leave loose."""

import numpy as np

from contextmodel.analysis.objective import Objective
from contextmodel.analysis.space import Space
from contextmodel.models.slopes import slopes
from contextmodel.studies.design import Matrix, row_sums

_NEAR = 1e-5


def _natural(space: Space, vector: Matrix) -> Matrix:
    """The values, with each sum-to-1 set in its own units, so that 0.001 of pixels is not small."""
    natural = vector.copy()
    for model, part in zip(space.models, space.slices, strict=True):
        declared = model.declaration.parameters
        for places in model.declaration.groups.values():
            if declared[places[0]].sums_to_one:
                units = [declared[place].unit for place in places]
                shares = vector[..., part.start + places] / units
                natural[..., part.start + places] = shares / row_sums(shares)
    return natural


def at_bounds(space: Space, x: Matrix) -> list[int]:
    """Places in the long vector."""
    values = _natural(space, space.decode(x))
    return [
        place
        for place, p in space.free_parameters
        if min(values[place] - p.low, min(p.high, p.ceiling) - values[place])
        <= _NEAR * min(p.span[1] - p.span[0], 5 * abs(p.value) or 1)
    ]


def unpinned(objective: Objective, x: Matrix) -> list[int]:
    """Places of the parameters whose linearised standard error exceeds their whole usual range.

    That takes in those that trade off exactly against others, whose error is infinite.
    """
    space = objective.space
    if not len(x):
        return []
    # Exactly at a bound the slope can be infinite, which would hide every other direction.
    x = np.clip(x, space.low + 1e-6, space.high - 1e-6)
    squared = Objective(space, objective.observed, "sse")
    with np.errstate(all="ignore"):
        predicted, jacobian = slopes(squared.predict, x, space.high)
    spare = max(len(predicted) - space.freedom, 1)
    noise = max(np.sqrt(((predicted - squared.target) ** 2).sum() / spare), 1e-3 * squared.width)
    scale = np.maximum(np.abs(x), 1)[:, None]
    jacobian = np.nan_to_num(jacobian) * (scale / noise)
    strength, directions = np.linalg.eigh(jacobian @ jacobian.T)
    values, by_point = slopes(lambda point: _natural(space, space.decode(point)), x, space.high)
    moves = directions.T @ (by_point * scale)
    errors = np.sqrt((moves**2 / np.maximum(strength, 1e-6)[:, None]).sum(axis=0))
    smooth = [(place, p) for place, p in space.free_parameters if p.smooth]
    return [place for place, p in smooth if errors[place] > np.ptp(p.span_with(values[place]))]
