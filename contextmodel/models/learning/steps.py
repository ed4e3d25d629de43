"""Steps that several learners share. The last axis of every array is the learners."""

from types import SimpleNamespace

import numpy as np

from contextmodel.studies.design import Matrix


def softmax(strengths: Matrix) -> Matrix:
    """exp(strength), as a share of that over all categories."""
    raised = np.exp(strengths - strengths.max(axis=0))
    return raised / raised.sum(axis=0)


def humble_error(output: Matrix, feedback: Matrix, low: float) -> Matrix:
    """The right category should reach 1, and the others fall to `low`. Overshooting is no error."""
    return np.where(feedback, np.maximum(1 - output, 0), np.minimum(low - output, 0))


def first_of_the_best(scores: Matrix, tie: float) -> Matrix:
    """Which cluster scores highest. Of those within a share `tie` of it, the oldest."""
    return (scores >= scores.max(axis=0) * (1 - tie)).argmax(axis=0)


def keep_one_empty(mind: SimpleNamespace, taken: Matrix, *arrays: str) -> None:
    """Add room before the last cluster is `taken`. These arrays end in clusters by learners."""
    for name in arrays:
        array = getattr(mind, name)
        if taken.max() == (room := array.shape[-2]) - 1:
            more = np.repeat(array[..., -1:, :], 1 + room // 8, axis=-2)
            setattr(mind, name, np.concatenate([array, more], axis=-2))
