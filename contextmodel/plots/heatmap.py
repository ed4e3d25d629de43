"""The membership heatmap: the model, the participants, or their difference."""

from typing import Any

import numpy as np

from contextmodel.models import scoring
from contextmodel.models.designation import leaders
from contextmodel.plots import style
from contextmodel.plots.style import Figure, numbers, plain
from contextmodel.studies.design import Matrix
from contextmodel.studies.study import Study

Cell = tuple[int, int]
VIEWS = ("model", "participants", "difference")


def is_labelled(study: Study) -> bool:
    """Whether there is room for a number in every cell."""
    return len(study.items) <= 24 and len(study.columns) <= 10


def heatmap(
    study: Study, grid: Matrix, view: str = "model", selected: Cell | None = None
) -> Figure:
    """`grid` holds the model's memberships. The other two views are in the responses' units."""
    values, (low, high) = grid, (0.0, 1.0)
    if view != "model":
        values, (low, high) = study.observed.values, study.units
    if view == "difference":
        values = scoring.expected(grid, study.observed) - values
        low, high = (low - high) / 2, (high - low) / 2
    scale = style.DIVERGING if view == "difference" else style.SEQUENTIAL
    columns = study.columns[: values.shape[1]]
    if is_labelled(study):
        traces = _cells(study, values, view, (low, high), scale, selected)
    else:
        traces = _image(study, values, (low, high), scale, selected)
    slanted = max(map(len, columns[:40])) * len(columns) > 42
    drawn = style.figure(
        traces,
        left=style.room_for(study.items),
        top=round(0.75 * style.room_for(columns)) + 10 if slanted else 26,
        bottom=4,
        barmode="overlay",
        xaxis=style.named_axis(columns, 30, side="top", tickangle=-45 if slanted else 0),
        yaxis=style.named_axis(study.items, 24 if is_labelled(study) else 16,
                               range=[len(study.items) - 0.5, -0.5]),
    )  # fmt: skip
    return style.marked(drawn, study.simulated and view != "model")


def _cells(
    study: Study,
    values: Matrix,
    view: str,
    limits: tuple[float, float],
    scale: Any,
    selected: Cell | None,
) -> list[Figure]:
    """Cells are bars, not an image, so that they are painted in the same frame as their numbers."""
    rows, columns = (places.ravel() for places in np.indices(values.shape))
    flat, (low, high) = values.ravel(), limits
    level = (flat - low) / (high - low)
    strong = np.abs(level - 0.5) > 0.36 if view == "difference" else level > 0.57
    leading = np.zeros(values.shape, bool)
    if view != "difference":
        singles = len(study.categories)
        leading[:, :singles] = leaders(values[:, :singles])
    chosen = rows * values.shape[1] + columns == (
        selected[0] * values.shape[1] + selected[1]
        if selected and selected[1] < values.shape[1]
        else -1
    )
    places = 2 if high - low < 5 else 1
    sign = "+" if view == "difference" else ""
    texts = ["–" if v != v else f"{v:{sign}z.{places}f}".replace("-", "−") for v in flat.tolist()]
    missing = "undefined" if view == "model" else "no response"
    names = [
        f"{plain(item)} in {plain(column)}"
        for item in study.items
        for column in study.columns[: values.shape[1]]
    ]
    tied = np.repeat(leading.sum(axis=1) > 1, values.shape[1])
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": rows.tolist(),
        "x": [0.96] * len(flat),
        "base": numbers(columns - 0.48),
        "width": 0.92 if len(study.items) < 10 else 0.86,
        "customdata": np.column_stack([rows, columns]).tolist(),
        "hoverinfo": "text",
        "hovertext": [name if v == v else f"{name}: {missing}" for name, v in zip(names, flat, strict=True)],
        "cliponaxis": False,
        "marker": {
            "color": numbers(np.where(np.isnan(flat), max(low, 0) if view == "difference" else low, flat)),
            "colorscale": scale,
            "cmin": low,
            "cmax": high,
            "cornerradius": 4,
            "line": {"color": style.SECOND, "width": (2.5 * chosen).tolist()},
        },
    }  # fmt: skip
    labels = style.points(
        columns,
        rows,
        mode="text",
        text=[
            f"{'=' if tie else '▸'} {text}" if leads else text
            for text, leads, tie in zip(texts, leading.ravel(), tied, strict=True)
        ],
        textfont={
            "color": np.where(strong, style.PAPER, style.INK).tolist(),
            "weight": np.where(leading.ravel(), 700, 400).tolist(),
            "size": 13 if len(study.items) < 10 and values.shape[1] < 8 else 12,
        },
    )
    return [bars, labels]


def _image(
    study: Study, values: Matrix, limits: tuple[float, float], scale: Any, selected: Cell | None
) -> list[Figure]:
    image = {
        "type": "heatmap",
        "z": numbers(values, 3),
        "zmin": limits[0],
        "zmax": limits[1],
        "colorscale": scale,
        "colorbar": style.colour_bar(),
        "hovertemplate": "%{z}<extra>Click for its name and working</extra>",
    }
    return [image, style.ring([selected[1]], [selected[0]], 11)] if selected else [image]
