"""A scatter as a plain SVG, for a phone that should not have to fetch plotly.js."""

from markupsafe import Markup

from contextmodel.plots.style import Figure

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
