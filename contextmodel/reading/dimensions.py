"""Read one dimension from the training and test tables together."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NoReturn

import numpy as np

from contextmodel.reading.options import Arguments, Options
from contextmodel.reading.table import Table, likely_code
from contextmodel.studies import cells
from contextmodel.studies.design import Dimension, Matrix

Column = tuple[Table, str]

_MEASURED = re.compile(r"^-?\d[\d.,]* ?([^\W\d]+|°)$")
_NEAR_NUMBER = re.compile(r"[~≈<>]\s?\d|-?\d+\D")  # as "~3" and "3-4" are, and the code 0111 is not


def read_dimension(
    name: str, columns: Sequence[Column], kinds: Mapping[str, str | None], options: Options
) -> tuple[Dimension, list[Matrix]]:
    """The dimension, and its values in each table. Where `kinds` has None, the cells decide."""
    unknown = {"", *map(cells.key, options.missing or ())}
    if (kinds[name] or _infer_kind(name, columns, unknown, kinds)) == "numeric":
        unit = _common_unit(name, columns, options) if kinds[name] else ""
        numbers = [table.numbers(header, options.missing, unit) for table, header in columns]
        if (code := likely_code(np.concatenate(numbers), options)) is not None:
            for (table, _), found in zip(columns, numbers, strict=True):
                if code in found:
                    table.ask_if_code(found == code, code, name, options)
        return Dimension(name, None), numbers
    levels: list[str] = []
    places: dict[str, int] = {}
    values = []
    for table, header in columns:
        text = table.text(header)
        for words in (words for words in text.used() if cells.key(words) not in unknown):
            level = cells.name(words)
            place = places.setdefault(cells.key(level), len(levels))
            if place == len(levels):
                levels.append(level)
            elif not _same_word(levels[place], level):
                _refuse_value(
                    (table, header),
                    words,
                    f'{name} has both "{levels[place]}" and "{level}", which may or may not be '
                    "one value. Spell them alike if they are, or rename one if they are not.",
                )
        values.append(text.map(lambda words: places.get(cells.key(words)), float))
    if not kinds[name]:
        _ask_about_lookalikes(name, levels, columns, kinds)
    return Dimension(name, tuple(levels)), values


def _ask_about_lookalikes(
    name: str, levels: list[str], columns: Sequence[Column], kinds: Mapping[str, str | None]
) -> None:
    """A stray full stop, or full-width letters, would make a value that matches no other."""
    first: dict[str, str] = {}
    for level in levels:
        plain = cells.look_of(level)
        if plain and (other := first.setdefault(plain, level)) != level:
            cause = f'{name} has both "{other}" and "{level}". If they are one, spell them alike.'
            apart = {"They are two values": {"dimensions": {**kinds, name: "nominal"}}}
            _ask_about(level, columns, cause, apart)


def _unit_of(words: str) -> str:
    return found[1] if (found := _MEASURED.match(words)) else ""


def _common_unit(name: str, columns: Sequence[Column], options: Options) -> str:
    """The one unit that the cells give. Bare numbers beside them might be in another."""
    worded = [(table, h) for table, h in columns if table.frame[h].dtype.kind not in "iuf"]
    given = [words for table, header in worded for words in table.text(header).used()]
    if len(units := set(map(_unit_of, given)) - {""}) != 1:
        return ""
    (unit,) = units
    has_bare = len(worded) < len(columns) or any(map(cells.number, given))
    if has_bare and unit not in (*options.use, *re.findall(r"[^\W\d_]+|°", name)):
        doubt = next(filter(_unit_of, given))
        cause = f'{name} is "{doubt}", among numbers without a unit. Give them all in one unit.'
        _ask_about(doubt, columns, cause, {f"They are all in {unit}": {"use": [unit]}})
    return unit


def _same_word(first: str, second: str) -> bool:
    """Red and red are one word, but some labs use the codes A and a for two values."""
    usual = {first.lower(), first.upper(), first.capitalize(), first.title()}
    return first == second or (sum(map(str.isalpha, first)) > 2 and {first, second} <= usual)


def _infer_kind(
    name: str, columns: Sequence[Column], unknown: set[str], kinds: Mapping[str, str | None]
) -> str:
    if all(table.frame[header].dtype.kind in "iuf" for table, header in columns):
        return "numeric"
    seen = Counter(words for table, header in columns for words in table.text(header).to_list())
    seen = Counter(
        {words: times for words, times in seen.items() if cells.key(words) not in unknown}
    )
    numbers = {words for words in seen if cells.number(words) is not None}
    missing = [words for words in seen if words.casefold() in cells.NOT_AVAILABLE]
    others = [words for words in seen if words not in numbers and words not in missing]
    if not others and (numbers or not missing):
        return "numeric"
    in_words, in_numbers = (sum(seen[words] for words in kind) for kind in (others, numbers))
    stray = in_words == 1 or 4 * in_words <= in_numbers or len(numbers) > 2 * len(others)
    stray = stray and in_numbers > in_words
    stray |= bool(numbers) and all(map(_NEAR_NUMBER.match, others))
    way: Mapping[str, Arguments] = {}
    units = set(map(_unit_of, others))
    if len(units) == 1 and "" not in units and (numbers or len(others) > 2):
        doubt = others[0]
        cause = f'{name} is "{doubt}", which may be a measurement or a name.'
        way = {f"{name} is measured": {"dimensions": {**kinds, name: "numeric"}}}
    elif others and stray:
        doubt = others[0]
        cause = f'{name} is "{doubt}" among numbers. Type a number, or empty the cell.'
    elif missing:
        doubt = missing[0]
        cause = f'{name} is "{doubt}", which may be a value, or may mean that it is unknown.'
    else:
        return "nominal"
    ways = {
        **(way or {f'"{doubt}" means unknown': {"missing": [doubt]}}),
        f"The values of {name} are names": {"dimensions": {**kinds, name: "nominal"}},
    }
    return _ask_about(doubt, columns, cause, ways)


def _ask_about(
    words: str, columns: Sequence[Column], cause: str, ways: Mapping[str, Arguments]
) -> NoReturn:
    def says_it(cell: str) -> bool:
        return words in (cell, cells.name(cell))

    rows = ((table, table.text(header).map(says_it, bool)) for table, header in columns)
    table, wrong = next(one for one in rows if one[1].any())
    table.ask(wrong, cause, ways)


def _refuse_value(column: Column, words: str, cause: str) -> None:
    table, header = column
    table.refuse(np.asarray(table.text(header).map(words.__eq__, bool)), lambda _: cause)
