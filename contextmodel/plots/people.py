"""Figures with a point for every person."""

import numpy as np
import pandas as pd

from contextmodel.analysis.individuals import ByParticipant
from contextmodel.plots import panels, style
from contextmodel.plots.style import Figure, plain


def fitted_values(table: pd.DataFrame) -> Figure:
    """From `fit(by="participant")`, whose columns begin with the parameters."""
    values = table[table.columns[: list(table.columns).index("r")]]
    groups = panels.by_range({name: (one.min(), one.max()) for name, one in values.items()})
    marker = {"color": style.ACCENT, "size": 7, "opacity": 0.6}
    # Spread up and down, so that people at one value can still be counted.
    spread = np.random.default_rng(0).permutation(np.linspace(-0.3, 0.3, len(values)))
    traces = [
        [
            style.points(
                values[name],
                row + spread,
                [f"{plain(str(who))}: {value:.3g}" for who, value in values[name].items()],
                marker=marker,
            )
            for row, name in enumerate(group.names)
        ]
        for group in groups
    ]
    return style.marked(panels.in_rows(groups, traces), "simulated" in table)


def leads(result: ByParticipant) -> Figure:
    """Each person's evidence for one theory over the other, in order."""
    table = result.table.sort_values("lead").assign(place=range(len(result.table)))
    colours = [style.ACCENT, style.SECOND, style.MUTED, style.MUTED]
    symbols = ["circle", "square", "circle-open", "x-thin-open"]
    traces = [style.line([-1, len(table)], [0, 0], dash="dot")]
    for (verdict, count), colour, symbol in zip(
        result.counts.items(), colours, symbols, strict=True
    ):
        own = table[table["verdict"] == verdict]
        hover = [f"{plain(str(who))}: {lead:.1f}" for who, lead in own["lead"].items()]
        marker = {
            "color": colour,
            "symbol": symbol,
            "size": 8,
            "line": {"width": 1.5 * (colour == style.MUTED)},
        }
        if count:
            traces.append(
                style.points(
                    own["place"], own["lead"], hover, name=f"{verdict} ({count})", marker=marker
                )
            )
    reach = max(6, table["lead"].replace([np.inf, -np.inf], np.nan).abs().max())
    drawn = style.figure(
        traces,
        top=30,
        bottom=30,
        height=320,
        showlegend=True,
        xaxis=style.axis(
            "Participants, in order", showticklabels=False, showgrid=False, range=[-1, len(table)]
        ),
        yaxis=style.axis("← prototypes · lead · exemplars →", range=style.padded(-reach, reach)),
    )
    return style.marked(drawn, result.problem.simulated)
