"""The context model of Medin and Schaffer (1978)."""

import numpy as np

from contextmodel.models.mismatches import MATCH, Mismatches
from contextmodel.models.model import Model, Pullback
from contextmodel.models.parameters import Parameter, Values
from contextmodel.models.predicting import checked_similarity
from contextmodel.models.sealed import prepared
from contextmodel.models.underflow import relative
from contextmodel.models.working import Working
from contextmodel.studies.design import Matrix, row_sums


def similarity(mismatches: Mismatches, s: Matrix) -> Matrix:
    """The product over dimensions of: 1 if the values match, and s if they differ.

    It is test items by exemplars. Multiplying the factors is adding their logarithms.
    """
    return np.exp(mismatches.summed(np.log(s)))


def membership(similarity: Matrix, frequency: Matrix, labels: Matrix) -> Matrix:
    """Summed similarity to each category's exemplars, over summed similarity to all exemplars."""
    counted = similarity * frequency
    return counted @ labels / row_sums(counted)


# At 0 an observed response can have probability 0, and the optimiser meets an infinite loss.
FLOOR = 1e-9


class ContextModel(Model):
    """Similarity is a product over dimensions: 1 where two items match, and `s` where they differ.

    A low `s` means high attention. Values are names, so 1 and 3 differ no more than 1 and 2.

    study: a `Study`.
    conjunction, guessing, scaling: as `Model` takes them.
    """

    title = "Context model"

    def parameters(self) -> list[Parameter]:
        hint = "Low s = high attention: a mismatch costs more."
        return [
            Parameter(f"s[{name}]", 0.2, label=name, heading="Attention", hint=hint, floor=FLOOR)
            for name in self.study.dimensions
        ]

    def factors(self, params: Values) -> Matrix:
        """What a mismatch on each dimension multiplies the similarity by, at `params`."""
        return params.of("s", self.study.dimensions)

    @np.errstate(divide="ignore")
    def similarity(self, params: Values) -> Matrix:
        return similarity(self._mismatches, self.factors(params))

    def memberships(self, params: Values) -> Matrix:
        design = self.study.design
        return membership(self._similarity_in_range(params), design.frequency, design.labels)

    # That is the theory. The rest keeps it exact, quick and explained.

    @prepared
    def _mismatches(self) -> Mismatches:
        return Mismatches(self.study)

    def _log_similarity(self, params: Values) -> Matrix:
        return self._mismatches.summed(np.log(self.factors(params)))

    def _similarity_in_range(self, params: Values) -> Matrix:
        """Only ratios matter, so an item whose products are minute can have them scaled up."""
        products = checked_similarity(self, params)
        if type(self).similarity is ContextModel.similarity and row_sums(products).min() < 1e-40:
            return relative(self._log_similarity(params))
        return products

    def _is_contender(self) -> bool:
        return not self.study.continuous

    def _detailed(self, working: Working) -> Working:
        exemplars, item = self.study.design.exemplars.values, self.study.test_items.values[0]
        used = np.full(exemplars.shape, MATCH)
        used[:, self._mismatches.dimension] = self._mismatches.factor.T
        cases = [np.isnan(exemplars + item), used == MATCH, used < len(item)]
        kinds = np.select(cases, ["unknown", "match", "attention"], "weight")
        terms = np.append(self.factors(self.values), 1.0)[used]
        return working.with_terms(terms.prod(axis=1), terms=terms, kinds=kinds)

    # Shortcuts, which a subclass does not inherit

    broadcasts = True

    def _why_inert(self, declared: list[Parameter]) -> dict[str, str]:
        return {
            f"s[{name}]": f"{name} tells no exemplars apart here."
            for place, name in enumerate(self.study.dimensions)
            if place not in self._mismatches.telling
        }

    def differentiate(self, params: Values) -> tuple[Matrix, Pullback]:
        """The memberships at `params`, and a function that takes a gradient back to those."""
        design, products = self.study.design, self._similarity_in_range(params)
        memberships = membership(products, design.frequency, design.labels)

        def pullback(slope: Matrix) -> dict[str, Matrix]:
            counted, factors = products * design.frequency, self.factors(params)
            by_share = slope @ design.labels.T - np.vecdot(slope, memberships)[:, None]
            by_product = by_share * counted / row_sums(counted)
            by_log = self._mismatches.pull_back(by_product, len(factors))
            by_factor, count = by_log / np.maximum(factors, 1e-300), len(design.dimensions)
            return {"s": by_factor[:count], "w": by_factor[count:]}

        return memberships, pullback

    @np.errstate(divide="ignore")
    def _evidence_at_ends(self, name: str) -> tuple[Matrix, Matrix]:
        """Each category's summed similarity with one factor at 0 and at 1: a line's two ends."""
        design = self.study.design
        logs = [self._log_similarity(self.values.updated({name: end})) for end in (0, 1)]
        greatest = np.nan_to_num(logs[1].max(axis=1, keepdims=True), neginf=0)
        at_0, at_1 = (np.exp(log - greatest) * design.frequency @ design.labels for log in logs)
        return at_0, at_1
