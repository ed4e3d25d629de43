"""From paths, folders, zips, workbooks and uploads to named sheets, one at least for each."""

import io
import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd
from bs4 import UnicodeDammit

from contextmodel.reading.workbooks import read_workbook
from contextmodel.studies.errors import StudyError

MAX_FILE_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 400 * 2**20
MAX_FILES = 10_000
MAX_ROWS = 10_000_000

_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
# Any other file is tried as text, since labs call their tables .dat, .out and much else.
_NO_TABLES = re.compile(
    r"\.(png|jpe?g|gif|svg|bmp|tiff?|webp|wav|mp[34]|pdf|docx?|pptx?|rtf|md|html?|css|js|py|pyc|r"
    r"|rmd|m|ipynb|log|psydat|psyexp|edat\d?|es\d|ebs\d|ini|yml|yaml)"
)
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_NEAR_MISSES = {"train": "training", "test": "test", "stimul": "stimuli", "respons": "responses"}
# These are asked about only in a study that lacks the part.
_OTHER_NAMES = {
    "test": "transfer",
    "responses": "result|data|trials|answer|choice|rating|count|curve",
}
NO_PART = "not called training, test, stimuli or responses"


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
    content: str | list[list[Any]] | pd.DataFrame | None
    folder: str = ""
    book: str = ""
    unread: str = ""  # why it has no content
    faulty: bool = False  # it may hold data, which cannot be got at
    image: Callable[[], bytes] | None = None  # reads it, if it is one

    @property
    def names(self) -> tuple[str, ...]:
        """What a user may call it."""
        return self.name, self.title, self.book or self.name

    @property
    def part(self) -> str:
        """The part of a study that its name makes it, such as "training", or ""."""
        return _part(self.folder, self.title)

    @property
    def near_part(self) -> str:
        """The part that a name such as "test (1)" or "responses_old" may have been meant as."""
        return _near_part(self.title)

    @property
    def likely_part(self) -> str:
        """The part that a name such as "transfer" or "results" could be another word for."""
        return _likely_part(self.title)


type OneSource = str | os.PathLike[str] | File | Sheet | pd.DataFrame
type Source = OneSource | Sequence[OneSource]
_Member = tuple[PurePosixPath, int, Callable[[], bytes]]  # its path, size and reader


def read_sheets(source: Source, name: str, study_parts_only: bool = False) -> list[Sheet]:
    """Every sheet in a source, each under a name of its own. `name` is for a DataFrame."""
    sheets, times = [], Counter[str]()
    for sheet in _Opener(study_parts_only).open(source, name):
        times[sheet.name] += 1
        again = times[sheet.name]
        sheets.append(replace(sheet, name=f"{sheet.name} ({again})") if again > 1 else sheet)
    return sheets


def check_size(name: str, size: int, limit: int = MAX_FILE_BYTES, verb: str = "is") -> None:
    if size > limit:
        raise StudyError(
            f"{name} {verb} {size / 2**20:,.0f} MB, and the limit is {limit // 2**20} MB. "
            "Leave out the columns that are not needed, or sum the trials into counts."
        )


def _part(folder: str, title: str) -> str:
    title = title.strip().casefold()
    # A browser numbers downloads of one name, and a spreadsheet numbers copies of a tab.
    numbered = re.fullmatch(r"responses ?\(\d+\)", title)
    if numbered or title == "curves" or "responses" in PurePosixPath(folder.casefold()).parts:
        return "responses"
    return title if title in ("study", *_NEAR_MISSES.values()) else ""


def _near_part(title: str) -> str:
    return next((part for start, part in _NEAR_MISSES.items() if start in title.casefold()), "")


def _likely_part(title: str) -> str:
    return next((part for part, names in _OTHER_NAMES.items() if re.search(names, title, re.I)), "")


