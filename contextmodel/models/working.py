"""The arithmetic behind one item's memberships, laid out for a reader."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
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
    digits: int = 3  # that the terms and the distance need, for the similarity to follow from them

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


@dataclass(frozen=True)
class Ratio:
    """How similarities make a membership: bias × evidence ^ gamma / total."""

    words: tuple[str, str]  # for the numerator and the denominator
    evidence: float
    total: float
    bias: float = 1.0
    gamma: float = 1.0

    def figures(self, membership: float) -> tuple[str, str] | None:
        """The numerator and the denominator, unless they are too small to write."""
        written = figures_that_give(
            membership,
            lambda bias, evidence, gamma, total: bias * evidence**gamma / total,
            [self.bias, self.evidence, self.gamma, self.total],
        )
        if written is None:
            return None
        bias, evidence, gamma, total = written
        factor = "" if self.bias == 1 else f"{bias} × "
        power = "" if self.gamma == 1 else f" ^ {float(gamma):.15g}"
        return f"{factor}{evidence}{power}", total


def figures_that_give(
    result: float, formula: Callable[..., float], numbers: Sequence[float]
) -> list[str] | None:
    """The numbers with the fewest digits from which a reader's own arithmetic gives the result."""
    for digits in range(3, 18):
        written = [significant(number, digits) for number in numbers]
        with suppress(ZeroDivisionError, OverflowError):
            if figure(formula(*map(float, written))) == figure(result):
                return written
    return None


def significant(value: float, digits: int = 3) -> str:
    """A number to so many places, or to so many figures if it is small."""
    if value and not 1e-4 <= abs(value) < 1e6:
        return f"{value:.{digits - 1}e}"
    zeros = max(0, -1 - math.floor(math.log10(abs(value) or 1)))
    whole, _, places = f"{value:.{digits + zeros}f}".partition(".")
    return f"{whole}.{places.rstrip('0'):0<3}"


def figure(value: float, places: int = 3) -> str:
    """A number to so many places, in powers of ten where those would hide it."""
    if np.isnan(value):
        return "undefined"
    readable = value == 0 or 10**-places <= abs(value) < 1e6
    return (f"{value:.{places}f}" if readable else f"{value:.1e}").replace("-", "−")
