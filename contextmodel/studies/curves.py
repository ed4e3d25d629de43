"""Learning curves: the share of errors in each block of training."""

from collections.abc import Collection

import numpy as np

from contextmodel.studies.design import Matrix
from contextmodel.studies.response_kind import Observed, ResponseKind
from contextmodel.studies.responses import Positions, Responses


class Curves(ResponseKind):
    """Its rows are blocks, not test items, and it has one column. Only a learner predicts it."""

    column = quantity = "error"
    noun = "block"
    of_training = True

    def predict(self, memberships: Matrix) -> Matrix:
        raise TypeError("Curves follow from training, not from memberships.")

    def pull_back(self, slope: Matrix, memberships: Matrix, predicted: Matrix) -> Matrix:
        raise TypeError("Curves follow from training, not from memberships.")

    def constant(self, observed: Observed) -> tuple[Matrix, int]:
        return np.nanmean(observed.values, axis=0), 1

    def simulate(
        self, predicted: Matrix, people: int, trials: int, noise: float, random: np.random.Generator
    ) -> tuple[ResponseKind, Matrix]:
        """`trials` is the number in a block."""
        return self, random.binomial(trials, predicted, (people, *predicted.shape)) / trials


def as_curves(
    participants: tuple[str, ...],
    who: Positions,
    block: Positions,
    error: Matrix,
    blocks: int,
    learned: Collection[int],
    length: int,
) -> Responses:
    """Each person's mean error in each block, counted from 0.

    Those who had `learned`, and stopped, are scored as making no more errors. `length` is how many
    rows a person has in a whole block.
    """
    shape = max(len(participants), 1), blocks
    cell = who * blocks + block
    total, count = (np.bincount(cell, one, np.prod(shape)).reshape(shape) for one in (error, None))
    for person in learned:
        rest = count[person, np.flatnonzero(count[person]).max() :]
        rest[:] = np.maximum(rest, length)
    who, block = np.nonzero(count)
    means = total[who, block] / count[who, block]
    return Responses(Curves(), (blocks, 1), participants, who, block, means)
