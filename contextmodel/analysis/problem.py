"""The problem that every analysis takes: conditions, what is free, what is shared, the loss."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from contextmodel.analysis.objective import Objective
from contextmodel.analysis.space import Names, Space
from contextmodel.models import scoring
from contextmodel.models.conditions import by_condition, stacked, with_values_from
from contextmodel.models.model import Model, as_model
from contextmodel.models.parameters import Values
from contextmodel.models.predicting import expected_together
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError, StudyError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

Starts = int | Sequence[Mapping[str, float]]
# A model, the result of a fit, or a dict of those by condition.
Given = Any


@dataclass(frozen=True, eq=False)
class Problem:
    models: Mapping[str, Model]  # by condition; the one key is "" where there are none
    free: Names | None = None
    shared: Names | None = None  # by default all of one model's, and none of several models'
    asked_loss: str | None = None
    starts: Starts = 8
    seed: int = 0
    whole: Model | None = None  # the one model that these are the conditions of, if they are

    @classmethod
    def of(cls, given: Given, loss: str | None = None, **settings: Any) -> Problem:
        """A fit brings its own settings, and those given here, unless None, replace them."""
        problem = getattr(given, "problem", given)
        if isinstance(given, Mapping) and given:
            problem = cls._of_several(given)
        elif not isinstance(problem, Problem):
            problem = cls._of_one(as_model(given))
        changes = {name: one for name, one in settings.items() if one is not None}
        return replace(problem, asked_loss=loss or problem.asked_loss, **changes)

    @classmethod
    def _of_one(cls, model: Model) -> Self:
        parts = by_condition(model)
        answered = {name: part for name, part in parts.items() if part.study.answers}
        return cls(answered or parts, whole=model)

    @classmethod
    def _of_several(cls, given: Mapping[Any, Given]) -> Self:
        models = {
            f"{name}, {condition}" if condition else name: part
            for name, one in given.items()
            for condition, part in cls._of_one(as_model(one)).models.items()
        }
        return cls(models)

    @property
    def has_one_setting(self) -> bool:
        """Whether all conditions have one set of values."""
        return "" in self.models or (self.whole is not None and self.shared is None)

    @property
    def sharing(self) -> str:
        """A sentence on what the conditions share, where that is not everything."""
        if self.has_one_setting or len(self.models) < 2:
            return ""
        if not self.shared:
            return "Each condition has values of its own, as none was named as shared."
        names = [self.shared] if isinstance(self.shared, str) else self.shared
        return f"The conditions share {listing(names)}, and otherwise have values of their own."

    @property
    def first(self) -> Model:
        return next(iter(self.models.values()))

    @property
    def leading(self) -> Model:
        """The model that has the one set of values; or else the first condition's."""
        return self.model if self.has_one_setting else self.first

    @cached_property
    def studies(self) -> list[Study]:
        return [model.study for model in self.models.values()]

    @property
    def simulated(self) -> bool:
        return any(study.simulated for study in self.studies)

    @property
    def provenance(self) -> str:
        return " ".join(dict.fromkeys(study.provenance for study in self.studies))

    @cached_property
    def loss(self) -> str:
        losses = {study.loss(self.asked_loss) for study in self.studies}
        if len(losses) > 1:
            raise InputError(f"The conditions' losses differ ({listing(losses)}). Give loss=.")
        return losses.pop()

    @cached_property
    def space(self) -> Space:
        shared = self.shared if self.whole else self.shared or ()
        free = [self.own_names(condition, self.free) for condition in self.models]
        common = [self.own_names(condition, shared) for condition in self.models]
        return Space(list(self.models.values()), free, common)

    def joint_names(self, condition: str) -> Mapping[str, str]:
        """What a condition's parameters are called in the one model that they are of, if any."""
        if self.whole and self.whole.study.conditions:
            return self.whole._joint_names[condition]
        return {name: name for name in self.models[condition].declaration.names}

    def own_names(self, condition: str, names: Names | None) -> list[str] | None:
        """Those of some parameters and groups that one condition has, by its own names for them."""
        if names is None:
            return None
        joint, found = self.joint_names(condition), []
        owners = [self.whole] if self.whole else list(self.models.values())
        for name in [names] if isinstance(names, str) else names:
            if not any(name in owner.declaration.places for owner in owners):
                owners[0].declaration.place(name)  # raises, with the names that there are
            for own, whole in joint.items():
                if name in (whole, whole.partition("[")[0], own.partition("[")[0]):
                    found.append(own)
        return found

    @cached_property
    def objective(self) -> Objective:
        return Objective(self.space, [study.observed for study in self.studies], self.loss)

    def by_natural_loss(self) -> Self:
        """By the likelihood if there are counts, and otherwise by squared gaps."""
        natural = {study.observed.kind.losses[-1] for study in self.studies}
        return replace(self, asked_loss=natural.pop() if len(natural) == 1 else "sse")

    def with_values(self, values: Sequence[Values]) -> Self:
        pairs = zip(self.models.items(), values, strict=True)
        return replace(self, models={name: model.with_values(own) for (name, model), own in pairs})

    def with_point(self, x: Matrix) -> Self:
        return self.with_values(self.space.values(x))

    def with_studies(self, studies: Sequence[Study]) -> Self:
        pairs = zip(self.models.items(), studies, strict=True)
        return replace(self, models={name: model.with_study(own) for (name, model), own in pairs})

    @property
    def vector(self) -> Matrix:
        """Every condition's values, end to end."""
        return np.concatenate([model.values.vector for model in self.models.values()])

    def predictions(self) -> list[Matrix]:
        return expected_together(list(self.models.values()))

    def score(self) -> scoring.Score:
        return scoring.score(self.studies, self.predictions())

    # Giving results back in the shape in which the models came

    @cached_property
    def labels(self) -> list[str]:
        """A name for each place in the space's long vector."""
        return [
            joint if self.has_one_setting or own in shared else f"{condition}: {own}"
            for condition in self.models
            for shared in [self.own_names(condition, self.shared) or ()]
            for own, joint in self.joint_names(condition).items()
        ]

    @property
    def free_places(self) -> dict[str, int]:
        """Each free value's place in the long vector, by its label."""
        return {self.labels[place]: place for place, _ in self.space.free_parameters}

    @cached_property
    def model(self) -> Any:
        """The model; or a dict of them, where the conditions have values of their own."""
        if "" in self.models:
            return self.models[""]
        if self.whole and self.has_one_setting:
            return with_values_from(self.whole, self.models)
        return dict(self.models)

    def stacked(self, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
        return stacked(dict(zip(self.models, tables, strict=True)))

    def each_participant(self) -> dict[str, Self]:
        """Each person's own problem, over the conditions that they answered in."""
        models: dict[str, dict[str, Model]] = {}
        for condition, model in self.models.items():
            study = model.study
            if study.answers is None or not study.participants:
                raise StudyError("The responses name no participants. Add a participant column.")
            for name, answers in study.answers.by_participant().items():
                models.setdefault(name, {})
                if answers.observed.scored.any():
                    models[name][condition] = model.with_study(study.changed(answers=answers))
        # No worker is to be sent everyone's responses with each person's.
        bare = self.whole and self.whole.with_study(self.whole.study.without_responses())
        each = replace(self, whole=bare, asked_loss=self.loss)
        return {n: replace(each, models=own, free=self._free_in(own)) for n, own in models.items()}

    def _free_in(self, conditions: Iterable[str]) -> Names | None:
        if self.free is None or self.whole:
            return self.free
        return [name for one in conditions for name in self.own_names(one, self.free) or ()]

    def marked(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(simulated=True) if self.simulated else table
