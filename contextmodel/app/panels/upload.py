"""Uploads: a whole study, or responses to the present one, with choices for what is not clear."""

from dataclasses import dataclass, field, replace
from typing import Any

from contextmodel.analysis.tasks import Report
from contextmodel.app.jobs import Task
from contextmodel.app.session import Notice, Panel, Session
from contextmodel.app.state import Setting
from contextmodel.models.files import OWN, build_model, rival_names
from contextmodel.models.model import Model
from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError, counted
from contextmodel.studies.layouts import KINDS, Layouts, Reading
from contextmodel.studies.load import open_study
from contextmodel.studies.sources import MAX_FILES, File, Sheet, check_size, read_sheets
from contextmodel.studies.study import Study
from contextmodel.studies.table import NEVER_POOLED, Table

_PREVIEW_ROWS, _MOST_CHOICES = 5, 30
_SKIP = "(no response)"


@dataclass(frozen=True)
class Pending:
    """Responses that could not be read as they stand, and what the user has said of them so far."""

    target: Setting  # the study that they are for
    sheets: list[Sheet]
    choices: dict[str, str] = field(default_factory=dict)  # by the form's field
    problem: str = ""
    study: Study | None = None  # once they can be read
    form: dict[str, Any] = field(default_factory=dict)
    whole: bool = False  # they came with their own study


