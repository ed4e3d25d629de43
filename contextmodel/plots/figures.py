"""`plot`: the figure for a model or for any result."""

import pandas as pd
import plotly.graph_objects as go

from contextmodel.analysis.bootstrap import Bootstrap
from contextmodel.analysis.comparison import Comparison
from contextmodel.analysis.fitting import Fit
from contextmodel.analysis.landscape import Landscape
from contextmodel.analysis.simulation import Recovery
from contextmodel.analysis.tipping import COLUMNS
from contextmodel.analysis.validation import Validation
from contextmodel.models.model import Model
from contextmodel.plots import prediction, robustness
from contextmodel.plots.heatmap import VIEWS, heatmap
from contextmodel.plots.scatter import scatter
from contextmodel.plots.space import has_space, space, surface_model
from contextmodel.plots.style import Figure
from contextmodel.studies.errors import InputError
from contextmodel.studies.wording import listing


def plot(result: object, kind: str | None = None) -> go.Figure:
    """A plotly figure of a model, a fit, tipping points or the result of any other analysis.

    For a model or a fit, `kind` is "scatter" (the default where there are responses), "heatmap",
    "participants", "difference" or "space".
    """
    match result:
        case Model():
            drawn = _of_model(result, kind)
        case Fit() if isinstance(result.model, Model):
            drawn = _of_model(result.model, kind)
        case pd.DataFrame() if list(result.columns) == COLUMNS:
            drawn = robustness.tipping(result)
        case Landscape():
            drawn = robustness.landscape(result)
        case Bootstrap():
            drawn = robustness.intervals(result)
        case Validation():
            drawn = prediction.errors(result)
        case Comparison():
            drawn = prediction.item_by_item(result)
        case Recovery():
            drawn = prediction.recovery(result)
        case _:
            raise TypeError("plot takes one model, or the result of an analysis of one study.")
    config = {"template": "none", "modebar": {"remove": ["sendChartToCloud", "select", "lasso"]}}
    return go.Figure(drawn["data"], drawn["layout"] | config)


def _of_model(model: Model, kind: str | None) -> Figure:
    study = model.study
    kind = kind or ("scatter" if study.answers else "heatmap")
    kinds = ["scatter", "heatmap", *VIEWS[1:], *(["space"] if has_space(study) else [])]
    if kind not in kinds:
        raise InputError(f'This study has no plot "{kind}". Use {listing(kinds, "or")}.')
    if kind == "space":
        return space(study, surface_model(model))
    if kind == "scatter":
        drawn = scatter(study, model.grid())
        drawn["layout"] |= {"width": 480, "height": 470}
        return drawn
    return heatmap(study, model.grid(), "model" if kind == "heatmap" else kind)
