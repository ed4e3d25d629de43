"""Objects that never change once they are built, so that what they work out can be kept."""

import inspect
from abc import ABCMeta
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, Self

import numpy as np


@lru_cache(64)
def _arguments_of(cls: Any) -> dict[str, inspect.Parameter]:
    return dict([*inspect.signature(cls.__init__).parameters.items()][1:])


class _Sealing(ABCMeta):
    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        built: Any = object.__new__(cls)  # type: ignore[arg-type]
        built._prepared = {}
        takes = _arguments_of(cls)
        passes_on = any(one.kind is one.VAR_KEYWORD for one in takes.values())
        left = () if passes_on else {*built._for_any_subclass} & options.keys() - takes.keys()
        built._left_options = {name: options[name] for name in left}
        built.__init__(*arguments, **{name: options[name] for name in options if name not in left})
        # Kept so that any subclass can be built again on another study, whatever it takes.
        given = dict(zip([*takes][1:], arguments[1:], strict=False)) | options
        built._options = {name: value for name, value in given.items() if name != "study"}
        return built

    @property
    def __signature__(cls) -> inspect.Signature:
        """What `?` shows in a notebook."""
        return inspect.Signature(list(_arguments_of(cls).values()))


class Sealed(metaclass=_Sealing):
    _for_any_subclass: tuple[str, ...] = ()  # options that it takes even if its __init__ does not
    _left_options: dict[str, Any]  # those of them that were given so
    _options: dict[str, Any]
    _prepared: dict[str, Any]

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments that this was built with."""
        return dict(self._options)

    def __setattr__(self, name: str, value: object) -> None:
        # A private name is a subclass's own affair, such as a cache.
        if "_options" in vars(self) and not name.startswith("_"):
            mend = "Make a new one, with with_params(...) or with_study(model.study, ...)."
            raise AttributeError(f"A model never changes, so {name} cannot be set. {mend}")
        super().__setattr__(name, value)

    def _copy(self, **changes: Any) -> Self:
        """It shares what was prepared, so the changes must not affect that."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), **changes)
        return copy

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_prepared": {}}


def prepared[T](compute: Callable[[Any], T]) -> T:
    """A property that no parameter affects, worked out once for a model and all its settings."""
    name = compute.__qualname__

    @wraps(compute)
    def get(self: Sealed) -> T:
        if name not in self._prepared:
            value = self._prepared[name] = compute(self)
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        return self._prepared[name]

    return property(get)  # type: ignore[return-value]


def shortcut(model: Sealed, name: str) -> Any:
    """A shortcut holds only for the class that defines it: a subclass may change anything."""
    return getattr(model, name) if name in vars(type(model)) else None
