"""Leave-one-item-out cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from contextmodel.analysis.fitting import Fit, solve
from contextmodel.analysis.problem import Given, Problem, Starts
from contextmodel.analysis.results import Result
from contextmodel.analysis.search import search_each, starting_points
from contextmodel.analysis.space import Names
from contextmodel.analysis.tasks import Progress, run_batches
from contextmodel.models import scoring
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import StudyError
from contextmodel.studies.response_kind import Cells, Observed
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
        tables = [
            pd.DataFrame(rows, pd.Index(study.items, name="item"), study.columns[: rows.shape[1]])
            for study, rows in zip(self.fit.problem.studies, self.predicted, strict=True)
        ]
        return self.fit.problem.stacked(tables)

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
        return [
            f"On items left out of the fit, {self.measure} is {outside:.3g}, against {inside:.3g} "
            f"on fitted items. That {verdict} a constant prediction ({constant:.3g}).",
            f"Locked values were not validated: {listing(self.held)}." if self.held else "",
            self.fit.problem.provenance,
        ]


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

    The fits start from the declared defaults, not the model's values, which may know the answer.

    model, loss, free, shared, starts, seed, n_jobs, progress: as `fit` takes them.
    """
    problem = Problem.of(model, loss, free=free, shared=shared, starts=starts, seed=seed)
    answered = [np.compress(s.observed.scored.any(1), s.items).tolist() for s in problem.studies]
    if min(map(len, answered)) < 2:
        raise StudyError("Cross-validation needs responses to two items or more.")
    items = list(dict.fromkeys(item for some in answered for item in some))
    points = starting_points(problem.space, problem.space.defaults(), problem.starts, problem.seed)
    work = partial(_predict, problem, points)
    at_once = problem.objective.problems_at_once(len(points))
    folds = run_batches(work, items, at_once, n_jobs, progress, "Cross-validating")
    predicted, baseline = [], []
    for number, study in enumerate(problem.studies):
        rows, constants = np.full((2, *study.observed.values.shape), np.nan)
        for item, fold in zip(items, folds, strict=True):
            rows[_is(item, study)] = fold[number]
            constants[_is(item, study)] = study.kind.constant(_without(item, study))[0]
        predicted.append(rows)
        baseline.append(constants)
    return Validation(solve(problem), predicted, baseline)


def _is(item: str, study: Study) -> Cells:
    return np.array([name == item for name in study.items])


def _without(item: str, study: Study) -> Observed:
    return study.observed.without(_is(item, study))


def _predict(problem: Problem, starts: list[Matrix], items: Sequence[str]) -> list[list[Matrix]]:
    """For each item, its row in each condition that has it."""
    others = [[_without(item, study) for study in problem.studies] for item in items]
    folds = []
    for item, x in zip(items, search_each(problem.objective, others, starts), strict=True):
        pairs = zip(problem.with_point(x).predictions(), problem.studies, strict=True)
        folds.append([rows[_is(item, study)] for rows, study in pairs])
    return folds
