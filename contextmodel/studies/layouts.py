"""Read one table of responses, in any of its layouts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contextmodel.studies import cells
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import StudyError, counted, listing
from contextmodel.studies.labels import Categories, Label
from contextmodel.studies.parsing import read_table
from contextmodel.studies.responses import Positions
from contextmodel.studies.sources import Sheet
from contextmodel.studies.table import ITEM, NEVER_POOLED, UNNAMED, Table, Text, Where

KINDS = ("rating", "count", "proportion")
ROLES = {
    "item": (*ITEM, UNNAMED),
    "participant": ("participant", "subject", "participant_id", "subject_id"),
    **{role: (role,) for role in ("response", "category", *KINDS, "n")},
}
_NO_RESPONSE = cells.NOT_AVAILABLE | {"", "none", "[]"}
_LARGEST_RATING = 100


@dataclass(frozen=True)
class Reading:
    """What the user tells us about a table, where its own headers do not."""

    columns: Mapping[str, str] = field(default_factory=dict)
    categories: Mapping[str, str | None] = field(default_factory=dict)
    where: Where = field(default_factory=dict)
    values: str | None = None

    def __post_init__(self) -> None:
        if unknown := self.columns.keys() - ROLES.keys():
            raise StudyError(f"columns takes {listing(ROLES)}, not {listing(unknown)}.")
        if self.values not in (None, *KINDS):
            raise StudyError(f'values is "{self.values}". Make it {listing(KINDS, "or")}.')

    def names(self, role: str) -> tuple[str, ...]:
        return (self.columns[role],) if role in self.columns else ROLES[role]

    def header(self, table: Table, role: str) -> str | None:
        header = table.find(*self.names(role))
        if header is None and role in self.columns:
            raise StudyError(
                f'{table.name} has no column "{self.columns[role]}". '
                f"Name one of its columns: {listing(table.headers, 'or', 40)}."
            )
        taken = {cells.key(name) for other, name in self.columns.items() if other != role}
        return None if header and cells.key(header) in taken else header


@dataclass(frozen=True)
class Answers:
    """A table's answers, one per entry. `row` is where in the table each came from."""

    table: Table
    kind: str
    row: Positions
    labels: list[Label]
    label: Positions
    value: Matrix

    def refuse(self, wrong: NDArray[np.bool_], cause: str) -> None:
        """Raise for the first wrong answer; `cause` may hold its {value}."""
        if wrong.any():
            rows = np.zeros(len(self.table), bool)
            rows[self.row[wrong]] = True
            self.table.refuse(
                rows, lambda row: cause.format(value=self.value[wrong & (self.row == row)][0])
            )


