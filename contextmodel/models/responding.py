"""How any theory's memberships become responses: response scaling, and then guessing."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from contextmodel.models.parameters import Parameter, Values, each
from contextmodel.studies.design import Matrix, row_sums
from contextmodel.studies.errors import InputError


def with_guessing(memberships: Matrix, guess: Matrix) -> Matrix:
    """guess / K + (1 - guess) * P, for K categories. An A&B exemplar's larger total is kept."""
    return (1 - guess) * memberships + guess / memberships.shape[-1] * row_sums(memberships)


def with_scaling(memberships: Matrix, gamma: Matrix) -> Matrix:
    """Memberships to the power gamma, brought back to their old total, but to none above 1."""
    strength = (memberships / memberships.max(axis=-1, keepdims=True)) ** gamma
    return strength / np.maximum(row_sums(strength) / row_sums(memberships), 1)


_AT_RANDOM = "The share of responses that are made at random."
_DECISIVE = "The higher, the more decisive the choices."
GUESS = Parameter("guess", 0.05, usual=(0, 0.5), heading="Guessing", hint=_AT_RANDOM)
GAMMA = Parameter("gamma", 1.0, 1, 10, heading="Response scaling", hint=_DECISIVE)


@dataclass(frozen=True)
class ResponseRule:
    guessing: bool = False
    scaling: bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.guessing, bool) and isinstance(self.scaling, bool)):
            raise InputError("guessing and scaling are each true or false.")

    def __bool__(self) -> bool:
        return self.guessing or self.scaling

    def declared(self, own: list[Parameter]) -> list[Parameter]:
        """A theory's parameters with these. A gamma of its own is freed and bounded."""
        kept = [p for p in own if not (self.scaling and p.name == "gamma")]
        return kept + [GAMMA] * self.scaling + [GUESS] * self.guessing

    def besides(self, own: list[Parameter]) -> ResponseRule:
        """What is left to do after a theory with these parameters."""
        return replace(self, scaling=self.scaling and all(p.name != "gamma" for p in own))

    def apply(self, memberships: Matrix, values: Values) -> Matrix:
        if self.scaling:
            memberships = with_scaling(memberships, each(values["gamma"]))
        if self.guessing:
            memberships = with_guessing(memberships, each(values["guess"]))
        return memberships

    def pull_back(self, own: Matrix, values: Values, slope: Matrix) -> tuple[Matrix, Any]:
        """A gradient over the result, as one over the theory's `own` memberships and values."""
        by_value, scaled = {}, with_scaling(own, values["gamma"]) if self.scaling else own
        if self.guessing:
            by_value["guess"] = np.vdot(slope, with_guessing(scaled, np.ones(())) - scaled)
            slope = with_guessing(slope, values["guess"])  # the map is its own transpose
        if self.scaling:
            capped = scaled >= 1
            is_capped = capped.any(axis=1, keepdims=True)
            by_log, own = slope * scaled, np.maximum(own, 1e-300)
            total = row_sums(by_log)
            by_log -= total * np.where(is_capped, capped, scaled / row_sums(scaled))
            by_value["gamma"] = np.vdot(by_log, np.log(own))
            slope = values["gamma"] * by_log / own + np.where(is_capped, 0, total / row_sums(own))
        return slope, by_value
