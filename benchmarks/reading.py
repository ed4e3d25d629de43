"""Loading trial rows against pandas.read_csv and a groupby."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import duration, heading, race, row
from support import shapes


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


def exports(folder, study, rows, participants):
    """A file for each person, with pictures for items, two phases, blocks and timings."""
    trials, random = shapes.trials(study, rows, participants), np.random.default_rng(0)
    trials["item"] = "images/" + trials["item"] + ".png"
    trials["phase"], trials["block"] = random.choice(["train", "test"], rows), trials["trial"] % 4
    for number in range(12):
        trials[f"part_{number}.started"] = random.random(rows).round(4)
    folder = Path(folder, "exports")
    folder.mkdir()
    for name, own in trials.groupby("participant"):
        own.to_csv(folder / f"{name}.csv", index=False)

    def plain():
        table = pd.concat(map(pd.read_csv, folder.iterdir())).query("phase == 'test'")
        return table.groupby(["participant", "item", "response"]).size()

    (ours, loaded), (theirs, counts) = race(
        lambda: study.with_responses(folder, where={"phase": "test"}).observed.counts, plain
    )
    assert loaded.sum() == counts.sum()
    size = f"{rows:,} rows of 19 columns in {participants} files, half of them kept"
    row(size, duration(ours), duration(theirs), f"{ours / theirs:.2f}x", "")


def main():
    heading("Reading", "Trials", "contextmodel", "pandas", "Time taken", "At most")
    small, large = shapes.design(16, 9, 4, 2), shapes.design(360, 90, 8, 30)
    with tempfile.TemporaryDirectory() as folder:
        one_file(folder, small, 1_000_000, 200)
        for rows in (100_000, 1_000_000, 2_500_000):
            one_file(folder, large, rows, rows // 1000)
        exports(folder, small, 1_000_000, 100)
