"""The slowest corners, beside the released version: analyses, a slow machine, and JupyterLab."""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks import rivals
from benchmarks.timing import duration, heading, row, verdict
from support import pages
from support.servers import ROOT, Server, launch

ROUNDS, SLOWER = 3, 2
ROCKS = ("rocks-igneous", "rocks-metamorphic", "rocks-mixed")
CELLS = {
    "app": "import contextmodel as cm\ncm.explore(cm.load_model('diseases'))",
    "floor": "from benchmarks.baseline_app import build\nbuild(plots=False)",
}

_TIME_AN_ANALYSIS = """
import sys, time, joblib, scipy.optimize
import contextmodel as cm
model = cm.load_model(sys.argv[1])
began = time.perf_counter()
cm.{call}
print(time.perf_counter() - began)
"""


def analyses(folder, released):
    jobs = {
        "bootstrap, diseases": ("diseases", "bootstrap(model, progress=False)", 10),
        "the report, diseases": ("diseases", "report(model, 'report.html', progress=False)", 4),
    }
    if outside := os.environ.get("CONTEXTMODEL_OUTSIDE_DATA"):
        jobs |= {
            f"compare, {name}": (Path(outside, name), "compare(model, progress=False)", 3)
            for name in ROCKS
        }
    heading("Analyses", "Job", "Now", "Released", "Ratio", "Target")
    for label, (study, call, target) in jobs.items():
        command = [sys.executable, "-c", _TIME_AN_ANALYSIS.format(call=call), study]
        rounds = [
            [
                float(subprocess.check_output(command, cwd=folder, env=os.environ | version))
                for version in ({}, released)
            ]
            for _ in range(ROUNDS)
        ]
        ours, theirs = map(median, zip(*rounds, strict=True))
        row(label, duration(ours), duration(theirs), *verdict(theirs / ours, target))


def slow_machine(browser, server, ready):
    page, _ = pages.open_page(browser, server.url, ready)
    handle = pages.watch(page, 2)
    fetched = page.evaluate(
        "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"
    )
    throttle = page.context.new_cdp_session(page)
    throttle.send("Emulation.setCPUThrottlingRate", {"rate": SLOWER})
    figures = {"press": pages.step_times(page, 30, (100, 250)), "fetched": fetched / 1e6}
    figures["drag"] = pages.drag(page, handle)[0]
    page.context.close()
    return figures


def in_lab(browser, server, ready, name):
    token = server.printed(r"token=(\w+)")
    url = f"{server.url}lab/tree/{name}?token={token}&reset"
    page, _ = pages.open_page(browser, url, ".jp-Notebook .cm-content")
    page.get_by_text("| Idle").wait_for()
    page.locator(".jp-Notebook .cm-content").press("Control+Enter")
    page.wait_for_selector(ready)
    rate = pages.drag(page, pages.watch(page, 2))[0]
    page.context.close()
    return {"lab": rate}


def browser_figures(folder, released):
    figures = defaultdict(lambda: defaultdict(list))
    with ExitStack() as stack:
        versions = {"now": ("app", {}), "released": ("app", released), "floor": ("floor", {})}
        served = {
            "now": stack.enter_context(rivals.start("app", folder)),
            "released": stack.enter_context(Server("contextmodel", "serve", env=released)),
            "floor": stack.enter_context(rivals.start("floor", folder)),
        }
        browser = launch(stack.enter_context(sync_playwright()))
        for name, (kind, env) in versions.items():
            books = Path(folder, f"lab-{name}")
            books.mkdir()
            for turn in range(ROUNDS):
                pages.notebook(books, f"round{turn}", CELLS[kind])
            lab = Server("contextmodel", "lab", books, env={"PYTHONPATH": str(ROOT)} | env)
            served[name] = served[name], stack.enter_context(lab)
        for turn in range(ROUNDS):
            for name, (kind, _) in versions.items():
                (dashboard, lab), ready = served[name], pages.READY[kind]
                found = slow_machine(browser, dashboard, ready)
                found |= in_lab(browser, lab, ready, f"round{turn}.ipynb")
                for measure, value in found.items():
                    figures[measure][name].append(value)
    return {measure: list(map(median, by.values())) for measure, by in figures.items()}


def main():
    with tempfile.TemporaryDirectory() as folder:
        released = rivals.released(folder)
        analyses(folder, released)
        figures = browser_figures(folder, released)
    heading("In the browser", "Measure", "Now", "Released", "Floor", "Result", "Target")
    now, before, floor = figures["press"]
    times = (f"{value:.1f} ms" for value in figures["press"])
    nearer = verdict((before - floor) / (now - floor), 2)
    row(f"key press, CPU {SLOWER}x slower: nearer to the floor", *times, *nearer)
    for measure, where in (("drag", f"CPU {SLOWER}x slower"), ("lab", "in JupyterLab")):
        now, _, floor = figures[measure]
        rates = (f"{value:.1f}" for value in figures[measure])
        row(f"frames per second, {where}: of the floor's", *rates, *verdict(now / floor, 0.8))
    sizes = (f"{value:.2f} MB" for value in figures["fetched"])
    row("what the dashboard fetches", *sizes, "", "under 3 MB")
