"""What one cell says: a name, a number or nothing."""

import math
import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?%?", re.ASCII)
_PADDED_CODE = re.compile(r"0\d+")
_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))[.,]0+")
_FORMULA = re.compile(r"'*[=+\-@]")
_MINUS = str.maketrans("−–", "--")
_INVISIBLE = str.maketrans("", "", "\u200b\ufeff")

# What R, pandas and jsPsych write where there is nothing.
NOT_AVAILABLE = frozenset({"na", "n/a", "nan", "null"})


def text(cell: object) -> str:
    """A cell as its author saw it, without stray spaces. An empty cell gives ""."""
    if isinstance(cell, str) and cell.isascii() and cell.replace(".", "").isalnum():
        return cell  # as most are
    if isinstance(cell, float):
        return "" if math.isnan(cell) else repr(float(cell)).removesuffix(".0")
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    words = str(cell)
    if not words.isascii():
        words = unicodedata.normalize("NFC", words.translate(_INVISIBLE))
    words = " ".join(words.split())
    return words[1:] if words.startswith("'") and _FORMULA.match(words) else words


def is_blank(words: str) -> bool:
    return not words or words.casefold() in NOT_AVAILABLE


def defused(cell: object) -> object:
    """A cell that no spreadsheet takes for a formula. `text` undoes it."""
    if isinstance(cell, str) and _FORMULA.match(cell) and number(cell) is None:
        return f"'{cell}"
    return cell


def number(words: str) -> float | None:
    """The finite number that these words spell, if any. A code such as 0111 is a name."""
    words = unicodedata.normalize("NFKC", words).translate(_MINUS)
    if not _NUMBER.fullmatch(words) or _PADDED_CODE.fullmatch(words):
        return None
    value = float(words.replace(",", ".").removesuffix("%"))
    if not math.isfinite(value):
        return None
    return value / 100 if words.endswith("%") else value


def name(words: str) -> str:
    """A name in one spelling: 1.0 is 1, but 0111 is not 111."""
    whole = _WHOLE.fullmatch(words)
    return whole[1] if whole else words


def key(words: str) -> str:
    """What two spellings of one name have in common."""
    return name(words).casefold()


def look_of(words: str) -> str:
    """What is alike in names that differ only by a last stop, or by the width of their letters."""
    return unicodedata.normalize("NFKC", words).casefold().rstrip(".,;")


class Lookup:
    """Finds names by their exact spelling, else in any letter case where that is unambiguous."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = {known: position for position, known in enumerate(names)}
        self._loose: dict[str, int | None] = {}
        for known, position in self._exact.items():
            self._loose[key(known)] = None if key(known) in self._loose else position

    def find(self, words: str) -> int | None:
        return self._exact.get(words, self._loose.get(key(words)))
