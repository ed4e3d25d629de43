"""Compare theories on each participant's own responses, which pooling can hide."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
lazy from scipy.special import bdtrc

from contextmodel.analysis.evidence import CONSTANT, Evidence
from contextmodel.analysis.fitting import solve
from contextmodel.analysis.problem import Problem
from contextmodel.analysis.results import Result
from contextmodel.analysis.tasks import Progress, run_all
from contextmodel.analysis.verdicts import Duel
from contextmodel.studies.wording import counted

CHANCE, UNDECIDED = "no better than chance", "cannot tell"
_MOST_WRONG = 0.03  # how often one person's verdict may name the wrong theory


@dataclass(frozen=True, repr=False, eq=False)
class ByParticipant(Result):
    """`table` has each person's quasi-AIC under each model, and the verdict on the main question.

    `lead` is how far the exemplar model is ahead of the prototype model.
    """

    problem: Problem
    duel: Duel
    table: pd.DataFrame

    @property
    def counts(self) -> pd.Series:
        """How many people have each verdict."""
        verdicts = [*(side.answer for side in self.duel.sides), UNDECIDED, CHANCE]
        return self.table["verdict"].value_counts().reindex(verdicts, fill_value=0)

    @property
    def verdicts(self) -> dict[str, str]:
        """A sentence on the group."""
        counts = self.counts
        ahead, behind = sorted(self.duel.sides, key=lambda side: -counts[side.answer])
        more, fewer = counts[ahead.answer], counts[behind.answer]
        p = min(1.0, 2 * bdtrc(more - 1, more + fewer, 0.5))
        # In a large group, a few verdicts go one way by error alone.
        beyond_error = bdtrc(more - 1, len(self.table), _MOST_WRONG) < 0.05
        test = f"{more} against {fewer}; sign test, p {'< 0.001' if p < 0.001 else f'= {p:.2g}'}"
        whom = "simulated participants" if self.problem.simulated else "people"
        sentence = (
            f"{ahead.answer}: {ahead.subject} fits more of these {whom} better ({test})."
            if p < 0.05 and beyond_error
            else f"These participants cannot tell: too few clearly favour one theory ({test})."
        )
        return {self.duel.question: sentence}

    @property
    def summary(self) -> list[str]:
        counts, (first, second) = self.counts, self.duel.sides
        return [
            f"Of {counted(len(self.table), 'participant')}, {first.subject} clearly fits "
            f"{counts[first.answer]} better, and {second.subject} {counts[second.answer]}. For "
            f"{counts[UNDECIDED]} the responses cannot tell, and {counts[CHANCE]} did {CHANCE}.",
            *self.verdicts.values(),
            self.problem.provenance,
        ]


def compare_each(
    posed: Problem,
    entries: Mapping[str, Problem],
    duel: Duel,
    n_jobs: int | None,
    progress: Progress,
) -> ByParticipant:
    each = {name: entry.each_participant() for name, entry in entries.items()}
    people = [person for person, own in next(iter(each.values())).items() if own.models]
    tasks = [{name: problems[person] for name, problems in each.items()} for person in people]
    rows = run_all(partial(_one_person, duel), tasks, n_jobs, progress, "Comparing")
    table = pd.DataFrame(rows, pd.Index(people, name="participant"))
    return ByParticipant(posed, duel, posed.marked(table))


def _one_person(duel: Duel, entries: Mapping[str, Problem]) -> dict[str, Any]:
    fits = {name: solve(entry) for name, entry in entries.items()}
    between, winner = duel.evidence(fits), duel.winner(fits)
    verdict = winner.answer if winner else UNDECIDED if between.beats_a_constant else CHANCE
    scores = Evidence(fits).scores
    return {
        **{name: scores[name] for name in (*fits, CONSTANT)},
        "lead": between.lead(*between.fits),
        "verdict": verdict,
    }
