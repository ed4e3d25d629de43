"""How far apart items are on each dimension, and quick sums of that."""

from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.spatial.distance import cdist

from contextmodel.studies.design import Matrix
from contextmodel.studies.study import Study

# With more gaps than this, measuring distances afresh beats keeping each dimension's gaps.
_MANY_GAPS = 1_000_000


def gaps_between(first: Matrix, second: Matrix, nominal: Any) -> Matrix:
    """|x - e|; on a nominal dimension, 0 or 1; and NaN where either value is unknown."""
    gaps = np.abs(first - second)
    return np.minimum(gaps, np.where(nominal, 1, np.inf), out=gaps) if np.any(nominal) else gaps


class Gaps:
    """Between each test item and each remembered item, on each dimension."""

    def __init__(self, study: Study, remembered: Matrix, r: int) -> None:
        self.r, self._items, self._remembered = r, study.test_items.values, remembered
        self._design, self._few = study.design, len(self._items) * remembered.size < _MANY_GAPS

    def on(self, dimension: int) -> Matrix:
        items, remembered = self._items[:, dimension, None], self._remembered[:, dimension]
        return gaps_between(items, remembered, self._design.nominal[dimension])

    def summed(self, attention: Matrix) -> Matrix:
        """Test items by remembered items: the sum over dimensions of attention * gap^r."""
        items, remembered = self._items, self._remembered
        if attention.ndim > 1 or self._few:
            return (attention @ self.raised).reshape(*attention.shape[:-1], len(items), -1)
        plain = ~(self._design.nominal | np.isnan(items.sum(axis=0) + remembered.sum(axis=0)))
        centre, stretch = remembered[0, plain], attention[plain] ** (1 / self.r)
        # `compress` keeps each item's values side by side in memory, which cdist needs to be quick.
        points = [(values.compress(plain, 1) - centre) * stretch for values in (items, remembered)]
        total = cdist(*points, "cityblock" if self.r == 1 else "sqeuclidean")
        for dimension in np.flatnonzero(~plain).tolist():
            total += attention[dimension] * self._raised_on(dimension)
        return total

    @cached_property
    def kept(self) -> Gaps:
        """For a fit, which sums them so often that even many are worth keeping."""
        kept = copy(self)
        kept._few = True
        return self if self._few else kept

    def _raised_on(self, dimension: int) -> Matrix:
        return np.fmax(self.on(dimension), 0) ** self.r

    @cached_property
    def raised(self) -> Matrix:
        """Dimensions by pairs of items: gap^r, and 0 where it is unknown."""
        raised = np.empty((self._items.shape[1], len(self._items) * len(self._remembered)))
        for dimension, row in enumerate(raised):
            row[:] = self._raised_on(dimension).ravel()
        return raised
