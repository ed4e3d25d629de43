"""A table of raw cells, whose columns are read as text or as numbers."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contextmodel.reading.options import Arguments, Options, Question
from contextmodel.reading.workbooks import UNCALCULATED
from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError
from contextmodel.studies.wording import counted, listing

Rows = NDArray[np.bool_]

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_HUNDREDS = re.compile(r"[1-9]\d\d")
# A survey's point on a scale, as "7 - very likely" or "1 (never)".
_LABELLED = re.compile(r"([+-]?\d+) ?(?:[-–=:] ?|\()[^\W\d]\D+")
_CODES = [sign * code for code in (77, 88, 99, 777, 888, 999, 9999, 99999) for sign in (1, -1)]


@dataclass(frozen=True)
class Text:
    """A column as its distinct texts and each row's place among them, so each is cleaned once."""

    codes: NDArray[np.intp]
    distinct: list[str]

    def __getitem__(self, rows: Any) -> Text:
        return Text(self.codes[rows], self.distinct)

    def map(self, convert: Callable[[str], Any], dtype: type) -> NDArray[Any]:
        return np.array([convert(words) for words in self.distinct], dtype=dtype)[self.codes]

    def at(self, row: int) -> str:
        return self.distinct[self.codes[row]]

    def to_list(self) -> list[str]:
        return [self.distinct[code] for code in self.codes]

    def used(self) -> list[str]:
        """The texts that occur, in the order first met."""
        return list(self._used)

    @cached_property
    def _used(self) -> dict[str, None]:
        return dict.fromkeys(self.distinct[code] for code in pd.unique(self.codes))


def joined(texts: Sequence[Text], join: Callable[..., str]) -> Text:
    """One column made from several, with `join` called once for each combination that occurs."""
    codes = np.zeros(len(texts[0].codes), np.intp)
    for text in texts:
        codes = pd.factorize(codes * len(text.distinct) + text.codes % len(text.distinct))[0]
    samples = np.zeros(codes.max(initial=-1) + 1, np.intp)
    samples[codes] = np.arange(len(codes))
    return Text(codes, [join(*(text.at(row) for text in texts)) for row in samples.tolist()])


