"""A loss and its gradient at any point of a search space."""

from collections.abc import Callable, Sequence

import numpy as np

from contextmodel.analysis.losses import CURVATURES, LOSSES
from contextmodel.analysis.space import Space
from contextmodel.models import scoring
from contextmodel.models.model import Model
from contextmodel.models.parameters import Values
from contextmodel.studies.design import Matrix
from contextmodel.studies.responses import Observed

# Gradients keep every item-exemplar-dimension gap; past this many, the memory is too dear.
_MOST_GAPS = 60_000_000
_MOST_IN_LOCKSTEP = 750_000
UNDEFINED_LOSS = 1e30


class Condition:
    """One model against one set of responses, in the cells that the loss looks at."""

    def __init__(self, model: Model, observed: Observed, loss: str) -> None:
        self.model, self.observed, study = model, observed, model.study
        self.rated, self.units = observed.kind == "rating", observed.units
        self._by_counts = loss == "nll"
        self.cells = np.flatnonzero(
            self._measured(observed) if self._by_counts else observed.scored
        )
        self.target = self.target_of(observed)
        self._extended = self.rated and bool(study.conjunctions)
        self.gaps = len(study.items) * study.design.exemplars.values.size
        self.analytic = model.has_shortcut("differentiate") and self.gaps <= _MOST_GAPS
        self.broadcasts = model.has_shortcut("broadcasts")
        # Without exemplars such as A&B, a built-in model's memberships already sum to 1.
        exclusive = study.design.labels.sum() == len(study.design.exemplars)
        self._rescaled = self.rated or not (self.broadcasts and exclusive)

    def target_of(self, observed: Observed) -> Matrix:
        """These or fewer responses, in this condition's cells."""
        return self._measured(observed).ravel()[self.cells]

    def _measured(self, observed: Observed) -> Matrix:
        return (
            observed.counts if self._by_counts and observed.counts is not None else observed.values
        )

    def _expected(self, singles: Matrix) -> Matrix:
        grid = self.model.conjunctions.extend(singles) if self._extended else singles
        return scoring.expected(grid, self.observed) if self._rescaled else grid

    def predict(self, values: Values) -> Matrix:
        """For one setting, or for many if the model broadcasts."""
        many = values.vector.shape[:-1]
        singles = self.model.memberships(values) if many else self.model.singles(values)
        expected = self._expected(singles.reshape(-1, singles.shape[-1]))
        return expected.reshape(*many, -1)[..., self.cells]

    def differentiate(self, values: Values) -> tuple[Matrix, Callable[[Matrix, Matrix], None]]:
        """The predictions, and a function that writes a gradient over them as one over values."""
        singles, pullback = self.model.differentiate(values)
        expected = self._expected(singles)

        def write_gradient(by_prediction: Matrix, gradient: Matrix) -> None:
            slope = np.zeros(expected.shape)
            slope.ravel()[self.cells] = by_prediction
            if self.rated:
                slope *= self.units[1] - self.units[0]
            elif self._rescaled:
                slope -= np.vecdot(slope, expected)[:, None]
                slope /= singles.sum(axis=1, keepdims=True)
            if self._extended:
                slope = self.model.conjunctions.pull_back(singles, slope)
            places = values.declaration.places
            for name, part in pullback(slope).items():
                if name in places:
                    gradient[places[name]] = part

        return expected.ravel()[self.cells], write_gradient


class Objective:
    """Called with a point, it gives the loss, divided by `unit`, and the gradient of that."""

    def __init__(self, space: Space, observed: Sequence[Observed], loss: str) -> None:
        self.space, self.loss = space, loss
        self.conditions = [
            Condition(model, responses, loss)
            for model, responses in zip(space.models, observed, strict=True)
        ]
        self.target = np.concatenate([condition.target for condition in self.conditions])
        self.analytic = all(condition.analytic for condition in self.conditions)
        # The optimiser's first step and tolerances then suit any scale and any number of responses.
        self.width = max(c.units[1] - c.units[0] for c in self.conditions)
        self.unit = {"sse": self.width**2, "nll": self.target.sum()}.get(loss, self.width)

    @property
    def problems_at_once(self) -> int:
        """How many problems like this one gain from being solved in lockstep; 0 if none do."""
        numbers = sum(c.gaps for c in self.conditions) * (len(self.space.low) + 1)
        able = (
            self.space.smooth
            and self.loss in CURVATURES
            and all(c.broadcasts for c in self.conditions)
        )
        small = len(self.space.low) and numbers <= _MOST_IN_LOCKSTEP // 16
        return _MOST_IN_LOCKSTEP // numbers if able and small else 0

    def predict(self, x: Matrix) -> Matrix:
        values = self.space.split(self.space.decode(x))
        return np.concatenate(list(map(Condition.predict, self.conditions, values)), axis=-1)

    def exact(self, x: Matrix) -> float:
        loss = LOSSES[self.loss](self.predict(x), self.target, 0.0)[0]
        return loss / self.unit if np.isfinite(loss) else np.inf

    def __call__(self, x: Matrix, softness: float = 0.0) -> tuple[float, Matrix]:
        if self.analytic:
            loss, gradient = self._analytic(x, softness * self.width)
            if np.isfinite(gradient.sum()):
                return loss / self.unit, gradient / self.unit
        predicted = self.predict(x)
        loss, slope = LOSSES[self.loss](predicted, self.target, softness * self.width)
        if not np.isfinite(loss):
            return UNDEFINED_LOSS, np.zeros(len(x))
        gradient = np.nan_to_num(self.jacobian(self.predict, x, predicted) @ slope)
        return loss / self.unit, gradient / self.unit

    def _analytic(self, x: Matrix, softness: float) -> tuple[float, Matrix]:
        space = self.space
        vector = space.decode(x)
        parts = list(map(Condition.differentiate, self.conditions, space.split(vector)))
        predicted = np.concatenate([part[0] for part in parts])
        loss, slope = LOSSES[self.loss](predicted, self.target, softness)
        gradient, start = np.zeros(len(vector)), 0
        for (own, write_gradient), part in zip(parts, space.slices, strict=True):
            write_gradient(slope[start : start + len(own)], gradient[part])
            start += len(own)
        return loss, space.pull_back(x, vector, gradient)

    def jacobian(self, function: Callable[[Matrix], Matrix], x: Matrix, here: Matrix) -> Matrix:
        """Coordinates by outputs, by finite differences that stay inside the bounds."""
        steps = 1e-8 * np.maximum(np.abs(x), 1)
        steps = np.where(x + steps > self.space.high, -steps, steps)
        return np.array([function(x + nudge) - here for nudge in np.diag(steps)]) / steps[:, None]
