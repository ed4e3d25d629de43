"""The context model with frequency weights, after B. Moloney."""

from dataclasses import dataclass, replace

import numpy as np

from contextmodel.models.conjunctions import Rule
from contextmodel.models.context import FLOOR, ContextModel
from contextmodel.models.mismatches import MATCH, Mismatches
from contextmodel.models.parameters import Parameter, Values
from contextmodel.models.sealed import prepared
from contextmodel.studies.design import Design, Matrix, row_sums
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study


def share(labels: Matrix, frequency: Matrix) -> Matrix:
    """How some exemplars' occurrences divide among the categories. A&B gives half to each."""
    occurrences = frequency @ (labels / row_sums(labels))
    return occurrences / occurrences.sum()


def earns_weight(share: Matrix, base_rate: Matrix, min_share: float) -> Matrix:
    """A feature tells of a category that has enough of it, and more than of all exemplars."""
    return (share >= min_share - _ROUNDING) & (share > base_rate + _ROUNDING)


def weighed(labels: Matrix, weigh_conjunctions: bool) -> Matrix:
    """Exemplars by categories: those that get a category's weights. A&B does only if asked."""
    return (labels == 1) & (weigh_conjunctions | (row_sums(labels) == 1))


def factor(s: Matrix, w: int, item_has: Matrix, lacks: Matrix, weighed: Matrix) -> Matrix:
    """w replaces s where the item has the telling feature, and a weighed exemplar lacks it."""
    return np.where(item_has & lacks & weighed, w, s)


_ROUNDING = 1e-12
_HINT = "w replaces s where an exemplar lacks its category’s telling feature."
_W = Parameter("w", 1, heading="Frequency weights", hint=_HINT, free=False, floor=FLOOR)


@dataclass(frozen=True, order=True)
class Weight:
    """A feature that nearly always goes with one category."""

    category: int
    dimension: int
    value: float
    share: float


def derive_weights(design: Design, min_share: float, min_exemplars: int) -> list[Weight]:
    base_rate, values = share(design.labels, design.frequency), design.exemplars.values
    patterns, weights = np.unique(np.nan_to_num(values, nan=np.inf), axis=0), []
    for dimension, column in enumerate(patterns.T):
        levels, exemplars = np.unique(column[np.isfinite(column)], return_counts=True)
        for value in levels[exemplars >= min_exemplars]:
            having = values[:, dimension] == value
            shares = share(design.labels[having], design.frequency[having])
            earned = np.flatnonzero(earns_weight(shares, base_rate, min_share)).tolist()
            weights += [Weight(k, dimension, value, float(shares[k])) for k in earned]
    return sorted(weights)


class FrequencyModel(ContextModel):
    """A test item's telling feature softens its mismatch with exemplars of that category.

    Where the item has the feature and an exemplar of that category alone lacks it, the feature's
    weight `w` replaces `s`.

    study: a `Study`.
    conjunction, guessing, scaling: as `Model` takes them.
    weigh_conjunctions: whether exemplars such as A&B get their categories' weights too.
    min_share: how much of a feature's occurrences one category must have.
    min_exemplars: how many different exemplars must have the feature.
    """

    title = "Frequency-weighted"

    def __init__(
        self,
        study: Study,
        *,
        conjunction: str | Rule = "balanced",
        weigh_conjunctions: bool = False,
        min_share: float = 0.75,
        min_exemplars: int = 3,
        guessing: bool = False,
        scaling: bool = False,
    ) -> None:
        super().__init__(study, conjunction=conjunction, guessing=guessing, scaling=scaling)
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
        self.min_exemplars = min_exemplars

    def parameters(self) -> list[Parameter]:
        weights = [replace(_W, name=n, label=label, value=w.share) for n, label, w in self._weights]
        return super().parameters() + weights

    def factors(self, params: Values) -> Matrix:
        """Each dimension's `s`, and then each `w`, from `params`."""
        w = params.of("w", tuple(name[2:-1] for name, *_ in self._weights))
        return np.concatenate([super().factors(params), w], axis=-1)

    @prepared
    def _weights(self) -> list[tuple[str, str, Weight]]:
        """Each one with its name and its label."""
        design, named = self.study.design, []
        for weight in derive_weights(design, self.min_share, self.min_exemplars):
            category = self.study.categories[weight.category]
            on = design.dimensions[weight.dimension]
            value = on.spell(weight.value)
            name = f"w[{category}:{on.name}={value}]"
            named.append((name, f"{category}: {on.name} = {value}", weight))
        return named

    @prepared
    def _mismatches(self) -> Mismatches:
        mismatches = Mismatches(self.study)
        exemplars = weighed(self.study.design.labels, self.weigh_conjunctions)
        for place, (*_, weight) in enumerate(self._weights, start=len(self.study.dimensions)):
            telling = mismatches.feature(weight.dimension, weight.value)[:, None]
            s, lacks = mismatches.factor, mismatches.factor != MATCH
            mismatches.factor = factor(s, place, telling, lacks, exemplars[:, weight.category])
        return mismatches

    @prepared
    def _woken_by_conjunctions(self) -> list[str]:
        """The weights that have an effect only with `weigh_conjunctions`."""
        if self.min_share <= 0.5:
            return []
        off, on = (self.with_study(self.study, weigh_conjunctions=tick) for tick in (False, True))
        return [p.name for p in off.declaration if p.inert and not on.declaration[p.name].inert]

    def _is_contender(self) -> bool:
        nominal = not self.study.continuous
        return nominal and any(p.group == "w" and not p.inert for p in self.declaration)

    # Shortcuts, which a subclass does not inherit

    broadcasts = True
    differentiate = ContextModel.differentiate
    _evidence_at_ends = ContextModel._evidence_at_ends

    def _why_inert(self, declared: list[Parameter]) -> dict[str, str]:
        reasons, mismatches = super()._why_inert(declared), self._mismatches
        alone = " alone" * bool(self.study.conjunctions and not self.weigh_conjunctions)
        for place, (name, _, weight) in enumerate(self._weights, start=len(self.study.dimensions)):
            category = self.study.categories[weight.category]
            if not mismatches.feature(weight.dimension, weight.value).any():
                reasons[name] = "No test item has this feature."
            elif place not in mismatches.telling:
                reasons[name] = f"Every exemplar of {category}{alone} has this feature."
        return reasons
