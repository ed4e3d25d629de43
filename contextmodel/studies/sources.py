"""From paths, folders, zips, workbooks and uploads to named sheets."""

import io
import os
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
from contextmodel.studies.workbooks import read_workbook

MAX_FILE_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 400 * 2**20
MAX_FILES = 10_000

_TEXT = (".csv", ".tsv", ".txt", ".toml")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_STUDY_PARTS = ("training", "test", "stimuli", "responses", "study")


@dataclass(frozen=True)
class File:
    """A file that is already in memory, such as an upload."""

    name: str
    content: bytes


@dataclass(frozen=True, eq=False)
class Sheet:
    """A text file, a workbook's sheet or a DataFrame, before its header is found."""

    name: str
    title: str
    content: str | list[list[Any]] | pd.DataFrame
    folder: str = ""
    book: str = ""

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
    if "responses" in PurePosixPath(folder.casefold()).parts:
        return "responses"
    title = title.strip().casefold()
    return title if title in _STUDY_PARTS else ""


def _wanted(path: PurePosixPath, study_parts_only: bool) -> bool:
    hidden = any(step.startswith((".", "~$", "__MACOSX")) for step in path.parts)
    if hidden or path.suffix.lower() not in _TEXT + _WORKBOOKS:
        return False
    if path.suffix.lower() == ".txt" and path.stem.casefold() in ("readme", "study"):
        return False
    # A near miss, such as "test (1).csv", is opened only so that a note can say it was not used.
    near = path.stem.casefold().startswith(("train", "test", "stimul", "respons"))
    return not study_parts_only or near or bool(_part(str(path.parent), path.stem))


def _open_path(path: Path, study_parts_only: bool) -> Iterator[Sheet]:
    try:
        if not path.is_dir():
            check_size(path.name, path.stat().st_size)
            yield from _open(File(path.name, path.read_bytes()), study_parts_only)
            return
        inner = path.glob("[Rr]esponses/**/*" if study_parts_only else "*/**/*")
        found = sorted([*path.iterdir(), *inner])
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
        if path.suffix.lower() in _WORKBOOKS:
            unpacked += _unpacked_size(file)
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
            is_class = file.content.startswith(b"SQLite")
            mend = "run `contextmodel export` on it" if is_class else "save it as .csv or .xlsx"
            raise StudyError(f"{file.name} cannot be read as it is: {mend}.")
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise StudyError(
            f"{file.name} is damaged, has a password, or is not a {suffix} file. Save it again."
        ) from error


def _unpacked_size(workbook: File) -> int:
    content = io.BytesIO(workbook.content)
    members = zipfile.ZipFile(content).infolist() if zipfile.is_zipfile(content) else []
    return sum(member.file_size for member in members)


def _open_workbook(file: File) -> Iterator[Sheet]:
    path = PurePosixPath(file.name)
    check_size(file.name, _unpacked_size(file), MAX_UNPACKED_BYTES, "unpacks to")
    grids = read_workbook(file.name, file.content)
    for title, rows in grids.items():
        # A workbook of one sheet goes by its file's name, as a CSV file would.
        alone = len(grids) == 1 and (_part("", path.stem) or not _part("", title))
        name = f"{file.name}, sheet {title}"
        yield Sheet(name, path.stem if alone else title, rows, str(path.parent), file.name)
