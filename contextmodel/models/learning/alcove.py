"""ALCOVE (Kruschke, 1992): the GCM as a network that learns its associations and its attention."""

from typing import Any

import numpy as np

from contextmodel.models.gcm import powers
from contextmodel.models.learning.cohort import Mind
from contextmodel.models.learning.items import Item
from contextmodel.models.learning.learner import Learner, Params
from contextmodel.models.learning.steps import humble_error, softmax
from contextmodel.models.parameters import Parameter, Values
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study

VARIANTS = ("1992", "1994")


class ALCOVE(Learner):
    """Errors change how exemplars are tied to categories, and which dimensions are attended to.

    study: a `Study`.
    variant: "1992"; or "1994", after Nosofsky, Gluck, Palmeri, McKinley and Glauthier, in which
        attention sums to 1 and a background noise `b` takes the place of `phi`.
    distance, decay: as the `GCM` takes them.
    options: as `Learner` takes them.
    """

    title = "ALCOVE"

    def start(self, params: Values) -> dict[str, Matrix]:
        """Equal attention, and no association between any exemplar and any category."""
        items = self.items
        attention = np.full(items.dimensions, 1 / items.dimensions)
        return {"attention": attention, "weights": np.zeros((items.categories, items.exemplars))}

    def trial(self, mind: Mind, item: Item, feedback: Matrix | None, params: Params) -> Matrix:
        """In the sums, d is a dimension, j an exemplar, k a category, and l a learner."""
        c, gaps, original = params["c"], item.gaps, self.variant == "1992"

        # Each exemplar is active to the degree that the item resembles it.
        summed = np.einsum("dl,djl->jl", mind.attention, gaps if self.r == 1 else gaps**2)
        activation = np.exp(-c * (summed if self.p == self.r else summed ** (self.p / self.r)))

        # Active exemplars vote for the categories that they are associated with.
        output = np.einsum("kjl,jl->kl", mind.weights, activation)
        if original:
            probabilities = softmax(params["phi"] * output)
        else:
            output = np.maximum(output, 0)
            strength = output + params["b"]
            probabilities = strength / strength.sum(axis=0)
        if feedback is None:
            return probabilities

        # The error changes the associations, and is traced back to each exemplar.
        error = humble_error(output, feedback, low=-1 if original else 0)
        blame = activation * np.einsum("kl,kjl->jl", error, mind.weights)
        mind.weights += (params["weight_rate"] * error)[:, None] * activation

        # Attention grows on the dimensions that tell the item from the exemplars that misled.
        shift = -params["attention_rate"] * c * np.einsum("jl,djl->dl", blame, gaps)
        if original:
            mind.attention = np.maximum(mind.attention + shift, 0)
        else:
            attention = np.maximum(mind.attention + shift - shift.sum(axis=0) / len(shift), 0)
            mind.attention = attention / attention.sum(axis=0)
        return probabilities

    def parameters(self) -> list[Parameter]:
        return [_C, _ATTENTION_RATE, _WEIGHT_RATE, _PHI if self.variant == "1992" else _B]

    def __init__(
        self,
        study: Study,
        *,
        variant: str = "1992",
        distance: str = "cityblock",
        decay: str = "exponential",
        **options: Any,
    ) -> None:
        super().__init__(study, **options)
        if str(variant) not in VARIANTS:
            raise InputError(f'There is no variant "{variant}". Use "1992" or "1994".')
        self.variant, self.distance, self.decay = str(variant), distance, decay
        self.r, self.p = powers(distance, decay)


_C = Parameter(
    "c", 4, 0, 20, heading="Sensitivity", hint="How fast similarity falls with distance."
)
_ATTENTION_RATE = Parameter(
    "attention_rate", 0.2, heading="Learning to attend", hint="At 0, attention stays equal."
)
_WEIGHT_RATE = Parameter(
    "weight_rate", 0.1, heading="Learning to associate", hint="How far an error moves the weights."
)
_PHI = Parameter("phi", 2, 0, 20, heading="Decisiveness", hint="At 0, every choice is a guess.")
_B = Parameter("b", 0.05, 1e-4, 1, heading="Background noise", hint="The higher, the more guesses.")
