"""Fit a model to a study, to each participant, or to several conditions at once."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from contextmodel.analysis import diagnosis
from contextmodel.analysis.losses import LOSS_NAMES, choose_loss
from contextmodel.analysis.objective import Objective
from contextmodel.analysis.results import Result
from contextmodel.analysis.search import Found, Starts, search, starting_points
from contextmodel.analysis.space import Names, Space
from contextmodel.analysis.tasks import Progress, reporting, run_all
from contextmodel.models import scoring
from contextmodel.models.model import Model, as_model
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError, StudyError
from contextmodel.studies.responses import Responses
from contextmodel.studies.wording import counted, listing

INDEPENDENCE = "AIC and BIC assume independent responses, which pooled participants' are not."


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Result):
    """A fitted model. Its score is on the data that it was tuned to, so it flatters."""

    models: Mapping[str, Model]  # by condition; the one key is "" where there are none
    loss: str
    converged: bool
    _objective: Objective = field(repr=False)
    _x: Matrix = field(repr=False)

    @property
    def _joint(self) -> bool:
        return "" not in self.models

    @property
    def model(self) -> Any:
        """The fitted model; for several conditions, a dict of them."""
        return dict(self.models) if self._joint else self.models[""]

    @property
    def params(self) -> pd.Series | pd.DataFrame:
        """Every value, free or held; for several conditions, a column for each."""
        values = {name: model.params for name, model in self.models.items()}
        return pd.DataFrame(values) if self._joint else values[""]

    @cached_property
    def score(self) -> scoring.Score:
        studies = [(model, model.study) for model in self.models.values()]
        pairs = [(model.expected(), study.observed) for model, study in studies]
        return scoring.score(pairs, any(study.simulated for _, study in studies))

    @property
    def free(self) -> list[str]:
        return list(dict.fromkeys(name for names in self._objective.space.free for name in names))

    @property
    def n_free(self) -> int:
        """How many numbers were fitted. A sum-to-1 set counts as one fewer than its members."""
        return self._objective.space.freedom

    @cached_property
    def at_bound(self) -> list[str]:
        return self._named(diagnosis.at_bounds(self._objective.space, self._x))

    @cached_property
    def unidentified(self) -> list[str]:
        """The parameters that the data cannot pin down: very different values fit as well."""
        return self._named(diagnosis.unpinned(self._objective, self._x))

    @property
    def aic(self) -> float:
        """NaN unless the loss was `nll`."""
        return 2 * self.score.nll + 2 * self.n_free if self.loss == "nll" else math.nan

    @property
    def bic(self) -> float:
        """NaN unless the loss was `nll`. N is the number of responses."""
        if self.loss != "nll":
            return math.nan
        return 2 * self.score.nll + self.n_free * math.log(self._objective.target.sum())

    @cached_property
    def _rows(self) -> list[tuple[str, str, float]]:
        return [
            (f"{condition}: {name}" if condition else name, name, value)
            for condition, model in self.models.items()
            for name, value in model.values.to_dict().items()
        ]

    def _named(self, places: list[int]) -> list[str]:
        return [self._rows[place][0] for place in places]

    @property
    def table(self) -> pd.DataFrame:
        def status(label: str, name: str) -> str:
            doubts = {"at its bound": self.at_bound, "not pinned down": self.unidentified}
            words = [doubt for doubt, labels in doubts.items() if label in labels]
            return ", ".join(["free", *words]) if name in self.free else "held"

        rows = {label: (value, status(label, name)) for label, name, value in self._rows}
        table = pd.DataFrame.from_dict(rows, "index", columns=["value", "status"])
        return next(iter(self.models.values())).study.marked(table.rename_axis("parameter"))

    @property
    def doubts(self) -> list[str]:
        doubts = [] if self.converged else ["The search did not converge: try more starts."]
        if self.loss == "nll" and math.isinf(self.score.nll):
            doubts.append("A held value makes an observed response impossible, so nll is infinite.")
        if self.at_bound:
            doubts.append(f"At a bound: {listing(self.at_bound)}.")
        if self.unidentified:
            doubts.append(f"The data cannot pin down {listing(self.unidentified)}.")
        return doubts

    @property
    def summary(self) -> list[str]:
        outcome = "converged" if self.converged else "stopped"
        lines = [
            f"Fitted {counted(self.n_free, 'parameter')} by the {LOSS_NAMES[self.loss]} "
            f"({self.loss}); the search {outcome}.",
            repr(self.score).splitlines()[0],
            *self.doubts,
        ]
        if self.loss == "nll":
            lines.append(f"AIC = {self.aic:.1f}, BIC = {self.bic:.1f}. {INDEPENDENCE}")
        return lines + list(dict.fromkeys(model.study.provenance for model in self.models.values()))


def fit(
    model: Model | Mapping[str, Model],
    *,
    loss: str | None = None,
    free: Names | None = None,
    shared: Names = (),
    by: str | None = None,
    starts: Starts = 8,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = True,
) -> Any:
    """The values that best match the responses, as a `Fit`.

    `free` takes names or groups; the rest keep their values. The first start is the model's own
    values and the others are random; `starts` may also list settings. A dict of models fits those
    conditions jointly, with `shared` parameters equal in all. `by="participant"` fits each person
    and gives a DataFrame.
    """
    given = model if isinstance(model, Mapping) and model else {"": model}
    models = {name: as_model(one) for name, one in given.items()}
    losses = {choose_loss(one.study, loss) for one in models.values()}
    if len(losses) > 1:
        raise InputError(f"The conditions differ in their loss ({listing(losses)}). Give loss=.")
    loss = losses.pop()
    if by is not None:
        if by != "participant" or shared or "" not in models:
            raise InputError('by can be "participant", for one model and with nothing shared.')
        settings = {"loss": loss, "free": free, "starts": starts, "seed": seed, "progress": False}
        return _fit_each(models[""], settings, n_jobs, progress)
    space = Space(list(models.values()), free, shared)
    objective = Objective(space, [one.study.observed for one in models.values()], loss)
    with reporting(progress, "Fitting") as report:
        found = search(
            objective, starting_points(space, space.encode(space.held), starts, seed), report
        )
    return _as_fit(models, objective, found)


def _as_fit(models: Mapping[str, Model], objective: Objective, found: Found) -> Fit:
    values = objective.space.split(objective.space.decode(found.x))
    fitted = {
        name: model.at(own) for (name, model), own in zip(models.items(), values, strict=True)
    }
    return Fit(fitted, objective.loss, found.converged, objective, found.x)


def _fit_each(
    model: Model, settings: dict[str, Any], n_jobs: int | None, progress: Progress
) -> pd.DataFrame:
    study = model.study
    if study.answers is None or not study.participants:
        raise StudyError("The responses name no participants. Give them a participant column.")
    people = study.answers.by_participant()
    bare = model.against(study.changed(answers=None))
    rows = run_all(
        partial(_fit_one, bare, settings), list(people.values()), n_jobs, progress, "Fitting"
    )
    return study.marked(pd.DataFrame(rows, pd.Index(people, name="participant")))


def _fit_one(model: Model, settings: dict[str, Any], answers: Responses) -> dict[str, Any]:
    if np.isnan(answers.observed.values).all():
        return {"converged": False}
    result = fit(model.against(model.study.changed(answers=answers)), **settings)
    measures = [name for name in scoring.MEASURES if name != "nll" or answers.kind == "count"]
    return {
        **{name: result.model.values[name] for name in result.free},
        **{name: getattr(result.score, name) for name in measures},
        **({"aic": result.aic, "bic": result.bic} if result.loss == "nll" else {}),
        "converged": result.converged,
        "at_bound": ", ".join(result.at_bound),
        "unidentified": ", ".join(result.unidentified),
    }
