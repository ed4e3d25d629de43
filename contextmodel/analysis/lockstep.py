"""Damped Gauss-Newton steps for many small problems at once.

A small fit spends its time calling numpy, not computing. Taking every start, fold or resample
through each call together removes that cost. What does not converge here is left to scipy.
"""

import numpy as np
from numpy.typing import NDArray

from contextmodel.analysis.objective import Objective
from contextmodel.models.slopes import slopes
from contextmodel.studies.design import Matrix

_MOST_STEPS, _TOLERANCE, _LONGEST_STEP, _LIGHT_DAMPING = 200, 1e-10, 2.0, 1e-2
_ROUNDED_TOLERANCE = 1e-4  # of the softness: it is no use to be more exact than the loss is


def descend_together(
    objective: Objective, starts: Matrix, targets: Matrix, softness: float = 0
) -> tuple[Matrix, Matrix, NDArray[np.bool_]]:
    """For each row of `starts` and `targets`: the point reached, its loss, and if it converged.

    A target of NaN is a cell that the problem lacks.
    """
    low, high, identity = objective.space.low, objective.space.high, np.eye(starts.shape[1])
    x, loss = starts.copy(), np.full(len(starts), np.inf)
    slope, curvature = np.zeros_like(x), np.zeros((len(x), *identity.shape))
    damping, converged = np.full(len(x), _LIGHT_DAMPING), np.zeros(len(x), bool)
    rows, trial, promised = np.arange(len(x)), starts, np.ones(len(x))
    for _ in range(_MOST_STEPS):
        new_loss, new_slope, new_curvature = _expand(objective, trial, targets[rows], softness)
        better = (new_loss <= loss[rows]) & np.isfinite(new_curvature.sum(axis=(1, 2)))
        change = _change_of_damping(loss[rows] - new_loss, promised)
        damping[rows] = np.maximum(damping[rows] * np.where(better, change, 10), 1e-9)
        moved = rows[better]
        x[moved], loss[moved] = trial[better], new_loss[better]
        slope[moved], curvature[moved] = new_slope[better], new_curvature[better]

        here, downhill = x[rows], -slope[rows]
        loose = np.where(downhill > 0, here < high, here > low)
        system = curvature[rows] * (loose[:, :, None] & loose[:, None, :])
        diagonal = system.diagonal(axis1=1, axis2=2)
        extra = damping[rows, None] * (diagonal + 1e-4 * diagonal.max(axis=1)[:, None]) + 1e-12
        damped = system + identity * extra[:, None]
        step = np.linalg.solve(damped, (downhill * loose)[..., None])[..., 0]
        gain = (step * downhill).sum(axis=1)
        lightly_damped = gain * np.maximum(damping[rows] / _LIGHT_DAMPING, 1)
        done = lightly_damped < _TOLERANCE * np.maximum(loss[rows], 1)
        done |= gain < _ROUNDED_TOLERANCE * softness
        converged[rows[done]] = True
        if done.all():
            break
        reach = (np.abs(step) / np.maximum(np.abs(here), 1)).max(axis=1, keepdims=True)
        trial = (here + step / np.maximum(reach / _LONGEST_STEP, 1)).clip(low, high)[~done]
        rows = rows[~done]
        move = trial - x[rows]
        promised = -np.vecdot(move, slope[rows] + np.vecdot(curvature[rows], move[:, None]) / 2)
    return x, loss, converged


def _change_of_damping(gained: Matrix, promised: Matrix) -> Matrix:
    """Less after a step that kept its promise, and more after one that did not (Nielsen, 1999)."""
    kept = (gained / np.maximum(promised, 1e-300)).clip(0, 1)
    return np.maximum(1 - (2 * kept - 1) ** 3, 0.1)


def _expand(
    objective: Objective, x: Matrix, targets: Matrix, softness: float
) -> tuple[Matrix, Matrix, Matrix]:
    """The loss at each point, with its gradient and its Gauss-Newton Hessian."""
    here, jacobian = slopes(objective.predict, x, objective.space.high)
    if (absent := np.isnan(targets)).any():
        # A prediction of 1 for a target of 1 adds nothing to either loss.
        here, targets = np.where(absent, 1.0, here), np.where(absent, 1.0, targets)
        jacobian = np.where(absent[:, None], 0.0, jacobian)
    assert objective.loss.curvature
    softness *= objective.width
    loss, slope = objective.loss.of(here, targets, softness)
    weighted = jacobian * objective.loss.curvature(here, targets, softness)[:, None]
    gradient, hessian = jacobian @ slope[..., None], weighted @ jacobian.transpose(0, 2, 1)
    if softness:  # the largest gaps share one weight, so to move them all alike bends nothing
        hessian -= gradient * gradient.transpose(0, 2, 1) / softness
    return loss / objective.unit, gradient[..., 0] / objective.unit, hessian / objective.unit
