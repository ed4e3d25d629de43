"""Run many fits, on one core or many, and tell of the progress."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

# Called with the steps done and their total. It may raise, to cancel the work.
Report = Callable[[int, int], None]
Progress = bool | Report

_MOST_BATCHES = 40


@contextmanager
def reporting(progress: Progress, what: str) -> Iterator[Report]:
    """The user's own callback, or a bar that appears once the work has taken a second."""
    if callable(progress):
        yield progress
    elif not progress:
        yield lambda done, total: None
    else:
        from tqdm import tqdm

        with tqdm(desc=what, delay=1, leave=False) as bar:

            def report(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            yield report


def run_all(
    work: Callable[[Any], T],
    tasks: Sequence[Any],
    n_jobs: int | None,
    progress: Progress,
    what: str,
) -> list[T]:
    """`work` on each task, in order. Tasks carry their own seeds, so workers change nothing."""
    from joblib import Parallel, delayed, effective_n_jobs

    # A worker is sent the study once per batch; alone, each task can report and be cancelled.
    size = 1 if effective_n_jobs(n_jobs) == 1 else -(-len(tasks) // _MOST_BATCHES)
    batches = (tasks[start : start + size] for start in range(0, len(tasks), size or 1))
    results: list[T] = []
    with reporting(progress, what) as report:
        report(0, len(tasks))
        run = Parallel(n_jobs=n_jobs, return_as="generator")
        for batch in run(delayed(_run_batch)(work, batch) for batch in batches):
            results += batch
            report(len(results), len(tasks))
    return results


def _run_batch(work: Callable[[Any], T], batch: Sequence[Any]) -> list[T]:
    return [work(task) for task in batch]
