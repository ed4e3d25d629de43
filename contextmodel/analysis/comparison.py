"""Compare models: a verdict from their fits, and a ranking by how they predict held-out items."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from contextmodel.analysis import contenders, learners
from contextmodel.analysis.evidence import CONSTANT, Evidence
from contextmodel.analysis.fitting import INDEPENDENCE, Fit, solve
from contextmodel.analysis.individuals import compare_each
from contextmodel.analysis.nesting import fits_table
from contextmodel.analysis.problem import Given, Problem
from contextmodel.analysis.results import Result
from contextmodel.analysis.space import Names
from contextmodel.analysis.tasks import Progress, reporting
from contextmodel.analysis.validation import Validation, cross_validate
from contextmodel.analysis.verdicts import THEORIES, WEIGHTS, Duel, against_the_best, duels
from contextmodel.models.catalogue import KINDS, Rivals, option_defaults
from contextmodel.models.conjunctions import RULES
from contextmodel.models.gcm import GCM
from contextmodel.models.saving import build_model
from contextmodel.studies.errors import InputError, StudyError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

_MEANINGS = {"rmse": "the typical gap", "nll": "how surprising the choices are"}


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """Verdicts, and the models ranked by pooled held-out error. The best may still be wrong."""

    problem: Problem
    terms: contenders.Terms
    validations: Mapping[str, Validation]
    rule_validations: Mapping[str, Validation]  # of one model, under each conjunction rule
    _duels: list[Duel]
    _judged: Mapping[str, Fit]  # each by the most natural loss, which the verdicts need
    _given: list[str]  # the entries that are the user's own fits

    @property
    def measure(self) -> str:
        """The error that ranks them: "nll" for counts, and otherwise "rmse"."""
        return next(iter(self.validations.values())).measure

    @property
    def table(self) -> pd.DataFrame:
        """The models, best first, with their errors and how many values they fit."""
        return self._ranked(self.validations, "model")

    @property
    def rules(self) -> pd.DataFrame | None:
        """The same for the conjunction rules, if conjunctions were rated."""
        return self._ranked(self.rule_validations, "rule") if self.rule_validations else None

    @cached_property
    def fits(self) -> pd.DataFrame:
        """Each model's values, which were held, its scores, and a test if it is nested in another.

        If any fits were given, it has just those. The test assumes independent responses.
        """
        names = self._given or self.validations
        return fits_table({name: self.validations[name].fit for name in names})

    def _ranked(self, validations: Mapping[str, Validation], what: str) -> pd.DataFrame:
        rows = {
            name: {
                "held_out": getattr(result.held_out, self.measure),
                "in_sample": getattr(result.in_sample, self.measure),
                "free": result.fit.n_free,
                **({"aic": result.fit.aic, "bic": result.fit.bic} if self._likely else {}),
            }
            for name, result in validations.items()
        }
        rows[CONSTANT] = {
            "held_out": getattr(next(iter(validations.values())).constant, self.measure),
            "free": sum(study.kind.constant(study.observed)[1] for study in self.problem.studies),
        }
        table = pd.DataFrame.from_dict(rows, "index").rename_axis(what)
        return self.problem.marked(table.sort_values("held_out", kind="stable"))

    @property
    def _likely(self) -> bool:
        return any(one.fit.loss == "nll" for one in self.validations.values())

    @cached_property
    def verdicts(self) -> dict[str, str]:
        """A sentence for each question that the models compared can be asked."""
        verdicts = {duel.question: duel.sentence(self._judged) for duel in self._duels}
        if WEIGHTS in verdicts or self.problem.studies[0].continuous:
            return verdicts
        none = "There are none to test: no feature here goes with one category often enough."
        return {WEIGHTS: none, **verdicts}

    @property
    def fairness(self) -> str:
        """What each theory was allowed, to be said beside the verdicts."""
        gamma = (
            "exemplar models get a response scaling gamma from 1 to 10, whose work the prototype "
            "model's c does"
        )
        allowed = ["each theory may guess"] * self.terms.guessing + [gamma] * self.terms.scaling
        fair = f"To be fair to both, {', and '.join(allowed)}." if allowed else ""
        if self.problem.studies[0].continuous:
            gcm: Any = self._judged[GCM.title].problem.first
            fair += f" Both have {gcm.distance} distance and {gcm.decay} decay."
        return fair.strip()

    @property
    def notes(self) -> list[str]:
        """How to read the table."""
        no_distances = (
            "Each dimension is nominal or has only two values, so the generalized context model "
            "is left out and the prototype's bias is equal."
        )
        return [
            f"Ranked by {self.measure} ({_MEANINGS[self.measure]}) on items left out of the fit; "
            "lower is better. The verdicts go by the fits to all items, which tell more.",
            "Parameters that are not fitted are at each model's declared defaults.",
            self.problem.sharing,
            "" if self.problem.studies[0].continuous else no_distances,
            INDEPENDENCE if self._likely else "",
            "Simulated responses say nothing about people." if self.problem.simulated else "",
        ]

    @property
    def summary(self) -> list[str]:
        verdicts = [f"{question} {answer}" for question, answer in self.verdicts.items()]
        return [*verdicts, self.fairness, *self.notes]

    @property
    def tables(self) -> list[pd.DataFrame]:
        return [self.table, self.fits] if self._given else [self.table]


def compare(
    model: Given,
    rivals: Rivals = (),
    *,
    by: str | None = None,
    loss: str | None = None,
    free: Names = (),
    shared: Names | None = None,
    guessing: bool = True,
    scaling: bool = True,
    starts: int | None = None,
    seed: int | None = None,
    n_jobs: int | None = None,
    progress: Progress = True,
) -> Any:
    """Fit and cross-validate the built-in models that suit a study, and any rivals.

    On learning curves these are the four learners, and a condition is left out at a time.

    Every model keeps its options but starts from, and holds, its declared defaults, since values
    that were set may have been tuned to these responses. A fit keeps all its settings.

    model: a study, a model, a fit, or a dict of models by condition.
    rivals: more models, model classes or fits, in a list or by name in a dict.
    by: "participant" compares the theories on each person's responses.
    loss: for the table's fits. By default, and always for the verdicts, "nll" for counts and "sse"
        for the rest.
    free: more parameters to free, in the models that have them.
    guessing: whether each theory gets the parameter `guess`.
    scaling: whether each but the prototype model gets a `gamma` from 1 to 10.
    shared, starts, seed, n_jobs, progress: as `fit` takes them.
    """
    given = build_model(model, {}) if isinstance(model, Study) else model
    posed = Problem.of(given, shared=shared, starts=starts, seed=seed)
    terms = contenders.Terms(guessing, scaling, [free] if isinstance(free, str) else free)
    natural = posed.by_natural_loss()
    loss = Problem.of(posed, loss).loss if loss else natural.loss
    if posed.studies[0].has_curves:
        if by is not None:
            raise StudyError(
                "One person's curve, in one condition, cannot tell learners apart: they differ in "
                "which conditions they find hard. Compare them on the group's curves."
            )
        each = learners.entries(given, posed, rivals, terms)
        results = _validated([replace(p, asked_loss=loss) for p in each.values()], n_jobs, progress)
        return learners.LearnerComparison(posed, dict(zip(each, results, strict=True)))
    built_in = contenders.built_in(posed, terms)
    names = {kind: kind.title for kind in built_in}
    others, fitted = contenders.others(given, posed, rivals, terms, set(built_in))
    entries = {names[kind]: entry for kind, entry in built_in.items()} | others
    known = {name for one in entries.values() for name in one.first.declaration.places}
    if unknown := [name for name in terms.also_free if name not in known]:
        raise InputError(f"No model compared has a parameter {listing(unknown, 'or')}.")
    if by == "participant":
        each = {name: entry.by_natural_loss() for name, entry in entries.items()}
        return compare_each(posed, each, duels(names)[-1], n_jobs, progress)
    if by is not None:
        raise InputError('by can be "participant".')

    rules = _under_each_rule(posed, terms)
    asked = [
        one if name in fitted and one.asked_loss else replace(one, asked_loss=loss)
        for name, one in entries.items()
    ]
    asked += [replace(one, asked_loss=loss) for one in rules.values()]
    results = _validated(asked, n_jobs, progress)
    validations = dict(zip(entries, results, strict=False))
    judged = {
        name: one.fit if one.fit.loss == natural.loss else solve(entries[name].by_natural_loss())
        for name, one in validations.items()
    }
    scores = Evidence({name: judged[name] for name in names.values()}).scores
    best = min(names.values(), key=scores.__getitem__)
    not_rivals = (*fitted, *(kind.title for kind in KINDS.values()))
    asked_about = duels(names) + [against_the_best(n, best) for n in others if n not in not_rivals]
    by_rule = dict(zip(rules, results[len(entries) :], strict=True))
    return Comparison(posed, terms, validations, by_rule, asked_about, judged, fitted)


def decide(study: Study, question: str = THEORIES) -> str | None:
    """The first word of `compare`'s verdict, or None if it cannot tell. It fits only two models."""
    posed = Problem.of(build_model(study, {}))
    entries = contenders.built_in(posed, contenders.Terms())
    duel = next(one for one in duels({k: k.title for k in entries}) if one.question == question)
    wanted = {side.entry for side in duel.sides}
    fits = {k.title: solve(p.by_natural_loss()) for k, p in entries.items() if k.title in wanted}
    winner = duel.winner(fits)
    return winner.answer if winner else None


def _under_each_rule(posed: Problem, terms: contenders.Terms) -> dict[str, Problem]:
    model, plain = posed.first, contenders.Terms(False, False, terms.also_free)
    rated = any(s.observed.scored[:, len(s.categories) :].any() for s in posed.studies)
    if model.learns or not (rated and "conjunction" in option_defaults(type(model))):
        return {}
    models = {rule: model.with_study(model.study, conjunction=rule) for rule in RULES}
    return {rule: plain.entered(posed, one) for rule, one in models.items()}


def _validated(problems: list[Problem], n_jobs: int | None, progress: Progress) -> list[Validation]:
    results: list[Validation] = []
    with reporting(progress, "Comparing") as report:

        def tell(done: int, total: int) -> None:
            report(100 * len(results) + 100 * done // total, 100 * len(problems))

        for problem in problems:
            results.append(cross_validate(problem, n_jobs=n_jobs, progress=tell))
    return results
