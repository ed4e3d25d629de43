"""Edit a study's training and test tables. Each edit gives a new study, or raises."""

import csv
import io
from dataclasses import asdict, dataclass, replace
from itertools import count

import pandas as pd

from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError, counted, listing
from contextmodel.studies.labels import Categories
from contextmodel.studies.study import About, Study

TABLES = ("training", "test")


@dataclass
class Draft:
    """A study's tables as cells that can be typed over. `finish` checks them as any file is."""

    study: Study
    tables: dict[str, pd.DataFrame]
    kinds: dict[str, str]
    about: About
    renamed: int | None = None  # the test item whose name was typed over

    @classmethod
    def of(cls, study: Study) -> "Draft":
        training = study.training.assign(frequency=study.design.frequency)
        tables = {"training": training.astype(object), "test": study.test.astype(object)}
        return cls(study, tables, {d.name: d.kind for d in study.design.dimensions}, study.about)

    def type_in(self, table: str, row: int, column: int, words: str) -> None:
        self.tables[table].iloc[row, column] = words
        if (table, column) == ("test", 0):
            self.renamed = row

    def paste(self, table: str, row: int, column: int, text: str) -> None:
        """Cells copied from a spreadsheet, from this cell on. The table grows to take them."""
        block = list(csv.reader(io.StringIO(text.rstrip("\r\n"), newline=None), "excel-tab"))
        headers = [cells.key(name) for name in self.tables[table].columns]
        width = max(map(len, block), default=0)
        first = [cells.key(cells.text(cell)) for cell in block[0]] if block else []
        places = list(range(column, column + width))
        if len(first) == width and set(first) <= set(headers):
            block, places = block[1:], [headers.index(name) for name in first]
        elif column + width > len(headers):
            raise StudyError(
                f"The pasted cells are {width} columns wide, and there is room for "
                f"{len(headers) - column}. Paste further left, or add dimensions first."
            )
        self.add_rows(table, row + len(block) - len(self.tables[table]), blank=True)
        for number, line in enumerate(block, start=row):
            self.tables[table].iloc[number, places] = line + [""] * (width - len(line))

    def add_rows(self, table: str, number: int = 1, blank: bool = False) -> None:
        """Rows under new names. Unless blank they copy the last, so the study stays valid."""
        frame = self.tables[table]
        taken = set(frame["item"])
        names = (name for n in count(len(frame) + 1) if (name := f"new {n}") not in taken)
        last = [None] * (frame.shape[1] - 1) if blank else list(frame.iloc[-1, 1:])
        rows = [[next(names), *last] for _ in range(number)]
        added = pd.DataFrame(rows, columns=frame.columns, dtype=object)
        self.tables[table] = pd.concat([frame, added], ignore_index=True)

    def remove_row(self, table: str, row: int) -> None:
        self.tables[table] = self.tables[table].drop(self.tables[table].index[row])

    def add_dimension(self) -> None:
        """Every item gets one value on it, so no prediction changes until some are edited."""
        name = next(f"D{n}" for n in count(len(self.kinds) + 1) if f"D{n}" not in self.kinds)
        self.kinds[name] = "numeric" if self.study.continuous else "nominal"
        for frame in self.tables.values():
            frame.insert(len(self.kinds), name, pd.Series("0", frame.index, object))

    def remove_dimension(self, name: str) -> None:
        if len(self.kinds) == 1:
            raise StudyError("A study needs at least one dimension. Add another first.")
        del self.kinds[name]
        self.tables = {title: frame.drop(columns=name) for title, frame in self.tables.items()}

    def rename_dimension(self, name: str, new: str) -> None:
        new = cells.text(new)
        others = {cells.key(other) for other in self.tables["training"].columns if other != name}
        if not new or cells.key(new) in others:
            raise StudyError(f'A dimension cannot be called "{new}". Give it a name of its own.')
        self.kinds = {new if old == name else old: kind for old, kind in self.kinds.items()}
        self.tables = {
            title: frame.rename(columns={name: new}) for title, frame in self.tables.items()
        }
        words = dict(self.about.presentation)
        for part in words.keys() & {"dimensions", "values"}:
            words[part] = {new if old == name else old: said for old, said in words[part].items()}
        self.about = replace(self.about, presentation=words)

    def set_kind(self, name: str, kind: str) -> None:
        self.kinds[name] = kind

    def finish(self) -> Study:
        old, (training, test) = self.study, (self.tables[title] for title in TABLES)
        categories = Categories.named_in(map(cells.text, training["category"].dropna()))
        title = old.title if old.title.endswith(" (edited)") else f"{old.title} (edited)"
        study = Study(
            training.reset_index(drop=True),
            test.reset_index(drop=True),
            scale=old.scale,
            conjunctions=[label for label in old.conjunctions if categories.find(label)],
            dimensions=self.kinds,
            **asdict(replace(self.about, title=title)),
        )
        if (study.items, study.columns) == (old.items, old.columns) or old.answers is None:
            return study.changed(answers=old.answers)
        return self._with_old_responses(study)

    def _with_old_responses(self, study: Study) -> Study:
        """Responses follow an item that is renamed, and go with one that is taken out."""
        old, responses = self.study, self.study.responses
        assert responses is not None
        now = {name: name for name in study.items}
        if self.renamed is not None:
            now[old.items[self.renamed]] = study.items[self.renamed]
        kept = responses.assign(item=responses["item"].map(now)).dropna(subset="item")
        if lost := [c for c in kept["category"].unique() if not study.design.categories.find(c)]:
            raise StudyError(
                f"That would leave no exemplar of {listing(lost[:1])}, which the responses are "
                "about. Add another exemplar of it, or remove the responses first."
            )
        gone = len(responses) - len(kept)
        notes = (f"Removed {counted(gone, 'row')} of responses with their item.",) if gone else ()
        answered = study.with_responses(kept.reset_index(drop=True)) if len(kept) else study
        return answered.changed(about=study.about, notes=notes)
