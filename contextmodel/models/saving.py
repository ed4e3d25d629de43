"""Loading and saving a study together with its model."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from contextmodel.models.catalogue import KINDS, OWN, Rival, kind_of, option_defaults
from contextmodel.models.conditions import in_condition, with_values_from
from contextmodel.models.model import Model, as_model
from contextmodel.reading.load import open_study
from contextmodel.reading.sources import Source
from contextmodel.reading.study import as_conditions
from contextmodel.reading.write import to_zip, write_whole
from contextmodel.studies.errors import InputError, StudyError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing


def build_model(
    study: Study, settings: Mapping[str, Any], model_class: type[Model] | None = None
) -> Model:
    """The model that a [model] table describes."""
    options = dict(settings)
    usual = "alcove" if study.has_curves else "gcm" if study.continuous else "context"
    kind = options.pop("kind", usual)
    options.pop("conditions", None)
    params, name = options.pop("params", {}), options.pop("class", "model")
    if lacking := [one for one in options.pop("unsaved", ()) if one not in options]:
        raise StudyError(
            f"This model was saved without its {listing(lacking)}, which is not data. "
            f"Call load_model(path, {_supplying(lacking)}); load_study reads the data alone."
        )
    if model_class is None and kind == OWN:
        raise StudyError(
            f"This study was saved with its author's own {name}, whose code is not in the file. "
            f"Define it, then call load_model(path, model={name}); load_study reads the data alone."
        )
    if model_class is None and kind not in KINDS:
        raise StudyError(f'The model\'s kind is "{kind}". Use {listing(KINDS, "or")}.')
    model_class = model_class or KINDS[kind]
    unknown = options.keys() - option_defaults(model_class).keys()
    if unknown and model_class in KINDS.values():
        raise StudyError(
            f"The {kind} model has no option {listing(sorted(unknown), 'or')}. "
            f"It takes {listing(option_defaults(model_class))}."
        )
    try:
        return model_class(study, **options).with_params(params)
    except (TypeError, ValueError) as error:
        raise StudyError(f"The settings of the model: {error}") from error


def build_known(study: Study, settings: Mapping[str, Any], known: Iterable[Rival]) -> Model:
    """As much of a saved model as can be built. A note on the study says what could not."""
    settings, notes = dict(settings), list(study.notes)
    if unsaved := settings.pop("unsaved", None):
        notes += [f"The file does not hold its model's {listing(unsaved)}, so this is the default."]
    if settings.get("conditions"):
        first = next(iter(settings["conditions"]))
        notes += [f"The file has values for each condition. The app has one set: that of {first}."]
    model_class = None
    if settings.get("kind") == OWN:
        classes = (one if isinstance(one, type) else type(as_model(one)) for one in known)
        name = settings.get("class")
        own = (one for one in classes if one not in KINDS.values())
        model_class = next((one for one in own if one.__name__ == name), None)
        if model_class is None:
            notes += [f"The model {name} is not defined here, so a built-in one is shown."]
            settings = {}
    return build_model(study.changed(notes=tuple(notes)), settings, model_class)


def load_model(
    source: Source,
    *,
    model: type[Model] | None = None,
    model_options: Mapping[str, Any] | None = None,
    **options: Any,
) -> Any:
    """A study with its own model and values; a dict of models, if each condition has its own.

    source: a bundled name, or the path of a folder, zip, workbook or single table.
    model: a class of your own. Code is never saved, so it must be supplied.
    model_options: options for the model, such as your own conjunction rule.
    options: how to read the files, as `Study` takes them.
    """
    study, settings = open_study(source, **options)
    built = build_model(study, {**settings, **(model_options or {})}, model)
    each = settings.get("conditions", {})
    return {
        name: in_condition(built, study.condition_named(name)).with_params(own)
        for name, own in each.items()
    } or built


def _as_data(option: Any) -> Any:
    """An option as a study file holds it, or None if it cannot."""
    if isinstance(option, np.generic | np.ndarray):
        option = option.tolist()
    if isinstance(option, list | tuple) and all(isinstance(o, str | int | float) for o in option):
        return list(option)
    return option if isinstance(option, str | int | float) else None


def _unsaved_options(model: Model) -> list[str]:
    defaults = option_defaults(type(model))
    others = {name: option for name, option in model.options.items() if _as_data(option) is None}
    return [name for name, option in others.items() if option is not defaults.get(name, defaults)]


def describe_model(model: Model) -> dict[str, Any]:
    """A model as data, naming the options that are not, so that loading cannot overlook them."""
    kind = kind_of(model)
    head = {"kind": kind, "class": type(model).__name__} if kind == OWN else {"kind": kind}
    options = {name: _as_data(option) for name, option in model.options.items()}
    options["unsaved"] = _unsaved_options(model) or None
    saved = {name: option for name, option in options.items() if option is not None}
    return {**head, **saved, "params": model.values.to_dict()}


def unsaved_code(model: Model) -> str:
    """What a saved file cannot hold of this model, as a notice; "" if it holds all."""
    name, options, own = type(model).__name__, _unsaved_options(model), kind_of(model) == OWN
    lacking = [f"the code of {name}"] * own + [f"your {one}" for one in options]
    supply = [f"model={name}"] * own + [_supplying(options)] * bool(options)
    notice = (
        f"The data and values are saved, but not {listing(lacking, 'or')}. "
        f"To reopen it, call load_model(path, {', '.join(supply)})."
    )
    return notice if lacking else ""


def _supplying(options: Sequence[str]) -> str:
    return "model_options={" + ", ".join(f'"{name}": ...' for name in options) + "}"


def save(model: Any, path: str | os.PathLike[str]) -> Path:
    """Write a study, with its model and values if given a model, as a zip in the study format.

    model: a model, a fit, a dict of models by condition, or a study.
    path: a name ending in .zip. A failed save leaves an earlier file whole.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() != ".zip":
        raise InputError(f"A study is saved as a zip. End the name with it: {path.stem}.zip.")
    if isinstance(model, Study):
        write_whole(path, to_zip(model))
        return path
    if isinstance(each := getattr(model, "model", model), Mapping):
        each = {str(name): as_model(one) for name, one in each.items()}
        whole = getattr(getattr(model, "problem", None), "whole", None)
        model = _as_one(each, whole)
        own = {"conditions": {name: one.values.to_dict() for name, one in each.items()}}
    else:
        model, own = as_model(model), {}
    write_whole(path, to_zip(model.study, describe_model(model) | own))
    if notice := unsaved_code(model):
        warnings.warn(notice, stacklevel=2)
    return path


def _as_one(each: Mapping[str, Model], whole: Model | None) -> Model:
    """Models for several conditions as one, with the first one's values where they differ."""
    first = next(iter(each.values()))
    if any((type(one), one.options) != (type(first), first.options) for one in each.values()):
        raise InputError("These models differ in kind or in their options. Save each on its own.")
    studies = {name: one.study for name, one in each.items()}
    return with_values_from(whole or first.with_study(as_conditions(studies)), each)
