"""Check tables of answers against a study, and gather them into its responses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from contextmodel.studies import cells
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import StudyError, listing
from contextmodel.studies.labels import Categories, Label
from contextmodel.studies.layouts import Answers, Layouts, Reading
from contextmodel.studies.responses import Positions, Responses
from contextmodel.studies.sources import Sheet
from contextmodel.studies.table import Table

# Printed proportions are rounded, each by up to this much.
_ROUNDING = 0.0051


@dataclass(frozen=True)
class Gathered:
    responses: Responses
    conjunctions: tuple[Label, ...]
    tables: list[Table]
    simulated_by: str  # "" for real responses


@dataclass(frozen=True)
class _Rows:
    """One table's answers by position: participant, item and label."""

    kind: str
    who: Positions
    item: Positions
    labels: list[Label]
    label: Positions
    value: Matrix


def in_order(conjunctions: Sequence[Label]) -> tuple[Label, ...]:
    """The distinct conjunctions among some labels, pairs first."""
    found = {label for label in conjunctions if len(label) > 1}
    return tuple(sorted(found, key=lambda label: (len(label), label)))


def gather(
    sheets: Sequence[Sheet],
    items: Sequence[str],
    categories: Categories,
    conjunctions: Sequence[Label],
    scale: tuple[float, float] | None,
    reading: Reading,
) -> Gathered:
    layouts, lookup = Layouts(categories, reading, scale is not None), cells.Lookup(items)
    participants: dict[str, tuple[int, str]] = {}
    parts: list[_Rows] = []
    tables, simulated = [], set()
    for sheet in sheets:
        whole = layouts.table(sheet)
        item_header = _item_header(whole, reading)
        answers = layouts.answers(whole.select(reading.where))
        table = answers.table
        if not len(table):
            tables.append(table.noting("it holds no responses."))
            _explain_empty(whole, reading, last=not parts and sheet is sheets[-1])
            continue
        tables.append(table)
        item = _items(table, item_header, lookup, items)[answers.row]
        who = _participants(table, reading, sheet.title if len(sheets) > 1 else "", participants)
        parts.append(_check(answers, who[answers.row], item, categories, scale, reading))
        simulated |= _simulated(table)
    if not parts:
        raise StudyError("There are no tables of responses here. Give .csv, .tsv or .xlsx files.")
    if len(kinds := {part.kind for part in parts}) > 1:
        raise StudyError(f"The files mix {listing(sorted(kinds))} data. Load one kind at a time.")
    if "" in simulated and len(simulated) > 1:
        raise StudyError("These responses are partly simulated. Load real ones on their own.")
    _check_conditions_agree(tables, reading)

    conjunctions = in_order([*conjunctions, *(label for part in parts for label in part.labels)])
    kind = kinds.pop()
    columns: list[Label] = [(place,) for place in range(len(categories.names))]
    columns += conjunctions if kind == "rating" else []
    places = {label: place for place, label in enumerate(columns)}
    cell = np.concatenate(
        [
            part.item * len(columns)
            + np.array([places.get(label, 0) for label in part.labels])[part.label]
            for part in parts
        ]
    )
    who = np.concatenate([part.who for part in parts])
    value = np.concatenate([part.value for part in parts])
    size = len(items) * len(columns)
    if kind == "count":
        who, cell, value = _summed(who * size + cell, value, size)
        if not value.any():
            raise StudyError(f"{tables[0].name}: every count is 0. Give some responses.")
    names = tuple(name for _, name in participants.values() if name)
    units = scale if scale and kind == "rating" else (0.0, 1.0)
    responses = Responses(kind, (len(items), len(columns)), units, names, who, cell, value)
    return Gathered(responses, conjunctions, tables, " and ".join(sorted(simulated)))


def _summed(pairs: Positions, value: Matrix, size: int) -> tuple[Positions, Positions, Matrix]:
    places, distinct = pd.factorize(pairs)
    return distinct // size, distinct % size, np.bincount(places, value).astype(float)


