"""Figures of how well models predict: held-out errors, item by item, and recovery."""

import math
from typing import Any

import numpy as np

from contextmodel.analysis.comparison import Comparison
from contextmodel.analysis.model_recovery import ModelRecovery
from contextmodel.analysis.simulation import Recovery
from contextmodel.analysis.validation import Validation
from contextmodel.plots import style
from contextmodel.plots.panels import side_by_side
from contextmodel.plots.style import Figure, numbers, plain
from contextmodel.studies.study import Study

_MOST_CELLS, _MOST_CONDITIONS = 400, 12


def errors(result: Validation) -> Figure:
    heights = result.table[result.measure]
    baseline = "Constant prediction" if result.left_out == "items" else "Mean of the others"
    names = [f"Fitted {result.left_out}", f"Held-out {result.left_out}", baseline]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": numbers(heights),
        "y": [0, 1, 2],
        "text": [f"{height:.3g}" for height in heights],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "marker": {"color": [style.MUTED, style.ACCENT, style.MUTED], "cornerradius": 3},
        "width": 0.55,
    }
    longest = max((height for height in heights if math.isfinite(height)), default=1)
    drawn = style.figure(
        [bars],
        left=style.room_for(names),
        height=170,
        xaxis=style.axis(f"{result.measure} (lower is better)", range=[0, 1.15 * longest]),
        yaxis=style.named_axis(names, range=[2.5, -0.5]),
    )
    return style.marked(drawn, result.fit.problem.simulated)


def item_by_item(result: Comparison) -> Figure:
    """People's responses beside each model's held-out predictions."""
    models = [*result.problem.models.items()][:_MOST_CONDITIONS]
    figures = {
        name: _item_by_item(result, number, one.study) for number, (name, one) in enumerate(models)
    }
    return side_by_side(figures, height=220, across=1)


def _item_by_item(result: Comparison, condition: int, study: Study) -> Figure:
    observed = study.observed
    cells, title = np.argwhere(observed.scored), ""
    if len(cells) > _MOST_CELLS:
        rows = np.flatnonzero(observed.scored.any(axis=1))
        cells = np.column_stack([rows, np.nanargmax(observed.values[rows], axis=1)])
        title = "Each item, in its highest category"
    one = len(set(cells[:, 1])) == 1
    items, columns = study.items, study.columns
    names = [items[row] + ("" if one else f" · {columns[column]}") for row, column in cells]
    title = f"Item, in category {plain(columns[cells[0, 1]])}" if one else title
    hover, where = list(map(plain, names)), tuple(cells.T)
    places, size = np.arange(len(cells)), 9 if len(cells) < 60 else 5
    people = style.points(
        places,
        observed.values[where],
        hover,
        name="Simulated participants" if study.simulated else "Participants",
        marker={
            "symbol": "line-ew-open",
            "size": 2.4 * size,
            "color": style.INK,
            "line": {"width": 2.5},
        },
    )
    if (errors := study.answered[0].errors) is not None:
        people["name"] += " ± standard error"
        people["error_y"] = {
            "array": numbers(errors[where]),
            "color": style.INK,
            "thickness": 1,
            "width": 0,
        }
    offsets = np.linspace(-0.17, 0.17, len(result.validations))
    models = [
        style.points(
            places + offsets[number],
            validation.predicted[condition][where],
            hover,
            name=plain(name),
            marker={
                "symbol": style.SYMBOLS[number % len(style.SYMBOLS)],
                "color": style.SERIES[number % len(style.SERIES)],
                "size": size - 1,
            },
        )
        for number, (name, validation) in enumerate(result.validations.items())
    ]
    return style.figure(
        [people, *models],
        top=30,
        showlegend=True,
        legend={"orientation": "h", "x": 0, **style.AT_THE_TOP},
        xaxis=style.named_axis(names, title=title, automargin=True),
        yaxis=style.axis(style.response_name(study).capitalize(), range=style.padded(*study.units)),
    )


def recovery(result: Recovery) -> Figure:
    """A panel for each parameter: fitted against true."""
    names = list(result.true)
    across = min(len(names), 4)
    down = math.ceil(len(names) / across)
    traces: list[Figure] = []
    axes: dict[str, Any] = {}
    for number, name in enumerate(names):
        true, fitted, suffix = result.true[name], result.fitted[name], number + 1 if number else ""
        ends = [min(true.min(), fitted.min()), max(true.max(), fitted.max())]
        panel = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
        marker = {"color": style.ACCENT, "size": 6, "opacity": 0.75}
        traces += [
            style.line(ends, ends, dash="dot") | panel,
            style.points(true, fitted, marker=marker) | panel,
        ]
        axes[f"xaxis{suffix}"] = style.axis(f"true {plain(name)}", range=style.padded(*ends))
        axes[f"yaxis{suffix}"] = style.axis(
            "" if number % across else "fitted", range=style.padded(*ends)
        )
    grid = {"rows": down, "columns": across, "pattern": "independent", "ygap": 0.3}
    return style.marked(style.figure(traces, grid=grid, height=40 + 260 * down, **axes), True)


def model_recovery(result: ModelRecovery) -> Figure:
    """The share of each true model's runs that got each verdict."""
    table = result.table
    shares = table.div(table.sum(axis=1), axis=0).to_numpy()
    cells = {
        "type": "heatmap",
        "z": numbers(shares),
        "zmin": 0,
        "zmax": 1,
        "colorscale": style.UNDER_NUMBERS,
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "texttemplate": "%{z:.0%}",
        "hoverinfo": "skip",
    }
    truths = list(table.index)
    drawn = style.figure(
        [cells],
        left=style.room_for(truths) + 24,
        height=110 + 60 * len(truths),
        xaxis=style.named_axis(list(table.columns), title="Verdict"),
        yaxis=style.named_axis(truths, title="Simulated from", range=[len(truths) - 0.5, -0.5]),
    )
    return style.marked(drawn, True)
