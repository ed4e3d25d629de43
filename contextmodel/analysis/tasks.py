"""Run many fits, on one core or many, and tell of the progress."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np
lazy import psutil
lazy from joblib import Parallel, delayed, effective_n_jobs
lazy from tqdm.auto import tqdm

# Called with the steps done and their total. It may raise, to cancel the work.
Report = Callable[[int, int], None]
Progress = bool | Report

_MOST_BATCHES = 40


def silent(done: int, total: int) -> None:
    """Tells nobody."""


def only_cancelling(progress: Progress) -> Progress:
    """For a long step that comes before the counted ones."""
    return (lambda *_: progress(0, 1)) if callable(progress) else False


def task_random(seed: int, number: int) -> np.random.Generator:
    """A task's own random numbers, the same on any worker."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[number]))


@contextmanager
def reporting(progress: Progress, what: str) -> Iterator[Report]:
    """The user's own callback, or a bar that appears once the work has taken a second."""
    if callable(progress) or not progress:
        yield progress or silent
        return
    began, bar = time.monotonic(), None

    def report(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - began > 1:
            bar = bars.enter_context(tqdm(desc=what, total=total, initial=done, leave=False))
        if bar is not None:
            bar.update(done - bar.n)

    with ExitStack() as bars:
        yield report
        if bar is not None:
            bar.update(bar.total - bar.n)  # a notebook leaves an unfinished bar, in red


def run_all[T](
    work: Callable[..., T], tasks: Sequence[Any], n_jobs: int | None, progress: Progress, what: str
) -> list[T]:
    """`work` on each task, in order. Tasks carry their own seeds, so workers change nothing."""
    with reporting(progress, what) as report:
        return run_batches(partial(_each, work), tasks, 0, n_jobs, report)


def run_batches[T](
    work: Callable[[Sequence[Any]], list[T]],
    tasks: Sequence[Any],
    at_once: int,
    n_jobs: int | None,
    report: Report,
) -> list[T]:
    """`work` on batches of tasks. With `at_once`, it takes that many in step through numpy."""
    # A worker is sent the study once per batch; alone, each task can report and be cancelled.
    size = at_once or (1 if effective_n_jobs(n_jobs) == 1 else 1 + len(tasks) // _MOST_BATCHES)
    # Batches in step are over sooner than a process could start.
    prefer = "threads" if at_once else None
    tether = {"initializer": _tether, "initargs": [os.getpid()]}
    run = Parallel(n_jobs=n_jobs, return_as="generator", prefer=prefer, **tether)
    results: list[T] = []
    report(0, len(tasks))
    for batch in run(delayed(work)(tasks[n : n + size]) for n in range(0, len(tasks), size)):
        results += batch
        report(len(results), len(tasks))
    return results


def _each[T](work: Callable[[Any], T], batch: Sequence[Any]) -> list[T]:
    return [work(task) for task in batch]


def _tether(parent: int) -> None:
    """A worker ends with the process that started it, even one that was killed."""

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
