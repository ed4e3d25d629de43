import math
import runpy

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multinomial

import contextmodel as cm
from contextmodel.models.predicting import all_memberships, expected_responses
from contextmodel.resources import DATA
from tests.examples import table


def everywhere(model, value):
    return model.with_params(dict.fromkeys(model.params.index, value))


def test_ratings_are_averaged_and_compared_on_their_scale(diseases):
    means = diseases.study.responses.groupby(["item", "category"])["rating"].mean()
    predicted = (20 * diseases.predict().stack() - 10).loc[means.index]
    gaps, score = (predicted - means).abs(), diseases.score()
    expected = (
        predicted.corr(means),
        (gaps**2).sum(),
        (gaps**2).mean() ** 0.5,
        gaps.mean(),
        gaps.max(),
    )
    assert (score.r, score.sse, score.rmse, score.mean_abs, score.max_abs) == pytest.approx(
        expected
    )
    assert "simulated" in repr(score)


def test_of_two_categories_only_the_first_is_scored(faces):
    counts = faces.study.observed.counts
    assert faces.score().cells == 16
    assert faces.score().nll == pytest.approx(
        -multinomial.logpmf(counts, 64, all_memberships(faces)).sum()
    )


def test_r_alone_flatters(faces):
    score = everywhere(faces, 0.9).score()
    assert (score.r, score.max_abs) == pytest.approx((0.92, 0.50), abs=0.005)


def test_a_missing_response_is_missing_and_repeats_do_not_weigh_more(diseases):
    ratings = table("participant,item,category,rating a,ABY,A,2 a,ABY,A,4 b,ABY,A,9 b,CYB,B,")
    study = diseases.study.with_responses(ratings)
    assert study.observed.values[0, 0] == 6
    assert study.answers.standard_errors[0, 0] == pytest.approx(3)
    assert diseases.with_study(study).score().cells == 1


def test_standard_errors_of_choices_are_over_participants(faces):
    study = cm.simulate(faces, participants=9, trials=4)
    counts = study.responses.pivot_table("count", "participant", ["item", "category"], fill_value=0)
    assert study.answers.standard_errors[0, 0] == pytest.approx((counts["4", "A"] / 4).sem())


def test_choices_rescale_memberships_that_sum_above_one(diseases):
    study = diseases.study.with_responses(table("item,response ABY,A ABY,B"))
    assert expected_responses(diseases.with_study(study))[0].sum() == pytest.approx(1)


def test_constant_predictions_have_no_r(faces):
    score = everywhere(faces, 1).score()
    assert math.isnan(score.r)
    assert score.undefined == {"r": "the predictions are all the same"}
    assert score.max_abs > 0


def test_an_item_that_resembles_nothing_is_undefined(faces):
    model = everywhere(faces, 0)
    assert model.predict().isna().any(axis=1).sum() == 7
    assert model.designations()["1"] == "undefined"
    assert math.isnan(model.score().r) and math.isnan(model.score().sse)
    assert "resembles no exemplar" in model.score().undefined["r"]


def test_an_observed_response_of_probability_zero_makes_nll_infinite(faces):
    model = faces.with_params({"s[eye_height]": 0, "s[nose_length]": 0, "s[eye_separation]": 0.5})
    assert model.score().nll == math.inf


def test_the_diseases_ratings_are_those_of_the_seeded_script(diseases):
    script = runpy.run_path(DATA / "diseases" / "simulate.py")
    pd.testing.assert_frame_equal(
        script["simulate"](), pd.read_csv(DATA / "diseases/responses.csv")
    )
    scores = script["prototype_scores"]()
    assert list(scores.iloc[0, :3]) == pytest.approx([0.67, 0.42, 0.11], abs=0.005)
    assert np.corrcoef(scores.stack(), diseases.predict().stack())[0, 1] == pytest.approx(
        0.931, abs=5e-4
    )
    assert diseases.study.simulated and len(diseases.study.participants) == 20
