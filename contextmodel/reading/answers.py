"""A table's answers as one flat list, whatever its layout."""

from dataclasses import dataclass

import numpy as np

from contextmodel.reading.table import Rows, Table, Text
from contextmodel.studies.design import Matrix
from contextmodel.studies.responses import Positions


@dataclass(frozen=True)
class Answers:
    """A table's answers. The table holds only the rows that gave some; `row` is each one's."""

    table: Table
    kind: str  # "trial", or what the values are
    row: Positions
    item: Text
    category: Text
    value: Matrix
    person: Text | None = None  # where a row holds several people's

    def rows_of(self, chosen: Rows) -> Rows:
        rows = np.zeros(len(self.table), bool)
        rows[self.row[chosen]] = True
        return rows

    def refuse(self, wrong: Rows, cause: str) -> None:
        """Raise for the first wrong answer; `cause` may hold its {value}."""
        if wrong.any():
            self.table.refuse(
                self.rows_of(wrong),
                lambda row: cause.format(value=self.value[wrong & (self.row == row)][0]),
            )

    def only(self, kept: Rows, phrase: str) -> Answers:
        """Some of the answers. The rows that then give none are left out, under this phrase."""
        rows = self.rows_of(kept)
        if kept.all() and rows.all():
            return self
        row = (np.cumsum(rows) - 1)[self.row[kept]]
        table = self.table.without(~rows, phrase)
        item, category, person = self.item[kept], self.category[kept], self.person
        return Answers(
            table, self.kind, row, item, category, self.value[kept], person and person[kept]
        )
