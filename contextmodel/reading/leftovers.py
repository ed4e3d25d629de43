"""A column that the layout leaves out may hold answers, count them, or say what the keys mean."""

import pandas as pd

from contextmodel.reading import headers
from contextmodel.reading.choosing import Chosen
from contextmodel.reading.layouts import SURVEY, TRIALS
from contextmodel.reading.names import Names
from contextmodel.reading.options import KINDS, Question
from contextmodel.reading.roles import OF_ITEM, counts_rows, having
from contextmodel.reading.table import joined

_LONGEST_TALLY, _WIDEST_TALLY = 100_000, 6


def check_leftovers(one: Chosen, names: Names) -> None:
    options = names.options
    spare = [
        header
        for header in one.table.headers
        if header not in (*one.roles, *one.table.unnamed) and not headers.is_timing(header)
    ]
    if one.layout is SURVEY:
        _ask_about_questions(one, spare, names)
    if one.layout is TRIALS and not options.columns.keys() & set(KINDS):
        _ask_about_tallies(one, spare)
    if one.layout is TRIALS and "response" not in options.columns:
        _ask_about_choices(one, spare, names)


def _ask_about_tallies(one: Chosen, spare: list[str]) -> None:
    """In a table of trials, some answer recurs. In a tally, each stands once beside a number."""
    table, answers = one.table, one.answers
    if len(table) > _LONGEST_TALLY:
        return
    person = table.text(one.person_column).codes[answers.row] if one.person_column else 0
    rows = pd.DataFrame(
        {"who": person, "item": answers.item.codes, "chose": answers.category.codes}
    )
    if rows.duplicated().any():
        return
    like_a_tally = rows.duplicated(["who", "item"]).any() and len(table.headers) <= _WIDEST_TALLY
    for header in filter(table.is_numeric, spare):
        explained = headers.is_counter(header) or headers.is_mark(header) or headers.role_of(header)
        varies = len(table.text(header).used()) > 1 and not counts_rows(table, header)
        if headers.is_tally(header) or (like_a_tally and varies and not explained):
            raise Question(
                f"{table.name}: is each row one trial, or does {header} say how many gave that "
                "response?",
                {
                    f"{header} counts them": {"columns": {"count": header}},
                    f"{header} is their proportion or percentage": {
                        "columns": {"proportion": header}
                    },
                    "Each row is one trial": {"columns": {"count": None}},
                },
            )


def _ask_about_choices(one: Chosen, spare: list[str], names: Names) -> None:
    """More categories, which are neither the same choices again nor fixed by item or person."""
    table, read = one.table, having(one.roles, "response")
    for header in spare:
        alike = headers.words(header).rstrip("0123456789 ") == headers.words(read[0])
        if not (alike or (table.frame[header].dtype.kind == "O" and not table.is_numeric(header))):
            continue
        if not names.are_keys(table.text(header)):
            continue
        text = table.text(header)[one.answers.row]
        person = [table.text(one.person_column)[one.answers.row]] if one.person_column else []
        if len(text.used()) < 2 and not alike:
            continue
        fixed_by = [one.answers.category, *([] if alike else [one.answers.item, *person])]
        pairs = (joined([other, text], lambda *row: "\t".join(row)) for other in fixed_by)
        if all(len(p.used()) > len(o.used()) for p, o in zip(pairs, fixed_by, strict=True)):
            raise Question(
                f"{table.name}: {header} holds categories, as {read[0]} does. What is it?",
                {
                    "More responses": {"columns": {"response": [*read, header]}, "pool": [header]},
                    "The right answer": {"columns": {"correct": header}},
                    "Leave it out": {"columns": {"response": read}},
                },
            )


def _ask_about_questions(one: Chosen, spare: list[str], names: Names) -> None:
    """A survey's column that is filled in like the items' may be an item, asked again."""
    table, answered = one.table, set(map(names.item, one.answers.item.distinct))
    asked = dict(zip(having(one.roles, OF_ITEM), one.answers.item.distinct, strict=True))
    lacking = [item for place, item in enumerate(names.study.items) if place not in answered]
    for header in spare if one.answers.kind == "trial" else ():
        if names.is_unwanted(header) or headers.is_mark(header):
            continue
        like = [other for other in asked if header.startswith(other)]
        if names.are_keys(table.text(header)) and (like or not table.is_numeric(header)):
            likely = [asked[max(like, key=len)]] if like else lacking[:6]
            raise Question(
                f"{table.name}: {header} holds choices, but names no test item.",
                {f"It is {item}": {"items": {header: item}} for item in likely}
                | {"Leave it out": {"items": {header: None}}},
            )
