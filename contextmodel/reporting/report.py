"""One self-contained HTML file about a model on a study."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from contextmodel.analysis.bootstrap import bootstrap
from contextmodel.analysis.fitting import fit
from contextmodel.analysis.landscape import landscape, possible_axes
from contextmodel.analysis.problem import Given, Problem
from contextmodel.analysis.space import Names
from contextmodel.analysis.tasks import Progress, reporting
from contextmodel.analysis.tipping import tipping_points
from contextmodel.analysis.validation import cross_validate
from contextmodel.classroom.pictures import looks_of
from contextmodel.models.catalogue import all_options
from contextmodel.models.predicting import check_learns
from contextmodel.plots import style
from contextmodel.plots.figures import whole_figure
from contextmodel.reading.write import write_whole
from contextmodel.reporting.tables import designated
from contextmodel.reporting.templates import environment
from contextmodel.resources import PLOTLY_JS
from contextmodel.studies.errors import InputError, StudyError

_MOST_DRAWN = 12  # conditions


def report(
    model: Given,
    path: str | os.PathLike[str],
    *,
    loss: str | None = None,
    free: Names | None = None,
    shared: Names | None = None,
    seed: int | None = None,
    n_jobs: int | None = None,
    progress: Progress = True,
) -> Path:
    """Write the data's source, the parameters, the plots, a fit and its robustness as one page.

    path: a name ending in .html.
    model, loss, free, shared, seed, n_jobs, progress: as `fit` takes them.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page. End the name with .html: {path.stem}.html.")
    problem = Problem.of(model, loss, free=free, shared=shared, seed=seed)
    write_whole(path, render_report(problem, n_jobs, progress).encode())
    return path


def render_report(problem: Problem, n_jobs: int | None, progress: Progress) -> str:
    model, answered = problem.leading, problem.studies[0].answers
    if problem.studies[0].has_curves:
        check_learns(model)

    def on_the_fit(analysis: Callable[..., Any], progress: Progress) -> Any:
        return analysis(results["fit"] or problem, n_jobs=n_jobs, progress=progress)

    steps: dict[str, Callable[..., Any]] = {
        "tipping": partial(tipping_points, problem),
        "fit": partial(fit, problem),
        "validation": partial(on_the_fit, cross_validate),
        "bootstrap": partial(on_the_fit, bootstrap),
    }
    if axes := next(possible_axes(model), None):
        steps["landscape"] = partial(landscape, problem, *axes)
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

    drawn = {name: one for name, one in results.items() if one is not None}
    shown = replace(problem, models=dict([*problem.models.items()][:_MOST_DRAWN]))
    if results["fit"]:
        fitted = results["fit"].problem
        drawn["fit"] = replace(fitted, models={name: fitted.models[name] for name in shown.models})
    figures = {
        name: whole_figure(one, model if problem.has_one_setting else None)
        for name, one in drawn.items()
    }
    figures["heatmap"] = whole_figure(shown, kind="heatmap")
    if answered:
        figures["scatter"] = whole_figure(shown, kind="scatter")
    if model.learns:
        figures["curves"] = whole_figure(shown, kind="curves")
    for figure in figures.values():
        figure["layout"].pop("width", None)  # the page decides
    page = environment(Path(__file__).parent).get_template("report.html")
    return page.render(
        **results,
        model=model,
        studies=[problem.whole.study] if problem.whole else problem.studies,
        first_condition=next(iter(problem.models)),
        several="" not in problem.models,
        options=all_options(model),
        values=pd.Series(dict(zip(problem.labels, problem.vector, strict=True))).rename_axis(
            "parameter"
        ),
        score=problem.score() if answered else None,
        memberships=problem.stacked(list(map(designated, problem.models.values()))),
        missing=missing,
        looks=looks_of(problem.studies[0]),
        learned=problem.studies[0].design,
        figures=figures,
        style=style,
        plotly_js=PLOTLY_JS.read_text(),
    )
