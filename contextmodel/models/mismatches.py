"""Where test items and exemplars differ. Items share features, so it is kept for each feature."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from contextmodel.models.gaps import gaps_between
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study

MATCH = -1
# Stands for log 0, which would give NaN when multiplied by 0.
_LOG_ZERO = -1e30
_MOST_PAIRS = 50_000_000


class Mismatches:
    """A feature is a (dimension, value) that some test item has.

    `factor` is features by exemplars: the place of the factor that a mismatch brings, or MATCH.
    """

    def __init__(self, study: Study) -> None:
        items, exemplars = study.test_items.values, study.design.exemplars.values
        found = [np.unique(column[~np.isnan(column)]) for column in items.T]
        self.dimension = np.repeat(np.arange(len(found)), list(map(len, found)))
        self.value = np.concatenate(found)
        if len(self.value) * max(len(items), len(exemplars)) > _MOST_PAIRS:
            raise InputError(
                f"The context model takes values as names, and this study has {len(self.value):,} "
                "of them. For measurements, use the GCM."
            )
        self._items_with = (items[:, self.dimension] == self.value).astype(float)
        differs = gaps_between(exemplars.T[self.dimension], self.value[:, None], False) > 0
        self.factor = np.where(differs, self.dimension[:, None], MATCH)

    def feature(self, dimension: int, value: float) -> NDArray[np.bool_]:
        return (self.dimension == dimension) & (self.value == value)

    def summed(self, terms: Matrix) -> Matrix:
        """Test items by exemplars: the sum of the terms of the mismatches between them."""
        if terms.shape[-1] <= self.factor.max(initial=MATCH):
            raise InputError("factors must give one for each dimension, and then each weight.")
        terms = np.maximum(terms, _LOG_ZERO)
        sums = self._items_with @ np.where(self.factor == MATCH, 0.0, terms[..., self.factor])
        return sums if terms.min() > _LOG_ZERO else np.where(sums < _LOG_ZERO / 2, -np.inf, sums)

    def pull_back(self, slope: Matrix, terms: int) -> Matrix:
        """A gradient over those sums as one over the terms."""
        by_feature = (self._items_with.T @ slope).ravel()
        return np.bincount(self.factor.ravel() - MATCH, by_feature, terms + 1)[1:]

    @cached_property
    def telling(self) -> set[int]:
        """The factors that can change a prediction. One that every exemplar gets cancels out."""
        factor = self.factor
        return set(np.unique(factor[(factor != factor[:, :1]).any(axis=1)]).tolist())
