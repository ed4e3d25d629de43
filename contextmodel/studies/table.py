"""A table of raw cells, whose columns are read as text or as numbers."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError, counted, listing

ITEM = ("item", "stimulus")
NEVER_POOLED = ("condition", "phase")
UNNAMED = "(first column)"

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")

_HUNDREDS = re.compile(r"[1-9]\d\d")

Where = Mapping[str, object]


@dataclass(frozen=True)
class Text:
    """A column as its distinct texts and each row's place among them, so each is cleaned once."""

    codes: NDArray[np.intp]
    distinct: list[str]

    def map(self, convert: Callable[[str], Any], dtype: type) -> NDArray[Any]:
        return np.array([convert(words) for words in self.distinct], dtype=dtype)[self.codes]

    def at(self, row: int) -> str:
        return self.distinct[self.codes[row]]

    def to_list(self) -> list[str]:
        return [self.distinct[code] for code in self.codes]

    def used(self) -> list[str]:
        """The texts that occur, in the order first met."""
        return list(dict.fromkeys(self.distinct[code] for code in pd.unique(self.codes)))


@dataclass(frozen=True)
class Table:
    """Raw cells under clean headers. The frame's index is the row number that the user sees."""

    name: str
    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    semicolons: bool = False
    _texts: dict[str, Text] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def headers(self) -> list[str]:
        return list(self.frame.columns)

    def find(self, *names: str) -> str | None:
        """The header that spells the first of these names to occur, in any letter case."""
        for name in names:
            found = [header for header in self.headers if cells.key(header) == cells.key(name)]
            if name in found:
                return name
            if len(found) > 1:
                raise StudyError(f"{self.name}: {listing(found)} differ only in case. Rename one.")
            if found:
                return found[0]
        return None

    def text(self, header: str) -> Text:
        if header not in self._texts:
            codes, distinct = pd.factorize(self.frame[header])
            # Empty cells have code -1, which finds the "" at the end.
            self._texts[header] = Text(codes, [*map(cells.text, distinct.tolist()), ""])
        return self._texts[header]

    def numbers(self, header: str) -> NDArray[np.float64]:
        """A column's numbers, NaN where it is empty."""
        column = self.frame[header]
        if column.dtype.kind in "iuf":
            values = column.to_numpy(float, na_value=np.nan)
            self.refuse(np.isinf(values), lambda _: f"{header} is infinite. Give a number.")
            return values
        text = self.text(header)
        values = text.map(cells.number, float)
        empty = text.map(lambda words: not words or words.casefold() in cells.NOT_AVAILABLE, bool)
        self.refuse(
            np.isnan(values) & ~empty,
            lambda row: (
                f'{header} is "{text.at(row)}", which is not a number. '
                "Type a plain number, or leave the cell empty."
            ),
        )
        self._refuse_thousands(header, text)
        return values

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

    def refuse(self, wrong: NDArray[np.bool_], cause: Callable[[int], str]) -> None:
        """Raise for the first wrong row, if there is one."""
        if wrong.any():
            row, more = int(wrong.argmax()), int(wrong.sum()) - 1
            others = f" (and {counted(more, 'more row')})" if more else ""
            raise StudyError(f"{self.name}, row {self.frame.index[row]}{others}: {cause(row)}")

    def keep(self, rows: NDArray[np.bool_]) -> "Table":
        return self if rows.all() else replace(self, frame=self.frame[rows])

    def noting(self, note: str) -> "Table":
        return replace(self, notes=(*self.notes, f"{self.name}: {note}"))

    def filled(self) -> NDArray[np.bool_]:
        """Which rows hold anything, besides a row number."""
        filled = np.zeros(len(self), bool)
        for header in self.headers:
            if header != UNNAMED and not filled.all():
                filled[~filled] = self.keep(~filled).text(header).map(bool, bool)
        return filled

    def select(self, where: Where) -> "Table":
        """The rows that `where` asks for. Several conditions or phases are never pooled."""
        table = self
        for name, wanted in where.items():
            if header := self.find(name):
                table = table._select(header, wanted)
        chosen = {cells.key(name) for name in where}
        for name in NEVER_POOLED:
            if name not in chosen and (header := table.find(name)):
                found = list(filter(None, table.text(header).used()))
                if len(set(map(cells.key, found))) > 1:
                    raise StudyError(
                        f"{self.name}: {header} has several values ({listing(found)}), which are "
                        f"never pooled. Choose the rows to keep, such as where {name}={found[-1]}."
                    )
        return table

    def _select(self, header: str, wanted: object) -> "Table":
        choices = wanted if isinstance(wanted, list | tuple | set) else [wanted]
        keys = {cells.key(cells.text(choice)) for choice in choices}
        rows = self.text(header).map(lambda words: cells.key(words) in keys, bool)
        left_out = int(self.keep(~rows).filled().sum())
        note = (
            f"left out {counted(left_out, 'row')} where {header} is not {listing(choices, 'or')}."
        )
        return self.keep(rows).noting(note) if left_out else self
