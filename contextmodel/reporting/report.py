"""One self-contained HTML file about a model on a study."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from contextmodel.analysis.bootstrap import bootstrap
from contextmodel.analysis.fitting import fit
from contextmodel.analysis.landscape import landscape, possible_axes
from contextmodel.analysis.space import Names
from contextmodel.analysis.tasks import Progress, reporting
from contextmodel.analysis.tipping import tipping_points
from contextmodel.analysis.validation import cross_validate
from contextmodel.models.files import option_defaults
from contextmodel.models.model import Model, as_model
from contextmodel.plots import prediction, robustness, style
from contextmodel.plots.heatmap import heatmap
from contextmodel.plots.scatter import scatter
from contextmodel.reading.write import write_whole
from contextmodel.reporting.templates import environment
from contextmodel.resources import PLOTLY_JS
from contextmodel.studies.errors import InputError, StudyError


def report(
    model: Model,
    path: str | os.PathLike[str],
    *,
    loss: str | None = None,
    free: Names | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = True,
) -> Path:
    """Write the data's source, the parameters, the plots, a fit and its robustness to `path`."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page. End the name with .html: {path.stem}.html.")
    write_whole(path, render_report(as_model(model), loss, free, seed, n_jobs, progress).encode())
    return path


def render_report(
    model: Model,
    loss: str | None,
    free: Names | None,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> str:
    study = model.study
    settings: dict[str, Any] = {"loss": loss, "free": free, "seed": seed}
    steps: dict[str, Callable[..., Any]] = {
        "tipping": partial(tipping_points, model),
        "fit": partial(fit, model, **settings),
        "validation": partial(cross_validate, model, n_jobs=n_jobs, **settings),
        "bootstrap": partial(bootstrap, model, n_jobs=n_jobs, **settings),
    }
    if axes := next(possible_axes(model), None):
        steps["landscape"] = partial(landscape, model, *axes)
    results: dict[str, Any] = dict.fromkeys([*steps, "landscape"])
    missing = {}
    with reporting(progress, "Reporting") as tell:
        for number, (name, step) in enumerate(steps.items()):
            try:
                results[name] = step(
                    progress=lambda done, n, base=100 * number: tell(
                        base + 100 * done // n, 100 * len(steps)
                    )
                )
            except StudyError as reason:
                missing[name] = str(reason)

    figures = {
        "heatmap": heatmap(study, model.grid()),
        "tipping": robustness.tipping(results["tipping"], model),
    }
    if study.answers:
        figures["scatter"] = scatter(study, model.grid())
        figures["fitted"] = scatter(study, results["fit"].model.grid())
    drawers: dict[str, Callable[[Any], style.Figure]] = {
        "landscape": robustness.landscape,
        "validation": prediction.errors,
        "bootstrap": robustness.intervals,
    }
    figures |= {name: draw(results[name]) for name, draw in drawers.items() if results[name]}
    page = environment(Path(__file__).parent).get_template("report.html")
    return page.render(
        **results,
        model=model,
        study=study,
        options=option_defaults(type(model)) | model.options,
        score=model.score() if study.answers else None,
        memberships=pd.concat([model.predict(), model.designations()], axis=1),
        missing=missing,
        figures=figures,
        style=style,
        plotly_js=PLOTLY_JS.read_text(encoding="utf-8"),
    )
