"""How well predictions match responses."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from contextmodel.studies.design import Matrix
from contextmodel.studies.responses import Observed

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
    simulated: bool = False
    undefined: Mapping[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        figures = [
            f"{name} = {getattr(self, name):.4f}" for name in MEASURES if name not in self.undefined
        ]
        reasons = [f"r is undefined: {self.undefined['r']}."] if "r" in self.undefined else []
        about = f"over {self.cells:,} cells" + " of simulated responses" * self.simulated
        return "\n".join([f"{', '.join(figures) or 'No score'} {about}.", *reasons])


def expected(memberships: Matrix, observed: Observed) -> Matrix:
    """Memberships in the responses' own terms: ratings on the scale, or shares of the choices."""
    if observed.kind == "rating":
        low, high = observed.units
        return low + memberships * (high - low)
    singles = memberships[:, : observed.values.shape[1]]
    return singles / singles.sum(axis=1, keepdims=True)


def item_nll(predicted: Matrix, observed: Observed) -> Matrix:
    """Each item's multinomial negative log-likelihood, with its constant."""
    assert observed.counts is not None
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(np.where(observed.counts > 0, predicted, 1.0))
    return -(observed.counts * logs).sum(axis=1) - observed.log_orderings


def score(conditions: Sequence[tuple[Matrix, Observed]], simulated: bool = False) -> Score:
    """Score predictions, already in the responses' terms, over the cells that have responses."""
    model = np.concatenate([predicted[observed.scored] for predicted, observed in conditions])
    people = np.concatenate([observed.values[observed.scored] for _, observed in conditions])
    gaps = np.abs(model - people)
    if np.isnan(gaps).any():
        nan = math.nan
        undefined = dict.fromkeys(MEASURES, UNDEFINED)
        return Score(nan, nan, nan, nan, nan, nan, len(gaps), simulated, undefined)
    undefined = {}
    if len(gaps) < 2:
        undefined["r"] = "there is only one response to compare"
    elif np.ptp(people) <= 1e-12 * np.abs(people).max():
        undefined["r"] = "the responses are all the same"
    elif np.ptp(model) <= 1e-12 * np.abs(people).max():
        undefined["r"] = "the predictions are all the same"
    if any(observed.counts is None for _, observed in conditions):
        undefined["nll"] = "it needs counts of choices"
    sse = float((gaps**2).sum())
    return Score(
        r=math.nan if "r" in undefined else _correlation(model, people),
        sse=sse,
        rmse=math.sqrt(sse / len(gaps)),
        mean_abs=float(gaps.mean()),
        max_abs=float(gaps.max()),
        nll=math.nan if "nll" in undefined else float(sum(item_nll(*c).sum() for c in conditions)),
        cells=len(gaps),
        simulated=simulated,
        undefined=undefined,
    )


def _correlation(first: Matrix, second: Matrix) -> float:
    first, second = first - first.mean(), second - second.mean()
    r = (first * second).sum() / math.sqrt((first**2).sum() * (second**2).sum())
    return min(1.0, max(-1.0, float(r)))
