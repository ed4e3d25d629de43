"""Thirty visitors asking for the whole app together, on loopback."""

import asyncio
import tempfile
import time

from playwright.sync_api import sync_playwright

from benchmarks import rivals
from benchmarks.timing import duration, heading, row, verdict
from support import pages
from support.servers import launch
from support.visitors import Visitor

VISITORS = 30


def megabytes(server):
    """The server and all its kernels, with shared pages counted once."""
    family = [server.process, *server.process.children(recursive=True)]
    return sum(process.memory_full_info().pss for process in family) / 2**20


async def crowd(server, is_ours):
    """The baseline's visitors are done as soon as the page has come."""

    async def arrive():
        visitor = Visitor()
        await (visitor.arrive if is_ours else visitor.ask_for_page)(server.url)
        assert "widget-view" in visitor.html
        if is_ours:
            await visitor.move_slider(0.5)
        return visitor

    empty, began = megabytes(server), time.perf_counter()
    visitors = await asyncio.gather(*(arrive() for _ in range(VISITORS)))
    arrived, full = time.perf_counter() - began, megabytes(server)
    return arrived, full, (full - empty) / len(visitors)


def in_a_browser(server):
    """Seconds until all have drawn their plots, with one machine doing every browser's work too."""
    with sync_playwright() as playwright:
        browser = launch(playwright)
        tabs = [browser.new_page() for _ in range(VISITORS)]
        began = time.perf_counter()
        for page in tabs:
            page.evaluate("url => { setTimeout(() => location.assign(url)) }", server.url)
        for page in tabs:
            page.wait_for_selector(pages.READY["app"], timeout=300_000)
        return time.perf_counter() - began


def main():
    with tempfile.TemporaryDirectory() as folder:
        with rivals.start("app", folder) as server:
            time.sleep(3)
            ours = asyncio.run(crowd(server, True))
        # Without these, some of the baseline's kernels can time out or clash over a port.
        patient = "--VoilaExecutor.startup_timeout=300", "--KernelManager.transport=ipc"
        with rivals.start("baseline", folder, *patient) as server:
            theirs = asyncio.run(crowd(server, False))
        with rivals.start("app", folder) as server:
            drawn = in_a_browser(server)

    heading(
        "The whole app, for many",
        f"{VISITORS} visitors at once",
        "contextmodel",
        "Baseline",
        "Ratio",
        "Target",
    )
    times = duration(ours[0]), duration(theirs[0])
    row(
        "until all have a working slider (baseline: only its page)",
        *times,
        *verdict(theirs[0] / ours[0], 4),
    )
    for place, label in ((1, "memory of the server and its kernels"), (2, "memory per visitor")):
        sizes = f"{ours[place]:,.0f} MiB", f"{theirs[place]:,.0f} MiB"
        row(label, *sizes, *verdict(theirs[place] / ours[place], 1))
    row("until all have drawn, in real tabs on the same two cores", duration(drawn), "", "", "")
