"""Read the training and test tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from contextmodel.reading import conditions, doubts, headers
from contextmodel.reading.account import POOLED, Reading
from contextmodel.reading.dimensions import read_dimension
from contextmodel.reading.images import Images
from contextmodel.reading.options import OF_STIMULI, Options, Question
from contextmodel.reading.parsing import read_table
from contextmodel.reading.roles import (
    DIMENSION,
    Roles,
    having,
    stimulus_roles,
    the,
)
from contextmodel.reading.sources import Sheet
from contextmodel.reading.table import Table
from contextmodel.studies import cells
from contextmodel.studies.design import Design, Dimension, Matrix, Stimuli
from contextmodel.studies.errors import StudyError
from contextmodel.studies.labels import Categories
from contextmodel.studies.wording import counted, listing

MAX_ITEMS = 100_000
MAX_DIMENSIONS = 500
MAX_CATEGORIES = 500


@dataclass
class _Part:
    name: str  # "training" or "test"
    sheet: Sheet
    table: Table
    roles: Roles


def read_stimuli(
    training: Sheet, test: Sheet | None, reading: Reading, images: Images
) -> dict[str, tuple[Design, Stimuli]]:
    """The design and test items of all, under "", and of each condition.

    `test` is `training` for one joint table.
    """
    options, joint = reading.options, test is training
    first = _read(training, ["category"], options, alone=test in (None, training))
    roles = stimulus_roles(first, options, image=images.column(first))
    reading.seen.append(("training", first, roles))
    category, kinds = _check_training(first, roles, options)
    doubts.check_marks(first, roles, options)
    doubts.check_categories(first, category, joint, options)
    parts = [_Part("training", training, first, roles)]
    if test is not None and not joint:
        second = _read(test, list(kinds), options)
        parts.append(
            _Part(
                "test", test, second, stimulus_roles(second, options, kinds, images.column(second))
            )
        )
    tables = [part.table for part in parts]
    if not options.dimensions:
        doubts.check_labels(tables, roles)
    doubts.check_frequency(tables, roles, options)
    first.check_used(roles, _untrained_rows(first, category) if joint else ())
    for part in parts[1:]:
        part.roles = _check_test(part.table, part.roles, list(kinds), options)

    dimensions, values = zip(
        *(
            read_dimension(name, [(t, t.find(name) or name) for t in tables], kinds, options)
            for name in kinds
        ),
        strict=True,
    )
    stimuli = [
        _stimuli(part.table, the(part.roles, "item"), np.column_stack(columns))
        for part, columns in zip(parts, zip(*values, strict=True), strict=True)
    ]
    stimuli = [
        replace(one, images=images.of(table, one.names))
        for table, one in zip(tables, stimuli, strict=True)
    ]
    doubts.check_tested_values(tables[-1].name, dimensions, stimuli, kinds)
    for part, read in zip(parts, stimuli, strict=True):
        pooled = {header: POOLED for header in part.table.headers if options.settles(header)}
        reading.use(part.sheet, part.name, part.table, pooled | part.roles, len(read))
    if unseen := int((_frequency(first, roles) == 0).sum()):
        reading.remarks.append(
            f"{first.name}: not learned, as the frequency is 0: {counted(unseen, 'exemplar')}."
        )
    design = _design(parts[0], dimensions, stimuli[0], joint, options)
    named = conditions.named_in([(part.table, part.roles) for part in parts])
    by_condition, may_recur = bool(named and the(parts[-1].roles, "condition")), len(parts) == 1
    shared = stimuli[-1] if by_condition else _distinct(tables[-1], stimuli[-1], may_recur)
    found = {"": (design, shared)}
    for name in named:
        (part, exemplars), (tested, items) = (
            _in_condition(parts[at], stimuli[at], name) for at in (0, _testing(parts, name))
        )
        found[name] = (
            design
            if part is parts[0]
            else _design(part, dimensions, exemplars, joint, options, design),
            shared
            if tested is parts[-1]
            else _distinct(tested.table, items, may_recur or tested.name == "training"),
        )
    if by_condition:
        every = [items for _, items in list(found.values())[1:]]
        names = tuple(name for items in every for name in items.names)
        files = tuple(file for items in every for file in items.images)
        joined = Stimuli(names, np.vstack([items.values for items in every]), files)
        found[""] = design, joined.only(~pd.Index(names).duplicated())
    return found


def _testing(parts: Sequence[_Part], condition: str) -> int:
    """The table that has a condition's test items: the training table, if the other has none."""
    header = the(parts[-1].roles, "condition")
    return 0 if header and not conditions.rows_of(parts[-1].table, header, condition).any() else -1


