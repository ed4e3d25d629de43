"""How training goes: its blocks, what each holds, and when a person may stop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, Self

import numpy as np

from contextmodel.studies.design import Design
from contextmodel.studies.errors import StudyError
from contextmodel.studies.wording import listing

MOST_BLOCKS = 1000


@dataclass(frozen=True)
class Schedule:
    """A run shows each exemplar as often as its frequency. A block is some runs, shuffled."""

    blocks: int = 16
    repeats: int = 1  # runs in a block
    criterion: int = 0  # runs in a row without an error, after which a person stops; 0 for never
    curves: bool = False  # whether the responses are the errors in training, and not a later test

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        names = [field.name for field in fields(cls)]
        if not isinstance(given, Mapping) or given.keys() - set(names):
            raise StudyError(f"A schedule is a dict of {listing(names, 'or')}, not {given!r}.")
        schedule = cls(**given)
        for name, least in (("blocks", 1), ("repeats", 1), ("criterion", 0)):
            value = getattr(schedule, name)
            if not (isinstance(value, Integral) and least <= int(value) <= MOST_BLOCKS):
                raise StudyError(
                    f"The schedule's {name} is {value!r}. "
                    f"Give a whole number from {least} to {MOST_BLOCKS:,}."
                )
        return schedule

    def block_length(self, design: Design) -> int:
        return self.repeats * run_length(design)

    def block(self, design: Design) -> list[int]:
        """The exemplars of one block, by their rows."""
        return np.repeat(np.arange(len(design.exemplars)), self.repeats * _times(design)).tolist()

    def is_met(self, errors: Sequence[float], design: Design) -> bool:
        """Whether these trials end in enough right answers to stop."""
        needed = self.criterion * run_length(design)
        return 0 < needed <= len(errors) and not any(errors[-needed:])


def run_length(design: Design) -> int:
    return int(_times(design).sum())


def _times(design: Design) -> np.ndarray:
    """Frequencies that are fractions, such as shares, count from the rarest exemplar's."""
    frequency = design.frequency
    return (frequency / frequency.min() if (frequency % 1).any() else frequency).round().astype(int)
