"""The app among other widgets: its traits, sliders and views."""

import ipywidgets
import pytest

import contextmodel as cm
from contextmodel.models.predicting import all_memberships
from tests.app.driver import Driver


def test_observers_hear_once_of_each_change_and_of_nothing_else(diseases):
    app, heard = Driver(diseases), []
    app.app.observe(lambda change: heard.append((change.name, change.new)), ["params", "model"])
    app.drag("s[D3]", 0.37)("lock", "s[D1]")("select", 1, 1)("tab", "data")
    assert heard == [("params", {**diseases.params, "s[D3]": 0.37}), ("model", app.model)]
    app("study", "rectangles")
    assert len(heard) == 4 and isinstance(heard[-1][1], cm.GCM)


def test_assigning_some_params_moves_those_sliders(diseases):
    app = Driver(diseases)
    app.app.params = {"s[D1]": 0.9, "s[D2]": 0.8, "s[D3]": 0.7}
    assert "r = 0.831" in app.text and app.slider("s[D2]").value == 0.8
    with pytest.raises(ValueError, match="runs from 0 to 1"):
        app.app.params = {"s[D1]": 0.1, "s[D2]": 2}
    assert app.app.params["s[D1]"] == 0.9
    assert app("undo").app.params == dict(diseases.params)


def test_a_changed_copy_of_params_rescales_a_set(diseases):
    app = cm.explore(cm.GCM(diseases.study))
    app.params |= {"bias[A]": 0.5}
    assert list(app.model.values["bias"]) == [0.5, 0.25, 0.25]
    app.params["c"] = 50
    assert app.sliders["c"].value == 50


def test_assigning_a_model_shows_it_and_can_be_undone(diseases, faces):
    app = Driver(diseases)
    for model in (
        cm.fit(diseases).model,
        cm.GCM(diseases.study),
        faces,
        cm.GCM(cm.simulate(faces)),
    ):
        app.app.model = model
        assert app.model.predict().equals(model.predict())
        assert f"r = {model.score().r:.3f}" in app.text
    assert len(app.session.state.titles) == len(cm.list_studies()) + 1
    assert app("undo")("undo")("undo")("undo").app.params == dict(diseases.params)


def test_a_link_to_a_slider_outlasts_every_change(diseases):
    app, play = Driver(diseases), ipywidgets.Play(35)
    slider = app.slider("s[D3]")
    ipywidgets.dlink((play, "value"), (slider, "value"), lambda percent: percent / 100)
    app("option", "weigh_conjunctions", True)("model", "context")("study", "rectangles")
    play.value = 90
    assert slider.disabled and "s[D3]" not in app.app.sliders
    app("study", "diseases")("edit", "add_dimension")
    play.value = 37
    assert app.slider("s[D3]") is slider and app.app.params["s[D3]"] == 0.37


def test_two_sliders_can_be_tied_together(diseases):
    app = Driver(diseases)
    ipywidgets.link((app.slider("s[D1]"), "value"), (app.slider("s[D2]"), "value"))
    app.app.params = {"s[D1]": 0.6}
    assert app.app.params["s[D2]"] == app.slider("s[D2]").value == 0.6


def test_a_failing_observer_leaves_the_page_true(diseases):
    app = Driver(diseases)
    app.slider("s[D1]").observe(lambda _: 1 / 0, "value")
    with pytest.raises(ZeroDivisionError):
        app.app.params = {"s[D1]": 0.9, "s[D2]": 0.8, "s[D3]": 0.7}
    assert "r = 0.831" in app.text and app.slider("s[D3]").value == 0.7


def test_a_view_shows_one_part_of_the_same_state(diseases):
    app = cm.explore(diseases)
    heatmap, correlation = app.view("heatmap"), app.view("correlation")
    app.act("tab", "data")
    app.params = {"s[D1]": 0.9, "s[D2]": 0.8, "s[D3]": 0.7}
    assert "r = 0.831" in correlation.panel and "data-figure" not in correlation.panel
    assert heatmap.panel.count("data-figure") == 1 and not heatmap.controls
    assert "0.900" in app.view("sliders").values.values()
    with pytest.raises(ValueError, match="no view"):
        app.view("heat map")


def test_without_a_kernel_a_notebook_shows_a_table_and_says_so(diseases):
    still = cm.explore(diseases)._repr_mimebundle_()[0]["text/html"]
    assert "not live" in still and "r = 0.912" in still and "simulated" in still
    assert all(f"<td>{value:.2f}</td>" in still for value in all_memberships(diseases).ravel())
