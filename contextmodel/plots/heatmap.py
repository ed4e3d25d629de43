"""The membership heatmap: the model, the participants, or their difference."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from contextmodel.classroom.pictures import looks_of
from contextmodel.models.designation import leaders
from contextmodel.plots import style
from contextmodel.plots.pictured import image, on_hover
from contextmodel.plots.style import Figure, numbers, plain
from contextmodel.studies.design import Matrix, was_trained
from contextmodel.studies.study import Study

Cell = tuple[int, int]
VIEWS = ("model", "participants", "difference")


@dataclass(frozen=True)
class _Shading:
    values: Matrix
    low: float
    high: float
    signed: bool = False

    @property
    def scale(self) -> list[Any]:
        return style.DIVERGING if self.signed else style.UNDER_NUMBERS


def is_labelled(study: Study) -> bool:
    """Whether there is room for a number in every cell."""
    return len(study.items) <= 24 and len(study.columns) <= 10


def cell_names(study: Study, cells: Iterable[Sequence[int]]) -> list[str]:
    items, columns = study.items, study.columns
    return [f"{plain(items[row])} in {plain(columns[column])}" for row, column in cells]


def caption(study: Study, view: str) -> str:
    marks = " ▸ marks the highest category, = a tie." * is_labelled(study)
    marks += " • was trained." * bool(marks and _trained(study).any())
    return {
        "model": f"The model’s memberships.{marks}",
        "participants": f"{'Mean ratings' if study.rated else 'Shares of the choices'}.{marks}",
        "difference": "Model minus participants: blue is too high, orange too low.",
    }[view]


def heatmap(
    study: Study, grid: Matrix, view: str = "model", selected: Cell | None = None
) -> Figure:
    """`grid` holds the model's memberships. The other two views are in the responses' units."""
    low, high = study.units
    if view == "model":
        shading = _Shading(grid, 0.0, 1.0)
    elif view == "participants":
        shading = _Shading(study.observed.values, low, high)
    else:
        gaps = study.observed.expected(grid) - study.observed.values
        shading = _Shading(gaps, (low - high) / 2, (high - low) / 2, signed=True)
    if is_labelled(study):
        traces, most_rows = [_cells(study, shading, selected), _labels(study, shading)], 24
    else:
        traces, most_rows = _image(shading, selected), 16
    columns = study.columns[: shading.values.shape[1]]
    slanted = max(map(len, columns)) * len(columns) > 42
    drawn = style.figure(
        traces,
        left=style.room_for(study.items),
        top=round(0.75 * style.room_for(columns)) + 10 if slanted else 26,
        bottom=4,
        barmode="overlay",
        meta=caption(study, view),
        xaxis=style.named_axis(columns, 15, side="top", tickangle=-45 if slanted else 0),
        yaxis=style.named_axis(study.items, most_rows, range=[len(study.items) - 0.5, -0.5]),
    )
    if is_labelled(study):
        _beside_the_rows(drawn["layout"], study, len(columns))
    else:
        for axis, names in (("xaxis", columns), ("yaxis", study.items)):
            aliases = {str(place): plain(name) for place, name in enumerate(names)}
            drawn["layout"][axis] |= {"hoverformat": "d", "labelalias": aliases}
    return on_hover(style.marked(drawn, study.simulated and view != "model"), study)


def _beside_the_rows(layout: dict[str, Any], study: Study, columns: int) -> None:
    """Each item's picture, and a dot if it was trained, between its name and its cells."""
    looks, edge = looks_of(study), -0.5
    if (trained := _trained(study)).any():
        place = {"x": edge - 0.015 * columns, "showarrow": False, "font": {"color": style.MUTED}}
        layout["annotations"] = [
            {"text": "•", "y": row, **place} for row in np.flatnonzero(trained).tolist()
        ]
        edge -= 0.035 * columns
    if looks.any:
        width = 0.11 * columns
        place = {
            "xref": "x",
            "yref": "y",
            "x": edge - width / 2,
            "sizex": 0.92 * width,
            "sizey": 0.96,
        }
        layout["images"] = [
            image(look.picture, y=row, **place)
            for row, look in enumerate(looks.items)
            if look.picture
        ]
        edge -= width
    layout["xaxis"]["range"][0] = edge


def _trained(study: Study) -> Matrix:
    """Where all or none were, there is nothing to mark."""
    trained = was_trained(study.design, study.test_items)
    return trained & ~trained.all()


def _cells(study: Study, shading: _Shading, selected: Cell | None) -> Figure:
    """Cells are bars, not an image, so that they are painted in the same frame as their numbers."""
    cells = list(np.ndindex(shading.values.shape))
    blank = 0.0 if shading.signed else shading.low
    return {
        "type": "bar",
        "orientation": "h",
        "y": [row for row, _ in cells],
        "x": [0.96] * len(cells),
        "base": [column - 0.48 for _, column in cells],
        "width": 0.92 if len(study.items) < 10 else 0.86,
        "customdata": cells,
        "hoverinfo": "text",
        "hovertext": cell_names(study, cells),
        "cliponaxis": False,
        "marker": {
            "color": numbers(np.nan_to_num(shading.values, nan=blank).ravel()),
            "colorscale": shading.scale,
            "cmin": shading.low,
            "cmax": shading.high,
            "cornerradius": 4,
            "line": {"color": style.SECOND, "width": [2.5 * (cell == selected) for cell in cells]},
        },
    }


def _labels(study: Study, shading: _Shading) -> Figure:
    values, width = shading.values, shading.high - shading.low
    level = (values.ravel() - shading.low) / width
    strong = np.abs(level - 0.5) > 0.36 if shading.signed else level > 0.57
    leading = np.zeros(values.shape, bool)
    if not shading.signed:
        leading[:, : len(study.categories)] = leaders(values[:, : len(study.categories)])
    marks = np.where(
        leading, np.where(leading.sum(axis=1, keepdims=True) > 1, "=\u200a", "▸\u200a"), ""
    )
    form = f"{'+' * shading.signed}z.{2 if width < 5 else 1}f"
    rows, columns = np.indices(values.shape)
    return style.points(
        columns.ravel(),
        rows.ravel(),
        mode="text",
        text=[
            "–" if math.isnan(value) else mark + format(value, form).replace("-", "−")
            for mark, value in zip(marks.ravel().tolist(), values.ravel().tolist(), strict=True)
        ],
        textfont={
            "color": np.where(strong, style.PAPER, style.INK).tolist(),
            "weight": np.where(leading.ravel(), 700, 400).tolist(),
            "size": 13 if len(values) < 10 and values.shape[1] < 8 else 12,
        },
    )


def _image(shading: _Shading, selected: Cell | None) -> list[Figure]:
    # Among many categories most memberships are small, so the colour comes on early.
    early = [[level**2, colour] for level, colour in style.SEQUENTIAL]
    pixels = {
        "type": "heatmap",
        "z": numbers(shading.values, 3),
        "zmin": shading.low,
        "zmax": shading.high,
        "colorscale": shading.scale if shading.signed else early,
        "colorbar": style.colour_bar(),
        "hovertemplate": "%{y} in %{x}: %{z}<extra></extra>",
    }
    return [pixels, style.ring([selected[1]], [selected[0]], 11)] if selected else [pixels]
