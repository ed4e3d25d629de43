"""`explore`: build the app, for a model in a notebook or for a visitor to the dashboard."""

import os
from collections.abc import Sequence
from urllib.parse import parse_qs

from contextmodel.app.link import from_query
from contextmodel.app.panels.explore import PARTS
from contextmodel.app.session import SERVED, Hosting, Notice, Session, Shelf
from contextmodel.app.state import Setting, State
from contextmodel.app.widget import App
from contextmodel.classroom.store import ClassFile
from contextmodel.models.files import Rivals, build_model, load_model, named_rivals
from contextmodel.models.model import Model, as_model
from contextmodel.resources import DEFAULT_STUDY
from contextmodel.studies.errors import InputError, listing
from contextmodel.studies.study import Study


def explore(
    model: Model | Study | None = None,
    *,
    rivals: Rivals = (),
    controls: Sequence[str] | None = None,
    show: Sequence[str] | None = None,
) -> App:
    """The laboratory as a widget. Without a model it opens as the dashboard does.

    `rivals` are more models, or model classes, for the picker and the Compare tab. `controls`
    (parameters, groups or "conjunction") and `show` (of "heatmap", "scatter", "correlation",
    "working" and "space") make a small widget with only those, for a lesson.
    """
    if isinstance(model, Study):
        model = build_model(model, {})
    session = _dashboard() if model is None else _notebook(as_model(model))
    model = session.state.model
    named_rivals(model, rivals)  # a rival that cannot be built fails here, with its traceback
    session.rivals = rivals
    if controls is not None:
        names = [controls] if isinstance(controls, str) else list(controls)
        rule = [name for name in names if name == "conjunction"]
        session.controls = model.declaration.expand([n for n in names if n not in rule]) + rule
    if controls is not None or show is not None:
        session.parts = list(PARTS if show is None else [show] if isinstance(show, str) else show)
        if unknown := set(session.parts) - set(PARTS):
            raise InputError(f"show takes {listing(PARTS)}, not {listing(unknown)}.")
    return App(session)


def _notebook(model: Model) -> Session:
    shelf = Shelf()
    return Session(State(Setting.opened(_shelve(model, shelf, shelf.new_entry()), model)), shelf)


def _shelve(model: Model, shelf: Shelf, entry: str) -> str:
    """Put a model in the picker: in a bundled study's place if that is what it is on."""
    for name, title in shelf.titles.items():
        if title == model.study.title and _same_data(shelf.get(name).study, model.study):
            return shelf.put(model, name)
    return shelf.put(model, entry)


def _same_data(first: Study, second: Study) -> bool:
    if (first.about, first.columns, first.scale) != (second.about, second.columns, second.scale):
        return False
    tables = ((getattr(first, t), getattr(second, t)) for t in ("training", "test", "responses"))
    return all(one is not None and one.equals(other) for one, other in tables)


def _dashboard() -> Session:
    """The server tells each visitor's kernel what to open through its environment."""
    shelf, environment = Shelf(), os.environ
    served = environment.get("CONTEXTMODEL_STUDY")
    source = _shelve(load_model(served), shelf, SERVED) if served else DEFAULT_STUDY
    class_path, query = environment.get("CONTEXTMODEL_CLASS"), environment.get("QUERY_STRING", "")
    hosting = Hosting(
        served="VOILA_KERNEL_ID" in environment,
        classroom=ClassFile(class_path) if class_path else None,
        join_link=environment.get("CONTEXTMODEL_JOIN", ""),
    )
    notice, tab = None, parse_qs(query).get("tab", ["explore"])[0]
    try:
        state = State(from_query(query, shelf, source))
    except ValueError:
        state = State(Setting.opened(source, shelf.get(source)))
        notice = Notice(
            "That link is damaged, or its study is not here, so this is the default.", True
        )
    return Session(state, shelf, hosting, tab=tab, notice=notice)
