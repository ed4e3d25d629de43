"""A person's work is carried through changes, undone and redone, and outlasts a reload."""

import threading
from pathlib import Path

import numpy as np
import pytest

import contextmodel as cm
from contextmodel.classroom.experiment import Experiment
from contextmodel.models.predicting import all_memberships
from contextmodel.server.serve import open_class
from support import shapes
from support.participations import finished_record
from tests.app.driver import Driver


@pytest.fixture
def gcm(diseases):
    return Driver(cm.GCM(diseases.study))


def test_a_typed_value_takes_effect_or_is_refused_in_words(gcm):
    assert gcm("value", "c", "100").app.params["c"] == gcm.slider("c").value == 100
    assert "must be a number" in gcm("value", "c", "abc").notice
    assert "runs from 0 to 1" in gcm("value", "bias[A]", "1,5").notice
    assert gcm("reset").slider("c").max == 20


def test_a_drag_is_one_step_and_two_drags_are_two():
    app = Driver()("study", "five-four-shapes").drag("s[color]", 0.5).drag("s[form]", 0.6)
    before = app.setting
    between = app.drag("s[size]", 0.1, 0.2, 0.3).setting
    after = app.drag("s[size]", 0.4, 0.5).setting
    assert app("undo").setting == between and app("undo").setting == before
    assert app("redo")("redo").setting == after


def test_looking_at_a_cell_keeps_the_way_back_to_what_was_undone(diseases):
    app = Driver(diseases).drag("s[D1]", 0.9)("undo")("select", 1, 1)
    assert app("redo").app.params["s[D1]"] == 0.9


def test_a_fit_stays_with_its_model_and_a_move_holds_for_all():
    app = Driver(cm.load_model("rectangles"))
    exemplars = app("start", "fit").app.params
    prototypes = app("model", "prototype")("start", "fit").app.params
    assert prototypes["c"] != exemplars["c"] and app("model", "gcm").app.params == exemplars
    app.drag("c", 2.5)("model", "context")
    assert app("model", "prototype").app.params == prototypes | {"c": 2.5}


def test_a_padlock_and_the_loss_hold_under_another_model(diseases):
    app = Driver(diseases)("lock", "s[D1]")("loss", "sse")("model", "context")
    assert (app.setting["locked"], app.setting["loss"]) == (["s[D1]"], "sse")


def test_a_locked_share_stays_put(gcm):
    gcm("lock", "attention[D1]").drag("attention[D2]", 0.5)
    assert list(gcm.model.values["attention"]) == pytest.approx([1 / 3, 0.5, 1 / 6])
    assert gcm.drag("attention[D2]", 0.9).slider("attention[D2]").value == pytest.approx(2 / 3)
    gcm("lock", "attention[D3]").drag("attention[D2]", 0.1)
    assert "Unlock one" in gcm.notice and gcm.slider("attention[D2]").value == pytest.approx(2 / 3)


def test_a_rename_and_a_new_dimension_change_no_prediction():
    app = Driver(cm.load_model("rectangles"))("start", "fit")("lock", "attention[height]")
    before = all_memberships(app.model)
    app("edit", "rename_dimension", "height", "tallness")("edit", "add_dimension")
    np.testing.assert_allclose(all_memberships(app.model), before, rtol=1e-12)
    assert "attention[tallness]" in app.setting["locked"]
    assert app.model.study.about.presentation["dimensions"]["tallness"] == "Height"


def test_a_rename_carries_weights_other_models_and_the_studys_own_values(diseases):
    app = Driver(diseases).drag("w[A:D1=A]", 0.3)("model", "gcm").drag("attention[D1]", 0.8)
    app("edit", "rename_dimension", "D1", "Eyes")("edit", "rename_dimension", "D2", "Skin")
    assert app("model", "frequency").app.params["w[A:Eyes=A]"] == 0.3
    assert app("model", "gcm").app.params["attention[Eyes]"] == 0.8
    assert app("model", "frequency")("reset").app.params["s[Skin]"] == 0.4


def test_the_selection_follows_its_item(diseases):
    app = Driver(diseases)("select", 3, 2)("edit", "remove_row", "test", 0)
    assert app.setting["selected"] == ("XBC", "C")


def test_every_edited_study_stays_under_a_name_of_its_own_until_it_is_removed():
    app = Driver()
    for _ in range(7):
        app("study", "rectangles")("edit", "add_rows", "test")
    titles = app.session.state.titles
    assert len(set(titles.values())) == len(cm.list_studies()) + 7
    assert len(app("remove_study").session.state.titles) == len(titles) - 1
    assert app("undo").session.state.titles == titles


