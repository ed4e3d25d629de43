"""The Study: an experiment's training items, test items and responses."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from contextmodel.studies import cells
from contextmodel.studies.choices import Counts
from contextmodel.studies.curves import Curves
from contextmodel.studies.design import Design, Matrix, Stimuli
from contextmodel.studies.errors import InputError, StudyError
from contextmodel.studies.labels import Label
from contextmodel.studies.ratings import Ratings
from contextmodel.studies.response_kind import Observed, ResponseKind
from contextmodel.studies.responses import Responses
from contextmodel.studies.schedule import Schedule
from contextmodel.studies.wording import counted, listing


@dataclass(frozen=True)
class About:
    """What a study says about itself."""

    title: str = "Untitled study"
    description: str = ""
    source: str = ""
    responses_source: str = ""
    simulated: bool = False
    loss: str | None = None
    schedule: Mapping[str, Any] = field(default_factory=dict)
    presentation: Mapping[str, Any] = field(default_factory=dict)
    # The padlocks and the selected cell that the app opens with.
    setting: Mapping[str, Any] = field(default_factory=dict, compare=False)


class Study:
    """An experiment, which never changes. `cm.Study` is the subclass that reads one from tables."""

    design: Design
    test_items: Stimuli
    conjunction_labels: tuple[Label, ...]
    scale: tuple[float, float] | None
    answers: Responses | None
    about: About
    # With conditions, these hold the responses. The study's own items are then those of them all.
    by_condition: Mapping[str, Self] = frozendict()
    images: Mapping[str, bytes] = frozendict()  # by the names that its items give
    whole_items: tuple[Stimuli, ...] = ()  # of a condition: those of every condition
    notes: tuple[str, ...] = ()  # what its reading left out
    account: Any = None  # of that reading, for as long as it has the responses that were read

    def changed(self, **parts: Any) -> Self:
        """A copy with some parts, already checked, put in place of its own."""
        if unknown := parts.keys() - Study.__annotations__.keys():
            raise TypeError(f"A study has no part {listing(unknown, 'or')}.")
        study = object.__new__(type(self))
        study.__dict__.update(vars(self), **({"account": None} if "answers" in parts else {}))
        study.__dict__.update(parts)
        if parts.keys() & {"about", "scale", "images", "by_condition"}:
            about, conditions = study.about, study.by_condition.items()
            study.__dict__["by_condition"] = {
                name: one.changed(
                    about=replace(about, title=f"{about.title}, condition {name}"),
                    scale=study.scale,
                    images=study.images,
                    whole_items=(
                        study.design.exemplars,
                        *(one.test_items for _, one in conditions),
                    ),
                )
                for name, one in conditions
            }
        return study

    def without_responses(self) -> Self:
        """The same design, with nobody's answers."""
        bare = {name: one.without_responses() for name, one in self.by_condition.items()}
        return self.changed(answers=None, by_condition=bare)

    def differs_only_in_responses(self, other: Study) -> bool:
        """Whether it was made from the `other`, with the same items and conjunctions."""
        same = self.design is other.design and self.test_items is other.test_items
        same = same and self.about.schedule == other.about.schedule
        pairs = zip(self.by_condition.values(), other.by_condition.values(), strict=False)
        return (
            same
            and (self.conjunction_labels, self.conditions)
            == (other.conjunction_labels, other.conditions)
            and all(mine.differs_only_in_responses(theirs) for mine, theirs in pairs)
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Study never changes. Make a new one, or use with_responses.")

    @property
    def conditions(self) -> tuple[str, ...]:
        """Their names; () for a study without any."""
        return tuple(self.by_condition)

    @property
    def parts(self) -> Mapping[str, Self]:
        """Each condition's study, by name. Without conditions, itself under ""."""
        return self.by_condition or {"": self}

    def condition(self, name: object) -> Self:
        """The condition of this `name`, as a study of its own."""
        return self.by_condition[self.condition_named(name)]

    def condition_named(self, name: object) -> str:
        """A condition's `name` as the study spells it."""
        if name in self.by_condition:
            return str(name)
        if (place := cells.Lookup(self.conditions).find(cells.text(name))) is None:
            known = f"Use {listing(self.conditions, 'or')}." if self.conditions else "It has none."
            raise StudyError(f"The study has no condition {name!r}. {known}")
        return self.conditions[place]

    def check_is_one_condition(self) -> None:
        """Raise if it has several, each of which has its own items and responses."""
        if self.by_condition:
            raise StudyError(
                f"The study has the conditions {listing(self.conditions)}. "
                "Choose one, with study.condition(...)."
            )

    @property
    def all_values(self) -> Matrix:
        """The values of every exemplar and test item, in its fellow conditions too."""
        own = (self.design.exemplars, *(one.test_items for one in self.parts.values()))
        return np.vstack([one.values for one in self.whole_items or own])

    @property
    def answered(self) -> list[Responses]:
        """The responses of each condition that has some; or just its own; or none."""
        return [one.answers for one in self.parts.values() if one.answers]

    @property
    def title(self) -> str:
        """Its name."""
        return self.about.title

    @property
    def source(self) -> str:
        """Where its data come from."""
        return self.about.source

    @property
    def simulated(self) -> bool:
        """Whether its responses were made by a model, and not by people."""
        return self.about.simulated

    @property
    def items(self) -> tuple[str, ...]:
        """The test items' names."""
        return self.test_items.names

    @property
    def dimensions(self) -> tuple[str, ...]:
        """The dimensions' names."""
        return tuple(dimension.name for dimension in self.design.dimensions)

    @property
    def categories(self) -> tuple[str, ...]:
        """The categories' names, in the order first met."""
        return self.design.categories.names

    @property
    def conjunctions(self) -> tuple[str, ...]:
        """Those that are predicted, such as A&B."""
        return tuple(map(self.design.categories.spell, self.conjunction_labels))

    @property
    def columns(self) -> tuple[str, ...]:
        """What is predicted for each item: the categories, then the conjunctions."""
        return self.categories + self.conjunctions

    @property
    def participants(self) -> tuple[str, ...]:
        """Their names, if the responses give any."""
        return tuple(dict.fromkeys(name for one in self.answered for name in one.participants))

    @property
    def continuous(self) -> bool:
        """Whether a dimension is numeric with more than two values, so that distances matter."""
        numeric = ~self.design.nominal
        values = np.vstack([self.design.exemplars.values, self.test_items.values])[:, numeric]
        return any(len(np.unique(column[~np.isnan(column)])) > 2 for column in values.T)

    @property
    def observed(self) -> Observed:
        """The responses, pooled over participants."""
        if self.answers is None:
            if self.answered:
                self.check_is_one_condition()
            raise StudyError("The study has no responses. Add some with study.with_responses(...).")
        return self.answers.observed

    @property
    def kind(self) -> ResponseKind:
        """The kind of response that people gave, or would give."""
        for answers in self.answered:
            return answers.kind
        if self.about.schedule.get("curves"):
            return Curves()
        return Ratings(self.scale) if self.scale else Counts()

    @property
    def has_curves(self) -> bool:
        """Whether its responses are, or would be, the errors in each block of training."""
        return self.kind.of_training

    @property
    def schedule(self) -> Schedule:
        """How training goes: `blocks`, `repeats` and `criterion`."""
        return Schedule(**self.about.schedule)

    @property
    def rated(self) -> bool:
        """Whether people rate items in this study, as against choosing a category."""
        return isinstance(self.kind, Ratings)

    @property
    def units(self) -> tuple[float, float]:
        """The range of the responses: the rating scale, or 0 to 1 for proportions."""
        return self.kind.units

    def loss(self, asked: str | None = None) -> str:
        """The loss asked for; else the study's own; else the most natural for its responses."""
        possible = (self if self.answered else self.observed).kind.losses
        if asked is None:
            return self.about.loss if self.about.loss in possible else possible[-1]
        if asked not in possible:
            cause = "needs counts of choices" if asked == "nll" else "does not exist"
            raise InputError(f'The loss "{asked}" {cause}. Use {listing(possible, "or")}.')
        return asked

    @property
    def provenance(self) -> str:
        """Where the responses come from, in a sentence that every view of them repeats."""
        origin = self.about.responses_source
        if self.simulated:
            return f"The responses are simulated{f' by {origin}' if origin else ''}, not human."
        return f"The responses are from {origin}." if origin and self.answered else ""

    @property
    def training(self) -> pd.DataFrame:
        """A copy of the table of exemplars."""
        design = self.design
        if any(one.design is not design for one in self.by_condition.values()):
            table = self._joined({name: one.training for name, one in self.by_condition.items()})
            return table.fillna({design.frequency_header: 1.0})
        table = design.table(design.exemplars)
        table["category"] = design.spelled_labels
        if (design.frequency != 1).any():
            table[design.frequency_header] = design.frequency.copy()
        return table

    @property
    def test(self) -> pd.DataFrame:
        """A copy of the table of test items."""
        if any(one.test_items is not self.test_items for one in self.by_condition.values()):
            return self._joined({name: one.test for name, one in self.by_condition.items()})
        return self.design.table(self.test_items)

    @staticmethod
    def _joined(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        table = pd.concat(tables.values(), ignore_index=True)
        return table.assign(condition=np.repeat([*tables], list(map(len, tables.values()))))

    @property
    def responses(self) -> pd.DataFrame | None:
        """A row per participant, item and category, with trials summed; or per block, of curves."""
        if self.by_condition and self.answered:
            tables = {name: one.responses for name, one in self.by_condition.items()}
            table = self._joined({name: one for name, one in tables.items() if one is not None})
            if "n" in table:
                visit = [name for name in ("condition", "participant", "item") if name in table]
                table["n"] = table.groupby(visit, dropna=False)["count"].transform("sum")
            return table
        if (answers := self.answers) is None:
            return None
        item, column = np.divmod(answers.cell, answers.shape[1])
        named = {"participant": (answers.participants, answers.who)}
        if not answers.kind.of_training:
            named |= {"item": (self.items, item), "category": (self.columns, column)}
        table = pd.DataFrame(
            {role: pd.Index(names).take(places) for role, (names, places) in named.items() if names}
        )
        if answers.kind.of_training:
            table = table.assign(block=item + 1)
        table[answers.kind.column] = answers.value.copy()
        # Fractions, or counts of one category, read back only beside their totals.
        if answers.kind.summed and ((answers.value % 1).any() or np.ptp(column) == 0):
            visit = pd.factorize(answers.who * len(self.items) + item)[0]
            table["n"] = np.bincount(visit, answers.value)[visit]
        return self.marked(table)

    def marked(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table made from the responses, saying on every row if they are simulated."""
        return table.assign(simulated=True) if self.simulated else table

    def __repr__(self) -> str:
        responses = "learning curves" if self.has_curves else f"{self.kind.column}s"
        responses = responses if self.answered else "no responses"
        if self.participants:
            responses += f" of {counted(len(self.participants), 'participant')}"
        if self.conditions:
            responses += f" in the conditions {listing(self.conditions)}"
        summary = (
            f"{self.title}: {counted(len(self.design.exemplars), 'exemplar')} of "
            f"{listing(self.categories)} on {listing(self.dimensions)}; "
            f"{counted(len(self.items), 'test item')}; {responses}."
        )
        return "\n".join(filter(None, [summary, self.provenance, *self.notes]))
