"""Experiments simulated from a known theory, and whether the verdict on each is right."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import contextmodel as cm
from contextmodel.analysis.comparison import decide
from support import shapes

THEORIES = "Exemplars or prototypes?"
WEIGHTS = "Do the frequency weights earn their place?"


def _bundled(name):
    study = cm.load_study(name)
    return cm.Study(study.training, study.test, conjunctions=study.conjunctions)


# The rule was first chosen on the first three, and then made more cautious on seeing them all.
DESIGNS = {
    "5-4": lambda: _bundled("five-four-faces"),
    "correlated symptoms": lambda: _bundled("correlated-symptoms"),
    "24 x 12 x 2, 2 categories": lambda: shapes.design(24, 12, 2, 2, seed=1),
    "colours": lambda: cm.Study(
        cm.load_study("colours").condition("B").training.drop(columns="frequency", errors="ignore")
    ),
    "rectangles": lambda: _bundled("rectangles"),
    "20 x 12 x 5 nominal, 3 categories": lambda: shapes.design(20, 12, 5, 3, "nominal", seed=7),
    "30 x 16 x 3, 4 categories": lambda: shapes.design(30, 16, 3, 4, seed=8),
}
DESIGNS_WITH_WEIGHTS = {
    "diseases": lambda: _bundled("diseases"),
    "24 x 18 x 4 nominal, 3 categories": lambda: shapes.design(24, 18, 4, 3, "nominal", seed=3),
    "20 x 16 x 5 nominal, 2 categories": lambda: shapes.design(20, 16, 5, 2, "nominal", seed=11),
}


@dataclass(frozen=True)
class Setting:
    design: str
    truth: str  # "Exemplars" or "Prototypes"; for the weights, "Yes" or "No"
    guessing: bool
    scaling: bool
    varied: bool  # whether people differ from each other
    rated: bool
    people: int = 30
    trials: int = 4


def _true_model(setting):
    study = (DESIGNS | DESIGNS_WITH_WEIGHTS)[setting.design]()
    if setting.rated:
        study = cm.Study(study.training, study.test, scale=(1, 9), conjunctions=study.conjunctions)
    kinds = {"Prototypes": cm.PrototypeModel, "Yes": cm.FrequencyModel, "No": cm.ContextModel}
    kind = kinds.get(setting.truth, cm.GCM if study.continuous else cm.ContextModel)
    return kind(study, guessing=setting.guessing, scaling=setting.scaling)


def _scattered(model, spread, random):
    """Each value but the weights, moved by a log-normal factor."""
    values = {}
    for group in model.declaration.groups.keys() - {"w", "bias"}:
        names = model.declaration.expand(group)
        moved = model.params[names] * np.exp(random.normal(0, spread, len(names)))
        first = model.declaration[names[0]]
        if first.free:
            moved = moved / moved.sum() if first.sums_to_one else moved.clip(first.low, first.high)
            values |= moved.to_dict()
    return model.with_params(values)


def experiment(setting, run):
    random = np.random.default_rng([run, *str(setting).encode(), 1])
    model = _true_model(setting)
    typical = {"guess": 0.08} if setting.guessing else {}
    model = model.with_params(typical | ({"gamma": 2.5} if setting.scaling else {}))
    group = _scattered(model, 0.4, random)
    seed = int(random.integers(2**32))
    if not setting.varied:
        return cm.simulate(group, participants=setting.people, trials=setting.trials, seed=seed)
    people = [
        cm.simulate(
            _scattered(group, 0.6, random), participants=1, trials=setting.trials, seed=seed + n
        ).responses.assign(participant=n)
        for n in range(setting.people)
    ]
    return model.study.with_responses(pd.concat(people), missing=[])


def outcome(setting, run):
    question = WEIGHTS if setting.truth in ("Yes", "No") else THEORIES
    answer = decide(experiment(setting, run), question)
    return "undecided" if answer is None else "right" if answer == setting.truth else "wrong"


def settings(designs, truths):
    flags = product(designs, truths, *[(False, True)] * 4)
    # A prototype model has no response scaling apart from its c.
    found = [Setting(*one) for one in flags if not (one[1] == "Prototypes" and one[3])]
    return found + [replace(one, people=100, trials=2) for one in found if one.guessing]


def measure(settings, runs, n_jobs=-1):
    tasks = list(product(settings, range(runs)))
    outcomes = Parallel(n_jobs, batch_size=runs)(delayed(outcome)(*task) for task in tasks)
    tallies = {setting: Counter() for setting in settings}
    for (setting, _), result in zip(tasks, outcomes, strict=True):
        tallies[setting][result] += 1
    return tallies
