"""Leave-one-item-out cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from contextmodel.analysis.fitting import Fit, fit
from contextmodel.analysis.losses import choose_loss
from contextmodel.analysis.objective import Objective
from contextmodel.analysis.results import Result
from contextmodel.analysis.search import search_each, starting_points
from contextmodel.analysis.space import Names, Space, held_names
from contextmodel.analysis.tasks import Progress, run_batches
from contextmodel.models import scoring
from contextmodel.models.model import Model, as_model
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import StudyError
from contextmodel.studies.responses import Observed
from contextmodel.studies.wording import listing


@dataclass(frozen=True, repr=False, eq=False)
class Validation(Result):
    """How well a model predicts items that it was not fitted to."""

    fit: Fit  # to all items
    predicted: Matrix  # each item's row, from a fit to the others
    baseline: Matrix  # the same from a constant prediction

    @property
    def model(self) -> Model:
        return self.fit.model

    @property
    def measure(self) -> str:
        """The error by which predictions are judged."""
        return "rmse" if self.model.study.observed.counts is None else "nll"

    def _score(self, predicted: Matrix) -> scoring.Score:
        study = self.model.study
        return scoring.score([(predicted, study.observed)], study.simulated)

    @property
    def in_sample(self) -> scoring.Score:
        return self.fit.score

    @cached_property
    def held_out(self) -> scoring.Score:
        return self._score(self.predicted)

    @cached_property
    def constant(self) -> scoring.Score:
        return self._score(self.baseline)

    @property
    def held(self) -> list[str]:
        """Locked values, which were not validated: they may have been tuned to these items."""
        return held_names(self.model, self.fit.free)

    @property
    def predictions(self) -> pd.DataFrame:
        study = self.model.study
        columns = study.columns[: self.predicted.shape[1]]
        return pd.DataFrame(self.predicted, pd.Index(study.items, name="item"), columns)

    def item_errors(self, predicted: Matrix) -> Matrix:
        """Each answered item's part in the pooled error: its `nll`, or its summed squares."""
        observed = self.model.study.observed
        if self.measure == "nll":
            errors = scoring.item_nll(predicted, observed)
        else:
            errors = (np.where(observed.scored, predicted - observed.values, 0) ** 2).sum(axis=1)
        return errors[observed.scored.any(axis=1)]

    @property
    def table(self) -> pd.DataFrame:
        scores = {"in sample": self.in_sample, "held out": self.held_out, "constant": self.constant}
        measures = list(dict.fromkeys([self.measure, "rmse", "mean_abs", "max_abs"]))
        rows = [[getattr(score, name) for name in measures] for score in scores.values()]
        table = pd.DataFrame(rows, pd.Index(scores, name="prediction"), measures)
        return self.model.study.marked(table)

    @property
    def summary(self) -> list[str]:
        inside, outside, constant = self.table[self.measure]
        verdict = "beats" if outside < constant else "does not beat"
        lines = [
            f"On items left out of the fit, {self.measure} is {outside:.3g}, against {inside:.3g} "
            f"on fitted items. That {verdict} a constant prediction ({constant:.3g})."
        ]
        if self.held:
            lines.append(f"Locked values were not validated: {listing(self.held)}.")
        return [*lines, self.model.study.provenance]


def cross_validate(
    model: Model,
    *,
    loss: str | None = None,
    free: Names | None = None,
    starts: int = 8,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = True,
) -> Validation:
    """Predict each item from a fit to the others.

    The fits start from the declared defaults, not the model's values, which may know the answer.
    """
    model = as_model(model)
    observed, loss = model.study.observed, choose_loss(model.study, loss)
    items = np.flatnonzero(observed.scored.any(axis=1))
    if len(items) < 2:
        raise StudyError("Cross-validation needs responses to two items or more.")
    bare = model.against(model.study.changed(answers=None))
    space = Space([bare], free)
    points = starting_points(space, space.defaults(), starts, seed)
    objective = Objective(space, [observed], loss)
    work, at_once = (
        partial(_predict_left_out, objective, points),
        -(-objective.problems_at_once // len(points)),
    )
    predicted, baseline = np.full((2, *observed.values.shape), np.nan)
    predicted[items] = run_batches(
        work, items.tolist(), at_once, n_jobs, progress, "Cross-validating"
    )
    baseline[items] = [_constant(observed.without(item)) for item in items.tolist()]
    whole = fit(model, loss=loss, free=free, starts=starts, seed=seed, progress=False)
    return Validation(whole, predicted, baseline)


def _predict_left_out(
    objective: Objective, starts: list[Matrix], items: Sequence[int]
) -> list[Matrix]:
    space, observed = objective.space, objective.conditions[0].observed
    found = search_each(objective, [observed.without(item) for item in items], starts)
    grids = (space.models[0].grid(space.split(space.decode(x))[0]) for x in found)
    return [scoring.expected(grid, observed)[item] for grid, item in zip(grids, items, strict=True)]


def _constant(observed: Observed) -> Matrix:
    """The mean rating; or each category's share of the choices."""
    if observed.kind == "rating":
        return np.full(observed.values.shape[1], np.nanmean(observed.values))
    if observed.counts is None:
        return np.nanmean(observed.values, axis=0)
    # Half a response for a category never chosen keeps the likelihood finite.
    totals = observed.counts.sum(axis=0)
    totals = np.where(totals > 0, totals, 0.5)
    return totals / totals.sum()
