"""The arithmetic behind one item's memberships."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contextmodel.models.predicting import on_one_item
from contextmodel.studies.design import Matrix, Stimuli
lazy from contextmodel.models.model import Model


@dataclass(frozen=True)
class Memory:
    """The items that a model compares a test item with."""

    stimuli: Stimuli
    categories: Sequence[str]  # each one's label
    labels: Matrix
    frequency: Matrix


@dataclass(frozen=True)
class Ratio:
    """How similarities make each category's membership: bias × evidence ^ gamma / total."""

    words: tuple[str, str]  # for the numerator, with {} for the category, and the denominator
    evidence: Matrix
    total: float
    bias: Matrix
    gamma: float = 1.0


@dataclass(frozen=True)
class Working:
    """One test item against each remembered item."""

    memory: Memory
    similarity: Matrix  # of one occurrence
    ratio: Ratio | None = None
    terms: Matrix | None = None  # remembered items by dimensions
    kinds: NDArray[np.str_] | None = None  # "match", "attention", "weight" or "unknown"
    distance: Matrix | None = None  # where the terms are summed, not multiplied
    formula: str = ""
    digits: int = 3  # that the terms and the distance need, for the similarity to follow from them

    @property
    def counted(self) -> Matrix:
        return self.similarity * self.memory.frequency

    @property
    def evidence(self) -> Matrix:
        return self.counted @ self.memory.labels

    def with_terms(self, giving: Matrix, **details: Any) -> Working:
        """Terms are shown only if they give the similarity: a subclass may make it another way."""
        explains = (np.abs(giving - self.similarity) <= 1e-6 * self.similarity + 1e-300).all()
        return replace(self, **details) if explains else self

    def table(self, dimensions: Sequence[str]) -> pd.DataFrame:
        columns: list[tuple[str, object]] = [("category", self.memory.categories)]
        if self.terms is not None:
            terms = np.where(self.kinds == "unknown", np.nan, self.terms)
            columns += zip(dimensions, terms.T, strict=True)
        if self.distance is not None:
            columns.append(("distance", self.distance))
        if (self.memory.frequency != 1).any():
            columns.append(("frequency", self.memory.frequency))
        columns.append(("similarity", self.counted))
        index = pd.Index(self.memory.stimuli.names, name="exemplar")
        table = pd.DataFrame(dict(enumerate(values for _, values in columns)), index=index)
        return table.set_axis([name for name, _ in columns], axis=1)


@np.errstate(over="ignore")
def working_for(model: Model, row: int) -> Working | None:
    """For one test item; or None for a theory without exemplars."""
    model = on_one_item(model, row)
    try:
        working = Working(model._memory, np.asarray(model.similarity(model.values), float)[0])
    except NotImplementedError:
        return None
    words = "similarity to the exemplars of {}", "similarity to all exemplars"
    ratio = Ratio(words, working.evidence, working.counted.sum(), np.ones(len(working.evidence)))
    return model._detailed(replace(working, ratio=ratio))
