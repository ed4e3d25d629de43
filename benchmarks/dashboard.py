"""The app, the baseline and the floor in one browser, in interleaved rounds."""

import asyncio
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import cycle, islice
from statistics import mean, median

from playwright.sync_api import sync_playwright

import contextmodel as cm
from benchmarks import rivals
from benchmarks.timing import heading, row, verdict
from support import pages
from support.servers import launch
from support.visitors import Visitor

KINDS, ROUNDS = ("app", "baseline", "floor"), 4
# Milliseconds between presses. Within about 200, stock voila meets a 40 ms stall in TCP.
TAPPING, DELIBERATE = (100, 250), (400, 600)

_TIME_A_FIT = """async () => {
    frames_seen.length = 0;
    const began = performance.now();
    const before = document.querySelector('.cm-value').value;
    [...document.querySelectorAll('button')].find(b => b.textContent === 'Fit').click();
    while (!frames_seen.length || document.querySelector('.cm-value').value === before)
        await new Promise(requestAnimationFrame);
    return performance.now() - began;
}"""


def fit_times(page):
    times = []
    for _ in range(4):
        page.get_by_role("button", name="Reset").click()
        page.wait_for_timeout(600)
        times.append(page.evaluate(_TIME_A_FIT))
        page.wait_for_timeout(300)
    return mean(times[1:])


def visit(browser, kind, server, figures):
    page, seconds = pages.open_page(browser, server.url, pages.READY[kind])
    handle = pages.watch(page, 2)
    figures["load"].append(seconds)
    figures["tapping"].append(pages.step_times(page, 30, TAPPING))
    figures["deliberate"].append(pages.step_times(page, 10, DELIBERATE))
    rate, torn = pages.drag(page, handle)
    figures["drag"].append(rate)
    figures["torn"].append(torn)
    memory = max(server.kernels(), key=lambda kernel: kernel.create_time()).memory_full_info()
    figures["resident"].append(memory.rss / 2**20)
    figures["own"].append(memory.uss / 2**20)
    if kind == "app":
        value = float(page.locator(".cm-value").nth(2).input_value())
        r = cm.load_model("diseases").with_params({"s[D3]": value}).score().r
        assert page.inner_text(".cm-r") == f"r = {r:.3f}", "the drag did not end on its last value"
        figures["fit"].append(fit_times(page))
    page.context.close()


async def memory_over_time(server):
    visitor = await Visitor().arrive(server.url)
    kernel, sizes = server.kernels()[-1], []
    for _ in range(2):
        for move in range(10_000):
            await visitor.move_slider(0.1 + move % 80 / 100)
        sizes.append(kernel.memory_info().rss / 2**20)
    for _ in range(2):
        for name in islice(cycle(cm.list_studies()), 100):
            await visitor.act("study", name)
        await visitor.act("beat", answer="beat")
        sizes.append(kernel.memory_info().rss / 2**20)
    return sizes


def main():
    figures = {kind: defaultdict(list) for kind in KINDS}
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        servers = {kind: stack.enter_context(rivals.start(kind, folder)) for kind in KINDS}
        browser = launch(stack.enter_context(sync_playwright()))
        time.sleep(3)
        for _ in range(ROUNDS):
            for kind in KINDS:
                visit(browser, kind, servers[kind], figures[kind])

    heading("The dashboard", "Measure", "contextmodel", "Baseline", "Floor", "Ratio", "Target")
    measures = [
        ("tapping", "key press to painted plots, 4 to 10 presses a second", mean, "{:.1f} ms", 2),
        ("deliberate", "the same, two presses a second", mean, "{:.1f} ms", 2),
        ("drag", "frames per second in a drag", mean, "{:.1f}", 2.5),
        ("load", "page request to drawn plots, nothing cached", median, "{:.2f} s", 2),
        ("resident", "kernel memory, resident", median, "{:.0f} MiB", 1),
        ("own", "kernel memory, not shared", median, "{:.0f} MiB", 1),
    ]
    for name, label, average, form, target in measures:
        ours, theirs, floor = (average(figures[kind][name]) for kind in KINDS)
        ratio = ours / theirs if name == "drag" else theirs / ours
        row(label, *map(form.format, (ours, theirs, floor)), *verdict(ratio, target))
    row("half-updated frames in the drags", *(sum(figures[k]["torn"]) for k in KINDS), "", 0)
    fit, step = mean(figures["app"]["fit"]), mean(figures["app"]["tapping"])
    row(
        "Fit, from click to moved sliders", f"{fit:.0f} ms", "", "", f"{fit / step:.1f} steps", "20"
    )

    with rivals.start("app", None) as server:
        sizes = asyncio.run(memory_over_time(server))
    print(
        "\nOne kernel's resident memory is {:.1f} MiB after 10,000 moves, {:.1f} after 20,000,\n"
        "{:.1f} after 100 changes of study, and {:.1f} after 200.".format(*sizes)
    )
