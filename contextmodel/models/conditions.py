"""A model on a study of several conditions: one set of values, run on each condition."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from contextmodel.models.parameters import Declaration, Parameter, Values

if TYPE_CHECKING:
    from contextmodel.models.model import Model


def by_condition(model: "Model") -> dict[str, "Model"]:
    """The model on each condition, at its values. Without conditions, itself under ""."""
    if not model.study.conditions:
        return {"": model}
    return {name: in_condition(model, name) for name in model.study.conditions}


def in_condition(model: "Model", name: str) -> "Model":
    part = model._parts[name].with_study(model.study.condition(name))
    own, whole = part.declaration, model.values
    vector = np.array([whole[one] for one in own.names], float)
    for group, places in _narrower_sets(own, whole.declaration):
        total = vector[places].sum()
        vector[places] = vector[places] / total if total else own.defaults()[group]
    return part.with_values(Values(own, vector))


def _narrower_sets(own: Declaration, whole: Declaration) -> list[tuple[str, np.ndarray]]:
    """Sum-to-1 sets of which a condition has only some members, as it may have of categories."""
    return [
        (group, places)
        for group, places in own.groups.items()
        if own.parameters[places[0]].sums_to_one and len(places) < len(whole.groups[group])
    ]


def with_values_from(model: "Model", parts: Iterable["Model"]) -> "Model":
    """The model with the values that its conditions have; the last one's, where they differ."""
    whole, vector = model.declaration, model.values.vector.copy()
    for part in parts:
        places, values = (
            [whole.place(name) for name in part.declaration.names],
            part.params.to_numpy(copy=True),
        )
        for _, own in _narrower_sets(part.declaration, whole):
            values[own] *= vector[places][own].sum()
        vector[places] = values
    return model.with_values(Values(whole, vector))


def joint_parameters(parts: Iterable["Model"]) -> list[Parameter]:
    """Each parameter that some condition has. It has no effect only if it has none in any."""
    found: dict[str, dict[str, Parameter]] = {}
    for parameter in (one for part in parts for one in part.declaration):
        group = found.setdefault(parameter.group, {})
        first = group.setdefault(parameter.name, parameter)
        group[parameter.name] = replace(first, inert=parameter.inert and first.inert)
    declared = []
    for group in found.values():
        total = round(sum(p.value for p in group.values()), 9)
        declared += [
            replace(p, value=p.value / total) if p.sums_to_one else p for p in group.values()
        ]
    return declared


def stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """A table for each condition as one, with the condition in its index if there are any."""
    return tables[""] if "" in tables else pd.concat(tables, names=["condition"])
