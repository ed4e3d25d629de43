"""From a sheet to a table: find the delimiter and the header."""

import csv
import io
import json
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, takewhile

import numpy as np
import pandas as pd

from contextmodel.reading.sources import MAX_FILE_BYTES, Sheet
from contextmodel.reading.table import Table
from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError

MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
_HEAD_ROWS = 60
_PADDED = re.compile(r"0\d").match
_EPRIME_TYPES = {"STRING", "INTEGER", "FLOAT", "DOUBLE", "LONG", "DATETIME"}
# A saved study must reopen to the last digit. Before 3.1, pandas has to be asked for that.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}

# How surely a cell belongs in a header: 2 for a role's name, 1 for what data may hold too, or 0.
Expected = Callable[[str], int]
Head = list[list[str]]


def read_table(sheet: Sheet, expected: Expected, is_text: Callable[[str], bool]) -> Table:
    """`is_text` columns keep their spelling. The others are parsed as numbers where they can be."""
    content = _records(sheet) if sheet.name.lower().endswith(".json") else sheet.content
    if content is None:
        raise StudyError(sheet.unread if sheet.faulty else f"{sheet.name} holds no table.")
    if isinstance(content, pd.DataFrame):
        if not isinstance(content.index, pd.RangeIndex) or content.index.name is not None:
            names = [name or "" for name in content.index.names]
            if not set(names) & set(content.columns):
                content = content.reset_index(names=names, allow_duplicates=True)
        return _under_header(sheet.name, [cells.text(name) for name in content.columns], content, 0)

    if isinstance(content, str) and "\r" in content:
        content = content.replace("\r\n", "\n").replace("\r", "\n")
    delimiter, raw = _split_head(content) if isinstance(content, str) else ("", content)
    head = [[cells.text(cell) for cell in row] for row in raw[:_HEAD_ROWS]]
    row = _find_header(sheet.name, head, expected)
    header, start = _header_and_start(head, row, expected, delimiter)
    width = max(map(len, head[row:] if isinstance(content, str) else content))
    if width > MAX_COLUMNS:
        raise StudyError(f"{sheet.name} has more than {MAX_COLUMNS:,} columns. Remove some.")
    header += [""] * (width - len(header))
    short: dict[int, int] = {}
    if isinstance(content, str):
        # A code such as 007 must keep its zeros, in whatever column.
        padded = {at for line in head[start:] for at, cell in enumerate(line) if _PADDED(cell)}
        as_text = [
            at for at, name in enumerate(header) if not name or at in padded or is_text(name)
        ]
        body = _parse(sheet.name, content, delimiter, start, width, as_text)
        short = _short_rows(content, delimiter, start, header, body)
    else:
        body = pd.DataFrame(content[start:], dtype=object).reindex(columns=range(width))
    table = _under_header(sheet.name, header, body, start, strict=isinstance(content, str))
    around = {"above": sum(map(any, head[:row])), "below": start - row - 1}
    return replace(
        table,
        given=table.given + sum(around.values()),
        skipped={f"skipped {{}} {side} the header": rows for side, rows in around.items() if rows},
        header_row=row + 1,
        short=short,
        semicolons=delimiter == ";",
    )


def _records(sheet: Sheet) -> pd.DataFrame:
    """jsPsych's JSON: a list of trials."""
    try:
        records = json.loads(str(sheet.content))
        return pd.DataFrame([{key: cells.text(v) for key, v in one.items()} for one in records])
    except ValueError, TypeError, AttributeError, RecursionError:
        raise StudyError(f"{sheet.name} is not a list of trials. Save it as CSV.") from None


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_FILE_BYTES)  # jsPsych can put a whole image in one cell
    lines = (line[0] for line in re.finditer(r".*\n|.+", text))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _split_head(text: str) -> tuple[str, Head]:
    """The delimiter that gives most of the first rows one width, and those rows."""

    @cache
    def split(delimiter: str) -> Head:
        return list(islice(_rows(text, delimiter), _HEAD_ROWS))

    def regularity(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in split(delimiter) if len(row) > 1)
        return sum(widths.values()), max(widths.values(), default=0)

    delimiter = max(filter(text[: 2**16].count, "\t;,|"), key=regularity, default=",")
    head = split(delimiter)
    # Spaces stand inside cells too, so they are the delimiter only where nothing else is.
    if 2 * sum(len(row) > 1 for row in head) < sum(map(bool, head)) and (
        regularity(" ")[0] > 2 * regularity(delimiter)[0]
    ):
        return " ", split(" ")
    return delimiter, head


