"""A lecture hall of 300 on loopback: what a phone fetches, what is kept, and the projector."""

import asyncio
import multiprocessing
import os
import random
import resource
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

import contextmodel as cm
from benchmarks import rivals
from benchmarks.classroom import megabytes
from benchmarks.timing import duration, heading, row
from contextmodel.classroom.experiment import Experiment
from contextmodel.classroom.store import ClassFile
from support import pages
from support.participations import finished_record
from support.servers import Server, launch
from support.visitors import Student

STUDENTS, ARRIVING_S, SCREEN_S = 300, 10, 2


def serve(path, **how):
    """With macOS's limit on open files."""
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        return Server("contextmodel", "serve", "--class", path, "--host", "127.0.0.1", **how)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def on_a_phone(browser, link):
    """The seconds and the bytes until Start shows, at 5 Mbit/s with a CPU four times slower."""
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
    page, sizes = browser.new_context(**phone).new_page(), []
    device = page.context.new_cdp_session(page)
    device.on("Network.loadingFinished", lambda done: sizes.append(done["encodedDataLength"]))
    device.send("Network.enable")
    speeds = {"downloadThroughput": 625_000, "uploadThroughput": 625_000}
    device.send("Network.emulateNetworkConditions", {"offline": False, "latency": 40, **speeds})
    device.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    began = time.perf_counter()
    page.goto(link, wait_until="commit")
    page.get_by_role("button", name="Start", exact=True).wait_for(timeout=120_000)
    seconds = time.perf_counter() - began
    page.context.close()
    return seconds, sum(sizes)


def records():
    experiment = Experiment(cm.load_study("diseases"))
    return [finished_record(experiment, number) for number in range(STUDENTS)]


def the_students(link):
    """In a process of their own. On real phones they would cost this machine nothing."""
    os.nice(10)

    async def one(record):
        await asyncio.sleep(random.uniform(0, ARRIVING_S))
        student = Student(link, record)
        await student.take_part(SCREEN_S)
        await student.result()
        assert "fitted to you" in await student.result(fit=True)

    async def everyone():
        await asyncio.gather(*map(one, records()))

    asyncio.run(everyone())


def projector(browser, server):
    page, _ = pages.open_page(browser, server.printed(r"dashboard is at (\S+)"), pages.READY["app"])
    pages.watch(page, 2)
    return page


def key_presses(page, count):
    """Arriving answers move the scatter too, so only the heatmap tells of a key."""
    return pages.step_times(page, count, frames="frames_seen.filter(frame => frame.heatmap)")


def lecture(browser, path):
    with serve(path) as server:
        link, port = server.printed(r"join at (\S+)"), server.port
        # Somebody has answered, so that the idle projector has a scatter to draw too.
        processes = multiprocessing.get_context("spawn")
        first = ClassFile(path)
        first.add([first.experiment.participation(records()[0])])
        page = projector(browser, server)
        idle, empty = key_presses(page, 30), megabytes(server)
        hall = processes.Process(target=the_students, args=(link,))
        began = time.perf_counter()
        hall.start()
        time.sleep(2)
        answering = key_presses(page, 30)
        midway = ClassFile(path).size()
        server.stop(kill=True)
    page.context.close()
    with serve(path, port=port) as server:
        page, times = projector(browser, server), []
        while hall.is_alive():
            times.append(key_presses(page, 10))
        took, full = time.perf_counter() - began, megabytes(server)
    assert hall.exitcode == 0 and 0 < midway < 30 * STUDENTS
    sent = [rating for record in records() for _, ratings in record["test"] for rating in ratings]
    kept = ClassFile(path).answered(cm.load_study("diseases")).responses
    assert sorted(kept["rating"]) == sorted(sent)
    return idle, answering, sum(times) / len(times), (full - empty) / STUDENTS, took, midway


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = launch(playwright)
        with (
            serve(Path(folder, "ours.db")) as ours,
            serve(Path(folder, "theirs.db"), env=rivals.released(folder)) as theirs,
        ):
            links = [server.printed(r"join at (\S+)") for server in (ours, theirs)]
            runs = [[on_a_phone(browser, link) for link in links] for _ in range(3)]
        idle, answering, fitting, memory, took, midway = lecture(browser, Path(folder, "hall.db"))

    (quick, small), (slow, large) = (
        map(median, zip(*side, strict=True)) for side in zip(*runs, strict=True)
    )
    heading("A lecture hall", "Measure", "Now", "Beside", "Ratio", "Target")
    row(
        "a phone fetches, before Start",
        f"{small / 1000:.0f} kB",
        f"released: {large / 1000:,.0f} kB",
        "",
        "under 150 kB",
    )
    row(
        "until Start shows",
        duration(quick),
        f"released: {duration(slow)}",
        f"{slow / quick:.0f}x",
        "10x",
    )
    for what, busy in (("answer", answering), ("finish and fit", fitting)):
        times = f"{busy:.0f} ms", f"idle: {idle:.0f} ms", f"{busy / idle:.1f}x"
        row(f"the projector's key press, while {STUDENTS} {what}", *times, "within 2x")
    row(
        "the server's memory for each student, workers included",
        f"{memory:.2f} MiB",
        "",
        "",
        "under 1 MB",
    )
    killed = f"with a `kill -9` after {midway:,}"
    row(
        f"all {30 * STUDENTS:,} ratings kept once, {killed}; all fitted", duration(took), "", "", ""
    )
