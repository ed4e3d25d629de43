"""Which models are compared, and on what terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from contextmodel.analysis.fitting import Fit
from contextmodel.analysis.problem import Given, Problem
from contextmodel.analysis.space import free_names
from contextmodel.models.catalogue import KINDS, Rivals, rival_names, switched
from contextmodel.models.frequency import FrequencyModel
from contextmodel.models.gcm import GCM
from contextmodel.models.model import Model
from contextmodel.models.prototype import PrototypeModel
from contextmodel.studies.errors import InputError
from contextmodel.studies.wording import listing


@dataclass(frozen=True)
class Terms:
    """The freedom that every theory is given in how its evidence becomes a response."""

    guessing: bool = True
    scaling: bool = True
    also_free: Sequence[str] = ()

    def entered(self, posed: Problem, like: Model | type[Model]) -> Problem:
        """A theory on these studies, at its defaults, as values that were set may be tuned."""
        plain = _on(posed, like, {})
        own = {p.name for p in plain.first.parameters()}
        # A prototype model's c does the work of gamma. A user's own guess or gamma stays as it is.
        may_scale = self.scaling and not isinstance(plain.first, PrototypeModel)
        scaling = may_scale and (isinstance(plain.first, GCM) or "gamma" not in own)
        options = {"guessing": self.guessing and "guess" not in own, "scaling": scaling}
        given = {name: True for name, wanted in options.items() if wanted}
        if isinstance(like, type) and like in KINDS.values():
            given["scaling"] = options["scaling"]  # whatever the model passed has
        entry = _on(posed, like, given)
        return replace(entry, free=self._free(entry), shared=_shared(posed, entry))

    def _free(self, entry: Problem) -> list[str]:
        names = []
        for model in [entry.whole] if entry.whole else entry.models.values():
            declaration = model.declaration
            # The context model has no bias, so neither has its rival.
            unbiased = type(model) is PrototypeModel and not model.study.continuous
            held = [p.name for p in declaration if unbiased and p.group.endswith("bias")]
            names += [name for name in free_names(model, None) if name not in held]
            names += [name for name in self.also_free if name in declaration.places]
        return list(dict.fromkeys(names))


def _on(
    posed: Problem, like: Model | type[Model], options: dict[str, Any], keep_values: bool = False
) -> Problem:
    def built(model: Model) -> Model:
        theory = like if isinstance(like, Model) else switched(model, like)
        fresh = type(theory)(model.study, **(theory.options | options))
        return fresh.with_values(fresh.values.taking(theory.values)) if keep_values else fresh

    given = built(posed.whole) if posed.whole else {n: built(m) for n, m in posed.models.items()}
    starts = posed.starts if isinstance(posed.starts, int) else None
    return Problem.of(given, starts=starts, seed=posed.seed)


def _shared(posed: Problem, entry: Problem) -> list[str] | None:
    """Theories name their parameters differently, so each shares those that it has."""
    if posed.shared is None and posed.whole:
        return None
    names = [posed.shared] if isinstance(posed.shared, str) else list(posed.shared or ())
    # What we add is shared too, so that it costs a theory one value and not one for each condition.
    names += ["guess", "gamma"] if names else []
    free = {name for p in entry.first.declaration if p.free for name in (p.name, p.group)}
    return [name for name in names if name in free]


def built_in(posed: Problem, terms: Terms) -> dict[type[Model], Problem]:
    """The built-in theories that suit the study."""
    first = posed.whole or posed.first
    suited = (kind for kind in KINDS.values() if switched(first, kind)._is_contender())
    return {kind: terms.entered(posed, kind) for kind in suited}


def others(
    given: Given, posed: Problem, rivals: Rivals, terms: Terms, taken: set[type[Model]]
) -> tuple[dict[str, Problem], list[str]]:
    """The model passed, unless a built-in one stands for it, and the rivals; and which are fits."""
    model, entries = posed.first, {}
    named = rival_names(model, rivals)
    # On nominal dimensions these two would only repeat the context model.
    repeats = type(model) in (GCM, FrequencyModel) and not model.study.continuous
    if type(model) not in taken and not repeats:
        entries[model.title] = terms.entered(posed, model)
    fits = {n: on_studies_of(posed, n, one) for n, one in named.items() if isinstance(one, Fit)}
    if fits or isinstance(given, Fit):
        fits = {f"{model.title}, as given": posed, **fits}
    entries |= {name: terms.entered(posed, one) for name, one in named.items() if name not in fits}
    return entries | fits, list(fits)


def on_studies_of(posed: Problem, name: str, rival: Given) -> Problem:
    """A fit or a model as it is, with its values, but meeting the responses that the others do."""
    if not isinstance(rival, Fit):
        return _on(posed, rival, {}, keep_values=True)
    problem = replace(rival.problem, asked_loss=rival.loss)
    if list(problem.models) != list(posed.models):
        raise InputError(f"{name} was fitted to other conditions than {listing(posed.models)}.")
    return problem.with_studies(posed.studies)
