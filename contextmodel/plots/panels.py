"""Several small figures as one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from contextmodel.plots import style
from contextmodel.plots.style import Figure, plain

_ROW, _AXIS = 28, 34  # pixels


def _on_axes(traces: Sequence[Figure], number: int) -> tuple[list[Figure], str]:
    suffix = str(number + 1) if number else ""
    return [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in traces], suffix


def side_by_side(figures: Mapping[str, Figure], height: int = 330, across: int = 3) -> Figure:
    """Each under its name. One figure under "" is left as it is."""
    if "" in figures:
        return figures[""]
    across = min(len(figures), across)
    down, layout = math.ceil(len(figures) / across), dict(next(iter(figures.values()))["layout"])
    traces, titles, listed = [], [], set[str]()
    notes = [one for one in layout.get("annotations", ()) if one.get("xref") == "paper"]
    placed: dict[str, list[Any]] = {"images": [], "annotations": notes}
    for number, (name, figure) in enumerate(figures.items()):
        own, suffix = _on_axes(figure["data"], number)
        for trace in own:
            trace["showlegend"] = "name" in trace and trace["name"] not in listed
            listed.add(trace.get("name", ""))
            trace |= {"showscale": False} if number and "colorbar" in trace else {}
        traces += own
        for part, found in placed.items():
            on_its_axes = (
                one for one in figure["layout"].get(part, ()) if one.get("xref") != "paper"
            )
            found += [one | {"xref": f"x{suffix}", "yref": f"y{suffix}"} for one in on_its_axes]
        x, y = figure["layout"]["xaxis"], figure["layout"]["yaxis"]
        layout |= {
            f"xaxis{suffix}": x,
            f"yaxis{suffix}": y | ({"title": None} if number % across else {}),
        }
        place = {"xref": f"x{suffix} domain", "yref": f"y{suffix} domain", "x": 0, "y": 1}
        above = {"xanchor": "left", "yanchor": "bottom", "yshift": 22 * (x.get("side") == "top")}
        titles.append({"text": f"<b>{plain(name)}</b>", "showarrow": False} | place | above)
    layout["grid"] = {
        "rows": down,
        "columns": across,
        "pattern": "independent",
        "xgap": 0.22,
        "ygap": 0.3,
    }
    layout["margin"] = layout["margin"] | {"t": layout["margin"]["t"] + 24}
    layout |= {"images": placed["images"], "annotations": placed["annotations"] + titles}
    return {"data": traces, "layout": layout | {"height": 70 + height * down}}


@dataclass(frozen=True)
class Rows:
    """Parameters that can share one axis, each on a row of its own."""

    names: list[str]
    low: float
    high: float


def by_range(ranges: Mapping[str, tuple[float, float]]) -> list[Rows]:
    """Those within 0 to 1 go together, as do a parameter's values in several conditions."""
    groups: dict[str, list[str]] = {}
    for name, (low, high) in ranges.items():
        groups.setdefault("" if low >= 0 and high <= 1 else name.rpartition(": ")[2], []).append(
            name
        )
    return [
        Rows(
            names,
            min(0, *(ranges[n][0] for n in names)),
            max(ranges[n][1] for n in names) if key else 1,
        )
        for key, names in groups.items()
    ]


def in_rows(groups: Sequence[Rows], traces: Sequence[list[Figure]]) -> Figure:
    """One above the other, each group in its own units."""
    count = sum(len(group.names) for group in groups)
    row = min(_ROW, 620 / max(count, 1))
    total, top = max(count * row + _AXIS * (len(groups) - 1), 1), 0.0
    data: list[Figure] = []
    axes: dict[str, Any] = {}
    for number, (group, own) in enumerate(zip(groups, traces, strict=True)):
        placed, suffix = _on_axes(own, number)
        data += placed
        size = len(group.names)
        domain = [max(0, 1 - (top + size * row) / total), 1 - top / total]
        top += size * row + _AXIS
        limits, title = style.padded(group.low, group.high, 0.02), "Value" * (group is groups[-1])
        axes[f"xaxis{suffix}"] = style.axis(
            title,
            range=limits,
            showgrid=False,
            anchor=f"y{suffix}",
            ticks="outside",
            tickcolor=style.GRID,
        )
        axes[f"yaxis{suffix}"] = style.named_axis(
            group.names, range=[size - 0.5, -0.5], showgrid=True, domain=domain, anchor=f"x{suffix}"
        )
    names = [name for group in groups for name in group.names]
    return style.figure(
        data, left=style.room_for(names), bottom=52, height=round(total) + 60, **axes
    )
