"""From paths, folders, zips, workbooks and uploads to named sheets."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

import pandas as pd
from bs4 import UnicodeDammit

from contextmodel.studies.errors import StudyError

MAX_FILE_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 400 * 2**20
MAX_FILES = 10_000
MAX_SHEET_CELLS = 30_000_000

_TEXT = (".csv", ".tsv", ".txt", ".toml")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_STUDY_PARTS = ("training", "test", "stimuli", "responses", "study")


@dataclass(frozen=True)
class File:
    """A file that is already in memory, such as an upload."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Sheet:
    """A text file, a workbook's sheet or a DataFrame, before its header is found."""

    name: str
    title: str
    content: str | list[list[Any]] | pd.DataFrame
    folder: str = ""

    @property
    def part(self) -> str:
        """The part of a study that its name makes it, such as "training", or ""."""
        return _part(self.folder, self.title)

    @property
    def in_responses_folder(self) -> bool:
        return bool(_part(self.folder, ""))


OneSource: TypeAlias = str | os.PathLike[str] | File | Sheet | pd.DataFrame
Source: TypeAlias = OneSource | Sequence[OneSource]


def read_sheets(source: Source, name: str, study_parts_only: bool = False) -> list[Sheet]:
    """Every sheet in a source. `name` is what messages call a DataFrame."""
    if isinstance(source, Sheet):
        return [source]
    if isinstance(source, pd.DataFrame):
        return [Sheet(name, name, source)]
    if isinstance(source, File):
        return list(_open(source, study_parts_only))
    if isinstance(source, str | os.PathLike):
        return list(_open_path(Path(source).expanduser(), study_parts_only))
    if not isinstance(source, Sequence) or isinstance(source, bytes):
        raise StudyError(f"{name}: give a path or a DataFrame, not a {type(source).__name__}.")
    return [sheet for one in source for sheet in read_sheets(one, name, study_parts_only)]


def check_size(name: str, size: int, limit: int = MAX_FILE_BYTES, verb: str = "is") -> None:
    if size > limit:
        raise StudyError(
            f"{name} {verb} {size / 2**20:,.0f} MB, and the limit is {limit // 2**20} MB. "
            "Leave out the columns that are not needed, or sum the trials into counts."
        )


def _part(folder: str, title: str) -> str:
    if PurePosixPath(folder).name.casefold() == "responses":
        return "responses"
    title = title.strip().casefold()
    return title if title in _STUDY_PARTS else ""


def _wanted(path: PurePosixPath, study_parts_only: bool) -> bool:
    hidden = any(step.startswith((".", "~$", "__MACOSX")) for step in path.parts)
    if hidden or path.suffix.lower() not in _TEXT + _WORKBOOKS:
        return False
    if path.suffix.lower() == ".txt" and path.stem.casefold() in ("readme", "study"):
        return False
    return not study_parts_only or bool(_part(str(path.parent), path.stem))


def _open_path(path: Path, study_parts_only: bool) -> Iterator[Sheet]:
    try:
        if not path.is_dir():
            check_size(path.name, path.stat().st_size)
            yield from _open(File(path.name, path.read_bytes()), study_parts_only)
            return
        found = sorted([*path.iterdir(), *path.glob("[Rr]esponses/*")])
        members = [
            (PurePosixPath(file.relative_to(path).as_posix()), file.stat().st_size, file.read_bytes)
            for file in found
            if file.is_file()
        ]
        yield from _open_members(path.name, members, study_parts_only)
    except OSError as error:
        raise StudyError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def _open_members(name: str, members: list[Any], study_parts_only: bool) -> Iterator[Sheet]:
    """The sheets of a folder or a zip, from the path, size and reader of each file in it."""
    wanted = [member for member in members if _wanted(member[0], study_parts_only)]
    if len(wanted) > MAX_FILES:
        raise StudyError(f"{name} holds more than {MAX_FILES:,} files. Join some of them.")
    unpacked = sum(size for _, size, _ in wanted)
    check_size(name, unpacked, MAX_UNPACKED_BYTES, "unpacks to")
    for path, size, read in wanted:
        check_size(str(path), size)
        file = File(str(path), read())
        if path.suffix.lower() in _WORKBOOKS and zipfile.is_zipfile(io.BytesIO(file.content)):
            unpacked += _unpacked_size(zipfile.ZipFile(io.BytesIO(file.content)))
            check_size(name, unpacked, MAX_UNPACKED_BYTES, "unpacks to")
        yield from _open(file, study_parts_only)


def _open(file: File, study_parts_only: bool) -> Iterator[Sheet]:
    check_size(file.name, len(file.content))
    path = PurePosixPath(file.name)
    suffix = path.suffix.lower()
    try:
        if suffix == ".zip":
            archive = zipfile.ZipFile(io.BytesIO(file.content))
            members = [
                (PurePosixPath(info.filename), info.file_size, partial(archive.read, info))
                for info in sorted(archive.infolist(), key=lambda info: info.filename)
            ]
            yield from _open_members(file.name, members, study_parts_only)
        elif suffix in _WORKBOOKS:
            yield from _open_workbook(file)
        elif suffix in _TEXT:
            text = UnicodeDammit(file.content, user_encodings=["utf-8", "cp1252"]).unicode_markup
            if text is None or "\0" in text:
                raise StudyError(f"{file.name} is not a text file. Save it again as CSV (UTF-8).")
            yield Sheet(file.name, path.stem, text, str(path.parent))
        else:
            raise StudyError(f"{file.name}: save it as .csv, .tsv, .xlsx or .zip to have it read.")
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise StudyError(
            f"{file.name} is damaged, has a password, or is not a {suffix} file. Save it again."
        ) from error


def _unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(info.file_size for info in archive.infolist())


def _open_workbook(file: File) -> Iterator[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    path = PurePosixPath(file.name)
    if zipfile.is_zipfile(io.BytesIO(file.content)):
        _check_extent(file.name, zipfile.ZipFile(io.BytesIO(file.content)))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        grids = {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for title in book.sheet_names
        }
    except CalamineError as error:
        raise zipfile.BadZipFile from error
    filled = {title: rows for title, rows in grids.items() if rows}
    for title, rows in filled.items():
        # A workbook of one sheet goes by its file's name, as a CSV file would.
        alone = len(filled) == 1 and (_part("", path.stem) or not _part("", title))
        yield Sheet(
            f"{file.name}, sheet {title}", path.stem if alone else title, rows, str(path.parent)
        )


def _check_extent(name: str, archive: zipfile.ZipFile) -> None:
    """Refuse a sheet too large to lay out in memory, as one stray far-off cell can make it."""
    check_size(name, _unpacked_size(archive), MAX_UNPACKED_BYTES, "unpacks to")
    for member in archive.namelist():
        if "worksheets/" in member and member.endswith(".xml"):
            xml = archive.read(member)
            # Cells that hold only a style close themselves, and take no room.
            columns = set(re.findall(rb'c r="([A-Z]+)\d+"[^>/]*>', xml))
            last = re.match(rb'c r="[A-Z]+(\d+)', xml[xml.rfind(b'c r="', 0, _last_value(xml)) :])
            width = max(map(_column_number, columns), default=0)
            if last and width * int(last[1]) > MAX_SHEET_CELLS:
                raise StudyError(
                    f"{name} has a sheet of {int(last[1]):,} rows by {width:,} columns, and the "
                    f"limit is {MAX_SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
                )


def _last_value(xml: bytes) -> int:
    return max(xml.rfind(b"</c>"), xml.rfind(b":c>"), 0)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
