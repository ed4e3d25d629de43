"""What the app is showing, and how it came to be so. Every change of work goes through `change`."""

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count

from contextmodel.app.offered import OfferedStudies
from contextmodel.app.outcome import outcome_of
from contextmodel.app.setting import Setting
from contextmodel.models.model import Model
from contextmodel.models.scoring import Score
from contextmodel.studies.design import Matrix
from contextmodel.studies.study import Study

_TRACE_LENGTH, _UNDO_DEPTH = 150, 200


@dataclass(frozen=True, eq=False)
class Work:
    """Everything that Undo brings back: each study's setting, by its entry in the picker."""

    source: str
    settings: Mapping[str, Setting]

    @property
    def setting(self) -> Setting:
        return self.settings[self.source]

    def same_as(self, other: Work) -> bool:
        if (self.source, self.settings.keys()) != (other.source, other.settings.keys()):
            return False
        pairs = ((setting, other.settings[source]) for source, setting in self.settings.items())
        return all(mine is theirs or mine.same_as(theirs) for mine, theirs in pairs)


@dataclass(frozen=True, eq=False)
class Step:
    label: str  # as in "Undo the ..."
    work: Work


@dataclass(frozen=True)
class Visit:
    """A point on the trace of r."""

    number: int
    r: float
    model: Model
    choice: str
    study: Study


class State:
    """`model` is the present setting's, against the responses on show.

    `part`, `study`, `grid` and `score` are of the condition on show, where there are several.
    """

    def __init__(self, offered: OfferedStudies, source: str, setting: Setting) -> None:
        self.offered = offered
        self.past: deque[Step] = deque(maxlen=_UNDO_DEPTH)
        self.future: list[Step] = []
        self.trace: deque[Visit] = deque(maxlen=_TRACE_LENGTH)
        self.gesture: object = None  # while it lasts, changes that name it are one step
        self._in_a_hurry = False
        self._show(Work(source, {source: setting}), "study", setting.study)

    @property
    def setting(self) -> Setting:
        return self.work.setting

    @property
    def source(self) -> str:
        return self.work.source

    @property
    def part(self) -> Model:
        return self.outcome.part

    @property
    def study(self) -> Study:
        return self.part.study

    @property
    def grid(self) -> Matrix:
        return self.outcome.grid

    @property
    def score(self) -> Score | None:
        return self.outcome.score

    @property
    def loss(self) -> str | None:
        """The loss that was chosen, if these responses allow it; or else their usual one."""
        study = self.model.study
        if not study.answered or (study.has_curves and not self.model.learns):
            return None
        chosen = self.setting.loss
        return study.loss(chosen if chosen in study.kind.losses else None)

    @property
    def is_own(self) -> bool:
        """Whether the study was edited or uploaded here."""
        return self.source not in self.offered.titles

    @property
    def titles(self) -> dict[str, str]:
        """The study picker's entries, no two under one name."""
        own = {source: setting.study.title for source, setting in self.work.settings.items()}
        titles: dict[str, str] = {}
        for source, title in (self.offered.titles | own).items():
            names = (f"{title} ({number})" if number > 1 else title for number in count(1))
            titles[source] = next(name for name in names if name not in titles.values())
        return titles

    def setting_of(self, source: str) -> Setting:
        return self.work.settings.get(source) or self.offered.get(source)

    def new_source(self) -> str:
        """An entry that no study has had, as far back as Undo goes."""
        works = [self.work, *(step.work for step in (*self.past, *self.future))]
        taken = {source for work in works for source in work.settings}
        return next(name for number in count(1) if (name := f"own-{number}") not in taken)

    def change(
        self, label: str, setting: Setting, source: str = "", gesture: object = None
    ) -> None:
        source = source or self.source
        self.change_work(label, Work(source, {**self.work.settings, source: setting}), gesture)

    @contextmanager
    def hurrying(self) -> Iterator[None]:
        """Meanwhile a learner is run in draft, until it is told to `refine`."""
        self._in_a_hurry = True
        try:
            yield
        finally:
            self._in_a_hurry = False

    def refine(self) -> None:
        if self.outcome.is_draft:
            self.go_to(self.work)

    def change_work(self, label: str, work: Work, gesture: object = None) -> None:
        """One step for Undo. If its model cannot be run, this raises and nothing has changed."""
        before = self.work
        if work.same_as(before):
            return
        self.go_to(work)
        if gesture is None or gesture != self.gesture:
            self.past.append(Step(label, before))
        self.gesture = gesture
        if self.past[-1].work.same_as(work):  # a drag that came back to where it began
            self.past.pop()
            self.gesture = None
        # Looking at a cell must not cost the way back to what was undone.
        if label != "selection":
            self.future.clear()

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def _travel(self, ahead: deque[Step] | list[Step], behind: deque[Step] | list[Step]) -> None:
        if ahead:
            left = self.work
            self.go_to(ahead[-1].work)
            behind.append(Step(ahead.pop().label, left))
            self.gesture = None

    def go_to(self, work: Work) -> None:
        """Show some work, without making a step of it."""
        if work.setting.study is self.setting.study:
            self._show(work, self.whose, self.model.study)
        else:
            self._show(work, "study", work.setting.study)

    def show_responses(self, whose: str, study: Study) -> None:
        """Whose responses are shown, and how many have arrived, is no part of Undo."""
        self._show(self.work, whose, study)

    def _show(self, work: Work, whose: str, study: Study) -> None:
        model, condition = work.setting.model, work.setting.condition
        model = model if study is model.study else model.with_study(study)
        outcome = outcome_of(model, condition, self._in_a_hurry)
        self.work, self.whose, self.model, self.outcome = work, whose, model, outcome
        self._record()

    def _record(self) -> None:
        scored = self.model.study if self.study.has_curves else self.study
        if self.trace and self.trace[-1].study is not scored:
            self.trace.clear()
        last = self.trace[-1] if self.trace else None
        if self.score and last and same_numbers(last.model, self.model):
            self.trace[-1] = replace(last, r=self.score.r)  # a draft has been refined
        elif self.score:
            number = last.number + 1 if last else 0
            self.trace.append(Visit(number, self.score.r, self.model, self.setting.choice, scored))


def same_numbers(first: Model, second: Model) -> bool:
    """Whether two models are one theory, on one study, at one setting."""
    one_theory = first.study is second.study and first.declaration is second.declaration
    return one_theory and first.values.vector.tolist() == second.values.vector.tolist()
