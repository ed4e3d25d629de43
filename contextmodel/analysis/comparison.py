"""Rank models, and conjunction rules, by how well they predict held-out items."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from contextmodel.analysis.fitting import INDEPENDENCE
from contextmodel.analysis.results import Result
from contextmodel.analysis.space import Names, free_names
from contextmodel.analysis.tasks import Progress, reporting
from contextmodel.analysis.validation import Validation, cross_validate
from contextmodel.models.catalogue import (
    KINDS,
    Rivals,
    named_rivals,
    option_defaults,
    switched,
)
from contextmodel.models.conjunctions import RULES
from contextmodel.models.context import ContextModel
from contextmodel.models.frequency import FrequencyModel
from contextmodel.models.gcm import GCM
from contextmodel.models.model import Model, as_model
from contextmodel.models.prototype import PrototypeModel
from contextmodel.models.saving import build_model
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

CONSTANT = "Constant prediction"
_MEANINGS = {"rmse": "the typical gap", "nll": "how surprising the choices are"}


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """Models ranked by pooled held-out error. The best of them may still be wrong."""

    study: Study
    validations: Mapping[str, Validation]
    rule_validations: Mapping[str, Validation]  # of one model, under each conjunction rule

    @property
    def measure(self) -> str:
        return next(iter(self.validations.values())).measure

    @property
    def table(self) -> pd.DataFrame:
        return self._ranked(self.validations, "model")

    @property
    def rules(self) -> pd.DataFrame | None:
        return self._ranked(self.rule_validations, "rule") if self.rule_validations else None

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
        constant = next(iter(validations.values())).constant
        rows[CONSTANT] = {
            "held_out": getattr(constant, self.measure),
            "free": self.study.kind.constant(self.study.observed)[1],
        }
        table = pd.DataFrame.from_dict(rows, "index").rename_axis(what)
        return self.study.marked(table.sort_values("held_out", kind="stable"))

    @property
    def _likely(self) -> bool:
        return next(iter(self.validations.values())).fit.loss == "nll"

    @property
    def verdicts(self) -> dict[str, str]:
        """A sentence for each question that the models compared can be asked."""
        named = {type(one.fit.model): name for name, one in reversed([*self.validations.items()])}
        built_in = [
            name for kind, name in named.items() if kind in KINDS.values() and name == kind.title
        ]
        exemplars, verdicts = named[GCM if self.study.continuous else ContextModel], {}
        if named.get(FrequencyModel) in built_in and ContextModel in named:
            verdicts["Do the frequency weights earn their place?"] = self._duel(
                (named[FrequencyModel], "Yes: with them the model does better"),
                (named[ContextModel], "No: without them the model does better"),
            )
        elif not self.study.continuous:
            verdicts["Do the frequency weights earn their place?"] = (
                "There are none to test: no feature here goes with one category often enough."
            )
        verdicts["Exemplars or prototypes?"] = self._duel(
            (exemplars, "Exemplars: they do better"),
            (named[PrototypeModel], "Prototypes: they do better"),
        )
        best = next(name for name in self.table.index if name in built_in)
        for rival in (name for name in self.validations if name not in built_in):
            verdicts[f"Does {rival} beat the best built-in model?"] = self._duel(
                (rival, "Yes: it does better"), (best, "No: it does worse")
            )
        return verdicts

    def _duel(self, *sides: tuple[str, str]) -> str:
        results = [self.validations[name] for name, _ in sides]
        errors = [getattr(result.held_out, self.measure) for result in results]
        figures = " against ".join(
            f"{error:.3g} for {name}" for error, (name, _) in zip(errors, sides, strict=True)
        )
        with np.errstate(invalid="ignore"):
            observed = self.study.observed
            each = (observed.kind.item_errors(one.predicted[0], observed) for one in results)
            gaps = np.subtract(*each)[observed.scored.any(axis=1)]
            clear = abs(gaps.mean()) > max(2 * gaps.std(ddof=1) / math.sqrt(len(gaps)), 1e-6)
        origin = self.study.about.responses_source or "a model"
        whose = f", on responses simulated by {origin}" if self.study.simulated else ""
        if not min(errors) < (constant := getattr(results[0].constant, self.measure)):
            return (
                f"These items cannot tell{whose}: neither beats a constant prediction "
                f"({figures}, and {constant:.3g} for a constant)."
            )
        if not clear:
            return (
                f"These items cannot tell{whose}: held-out {self.measure} is {figures}, "
                "which is within two standard errors."
            )
        return f"{sides[int(gaps.mean() > 0)][1]}{whose} (held-out {self.measure} {figures})."

    @property
    def notes(self) -> list[str]:
        nominal = (
            "The dimensions are nominal, so the generalized context model is left out and the "
            "prototype's bias is equal."
        )
        return [
            f"Ranked by {self.measure} ({_MEANINGS[self.measure]}) on items left out of the fit; "
            "lower is better.",
            "Parameters that are not fitted are at each model's declared defaults.",
            "" if self.study.continuous else nominal,
            INDEPENDENCE if self._likely else "",
            "Simulated responses say nothing about people." if self.study.simulated else "",
        ]

    @property
    def summary(self) -> list[str]:
        return [f"{question} {answer}" for question, answer in self.verdicts.items()] + self.notes


def compare(
    model: Model | Study,
    rivals: Rivals = (),
    *,
    loss: str | None = None,
    free: Names = (),
    starts: int = 8,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = True,
) -> Comparison:
    """Cross-validate the built-in models that suit a study, and any rivals.

    Every model keeps its options but starts from, and holds, its declared defaults, since values
    that were set may have been tuned to the held-out items. The fits use `nll` for counts and
    `sse` otherwise, to match the error that ranks them. `free` frees more parameters, such as
    "gamma", in the models that have them.

    model, rivals, loss, starts, seed, n_jobs, progress
    """
    model = build_model(model, {}) if isinstance(model, Study) else as_model(model)
    study = model.study
    loss = study.loss(loss or study.kind.losses[-1])
    models = _contenders(model, rivals)
    rated = study.observed.scored[:, len(study.categories) :].any()
    rules = {
        rule: model.with_study(study, conjunction=rule)
        for rule in RULES
        if rated and "conjunction" in option_defaults(type(model))
    }
    entries = [*models.values(), *rules.values()]
    also = [free] if isinstance(free, str) else list(free)
    if unknown := [n for n in also if not any(n in one.declaration.places for one in entries)]:
        raise InputError(f"No model compared has a parameter {listing(unknown, 'or')}.")
    results: list[Validation] = []
    with reporting(progress, "Comparing") as report:
        for entry in entries:
            results.append(
                cross_validate(
                    entry.with_values(entry.declaration.defaults()),
                    loss=loss,
                    free=_free(entry, also),
                    starts=starts,
                    seed=seed,
                    n_jobs=n_jobs,
                    progress=lambda done, n: report(len(results) * n + done, len(entries) * n),
                )
            )
    by_model, by_rule = results[: len(models)], results[len(models) :]
    return Comparison(
        study, dict(zip(models, by_model, strict=True)), dict(zip(rules, by_rule, strict=True))
    )


def _free(model: Model, also: list[str]) -> list[str]:
    names = free_names(model, None)
    if type(model) is PrototypeModel and not model.study.continuous:
        names = [name for name in names if model.declaration[name].group != "bias"]
    return names + [name for name in also if name in model.declaration.places]


def _contenders(model: Model, rivals: Rivals) -> dict[str, Model]:
    built_in = (switched(model, kind) for kind in KINDS.values())
    models = {one.title: one for one in built_in if one._is_contender()}
    left_out = type(model) in (GCM, FrequencyModel) and not model.study.continuous
    own = {} if left_out or model.title in models else {model.title: model}
    return models | own | named_rivals(model, rivals)
