"""`explore`: build the app, for a model in a notebook or for a visitor to the dashboard."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs

from contextmodel.app.link import from_query
from contextmodel.app.offered import OfferedStudies
from contextmodel.app.panels.explore import PARTS
from contextmodel.app.session import Hosting, Looking, Notice, Session
from contextmodel.app.state import State, Work
from contextmodel.app.widget import App
from contextmodel.classroom.store import ClassFile
from contextmodel.classroom.trouble import TroubleBoard
from contextmodel.models.catalogue import Rivals, named_rivals
from contextmodel.models.model import Model, as_model
from contextmodel.models.saving import build_model, load_model
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing


def explore(
    model: Model | Study | None = None,
    *,
    rivals: Rivals = (),
    controls: Sequence[str] | None = None,
    show: Sequence[str] | None = None,
    locked: Sequence[str] | None = None,
    loss: str | None = None,
) -> App:
    """The laboratory as a widget.

    model: a model, a fit or a study. Without one it opens as the dashboard does.
    rivals: more models, or model classes, for the picker and the Compare tab.
    controls: parameters, groups or "conjunction". The widget then has only these, for a lesson.
    show: likewise, some of "heatmap", "scatter", "correlation", "working" and "space"; for a
        learner, "curves" and "training" too.
    locked: the parameters or groups whose padlocks are shut.
    loss: what "Fit by" says.
    """
    if isinstance(model, Study):
        model = build_model(model, {})
    session = _dashboard(rivals) if model is None else _notebook(as_model(model), rivals)
    state = session.state
    declaration, setting = state.model.declaration, state.setting
    named_rivals(state.model, rivals)  # a rival that cannot be built fails here, with its traceback
    if locked is not None:
        shut = declaration.expand(locked)
        setting = replace(setting, padlocks={name: name in shut for name in declaration.names})
    if loss is not None:
        setting = replace(setting, loss=state.model.study.loss(loss))
    state.go_to(Work(state.source, {state.source: setting}))
    if controls is not None:
        names = [controls] if isinstance(controls, str) else list(controls)
        rule = [name for name in names if name == "conjunction"]
        session.controls = declaration.expand([n for n in names if n not in rule]) + rule
    if controls is not None or show is not None:
        session.parts = list(PARTS if show is None else [show] if isinstance(show, str) else show)
        if unknown := set(session.parts) - set(PARTS):
            raise InputError(f"show takes {listing(PARTS)}, not {listing(unknown)}.")
    return App(session)


def _notebook(model: Model, rivals: Rivals) -> Session:
    offered = OfferedStudies(model, rivals)
    return Session(State(offered, offered.first, offered.get(offered.first)))


def _dashboard(rivals: Rivals) -> Session:
    """The server tells each visitor's kernel what to open through its environment."""
    environment = os.environ
    served = environment.get("CONTEXTMODEL_STUDY")
    class_path = environment.get("CONTEXTMODEL_CLASS")
    offered = OfferedStudies(load_model(served) if served else None, rivals)
    query, first = environment.get("QUERY_STRING", ""), (offered.first, offered.get(offered.first))
    try:
        linked = from_query(query, offered)
        state, notice = State(offered, *linked or first), None
    except ValueError:
        linked, state = None, State(offered, *first)
        notice = Notice("That link is damaged, or its study is not here.", error=True)
    is_student, board = query.startswith("role=student"), environment.get("CONTEXTMODEL_TROUBLE")
    hosting = Hosting(
        served="VOILA_KERNEL_ID" in environment,
        linked=linked is not None,
        classroom=ClassFile(class_path) if class_path else None,
        join_link=environment.get("CONTEXTMODEL_JOIN", ""),
        is_student=is_student,
        trouble=TroubleBoard(Path(board)) if board and not is_student else None,
    )
    looking = Looking(tab=parse_qs(query).get("tab", ["explore"])[0])
    if hosting.classroom:
        # The projector opens on the class's answers, and a student on their own.
        looking.whose[offered.first] = "mine" if is_student else "class"
    return Session(state, hosting, looking, notice=notice)
