import numpy as np
import pytest

import contextmodel as cm
from contextmodel.models.predicting import all_memberships, expected_responses
from contextmodel.plots.scatter import scatter
from support import shapes
from tests.examples import hostile_study


def test_the_heatmap_and_scatter_hold_the_models_numbers(diseases):
    cells, labels = cm.plot(diseases, "heatmap").data
    assert np.allclose(cells.marker.color, all_memberships(diseases).ravel())
    assert labels.text[:2] == ("▸\u200a0.75", "0.34")
    tied = cm.plot(diseases.with_params({"s[D3]": 0.36}), "heatmap").data[1].text
    assert [text[0] for text in tied[18:21]] == ["0", "=", "="]
    _, singles, conjunctions = cm.plot(diseases).data
    assert np.allclose(singles.x, expected_responses(diseases)[:, :3].ravel())
    assert np.allclose(conjunctions.y, diseases.study.observed.values[:, 3:].ravel())
    assert len(singles.error_y.array) == 15


@pytest.mark.parametrize(
    "result",
    [
        lambda model: cm.fit(model, loss="sse"),
        lambda model: cm.landscape(model, "s[D1]", "s[D2]", steps=4),
        lambda model: cm.cross_validate(model, loss="sse"),
        lambda model: cm.bootstrap(model, samples=5, loss="sse"),
        lambda model: cm.compare(model, starts=1),
        lambda model: cm.recover(model, runs=3, loss="sse"),
    ],
)
def test_every_result_of_simulated_responses_says_so(diseases, result):
    result = result(diseases)
    for shown in (cm.plot(result).to_json(), repr(result), result._repr_html_()):
        assert "simulated" in shown.lower()


def test_tipping_points_and_the_stimulus_space_plot():
    model = cm.load_model("rectangles")
    points = cm.tipping_points(model)
    assert np.allclose(cm.plot(points).data[1].x, points["value"])
    surface = np.array(cm.plot(model, "space").data[0].z)
    assert surface[0, 0] > 0.5 > surface[-1, -1]


def test_a_large_study_drops_its_labels():
    model = shapes.answered(shapes.design(360, 90, 8, 30))
    assert [trace.type for trace in cm.plot(model, "heatmap").data] == ["heatmap"]
    assert len(cm.plot(model).data[-1].x) == 60


def test_users_text_is_not_markup():
    ticks = cm.plot(cm.ContextModel(hostile_study()), "heatmap").layout.xaxis.ticktext
    assert ticks[0].startswith("&#60;img") and ticks[1] == "&#36;x&#36;"


def test_either_of_two_categories_rings_the_items_one_point(faces):
    grid = all_memberships(faces)
    for column in (0, 1):
        ring = scatter(faces.study, grid, (3, column))["data"][-1]
        assert (ring["meta"], ring["x"]) == ("selection", pytest.approx([grid[3, 0]]))