def is_image(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _IMAGES


def _read_image(name: str, size: int, read: Callable[[], bytes]) -> bytes:
    check_size(name, size)
    try:
        return read()
    except (OSError, zipfile.BadZipFile, zlib.error) as error:
        raise StudyError(f"{name} cannot be read. Save it again.") from error


class _Opener:
    """Opens one source, and keeps count of its size."""

    def __init__(self, study_parts_only: bool) -> None:
        self._parts_only, self._unpacked, self._rows = study_parts_only, 0, 0

    def open(self, source: Source, name: str) -> Iterator[Sheet]:
        if isinstance(source, Sheet):
            yield source
        elif isinstance(source, pd.DataFrame):
            yield Sheet(name, name, source)
        elif isinstance(source, File):
            yield from self._file(source)
        elif isinstance(source, str | os.PathLike):
            yield from self._path(Path(source).expanduser())
        elif isinstance(source, Sequence) and not isinstance(source, bytes):
            for one in source:
                yield from self.open(one, name)
        else:
            raise StudyError(f"{name}: give a path or a DataFrame, not a {type(source).__name__}.")

    def _path(self, path: Path) -> Iterator[Sheet]:
        try:
            if not path.is_dir():
                check_size(path.name, path.stat().st_size)
                yield from self._file(File(path.name, path.read_bytes()))
                return
            inner = path.glob("[Rr]esponses/**/*" if self._parts_only else "*/**/*")
            deeper = path.glob("*/*") if self._parts_only else ()
            images = [one for one in deeper if is_image(one.name)]
            found = sorted({*path.iterdir(), *inner, *images})
            unentered = [
                one
                for one in found
                if self._parts_only and one.is_dir() and not _part(one.name, "")
                if one.parent == path and one not in {image.parent for image in images}
            ]
            members: list[_Member] = [
                (
                    PurePosixPath(one.relative_to(path).as_posix()),
                    one.stat().st_size,
                    one.read_bytes,
                )
                for one in found
                if one.is_file()
            ]
            yield from self._members(path.name, members)
            for folder in (one for one in unentered if not one.name.startswith((".", "__"))):
                yield Sheet(f"{folder.name}/", "", None, unread=NO_PART)
        except OSError as error:
            raise StudyError(f"{path} cannot be read: {error.strerror}. Check the path.") from error

    def _members(self, name: str, members: list[_Member]) -> Iterator[Sheet]:
        """The sheets of a folder or a zip. What a system drops there is nobody's file."""
        litter = (".", "~$", "__MACOSX", "Thumbs.db")
        members = [one for one in members if not any(s.startswith(litter) for s in one[0].parts)]
        present = {_part(str(path.parent), path.stem) for path, _, _ in members}
        passed_over = {path: self._passed_over(path, present) for path, _, _ in members}
        wanted = {path: size for path, size, _ in members if not passed_over[path]}
        if len(wanted) > MAX_FILES:
            raise StudyError(f"{name} holds more than {MAX_FILES:,} files. Join some of them.")
        self._count_bytes(name, sum(wanted.values()))
        for path, size, read in members:
            if path not in wanted:
                image = partial(_read_image, str(path), size, read) if is_image(path.name) else None
                yield Sheet(str(path), "", None, unread=passed_over[path], image=image)
            elif path.suffix.lower() == ".zip":
                why = f"{path} is a zip inside {name}. Unpack it."
                yield Sheet(str(path), path.stem, None, str(path.parent), unread=why, faulty=True)
            else:
                check_size(str(path), size)
                yield from self._file(File(str(path), read()))

    def _passed_over(self, path: PurePosixPath, present: set[str]) -> str:
        """Why a file in a folder is not even opened, if it is not."""
        part = _part(str(path.parent), path.stem)
        prose = path.stem.casefold() in ("readme", "study") and path.suffix.lower() in (".txt", "")
        if prose or _NO_TABLES.fullmatch(path.suffix.lower()):
            return "not tables"
        wanted = part or _near_part(path.stem) or _likely_part(path.stem) not in ("", *present)
        return NO_PART if self._parts_only and not wanted else ""

    def _file(self, file: File) -> Iterator[Sheet]:
        check_size(file.name, len(file.content))
        path = PurePosixPath(file.name)
        suffix, sheet = path.suffix.lower(), Sheet(file.name, path.stem, None, str(path.parent))
        try:
            if suffix == ".zip":
                archive = zipfile.ZipFile(io.BytesIO(file.content))
                members: list[_Member] = [
                    (PurePosixPath(info.filename), info.file_size, partial(archive.read, info))
                    for info in sorted(archive.infolist(), key=lambda info: info.filename)
                    if not info.is_dir()
                ]
                yield from self._members(file.name, members)
            elif suffix in _WORKBOOKS:
                yield from self._workbook(file)
            elif _NO_TABLES.fullmatch(suffix):
                image = partial(bytes, file.content) if is_image(file.name) else None
                yield Sheet(file.name, "", None, unread="not tables", image=image)
            else:
                yield self._text(file, sheet)
        except zipfile.BadZipFile, zlib.error, RuntimeError, EOFError:
            why = (
                f"{file.name} is damaged, has a password, or is not a {suffix} file. Save it again."
            )
            yield replace(sheet, unread=why, faulty=True)

    def _text(self, file: File, sheet: Sheet) -> Sheet:
        if file.content.startswith(b"SQLite format"):
            why = f"{file.name} is not a text file. Run `contextmodel export` on it."
            return replace(sheet, unread=why, faulty=True)
        self._rows += file.content.count(b"\n") or file.content.count(b"\r")
        text = UnicodeDammit(file.content, user_encodings=["utf-8", "cp1252"]).unicode_markup
        if text is None or "\0" in text:
            why = f"{file.name} is not a text file. Save it as CSV or xlsx."
            return replace(sheet, unread=why, faulty=True)
        if self._rows > MAX_ROWS:
            raise StudyError(
                f"With {file.name} there are more than {MAX_ROWS:,} rows, which is the limit. "
                "Sum the trials into counts."
            )
        return replace(sheet, content=text if file.content else "")

    def _workbook(self, file: File) -> Iterator[Sheet]:
        path, content = PurePosixPath(file.name), io.BytesIO(file.content)
        members = zipfile.ZipFile(content).infolist() if zipfile.is_zipfile(content) else []
        self._count_bytes(file.name, sum(member.file_size for member in members))
        grids = read_workbook(file.name, file.content)
        shown = {title: rows for title, rows in grids.items() if rows}
        for title, rows in grids.items():
            name = f"{file.name}, sheet {title}"
            # A workbook of one sheet goes by its file's name, as a CSV file would.
            alone = len(shown) == 1 and (
                _part("", path.stem) or _part("", title) in ("", "responses")
            )
            if rows:
                yield Sheet(name, path.stem if alone else title, rows, str(path.parent), file.name)
            else:
                yield Sheet(name, "", None, unread="hidden" if rows is None else "empty")

    def _count_bytes(self, name: str, size: int) -> None:
        self._unpacked += size
        check_size(name, self._unpacked, MAX_UNPACKED_BYTES, "unpacks to")
