import numpy as np
import pytest

import contextmodel as cm
from contextmodel.models.predicting import all_memberships
from contextmodel.plots.heatmap import heatmap
from contextmodel.plots.space import space, surface_model
from support import shapes


def stimulus_space():
    model = cm.load_model("rectangles")
    return space(model.study, surface_model(model))


def large_heatmap():
    model = cm.GCM(shapes.design(40, 12, 3, 3))
    return heatmap(model.study, all_memberships(model))


@pytest.mark.parametrize(("figure", "most_steepening"), [(stimulus_space, 1.5), (large_heatmap, 1)])
def test_shading_that_stands_for_numbers_has_no_step_that_reads_as_a_boundary(
    figure, most_steepening
):
    levels, colours = zip(*figure()["data"][0]["colorscale"], strict=True)
    lightness = [sum(bytes.fromhex(colour[1:])) for colour in colours]
    slopes = np.diff(lightness) / np.diff(levels)
    assert (slopes < 0).all() and (slopes[1:] / slopes[:-1] < most_steepening).all()
