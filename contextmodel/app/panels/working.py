"""The arithmetic behind one cell of the heatmap."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from contextmodel.classroom.pictures import Look, looks_of
from contextmodel.models.conjunctions import find_rule, spell_rule
from contextmodel.models.model import Model
from contextmodel.models.predicting import on_one_item, own_memberships
from contextmodel.models.underflow import TINY
from contextmodel.models.working import Ratio, Working, working_for
from contextmodel.reporting.numerals import figures_that_give, significant
from contextmodel.studies.design import Matrix

_MOST_ROWS, _MOST_DIMENSIONS, _MOST_LOOKS = 20, 10, 1000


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
    look: Look | None  # a prototype has none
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
        "look": looks_of(study).look(values, *study.test_items.images[row : row + 1]),
        "ratios": [],
        "responding": [],
        "rule": len(members) > 1 and _rule(model, grid[row, :singles], members, grid[row, column]),
        "lines": [],
    }
    if (working := working_for(model, row)) is None:
        return context
    detailed = working.terms is not None and len(dimensions) <= _MOST_DIMENSIONS
    lines, own = _lines(model, working, members, detailed), grid[row]
    if model._response_rule:
        with np.errstate(all="ignore"):
            own = own_memberships(on_one_item(model, row), model.values)[0]
        context["responding"] = [_responding(model, own, k, grid[row, k]) for k in members]
    return context | {
        "dimensions": [
            (d.name, _short(d.spell(v)))
            for d, v in zip(dimensions, values, strict=True)
            if detailed
        ],
        "ratios": [
            one for k in members if (one := _sum(working.ratio, study.categories[k], k, own[k]))
        ],
        "lines": lines,
        "hidden": len(working.memory.stimuli) - len(lines),
        "summed": working.distance is not None,
        "repeated": bool((working.memory.frequency != 1).any()),
        "formula": working.formula,
        "kinds": {kind for line in lines for _, _, kind in line.terms},
        "remembered": "Prototype"
        if working.memory.stimuli.names is study.categories
        else "Exemplar",
    }


def _sum(ratio: Ratio | None, name: str, category: int, value: float) -> dict[str, Any] | None:
    """A membership as a fraction, in words and in figures; None if it is made otherwise."""
    if ratio is None:
        return None
    numbers = [ratio.bias[category], ratio.evidence[category], ratio.gamma, ratio.total]
    written = figures_that_give(value, lambda b, e, g, total: b * e**g / total, numbers)
    figures = None
    if written:
        factor = "" if numbers[0] == 1 else f"{written[0]} × "
        power = "" if ratio.gamma == 1 else f" ^ {float(written[2]):.15g}"
        figures = f"{factor}{written[1]}{power}", written[3]
    elif min(ratio.total, numbers[1]) > TINY and ratio.total < np.inf:
        return None
    words = ratio.words[0].replace("{}", name), ratio.words[1]
    return {"category": name, "words": words, "figures": figures, "value": value}


def _responding(model: Model, own: Matrix, category: int, value: float) -> tuple[str, str, float]:
    """The category, what guessing or response scaling does to its membership, and the result."""
    name, guess = model.study.categories[category], float(model.values.get("guess", 0))
    numbers = [guess, own.mean(), own[category]]
    written = figures_that_give(value, lambda g, mean, p: g * mean + (1 - g) * p, numbers)
    if model._response_rule.scaling or not written:
        return name, "that, after response scaling" + " and guessing" * bool(guess), value
    words = "guess × the categories’ mean + (1 − guess) × that"
    return name, f"{words} = {written[0]} × {written[1]} + (1 − {written[0]}) × {written[2]}", value


@lru_cache(1024)
def _term(value: float, digits: int) -> str:
    return f"{float(significant(value, digits)):.12g}"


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
    remembers_exemplars = working.memory.stimuli is model.study.design.exemplars
    looks = (
        looks_of(model.study).exemplars
        if remembers_exemplars and len(counted) <= _MOST_LOOKS
        else []
    )
    counts = working.memory.labels[:, members].sum(axis=1)

    def terms(row: int) -> list[tuple[str, str, str]]:
        assert working.terms is not None and working.kinds is not None
        parts = (
            working.memory.stimuli.values[row].tolist(),
            working.terms[row].tolist(),
            working.kinds[row].tolist(),
        )
        return [
            (
                _short(dimension.spell(value)),
                "?" if kind == "unknown" else _term(term, working.digits),
                kind,
            )
            for dimension, value, term, kind in zip(dimensions, *parts, strict=True)
        ]

    return [
        Line(
            name=working.memory.stimuli.names[row],
            label=working.memory.categories[row],
            counts=bool(counts[row]),
            terms=terms(row) if detailed else [],
            distance="" if distances is None else significant(distances[row], working.digits),
            frequency=f"{working.memory.frequency[row]:g}",
            similarity=significant(counted[row]),
            look=looks[row] if looks else None,
            share=round(shares[row]),
        )
        for row in rows
    ]
