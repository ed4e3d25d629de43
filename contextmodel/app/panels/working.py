"""The arithmetic behind one cell of the heatmap."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from contextmodel.models.conjunctions import find_rule, spell_rule
from contextmodel.models.model import Model
from contextmodel.models.working import Working, figures_that_give, significant
from contextmodel.studies.design import Matrix

_MOST_ROWS, _MOST_DIMENSIONS = 20, 10


@dataclass(frozen=True)
class Line:
    """One remembered item."""

    name: str
    label: str
    counts: bool  # toward the category in question
    terms: list[tuple[str, str, str]]  # its value, the term, and the kind of term
    distance: str
    frequency: str
    similarity: str
    share: int  # of the greatest similarity, in percent


def working_context(model: Model, grid: Matrix, row: int, column: int) -> dict[str, Any]:
    study = model.study
    dimensions, singles = study.design.dimensions, len(study.categories)
    members = [column] if column < singles else list(study.conjunction_labels[column - singles])
    values = study.test_items.values[row]
    context: dict[str, Any] = {
        "item": study.items[row],
        "column": study.columns[column],
        "value": grid[row, column],
        "dimensions": [],
        "ratios": [],
        "rule": len(members) > 1 and _rule(model, grid[row, :singles], members, grid[row, column]),
        "lines": [],
    }
    if (working := model.alone(row).working()) is None:
        return context
    detailed = working.terms is not None and len(dimensions) <= _MOST_DIMENSIONS
    lines = _lines(model, working, members, detailed)
    return context | {
        "dimensions": [
            (d.name, _short(d.spell(v)))
            for d, v in zip(dimensions, values, strict=True)
            if detailed
        ],
        "ratios": [(study.categories[k], model.ratio(working, k), grid[row, k]) for k in members],
        "lines": lines,
        "hidden": len(working.remembered) - len(lines),
        "summed": working.distance is not None,
        "repeated": bool((working.frequency != 1).any()),
        "formula": working.formula,
        "kinds": {kind for line in lines for _, _, kind in line.terms},
        "remembered": "Prototype" if working.remembered.names is study.categories else "Exemplar",
    }


def _short(value: str) -> str:
    """A measurement to three figures; a name as it is."""
    return (
        f"{float(value):.3g}"
        if "." in value and value.lstrip("-").replace(".", "", 1).isdigit()
        else value
    )


def _rule(model: Model, singles: Matrix, members: list[int], result: float) -> list[str]:
    """The rule with the categories' names, and then with their memberships."""
    rule = find_rule(model.conjunction)

    def apply(*inputs: float) -> float:
        column = np.array(inputs)[:, None]
        return float(np.ravel(rule(column[:-1], column[-1]))[0])

    names = [model.study.categories[k] for k in members]
    numbers = [*singles[members], np.delete(singles, members).max(initial=0)]
    figures = None if np.isnan(result) else figures_that_give(result, apply, numbers)
    written = [(names, "rest"), *([(figures[:-1], figures[-1])] if figures else [])]
    return [spell_rule(model.conjunction, *words) for words in written]


def _lines(model: Model, working: Working, members: list[int], detailed: bool) -> list[Line]:
    counted, distances = working.counted, working.distance
    dimensions = model.study.design.dimensions
    rows = np.sort(np.argsort(-counted, kind="stable")[:_MOST_ROWS]).tolist()
    shares = np.nan_to_num(100 * counted / (counted.max() or 1))
    counts = working.labels[:, members].sum(axis=1)

    def terms(row: int) -> list[tuple[str, str, str]]:
        assert working.terms is not None and working.kinds is not None
        parts = (
            working.remembered.values[row].tolist(),
            working.terms[row].tolist(),
            working.kinds[row].tolist(),
        )
        return [
            (
                _short(dimension.spell(value)),
                "?" if kind == "unknown" else f"{float(significant(term, working.digits)):.12g}",
                kind,
            )
            for dimension, value, term, kind in zip(dimensions, *parts, strict=True)
        ]

    return [
        Line(
            name=working.remembered.names[row],
            label=working.categories[row],
            counts=bool(counts[row]),
            terms=terms(row) if detailed else [],
            distance="" if distances is None else significant(distances[row], working.digits),
            frequency=f"{working.frequency[row]:g}",
            similarity=significant(counted[row]),
            share=round(shares[row]),
        )
        for row in rows
    ]
