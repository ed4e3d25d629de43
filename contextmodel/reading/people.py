"""Whose each answer is, so that nobody is dropped, merged with another, or counted twice."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from contextmodel.reading import headers
from contextmodel.reading.account import POOLED, Reading
from contextmodel.reading.amounts import Part
from contextmodel.reading.choosing import Chosen
from contextmodel.reading.layouts import SURVEY
from contextmodel.reading.options import Arguments, Options, Question, is_named
from contextmodel.reading.sources import Sheet
from contextmodel.reading.table import Table
from contextmodel.studies import cells
from contextmodel.studies.responses import Positions
from contextmodel.studies.wording import listing

_FEWEST_TO_TELL = 4
_VERSION = re.compile(r"( ?\(\d+\)|[ _-]+(copy|final|new|v\d+|corrected|fixed|revised))+$", re.I)
_ANYONES = re.compile(r"respons|answer|data|template|result|export|download|untitled|book|sheet")


class People:
    """Without a participant column, each table is one person's, or each row of a survey."""

    def __init__(self, chosen: Sequence[Chosen]) -> None:
        self.names: list[str] = []
        self._places: dict[tuple[str, str], int] = {}
        self._titles = Counter(cells.key(one.sheet.title) for one in chosen)
        self._taken: set[str] = set()

    def of(self, one: Chosen) -> Positions:
        """Each answer's participant."""
        table, sheet, row = one.table, one.sheet, one.answers.row
        own = sheet.title if self._titles[cells.key(sheet.title)] == 1 else sheet.name
        own, named = "" if one.alone else own, one.answers.person
        if header := one.person_column:
            empty = ~table.text(header).map(bool, bool)
            table.refuse(empty, lambda _: "the participant is empty. Fill it in.")
            named = table.text(header)[row]
        if named:
            places = {words: self._place(words) for words in named.used()}
            return named.map(lambda words: places.get(words, 0), np.intp)
        if one.layout is SURVEY:
            names = (f"{own} row {number}".strip() for number in table.frame.index)
            return np.array([self._place(name, sheet.name) for name in names])[row]
        return np.full(len(row), self._place(own, sheet.name))

    def _place(self, name: str, sheet: str = "") -> int:
        """A person who is named after a file is not one who is named so in another's column."""
        key = cells.key(name), sheet
        if key not in self._places:
            place = self._places[key] = len(self.names)
            self.names.append(
                f"{name} ({place + 1})" if key[0] in self._taken else cells.name(name)
            )
            self._taken.add(key[0])
        return self._places[key]


def check_spellings(people: Sequence[str], options: Options) -> None:
    first: dict[str, str] = {}
    for name in people:
        other = first.setdefault(cells.look_of(name), name)
        if other != name and not is_named(options.use, name):
            raise Question(
                f'The participants "{other}" and "{name}" may be one person. If so, spell the '
                "name one way.",
                {"They are two people": {"use": [name]}},
            )


def check_reruns(
    chosen: Sequence[Chosen], parts: Sequence[Part], people: Sequence[str], reading: Reading
) -> None:
    """One name on the same items in two files: a second run, or two people under a default name."""
    options, first = reading.options, dict[tuple[int, int], Sheet]()
    for one, part in zip(chosen, parts, strict=True):
        if len(chosen) == 1 or not one.person_column or is_named(options.use, *one.sheet.names):
            continue
        if any(role == POOLED and options.settles(h) for h, role in one.roles.items()):
            continue
        for pair in set(zip(part.who.tolist(), part.item.tolist(), strict=True)):
            if (other := first.setdefault(pair, one.sheet)) is not one.sheet:
                raise Question(
                    f"{other.name} and {one.sheet.name} both hold answers of the participant "
                    f"{people[pair[0]]}, to the same items.",
                    {
                        f"Leave out {other.name}": {"ignore": [other.name]},
                        f"Leave out {one.sheet.name}": {"ignore": [one.sheet.name]},
                        "Both are that person's": {"use": [one.sheet.name]},
                        "Each file is another person's": {"columns": {"participant": None}},
                    },
                )


