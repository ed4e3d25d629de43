"""An item's designation: the single category in which its membership is highest."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from contextmodel.studies.design import Matrix

TIE = 1e-9


def leaders(memberships: Matrix) -> NDArray[np.bool_]:
    """Which categories lead for each item: several in a tie, and none where it is undefined."""
    return memberships >= memberships.max(axis=-1, keepdims=True) - TIE


def spell_leaders(leading: NDArray[np.bool_], categories: Sequence[str]) -> str:
    return " = ".join(compress(categories, leading)) or "undefined"
