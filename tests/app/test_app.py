import io
import re
import threading

import ipywidgets
import pandas as pd
import pytest

import contextmodel as cm
from contextmodel.analysis.tipping import in_words
from contextmodel.models.predicting import all_memberships
from support import shapes
from tests.app.driver import Driver
from tests.examples import Additive, Sharpened


def test_a_slider_moves_its_own_app_and_nothing_else(diseases):
    first, second = Driver(diseases), Driver(diseases)
    first.slider("s[D3]").value = 0.37
    assert first.model.params.equals(diseases.with_params({"s[D3]": 0.37}).params)
    assert f"r = {first.model.score().r:.3f}" in first.text
    assert second.model.params["s[D3]"] == diseases.params["s[D3]"] == 0.35


def test_shares_rescale_on_their_sliders():
    app = Driver(cm.load_model("rectangles"))
    app.slider("bias[X]").value = 0.8
    assert app.slider("bias[O]").value == pytest.approx(0.2)


def test_the_working_of_a_cell_and_of_a_conjunction(diseases):
    app = Driver(diseases)("select", 3, 2)
    assert "Why XBC is 0.46 in C" in app.text and "0.768 1.67867 = 0.458" in app.text
    assert (
        "mean(0.445, 0.458) × (1 − |0.445 − 0.458|) × (1 − 0.223) = 0.346"
        in app("select", 3, 5).text
    )


def test_the_trace_returns_to_a_setting_and_clears_with_the_study(diseases):
    app = Driver(diseases)
    for value in (0.5, 0.6):
        app.slider("s[D1]").value = value
    assert app("revisit", 1).slider("s[D1]").value == 0.5
    assert len(app("study", "rectangles").session.state.trace) == 1


def test_fit_respects_locks_and_can_be_undone(diseases):
    app = Driver(diseases)("lock", "s[D1]")("start", "fit")
    assert app.model.params.equals(cm.fit(diseases, free=["s[D2]", "s[D3]"]).params)
    assert app.slider("s[D3]").value == app.model.params["s[D3]"]
    assert app("undo").model.params.equals(diseases.params)
    assert "Every slider is locked" in app("lock", "s[D2]")("lock", "s[D3]")("start", "fit").notice


def test_changing_model_keeps_attention_and_reset_keeps_the_model(diseases):
    app = Driver(diseases)
    app.slider("s[D1]").value = 0.5
    assert list(app("model", "context").model.params) == [0.5, 0.4, 0.35]
    assert list(app("reset").model.params) == [0.2, 0.4, 0.35]


def test_tipping_points_are_marked_and_named(diseases):
    app = Driver(diseases)("tab", "robustness")
    assert 'left: 36.0%" title="XBC turns from C to B at 0.36"' in app.app.controls
    assert "XBC turns from C to B at 0.36" in app.text
    assert list(app("jump", 0.5, 0.75).model.params[:2]) == [0.5, 0.75]


def test_a_result_is_shown_only_under_what_it_was_computed_for(diseases):
    app = Driver(diseases)("tab", "robustness")("start", "validation")
    app.slider("s[D1]").value = 0.5
    assert "On items left out" in app.text
    app.slider("w[A:D1=A]").value = 0.5
    assert "On items left out" not in app.text
    assert "On items left out" not in app("start", "validation")("model", "context").text


@pytest.mark.parametrize("interruption", [("cancel", "fit"), ("study", "rectangles")])
def test_a_long_fit_leaves_the_sliders_live_and_can_be_stopped(diseases, interruption):
    release = threading.Event()

    class Slow(cm.ContextModel):
        def similarity(self, params):
            if params["s[D2]"] != 0.2:
                release.wait(10)
            return super().similarity(params)

    app = Driver(Slow(diseases.study))
    app.app.act("start", "fit")
    work = app.session.jobs.by_name["fit"].running
    app.app.act("start", "fit")
    assert app.session.jobs.by_name["fit"].running is work and "Fitting" in app.app.page
    app.slider("s[D1]").value = 0.7
    assert app.model.params["s[D1]"] == 0.7
    app.app.act(*interruption)
    shown = app.model
    release.set()
    work.result()
    assert app.model is shown


