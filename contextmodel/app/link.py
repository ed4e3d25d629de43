"""A served study, a model and its values, as the query of an address."""

from urllib.parse import parse_qsl, urlencode

from contextmodel.app.session import Shelf
from contextmodel.app.state import Setting, usual_locks
from contextmodel.models.files import build_model, describe_model

# These belong to the server or the page, and say nothing about the model.
_NOT_OURS = ("token", "theme", "tab")


def to_query(setting: Setting) -> str:
    settings = describe_model(setting.model)
    kind, params = settings.pop("kind"), settings.pop("params")
    # The model comes last, so that an address cut short is seen to be damaged.
    return urlencode({"study": setting.source, **settings, **params, "model": kind}, safe=":")


def from_query(query: str, shelf: Shelf, default: str) -> Setting:
    """Raises ValueError if the query is damaged. It can name only a study on the shelf."""
    pairs = parse_qsl(query, keep_blank_values=True, max_num_fields=5000)
    fields = {name: value for name, value in pairs if name not in _NOT_OURS}
    source = fields.pop("study", default)
    opening = shelf.get(source)
    if not fields:
        return Setting.opened(source, opening)
    kind = fields.pop("model", None)
    params = {name: float(text) for name, text in fields.items() if _is_parameter(name)}
    options = {name: _option(text) for name, text in fields.items() if name not in params}
    model = build_model(opening.study, {"kind": kind, **options, "params": params})
    return Setting(source, opening, model, usual_locks(model))


def _is_parameter(name: str) -> bool:
    return "[" in name or name in ("c", "gamma")


def _option(text: str) -> bool | float | str:
    if text in ("True", "False"):
        return text == "True"
    return float(text) if text[:1].isdigit() else text
