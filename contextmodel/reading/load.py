"""Open a study: a bundled one by name, or a folder, zip, workbook or single table."""

import os
from collections import defaultdict
from dataclasses import fields
from pathlib import Path
from typing import Any

from contextmodel.reading.account import Reading
from contextmodel.reading.choosing import readable
from contextmodel.reading.options import Options, Question, is_named
from contextmodel.reading.settings import read_settings
from contextmodel.reading.sources import NO_PART, File, Sheet, Source, read_sheets
from contextmodel.reading.study import Study, read_study
from contextmodel.resources import DATA
from contextmodel.studies.errors import StudyError
from contextmodel.studies.wording import listing

UNTITLED = "Your study"
_FOR_READING = {"scale", "conjunctions", *(field.name for field in fields(Options))}


def list_studies() -> list[str]:
    """The names of the bundled studies."""
    return sorted(file.parent.name for file in DATA.glob("*/study.toml"))


def bundled_settings() -> dict[str, dict[str, Any]]:
    return {
        name: read_settings(read_sheets(DATA / name / "study.toml", name)[0])
        for name in list_studies()
    }


def load_study(source: Source, **options: Any) -> Study:
    """A study from files.

    source: a bundled name, or the path of a folder, zip, workbook or single table.
    options: as `Study` takes them. They win over the study's own settings.
    """
    return open_study(source, **options)[0]


def open_study(source: Source, **options: Any) -> tuple[Study, dict[str, Any]]:
    """The study, and what its settings say about the model."""
    title, bundled = UNTITLED, isinstance(source, str) and source in list_studies()
    if isinstance(source, str | os.PathLike):
        source = _locate(source)
        title = source.resolve().stem
    sheets = read_sheets(source, "stimuli", study_parts_only=True)
    if bundled:
        sheets = [sheet for sheet in sheets if sheet.part]  # the rest are our own sources
    return read_parts(sheets, Reading(options), title)


def title_of(files: list[File]) -> str:
    """A lone file's name, unless that only says which part of a study it is."""
    stem = Path(files[0].name).stem if len(files) == 1 else ""
    return stem if stem and not Sheet(stem, stem, None).part else UNTITLED


def read_parts(sheets: list[Sheet], reading: Reading, title: str) -> tuple[Study, dict[str, Any]]:
    """A study from sheets named after its parts. The reading's arguments win over its own."""
    reading.given(sheets)
    given = {name: value for name, value in reading.arguments.items() if value is not None}
    settings = {}
    if toml := _only([sheet for sheet in sheets if sheet.part == "study" and not sheet.unread]):
        settings = read_settings(toml)
        reading.use_whole(toml, "settings")
    model, own = settings.pop("model", {}), settings.pop("responses", {})
    arguments = {"title": title, **settings, **own, **given}
    about = {name: arguments.pop(name) for name in [*arguments] if name not in _FOR_READING}
    reading.take(arguments)
    parts = _by_part([sheet for sheet in sheets if sheet is not toml], reading)
    joint, training, test = (_only(parts[part]) for part in ("stimuli", "training", "test"))
    if joint and (other := training or test):
        raise StudyError(f"There is both {joint.name} and {other.name}. Keep one of them.")
    if (training := joint or training) is None:
        raise StudyError(
            f"{title} has no training table. A study needs training.csv or stimuli.csv, or a sheet "
            f"of that name, and there is only {listing(sheet.name for sheet in sheets)}."
        )
    return read_study(training, joint or test, parts["responses"] or None, reading, about), model


def _by_part(sheets: list[Sheet], reading: Reading) -> defaultdict[str, list[Sheet]]:
    parts, others = defaultdict[str, list[Sheet]](list), []
    for sheet in sheets:
        if len(sheets) > 1 and sheet.faulty and not (sheet.part or sheet.near_part):
            reading.leave_out(sheet, NO_PART)
        else:
            others.append(sheet)
    opened = readable(others, reading)
    present = {sheet.part.replace("stimuli", "test") for sheet in opened}
    for sheet in opened:
        part = sheet.part or ("stimuli" if len(opened) == 1 else "")
        meant = sheet.near_part or ("" if sheet.likely_part in present else sheet.likely_part)
        if not part and sheet.name in reading.options.use:
            part = meant or "responses"
        elif not part and (part := meant) and not is_named(reading.options.use, *sheet.names):
            raise Question(
                f"{sheet.name} is not called {part}. Is it part of the study?",
                {
                    f"Use it as {part}": {"use": [sheet.name]},
                    "Leave it out": {"ignore": [sheet.name]},
                },
            )
        parts[part].append(sheet)
    named_curves = [sheet for sheet in parts["responses"] if sheet.title.casefold() == "curves"]
    if named_curves != parts["responses"]:
        for sheet in named_curves:
            parts["responses"].remove(sheet)
            reading.leave_out(sheet, "there are other responses, and a study has one kind")
    # A tab that was copied for each person goes by that person's name.
    copied = {sheet.book: _header(sheet) for sheet in parts["responses"] if sheet.book}
    for sheet in parts.pop("", []):
        if sheet.book in copied and _header(sheet) == copied[sheet.book]:
            parts["responses"].append(sheet)
        else:
            reading.leave_out(sheet, f"it is {NO_PART}")
    return parts


def _header(sheet: Sheet) -> object:
    return sheet.content[0] if isinstance(sheet.content, list) else None


def _locate(source: str | os.PathLike[str]) -> Path:
    # A bare bundled name always means the bundled study; ./name is the user's own folder.
    if source in list_studies():
        return DATA / source
    path = Path(source).expanduser()
    if not path.exists():
        raise StudyError(
            f'There is no study "{source}". Give a path, or {listing(list_studies(), "or")}.'
        )
    return path.parent if path.name == "study.toml" else path


def _only(sheets: list[Sheet]) -> Sheet | None:
    if len(sheets) > 1:
        names = [sheet.name for sheet in sheets]
        raise Question(
            f"There is both {listing(names)}. Keep one.",
            {
                f"Use {name}": {"ignore": [other for other in names if other != name]}
                for name in names
            },
        )
    return sheets[0] if sheets else None
