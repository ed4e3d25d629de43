"""Long work in threads, so that the sliders stay live and Cancel works."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from contextmodel.analysis.tasks import Report
from contextmodel.reading.options import Question
from contextmodel.studies.errors import InputError

_REPORT_EVERY = 0.15  # seconds
# Threads are reused, as the kernel opens a socket for each one that ever sends a message.
_THREADS = ThreadPoolExecutor(16)


@dataclass(frozen=True)
class Task:
    """`key` holds all that the result depends on; the result is shown only while that holds."""

    key: object
    work: Callable[[Report], Any]
    then: Callable[[Any], None] | None = None  # takes the result, in place of keeping it
    lasting: bool = False  # it is of the moment that it was asked for, and outlasts later changes


@dataclass
class Job:
    task: Task
    running: Future[None] | None = None
    fraction: float = 0.0
    result: Any = None
    error: str = ""
    cancelled: bool = False


class _Cancelled(Exception):
    pass


def explain(error: Exception, failed: str = "That failed, and nothing was changed.") -> str:
    """An error as the user is told it. One that we did not foresee is logged in full too."""
    if isinstance(error, Question):
        return error.doubt  # its answers are Python's arguments
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger("contextmodel").error("Unexpected error", exc_info=error)
    return f"{failed} {type(error).__name__}: {error}"


class Jobs:
    """At most one job of each name. The callbacks are called holding `lock`."""

    def __init__(
        self, lock: threading.RLock, on_progress: Callable[[], None], on_end: Callable[[str], None]
    ) -> None:
        self._lock, self._on_progress, self._on_end = lock, on_progress, on_end
        self.by_name: dict[str, Job] = {}

    def running(self) -> dict[str, Job]:
        return {name: job for name, job in self.by_name.items() if job.running}

    def start(self, name: str, task: Task) -> None:
        if (job := self.running().get(name)) and job.task.key == task.key:
            return
        self.cancel(name)
        job = self.by_name[name] = Job(task)
        job.running = _THREADS.submit(self._run, job)
        job.running.add_done_callback(Future.result)  # logs what would otherwise go unseen

    def cancel(self, name: str) -> None:
        if job := self.running().get(name):
            job.cancelled, job.running = True, None

    def _run(self, job: Job) -> None:
        task, told = job.task, time.monotonic()

        def report(done: int, total: int) -> None:
            nonlocal told
            if job.cancelled:
                raise _Cancelled
            if time.monotonic() - told > _REPORT_EVERY:
                told, job.fraction = time.monotonic(), done / total
                with self._lock:
                    self._on_progress()

        result, problem = None, ""
        try:
            result = task.work(report)
        except _Cancelled:
            return
        except Exception as error:
            problem = explain(error)
        with self._lock:
            if job.cancelled:
                return
            job.running = None
            try:
                if task.then and not problem:
                    task.then(result)
            except Exception as error:
                problem = explain(error)
            job.result, job.error = None if task.then else result, problem
            self._on_end(problem if task.then else "")
