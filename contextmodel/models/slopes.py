"""Finite differences, for whatever has no formula for its slope."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from contextmodel.studies.design import Matrix

_STEP = 1e-7


def slopes(
    function: Callable[[Matrix], Matrix], x: Matrix, high: Any = np.inf, central: bool = False
) -> tuple[Matrix, Matrix]:
    """The outputs at a point, and their slopes: coordinates by outputs. `x` may hold many points.

    `function` takes a row for each point. No step goes above `high`. A `central` difference costs
    twice as much, and takes the middle way at a corner.
    """
    size, steps = x.shape[-1], _STEP * np.maximum(np.abs(x), 1)
    steps = np.where(x + steps > high, -steps, steps)
    points = x[..., None, :] + _nudges(size, central) * steps[..., None, :]
    outputs = function(points.reshape(-1, size)).reshape(*points.shape[:-1], -1)
    here, above = outputs[..., :1, :], outputs[..., 1 : size + 1, :]
    rise = (above - outputs[..., size + 1 :, :]) / 2 if central else above - here
    return here[..., 0, :], rise / steps[..., None]


@lru_cache(8)
def _nudges(size: int, central: bool) -> Matrix:
    return np.vstack([np.zeros(size), np.eye(size), *[-np.eye(size)] * central])
