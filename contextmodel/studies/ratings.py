"""Ratings of how well an item belongs, on a scale."""

import numpy as np

from contextmodel.studies.design import Matrix
from contextmodel.studies.response_kind import Observed, ResponseKind


class Ratings(ResponseKind):
    column = noun = quantity = "rating"
    of_conjunctions = True

    def predict(self, memberships: Matrix) -> Matrix:
        low, high = self.units
        return low + memberships * (high - low)

    def pull_back(self, slope: Matrix, memberships: Matrix, predicted: Matrix) -> Matrix:
        low, high = self.units
        return slope * (high - low)

    def constant(self, observed: Observed) -> tuple[Matrix, int]:
        return np.full(observed.values.shape[1], np.nanmean(observed.values)), 1

    def simulate(
        self, predicted: Matrix, people: int, trials: int, noise: float, random: np.random.Generator
    ) -> tuple[ResponseKind, Matrix]:
        low, high = self.units
        noisy = random.normal(predicted, noise * (high - low), (trials, people, *predicted.shape))
        return self, np.clip(noisy, low, high).mean(axis=0)
