"""How often the verdicts are right and wrong, on experiments simulated from a known theory."""

from collections import Counter

from benchmarks.timing import heading, row
from support.verdicts import DESIGNS, DESIGNS_WITH_WEIGHTS, THEORIES, WEIGHTS, measure, settings


def _row(name, tallies):
    total = sum(tallies, Counter())
    shares = [total["right"] / total.total(), total["wrong"] / total.total()]
    worst = max(one["wrong"] / one.total() for one in tallies)
    row(name, f"{total.total():,}", *(f"{share:.1%}" for share in (*shares, worst)))


def main(runs=40):
    for question, designs, truths in (
        (THEORIES, DESIGNS, ("Exemplars", "Prototypes")),
        (WEIGHTS, DESIGNS_WITH_WEIGHTS, ("Yes", "No")),
    ):
        tallies = measure(settings(designs, truths), runs)
        heading(question, "Runs of", "Runs", "Right", "Wrong", "Wrong, in the worst setting")
        _row("all", tallies.values())
        for field, values in (("truth", truths), ("design", designs)):
            for value in values:
                _row(value, [one for at, one in tallies.items() if getattr(at, field) == value])
        for name, field in (("people who differ", "varied"), ("ratings", "rated")):
            _row(name, [one for at, one in tallies.items() if getattr(at, field)])
