import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import contextmodel as cm
from contextmodel.models.predicting import all_memberships, on_one_item
from support import shapes


def test_setting_some_shares_rescales_the_others(diseases):
    model = cm.GCM(diseases.study).with_params({"bias[A]": 0.2, "bias[B]": 0.2, "bias[C]": 0.6})
    assert list(model.with_params({"bias[A]": 0.6}).params.filter(like="bias")) == pytest.approx(
        [0.6, 0.1, 0.3]
    )
    with pytest.raises(ValueError, match="sum to 1"):
        model.with_params({"bias[A]": 0.2, "bias[B]": 0.2, "bias[C]": 0.2})
    with pytest.raises(ValueError, match="sum to 1"):
        model.with_params({"bias[A]": 0.7, "bias[B]": 0.7})


@pytest.mark.parametrize("kind", [cm.GCM, cm.PrototypeModel])
def test_a_huge_c_gives_probabilities(kind):
    predicted = kind(cm.load_study("rectangles")).with_params({"c": 10_000}).predict()
    assert np.allclose(predicted.sum(axis=1, skipna=False), 1)
    assert predicted.loc["p5h5", "O"] == 1


def test_a_far_category_still_counts_under_a_small_gamma():
    study = cm.Study(pd.DataFrame({"x": [0, 1], "category": ["A", "B"]}), pd.DataFrame({"x": [0]}))
    model = cm.GCM(study).with_params({"c": 2000, "gamma": 0.001})
    assert model.predict().iloc[0, 0] == pytest.approx(1 / (1 + np.exp(-2)))


def test_on_nominal_dimensions_the_gcm_is_the_context_model(faces):
    gcm = cm.GCM(faces.study).with_params({"c": -4 * np.log(0.2)})
    assert np.allclose(gcm.predict(), cm.ContextModel(faces.study).predict())


@pytest.mark.parametrize("kind", [cm.GCM, cm.PrototypeModel, cm.FrequencyModel])
@pytest.mark.parametrize("distance", ["cityblock", "euclidean"])
def test_a_large_study_in_blocks_equals_its_items_alone(kind, distance):
    study = shapes.design(900, 700, 6, 3, "nominal" if kind is cm.FrequencyModel else "mixed")
    model = kind(study) if kind is cm.FrequencyModel else kind(study, distance=distance)
    model = model.with_params({model.params.index[1]: 0.4})
    for row in (0, 600, 899):
        assert np.allclose(
            all_memberships(model)[row], all_memberships(on_one_item(model, row))[0], atol=1e-12
        )


def test_catlearn_cases():
    for case in json.loads((Path(__file__).parent / "catlearn-cases.json").read_text())["cases"]:
        given = case["inputs"]
        training = pd.DataFrame(given["exemplars"]).add_prefix("d")
        training = training.assign(category=given["category"], frequency=given["memory_strength"])
        model = cm.GCM(
            cm.Study(training, pd.DataFrame(given["test"]).add_prefix("d")),
            distance=["cityblock", "euclidean"][given["r"] - 1],
            decay=["exponential", "gaussian"][given["p"] - 1],
        )
        values = {"c": given["sensitivity"], "gamma": given["gamma"]}
        values |= {f"attention[d{n}]": weight for n, weight in enumerate(given["weights"])}
        values |= {f"bias[{n}]": bias for n, bias in enumerate(given["bias"])}
        predicted = model.with_params(values).predict().sort_index(axis=1)
        np.testing.assert_allclose(predicted, case["probabilities"], rtol=0, atol=1e-12)


def test_rocks_match_their_authors_predictions(outside):
    model = cm.load_model(outside / "rocks-igneous")
    model = model.with_params({"c": 1.0071610499757893, "gamma": 4.148952220811746})
    published = pd.read_csv(outside / "rocks-igneous/published.csv", dtype={"item": str})
    published = published.set_index(["item", "category"])["probability"]
    np.testing.assert_allclose(
        model.predict().stack().loc[published.index], published, rtol=0, atol=1e-12
    )
    assert model.score().nll == pytest.approx(1534.7036, abs=1e-4)
