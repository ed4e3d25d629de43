"""Open a study: a bundled one by name, or a folder, zip, workbook or single table."""

import os
from pathlib import Path
from typing import Any

from contextmodel.resources import DATA
from contextmodel.studies.errors import StudyError, listing
from contextmodel.studies.settings import read_settings
from contextmodel.studies.sources import Sheet, Source, read_sheets
from contextmodel.studies.study import Study


def list_studies() -> list[str]:
    """The names of the bundled studies."""
    return sorted(file.parent.name for file in DATA.glob("*/study.toml"))


def bundled_titles() -> dict[str, str]:
    return {
        name: read_settings(read_sheets(DATA / name / "study.toml", name)[0])["title"]
        for name in list_studies()
    }


def load_study(source: Source, **options: Any) -> Study:
    """A study from a bundled name or a path. Options, as `Study` takes them, win over its own."""
    return open_study(source, **options)[0]


def open_study(source: Source, **options: Any) -> tuple[Study, dict[str, Any]]:
    """The study, and what its settings say about the model."""
    title = "Your study"
    if isinstance(source, str | os.PathLike):
        source = _locate(source)
        title = source.resolve().stem
    sheets = read_sheets(source, "stimuli", study_parts_only=True)
    toml, joint = _only(sheets, "study"), _only(sheets, "stimuli")
    training, test = _only(sheets, "training"), _only(sheets, "test")
    if len(sheets) == 1 and not sheets[0].part:
        joint = sheets[0]
    if joint and (other := training or test):
        raise StudyError(f"There is both {joint.name} and {other.name}. Keep one of them.")
    settings = read_settings(toml) if toml else {}
    if (training := joint or training) is None:
        raise StudyError(
            f"{title} has no training table. A study needs training.csv or stimuli.csv, "
            "or a sheet of that name."
        )
    model, reading = settings.pop("model", {}), settings.pop("responses", {})
    given = {name: value for name, value in options.items() if value is not None}
    responses = [sheet for sheet in sheets if sheet.part == "responses"]
    if len(loose := [sheet.name for sheet in responses if not sheet.in_responses_folder]) > 1:
        raise StudyError(f"There is both {listing(loose)}. Keep one, so nothing counts twice.")
    arguments = {"title": title, **settings, **reading, **given}
    study = Study(training, joint or test, responses or None, **arguments)
    if unused := [sheet.name for sheet in sheets if not sheet.part and sheet is not joint]:
        note = f"Not used, as not called training, test, stimuli or responses: {listing(unused)}."
        study = study.changed(notes=(note, *study.notes))
    return study, model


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


def _only(sheets: list[Sheet], part: str) -> Sheet | None:
    found = [sheet for sheet in sheets if sheet.part == part]
    if len(found) > 1:
        raise StudyError(f"There is both {listing(sheet.name for sheet in found)}. Keep one.")
    return found[0] if found else None