@dataclass(frozen=True)
class Table:
    """Raw cells under clean headers. The frame's index is the row number that the user sees."""

    name: str
    frame: pd.DataFrame
    given: int = 0  # rows in all, but for the header
    skipped: Mapping[str, int] = field(default_factory=dict)  # by a phrase; "" for empty rows
    header_row: int = 0
    unnamed: tuple[str, ...] = ()  # leading columns without a header, such as row numbers
    repeated: frozenset[str] = frozenset()  # headers that stood more than once
    short: Mapping[int, int] = field(default_factory=dict)  # rows that end early: columns reached
    semicolons: bool = False
    _texts: dict[str, Text] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def headers(self) -> list[str]:
        return self.frame.columns.tolist()

    def find(self, name: str) -> str | None:
        """The header that spells this name, in any letter case."""
        if name in self.frame.columns:
            return name
        found = [header for header in self.headers if cells.key(header) == cells.key(name)]
        if len(found) > 1:
            raise StudyError(f"{self.name}: {listing(found)} differ only in case. Rename one.")
        return found[0] if found else None

    def text(self, header: str) -> Text:
        if header not in self._texts:
            codes, distinct = pd.factorize(self.frame[header].to_numpy())
            # Empty cells have code -1, which finds the "" at the end.
            self._texts[header] = Text(codes, [*map(cells.text, distinct.tolist()), ""])
        return self._texts[header]

    def is_numeric(self, header: str) -> bool:
        """Whether a column holds some numbers, and no words."""
        if self.frame[header].dtype.kind in "iuf":
            return bool(self.frame[header].notna().any())
        given = [words for words in self.text(header).used() if not cells.is_blank(words)]
        return bool(given) and None not in map(cells.number, given)

    def numbers(
        self, header: str, missing: Collection[str] | None = None, unit: str = ""
    ) -> NDArray[np.float64]:
        """A column's numbers, NaN where it is empty or holds a `missing` code."""
        column, codes = self.frame[header], {cells.key(code) for code in missing or ()}
        if column.dtype.kind in "iuf":
            values = column.to_numpy(float, na_value=np.nan)
            self.refuse(np.isinf(values), lambda _: f"{header} is infinite. Give a number.")
        else:
            text = self.text(header)
            empty = text.map(lambda words: cells.is_blank(words) or cells.key(words) in codes, bool)
            bare = Text(text.codes, [_bare_number(words, unit) for words in text.distinct])
            values = np.where(empty, np.nan, bare.map(cells.number, float))
            if (wrong := np.isnan(values) & ~empty).any():
                word = text.at(int(wrong.argmax()))
                self.ask(
                    wrong,
                    f'{header} is "{word}", which is not a number. Type one, or empty the cell.',
                    {f'"{word}" means that it is missing': {"missing": [word]}},
                )
            self._refuse_thousands(header, bare)
        numbers = [number for code in codes if (number := cells.number(code)) is not None]
        return np.where(np.isin(values, numbers), np.nan, values) if numbers else values

    def _refuse_thousands(self, header: str, text: Text) -> None:
        """1,234 is a fraction only where the file shows that its decimal mark is the comma."""
        commas = [words for words in text.distinct if "," in words]
        # Beside 950, in a file from a decimal-comma country, 1.200 may well be thousands.
        if not commas and not (self.semicolons and any(map(_HUNDREDS.fullmatch, text.distinct))):
            return
        points = any("." in words for words in text.distinct)
        decimal = not (commas and all(map(_THOUSANDS.fullmatch, commas))) or (
            self.semicolons and not points
        )
        doubtful = "." if decimal else ","
        self.refuse(
            text.map(lambda words: doubtful in words and bool(_THOUSANDS.fullmatch(words)), bool),
            lambda row: (
                f'{header} is "{text.at(row)}", which could be a fraction or thousands. '
                "Use one decimal mark throughout, and no mark for thousands."
            ),
        )

    # Objections

    def place(self, wrong: Rows) -> str:
        more = int(wrong.sum()) - 1
        others = f" (and {counted(more, 'more row')})" if more else ""
        return f"{self.name}, row {self.frame.index[int(wrong.argmax())]}{others}"

    def refuse(self, wrong: Rows, cause: Callable[[int], str]) -> None:
        """Raise for the first wrong row, if there is one."""
        if wrong.any():
            raise StudyError(f"{self.place(wrong)}: {cause(int(wrong.argmax()))}")

    def ask(self, rows: Rows, doubt: str, answers: Mapping[str, Arguments]) -> NoReturn:
        raise Question(f"{self.place(rows)}: {doubt}", answers)

    def ask_if_code(self, rows: Rows, code: int, what: str, options: Options) -> NoReturn:
        self.ask(
            rows,
            f"{what} is {code}, far from its other values. Is that a code for a missing one?",
            {
                f"{code} means missing": {"missing": [code]},
                "It is real": options.vouching_for(code),
            },
        )

    def refuse_repeated(self, headers: Iterable[str]) -> None:
        if repeated := [header for header in headers if header in self.repeated]:
            place = f"{self.name}, row {self.header_row}" if self.header_row else self.name
            raise StudyError(
                f"{place} could not be taken as a header: it has {listing(repeated)} more than "
                "once. Give each column a name of its own, in one header row."
            )

    def check_used(self, headers: Collection[str], may_end: Collection[int] = ()) -> None:
        """Refuse what is harmless only in an unused column. Some rows `may_end` early."""
        self.refuse_repeated(headers)
        for header in headers:
            if self.frame[header].dtype.kind == "O":
                text = self.text(header)
                formulas = (
                    w for w in text.distinct if w.startswith(UNCALCULATED) and w in text.used()
                )
                if formula := next(formulas, ""):
                    raise StudyError(
                        f"{self.name}, cell {formula.removeprefix(UNCALCULATED)}: its formula has "
                        "no stored result. Open the workbook, have it recalculated, and save it."
                    )
        if not self.short:
            return
        # A row may leave off remarks at its end. Were a cell lost, a word would slide into view.
        needed = [h in headers or self.is_numeric(h) for h in self.headers]
        least = max((place + 1 for place, is_needed in enumerate(needed) if is_needed), default=0)
        rows = [
            row for row, reached in self.short.items() if reached < least and row not in may_end
        ]
        self.refuse(
            self.frame.index.isin(rows) & self.filled(),
            lambda _: (
                "there are fewer cells than the header has, so some may have slid to the left. "
                "Put an empty cell where a value is missing."
            ),
        )

    # Leaving rows out

    def keep(self, rows: Rows) -> Table:
        """Some rows, to look at. To leave the others out of a reading, use `without`."""
        if rows.all():
            return self
        texts = {header: text[rows] for header, text in self._texts.items()}
        return replace(self, frame=self.frame[rows], _texts=texts)

    def without(self, rows: Rows, phrase: str) -> Table:
        """`phrase` is for the account, with {} for so many rows."""
        if not rows.any():
            return self
        filled, skipped = int(self.keep(rows).filled().sum()), dict(self.skipped)
        for why, number in ((phrase, filled), ("", int(rows.sum()) - filled)):
            if number:
                skipped[why] = skipped.get(why, 0) + number
        return replace(self.keep(~rows), skipped=skipped)

    def filled(self) -> Rows:
        """Which rows hold anything, besides a row number."""
        filled = np.zeros(len(self), bool)
        for header in self.headers:
            if header not in self.unnamed and not filled.all():
                column = self.frame[header]
                is_number = column.dtype.kind in "iuf"
                filled |= (
                    column.notna().to_numpy() if is_number else self.text(header).map(bool, bool)
                )
        return filled

    def select(self, where: Mapping[str, Sequence[str]]) -> Table:
        """The rows that `where` asks for, by those of its columns that this table has."""
        table = self
        for name, wanted in where.items():
            if header := self.find(name):
                keys, text = set(map(cells.key, wanted)), table.text(header)
                kept = np.array([cells.key(words) in keys for words in text.distinct])[text.codes]
                values = listing((words or "empty" for words in wanted), "or")
                table = table.without(~kept, f"left out {{}} where {header} is not {values}")
        return table


def _bare_number(words: str, unit: str) -> str:
    labelled = _LABELLED.fullmatch(words)
    return labelled[1] if labelled else words.removesuffix(unit).strip()


def likely_code(values: NDArray[np.float64], options: Options) -> int | None:
    """A number such as -99 or 999 that lies far from the others, as a missing one's code does."""
    distinct = pd.unique(values[~np.isnan(values)])
    coded = np.isin(distinct, [*_CODES, -1, -9])
    if coded.any() and len(others := distinct[~coded]) > 2:
        low, high = others.min(), others.max()
        for code in map(int, distinct[coded]):
            far = max(low - code, code - high) > 3 * (high - low) or code < 0 < low
            if far and not options.is_real(str(code)):
                return code
    return None
