"""Bootstrap intervals for fitted parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
lazy from scipy.special import ndtri, stdtrit

from contextmodel.analysis.fitting import Fit, solved
from contextmodel.analysis.problem import Given, Problem, Starts
from contextmodel.analysis.results import Result
from contextmodel.analysis.search import search_each, starting_points
from contextmodel.analysis.space import Names
from contextmodel.analysis.tasks import Progress, reporting, task_random
from contextmodel.studies.errors import InputError, StudyError
from contextmodel.studies.losses import LOSSES
from contextmodel.studies.response_kind import Observed
from contextmodel.studies.study import Study

# Below these, 95% intervals were found to cover less than 90%. See benchmarks/intervals.py.
FEWEST_PEOPLE, FEWEST_CHOICES = 8, 20
_UNTRUSTED = "intervals would miss the true values more often than they claim, so there are none."


@dataclass(frozen=True, repr=False, eq=False)
class Bootstrap(Result):
    """Intervals for the fitted values. They show sampling noise, not whether the model is right."""

    fit: Fit
    samples: pd.DataFrame  # the free parameters, fitted to each resample
    over: str  # "participants" or "counts"
    level: float
    people: int  # on how many the intervals rest; 0 for counts

    @property
    def table(self) -> pd.DataFrame:
        """Each free parameter's value, and the two ends of its interval."""
        value, upper = self.fit.values[self.samples.columns], (1 + self.level) / 2
        # Percentiles alone fall short, most of all near a bound. Each side takes the wider of that
        # and the normal interval, and is stretched as Student's t is, since people are few.
        normal, n = ndtri(upper) * self.samples.std(), self.people
        stretch = np.sqrt(n / (n - 1)) * stdtrit(n - 1, upper) / ndtri(upper) if n else 1
        below = stretch * np.maximum(value - self.samples.quantile(1 - upper), normal)
        above = stretch * np.maximum(self.samples.quantile(upper) - value, normal)
        problem = self.fit.problem
        declared = dict(problem.space.free_parameters)
        free = [declared[place] for place in problem.free_places.values()]
        ends = [p.low for p in free], [p.high for p in free]
        table = value.to_frame().assign(low=(value - below).clip(*ends))
        table["high"] = (value + above).clip(*ends)
        return self.fit.problem.marked(table.rename_axis("parameter"))

    @property
    def summary(self) -> list[str]:
        return [
            f"{self.level:.0%} intervals from {len(self.samples):,} resamples of the {self.over}, "
            f"each fitted by the {LOSSES[self.fit.loss].words}.",
            *self.fit.doubts,
            self.fit.problem.provenance,
        ]


class Resampler:
    """Draws people again, from among those in the same conditions; or else each item's choices."""

    def __init__(self, studies: Sequence[Study]) -> None:
        self._studies = studies
        conditions: dict[str, list[int]] = {}
        for number, study in enumerate(studies):
            for name in study.participants:
                conditions.setdefault(name, []).append(number)
        places = {name: place for place, name in enumerate(conditions)}
        self.people = len(places) if all(len(study.participants) for study in studies) else 0
        self._places = [[places[name] for name in study.participants] for study in studies]
        groups: dict[tuple[int, ...], list[int]] = {}
        for name, where in conditions.items():
            groups.setdefault(tuple(where), []).append(places[name])
        # Groups too small to vary, as where each person has a training set, are drawn from as one.
        too_small = min(map(len, groups.values()), default=0) < 3
        self._groups = [list(places.values())] if too_small else list(groups.values())

    def resting_on(self, all_share: bool) -> int:
        """How many people an interval rests on; 0 for counts. Raises if they are too few."""
        if self.people < 2:
            self.draw(0, 0)  # raises if there is nothing to resample
            counts = (study.observed.counts for study in self._studies)
            choices = np.concatenate([one.sum(axis=1) for one in counts if one is not None])
            if (usual := np.median(choices[choices > 0])) < FEWEST_CHOICES:
                few = f"With {usual:g} choices for each item"
                raise StudyError(f"{few}, {_UNTRUSTED} They need {FEWEST_CHOICES}.")
            return 0
        fewest = min(len(study.participants) for study in self._studies)
        given, lost = (self.people, len(self._groups) - 1) if all_share else (fewest, 0)
        if (people := given - lost) < FEWEST_PEOPLE:
            few = f"With only {given} participants{' in a condition' * (not all_share)}"
            raise StudyError(f"{few}, {_UNTRUSTED} They need {FEWEST_PEOPLE + lost}.")
        return people

    def draw(self, seed: int, number: int) -> list[Observed]:
        random = task_random(seed, number)
        if self.people < 2:
            return [study.kind.resample(study.observed, random) for study in self._studies]
        drawn = [np.array(one)[random.integers(len(one), size=len(one))] for one in self._groups]
        times = np.bincount(np.concatenate(drawn), minlength=self.people) * 1.0
        pairs = zip(self._studies, self._places, strict=True)
        return [study.answered[0].pool(times[own]) for study, own in pairs]


def bootstrap(
    model: Given,
    *,
    samples: int = 200,
    level: float = 0.95,
    loss: str | None = None,
    free: Names | None = None,
    shared: Names | None = None,
    starts: Starts = 1,
    seed: int | None = None,
    n_jobs: int | None = None,
    progress: Progress = True,
) -> Bootstrap:
    """Refit to resampled participants where there are several, else to resampled counts.

    It needs 8 participants, or 20 choices for each item: with fewer, intervals are too narrow.

    samples: how many resamples.
    level: the share of the time that an interval should hold the true value.
    starts: each refit starts from the best fit to all the data; above 1 adds random starts.
    model, loss, free, shared, seed, n_jobs, progress: as `fit` takes them.
    """
    problem = Problem.of(model, loss, free=free, shared=shared, seed=seed)
    resampler = Resampler(problem.studies)
    people = resampler.resting_on(problem.space.all_shared)
    if samples < 2 or not 0 < level < 1:
        raise InputError("samples must be 2 or more, and level between 0 and 1.")
    whole = solved(model, problem, progress)
    if not whole.free:
        raise StudyError("No parameter is free, so there is no interval to find. Free one.")
    problem, space = whole.problem, whole.problem.space
    points = starting_points(space, space.encode(space.held), starts, problem.seed)
    with reporting(progress, "Bootstrapping") as report:
        draw = partial(resampler.draw, problem.seed)
        found = search_each(problem.objective, draw, range(samples), points, n_jobs, report)
    vectors = space.decode(np.array(found))
    table = pd.DataFrame({label: vectors[:, at] for label, at in problem.free_places.items()})
    return Bootstrap(whole, table, "participants" if people else "counts", level, people)
