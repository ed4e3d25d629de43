"""The arithmetic behind one item's memberships, laid out for a reader."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contextmodel.studies.design import Design, Matrix, Stimuli


@dataclass(frozen=True)
class Working:
    """One test item against each remembered item."""

    remembered: Stimuli
    categories: Sequence[str]  # each remembered item's label
    labels: Matrix
    frequency: Matrix
    similarity: Matrix  # of one occurrence
    terms: Matrix | None = None  # remembered items by dimensions
    kinds: NDArray[np.str_] | None = None  # "match", "attention", "weight" or "unknown"
    distance: Matrix | None = None  # where the terms are summed, not multiplied
    formula: str = ""

    @property
    def counted(self) -> Matrix:
        return self.similarity * self.frequency

    def table(self, design: Design) -> pd.DataFrame:
        columns: list[tuple[str, object]] = [("category", self.categories)]
        if self.terms is not None:
            terms = np.where(self.kinds == "unknown", np.nan, self.terms)
            names = [dimension.name for dimension in design.dimensions]
            columns += zip(names, terms.T, strict=True)
        if self.distance is not None:
            columns.append(("distance", self.distance))
        if (self.frequency != 1).any():
            columns.append(("frequency", self.frequency))
        columns.append(("similarity", self.counted))
        index = pd.Index(self.remembered.names, name="exemplar")
        table = pd.DataFrame(dict(enumerate(values for _, values in columns)), index=index)
        return table.set_axis([name for name, _ in columns], axis=1)


def figure(value: float, places: int = 3) -> str:
    """A number to so many places, in powers of ten where those would hide it."""
    if np.isnan(value):
        return "undefined"
    readable = value == 0 or 10**-places <= abs(value) < 1e6
    return (f"{value:.{places}f}" if readable else f"{value:.1e}").replace("-", "−")
