"""How often 95% bootstrap intervals hold the true values, at the smallest sizes that get one."""

from itertools import product

from benchmarks.timing import heading, row
from support.intervals import SIZES, TRUTHS, coverage


def main(runs=300):
    heading("Intervals", "Study", "Size", "Covered", "The worst parameter")
    for name, size in product(TRUTHS, SIZES):
        if size[0] > 1 or "ratings" not in name:
            people, trials, varied = size
            words = f"{people} people{' who differ' * varied} x {trials}"
            shares = coverage(name, size, runs)
            row(
                name,
                words if people > 1 else f"{trials} choices",
                f"{shares.mean():.1%}",
                f"{shares.min():.1%}",
            )
