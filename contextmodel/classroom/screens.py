"""The experiment's screens, for the Take part tab, the students' page and the one-file version."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from contextmodel.classroom.experiment import Experiment
from contextmodel.classroom.pictures import styles
from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError
from contextmodel.studies.wording import counted, listing

PAGES = Path(__file__).parent / "pages"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(PAGES), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.filters.update(counted=counted, listing=listing)


@cache
def source(name: str) -> Markup:
    return Markup((PAGES / name).read_text())


def screens(experiment: Experiment, keeper: str) -> Markup:
    """All of them at once, so that it goes on without a connection.

    `keeper` is who gets the answers: "class", "browser" or "file".
    """
    plan = {name: _plan(experiment, name) for name in experiment.tasks}
    template = _TEMPLATES.get_template("screens.html")
    return Markup(template.render(experiment=experiment, plan=plan, keeper=keeper))


def _plan(experiment: Experiment, condition: str) -> dict[str, Any]:
    """What the script needs to run a condition, with its names as a spreadsheet must get them."""
    task = experiment.tasks[condition]
    design = task.study.design
    names = {
        "condition": [condition],
        "exemplars": design.exemplars.names,
        "labels": task.labels,
        "items": task.study.items,
        "columns": task.columns,
    }
    return {
        "place": list(experiment.tasks).index(condition),
        "block": task.block,
        "blocks": task.blocks,
        "criterion": task.criterion,
        "run": task.run,
        "tested": not task.study.has_curves,
        "right": list(map(task.labels.index, design.spelled_labels)),
        "rated": task.study.rated,
        "names": {what: list(map(cells.defused, some)) for what, some in names.items()},
    }


def picture_styles(experiment: Experiment) -> Markup:
    sources = {
        key: url for task in experiment.tasks.values() for key, url in task.looks.sources.items()
    }
    return Markup(styles(sources))


def page(experiment: Experiment, key: str, in_class: bool) -> str:
    """A page of its own. A class's fetches the study's own images only once it is started."""
    if experiment.obstacle:
        raise StudyError(f"Nobody could take this study. {experiment.obstacle}")
    later = in_class and bool(experiment.study.images)
    return _TEMPLATES.get_template("page.html").render(
        screens=screens(experiment, "class" if in_class else "file"),
        pictures="" if later else picture_styles(experiment),
        settings={"key": key, "inClass": in_class, "picturesLater": later},
        source=source,
    )
