"""Which of the sheets given hold responses. The others are left out, or asked about."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from contextmodel.reading import conditions, headers
from contextmodel.reading.account import Reading
from contextmodel.reading.answers import Answers
from contextmodel.reading.curve_layouts import as_long
from contextmodel.reading.layouts import TRIALS, Layout, find_layout
from contextmodel.reading.names import Names
from contextmodel.reading.options import KINDS, OF_CURVES, Question, is_named
from contextmodel.reading.parsing import read_table
from contextmodel.reading.roles import OF_CATEGORY, OF_ITEM, OF_PERSON, Roles, response_roles, the
from contextmodel.reading.sources import Sheet
from contextmodel.reading.stray_rows import without_stray_rows
from contextmodel.reading.table import Table
from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError
from contextmodel.studies.wording import listing

_NO_RESPONSES = "it holds no responses"
_ANSWERS = ("response", *KINDS, *OF_CURVES, OF_CATEGORY, OF_ITEM, OF_PERSON)


@dataclass(eq=False)
class Chosen:
    """A table of responses."""

    sheet: Sheet
    layout: Layout
    roles: Roles
    whole: Table
    answers: Answers
    alone: bool  # no other table was laid out as responses
    condition: str
    names: Names  # of that condition's items and categories
    skipped: Mapping[str, int]  # of the whole sheet, by any of its conditions

    @property
    def table(self) -> Table:
        return self.answers.table

    @property
    def person_column(self) -> str | None:
        header = the(self.roles, "participant")
        return header if header and any(self.table.text(header).used()) else None


def readable(sheets: Sequence[Sheet], reading: Reading) -> list[Sheet]:
    """The sheets that could be opened, and that the user has not said to leave out."""
    kept = []
    for sheet in sheets:
        if is_named(reading.options.ignore, *sheet.names):
            reading.leave_out(sheet, "you said to")
        elif sheet.faulty:
            raise or_leave_out(StudyError(sheet.unread), sheet, len(sheets))
        elif sheet.content is None:
            reading.leave_out(sheet, sheet.unread)
        else:
            kept.append(sheet)
    return kept


def or_leave_out(error: StudyError, sheet: Sheet, given: int) -> StudyError:
    """The error, with one more way to answer it if there are other sheets."""
    doubt, answers = (
        (error.doubt, error.answers) if isinstance(error, Question) else (str(error), {})
    )
    if given == 1 or any("ignore" in arguments for arguments in answers.values()):
        return error
    return Question(doubt, {**answers, f"Leave out {sheet.name}": {"ignore": [sheet.name]}})


def choose(sheets: Sequence[Sheet], names: Names, reading: Reading) -> list[Chosen]:
    laid_out: dict[Sheet, tuple[Table, Layout, Roles]] = {}
    failed: dict[Sheet, tuple[Table | None, StudyError]] = {}
    read = _table_reader(names)
    for sheet in readable(sheets, reading):
        table = None
        try:
            table = read(sheet)
            table = as_long(table, names)
            possible = response_roles(table, names)
            reading.seen.append(("responses", table, possible))
            laid_out[sheet] = table, *find_layout(table, possible, names)
            reading.seen[-1] = "responses", table, laid_out[sheet][2]
        except StudyError as error:
            failed[sheet] = table, error
    if not laid_out:
        if not failed:
            given = listing(sheet.name for sheet in sheets)
            raise StudyError(f"There are no tables of responses among {given}. Give CSV or xlsx.")
        raise max(failed.values(), key=lambda one: -1 if one[0] is None else one[0].frame.size)[1]
    for sheet, (table, problem) in failed.items():
        if _may_hold_responses(sheet, table, list(laid_out.values()), names):
            raise or_leave_out(problem, sheet, len(sheets))
        reading.leave_out(sheet, f"{_NO_RESPONSES} of its own")
    return _answered(laid_out, names, reading)


def _table_reader(names: Names) -> Callable[[Sheet], Table]:
    options = names.options
    said = [*options.where, options.keys_by, *(n for one in options.columns.values() for n in one)]
    spelled = set(map(cells.key, filter(None, said)))

    @cache
    def expected(cell: str) -> int:
        if cells.number(cell) is not None and not names.label(cell):
            return 0
        if cells.key(cell) in spelled or headers.role_of(cell[:80]).isalpha():
            return 2 if cells.key(cell) != "n" else 1
        return int(bool(names.label(cell) or names.question(cell) or cells.key(cell) == "block"))

    def is_text(header: str) -> bool:
        numeric = headers.role_of(header) in ("rating", "count", "proportion", "n")
        return not numeric and (expected(header) == 2 or bool(headers.role_of(header)))

    return partial(read_table, expected=expected, is_text=is_text)


def _answered(
    laid_out: dict[Sheet, tuple[Table, Layout, Roles]], names: Names, reading: Reading
) -> list[Chosen]:
    """The tables that have responses in the rows asked for."""
    where, tables = reading.options.where, [table for table, _, _ in laid_out.values()]
    filters = [name for name in where if any(table.find(name) for table in tables)]
    selected = {}
    for sheet, (whole, layout, roles) in laid_out.items():
        if lacking := [name for name in filters if not whole.find(name)]:
            reading.leave_out(sheet, f"it has no column {listing(lacking)} to choose rows by")
            continue
        table = _without_headers(whole, roles).select(where)
        # A run that crashed can end in half a row. Any other short row may hide a response.
        if layout is TRIALS and whole.short:
            _check_trials(table, roles)
        else:
            table.check_used(roles)
        selected[sheet] = table, roles
    study, chosen = names.study, []
    named = study.conditions or conditions.named_in(list(selected.values()))
    spellers = {name: names.of(part) for name, part in study.by_condition.items()}
    for sheet, (table, roles) in selected.items():
        whole, layout, _ = laid_out[sheet]
        parts = conditions.split(table, roles, named)
        found = {
            name: _read(part, layout, roles, spellers.get(name, names))
            for name, part in parts.items()
        }
        if named and "" in found:
            found[""].refuse(
                np.ones(len(found[""].row), bool), "the condition is empty. Fill it in."
            )
        skipped = sum((Counter(one.table.skipped) for one in found.values()), Counter[str]())
        skipped.update(table.skipped if named and len(table) else {})
        alone = len(laid_out) == 1
        answered = [
            Chosen(
                sheet,
                layout,
                dict(roles),
                whole,
                one,
                alone,
                name,
                spellers.get(name, names),
                skipped,
            )
            for name, one in found.items()
            if len(one.row)
        ]
        chosen += answered
        if not answered:
            reading.leave_out(sheet, _NO_RESPONSES + " in the rows chosen" * bool(filters))
    if not chosen:
        table = max(tables, key=len)
        values = [
            f" Its {header} is {listing(filter(None, table.text(header).used()), 'or')}."
            for name in where
            if (header := table.find(name))
        ]
        mend = "Choose other rows to keep." if values else "Fill some in."
        raise StudyError(f"{table.name} holds no responses.{''.join(values)} {mend}")
    return chosen


def _read(table: Table, layout: Layout, roles: Roles, names: Names) -> Answers:
    answers = layout.read(without_stray_rows(table, roles, names), roles, names)
    unwanted = answers.item.map(names.is_unwanted, bool)
    return answers.only(~unwanted, "left out {} of items that you said to")


def _check_trials(table: Table, roles: Roles) -> None:
    """Names that slide are caught as names, so a trial's row need only reach the columns used."""
    last = max(table.headers.index(header) for header in roles)
    may_end = {row for row, reached in table.short.items() if reached > last}
    table.check_used(roles, may_end | set(table.frame.index[-1:]))


