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


@dataclass(frozen=True)
class Loss:
    words: str
    of: Callable[..., tuple[Any, Matrix]]
    # Its second derivative over the predictions, unless it has corners.
    curvature: Callable[[Matrix, Matrix], Matrix] | None = None


LOSSES = {
    "max_abs": Loss("largest gap", max_abs),
    "mean_abs": Loss("mean gap", mean_abs),
    "sse": Loss("squared gaps", sse, lambda predicted, _: np.full(predicted.shape, 2.0)),
    "nll": Loss("likelihood", nll, lambda predicted, counts: counts / predicted**2),
}
