"""The problem that every analysis takes: conditions, what is free, what is shared, the loss."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from contextmodel.analysis.objective import Objective
from contextmodel.analysis.space import Names, Space
from contextmodel.models import scoring
from contextmodel.models.model import Model, as_model
from contextmodel.models.parameters import Values
from contextmodel.models.predicting import expected_responses
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

Starts = int | Sequence[Mapping[str, float]]
# A model, the result of a fit, or a dict of those by condition.
Given = Any


@dataclass(frozen=True, eq=False)
class Problem:
    models: Mapping[str, Model]  # by condition; the one key is "" where there are none
    free: Names | None = None
    shared: Names = ()
    asked_loss: str | None = None
    starts: Starts = 8
    seed: int = 0

    @classmethod
    def of(cls, given: Given, loss: str | None = None, **settings: Any) -> "Problem":
        """A fit brings its own settings, and those given here, unless None, replace them."""
        problem = getattr(given, "problem", given)
        if not isinstance(problem, Problem):
            models = given if isinstance(given, Mapping) and given else {"": given}
            problem = cls({name: as_model(one) for name, one in models.items()})
        changes = {name: one for name, one in settings.items() if one is not None}
        return replace(problem, asked_loss=loss or problem.asked_loss, **changes)

    @property
    def first(self) -> Model:
        return next(iter(self.models.values()))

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
            raise InputError(
                f"The conditions differ in their loss ({listing(losses)}). Give loss=."
            )
        return losses.pop()

    @cached_property
    def space(self) -> Space:
        return Space(list(self.models.values()), self.free, self.shared)

    @cached_property
    def objective(self) -> Objective:
        return Objective(self.space, [study.observed for study in self.studies], self.loss)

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
        return [expected_responses(model) for model in self.models.values()]

    def score(self) -> scoring.Score:
        return scoring.score(self.studies, self.predictions())

    # Giving results back in the shape in which the models came

    @cached_property
    def labels(self) -> list[str]:
        """A name for each place in the space's long vector."""
        return [
            f"{condition}: {name}" if condition else name
            for condition, model in self.models.items()
            for name in model.declaration.names
        ]

    @property
    def free_places(self) -> dict[str, int]:
        """Each free value's place in the long vector, by its label."""
        return {self.labels[place]: place for place, _ in self.space.free_parameters}

    @property
    def model(self) -> Any:
        """The model; for several conditions, a dict of them."""
        return self.models.get("") or dict(self.models)

    def stacked(self, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
        """A table for each condition as one, with the condition in its index if there are any."""
        return (
            tables[0]
            if "" in self.models
            else pd.concat(tables, keys=[*self.models], names=["condition"])
        )

    def marked(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(simulated=True) if self.simulated else table
