"""Before rows are pooled: are they all one kind of trial, from one group of people?"""

import re
from collections.abc import Sequence

from contextmodel.reading import headers
from contextmodel.reading.account import POOLED
from contextmodel.reading.choosing import Chosen
from contextmodel.reading.names import Names
from contextmodel.reading.options import Arguments, Question
from contextmodel.reading.roles import having, the
from contextmodel.reading.table import Text, joined
from contextmodel.studies import cells
from contextmodel.studies.wording import listing

_MOST_VALUES = 8
_KEYS = re.compile(r"counter|\bcb\b|map|\b(keys?|buttons?|left|right|side)\b")

Places = list[tuple[Chosen, str]]  # a column's tables, and its header in each


def check_marks(chosen: Sequence[Chosen], names: Names) -> None:
    """Ask about any column that marks several kinds of trial or groups. Note what is pooled."""
    options = names.options
    columns: dict[str, Places] = {}
    for one in chosen:
        for header in one.table.headers:
            if header not in one.roles:
                columns.setdefault(cells.key(header), []).append((one, header))
    for places in columns.values():
        header = places[0][1]
        first = cells.text(places[0][0].table.frame[header].iloc[0])
        if headers.is_timing(header) and not (options.settles(header) or headers.is_stage(first)):
            continue
        named = headers.is_mark(header) or headers.is_block(header) or options.settles(header)
        if not named and any(one.table.frame[h].dtype.kind != "O" for one, h in places):
            continue
        values = _values([one.table.text(h) for one, h in places])
        staged = len(values) < 30 and any(map(headers.is_stage, values))
        named = named or any(map(headers.is_flag, values[:1000]))
        if len(values) < 2 or not (named or staged or _assigns_keys(places, values, names)):
            continue
        if not options.settles(header):
            if _is_measured(values) or _only_names_people(header, places, values):
                continue
            is_block = headers.is_block(header) and not (staged or headers.is_mark(header))
            if not (is_block and _same_items_throughout(places)):
                raise _question(places, values, is_block, names)
        for one, its_header in places:
            one.roles[its_header] = POOLED


def _values(texts: Sequence[Text]) -> list[str]:
    """The values that occur, each in the spelling first met."""
    found: dict[str, str] = {}
    for text in texts:
        for words in text.used():
            found.setdefault(cells.key(words), words)
    return list(found.values())


def _assigns_keys(places: Places, values: list[str], names: Names) -> bool:
    """Each person has one value, and it is a key, or the column is named after keys or sides."""
    if len(values) > _MOST_VALUES:
        return False
    about_keys = _KEYS.search(headers.words(places[0][1])) or all(map(names.is_key, values))
    pairs = _pairs_with_people(places) if about_keys else set()
    return bool(pairs) and len(pairs) == len({person for person, _ in pairs})


def _pairs_with_people(places: Places) -> set[tuple[str, str]]:
    pairs = set()
    for one, header in places:
        texts = [one.table.text(h) for h in (header, one.person_column) if h]
        for pair in joined(texts, lambda *row: "\t".join(row)).used():
            value, _, person = pair.partition("\t")
            pairs.add((person or one.sheet.name, value))
    return pairs


def _is_measured(values: Sequence[str]) -> bool:
    numbers = [cells.number(words) for words in values if words]
    return len(values) > 12 and None not in numbers and any(n and n % 1 for n in numbers)


def _only_names_people(header: str, places: Places, values: list[str]) -> bool:
    """Online studies give each person a session id of their own."""
    pairs = _pairs_with_people(places)
    people = {person for person, _ in pairs}
    coded = "id" in headers.words(header).split() or min(map(len, values)) > 5 < len(values)
    return "session" in headers.words(header) and coded and len(pairs) == len(values) == len(people)


def _same_items_throughout(places: Places) -> bool:
    items: dict[str, set[str]] = {}
    for one, header in places:
        block = one.table.text(header)[one.answers.row]
        for pair in joined([block, one.answers.item], lambda *row: "\t".join(row)).used():
            name, _, item = pair.partition("\t")
            items.setdefault(cells.key(name), set()).add(item)
    return len({frozenset(some) for some in items.values()}) == 1


def _question(places: Places, values: list[str], is_block: bool, names: Names) -> Question:
    header = places[0][1]
    given = _values([one.whole.text(its_header) for one, its_header in places])
    listed = [words or "empty" for words in given if words or "" in values]
    place = places[0][0].sheet.name + ", among others" * (len(places) > 1)
    answers: dict[str, Arguments] = {
        f"Keep only {value or 'the empty ones'}": {"where": {header: value}}
        for value in values[-_MOST_VALUES:]
    }
    why = "which are not all of the same items" if is_block else "which may not belong together"
    conditions: dict[str, Arguments] = {"They are conditions": {"columns": {"condition": header}}}
    blocks = headers.spelling("block", places[0][0].table.headers)
    if blocks and not the(places[0][0].roles, "block"):
        as_curves: dict[str, Arguments] = {
            "They are learning curves": {"columns": {"block": blocks[0]}}
        }
        if "feedback" in headers.words(header) and all(map(names.is_key, values)):
            return Question(
                f"{place}: these are blocks of trials with feedback, as in training.",
                as_curves | {"Pool them, as choices in a test": {"pool": [header]}},
            )
        answers |= as_curves if header in blocks or "feedback" in headers.words(header) else {}
    if (
        is_block
        or any(map(headers.is_stage, values))
        or any(the(one.roles, "condition") for one, _ in places)
    ):
        conditions = {}
    if _KEYS.search(headers.words(header)) or _assigns_keys(places, values, names):
        unknown = not any(map(names.label, _pressed(places)))
        by_it: dict[str, Arguments] = {
            "The keys differ by it": {"categories": {header: {value: {} for value in values}}}
        }
        why = "and the keys may differ by it"
        answers = (by_it if unknown else _swaps(places, values, names)) | answers
    return Question(
        f"{place}: {header} has several values ({listing(listed)}), {why}.",
        answers | conditions | {"Pool them": {"pool": [header]}},
    )


def _pressed(places: Places) -> list[str]:
    return _values([one.table.text(h) for one, _ in places for h in having(one.roles, "response")])


def _swaps(places: Places, values: list[str], names: Names) -> dict[str, Arguments]:
    """With two categories, the keys can differ in only one way."""
    categories, header = names.study.categories, places[0][1]
    labels = {key: names.label(key) for key in _pressed(places)}
    if len(categories) != 2 or len(values) != 2 or not any(labels.values()):
        return {}
    swapped = {key: categories[1 - label[0]] for key, label in labels.items() if label}
    return {
        f"Swap {listing(categories)} at {value}": {"categories": {header: {value: swapped}}}
        for value in values
    }
