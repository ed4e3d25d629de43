"""The generalized context model of Nosofsky (1986)."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from contextmodel.models import underflow
from contextmodel.models.conjunctions import Rule
from contextmodel.models.gaps import Gaps
from contextmodel.models.model import Model, Pullback
from contextmodel.models.parameters import Parameter, Values, each
from contextmodel.models.predicting import checked_similarity
from contextmodel.models.responding import GAMMA, ResponseRule
from contextmodel.models.sealed import prepared
from contextmodel.models.working import Ratio, Working
from contextmodel.studies.design import Matrix, row_sums
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing


def distance(gaps: Gaps, attention: Matrix) -> Matrix:
    """(sum over dimensions of attention * |x - e|^r)^(1/r), for each test item and exemplar."""
    summed = gaps.summed(attention)
    return summed if gaps.r == 1 else summed ** (1 / gaps.r)


def similarity(distance: Matrix, c: Matrix, p: int) -> Matrix:
    """Shepard's law: similarity falls off with distance."""
    return np.exp(-c * distance**p)


def evidence(similarity: Matrix, counts: Matrix) -> Matrix:
    """Summed similarity to each category. `counts` is how often each exemplar was seen in each."""
    return similarity @ counts


def choice(evidence: Matrix, bias: Matrix, gamma: Matrix) -> Matrix:
    """Luce's rule: a category is chosen in proportion to its strength."""
    strength = bias * evidence**gamma
    return strength / row_sums(strength)


DISTANCES = {"cityblock": 1, "euclidean": 2}  # r
DECAYS = {"exponential": 1, "gaussian": 2}  # p


def powers(distance: str, decay: str) -> tuple[int, int]:
    """r and p."""
    for name, given, choices in (("distance", distance, DISTANCES), ("decay", decay, DECAYS)):
        if given not in choices:
            raise InputError(f'There is no {name} "{given}". Use {listing(choices, "or")}.')
    return DISTANCES[distance], DECAYS[decay]


