"""What a setting gives: the numbers that the screen shows."""

from dataclasses import dataclass, field, replace

import numpy as np

from contextmodel.models.conditions import by_condition, in_condition
from contextmodel.models.learning.cohort import Diverged
from contextmodel.models.learning.training import WHOLE, Effort, train
from contextmodel.models.model import Model
from contextmodel.models.predicting import all_memberships, expected_together
from contextmodel.models.scoring import Score, score
from contextmodel.studies.design import Matrix

# In a drag. They are the first of the model's own, so the curves hardly move once all have run.
DRAFT = Effort(learners=24)


@dataclass(frozen=True)
class Outcome:
    part: Model  # on the condition on show
    grid: Matrix  # its memberships
    score: Score | None = None  # of that condition; of them all, for curves
    # For a learner:
    parts: dict[str, Model] = field(default_factory=dict)
    curves: dict[str, Matrix] = field(default_factory=dict)
    effort: Effort = WHOLE
    trouble: str = ""

    @property
    def is_draft(self) -> bool:
        return self.effort != WHOLE

    def score_of(self, parts: list[Model]) -> Score:
        return score([one.study for one in parts], expected_together(parts, effort=self.effort))


def outcome_of(model: Model, condition: str, in_a_hurry: bool) -> Outcome:
    if model.learns:
        few = in_a_hurry and getattr(model, "learners", 0) > (DRAFT.learners or 0)
        return _of_learner(by_condition(model), condition, DRAFT if few else WHOLE)
    part = in_condition(model, condition) if condition else model
    study, grid = part.study, all_memberships(part)
    if study.answers is None or study.has_curves:
        return Outcome(part, grid)
    return Outcome(part, grid, score([study], [study.observed.expected(grid)]))


def _of_learner(parts: dict[str, Model], condition: str, effort: Effort) -> Outcome:
    part = parts[condition]
    try:
        runs = dict(zip(parts, train(list(parts.values()), effort=effort), strict=True))
    except Diverged as trouble:
        nothing = np.full((len(part.study.items), len(part.study.columns)), np.nan)
        return Outcome(part, nothing, None, parts, {}, effort, str(trouble))
    grid = part._conjunctions.extend(runs[condition].memberships)
    curves = {name: run.errors for name, run in runs.items()}
    unscored = Outcome(part, grid, None, parts, curves, effort)
    scored = [
        one for one in (parts.values() if part.study.has_curves else [part]) if one.study.answers
    ]
    return replace(unscored, score=unscored.score_of(scored)) if scored else unscored
