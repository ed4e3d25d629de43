"""Fit a model to a study, to each participant, or to several conditions at once."""

import math
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter, is_
from typing import Any

import pandas as pd

from contextmodel.analysis import diagnosis
from contextmodel.analysis.problem import Given, Problem, Starts
from contextmodel.analysis.results import Result
from contextmodel.analysis.search import Found, search, starting_points
from contextmodel.analysis.space import Names
from contextmodel.analysis.tasks import Progress, only_cancelling, reporting, run_all
from contextmodel.models import scoring
from contextmodel.studies.errors import InputError
from contextmodel.studies.losses import LOSSES
from contextmodel.studies.wording import counted, listing

INDEPENDENCE = "AIC and BIC assume independent responses, which pooled participants' are not."


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Result):
    """A fitted model. Its score is on the data that it was tuned to, so it flatters.

    Any analysis takes it in place of a model, and then keeps its loss and what was free and shared.
    """

    _posed: Problem
    _found: Found

    @cached_property
    def problem(self) -> Problem:
        """With the fitted values."""
        return self._posed.with_point(self._found.x)

    @property
    def model(self) -> Any:
        """The fitted model; a dict of them, where the conditions have values of their own."""
        return self.problem.model

    @property
    def title(self) -> str:
        """Its name among rivals, unless it is given one."""
        free = dict.fromkeys(p.group for _, p in self._posed.space.free_parameters)
        return f"{self._posed.first.title}, with {listing(free)} free"

    @property
    def loss(self) -> str:
        """The name of what was minimised."""
        return self._posed.loss

    @property
    def converged(self) -> bool:
        """Whether the search ended at an optimum, which need not be the global one."""
        return self._found.converged

    @property
    def params(self) -> pd.Series | pd.DataFrame:
        """Every value, free or held; a column for each condition, if they have their own."""
        if isinstance(model := self.model, dict):
            return pd.DataFrame({name: one.params for name, one in model.items()})
        return model.params

    @cached_property
    def score(self) -> scoring.Score:
        """r, sse, rmse, mean_abs, max_abs and nll, over all conditions."""
        return self.problem.score()

    @property
    def free(self) -> list[str]:
        """The names of the parameters that were fitted."""
        return list(dict.fromkeys(p.name for _, p in self._posed.space.free_parameters))

    @property
    def n_free(self) -> int:
        """How many numbers were fitted. A sum-to-1 set counts as one fewer than its members."""
        return self._posed.space.freedom

    @cached_property
    def at_bound(self) -> list[str]:
        """The parameters that ended at an end of their range."""
        return self._labels(diagnosis.at_bounds(self._posed.space, self._found.x))

    @cached_property
    def unidentified(self) -> list[str]:
        """The parameters that the data cannot pin down: very different values fit as well."""
        return self._labels(diagnosis.unpinned(self._posed.objective, self._found.x))

    def _labels(self, places: list[int]) -> list[str]:
        return list(dict.fromkeys(self._posed.labels[place] for place in places))

    @property
    def aic(self) -> float:
        """NaN unless the loss was `nll`."""
        return 2 * self.score.nll + 2 * self.n_free if self.loss == "nll" else math.nan

    @property
    def bic(self) -> float:
        """NaN unless the loss was `nll`. N is the number of responses."""
        responses = self._posed.objective.target.sum() if self.loss == "nll" else math.nan
        return 2 * self.score.nll + self.n_free * math.log(responses)

    @property
    def values(self) -> pd.Series:
        """Every value in one Series, with its condition in its name if it has its own."""
        values = dict(zip(self._posed.labels, self.problem.vector, strict=True))
        return pd.Series(values, name="value", dtype=float).rename_axis("parameter")

    @property
    def table(self) -> pd.DataFrame:
        """Each value, and whether it was free or held."""
        status = dict.fromkeys(self._posed.free_places, "free")
        doubts = {"at its bound": self.at_bound, "not pinned down": self.unidentified}
        for doubt, labels in doubts.items():
            status |= {label: f"{status[label]}, {doubt}" for label in labels}
        table = self.values.to_frame()
        return self._posed.marked(table.assign(status=[status.get(n, "held") for n in table.index]))

    @property
    def doubts(self) -> list[str]:
        """Sentences on what to distrust."""
        doubts = [] if self.converged else ["The search did not converge: try more starts."]
        if self.loss == "nll" and math.isinf(self.score.nll):
            doubts.append("A held value makes an observed response impossible, so nll is infinite.")
        if self._posed.space.learns and not self._posed.space.smooth:
            doubts.append("This learner's loss has many minima: another seed may find a lower one.")
        if self.at_bound:
            doubts.append(f"At a bound: {listing(self.at_bound)}.")
        if self.unidentified:
            doubts.append(f"The data cannot pin down {listing(self.unidentified)}.")
        return doubts

    @property
    def summary(self) -> list[str]:
        outcome = "converged" if self.converged else "stopped"
        fitted = f"Fitted {counted(self.n_free, 'parameter')} by the {LOSSES[self.loss].words}"
        score = repr(self.score).splitlines()[0]
        lines = [f"{fitted} ({self.loss}); the search {outcome}.", score]
        lines += [self._posed.sharing, *self.doubts]
        if self.loss == "nll":
            lines.append(f"AIC = {self.aic:.1f}, BIC = {self.bic:.1f}. {INDEPENDENCE}")
        return [*lines, self._posed.provenance]


