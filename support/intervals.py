"""Experiments simulated from known values, and whether each one's intervals hold them."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import contextmodel as cm
from support import shapes


def _set(model, values):
    return model.with_params(dict(zip(model.params.index, values, strict=False)))


# The method was chosen on other values of the first two, and on another design than the third.
TRUTHS = {
    "5-4, choices": lambda: _set(cm.load_model("five-four-shapes"), [0.15, 0.6, 0.1, 0.35]),
    "diseases, ratings": lambda: _set(cm.ContextModel(cm.load_study("diseases")), [0.4, 0.2, 0.3]),
    "20 x 12 x 3 GCM, 3 categories": lambda: cm.GCM(shapes.design(20, 12, 3, 3, seed=9)),
}
# Participants, trials for each item, and whether the people differ. One person stands for counts.
SIZES = [(8, 1, False), (8, 4, False), (8, 4, True), (30, 1, True), (1, 20, False)]


def _people(model, count, trials, varied, seed):
    random = np.random.default_rng(seed)
    if not varied:
        return cm.simulate(model, participants=count, trials=trials, noise=0.05, seed=seed)
    tables = []
    for number in range(count):
        first = model.params.index[0]
        own = model.with_params({first: model.params[first] * random.uniform(0.3, 1.7)})
        one = cm.simulate(
            own, participants=1, trials=trials, noise=0.05, seed=random.integers(2**32)
        )
        tables.append(one.responses.assign(participant=number))
    return model.study.with_responses(pd.concat(tables), missing=[])


def _covers(model, truth, size, run):
    study = _people(model, *size, run)
    loss = "sse" if study.rated else "nll"
    table = cm.bootstrap(model.with_study(study), loss=loss, seed=run, progress=False).table
    return truth[table.index].between(table["low"], table["high"])


def coverage(name, size, runs, n_jobs=-1):
    """Of each parameter. Where people differ, the truth is the fit to a great many of them."""
    model = TRUTHS[name]()
    truth = model.params
    if size[2]:
        crowd = model.with_study(_people(model, 2000, 50, True, 10**6))
        truth = cm.fit(crowd, loss="sse" if model.study.rated else "nll").params
    covered = Parallel(n_jobs)(delayed(_covers)(model, truth, size, run) for run in range(runs))
    return pd.DataFrame(covered).mean()
