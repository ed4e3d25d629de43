"""How well predictions match responses."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from contextmodel.studies import losses
from contextmodel.studies.design import Matrix
from contextmodel.studies.study import Study

UNDEFINED = "an item resembles no exemplar, so its membership is 0 / 0"
MEASURES = ("r", "sse", "rmse", "mean_abs", "max_abs", "nll")


@dataclass(frozen=True, repr=False)
class Score:
    """Errors are in the responses' units. What is undefined is NaN, and `undefined` says why."""

    r: float
    sse: float
    rmse: float
    mean_abs: float
    max_abs: float
    nll: float
    cells: int
    ceiling: float  # about the highest r that the responses' own noise allows; NaN if unknown
    simulated: bool = False
    undefined: Mapping[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        figures = [
            f"{name} = {getattr(self, name):.4f}" for name in MEASURES if name not in self.undefined
        ]
        reasons = [f"r is undefined: {self.undefined['r']}."] if "r" in self.undefined else []
        about = f"over {self.cells:,} cells" + " of simulated responses" * self.simulated
        return "\n".join([f"{', '.join(figures) or 'No score'} {about}.", *reasons])


def score(studies: Sequence[Study], predictions: Sequence[Matrix]) -> Score:
    """Score predictions, already in the responses' terms, over the cells that have responses."""
    pairs = [(one, study.observed) for one, study in zip(predictions, studies, strict=True)]
    model = np.concatenate([predicted[observed.scored] for predicted, observed in pairs])
    people = np.concatenate([observed.values[observed.scored] for _, observed in pairs])
    cells, simulated = len(people), any(study.simulated for study in studies)
    if np.isnan(model).any():
        nan = math.nan
        undefined = dict.fromkeys(MEASURES, UNDEFINED)
        return Score(nan, nan, nan, nan, nan, nan, cells, nan, simulated, undefined)
    undefined = {}
    if cells < 2:
        undefined["r"] = "there is only one response to compare"
    elif np.ptp(people) <= 1e-12 * np.abs(people).max():
        undefined["r"] = "the responses are all the same"
    elif np.ptp(model) <= 1e-12 * np.abs(people).max():
        undefined["r"] = "the predictions are all the same"
    if any("nll" not in study.kind.losses for study in studies):
        undefined["nll"] = "it needs counts of choices"
    errors = (observed.kind.item_errors(predicted, observed).sum() for predicted, observed in pairs)
    sse, gaps = float(losses.sse(model, people)[0]), np.abs(model - people)
    return Score(
        r=math.nan if "r" in undefined else _correlation(model, people),
        sse=sse,
        rmse=math.sqrt(sse / cells),
        mean_abs=float(gaps.mean()),
        max_abs=float(gaps.max()),
        nll=math.nan if "nll" in undefined else float(sum(errors)),
        cells=cells,
        ceiling=_ceiling(studies, people),
        simulated=simulated,
        undefined=undefined,
    )


def _correlation(first: Matrix, second: Matrix) -> float:
    first, second = first - first.mean(), second - second.mean()
    r = (first * second).sum() / math.sqrt((first**2).sum() * (second**2).sum())
    return min(1.0, max(-1.0, float(r)))


def _ceiling(studies: Sequence[Study], people: Matrix) -> float:
    """The correlation to expect of the true values themselves: the root of the reliability."""
    noises = [study.answers.noise if study.answers else None for study in studies]
    spread = float(((people - people.mean()) ** 2).sum())
    if None in noises or not spread:
        return math.nan
    return math.sqrt(max(0.0, 1 - sum(filter(None, noises)) / spread))
