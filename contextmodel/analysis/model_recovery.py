"""Could a planned experiment tell some models apart?"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import pandas as pd

from contextmodel.analysis.contenders import Terms, on_studies_of
from contextmodel.analysis.evidence import Evidence
from contextmodel.analysis.fitting import Fit, solve
from contextmodel.analysis.individuals import UNDECIDED
from contextmodel.analysis.problem import Given, Problem
from contextmodel.analysis.results import Result
from contextmodel.analysis.simulation import Experiment, simulated
from contextmodel.analysis.tasks import Progress, run_all, task_random
from contextmodel.models.catalogue import Rivals, rival_names
from contextmodel.models.context import ContextModel
from contextmodel.models.gcm import GCM
from contextmodel.models.prototype import PrototypeModel
from contextmodel.studies.errors import InputError
from contextmodel.studies.wording import counted


@dataclass(frozen=True, repr=False, eq=False)
class ModelRecovery(Result):
    """`table` counts the runs: a row for each true model, and a column for each verdict."""

    table: pd.DataFrame
    size: Experiment

    @property
    def summary(self) -> list[str]:
        table, runs = self.table, int(self.table.to_numpy().sum())
        right = sum(table.at[name, name] for name in table.index)
        wrong = runs - right - table[UNDECIDED].sum()
        people = counted(self.size.participants, "participant")
        trials = counted(self.size.trials, "trial")
        return [
            f"In {runs:,} simulated experiments of {people} and {trials} for each item, the "
            f"verdict names the true model in {right / runs:.0%} and another in {wrong / runs:.0%}."
        ]


def recover_models(
    model: Given,
    rivals: Rivals = (),
    *,
    runs: int = 50,
    participants: int = 20,
    trials: int = 1,
    noise: float = 0.1,
    guessing: bool = True,
    scaling: bool = True,
    starts: int | None = None,
    seed: int | None = None,
    n_jobs: int | None = None,
    progress: Progress = True,
) -> ModelRecovery:
    """Simulate experiments from each model in turn, and count the verdicts, by `compare`'s rule.

    The answer holds for the values simulated from. A model or a fit is simulated at its own.
    A class is fitted first if there are responses, and is otherwise at its defaults.

    model, rivals: the models. By default the rival is the prototype model, or its exemplar model.
    runs: how many experiments from each.
    participants, trials, noise: the size of each, as `simulate` takes it.
    guessing, scaling, starts, seed, n_jobs, progress: as `compare` takes them.
    """
    posed, terms = Problem.of(model, starts=starts, seed=seed), Terms(guessing, scaling)
    first, size = posed.first, Experiment(participants, trials, noise)
    if runs < 1:
        raise InputError("runs must be 1 or more.")
    if first.study.has_curves:
        raise InputError(
            "These verdicts take responses to be independent, which a curve's blocks are not. "
            "Give compare the study that simulate makes, to see whether it finds the true learner."
        )
    exemplars = GCM if first.study.continuous else ContextModel
    given: dict[str, Given] = {first.title: model if isinstance(model, Fit) else first}
    usual = exemplars if isinstance(first, PrototypeModel) else PrototypeModel
    given |= rival_names(first, rivals or [usual], taken=given)
    truths, entries = {}, {}
    for name, one in given.items():
        is_fit = isinstance(one, Fit)
        entry = on_studies_of(posed, name, one) if is_fit else terms.entered(posed, one)
        entries[name] = replace(entry, asked_loss=None)
        if isinstance(one, type):
            plain = Terms(False, False).entered(posed, one)
            truths[name] = solve(plain.by_natural_loss()).problem if first.study.answers else plain
        else:
            truths[name] = posed if name == first.title else on_studies_of(posed, name, one)
    tasks = list(enumerate(name for name, _ in product(truths, range(runs))))
    work = partial(_one_run, truths, entries, size, posed.seed)
    verdicts = run_all(work, tasks, n_jobs, progress, "Recovering")
    rows = pd.Index(truths, name="simulated from")
    table = pd.DataFrame(0, rows, pd.Index([*truths, UNDECIDED], name="verdict"))
    for (_, truth), verdict in zip(tasks, verdicts, strict=True):
        table.loc[truth, verdict] += 1
    return ModelRecovery(table, size)


def _one_run(
    truths: Mapping[str, Problem],
    entries: Mapping[str, Problem],
    size: Experiment,
    seed: int,
    task: tuple[int, str],
) -> str:
    studies = simulated(truths[task[1]], size, int(task_random(seed, task[0]).integers(2**32)))
    fits = {n: solve(one.with_studies(studies).by_natural_loss()) for n, one in entries.items()}
    return Evidence(fits).winner or UNDECIDED
