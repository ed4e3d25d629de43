"""A model on a study of several conditions: one set of values, run on each condition."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from contextmodel.models.parameters import Parameter, Values
lazy from contextmodel.models.model import Model


def by_condition(model: Model) -> dict[str, Model]:
    """The model on each condition, at its values. Without conditions, itself under ""."""
    if not model.study.conditions:
        return {"": model}
    return {name: in_condition(model, name) for name in model.study.conditions}


def in_condition(model: Model, name: str) -> Model:
    part = model._parts[name].with_study(model.study.condition(name))
    return part.with_values(Values(part.declaration, model.values.vector[_places(model, name)]))


def _places(model: Model, condition: str) -> list[int]:
    return [model.declaration.place(name) for name in model._joint_names[condition].values()]


def with_values_from(model: Model, parts: Mapping[str, Model]) -> Model:
    """The model with the values that its conditions have; the first one's, where they differ."""
    vector = model.values.vector.copy()
    for condition, part in reversed([*parts.items()]):
        names = model._joint_names[condition]
        vector[_places(model, condition)] = [part.values[name] for name in names]
    return model.with_values(Values(model.declaration, vector))


def joint_names(parts: Mapping[str, Model]) -> dict[str, dict[str, str]]:
    """What each condition's parameters are called in the one set of values.

    A sum-to-1 set with other members, as biases for other categories, is a set of its own. It is
    named after the first condition that has it: "later: bias[X]".
    """
    owners: dict[str, dict[frozenset[str], str]] = {}
    names: dict[str, dict[str, str]] = {}
    for condition, part in parts.items():
        names[condition] = {}
        for p in part.declaration:
            members = frozenset(part.declaration.expand(p.group) if p.sums_to_one else ())
            sets = owners.setdefault(p.group, {})
            prefix = sets.setdefault(members, f"{condition}: " if sets else "")
            names[condition][p.name] = prefix + p.name
    return names


def joint_parameters(parts: Mapping[str, Model]) -> list[Parameter]:
    """Each parameter that some condition has. It has no effect only if it has none in any."""
    found: dict[str, dict[str, Parameter]] = {}
    for condition, names in joint_names(parts).items():
        for own in parts[condition].declaration:
            heading = own.heading + f", in {condition}" * (names[own.name] != own.name)
            parameter = replace(own, name=names[own.name], heading=heading)
            group = found.setdefault(parameter.group, {})
            first = group.setdefault(parameter.name, parameter)
            group[parameter.name] = replace(first, inert=parameter.inert and first.inert)
    return [parameter for group in found.values() for parameter in group.values()]


def stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """A table for each condition as one, with the condition in its index if there are any."""
    return tables[""] if "" in tables else pd.concat(tables, names=["condition"])
