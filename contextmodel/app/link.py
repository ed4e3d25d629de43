"""A served study and its setting, as the query of an address."""

from dataclasses import replace
from urllib.parse import parse_qs, urlencode

from contextmodel.app.offered import OfferedStudies
from contextmodel.app.setting import Setting
from contextmodel.models.catalogue import KINDS, option_defaults
from contextmodel.models.saving import build_model, describe_model

# These belong to the server or the page, and say nothing about the model.
_NOT_OURS = ("token", "theme", "tab", "role", "visitor")


def to_query(source: str, setting: Setting) -> str:
    options = describe_model(setting.model)
    kind, params = options.pop("kind"), options.pop("params")
    loss = {"loss": setting.loss} if setting.loss else {}
    # The model comes last, so that an address cut short is seen to be damaged.
    fields = {"study": source, **options, **params, **setting.marks, **loss, "model": kind}
    return urlencode(fields, doseq=True, safe=":")


def from_query(query: str, offered: OfferedStudies) -> tuple[str, Setting] | None:
    """The study and setting, if it names any. Raises ValueError if the query is damaged."""
    lists = parse_qs(query, keep_blank_values=True, max_num_fields=5000)
    lists = {name: values for name, values in lists.items() if name not in _NOT_OURS}
    if not lists:
        return None
    source = lists.pop("study", [offered.first])[-1]
    setting = offered.get(source)
    if not lists:
        return source, setting
    marks = {name: lists.pop(name, []) for name in setting.marks}
    fields = {name: values[-1] for name, values in lists.items()}
    kind, loss = fields.pop("model", ""), fields.pop("loss", None)
    takes = option_defaults(KINDS[kind]) if kind in KINDS else {}
    params = {name: float(text) for name, text in fields.items() if name not in takes}
    options = {
        name: _option(text, takes[name]) for name, text in fields.items() if name not in params
    }
    model = build_model(setting.study, {"kind": kind, **options, "params": params})
    linked = replace(setting, choice=kind, models={kind: model}, loss=loss)
    return source, linked.with_marks(marks)


def _option(text: str, default: object) -> bool | float | str:
    if text in ("True", "False"):
        return text == "True"
    if isinstance(default, str) or not text[:1].isdigit():
        return text
    return int(text) if text.isdigit() else float(text)
