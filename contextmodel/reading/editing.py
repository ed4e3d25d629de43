"""Edit a study's training and test tables. Each edit gives a new study, or raises."""

import csv
import io
from dataclasses import asdict, dataclass, replace
from itertools import count

import pandas as pd

from contextmodel.reading import study as reader
from contextmodel.reading.curves import with_schedule
from contextmodel.reading.sources import File, Source
from contextmodel.reading.study import SETTLED, image_files, with_table
from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError
from contextmodel.studies.labels import Categories
from contextmodel.studies.schedule import Schedule
from contextmodel.studies.study import About, Study
from contextmodel.studies.wording import counted, listing

TABLES = ("training", "test")


@dataclass
class Draft:
    """A study's tables as cells that can be typed over. `finish` checks them as any file is."""

    study: Study
    tables: dict[str, pd.DataFrame]
    kinds: dict[str, str]
    about: About
    scale: tuple[float, float] | None
    images: list[File]
    renamed: int | None = None  # the test item whose name was typed over
    replaced: bool = False  # a whole table was

    @classmethod
    def of(cls, study: Study) -> Draft:
        training, header = study.training, study.design.frequency_header
        if header not in training:
            training.insert(list(training).index("category") + 1, header, 1.0)
        tables = {"training": training.astype(object), "test": study.test.astype(object)}
        return cls(
            study,
            tables,
            {d.name: d.kind for d in study.design.dimensions},
            study.about,
            study.scale,
            image_files(study),
        )

    def type_in(self, table: str, row: int, column: int, words: str) -> None:
        frame, categories = self.tables[table], self.study.design.categories
        label = frame.columns[column] == "category" and categories.find(cells.text(words))
        # The first row to name a category spells it, so moving an exemplar could rename one.
        if label and label != categories.find(cells.text(frame.iloc[row, column])):
            words = categories.spell(label)
        frame.iloc[row, column] = words
        if (table, column) == ("test", 0):
            self.renamed = row

    def paste(self, table: str, row: int, column: int, text: str) -> None:
        """Cells copied from a spreadsheet, from this cell on. The table grows to take them."""
        block = _block(text)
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

    def is_whole_table(self, table: str, text: str) -> bool:
        """Whether pasted cells have a header with all that this table needs."""
        header = {cells.key(cells.text(cell)) for row in _block(text)[:1] for cell in row}
        needed = {"category"} if table == "training" else set(map(cells.key, self.kinds))
        return needed <= header and (table == "test" or len(header) > 1)

    def replace_table(self, table: str, text: str) -> None:
        """A pasted table of these dimensions, read as a file is, in place of the old one."""
        given: dict[str, Source] = {**self.tables, table: File("the pasted table", text.encode())}
        study = reader.Study(
            given["training"],
            given["test"],
            images=self.images,
            dimensions=self.kinds,
            **SETTLED,
        )
        self.tables[table], self.replaced = Draft.of(study).tables[table], True

    def add_rows(self, table: str, number: int = 1, blank: bool = False) -> None:
        """Rows under new names. Unless blank they copy the last, so the study stays valid."""
        frame = self.tables[table]
        taken = {name for one in self.tables.values() for name in one["item"]}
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
        for part in words.keys() & {"dimensions", "values", "features"}:
            words[part] = {new if old == name else old: said for old, said in words[part].items()}
        self.about = replace(self.about, presentation=words)

    def add_images(self, files: list[File]) -> None:
        """Each takes the place of any that has its name."""
        names = {file.name.casefold() for file in files}
        self.images = [one for one in self.images if one.name.casefold() not in names] + files

    def set_kind(self, name: str, kind: str) -> None:
        self.kinds[name] = kind

    def describe(self, what: str, words: str) -> None:
        if what not in ("title", "description", "source") or not (
            cells.text(words) or what != "title"
        ):
            raise StudyError("A study needs a title.")
        self.about = replace(self.about, **{what: cells.text(words)})  # type: ignore[arg-type]

    def present(self, **said: object) -> None:
        """Change how it is shown. None takes a setting away."""
        changed = {**self.about.presentation, **said}
        kept = {name: value for name, value in changed.items() if value is not None}
        self.about = replace(self.about, presentation=kept)

    def set_responses(self, kind: str) -> None:
        """Whether people give "choices", "ratings" or "curves"."""
        study = self.study
        if study.answered and (study.rated, study.has_curves) != (
            kind == "ratings",
            kind == "curves",
        ):
            raise StudyError(f"The study's responses are not {kind}. Remove them first.")
        self.present(ends=None, asked=None)
        self.scale = (self.scale or (1, 7)) if kind == "ratings" else None
        self.about = with_schedule(study.changed(about=self.about), curves=kind == "curves").about

    def set_schedule(self, what: str, words: str) -> None:
        number = cells.number(cells.text(words))
        given = int(number) if number is not None and number % 1 == 0 else words
        schedule = Schedule.of({**self.about.schedule, what: given})
        answered = (int(one.cell.max()) + 1 for one in self.study.answered)
        if self.study.has_curves and schedule.blocks < (last := max(answered, default=0)):
            raise StudyError(f"The responses go on to block {last}, so the schedule must too.")
        self.about = with_schedule(self.study, **{what: given}).about

    def set_scale(self, end: int, words: str) -> None:
        scale: list[float | None] = [*(self.scale or (1, 7))]
        scale[end] = cells.number(cells.text(words))
        low, high = scale
        if low is None or high is None or low >= high:
            raise StudyError("The scale must run from one number to a higher one.")
        self.scale = low, high

    def finish(self) -> Study:
        old, training = self.study, self.tables["training"]
        categories = Categories.named_in(map(cells.text, training["category"].dropna()))
        study = reader.Study(
            training.reset_index(drop=True),
            self._test(),
            scale=self.scale,
            images=self.images,
            conjunctions=[label for label in old.conjunctions if categories.find(label)],
            dimensions=self.kinds,
            **SETTLED,
            **asdict(self.about),
        )
        if study.images:  # one that no row names just now may be named again
            study = study.changed(images={**old.images, **study.images})
        same = (study.items, study.columns, study.scale) == (old.items, old.columns, old.scale)
        same = same and not (old.conditions or study.conditions or old.has_curves)
        answered = self._with_old_responses(study) if old.answered and not same else None
        edited = answered or study.changed(answers=old.answers)
        # The account is of the files that were read, which an edit does not undo.
        notes = dict.fromkeys([*edited.notes, *(old.account.notes if old.account else ())])
        return edited.changed(account=old.account, notes=tuple(notes))

    def _test(self) -> pd.DataFrame | None:
        """Where every exemplar is tested, and nobody has answered yet, those items follow them."""
        old, now = Draft.of(self.study).tables, self.tables
        test, columns = now["test"].reset_index(drop=True), list(old["test"])
        answered = self.study.answered and not self.study.has_curves
        if answered or not test.equals(old["test"]) or now["training"].equals(old["training"]):
            return test
        learned = set(_rows(old["training"].reindex(columns=columns)))
        if not learned <= set(_rows(test)):
            return test
        others = test[[row not in learned for row in _rows(test)]]
        both = pd.concat([now["training"].reindex(columns=columns), others], ignore_index=True)
        return both[~pd.Series(_rows(both)).duplicated()] if len(others) else None

    def _with_old_responses(self, study: Study) -> Study:
        """Responses follow an item that is renamed, and go with one that is taken out."""
        old, responses = self.study, self.study.responses
        assert responses is not None
        if study.conditions and "condition" not in responses:
            raise StudyError("The responses are of no condition. Remove them first.")
        kept = (
            self._curves_left(responses, study) if old.has_curves else self._left(responses, study)
        )
        gone = len(responses) - len(kept)
        notes = [f"Removed {counted(gone, 'row')} of responses that no longer fit."] * bool(gone)
        answered = with_table(study, kept.reset_index(drop=True)) if len(kept) else study
        return answered.changed(about=study.about, notes=(*study.notes, *notes))

    def _curves_left(self, curves: pd.DataFrame, study: Study) -> pd.DataFrame:
        return curves[curves["condition"].isin(study.conditions)] if study.conditions else curves

    def _left(self, kept: pd.DataFrame, study: Study) -> pd.DataFrame:
        old = self.study
        if self.renamed is not None:
            was, now = old.test.iloc[self.renamed], self.tables["test"].iloc[self.renamed]
            here = kept["condition"] == was["condition"] if "condition" in was else True
            new_name = cells.name(cells.text(now["item"]))
            kept = kept.assign(
                item=kept["item"].mask((kept["item"] == was["item"]) & here, new_name)
            )
        if study.conditions:
            pairs = {(name, item) for name, one in study.by_condition.items() for item in one.items}
            kept = kept[
                [pair in pairs for pair in zip(kept["condition"], kept["item"], strict=True)]
            ]
        kept = kept[kept["item"].isin(study.items)]
        lost = [
            name for name in kept["category"].unique() if not study.design.categories.find(name)
        ]
        if lost and self.replaced:
            kept = kept[:0]
        elif lost:
            raise StudyError(
                f"That would leave no exemplar of {listing(lost[:1])}, which the responses are "
                "about. Add another exemplar of it, or remove the responses first."
            )
        return kept


def _rows(frame: pd.DataFrame) -> list[tuple[str, ...]]:
    return [tuple(map(cells.text, row)) for row in frame.to_numpy(object)]


def _block(text: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text.rstrip("\r\n"), newline=None), "excel-tab"))


def new_study() -> Study:
    """The smallest study that shows something, to type or paste over."""
    training = {
        "item": list("abcd"),
        "D1": [0, 0, 1, 1],
        "D2": [0, 1, 0, 1],
        "category": list("AABB"),
    }
    kinds = {"D1": "nominal", "D2": "nominal"}
    return reader.Study(pd.DataFrame(training), dimensions=kinds, title="New study").changed(
        account=None
    )
