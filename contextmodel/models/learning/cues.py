"""The configural cue model (Gluck and Bower, 1988): the delta rule, on combinations of features."""

import math
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from contextmodel.models.learning.cohort import Mind
from contextmodel.models.learning.items import Item
from contextmodel.models.learning.learner import Learner, Params
from contextmodel.models.learning.steps import softmax
from contextmodel.models.parameters import Parameter, Values
from contextmodel.models.sealed import prepared
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study


def cues_among(features: int, max_order: int) -> int:
    """How many cues so many features make: each alone, each pair, and so on."""
    return sum(math.comb(features, order) for order in range(1, max_order + 1))


class ConfiguralCue(Learner):
    """Each feature, and each combination of features, is a cue with a weight for each category.

    Values are names. It has no attention: every cue learns at the same rate.

    study: a `Study`.
    max_order: the most features in one cue; by default all. At 1 it is the plain delta rule.
    options: as `Learner` takes them.
    """

    title = "Configural cues"

    def start(self, params: Values) -> dict[str, Matrix]:
        """Cues are very many. So in place of their weights, keep what each exemplar has added to
        every one of its cues. A cue's weight is the sum of that, over the exemplars that have it.
        """
        return {"added": np.zeros((self.items.categories, self.items.exemplars))}

    def trial(self, mind: Mind, item: Item, feedback: Matrix | None, params: Params) -> Matrix:
        """In the sum, j is an exemplar, k a category, and l a learner."""
        # The item's cues add up their weights: each exemplar's part, once for each cue in common.
        in_common = self._cues_among[item.matches]
        output = np.einsum("kjl,jl->kl", mind.added, in_common)
        probabilities = softmax(params["phi"] * output)
        if feedback is None:
            return probabilities

        # The delta rule: every cue of the item moves toward 1 if it is right, and -1 if not.
        error = np.where(feedback, 1, -1) - output
        mind.added += (params["rate"] * error)[:, None] * item.exemplar
        return probabilities

    def parameters(self) -> list[Parameter]:
        # At this rate one trial removes all of its error. Above it, learning swings to and fro.
        whole = 1 / self._cues_among[-1]
        usual = float(f"{0.3 * whole:.1g}")
        return [replace(_RATE, value=usual, usual=(0, whole), ceiling=whole), _PHI]

    def __init__(self, study: Study, *, max_order: int | None = None, **options: Any) -> None:
        super().__init__(study, **options)
        if not (max_order is None or (isinstance(max_order, Integral) and max_order >= 1)):
            raise InputError(f"max_order is {max_order!r}. Give a whole number from 1 upward.")
        self.max_order = min(max_order or len(study.dimensions), len(study.dimensions))

    @prepared
    def _cues_among(self) -> Matrix:
        matches = range(len(self.study.dimensions) + 1)
        return np.array([cues_among(number, self.max_order) for number in matches], float)


_RATE = Parameter("rate", 0, heading="Learning rate", hint="How far an error moves each weight.")
_PHI = Parameter("phi", 2, 0, 30, heading="Decisiveness", hint="At 0, every choice is a guess.")