def _find_header(name: str, head: Sequence[Sequence[str]], expected: Expected) -> int:
    widths = [sum(map(bool, row)) for row in head]
    if not any(widths):
        raise StudyError(f"{name} is empty. Give it a header row and some data.")
    if len(head) > 3 and widths[0] and set(filter(None, head[0])) <= _EPRIME_TYPES:
        return 3  # E-Prime's export for StatView describes each column in three rows first
    wide = [row for row, width in enumerate(widths) if 2 * width >= max(widths)]
    # Data begin at the first full row, so the header is that row or one above it...
    candidates = [row for row in wide if row <= widths.index(max(widths))]

    def is_header(row: int) -> bool:
        others = [cell for cell in head[row] if cell and not expected(cell)]
        numbers = sum(cells.number(cell) is not None for cell in others)
        return len(others) < widths[row] and 2 * numbers <= widths[row]

    def roles(row: int) -> int:
        return len({cell for cell in head[row] if cell and expected(cell) > 1})

    row = max(candidates, key=lambda row: (is_header(row), min(widths[row], 2), -row))
    # ...unless what stands above it is as wide as the table.
    if roles(row) < 2:
        row = next((later for later in wide[:20] if roles(later) > 1), row)
    numbers = [cell for cell in head[row] if cells.number(cell) is not None and not expected(cell)]
    like_data = len(numbers) == widths[row] or (numbers and _is_like_the_next(head, row))
    if like_data and not roles(row):
        raise StudyError(
            f"{name} has no header: the first row holds numbers, not column names. "
            f"Add a header row above row {row + 1}."
        )
    return row


def _is_like_the_next(head: Sequence[Sequence[str]], row: int) -> bool:
    """Whether a row has its numbers and its words just where the next one has."""
    kinds = [[cells.number(cell) is None for cell in line] for line in head[row : row + 2]]
    return len(kinds) == 2 and kinds[0] == kinds[1]


def _header_and_start(
    head: Head, row: int, expected: Expected, delimiter: str
) -> tuple[list[str], int]:
    """The columns' names, and the place of the first row of data."""
    header, below = list(head[row]), head[row + 1 :]
    if len(below) > 1 and any(cell.startswith('{"ImportId"') for cell in below[1]):
        # Qualtrics puts each question's text under its code, and then a row for its own use.
        texts = zip(header, below[0], strict=False)
        return [text if expected(text) > expected(code) else code for code, text in texts], row + 3
    lengths = {len(line) for line in below if any(line)}
    ends_filled = all(line[-1] for line in head[row:] if line)
    if delimiter in ("\t", " ") and lengths == {len(header) + 1} and ends_filled:
        header.insert(0, "")  # R's write.table gives its row names no header
    return header, row + 1


def _parse(
    name: str, text: str, delimiter: str, skip: int, width: int, as_text: list[int]
) -> pd.DataFrame:
    if width * text.count("\n") > MAX_CELLS:
        raise StudyError(f"{name} has more than {MAX_CELLS:,} cells. Remove some columns.")
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                io.BytesIO(text.encode()),
                sep=delimiter,
                header=None,
                names=range(width),
                skiprows=skip,
                dtype=dict.fromkeys(as_text, object),
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
                skipinitialspace=True,
                **_EXACT,
            )
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise StudyError(
                f"{name}, row {line[1]}: there are more cells than the header has. "
                f'Put quotes around a cell that holds "{delimiter}".'
            ) from error
        raise StudyError(f"{name} has a quotation mark that is never closed. Close it.") from error


def _short_rows(
    text: str, delimiter: str, start: int, header: list[str], body: pd.DataFrame
) -> dict[int, int]:
    """Each row that ends early, with how many named columns it reaches. pandas hides them."""
    named = [place for place, name in enumerate(header) if name]
    if not named or body[named[-1]].notna().all():
        return {}
    # Counting is quicker than splitting. In a small file, quoted delimiters could hide a lost one.
    countable = len(text) > 2**20 or '"' not in text
    if countable and text.count(delimiter) == (len(header) - 1) * (len(body) + start):
        return {}
    first = len(list(takewhile(lambda name: not name, header)))
    lengths = np.fromiter(map(len, islice(_rows(text, delimiter), start, None)), int)
    early = np.flatnonzero((lengths > 0) & (lengths <= named[-1]))
    reached = first + np.searchsorted(named, lengths[early])
    return dict(zip((early + start + 1).tolist(), reached.tolist(), strict=True))


def _under_header(
    name: str, header: list[str], body: pd.DataFrame, start: int, strict: bool = False
) -> Table:
    """In text, which is `strict`, a value without a header means that a row has slid."""
    header = ["" if re.fullmatch(r"Unnamed: \d+|\.\.\.\d+", words) else words for words in header]
    rows = pd.RangeIndex(start + 1, start + 1 + len(body))
    raw = Table(name, body.set_axis(rows).set_axis(list(map(str, range(len(header)))), axis=1))
    kept: dict[str, str] = {}
    times, unnamed = Counter[str](), []
    for number, (place, words) in enumerate(zip(raw.headers, header, strict=True), start=1):
        if words:
            times[words] += 1
            kept[place] = words if times[words] == 1 else f"{words} (column {number})"
        elif (filled := raw.text(place).map(bool, bool)).any():
            kept[place] = f"(column {number})"
            if not times:
                unnamed.append(kept[place])
            elif strict:
                cause = f"column {number} has a value but no header. Name it or empty it."
                raw.refuse(filled, lambda _, cause=cause: cause)  # type: ignore[misc]
    frame = raw.frame[list(kept)].set_axis(list(kept.values()), axis=1)
    repeated = frozenset(words for words, count in times.items() if count > 1)
    return Table(name, frame, len(frame), unnamed=tuple(unnamed), repeated=repeated)