def test_a_saved_setting_opens_in_a_notebook_too(diseases, tmp_path):
    app = Driver(diseases)("lock", "s[D1]")("lock", "w[C:D3=C]")("loss", "sse")("select", 3, 2)
    (tmp_path / "a.zip").write_bytes(app("save").download)
    for path in (tmp_path / "a.zip", Path(__file__).parents[1] / "fixtures/format-2.zip"):
        assert Driver(cm.load_model(path)).setting == app.setting


def test_a_report_is_of_the_values_when_it_was_last_asked_for(diseases, monkeypatch):
    release = threading.Event()

    def render(problem, *_):
        release.wait(10)
        return str(problem.model.params["s[D1]"])

    monkeypatch.setattr("contextmodel.app.panels.exports.render_report", render)
    app = Driver(diseases)
    app.app.act("start", "report")
    app.slider("s[D1]").value = 0.7
    app.app.act("start", "report")
    app.app.act("study", "rectangles")
    release.set()
    assert app.wait().download == b"0.7"


def test_the_landscape_finds_another_axis_when_two_cannot_move_apart():
    app = Driver(cm.load_model("rectangles"))("tab", "robustness")("axis", "x", "attention[height]")
    drawn = app.session.job("landscape").result
    assert (drawn.x, drawn.y, app.notice) == ("attention[height]", "c", "")


def test_a_failure_in_drawing_stays_in_its_card(diseases, monkeypatch, caplog):
    monkeypatch.setattr("contextmodel.app.panels.explore.heatmap", lambda *_: {}["broken"])
    app = Driver(diseases).drag("s[D1]", 0.9)
    assert "This could not be drawn. KeyError" in app.text and caplog.records
    assert f"r = {app.model.score().r:.3f}" in app.text and "Why ABY" in app.text
    caplog.clear()


def test_a_reload_brings_back_edits_undo_and_a_drag_under_way():
    app = Driver()("restore", None, False)("edit", "type_in", "training", 0, 1, "Y")("tab", "data")
    edited = app("study", "rectangles")("undo").setting
    app.slider("s[D2]").value = 0.77
    again = app.reloaded()
    assert again.setting == app.setting and again.session.looking.tab == "data"
    assert again.model.study.training.equals(app.model.study.training)
    assert again("undo").setting == edited and again("undo").session.state.source == "diseases"


def test_a_link_wins_over_kept_work_unless_the_page_was_reloaded(monkeypatch):
    app = Driver()("restore", None, False).drag("s[D1]", 0.9)
    monkeypatch.setenv("QUERY_STRING", "study=diseases&s[D1]=0.5&model=frequency")
    assert app.reloaded().app.params["s[D1]"] == 0.9
    linked = app.reloaded(reloaded=False)
    assert linked.app.params["s[D1]"] == 0.5 and linked("undo").app.params["s[D1]"] == 0.9


def test_a_server_started_on_another_study_shows_that(monkeypatch):
    app = Driver()("restore", None, False)("edit", "add_dimension")
    monkeypatch.setenv("CONTEXTMODEL_STUDY", "rectangles")
    state = app.reloaded().session.state
    assert state.source == "rectangles" and "own-1" in state.titles


def test_work_too_large_to_keep_is_flagged_and_its_loss_is_told():
    app = Driver()("restore", None, False).drag("s[D1]", 0.9)
    assert app.app.kept_whole
    app.app.model = cm.GCM(shapes.design(70_000, 10, 8, 2))
    assert not app.app.kept_whole
    again = app.reloaded()
    assert "could not keep" in again.notice and again.app.params["s[D1]"] == 0.9


def test_undo_never_takes_back_a_classs_answers_or_whose_are_shown(diseases, tmp_path, monkeypatch):
    classroom, experiment = open_class(tmp_path / "a.db", diseases), Experiment(diseases.study)

    def arrive(*numbers):
        for number in numbers:
            classroom.add([experiment.participation(finished_record(experiment, number))])

    monkeypatch.setenv("CONTEXTMODEL_CLASS", str(classroom.path))
    arrive(1)
    app = Driver()("start", "fit")
    arrive(2, 3)
    app("settle")("study", "rectangles")("undo")("undo")
    assert app.app.params == dict(diseases.params) and len(app.model.study.participants) == 3
    assert app("whose", "study")("redo").model.study.simulated
