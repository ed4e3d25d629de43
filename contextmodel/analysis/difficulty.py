"""The order of difficulty of some conditions, by their mean error in training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations

import numpy as np
import pandas as pd

from contextmodel.studies.design import Matrix
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

# People's conditions count as tied within this share of the way from the easiest to the hardest.
_TIED = 0.15
# With fewer people in a condition, there is no telling how far its mean could be off.
_FEWEST_PEOPLE = 3


def shared_blocks(studies: Mapping[str, Study]) -> list[int]:
    """Those that every condition has. One that has only its early blocks would seem the harder."""
    each = (set(np.flatnonzero(study.observed.scored).tolist()) for study in studies.values())
    return sorted(set.intersection(*each))


@dataclass(frozen=True)
class Difficulty:
    means: Mapping[str, float]
    errors: Mapping[str, float]  # standard errors over participants; 0 for bare means

    @classmethod
    def of_people(cls, studies: Mapping[str, Study]) -> Difficulty:
        means, errors, blocks = {}, {}, shared_blocks(studies)
        for name, study in studies.items():
            answers = study.answered[0]
            kept = np.isin(answers.cell, blocks)
            each = pd.Series(answers.value[kept]).groupby(answers.who[kept]).mean()
            means[name] = float(answers.observed.values[blocks].mean())
            errors[name] = float(each.sem()) if len(each) >= _FEWEST_PEOPLE else np.inf
            if not len(study.participants):
                errors[name] = 0.0
        return cls(means, errors)

    @classmethod
    def of_model(cls, studies: Mapping[str, Study], curves: Sequence[Matrix]) -> Difficulty:
        blocks = shared_blocks(studies)
        means = {n: float(curve[blocks].mean()) for n, curve in zip(studies, curves, strict=True)}
        return cls(means, dict.fromkeys(means, 0.0))

    @property
    def order(self) -> list[str]:
        return sorted(self.means, key=self.means.__getitem__)

    def is_clearly_easier(self, first: str, second: str) -> bool:
        spread = max(self.means.values()) - min(self.means.values())
        doubt = max(_TIED * spread, 2 * np.hypot(self.errors[first], self.errors[second]))
        return self.means[second] - self.means[first] > doubt

    def spelled(self, with_ties: bool = False) -> str:
        """As "I < II < III", easiest first."""
        if np.inf in self.errors.values():
            return "not known, with so few people"
        words = self.order[:1]
        for first, second in pairwise(self.order):
            gap = self.means[second] - self.means[first]
            apart = self.is_clearly_easier(first, second) if with_ties else gap > 1e-9
            words += ["<" if apart else "≈", second]
        return " ".join(words)

    @property
    def has_an_order(self) -> bool:
        return self.is_clearly_easier(self.order[0], self.order[-1])

    def missed_by(self, model: Difficulty) -> str:
        """Where people clearly differ and the model does not follow, in words; "" if nowhere."""
        missed: dict[str, list[str]] = {}
        for easy, hard in permutations(self.order, 2):
            if self.is_clearly_easier(easy, hard) and model.means[hard] - model.means[easy] < 1e-9:
                missed.setdefault(easy, []).append(hard)
        return "; ".join(
            f"{easy} is no easier than {listing(them, 'or')}" for easy, them in missed.items()
        )
