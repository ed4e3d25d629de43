"""The context model of Medin and Schaffer (1978)."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from contextmodel.models.model import Model, Pullback, membership, prepared, relative
from contextmodel.models.parameters import Parameter, Values
from contextmodel.models.working import Working
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError

MATCH = -1
# At 0 an observed response can have probability 0, and the optimiser meets an infinite loss.
FLOOR = 1e-9
# Stands for log 0, which would give NaN when multiplied by 0.
_LOG_ZERO = -1e30
_MOST_PAIRS = 50_000_000


@dataclass(frozen=True)
class Features:
    """Each (dimension, value) that some test item has."""

    dimension: NDArray[np.intp]
    value: Matrix
    owners: Matrix  # test items by features: 1 where the item has it


class ContextModel(Model):
    """Similarity is a product over dimensions: 1 where two items match, and `s` where they differ.

    A low `s` means high attention. Values are names, so 1 and 3 differ no more than 1 and 2.
    """

    kind = "context"
    title = "Context model"
    broadcasts = True

    def parameters(self) -> list[Parameter]:
        return [
            Parameter(
                f"s[{name}]",
                0.2,
                label=name,
                heading="Attention",
                hint="Low s = high attention: a mismatch costs more.",
                floor=FLOOR,
                inert="" if place in self._live else f"{name} tells no exemplars apart here.",
            )
            for place, name in enumerate(self.study.dimensions)
        ]

    def factors(self, params: Values) -> Matrix:
        """Every factor that a mismatch can bring, as `factor_used` numbers them."""
        return params["s"]

    @prepared
    def factor_used(self) -> NDArray[np.intp]:
        """Features by exemplars: the factor for an item with that feature, or MATCH."""
        return self._mismatches()

    def log_similarity(self, params: Values) -> Matrix:
        """The logarithm of the product of factors is the sum of theirs, feature by feature."""
        factors = self.factors(params)
        logs = np.log(factors, where=factors > 0, out=np.full(factors.shape, _LOG_ZERO))
        used = self.factor_used
        total = self.features.owners @ np.where(used == MATCH, 0.0, logs[..., used])
        return total if factors.all() else np.where(total < _LOG_ZERO / 2, -np.inf, total)

    def differentiate(self, params: Values) -> tuple[Matrix, Pullback]:
        design = self.study.design
        similarity = relative(self.log_similarity(params)) * design.frequency
        singles = membership(similarity, design.labels)

        def pullback(slope: Matrix) -> dict[str, Matrix]:
            shares = similarity / similarity.sum(axis=1, keepdims=True)
            by_log = shares * (slope @ design.labels.T - (slope * singles).sum(axis=1)[:, None])
            factors = self.factors(params)
            by_feature = (self.features.owners.T @ by_log).ravel()
            summed = np.bincount(self.factor_used.ravel() - MATCH, by_feature, len(factors) + 1)
            by_factor, count = summed[1:] / np.maximum(factors, 1e-300), len(design.dimensions)
            return {"s": by_factor[:count], "w": by_factor[count:]}

        return singles, pullback

    def summed_similarity_ends(self, name: str) -> tuple[Matrix, Matrix]:
        """Each category's summed similarity with one factor at 0 and at 1: a line's two ends."""
        design = self.study.design
        logs = [self.log_similarity(self.values.updated({name: end})) for end in (0, 1)]
        greatest = np.nan_to_num(logs[1].max(axis=1, keepdims=True), neginf=0)
        at_0, at_1 = (np.exp(log - greatest) * design.frequency @ design.labels for log in logs)
        return at_0, at_1

    @prepared
    def features(self) -> Features:
        values = self.study.test_items.values
        found = [np.unique(column[~np.isnan(column)]) for column in values.T]
        dimension = np.repeat(np.arange(len(found)), list(map(len, found)))
        value = np.concatenate(found)
        if len(value) * max(len(values), len(self.study.design.exemplars)) > _MOST_PAIRS:
            raise InputError(
                f"The {self.title.lower()} takes values as names, and this study has "
                f"{len(value):,} of them. For measurements, use the GCM."
            )
        return Features(dimension, value, (values[:, dimension] == value).astype(float))

    def _mismatches(self) -> NDArray[np.intp]:
        features = self.features
        remembered = self.study.design.exemplars.values.T[features.dimension]
        differs = (remembered != features.value[:, None]) & ~np.isnan(remembered)
        return np.where(differs, features.dimension[:, None], MATCH)

    @prepared
    def _live(self) -> set[int]:
        """The factors that can change a prediction. One that every exemplar gets cancels out."""
        used = self.factor_used
        return set(np.unique(used[(used != used[:, :1]).any(axis=1)]).tolist())

    def working(self) -> Working | None:
        working = super().working()
        if working is None:
            return working
        design, item = self.study.design, self.study.test_items.values[0]
        used = np.full(design.exemplars.values.shape, MATCH)
        used[:, self.features.dimension] = self.factor_used.T
        unknown = np.isnan(design.exemplars.values) | np.isnan(item)
        kinds = np.select(
            [unknown, used == MATCH, used < len(item)], ["unknown", "match", "attention"], "weight"
        )
        terms = np.append(self.factors(self.values), 1.0)[used]
        # A subclass may make its similarity some other way.
        explains = np.allclose(terms.prod(axis=1), working.similarity, rtol=1e-9, atol=0)
        return replace(working, terms=terms, kinds=kinds) if explains else working
