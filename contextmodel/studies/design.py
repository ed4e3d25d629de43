"""An experiment's design as arrays: what was learned, and what was tested."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contextmodel.studies import cells
from contextmodel.studies.labels import Categories, Label

# Any array of numbers. numpy's finer types cost more casts than they catch faults.
Matrix = NDArray[Any]


def row_sums(matrix: Matrix) -> Matrix:
    """As a column. Over a few categories this is several times quicker than `sum`."""
    return matrix @ _column_of_ones(matrix.shape[-1])


@lru_cache(32)
def _column_of_ones(length: int) -> Matrix:
    return np.ones((length, 1))


@dataclass(frozen=True)
class Dimension:
    """A nominal dimension lists its values in `levels`; a numeric one has none."""

    name: str
    levels: tuple[str, ...] | None

    @property
    def kind(self) -> str:
        return "numeric" if self.levels is None else "nominal"

    def spell(self, value: float) -> str:
        """A stored value as the user wrote it; "" if it is unknown."""
        if self.levels is None or np.isnan(value):
            return cells.text(float(value))
        return self.levels[int(value)]

    def rank(self, value: float) -> tuple[float, str]:
        """Sorts values by number, or by the alphabet, whichever item came first."""
        words = self.spell(value)
        return cells.number(words) or 0.0, words.casefold()


@dataclass(frozen=True, eq=False)
class Stimuli:
    """Items by dimensions. A nominal value is its level's position, and unknown is NaN."""

    names: tuple[str, ...]
    values: Matrix
    images: tuple[str, ...] = ()  # each one's file, if the study has any

    def __post_init__(self) -> None:
        self.values.flags.writeable = False

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: slice) -> Stimuli:
        return Stimuli(self.names[rows], self.values[rows], self.images[rows])

    def only(self, kept: NDArray[np.bool_]) -> Stimuli:
        names, images = (tuple(compress(one, kept)) for one in (self.names, self.images))
        return Stimuli(names, self.values[kept], images)


@dataclass(frozen=True, eq=False)
class Design:
    """The training exemplars, with their categories and frequencies."""

    dimensions: tuple[Dimension, ...]
    categories: Categories
    exemplars: Stimuli
    exemplar_labels: tuple[Label, ...]
    frequency: Matrix

    def __post_init__(self) -> None:
        self.frequency.flags.writeable = False

    @cached_property
    def labels(self) -> Matrix:
        """Exemplars by categories: 1 where the exemplar belongs, so A&B has two."""
        labels = np.zeros((len(self.exemplars), len(self.categories.names)))
        for row, label in enumerate(self.exemplar_labels):
            labels[row, list(label)] = 1
        labels.flags.writeable = False
        return labels

    @cached_property
    def spelled_labels(self) -> tuple[str, ...]:
        return tuple(map(self.categories.spell, self.exemplar_labels))

    @cached_property
    def nominal(self) -> NDArray[np.bool_]:
        return np.array([dimension.levels is not None for dimension in self.dimensions])

    @property
    def frequency_header(self) -> str:
        """A dimension may be called frequency, as that of a grating is."""
        taken = any(cells.key(dimension.name) == "frequency" for dimension in self.dimensions)
        return "exemplar frequency" if taken else "frequency"

    def table(self, stimuli: Stimuli) -> pd.DataFrame:
        columns: dict[str, object] = {"item": stimuli.names}
        for dimension, values in zip(self.dimensions, stimuli.values.T, strict=True):
            numeric = dimension.levels is None
            columns[dimension.name] = (
                values.copy() if numeric else [dimension.spell(value) or None for value in values]
            )
        return pd.DataFrame(columns | ({"image": stimuli.images} if stimuli.images else {}))


@lru_cache(8)
def was_trained(design: Design, items: Stimuli) -> NDArray[np.bool_]:
    """Which items are just like an exemplar."""
    learned = {values.tobytes() for values in design.exemplars.values}
    return np.array([values.tobytes() in learned for values in items.values])
