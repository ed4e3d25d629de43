"""Ratings, counts and proportions: which they are, that they are possible, what totals imply."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from contextmodel.reading.answers import Answers
from contextmodel.reading.names import Names
from contextmodel.reading.options import Question
from contextmodel.reading.roles import OF_CATEGORY, Roles, having, the
from contextmodel.reading.table import likely_code
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import StudyError
from contextmodel.studies.labels import Label
from contextmodel.studies.responses import Positions

# Printed proportions are rounded, each by up to this much.
_ROUNDING = 0.0051


@dataclass(frozen=True)
class Part:
    """One table's answers by position: participant, item and label."""

    kind: str
    who: Positions
    item: Positions
    labels: list[Label]
    label: Positions
    value: Matrix


def kind_of(answers: Answers, grid: Matrix, roles: Roles, names: Names) -> str:
    """What the numbers under category names are, where they can only be one thing."""
    given, totals, scale = answers.value, np.nansum(grid, axis=1), names.study.scale
    choices = given.min() >= 0 and all(
        len(names.label(h) or ()) == 1 for h in having(roles, OF_CATEGORY)
    )
    whole = bool((given % 1 == 0).all())
    one_total = min(grid.shape) > 1 and len(grid) > 2 and np.ptp(totals) <= 0.03
    proportions = choices and not whole and given.max() <= 1
    counts = choices and whole and (one_total or bool(the(roles, "n")))
    percentages = grid.shape[1] == len(names.study.categories) and _are_hundreds(
        totals, grid.shape[1]
    )
    if scale:
        like_choices = counts or (choices and one_total) or (proportions and np.ptp(scale) > 2)
        if not like_choices:
            return "rating"
    elif proportions or (choices and percentages and the(roles, "n")):
        return "proportion"
    elif counts and (the(roles, "n") or totals[0] != 100):  # or they may be percentages
        return "count"
    _ask_about_codes(answers, names)
    ratings = {"values": "rating"} | ({} if scale else {"scale": _scale_for(given)})
    raise Question(
        f"{answers.table.name}: the numbers could be counts or ratings, or proportions.",
        {"Counts": {"values": "count"}}
        | {"Percentages" if percentages else "Proportions": {"values": "proportion"}}
        | {"Ratings" + ("" if scale else " from {} to {}".format(*_scale_for(given))): ratings},
    )


def _are_hundreds(totals: Matrix, width: int) -> bool:
    return bool((np.abs(totals - 100) <= 100 * _ROUNDING * width).all())


def _scale_for(values: Matrix) -> tuple[int, int]:
    return int(np.floor(values.min())), int(np.ceil(max(values.max(), values.min() + 1)))


def _ask_about_codes(answers: Answers, names: Names) -> None:
    if (code := likely_code(answers.value, names.options)) is not None:
        rows = answers.rows_of(answers.value == code)
        answers.table.ask_if_code(rows, code, "a response", names.options)


def checked(answers: Answers, rows: Part, header: str | None, names: Names) -> Part:
    """`header` is that of the column n, if there is one."""
    table, value, scale = answers.table, answers.value, names.study.scale
    if answers.kind == "rating":
        if scale is None:
            _ask_about_codes(answers, names)
            ends = _scale_for(value)
            raise Question(
                f"{table.name} holds ratings, but their scale is not known. Give its two ends.",
                {f"From {ends[0]} to {ends[1]}": {"scale": ends}},
            )
        if (off := (value < scale[0]) | (value > scale[1])).any():
            first = value[off][np.argmin(answers.row[off])]
            table.ask(
                answers.rows_of(off),
                f"the rating {first:g} is off the scale of {scale[0]:g} to {scale[1]:g}. "
                "Mend the rating or the scale.",
                {
                    f"{first:g} means missing": {
                        "missing": [float(first) if first % 1 else int(first)]
                    }
                },
            )
        return rows
    answers.refuse(
        np.array([len(label) > 1 for label in rows.labels])[rows.label],
        "a choice is of one category, not a conjunction. Only ratings can be of conjunctions.",
    )
    if answers.kind == "trial":
        return replace(rows, kind="count")
    _ask_about_codes(answers, names)
    answers.refuse(value < 0, f"the {answers.kind} {{value:g}} is negative. Make it 0 or more.")
    n = table.numbers(header)[answers.row] if header else None
    if n is not None:
        answers.refuse(~(n >= 0), "n is empty or negative. Give the number of responses.")
    elif answers.kind == "count":
        answers.refuse(value % 1 != 0, "the count {value:g} is not a whole number. Mend it.")
    if answers.kind == "proportion":
        totals = np.bincount(pd.factorize(rows.who * len(names.study.items) + rows.item)[0], value)
        if _are_hundreds(totals, len(rows.labels)):
            rows = replace(rows, value=value / 100)
        answers.refuse(rows.value > 1, "the proportion {value:g} is above 1. Give it from 0 to 1.")
    elif n is None:
        if len(names.study.categories) > 1 and len(rows.labels) == 1:
            raise StudyError(
                f"{table.name} has counts of one category only. Add the others, "
                "or a column n with each item's number of responses."
            )
        return rows
    return _complete(answers, rows, n, len(names.study.categories))


def _complete(answers: Answers, rows: Part, n: Matrix | None, width: int) -> Part:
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
    return Part(
        rows.kind if n is None else "count",
        np.repeat(visits // stride, width),
        np.repeat(visits % stride, width),
        [(position,) for position in range(width)],
        np.tile(np.arange(width), len(visits)),
        grid.ravel(),
    )
