"""From a sheet to a table: find the delimiter and the header."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import pandas as pd

from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError, counted, listing
from contextmodel.studies.sources import Sheet
from contextmodel.studies.table import UNNAMED, Table

MAX_COLUMNS = 2_000
_HEAD_ROWS = 60


def read_table(
    sheet: Sheet, expected: Callable[[str], bool], is_text: Callable[[str], bool] = lambda _: True
) -> Table:
    """Read a sheet whose header has an `expected` name. `is_text` columns keep their spelling."""
    content = sheet.content
    if isinstance(content, pd.DataFrame):
        if not isinstance(content.index, pd.RangeIndex) or content.index.name is not None:
            names = [name or "" for name in content.index.names]
            if not set(names) & set(content.columns):
                content = content.reset_index(names=names, allow_duplicates=True)
        header = [cells.text(name) for name in content.columns]
        return _under_header(sheet.name, header, content, header_row=0)

    delimiter, head = _split_head(sheet.name, content) if isinstance(content, str) else ("", [])
    head = [[cells.text(cell) for cell in row] for row in head or content[:_HEAD_ROWS]]
    row = _find_header(sheet.name, head, expected)
    width = max(map(len, head[row:]))
    if width > MAX_COLUMNS:
        raise StudyError(f"{sheet.name} has more than {MAX_COLUMNS:,} columns. Remove some.")
    header = head[row]
    lengths = {len(line) for line in head[row + 1 :] if any(line)}
    if (
        delimiter == "\t"
        and lengths == {len(header) + 1}
        and all(line[-1] for line in head[row:] if line)
    ):
        header = ["", *header]  # R's write.table gives its row names no header
    header += [""] * (width - len(header))
    if isinstance(content, str):
        as_text = [place for place, name in enumerate(header) if not name or is_text(name)]
        body = _parse(sheet.name, content, delimiter, row + 1, width, as_text)
    else:
        body = pd.DataFrame(content[row + 1 :], columns=range(width), dtype=object)
    table = replace(_under_header(sheet.name, header, body, row + 1), semicolons=delimiter == ";")
    titles = sum(map(any, head[:row]))
    return table.noting(f"skipped {counted(titles, 'row')} above the header.") if titles else table


def _split_head(name: str, text: str) -> tuple[str, list[list[str]]]:
    """The delimiter that gives most of the first rows one width, and those rows."""

    def split(delimiter: str) -> list[list[str]]:
        lines = io.StringIO(text[: 2**20], newline=None)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        return list(islice(reader, _HEAD_ROWS))

    def regularity(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in split(delimiter) if len(row) > 1)
        return sum(widths.values()), max(widths.values(), default=0)

    try:
        delimiter = max(filter(text[: 2**16].count, "\t;,|"), key=regularity, default=",")
        return delimiter, split(delimiter)
    except csv.Error as error:
        raise StudyError(f"{name} has a cell that never ends. Close its quotes.") from error


def _find_header(name: str, head: Sequence[Sequence[str]], expected: Callable[[str], bool]) -> int:
    widths = [sum(map(bool, row)) for row in head]
    if not any(widths):
        raise StudyError(f"{name} is empty. Give it a header row and some data.")
    wide = [row for row, width in enumerate(widths) if 2 * width >= max(widths)]
    # Data begin at the first full row, so the header is that row or one above it.
    candidates = [row for row in wide if row <= widths.index(max(widths))]

    def is_header(row: int) -> bool:
        others = [cell for cell in head[row] if cell and not expected(cell)]
        numbers = sum(cells.number(cell) is not None for cell in others)
        return len(others) < widths[row] and 2 * numbers <= widths[row]

    row = max(candidates, key=lambda row: (is_header(row), min(widths[row], 2), -row))
    if not is_header(row) and all(cells.number(cell) is not None for cell in head[row] if cell):
        raise StudyError(
            f"{name}, row {row + 1}: the first row holds numbers, not column names. "
            "Add a header row above it."
        )
    return row


def _parse(
    name: str, text: str, delimiter: str, skip: int, width: int, as_text: list[int]
) -> pd.DataFrame:
    if "\r" in text[: 2**16] and "\n" not in text[: 2**16]:
        text = text.replace("\r", "\n")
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
            )
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise StudyError(
                f"{name}, row {line[1]}: there are more cells than the header has. "
                f'Put quotes around a cell that holds "{delimiter}".'
            ) from error
        raise StudyError(f"{name} has a quotation mark that is never closed. Close it.") from error


def _under_header(name: str, header: list[str], body: pd.DataFrame, header_row: int) -> Table:
    header = ["" if re.fullmatch(r"Unnamed: \d+", words) else words for words in header]
    repeated = [words for words, count in Counter(header).items() if words and count > 1]
    if repeated:
        place = f"{name}, row {header_row}" if header_row else name
        raise StudyError(
            f"{place} could not be taken as a header: it has {listing(repeated)} more than once. "
            "Give each column a name of its own, in one header row."
        )
    rows = pd.RangeIndex(header_row + 1, header_row + 1 + len(body))
    raw = Table(name, body.set_axis(rows).set_axis(list(map(str, range(len(header)))), axis=1))
    kept: dict[str, str] = {}
    for place, words in zip(raw.headers, header, strict=True):
        if words:
            kept[place] = words
        elif (filled := raw.text(place).map(bool, bool)).any():
            if kept:
                raw.refuse(filled, partial(_headless, int(place) + 1))
            kept[place] = UNNAMED
    return Table(name, raw.frame[list(kept)].set_axis(list(kept.values()), axis=1))


def _headless(column: int, row: int) -> str:
    return f"column {column} has a value but no header. Name it or empty it."
