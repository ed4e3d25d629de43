from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import contextmodel as cm
from contextmodel.analysis.comparison import decide
from contextmodel.analysis.verdicts import THEORIES
from support import intervals, shapes, verdicts


@pytest.mark.parametrize(("name", "lead"), [("five-four-shapes", 23.9), ("five-four-faces", 41.0)])
def test_the_classic_studies_favour_exemplars(name, lead):
    result = cm.compare(cm.load_model(name))
    aic = result.table["aic"]
    assert aic["Prototype model"] - aic["Context model"] == pytest.approx(lead, abs=0.05)
    assert result.verdicts[THEORIES].startswith("Exemplars") and "may guess" in repr(result)
    assert decide(cm.load_study(name)) == "Exemplars"


@pytest.mark.parametrize(("name", "lead"), [("size", -2.0), ("angle", -2.1)])
def test_the_gcms_textbook_data_do_not_favour_prototypes(outside, name, lead):
    model = cm.load_model(outside / f"nosofsky-1989-{name}")
    constrained = {"equal_attention": ["c", "bias"], "equal_bias": ["c", "attention"]}
    result = cm.compare(model, {n: cm.fit(model, free=free) for n, free in constrained.items()})
    aic = result.table["aic"]
    assert aic["Prototype model"] - aic[cm.GCM.title] == pytest.approx(lead, abs=0.05)
    assert result.verdicts[THEORIES].startswith("These items cannot tell")
    published = pd.read_csv(outside / f"nosofsky-1989-{name}/published.csv", index_col="model")
    gaps = np.abs(result.fits[published.columns].to_numpy(float) - published.to_numpy())
    assert (gaps <= [0.01, 0.01, 0.01, 0.001, 0.06]).all()


def test_the_verdict_is_seldom_wrong_and_mostly_right():
    settings = verdicts.settings(["5-4", "30 x 16 x 3, 4 categories"], ["Exemplars", "Prototypes"])
    settings += verdicts.settings(["20 x 16 x 5 nominal, 2 categories"], ["Yes", "No"])
    tally = sum(verdicts.measure(settings, runs=1, n_jobs=1).values(), Counter())
    assert tally["wrong"] <= 0.03 * tally.total() and tally["right"] >= 0.5 * tally.total()


def test_a_verdict_on_simulated_responses_is_about_mimics(diseases):
    sentence = cm.compare(diseases).verdicts[THEORIES]
    assert "mimic" in sentence and "simulated by an additive prototype rule" in sentence


def test_nested_fits_are_tested(faces):
    model = cm.GCM(faces.study)
    rivals = {"c only": cm.fit(model, free="c"), "equal": cm.fit(model, free=["c", "bias"])}
    rivals["other"] = cm.fit(model.with_params({"gamma": 2}), free=["c", "attention"])
    fits = cm.compare(model, rivals).fits
    chi2 = 2 * (rivals["equal"].score.nll - cm.fit(model).score.nll)
    assert fits.loc["equal", ["chi2", "df"]].tolist() == pytest.approx([chi2, 3])
    assert fits.loc["equal", "p"] == pytest.approx(stats.chi2.sf(chi2, 3))
    assert fits.loc["c only", "nested_in"] == "equal" and pd.isna(fits.loc["other", "nested_in"])
    assert "attention[eye_height]" in fits.loc["equal", "held"] and fits.loc["other", "gamma"] == 2


def test_people_are_told_apart(faces):
    truths = {
        "exemplars": faces,
        "prototypes": cm.PrototypeModel(faces.study).with_params({"c": 8}),
        "chance": cm.GCM(faces.study).with_params({"c": 0}),
    }
    tables = [
        cm.simulate(truth, participants=count, trials=200).responses
        for truth, count in zip(truths.values(), (9, 1, 2), strict=True)
    ]
    named = [
        t.assign(participant=n + t["participant"]) for n, t in zip(truths, tables, strict=True)
    ]
    model = faces.with_study(faces.study.with_responses(pd.concat(named).assign(simulated=True)))
    result = cm.compare(model, by="participant")
    assert result.counts.tolist() == [9, 1, 0, 2]
    assert result.verdicts[THEORIES].startswith("Exemplars") and "9 against 1" in repr(result)
    for figure in (cm.plot(result), cm.plot(cm.fit(model, by="participant", free="s[eye_height]"))):
        assert sum(len(t.x) for t in figure.data if t.mode == "markers") == 12


def test_models_are_recovered_from_enough_data_and_not_from_too_little(faces):
    enough = cm.recover_models(faces, [cm.PrototypeModel], runs=6, participants=100, trials=10)
    assert enough.table.to_numpy().tolist() == [[6, 0, 0], [0, 6, 0]]
    assert np.allclose(cm.plot(enough).data[0].z, enough.table / 6)
    few = [cm.recover_models(faces, runs=6, participants=1, n_jobs=n).table for n in (1, 2)]
    assert few[0].equals(few[1]) and few[0]["cannot tell"].sum() > 6


@pytest.mark.parametrize(
    ("name", "size"), [("5-4, choices", (8, 1, False)), ("diseases, ratings", (8, 1, False))]
)
def test_intervals_cover_the_truth_at_the_smallest_size(name, size):
    assert intervals.coverage(name, size, runs=40, n_jobs=1).mean() >= 0.9


@pytest.mark.parametrize(("people", "why"), [(5, "only 5 participants"), (1, "4 choices for each")])
def test_too_few_responses_get_no_interval(faces, people, why):
    with pytest.raises(cm.StudyError, match=why):
        cm.bootstrap(faces.with_study(cm.simulate(faces, participants=people, trials=4)))


@pytest.mark.parametrize(
    ("scale", "people", "trials"), [(None, 6, 1), (None, 1, 6), ((1, 9), 6, 1)]
)
def test_the_ceiling_is_what_the_true_model_reaches(scale, people, trials):
    design = shapes.design(5000, 12, 2, 2)
    truth = cm.GCM(cm.Study(design.training, design.test, scale=scale)).with_params({"c": 8})
    study = cm.simulate(truth, participants=people, trials=trials, noise=0.2)
    score = truth.with_study(study).score()
    assert score.r < 0.98 and score.ceiling == pytest.approx(score.r, abs=0.02)


def test_a_liking_for_high_ratings_does_not_lower_the_ceiling(diseases):
    ratings = diseases.study.responses
    shifted = ratings.assign(
        rating=ratings["rating"] + 5 * (ratings["participant"] < "simulated-1")
    )
    ceilings = [
        diseases.with_study(diseases.study.with_responses(one, scale=(-20, 20))).score().ceiling
        for one in (ratings, shifted)
    ]
    assert ceilings[0] == pytest.approx(ceilings[1], abs=1e-12)
    assert np.isnan(cm.load_model("rectangles").score().ceiling)


def test_the_terms_do_not_depend_on_the_model_passed(faces):
    plain, scaled = (cm.compare(cm.ContextModel(faces.study, scaling=s)) for s in (False, True))
    assert plain.verdicts == scaled.verdicts
    shared = cm.compare(cm.load_model("colours"), shared=["c"]).table["free"]
    assert shared[cm.GCM.title] == shared["Prototype model"] + 1