class GCM(Model):
    """Every exemplar is remembered, and similarity to it falls off with distance.

    Its parameters are the sensitivity `c`, `attention` to each dimension, a `bias` for each
    category, and the response scaling `gamma`. `c` stands outside the power, as in R's catlearn.

    study: a `Study`.
    distance: "cityblock" or "euclidean".
    decay: "exponential" or "gaussian".
    conjunction, guessing, scaling: as `Model` takes them.
    """

    title = "Generalized context model"

    def __init__(
        self,
        study: Study,
        *,
        distance: str = "cityblock",
        decay: str = "exponential",
        conjunction: str | Rule = "balanced",
        guessing: bool = False,
        scaling: bool = False,
    ) -> None:
        super().__init__(study, conjunction=conjunction, guessing=guessing, scaling=scaling)
        self.distance, self.decay = distance, decay
        self.r, self.p = powers(distance, decay)

    def similarity(self, params: Values) -> Matrix:
        return similarity(self._distance(params), each(params["c"]), self.p)

    def memberships(self, params: Values) -> Matrix:
        summed = evidence(checked_similarity(self, params), self._counts)
        return self._choice(summed, params)

    def _distance(self, params: Values) -> Matrix:
        return distance(self._gaps, params.of("attention", self.study.dimensions))

    def _choice(self, summed: Matrix, params: Values) -> Matrix:
        bias, gamma = self._bias(params)[..., None, :], each(params.get("gamma", 1))
        if underflow.can_be_raised(summed, gamma):
            return choice(summed, bias, gamma)
        return underflow.choice(self._log_similarity(params), self._counts, bias, gamma)

    def parameters(self) -> list[Parameter]:
        study, typical, power = self.study, self._typical_gaps(), self.p / self.r
        c = float(f"{2 / typical.mean() ** power:.2g}")
        return [
            replace(_SENSITIVITY, value=c, usual=(0, 5 * c), scales=("attention", power)),
            *_shares("attention", study.dimensions, 1 / typical, "Attention"),
            *_shares("bias", study.categories, np.ones(len(study.categories)), "Response bias"),
            _GAMMA,
        ]

    # That is the theory. The rest keeps it exact, quick and explained.

    @prepared
    def _gaps(self) -> Gaps:
        return Gaps(self.study, self._memory.stimuli.values, self.r)

    @prepared
    def _counts(self) -> Matrix:
        return self._memory.labels * self._memory.frequency[:, None]

    @prepared
    def _response_rule(self) -> ResponseRule:
        return replace(self._asked_rule, scaling=False)  # `choice` has a gamma already

    def _bias(self, params: Values) -> Matrix:
        if "bias" not in params.declaration.places:
            return np.ones(len(self.study.categories))
        return params.of("bias", self.study.categories)

    def _typical_gaps(self) -> Matrix:
        """A usual |x - e|^r on each dimension, which gives `c` and the fit their units."""
        design = self.study.design
        values = np.ma.masked_invalid(design.exemplars.values)
        spread = (math.sqrt(2) * values.std(axis=0).filled(0)) ** self.r
        spread[design.nominal] = 0.5
        return np.where(values.ptp(axis=0).filled(0) > 0, spread, spread.max() or 1.0)

    def _log_similarity(self, params: Values) -> Matrix:
        if type(self).similarity is not GCM.similarity:
            return np.log(self.similarity(params))
        return -each(params["c"]) * self._distance(params) ** self.p

    def _is_contender(self) -> bool:
        """On nominal dimensions it is only the context model with a bias."""
        return self.study.continuous

    def _detailed(self, working: Working) -> Working:
        values, gaps = self.values, self._gaps
        apart, c = self._distance(values)[0], values["c"]
        on_each = np.array([gaps.on(place)[0] for place in range(len(gaps.raised))]).T
        summed, gamma, bias = working.evidence, float(values.get("gamma", 1)), self._bias(values)
        above = "bias × similarity to {}" + " ^ γ" * (gamma != 1)
        words = above, "the same, summed over categories"
        ratio = Ratio(words, summed, float(bias @ summed**gamma), bias, gamma)
        return replace(working, ratio=ratio).with_terms(
            similarity(apart, c, self.p),
            terms=gaps.raised.T * values.of("attention", self.study.dimensions),
            kinds=np.select([np.isnan(on_each), on_each == 0], ["unknown", "match"], "attention"),
            distance=apart,
            formula=f"distance = {'√' * (self.r - 1)}(sum of attention × gap{'²' * (self.r - 1)}); "
            f"similarity = exp(−{c:.6g} × distance{'²' * (self.p - 1)})",
            digits=3 + round(math.log10(min(max(c, 1), 1000))),
        )

    # Shortcuts, which a subclass does not inherit

    broadcasts = True

    def _why_inert(self, declared: list[Parameter]) -> dict[str, str]:
        study = self.study
        values = np.vstack([study.design.exemplars.values, study.test_items.values])
        varies = np.fmax.reduce(values) > np.fmin.reduce(values)
        constant = (name for name, does in zip(study.dimensions, varies, strict=True) if not does)
        return {f"attention[{name}]": "Every item has the same value here." for name in constant}

    def differentiate(self, params: Values) -> tuple[Matrix, Pullback]:
        """The memberships at `params`, and a function that takes a gradient back to those."""
        c, attention, counts = params["c"], params["attention"], self._counts
        apart = distance(self._gaps.kept, attention)
        alike = similarity(apart, c, self.p)
        summed = evidence(alike, counts)
        chosen = self._choice(summed, params)

        def pullback(slope: Matrix) -> dict[str, Matrix | float]:
            by_strength = chosen * (slope - np.vecdot(slope, chosen)[:, None])
            if summed.min() > underflow.TINY:
                log_evidence, by_log = np.log(summed), (by_strength / summed) @ counts.T
                by_log *= alike
            else:
                logs, by_log = self._log_similarity(params), np.zeros_like(alike)
                log_evidence = underflow.log_evidence(logs, counts)
                for row, category in zip(*np.nonzero(counts), strict=True):
                    share = np.exp(logs[:, row] - log_evidence[:, category]) * counts[row, category]
                    by_log[:, row] += by_strength[:, category] * share
            if self.p != self.r:
                by_log *= np.where(apart > 0, apart ** (self.p - self.r), 0)
            by_gap = -params.get("gamma", 1) * (self._gaps.kept.raised @ by_log.ravel())
            return {
                "c": by_gap @ attention,
                "attention": by_gap * (c * self.p / self.r),
                "bias": by_strength.sum(axis=0) / np.maximum(params["bias"], underflow.TINY),
                "gamma": np.vdot(by_strength, log_evidence),
            }

        return chosen, pullback


_SENSITIVITY = Parameter(
    "c", 1.0, high=math.inf, heading="Sensitivity", hint="How fast similarity falls with distance."
)
_GAMMA = replace(GAMMA, low=0.0, high=math.inf, usual=(0, 5), free=False)
_SHARE = Parameter("share", 1, hint="Shares of 1: raising one lowers the rest.", sums_to_one=True)


def _shares(group: str, names: Sequence[str], units: Matrix, heading: str) -> list[Parameter]:
    alone = "" if len(names) > 1 else "It is the only one, so it is always 1."
    share = replace(_SHARE, value=1 / len(names), heading=heading, inert=alone)
    pairs = zip(names, units.tolist(), strict=True)
    return [replace(share, name=f"{group}[{name}]", label=name, unit=unit) for name, unit in pairs]
