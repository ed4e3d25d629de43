"""The Data tab: the study's tables, to read and to edit, beside the model that follows them."""

from dataclasses import replace
from typing import Any

import pandas as pd

from contextmodel.app.panels.exports import file_stem
from contextmodel.app.panels.upload import Upload, pasted
from contextmodel.app.session import Notice, Panel, Session
from contextmodel.app.setting import Setting
from contextmodel.app.state import Work
from contextmodel.classroom.drawings import FAMILIES
from contextmodel.classroom.pictures import Look, features_of, looks_of
from contextmodel.models.saving import build_model
from contextmodel.plots.heatmap import heatmap
from contextmodel.plots.style import Figure
from contextmodel.reading.conditions import without_responses
from contextmodel.reading.editing import TABLES, Draft, new_study
from contextmodel.reading.images import missing_images
from contextmodel.reading.sources import MAX_FILE_BYTES, is_image
from contextmodel.reading.write import to_csv, to_xlsx
from contextmodel.reporting.tables import template
from contextmodel.studies import cells
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import counted, listing

_PAGE_ROWS = 20
_CHANGED = "Changed from the design in: "
_EDITS = (
    "type_in",
    "paste",
    "add_rows",
    "remove_row",
    "add_dimension",
    "remove_dimension",
    "rename_dimension",
    "set_kind",
    "replace_table",
    "describe",
    "set_responses",
    "set_scale",
    "set_schedule",
)


