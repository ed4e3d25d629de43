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


def structures(conditions, items, dimensions, values, categories, blocks=16):
    """Each condition has random items of its own, and random categories."""
    random, tables = np.random.default_rng(0), []
    for condition in range(conditions):
        codes = random.choice(values**dimensions, items, replace=False)
        features = np.array(np.unravel_index(codes, [values] * dimensions)).T
        table = pd.DataFrame(features).add_prefix("d").assign(condition=f"c{condition}")
        tables.append(table.assign(category=np.resize(list("ABCDEF"[:categories]), items)))
    kinds = {f"d{number}": "nominal" for number in range(dimensions)}
    schedule = {"blocks": blocks, "repeats": 2}
    return cm.Study(pd.concat(tables, ignore_index=True), dimensions=kinds, schedule=schedule)


def with_conditions(study, count):
    """Each has the study's test items, and its exemplars in other categories."""
    random, table = np.random.default_rng(0), study.training
    tables = [
        table.assign(condition=f"c{number}", category=random.permutation(table["category"]))
        for number in range(count)
    ]
    return cm.Study(pd.concat(tables, ignore_index=True), study.test)


def with_images(study, folder):
    """A scribble of 30 kB for every item."""
    random = np.random.default_rng(0)
    folder.mkdir()
    for name in (*study.training["item"], *study.items):
        points = " ".join(f"{value:.4f}" for value in random.uniform(10, 99, 3750))
        (folder / f"{name}.svg").write_text(
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 110 110">'
            f'<polyline points="{points}" fill="none" stroke="teal" stroke-width="0.1"/></svg>'
        )
    return cm.Study(study.training, study.test, images=folder)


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


def _curves(blocks):
    study = cm.Study(
        structures(3, 10, 4, 2, 2).training, schedule={"blocks": blocks, "curves": True}
    )
    return cm.ALCOVE(cm.simulate(cm.ALCOVE(study).with_params({"c": 3}), participants=10))


def _models(times, folder):
    """Each shape, with so many times its test items, conditions or blocks."""
    pictured = with_images(design(24 * times, 12, 3, 2), Path(folder, f"images{times}"))
    return {
        "nominal": answered(design(24 * times, 20, 14, 3, "nominal"), 12, 2),
        "mixed": answered(design(36 * times, 30, 6, 5, "mixed"), 40, 1),
        "continuous": answered(design(36 * times, 90, 8, 30), 10, 20),
        "conditions": answered(with_conditions(design(20, 12, 3, 2), 3 * times), 10, 4),
        "pictures": answered(pictured, 10, 4),
        "curves": _curves(6 * times),
    }


def saved(folder):
    """Paths by name: diseases, and each shape as it is and at ten times the size."""
    models, larger = {"diseases": cm.load_model("diseases")}, _models(10, folder)
    for name, model in _models(1, folder).items():
        models |= {name: model, f"{name} x10": larger[name]}
    return {name: cm.save(model, Path(folder, f"{name}.zip")) for name, model in models.items()}
