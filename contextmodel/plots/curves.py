"""Learning curves: people's and a model's, and the one against the other."""

import math
from collections.abc import Iterable, Mapping
from itertools import cycle

import numpy as np

from contextmodel.analysis.learners import LearnerComparison
from contextmodel.plots import style
from contextmodel.plots.panels import side_by_side
from contextmodel.plots.style import Figure, plain
from contextmodel.studies.design import Matrix
from contextmodel.studies.study import Study

ByCondition = Mapping[str, Matrix]  # each one's error in each block; NaN where there is none

MODEL = "Model"
_MOST_NAMED = 12


def peoples_curves(studies: Mapping[str, Study]) -> dict[str, Matrix]:
    answered = {name: one for name, one in studies.items() if one.answers and one.has_curves}
    return {name: one.observed.values[:, 0] for name, one in answered.items()}


def whose(study: Study) -> str:
    return "Simulated participants" if study.simulated else "Participants"


def ceiling_of(curves: Iterable[Matrix]) -> float:
    """The top of an axis of errors. It moves in large steps, so that a drag rarely moves it."""
    highest = max((np.nan_to_num(curve).max() for curve in curves), default=0)
    return 0.6 if highest <= 0.6 else 1.0


def curves(
    model: ByCondition, people: Mapping[str, ByCondition], shown: str = "", now: float | None = None
) -> Figure:
    """A panel for each group of `people`, and one for the model. One condition needs only one.

    The condition `shown` stands out, and a line marks the block that is `now`.
    """
    groups = {**people, MODEL: model}
    top = ceiling_of(curve for group in groups.values() for curve in group.values())
    blocks = max(len(curve) for group in groups.values() for curve in group.values())
    if len(model) == 1:
        ((name, own),) = model.items()
        colours = zip(people.items(), [style.SECOND, style.MUTED], strict=False)
        traces = [_curve(one[name], who, colour) for (who, one), colour in colours if name in one]
        return _panel([*traces, _curve(own, MODEL, style.ACCENT, True)], blocks, top, now)
    panels = {}
    for title, group in groups.items():
        traces = [
            _curve(group[name], name, colour, title == MODEL, place, 3 if name == shown else 1.6)
            for place, (name, colour) in enumerate(zip(model, cycle(style.SERIES)))
            if name in group
        ]
        panels[title] = _panel(traces, blocks, top, now)
    drawn = side_by_side(panels, across=3)
    # The model has every condition, so its panel gives the legend.
    for trace in drawn["data"]:
        trace["showlegend"] = trace.get("meta") == "moving" and "name" in trace
    layout = drawn["layout"]
    for number in range(2, len(panels) + 1):
        layout[f"yaxis{number}"]["showticklabels"] = False
    layout["grid"]["xgap"], layout["margin"]["t"] = 0.06, 44
    layout["legend"] |= {
        "itemwidth": 30,
        "font": {"size": 11},
        "x": 0.5,
        "xanchor": "center",
        "xref": "container",
    }
    layout["showlegend"] = len(model) <= _MOST_NAMED
    del layout["height"]
    return drawn


def _curve(
    errors: Matrix, name: str, colour: str, moves: bool = False, place: int = 0, width: float = 2
) -> Figure:
    blocks = np.arange(1, len(errors) + 1)
    trace: Figure = style.line(blocks, errors, colour, width)
    trace |= {"name": plain(name), "showlegend": True}
    trace["line"]["simplify"] = False
    trace["customdata"] = [[place, block] for block in blocks.tolist()]
    trace |= {"hoverinfo": "all", "hovertemplate": "block %{x}: %{y:.3f}"}
    if moves and len(errors) > 1:
        return trace | {"meta": "moving"}
    return trace | {"mode": "lines+markers", "marker": {"size": width + 2.5, "color": colour}}


def _panel(traces: list[Figure], blocks: int, top: float, now: float | None) -> Figure:
    if now is not None:
        traces = [style.line([now, now], [0, top], dash="dot") | {"meta": "moving"}, *traces]
    step = next(one for one in (1, 2, 4, 5, 10, 20, 50, 100, 200, 250) if blocks <= 5 * one)
    return style.figure(
        traces or [style.points([], [])],
        left=48,
        top=26,
        bottom=40,
        showlegend=True,
        xaxis=style.axis("Block", range=[0.5, blocks + 0.5], dtick=step, showgrid=False),
        yaxis=style.axis("Share of errors", range=style.padded(0, top, 0.02), dtick=0.2),
    )


def curve_scatter(model: ByCondition, people: ByCondition, whose: str) -> Figure:
    """A point for each block of each condition."""
    top = ceiling_of([*model.values(), *people.values()])
    traces = [style.line([0, top], [0, top], dash="dot")]
    looks = zip(model, cycle(style.SERIES), cycle(style.SYMBOLS))
    for place, (name, colour, symbol) in enumerate(looks):
        if name in people:
            rows = np.flatnonzero(~np.isnan(people[name])).tolist()
            hover = [f"{plain(name)}{', ' * bool(name)}block {row + 1}" for row in rows]
            marker = {"color": colour, "symbol": symbol, "size": 7, "opacity": 0.85}
            trace = style.points(model[name][rows], people[name][rows], hover, marker=marker)
            blocks = [[place, row + 1] for row in rows]
            traces.append(trace | {"name": plain(name), "customdata": blocks})
    limits, named = style.padded(0, top), 1 < len(model) <= _MOST_NAMED
    return style.figure(
        traces,
        showlegend=named,
        top=26 if named else 8,
        xaxis=style.axis("Model’s error", range=limits, dtick=0.2),
        yaxis=style.axis(f"{whose}’ error", range=limits, dtick=0.2),
    )


def held_out_curves(result: LearnerComparison) -> Figure:
    """In each condition, people's curve and each learner's prediction of it from the others."""
    studies = {name: model.study for name, model in result.problem.models.items()}
    people, panels = peoples_curves(studies), {}
    predictions = {name: one.predicted for name, one in result.validations.items()}
    top = ceiling_of([*people.values(), *(one for each in predictions.values() for one in each)])
    for place, (condition, study) in enumerate([*studies.items()][:_MOST_NAMED]):
        colours = zip(predictions.items(), cycle(style.SERIES))
        traces = [_curve(each[place][:, 0], name, colour, True) for (name, each), colour in colours]
        theirs = _curve(people[condition], whose(study), style.INK, width=3) | {"mode": "markers"}
        panels[condition] = _panel([*traces, theirs], len(people[condition]), top, None)
    drawn = side_by_side(panels, height=230, across=min(math.ceil(len(panels) / 2), 4))
    drawn["layout"]["grid"] |= {"xgap": 0.12, "ygap": 0.36}
    return style.marked(drawn, result.problem.simulated)
