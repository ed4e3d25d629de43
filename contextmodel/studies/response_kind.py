"""What a kind of response must say of itself, and responses of any kind once they are pooled."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import StudyError
from contextmodel.studies.losses import sse

Cells = NDArray[np.bool_]


@dataclass(frozen=True)
class ResponseKind(ABC):
    """Predicts, scores, resamples and simulates responses of one kind. Analyses ask only this."""

    column: ClassVar[str]  # the header of its values in a table
    noun: ClassVar[str]  # one answer
    quantity: ClassVar[str]  # what is plotted
    of_conjunctions: ClassVar[bool] = False  # whether it is given to A&B too
    of_training: ClassVar[bool] = False  # whether its rows are blocks, and not test items
    rescales: ClassVar[bool] = False  # whether it predicts just memberships that sum to 1
    summed: ClassVar[bool] = False  # over participants; otherwise they are averaged
    losses: ClassVar[tuple[str, ...]] = ("max_abs", "mean_abs", "sse")  # the most natural last
    least_variance: ClassVar[float] = 0.0  # of a free value, in the deviance's units
    measure: ClassVar[str] = "rmse"  # the error by which predictions are ranked

    units: tuple[float, float] = (0.0, 1.0)

    @abstractmethod
    def predict(self, memberships: Matrix) -> Matrix:
        """Memberships in this kind's own terms."""

    @abstractmethod
    def pull_back(self, slope: Matrix, memberships: Matrix, predicted: Matrix) -> Matrix:
        """A gradient over the predictions as one over the memberships."""

    @abstractmethod
    def constant(self, observed: Observed) -> tuple[Matrix, int]:
        """The best row of predictions that ignores the item, and how many free values it has."""

    @abstractmethod
    def simulate(
        self, predicted: Matrix, people: int, trials: int, noise: float, random: np.random.Generator
    ) -> tuple[ResponseKind, Matrix]:
        """The kind that single people give, and an array of people by items by columns."""

    def scored(self, values: Matrix) -> Cells:
        return ~np.isnan(values)

    def pool(self, totals: Matrix, people: Matrix) -> Observed:
        """From each cell's sum over people, and their number."""
        return Observed(self, totals / np.where(people > 0, people, np.nan))

    def item_errors(self, predicted: Matrix, observed: Observed) -> Matrix:
        """Each item's part in the natural loss."""
        scored = observed.scored
        return sse(np.where(scored, predicted, 0), np.where(scored, observed.values, 0))[0]

    def deviance(self, predicted: Matrix, observed: Observed) -> float:
        """The misfit, which is 0 for a perfect prediction."""
        return float(self.item_errors(predicted, observed).sum())

    def freedom(self, observed: Observed) -> int:
        """How many of the values could vary by themselves."""
        return int(observed.scored.sum())

    def resample(self, observed: Observed, random: np.random.Generator) -> Observed:
        """The responses as they might have come out again, where there are no people to draw."""
        raise StudyError(
            "These responses are bare means, or one person's, so they do not show how much people "
            "vary and there is nothing to resample. Load each participant's responses, or the "
            "counts."
        )


@dataclass(frozen=True, eq=False)
class Observed:
    """Test items by columns, pooled over participants. NaN where there are no responses."""

    kind: ResponseKind
    values: Matrix
    counts: Matrix | None = None

    @cached_property
    def scored(self) -> Cells:
        return self.kind.scored(self.values)

    def expected(self, memberships: Matrix) -> Matrix:
        """What these memberships predict of the responses."""
        return self.kind.predict(memberships[..., : self.values.shape[1]])

    def without(self, items: Cells) -> Observed:
        """These responses with nothing left of some items'."""
        counts = None if self.counts is None else np.where(items[:, None], 0.0, self.counts)
        return replace(self, values=np.where(items[:, None], np.nan, self.values), counts=counts)
