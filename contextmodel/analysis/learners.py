"""Compare learners on curves: by the conditions left out of their fits, and by their order."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from contextmodel.analysis import contenders
from contextmodel.analysis.difficulty import Difficulty, shared_blocks
from contextmodel.analysis.problem import Given, Problem
from contextmodel.analysis.results import Result
from contextmodel.analysis.validation import Validation
from contextmodel.models.catalogue import KINDS, Rivals
from contextmodel.models.learning.alcove import ALCOVE
from contextmodel.studies.errors import StudyError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

BEST = "Which learner best predicts a condition that it was not fitted to?"
ORDER = "Which reproduce people’s order of difficulty?"


@dataclass(frozen=True, repr=False, eq=False)
class LearnerComparison(Result):
    """The learners, ranked by held-out error. The best may still be wrong."""

    problem: Problem
    validations: Mapping[str, Validation]
    measure, rules, fairness = "rmse", None, ""

    @cached_property
    def _studies(self) -> dict[str, Study]:
        return {name: model.study for name, model in self.problem.models.items()}

    @cached_property
    def _people(self) -> Difficulty:
        return Difficulty.of_people(self._studies)

    @cached_property
    def _orders(self) -> dict[str, Difficulty]:
        fits = {name: one.fit.problem for name, one in self.validations.items()}
        return {n: Difficulty.of_model(self._studies, fit.predictions()) for n, fit in fits.items()}

    @cached_property
    def table(self) -> pd.DataFrame:
        """The learners, best first, with their errors and their orders of difficulty."""
        rows: dict[str, dict[str, object]] = {
            name: {
                "held_out": one.held_out.rmse,
                "in_sample": one.in_sample.rmse,
                "sse": one.in_sample.sse,
                "free": one.fit.n_free,
                "order": self._orders[name].spelled(),
            }
            for name, one in self.validations.items()
        }
        table = pd.DataFrame.from_dict(rows, "index").rename_axis("model")
        return self.problem.marked(table.sort_values("held_out", kind="stable"))

    @cached_property
    def verdicts(self) -> dict[str, str]:
        """A sentence for each question."""
        return {BEST: self._best(), ORDER: self._order()}

    def _best(self) -> str:
        errors = self.table["held_out"]
        plain = next(iter(self.validations.values())).constant.rmse
        first, second = errors.index[:2]
        figures = f"an rmse of {errors[first]:.3g}, against {errors[second]:.3g} for {second}"
        baseline = f"the mean of the other conditions’ curves ({plain:.3g})"
        if errors[first] >= plain:
            return f"None beats {baseline}. The nearest is {first}, with {figures}."
        by_condition = zip(self._errors(first), self._errors(second), strict=True)
        ahead = sum(mine < theirs for mine, theirs in by_condition)
        return (
            f"{first}, with {figures}, which it beats in {ahead} of the {len(self._studies)} "
            f"conditions. It also beats {baseline}."
        )

    def _errors(self, name: str) -> list[float]:
        pairs = zip(self._studies.values(), self.validations[name].predicted, strict=True)
        return [study.kind.deviance(predicted, study.observed) for study, predicted in pairs]

    def _order(self) -> str:
        people = self._people
        whose = "The simulated participants’" if self.problem.simulated else "People’s"
        if not people.has_an_order:
            return "These curves show no clear order, so there is none to reproduce."
        missed = {name: people.missed_by(self._orders[name]) for name in self.table.index}
        right = [name for name, words in missed.items() if not words]
        wrong = [f"For {name}, {words}." for name, words in missed.items() if words]
        answer = f"{listing(right)}." if right else "None."
        return " ".join([answer, f"{whose} order is {people.spelled(with_ties=True)}.", *wrong])

    @property
    def notes(self) -> list[str]:
        """How to read the table."""
        models = (one.fit.problem.first for one in self.validations.values())
        variant = next(one.variant for one in models if isinstance(one, ALCOVE))
        return [
            "Ranked by rmse (the typical gap) on conditions left out of the fit; lower is better.",
            "Each order is from the fit to all conditions, easiest first. It must follow people’s "
            "only where theirs clearly differ.",
            f"ALCOVE is the variant of {variant}.",
            "Simulated responses say nothing about people." if self.problem.simulated else "",
        ]

    @property
    def summary(self) -> list[str]:
        return [
            *(f"{question} {answer}" for question, answer in self.verdicts.items()),
            *self.notes,
        ]


def entries(
    given: Given, posed: Problem, rivals: Rivals, terms: contenders.Terms
) -> dict[str, Problem]:
    """The built-in learners, the model passed and the rivals. Each has its own way of guessing."""
    if not shared_blocks({name: model.study for name, model in posed.models.items()}):
        raise StudyError("These curves have no block in common, so they cannot be compared.")
    terms, first = replace(terms, guessing=False, scaling=False), posed.first
    kinds = [kind for kind in KINDS.values() if kind.learns]
    built_in = {}
    for kind in kinds:
        # Unless ALCOVE is the model passed, it is the variant that was made for such curves.
        for_curves = kind is ALCOVE and type(first) is not ALCOVE
        like = ALCOVE(first.study, variant="1994") if for_curves else kind
        built_in[kind.title] = terms.entered(posed, like)
    taken = {*kinds, *[type(first)] * (not first.learns)}
    return built_in | contenders.others(given, posed, rivals, terms, taken)[0]
