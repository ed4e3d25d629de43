"""The look that every figure shares."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from contextmodel.studies.design import Matrix
from contextmodel.studies.study import Study

Figure = dict[str, Any]

INK, MUTED, GRID, PAPER = "#1c2430", "#5b6675", "#e6e9ef", "#ffffff"
ACCENT, SECOND, EMPTY = "#2160c4", "#c4560c", "#f1f2f5"
_PALE, _MID, _DEEP = "#f2f6fd", "#7fabe8", "#123f8c"
FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"

# Blue, and blue against orange, survive every common colour blindness.
SEQUENTIAL: list[Any] = [[0, _PALE], [0.5, _MID], [1, _DEEP]]
# This hurries past the shades on which no number can be read. On a surface, that would be an edge.
UNDER_NUMBERS = [[0, _PALE], [0.5, _MID], [0.62, "#3c73c9"], [1, _DEEP]]
DIVERGING = [[0, "#a8480a"], [0.25, "#eba673"], [0.5, _PALE], [0.75, _MID], [1, _DEEP]]
SERIES = [ACCENT, SECOND, "#12805c", "#9a4bbf", "#b08800", "#c23b6b"]
SYMBOLS = ["circle", "square", "diamond", "triangle-up", "triangle-down", "star", "hexagon"]
# A legend that is placed by the axes lands inside them, if it nearly needs a second row.
AT_THE_TOP = {"yref": "container", "y": 1, "yanchor": "top"}

# On a dark page each colour is swapped for its partner, so that what stood out still does.
DARK = {
    INK: "#e8ecf2",
    MUTED: "#a0abba",
    GRID: "#2c3441",
    PAPER: "#191e27",
    ACCENT: "#72a7f7",
    SECOND: "#f2a25e",
    EMPTY: "#232933",
    _PALE: "#1e2738",
    _MID: "#33609f",
    "#3c73c9": "#5e93de",
    _DEEP: "#bcd6ff",
    "#a8480a": "#f7bd8c",
    "#eba673": "#8a4d1f",
    "#12805c": "#4cc79c",
    "#9a4bbf": "#c993e6",
    "#b08800": "#e3c24d",
    "#c23b6b": "#f084ab",
}

_ENTITIES = {ord(mark): f"&#{ord(mark)};" for mark in "<>&$#"}


@lru_cache(4096)
def plain(text: str, most: int = 60) -> str:
    """Users' text as plotly must get it to show it as typed, and not as markup or mathematics."""
    return (text if len(text) <= most else f"{text[: most - 1]}…").translate(_ENTITIES)


def numbers(values: Matrix | Sequence[float], places: int = 9) -> list[Any]:
    """Numbers as JSON can hold them: None for what is undefined or infinite."""
    array = np.round(np.asarray(values, float), places)
    finite = np.isfinite(array)
    return array.tolist() if finite.all() else np.where(finite, array, np.array(None)).tolist()


def padded(low: float, high: float, share: float = 0.04) -> list[float]:
    margin = share * (high - low) or 0.5
    return [float(low - margin), float(high + margin)]


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 8, "font": {"size": 13, "color": MUTED}},
        "type": "linear",
        "fixedrange": True,
        "gridcolor": GRID,
        "zeroline": False,
        "tickfont": {"color": MUTED},
        **settings,
    }


def named_axis(names: Sequence[str], most: int = 40, **settings: Any) -> dict[str, Any]:
    """An axis whose positions 0, 1, 2... carry names; every few of them where there are many."""
    places = range(0, len(names), math.ceil(len(names) / most) or 1)
    defaults: dict[str, Any] = {
        "tickvals": list(places),
        "ticktext": [plain(names[place], 26) for place in places],
        "tickfont": {"color": INK},
        "ticklabelstandoff": 4,
        "range": [-0.5, len(names) - 0.5],
        "showgrid": False,
    }
    return axis(**(defaults | settings))


def room_for(names: Sequence[str]) -> int:
    """The margin, in pixels, that these names need. Plotly's own measuring would draw twice."""
    return 14 + round(7.6 * min(26, max(map(len, names), default=0)))


def figure(
    traces: list[Figure], left: int = 54, bottom: int = 46, top: int = 8, **layout: Any
) -> Figure:
    defaults = {
        "margin": {"l": left, "r": 12, "t": top, "b": bottom},
        "font": {"family": FONT, "size": 12, "color": INK},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "showlegend": False,
        "legend": {
            "orientation": "h",
            "x": 1,
            "xanchor": "right",
            **AT_THE_TOP,
            "itemclick": False,
            "itemdoubleclick": False,
        },
        "hovermode": "closest",
        "dragmode": False,
        "hoverlabel": {
            "bgcolor": INK,
            "bordercolor": INK,
            "font": {"color": PAPER, "family": FONT},
        },
    }
    return {"data": traces, "layout": defaults | layout}


def points(x: Any, y: Any, hover: Sequence[str] | None = None, **settings: Any) -> Figure:
    trace = {"type": "scatter", "mode": "markers", "x": numbers(x), "y": numbers(y)}
    told = {"hoverinfo": "skip"} if hover is None else {"hoverinfo": "text", "hovertext": hover}
    return trace | told | {"cliponaxis": False} | settings


def line(x: Any, y: Any, color: str = MUTED, width: float = 1, dash: str = "solid") -> Figure:
    drawn = {"color": color, "width": width, "dash": dash}
    return points(x, y, mode="lines", line=drawn, showlegend=False)


def ring(x: Any, y: Any, size: int = 17) -> Figure:
    """Marks where the user is."""
    marker = {"symbol": "circle-open", "size": size, "color": INK, "line": {"width": 2}}
    return points(x, y, marker=marker, showlegend=False, meta="selection")


def colour_bar(title: str = "") -> dict[str, Any]:
    return {
        "thickness": 10,
        "outlinewidth": 0,
        "tickfont": {"color": MUTED},
        "title": {"text": title},
    }


def marked(drawn: Figure, simulated: bool) -> Figure:
    """A figure that says on its face if its responses are simulated."""
    if simulated:
        margin = drawn["layout"]["margin"]
        margin["b"] += 16
        note = {"text": "simulated responses", "font": {"color": SECOND, "size": 12}}
        corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "yshift": -margin["b"]}
        anchors = {"xanchor": "right", "yanchor": "bottom", "showarrow": False}
        drawn["layout"].setdefault("annotations", []).append(note | corner | anchors)
    return drawn


def response_name(study: Study) -> str:
    return study.kind.quantity
