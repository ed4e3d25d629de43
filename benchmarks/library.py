"""Every feature through the library and the command line, on shapes of two sizes."""

import subprocess
import sys
import tempfile

import contextmodel as cm
from benchmarks.timing import duration, heading, row, timed
from contextmodel.models.conditions import by_condition
from support import shapes

# A learner has neither of the first two. The others are so many of its fits, one after another.
_NO_LEARNER = ("explain", "tipping_points", "fit by participant", "recover")


def library_jobs(path):
    model = cm.load_model(path)
    part = next(iter(by_condition(model).values()))
    quiet, (x, y) = {"progress": False}, model.params.index[:2]
    jobs = {
        "load_model": lambda: cm.load_model(path),
        "predict": model.predict,
        "score": model.score,
        "explain": lambda: part.explain(part.study.items[-1]),
        "plot": lambda: cm.plot(model if model.learns else part),
        "explore": lambda: cm.explore(model).close(),
        "save": lambda: cm.save(model, path.with_name("copy.zip")),
        "simulate": lambda: cm.simulate(model),
        "fit": lambda: repr(cm.fit(model, **quiet)),
        "fit by participant": lambda: cm.fit(model, by="participant", starts=2, **quiet),
        "tipping_points": lambda: cm.tipping_points(model, **quiet),
        "landscape": lambda: cm.landscape(model, x, y, **quiet),
        "cross_validate": lambda: cm.cross_validate(model, starts=2, **quiet),
        "bootstrap": lambda: cm.bootstrap(model, **quiet),
        "compare": lambda: cm.compare(model, starts=2, **quiet),
        "recover": lambda: cm.recover(model, runs=10, starts=2, **quiet),
    }
    if model.study.conditions and not model.learns:
        jobs["fit, sharing one value"] = lambda: repr(cm.fit(model, shared=[x], **quiet))
    return {name: job for name, job in jobs.items() if not (model.learns and name in _NO_LEARNER)}


def command_jobs(path):
    def command(*arguments):
        line = [sys.executable, "-m", "contextmodel", *arguments]
        return lambda: subprocess.run(line, check=True, capture_output=True, cwd=path.parent)

    names = ("predict", "fit", "report")
    jobs = {f"`contextmodel {name}`": command(name, path) for name in names}
    return {"`contextmodel --help`": command("--help")} | jobs


def main():
    cm.plot(cm.compare(cm.load_model("rectangles")))  # loads what the first job would pay for
    cm.explore().close()
    with tempfile.TemporaryDirectory() as folder:
        paths = shapes.saved(folder)
        columns = [library_jobs(path) | command_jobs(path) for path in paths.values()]
        heading("The library and the command line", "Feature", *paths)
        for name in dict.fromkeys(name for jobs in columns for name in jobs):
            row(name, *(duration(timed(jobs[name])[0]) if name in jobs else "" for jobs in columns))