class Data(Panel):
    title = "Data"
    limit = MAX_FILE_BYTES

    def __init__(self, session: Session, upload: Upload) -> None:
        super().__init__(session)
        self.upload = upload
        self._shown: tuple[Study, dict[str, pd.DataFrame | None]] | None = None

    def _frame(self) -> pd.DataFrame | None:
        study = self.state.model.study
        if self._shown is None or self._shown[0] is not study:
            self._shown = study, {**Draft.of(study).tables, "responses": study.responses}
        return self._shown[1][self.looking.table]

    def sheet(self) -> dict[str, Any]:
        frame = self._frame()
        size = 0 if frame is None else len(frame)
        start = min(self.looking.page, max(size - 1, 0) // _PAGE_ROWS) * _PAGE_ROWS
        page = [] if frame is None else frame.iloc[start : start + _PAGE_ROWS].to_numpy(object)
        return {
            "headers": [] if frame is None else list(frame.columns),
            "rows": [list(map(cells.text, row)) for row in page],
            "looks": self._looks(start, len(page)),
            "start": start,
            "size": size,
            "page": start // _PAGE_ROWS,
            "kinds": {d.name: d.kind for d in self.state.model.study.design.dimensions},
        }

    def _looks(self, start: int, count: int) -> list[Look]:
        """Of these rows of the table, which may run through several conditions."""
        study, table = self.state.model.study, self.looking.table
        frame = self._frame()
        if frame is None or table == "responses" or not looks_of(study).any:
            return []
        parts = study.parts.values() if "condition" in frame else [study]
        each = (
            looks_of(one).exemplars if table == "training" else looks_of(one).items for one in parts
        )
        return [look for some in each for look in some][start : start + count]

    def drawing(self) -> dict[str, Any]:
        study = self.state.model.study
        chosen = study.about.presentation.get("drawing", "")
        features = FAMILIES[chosen].features if chosen in FAMILIES else {}
        return {
            "families": {"": "its own images" if study.images else "words"}
            | {name: one.title for name, one in FAMILIES.items() if not study.images},
            "chosen": chosen,
            "features": {"": "words"} | {name: name.replace("_", " ") for name in features},
            "driven": features_of(study),
            "trouble": looks_of(study).trouble,
        }

    def on_drawing(self, family: str) -> None:
        """The words for the old values would contradict another drawing."""
        old = self.state.model.study.about.presentation
        if family != old.get("drawing", "") and (not family or family in FAMILIES):
            anew = (
                {"noun": FAMILIES[family].noun, "values": None, "dimensions": None}
                if family
                else {}
            )
            self._present(drawing=family or None, features=None, **anew)

    def on_feature(self, dimension: str, feature: str) -> None:
        """A dimension that had the feature takes this one's old one."""
        features = features_of(self.state.model.study)
        old = features.get(dimension, "")
        swapped = {name: old if its == feature else its for name, its in features.items()}
        self._present(features=swapped | {dimension: feature})

    def _present(self, **said: object) -> None:
        draft = Draft.of(self.state.model.study)
        draft.present(**said)
        self._show(draft.study.changed(about=draft.about))

    def heatmap(self) -> Figure:
        return heatmap(self.state.study, self.state.grid)

    def on_table(self, name: str) -> None:
        self.looking.table = name if name in (*TABLES, "responses") else "training"
        self.looking.page = 0

    def on_page(self, page: int) -> None:
        self.looking.page = max(int(page), 0)

    def on_edit(self, edit: str, *arguments: Any) -> None:
        if edit not in _EDITS:
            raise InputError(f"There is no edit {edit}.")
        draft = Draft.of(self.state.model.study)
        if (
            edit == "paste"
            and arguments[1] == 0
            and draft.is_whole_table(arguments[0], arguments[3])
        ):
            self.on_paste_table(arguments[0], arguments[3])
            return
        try:
            getattr(draft, edit)(*arguments)
        except LookupError:
            raise InputError("That row or dimension is no longer there.") from None
        if edit == "describe":
            self._show(draft.study.changed(about=draft.about))
        else:
            self._show(draft.finish(), of_design=True)
        if edit == "add_rows":
            self.looking.page = len(draft.tables[arguments[0]]) // _PAGE_ROWS

    def on_paste_table(self, table: str, text: str) -> None:
        """Exemplars on other dimensions are another study, unless this one is only begun."""
        state, study = self.state, self.state.model.study
        header = {cells.key(cells.text(cell)) for cell in text.partition("\n")[0].split("\t")}
        others = header - {"", "item", "category", "frequency", "condition"}
        if table == "test" or others == set(map(cells.key, study.dimensions)):
            self.on_edit("replace_table", table, text)
        elif state.is_own and not study.answered and not study.source.startswith(_CHANGED):
            self.upload.take([pasted(text)], True, {"scale": study.scale}, replaces=state.source)
        else:
            self.upload.take([pasted(text)], whole=True)

    def on_uploaded(self, what: str, size: int) -> None:
        """Images on their own are for the study on show, whichever button they came by."""
        files = self.upload.received(size)
        if not files or not all(is_image(file.name) for file in files):
            self.upload.take(files, whole=what == "study")
            return
        draft = Draft.of(self.state.model.study)
        draft.add_images(files)
        study = draft.finish()
        if not any(file.name in study.images for file in files):
            raise InputError(
                f"No item has {listing((file.name for file in files), 'or')} as its image. "
                "Name each after its item, or in a column image."
            )
        self._show(study)
        added = counted(sum(file.name in study.images for file in files), "image")
        self.session.notice = Notice(" ".join([f"Added {added}.", *missing_images(study)]))

    def on_new_study(self) -> None:
        state = self.state
        setting = Setting.opened(build_model(new_study(), {}), state.offered.rivals)
        state.change("new study", setting, state.new_source())
        self.on_table("training")

    def on_remove_responses(self) -> None:
        study = self.state.model.study
        about = replace(study.about, simulated=False, responses_source="")
        self._show(without_responses(study).changed(about=about, notes=()))

    def on_remove_study(self) -> None:
        state = self.state
        if state.is_own:
            first = state.offered.first
            kept = {name: one for name, one in state.work.settings.items() if name != state.source}
            work = Work(first, kept | {first: state.setting_of(first)})
            state.change_work("removal of the study", work)

    def _show(self, study: Study, of_design: bool = False) -> None:
        state, about = self.state, study.about
        if not state.is_own and about.title == state.model.study.title:
            about = replace(about, title=f"{about.title} (edited)")
        if of_design and about.source in state.offered.credits:
            about = replace(about, source=_CHANGED + about.source)
        study = study.changed(about=about)
        # With another's responses on show, the edit takes those, and must not replace its own.
        in_place = state.is_own and state.whose == "study"
        source = state.source if in_place else state.new_source()
        news = [note for note in study.notes if note not in state.model.study.notes]
        state.change("edit", state.setting.on_study(study), source)
        if news:
            self.session.notice = Notice(" ".join(news))

    def on_template(self, suffix: str) -> None:
        table, stem = template(self.state.model), file_stem(self.state)
        content = (
            to_xlsx({"responses": table}) if suffix == "xlsx" else to_csv(table).encode("utf-8-sig")
        )
        self.session.download(f"{stem.removesuffix('-simulated')}-template.{suffix}", content)