def check_for_people(one: Chosen, options: Options) -> None:
    """Without a participant column, ask about one whose values each go through the items."""
    if one.person_column or "participant" in options.columns or one.layout is SURVEY:
        return
    table, item = one.table, np.zeros(len(one.table), np.intp)
    item[one.answers.row] = one.answers.item.codes
    for header in table.headers:
        other = headers.is_timing(header) or headers.is_counter(header) or headers.is_mark(header)
        if header not in one.roles and not other and _groups_like_people(table, header, item):
            raise Question(
                f"{table.name} has no participant column. Does {header} name the participants?",
                {
                    "Yes": {"columns": {"participant": header}},
                    "No": {"columns": {"participant": None}},
                },
            )


def _groups_like_people(table: Table, header: str, item: np.ndarray) -> bool:
    codes, values = pd.factorize(table.frame[header])
    item, items = pd.factorize(item)
    if not 1 < len(values) <= len(table) / max(2, len(items) / 2) or codes.min() < 0:
        return False
    pairs = np.bincount(codes * len(items) + item, minlength=len(values) * len(items))
    times = pairs.reshape(len(values), -1)
    in_runs = np.count_nonzero(np.diff(codes)) == len(values) - 1
    balanced = len(items) > 3 and np.ptp(times) == 0
    saw_most = ((times > 0).sum(axis=1) > max(1, len(items) / 2)).all()
    return bool(balanced or (in_runs and saw_most))


def check_sheets_are_people(chosen: Sequence[Chosen], reading: Reading) -> None:
    """Sheets called Means and SD, or folders called control and sleep, are not simply people."""
    per_folder = Counter(one.sheet.folder for one in chosen)
    by_folder = sum(number > 1 for number in per_folder.values()) > 1
    kinds: dict[frozenset[str], list[Chosen]] = {}
    for one in chosen:
        # Where the difference is in a column too, it has been asked about there.
        settled = any(map(reading.options.settles, one.table.headers))
        hints = set() if settled else headers.hints(one.sheet.name)
        kinds.setdefault(frozenset([*hints, *[one.sheet.folder] * by_folder]), []).append(one)
    groups = list(kinds.values())
    if sum(not _vouched(reading, *group) for group in groups) < 2:
        return
    answers: dict[str, Arguments] = {"Use them all": {"use": ["*"]}}
    for group in groups[:6]:
        some = listing((one.sheet.name for one in group), most=2)
        answers[f"Only {some}"] = {"ignore": [one.sheet.name for one in chosen if one not in group]}
    firsts = [group[0].sheet for group in groups]
    raise Question(
        "There are several sheets that could be the responses: "
        f"{listing(sheet.title if sheet.book else sheet.name for sheet in firsts)}. "
        "By their names, they are not simply different people's.",
        answers,
    )


def without_copies(chosen: list[Chosen], reading: Reading) -> list[Chosen]:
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


def check_versions(chosen: Sequence[Chosen], reading: Reading) -> None:
    """data (1).csv is another person's, but Ann (1).csv may be Ann's, handed in again."""
    first: dict[tuple[str, str], Chosen] = {}
    for one in (one for one in chosen if not one.person_column):
        name = _VERSION.sub("", one.sheet.title).casefold()
        other = first.setdefault((one.sheet.folder, name), one)
        renamed = one.sheet.title.casefold() != other.sheet.title.casefold()
        if renamed and not _ANYONES.search(name) and not _vouched(reading, one, other):
            names = other.sheet.name, one.sheet.name
            raise Question(
                f"By their names, {listing(names)} may be two versions of one person's answers.",
                {f"Leave out {name}": {"ignore": [name]} for name in names}
                | {"They are two people": {"use": [one.sheet.name]}}
                | {"Every file is another person's": {"use": ["*"]}},
            )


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
