"""The Data tab: the study's tables, to read and to edit, beside the model that follows them."""

from dataclasses import replace
from typing import Any

import pandas as pd

from contextmodel.app.panels.exports import file_stem
from contextmodel.app.panels.upload import Upload
from contextmodel.app.session import OWN, Notice, Panel, Session
from contextmodel.app.state import Setting, usual_locks
from contextmodel.plots.heatmap import heatmap
from contextmodel.reporting.tables import template
from contextmodel.studies import cells
from contextmodel.studies.editing import TABLES, Draft
from contextmodel.studies.errors import InputError
from contextmodel.studies.sources import MAX_FILE_BYTES
from contextmodel.studies.study import Study
from contextmodel.studies.write import to_csv, to_xlsx

_PAGE_ROWS = 20
_EDITS = (
    "type_in",
    "paste",
    "add_rows",
    "remove_row",
    "add_dimension",
    "remove_dimension",
    "rename_dimension",
    "set_kind",
)


class Data(Panel):
    title = "Data"

    def __init__(self, session: Session, upload: Upload) -> None:
        super().__init__(session)
        self._upload, self._table, self._page = upload, "training", 0
        self._shown: tuple[Study, dict[str, pd.DataFrame | None]] | None = None

    def _frame(self) -> pd.DataFrame | None:
        study = self.state.study
        if self._shown is None or self._shown[0] is not study:
            self._shown = study, {**Draft.of(study).tables, "responses": study.responses}
        return self._shown[1][self._table]

    def context(self) -> dict[str, Any]:
        frame, setting = self._frame(), self.state.setting
        size = 0 if frame is None else len(frame)
        start = min(self._page, max(size - 1, 0) // _PAGE_ROWS) * _PAGE_ROWS
        page = [] if frame is None else frame.iloc[start : start + _PAGE_ROWS].to_numpy(object)
        return {
            "table": self._table,
            "headers": [] if frame is None else list(frame.columns),
            "rows": [list(map(cells.text, row)) for row in page],
            "start": start,
            "size": size,
            "page": start // _PAGE_ROWS,
            "kinds": {d.name: d.kind for d in self.state.study.design.dimensions},
            "heatmap": heatmap(self.state.study, setting.grid),
            "score": setting.score,
            "limit": MAX_FILE_BYTES,
            "pending": self._upload.pending,
        }

    def on_table(self, name: str) -> None:
        self._table, self._page = name if name in (*TABLES, "responses") else "training", 0

    def on_page(self, page: int) -> None:
        self._page = max(int(page), 0)

    def on_edit(self, edit: str, *arguments: Any) -> None:
        if edit not in _EDITS:
            raise InputError(f"There is no edit {edit}.")
        draft = Draft.of(self.state.study)
        getattr(draft, edit)(*arguments)
        self._show(draft.finish())
        if edit == "add_rows":
            self._page = len(draft.tables[arguments[0]]) // _PAGE_ROWS

    def on_remove_responses(self) -> None:
        study = self.state.study
        about = replace(study.about, simulated=False, responses_source="")
        self._show(study.changed(answers=None, about=about, notes=()))

    def _show(self, study: Study) -> None:
        setting = self.state.setting
        opening, model = (one.with_study(study) for one in (setting.opening, setting.model))
        new = {name for name in usual_locks(model) if name not in setting.model.declaration.names}
        edited = Setting(setting.source, opening, model, setting.locked | new, rival=setting.rival)
        self.session.adopt(edited, "edit", in_place=setting.source.startswith(OWN))
        if study.notes:
            self.session.notice = Notice(" ".join(study.notes))

    def on_template(self, suffix: str) -> None:
        table, stem = template(self.state.model), file_stem(self.state.setting)
        content = (
            to_xlsx({"responses": table}) if suffix == "xlsx" else to_csv(table).encode("utf-8-sig")
        )
        self.session.download(f"{stem.removesuffix('-simulated')}-template.{suffix}", content)
