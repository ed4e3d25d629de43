"""The model against the participants, a point for each cell."""

import numpy as np

from contextmodel.plots import style
from contextmodel.plots.heatmap import Cell, cell_names
from contextmodel.plots.pictured import on_hover
from contextmodel.plots.style import Figure, numbers, plain
from contextmodel.studies.design import Matrix, was_trained
from contextmodel.studies.response_kind import Cells
from contextmodel.studies.study import Study

# Past this many cells the crowd is drawn as a density, and only the worst misses as points.
MOST_POINTS, _WORST, _BINS = 500, 60, 50
_LABEL = 0.04  # about how much of an axis a short label takes


def scatter(
    study: Study, grid: Matrix, selected: Cell | None = None, labels: bool = False
) -> Figure:
    observed, (low, high) = study.observed, study.units
    model, people = observed.expected(grid), observed.values
    errors = study.answers.standard_errors if study.answers else None
    rows, columns = np.nonzero(observed.scored)
    traces = [style.line([low, high], [low, high], dash="dot")]
    if len(rows) > MOST_POINTS:
        x, y = model[rows, columns], people[rows, columns]
        traces.insert(0, _density(x, y, low, high))
        worst = np.sort(np.argpartition(-np.nan_to_num(np.abs(x - y)), _WORST)[:_WORST])
        rows, columns, errors = rows[worst], columns[worst], None

    single = columns < len(study.categories)
    trained = was_trained(study.design, study.test_items)[rows]
    kinds = [("one category", "circle", style.ACCENT, single)]
    if (single & trained).any() and (single & ~trained).any():
        kinds = [
            ("trained item", "circle", style.ACCENT, single & trained),
            ("new item", "circle-open", style.ACCENT, single & ~trained),
        ]
    kinds += [("conjunction", "diamond", style.SECOND, ~single)] * (not single.all())

    spots = np.column_stack([model[rows, columns], people[rows, columns]]) / (high - low)
    sides = _clear_sides(spots) if labels else np.array([])
    for name, symbol, colour, chosen in kinds:
        if not chosen.any():
            continue
        cells = rows[chosen], columns[chosen]
        listed = np.column_stack(cells).tolist()
        trace = style.points(
            model[cells],
            people[cells],
            cell_names(study, listed),
            name=name,
            customdata=listed,
            marker={"symbol": symbol, "color": colour, "size": 8 if len(rows) < _WORST else 6},
        )
        if symbol == "circle-open":
            trace["marker"]["line"] = {"width": 1.8}
        if labels:
            alone = len(set(columns)) == 1
            items = [plain(study.items[row]) for row, _ in listed]
            names = items if alone else cell_names(study, listed)
            trace |= {"mode": "markers+text", "text": names, "textposition": sides[chosen].tolist()}
        if errors is not None:
            bars = {"color": colour, "thickness": 1, "width": 0}
            trace["error_y"] = {"array": numbers(errors[cells]), **bars}
        traces.append(trace)
    if point := selected and _point_for(selected, observed.scored):
        traces.append(style.ring([model[point]], [people[point]]))

    what, limits = style.response_name(study), style.padded(low, high)
    whose = "Simulated participants’" if study.simulated else "Participants’"
    drawn = style.figure(
        traces,
        showlegend=len(kinds) > 1,
        top=26 if len(kinds) > 1 else 8,
        xaxis=style.axis(f"Model’s {what}", range=limits),
        yaxis=style.axis(f"{whose} {what}", range=limits),
    )
    return on_hover(drawn, study)


def _point_for(cell: Cell, scored: Cells) -> Cell | None:
    """Between two categories an item has one point, which stands for both of its cells."""
    row, column = cell
    columns = np.flatnonzero(scored[row]).tolist()
    if scored.shape[1] == 2 and len(columns) == 1 and column < 2:
        return row, columns[0]
    return cell if column in columns else None


def _clear_sides(points: Matrix) -> Matrix:
    """For each point in turn, the side on which its label is furthest from all else."""
    sides = {
        "middle right": (1, 0),
        "middle left": (-1, 0),
        "top center": (0, 1),
        "bottom center": (0, -1),
    }
    taken, chosen = list(np.nan_to_num(points)), []
    for number, point in enumerate(np.nan_to_num(points)):
        spots = point + _LABEL * np.array(list(sides.values()))
        others = np.delete(taken, number, axis=0)
        room = np.abs(spots[:, None] - others).max(axis=2).min(axis=1, initial=_LABEL)
        chosen.append(list(sides)[room.argmax()])
        taken.append(spots[room.argmax()])
    return np.array(chosen)


def _density(x: Matrix, y: Matrix, low: float, high: float) -> Figure:
    step = (high - low) / _BINS
    defined = ~np.isnan(x)
    across, up = (np.clip((v[defined] - low) // step, 0, _BINS - 1).astype(int) for v in (x, y))
    counts = np.bincount(up * _BINS + across, minlength=_BINS**2).reshape(_BINS, _BINS)
    return {
        "type": "heatmap",
        "z": numbers(np.log10(np.where(counts > 0, counts, np.nan)), 2),
        **{"x0": low + step / 2, "dx": step, "y0": low + step / 2, "dy": step},
        "zmin": -0.7,
        "zmax": 2.5,
        "colorscale": style.SEQUENTIAL,
        "showscale": False,
        "hoverinfo": "skip",
    }
