"""Cross-validation: leave out one item at a time or, of learning curves, one condition."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from contextmodel.analysis.fitting import Fit, solved
from contextmodel.analysis.folds import by_condition, by_item, fit_folds, without
from contextmodel.analysis.problem import Given, Problem, Starts
from contextmodel.analysis.results import Result
from contextmodel.analysis.space import Names
from contextmodel.analysis.tasks import Progress, reporting
from contextmodel.models import scoring
from contextmodel.studies.design import Matrix
from contextmodel.studies.response_kind import Observed
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing


@dataclass(frozen=True, repr=False, eq=False)
class Validation(Result):
    """How well a model predicts items that it was not fitted to."""

    fit: Fit  # to all items
    predicted: list[Matrix]  # for each condition: each item's row, from a fit to the others
    baseline: list[Matrix]  # the same from a constant prediction

    @property
    def measure(self) -> str:
        """The error by which predictions are judged: "nll" for counts, and otherwise "rmse"."""
        measures = {study.kind.measure for study in self.fit.problem.studies}
        return measures.pop() if len(measures) == 1 else "rmse"

    @property
    def left_out(self) -> str:
        """What each fit leaves out one of: "items" or "conditions"."""
        return "conditions" if self.fit.problem.studies[0].has_curves else "items"

    @property
    def in_sample(self) -> scoring.Score:
        """The score of the fit to all items."""
        return self.fit.score

    @cached_property
    def held_out(self) -> scoring.Score:
        """The score of each item's prediction from the others."""
        return scoring.score(self.fit.problem.studies, self.predicted)

    @cached_property
    def constant(self) -> scoring.Score:
        """The same score for a prediction that ignores the item."""
        return scoring.score(self.fit.problem.studies, self.baseline)

    @property
    def held(self) -> list[str]:
        """Locked values, which were not validated: they may have been tuned to these items."""
        declared = (p for model in self.fit.problem.models.values() for p in model.declaration)
        free = self.fit.free
        return list(dict.fromkeys(p.name for p in declared if p.name not in free and not p.inert))

    @property
    def predictions(self) -> pd.DataFrame:
        """Each item's held-out prediction, in the responses' terms."""
        return self.fit.problem.stacked(
            list(map(_labelled, self.fit.problem.studies, self.predicted, strict=True))
        )

    @property
    def table(self) -> pd.DataFrame:
        """The errors on fitted items, on held-out ones, and of a constant."""
        scores = {"in sample": self.in_sample, "held out": self.held_out, "constant": self.constant}
        measures = list(dict.fromkeys([self.measure, "rmse", "mean_abs", "max_abs"]))
        rows = [[getattr(score, name) for name in measures] for score in scores.values()]
        table = pd.DataFrame(rows, pd.Index(scores, name="prediction"), measures)
        return self.fit.problem.marked(table)

    @property
    def summary(self) -> list[str]:
        inside, outside, constant = self.table[self.measure]
        verdict = "beats" if outside < constant else "does not beat"
        what = self.left_out
        plain = "a constant prediction" if what == "items" else "the mean of the other curves"
        return [
            f"On {what} left out of the fit, {self.measure} is {outside:.3g}, against {inside:.3g} "
            f"on fitted {what}. That {verdict} {plain} ({constant:.3g}).",
            f"Locked values were not validated: {listing(self.held)}." if self.held else "",
            self.fit.problem.provenance,
        ]


def _labelled(study: Study, rows: Matrix) -> pd.DataFrame:
    if study.has_curves:
        return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="block"), ["error"])
    return pd.DataFrame(rows, pd.Index(study.items, name="item"), study.columns[: rows.shape[1]])


def cross_validate(
    model: Given,
    *,
    loss: str | None = None,
    free: Names | None = None,
    shared: Names | None = None,
    starts: Starts | None = None,
    seed: int | None = None,
    n_jobs: int | None = None,
    progress: Progress = True,
) -> Validation:
    """Predict each item from a fit to the others. It is left out of every condition at once.

    Of learning curves, each condition's is predicted from a fit to the other conditions'.
    The fits start from the declared defaults, not the model's values, which may know the answer.

    model, loss, free, shared, starts, seed, n_jobs, progress: as `fit` takes them.
    """
    problem = Problem.of(model, loss, free=free, shared=shared, starts=starts, seed=seed)
    of_curves = any(study.has_curves for study in problem.studies)
    folds = by_condition(problem) if of_curves else by_item(problem.studies)
    with reporting(progress, "Cross-validating") as report:
        whole = solved(model, problem, report)
        found = fit_folds(whole, folds, n_jobs, report)
    predicted = [np.full(study.observed.values.shape, np.nan) for study in problem.studies]
    baseline = [rows.copy() for rows in predicted]
    for fold, x in zip(folds, found, strict=True):
        expected, rest = problem.with_point(x).predictions(), without(problem.studies, fold)
        for number, rows in enumerate(fold):
            if rows.any():
                own = rest[number]
                predicted[number][rows] = expected[number][rows]
                constant = _mean_curve(rest, len(rows)) if of_curves else own.kind.constant(own)[0]
                baseline[number][rows] = constant
    return Validation(whole, predicted, baseline)


def _mean_curve(curves: Sequence[Observed], blocks: int) -> Matrix:
    """Where the others have no such block, their nearest one stands for it."""
    mean = pd.DataFrame([one.values[:, 0] for one in curves]).mean().reindex(range(blocks))
    return mean.ffill().bfill().to_numpy()[:, None]
