"""Every feature of the app in a real browser, under voila and JupyterLab, from click to result."""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import contextmodel as cm
from benchmarks.timing import duration, heading, row, timed
from support import pages, shapes
from support.servers import Server, launch

# Clicks, or picks, inside the page and waits there, so that the driver's own delays do not count.
_ACT = """async ([target, value, selector, text]) => {
    const element = [...document.querySelectorAll('.cm-app :is(button, select)')]
        .find(one => (one.ariaLabel ?? one.textContent) === target);
    const began = performance.now();
    element.value = value;
    value ? element.dispatchEvent(new Event('change', {bubbles: true})) : element.click();
    while (![...document.querySelectorAll(selector)].some(one => one.textContent.includes(text)))
        await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return (performance.now() - began) / 1000;
}"""


def tour(page, path):
    def act(target, selector, text="", value=""):
        page.wait_for_timeout(300)
        return duration(page.evaluate(_ACT, [target, value, selector, text]))

    def download(target):
        def click():
            with page.expect_download(timeout=600_000):
                act(target, "body")

        return duration(timed(click)[0] - 0.3)

    def upload():
        page.get_by_label("Upload a study").set_input_files(path)
        page.get_by_text("Loaded").wait_for()

    handle = pages.watch(page, 1)
    model = cm.load_model(path)
    figures = {
        # A learner's last paint is the exact one, which waits for the slider to rest.
        "key press to painted plots": f"{pages.step_times(page, 10, (250, 400)):.0f} ms",
        "frames per second in a drag": f"{pages.drag(page, handle, 100)[0]:.0f}",
        "Fit": act("Fit", ".cm-notice p", "Fitted"),
        "open Robustness": act("Robustness", ".cm-robustness"),
        "open Compare": act("Compare", ".cm-compare"),
        "open Take part": act("Take part", ".cm-experiment"),
        "open Data": act("Data", ".cm-grid"),
        "add an exemplar": act("Add an exemplar", ".cm-study option", "(edited)"),
        "upload the study": duration(timed(upload)[0]),
        "open Explore": act("Explore", ".cm-explore"),
        "Save": download("Save"),
        "tables as xlsx": download("Tables as xlsx"),
    }
    if len(model.study.items) < 100 and not model.learns:
        figures["the report"] = download("Report as HTML")
    return figures | {"change study": act("Study", ".cm-working h2", "p1h3", "rectangles")}


def under_voila(browser, path):
    started, server = timed(lambda: Server("contextmodel", "serve", path))
    with server:
        page, seconds = pages.open_page(browser, server.url, pages.READY["app"])
        figures = {"command to drawn plots": duration(started + seconds)} | tour(page, path)
        page.context.close()
    return figures


def under_lab(browser, path):
    code = f"import contextmodel as cm\ncm.explore(cm.load_model({str(path)!r}))"
    book = pages.notebook(path.parent, path.stem.replace(" ", "-"), code)
    with Server("contextmodel", "lab", path.parent) as server:
        url = f"{server.url}lab/tree/{book.name}?token={server.printed(r'token=([0-9a-f]+)')}"
        page, _ = pages.open_page(browser, url, ".jp-Notebook .cm-content")
        page.set_viewport_size({"width": 1700, "height": 1000})
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Notebook .cm-content").press("Control+Enter")
        seconds = timed(lambda: page.wait_for_selector(pages.READY["app"]))[0]
        figures = {"running the cell to drawn plots": duration(seconds)} | tour(page, path)
        page.context.close()
    return figures


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser, paths = launch(playwright), shapes.saved(Path(folder))
        for title, host in (("Under voila", under_voila), ("In JupyterLab", under_lab)):
            columns = [host(browser, path) for path in paths.values()]
            heading(title, "Action", *paths)
            for name in columns[0]:
                row(name, *(figures.get(name, "") for figures in columns))
