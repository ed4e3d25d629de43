"""A loss and its gradient at any point of a search space."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from contextmodel.analysis.space import Space
from contextmodel.models.learning.training import WHOLE, Effort
from contextmodel.models.model import Model
from contextmodel.models.parameters import Values
from contextmodel.models.predicting import (
    category_memberships,
    check_learns,
    differentiate,
    expected_together,
)
from contextmodel.models.sealed import shortcut
from contextmodel.models.slopes import slopes
from contextmodel.studies.design import Matrix, row_sums
from contextmodel.studies.losses import LOSSES
from contextmodel.studies.response_kind import Observed

# Gradients keep every item-exemplar-dimension gap; past this many, the memory is too dear.
_MOST_GAPS = 60_000_000
# Gaps times free values: in one batch that is solved in lockstep, and in one problem of it.
_MOST_IN_LOCKSTEP, _MOST_IN_EACH = 2_000_000, 200_000
UNDEFINED_LOSS = 1e30


class ScoredCells:
    """One model against one set of responses, in the cells that the loss looks at."""

    def __init__(self, model: Model, observed: Observed, loss: str) -> None:
        self.model, self.observed, self._by_counts = model, observed, loss == "nll"
        if observed.kind.of_training:
            check_learns(model)
        wanted: Any = observed.counts if self._by_counts else observed.scored
        self.cells = np.flatnonzero(wanted)
        self.gaps = len(model.study.items) * model.study.design.exemplars.values.size
        self.analytic = bool(shortcut(model, "differentiate")) and self.gaps <= _MOST_GAPS
        # Without exemplars such as A&B, a built-in model's memberships already sum to 1.
        exclusive = shortcut(model, "broadcasts") and row_sums(model.study.design.labels).max() == 1
        self._as_they_are = exclusive and observed.kind.rescales

    def target(self, observed: Observed) -> Matrix:
        """These or fewer responses, in these cells."""
        measured: Any = observed.counts if self._by_counts else observed.values
        return measured.ravel()[self.cells]

    def _extended(self, memberships: Matrix) -> Matrix:
        wanted = self.observed.kind.of_conjunctions
        return self.model._conjunctions.extend(memberships) if wanted else memberships

    def predict(self, values: Values) -> Matrix:
        """For one setting, or for many."""
        extended = self._extended(category_memberships(self.model, values))
        expected = extended if self._as_they_are else self.observed.kind.predict(extended)
        return self.picked(expected)

    def picked(self, expected: Matrix) -> Matrix:
        return expected.reshape(*expected.shape[:-2], -1)[..., self.cells]

    def differentiate(self, values: Values) -> tuple[Matrix, Callable[[Matrix, Matrix], None]]:
        """The predictions, and a function that writes a gradient over them as one over values."""
        memberships, pullback = differentiate(self.model, values)
        extended, kind = self._extended(memberships), self.observed.kind
        expected = extended if self._as_they_are else kind.predict(extended)

        def write_gradient(by_prediction: Matrix, gradient: Matrix) -> None:
            slope = np.zeros(expected.shape)
            slope.ravel()[self.cells] = by_prediction
            slope = slope if self._as_they_are else kind.pull_back(slope, extended, expected)
            slope = self.model._conjunctions.pull_back(memberships, slope)
            for name, part in pullback(slope).items():
                if name in values.declaration.places:
                    gradient[values.declaration.places[name]] = part

        return expected.ravel()[self.cells], write_gradient


class Objective:
    """Called with a point, it gives the loss, divided by `unit`, and the gradient of that."""

    def __init__(self, space: Space, observed: Sequence[Observed], loss: str) -> None:
        self.space, self.observed, self.loss_name, self.loss = space, observed, loss, LOSSES[loss]
        self._parts = [ScoredCells(*p, loss) for p in zip(space.models, observed, strict=True)]
        self.target = self.target_of(observed)
        self.analytic = all(part.analytic for part in self._parts)
        # The optimiser's first step and tolerances then suit any scale and any number of responses.
        self.width = max(one.kind.units[1] - one.kind.units[0] for one in observed)
        self.unit = {"sse": self.width**2, "nll": self.target.sum()}.get(loss, self.width)

    def target_of(self, observed: Sequence[Observed]) -> Matrix:
        return np.concatenate(list(map(ScoredCells.target, self._parts, observed, strict=True)))

    def problems_at_once(self, starts: int = 1) -> int:
        """How many problems like this one gain from being solved in lockstep; 0 if none do."""
        space = self.space
        numbers = sum(part.gaps for part in self._parts) * (len(space.low) + 1)
        able = all(shortcut(model, "broadcasts") for model in space.models)
        small = len(space.low) and numbers <= _MOST_IN_EACH
        suited = able and small and space.smooth and self.loss.curvature
        return -(-(_MOST_IN_LOCKSTEP // numbers) // starts) if suited else 0

    def predict(self, x: Matrix, effort: Effort = WHOLE) -> Matrix:
        values = self.space.values(x)
        if self.space.learns:
            each = zip(
                self._parts, expected_together(self.space.models, values, effort), strict=True
            )
            return np.concatenate([part.picked(expected) for part, expected in each], axis=-1)
        return np.concatenate(
            list(map(ScoredCells.predict, self._parts, values, strict=True)), axis=-1
        )

    def losses(self, predicted: Matrix, targets: Matrix) -> Matrix:
        """Targets by predictions; infinite if undefined. NaN is a cell that a target lacks."""
        pairs = zip(targets, ~np.isnan(targets), strict=True)
        losses = [self.loss.of(predicted[:, has], target[has])[0] for target, has in pairs]
        return np.nan_to_num(losses, nan=np.inf, posinf=np.inf)

    def exact(self, x: Matrix) -> float:
        loss = self.loss.of(self.predict(x), self.target)[0]
        return loss / self.unit if np.isfinite(loss) else np.inf

    def __call__(self, x: Matrix, softness: float = 0.0) -> tuple[float, Matrix]:
        if self.analytic:
            loss, gradient = self._analytic(x, softness * self.width)
            if np.isfinite(gradient.sum()):
                return loss / self.unit, gradient / self.unit
        predicted, jacobian = slopes(self.predict, x, self.space.high)
        loss, slope = self.loss.of(predicted, self.target, softness * self.width)
        if not np.isfinite(loss):
            return UNDEFINED_LOSS, np.zeros(len(x))
        return loss / self.unit, np.nan_to_num(jacobian @ slope) / self.unit

    def _analytic(self, x: Matrix, softness: float) -> tuple[float, Matrix]:
        space = self.space
        vector = space.decode(x)
        parts = list(map(ScoredCells.differentiate, self._parts, space.split(vector), strict=True))
        predicted = np.concatenate([part[0] for part in parts])
        loss, slope = self.loss.of(predicted, self.target, softness)
        gradient, start = np.zeros(len(vector)), 0
        for (own, write_gradient), part in zip(parts, space.slices, strict=True):
            write_gradient(slope[start : start + len(own)], gradient[part])
            start += len(own)
        return loss, space.pull_back(x, vector, gradient)
