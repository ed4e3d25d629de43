"""What every model shares. A theory declares its parameters and says how similar items are."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import wraps
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from contextmodel.models import scoring
from contextmodel.models.conjunctions import Conjunctions, Rule, find_rule
from contextmodel.models.designation import leaders, spell_leaders
from contextmodel.models.one_thread import ONE_THREAD
from contextmodel.models.parameters import Declaration, Parameter, Values
from contextmodel.models.sealed import Sealed
from contextmodel.models.working import Ratio, Working
from contextmodel.studies import cells
from contextmodel.studies.design import Matrix, Stimuli
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

# From a loss's gradient over the memberships to its gradient over each group of parameters.
Pullback = Callable[[Matrix], Mapping[str, Any]]
T = TypeVar("T")

# Test items are taken in blocks of about this many item-exemplar pairs, to bound the memory.
_BLOCK_PAIRS = 600_000


def membership(similarity: Matrix, labels: Matrix) -> Matrix:
    """Each category's share of an item's summed similarity to all exemplars."""
    return similarity @ labels / similarity.sum(axis=-1, keepdims=True)


def row_sums(matrix: Matrix) -> Matrix:
    """As a column. Over a few categories this is several times quicker than `sum`."""
    return matrix @ np.ones((matrix.shape[-1], 1))


def relative(log_similarity: Matrix) -> Matrix:
    """Similarity as a share of each item's greatest: the same ratios, and no underflow."""
    shifted = log_similarity - log_similarity.max(axis=-1, keepdims=True)
    return np.exp(shifted, out=shifted)


def prepared(compute: Callable[[Any], T]) -> T:
    """A property that no parameter affects, worked out once for a model and all its settings."""

    name = compute.__name__

    @wraps(compute)
    def get(self: "Model") -> T:
        if name not in self._prepared:
            value = self._prepared[name] = compute(self)
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        return self._prepared[name]

    return property(get)  # type: ignore[return-value]


