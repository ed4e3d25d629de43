"""One ipywidgets slider for each parameter that a model declares."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets

from contextmodel.models.model import Model

# Past either size a model cannot be run and drawn ten times a second.
_MOST_LIVE_CELLS, _MOST_LIVE_GAPS = 12_000, 10_000_000


def is_live(model: Model) -> bool:
    """Whether the plots follow a drag, as against its release."""
    items, design = len(model.study.items), model.study.design
    cells, gaps = items * len(model.study.columns), items * design.exemplars.values.size
    return cells <= _MOST_LIVE_CELLS and gaps <= _MOST_LIVE_GAPS


class Sliders:
    def __init__(self, on_move: Callable[[str, float], None]) -> None:
        self.by_name: dict[str, ipywidgets.FloatSlider] = {}
        self._on_move, self._showing = on_move, False
        self._shared = {"layout": ipywidgets.Layout(), "style": ipywidgets.SliderStyle()}
        self._built_for: object = None

    def show(self, model: Model, names: Sequence[str]) -> None:
        """Make the sliders say what the model does, building them anew only if they cannot."""
        values, declared = model.values, [model.declaration[name] for name in names]
        wanted = [(p.name, p.span, bool(p.inert)) for p in declared], is_live(model)
        if wanted != self._built_for or any(
            not slider.min <= values[name] <= slider.max for name, slider in self.by_name.items()
        ):
            self._close_sliders()
            self.by_name = {name: self._build(model, name) for name in names}
            self._built_for = wanted
        self._showing = True
        try:
            for name, slider in self.by_name.items():
                if not math.isclose(slider.value, values[name], rel_tol=1e-14):
                    slider.value = values[name]
        finally:
            self._showing = False

    def _build(self, model: Model, name: str) -> ipywidgets.FloatSlider:
        parameter, value = model.declaration[name], float(model.values[name])
        low, high = parameter.span_with(value)
        slider = ipywidgets.FloatSlider(
            value,
            min=low,
            max=high,
            step=10.0 ** math.floor(math.log10(high - low) - 1.69),
            description=name,
            readout_format=".3f" if 0.2 <= high - low <= 50 else ".3g",
            continuous_update=is_live(model),
            disabled=bool(parameter.inert),
            **self._shared,
        )
        slider.observe(self._moved, "value")
        return slider

    def _moved(self, change: Any) -> None:
        if not self._showing:
            # The browser's arithmetic makes 0.36 of a step 0.36000000000000004.
            self._on_move(change.owner.description, float(f"{change.new:.15g}"))

    def _close_sliders(self) -> None:
        for slider in self.by_name.values():
            slider.close()

    def close(self) -> None:
        self._close_sliders()
        for widget in self._shared.values():
            widget.close()
