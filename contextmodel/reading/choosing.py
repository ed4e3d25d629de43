"""Which of the sheets given hold responses. The others are left out, or asked about."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from contextmodel.reading import headers
from contextmodel.reading.account import Reading
from contextmodel.reading.layouts import SURVEY, TRIALS, Answers, Layout, find_layout
from contextmodel.reading.names import Names
from contextmodel.reading.options import Arguments, Question, is_named
from contextmodel.reading.parsing import read_table
from contextmodel.reading.roles import Roles, response_roles, the
from contextmodel.reading.sources import Sheet
from contextmodel.reading.table import Table
from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError, listing

_NO_RESPONSES = "it holds no responses"
_FEWEST_TO_TELL = 4


@dataclass(eq=False)
class Chosen:
    """A table of responses."""

    sheet: Sheet
    layout: Layout
    roles: Roles
    whole: Table
    answers: Answers
    alone: bool  # no other table was laid out as responses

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
    for sheet in readable(sheets, reading):
        table = None
        try:
            table = _table(sheet, names)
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
        reading.leave_out(sheet, _NO_RESPONSES)
    chosen = _answered(laid_out, names, reading)
    _ask_if_not_people(chosen, reading)
    return _without_copies(chosen, reading)


def _table(sheet: Sheet, names: Names) -> Table:
    options = names.options
    said = [*options.where, options.keys_by, *(n for one in options.columns.values() for n in one)]
    spelled = set(map(cells.key, filter(None, said)))

    def expected(cell: str) -> int:
        if cells.key(cell) in spelled or headers.role_of(cell[:80]).isalpha():
            return 2 if cells.key(cell) != "n" else 1
        return int(bool(names.label(cell) or (names.question(cell) and not cells.number(cell))))

    def is_text(header: str) -> bool:
        numeric = headers.role_of(header) in ("rating", "count", "proportion", "n")
        return not numeric and (expected(header) == 2 or bool(headers.role_of(header)))

    return read_table(sheet, expected, is_text)


def _answered(
    laid_out: dict[Sheet, tuple[Table, Layout, Roles]], names: Names, reading: Reading
) -> list[Chosen]:
    """The tables that have responses in the rows asked for."""
    where, tables = reading.options.where, [table for table, _, _ in laid_out.values()]
    filters = [name for name in where if any(table.find(name) for table in tables)]
    chosen = []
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
        answers = layout.read(table, roles, names)
        unwanted = answers.item.map(names.is_unwanted, bool)
        answers = answers.only(~unwanted, "left out {} of items that you said to")
        if len(answers.row):
            chosen.append(Chosen(sheet, layout, roles, whole, answers, len(laid_out) == 1))
        else:
            reading.leave_out(sheet, _NO_RESPONSES + " in the rows chosen" * bool(filters))
    if not chosen:
        table = max(tables, key=len)
        found = [
            f" Its {header} is {listing(filter(None, table.text(header).used()), 'or')}."
            for name in where
            if (header := table.find(name))
        ]
        mend = "Choose other rows to keep." if found else "Fill some in."
        raise StudyError(f"{table.name} holds no responses.{''.join(found)} {mend}")
    return chosen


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
    new = [header for header in table.headers if cells.key(header) not in known and values[header]]
    trials = all(layout in (TRIALS, SURVEY) for _, layout, _ in read)
    used = {cells.key(h) for _, _, roles in read for h, role in roles.items() if role != "item"}
    answering = [
        header
        for header in (*new, *(h for h in table.headers if cells.key(h) in used))
        if any(map(names.is_key, values[header])) or (not trials and table.is_numeric(header))
    ]
    answering = [header for header in answering if headers.role_of(header) != "participant"]
    return bool(answering) and any(
        names.item(w) is not None for one in values.values() for w in one
    )


def _without_copies(chosen: list[Chosen], reading: Reading) -> list[Chosen]:
    """A copy that names its participants is surely one. Otherwise two people may just agree."""
    alike: dict[object, list[Chosen]] = {}
    kept = []
    for one in chosen:
        answers = one.answers
        key = len(chosen) > 1 and (*answers.item[:200].to_list(), answers.value[:200].tobytes())
        others = alike.setdefault((key, *answers.category[:200].to_list()), [])
        original = next((other for other in others if _same_cells(one.table, other.table)), None)
        if original and one.person_column:
            reading.leave_out(one.sheet, f"it is a copy of {original.sheet.name}")
            continue
        if original and _may_be_copy(one, original) and not _vouched(reading, one, original):
            raise Question(
                f"{one.sheet.name} is a copy of {original.sheet.name}, or else two people gave "
                "just the same answers.",
                {"A copy": {"ignore": [one.sheet.name]}, "Two people": {"use": [one.sheet.name]}},
            )
        others.append(one)
        kept.append(one)
    return kept


def _may_be_copy(one: Chosen, other: Chosen) -> bool:
    """Two people often agree on a handful of choices, so then only the files' names can tell."""
    short, long = sorted((one.sheet.title, other.sheet.title), key=len)
    by_name = (short != long and short in long) or one.sheet.name.startswith(other.sheet.name)
    return by_name or one.answers.kind != "trial" or len(one.answers.row) >= _FEWEST_TO_TELL


def _same_cells(first: Table, second: Table) -> bool:
    return first.headers == second.headers and all(
        first.text(header).to_list() == second.text(header).to_list() for header in first.headers
    )


def _vouched(reading: Reading, *tables: Chosen) -> bool:
    return any(is_named(reading.options.use, *one.sheet.names) for one in tables)


def _ask_if_not_people(chosen: list[Chosen], reading: Reading) -> None:
    """Sheets called Means and SD, or folders called control and sleep, are not simply people."""
    per_folder = Counter(one.sheet.folder for one in chosen)
    folders = [folder for folder, number in per_folder.items() if number > 1]
    kinds: dict[frozenset[str], list[Chosen]] = {}
    for one in chosen:
        sheet = one.sheet
        hints = headers.hints(
            sheet.name if sheet.book else str(PurePosixPath(sheet.name).with_suffix(""))
        )
        # Where the names' difference is in a column too, it is asked about there.
        if any(reading.options.settles(header) for header in one.table.headers):
            hints = set()
        kinds.setdefault(
            frozenset(hints | ({sheet.folder} if len(folders) > 1 else set())), []
        ).append(one)
    groups = list(kinds.values())
    if len(groups) > 1 and sum(not _vouched(reading, *group) for group in groups) > 1:
        answers: dict[str, Arguments] = {"Use them all": {"use": ["*"]}}
        for group in groups[:6]:
            others = [one.sheet.name for one in chosen if one not in group]
            answers[f"Only {listing((one.sheet.name for one in group), most=2)}"] = {
                "ignore": others
            }
        firsts = listing(
            one.title if one.book else one.name for one in (group[0].sheet for group in groups)
        )
        raise Question(
            f"There are several sheets that could be the responses: {firsts}. "
            "By their names, they are not simply different people's.",
            answers,
        )