class Model(Sealed):
    """A theory of categorization, on one study, at one setting of its parameters.

    To write your own, define `parameters` and `similarity` (or `memberships`, for a theory
    without exemplars). A model never changes: `with_params` returns a new one.
    """

    kind: ClassVar[str | None] = None  # its name in a study file
    title: ClassVar[str] = "Model"
    broadcasts: ClassVar[bool] = False  # whether `memberships` takes many settings at once

    _prepared: dict[str, Any]
    _values: Values | None = None

    def __init_subclass__(cls) -> None:
        cls.kind = vars(cls).get("kind") if cls.__module__.startswith("contextmodel.") else None
        cls.title = vars(cls).get("title", cls.__name__)

    def __init__(self, study: Study, *, conjunction: str | Rule = "balanced") -> None:
        if not isinstance(study, Study):
            raise TypeError("A model takes a Study, such as cm.load_study('diseases').")
        find_rule(conjunction)
        self.study, self.conjunction, self._prepared = study, conjunction, {}

    # The theory

    def parameters(self) -> list[Parameter]:
        return []

    def similarity(self, params: Values) -> Matrix:
        """Test items by exemplars."""
        return np.exp(self.log_similarity(params))

    def log_similarity(self, params: Values) -> Matrix:
        """Define this in place of `similarity` where similarities can be too small to hold."""
        raise NotImplementedError(f"{self.title} needs a method similarity(self, params).")

    def memberships(self, params: Values) -> Matrix:
        """Test items by categories."""
        design = self.study.design
        return membership(relative(self._logs(params)) * design.frequency, design.labels)

    def differentiate(self, params: Values) -> tuple[Matrix, Pullback]:
        """The memberships and their pullback. Optional: it only makes fits faster."""
        raise NotImplementedError

    @prepared
    def differences(self) -> Matrix:
        """Test items by exemplars by dimensions: |x - e|, 0 or 1 if nominal, and 0 if unknown."""
        design = self.study.design
        gaps = np.abs(self.study.test_items.values[:, None] - design.exemplars.values)
        return np.where(design.nominal, gaps > 0, np.nan_to_num(gaps))

    # Its settings

    @prepared
    def declaration(self) -> Declaration:
        declared = self.parameters()
        if len(self.study.categories) == 1 and self.kind:
            declared = [replace(p, inert="There is only one category.") for p in declared]
        return Declaration(declared)

    @property
    def values(self) -> Values:
        return self._values or self.declaration.defaults()

    @property
    def params(self) -> pd.Series:
        names = pd.Index(self.declaration.names, name="parameter")
        return pd.Series(self.values.vector, names, name="value", copy=True)

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments that this model was built with."""
        return dict(self._options)

    def with_params(self, changes: Mapping[str, float] | pd.Series) -> Self:
        return self.at(self.values.updated(dict(changes.items())))

    def at(self, values: Values) -> Self:
        """This model at other values, taken on trust."""
        model = object.__new__(type(self))
        model.__dict__.update(self.__dict__, _values=values)
        return model

    def with_study(self, study: Study, **options: Any) -> Self:
        """This model on another study or with other options. Values off their defaults stay."""
        moved = [p.name for p in self.declaration if self.values[p.name] != p.value]
        return self._built_on(study, **options).with_values_of(self, moved)

    def with_values_of(self, other: "Model", names: Sequence[str] | None = None) -> Self:
        """This model with another's values, where it has a like parameter or a like whole set."""
        mine, theirs, changes = self.declaration, other.declaration, {}
        for name in theirs.names if names is None else names:
            if name in mine.places and mine[name].low <= other.values[name] <= mine[name].high:
                group = mine[name].group
                if not mine[name].sums_to_one:
                    changes[name] = other.values[name]
                elif set(members := mine.expand(group)) == set(theirs.expand(group)):
                    changes |= {member: other.values[member] for member in members}
        return self.with_params(changes)

    def against(self, study: Study) -> Self:
        """This model on a study that differs from its own only in the responses."""
        model = self.at(self.values)
        vars(model).update(study=study)
        return model

    def _built_on(self, study: Study, **options: Any) -> Self:
        return type(self)(study, **(self._options | options))

    def on_items(self, items: Stimuli) -> Self:
        """This model, at these values, for other test items and no responses."""
        model = self._built_on(self.study.changed(test_items=items, answers=None))
        model._prepared["declaration"] = self.declaration
        return model.at(self.values)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_prepared": {}}

    def has_shortcut(self, name: str) -> bool:
        """A shortcut holds only for the class that defines it: a subclass may change anything."""
        built_in = self.kind is not None and getattr(type(self), name, None)
        return bool(vars(type(self)).get(name) or built_in) and type(self) is not Model

    # Its predictions

    def _logs(self, params: Values) -> Matrix:
        if type(self).similarity is Model.similarity:
            return self.log_similarity(params)
        similarity = np.asarray(self.similarity(params), float)
        if (similarity < 0).any():
            raise InputError(
                f"{self.title}.similarity gave a negative number. It must be 0 or more."
            )
        return np.log(similarity)

    def singles(self, params: Values | None = None) -> Matrix:
        """Memberships of the single categories, NaN where they are undefined."""
        params, items = params or self.values, self.study.test_items
        size = max(1, _BLOCK_PAIRS // len(self.study.design.exemplars))
        if len(items) > size:
            with ONE_THREAD, ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
                blocks = (items[start : start + size] for start in range(0, len(items), size))
                return np.vstack([*pool.map(lambda b: self.on_items(b).singles(params), blocks)])
        with np.errstate(divide="ignore", invalid="ignore"):
            given: Any = self.memberships(params)
        if isinstance(given, pd.DataFrame):
            given = given[list(self.study.categories)]
        singles = np.asarray(given, float)
        if singles.shape != (len(items), len(self.study.categories)):
            raise InputError(
                f"{self.title} must give a row for each test item and a column for each category, "
                f"and gave the shape {singles.shape}."
            )
        if (np.abs(singles - 0.5) > 0.5 + 1e-9).any():
            raise InputError(f"{self.title} gave a membership outside 0 to 1.")
        return singles

    @prepared
    def conjunctions(self) -> Conjunctions:
        study = self.study
        return Conjunctions(self.conjunction, study.conjunction_labels, len(study.categories))

    def grid(self, params: Values | None = None) -> Matrix:
        """`predict` as an array."""
        return self.conjunctions.extend(self.singles(params))

    def expected(self, params: Values | None = None) -> Matrix:
        """The predictions in the responses' terms."""
        return scoring.expected(self.grid(params), self.study.observed)

    def predict(self) -> pd.DataFrame:
        """Each test item's membership of each category and conjunction."""
        return pd.DataFrame(self.grid(), self._index, self.study.columns)

    def designations(self) -> pd.Series:
        """Each item's best category: "B", "B = C" for a tie, or "undefined"."""
        names = [spell_leaders(row, self.study.categories) for row in leaders(self.singles())]
        return pd.Series(names, self._index, name="designation")

    def score(self) -> scoring.Score:
        return scoring.score([(self.expected(), self.study.observed)], self.study.simulated)

    @property
    def _index(self) -> pd.Index:
        return pd.Index(self.study.items, name="item")

    # Its working

    def explain(self, item: str) -> pd.DataFrame:
        """Each exemplar's factors and similarity to one test item. An unknown value shows NaN."""
        row = cells.Lookup(self.study.items).find(cells.text(item))
        if row is None:
            raise InputError(f'"{item}" is not a test item. Use {listing(self.study.items, "or")}.')
        working = self.alone(row).working()
        if working is None:
            raise InputError(f"{self.title} defines no similarity, so it has no working to show.")
        return working.table(self.study.design)

    def alone(self, row: int) -> Self:
        """This model for one test item. The last one is kept, as its working is shown live."""
        kept = self._prepared.get("alone")
        if kept is None or kept[0] != row:
            kept = self._prepared["alone"] = (
                row,
                self.on_items(self.study.test_items[row : row + 1]),
            )
        return kept[1].at(self.values)

    def working(self) -> Working | None:
        """The first test item against each exemplar, or None for a theory without exemplars."""
        design = self.study.design
        try:
            similarity = np.asarray(self.similarity(self.values), float)[0]
        except NotImplementedError:
            return None
        spelled = design.spelled_labels
        return Working(design.exemplars, spelled, design.labels, design.frequency, similarity)

    def ratio(self, working: Working, category: int) -> Ratio | None:
        """How similarities make a membership, unless a subclass does that its own way."""
        if type(self).memberships is not Model.memberships:
            return None
        name, own = self.study.categories[category], working.labels[:, category]
        words = f"similarity to the exemplars of {name}", "similarity to all exemplars"
        return Ratio(words, float(working.counted @ own), working.counted.sum())

    def __repr__(self) -> str:
        values = ", ".join(f"{name} = {value:.4g}" for name, value in self.values.to_dict().items())
        return f"{type(self).__name__} on {self.study.title}: {values}"


def as_model(given: Any) -> Model:
    """A model, or the one in the result of a fit."""
    model = getattr(given, "model", given)
    if not isinstance(model, Model):
        raise TypeError(
            f"Give one model, such as cm.load_model('diseases'), not a {type(model).__name__}."
        )
    return model
