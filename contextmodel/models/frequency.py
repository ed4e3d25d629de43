"""The context model with frequency weights, after B. Moloney."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from contextmodel.models.conjunctions import Rule
from contextmodel.models.context import FLOOR, MATCH, ContextModel
from contextmodel.models.model import prepared
from contextmodel.models.parameters import Parameter, Values
from contextmodel.studies.design import Design, Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study

_ROUNDING = 1e-12


@dataclass(frozen=True, order=True)
class Weight:
    """A feature that nearly always goes with one category."""

    category: int
    dimension: int
    value: float
    share: float


def derive_weights(design: Design, min_share: float, min_exemplars: int) -> list[Weight]:
    # An A&B exemplar gives half of each occurrence to A and half to B.
    credit = design.labels / design.labels.sum(axis=1, keepdims=True) * design.frequency[:, None]
    base_rate = credit.sum(axis=0) / credit.sum()
    values = design.exemplars.values
    distinct = np.unique(np.nan_to_num(values, nan=np.inf), axis=0)
    weights = []
    for dimension, column in enumerate(distinct.T):
        levels, exemplars = np.unique(column[np.isfinite(column)], return_counts=True)
        for value in levels[exemplars >= min_exemplars]:
            occurrences = credit[values[:, dimension] == value].sum(axis=0)
            share = occurrences / occurrences.sum()
            earned = (share >= min_share - _ROUNDING) & (share > base_rate + _ROUNDING)
            weights += [
                Weight(k, dimension, value, float(share[k]))
                for k in np.flatnonzero(earned).tolist()
            ]
    return sorted(weights)


class FrequencyModel(ContextModel):
    """A test item's telling feature softens its mismatch with exemplars of that category.

    Where the item has the feature and an exemplar of that category alone lacks it, the feature's
    weight `w` replaces `s`. `weigh_conjunctions` extends that to exemplars such as A&B.
    """

    kind = "frequency"
    title = "Frequency-weighted"

    def __init__(
        self,
        study: Study,
        *,
        conjunction: str | Rule = "balanced",
        weigh_conjunctions: bool = False,
        min_share: float = 0.75,
        min_exemplars: int = 3,
    ) -> None:
        super().__init__(study, conjunction=conjunction)
        if not isinstance(weigh_conjunctions, bool):
            raise InputError(f"weigh_conjunctions is {weigh_conjunctions!r}. Use true or false.")
        if not 0 < min_share <= 1 or min_exemplars < 1:
            raise InputError("min_share runs from above 0 to 1, and min_exemplars from 1 upward.")
        if weigh_conjunctions and min_share <= 0.5:
            raise InputError(
                "With weigh_conjunctions, min_share must be above 0.5. "
                "Otherwise A and B could each give an A&B exemplar a weight for one feature."
            )
        self.weigh_conjunctions, self.min_share = weigh_conjunctions, min_share
        self.weights = derive_weights(study.design, min_share, min_exemplars)

    def parameters(self) -> list[Parameter]:
        declared = super().parameters()
        for place, weight in enumerate(self.weights, start=len(declared)):
            category = self.study.categories[weight.category]
            dimension = self.study.design.dimensions[weight.dimension]
            value = dimension.spell(weight.value)
            declared.append(
                Parameter(
                    f"w[{category}:{dimension.name}={value}]",
                    weight.share,
                    label=f"{category}: {dimension.name} = {value}",
                    heading="Frequency weights",
                    hint="w replaces s where an exemplar lacks its category’s telling feature.",
                    free=False,
                    floor=FLOOR,
                    inert="" if place in self._live else self._why_inert(weight),
                )
            )
        return declared

    def factors(self, params: Values) -> Matrix:
        return np.concatenate([params["s"], params["w"]], axis=-1) if self.weights else params["s"]

    @prepared
    def factor_used(self) -> NDArray[np.intp]:
        used, labels = self._mismatches(), self.study.design.labels
        weighed = (labels == 1) & (self.weigh_conjunctions | (labels.sum(axis=1) == 1))[:, None]
        for place, weight in enumerate(self.weights, start=len(self.study.dimensions)):
            used[self._has(weight)[:, None] & weighed[:, weight.category] & (used != MATCH)] = place
        return used

    @prepared
    def woken_by_conjunctions(self) -> list[str]:
        """The weights that have an effect only with `weigh_conjunctions`."""
        if self.min_share <= 0.5:
            return []
        off, on = (self._built_on(self.study, weigh_conjunctions=tick) for tick in (False, True))
        return [p.name for p in off.declaration if p.inert and not on.declaration[p.name].inert]

    def _has(self, weight: Weight) -> NDArray[np.bool_]:
        return (self.features.dimension == weight.dimension) & (self.features.value == weight.value)

    def _why_inert(self, weight: Weight) -> str:
        if not self._has(weight).any():
            return "No test item has this feature."
        alone = self.study.conjunctions and not self.weigh_conjunctions
        category = self.study.categories[weight.category]
        return f"Every exemplar of {category}{' alone' if alone else ''} has this feature."
