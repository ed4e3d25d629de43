"""Write tables and studies, so that users' text stays text and a failure loses nothing."""

import io
import os
import secrets
import zipfile
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
lazy import tomli_w

from contextmodel.reading.settings import FORMAT
from contextmodel.studies import cells
from contextmodel.studies.study import Study


def to_csv(table: pd.DataFrame) -> str:
    """A table without its index. Text that looks like a formula gets a leading apostrophe."""
    safe = table.set_axis(range(table.shape[1]), axis=1)
    for place, column in safe.items():
        if column.dtype.kind == "f":
            if (column % 1 == 0).all() and (column.abs() < 2**53).all():
                safe[place] = column.astype(int)
        elif column.dtype.kind not in "iub":
            safe[place] = column.map({cell: cells.defused(cell) for cell in column.unique()})
    header = [cells.defused(name) for name in table.columns]
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def to_xlsx(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """A workbook with a sheet for each table, in which all text is stored as text."""
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="xlsxwriter") as writer:
        for title, table in tables.items():
            sheet = writer.book.add_worksheet(title)
            sheet.add_write_handler(str, _write_text)
            table.to_excel(writer, sheet_name=title, index=False)
    return buffer.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int | None:
    return sheet.write_string(row, column, text, *style) if text else None


def to_zip(study: Study, model: Mapping[str, Any] | None = None) -> bytes:
    """The study format, with `model` as its [model] table."""
    settings = {
        "format": FORMAT,
        **asdict(study.about),
        "scale": study.scale,
        "conjunctions": study.conjunctions,
        "dimensions": {dimension.name: dimension.kind for dimension in study.design.dimensions},
        "model": model,
    }
    tables = {"training": study.training, "test": study.test, "responses": study.responses}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        stated = {name: value for name, value in settings.items() if value}
        # Nothing in it is to be asked about again.
        settled: dict[str, Any] = {"missing": [], "responses": {"use": ["*"], "repeats": "all"}}
        if study.conditions:
            settled["responses"] |= {"columns": {"condition": "condition"}}
        if study.has_curves:
            settled["responses"] |= {"stopped": "missing"}  # those who had learned have their zeros
        archive.writestr("study.toml", tomli_w.dumps(stated | settled))
        for name, table in tables.items():
            if table is not None:
                # The byte-order mark makes Excel show accents rightly.
                archive.writestr(f"{name}.csv", to_csv(table).encode("utf-8-sig"))
        for name, content in study.images.items():
            archive.writestr(f"images/{name}", content)
    return buffer.getvalue()


def write_whole(path: Path, content: bytes, private: bool = False) -> None:
    """Replace a file only once all of the new one is on disk."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with draft.open("xb") as file:
            if private:
                draft.chmod(0o600)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    except OSError as error:
        raise OSError(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)
