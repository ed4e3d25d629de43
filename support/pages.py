"""Time a slider in a real browser, on any of the pages being compared."""

import json
import random
import time
from pathlib import Path
from statistics import mean

from support.servers import DRAWN

PROBE = (Path(__file__).parent / "probe.js").read_text()
READY = {
    "app": f".cm-app:has({DRAWN}):has(.cm-scatter-figure .main-svg):has(.noUi-handle)",
    "baseline": "body:has(.heatmaplayer image):has(.scatterlayer .point)",
    "floor": ".readout",
}


def notebook(folder, name, code):
    cell = {"cell_type": "code", "id": "a", "metadata": {}, "outputs": [], "source": code}
    book = {"cells": [cell | {"execution_count": None}], "nbformat": 4, "nbformat_minor": 5}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    path = Path(folder, f"{name}.ipynb")
    path.write_text(json.dumps(book | {"metadata": {"kernelspec": kernel}}))
    return path


def open_page(browser, url, ready):
    """A first visit, with nothing cached: the page, and the seconds until it is drawn."""
    page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    page.set_default_timeout(60_000)
    began = time.perf_counter()
    page.goto(url, wait_until="commit")
    page.wait_for_function("ready => document.querySelector(ready)", arg=ready)
    return page, time.perf_counter() - began


def watch(page, slider):
    page.wait_for_timeout(1200)
    page.evaluate(PROBE)
    handle = page.locator(".noUi-handle").nth(slider)
    handle.focus()
    return handle


def step_times(page, presses, pause=(150, 420), frames="frames_seen"):
    """Milliseconds from each key press to the last of these frames that it changes."""
    times, pauses = [], random.Random(0)
    for press in range(presses):
        page.evaluate("frames_seen.length = 0")
        page.keyboard.press("ArrowRight" if press % 10 < 5 else "ArrowLeft")
        time.sleep(pauses.uniform(*pause) / 1000)
        page.wait_for_function(f"{frames}.length")
        times.append(page.evaluate(f"{frames}.at(-1).time - pressed_at"))
    return mean(times)


def drag(page, handle, frames=180):
    """Changed frames per second while dragging, and how many showed only one plot updated."""
    page.evaluate("frames_seen.length = 0")
    began, ended = handle.evaluate("(handle, frames) => drag(handle, frames)", frames)
    page.wait_for_timeout(1000)
    seen = page.evaluate("frames_seen")
    part = "scatter" if any(frame["scatter"] for frame in seen) else "text"
    during = [frame for frame in seen if frame[part] and frame["time"] <= ended]
    torn = sum(frame["heatmap"] != frame["scatter"] for frame in seen)
    return 1000 * len(during) / (ended - began), torn
