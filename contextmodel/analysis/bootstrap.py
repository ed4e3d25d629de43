"""Bootstrap intervals for fitted parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from contextmodel.analysis.fitting import Fit, solve
from contextmodel.analysis.problem import Given, Problem, Starts
from contextmodel.analysis.results import Result
from contextmodel.analysis.search import search_each, starting_points
from contextmodel.analysis.space import Names
from contextmodel.analysis.tasks import Progress, run_batches, task_random
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError, StudyError
from contextmodel.studies.losses import LOSSES
from contextmodel.studies.response_kind import Observed
from contextmodel.studies.study import Study


@dataclass(frozen=True, repr=False, eq=False)
class Bootstrap(Result):
    """Percentile intervals. They show sampling noise, not whether the model is right."""

    fit: Fit
    samples: pd.DataFrame  # the free parameters, fitted to each resample
    over: str  # "participants" or "counts"
    level: float

    @property
    def table(self) -> pd.DataFrame:
        """Each free parameter's value, and the two ends of its interval."""
        low, high = self.samples.quantile([(1 - self.level) / 2, (1 + self.level) / 2]).to_numpy()
        table = self.fit.values[self.samples.columns].to_frame().assign(low=low, high=high)
        return self.fit.problem.marked(table.rename_axis("parameter"))

    @property
    def summary(self) -> list[str]:
        return [
            f"{self.level:.0%} intervals from {len(self.samples):,} resamples of the {self.over}, "
            f"each fitted by the {LOSSES[self.fit.loss].words}.",
            *self.fit.doubts,
            self.fit.problem.provenance,
        ]


def resample(studies: Sequence[Study], seed: int, number: int) -> list[Observed]:
    random = task_random(seed, number)

    def again(study: Study) -> Observed:
        if study.answers is None or (people := len(study.participants)) < 2:
            return study.kind.resample(study.observed, random)
        drawn = random.integers(people, size=people)
        return study.answers.pool(np.bincount(drawn, minlength=people) * 1.0)

    return list(map(again, studies))


def bootstrap(
    model: Given,
    *,
    samples: int = 200,
    level: float = 0.95,
    loss: str | None = None,
    free: Names | None = None,
    shared: Names | None = None,
    starts: Starts = 1,
    seed: int | None = None,
    n_jobs: int | None = None,
    progress: Progress = True,
) -> Bootstrap:
    """Refit to resampled participants where there are several, else to resampled counts.

    samples: how many resamples.
    level: the share of the time that an interval should hold the true value.
    starts: each refit starts from the best fit to all the data; above 1 adds random starts.
    model, loss, free, shared, seed, n_jobs, progress: as `fit` takes them.
    """
    problem = Problem.of(model, loss, free=free, shared=shared, seed=seed)
    resample(problem.studies, 0, 0)  # says so at once if there is nothing to resample
    if samples < 2 or not 0 < level < 1:
        raise InputError("samples must be 2 or more, and level between 0 and 1.")
    whole = solve(problem)
    if not whole.free:
        raise StudyError("No parameter is free, so there is no interval to find. Free one.")
    problem, space = whole.problem, whole.problem.space
    points = starting_points(space, space.encode(space.held), starts, problem.seed)
    work, at_once = (
        partial(_refit, problem, points),
        problem.objective.problems_at_once(len(points)),
    )
    found = run_batches(work, range(samples), at_once, n_jobs, progress, "Bootstrapping")
    vectors = space.decode(np.array(found))
    table = pd.DataFrame({label: vectors[:, at] for label, at in problem.free_places.items()})
    people = any(len(study.participants) > 1 for study in problem.studies)
    return Bootstrap(whole, table, "participants" if people else "counts", level)


def _refit(problem: Problem, starts: list[Matrix], numbers: Sequence[int]) -> list[Matrix]:
    resamples = [resample(problem.studies, problem.seed, number) for number in numbers]
    return search_each(problem.objective, resamples, starts)
