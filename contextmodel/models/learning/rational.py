"""The rational model (Anderson, 1991): each item joins the cluster that most probably made it."""

import numpy as np

from contextmodel.models.learning.cohort import Mind
from contextmodel.models.learning.items import Item
from contextmodel.models.learning.learner import Learner, Params
from contextmodel.models.learning.steps import first_of_the_best, keep_one_empty
from contextmodel.models.parameters import Parameter, Values
from contextmodel.studies.design import Matrix


class RationalModel(Learner):
    """A category's label is one more feature, predicted from clusters of items. Values are names.

    study: a `Study`.
    learners, seed, conjunction, guessing, scaling: as `Learner` takes them.
    """

    title = "Rational model"

    def start(self, params: Values) -> dict[str, Matrix | int]:
        """No clusters but an empty one, which every trial considers. It expects every value, and
        every label, alike.
        """
        items = self.items
        return {
            "clusters": 0,  # how many
            "cluster": 0,  # the one that last answered, which the app shows
            "sizes": np.zeros(1),
            "values": np.ones((items.levels.max(), 1)) / np.maximum(items.levels, 1)[:, None, None],
            "labels": np.full((items.categories, 1), 1 / items.categories),
            "levels": items.levels,
        }

    def trial(self, mind: Mind, item: Item, feedback: Matrix | None, params: Params) -> Matrix:
        """In the sums, d is a dimension, v a value, j a cluster, k a category, and l a learner."""
        features, coupling = item.features, params["coupling"]
        each, empty, known = np.arange(len(coupling)), mind.clusters.astype(int), features.sum(1)

        # A large cluster is more likely to have made the item, and so is one that expects it.
        prior = coupling * mind.sizes
        prior[empty, each] = 1 - coupling
        likelihoods = np.einsum("dvjl,dvl->djl", mind.values, features)
        if not known.all():
            likelihoods += 1 - known[:, None]
        posterior = prior * likelihoods.prod(axis=0)

        # Each cluster predicts the label, and has a say in proportion to that.
        expected = np.einsum("kjl,jl->kl", mind.labels, posterior)
        strength = (expected / expected.max(axis=0)) ** params["gamma"]
        probabilities = strength / strength.sum(axis=0)
        if feedback is None:
            mind.cluster = first_of_the_best(posterior * (mind.sizes > 0), tie=1e-12)
            return probabilities

        # The item joins the cluster that best explains it and its label: maybe the empty one.
        explains = np.einsum("kjl,kl,jl->jl", mind.labels, feedback * 1.0, posterior)
        j = first_of_the_best(explains, tie=1e-12)
        keep_one_empty(mind, j, "sizes", "values", "labels")
        mind.clusters += j == empty
        size = mind.sizes[j, each] = mind.sizes[j, each] + 1

        # The cluster now expects a value in proportion to (members with it + s). To add one member
        # is to move toward the item by 1 / (members + s for each value).
        step = known / (size + mind.levels * params["s_feature"])
        mind.values[:, :, j, each] += step[:, None] * (features - mind.values[:, :, j, each])
        step = 1 / (size + len(feedback) * params["s_label"])
        mind.labels[:, j, each] += step * (feedback - mind.labels[:, j, each])
        return probabilities

    def parameters(self) -> list[Parameter]:
        return [
            _stepped(
                "coupling", 0.4, 0.01, 0.99, "Coupling", "The higher, the fewer the clusters."
            ),
            _stepped("s_feature", 1, 0.001, 10, "Doubt of features", _DOUBT.format("values")),
            _stepped("s_label", 0.1, 0.001, 10, "Doubt of labels", _DOUBT.format("labels")),
            Parameter("gamma", 1, 0, 10, heading="Decisiveness", hint="At 0, all is guessing."),
        ]


_DOUBT = "The higher, the more a cluster mixes {}."


def _stepped(name: str, value: float, low: float, high: float, *words: str) -> Parameter:
    """Curves jump where an item joins another cluster."""
    return Parameter(name, value, low, high, heading=words[0], hint=words[1], smooth=False)
