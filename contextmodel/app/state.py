"""What the app is showing: a study, a model on it, and how they came to be so. No widgets."""

from collections import deque
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from contextmodel.analysis.space import free_names
from contextmodel.models import scoring
from contextmodel.models.model import Model
from contextmodel.studies.design import Matrix
from contextmodel.studies.study import Study

_TRACE_LENGTH, _UNDO_DEPTH = 150, 20


@dataclass(frozen=True)
class Setting:
    """Everything that Undo brings back."""

    source: str  # the study's entry in the picker
    opening: Model  # the study with its own responses, model and values
    model: Model  # what the sliders say, against the responses being shown
    locked: frozenset[str]
    whose: str = "study"  # or "mine", or "class"
    rival: str = ""  # the model's entry in the picker, if it is a rival
    loss: str | None = None

    @classmethod
    def opened(cls, source: str, model: Model) -> "Setting":
        return cls(source, model, model, usual_locks(model))

    @cached_property
    def grid(self) -> Matrix:
        return self.model.grid()

    @cached_property
    def score(self) -> scoring.Score | None:
        study = self.model.study
        if study.answers is None:
            return None
        expected = scoring.expected(self.grid, study.observed)
        return scoring.score([(expected, study.observed)], study.simulated)

    @property
    def free(self) -> list[str]:
        """The unlocked parameters. The last unlocked share of a set is fixed by the others."""
        declaration = self.model.declaration
        names = free_names(self.model, [n for n in declaration.names if n not in self.locked])
        groups = [declaration[name].group for name in names]
        return [
            name
            for name, group in zip(names, groups, strict=True)
            if not declaration[name].sums_to_one or groups.count(group) > 1
        ]


def usual_locks(model: Model) -> frozenset[str]:
    return frozenset(parameter.name for parameter in model.declaration if not parameter.free)


@dataclass(frozen=True)
class Visit:
    """A point on the trace of r."""

    number: int
    r: float
    model: Model
    rival: str


@dataclass
class State:
    setting: Setting
    selected: tuple[int, int] = (0, 0)
    trace: deque[Visit] = field(default_factory=lambda: deque(maxlen=_TRACE_LENGTH))
    undo: deque[tuple[str, Setting]] = field(default_factory=lambda: deque(maxlen=_UNDO_DEPTH))

    def __post_init__(self) -> None:
        self._select_first()
        self._record()

    @property
    def model(self) -> Model:
        return self.setting.model

    @property
    def study(self) -> Study:
        """With the responses being shown."""
        return self.setting.model.study

    def show(self, setting: Setting, undo_as: str = "") -> None:
        """Move to a setting. If its model cannot be run, this raises and nothing has changed."""
        setting.score, setting.grid  # noqa: B018
        before, self.setting = self.setting, setting
        if undo_as:
            self.undo.append((undo_as, before))
        was, now = before.model.study, setting.model.study
        if now is not was:
            self.trace.clear()
            if (now.items, now.columns) != (was.items, was.columns):
                self._select_first()
        self._record()

    def change(self, undo_as: str = "", **changes: Any) -> None:
        self.show(replace(self.setting, **changes), undo_as)

    def _select_first(self) -> None:
        singles = self.setting.grid[0, : len(self.study.categories)]
        self.selected = 0, int(np.nan_to_num(singles).argmax())

    def _record(self) -> None:
        score, last = self.setting.score, self.trace[-1] if self.trace else None
        if score and not (last and last.model is self.model):
            number = last.number + 1 if last else 0
            self.trace.append(Visit(number, score.r, self.model, self.setting.rival))
