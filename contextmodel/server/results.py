"""A student's result, worked out by a worker at low priority."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from contextmodel.analysis.fitting import fit
from contextmodel.classroom.experiment import Experiment, Participation
from contextmodel.classroom.store import ClassFile
from contextmodel.models.conditions import by_condition
from contextmodel.models.learning.learner import Learner
from contextmodel.models.model import Model
from contextmodel.models.predicting import all_memberships
from contextmodel.models.saving import load_model
from contextmodel.plots.curves import peoples_curves
from contextmodel.plots.scatter import scatter
from contextmodel.plots.still import still_curves, still_scatter
from contextmodel.reporting.templates import environment
from contextmodel.server.visitor import follow_server, give_way
from contextmodel.studies.losses import LOSSES
from contextmodel.studies.study import Study


def start_worker() -> None:
    follow_server()
    give_way()


@cache
def _served(path: str) -> Model:
    return load_model(path)


@lru_cache(1)
def _class_study(path: Path, study: Study, size: int) -> Study:
    """`size` says when it must be read again."""
    return ClassFile(path).answered(study)


@cache
def _template() -> Any:
    return environment(Path(__file__).parent / "pages").get_template("result.html")


def result(
    served: str,
    class_path: Path,
    record: Any,
    to_fit: bool,
    allowed: dict[str, bool],
    app_link: str,
) -> str:
    """As a piece of the students' page."""
    whole, classroom = _served(served), _opened(class_path)
    person = classroom.experiment.participation(record)
    model = by_condition(whole)[person.condition]
    experiment, shown = Experiment(model.study), dict[str, Any]()
    if model.study.has_curves and allowed["model"]:
        classes = (
            _class_study(class_path, whole.study, classroom.size()) if allowed["class"] else None
        )
        shown["curves"] = _curves(model, person, classes)
    elif allowed["model"]:
        mine = model.with_study(experiment.answered(person.answers, {}, "you"))
        shown["aim"] = LOSSES[mine.study.loss()].words
        shown["mine"] = _compared(fit(mine, progress=False).model if to_fit else mine, "Your")
    if "mine" in shown and allowed["class"]:
        study = _class_study(class_path, whole.study, classroom.size())
        study = study.by_condition.get(person.condition, study)
        shown["class"] = (
            _compared(model.with_study(study), "The class’s") if study.answers else None
        )
    return _template().render(
        shown=shown,
        fitted=to_fit,
        experiment=experiment,
        app_link=app_link,
        dealt=bool(whole.study.conditions),
    )


@cache
def _opened(path: Path) -> ClassFile:
    return ClassFile(path)


def _compared(model: Model, whose: str) -> dict[str, Any]:
    figure = scatter(model.study, all_memberships(model))
    figure["layout"]["yaxis"]["title"]["text"] = f"{whose} {model.study.kind.quantity}"
    picture = still_scatter(figure, model.study.units, f"{whose} answers against the model’s")
    return {"model": model, "score": model.score(), "picture": picture}


def _curves(model: Model, person: Participation, the_class: Study | None) -> dict[str, Any]:
    study, wrong = model.study, [trial.response != trial.feedback for trial in person.practice]
    groups = {"You": Experiment(study).answered((), {}, "you", person.practice)}
    if the_class:
        groups["Your class"] = the_class.by_condition.get(person.condition, the_class)
    groups["Simulated" if study.simulated else "The study’s people"] = study
    lines = peoples_curves(groups)
    if isinstance(model, Learner):
        lines[model.title] = model.curves().to_numpy()[:, 0]
    learned = study.schedule.is_met(wrong, study.design)
    return {"picture": still_curves(lines), "learned": learned, "wrong": wrong, "person": person}
