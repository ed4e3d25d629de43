"""A model's results as flat tables, ready for a spreadsheet."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from contextmodel.models.conditions import by_condition, stacked
from contextmodel.models.learning.learner import Learner
from contextmodel.models.model import Model
from contextmodel.models.predicting import all_memberships, expected_responses
from contextmodel.models.scoring import MEASURES


def _for_each_condition(table: Callable[[Model], pd.DataFrame], model: Model) -> pd.DataFrame:
    tables = {name: table(part) for name, part in by_condition(model).items()}
    return stacked(tables).reset_index(0).reset_index(drop=True)


def designated(model: Model) -> pd.DataFrame:
    """Each item's memberships, and its best category."""
    return pd.concat([model.predict(), model.designations()], axis=1)


def cell_table(model: Model) -> pd.DataFrame:
    """A row for each item and category: the membership and, in their units, model and people.

    For learning curves, a row for each block.
    """
    if model.study.conditions:
        return _for_each_condition(cell_table, model)
    if model.study.has_curves and isinstance(model, Learner):
        return _block_table(model)
    study, grid = model.study, all_memberships(model)
    index = pd.MultiIndex.from_product([study.items, study.columns], names=["item", "category"])
    table = pd.DataFrame({"membership": grid.ravel()}, index)
    if study.answers is None or study.has_curves:
        return table.reset_index()
    # A scale can run from one category to the other, and then suits only the one that was rated.
    asked = ~np.isnan(study.observed.values).all(axis=0)
    compared = {
        "predicted": np.where(asked, expected_responses(model), np.nan),
        "observed": study.observed.values,
        "standard_error": study.answers.standard_errors,
    }
    for name, values in compared.items():
        if values is not None:
            unscored = [(0, 0), (0, grid.shape[1] - values.shape[1])]
            table[name] = np.pad(values, unscored, constant_values=np.nan).ravel()
    return study.marked(table.reset_index())


def _block_table(model: Learner) -> pd.DataFrame:
    study, table = model.study, model.curves().set_axis(["predicted"], axis=1)
    if answers := study.answers:
        found = {"observed": answers.observed.values, "standard_error": answers.standard_errors}
        for name, values in found.items():
            if values is not None:
                table[name] = pd.Series(values[:, 0], range(1, len(values) + 1))
    return study.marked(table.reset_index())


def result_tables(model: Model) -> dict[str, pd.DataFrame]:
    study = model.study
    about = {"study": study.title, "source": study.source, "responses": study.provenance}
    about |= {"model": model.title, **{name: str(value) for name, value in model.options.items()}}
    tables = {
        "memberships": designated(model).reset_index(allow_duplicates=True),
        "cells": cell_table(model),
        "parameters": model.params.reset_index(),
        "about": pd.DataFrame(about.items(), columns=["name", "value"]),
    }
    if isinstance(model, Learner):
        tables["curves"] = model.curves().reset_index(allow_duplicates=True)
    if study.answered and (model.learns or not study.has_curves):
        score = model.score()
        rows = [(name, getattr(score, name), score.undefined.get(name, "")) for name in MEASURES]
        why_not = "" if score.ceiling >= 0 else "it needs participants or counts"
        rows.append(("ceiling of r", score.ceiling, why_not))
        tables["score"] = study.marked(
            pd.DataFrame(rows, columns=["measure", "value", "undefined"])
        )
    return tables


def template(model: Model) -> pd.DataFrame:
    """An empty sheet of responses. For several people, its rows are copied and given names."""
    study = model.study
    if study.conditions:
        return _for_each_condition(template, model)
    if study.has_curves:
        blocks = pd.DataFrame({"block": range(1, study.schedule.blocks + 1)})
        return blocks.reindex(columns=["participant", "block", "error"])
    if study.rated:
        columns = ["participant", "item", *study.columns]
        return pd.DataFrame({"item": study.items}).reindex(columns=columns)
    cells = pd.MultiIndex.from_product([study.items, study.categories], names=["item", "category"])
    return cells.to_frame(index=False).reindex(columns=["participant", "item", "category", "count"])
