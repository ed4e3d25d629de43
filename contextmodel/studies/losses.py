"""The losses. Each gives its value over the last axis, and its slope over the predictions.

`softness` rounds the corners of the two that have some, for an optimiser. At 0 they are exact.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from contextmodel.studies.design import Matrix

_TINY = 1e-280


def sse(predicted: Matrix, observed: Matrix, softness: float = 0) -> tuple[Any, Matrix]:
    gaps = predicted - observed
    return np.vecdot(gaps, gaps), 2 * gaps


def nll(predicted: Matrix, counts: Matrix, softness: float = 0) -> tuple[Any, Matrix]:
    """Without its constant. The floor keeps a step too far finite, so a search can step back."""
    predicted = np.maximum(predicted, _TINY)
    return -np.vecdot(counts, np.log(predicted)), -counts / predicted


def mean_abs(predicted: Matrix, observed: Matrix, softness: float = 0) -> tuple[Any, Matrix]:
    gaps = predicted - observed
    sizes = np.hypot(gaps, softness)
    return sizes.sum(axis=-1) / gaps.shape[-1], gaps / ((sizes + _TINY) * gaps.shape[-1])


def max_abs(predicted: Matrix, observed: Matrix, softness: float = 0) -> tuple[Any, Matrix]:
    gaps = predicted - observed
    largest = np.abs(gaps).max(axis=-1, keepdims=True)
    above, below = (np.exp((side - largest) / (softness + _TINY)) for side in (gaps, -gaps))
    total = (above + below).sum(axis=-1, keepdims=True)
    return (largest + softness * np.log(total))[..., 0], (above - below) / total


def _bend_of_max_abs(predicted: Matrix, observed: Matrix, softness: float) -> Matrix:
    return np.abs(max_abs(predicted, observed, softness)[1]) / softness


@dataclass(frozen=True)
class Loss:
    words: str
    of: Callable[..., tuple[Any, Matrix]]
    # Its second derivative over each prediction, given the same arguments; None if of no use.
    curvature: Callable[[Matrix, Matrix, float], Matrix] | None
    has_corners: bool = False


LOSSES = {
    "max_abs": Loss("largest gap", max_abs, _bend_of_max_abs, has_corners=True),
    "mean_abs": Loss("mean gap", mean_abs, None, has_corners=True),
    "sse": Loss("squared gaps", sse, lambda predicted, *_: np.full(predicted.shape, 2.0)),
    "nll": Loss("likelihood", nll, lambda predicted, counts, _: counts / predicted**2),
}
