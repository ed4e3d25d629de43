"""Seeded, simulated studies of any shape."""

from pathlib import Path

import numpy as np
import pandas as pd

import contextmodel as cm


def design(items, exemplars, dimensions, categories, kind="continuous", seed=0):
    """Categories are clusters. `kind` is "continuous", "nominal" or "mixed"."""
    random = np.random.default_rng(seed)
    centres = random.normal(size=(categories, dimensions))
    nominal = {"continuous": 0, "mixed": dimensions // 2, "nominal": dimensions}[kind]

    def table(size, prefix):
        belongs = np.arange(size) % categories
        values = centres[belongs] + random.normal(0, 0.7, (size, dimensions))
        frame = pd.DataFrame(values.round(3), columns=[f"d{n}" for n in range(dimensions)])
        for name in frame.columns[:nominal]:
            frame[name] = np.array(list("pqrs"))[np.digitize(frame[name], [-0.8, 0, 0.8])]
        frame.insert(0, "item", [f"{prefix}{n}" for n in range(size)])
        return frame.assign(category=[f"k{n}" for n in belongs])

    return cm.Study(table(exemplars, "e"), table(items, "t").drop(columns="category"))


def answered(study, participants=1, trials=100, seed=0):
    """The study's usual model at its defaults, with responses simulated from other values."""
    model = cm.GCM(study) if study.continuous else cm.ContextModel(study)
    random, truth = np.random.default_rng(seed), {}
    for group, places in model.declaration.groups.items():
        names = model.declaration.expand(group)
        if group in ("attention", "bias"):
            truth |= zip(names, random.dirichlet(np.full(len(places), 4)), strict=True)
        else:
            truth |= {name: model.values[name] * random.uniform(1, 2) for name in names}
    settings = {"participants": participants, "trials": trials, "seed": seed}
    return model.with_study(cm.simulate(model.with_params(truth), **settings))


def trials(study, rows, participants, seed=0):
    """A row for each trial, as experiment software writes them, answered at random."""
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "participant": np.sort(random.integers(participants, size=rows)) + 1000,
            "trial": np.arange(rows),
            "item": random.choice(study.items, rows),
            "response": random.choice(study.categories, rows),
            "rt_ms": random.integers(300, 9000, rows),
        }
    )


# Items, exemplars, dimensions, categories, kind; then participants and trials for each item.
SHAPES = {
    "nominal": (24, 20, 14, 3, "nominal", 12, 2),
    "mixed": (36, 30, 6, 5, "mixed", 40, 1),
    "continuous": (36, 90, 8, 30, "continuous", 10, 20),
}


def saved(folder):
    """Paths by name: diseases, and each shape as it is and with ten times the test items."""
    models = {"diseases": cm.load_model("diseases")}
    for name, (items, *rest, participants, trials_each) in SHAPES.items():
        for times, suffix in ((1, ""), (10, " x10")):
            models[name + suffix] = answered(
                design(times * items, *rest), participants, trials_each
            )
    return {name: cm.save(model, Path(folder, f"{name}.zip")) for name, model in models.items()}
