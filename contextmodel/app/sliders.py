"""One ipywidgets slider for each parameter that a model declares."""

import math
from collections.abc import Callable
from typing import Any

import ipywidgets

from contextmodel.app.state import State
from contextmodel.models.model import Model

# Past either size a model cannot be run and drawn ten times a second.
_MOST_LIVE_CELLS, _MOST_LIVE_GAPS = 12_000, 10_000_000
_MOST_LIVE_STEPS = 600_000


def is_live(model: Model) -> bool:
    """Whether the plots follow a drag, as against its release."""
    items, design = len(model.study.items), model.study.design
    if model.learns:
        return _steps_to_learn(model) <= _MOST_LIVE_STEPS
    cells, gaps = items * len(model.study.columns), items * design.exemplars.values.size
    return cells <= _MOST_LIVE_CELLS and gaps <= _MOST_LIVE_GAPS


def _steps_to_learn(model: Model) -> int:
    """A trial costs about as much as 200 gaps, however small the study."""
    parts = model.study.parts.values()
    gaps = 200 + sum(one.design.exemplars.values.size for one in parts)
    trials = max(one.schedule.blocks * one.schedule.block_length(one.design) for one in parts)
    return gaps * (trials + len(model.study.items))


class Slider(ipywidgets.FloatSlider):
    by_hand = False  # while it takes a value from the page

    def set_state(self, sync_data: dict[str, Any]) -> None:
        # A view rounds what it is shown to its step, and sends that back. sliders.js stops that,
        # but a slider in a user's own layout can be drawn before the script has loaded.
        if abs(sync_data.get("value", math.inf) - self.value) > 0.501 * self.step:
            self.by_hand = True
            try:
                super().set_state(sync_data)
            finally:
                self.by_hand = False


class Sliders:
    """A parameter keeps its slider, whose range and value follow the state."""

    def __init__(self, state: State, on_move: Callable[[str, float, bool], None]) -> None:
        self.by_name: dict[str, Slider] = {}
        self.spans: dict[str, tuple[float, float]] = {}  # of the present parameters
        self._state, self._on_move = state, on_move
        self._shared = {"layout": ipywidgets.Layout(), "style": ipywidgets.SliderStyle()}
        self._told: dict[str, float] = {}  # each slider's value, as far as we know it
        self._lent: set[str] = set()
        self._arranged_for: object = None

    def lend(self) -> dict[str, Slider]:
        """The present sliders. Links may now depend on them, so they outlive their parameters."""
        self._lent.update(self.spans)
        return {name: self.by_name[name] for name in self.spans}

    def resend(self) -> None:
        """Put right the sliders that the page rounded before its script had loaded."""
        for name in self._lent:
            self.by_name[name].send_state("value")

    def arrange(self) -> None:
        """Give each parameter a slider and a range. A range never shrinks under a drag."""
        model = self._state.model
        kept = self.spans if self._state.gesture and self._arranged_for is model.declaration else {}
        self.spans, self._arranged_for = {}, model.declaration
        for parameter, value in zip(model.declaration, model.values.vector.tolist(), strict=True):
            name = parameter.name
            low, high = kept.get(name, parameter.span)
            self.spans[name] = (low, high) if low <= value <= high else parameter.span_with(value)
            if name not in self.by_name:
                self._told[name] = value
                slider = Slider(value, description=name, **self._traits(name), **self._shared)
                slider.observe(self._moved, "value")
                self.by_name[name] = slider

    def _traits(self, name: str) -> dict[str, Any]:
        model, (low, high) = self._state.model, self.spans[name]
        return {
            "min": low,
            "max": high,
            "step": 10.0 ** math.floor(math.log10(high - low) - 1.69),
            "readout_format": ".3f" if 0.2 <= high - low <= 50 else ".3g",
            "continuous_update": is_live(model),
            "disabled": bool(model.declaration[name].inert),
        }

    def show(self, name: str) -> None:
        """Make one slider say what the state does. This runs whatever a user has linked to it."""
        if (slider := self.by_name.get(name)) is None:
            return
        if name not in self.spans:
            slider.disabled = True
            if name not in self._lent:
                del self._told[name]
                self.by_name.pop(name).close()
            return
        value = float(self._state.model.values[name])
        if not slider.min <= value <= slider.max:
            # Widened first, as a slider clips its value to its range.
            slider.min, slider.max = min(slider.min, value), max(slider.max, value)
        if not math.isclose(self._told[name], value, rel_tol=1e-14):
            self._told[name] = slider.value = value
        if name in self.spans:  # an observer may have changed the model
            for trait, wanted in self._traits(name).items():
                if getattr(slider, trait) != wanted:
                    setattr(slider, trait, wanted)

    def _moved(self, change: Any) -> None:
        name = change.owner.description
        if change.new != self._told[name]:
            self._told[name] = change.new
            if name in self.spans:
                # The browser's arithmetic makes 0.36 of a step 0.36000000000000004.
                self._on_move(name, float(f"{change.new:.15g}"), change.owner.by_hand)

    def close(self) -> None:
        for widget in (*self.by_name.values(), *self._shared.values()):
            widget.close()
