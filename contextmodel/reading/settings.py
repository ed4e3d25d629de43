"""Read study.toml, or a workbook's `study` sheet."""

import tomllib
from typing import Any

lazy import tomli_w

from contextmodel.reading.sources import Sheet
from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError
from contextmodel.studies.wording import listing

FORMAT = 2

# A type stands for itself, a list for a list of its one member, a dict for a table; "*" is any key.
_SCHEMA: dict[str, Any] = {
    "format": int,
    "title": str,
    "description": str,
    "source": str,
    "responses_source": str,
    "simulated": bool,
    "scale": [int | float],
    "loss": str,
    "conjunctions": [str],
    "dimensions": {"*": str},
    "missing": [int | float | str],
    "responses": {
        "columns": {"*": str | list},
        "categories": {"*": str | int | dict},
        "items": {"*": str | int},
        "where": {"*": object},
        "pool": [str],
        "use": [str],
        "ignore": [str],
        "values": str,
        "repeats": str,
        "stopped": str,
    },
    "schedule": {"blocks": int, "repeats": int, "criterion": int, "curves": bool},
    "presentation": {
        "noun": str,
        "drawing": str,
        "features": {"*": str},
        "blocks": int,
        "criterion": int,
        "ends": [str],
        "asked": [str],
        "categories": {"*": str},
        "dimensions": {"*": str},
        "values": {"*": {"*": str}},
    },
    "setting": {"locked": [str], "unlocked": [str], "selected": [str], "condition": [str]},
    "model": {
        "params": {"*": int | float},
        "conditions": {"*": {"*": int | float}},
        "unsaved": [str],
        "*": str | int | float | list,
    },
}


def read_settings(sheet: Sheet) -> dict[str, Any]:
    text = sheet.content if isinstance(sheet.content, str) else _as_toml(sheet)
    try:
        settings = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except tomllib.TOMLDecodeError as error:
        raise StudyError(f'{sheet.name}: {error}. Write each line as name = "value".') from error
    version = settings.get("format", FORMAT)
    if isinstance(version, int) and version > FORMAT:
        raise StudyError(
            f"{sheet.name} has format {version}, and this contextmodel reads up to format "
            f"{FORMAT}. Install a newer contextmodel."
        )
    _check(sheet.name, "", settings, _SCHEMA)
    if version == 1 and _was_saved(settings, text):
        # As format 2 says of a saved study: every number and every participant is a real one.
        settings |= {"missing": [], "responses": {"use": ["*"], "repeats": "all"}}
    settings.pop("format", None)
    return settings


def _was_saved(settings: dict[str, Any], text: str) -> bool:
    """Whether it is just what Save wrote, and no hand has been at it."""
    return "dimensions" in settings and tomli_w.dumps(settings) == text


def _as_toml(sheet: Sheet) -> str:
    """A sheet has a setting on each row: its name, then its value or values."""
    settings: dict[str, Any] = {}
    for row in sheet.content or ():
        filled = [cell for cell in row if cells.text(cell)]
        if len(filled) < 2 or cells.text(filled[1]).casefold() == "value":
            continue
        first, *rest = cells.text(filled[0]).split(".", 2)
        *tables, name = first.casefold(), *rest
        values = [
            int(cell) if isinstance(cell, float) and cell % 1 == 0 else cell for cell in filled
        ]
        table = settings
        for step in tables:
            table = table.setdefault(step, {})
        listed = isinstance(_SCHEMA.get(name), list) or len(values) > 2
        table[name] = values[1:] if listed else values[1]
    return tomli_w.dumps(settings)


def _check(file: str, path: str, value: Any, schema: Any) -> None:
    kind = type(schema) if isinstance(schema, dict | list) else schema
    if not isinstance(value, kind):
        wanted = {dict: "a table", list: "a list", str: "text in quotes", bool: "true or false"}
        raise StudyError(f"{file}: {path} is {value!r}. Make it {wanted.get(kind, 'a number')}.")
    if isinstance(schema, list):
        for member in value:
            _check(file, path, member, schema[0])
    elif isinstance(schema, dict):
        for name, member in dict(value).items():
            place = f"{path}.{name}".lstrip(".")
            if name not in schema and "*" not in schema:
                raise StudyError(
                    f"{file}: {place} is not a setting. Use {listing(schema, 'or', 20)}."
                )
            _check(file, place, member, schema.get(name, schema.get("*")))