class Upload(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._received: dict[str, bytearray] = {}
        self._pending: Pending | None = None

    def context(self) -> Any:
        return self._pending

    def settle(self) -> None:
        pending = self._pending
        if (
            pending
            and not pending.whole
            and pending.target.opening is not self.state.setting.opening
        ):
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

    def on_uploaded(self, what: str, size: int) -> None:
        files = [File(name, bytes(content)) for name, content in self._received.items()]
        self._received = {}
        check_size("The upload", size)
        if sum(len(file.content) for file in files) != size:
            raise StudyError("Part of the upload was lost on the way. Try it again.")
        self._read(self._whole_study if what == "study" else self._responses, files)

    def on_pasted(self, text: str) -> None:
        if text.strip():
            self._read(self._responses, [File("pasted.tsv", text.encode())])

    def on_choose(self, name: str, value: str) -> None:
        if pending := self._pending:
            self._pending = replace(pending, choices=pending.choices | {name: value}, study=None)
            self._read(lambda _, changed: _attempt(changed), self._pending)

    def on_accept(self) -> None:
        if self._pending and self._pending.study:
            self._adopt(self._pending)

    def on_discard(self) -> None:
        self.session.jobs.cancel("upload")
        self._pending = None

    def task_upload(self) -> Task:
        return Task(self.state.setting.opening, lambda _: None)

    def _read(self, read: Any, source: object) -> None:
        setting = self.state.setting

        def work(_: Report) -> Pending:
            return read(setting, source)

        self.session.jobs.cancel("upload")
        self.session.jobs.start("upload", Task(setting.opening, work, self._finish))

    def _finish(self, pending: Pending) -> None:
        if pending.study and not pending.choices:
            self._adopt(pending)
        else:
            self._pending, self.session.tab = pending, "data"

    def _adopt(self, pending: Pending) -> None:
        study = pending.study
        assert study is not None
        target = pending.target if pending.whole else self.state.setting
        if study is not target.model.study:
            if not pending.whole:
                title = study.title.removesuffix(" (your responses)") + " (your responses)"
                study = study.changed(about=replace(study.about, title=title))
            opening, model = (
                m.with_study(study).with_values_of(m) for m in (target.opening, target.model)
            )
            target = replace(target, opening=opening, model=model, whose="study", loss=None)
        self.session.adopt(target, "upload")
        self._pending = None
        self.session.notice = Notice(" ".join([f"Loaded {summary(study)}.", *study.notes[:6]]))

    def _responses(self, setting: Setting, files: list[File]) -> Pending:
        return _attempt(Pending(setting, read_sheets(files, "responses")))

    def _whole_study(self, setting: Setting, files: list[File]) -> Pending:
        sheets = read_sheets(files, "study", study_parts_only=True)
        try:
            model = self._model(setting, *open_study(sheets))
            return Pending(Setting.opened("", model), [], study=model.study, whole=True)
        except StudyError:
            responses = [sheet for sheet in sheets if sheet.part == "responses"]
            if not responses:
                raise
        # If only the responses are at fault, the form can mend that.
        model = self._model(setting, *open_study([s for s in sheets if s.part != "responses"]))
        return _attempt(Pending(Setting.opened("", model), responses, whole=True))

    def _model(self, setting: Setting, study: Study, settings: dict[str, Any]) -> Model:
        """The saved model. A user's own class is used if this app knows one of that name."""
        if settings.get("kind") != OWN:
            return build_model(study, settings)
        for known in (setting.opening, *rival_names(setting.opening, self.session.rivals).values()):
            model_class = type(known) if isinstance(known, Model) else known
            if model_class.__name__ == settings.get("class") and not model_class.kind:
                return build_model(study, settings, model_class)
        note = f"The file's own {settings.get('class')} is not defined here, so this is a built-in model."
        return build_model(study.changed(notes=(*study.notes, note)), {})


def summary(study: Study) -> str:
    if study.answers is None:
        return f"{counted(len(study.items), 'test item')}, with no responses"
    answered = int(study.observed.scored.any(axis=1).sum())
    people = (
        f" from {counted(len(study.participants), 'participant')}" if study.participants else ""
    )
    return f"{study.answers.kind}s for {answered:,} of {counted(len(study.items), 'test item')}{people}"


def _attempt(pending: Pending) -> Pending:
    """Read the responses as the choices say, and describe the form for making more."""
    choices, study = {name: value for name, value in pending.choices.items() if value}, None
    target = pending.target.opening.study

    def chosen(prefix: str) -> dict[str, str]:
        return {n.removeprefix(prefix): v for n, v in choices.items() if n.startswith(prefix)}

    sheets = [
        sheet for sheet in pending.sheets if sheet.name == choices.get("sheet")
    ] or pending.sheets
    keep = chosen("keep ").get(column := choices.get("filter", pending.form.get("filter", "")))
    usual = zip(("low", "high"), target.scale or (None, None), strict=True)
    ends = [cells.number(cells.text(choices.get(end, given))) for end, given in usual]
    try:
        study = target.with_responses(
            sheets,
            columns=chosen("column "),
            categories={
                old: None if new == _SKIP else new for old, new in chosen("means ").items()
            },
            where={column: keep} if keep else None,
            values=choices.get("values"),
            scale=None if None in ends else ends,  # type: ignore[arg-type]
        )
        problem = ""
    except StudyError as error:
        problem = str(error)
    if study and not choices:
        return replace(pending, study=study)
    if not sheets:
        raise StudyError(problem)
    layouts = Layouts(target.design.categories, Reading(chosen("column ")), True)
    form = _form(layouts, layouts.table(sheets[0]), choices, target)
    names = [sheet.name for sheet in pending.sheets]
    return replace(
        pending,
        problem=problem,
        study=study,
        form=form | {"sheets": names, "summary": study and summary(study)},
    )


def _form(layouts: Layouts, table: Table, choices: dict[str, str], study: Study) -> dict[str, Any]:
    def values_of(header: str | None) -> list[str]:
        return (
            list(filter(None, table.text(header).used()))[:_MOST_CHOICES]
            if header in table.headers
            else []
        )  # type: ignore[arg-type]

    roles = ("item", "response", "participant", "category", "rating")
    columns = {role: table.find(*layouts.reading.names(role)) or "" for role in roles}
    labelled = columns["response"] or columns["category"]
    candidates = (
        values_of(labelled) if labelled else [h for h in table.headers if h not in columns.values()]
    )
    filter_column = choices.get("filter") or table.find(*NEVER_POOLED) or ""
    head = replace(table, frame=table.frame.head(_PREVIEW_ROWS))
    return {
        "name": table.name,
        "headers": table.headers,
        "preview": list(
            zip(*(head.text(header).to_list() for header in table.headers), strict=True)
        ),
        "columns": columns,
        "filter": filter_column,
        "filter_values": values_of(filter_column),
        "unknown": [words for words in candidates if not layouts.label(words)]
        if len(candidates) <= 12 or labelled
        else [],
        "labelled": bool(labelled),
        "categories": [*study.columns, *([_SKIP] if labelled else [])],
        "kinds": KINDS,
        "scale": study.scale,
    }
