"""Check that ratings, counts and proportions are possible, and fill in what a total implies."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import StudyError
from contextmodel.studies.labels import Categories, Label
from contextmodel.studies.layouts import Answers, Reading
from contextmodel.studies.responses import Positions

# Printed proportions are rounded, each by up to this much.
_ROUNDING = 0.0051


@dataclass(frozen=True)
class Rows:
    """One table's answers by position: participant, item and label."""

    kind: str
    who: Positions
    item: Positions
    labels: list[Label]
    label: Positions
    value: Matrix


def checked(
    answers: Answers,
    who: Positions,
    item: Positions,
    categories: Categories,
    scale: tuple[float, float] | None,
    reading: Reading,
) -> Rows:
    table, value = answers.table, answers.value
    rows = Rows(answers.kind, who, item, answers.labels, answers.label, value)
    if answers.kind == "rating":
        if scale is None:
            raise StudyError(
                f"{table.name} holds ratings, but their scale is not known. Give its two ends "
                "as the scale, such as 1 and 7."
            )
        answers.refuse(
            (value < scale[0]) | (value > scale[1]),
            f"the rating {{value:g}} is off the scale of {scale[0]:g} to {scale[1]:g}. "
            "Mend the rating or the scale.",
        )
        return rows
    answers.refuse(
        np.array([len(label) > 1 for label in answers.labels])[answers.label],
        "a choice is of one category, not a conjunction. Only ratings can be of conjunctions.",
    )
    if answers.kind == "trial":
        return Rows("count", who, item, answers.labels, answers.label, value)
    answers.refuse(value < 0, f"the {answers.kind} {{value:g}} is negative. Make it 0 or more.")
    header = reading.header(table, "n")
    n = table.numbers(header)[answers.row] if header else None
    if n is not None:
        answers.refuse(~(n >= 0), "n is empty or negative. Give the number of responses.")
    elif answers.kind == "count":
        answers.refuse(value % 1 != 0, "the count {value:g} is not a whole number. Mend it.")
    if answers.kind == "proportion":
        answers.refuse(value > 1, "the proportion {value:g} is above 1. Give it from 0 to 1.")
    elif n is None:
        if len(categories.names) > 1 and len(answers.labels) == 1:
            raise StudyError(
                f"{table.name} has counts of one category only. Add the others, "
                "or a column n with each item's number of responses."
            )
        return rows
    return _complete(answers, rows, n, len(categories.names))


def _complete(answers: Answers, rows: Rows, n: Matrix | None, width: int) -> Rows:
    """Fill in the category that the total implies, and make counts of proportions with an n."""
    stride = rows.item.max() + 1
    visit, visits = pd.factorize(rows.who * stride + rows.item)
    category = np.array([label[0] for label in rows.labels])[rows.label]
    answers.refuse(
        pd.Index(visit * width + category).duplicated(),
        "this item and category have a value already. Keep one, or add a participant column.",
    )
    grid = np.full((len(visits), width), np.nan)
    grid[visit, category] = rows.value
    total = np.ones(len(visits))
    if n is not None:
        total[visit] = n
        answers.refuse(total[visit] != n, "n differs between this item's rows. Give it one total.")
    shares = rows.kind == "proportion"
    whole = np.ones(len(visits)) if shares else total
    rest, implied = whole - np.nansum(grid, axis=1), np.isnan(grid).sum(axis=1) == 1
    slack = 1e-9 * whole + shares * _ROUNDING * width
    answers.refuse(
        ((rest < -slack) | ((rest > slack) & ~implied))[visit],
        f"this item's {rows.kind}s do not add up to {1 if shares else 'n'}. "
        "Mend them, or add the categories that are missing.",
    )
    grid = np.where(np.isnan(grid), (implied * np.maximum(rest, 0))[:, None], grid)
    if shares and n is not None:
        grid = (grid * total[:, None]).round(9)
    return Rows(
        rows.kind if n is None else "count",
        np.repeat(visits // stride, width),
        np.repeat(visits % stride, width),
        [(position,) for position in range(width)],
        np.tile(np.arange(width), len(visits)),
        grid.ravel(),
    )