@pytest.mark.parametrize("kind", [Additive, Sharpened])
def test_an_own_model_works_in_every_tab(diseases, faces, kind):
    app = Driver(kind(diseases.study), rivals=[cm.ContextModel(diseases.study, conjunction="mean")])
    app("loss", "sse")("start", "fit")
    assert app.model.score().sse == pytest.approx(
        cm.fit(kind(diseases.study), loss="sse").score.sse
    )
    turning = Driver(kind(faces.study))("tab", "robustness")
    points = cm.tipping_points(turning.model)
    assert len(points) and all(in_words(point) in turning.text for point in points.itertuples())
    assert kind.__name__ in app("tab", "compare").text and "Context model (2)" in app.text
    assert f"not the code of {kind.__name__}" in app("save").notice
    saved, values = app.download, app.model.params
    assert app("reset").upload("study", a_zip=saved).model.params.equals(values)
    assert app("model", "rival Context model (2)").model.conjunction == "mean"


@pytest.mark.parametrize("name", cm.list_studies())
@pytest.mark.parametrize("value", [0, 1])
def test_every_slider_at_an_end_breaks_nothing(name, value):
    app = Driver(cm.load_model(name))
    for slider in app.app.children:
        slider.value = value
    for tab in ("explore", "robustness", "data"):
        assert app("tab", tab).notice == "" and "nan" not in app.text.lower().split()
    if name == "five-four-faces":
        assert "r is undefined" in app.text
    assert app("start", "fit").notice.startswith("Fitted")


def test_changing_study_leaves_no_widgets_behind():
    app = Driver()
    before = len(ipywidgets.widgets.widget._instances)
    for name in [*cm.list_studies(), "diseases"]:
        app("study", name)
    assert len(ipywidgets.widgets.widget._instances) == before


def test_a_lesson_shows_only_what_it_asks_for(diseases):
    app = Driver(diseases, controls=["s[D3]"], show=["heatmap"])
    assert re.findall(r"Value of (\S+)\"", app.app.controls) == ["s[D3]"]
    assert "Membership" in app.text and "Why" not in app.text
    assert "Conjunction" not in app.app.controls


def test_without_responses_the_scatter_says_how_to_add_some(diseases):
    app = Driver(cm.Study(diseases.study.training))
    assert "Upload a sheet" in app.text and "cm-heatmap-figure" in app.app.panel


def test_a_very_large_study_updates_on_release_and_says_so():
    app = Driver(shapes.design(1000, 60, 3, 30))
    assert not app.app.children[0].continuous_update and "when you release" in app.app.controls


def test_a_link_reopens_the_model_and_values(monkeypatch):
    app = Driver()("option", "conjunction", "product")("option", "weigh_conjunctions", True)
    app("start", "fit")("link", "http://host/")
    query = app.session.notice.copyable.partition("?")[2]
    monkeypatch.setenv("QUERY_STRING", query)
    again = Driver()
    assert again.model.params.equals(app.model.params) and again.model.options == app.model.options
    assert "Use Save" in app("edit", "add_dimension")("link", "http://host/").notice


@pytest.mark.parametrize(
    "query",
    [
        "study=data/rectangles",
        "study=../x.zip",
        "s[D1]=0.5",
        "s[D1]=7&model=context",
        "model=own",
        "model=gcm&c=x",
        "model=frequency&min_share=a",
    ],
)
def test_a_damaged_link_opens_the_default_with_a_notice(diseases, monkeypatch, query):
    monkeypatch.setenv("QUERY_STRING", query)
    app = Driver()
    assert "damaged" in app.notice and app.model.params.equals(diseases.params)


def test_copied_python_reproduces_the_screen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = Driver()("study", "rectangles")("option", "decay", "gaussian")("start", "fit")
    for _ in ("bundled", "edited"):
        (tmp_path / app("save").replies[-1][0]["name"]).write_bytes(app.download)
        names = {}
        exec(app("python").session.notice.copyable, names)
        assert names["model"].predict().equals(app.model.predict())
        app("edit", "type_in", "training", 0, 1, "2")


def test_exports_hold_the_numbers_and_say_simulated(diseases):
    app = Driver(diseases)
    cells = pd.read_csv(io.BytesIO(app("csv").download), converters={"membership": float})
    assert (
        list(cells["membership"]) == list(all_memberships(diseases).ravel())
        and cells["simulated"].all()
    )
    sheets = pd.read_excel(io.BytesIO(app("xlsx").download), None, engine="calamine")
    assert len(sheets["tipping"]) == 14 and sheets["score"]["simulated"].all()
    assert b"simulated by an additive prototype rule" in app("start", "report").download


def test_a_clash_of_actions_and_a_misspelled_part_are_caught(diseases, monkeypatch):
    with pytest.raises(TypeError, match="no part anwsers"):
        diseases.study.changed(anwsers=None)
    monkeypatch.setattr("contextmodel.app.panels.data.Data.on_undo", print, raising=False)
    with pytest.raises(TypeError, match="Two panels have a method on_undo"):
        cm.explore(diseases)
