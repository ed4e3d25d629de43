"""What participants answered."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contextmodel.studies.design import Matrix, row_sums
from contextmodel.studies.response_kind import Observed, ResponseKind

Positions = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Responses:
    """One row per answer. `cell` is a flat position in the items-by-columns `shape`."""

    kind: ResponseKind
    shape: tuple[int, int]
    participants: tuple[str, ...]  # empty where the data name none
    who: Positions
    cell: Positions
    value: Matrix

    @cached_property
    def _per_participant(self) -> tuple[Positions, Positions, Matrix]:
        """Each participant's mean in each cell, so that nobody's repeats weigh more."""
        size = math.prod(self.shape)
        if self.kind.summed:
            return self.who, self.cell, self.value
        pairs, places = np.unique(self.who * size + self.cell, return_inverse=True)
        return pairs // size, pairs % size, np.bincount(places, self.value) / np.bincount(places)

    def _sum(self, cell: Positions, values: Matrix) -> Matrix:
        return np.bincount(cell, values, math.prod(self.shape)).reshape(self.shape).astype(float)

    def pool(self, weights: Matrix | None = None) -> Observed:
        """Sum the counts, or average the rest, taking each participant `weights` times."""
        who, cell, value = self._per_participant
        weight = np.ones(len(cell)) if weights is None else weights[who]
        return self.kind.pool(self._sum(cell, weight * value), self._sum(cell, weight))

    @cached_property
    def observed(self) -> Observed:
        return self.pool()

    @cached_property
    def standard_errors(self) -> Matrix | None:
        """Each cell's standard error over participants, where there are several."""
        if len(self.participants) < 2:
            return None
        who, cell, value = self._per_participant
        mean = self.observed.values
        if not self.kind.summed:
            people: NDArray[Any] = self._sum(cell, np.ones(len(cell)))
            total = people
            squares = self._sum(cell, (value - mean.ravel()[cell]) ** 2)
        else:
            # A pooled proportion is a ratio, and participants differ in their numbers of trials.
            items, width = self.shape
            visits, visit = np.unique(who * items + cell // width, return_inverse=True)
            trials = np.bincount(visit, value)
            people, total, squared_trials = (
                np.bincount(visits % items, amounts, items)[:, None]
                for amounts in ((trials > 0) * 1.0, trials, trials**2)
            )
            squares = self._sum(cell, value * (value - 2 * mean.ravel()[cell] * trials[visit]))
            squares = np.maximum(squares + mean**2 * squared_trials, 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(people > 1, np.sqrt(squares * people / (people - 1)) / total, np.nan)

    def by_participant(self) -> dict[str, Responses]:
        order = np.argsort(self.who, kind="stable")
        ends = np.cumsum(np.bincount(self.who))[:-1]
        return {
            name: replace(
                self,
                participants=(name,),
                who=np.zeros_like(rows),
                cell=self.cell[rows],
                value=self.value[rows],
            )
            for name, rows in zip(self.participants, np.split(order, ends), strict=True)
        }

    @cached_property
    def errors(self) -> Matrix | None:
        """The standard errors over participants; or else those of counts; or None."""
        observed = self.observed
        if self.standard_errors is not None or observed.counts is None:
            return self.standard_errors
        return np.sqrt(
            observed.values * (1 - observed.values) / np.maximum(row_sums(observed.counts), 1)
        )

    @cached_property
    def noise(self) -> float | None:
        """Sampling variance summed over the scored cells, but for what moves them all together.

        That part, such as a person's liking for high ratings, would not lower a correlation.
        """
        observed, errors = self.observed, self.standard_errors
        scored, mean = observed.scored, np.where(observed.scored, observed.values, 0)
        if errors is None:
            if observed.counts is None:
                return None
            trials = row_sums(observed.counts)
            enough = (trials[scored.any(axis=1)] > 1).all()
            return float((mean * (1 - mean) / np.maximum(trials - 1, 1)).sum()) if enough else None
        if np.isnan(errors[scored]).any():
            return None
        who, cell, value = self._per_participant
        counts = scored.ravel()[cell]
        if observed.counts is None:
            people = np.bincount(cell)[cell]
            pull = counts * (value - mean.ravel()[cell]) / people
        else:
            item = cell // self.shape[1]
            pull = (
                value
                * (counts - mean.sum(axis=1)[item])
                / observed.counts.sum(axis=1)[item].clip(1e-9)
            )
        size = len(self.participants)
        common = (np.bincount(who, pull) ** 2).sum() * size / (size - 1) / scored.sum()
        return max(float((errors[scored] ** 2).sum() - common), 0.0)
