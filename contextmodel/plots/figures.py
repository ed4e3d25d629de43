"""`plot`: the figure for a model or for any result."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
lazy import plotly.graph_objects as go  # the app draws without it

from contextmodel.analysis.bootstrap import Bootstrap
from contextmodel.analysis.comparison import Comparison
from contextmodel.analysis.fitting import Fit
from contextmodel.analysis.individuals import ByParticipant
from contextmodel.analysis.landscape import Landscape
from contextmodel.analysis.learners import LearnerComparison
from contextmodel.analysis.model_recovery import ModelRecovery
from contextmodel.analysis.problem import Problem
from contextmodel.analysis.simulation import Recovery
from contextmodel.analysis.tipping import COLUMNS
from contextmodel.analysis.validation import Validation
from contextmodel.classroom.pictures import looks_of
from contextmodel.models.learning.training import train
from contextmodel.models.model import Model
from contextmodel.models.predicting import all_memberships, check_learns
from contextmodel.plots import curves, people, prediction, robustness
from contextmodel.plots.heatmap import VIEWS, heatmap
from contextmodel.plots.panels import side_by_side
from contextmodel.plots.pictured import standing_alone
from contextmodel.plots.scatter import scatter
from contextmodel.plots.space import has_space, space, surface_model
from contextmodel.plots.style import Figure
from contextmodel.studies.errors import InputError
from contextmodel.studies.wording import listing

_MOST_PANELS = 24


def plot(result: object, kind: str | None = None, *, labels: bool = False) -> go.Figure:
    """A plotly figure. Each condition gets a panel.

    result: a model, a fit, a dict of models by condition, or the result of any other analysis.
    kind: for the first three, "scatter" (the default where there are responses), "heatmap",
        "participants", "difference", "space", or a learner's "curves" (the default where
        those are the responses).
    labels: whether the scatter names its items.
    """
    drawn = whole_figure(result, kind=kind, labels=labels)
    config = {"template": "none", "modebar": {"remove": ["sendChartToCloud", "select", "lasso"]}}
    return go.Figure(drawn["data"], drawn["layout"] | config)


def whole_figure(result: object, present: Model | None = None, **how: Any) -> Figure:
    """With its pictures in it, for use outside the app."""
    drawn = figure_of(result, present, **how)
    studies = Problem.of(result).studies if drawn["layout"].get("images") else []
    return standing_alone(
        drawn, {k: url for one in studies for k, url in looks_of(one).sources.items()}
    )


def figure_of(
    result: object, present: Model | None = None, kind: str | None = None, labels: bool = False
) -> Figure:
    """Each result's figure, for the library, the app and the report. It marks `present` values."""
    match result:
        case Model() | Fit() | Problem() | Mapping():
            problem = Problem.of(result)
            models = [*problem.models.items()]
            of_curves = problem.studies[0].has_curves and problem.first.learns
            if kind == "curves" or (of_curves and kind in (None, "scatter")):
                return _of_training(problem, kind)
            if len(models) > _MOST_PANELS:
                raise InputError(
                    f"There are {len(models)} conditions, too many for one figure. "
                    "Plot one, with study.condition(...)."
                )
            return side_by_side(
                {
                    name: _of_model(one, kind, labels, [other for _, other in models])
                    for name, one in models
                }
            )
        case pd.DataFrame() if list(result.columns[: len(COLUMNS)]) == COLUMNS:
            return robustness.tipping(result, present)
        case pd.DataFrame() if result.index.name == "participant" and "r" in result:
            return people.fitted_values(result)
        case Landscape():
            return robustness.landscape(result, present)
        case Bootstrap():
            return robustness.intervals(result)
        case Validation():
            return prediction.errors(result)
        case Comparison():
            return prediction.item_by_item(result)
        case LearnerComparison():
            return curves.held_out_curves(result)
        case ByParticipant():
            return people.leads(result)
        case Recovery():
            return prediction.recovery(result)
        case ModelRecovery():
            return prediction.model_recovery(result)
    raise TypeError("plot takes a model, or the result of an analysis.")


def _of_training(problem: Problem, kind: str | None) -> Figure:
    models = problem.models
    for model in models.values():
        check_learns(model)
    runs = zip(models, train(list(models.values())), strict=True)
    own, who = {name: run.errors for name, run in runs}, curves.whose(problem.studies[0])
    theirs = curves.peoples_curves({name: model.study for name, model in models.items()})
    if kind == "scatter":
        problem.studies[0].observed  # noqa: B018 - it says so if there are no responses
        drawn = curves.curve_scatter(own, theirs, who)
        return drawn | {"layout": drawn["layout"] | {"width": 480, "height": 470}}
    return curves.curves(own, {who: theirs} if theirs else {})


def _of_model(model: Model, kind: str | None, labels: bool, fellows: Sequence[Model]) -> Figure:
    study = model.study
    of_items = study.answers and not study.has_curves
    kind = kind or ("scatter" if of_items else "heatmap")
    kinds = ["heatmap"] if study.has_curves else ["scatter", "heatmap", *VIEWS[1:]]
    kinds += ["space"] * has_space(model) + ["curves"] * model.learns
    if kind not in kinds:
        raise InputError(f'This study has no plot "{kind}". Use {listing(kinds, "or")}.')
    if kind == "space":
        every = [label for one in fellows for label in one.study.design.spelled_labels]
        return space(study, surface_model(model), labels=every)
    if kind == "scatter":
        drawn = scatter(study, all_memberships(model), labels=labels)
        drawn["layout"] |= {"width": 480, "height": 470} if len(fellows) == 1 else {}
        return drawn
    return heatmap(study, all_memberships(model), "model" if kind == "heatmap" else kind)
