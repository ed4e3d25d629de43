"""What a model is: a theory, on one study, at one setting of its parameters."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from contextmodel.models import conditions, predicting, scoring
from contextmodel.models.conjunctions import Conjunctions, Rule
from contextmodel.models.designation import leaders, spell_leaders
from contextmodel.models.gaps import gaps_between
from contextmodel.models.parameters import Declaration, Parameter, Values
from contextmodel.models.responding import ResponseRule
from contextmodel.models.sealed import Sealed, prepared, shortcut
from contextmodel.models.working import Memory, Working, working_for
from contextmodel.studies import cells
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing
lazy from contextmodel.models.context import membership

# From a loss's gradient over the memberships to its gradient over each group of parameters.
Pullback = Callable[[Matrix], Mapping[str, Any]]

# Every analysis goes by the theory's own methods, so it would pass over a change to one of these.
_FIXED = (
    *("predict", "designations", "explain", "score", "log_similarity"),
    *("params", "values", "options", "declaration", "with_params", "with_values", "with_study"),
)


class Model(Sealed):
    """A theory of categorization, on one study, at one setting of its parameters.

    To write your own, define `parameters`, and `similarity` or, for a theory without exemplars,
    `memberships`. A model never changes: `with_params` returns a new one.

    study: a `Study`.
    conjunction: how membership of A&B follows from A's and B's: "balanced", "product", "minimum",
        "mean", "probabilistic_sum", or a function of the members and the rest.
    guessing: adds the parameter `guess`, the share of responses that are made at random.
    scaling: gives it a free response scaling `gamma`, from 1 to 10.

    Every subclass takes the last two, whatever its own `__init__` does.
    """

    title: ClassVar[str] = "Model"
    learns: ClassVar[bool] = False  # whether it is a `Learner`
    _values: Values | None = None
    _for_any_subclass = ("guessing", "scaling")

    def __init_subclass__(cls) -> None:
        cls.title = vars(cls).get("title", cls.__name__)
        if changed := [n for n in _FIXED if getattr(cls, n, None) is not getattr(Model, n, None)]:
            raise TypeError(
                f"{cls.__name__} defines {listing(changed)}, which no analysis would follow. "
                "Put the theory in parameters, and similarity or memberships."
            )

    def __init__(
        self,
        study: Study,
        *,
        conjunction: str | Rule = "balanced",
        guessing: bool = False,
        scaling: bool = False,
    ) -> None:
        if not isinstance(study, Study):
            raise TypeError("A model takes a Study, such as cm.load_study('diseases').")
        self.study, self.conjunction = study, conjunction
        self._conjunctions = Conjunctions(conjunction, study.conjunction_labels)
        self._asked_rule = replace(ResponseRule(guessing, scaling), **self._left_options)

    # The theory

    def parameters(self) -> list[Parameter]:
        """The theory's numbers, each a `Parameter`. Its sliders and its fit follow from these."""
        return []

    def similarity(self, params: Values) -> Matrix:
        """Test items by exemplars.

        params: `params["s[D1]"]` is one value, and `params["s"]` is a whole group as an array.
        """
        raise NotImplementedError(f"{self.title} needs a method similarity(self, params).")

    def memberships(self, params: Values) -> Matrix:
        """Test items by categories. Unless a theory says otherwise, as the context model has it.

        params: as for `similarity`.
        """
        design, similarity = self.study.design, predicting.checked_similarity(self, params)
        return membership(similarity, design.frequency, design.labels)

    @prepared
    def differences(self) -> Matrix:
        """Test items by exemplars by dimensions: |x - e|, 0 or 1 if nominal, and 0 if unknown."""
        design, items = self.study.design, self.study.test_items.values[:, None]
        return np.nan_to_num(gaps_between(items, design.exemplars.values, design.nominal))

    @prepared
    def _memory(self) -> Memory:
        design = self.study.design
        return Memory(design.exemplars, design.spelled_labels, design.labels, design.frequency)

    def _detailed(self, working: Working) -> Working:
        """A theory may add the terms from which it makes each similarity."""
        return working

    def _is_contender(self) -> bool:
        """Whether a built-in theory suits this study well enough to be compared unasked."""
        return True

    # Its settings

    @prepared
    def declaration(self) -> Declaration:
        """The parameters, found by name or by group."""
        if self.study.conditions:
            return Declaration(conditions.joint_parameters(self._parts))
        declared = self._asked_rule.declared(self.parameters())
        if why_inert := shortcut(self, "_why_inert"):
            alone = "There is only one category." * (len(self.study.categories) == 1)
            reasons = why_inert(declared)
            declared = [replace(p, inert=alone or reasons.get(p.name, p.inert)) for p in declared]
        return Declaration(declared)

    @prepared
    def _response_rule(self) -> ResponseRule:
        return self._asked_rule and self._asked_rule.besides(self.parameters())

    @prepared
    def _parts(self) -> dict[str, Self]:
        parts = self.study.by_condition.items()
        return {name: type(self)(part, **self.options) for name, part in parts}

    @prepared
    def _joint_names(self) -> dict[str, dict[str, str]]:
        return conditions.joint_names(self._parts)

    @property
    def values(self) -> Values:
        """The present values, as the theory's methods are given them."""
        return self._values or self.declaration.defaults()

    @property
    def params(self) -> pd.Series:
        """The present values, as a Series by name."""
        names = pd.Index(self.declaration.names, name="parameter")
        return pd.Series(self.values.vector, names, name="value", copy=True)

    def with_params(self, changes: Mapping[str, float] | pd.Series) -> Self:
        """A new model with other values. The rest of a sum-to-1 set rescales in proportion.

        changes: values by name, as {"s[D1]": 0.5}.
        """
        return self.with_values(self.values.updated(dict(changes.items())))

    def with_values(self, values: Values) -> Self:
        """A new model at these `values`, which come from this one's and are taken on trust."""
        return self._copy(_values=values)

    def with_study(self, study: Study, **options: Any) -> Self:
        """A new model on another study. It keeps the values that are not at their defaults.

        study: a `Study`, which may be its own.
        options: any that are to change, as `distance="euclidean"`.
        """
        if not options and isinstance(study, Study) and study.differs_only_in_responses(self.study):
            return self._copy(study=study)
        model = type(self)(study, **(self.options | options))
        moved = [p.name for p in self.declaration if self.values[p.name] != p.value]
        return model.with_values(model.values.taking(self.values, moved))

    # Its predictions

    def predict(self) -> pd.DataFrame:
        """Each test item's membership of each category and conjunction, in each condition."""
        return self._table(predicting.all_memberships, lambda study: study.columns)

    def designations(self) -> pd.Series:
        """Each item's best category: "B", "B = C" for a tie, or "undefined"."""

        def names(part: Model) -> list[str]:
            leading = leaders(predicting.category_memberships(part))
            return [spell_leaders(row, part.study.categories) for row in leading]

        return self._table(names, lambda _: ["designation"])["designation"]

    def _by_condition(self) -> dict[str, Model]:
        return conditions.by_condition(self)

    def _table(self, rows: Callable[[Any], Any], columns: Callable[[Study], Any]) -> pd.DataFrame:
        tables = {}
        for name, part in self._by_condition().items():
            items = pd.Index(part.study.items, name="item")
            tables[name] = pd.DataFrame(rows(part), items, columns(part.study))
        return conditions.stacked(tables)

    def score(self) -> scoring.Score:
        """How well it matches the responses: r, sse, rmse, mean_abs, max_abs and nll."""
        parts = [m for m in conditions.by_condition(self).values() if m.study.answers] or [self]
        predictions = predicting.expected_together(parts)
        return scoring.score([part.study for part in parts], predictions)

    def explain(self, item: str, condition: str | None = None) -> pd.DataFrame:
        """Each exemplar's factors and similarity to one test item. An unknown value shows NaN.

        item: the test item's name.
        condition: in which, if the study has several.
        """
        study = self.study
        if self.learns:
            raise InputError(
                f"{self.title} has no one sum to show: a membership is the outcome of every trial "
                "that each learner met. model.learn(trials) follows one learner."
            )
        if study.conditions or condition is not None:
            return conditions.in_condition(self, study.condition_named(condition)).explain(item)
        row = cells.Lookup(study.items).find(cells.text(item))
        if row is None:
            raise InputError(f'"{item}" is not a test item. Use {listing(study.items, "or")}.')
        if (working := working_for(self, row)) is None:
            raise InputError(f"{self.title} defines no similarity, so it has no working to show.")
        return working.table(study.dimensions)

    def __repr__(self) -> str:
        values = ", ".join(f"{name} = {value:.4g}" for name, value in self.values.to_dict().items())
        return f"{type(self).__name__} on {self.study.title}: {values}"


def as_model(given: Any) -> Model:
    """A model, or the one in the result of a fit."""
    model = getattr(given, "model", given)
    if isinstance(model, Mapping) and model:
        first = next(iter(model))
        raise TypeError(f"Each condition has a model of its own. Give one, as in model[{first!r}].")
    if not isinstance(model, Model):
        kind = type(model).__name__
        raise TypeError(f"Give one model, such as cm.load_model('diseases'), not a {kind}.")
    return model