class Layouts:
    """Reads tables of responses to one study's categories."""

    def __init__(
        self, categories: Categories, items: Sequence[str], reading: Reading, has_scale: bool
    ) -> None:
        self.items = cells.Lookup(items)
        self.categories, self.reading, self.has_scale = categories, reading, has_scale
        self._renamed = {
            cells.key(cells.text(old)): cells.text(new) for old, new in reading.categories.items()
        }
        for new in filter(None, self._renamed.values()):
            if not categories.find(new):
                raise StudyError(f'"{new}" is not a category. Use {self._choices()}.')

    def table(self, sheet: Sheet) -> Table:
        named = ("item", "participant", "response", "category")
        spelled = {cells.key(name) for role in named for name in self.reading.names(role)}
        text = spelled | {*NEVER_POOLED, *map(cells.key, self.reading.where)}
        return read_table(
            sheet,
            expected=lambda header: cells.key(header) in spelled or bool(self.label(header)),
            is_text=lambda header: cells.key(header) in text,
        )

    def item_header(self, table: Table) -> str | None:
        """The item column. In a sheet of categories the first will do, if it names the items."""
        if header := self.reading.header(table, "item"):
            return header
        first, *others = table.headers
        taken = self.reading.header(table, "participant") == first or self.label(first)
        if taken or not any(map(self.label, others)):
            return None
        names = [name for name in table.text(first).used() if name and not self._summary(name)]
        return first if names and None not in map(self.items.find, names) else None

    def _summary(self, words: str) -> bool:
        return words.casefold() in cells.SUMMARIES and self.items.find(words) is None

    def _without_summaries(self, table: Table) -> Table:
        for header in filter(
            None, (self.item_header(table), self.reading.header(table, "participant"))
        ):
            # People's initials can be SD or SE, but not among participants who are numbered.
            text = table.text(header)
            if header != self.item_header(table) and not any(map(cells.number, text.distinct)):
                continue
            if (rows := text.map(self._summary, bool)).any():
                found = listing(table.keep(rows).text(header).used())
                table = table.keep(~rows).noting(f"left out the rows of {found}.")
        return table

    def answers(self, table: Table) -> Answers:
        response, category = (self.reading.header(table, role) for role in ("response", "category"))
        values = {kind: found for kind in KINDS if (found := self.reading.header(table, kind))}
        named = [kind for kind in KINDS if kind in self.reading.columns]
        if "response" in self.reading.columns and response and not named:
            return self._trials(table, response)
        if values and (header := category or response):
            kinds = named or [kind for kind in values if self.reading.values in (None, kind)]
            if not kinds or ("rating" in kinds and len(kinds) > 1):
                raise StudyError(
                    f"{table.name} has {listing(values.values())}. Say which values to read."
                )
            return self._long(table, header, kinds[0], values[kinds[0]])
        return self._trials(table, response) if response else self._wide(table)

    def label(self, words: str) -> Label | None:
        return self.categories.find(self._renamed.get(cells.key(words), words))

    def _choices(self) -> str:
        return listing(self.categories.names, "or")

    def _labelled(self, table: Table, text: Text) -> tuple[list[Label], Positions]:
        found = [self.label(words) for words in text.distinct]
        labels = list(dict.fromkeys(filter(None, found)))
        places = np.array([labels.index(label) if label else -1 for label in found])[text.codes]
        table.refuse(
            places < 0,
            lambda row: (
                f'"{text.at(row)}" is not one of the study\'s categories '
                f"({self._choices()}). Mend it, or say which category it stands for."
            ),
        )
        return labels, places

    def _trials(self, table: Table, header: str) -> Answers:
        def answered(words: str) -> bool:
            if cells.key(words) in self._renamed:
                return bool(self._renamed[cells.key(words)])
            return words.casefold() not in _NO_RESPONSE or bool(self.label(words))

        table = _skip(table, table.text(header).map(answered, bool))
        labels, label = self._labelled(table, table.text(header))
        return Answers(table, "trial", np.arange(len(table)), labels, label, np.ones(len(table)))

    def _long(self, table: Table, header: str, kind: str, value_header: str) -> Answers:
        value = table.numbers(value_header)
        given = ~np.isnan(value)
        if kind == "count":
            table.refuse(
                ~given & table.text(header).map(bool, bool),
                lambda _: "the count is empty. Type 0 if nobody chose it.",
            )
        table = _skip(table, given)
        labels, label = self._labelled(table, table.text(header))
        return Answers(table, kind, np.arange(len(table)), labels, label, value[given])

    def _wide(self, table: Table) -> Answers:
        table = self._without_summaries(table)
        item, participant = self.item_header(table), self.reading.header(table, "participant")
        roles = {item, participant}
        found = {name: label for name in table.headers if (label := self.label(name))}
        found = {name: label for name, label in found.items() if name not in roles}
        if not found:
            raise StudyError(
                f"{table.name}: none of its columns ({listing(table.headers, most=40)}) holds "
                f"responses or is named after a category ({self._choices()}). "
                "Name the response column, or say which column stands for which category."
            )
        if len(set(found.values())) < len(found):
            raise StudyError(f"{table.name}: two of {listing(found)} are one category. Keep one.")
        grid = np.column_stack([table.numbers(name) for name in found])
        answered = np.isfinite(grid).sum(axis=1) > 0
        table, grid = _skip(table, answered), grid[answered]
        if item and not participant:
            names = table.text(item)
            table.refuse(
                pd.Index(names.to_list()).duplicated() & names.map(bool, bool),
                lambda row: (
                    f"{names.at(row)} has a row already. Keep one, or, if they are "
                    "different people's, add a participant column."
                ),
            )
        known = {*found, *roles, "n", "simulated", *NEVER_POOLED, *self.reading.where}
        if ignored := [name for name in table.headers if name not in known]:
            table = table.noting(f"ignored {listing(ignored)}: no category has such a name.")
        labels = list(found.values())
        kind = self.reading.values or self._kind_of(table, grid, labels)
        if kind == "count":
            table.refuse(
                np.isnan(grid.sum(axis=1)), lambda _: "a count is empty. Type 0 if nobody chose it."
            )
        row, column = np.nonzero(~np.isnan(grid))
        return Answers(table, kind, row, labels, column, grid[row, column])

    def _kind_of(self, table: Table, grid: Matrix, labels: list[Label]) -> str:
        """What the numbers under category names are, where they can only be one thing."""
        given, totals = grid[~np.isnan(grid)], np.nansum(grid, axis=1)
        if not given.size or given.min() < 0 or any(len(label) > 1 for label in labels):
            return "rating" if self.has_scale else self._undecided(table)
        whole = bool((given % 1 == 0).all())
        like_choices = min(grid.shape) > 1 and len(grid) > 2 and np.ptp(totals) <= 0.03
        if self.has_scale:
            return self._undecided(table) if like_choices else "rating"
        if not whole and given.max() <= 1:
            return "proportion"
        like_choices &= totals[0] != 100  # or they may be percentages
        certain = like_choices or given.max() > _LARGEST_RATING or self.reading.header(table, "n")
        return "count" if whole and certain else self._undecided(table)

    def _undecided(self, table: Table) -> str:
        raise StudyError(
            f"{table.name}: the numbers could be counts or ratings. Say which values they "
            "are: count, proportion, or rating with its scale."
        )


def _skip(table: Table, answered: NDArray[np.bool_]) -> Table:
    if answered.all():
        return table
    skipped = int(table.keep(~answered).filled().sum())
    table = table.keep(answered)
    return (
        table.noting(f"skipped {counted(skipped, 'row')} with no response.") if skipped else table
    )
