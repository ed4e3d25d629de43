"""The built-in models by name, and the options and rivals that any model can be given."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from contextmodel.models.context import ContextModel
from contextmodel.models.frequency import FrequencyModel
from contextmodel.models.gcm import GCM
from contextmodel.models.learning.alcove import ALCOVE
from contextmodel.models.learning.cues import ConfiguralCue
from contextmodel.models.learning.rational import RationalModel
from contextmodel.models.learning.sustain import SUSTAIN
from contextmodel.models.model import Model, as_model
from contextmodel.models.prototype import PrototypeModel

# By their names in a study file, a link and the command line.
KINDS: dict[str, type[Model]] = {
    "context": ContextModel,
    "frequency": FrequencyModel,
    "gcm": GCM,
    "prototype": PrototypeModel,
    "alcove": ALCOVE,
    "sustain": SUSTAIN,
    "cues": ConfiguralCue,
    "rational": RationalModel,
}
OWN = "own"

Rival = Model | type[Model]
Rivals = Sequence[Rival] | Mapping[str, Rival]


def kind_of(model: Model) -> str:
    """Its name in KINDS; or OWN for a user's class, even one derived from a built-in one."""
    return next((kind for kind, built_in in KINDS.items() if type(model) is built_in), OWN)


@lru_cache(64)  # the app asks at every move
def option_defaults(model_class: type[Model]) -> dict[str, Any]:
    arguments = inspect.signature(model_class.__init__).parameters.values()
    own = {arg.name: arg.default for arg in arguments if arg.default is not arg.empty}
    passes_on = any(arg.kind is arg.VAR_KEYWORD for arg in arguments)
    common = dict.fromkeys(Model._for_any_subclass, False)
    return (option_defaults(model_class.__mro__[1]) if passes_on else common) | own


def all_options(model: Model) -> dict[str, Any]:
    """Those that it was given, and the defaults of the rest."""
    return option_defaults(type(model)) | model.options


def switched(model: Model, model_class: type[Model]) -> Model:
    """Another kind of model on the same study, with the options that the two have in common."""
    takes = option_defaults(model_class)
    return model_class(model.study, **{k: v for k, v in model.options.items() if k in takes})


def rival_names(
    model: Model, rivals: Rivals, taken: Iterable[str] | None = None
) -> dict[str, Rival]:
    """Each rival under a name that is not `taken`: by default, by this model or a built-in one."""
    entries = rivals.items() if isinstance(rivals, Mapping) else [(r.title, r) for r in rivals]
    taken, named = set(taken or [model.title, *(kind.title for kind in KINDS.values())]), {}
    for title, rival in entries:
        name, number = title, 1
        while name in taken or name in named:
            number += 1
            name = f"{title} ({number})"
        named[name] = rival
    return named


def named_rivals(model: Model, rivals: Rivals) -> dict[str, Model]:
    """Models, fits or model classes, as models on this model's study."""
    named = rival_names(model, rivals).items()
    built = {name: switched(model, one) if isinstance(one, type) else one for name, one in named}
    return {name: as_model(one).with_study(model.study) for name, one in built.items()}
