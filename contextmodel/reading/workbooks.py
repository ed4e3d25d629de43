"""The cells of an Excel workbook, as its author sees them."""

import io
import re
import zipfile
from typing import Any
from xml.etree import ElementTree

lazy from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from contextmodel.studies.errors import StudyError

MAX_SHEET_CELLS = 30_000_000
# Stands in a cell whose formula has no stored result, before the cell's address.
UNCALCULATED = "#formula in "

Grid = list[list[Any]]

_FORMULA = re.compile(
    rb'c r="([A-Z]+)(\d+)"([^>]*)><(?:\w+:)?f\b(?:[^>]*/>|[^<]*</[^>]*>)(?:<(?:\w+:)?v>([^<]*))?'
)


def read_workbook(name: str, content: bytes) -> dict[str, Grid | None]:
    """Each sheet's rows by its title; None for a hidden one."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        files = _Files(content)
        grids: dict[str, Grid | None] = dict.fromkeys(book.sheet_names)
        for sheet in book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                xml = files.xml_of(sheet.name)
                _check_extent(f"{name}, sheet {sheet.name},", xml)
                rows = _cells(book.get_sheet_by_name(sheet.name, load_merged_cells=True))
                grids[sheet.name] = _marking_formulas(rows, xml, files.from_a_script)
    except (CalamineError, KeyError, ElementTree.ParseError) as error:
        raise zipfile.BadZipFile from error
    return grids


class _Files:
    """The XML inside an xlsx file, for the two things that calamine does not tell."""

    def __init__(self, content: bytes) -> None:
        self._paths: dict[str, str] = {}
        self.from_a_script = False
        if not zipfile.is_zipfile(io.BytesIO(content)):
            return
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        book = self._archive.read("xl/workbook.xml")
        links = ElementTree.fromstring(self._archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.attrib["Target"] for link in links}
        for sheet in ElementTree.fromstring(book).findall(".//{*}sheet"):
            target = next(targets[v] for key, v in sheet.attrib.items() if key.endswith("}id"))
            self._paths[sheet.attrib["name"]] = target[1:] if target[0] == "/" else f"xl/{target}"
        self.from_a_script = b'fullCalcOnLoad="1"' in book

    def xml_of(self, title: str) -> bytes:
        return self._archive.read(self._paths[title]) if self._paths else b""


def _cells(sheet: Any) -> Grid:
    rows = [
        [cell.value if isinstance(cell, CellError) else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    # A cell merged down a column speaks for each of its rows.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and left < len(rows[0] if rows else ()):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _marking_formulas(rows: Grid, xml: bytes, from_a_script: bool) -> Grid:
    """A script cannot calculate, so it stores no result for a formula, or stores 0."""
    for letters, number, attributes, result in _FORMULA.findall(xml):
        no_result = not result and (from_a_script or b't="str"' not in attributes)
        if no_result or (result == b"0" and from_a_script):
            row, column = int(number) - 1, _column_number(letters) - 1
            rows += [[] for _ in range(row + 1 - len(rows))]
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = f"{UNCALCULATED}{letters.decode()}{row + 1}"
    return rows


def _check_extent(name: str, xml: bytes) -> None:
    """Refuse a sheet too large to lay out in memory, as one stray far-off cell can make it."""
    # Cells that hold only a style close themselves, and take no room.
    letters = re.findall(rb'c r="([A-Z]+)\d+"[^>/]*>', xml)
    end = max(xml.rfind(b"</c>"), xml.rfind(b":c>"), 0)
    last = re.match(rb'c r="([A-Z]+(\d+))', xml[xml.rfind(b'c r="', 0, end) :])
    width = max(map(_column_number, set(letters)), default=0)
    if last and width * int(last[2]) > min(MAX_SHEET_CELLS, 500_000 + 50 * len(letters)):
        raise StudyError(
            f"{name} reaches to {last[1].decode()}: {int(last[2]):,} rows by {width:,} columns. "
            f"Delete stray cells, or past {MAX_SHEET_CELLS:,} cells save it as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