def fit(
    model: Given,
    *,
    loss: str | None = None,
    free: Names | None = None,
    shared: Names | None = None,
    by: str | None = None,
    starts: Starts | None = None,
    seed: int | None = None,
    n_jobs: int | None = None,
    progress: Progress = True,
) -> Any:
    """The values that best match the responses, as a `Fit`.

    model: a model, an earlier fit, or a dict of models to fit jointly as conditions.
    loss: "max_abs", "mean_abs", "sse" or "nll". By default the study's own, or its most natural.
    free: the parameters or groups to fit. The rest keep their values.
    shared: the parameters or groups that are equal in all conditions; the others get a value for
        each. By default a model's conditions share everything, and a dict's share nothing.
    by: "participant" fits each person, and gives a DataFrame.
    starts: how many (8), of which the first is the model's own values; or a list of settings.
    seed: for the random starts (0).
    n_jobs: processes to use for many fits; -1 for all cores.
    progress: False for no bar, or a function of the steps done and their total.
    """
    problem = Problem.of(model, loss, free=free, shared=shared, starts=starts, seed=seed)
    if by is None:
        return solve(problem, progress)
    if by != "participant" or (problem.shared and "" in problem.models):
        raise InputError('by can be "participant", with nothing shared unless in conditions.')
    people = problem.each_participant()
    rows = run_all(_fit_one, list(people.values()), n_jobs, progress, "Fitting")
    table = pd.DataFrame(rows, pd.Index(people, name="participant"))
    values = [label for label in map(_column_for, problem.free_places) if label in table]
    return problem.marked(table[[*values, *table.columns.drop(values)]])


def solve(problem: Problem, progress: Progress = False) -> Fit:
    objective, space = problem.objective, problem.space
    points = starting_points(space, space.encode(space.held), problem.starts, problem.seed)
    with reporting(progress, "Fitting") as report:
        return Fit(problem, search(objective, points, report))


def solved(given: Given, problem: Problem, progress: Progress) -> Fit:
    """The fit that an analysis builds on: the one that it was given, unless a setting is new."""
    settings = attrgetter("free", "shared", "asked_loss", "starts", "seed")
    if isinstance(given, Fit) and all(
        map(is_, settings(given.problem), settings(problem), strict=True)
    ):
        return given
    return solve(problem, problem.space.learns and only_cancelling(progress))


def _column_for(label: str) -> str:
    """SUSTAIN has a parameter r, which is not the correlation."""
    return f"{label} (parameter)" if label in (*scoring.MEASURES, "aic", "bic") else label


def _fit_one(problem: Problem) -> dict[str, Any]:
    if not problem.models:
        return {"converged": False}
    result = solve(problem)
    measures = [n for n in scoring.MEASURES if n != "nll" or n not in result.score.undefined]
    return {
        **result.values[[*problem.free_places]].rename(_column_for),
        **{name: getattr(result.score, name) for name in measures},
        **({"aic": result.aic, "bic": result.bic} if result.loss == "nll" else {}),
        "converged": result.converged,
        "at_bound": ", ".join(result.at_bound),
        "unidentified": ", ".join(result.unidentified),
        **({} if "" in problem.models else {"condition": ", ".join(problem.models)}),
    }
