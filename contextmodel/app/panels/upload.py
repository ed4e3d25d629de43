"""Uploads: a whole study, or responses to the present one, with a form for what is not clear."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from contextmodel.app.jobs import Task
from contextmodel.app.panels.upload_form import Form
from contextmodel.app.session import Notice, Panel, Session
from contextmodel.app.setting import Setting
from contextmodel.models.saving import build_known
from contextmodel.reading.account import Reading
from contextmodel.reading.load import UNTITLED, read_parts, title_of
from contextmodel.reading.options import Arguments, Question, merged
from contextmodel.reading.sources import MAX_FILES, File, Sheet, check_size, read_sheets
from contextmodel.reading.study import answered
from contextmodel.studies.errors import StudyError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import counted

_MOST_NOTES = 2


@dataclass(frozen=True)
class Attempt:
    """Files that were given, and what came of reading them with some arguments."""

    sheets: list[Sheet]
    onto: Study | None  # the study that they are responses to; None if they are a whole one
    arguments: Arguments = field(default_factory=dict)
    replaces: str = ""  # the picker's entry that an earlier reading of them made
    title: str = UNTITLED  # of a whole study, unless it gives its own
    reviewed: bool = False  # it was opened by Change how it is read
    reading: Reading = field(default_factory=lambda: Reading({}))
    problem: StudyError | None = None
    study: Study | None = None
    model: dict[str, Any] = field(default_factory=dict)  # what a whole study says of its model

    def made(self) -> Attempt:
        reading, model = Reading(self.arguments), dict[str, Any]()
        try:
            if self.onto is None:
                study: Study
                study, model = read_parts(self.sheets, reading, self.title)
            else:
                study = self._titled(answered(self.onto, self.sheets, reading))
        except StudyError as problem:
            return replace(self, reading=reading, problem=problem, study=None)
        return replace(self, reading=reading, problem=None, study=study, model=model)

    def _titled(self, study: Study) -> Study:
        used = [entry.name for entry in study.account.entries if entry.part]
        name = PurePosixPath(used[0].partition(", sheet")[0]).name
        origin = name if len(used) == 1 else counted(len(used), "table")
        title = f"{origin} · {study.title.rpartition(' · ')[2]}"
        return study.changed(about=replace(study.about, title=title))

    @property
    def doubt(self) -> str:
        return self.problem.doubt if isinstance(self.problem, Question) else str(self.problem)

    @property
    def answers(self) -> dict[str, Arguments]:
        return self.problem.answers if isinstance(self.problem, Question) else {}


def pasted(text: str) -> File:
    return File("Pasted table", text.encode())


class Upload(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._received: list[tuple[str, bytearray]] = []
        self.pending: Attempt | None = None  # while its form is open
        self.form = Form(Reading({}))
        self._last: tuple[Study, Attempt] | None = None  # the newest upload, to read otherwise
        self._work: Callable[[], Attempt] = Attempt([], None).made

    @property
    def unfinished(self) -> bool:
        return self.pending is not None or "upload" in self.session.jobs.running()

    @property
    def can_review(self) -> bool:
        """Reading a whole study again would undo edits of it, and responses need its old items."""
        if self._last is None:
            return False
        (read, attempt), shown = self._last, self.state.setting.study
        unchanged = shown.items == read.items if attempt.onto else shown.design is read.design
        return shown.account is read.account and unchanged

    # Receiving

    def on_chunk(self, name: str, number: int, offset: int, content: bytes) -> None:
        """Files come in pieces, as a server drops a websocket message of more than 10 MiB."""
        if number == offset == 0:
            self._received = []
        size = sum(len(received) for _, received in self._received) + len(content)
        check_size("The upload", size)
        if number >= MAX_FILES:
            raise StudyError(f"That is more than {MAX_FILES:,} files. Join some of them.")
        if offset == 0 or not self._received:
            self._received.append((name, bytearray()))
        self._received[-1][1].extend(content)
        self.session.notice = Notice(f"Uploading: {size / 2**20:.0f} MB so far.")

    def received(self, size: int) -> list[File]:
        files = [File(name, bytes(content)) for name, content in sorted(self._received)]
        self._received = []
        check_size("The upload", size)
        if sum(len(file.content) for file in files) != size:
            raise StudyError("Part of the upload was lost on the way. Try it again.")
        return files

    def on_pasted(self, text: str) -> None:
        if text.strip():
            self.take([pasted(text)], whole=False)

    def take(
        self, files: list[File], whole: bool, arguments: Arguments | None = None, replaces: str = ""
    ) -> None:
        onto, self.pending = None if whole else self.state.setting.study, None
        attempt = Attempt([], onto, arguments or {}, replaces, title_of(files))
        self._read(lambda: replace(attempt, sheets=read_sheets(files, "upload", whole)).made())

    # The form

    def on_choose(self, *how: Any) -> None:
        if self.pending:
            self._read_again(self.form.changed(*how))

    def on_answer(self, words: str) -> None:
        if (pending := self.pending) and words in pending.answers:
            self._read_again(merged(pending.reading.arguments, pending.answers[words]))

    def on_afresh(self) -> None:
        self._read_again({})

    def on_review(self) -> None:
        if self._last and self.can_review:
            attempt = replace(self._last[1], replaces=self.state.source, reviewed=True)
            self._open(replace(attempt, onto=attempt.onto and self._last[0]))
            self.looking.tab = "data"

    def on_accept(self) -> None:
        if self.pending and self.pending.study and "upload" not in self.session.jobs.running():
            self._adopt(self.pending, self.pending.study)

    def on_discard(self) -> None:
        self.session.jobs.cancel("upload")
        self.pending = None

    def settle(self) -> None:
        """Responses in the form are always read against the study on show."""
        pending, study = self.pending, self.state.setting.study
        if (
            pending
            and pending.reviewed
            and pending.replaces == self.state.source
            and not self.can_review
        ):
            self.on_discard()
        elif pending and pending.onto not in (None, study):
            replaces = pending.replaces if pending.replaces == self.state.source else ""
            self.pending = replace(pending, onto=study, replaces=replaces, study=None)
            self._read_again(pending.arguments)

    # Reading

    def _read_again(self, arguments: Arguments) -> None:
        if self.pending:
            # The next field may change before this reading ends, and must build on this one.
            self.form = self.form.with_arguments(arguments)
            self.pending = replace(self.pending, arguments=arguments)
            self._read(self.pending.made)

    def _read(self, work: Callable[[], Attempt]) -> None:
        self._work = work
        self.session.start("upload")

    def task_upload(self) -> Task:
        work = self._work
        return Task(work, lambda _: work(), self._finish, lasting=True)

    def _finish(self, attempt: Attempt) -> None:
        is_new, here = self.pending is None, attempt.onto in (None, self.state.setting.study)
        if is_new and here and attempt.study:
            self._adopt(attempt, attempt.study)
        elif is_new and attempt.problem and not (attempt.answers or attempt.reading.seen):
            raise attempt.problem  # the form would have nothing to offer
        else:
            self._open(attempt)
            self.looking.tab = "data" if is_new else self.looking.tab

    def _open(self, attempt: Attempt) -> None:
        self.pending, self.form = attempt, Form(attempt.reading)

    def _adopt(self, attempt: Attempt, study: Study) -> None:
        state = self.state
        study = self._as_described(study, attempt)
        if attempt.onto is None:
            model = build_known(
                study, attempt.model, [state.setting.opening, *state.offered.known_models]
            )
            setting = Setting.opened(model, state.offered.rivals)
        else:
            setting = state.setting.on_study(study)
        state.change("upload", setting, attempt.replaces or state.new_source())
        self.looking.whose.pop(state.source, None)
        self.pending, self._last = None, (setting.study, attempt)
        notes = [note if len(note) < 160 else f"{note[:150]}…" for note in setting.study.notes]
        more = len(notes) - _MOST_NOTES
        lines = [f"Loaded {self.contents(study)}.", *study.account.summary, *notes[:_MOST_NOTES]]
        lines += [f"The Data tab has {counted(more, 'more note')}."] * (more > 0)
        self.session.notice = Notice("\n".join(lines), offer=("Change how it is read", "review"))

    def _as_described(self, study: Study, attempt: Attempt) -> Study:
        """What a person has typed about a study outlasts another reading of it."""
        if (old := self.state.work.settings.get(attempt.replaces)) is None:
            return study
        was_read = self._last and self._last[0].account is old.study.account
        read = self._last[1].study if self._last and was_read else None
        typed = {
            name: words
            for name in ("title", "description", "source", "presentation")
            if (words := getattr(old.study.about, name)) != (read and getattr(read.about, name))
        }
        if "presentation" in typed and study.dimensions != old.study.dimensions:
            typed["presentation"] = {
                name: said for name, said in typed["presentation"].items() if name != "features"
            }
        return study.changed(about=replace(study.about, **typed))

    def contents(self, study: Study) -> str:
        items = counted(len(study.items), "test item")
        if not study.answered:
            exemplars = counted(len(study.design.exemplars), "exemplar")
            return f"{exemplars} and {items}, with no responses"
        people = len(study.participants)
        whose = f" from {counted(people, 'participant')}" if people else ""
        if study.has_curves:
            blocks = counted(max(int(one.cell.max()) + 1 for one in study.answered), "block")
            return f"{counted(len(study.answered), 'learning curve')} of {blocks}{whose}"
        pooled = [one.observed for one in study.answered]
        given = [~np.isnan(one.values) for one in pooled]
        cells = counted(sum(one.size for one in given), "cell")
        cover = f"in {sum(one.sum() for one in given):,} of {cells}"
        total = sum(
            one.value.sum() if one.kind.summed else len(one.value) for one in study.answered
        )
        which = (
            counted(len(given), "condition")
            if study.conditions
            else f"{given[0].any(axis=1).sum():,} of {items}"
        )
        return f"{counted(round(total), study.kind.noun)} for {which}{whose}, {cover}"
