"""Which of several fits the responses favour, and whether clearly enough to say so.

Each fit gets a quasi-AIC: its misfit over the responses' variance, plus 2 for each free value. The
variance is what the best fit leaves unexplained, so people who differ, or models that are all
wrong, widen the doubt. benchmarks/verdicts.py measures how often the rule errs.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy from scipy.special import stdtrit

from contextmodel.analysis.fitting import Fit
from contextmodel.studies.design import Matrix
from contextmodel.studies.study import Study

CONSTANT = "Constant prediction"
_TWO_SIGMA = 0.97725


def misfit(studies: list[Study], predictions: list[Matrix]) -> float:
    pairs = zip(studies, predictions, strict=True)
    total = sum(study.kind.deviance(predicted, study.observed) for study, predicted in pairs)
    return total if np.isfinite(total) else np.inf


@dataclass(frozen=True)
class Evidence:
    """The fits are to the same responses, each by their most natural loss."""

    fits: Mapping[str, Fit]
    caution: float = 1.0  # widens the margin

    @cached_property
    def _studies(self) -> list[Study]:
        return next(iter(self.fits.values())).problem.studies

    @cached_property
    def _misfits(self) -> dict[str, tuple[float, int]]:
        """With each one's number of free values."""
        found = {
            name: (misfit(self._studies, fit.problem.predictions()), fit.n_free)
            for name, fit in self.fits.items()
        }
        rows, free = zip(*(s.kind.constant(s.observed) for s in self._studies), strict=True)
        shapes = (study.observed.values.shape for study in self._studies)
        tables = list(map(np.broadcast_to, rows, shapes, strict=True))
        return found | {CONSTANT: (misfit(self._studies, tables), sum(free))}

    @cached_property
    def _unexplained(self) -> tuple[float, int]:
        """The variance of a value about the best fit, and how many values that rests on."""
        values = sum(study.kind.freedom(study.observed) for study in self._studies)
        least, free = min(self._misfits.values())
        spare = max(values - free, 0)
        kind = self._studies[0].kind
        floor = kind.least_variance or (1e-4 * (kind.units[1] - kind.units[0])) ** 2
        return max(least / max(spare, 1), floor), spare

    @property
    def scores(self) -> dict[str, float]:
        """Each one's quasi-AIC, and a constant prediction's. Lower is better."""
        variance = self._unexplained[0]
        return {name: size / variance + 2 * free for name, (size, free) in self._misfits.items()}

    @cached_property
    def margin(self) -> float:
        """How far ahead a winner must be: 4, or more if the variance is a guess from few values."""
        if self._studies[0].kind.least_variance:
            return 4.0 * self.caution
        spare = self._unexplained[1]
        return self.caution * float(stdtrit(spare, _TWO_SIGMA)) ** 2 if spare else np.inf

    def lead(self, first: str, second: str) -> float:
        return self.scores[second] - self.scores[first]

    @property
    def beats_a_constant(self) -> bool:
        return max(self.lead(name, CONSTANT) for name in self.fits) > 0

    @property
    def winner(self) -> str | None:
        """The fit that is clearly ahead of every other, and of a constant, if there is one."""
        best, second = sorted(self.scores, key=self.scores.__getitem__)[:2]
        return best if best != CONSTANT and self.lead(best, second) > self.margin else None
