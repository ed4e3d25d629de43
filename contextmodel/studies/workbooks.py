"""The cells of an Excel workbook, as its author sees them."""

import io
import re
import zipfile
from typing import Any

from contextmodel.studies.errors import StudyError

MAX_SHEET_CELLS = 30_000_000


def read_workbook(name: str, content: bytes) -> dict[str, list[list[Any]]]:
    """Each sheet that is visible and not empty, by its title."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if zipfile.is_zipfile(io.BytesIO(content)):
        _check_extent(name, zipfile.ZipFile(io.BytesIO(content)))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        grids = {
            sheet.name: _cells(book.get_sheet_by_name(sheet.name, load_merged_cells=True))
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    except CalamineError as error:
        raise zipfile.BadZipFile from error
    return {title: rows for title, rows in grids.items() if rows}


def _cells(sheet: Any) -> list[list[Any]]:
    from python_calamine import CellError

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


def _check_extent(name: str, archive: zipfile.ZipFile) -> None:
    """Refuse a sheet too large to lay out in memory, as one stray far-off cell can make it."""
    for member in archive.namelist():
        if "worksheets/" in member and member.endswith(".xml"):
            xml = archive.read(member)
            # Cells that hold only a style close themselves, and take no room.
            columns = set(re.findall(rb'c r="([A-Z]+)\d+"[^>/]*>', xml))
            end = max(xml.rfind(b"</c>"), xml.rfind(b":c>"), 0)
            last = re.match(rb'c r="[A-Z]+(\d+)', xml[xml.rfind(b'c r="', 0, end) :])
            width = max(map(_column_number, columns), default=0)
            if last and width * int(last[1]) > MAX_SHEET_CELLS:
                raise StudyError(
                    f"{name} has a sheet of {int(last[1]):,} rows by {width:,} columns, and the "
                    f"limit is {MAX_SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
