"""Run any model: check what its theory gives, and take a large study in blocks."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from contextmodel.models.learning.training import END, WHOLE, Effort, train
from contextmodel.models.one_thread import ONE_THREAD
from contextmodel.models.parameters import Values
from contextmodel.models.sealed import shortcut
from contextmodel.studies.design import Matrix, Stimuli
from contextmodel.studies.errors import InputError, StudyError
lazy from contextmodel.models.model import Model, Pullback

# Test items are taken in blocks of about this many item-exemplar pairs, to bound the memory.
_BLOCK_PAIRS = 600_000


def category_memberships(model: Model, values: Values | None = None) -> Matrix:
    """Test items by categories, NaN where undefined. Many settings give one such table each."""
    model.study.check_is_one_condition()
    values, items = values or model.values, model.study.test_items
    if model.learns:
        return train([model], [values])[0].memberships
    size = max(1, _BLOCK_PAIRS // len(model.study.design.exemplars))
    at_once = shortcut(model, "broadcasts") and len(items) * len(values.vector) <= size
    if values.vector.ndim > 1 and not at_once:
        settings = (Values(values.declaration, vector) for vector in values.vector)
        return np.array([category_memberships(model, one) for one in settings])
    if len(items) > size:
        blocks = (items[start : start + size] for start in range(0, len(items), size))
        with ONE_THREAD, ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            parts = pool.map(lambda few: category_memberships(on_items(model, few), values), blocks)
            return np.vstack(list(parts))
    with np.errstate(divide="ignore", invalid="ignore"):
        return model._response_rule.apply(own_memberships(model, values), values)


def own_memberships(model: Model, values: Values) -> Matrix:
    """The theory's, before any response scaling or guessing is added."""
    given = model.memberships(values)
    return given if shortcut(model, "broadcasts") else _checked(model, given)


def differentiate(model: Model, values: Values) -> tuple[Matrix, Pullback]:
    """The category memberships and their pullback, for a model that has that shortcut."""
    own, pullback = shortcut(model, "differentiate")(values)
    if not (rule := model._response_rule):
        return own, pullback

    def through_the_rule(slope: Matrix) -> dict[str, Any]:
        slope, by_value = rule.pull_back(own, values, slope)
        return {**pullback(slope), **by_value}

    return rule.apply(own, values), through_the_rule


def all_memberships(model: Model, values: Values | None = None) -> Matrix:
    """The same, with a column added for each conjunction."""
    return model._conjunctions.extend(category_memberships(model, values))


def expected_responses(model: Model, values: Values | None = None) -> Matrix:
    """The predictions in the terms of the study's responses."""
    return expected_together([model], [values or model.values])[0]


def expected_together(
    models: Sequence[Model], values: Sequence[Values] | None = None, effort: Effort = WHOLE
) -> list[Matrix]:
    """The same for several conditions, whose learners are trained at once."""
    values, observed = values or [one.values for one in models], [m.study.observed for m in models]
    learning = [number for number, model in enumerate(models) if model.learns]
    # A fit to curves has no use for the test, and one setting's is kept for the next to ask.
    untested = values[0].vector.ndim > 1 and all(one.kind.of_training for one in observed)
    some, theirs = [models[n] for n in learning], [values[n] for n in learning]
    runs = dict(zip(learning, train(some, theirs, effort, [END] * (not untested)), strict=True))
    expected = []
    for number, (model, own) in enumerate(zip(models, observed, strict=True)):
        if own.kind.of_training:
            check_learns(model)
            expected.append(_as_long_as(runs[number].errors[..., None], own.values))
        elif model.learns:
            expected.append(own.expected(model._conjunctions.extend(runs[number].memberships)))
        else:
            expected.append(own.expected(all_memberships(model, values[number])))
    return expected


def _as_long_as(errors: Matrix, observed: Matrix) -> Matrix:
    """Blocks that a quick look left out are taken to be right, and so add nothing to a loss."""
    rest = observed[errors.shape[-2] :]
    rest = np.broadcast_to(rest, (*errors.shape[:-2], *rest.shape))
    return np.concatenate([errors[..., : len(observed), :], rest], axis=-2)


def check_learns(model: Model) -> None:
    if not model.learns:
        raise StudyError(
            f"{model.title} does not learn, so it has no learning curves. "
            "Use ALCOVE, SUSTAIN, configural cues or the rational model."
        )


def _checked(model: Model, given: Any) -> Matrix:
    study = model.study
    in_order = given[list(study.categories)] if isinstance(given, pd.DataFrame) else given
    memberships = np.asarray(in_order, float)
    if memberships.shape != (len(study.items), len(study.categories)):
        wanted = "a row for each test item and a column for each category"
        raise InputError(f"{model.title} must give {wanted}, not the shape {memberships.shape}.")
    if (np.abs(memberships - 0.5) > 0.5 + 1e-9).any():
        raise InputError(f"{model.title} gave a membership outside 0 to 1.")
    return memberships


def checked_similarity(model: Model, values: Values) -> Matrix:
    similarity = np.asarray(model.similarity(values), float)
    if not shortcut(model, "broadcasts") and (similarity < 0).any():
        raise InputError(f"{model.title}.similarity gave a negative number. It must be 0 or more.")
    return similarity


def on_items(model: Model, items: Stimuli) -> Model:
    """The model, at its values, for other test items and no responses."""
    study = model.study.changed(test_items=items, answers=None)
    return type(model)(study, **model.options).with_values(model.values)


def on_one_item(model: Model, row: int) -> Model:
    """The last one is kept, as its working is shown live."""
    kept = model._prepared.get("one item")
    if kept is None or kept[0] != row:
        kept = row, on_items(model, model.study.test_items[row : row + 1])
        model._prepared["one item"] = kept
    return kept[1].with_values(model.values)
