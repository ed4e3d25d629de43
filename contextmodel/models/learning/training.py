"""Take many learners through a study's schedule: every condition and setting at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from contextmodel.models.learning.cohort import Cohort, Diverged
from contextmodel.models.parameters import Values
from contextmodel.studies.design import Design, Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.schedule import Schedule

MOST_TRIALS = END = 50_000  # a moment past the end of a training stands for its end
# A cohort's arrays hold about this many numbers. Larger ones fall out of the processor's cache.
_COHORT_NUMBERS = 40_000
_BY_LEARNER = ("clusters", "answering")


@dataclass(frozen=True)
class Effort:
    """Less than the whole, for a quick look. None stands for all."""

    learners: int | None = None
    blocks: int | None = None


WHOLE: Effort = Effort()


@dataclass(frozen=True)
class Moment:
    """The learners after some trials. The first two are means, and the rest are by learner."""

    memberships: Matrix  # test items by categories
    attention: Matrix | None = None
    clusters: Matrix | None = None  # how many each has
    answering: Matrix | None = None  # each distinct exemplar's cluster, if they are few


@dataclass(frozen=True)
class Training:
    """Where there are many settings, each array has them on its first axis."""

    errors: Matrix  # by block
    moments: dict[int, Moment]  # by the number of trials done

    @property
    def memberships(self) -> Matrix:
        """At the end."""
        return self.moments[END].memberships


def trials_of(model: Any) -> int:
    schedule = model.study.schedule
    return schedule.blocks * schedule.block_length(model.study.design)


def train(
    models: Sequence[Any],
    values: Sequence[Values] | None = None,
    effort: Effort = WHOLE,
    moments: Sequence[int] = (END,),
) -> list[Training]:
    """Each model is on one condition. One setting that diverges raises; one of many gives NaN."""
    values = values or [model.values for model in models]
    keys = [(one.vector.tobytes(), one.vector.shape, effort, *moments) for one in values]
    kept = [model._prepared.get("trainings", {}) for model in models]
    found = {number: kept[number][key] for number, key in enumerate(keys) if key in kept[number]}
    alike: dict[object, list[int]] = {}
    for number, model in enumerate(models):
        if number not in found:
            alike.setdefault(_kind_and_size(model), []).append(number)
    for numbers in alike.values():
        some, vectors = [models[n] for n in numbers], [values[n].vector for n in numbers]
        runs = _train_alike(some, vectors, effort, moments)
        for number, run in zip(numbers, runs, strict=True):
            if values[number].vector.ndim == 1 and np.isnan(run.errors).any():
                raise Diverged(models[number])
            found[number] = run
            if moments and values[number].vector.ndim == 1:  # the screen asks for these repeatedly
                last = [*kept[number].items()][-2:]
                models[number]._prepared["trainings"] = dict([*last, (keys[number], run)])
    return [found[number] for number in range(len(models))]


def _kind_and_size(model: Any) -> object:
    if (trials := trials_of(model)) > MOST_TRIALS:
        raise InputError(
            f"This schedule has {trials:,} trials, and the limit is {MOST_TRIALS:,}. "
            "Give it fewer blocks, or the exemplars lower frequencies."
        )
    items, theory = model.items, (type(model), repr(model.options), model.declaration.names)
    sizes = items.dimensions, items.categories, items.exemplars, items.levels.max()
    return *theory, *sizes, len(items.tested), trials, model.study.schedule.blocks


@lru_cache(64)
def orders(design: Design, schedule: Schedule, learners: int, seed: int) -> tuple[Matrix, Matrix]:
    """Trials by learners: the exemplar's row, and its category.

    More learners, or blocks, add to those of fewer, and conditions of one size get the same orders.
    """
    block = np.array(schedule.block(design), np.int32)
    each = np.random.default_rng(seed).spawn(schedule.blocks)
    draws = np.stack([random.random((learners, 2, len(block))) for random in each], axis=2)
    rows = block[draws[:, 0].argsort(axis=-1)].reshape(learners, -1)
    # An exemplar of A&B is called now the one and now the other.
    named = np.argsort(-design.labels, axis=1, kind="stable").astype(np.int32)
    which = draws[:, 1].reshape(learners, -1) * design.labels.sum(axis=1)[rows]
    return rows.T.copy(), named[rows, which.astype(int)].T.copy()


def _train_alike(
    models: list[Any], vectors: list[Matrix], effort: Effort, moments: Sequence[int]
) -> list[Training]:
    """A pupil is one condition at one setting. Its learners may be spread over several cohorts."""
    first, rows = models[0], [np.atleast_2d(vector) for vector in vectors]
    learners, blocks = effort.learners or first.learners, first.study.schedule.blocks
    effort = Effort(learners, min(effort.blocks or blocks, blocks))
    # Setting by setting, so that one which makes many clusters slows few cohorts.
    pupils = sorted((row, number) for number, own in enumerate(rows) for row in range(len(own)))
    each = first.items.exemplars * max(first.items.dimensions, first.items.categories)
    everyone, size = len(pupils) * learners, max(_COHORT_NUMBERS // each, 100)
    found: dict[Any, Matrix] = {}  # by moment and name, with the pupils on the last axis
    for some in np.array_split(np.arange(everyone), -(-everyone // size)):
        pupil, learner = np.divmod(some, learners)
        span = slice(pupil[0], pupil[-1] + 1)
        own = [models[number] for _, number in pupils[span]]
        settings = np.array([rows[number][row] for row, number in pupils[span]])
        cohort = Cohort(own, settings, pupil - pupil[0])
        with np.errstate(all="ignore"):
            seen = _run(cohort, _trials(own, pupil - pupil[0], learner, effort), moments)
        starts = np.flatnonzero(np.diff(pupil, prepend=-1))
        for key, array in seen.items():
            if key[1] not in _BY_LEARNER:
                total = found.setdefault(key, np.zeros((*array.shape[:-1], len(pupils))))
                total[..., span] += np.add.reduceat(array, starts, axis=-1) / learners
            elif len(pupils) == len(models):  # a search has no use for them
                shape = *array.shape[:-1], learners, len(pupils)
                found.setdefault(key, np.zeros(shape))[..., learner, pupil] = array
    owner = np.array([number for _, number in pupils])
    return [_of_one(found, owner == n, one.ndim > 1, moments) for n, one in enumerate(vectors)]


def _of_one(found: dict[Any, Matrix], its: Matrix, many: bool, moments: Sequence[int]) -> Training:
    parts: dict[int | None, dict[str, Matrix]] = {}
    for (moment, name), array in found.items():
        settings = np.moveaxis(array[..., its], -1, 0)
        parts.setdefault(moment, {})[name] = settings if many else settings[0]
    return Training(parts[None]["errors"], {one: Moment(**parts[one]) for one in moments})


def _trials(models: list[Any], whose: Matrix, learner: Matrix, effort: Effort) -> Matrix:
    """The items' numbers, and their categories: each by blocks, trials in a block, and learners."""
    study = models[0].study
    count = (effort.blocks or 0) * study.schedule.block_length(study.design)
    trials = np.empty((2, count, len(whose)), np.int32)
    for number, model in enumerate(models):
        rows, labels = orders(model.study.design, model.study.schedule, effort.learners, model.seed)
        its = slice(*np.searchsorted(whose, [number, number + 1]))
        wanted = slice(count), slice(learner[its][0], learner[its][-1] + 1)
        trials[..., its] = model.items.trained[rows[wanted]], labels[wanted]
    return trials.reshape(2, effort.blocks or 0, -1, len(whose))


def _run(cohort: Cohort, trials: Matrix, moments: Sequence[int]) -> dict[Any, Matrix]:
    """The errors in each block, and the moments, learner by learner."""
    categories, watched = np.arange(cohort.model.items.categories)[:, None], set(moments)
    errors, probes, done = [], {}, 0
    for shown, right in zip(*trials, strict=True):
        feedback = right[:, None] == categories
        probabilities = np.empty(feedback.shape)
        for step, numbers in enumerate(shown):
            if done in watched:
                probes[done] = cohort.probe()
            probabilities[step], done = cohort.meet(numbers, feedback[step]), done + 1
        cohort.check(probabilities)
        errors.append(1 - (probabilities * feedback).sum(axis=(0, 1)) / len(shown))
    probes |= {moment: cohort.probe() for moment in watched if moment >= done}
    seen: dict[Any, Matrix] = {(None, "errors"): np.clip(errors, 0, 1)}
    seen |= {(at, name): array for at, probe in probes.items() for name, array in probe.items()}
    diverged = cohort.has_diverged() | np.isnan(errors).any(axis=0)
    return {key: np.where(diverged, np.nan, array) for key, array in seen.items()}
