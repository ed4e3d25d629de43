"""`plot`: the figure for a model or for any result."""

from typing import TYPE_CHECKING

import pandas as pd

from contextmodel.analysis.bootstrap import Bootstrap
from contextmodel.analysis.comparison import Comparison
from contextmodel.analysis.fitting import Fit
from contextmodel.analysis.landscape import Landscape
from contextmodel.analysis.simulation import Recovery
from contextmodel.analysis.tipping import COLUMNS
from contextmodel.analysis.validation import Validation
from contextmodel.models.model import Model
from contextmodel.models.predicting import all_memberships
from contextmodel.plots import prediction, robustness
from contextmodel.plots.heatmap import VIEWS, heatmap
from contextmodel.plots.scatter import scatter
from contextmodel.plots.space import has_space, space, surface_model
from contextmodel.plots.style import Figure
from contextmodel.studies.errors import InputError
from contextmodel.studies.wording import listing

if TYPE_CHECKING:
    import plotly.graph_objects as go


def plot(result: object, kind: str | None = None) -> "go.Figure":
    """A plotly figure.

    result: a model, a fit, tipping points or the result of any other analysis.
    kind: for a model or a fit, "scatter" (the default where there are responses), "heatmap",
        "participants", "difference" or "space".
    """
    import plotly.graph_objects as go  # the app draws without it

    drawn = figure_of(result, kind=kind)
    config = {"template": "none", "modebar": {"remove": ["sendChartToCloud", "select", "lasso"]}}
    return go.Figure(drawn["data"], drawn["layout"] | config)


def figure_of(result: object, present: Model | None = None, kind: str | None = None) -> Figure:
    """Each result's figure, for the library, the app and the report. It marks `present` values."""
    match result:
        case Model():
            return _of_model(result, kind)
        case Fit() if isinstance(result.model, Model):
            return _of_model(result.model, kind)
        case pd.DataFrame() if list(result.columns[: len(COLUMNS)]) == COLUMNS:
            return robustness.tipping(result, present)
        case Landscape():
            return robustness.landscape(result, present)
        case Bootstrap():
            return robustness.intervals(result)
        case Validation():
            return prediction.errors(result)
        case Comparison():
            return prediction.item_by_item(result)
        case Recovery():
            return prediction.recovery(result)
    raise TypeError("plot takes one model, or the result of an analysis of one study.")


def _of_model(model: Model, kind: str | None) -> Figure:
    study = model.study
    kind = kind or ("scatter" if study.answers else "heatmap")
    kinds = ["scatter", "heatmap", *VIEWS[1:], *(["space"] if has_space(study) else [])]
    if kind not in kinds:
        raise InputError(f'This study has no plot "{kind}". Use {listing(kinds, "or")}.')
    if kind == "space":
        return space(study, surface_model(model))
    if kind == "scatter":
        drawn = scatter(study, all_memberships(model))
        drawn["layout"] |= {"width": 480, "height": 470}
        return drawn
    return heatmap(study, all_memberships(model), "model" if kind == "heatmap" else kind)
