"""The search for a learner's values, whose loss has jumps and poor local minima, and no gradient.

Running a learner is dear, and running many settings at once is cheaper. So settings are bred in
generations, and judged at first with few learners. What a setting predicts owes nothing to the
responses, so every fold and resample chooses from all the settings that any of them has tried.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from contextmodel.analysis.objective import Objective
from contextmodel.analysis.tasks import Report
from contextmodel.models.learning.training import Effort
from contextmodel.studies.design import Matrix


@dataclass(frozen=True)
class Stage:
    """The last two are for each free value."""

    learners: int | None  # None for all
    generations: int
    parents: int
    children: int


_STAGES = Stage(4, 12, 10, 14), Stage(16, 6, 4, 5), Stage(None, 12, 2, 1)
# To have gained no more than this share of the loss in three generations, with and without jumps.
_SETTLED_ROUGH, _SETTLED = 2e-2, 2e-3
# A setting that is this many times worse than its best fellows in the first blocks is dropped.
_GLANCE, _HOPELESS = Effort(learners=2, blocks=4), 3
_PROBE, _ALIKE, _LONGEST_STEP = 0.002, 0.06, 0.15
_FEW = 8  # targets; more fill the ground between them with settings of their own


class Tried:
    """Settings and their predictions. Each is kept as the roots of its coordinates, which gives
    more room to a rate's small values.
    """

    def __init__(self, objective: Objective, targets: Matrix, effort: Effort) -> None:
        self._objective, self._targets, self._effort = objective, targets, effort
        self._dampings = (1e-7, 1e-5, 1e-4, 1e-3) if len(targets) <= _FEW else (1e-5,)
        self.roots = np.empty((0, len(objective.space.low)))
        self._predicted, self.losses = np.empty((0, targets.shape[1])), np.empty((len(targets), 0))

    def add(self, roots: Matrix) -> None:
        predicted = self._objective.predict(_square(roots), self._effort)
        self.roots = np.vstack([self.roots, roots])
        self._predicted = np.vstack([self._predicted, predicted])
        self.losses = np.hstack([self.losses, self._objective.losses(predicted, self._targets)])

    def hopeful(self, roots: Matrix) -> Matrix:
        """A learner that gets nowhere may make a cluster on every trial, which is very slow."""
        space = self._objective.space
        roots = np.unique(roots.clip(_root(space.low), _root(space.high)), axis=0)
        if not all(one.kind.of_training for one in self._objective.observed):
            return roots
        early = self._objective.predict(_square(roots), _GLANCE)
        early = self._objective.losses(early, self._targets)
        good = np.sort(early, axis=1)[:, len(roots) // 10, None]
        worse = (early / np.maximum(good, 1e-12)).min(axis=0)
        return roots[np.argsort(worse)[: np.sum(~(worse > _HOPELESS))]]  # the slow ones together

    def best(self, number: int) -> Matrix:
        """For each target, the places of its best settings."""
        return np.argsort(self.losses, axis=1)[:, :number]

    def survivors(self, number: int) -> Matrix:
        """Each target's best, no two much alike: with more learners, another valley may win."""
        kept: set[int] = set()
        for order in self.best(20 * number):
            own: list[int] = []
            for place in order:
                if (np.linalg.norm(self.roots[own] - self.roots[place], axis=1) > _ALIKE).all():
                    own.append(place)
            kept.update(own[:number])
        return self.roots[sorted(kept)]

    def children(self, parents: int, number: int, random: np.random.Generator) -> Matrix:
        """Each is one of a target's best, moved by the difference between two others."""
        elite, targets = self.roots[self.best(parents)], len(self._targets)
        whose = np.resize(random.permutation(targets), max(number, targets // 3))
        first = (random.random(len(whose)) ** 2 * elite.shape[1]).astype(int)
        second, third = random.integers(elite.shape[1], size=(2, len(whose)))
        stride = random.uniform(0.3, 1, (len(whose), elite.shape[2]))
        bred = elite[whose, first] + stride * (elite[whose, second] - elite[whose, third])
        aimed = (self._aimed(target, self._dampings) for target in np.unique(whose).tolist())
        return np.vstack([bred, *aimed])

    def probes(self) -> Matrix:
        """Beside each best setting, one step along each coordinate, to steady the next aim."""
        bests = self.roots[np.unique(self.best(1))]
        steps = np.where(bests + _PROBE > _root(self._objective.space.high), -_PROBE, _PROBE)
        return np.vstack([best + np.diag(step) for best, step in zip(bests, steps, strict=True)])

    def _aimed(self, target: int, dampings: Sequence[float]) -> Matrix:
        """Gauss-Newton steps from the best setting, on a plane through its nearest neighbours."""
        best, has = self.losses[target].argmin(), ~np.isnan(self._targets[target])
        away = self.roots - self.roots[best]
        apart = np.linalg.norm(away, axis=1)
        usable = np.flatnonzero((apart > 1e-9) & np.isfinite(self.losses[target]))
        if not len(near := usable[np.argsort(apart[usable])[: 3 * away.shape[1]]]):
            return self.roots[best]
        here, wanted = self._predicted[best, has], self._targets[target, has]
        weights = np.maximum(apart[near, None], _PROBE) ** -2
        rises = self._predicted[near][:, has] - here
        plane = np.linalg.lstsq(away[near] * weights, rises * weights, rcond=1e-4)[0]
        loss, floored = self._objective.loss, np.maximum(here, 1e-4)
        slope, bend = here - wanted, np.ones(1)  # a loss with corners is aimed at as squares are
        if self._objective.loss_name == "nll" and loss.curvature:
            slope, bend = loss.of(floored, wanted)[1], loss.curvature(floored, wanted, 0)
        system = (plane * bend) @ plane.T
        extra = np.eye(len(system)) * (np.trace(system) + 1e-12)
        steps = np.array([np.linalg.solve(system + d * extra, plane @ slope) for d in dampings])
        lengths = np.linalg.norm(steps, axis=1, keepdims=True)
        return self.roots[best] - steps / np.maximum(lengths / _LONGEST_STEP, 1)


def evolve(
    objective: Objective, targets: Matrix, starts: Sequence[Matrix], report: Report
) -> tuple[Matrix, Matrix, Matrix]:
    """For each row of `targets`: the best point, its loss, and whether the search had settled."""
    space, given = objective.space, _root(np.array(starts))
    size, models = len(space.low), list[Any](space.models)
    everyone = min(model.learners for model in models if model.learns)
    random = np.random.default_rng(np.frombuffer(given.tobytes(), np.uint32))
    roots = np.array([space.draw(random) for _ in range(8 * size * len(starts))])
    least_gain = _SETTLED if space.smooth else _SETTLED_ROUGH
    done, total = 0, sum(stage.generations for stage in _STAGES)
    for stage in _STAGES:
        tried = Tried(objective, targets, Effort(stage.learners and min(stage.learners, everyone)))
        # A fit never ends worse than it began.
        tried.add(np.vstack([tried.hopeful(np.vstack([roots, given])), given[:1]]))
        history = [tried.losses.min(axis=1)]
        for generation in range(stage.generations):
            report(done + generation, total)
            if len(targets) <= _FEW and stage is not _STAGES[0]:
                tried.add(tried.probes())
            tried.add(
                tried.hopeful(tried.children(stage.parents * size, stage.children * size, random))
            )
            history.append(tried.losses.min(axis=1))
            settled = history[max(generation - 2, 0)] - history[-1] <= least_gain * history[-1]
            if generation > 2 and settled.all() and (space.smooth or stage is _STAGES[-1]):
                break
        done += stage.generations
        roots = tried.survivors(max(stage.parents * size // len(targets), 1))
    best = _square(tried.roots[tried.best(1)[:, 0]])
    return best.clip(space.low, space.high), history[-1], settled


def _root(x: Matrix) -> Matrix:
    return np.sign(x) * np.sqrt(np.abs(x))


def _square(root: Matrix) -> Matrix:
    return root * np.abs(root)
