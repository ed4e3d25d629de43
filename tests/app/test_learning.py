import io
import json

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import contextmodel as cm
from contextmodel.app.outcome import DRAFT
from support.participations import learning_record
from tests.app.driver import Driver


def figure(app, name):
    return json.loads(
        BeautifulSoup(app.app.panel, "html.parser").find(attrs={"data-keep": name})["data-figure"]
    )


def model_curves(app):
    traces = figure(app, "curves")["data"]
    return {one["name"]: one["y"] for one in traces if one.get("meta") and "name" in one}


def cells(app):
    return figure(app, "heatmap")["data"][0]["marker"]["color"]


def test_a_drag_is_a_draft_that_says_so_and_its_release_is_exact(six_types):
    app = Driver(six_types)
    assert "r = 0.979" in app.text and "Model: I < II < III < IV < V < VI" in app.text
    app.slider("attention_rate").value = 0
    moved = six_types.with_params({"attention_rate": 0})
    draft = pd.DataFrame(model_curves(app)).to_numpy()
    assert "r ≈ 0.93" in app.text and f"a draft, from {DRAFT.learners} learners" in app.text
    assert draft == pytest.approx(moved.curves(DRAFT.learners).to_numpy(), abs=1e-8)
    app("settle")
    exact = pd.DataFrame(model_curves(app)).to_numpy()
    assert exact == pytest.approx(moved.curves().to_numpy(), abs=1e-8)
    assert np.abs(exact - draft).max() < 0.02 and app.session.state.trace[-1].r == moved.score().r
    assert f"r = {moved.score().r:.3f}" in app.text and "II is no easier than III or IV" in app.text
    assert "r = 0.979" in app("undo").text


def test_the_scrubber_shows_what_a_shorter_training_would_end_with(six_types):
    app = Driver(six_types)("condition", "II")("scrub", 0)
    assert cells(app) == [0.5] * 16 and "before training" in app.text and "0.33" in app.text
    app("scrub", 8)
    study = cm.Study(six_types.study.condition("II").training, schedule={"blocks": 2, "repeats": 2})
    shorter = six_types.with_study(study).predict().to_numpy().ravel()
    assert cells(app) == pytest.approx(shorter, abs=1e-8) and "after block 2" in app.text
    assert "r = 0.979" in app.text and "Line 0.0" in app.text
    assert "in IV" in app("block", 3, 5).text and "after block 5" in app.text
    assert "the exemplars fall into 4:" in app("model", "sustain")("block", 1, 16).text
    assert "after block 16" in app("study", "five-four-shapes")("model", "alcove").text.lower()


def test_a_rate_that_diverges_is_said_and_can_be_left(six_types):
    app = Driver(six_types)("model", "cues")("value", "rate", "0.9")
    assert "diverges" in app.text and "nan" not in app.text.lower() and "r =" not in app.text
    assert "r = 0.9" in app("start", "fit").text


def test_none_of_it_appears_where_it_does_not_serve(six_types):
    app = Driver()
    assert "training" not in app.text and "curves" not in app.text
    app("study", "six-types")("model", "gcm")
    assert "does not learn" in app.text and "Play" not in app.text and not app.session.state.loss
    assert app("model", "sustain").model.params["r"] == 3
    assert "no tipping points" in app("tab", "robustness").text


def test_uploaded_curves_bring_a_learner_and_survive_edits():
    table = b"block,accuracy\n1,0.55\n2,0.7\n3,0.9\n"
    app = Driver()("study", "five-four-shapes").upload("responses", mine_csv=table)
    assert "1 learning curve of 3 blocks" in app.notice and type(app.model) is cm.ALCOVE
    before = app.model.score().sse
    app("edit", "set_schedule", "repeats", "3")("edit", "type_in", "test", 0, 0, "first")
    assert app.model.study.responses["error"].tolist() == pytest.approx([0.45, 0.3, 0.1])
    assert app.model.study.schedule.repeats == 3 and app.model.score().sse != before
    assert "go on to block 3" in app("edit", "set_schedule", "blocks", "2").notice
    exported = pd.read_csv(io.BytesIO(app("csv").download))
    assert exported["predicted"].tolist() == pytest.approx(app.model.curves()["error"].tolist())
    assert exported["observed"].tolist() == pytest.approx([0.45, 0.3, 0.1])


def test_my_own_curve_stands_beside_the_published_one(six_types):
    app = Driver(six_types)("tab", "take-part")
    responses = app.app._laboratory.responses
    app("record", responses.key, learning_record(responses.taken, 1, "II", wrong=4), "")
    mine, published, _ = figure(app, "scatter")["data"]
    assert (mine["name"], mine["y"]) == ("Mine", [0.25] + [0] * 15)
    assert (published["name"], published["y"][0]) == ("Published", 0.378)


def test_one_curve_offers_no_comparison_and_its_bootstrap_is_of_the_fit_on_show():
    rows = [f"p{who},{block},{0.5 + 0.02 * who * block}" for who in range(9) for block in (1, 2, 3)]
    table = "\n".join(["participant,block,accuracy", *rows]).encode()
    app = Driver()("study", "five-four-shapes").upload("responses", mine_csv=table)
    for tab, button in (("compare", "Compare the models"), ("robustness", "Cross-validate")):
        assert "there is only one" in app("tab", tab).text and button not in app.text
    app("model", "cues")("start", "fit")("start", "bootstrap")
    assert app.session.job("bootstrap").result.fit.params.equals(app.model.params)
