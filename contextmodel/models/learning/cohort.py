"""Learners who go through their trials in step, side by side along the last axis of each array."""

from collections.abc import Sequence
from types import SimpleNamespace

import numpy as np

from contextmodel.models.learning.items import Item, Tables
from contextmodel.models.parameters import Values
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.wording import listing
lazy from contextmodel.models.learning.learner import Learner
lazy from contextmodel.models.model import Model

# No theory's weights come near this unless each correction overshoots the last.
_RUNAWAY = 1e8
_MOST_SHOWN = 40  # exemplars, in their clusters


class Mind(SimpleNamespace):
    """What `start` gave. A misspelled name would leave the learner as it was, and say nothing."""

    def __setattr__(self, name: str, value: object) -> None:
        if name not in vars(self):
            raise InputError(f"The mind has no {name}. start gave it {listing(vars(self))}.")
        vars(self)[name] = value


class Cohort:
    def __init__(self, models: Sequence[Learner], vectors: Matrix, whose: Matrix) -> None:
        """The models are of one theory and one size. `whose` has each learner's place in them."""
        self.model, declaration = models[0], models[0].declaration
        conditions = list(dict.fromkeys(model.items for model in models))
        self._tables = Tables(conditions)
        places = dict(zip(conditions, self._tables.firsts, strict=False))
        self._first = np.array([places[model.items] for model in models])[whose]
        self._tested = np.array([model.items.tested for model in models]).T[:, whose]
        self._values, by_row = Values(declaration, vectors[whose]), vectors.T.take(whose, axis=1)
        self._params = {name: by_row[place] for name, place in declaration.places.items()}
        minds = [m.start(Values(declaration, v)) for m, v in zip(models, vectors, strict=True)]
        stacked = {name: np.stack([mind[name] for mind in minds], axis=-1) for name in minds[0]}
        self.mind = Mind(**{n: one.take(whose, -1) * 1.0 for n, one in stacked.items()})
        self._shape = (self.model.items.categories, len(whose))
        self._rule = self.model._response_rule

    def meet(self, numbers: Matrix, feedback: Matrix | None) -> Matrix:
        """Categories by learners. Each meets the item that has its number in its own condition."""
        item = Item(self._tables, self._first + numbers)
        probabilities = self.model.trial(self.mind, item, feedback, self._params)
        if np.shape(probabilities) != self._shape:
            raise InputError(
                f"{self.model.title}.trial must give categories by learners, {self._shape}, "
                f"and gave the shape {np.shape(probabilities)}."
            )
        if self._rule:
            return self._rule.apply(probabilities.T[:, None], self._values)[:, 0].T
        return probabilities

    def probe(self) -> dict[str, Matrix]:
        """What a `Moment` holds, for each learner. Trials without feedback change nothing."""
        mind, items = self.mind, self.model.items
        found = {"memberships": np.array([np.array(self.meet(one, None)) for one in self._tested])}
        self.check(found["memberships"])
        if np.shape(getattr(mind, "attention", ()))[:-1] == (items.dimensions,):
            found["attention"] = mind.attention.copy()
        if hasattr(mind, "cluster") and hasattr(mind, "clusters"):
            answering = np.empty(
                (items.exemplars * (items.exemplars <= _MOST_SHOWN), len(self._first))
            )
            for number, row in enumerate(answering):
                self.meet(np.array(number), None)
                row[:] = mind.cluster
            found |= {"clusters": mind.clusters.copy(), "answering": answering}
        return found

    def check(self, probabilities: Matrix) -> None:
        """For one trial or several. Those of a learner who has diverged are NaN, and pass."""
        if (probabilities < -1e-9).any() or (np.abs(probabilities.sum(axis=-2) - 1) > 1e-6).any():
            raise InputError(f"{self.model.title}.trial must give probabilities that sum to 1.")

    def has_diverged(self) -> Matrix:
        """For each learner."""
        arrays = (np.reshape(one, (-1, self._shape[1])) for one in vars(self.mind).values())
        return np.any([~(np.abs(one) < _RUNAWAY).all(axis=0) for one in arrays], axis=0)


class Diverged(InputError):
    def __init__(self, model: Model) -> None:
        rates = [name for name in model.declaration.names if "rate" in name]
        cause = "its weights grow without limit, or it divides 0 by 0."
        if rates:
            cause = f"each correction overshoots the last. Lower {listing(rates, 'or')}."
        super().__init__(f"{model.title} diverges at these values: {cause}")
