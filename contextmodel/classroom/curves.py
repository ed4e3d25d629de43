"""A class's learning curves, from its trials of practice as they come in."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from contextmodel.studies.curves import as_curves
from contextmodel.studies.study import Study
lazy from contextmodel.classroom.experiment import Trial


def with_curves(
    parts: Mapping[str, Study], practice: Iterable[Trial], conditions: Mapping[str, str]
) -> dict[str, Study]:
    """Each person's trials are in order. `conditions` has the part that each was dealt."""
    errors: dict[str, list[bool]] = {}
    for trial in practice:
        errors.setdefault(trial.participant, []).append(trial.response != trial.feedback)
    dealt: dict[str, dict[str, list[bool]]] = {name: {} for name in parts}
    for who, own in errors.items():
        dealt[conditions.get(who, "")][who] = own
    return {name: _scored(part, dealt[name]) for name, part in parts.items()}


def _scored(study: Study, errors: Mapping[str, Sequence[bool]]) -> Study:
    """A block counts once it is whole, or once the criterion has ended it."""
    schedule, length = study.schedule, study.schedule.block_length(study.design)
    met = {who for who, own in errors.items() if schedule.is_met(own, study.design)}
    whole = {who: own[: len(own) - len(own) % length] for who, own in errors.items()}
    counted = {who: errors[who] if who in met else own for who, own in whole.items()}
    if not (counted := {who: own for who, own in counted.items() if own}):
        return study
    who = np.repeat(np.arange(len(counted)), list(map(len, counted.values())))
    block = np.concatenate([np.arange(len(own)) // length for own in counted.values()])
    wrong = np.concatenate(list(counted.values())) * 1.0
    learned = [place for place, name in enumerate(counted) if name in met]
    curves = as_curves(tuple(counted), who, block, wrong, schedule.blocks, learned, length)
    return study.changed(answers=curves)
