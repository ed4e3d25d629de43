"""The stimulus space of two continuous dimensions, over the membership surface."""

from collections.abc import Sequence

import numpy as np

from contextmodel.classroom.pictures import looks_of
from contextmodel.models.model import Model
from contextmodel.models.predicting import all_memberships, on_items
from contextmodel.plots import style
from contextmodel.plots.pictured import image, on_hover
from contextmodel.plots.style import Figure, numbers, plain
from contextmodel.studies.design import Matrix, Stimuli
from contextmodel.studies.study import Study

_STEPS, _MOST_ITEMS, _MOST_PICTURES = 32, 400, 24


def has_space(model: Model) -> bool:
    """A learner has none, as most take values for names, and all are slow to test on a lattice."""
    study, design = model.study, model.study.design
    flat = len(design.dimensions) == 2 and not design.nominal.any() and not model.learns
    return flat and len(design.exemplars) + len(study.items) <= _MOST_ITEMS and study.continuous


def _axes(study: Study) -> list[Matrix]:
    values = np.vstack([study.design.exemplars.values, study.test_items.values])
    ends = zip(np.fmin.reduce(values), np.fmax.reduce(values), strict=True)
    ranges = [style.padded(low, high, 0.18) for low, high in ends]
    return [np.linspace(low, high, _STEPS) for low, high in ranges]


def surface_model(model: Model) -> Model:
    """The model on a lattice of items across the space. Keep it, and move only its values."""
    lattice = np.stack(np.meshgrid(*_axes(model.study)), axis=-1).reshape(-1, 2)
    return on_items(model, Stimuli(tuple(map(str, range(len(lattice)))), lattice))


def space(study: Study, surface: Model, column: int = 0, labels: Sequence[str] = ()) -> Figure:
    """`labels` are those of all the panels, so that a symbol means one thing throughout."""
    design, (xs, ys) = study.design, _axes(study)
    traces = [
        {
            "type": "heatmap",
            **{"x0": xs[0], "dx": xs[1] - xs[0], "y0": ys[0], "dy": ys[1] - ys[0]},
            "z": numbers(all_memberships(surface)[:, column].reshape(_STEPS, _STEPS), 3),
            "zmin": 0,
            "zmax": 1,
            "zsmooth": "fast",
            "colorscale": style.SEQUENTIAL,
            "colorbar": style.colour_bar(plain(study.columns[column], 10)),
            "hoverinfo": "skip",
        }
    ]
    spelled, edge = np.array(design.spelled_labels), {"color": style.INK, "width": 1.2}
    for number, label in enumerate(dict.fromkeys([*labels, *design.spelled_labels])):
        if not len(rows := np.flatnonzero(spelled == label)):
            continue
        symbol = style.SYMBOLS[number % len(style.SYMBOLS)]
        traces.append(
            style.points(
                design.exemplars.values[rows, 0],
                design.exemplars.values[rows, 1],
                [f"exemplar {plain(design.exemplars.names[row])}" for row in rows],
                name=plain(label, 20),
                marker={"symbol": symbol, "size": 15, "color": style.PAPER, "line": edge},
            )
        )
    traces.append(
        style.points(
            study.test_items.values[:, 0],
            study.test_items.values[:, 1],
            list(map(plain, study.items)),
            name="test item",
            customdata=[[row, column] for row in range(len(study.items))],
            marker={"size": 7, "color": style.SECOND, "line": {"color": style.PAPER, "width": 1}},
        )
    )
    across, up = (
        style.axis(plain(name), range=[steps[0], steps[-1]], showgrid=False)
        for name, steps in zip(study.dimensions, (xs, ys), strict=True)
    )
    drawn = style.figure(traces, top=30, showlegend=True, xaxis=across, yaxis=up)
    looks = looks_of(study)
    if looks.any and len(study.items) <= _MOST_PICTURES:
        wide, high = (0.1 * (steps[-1] - steps[0]) for steps in (xs, ys))
        size = {"xref": "x", "yref": "y", "sizex": wide, "sizey": high, "xanchor": "left"}
        drawn["layout"]["images"] = [
            image(look.picture, x=x + 0.28 * wide, y=y, **size)
            for look, (x, y) in zip(looks.items, study.test_items.values.tolist(), strict=True)
            if look.picture and not np.isnan(x + y)
        ]
    return on_hover(drawn, study)
