"""Find the least loss, from several starts, with scipy's optimisers.

scipy is imported only once it is needed, so that visitors who never fit do not pay for it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
lazy from scipy.optimize import Bounds, differential_evolution, fmin_l_bfgs_b

from contextmodel.analysis.evolution import evolve
from contextmodel.analysis.lockstep import descend_together
from contextmodel.analysis.objective import UNDEFINED_LOSS, Objective
from contextmodel.analysis.problem import Starts
from contextmodel.analysis.space import Space
from contextmodel.analysis.tasks import Report, run_batches, silent
from contextmodel.models.one_thread import ONE_THREAD
from contextmodel.models.scoring import UNDEFINED
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.response_kind import Observed

# A loss with corners is minimised with them rounded, less and less. Half of the starts skip the
# roundest stage, which draws them all into one basin. Only the best few get the fine stages.
_ROUGH, _FINE, _FINALISTS = (1e-2, 1e-3), (1e-4, 1e-5, 1e-6, 1e-7), 3
_GENTLE = np.geomspace(1e-2, 1e-7, 11).tolist()  # Newton's steps need smaller changes of it
_GENERATIONS = 1000
_UNFITTABLE = f"The model cannot be fitted: {UNDEFINED}. Free or raise the values at 0."
_OPTIONS = {"factr": 1e6, "pgtol": 1e-7, "maxiter": 2000, "m": 20, "maxls": 40}


@dataclass(frozen=True)
class Found:
    x: Matrix
    loss: float
    converged: bool


def starting_points(space: Space, first: Matrix, starts: Starts, seed: int) -> list[Matrix]:
    """`first` and seeded random points; or the settings that the user listed."""
    if not isinstance(starts, int | np.integer):
        vectors = ([one.values.updated(start).vector for one in space.models] for start in starts)
        points = [space.encode(np.concatenate(vector)) for vector in vectors]
    else:
        random = np.random.default_rng(seed)
        points = [first, *(space.draw(random) for _ in range(starts - 1))][: max(starts, 0)]
    if not points:
        raise InputError("starts must be 1 or more.")
    return points


def search(objective: Objective, starts: Sequence[Matrix], report: Report = silent) -> Found:
    """The best point that descents from these starts reach."""
    import_module("scipy.optimize")  # before ONE_THREAD, which must find its BLAS
    # Until it has seen one large block freed, glibc gives each step's arrays back to the system,
    # and fetching them again triples the time of a large fit.
    np.empty(2_000_000)
    total, smooth, found = len(starts), not objective.loss.has_corners, []

    def descend(x: Matrix, stages: Sequence[float], done: int) -> Found:
        return _descend(objective, x, stages, partial(report, done, total))

    with ONE_THREAD, np.errstate(all="ignore"):
        if objective.space.learns and len(objective.space.low):
            x, loss, converged = evolve(objective, objective.target[None], starts, report)
            return Found(x[0], loss[0], bool(converged[0]))
        if not objective.space.smooth:
            return _search_everywhere(objective, starts, report)
        # With many free values, scipy's steps can stall in a narrow valley.
        if smooth and (total > 1 or objective.space.freedom > 10) and objective.problems_at_once():
            targets = np.tile(objective.target, (total, 1))
            x, loss, converged = descend_together(objective, np.array(starts), targets)
            found = [Found(x[n], loss[n], True) for n in np.flatnonzero(converged)]
            starts = list(x[~converged])
        for number, start in enumerate(starts):
            found.append(descend(start, (0.0,) if smooth else _ROUGH[number % 2 :], number))
        found.sort(key=lambda one: one.loss)
        if not smooth:
            found = [descend(one.x, _FINE, total) for one in found[:_FINALISTS]]
    best = min(found, key=lambda one: one.loss)
    if best.loss == np.inf:
        raise InputError(_UNFITTABLE)
    return best


def _search_everywhere(objective: Objective, starts: Sequence[Matrix], report: Report) -> Found:
    """Where predictions jump, the ground is level between the jumps and slopes lead nowhere."""
    space, random = objective.space, np.random.default_rng(0)
    points = np.array([*starts, *(space.draw(random) for _ in range(20 * len(space.low)))])
    reach = 2 * np.ptp(points, axis=0)
    low = np.maximum(space.low, points.min(axis=0) - reach)
    high = np.minimum(space.high, points.max(axis=0) + reach)
    result = differential_evolution(
        lambda x: min(objective.exact(x), UNDEFINED_LOSS),
        Bounds(low, high),
        strategy="rand1bin",
        init=points,
        maxiter=_GENERATIONS,
        tol=1e-6,
        atol=1e-10,
        polish=False,
        seed=random,
        callback=lambda intermediate_result: report(intermediate_result.nit, _GENERATIONS),
    )
    if result.fun >= UNDEFINED_LOSS:
        raise InputError(_UNFITTABLE)
    return Found(result.x, result.fun, bool(result.success))


def search_each(
    objective: Objective,
    responses: Callable[[Any], Sequence[Observed]],
    tasks: Sequence[Any],
    starts: Sequence[Matrix],
    n_jobs: int | None,
    report: Report,
) -> list[Matrix]:
    """The best point for each task's `responses`: a resample, or a subset, of the objective's."""
    if not (objective.space.learns and len(objective.space.low)):
        work = partial(_search_batch, objective, responses, starts)
        return run_batches(work, tasks, objective.problems_at_once(len(starts)), n_jobs, report)
    targets = np.array([objective.target_of(responses(task)) for task in tasks])
    with ONE_THREAD, np.errstate(all="ignore"):
        return list(evolve(objective, targets, starts, report)[0])


def _search_batch(
    objective: Objective,
    responses: Callable[[Any], Sequence[Observed]],
    starts: Sequence[Matrix],
    tasks: Sequence[Any],
) -> list[Matrix]:
    parts = list(map(responses, tasks))

    def alone(part: Sequence[Observed], points: Sequence[Matrix]) -> Matrix:
        return search(Objective(objective.space, part, objective.loss_name), points).x

    if not objective.problems_at_once():
        return [alone(part, starts) for part in parts]
    targets = np.repeat([objective.target_of(part) for part in parts], len(starts), 0)
    with ONE_THREAD, np.errstate(all="ignore"):
        outcome = _all_together(objective, np.tile(starts, (len(parts), 1)), targets, len(starts))
    x, loss, converged = (one.reshape(len(parts), len(starts), *one.shape[1:]) for one in outcome)
    done, bests = converged & (loss < np.inf), enumerate(loss.argmin(axis=1))
    return [x[n, best] if done[n, best] else alone(parts[n], list(x[n])) for n, best in bests]


def _all_together(
    objective: Objective, x: Matrix, targets: Matrix, starts: int
) -> tuple[Matrix, ...]:
    if not objective.loss.has_corners:
        return descend_together(objective, x, targets)
    even = np.arange(len(x)) % starts % 2 == 0
    x[even] = descend_together(objective, x[even], targets[even], _GENTLE[0])[0]
    for softness in _GENTLE[1:]:
        x, loss, converged = descend_together(objective, x, targets, softness)
    return x, loss, converged


def _descend(
    objective: Objective, x: Matrix, stages: Sequence[float], on_step: Callable[[], None]
) -> Found:
    def step(point: Matrix, softness: float) -> tuple[float, Matrix]:
        on_step()  # which lets a long descent be cancelled
        return objective(point, softness)

    low, high, converged = objective.space.low, objective.space.high, True
    bounds = list(zip(low.tolist(), high.tolist(), strict=True))
    for softness in stages if len(x) else ():
        # `minimize` would add a fifth to a small fit.
        x, loss, end = fmin_l_bfgs_b(step, x, args=(softness,), bounds=bounds, **_OPTIONS)
        converged = end["warnflag"] == 0
        if end["warnflag"] == 2:
            # A line search that fails has only run out of digits, if the ground was all but level.
            steepness = np.abs(np.clip(x - end["grad"], low, high) - x).max()
            converged = bool(softness > 0 or steepness < 1e-4 * max(1.0, abs(loss)))
    exact = len(x) and not softness and loss < UNDEFINED_LOSS
    return Found(x, loss if exact else objective.exact(x), converged)
