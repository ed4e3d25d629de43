"""The prototype model: one remembered item for each category."""

import numpy as np

from contextmodel.models.distance import DistanceModel, Memory
from contextmodel.models.model import prepared
from contextmodel.studies.design import Matrix, Stimuli


class PrototypeModel(DistanceModel):
    """The GCM's rival, which remembers each category's mean in place of its exemplars.

    On a nominal dimension the gap is the share of the category's exemplars that differ. There is
    no gamma, because it cannot be told apart from `c`.
    """

    kind = "prototype"
    title = "Prototype model"

    def _average(self, exemplar_values: Matrix, known: Matrix) -> Matrix:
        """The mean over each category's exemplars whose value is known; NaN if none is."""
        design = self.study.design
        weights = design.labels * design.frequency[:, None]
        with np.errstate(invalid="ignore"):
            return np.where(known, exemplar_values, 0) @ weights / (known @ weights)

    @prepared
    def memory(self) -> Memory:
        design, names = self.study.design, self.study.categories
        values = design.exemplars.values.T
        means = np.where(design.nominal, np.nan, self._average(values, ~np.isnan(values)).T)
        return Memory(Stimuli(names, means), names, np.eye(len(names)), np.ones(len(names)))

    def gaps_on(self, dimension: int) -> Matrix:
        design, items = self.study.design, self.study.test_items.values[:, dimension, None]
        if not design.nominal[dimension]:
            return np.abs(items - self.memory.stimuli.values[:, dimension])
        exemplars = design.exemplars.values[:, dimension]
        return np.where(np.isnan(items), np.nan, self._average(items != exemplars, exemplars >= 0))
