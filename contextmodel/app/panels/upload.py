"""Uploads: a whole study, or responses to the present one, with choices for what is not clear."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from contextmodel.app.jobs import Task
from contextmodel.app.panels.upload_form import Pending, summary
from contextmodel.app.session import Notice, Panel, Session
from contextmodel.app.setting import Setting
from contextmodel.models.files import build_known
from contextmodel.models.model import Model
from contextmodel.studies.errors import StudyError, listing
from contextmodel.studies.load import open_study
from contextmodel.studies.sources import MAX_FILES, File, check_size, read_sheets
from contextmodel.studies.study import Study


class Upload(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._received: dict[str, bytearray] = {}
        self._pending: Pending | None = None
        self._reading: Callable[[], Pending] = Pending(self.state.setting, []).attempted

    @property
    def pending(self) -> Pending | None:
        return self._pending

    @property
    def unfinished(self) -> bool:
        return self._pending is not None or "upload" in self.session.jobs.running()

    def settle(self) -> None:
        pending = self._pending
        other_study = pending and pending.target.opening is not self.state.setting.opening
        if pending and other_study and not pending.whole:
            self._pending = None

    def on_chunk(self, name: str, first: bool, content: bytes) -> None:
        """Files come in pieces, as a server drops a websocket message of more than 10 MiB."""
        if first:
            self._received = {}
        size = sum(map(len, self._received.values())) + len(content)
        check_size("The upload", size)
        if len(self._received) >= MAX_FILES:
            raise StudyError(f"That is more than {MAX_FILES:,} files. Join some of them.")
        self._received.setdefault(name, bytearray()).extend(content)
        self.session.notice = Notice(f"Uploading: {size / 2**20:.0f} MB so far.")

    def on_uploaded(self, what: str, size: int) -> None:
        files = [File(name, bytes(content)) for name, content in self._received.items()]
        self._received = {}
        check_size("The upload", size)
        if sum(len(file.content) for file in files) != size:
            raise StudyError("Part of the upload was lost on the way. Try it again.")
        read, setting = (
            self._whole_study if what == "study" else self._responses,
            self.state.setting,
        )
        self._read(lambda: read(setting, files))

    def on_pasted(self, text: str) -> None:
        if text.strip():
            setting = self.state.setting
            self._read(lambda: self._responses(setting, [File("pasted.tsv", text.encode())]))

    def on_choose(self, name: str, value: str) -> None:
        if pending := self._pending:
            self._pending = replace(pending, choices=pending.choices | {name: value}, study=None)
            self._read(self._pending.attempted)

    def on_accept(self) -> None:
        if self._pending and self._pending.study:
            self._adopt(self._pending)

    def on_discard(self) -> None:
        self.session.jobs.cancel("upload")
        self._pending = None

    def task_upload(self) -> Task:
        reading = self._reading
        return Task(self.state.setting.opening, lambda _: reading(), self._finish)

    def _read(self, reading: Callable[[], Pending]) -> None:
        self._reading = reading
        self.session.jobs.cancel("upload")
        self.session.start("upload")

    def _finish(self, pending: Pending) -> None:
        if pending.study and not pending.choices:
            self._adopt(pending)
        else:
            self._pending, self.looking.tab = pending, "data"

    def _adopt(self, pending: Pending) -> None:
        study = pending.study
        assert study is not None
        target = pending.target if pending.whole else self.state.setting
        if study is not target.model.study:
            if not pending.whole:
                name = pending.sheets[0].book or pending.sheets[0].name
                title = f"{name} · {study.title.rpartition(' · ')[2]}"
                study = study.changed(about=replace(study.about, title=title))
            target = target.on_study(study)
        self.state.change("upload", target, self.state.new_source())
        self._pending = None
        design = f"The dimensions are {listing(study.dimensions)}." * pending.whole
        self.session.notice = Notice(
            " ".join([f"Loaded {summary(study)}.", design, *study.notes[:6]])
        )

    def _responses(self, setting: Setting, files: list[File]) -> Pending:
        return Pending(setting, read_sheets(files, "responses")).attempted()

    def _whole_study(self, setting: Setting, files: list[File]) -> Pending:
        sheets = read_sheets(files, "study", study_parts_only=True)
        try:
            model = self._model(setting, *open_study(sheets))
            return Pending(Setting.opened(model, setting.rivals), [], study=model.study, whole=True)
        except StudyError:
            responses = [sheet for sheet in sheets if sheet.part == "responses"]
            if not responses:
                raise
        # If only the responses are at fault, the form can mend that.
        model = self._model(setting, *open_study([s for s in sheets if s.part != "responses"]))
        return Pending(Setting.opened(model, setting.rivals), responses, whole=True).attempted()

    def _model(self, setting: Setting, study: Study, settings: dict[str, Any]) -> Model:
        return build_known(study, settings, [setting.opening, *self.state.shelf.known_models])
