"""Choices of one category: counted, or known only as proportions."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from contextmodel.studies.design import Matrix, row_sums
from contextmodel.studies.losses import nll
from contextmodel.studies.response_kind import Cells, Observed, ResponseKind

_ORDERINGS: WeakKeyDictionary[Observed, Matrix] = WeakKeyDictionary()


class Proportions(ResponseKind):
    column = noun = "proportion"
    quantity = "share of choices"
    rescales = True

    def predict(self, memberships: Matrix) -> Matrix:
        return memberships / row_sums(memberships)

    def pull_back(self, slope: Matrix, memberships: Matrix, predicted: Matrix) -> Matrix:
        return (slope - np.vecdot(slope, predicted)[..., None]) / row_sums(memberships)

    def scored(self, values: Matrix) -> Cells:
        """Of two categories to choose from, one mirrors the other."""
        scored = ~np.isnan(values)
        if scored.shape[1] == 2:
            scored[:, 1] = False
        return scored

    def freedom(self, observed: Observed) -> int:
        return int(observed.scored.any(axis=1).sum()) * (observed.values.shape[1] - 1)

    def constant(self, observed: Observed) -> tuple[Matrix, int]:
        return np.nanmean(observed.values, axis=0), observed.values.shape[1] - 1

    def simulate(
        self, predicted: Matrix, people: int, trials: int, noise: float, random: np.random.Generator
    ) -> tuple[ResponseKind, Matrix]:
        return Counts(), random.multinomial(trials, predicted, (people, len(predicted)))


class Counts(Proportions):
    column, noun = "count", "choice"
    summed = True
    losses = (*Proportions.losses, "nll")
    least_variance, measure = 1.0, "nll"

    def pool(self, totals: Matrix, people: Matrix | None = None) -> Observed:
        choices = row_sums(totals)
        return Observed(self, totals / np.where(choices > 0, choices, np.nan), totals)

    def item_errors(self, predicted: Matrix, observed: Observed) -> Matrix:
        """The multinomial negative log-likelihood, with its constant."""
        counts = _counts(observed)
        chosen = np.where(counts > 0, predicted, 1.0)
        errors = nll(chosen, counts)[0] - log_orderings(observed)
        return np.where((chosen == 0).any(axis=-1), np.inf, errors)

    def constant(self, observed: Observed) -> tuple[Matrix, int]:
        # Half a response for a category never chosen keeps the likelihood finite.
        totals = _counts(observed).sum(axis=0)
        totals = np.where(totals > 0, totals, 0.5)
        return totals / totals.sum(), len(totals) - 1

    def deviance(self, predicted: Matrix, observed: Observed) -> float:
        perfect = self.item_errors(observed.values, observed)
        return 2 * float((self.item_errors(predicted, observed) - perfect).sum())

    def resample(self, observed: Observed, random: np.random.Generator) -> Observed:
        choices = _counts(observed).sum(axis=1).round().astype(int)
        return self.pool(random.multinomial(choices, np.nan_to_num(observed.values)))


def _counts(observed: Observed) -> Matrix:
    assert observed.counts is not None
    return observed.counts


def log_orderings(observed: Observed) -> Matrix:
    """The multinomial constant of each item's counts. It is kept, as every move scores them."""
    if observed not in _ORDERINGS:
        counts = _counts(observed)
        _ORDERINGS[observed] = _log_factorial(counts.sum(axis=1)) - _log_factorial(counts).sum(1)
    return _ORDERINGS[observed]


def _log_factorial(numbers: Matrix) -> Matrix:
    # scipy.special would add a fifth of a second to every visitor's first page.
    distinct, places = np.unique(numbers, return_inverse=True)
    return np.array([math.lgamma(number + 1) for number in distinct])[places]
