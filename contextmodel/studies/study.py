"""The Study: an experiment's training items, test items and responses."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from contextmodel.studies import cells
from contextmodel.studies.design import Design, Stimuli
from contextmodel.studies.errors import StudyError, counted, listing
from contextmodel.studies.gather import gather, in_order
from contextmodel.studies.labels import Label
from contextmodel.studies.layouts import Reading
from contextmodel.studies.responses import Observed, Responses
from contextmodel.studies.sources import Sheet, Source, read_sheets
from contextmodel.studies.stimuli import read_stimuli
from contextmodel.studies.table import Table, Where

LOSSES = ("max_abs", "mean_abs", "sse", "nll")


@dataclass(frozen=True)
class About:
    """What a study says about itself."""

    title: str = "Untitled study"
    description: str = ""
    source: str = ""
    responses_source: str = ""
    simulated: bool = False
    loss: str | None = None
    presentation: Mapping[str, Any] = field(default_factory=dict)
    # The padlocks and the selected cell that the app opens with.
    setting: Mapping[str, Any] = field(default_factory=dict, compare=False)


class Study:
    """An experiment. Each table is a DataFrame or a path, and only `training` is required.

    A study never changes: its tables come out as copies, and `with_responses` makes a new one.
    """

    design: Design
    test_items: Stimuli
    conjunction_labels: tuple[Label, ...]
    scale: tuple[float, float] | None
    answers: Responses | None
    about: About
    notes: tuple[str, ...]

    def __init__(
        self,
        training: Source,
        test: Source | None = None,
        responses: Source | None = None,
        *,
        scale: Sequence[float] | None = None,
        conjunctions: Sequence[str] = (),
        dimensions: Mapping[str, str] | None = None,
        columns: Mapping[str, str] | None = None,
        categories: Mapping[str, str | None] | None = None,
        where: Where | None = None,
        values: str | None = None,
        **about: Any,
    ) -> None:
        reading = Reading(columns or {}, categories or {}, where or {}, values)
        learned = _one_sheet(training, "training")
        tested = None if test is None else _one_sheet(test, "test")
        design, items, tables = read_stimuli(learned, tested, dimensions or {}, reading.where)
        named = [design.categories.find(cells.text(label)) for label in conjunctions]
        if None in named:
            raise StudyError(
                f'The conjunction "{conjunctions[named.index(None)]}" names an unknown category. '
                f"Join {listing(design.categories.names, 'or')} with &."
            )
        self.__dict__.update(
            design=design,
            test_items=items,
            conjunction_labels=in_order([*design.exemplar_labels, *filter(None, named)]),
            scale=_checked_scale(scale),
            answers=None,
            about=About(**about),
            notes=tuple(note for table in tables for note in table.notes),
        )
        if self.about.loss not in (None, *LOSSES):
            raise StudyError(f'The loss is "{self.about.loss}". Use {listing(LOSSES, "or")}.')
        if responses is None:
            _check_where_applied(reading.where, tables)
        else:
            self.__dict__.update(self._answered(responses, reading, tables).__dict__)

    def with_responses(
        self,
        responses: Source,
        *,
        columns: Mapping[str, str] | None = None,
        categories: Mapping[str, str | None] | None = None,
        where: Where | None = None,
        values: str | None = None,
        scale: Sequence[float] | None = None,
    ) -> "Study":
        """This study with other responses: a DataFrame, a file, a folder or a list of files.

        `columns` names the columns ({"item": "image", "response": "key"}), `categories` says what
        keys or headers stand for ({"f": "A"}), `where` keeps some rows ({"phase": "test"}), and
        `values` says whether bare numbers are each a "rating", a "count" or a "proportion".
        """
        sheets = read_sheets(responses, "responses")
        files = [sheet.book or sheet.name for sheet in sheets if sheet.folder]
        origin = listing(dict.fromkeys(files), most=3) if files else "the user's own table"
        blank = self.changed(
            about=replace(self.about, simulated=False, responses_source=origin),
            scale=_checked_scale(scale) or self.scale,
            notes=(),
        )
        reading = Reading(columns or {}, categories or {}, where or {}, values)
        return blank._answered(sheets, reading, [])

    def _answered(self, source: Source, reading: Reading, read: list[Table]) -> "Study":
        sheets = read_sheets(source, "responses")
        found = gather(
            sheets, self.items, self.design.categories, self.conjunction_labels, self.scale, reading
        )
        _check_where_applied(reading.where, read + found.tables)
        about = self.about
        if found.simulated_by and not about.simulated:
            about = replace(about, simulated=True, responses_source=found.simulated_by)
        return self.changed(
            answers=found.responses,
            conjunction_labels=found.conjunctions,
            about=about,
            notes=(*self.notes, *found.notes),
        )

    def changed(self, **parts: Any) -> "Study":
        """A copy with some parts, already checked, put in place of its own."""
        study = copy.copy(self)
        study.__dict__.update(parts)
        return study

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Study never changes. Make a new one, or use with_responses.")

    @property
    def title(self) -> str:
        return self.about.title

    @property
    def source(self) -> str:
        return self.about.source

    @property
    def simulated(self) -> bool:
        return self.about.simulated

    @property
    def items(self) -> tuple[str, ...]:
        return self.test_items.names

    @property
    def dimensions(self) -> tuple[str, ...]:
        return tuple(dimension.name for dimension in self.design.dimensions)

    @property
    def categories(self) -> tuple[str, ...]:
        return self.design.categories.names

    @property
    def conjunctions(self) -> tuple[str, ...]:
        return tuple(map(self.design.categories.spell, self.conjunction_labels))

    @property
    def columns(self) -> tuple[str, ...]:
        """What is predicted for each item: the categories, then the conjunctions."""
        return self.categories + self.conjunctions

    @property
    def participants(self) -> tuple[str, ...]:
        return self.answers.participants if self.answers else ()

    @property
    def continuous(self) -> bool:
        """Whether a dimension is numeric with more than two values, so that distances matter."""
        numeric = ~self.design.nominal
        values = np.vstack([self.design.exemplars.values, self.test_items.values])[:, numeric]
        return any(len(np.unique(column[~np.isnan(column)])) > 2 for column in values.T)

    @property
    def observed(self) -> Observed:
        if self.answers is None:
            raise StudyError("The study has no responses. Add some with study.with_responses(...).")
        return self.answers.observed

    @property
    def rated(self) -> bool:
        """Whether people rate items in this study, as against choosing a category."""
        return self.answers.kind == "rating" if self.answers else self.scale is not None

    @property
    def units(self) -> tuple[float, float]:
        """The range of the responses: the rating scale, or 0 to 1 for proportions."""
        return self.scale if self.scale and self.rated else (0.0, 1.0)

    @property
    def provenance(self) -> str:
        """Where the responses come from, in a sentence that every view of them repeats."""
        origin = self.about.responses_source
        if self.simulated:
            return f"The responses are simulated{f' by {origin}' if origin else ''}, not human."
        return f"The responses are from {origin}." if origin and self.answers else ""

    @property
    def training(self) -> pd.DataFrame:
        design = self.design
        table = design.table(design.exemplars)
        table["category"] = design.spelled_labels
        if (design.frequency != 1).any():
            table["frequency"] = design.frequency.copy()
        return table

    @property
    def test(self) -> pd.DataFrame:
        return self.design.table(self.test_items)

    @property
    def responses(self) -> pd.DataFrame | None:
        """One row per participant, item and category; trials are summed into counts."""
        if (answers := self.answers) is None:
            return None
        item, column = np.divmod(answers.cell, answers.shape[1])
        named = {
            "participant": (answers.participants, answers.who),
            "item": (self.items, item),
            "category": (self.columns, column),
        }
        table = pd.DataFrame(
            {role: pd.Index(names).take(places) for role, (names, places) in named.items() if names}
        )
        table[answers.kind] = answers.value.copy()
        # Fractions, or counts of one category, read back only beside their totals.
        if answers.kind == "count" and ((answers.value % 1).any() or np.ptp(column) == 0):
            visit = pd.factorize(answers.who * len(self.items) + item)[0]
            table["n"] = np.bincount(visit, answers.value)[visit]
        return self.marked(table)

    def marked(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table made from the responses, saying on every row if they are simulated."""
        return table.assign(simulated=True) if self.simulated else table

    def __repr__(self) -> str:
        responses = f"{self.answers.kind}s" if self.answers else "no responses"
        if self.participants:
            responses += f" of {counted(len(self.participants), 'participant')}"
        summary = (
            f"{self.title}: {counted(len(self.design.exemplars), 'exemplar')} of "
            f"{listing(self.categories)} on {listing(self.dimensions)}; "
            f"{counted(len(self.items), 'test item')}; {responses}."
        )
        return "\n".join(filter(None, [summary, self.provenance, *self.notes]))


def _one_sheet(source: Source, part: str) -> Sheet:
    sheets = read_sheets(source, part)
    if len(sheets) != 1:
        sheets = [sheet for sheet in sheets if sheet.part == part]
    if len(sheets) != 1:
        raise StudyError(f"Give one {part} table: one file, or one sheet called {part}.")
    return sheets[0]


def _checked_scale(scale: Sequence[float] | None) -> tuple[float, float] | None:
    if scale is None:
        return None
    try:
        low, high = map(float, scale)
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise StudyError(f"The scale is {scale!r}. Give its lowest and highest rating, as [1, 7].")
    return low, high


def _check_where_applied(where: Where, tables: Sequence[Table]) -> None:
    for name in where:
        if not any(table.find(name) for table in tables):
            raise StudyError(
                f'No table has a column "{name}" to choose rows by. '
                f"{tables[-1].name} has {listing(tables[-1].headers, most=40)}."
            )
