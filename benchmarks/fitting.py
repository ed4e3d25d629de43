"""Fits and predictions against what a good Python user writes: cdist, exp and L-BFGS-B."""

import subprocess
import sys

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

import contextmodel as cm
from benchmarks.timing import duration, heading, race, row, verdict
from contextmodel.analysis.bootstrap import Resampler
from contextmodel.studies.choices import log_orderings
from support import shapes


class Baseline:
    """The city-block GCM. It fits c x attention, log bias and gamma, with numerical gradients."""

    def __init__(self, study):
        self.items, self.exemplars = study.test_items.values, study.design.exemplars.values
        self.labels, self.dimensions = study.design.labels, len(study.dimensions)

    def predict(self, x):
        weights = x[: self.dimensions]
        distance = cdist(self.items * weights, self.exemplars * weights, "cityblock")
        evidence = np.exp(-distance) @ self.labels
        if len(x) > self.dimensions:
            evidence = np.exp(np.append(x[self.dimensions : -1], 0)) * evidence ** x[-1]
        return evidence / evidence.sum(axis=1, keepdims=True)

    def point(self, model, everything):
        values = model.values
        x = values["c"] * values["attention"]
        log_bias = np.log(values["bias"][:-1] / values["bias"][-1])
        return np.concatenate([x, log_bias, [values["gamma"]]]) if everything else x

    def fit(self, counts, starts):
        def nll(x):
            return -np.sum(counts * np.log(self.predict(x) + 1e-300))

        bounds = [(0, None)] * self.dimensions + [(None, None)] * (len(starts[0]) - self.dimensions)
        with np.errstate(all="ignore"):
            fits = [minimize(nll, x, method="L-BFGS-B", bounds=bounds) for x in starts]
        return min(fit.fun for fit in fits)


def one_fit(name, model, everything, count, target):
    random, attention = np.random.default_rng(1), model.declaration.expand("attention")
    starts = [
        dict(zip(attention, random.dirichlet(np.full(len(attention), 3)), strict=True))
        | {"c": model.values["c"] * random.uniform(0.5, 2)}
        for _ in range(count)
    ]
    free = ["c", "attention", *(["bias", "gamma"] if everything else [])]
    baseline, observed = Baseline(model.study), model.study.observed
    constant = log_orderings(observed).sum()
    points = [baseline.point(model.with_params(start), everything) for start in starts]
    (ours, loss), (theirs, their_loss) = race(
        lambda: cm.fit(model, free=free, starts=starts).score.nll,
        lambda: baseline.fit(observed.counts, points) - constant,
        rounds=3 if everything else 9,
    )
    assert loss <= their_loss + 1e-4, (loss, their_loss)
    row(name, duration(ours), duration(theirs), *verdict(theirs / ours, target))


def bootstraps(model):
    free, baseline = ["c", "attention"], Baseline(model.study)
    start = [baseline.point(cm.fit(model, free=free).model, False)]
    counts = [Resampler([model.study]).draw(0, number)[0].counts for number in range(1000)]

    def ours():
        return cm.bootstrap(model, samples=1000, free=free, n_jobs=2, progress=False)

    (time, result), (theirs, losses) = race(
        ours, lambda: [baseline.fit(one, start) for one in counts], rounds=3
    )
    for one, loss, (_, values) in zip(counts, losses, result.samples.iterrows(), strict=True):
        assert -np.sum(one * np.log(model.with_params(values).predict().to_numpy())) <= loss + 1e-4
    name = "1,000 bootstrap fits of 16 x 9 x 4, `n_jobs=2`"
    row(name, duration(time), duration(theirs), *verdict(theirs / time, 5))


def prediction():
    model = cm.GCM(shapes.design(10_000, 10_000, 20, 10))
    baseline = Baseline(model.study)
    (ours, grid), (theirs, expected) = race(
        lambda: cm.GCM(model.study).predict(),
        lambda: baseline.predict(baseline.point(model, False)),
        rounds=3,
    )
    assert np.allclose(grid, expected, atol=1e-10)
    script = (
        "import contextmodel as cm; from support import shapes\n"
        "cm.GCM(shapes.design(10_000, 10_000, 20, 10)).predict()\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", script])) / 1024
    name = f"predicting 10,000 x 10,000 x 20 (whole process: {peak:.0f} MB at its peak)"
    row(name, duration(ours), duration(theirs), *verdict(theirs / ours, 1))


def main():
    heading("Fitting", "Job", "contextmodel", "Baseline", "Ratio", "Target")
    small = cm.GCM(cm.load_study("five-four-shapes"))
    large = shapes.answered(shapes.design(360, 90, 8, 30))
    # With one thread the baseline's fits are up to four times quicker than by default.
    limits = threadpool_limits(1)
    one_fit("one fit, 16 x 9 x 4, 8 starts", small, False, 8, 2)
    one_fit("one fit, 16 x 9 x 4, 1 start", small, False, 1, 2)
    one_fit("one fit, 360 x 90 x 8, 30 categories, 8 free, 2 starts", large, False, 2, 4)
    one_fit("the same with 38 free", large, True, 2, 15)
    bootstraps(small)
    limits.restore_original_limits()
    prediction()
