"""Time things side by side, and print the results as Markdown."""

import time
from statistics import median


def timed(work):
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def race(*works, rounds=5):
    """Each one's median seconds and last result, over interleaved rounds."""
    runs = [[timed(work) for work in works] for _ in range(rounds)]
    return [(median(run[n][0] for run in runs), runs[-1][n][1]) for n in range(len(works))]


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def verdict(ratio, target):
    return f"{ratio:.1f}x", f"{target:g}x" + ("" if ratio >= target else " **missed**")
