"""Write responses.csv: simulated ratings for the diseases study, whose real ones are unavailable.

They come from the rival theory, an additive prototype rule, and say nothing about people.
"""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
PARTICIPANTS, NOISE_SD, SEED = 20, 2.0, 0


def prototype_scores() -> pd.DataFrame:
    """For each category, the mean over dimensions of its share of the item's value."""
    training = pd.read_csv(HERE / "training.csv")
    test = pd.read_csv(HERE / "test.csv", index_col="item")
    belongs = training["category"].str.get_dummies("&")
    shares = [belongs.groupby(training[name]).mean().loc[test[name]].to_numpy() for name in test]
    scores = pd.DataFrame(np.mean(shares, axis=0), test.index, belongs.columns)
    for first, second in ("AB", "AC", "BC"):
        scores[f"{first}&{second}"] = scores[first] * scores[second]
    return scores.rename_axis(columns="category")


def simulate() -> pd.DataFrame:
    random = np.random.default_rng(SEED)
    means = 20 * prototype_scores().stack() - 10
    ratings = {
        f"simulated-{number:02}": means + random.normal(0, NOISE_SD, len(means))
        for number in range(1, PARTICIPANTS + 1)
    }
    table = pd.concat(ratings, names=["participant"]).round().clip(-10, 10).astype(int)
    return table.rename("rating").reset_index().assign(simulated=True)


if __name__ == "__main__":
    simulate().to_csv(HERE / "responses.csv", index=False, lineterminator="\n")
