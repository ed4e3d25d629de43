"""One learner, on trials that a user lists."""

from typing import Any

import numpy as np
import pandas as pd

from contextmodel.models.conditions import by_condition, in_condition
from contextmodel.models.learning.cohort import Cohort, Diverged
from contextmodel.studies import cells
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing


def probabilities_of(model: Any, trials: Any, condition: str | None) -> pd.DataFrame:
    model, table = _on_one_condition(model, condition), pd.DataFrame(trials)
    if list(table.columns) == [0, 1]:  # a list of pairs
        table = table.set_axis(["item", "feedback"], axis=1)
    if not {"item", "feedback"} <= set(table.columns):
        raise InputError(
            "trials needs the columns item and feedback, or to be a list of such pairs."
        )
    cohort, rows = Cohort([model], model.values.vector[None], np.zeros(1, int)), []
    study, items = model.study, model.items
    trained = cells.Lookup(study.design.exemplars.names), items.trained
    tested = cells.Lookup(study.items), items.tested
    for place, item, told in zip(table.index, table["item"], table["feedback"], strict=True):
        item, feedback = cells.text(item), _feedback(study, cells.text(told), place)
        order = (tested, trained) if feedback is None else (trained, tested)
        found = [numbers[row] for names, numbers in order if (row := names.find(item)) is not None]
        if not found or (feedback is not None and found[0] >= items.exemplars):
            known = study.design.exemplars.names + study.items * (feedback is None)
            cause = "gets feedback, but is no exemplar" if found else "is not an item"
            raise InputError(
                f'Trial {place}: "{item}" {cause}. Use {listing(dict.fromkeys(known), "or")}.'
            )
        with np.errstate(all="ignore"):
            rows.append(np.array(cohort.meet(found[0], feedback)))
    probabilities = np.reshape(rows, (len(table), len(study.categories), 1))
    if cohort.has_diverged().any() or np.isnan(probabilities).any():
        raise Diverged(model)
    cohort.check(probabilities)
    return pd.DataFrame(probabilities[..., 0], table.index, study.categories)


def _on_one_condition(model: Any, condition: str | None) -> Any:
    """The trials bring their own feedback, so any will do of conditions with the same items."""
    if condition is not None:
        return in_condition(model, model.study.condition_named(condition))
    parts = list(by_condition(model).values())

    def shown(study: Study) -> object:
        tables = map(study.design.table, (study.design.exemplars, study.test_items))
        return study.categories, *(table.to_csv() for table in tables)

    if len({shown(part.study) for part in parts}) > 1:
        names = listing(model.study.conditions, "or")
        raise InputError(f"The conditions have different items. Give condition=, with {names}.")
    return parts[0]


def _feedback(study: Study, words: str, place: object) -> np.ndarray | None:
    label = study.design.categories.find(words)
    if label is None and (cells.is_blank(words) or words == "None"):
        return None
    if label is None or len(label) > 1:
        known = listing(study.categories, "or")
        raise InputError(
            f'Trial {place}: the feedback is "{words}". Use {known}, or leave it empty.'
        )
    return np.arange(len(study.categories))[:, None] == label[0]
