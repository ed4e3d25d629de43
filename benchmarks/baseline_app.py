"""What a good Python user would build instead: the same model and two FigureWidgets.

With `plots=False` it is the floor: sliders that update a line of text, and no plot at all.
"""

import ipywidgets
import plotly.graph_objects as go

import contextmodel as cm
from contextmodel.models.predicting import all_memberships, expected_responses


def build(plots=True):
    model = cm.load_model("diseases")
    people = model.study.observed.values.ravel()
    sliders = {
        name: ipywidgets.FloatSlider(value, min=0, max=1, step=0.01, description=name)
        for name, value in model.params.items()
    }
    label, figures = ipywidgets.HTML(), []
    label.add_class("readout")
    if plots:
        grid = model.predict()
        cells = go.Heatmap(
            z=grid, x=grid.columns, y=grid.index, zmin=0, zmax=1, texttemplate="%{z:.2f}"
        )
        points = go.Scatter(x=expected_responses(model).ravel(), y=people, mode="markers")
        size = {"width": 480, "height": 340}
        fixed = {"xaxis_range": [-10, 10], "yaxis_range": [-10, 10]}
        figures = [go.FigureWidget(cells, size), go.FigureWidget(points, size | fixed)]

    def update(_=None):
        moved = model.with_params({name: slider.value for name, slider in sliders.items()})
        if plots:
            with figures[0].batch_update(), figures[1].batch_update():
                figures[0].data[0].z = all_memberships(moved)
                figures[1].data[0].x = expected_responses(moved).ravel()
        label.value = f"r = {moved.score().r:.6f}"

    label.value = f"r = {model.score().r:.6f}"
    for slider in sliders.values():
        slider.observe(update, "value")
    return ipywidgets.HBox([ipywidgets.VBox([*sliders.values(), label]), *figures])
