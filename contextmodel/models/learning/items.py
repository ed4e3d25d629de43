"""The items as a learner meets them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from contextmodel.models.gaps import gaps_between
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study

_MOST_NUMBERS, _MOST_PER_ITEM = 20_000_000, 100_000


class Items:
    """One condition's distinct items, the exemplars first. Each table has them on its last axis."""

    def __init__(self, study: Study) -> None:
        trained, tested = study.design.exemplars.values, study.test_items.values
        places: dict[bytes, int] = {}
        every = np.vstack([trained, tested]) + 0.0  # which makes -0.0 the same as 0.0
        numbers = np.array([places.setdefault(row.tobytes(), len(places)) for row in every])
        self.trained, self.tested = numbers[: len(trained)], numbers[len(trained) :]
        self.values = every[np.unique(numbers, return_index=True)[1]].T
        self._nominal = study.design.nominal
        self._levels = [np.unique(row[~np.isnan(row)]) for row in self.values]

        self.dimensions, self.categories = len(study.dimensions), len(study.categories)
        self.exemplars = int(self.trained.max()) + 1
        self.levels = np.array(list(map(len, self._levels)))  # how many values each dimension has
        if self.exemplars * self.values.size > _MOST_NUMBERS:
            raise InputError(
                "This study is too large to learn trial by trial: exemplars × items × dimensions "
                f"is {self.exemplars * self.values.size:,}, and the limit is {_MOST_NUMBERS:,}."
            )

    @cached_property
    def gaps(self) -> Matrix:
        exemplars, nominal = self.values[:, : self.exemplars, None], self._nominal[:, None, None]
        return np.nan_to_num(gaps_between(self.values[:, None], exemplars, nominal))

    @cached_property
    def matches(self) -> Matrix:
        return (self.values[:, None] == self.values[:, : self.exemplars, None]).sum(axis=0)

    @cached_property
    def exemplar(self) -> Matrix:
        return np.eye(self.exemplars, self.values.shape[1])

    @cached_property
    def features(self) -> Matrix:
        if self.dimensions * self.levels.max() * self.exemplars > _MOST_PER_ITEM:
            raise InputError(
                f"This model takes values as names, and a dimension here has {self.levels.max():,} "
                "of them. For measurements, use ALCOVE."
            )
        features = np.zeros((self.dimensions, self.levels.max(), self.values.shape[1]))
        for own, levels, values in zip(features, self._levels, self.values, strict=True):
            own[: len(levels)] = levels[:, None] == values
        return features


class Tables(dict[str, Matrix]):
    """Several conditions' tables, end to end. Each is made when a theory first asks for it."""

    def __init__(self, conditions: Sequence[Items]) -> None:
        self._conditions = conditions
        self.firsts = np.cumsum([0, *(one.values.shape[1] for one in conditions)])

    def __missing__(self, name: str) -> Matrix:
        self[name] = np.concatenate([getattr(one, name) for one in self._conditions], axis=-1)
        return self[name]


class Item:
    """What is shown on one trial. The last axis of each array is the learners."""

    def __init__(self, tables: Tables, numbers: Matrix) -> None:
        self._tables, self._numbers = tables, numbers

    def _from(self, table: str) -> Matrix:
        return self._tables[table].take(self._numbers, axis=-1, mode="clip")  # the quickest mode

    @property
    def values(self) -> Matrix:
        """By dimension. A name is its place among that dimension's names; unknown is NaN."""
        return self._from("values")

    @property
    def features(self) -> Matrix:
        """Dimensions by values: 1 for the value that it has. An unknown value has none."""
        return self._from("features")

    @property
    def gaps(self) -> Matrix:
        """Dimensions by exemplars: |x - e|; 0 or 1 between names; 0 if either is unknown."""
        return self._from("gaps")

    @property
    def matches(self) -> Matrix:
        """By exemplar: on how many dimensions the two have the same value."""
        return self._from("matches")

    @property
    def exemplar(self) -> Matrix:
        """By exemplar: 1 for the one that it is."""
        return self._from("exemplar")