def _in_condition(part: _Part, stimuli: Stimuli, name: str) -> tuple[_Part, Stimuli]:
    """A table without the column holds for every condition."""
    if not name or (header := the(part.roles, "condition")) is None:
        return part, stimuli
    table = part.table
    table.refuse(
        conditions.rows_of(table, header, ""), lambda _: "the condition is empty. Fill it in."
    )
    if not (rows := conditions.rows_of(table, header, name)).any():
        raise StudyError(f"{table.name} has no items for the condition {name}. Give it some.")
    own = stimuli.only(rows)
    if not any(table.text(one).used() != [""] for one in having(part.roles, "item")):
        own = replace(own, names=tuple(str(row + 1) for row in range(len(own))))
    return replace(part, table=table.keep(rows)), own


def _design(
    part: _Part,
    dimensions: tuple[Dimension, ...],
    stimuli: Stimuli,
    joint: bool,
    options: Options,
    whole: Design | None = None,
) -> Design:
    first, roles = part.table, part.roles
    category, frequency = having(roles, "category")[0], _frequency(first, roles)
    text = first.text(category)
    first.refuse(
        text.map(category.__eq__, bool), lambda _: "the header is repeated here. Remove this row."
    )
    none = {"", "NA", *(options.missing or ())} if joint else {""}
    named, shown = ~text.map(none.__contains__, bool), np.ones(len(first), bool)
    if stage := the(roles, "trained"):
        shown = first.text(stage).map(headers.is_training, bool)
    trained = named & shown & (frequency > 0)
    categories = Categories.named_in(text[trained].used())
    if whole:  # every condition has its categories in one order, and one spelling
        own = {
            place for words in text[trained].used() for place in whole.categories.find(words) or ()
        }
        categories = Categories([whole.categories.names[place] for place in sorted(own)])
    if not 0 < len(categories.names) <= MAX_CATEGORIES:
        raise StudyError(f"{first.name}: give the items from 1 to {MAX_CATEGORIES} categories.")
    if not joint:
        first.refuse(
            ~named & shown,
            lambda _: (
                f"the category is empty. Give it one ({listing(categories.names, 'or')}), "
                "or move the item to test.csv."
            ),
        )
    found = {words: categories.find(words) for words in text.used()}
    first.refuse(
        trained & text.map(lambda words: not found.get(words), bool),
        lambda row: f'the category "{text.at(row)}" is incomplete. Write a conjunction as A&B.',
    )
    rows = np.flatnonzero(trained).tolist()
    return Design(
        dimensions=dimensions,
        categories=categories,
        exemplars=stimuli.only(trained),
        exemplar_labels=tuple(found[text.at(row)] or () for row in rows),
        frequency=frequency[rows],
    )


def _read(sheet: Sheet, names: Sequence[str], options: Options, alone: bool = False) -> Table:
    wanted = {"item", "stimulus", *map(cells.key, names)}
    table = read_table(sheet, lambda cell: 2 * (cells.key(cell) in wanted), lambda _: True)
    table = table.without(~table.filled(), "")
    if alone:
        doubts.check_stages(table, options)
    stage = [table.find(name) for name in options.columns.get("trained", ())]
    # A table that is all of one phase has no rows to choose between.
    varied = {
        name: kept
        for name, kept in options.where.items()
        if (header := table.find(name)) and len(table.text(header).used()) > 1
        if header not in stage
    }
    table = table.select(varied)
    if not 0 < len(table) <= MAX_ITEMS:
        raise StudyError(f"{table.name} has {len(table):,} items. Give from 1 to {MAX_ITEMS:,}.")
    return table