def _item_header(table: Table, reading: Reading) -> str:
    if header := reading.header(table, "item"):
        return header
    raise StudyError(
        f"{table.name} has no item column; its columns are {listing(table.headers, most=40)}. "
        'Name the one that says which test item a row is about: columns={"item": ...}.'
    )


def _explain_empty(table: Table, reading: Reading, last: bool) -> None:
    """A participant who stopped early leaves an empty file, but some file must hold responses."""
    if last:
        found = [
            f" Its {header} is {listing(filter(None, table.text(header).used()), 'or')}."
            for name in reading.where
            if (header := table.find(name))
        ]
        mend = "Choose other rows to keep." if found else "Fill some in."
        raise StudyError(f"{table.name} holds no responses.{''.join(found)} {mend}")


def _check_conditions_agree(tables: Sequence[Table], reading: Reading) -> None:
    """Files of one participant each may be of one condition each, and still differ."""
    if len(tables) > 1:
        for name in ("condition", "phase"):
            found = [
                words
                for table in tables
                if (header := table.find(name))
                for words in table.text(header).used()
            ]
            Table("The files", pd.DataFrame({name: found})).select(reading.where)


def _items(table: Table, header: str, lookup: cells.Lookup, items: Sequence[str]) -> Positions:
    def place(words: str) -> int:
        found = lookup.find(words)
        return -1 if found is None else found

    def cause(row: int) -> str:
        words = text.at(row)
        if not words:
            return "there is a response but no item. Name the item, or choose the rows to keep."
        padded = [item for item in items if item.lstrip("0") == words.lstrip("0")]
        if padded:
            return f'"{words}" is not a test item. If it is {padded[0]}, store the column as text.'
        return (
            f'"{words}" is not a test item ({listing(items, "or")}). '
            "Mend it, add it to the test items, or choose the rows to keep."
        )

    text = table.text(header)
    places = text.map(place, np.intp)
    table.refuse(places < 0, cause)
    return places


def _participants(
    table: Table, reading: Reading, default: str, known: dict[str, tuple[int, str]]
) -> Positions:
    """Each row's participant, adding new ones to `known`."""

    def place(words: str) -> int:
        return known.setdefault(cells.key(words), (len(known), cells.name(words)))[0]

    header = reading.header(table, "participant")
    if header is None or not any(used := table.text(header).used()):
        return np.full(len(table), place(default))
    text = table.text(header)
    if "" in used:
        table.refuse(~text.map(bool, bool), lambda _: "the participant is empty. Fill it in.")
    places = {words: place(words) for words in used}
    return text.map(lambda words: places.get(words, 0), np.intp)


def _simulated(table: Table) -> set[str]:
    """A `simulated` column says true, or names the rule that made each row."""
    header = table.find("simulated")
    marks = table.text(header).used() if header else [""]
    meanings = dict.fromkeys(("true", "yes", "1"), "an unnamed rule")
    meanings |= dict.fromkeys(("false", "no", "0"), "")
    return {meanings.get(words.casefold(), words) for words in marks}


def _check(
    answers: Answers,
    who: Positions,
    item: Positions,
    categories: Categories,
    scale: tuple[float, float] | None,
    reading: Reading,
) -> _Rows:
    table, value = answers.table, answers.value
    rows = _Rows(answers.kind, who, item, answers.labels, answers.label, value)
    if answers.kind == "rating":
        if scale is None:
            raise StudyError(
                f"{table.name} holds ratings, but their scale is not known. Give its two ends: "
                "scale=(1, 7), or scale = [1, 7] in study.toml."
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
        return _Rows("count", who, item, answers.labels, answers.label, value)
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


def _complete(answers: Answers, rows: _Rows, n: Matrix | None, width: int) -> _Rows:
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
    return _Rows(
        rows.kind if n is None else "count",
        np.repeat(visits // stride, width),
        np.repeat(visits % stride, width),
        [(position,) for position in range(width)],
        np.tile(np.arange(width), len(visits)),
        grid.ravel(),
    )
