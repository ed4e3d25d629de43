"""The folds of a cross-validation, and the search for each one's fit."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np

from contextmodel.analysis.fitting import Fit
from contextmodel.analysis.problem import Problem
from contextmodel.analysis.search import search_each, starting_points
from contextmodel.analysis.tasks import Report
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import StudyError
from contextmodel.studies.response_kind import Cells, Observed
from contextmodel.studies.study import Study

Fold = list[Cells]  # the rows that are left out of each condition

_MANY_FOLDS = 24


def by_item(studies: Sequence[Study]) -> list[Fold]:
    answered = [np.compress(s.observed.scored.any(1), s.items).tolist() for s in studies]
    if min(map(len, answered)) < 2:
        raise StudyError("Cross-validation needs responses to two items or more.")
    items, names = dict.fromkeys(chain(*answered)), [np.array(study.items) for study in studies]
    return [[own == item for own in names] for item in items]


def by_condition(problem: Problem) -> list[Fold]:
    blocks = [len(study.observed.values) for study in problem.studies]
    if len(blocks) < 2 or not problem.space.all_shared:
        raise StudyError(
            "A curve's blocks follow from one another, so a whole condition is left out at a time. "
            "That needs the curves of two conditions or more, with all their values shared."
        )
    return [[np.full(n, own == out) for own, n in enumerate(blocks)] for out in range(len(blocks))]


def without(studies: Sequence[Study], fold: Fold) -> list[Observed]:
    return [study.observed.without(rows) for study, rows in zip(studies, fold, strict=True)]


def fit_folds(whole: Fit, folds: list[Fold], n_jobs: int | None, report: Report) -> list[Matrix]:
    """No fold's search starts from values that know its item, as some might never move from them.

    Many folds are much alike. Each then has one start, and the others' fits are its check.
    """
    problem, count = whole.problem, len(folds)
    space, others = problem.space, partial(without, problem.studies)
    starts = starting_points(space, space.defaults(), problem.starts, problem.seed)
    fit_each = partial(search_each, problem.objective, others, n_jobs=n_jobs)
    if count < _MANY_FOLDS or space.learns or not space.smooth:
        return fit_each(folds, starts, report=report)
    found = fit_each(folds, starts[:1], report=report)
    # If the whole fit, or another fold's, suits a fold better than its own, it is in a poor valley.
    objective, points = problem.objective, np.array([*found, space.encode(space.held)])
    targets = np.array([objective.target_of(others(fold)) for fold in folds])
    with np.errstate(all="ignore"):
        losses = objective.losses(objective.predict(points), targets)
    for number in np.flatnonzero(losses.diagonal() > losses.min(axis=1) * (1 + 1e-6)):
        (found[number],) = fit_each([folds[number]], starts, report=lambda *_: report(count, count))
    return found
