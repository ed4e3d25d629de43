"""Find the least loss, from several starts, with scipy's optimisers.

scipy is imported only once it is needed, so that visitors who never fit do not pay for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from contextmodel.analysis.lockstep import descend_together
from contextmodel.analysis.objective import UNDEFINED_LOSS, Objective
from contextmodel.analysis.problem import Starts
from contextmodel.analysis.space import Space
from contextmodel.analysis.tasks import Report
from contextmodel.models.one_thread import ONE_THREAD
from contextmodel.models.scoring import UNDEFINED
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.response_kind import Observed

# A loss with corners is minimised with them rounded, less and less. Half of the starts skip the
# roundest stage, which draws them all into one basin. Only the best few get the fine stages.
_ROUGH, _FINE, _FINALISTS = (1e-2, 1e-3), (1e-4, 1e-5, 1e-6, 1e-7), 3
_GENERATIONS = 1000
_UNFITTABLE = f"The model cannot be fitted: {UNDEFINED}. Free or raise the values at 0."
_OPTIONS = {"ftol": 2e-10, "gtol": 1e-7, "maxiter": 2000, "maxcor": 20, "maxls": 40}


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
        raise InputError("starts must be 1 or more.")
    return points


def search(objective: Objective, starts: Sequence[Matrix], report: Report | None = None) -> Found:
    """The best point that descents from these starts reach."""
    import_module("scipy.optimize")  # before ONE_THREAD, which must find its BLAS
    # Until it has seen one large block freed, glibc gives each step's arrays back to the system,
    # and fetching them again triples the time of a large fit.
    np.empty(2_000_000)
    total, smooth = len(starts), objective.loss.curvature is not None

    def descend(x: Matrix, stages: Sequence[float], done: int) -> Found:
        # Reporting at every step lets a long descent be cancelled.
        return _descend(objective, x, stages, (lambda _: report(done, total)) if report else None)

    with ONE_THREAD, np.errstate(all="ignore"):
        if not objective.space.smooth:
            return _search_everywhere(objective, starts, report)
        if objective.problems_at_once() and total > 1:
            targets = np.tile(objective.target, (total, 1))
            x, loss, converged = descend_together(objective, np.array(starts), targets)
            starts = list(x[~converged | (np.arange(total) == loss.argmin())])
        found = [descend(x, (0.0,) if smooth else _ROUGH[n % 2 :], n) for n, x in enumerate(starts)]
        found.sort(key=lambda one: one.loss)
        if not smooth:
            found = [descend(one.x, _FINE, total) for one in found[:_FINALISTS]]
    best = min(found, key=lambda one: one.loss)
    if best.loss == np.inf:
        raise InputError(_UNFITTABLE)
    return best


def _search_everywhere(
    objective: Objective, starts: Sequence[Matrix], report: Report | None
) -> Found:
    """Where predictions jump, the ground is level between the jumps and slopes lead nowhere."""
    from scipy.optimize import Bounds, differential_evolution

    space, random = objective.space, np.random.default_rng(0)
    points = np.array([*starts, *(space.draw(random) for _ in range(20 * len(space.low)))])
    reach = 2 * np.ptp(points, axis=0)
    low, high = (
        np.maximum(space.low, points.min(axis=0) - reach),
        np.minimum(space.high, points.max(axis=0) + reach),
    )

    def on_generation(intermediate_result: Any) -> None:
        if report:
            report(intermediate_result.nit, _GENERATIONS)

    result = differential_evolution(
        lambda x: min(objective.exact(x), UNDEFINED_LOSS),
        Bounds(low, high),
        strategy="rand1bin",
        init=points,
        maxiter=_GENERATIONS,
        tol=1e-6,
        atol=1e-10,
        polish=False,
        rng=random,
        callback=on_generation,
    )
    if result.fun >= UNDEFINED_LOSS:
        raise InputError(_UNFITTABLE)
    return Found(result.x, result.fun, bool(result.success))


def search_each(
    objective: Objective, parts: Sequence[Sequence[Observed]], starts: Sequence[Matrix]
) -> list[Matrix]:
    """The best point for each of several resamples or subsets of the objective's responses."""

    def alone(part: Sequence[Observed], points: Sequence[Matrix]) -> Matrix:
        return search(Objective(objective.space, part, objective.loss_name), points).x

    if not objective.problems_at_once():
        return [alone(part, starts) for part in parts]
    targets = np.repeat([objective.target_of(part) for part in parts], len(starts), 0)
    with ONE_THREAD, np.errstate(all="ignore"):
        outcome = descend_together(objective, np.tile(starts, (len(parts), 1)), targets)
    x, loss, converged = (one.reshape(len(parts), len(starts), *one.shape[1:]) for one in outcome)
    return [
        x[n, best] if converged[n, best] and loss[n, best] < np.inf else alone(parts[n], list(x[n]))
        for n, best in enumerate(loss.argmin(axis=1))
    ]


def _descend(objective: Objective, x: Matrix, stages: Sequence[float], on_step: Any) -> Found:
    from scipy.optimize import Bounds, minimize

    low, high, converged = objective.space.low, objective.space.high, True
    for softness in stages if len(x) else ():
        result = minimize(
            objective,
            x,
            args=(softness,),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(low, high),
            options=_OPTIONS,
            callback=on_step,
        )
        x = result.x
        # A line search that fails has only run out of digits, if the ground was all but level.
        steepness = np.abs(np.clip(x - result.jac, low, high) - x).max()
        level = softness > 0 or steepness < 1e-4 * max(1.0, abs(result.fun))
        converged = bool(result.status == 0 or (result.status == 2 and level))
    exact = len(x) and not softness and result.fun < UNDEFINED_LOSS
    return Found(x, result.fun if exact else objective.exact(x), converged)
