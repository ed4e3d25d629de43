"""Find the least loss, from several starts, with scipy's optimisers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, minimize

from contextmodel.analysis.losses import CORNERED
from contextmodel.analysis.objective import Objective
from contextmodel.analysis.space import Space
from contextmodel.analysis.tasks import Report
from contextmodel.models.scoring import UNDEFINED
from contextmodel.studies.design import Matrix

Starts = int | Sequence[Mapping[str, float]]

# A loss with corners is minimised with them rounded, less and less. Every start gets the
# first stages, and the best few get the rest.
_ROUGH, _FINE, _FINALISTS = (1e-2, 1e-3), (1e-4, 1e-5, 1e-6, 1e-7), 2
_OPTIONS = {"ftol": 1e-11, "gtol": 1e-7, "maxiter": 2000, "maxcor": 20, "maxls": 40}


@dataclass(frozen=True)
class Found:
    x: Matrix
    loss: float
    converged: bool


def starting_points(space: Space, first: Matrix, starts: Starts, seed: int) -> list[Matrix]:
    """`first` and seeded random points; or the settings that the user listed."""
    if not isinstance(starts, int | np.integer):
        vectors = [
            [model.values.updated(start).vector for model in space.models] for start in starts
        ]
        points = [space.encode(np.concatenate(vector)) for vector in vectors]
    else:
        random = np.random.default_rng(seed)
        points = [first, *(space.draw(random) for _ in range(starts - 1))][: max(starts, 0)]
    if not points:
        raise ValueError("starts must be 1 or more.")
    return points


def search(objective: Objective, starts: Sequence[Matrix], report: Report | None = None) -> Found:
    def descend(x: Matrix, stages: Sequence[float], done: int) -> Found:
        # Reporting at every step lets a long descent be cancelled.
        step = None if report is None else lambda _: report(done, len(starts))
        converged = True
        for softness in stages if len(x) else ():
            result = minimize(
                objective,
                x,
                args=(softness,),
                jac=True,
                method="L-BFGS-B",
                bounds=Bounds(objective.space.low, objective.space.high),
                options=_OPTIONS,
                callback=step,
            )
            # A line search that fails has run out of digits if it was all but level.
            free_slope = x_step(result.x, result.jac)
            level = softness > 0 or free_slope < 1e-4 * max(1.0, abs(result.fun))
            x, converged = result.x, result.status == 0 or (result.status == 2 and level)
        return Found(x, objective.exact(x), bool(converged))

    def x_step(x: Matrix, slope: Matrix) -> float:
        return np.abs(np.clip(x - slope, objective.space.low, objective.space.high) - x).max()

    cornered = objective.loss in CORNERED
    with np.errstate(all="ignore"):
        found = [descend(x, _ROUGH if cornered else (0.0,), n) for n, x in enumerate(starts)]
        found.sort(key=lambda one: one.loss)
        if cornered:
            found = [descend(one.x, _FINE, len(starts)) for one in found[:_FINALISTS]]
    best = min(found, key=lambda one: one.loss)
    if best.loss == np.inf:
        raise ValueError(f"The model cannot be fitted: {UNDEFINED}. Free or raise the values at 0.")
    return best