def _check_training(
    table: Table, roles: Roles, options: Options
) -> tuple[str, dict[str, str | None]]:
    """Its category column, and each dimension's kind where that was declared."""
    if (category := the(roles, "category")) is None:
        raise StudyError(
            f"{table.name} has no category column; its columns are {listing(table.headers)}. "
            "Name the column that holds each item's category `category`."
        )
    kinds: dict[str, str | None] = dict.fromkeys(having(roles, DIMENSION))
    for name, kind in options.dimensions.items():
        if (header := table.find(name)) is None:
            raise StudyError(
                f"{table.name} has no dimension {name}; it has {listing(table.headers)}. "
                "Mend the name among the dimensions."
            )
        if kind not in (None, "nominal", "numeric"):
            raise StudyError(f'The dimension {name} is "{kind}". Make it "nominal" or "numeric".')
        kinds[header] = kind
    if not 0 < len(kinds) <= MAX_DIMENSIONS:
        raise StudyError(
            f"{table.name} has {len(kinds):,} dimensions. Give it from 1 to {MAX_DIMENSIONS} "
            "columns of features, beside item and category."
        )
    return category, kinds


def _untrained_rows(table: Table, category: str) -> list[int]:
    """In a joint table, a row may leave off a last cell for its category, if none has slid left."""
    if table.headers[-1] != category or len(table.headers) < 2:
        return []
    labels = set(table.text(category).used())
    before = table.text(table.headers[-2]).map(labels.__contains__, bool)
    return [
        row for row in table.frame.index[~before] if table.short.get(row) == len(table.headers) - 1
    ]


def _check_test(test: Table, roles: Roles, dimensions: list[str], options: Options) -> Roles:
    """The roles that the test table's columns keep."""
    if absent := [name for name in dimensions if test.find(name) is None]:
        raise StudyError(
            f"{test.name} has no column {listing(absent, 'or')}; its columns are "
            f"{listing(test.headers)}. Give it the dimensions of the training table."
        )
    spare = [h for h in test.headers if h not in roles and any(test.text(h).used())]
    for header in (h for h in spare if h not in test.unnamed and not options.settles(h)):
        values = test.text(header).used()
        if cells.key(header) in ("condition", "phase") and len(values) > 1:
            raise doubts.which_rows(test, header)
        if not (options.dimensions or headers.is_label(header) or headers.is_mark(header)):
            raise Question(
                f"{test.name} has {header}, which the training table lacks. If it is a dimension, "
                "add it there.",
                {"Leave it out": {"dimensions": dimensions}},
            )
    roles = {
        header: role for header, role in roles.items() if role not in ("category", *OF_STIMULI)
    }
    test.check_used(roles)
    return roles


def _stimuli(table: Table, header: str | None, values: Matrix) -> Stimuli:
    table.refuse(
        np.isfinite(values).sum(axis=1) == 0,
        lambda _: "the item has no values, so it would match everything. Fill it in or remove it.",
    )
    names = [str(row) for row in range(1, len(table) + 1)]
    if header:
        given = [cells.name(words) for words in table.text(header).to_list()]
        if any(given):
            names = given
            table.refuse(np.array(names) == "", lambda _: "the item has no name. Give it one.")
            table.refuse(
                (np.arange(len(names)) == len(names) - 1) & headers.is_summary(names[-1]),
                lambda _: f'"{names[-1]}" looks like a summary row. Remove it, or rename the item.',
            )
    return Stimuli(tuple(names), values)


def _frequency(table: Table, roles: Roles) -> Matrix:
    if (header := the(roles, "frequency")) is None:
        return np.ones(len(table))
    frequency = np.nan_to_num(table.numbers(header), nan=1.0)
    table.refuse(
        frequency < 0, lambda row: f"the frequency is {frequency[row]:g}. Make it 0 or more."
    )
    return frequency


def _distinct(table: Table, stimuli: Stimuli, may_recur: bool) -> Stimuli:
    """The test items. An exemplar that recurs in training is tested once."""
    repeated = pd.Index(stimuli.names).duplicated()
    clash = repeated
    if may_recur and repeated.any():
        rows = pd.DataFrame(stimuli.values).assign(name=stimuli.names)
        clash = repeated & ~rows.duplicated().to_numpy()
    table.refuse(
        clash, lambda row: f'two test items are called "{stimuli.names[row]}". Rename one of them.'
    )
    return stimuli.only(~repeated)
