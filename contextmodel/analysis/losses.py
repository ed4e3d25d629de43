"""The losses as an optimiser needs them: a value, and its gradient over the predictions.

`softness` rounds the corners of the two losses that have some; at 0 they are exact.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

Loss = Callable[[Matrix, Matrix, float], tuple[Any, Matrix]]


def sse(predicted: Matrix, observed: Matrix, softness: float) -> tuple[Any, Matrix]:
    gaps = predicted - observed
    return np.vecdot(gaps, gaps), 2 * gaps


def nll(predicted: Matrix, counts: Matrix, softness: float) -> tuple[Any, Matrix]:
    """Without its constant. The floor keeps a step too far finite, so the search can step back."""
    predicted = np.maximum(predicted, 1e-280)
    return -np.vecdot(counts, np.log(predicted)), -counts / predicted


def mean_abs(predicted: Matrix, observed: Matrix, softness: float) -> tuple[Any, Matrix]:
    gaps = predicted - observed
    sizes = np.hypot(gaps, softness + 1e-300)
    return sizes.sum() / len(gaps), gaps / (sizes * len(gaps))


def max_abs(predicted: Matrix, observed: Matrix, softness: float) -> tuple[Any, Matrix]:
    gaps = predicted - observed
    largest, softness = np.abs(gaps).max(), softness + 1e-300
    above, below = np.exp((gaps - largest) / softness), np.exp((-gaps - largest) / softness)
    total = above.sum() + below.sum()
    return largest + softness * np.log(total), (above - below) / total


LOSSES: dict[str, Loss] = {loss.__name__: loss for loss in (max_abs, mean_abs, sse, nll)}
LOSS_NAMES = {
    "max_abs": "largest gap",
    "mean_abs": "mean gap",
    "sse": "squared gaps",
    "nll": "likelihood",
}
# The second derivatives over the predictions, of the losses that have them.
CURVATURES: dict[str, Callable[[Matrix, Matrix], Matrix]] = {
    "sse": lambda predicted, observed: np.full(predicted.shape, 2.0),
    "nll": lambda predicted, counts: counts / predicted**2,
}


def natural_loss(study: Study) -> str:
    return "sse" if study.observed.counts is None else "nll"


def possible_losses(study: Study) -> list[str]:
    return [loss for loss in LOSSES if loss != "nll" or natural_loss(study) == "nll"]


def choose_loss(study: Study, loss: str | None) -> str:
    """The loss asked for; else the study's own; else `nll` for counts and `sse` for the rest."""
    possible = possible_losses(study)
    if loss is None:
        return study.about.loss if study.about.loss in possible else natural_loss(study)
    if loss not in possible:
        cause = "needs counts of choices" if loss == "nll" else "does not exist"
        raise InputError(f'The loss "{loss}" {cause}. Use {listing(possible, "or")}.')
    return loss
