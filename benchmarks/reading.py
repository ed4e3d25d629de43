"""Loading trial rows against pandas.read_csv and a groupby."""

import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import shapes
from benchmarks.timing import duration, heading, race, row


def one_file(folder, study, rows, participants):
    path = Path(folder, "trials.csv")
    shapes.trials(study, rows, participants).to_csv(path, index=False)
    (ours, loaded), (theirs, counts) = race(
        lambda: study.with_responses(path).observed.counts,
        lambda: pd.read_csv(path).groupby(["participant", "item", "response"]).size(),
    )
    assert loaded.sum() == counts.sum() == rows
    shape = f"{len(study.items)} items, {len(study.categories)} categories, {participants} people"
    size = f"{rows:,} rows ({path.stat().st_size / 1e6:.0f} MB), {shape}"
    target = "2x" + (" **missed**" if ours > 2 * theirs else "") if rows == 1e6 else ""
    row(size, duration(ours), duration(theirs), f"{ours / theirs:.2f}x", target)


def main():
    heading("Reading", "Trials", "contextmodel", "pandas", "Time taken", "At most")
    small, large = shapes.design(16, 9, 4, 2), shapes.design(360, 90, 8, 30)
    with tempfile.TemporaryDirectory() as folder:
        one_file(folder, small, 1_000_000, 200)
        for rows in (100_000, 1_000_000, 2_500_000):
            one_file(folder, large, rows, rows // 1000)
