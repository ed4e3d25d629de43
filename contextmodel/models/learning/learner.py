"""What a learner is: a model that starts out knowing nothing, and meets one trial at a time."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import pandas as pd

from contextmodel.models import conditions
from contextmodel.models.conjunctions import Rule
from contextmodel.models.learning import training
from contextmodel.models.learning.cohort import Mind
from contextmodel.models.learning.given_trials import probabilities_of
from contextmodel.models.learning.items import Item, Items
from contextmodel.models.model import Model
from contextmodel.models.parameters import Values
from contextmodel.models.sealed import prepared
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

Params = Mapping[str, Matrix]

MOST_LEARNERS = 100_000


class Learner(Model):
    """A theory of learning. To write your own, define `parameters`, `start` and `trial`.

    Many learners go through the study's schedule, each in an order of their own. `curves` is their
    mean error in each block, and `predict` is their mean response to each test item at the end.

    study: a `Study`.
    learners: how many to average over.
    seed: for their orders of trials, which are then the same every time.
    conjunction, guessing, scaling: as `Model` takes them.
    """

    learns = True

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if changed := vars(cls).keys() & {"similarity", "memberships", "curves", "learn"}:
            raise TypeError(
                f"{cls.__name__} defines {listing(changed)}, which no analysis would follow. "
                "Put the theory in parameters, start and trial."
            )

    def __init__(
        self,
        study: Study,
        *,
        learners: int = 100,
        seed: int = 0,
        conjunction: str | Rule = "balanced",
        guessing: bool = False,
        scaling: bool = False,
    ) -> None:
        super().__init__(study, conjunction=conjunction, guessing=guessing, scaling=scaling)
        if not (isinstance(seed, Integral) and seed >= 0):
            raise InputError(f"seed is {seed!r}. Give a whole number from 0 upward.")
        self.learners, self.seed = _checked_number(learners), seed

    # The theory

    def start(self, params: Values) -> Mapping[str, Any]:
        """One learner's mind before the first trial: arrays, by name. `self.items` has the sizes.

        The app shows one that is called `attention`, which must have a value for each dimension.

        params: this learner's values.
        """
        raise NotImplementedError(f"{self.title} needs a method start(self, params).")

    def trial(self, mind: Mind, item: Item, feedback: Matrix | None, params: Params) -> Matrix:
        """Give each category's probability, and then learn. Every array's last axis is learners.

        mind: what `start` gave, as attributes to change.
        item: its `values`, `features`, `gaps`, `matches` and `exemplar`.
        feedback: by category, True for the right one. With None, nothing is to be learned.
        params: each parameter, and each group, by name.
        """
        raise NotImplementedError(f"{self.title} needs a method trial.")

    @prepared
    def items(self) -> Items:
        """It counts `dimensions`, `categories`, distinct `exemplars`, and each one's `levels`."""
        return Items(self.study)

    # Its predictions

    def curves(self, learners: int | None = None) -> pd.DataFrame:
        """The mean error: a row for each block, and a column for each condition.

        learners: how many to average over, if not the model's own number.
        """
        parts = conditions.by_condition(self)
        number = None if learners is None else _checked_number(learners)
        runs = training.train(list(parts.values()), None, training.Effort(number), moments=())
        errors = {name or "error": run.errors for name, run in zip(parts, runs, strict=True)}
        table = pd.DataFrame(errors, pd.RangeIndex(1, self.study.schedule.blocks + 1, name="block"))
        return table.rename_axis(columns="condition" if self.study.conditions else None)

    def learn(self, trials: pd.DataFrame, condition: str | None = None) -> pd.DataFrame:
        """One learner on these trials: each category's probability, before that trial's learning.

        trials: in order, with the columns `item` and `feedback`. Leave it empty for no feedback.
        condition: whose items they are, if the study's conditions have different ones.
        """
        return probabilities_of(self, trials, condition)

    def _by_condition(self) -> dict[str, Model]:
        parts = super()._by_condition()
        training.train(list(parts.values()))  # all at once, and each keeps its outcome
        return parts

    def _is_contender(self) -> bool:
        return False


def _checked_number(learners: int) -> int:
    if not (isinstance(learners, Integral) and 1 <= learners <= MOST_LEARNERS):
        raise InputError(f"learners is {learners!r}. Give a number from 1 to {MOST_LEARNERS:,}.")
    return learners
