"""Figures of how far to trust a setting: tipping points, the landscape and intervals."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from contextmodel.analysis.bootstrap import Bootstrap
from contextmodel.analysis.landscape import Landscape
from contextmodel.analysis.tipping import in_words
from contextmodel.models.model import Model
from contextmodel.plots import style
from contextmodel.plots.style import Figure, numbers, plain


def _by_parameter(
    traces: list[Figure], names: list[str], title: str, limits: list[float]
) -> Figure:
    rows = style.named_axis(names, range=[len(names) - 0.5, -0.5], showgrid=True)
    return style.figure(
        traces,
        left=style.room_for(names),
        height=min(700, 70 + 28 * len(names)),
        xaxis=style.axis(title, range=limits, showgrid=False),
        yaxis=rows,
    )


def _reach(model: Model | None, values: Mapping[str, float]) -> tuple[dict[str, float], str]:
    """What each parameter is divided by to share one axis from 0 to 1, and the axis's title."""
    reach = {
        name: max(
            1.0,
            abs(value)
            if model is None
            else model.declaration[
                name.rpartition(": ")[2] if name not in model.declaration.names else name
            ].span_with(value)[1],
        )
        for name, value in values.items()
    }
    scaled = [f"{plain(name)} ÷ {size:.3g}" for name, size in reach.items() if size != 1]
    return reach, "Value" + (f" ({', '.join(scaled)})" if scaled else "")


def tipping(table: pd.DataFrame, model: Model | None = None) -> Figure:
    """A tick for each tipping point; with the model, also a dot at each present value."""
    present = (
        {p.name: model.values[p.name] for p in model.declaration if not p.inert} if model else {}
    )
    reach, title = _reach(
        model, present or table.groupby("parameter", sort=False)["value"].max().to_dict()
    )
    names = list(reach)
    ticks = style.points(
        table["value"] / table["parameter"].map(reach).astype(float),
        [names.index(name) for name in table["parameter"]],
        [plain(in_words(row), 200) for row in table.itertuples()],
        marker={"symbol": "line-ns-open", "size": 14, "color": style.SECOND, "line": {"width": 2}},
    )
    here = style.points(
        [value / reach[name] for name, value in present.items()],
        range(len(present)),
        [f"now {value:.3g}" for value in present.values()],
        marker={"size": 9, "color": style.ACCENT},
    )
    lowest = min([0.0, *ticks["x"], *here["x"]])
    return _by_parameter([here, ticks], names, title, style.padded(lowest, 1, 0.02))


def landscape(result: Landscape, model: Model | None = None) -> Figure:
    """Darker is better. The ring is at `model`'s values."""
    table, values = result.table, (model or result.problem.first).values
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
    drawn = style.figure(
        [surface, style.points([values[result.x]], [values[result.y]], marker=dot)],
        xaxis=style.axis(x, range=surface["x"][:: len(table) - 1]),
        yaxis=style.axis(y, range=surface["y"][:: len(table) - 1]),
    )
    return style.marked(drawn, result.problem.simulated)


def intervals(result: Bootstrap) -> Figure:
    table, model = result.table, result.fit.problem.first
    reach, title = _reach(model, table[["value", "high"]].max(axis=1).to_dict())
    value, low, high = (
        table[column].to_numpy() / [*reach.values()] for column in ("value", "low", "high")
    )
    rows = np.arange(len(table))
    gaps = np.full(len(table), np.nan)
    bars = style.line(
        np.column_stack([low, high, gaps]).ravel(), np.repeat(rows, 3), style.ACCENT, 3
    )
    hover = [f"{row.value:.3g} ({row.low:.3g} to {row.high:.3g})" for row in table.itertuples()]
    dots = style.points(value, rows, hover, marker={"size": 10, "color": style.ACCENT})
    limits = style.padded(min(0.0, low.min()), 1, 0.02)
    drawn = _by_parameter([bars, dots], list(table.index), title, limits)
    drawn["layout"]["height"] += 16
    return style.marked(drawn, result.fit.problem.simulated)