def _without_headers(table: Table, roles: Roles) -> Table:
    """Files that were joined end to end repeat their header."""
    columns = [header for header in roles if table.frame[header].dtype.kind == "O"][:2]
    if len(columns) < 2 or any(header not in table.text(header).distinct for header in columns):
        return table
    first, second = (table.text(header).map(header.__eq__, bool) for header in columns)
    return table.without(first & second, "skipped {} repeating the header")


def _may_hold_responses(
    sheet: Sheet, table: Table | None, read: list[tuple[Table, Layout, Roles]], names: Names
) -> bool:
    """Whether a sheet that is unlike the others is more than notes, or an aborted run."""
    if is_named(names.options.use, sheet.name):
        return True
    if sheet.name.lower().endswith(".toml") or sheet.part not in ("", "responses"):
        return False
    known = {cells.key(header) for one, _, _ in read for header in one.headers}
    if table is None:
        text = str(sheet.content)[:5000]
        found = set(re.findall(r"[^\s,;|'\"\[\]]+", text))
        summary = "_raw" in text  # PsychoPy's file for each loop, which repeats its trials
        return not summary and sum(names.item(words) is not None for words in found) > 1
    if any(header.endswith("_raw") for header in table.headers):
        return False
    values = {header: list(filter(None, table.text(header).used())) for header in table.headers}
    # A column that the other files have too, and leave out, holds no responses here either.
    answering = {cells.key(h) for _, _, roles in read for h in roles if roles[h] in _ANSWERS}
    numbers = any(layout is not TRIALS for _, layout, _ in read)
    answers = [
        header
        for header in table.headers
        if cells.key(header) in answering or cells.key(header) not in known
        if any(map(names.is_key, values[header])) or (numbers and table.is_numeric(header))
    ]
    items = [h for h in table.headers if any(names.item(words) is not None for words in values[h])]
    if any(the(roles, "block") for _, _, roles in read):
        items += headers.spelling("block", table.headers)
    return any(set(items) - {header} for header in answers) or any(map(names.question, answers))
