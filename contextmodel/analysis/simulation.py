"""Simulated responses from any model, and whether a fit gets the parameters back."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from contextmodel.analysis.fitting import fit
from contextmodel.analysis.results import Result
from contextmodel.analysis.space import Names, Space
from contextmodel.analysis.tasks import Progress, run_all, task_random
from contextmodel.models.model import Model, as_model
from contextmodel.models.scoring import UNDEFINED
from contextmodel.studies.errors import InputError
from contextmodel.studies.responses import Responses
from contextmodel.studies.study import Study


def simulate(
    model: Model, *, participants: int = 20, trials: int = 1, noise: float = 0.1, seed: int = 0
) -> Study:
    """The model's study with simulated responses, marked as such, in the cells that it asks about.

    On a rating scale, a rating is the prediction plus normal noise with an SD of `noise` times the
    scale's width, clipped to the scale. Otherwise each participant makes `trials` choices per item.
    """
    model = as_model(model)
    if participants < 1 or trials < 1 or noise < 0:
        raise InputError("participants and trials must be 1 or more, and noise 0 or more.")
    study, random = model.study, np.random.default_rng(seed)
    grid = model.grid()
    if np.isnan(grid).any():
        raise InputError(f"There is nothing to simulate from: {UNDEFINED}.")
    if study.rated:
        low, high = study.units
        noisy = random.normal(grid, noise, (trials, participants, *grid.shape))
        kind, values = "rating", np.clip(low + noisy * (high - low), low, high).mean(axis=0)
    else:
        singles = grid[:, : len(study.categories)]
        shares = singles / singles.sum(axis=1, keepdims=True)
        kind, values = "count", random.multinomial(trials, shares, (participants, len(shares)))
    flat = values.reshape(participants, -1)
    asked = ~np.isnan(study.observed.values).ravel() if study.answers else True
    who, cell = np.nonzero(((flat != 0) | (kind == "rating")) & asked)
    names = tuple(f"simulated-{number}" for number in range(1, participants + 1))
    answers = Responses(
        kind, values.shape[1:], study.units, names, who, cell, flat[who, cell].astype(float)
    )
    origin = f"{type(model).__name__} with seed {seed}"
    about = replace(study.about, simulated=True, responses_source=origin)
    return study.changed(answers=answers, about=about, notes=())


@dataclass(frozen=True, repr=False, eq=False)
class Recovery(Result):
    """Values that made simulated responses, beside those fitted to them: a row for each run."""

    true: pd.DataFrame
    fitted: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        gaps = self.fitted - self.true
        columns = {
            "r": self.fitted.corrwith(self.true),
            "rmse": (gaps**2).mean() ** 0.5,
            "bias": gaps.mean(),
        }
        return pd.DataFrame(columns).rename_axis("parameter").assign(simulated=True)

    @property
    def summary(self) -> list[str]:
        return [f"Fitted against true values, over {len(self.true):,} simulated experiments."]


def recover(
    model: Model,
    *,
    runs: int = 50,
    participants: int = 20,
    trials: int = 1,
    noise: float = 0.1,
    loss: str | None = None,
    free: Names | None = None,
    starts: int = 8,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = True,
) -> Recovery:
    """Draw random values of the free parameters, simulate an experiment, and fit it, many times."""
    model = as_model(model)
    space = Space([model], free)
    if runs < 2 or not space.freedom:
        raise InputError("Recovery needs 2 runs or more, and a free parameter.")
    experiment = {"participants": participants, "trials": trials, "noise": noise}
    fitting = {"loss": loss, "free": free, "starts": starts, "progress": False}
    work = partial(_recover_once, space, experiment, fitting, seed)
    pairs = np.array(run_all(work, range(runs), n_jobs, progress, "Recovering"))
    names = model.declaration.names
    true, fitted = (pd.DataFrame(pairs[:, side], columns=names)[space.free[0]] for side in (0, 1))
    return Recovery(true, fitted)


def _recover_once(
    space: Space, experiment: dict[str, Any], fitting: dict[str, Any], seed: int, run: int
) -> tuple[Any, Any]:
    random, model = task_random(seed, run), space.models[0]
    truth = space.split(space.decode(space.draw(random)))[0]
    study = simulate(model.at(truth), seed=int(random.integers(2**32)), **experiment)
    return truth.vector, fit(model.against(study), seed=seed, **fitting).model.values.vector
