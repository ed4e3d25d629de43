"""The sidebar: sliders with their locks and tipping marks, and the model's options."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, product
from typing import Any

from contextmodel.analysis.tipping import in_words, tipping_points
from contextmodel.app.jobs import Task
from contextmodel.app.session import Panel, Session
from contextmodel.app.sliders import Sliders, is_live
from contextmodel.classroom.experiment import Experiment
from contextmodel.models.catalogue import all_options
from contextmodel.models.conjunctions import RULES, spell_rule
from contextmodel.models.gcm import DECAYS, DISTANCES
from contextmodel.models.learning.alcove import ALCOVE, VARIANTS
from contextmodel.models.learning.cues import ConfiguralCue
from contextmodel.models.model import Model
from contextmodel.models.parameters import Declaration, Parameter
from contextmodel.studies import cells
from contextmodel.studies.errors import InputError
from contextmodel.studies.losses import LOSSES
from contextmodel.studies.study import Study

_CHOICES = {"conjunction": RULES, "distance": DISTANCES, "decay": DECAYS, "variant": VARIANTS}
_MOST_MARKS = 40


def is_small(model: Model) -> bool:
    """Whether analyses are quick enough to start without being asked for."""
    if model.learns:
        return False
    study = model.study
    pairs = sum(len(one.items) * len(one.design.exemplars) for one in study.parts.values())
    return pairs <= 2_000 and len(model.declaration.names) <= 24 and len(study.items) <= 40


def _written(value: float) -> str:
    """To three places, or three figures if it is far from 1. A short number stays whole."""
    short = f"{value:.15g}"
    if len(short) <= 6 and len(short.partition(".")[2]) > 3:
        return short
    if 10 <= abs(value) < 100:
        return short if len(short.partition(".")[2]) == 3 else f"{value:.2f}"
    return f"{value:.3f}" if value == 0 or 0.01 <= abs(value) < 10 else f"{value:.3g}"


@lru_cache(2)
def _meanings(study: Study, declaration: Declaration) -> dict[str, str]:
    """On diseases, A, B and C name both the categories and the features."""
    experiment, values = Experiment(study), study.about.presentation.get("values", {})
    words = {name: experiment.word_for(name) for name in (*study.dimensions, *study.categories)}
    for category, name in product(study.categories, values):
        for value, word in values[name].items():
            said = f"{experiment.word_for(name).lower()} {word}, a sign of {words[category]}"
            words[f"{category}: {name} = {value}"] = said
    plain = {p.name: words.get(p.label, p.label) for p in declaration}
    return {p.name: p.name + f": {plain[p.name]}" * (plain[p.name] != p.label) for p in declaration}


@dataclass(frozen=True)
class Row:
    parameter: Parameter
    meaning: str  # its name, and that in the words that people saw
    slider_id: str
    locked: bool
    marks: list[tuple[float, str]]  # how far along the slider, and what happens there


class Controls(Panel):
    def __init__(self, session: Session, sliders: Sliders) -> None:
        super().__init__(session)
        self._sliders = sliders
        self._last_points: tuple[object, list[Any]] = None, []

    def shown(self) -> list[str]:
        names, wanted = self.state.model.declaration.names, self.session.controls
        return [name for name in names if wanted is None or name in wanted]

    def values(self) -> dict[str, str]:
        return {name: _written(self.state.model.values[name]) for name in self.shown()}

    def context(self) -> dict[str, Any]:
        model, points = self.state.model, self._tipping_points()
        rows = [self._row(name, points) for name in self.shown()]
        options = self._options()
        study = model.study
        return {
            "groups": [list(group) for _, group in groupby(rows, lambda row: row.parameter.group)],
            "marked": any(row.marks for row in rows),
            "stale": not ((job := self.session.job("tipping")) and job.result is not None),
            "live": is_live(model),
            "options": options,
            "choices": _CHOICES | {"max_order": [str(n + 1) for n in range(len(study.dimensions))]},
            "rule": spell_rule(model.conjunction, ["A", "B"], "rest"),
            "tick_box_after": self._tick_box_place() if "weigh_conjunctions" in options else None,
            "losses": {n: LOSSES[n].words for n in study.kind.losses} if self.state.loss else {},
        }

    def _tipping_points(self) -> list[Any]:
        """While they are being found again the last ones stay, so that the marks do not blink."""
        job, declaration = self.session.job("tipping"), self.state.model.declaration
        if job and job.result is not None:
            self._last_points = declaration, list(job.result.itertuples())
        elif not (is_small(self.state.model) and self._last_points[0] is declaration):
            self._last_points = None, []
        return self._last_points[1]

    def _row(self, name: str, points: list[Any]) -> Row:
        model, (low, high) = self.state.model, self._sliders.spans[name]
        marks: dict[float, list[str]] = {}
        for point in points:
            here = getattr(point, "condition", "") == self.state.setting.condition
            if here and point.parameter == name and low <= point.value <= high:
                along = round((point.value - low) / (high - low), 3)
                marks.setdefault(along, []).append(in_words(point))
        listed = [(along, "\n".join(words[:8])) for along, words in marks.items()]
        return Row(
            model.declaration[name],
            _meanings(model.study, model.declaration)[name],
            self._sliders.by_name[name].model_id,
            name in self.state.setting.locked,
            listed[:: 1 + len(listed) // _MOST_MARKS],
        )

    def _options(self) -> dict[str, Any]:
        """The options that this model takes and that matter on this study, with their values."""
        model, study, wanted = self.state.model, self.state.study, self.session.controls
        options = all_options(model)
        matters = {
            "conjunction": bool(study.conjunctions) and (wanted is None or "conjunction" in wanted),
            "weigh_conjunctions": (study.design.labels.sum(axis=1) > 1).any(),
            "distance": wanted is None,
            "decay": wanted is None,
            "variant": wanted is None,
            "max_order": wanted is None,
            "guessing": wanted is None and (not study.rated or options["guessing"]),
        }
        if "guess" in model.declaration.places and not model._asked_rule.guessing:
            del matters["guessing"]  # a user's model has its own
        # As the model took them: a variant may have been given as a number, and an order as None.
        for name in options.keys() & {"variant", "max_order"}:
            matters[name] = matters[name] and isinstance(model, ALCOVE | ConfiguralCue)
            options[name] = str(getattr(model, name, ""))
        return {name: value for name, value in options.items() if matters.get(name)}

    def _tick_box_place(self) -> str | None:
        """The weight that the tick box brings to life, or else the last one."""
        model = self.state.model
        weights = [name for name in self.shown() if model.declaration[name].group == "w"]
        woken = [name for name in weights if name in getattr(model, "_woken_by_conjunctions", ())]
        return next(iter(woken + weights[::-1]), None)

    def on_option(self, name: str, value: str | bool) -> None:
        if name not in self._options():
            raise InputError(f"This model has no option {name}.")
        chosen = int(value) if name == "max_order" else value
        self.state.change("change of option", self.state.setting.with_option(name, chosen))

    def slide(self, name: str, value: float) -> None:
        """A slider has moved. A share stops where the locked ones of its set leave no more."""
        setting = self.state.setting
        self._move(name, min(value, setting.model.values.most(name, setting.locked)), (name,))

    def on_value(self, name: str, typed: str) -> None:
        # People type .5 and 0,5, and a stray 00.5 is no item code here.
        value = cells.number(re.sub(r"^0+(?=\d)", "", cells.text(typed)))
        if value is None:
            raise InputError(f'{name} must be a number, and "{typed}" is not one.')
        self._move(name, value)

    def _move(self, name: str, value: float, gesture: object = None) -> None:
        setting = self.state.setting
        if not setting.model.declaration.can_move([name], setting.locked):
            raise InputError(
                f"{name} is a share of 1, and the other shares are locked. Unlock one to move it."
            )
        self.state.change(f"move of {name}", setting.with_values({name: value}), gesture=gesture)

    def on_lock(self, name: str) -> None:
        setting = self.state.setting
        padlocks = {**setting.padlocks, name: name not in setting.locked}
        self.state.change("padlock", replace(setting, padlocks=padlocks))

    def on_loss(self, loss: str) -> None:
        if self.state.model.study.loss(loss) != self.state.loss:
            self.state.change("change of loss", replace(self.state.setting, loss=loss))

    def task_tipping(self) -> Task:
        model, held = self.state.model, self.state.setting.locked_shares
        key = (
            model.study.conditions and model.study,
            model.declaration,
            model.values.vector.tolist(),
            held,
        )
        return Task(key, lambda report: tipping_points(model, held=held, progress=report))

    def settle(self) -> None:
        if is_small(self.state.model) and self.session.job("tipping") is None:
            self.session.start("tipping")
