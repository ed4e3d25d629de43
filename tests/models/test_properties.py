import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import contextmodel as cm
from tests.models import plain

DIMENSIONS = ["x", "y", "z"]
MODELS = [cm.ContextModel, cm.FrequencyModel, cm.GCM, cm.PrototypeModel]
# x is always known, so that no row is empty; z is a measurement.
items = st.fixed_dictionaries(
    {
        "x": st.sampled_from("pq"),
        "y": st.sampled_from(["p", "q", "r", ""]),
        "z": st.sampled_from(["1", "2", "3.5", ""]),
    }
)
labelled = st.fixed_dictionaries(
    {"category": st.sampled_from(["A", "A", "A", "B", "C", "A&B"]), "frequency": st.integers(1, 3)}
)
trainings = st.lists(st.builds(dict.__or__, items, labelled), min_size=2, max_size=12)
tests = st.lists(items, min_size=1, max_size=4)


def study(training, test):
    kinds = {"x": "nominal", "y": "nominal", "z": "numeric"}
    return cm.Study(pd.DataFrame(training), pd.DataFrame(test), dimensions=kinds)


def varied(model):
    """Values that follow from each parameter's name, and so from no order."""
    values = {name: 0.1 + sum(name.encode()) % 17 / 20 for name in model.params.index}
    for group in {"attention", "bias"} & model.declaration.groups.keys():
        names = model.declaration.expand(group)
        values |= {name: values[name] / sum(values[n] for n in names) for name in names}
    return model.with_params({name: value for name, value in values.items() if name[0] != "w"})


def singles(model):
    return model.predict()[sorted(model.study.categories)]


@given(trainings, tests, st.booleans())
def test_context_models_match_plain_loops(training, test, weighted):
    model = varied(MODELS[weighted](study(training, test)))
    s = {d: model.params[f"s[{d}]"] for d in DIMENSIONS}
    w = plain.weights(training, DIMENSIONS) if weighted else {}
    assert dict(model.params.iloc[3:]) == pytest.approx(
        {"w[{}:{}={}]".format(*key): share for key, share in w.items()}
    )
    for item, (name, row) in zip(test, singles(model).iterrows(), strict=True):
        assert dict(row) == pytest.approx(plain.context(training, item, s, w))
        working = model.explain(name)
        product = working[DIMENSIONS].prod(axis=1) * working.get("frequency", 1)
        assert np.allclose(product, working["similarity"])


@given(trainings, tests, st.booleans(), st.sampled_from([1, 2]), st.sampled_from([1, 2]))
def test_distance_models_match_plain_loops(training, test, prototype, r, p):
    options = {
        "distance": ["cityblock", "euclidean"][r - 1],
        "decay": ["exponential", "gaussian"][p - 1],
    }
    model = varied(MODELS[2 + prototype](study(training, test), **options))
    nominal = {"x": True, "y": True, "z": False}
    for item, (_, row) in zip(test, singles(model).iterrows(), strict=True):
        expected = plain.distance_model(
            training, item, nominal, dict(model.params), r, p, prototype
        )
        assert dict(row) == pytest.approx(expected)


@given(trainings, tests, st.sampled_from(MODELS), st.randoms())
def test_row_order_changes_nothing(training, test, kind, random):
    shuffled = random.sample(training, len(training))
    assert np.allclose(*(singles(varied(kind(study(rows, test)))) for rows in (training, shuffled)))


@given(trainings, tests, st.sampled_from(MODELS))
def test_renaming_changes_nothing(training, test, kind):
    names = {"p": "zebra", "q": "None", "A": "Ω", "B": "a b", "C": "7", "A&B": "a b & Ω"}

    def renamed(rows):
        return [{key: names.get(value, value) for key, value in row.items()} for row in rows]

    before = singles(kind(study(training, test)))
    after = kind(study(renamed(training), renamed(test))).predict()
    assert np.allclose(before, after[[names[column] for column in before]])


@given(trainings, tests, st.sampled_from(MODELS))
def test_a_frequency_equals_repeated_rows(training, test, kind):
    repeated = [row | {"frequency": 1} for row in training for _ in range(row["frequency"])]
    assert np.allclose(*(singles(varied(kind(study(rows, test)))) for rows in (training, repeated)))


@given(trainings, tests, st.sampled_from(MODELS))
def test_saving_and_loading_change_nothing(tmp_path_factory, training, test, kind):
    model = varied(kind(study(training, test)))
    again = cm.load_model(cm.save(model, tmp_path_factory.getbasetemp() / "study.zip"))
    assert again.params.equals(model.params)
    assert again.predict().equals(model.predict())
