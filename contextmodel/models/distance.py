"""What the generalized context model and its prototype rival share (Nosofsky, 1986)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from contextmodel.models.conjunctions import Rule
from contextmodel.models.model import Model, Pullback, prepared, relative, row_sums
from contextmodel.models.parameters import Parameter, Values
from contextmodel.models.working import Ratio, Working
from contextmodel.studies.design import Matrix, Stimuli
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

DISTANCES = {"cityblock": 1, "euclidean": 2}
DECAYS = {"exponential": 1, "gaussian": 2}
_TINY = 1e-290


@dataclass(frozen=True)
class Memory:
    """The items that a model compares a test item with."""

    stimuli: Stimuli
    categories: Sequence[str]
    labels: Matrix
    frequency: Matrix


class DistanceModel(Model):
    """Similarity falls off with distance, and each category's evidence is weighed by a bias.

        distance   = (sum over d of attention[d] * |x_d - e_d|^r)^(1/r)
        similarity = frequency * exp(-c * distance^p)
        P(K)       = bias[K] * E_K^gamma / the same summed over categories

    E_K is the summed similarity to K, and `c` stands outside the power.
    """

    broadcasts = True

    def __init__(
        self,
        study: Study,
        *,
        distance: str = "cityblock",
        decay: str = "exponential",
        conjunction: str | Rule = "balanced",
    ) -> None:
        super().__init__(study, conjunction=conjunction)
        for name, choice, choices in (("distance", distance, DISTANCES), ("decay", decay, DECAYS)):
            if choice not in choices:
                raise InputError(f'There is no {name} "{choice}". Use {listing(choices, "or")}.')
        self.distance, self.decay = distance, decay
        self.r, self.p = DISTANCES[distance], DECAYS[decay]

    @prepared
    def memory(self) -> Memory:
        raise NotImplementedError

    def gaps_on(self, dimension: int) -> Matrix:
        """Test items by remembered items: |x - e| on one dimension, NaN where it is unknown."""
        raise NotImplementedError

    def gamma(self, params: Values) -> float:
        return 1.0

    def parameters(self) -> list[Parameter]:
        study, typical = self.study, self._typical_gaps()
        c = float(f"{2 / typical.mean() ** (self.p / self.r):.2g}")
        sensitivity = Parameter(
            "c",
            c,
            high=math.inf,
            usual=(0, 5 * c),
            scales=("attention", self.p / self.r),
            heading="Sensitivity",
            hint="How fast similarity falls with distance.",
        )
        values = np.vstack([study.design.exemplars.values, study.test_items.values])
        varies = np.fmax.reduce(values) > np.fmin.reduce(values)
        attention = [
            share if matters else replace(share, inert="Every item has the same value here.")
            for share, matters in zip(
                _shares("attention", study.dimensions, 1 / typical, "Attention"),
                varies,
                strict=True,
            )
        ]
        bias = _shares("bias", study.categories, np.ones(len(study.categories)), "Response bias")
        return [sensitivity, *attention, *bias]

    def _typical_gaps(self) -> Matrix:
        """A usual |x - e|^r on each dimension, which gives `c` and the fit their units."""
        design = self.study.design
        values = np.ma.masked_invalid(design.exemplars.values)
        spread = (math.sqrt(2) * values.std(axis=0).filled(0)) ** self.r
        spread[design.nominal] = 0.5
        return np.where(np.ptp(values, axis=0).filled(0) > 0, spread, spread.max() or 1.0)

    @prepared
    def gaps(self) -> Matrix:
        """Dimensions by (test items x remembered items): |x - e|^r, prepared once for all fits."""
        count = len(self.study.dimensions)
        gaps = np.empty((count, len(self.study.items) * len(self.memory.stimuli)))
        for dimension in range(count):
            np.fmax(self.gaps_on(dimension).ravel(), 0, out=gaps[dimension])
        return gaps if self.r == 1 else np.square(gaps, out=gaps)

    def weighted_gaps(self, attention: Matrix) -> Matrix:
        """Test items by remembered items: distance^r."""
        return (attention @ self.gaps).reshape(*attention.shape[:-1], -1, len(self._counts))

    def _falloff(self, weighted_gaps: Matrix) -> Matrix:
        """distance^p."""
        return weighted_gaps if self.p == self.r else weighted_gaps ** (self.p / self.r)

    def log_similarity(self, params: Values) -> Matrix:
        return -params["c"][..., None, None] * self._falloff(
            self.weighted_gaps(params["attention"])
        )

    @prepared
    def _counts(self) -> Matrix:
        """Remembered items by categories: how many times each counts for each."""
        return self.memory.labels * self.memory.frequency[:, None]

    def _log_evidence(self, logs: Matrix, evidence: Matrix) -> Matrix:
        """log E_K. Where E_K underflows, each category is summed on a scale of its own."""
        if evidence.min() > _TINY:
            return np.log(evidence)
        sums = []
        for counts in self._counts.T:
            own = logs[..., counts > 0]
            greatest = np.nan_to_num(own.max(axis=-1, keepdims=True), neginf=0)
            sums.append(greatest + np.log(np.exp(own - greatest) @ counts[counts > 0, None]))
        return np.concatenate(sums, axis=-1)

    def _choose(self, logs: Matrix, evidence: Matrix, params: Values) -> Matrix:
        gamma, bias = np.asarray(self.gamma(params))[..., None, None], params["bias"][..., None, :]
        if (gamma == 1).all() and evidence.min() > _TINY:
            strength = bias * evidence
        else:
            strength = relative(np.log(bias) + gamma * self._log_evidence(logs, evidence))
        return strength / row_sums(strength)

    def memberships(self, params: Values) -> Matrix:
        logs = self._logs(params)
        return self._choose(logs, np.exp(logs) @ self._counts, params)

    def differentiate(self, params: Values) -> tuple[Matrix, Pullback]:
        c, attention, gamma = params["c"], params["attention"], self.gamma(params)
        weighted = DistanceModel.weighted_gaps(self, attention)
        falloff = self._falloff(weighted)
        logs = -c * falloff
        similarity = np.exp(logs)
        evidence = similarity @ self._counts
        singles = self._choose(logs, evidence, params)

        def pullback(slope: Matrix) -> dict[str, Matrix | float]:
            by_strength = singles * (slope - np.vecdot(slope, singles)[:, None])
            log_evidence = self._log_evidence(logs, evidence)
            if evidence.min() > _TINY:
                by_log = (by_strength / evidence) @ self._counts.T
                by_log *= similarity
            else:
                by_log = np.zeros_like(logs)
                for row, category in zip(*np.nonzero(self._counts), strict=True):
                    share = np.exp(logs[:, row] - log_evidence[:, category])
                    by_log[:, row] += by_strength[:, category] * share * self._counts[row, category]
            if self.p != self.r:
                by_log *= falloff / np.maximum(weighted, _TINY)
            by_gap = -gamma * (self.gaps @ by_log.ravel())
            return {
                "c": by_gap @ attention,
                "attention": by_gap * (c * self.p / self.r),
                "bias": by_strength.sum(axis=0) / np.maximum(params["bias"], _TINY),
                "gamma": np.vdot(by_strength, log_evidence),
            }

        return singles, pullback

    def working(self) -> Working:
        memory, values = self.memory, self.values
        basics = memory.stimuli, memory.categories, memory.labels, memory.frequency
        similarity = self.similarity(values)[0]
        gaps = np.array([self.gaps_on(place)[0] for place in range(len(self.gaps))]).T
        terms = self.gaps.T * values["attention"]
        distance = terms.sum(axis=1) ** (1 / self.r)
        # A subclass may make its similarity some other way.
        if not np.allclose(np.exp(-values["c"] * distance**self.p), similarity, rtol=1e-6, atol=0):
            return Working(*basics, similarity)
        return Working(
            *basics,
            similarity=similarity,
            terms=terms,
            kinds=np.select([np.isnan(gaps), gaps == 0], ["unknown", "match"], "attention"),
            distance=distance,
            formula=(
                f"distance = {'√' * (self.r - 1)}(sum of attention × gap{'²' * (self.r - 1)}); "
                f"similarity = exp(−{values['c']:.6g} × distance{'²' * (self.p - 1)})"
            ),
            digits=3 + round(math.log10(min(max(values["c"], 1), 1000))),
        )

    def ratio(self, working: Working, category: int) -> Ratio | None:
        if type(self).memberships is not DistanceModel.memberships:
            return None
        gamma, bias = self.gamma(self.values), self.values["bias"]
        evidence = working.counted @ working.labels
        numerator = f"bias × similarity to {self.study.categories[category]}"
        words = numerator + ("" if gamma == 1 else " ^ γ"), "the same, summed over categories"
        return Ratio(words, evidence[category], bias @ evidence**gamma, bias[category], gamma)


def _shares(group: str, names: Sequence[str], units: Matrix, heading: str) -> list[Parameter]:
    return [
        Parameter(
            f"{group}[{name}]",
            1 / len(names),
            label=name,
            heading=heading,
            hint="Shares of 1: raising one lowers the rest.",
            sums_to_one=True,
            unit=float(unit),
            inert="" if len(names) > 1 else "It is the only one, so it is always 1.",
        )
        for name, unit in zip(names, units, strict=True)
    ]
