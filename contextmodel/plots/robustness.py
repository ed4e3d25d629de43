"""Figures of how far to trust a setting: tipping points, the landscape and intervals."""

import numpy as np
import pandas as pd

from contextmodel.analysis.bootstrap import Bootstrap
from contextmodel.analysis.landscape import Landscape
from contextmodel.analysis.tipping import in_words
from contextmodel.models.model import Model
from contextmodel.plots import panels, style
from contextmodel.plots.style import Figure, numbers, plain


def tipping(table: pd.DataFrame, model: Model | None = None) -> Figure:
    """A tick for each tipping point; with the model, also a dot at each present value."""
    live = [p for p in model.declaration if not p.inert] if model else []
    present = {p.name: float(model.values[p.name]) for p in live if model}
    ranges = {
        str(name): (one.min(), one.max())
        for name, one in table.groupby("parameter", sort=False)["value"]
    }
    spans = {p.name: p.span_with(present[p.name]) for p in live}
    groups = panels.by_range(spans | {n: r for n, r in ranges.items() if n not in spans})
    traces = []
    tick = {"symbol": "line-ns-open", "size": 14, "color": style.SECOND, "line": {"width": 2}}
    for group in groups:
        own = table[table["parameter"].isin(group.names)]
        here = [n for n in group.names if n in present]
        dots = style.points(
            [present[name] for name in here],
            list(map(group.names.index, here)),
            [f"now {present[name]:.3g}" for name in here],
            marker={"size": 9, "color": style.ACCENT},
        )
        hover = [plain(in_words(row), 200) for row in own.itertuples()]
        rows = list(map(group.names.index, own["parameter"]))
        traces.append([dots, style.points(own["value"], rows, hover, marker=tick)])
    return panels.in_rows(groups, traces)


def landscape(result: Landscape, model: Model | None = None) -> Figure:
    """Darker is better. The dot is at `model`'s values, unless each condition has its own."""
    table, values = result.table, (model or result.problem.leading).values
    heights = table.to_numpy()
    finite, high_is_good = heights[np.isfinite(heights)], result.measure == "r"
    # The worst corners would use up the scale and flatten the part that matters.
    shares = (0.15, 1.0) if high_is_good else (0.0, 0.85)
    low, high = np.quantile(finite, shares) if len(finite) else (0.0, 1.0)
    x, y = plain(result.x), plain(result.y)
    surface = {
        "type": "heatmap",
        "x": table.columns.tolist(),
        "y": table.index.tolist(),
        "z": numbers(heights, 5),
        "zmin": float(low),
        "zmax": float(high),
        "colorscale": style.SEQUENTIAL,
        "reversescale": not high_is_good,
        "colorbar": style.colour_bar(result.measure),
        "hovertemplate": f"{result.measure} = %{{z:.3f}} at %{{x:.3g}}, %{{y:.3g}}<extra></extra>",
    }
    dot = {"size": 12, "color": style.SECOND, "line": {"color": style.PAPER, "width": 2}}
    here = style.points([values[result.x]], [values[result.y]], marker=dot)
    drawn = style.figure(
        [surface, here] if model or result.problem.has_one_setting else [surface],
        xaxis=style.axis(x, range=surface["x"][:: len(table) - 1]),
        yaxis=style.axis(y, range=surface["y"][:: len(table) - 1]),
    )
    return style.marked(drawn, result.problem.simulated)


def intervals(result: Bootstrap) -> Figure:
    table = result.table
    groups = panels.by_range({str(n): (row["low"], row["high"]) for n, row in table.iterrows()})
    traces = []
    for group in groups:
        own, rows = table.loc[group.names], np.arange(len(group.names))
        ends = own[["low", "high"]].assign(gap=np.nan).to_numpy().ravel()
        hover = [f"{row.value:.3g} ({row.low:.3g} to {row.high:.3g})" for row in own.itertuples()]
        dots = style.points(own["value"], rows, hover, marker={"size": 10, "color": style.ACCENT})
        traces.append([style.line(ends, np.repeat(rows, 3), style.ACCENT, 3), dots])
    drawn = panels.in_rows(groups, traces)
    drawn["layout"]["height"] += 16
    return style.marked(drawn, result.fit.problem.simulated)
