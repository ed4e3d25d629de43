"""A scatter or curves as a plain SVG, for a phone that should not have to fetch plotly.js."""

from collections.abc import Mapping

import numpy as np
from markupsafe import Markup

from contextmodel.plots.curves import ceiling_of
from contextmodel.plots.style import Figure
from contextmodel.studies.design import Matrix

_SIZE, _LEFT, _TOP = 240, 46, 8


def still_scatter(figure: Figure, ends: tuple[float, float], label: str) -> Markup:
    layout = figure["layout"]
    low, high = layout["xaxis"]["range"]

    def place(x: float, y: float) -> tuple[float, float]:
        across, up = ((value - low) / (high - low) * _SIZE for value in (x, y))
        return round(_LEFT + across, 1), round(_TOP + _SIZE - up, 1)

    parts = []
    for tick in (ends[0], sum(ends) / 2, ends[1]):
        x, y = place(tick, tick)
        words = f"{tick:g}".replace("-", "−")
        parts += [
            f'<path class="cm-ruled" d="M{x} {_TOP}v{_SIZE}M{_LEFT} {y}h{_SIZE}"/>',
            f'<text x="{x}" y="{_TOP + _SIZE + 14}" text-anchor="middle">{words}</text>',
            f'<text x="{_LEFT - 4}" y="{y + 4}" text-anchor="end">{words}</text>',
        ]
    parts.append(
        '<path class="cm-agreed" d="M{} {}L{} {}"/>'.format(
            *place(ends[0], ends[0]), *place(ends[1], ends[1])
        )
    )
    for trace in (one for one in figure["data"] if one.get("mode") == "markers"):
        for x, y in zip(trace["x"], trace["y"], strict=True):
            if x is not None and y is not None:
                parts.append('<circle cx="{}" cy="{}" r="4"/>'.format(*place(x, y)))
    x_title, y_title = (Markup.escape(layout[axis]["title"]["text"]) for axis in ("xaxis", "yaxis"))
    centre, middle, foot = _LEFT + _SIZE / 2, _TOP + _SIZE / 2, _TOP + _SIZE + 32
    parts += [
        f'<text x="{centre}" y="{foot}" text-anchor="middle">{x_title}</text>',
        f'<text transform="rotate(-90)" x="{-middle}" y="11" text-anchor="middle">{y_title}</text>',
    ]
    opening = Markup(
        '<svg class="cm-still-scatter" viewBox="0 0 294 286" role="img" aria-label="{}">'
    )
    return opening.format(label) + Markup("".join(parts) + "</svg>")


def still_curves(curves: Mapping[str, Matrix]) -> Markup:
    """Up to four, each named in a key."""
    top, blocks, high = ceiling_of(curves.values()), max(map(len, curves.values())), 170

    def place(block: float, error: float) -> tuple[float, float]:
        across, down = (block - 0.5) / blocks * _SIZE, (1 - error / top) * high
        return round(_LEFT + across, 1), round(_TOP + down, 1)

    parts = []
    for error in np.arange(0, top + 0.01, 0.2):
        y = place(1, error)[1]
        parts.append(f'<path class="cm-ruled" d="M{_LEFT} {y}h{_SIZE}"/>')
        parts.append(f'<text x="{_LEFT - 4}" y="{y + 4}" text-anchor="end">{error:.1f}</text>')
    for block, words in {1: "1", (1 + blocks) / 2: "Block", blocks: str(blocks)}.items():
        x = place(block, 0)[0]
        parts.append(f'<text x="{x}" y="{_TOP + high + 16}" text-anchor="middle">{words}</text>')
    for number, (name, errors) in reversed([*enumerate(curves.items())]):
        known = [place(row + 1, errors[row]) for row in np.flatnonzero(~np.isnan(errors)).tolist()]
        path, y = "L".join(f"{x} {y}" for x, y in known), _TOP + high + 36 + 16 * number
        parts.append(f'<path class="cm-curve cm-curve-{number}" d="M{path}h0M{_LEFT} {y}h24"/>')
        parts.append(f'<text x="{_LEFT + 32}" y="{y + 4}">{Markup.escape(name)}</text>')
    middle, foot = _TOP + high / 2, _TOP + high + 30 + 16 * len(curves)
    parts.append(f'<text transform="rotate(-90)" x="{-middle}" y="11" text-anchor="middle">')
    return Markup(
        f'<svg class="cm-still-scatter" viewBox="0 0 294 {foot}" role="img" '
        f'aria-label="Share of errors in each block">{"".join(parts)}Share of errors</text></svg>'
    )
