"""The generalized context model: every exemplar is remembered."""

import math

import numpy as np

from contextmodel.models.distance import DistanceModel, Memory
from contextmodel.models.model import prepared
from contextmodel.models.parameters import Parameter, Values
from contextmodel.studies.design import Matrix

# With more gaps than this, measuring distances afresh beats keeping each dimension's gaps.
_MANY_GAPS = 1_000_000


class GCM(DistanceModel):
    """Nosofsky's (1986) generalized context model. `DistanceModel` gives the formulas."""

    kind = "gcm"
    title = "Generalized context model"

    def parameters(self) -> list[Parameter]:
        gamma = Parameter(
            "gamma",
            1.0,
            high=math.inf,
            usual=(0, 5),
            free=False,
            heading="Response scaling",
            hint="The higher, the more decisive the choices.",
        )
        return [*super().parameters(), gamma]

    def gamma(self, params: Values) -> float:
        return params["gamma"]

    @prepared
    def memory(self) -> Memory:
        design = self.study.design
        return Memory(design.exemplars, design.spelled_labels, design.labels, design.frequency)

    def gaps_on(self, dimension: int) -> Matrix:
        design = self.study.design
        items, exemplars = self.study.test_items.values, design.exemplars.values
        gaps = np.abs(items[:, dimension, None] - exemplars[:, dimension])
        return np.minimum(gaps, 1) if design.nominal[dimension] else gaps

    def weighted_gaps(self, attention: Matrix) -> Matrix:
        design = self.study.design
        items, exemplars = self.study.test_items.values, design.exemplars.values
        if len(items) * exemplars.size < _MANY_GAPS:
            return super().weighted_gaps(attention)
        from scipy.spatial.distance import cdist

        plain = ~(design.nominal | np.isnan(items.sum(axis=0) + exemplars.sum(axis=0)))
        centre, stretch = exemplars[0, plain], attention[plain] ** (1 / self.r)
        # `compress` keeps each item's values side by side in memory, which cdist needs to be quick.
        points = [(values.compress(plain, 1) - centre) * stretch for values in (items, exemplars)]
        total = cdist(*points, "cityblock" if self.r == 1 else "sqeuclidean")
        for dimension in np.flatnonzero(~plain).tolist():
            total += attention[dimension] * np.fmax(self.gaps_on(dimension), 0) ** self.r
        return total
