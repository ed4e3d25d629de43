"""All that a person has set on one study. It never changes, so Undo just keeps the old one."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from contextmodel.analysis.space import free_names
from contextmodel.app.carrying import carried, with_values_of
from contextmodel.models.catalogue import (
    KINDS,
    OWN,
    Rivals,
    kind_of,
    named_rivals,
    option_defaults,
    rival_names,
    switched,
)
from contextmodel.models.conditions import by_condition
from contextmodel.models.model import Model
from contextmodel.models.predicting import category_memberships, on_one_item
from contextmodel.models.saving import describe_model
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study

_RIVAL = "rival "


@dataclass(frozen=True, eq=False)
class Setting:
    """What is set by hand holds for every model that has it. What Fit finds is that model's own."""

    opening: Model  # the study with its own responses, model and values
    rivals: Rivals
    choice: str  # the entry of the model picker
    models: Mapping[str, Model]  # each entry that has been tried, as it was left
    padlocks: Mapping[str, bool] = field(default_factory=dict)  # those that have been clicked
    loss: str | None = None
    selected: tuple[int, int] = (0, 0)
    condition: str = ""  # the one on show, if the study has any

    @classmethod
    def opened(cls, model: Model, rivals: Rivals) -> Self:
        choice = kind_of(model)
        condition, part = next(iter(by_condition(model).items()))
        setting = cls(
            model, rivals, choice, {choice: model}, selected=_first_cell(part), condition=condition
        )
        return setting.with_marks(model.study.about.setting)

    @property
    def study(self) -> Study:
        return self.opening.study

    @property
    def shown(self) -> Study:
        """The study, or its condition that is on show."""
        return self.study.by_condition.get(self.condition, self.study)

    @property
    def model(self) -> Model:
        return self.models[self.choice]

    @property
    def on_rival(self) -> bool:
        return self.choice.startswith(_RIVAL)

    @property
    def choices(self) -> dict[str, str]:
        """The model picker's entries, with their titles."""
        own = {OWN: self.opening.title} if kind_of(self.opening) == OWN else {}
        rivals = {_RIVAL + name: name for name in rival_names(self.opening, self.rivals)}
        return {kind: model.title for kind, model in KINDS.items()} | own | rivals

    def choice_for(self, model: Model) -> str | None:
        """The picker's entry that is of this model's class, if there is one."""
        entries = [(self.choice, type(self.model)), *KINDS.items(), (OWN, type(self.opening))]
        return next((choice for choice, kind in entries if kind is type(model)), None)

    @cached_property
    def locked(self) -> list[str]:
        return [p.name for p in self.model.declaration if self.padlocks.get(p.name, not p.free)]

    @property
    def locked_shares(self) -> list[str]:
        """These stay put when another share of their set moves."""
        return [name for name in self.locked if self.model.declaration[name].sums_to_one]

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

    # Changes

    def with_model(self, model: Model, choice: str = "") -> Self:
        """With this model on show. It goes last, as the one most recently used."""
        choice = choice or self.choice
        others = {name: other for name, other in self.models.items() if name != choice}
        return replace(self, choice=choice, models=others | {choice: model.with_study(self.study)})

    def with_values(self, changes: Mapping[str, float]) -> Self:
        model = self.model.with_values(self.model.values.updated(changes, held=self.locked))
        names = list(changes)
        peers = {name: with_values_of(peer, model, names) for name, peer in self._peers().items()}
        return replace(self, models={**self.models, **peers, self.choice: model})

    def with_option(self, name: str, value: str | int) -> Self:
        changed = {
            choice: model.with_study(self.study, **{name: value})
            for choice, model in (self._peers() | {self.choice: self.model}).items()
            if name in option_defaults(type(model))
        }
        return replace(self, models={**self.models, **changed})

    def _peers(self) -> dict[str, Model]:
        """The other models that share what is set by hand. A rival stands apart."""
        return {
            name: model
            for name, model in self.models.items()
            if name != self.choice and not name.startswith(_RIVAL) and not self.on_rival
        }

    def with_choice(self, choice: str) -> Self:
        """Another model: as it was left, or at first with what the others have in common."""
        if choice in self.models:
            return self.with_model(self.models[choice], choice)
        model = self._as_opened(choice)
        for name, other in self.models.items():
            if not name.startswith(_RIVAL) and not choice.startswith(_RIVAL):
                takes = option_defaults(type(model))
                options = {key: value for key, value in other.options.items() if key in takes}
                model = with_values_of(model.with_study(self.study, **options), other)
        return self.with_model(model, choice)

    def _as_opened(self, choice: str) -> Model:
        if choice not in self.choices:
            raise InputError("There is no such model here.")
        if choice.startswith(_RIVAL):
            return named_rivals(self.opening, self.rivals)[choice.removeprefix(_RIVAL)]
        if choice == kind_of(self.opening):
            return self.opening
        return with_values_of(switched(self.opening, KINDS[choice]), self.opening)

    def reset(self) -> Self:
        fresh = self.opened(self.opening, self.rivals)
        models = {self.choice: self._as_opened(self.choice)}
        return replace(
            fresh,
            choice=self.choice,
            models=models,
            selected=self.selected,
            condition=self.condition,
        )

    def on_study(self, study: Study) -> Self:
        """This setting on an edited study, or on one with other responses."""
        opening, _ = carried(self.opening, study, keep_defaults=False)
        current, names = carried(self.model, study, keep_defaults=True)
        models = {}
        for choice, model in self.models.items():
            # A model that cannot take the new study says so when it is chosen again.
            with suppress(InputError):
                if choice != self.choice:
                    models[choice], more = carried(model, study, keep_defaults=True)
                    names = more | names
        edited = replace(
            self,
            opening=opening,
            models=models | {self.choice: current},
            padlocks={names[name]: shut for name, shut in self.padlocks.items() if name in names},
        )
        if study.has_curves and not (self.study.has_curves or current.learns):
            edited = edited.with_choice("alcove")
        return edited.showing(self.condition, self.shown)

    def showing(self, condition: str, before: Study | None = None) -> Self:
        """With a condition on show, or else the first. The selection follows its item."""
        names, before = self.study.conditions, before or self.shown
        setting = replace(
            self, condition=condition if condition in names else next(iter(names), "")
        )
        (row, column), now = self.selected, setting.shown
        followed = (
            _followed(row, before.items, now.items),
            _followed(column, before.columns, now.columns),
        )
        return replace(setting, selected=followed)

    # As data, for Link, Save and the browser

    @property
    def marks(self) -> dict[str, list[str]]:
        """The padlocks that were clicked, and the selected cell."""
        row, column = self.selected
        return {
            "locked": sorted(name for name, shut in self.padlocks.items() if shut),
            "unlocked": sorted(name for name, shut in self.padlocks.items() if not shut),
            "selected": [self.shown.items[row], self.shown.columns[column]],
        } | ({"condition": [self.condition]} if self.condition else {})

    def with_marks(self, marks: Mapping[str, list[str]]) -> Self:
        padlocks = dict.fromkeys(marks.get("unlocked", ()), False)
        padlocks |= dict.fromkeys(marks.get("locked", ()), True)
        setting = replace(self, padlocks=padlocks)
        for condition in marks.get("condition", ()):
            setting = setting.showing(condition)
        items, columns = setting.shown.items, setting.shown.columns
        match marks.get("selected"):
            case [item, column] if item in items and column in columns:
                return replace(setting, selected=(items.index(item), columns.index(column)))
        return setting

    @cached_property
    def data(self) -> dict[str, Any]:
        models = {choice: describe_model(model) for choice, model in self.models.items()}
        return {"choice": self.choice, "models": models, "loss": self.loss, "marks": self.marks}

    def with_data(self, data: Mapping[str, Any]) -> Self:
        models = {}
        for choice, described in data["models"].items():
            model = self._as_opened(choice)
            takes = option_defaults(type(model))
            options = {name: value for name, value in described.items() if name in takes}
            models[choice] = model.with_study(self.study, **options).with_params(
                described["params"]
            )
        setting = replace(self, choice=data["choice"], models=models, loss=data["loss"])
        return setting.with_marks(data["marks"])

    def same_as(self, other: Setting) -> bool:
        mine, theirs = ((s.opening, s.model.options, s.data) for s in (self, other))
        return type(self.model) is type(other.model) and mine == theirs


def _first_cell(model: Model) -> tuple[int, int]:
    """The first item, in its highest category."""
    if model.learns:  # it would have to be trained
        return 0, 0
    return 0, int(np.nan_to_num(category_memberships(on_one_item(model, 0))).argmax())


def _followed(place: int, old: tuple[str, ...], new: tuple[str, ...]) -> int:
    """Where a name has gone. If it was renamed or removed, the nearest place."""
    return new.index(old[place]) if old[place] in new else min(place, len(new) - 1)
