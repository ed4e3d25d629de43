"""Carry a model's values to another model, or over an edit of its study."""

from collections.abc import Sequence

import numpy as np

from contextmodel.models.model import Model
from contextmodel.studies.study import Study


def with_values_of(model: Model, other: Model, names: Sequence[str] | None = None) -> Model:
    """A learner's parameters are its own, whatever they are called."""
    if type(model) is not type(other) and (model.learns or other.learns):
        return model
    return model.with_values(model.values.taking(other.values, names))


def carried(model: Model, study: Study, keep_defaults: bool) -> tuple[Model, dict[str, str]]:
    """The model on the edited study, and what each surviving parameter is now called.

    A value at its default follows that default, which can depend on the items. With
    `keep_defaults`, only a value that is not usually fitted does, such as a frequency weight.
    """
    fresh = type(model)(study, **model.options)
    names, values = _new_names(model, fresh), {}
    for old, new in names.items():
        was, now, value = model.declaration[old], fresh.declaration[new], float(model.values[old])
        if (value != was.value or (keep_defaults and was.free)) and now.low <= value <= now.high:
            values[new] = value
    for group in {fresh.declaration[n].group for n in values if fresh.declaration[n].sums_to_one}:
        values |= _shares(model, fresh, group, names)
    return fresh.with_params(values), names


def _new_names(model: Model, fresh: Model) -> dict[str, str]:
    """Where the numbers of the design are as they were, only names can have changed."""
    old, new = model.declaration.names, fresh.declaration.names
    was, now = model.study.design, fresh.study.design
    same_values = np.array_equal(was.exemplars.values, now.exemplars.values, equal_nan=True)
    if same_values and was.exemplar_labels == now.exemplar_labels and len(old) == len(new):
        return dict(zip(old, new, strict=True))
    return {name: name for name in old if name in new}


def _shares(model: Model, fresh: Model, group: str, names: dict[str, str]) -> dict[str, float]:
    """A sum-to-1 set whose members come and go. A newcomer without effect takes nothing."""
    members = [fresh.declaration[name] for name in fresh.declaration.expand(group)]
    before = model.declaration.expand(group)
    kept = {names[old]: float(model.values[old]) for old in before if old in names}
    added = {p.name: 0.0 if p.inert else p.value for p in members if p.name not in kept}
    if len(kept) == len(before) and not any(added.values()):
        return kept | added
    if not (total := sum(kept.values())):
        return {p.name: p.value for p in members}
    room = 1 - sum(added.values())
    return {name: room * (value / total) for name, value in kept.items()} | added
