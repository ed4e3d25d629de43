"""Simulated responses from any model, and whether a fit gets the parameters back."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from contextmodel.analysis.fitting import solve
from contextmodel.analysis.problem import Given, Problem, Starts
from contextmodel.analysis.results import Result
from contextmodel.analysis.space import Names
from contextmodel.analysis.tasks import Progress, run_all, task_random
from contextmodel.models.learning.cohort import Diverged
from contextmodel.models.learning.training import train
from contextmodel.models.model import Model
from contextmodel.models.predicting import all_memberships, category_memberships, check_learns
from contextmodel.models.scoring import UNDEFINED
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.responses import Responses
from contextmodel.studies.study import Study


def simulate(
    model: Given, *, participants: int = 20, trials: int = 1, noise: float = 0.1, seed: int = 0
) -> Any:
    """The model's study with simulated responses, marked as such, in the cells that it asks about.

    model: a model or a fit. A dict of them by condition gives a dict of studies.
    participants: how many people, in each condition.
    trials: how often each answers each item; for curves, how often each takes each block.
    noise: for ratings, the SD of the normal noise that is added, as a share of the scale. A rating
        is then clipped to the scale.
    seed: for the random numbers.
    """
    problem = Problem.of(model)
    studies = simulated(problem, Experiment(participants, trials, noise), seed)
    parts = dict(zip(problem.models, studies, strict=True))
    if problem.whole is None or "" in parts:
        return parts.get("", parts)
    whole = problem.whole.study.without_responses()
    about = replace(studies[0].about, title=whole.title)
    return whole.changed(by_condition={**whole.by_condition, **parts}, about=about, notes=())


@dataclass(frozen=True)
class Experiment:
    participants: int
    trials: int
    noise: float

    def __post_init__(self) -> None:
        if self.participants < 1 or self.trials < 1 or self.noise < 0:
            raise InputError("participants and trials must be 1 or more, and noise 0 or more.")


def simulated(problem: Problem, size: Experiment, seed: int) -> list[Study]:
    random, people, studies = np.random.default_rng(seed), size.participants, []
    for condition, model in problem.models.items():
        stem = f"simulated-{condition}-" if condition else "simulated-"
        names = tuple(f"{stem}{number}" for number in range(1, people + 1))
        study = model.study
        predicted, trials = _to_be_drawn_from(model)
        if np.isnan(predicted).any():
            raise InputError(f"There is nothing to simulate from: {UNDEFINED}.")
        trials *= size.trials
        kind, values = study.kind.simulate(predicted, people, trials, size.noise, random)
        flat = values.reshape(people, -1).astype(float)
        asked = ~np.isnan(study.observed.values).ravel() if study.answers else True
        who, cell = np.nonzero(((flat != 0) | (not kind.summed)) & asked)
        answers = Responses(kind, values.shape[1:], names, who, cell, flat[who, cell])
        origin = f"{type(model).__name__} with seed {seed}"
        about = replace(study.about, simulated=True, responses_source=origin)
        studies.append(study.changed(answers=answers, about=about, notes=()))
    return studies


def _to_be_drawn_from(model: Model) -> tuple[Matrix, int]:
    """The predictions, and how many trials it takes to meet each row once."""
    study = model.study
    if study.has_curves:
        check_learns(model)
        blocks = len(study.observed.values) if study.answers else None
        return train([model])[0].errors[:blocks, None], study.schedule.block_length(study.design)
    predict = all_memberships if study.kind.of_conjunctions else category_memberships
    return study.kind.predict(predict(model)), 1


@dataclass(frozen=True, repr=False, eq=False)
class Recovery(Result):
    """Values that made simulated responses, beside those fitted to them: a row for each run."""

    true: pd.DataFrame
    fitted: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        """For each parameter: how fitted and true values correlate, and how far they differ."""
        gaps = self.fitted - self.true
        r, rmse = self.fitted.corrwith(self.true), (gaps**2).mean() ** 0.5
        table = pd.DataFrame({"r": r, "rmse": rmse, "bias": gaps.mean()})
        return table.rename_axis("parameter").assign(simulated=True)

    @property
    def summary(self) -> list[str]:
        return [f"Fitted against true values, over {len(self.true):,} simulated experiments."]


def recover(
    model: Given,
    *,
    runs: int = 50,
    participants: int = 20,
    trials: int = 1,
    noise: float = 0.1,
    loss: str | None = None,
    free: Names | None = None,
    shared: Names | None = None,
    starts: Starts | None = None,
    seed: int | None = None,
    n_jobs: int | None = None,
    progress: Progress = True,
) -> Recovery:
    """Draw random values of the free parameters, simulate an experiment, and fit it, many times.

    runs: how many experiments.
    participants, trials, noise: the size of each, as `simulate` takes it.
    model, loss, free, shared, starts, seed, n_jobs, progress: as `fit` takes them.
    """
    problem = Problem.of(model, loss, free=free, shared=shared, starts=starts, seed=seed)
    if runs < 2 or not problem.space.freedom:
        raise InputError("Recovery needs 2 runs or more, and a free parameter.")
    work = partial(_recover_once, problem, Experiment(participants, trials, noise))
    pairs = np.array(run_all(work, range(runs), n_jobs, progress, "Recovering"))
    places = problem.free_places.items()
    return Recovery(*(pd.DataFrame({n: pairs[:, side, at] for n, at in places}) for side in (0, 1)))


def _recover_once(problem: Problem, size: Experiment, run: int) -> tuple[Matrix, Matrix]:
    random = task_random(problem.seed, run)
    for _ in range(100):
        truth = problem.with_point(problem.space.draw(random))
        with suppress(Diverged):
            studies = simulated(truth, size, int(random.integers(2**32)))
            return truth.vector, solve(problem.with_studies(studies)).problem.vector
    raise Diverged(problem.first)
