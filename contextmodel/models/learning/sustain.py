"""SUSTAIN, supervised (Love, Medin and Gureckis, 2004): a new cluster for each surprise."""

import numpy as np

from contextmodel.models.learning.cohort import Mind
from contextmodel.models.learning.items import Item
from contextmodel.models.learning.learner import Learner, Params
from contextmodel.models.learning.steps import (
    first_of_the_best,
    humble_error,
    keep_one_empty,
    softmax,
)
from contextmodel.models.parameters import Parameter, Values
from contextmodel.studies.design import Matrix


class SUSTAIN(Learner):
    """Items gather in clusters, and a wrong answer starts a new one. Values are names.

    study: a `Study`.
    learners, seed, conjunction, guessing, scaling: as `Learner` takes them.
    """

    title = "SUSTAIN"

    def start(self, params: Values) -> dict[str, Matrix | int]:
        """No clusters, but room for one. Attention is the paper's tuning, lambda."""
        items = self.items
        return {
            "attention": np.ones(items.dimensions),
            "clusters": 0,  # how many
            "cluster": 0,  # the one that last answered, which the app shows
            "positions": np.zeros((items.dimensions, items.levels.max(), 1)),
            "weights": np.zeros((items.categories, 1)),
        }

    def trial(self, mind: Mind, item: Item, feedback: Matrix | None, params: Params) -> Matrix:
        """In the sums, d is a dimension, v a value, j a cluster, and l a learner."""
        features, tuning, eta = item.features, mind.attention, params["eta"]
        known, each = features.sum(axis=1), np.arange(len(eta))
        exists = np.arange(mind.weights.shape[1])[:, None] < mind.clusters

        # A cluster is active if it is near the item, on the dimensions that are sharply tuned.
        distance = known[:, None] - np.einsum("dvjl,dvl->djl", mind.positions, features)
        focus = tuning ** params["r"]
        nearness = np.exp(-tuning[:, None] * distance)
        activation = np.einsum("dl,djl->jl", focus / focus.sum(axis=0), nearness)

        # The most active cluster answers, held back by its rivals.
        winner = mind.cluster = first_of_the_best(activation * exists, tie=1e-13)
        best = activation[winner, each]
        rivalry = (np.exp(params["beta"] * np.log(activation / best)) * exists).sum(axis=0)
        strength = best / np.maximum(rivalry, 1)
        output = mind.weights[:, winner, each] * strength
        probabilities = softmax(params["d"] * output)
        if feedback is None:
            return probabilities

        # Unless the right category was strictly ahead, a new cluster at the item takes over.
        ahead = (output * feedback).sum(axis=0) > np.where(feedback, -np.inf, output).max(axis=0)
        new, gap = ~ahead | (mind.clusters == 0), distance[:, winner, each]
        if new.any():
            winner = np.where(new, mind.clusters, winner).astype(int)
            mind.clusters += new
            keep_one_empty(mind, winner, "positions", "weights")
            mind.positions[:, :, winner[new], each[new]] = features[:, :, new]
            # It is fully active, is at no distance, and has no weights yet.
            strength = np.where(new, 1 / (1 + rivalry * best ** params["beta"]), strength)
            output, gap = output * ~new, gap * ~new

        # Only the winner learns: its weights, its position, and from its distances the tunings.
        mind.weights[:, winner, each] += eta * humble_error(output, feedback, low=0) * strength
        position, rate = mind.positions[:, :, winner, each], eta * known
        mind.positions[:, :, winner, each] = position + rate[:, None] * (features - position)
        mind.attention = tuning + rate * np.exp(-tuning * gap) * (1 - tuning * gap)
        return probabilities

    def parameters(self) -> list[Parameter]:
        return [_FOCUS, _COMPETITION, _DECISIVENESS, _RATE]


# Curves jump where another cluster wins.
_FOCUS = Parameter(
    "r", 3, 0, 20, heading="Focus", hint="At 0, every dimension counts alike.", smooth=False
)
_COMPETITION = Parameter(
    "beta", 2, 0, 20, heading="Competition", hint="The higher, the less rivals hold a winner back."
)
_DECISIVENESS = Parameter("d", 10, 0, 30, heading="Decisiveness", hint="At 0, all is guessing.")
_RATE = Parameter(
    "eta", 0.1, heading="Learning rate", hint="For weights, clusters and attention.", smooth=False
)
