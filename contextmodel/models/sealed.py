"""Makes a model immutable once it is built, and remembers what it was built with."""

import inspect
from abc import ABCMeta
from typing import Any


class _Sealing(ABCMeta):
    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        built = super().__call__(*arguments, **options)
        # Kept so that any subclass can be built again on another study, whatever it takes.
        names = list(inspect.signature(built.__init__).parameters) if len(arguments) > 1 else []
        given = dict(zip(names[1:], arguments[1:], strict=False)) | options
        built._options = {name: value for name, value in given.items() if name != "study"}
        return built


class Sealed(metaclass=_Sealing):
    _options: dict[str, Any]

    def __setattr__(self, name: str, value: object) -> None:
        # A private name is a subclass's own affair, such as a cache.
        if "_options" in vars(self) and not name.startswith("_"):
            raise AttributeError(
                f"A model never changes, so {name} cannot be set. Make a new one, with "
                "model.with_params(...) or model.with_study(model.study, ...)."
            )
        super().__setattr__(name, value)
