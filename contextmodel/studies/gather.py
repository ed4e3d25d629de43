"""Check tables of answers against a study, and gather them into its responses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from contextmodel.studies import cells
from contextmodel.studies.amounts import Rows, checked
from contextmodel.studies.choosing import choose_sheets
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import StudyError, listing
from contextmodel.studies.labels import Categories, Label
from contextmodel.studies.layouts import Layouts, Reading
from contextmodel.studies.responses import Positions, Responses
from contextmodel.studies.sources import Sheet
from contextmodel.studies.table import Table


@dataclass(frozen=True)
class Gathered:
    responses: Responses
    conjunctions: tuple[Label, ...]
    tables: list[Table]
    notes: list[str]
    simulated_by: str  # "" for real responses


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
    layouts = Layouts(categories, items, reading, scale is not None)
    people, notes = choose_sheets(sheets, layouts)
    participants: dict[str, tuple[int, str]] = {}
    parts: list[Rows] = []
    tables, simulated = [], set()
    for sheet, person in people.items():
        whole = layouts.table(sheet)
        item_header = _item_header(whole, layouts)
        answers = layouts.answers(whole.select(reading.where))
        table = answers.table
        if not len(table):
            tables.append(table.noting("it holds no responses."))
            _explain_empty(whole, reading, last=not parts and len(tables) == len(people))
            continue
        tables.append(table)
        item = _items(table, item_header, layouts.items, items)[answers.row]
        who = _participants(table, reading, person, participants)
        parts.append(checked(answers, who[answers.row], item, categories, scale, reading))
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
    notes += [note for table in tables for note in table.notes]
    return Gathered(responses, conjunctions, tables, notes, " and ".join(sorted(simulated)))


def _summed(pairs: Positions, value: Matrix, size: int) -> tuple[Positions, Positions, Matrix]:
    places, distinct = pd.factorize(pairs)
    return distinct // size, distinct % size, np.bincount(places, value).astype(float)


def _item_header(table: Table, layouts: Layouts) -> str:
    if sum(layouts.items.find(header) is not None for header in table.headers) > 2 and all(
        map(layouts.label, filter(None, table.text(table.headers[0]).used()))
    ):
        raise StudyError(
            f"{table.name} has the items across and the categories down. "
            "Transpose it, so that each item has a row."
        )
    if header := layouts.item_header(table):
        return header
    raise StudyError(
        f"{table.name} has no item column; its columns are {listing(table.headers, most=40)}. "
        "Call the one that names each row's test item `item`, or give it as the item column."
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
