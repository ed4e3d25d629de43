"""The prototype model: the GCM's formulas, with one remembered item for each category."""

import numpy as np

from contextmodel.models.gaps import Gaps, gaps_between
from contextmodel.models.gcm import GCM
from contextmodel.models.parameters import Parameter
from contextmodel.models.sealed import prepared
from contextmodel.models.working import Memory
from contextmodel.studies.design import Design, Matrix, Stimuli


@np.errstate(invalid="ignore")
def prototype(values: Matrix, design: Design) -> Matrix:
    """The mean of a row of values over each category's exemplars, where they are known."""
    counts = design.labels * design.frequency[:, None]
    return np.nan_to_num(values) @ counts / (~np.isnan(values) @ counts)


class GapsToPrototypes(Gaps):
    def on(self, dimension: int) -> Matrix:
        """Names have no mean. There the gap is the share of a category's exemplars that differ."""
        design, items = self._design, self._items[:, dimension, None]
        if not design.nominal[dimension]:
            return super().on(dimension)
        return prototype(gaps_between(items, design.exemplars.values[:, dimension], True), design)


class PrototypeModel(GCM):
    """The GCM's rival, which remembers each category's mean in place of its exemplars.

    It has no `gamma`, which could not be told apart from `c`.

    study, distance, decay, conjunction, guessing, scaling: as the `GCM` takes them.
    """

    title = "Prototype model"

    def parameters(self) -> list[Parameter]:
        return [parameter for parameter in super().parameters() if parameter.name != "gamma"]

    @prepared
    def _memory(self) -> Memory:
        """Where the GCM remembers every exemplar, this remembers the prototypes, once each."""
        design, names = self.study.design, self.study.categories
        means = np.where(design.nominal, np.nan, prototype(design.exemplars.values.T, design).T)
        return Memory(Stimuli(names, means), names, np.eye(len(names)), np.ones(len(names)))

    @prepared
    def _gaps(self) -> Gaps:
        return GapsToPrototypes(self.study, self._memory.stimuli.values, self.r)

    def _is_contender(self) -> bool:
        return True

    # Shortcuts, which a subclass does not inherit

    broadcasts = True
    differentiate = GCM.differentiate
    _why_inert = GCM._why_inert
