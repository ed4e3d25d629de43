"""The coordinates in which the optimiser moves: each of order 1, and bounded only by a box.

Each kind maps some coordinates `x` to some parameters' values. `decode` also takes many rows.
"""

from collections.abc import Sequence

import numpy as np

from contextmodel.models.parameters import Parameter
from contextmodel.studies.design import Matrix


class Ranges:
    """Independent parameters, each with its usual span mapped to 0 to 1."""

    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self._origin, end = np.array([parameter.span for parameter in parameters], float).T
        self._width = end - self._origin
        self._least = np.array([max(p.low, p.floor) for p in parameters], float)
        self._most = np.array([min(p.high, p.ceiling) for p in parameters], float)
        self.low, self.high = self.encode(self._least), self.encode(self._most)
        self.freedom = len(parameters)

    def encode(self, values: Matrix) -> Matrix:
        return (values - self._origin) / self._width

    def decode(self, x: Matrix) -> Matrix:
        return np.minimum(np.maximum(self._origin + x * self._width, self._least), self._most)

    def pull_back(self, x: Matrix, values: Matrix, slope: Matrix) -> Matrix:
        return slope * self._width

    def draw(self, random: np.random.Generator) -> Matrix:
        return random.uniform(0.02, 0.98, self.freedom)


class Shares:
    """Members of a sum-to-1 set, as the logarithms of their shares of `total`.

    Each column of `spread` says how one share is divided among the members.
    """

    def __init__(self, units: Matrix, spread: Matrix, total: float) -> None:
        self._spread, self._total = spread, total
        self._units = units @ spread / (units @ spread).max()
        self.low, self.high = np.full(len(self._units), -15.0), np.full(len(self._units), 15.0)
        self.freedom = len(self._units) - 1

    def encode(self, values: Matrix) -> Matrix:
        shares = values @ (self._spread > 0) / self._units
        x = np.log(np.maximum(shares / (shares.max() or 1), 1e-12))
        return x - x.min() / 2

    def _shares(self, x: Matrix) -> Matrix:
        shares = np.exp(x) * self._units
        return shares / shares.sum(axis=-1, keepdims=True)

    def decode(self, x: Matrix) -> Matrix:
        return self._shares(x) @ self._spread.T * self._total

    def pull_back(self, x: Matrix, values: Matrix, slope: Matrix) -> Matrix:
        weighted = (slope * values) @ (self._spread > 0)
        return weighted - self._shares(x) * weighted.sum()

    def draw(self, random: np.random.Generator) -> Matrix:
        return random.normal(0, 0.8, len(self._units))


class ScaledShares:
    """A scale such as `c`, then the sum-to-1 set that it multiplies, as their products.

    A product can reach 0, and is measured in its own dimension's units, so that pixels beside
    nanometres fit as well as numbers near 1.
    """

    def __init__(self, scale: Parameter, units: Matrix) -> None:
        assert scale.scales is not None
        self._power = scale.scales[1]
        self._units = units * (1 / units).mean() * scale.value ** (1 / self._power) / len(units)
        self.low, self.high = np.full(len(units), 1e-12), np.full(len(units), 1e8)
        self.freedom = len(units)

    def encode(self, values: Matrix) -> Matrix:
        return values[0] ** (1 / self._power) * values[1:] / self._units

    def decode(self, x: Matrix) -> Matrix:
        products = x * self._units
        total = products.sum(axis=-1, keepdims=True)
        return np.concatenate([total**self._power, products / total], axis=-1)

    def pull_back(self, x: Matrix, values: Matrix, slope: Matrix) -> Matrix:
        through_total = slope[0] * self._power * values[0] - slope[1:] @ values[1:]
        return (slope[1:] + through_total) * (self._units / (x @ self._units))

    def draw(self, random: np.random.Generator) -> Matrix:
        size = np.exp(random.uniform(-1.6, 1.6)) ** (1 / self._power)
        return size * self.freedom * random.dirichlet(np.ones(self.freedom))


Coordinates = Ranges | Shares | ScaledShares
