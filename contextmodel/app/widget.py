"""The app as a notebook uses it: traits to observe and assign, its sliders and its views."""

import os
from collections.abc import Mapping
from itertools import count
from typing import Any

import ipywidgets
import traitlets

from contextmodel.app.laboratory import Laboratory
from contextmodel.app.panels.explore import PARTS
from contextmodel.app.session import Session
from contextmodel.app.setting import Setting
from contextmodel.app.state import same_numbers
from contextmodel.app.view import View
from contextmodel.models.model import Model, as_model
from contextmodel.studies.errors import InputError
from contextmodel.studies.wording import listing

# Tells apart the apps of one notebook, each of which keeps its own work in the browser.
_NUMBERS = count(1)


class _Values(dict[str, float]):
    """The values as they were when asked for. Setting one moves its slider, as people expect."""

    def __init__(self, app: App) -> None:
        super().__init__(app.model.values.to_dict())
        self._app = app

    def __setitem__(self, name: str, value: float) -> None:
        self.update({name: value})

    def update(self, *given: Any, **named: float) -> None:
        self._app.params = dict(*given, **named)
        super().update(self._app.params)

    def __reduce__(self) -> Any:
        return dict, (dict(self),)


class _Params(traitlets.Dict):
    def __get__(self, app: Any, cls: Any = None) -> Any:
        return self if app is None else _Values(app)

    def __set__(self, app: Any, values: Any) -> None:
        app._assign_params(dict(values.items()))


class _Model(traitlets.Any):
    def __get__(self, app: Any, cls: Any = None) -> Any:
        return self if app is None else app.session.state.model

    def __set__(self, app: Any, model: Any) -> None:
        app._assign_model(as_model(model))


class App(View):
    """The laboratory, as a widget.

    `params` (a dict) and `model` are what the sliders now say. Both are traits: observe them, link
    them, or assign to them, as in `app.params = {"s[D3]": 0.37}`. `sliders` and `view` give parts
    of the app to lay out with other widgets.
    """

    # Both read the state itself, and assigning to either changes it as a control would.
    params = _Params()
    model = _Model()

    # See keeping.py. Only under voila does a reload end the kernel.
    kept_as = traitlets.Unicode().tag(sync=True)
    kept_now = traitlets.Unicode().tag(sync=True)
    kept_rest = traitlets.Unicode().tag(sync=True)
    kept_studies = traitlets.Dict().tag(sync=True)
    kept_whole = traitlets.Bool(True).tag(sync=True)

    def __init__(self, session: Session) -> None:
        self.session, self._views = session, dict[str, View]()
        self._kept_as = f"work-{next(_NUMBERS)}" if "VOILA_KERNEL_ID" in os.environ else ""
        self._announced: Model | None = None
        laboratory = Laboratory(session)
        super().__init__(laboratory, None if session.parts is None else ["sliders", *session.parts])
        laboratory.announce = self._announce
        self._announce()

    @property
    def sliders(self) -> dict[str, ipywidgets.FloatSlider]:
        """Each parameter's slider, by name. It is the same one whenever that parameter is there."""
        return dict(self._laboratory.sliders.lend())

    def view(self, part: str) -> ipywidgets.DOMWidget:
        """One part of the app, on the same state.

        `part` is "sliders", "heatmap", "scatter", "correlation", "working", "space", "curves" or
        "training".
        """
        if part not in (parts := ("sliders", *PARTS)):
            raise InputError(f'There is no view "{part}". Use {listing(parts, "or")}.')
        if part not in self._views or self._views[part].comm is None:
            self._views[part] = View(self._laboratory, [part])
        return self._views[part]

    def act(self, action: str, *arguments: Any) -> None:
        """Do what a control on the page does."""
        self._laboratory.act(action, *arguments)

    def _drawn(self, whole: bool) -> dict[str, Any]:
        laboratory = self._laboratory
        kept = laboratory.keeping.traits()
        if kept and laboratory.upload.unfinished:
            kept["kept_whole"] = False
        sliders = tuple(laboratory.sliders.by_name.values())
        return super()._drawn(whole) | kept | {"kept_as": self._kept_as, "children": sliders}

    def _announce(self) -> None:
        if self._announced is None or not same_numbers(self._announced, self.model):
            self._announced = self.model
            try:
                self.set_trait("params", dict(self.params))
            finally:
                self.set_trait("model", self.model)

    def _assign_params(self, values: Mapping[str, float]) -> None:
        with self._laboratory.lock:
            state, now = self.session.state, self.params
            # In a changed copy of `params`, the shares that were left alone may rescale.
            moved = {name: value for name, value in values.items() if now.get(name) != value}
            whole = values.keys() == now.keys()
            setting = state.setting.with_values(moved if whole else values)
            state.change("move", setting, gesture=tuple(moved))
            self._laboratory.refresh()

    def _assign_model(self, model: Model) -> None:
        with self._laboratory.lock:
            state = self.session.state
            here = model.study is state.model.study or model.study is state.setting.study
            source = state.source if here else state.offered.find(model.study)
            if source and (choice := state.setting_of(source).choice_for(model)):
                setting = state.setting_of(source).with_model(model, choice)
            else:
                setting, source = Setting.opened(model, state.offered.rivals), state.new_source()
            state.change("change of model", setting, source)
            self._laboratory.settle()

    def close(self) -> None:
        if self.comm is not None:
            for view in self._views.values():
                view.close()
            self._laboratory.close()
        super().close()
