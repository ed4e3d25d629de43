"""Bootstrap intervals for fitted parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from contextmodel.analysis.fitting import Fit, fit
from contextmodel.analysis.losses import LOSS_NAMES
from contextmodel.analysis.objective import Objective
from contextmodel.analysis.results import Result
from contextmodel.analysis.search import search_each, starting_points
from contextmodel.analysis.space import Names, Space
from contextmodel.analysis.tasks import Progress, run_batches, task_random
from contextmodel.models.model import Model, as_model
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError, StudyError
from contextmodel.studies.responses import Observed, Responses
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
        low, high = self.samples.quantile([(1 - self.level) / 2, (1 + self.level) / 2]).to_numpy()
        table = self.fit.model.params[self.fit.free].to_frame().assign(low=low, high=high)
        return self.fit.model.study.marked(table)

    @property
    def summary(self) -> list[str]:
        return [
            f"{self.level:.0%} intervals from {len(self.samples):,} resamples of the {self.over}, "
            f"each fitted by the {LOSS_NAMES[self.fit.loss]}.",
            *self.fit.doubts,
            self.fit.model.study.provenance,
        ]


def resampling_unit(study: Study) -> str:
    if len(study.participants) > 1:
        return "participants"
    if study.observed.counts is not None:
        return "counts"
    raise StudyError(
        "These responses are bare means, or one person's, so they do not show how much people "
        "vary and there is nothing to resample. Load each participant's responses, or the counts."
    )


def resample(answers: Responses, seed: int, number: int) -> Observed:
    random, people = task_random(seed, number), len(answers.participants)
    if people > 1:
        return answers.pool(
            np.bincount(random.integers(people, size=people), minlength=people) * 1.0
        )
    counts = answers.observed.counts
    assert counts is not None
    shares = np.nan_to_num(answers.observed.values)
    return Observed.of_counts(random.multinomial(counts.sum(axis=1).round().astype(int), shares))


def bootstrap(
    model: Model,
    *,
    samples: int = 200,
    level: float = 0.95,
    loss: str | None = None,
    free: Names | None = None,
    starts: int = 1,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = True,
) -> Bootstrap:
    """Refit to resampled participants where there are several, else to resampled counts.

    Each refit starts from the best fit to all the data; `starts` above 1 adds random starts.
    """
    model = as_model(model)
    over = resampling_unit(model.study)
    if samples < 2 or not 0 < level < 1:
        raise InputError("samples must be 2 or more, and level between 0 and 1.")
    whole = fit(model, loss=loss, free=free, seed=seed, progress=False)
    if not whole.free:
        raise StudyError("No parameter is free, so there is no interval to find. Free one.")
    space = Space([whole.model], free)
    points = starting_points(space, space.encode(space.held), starts, seed)
    objective = Objective(space, [model.study.observed], whole.loss)
    work, at_once = (
        partial(_refit, objective, points, seed),
        -(-objective.problems_at_once // len(points)),
    )
    found = run_batches(work, range(samples), at_once, n_jobs, progress, "Bootstrapping")
    table = pd.DataFrame(space.decode(np.array(found)), columns=model.declaration.names)
    return Bootstrap(whole, table[whole.free], over, level)


def _refit(
    objective: Objective, starts: list[Matrix], seed: int, numbers: Sequence[int]
) -> list[Matrix]:
    answers = objective.space.models[0].study.answers
    assert answers is not None
    return search_each(objective, [resample(answers, seed, number) for number in numbers], starts)
