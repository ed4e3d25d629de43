"""Read the training and test tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from contextmodel.studies import cells
from contextmodel.studies.design import Design, Matrix, Stimuli
from contextmodel.studies.dimensions import read_dimension
from contextmodel.studies.errors import StudyError, listing
from contextmodel.studies.labels import Categories
from contextmodel.studies.parsing import read_table
from contextmodel.studies.sources import Sheet
from contextmodel.studies.table import ITEM, NEVER_POOLED, UNNAMED, Table, Where

MAX_ITEMS = 100_000
MAX_DIMENSIONS = 500
MAX_CATEGORIES = 500

_REMARKS = ("note", "notes", "comment", "comments")


def read_stimuli(
    training: Sheet, test: Sheet | None, declared: Mapping[str, str], where: Where
) -> tuple[Design, Stimuli, list[Table]]:
    """The design, the test items and the tables read. `test` is `training` for one joint table."""
    first = _read(training, {"category"}, where)
    category = first.find("category")
    if category is None:
        raise StudyError(
            f"{first.name} has no category column; its columns are {listing(first.headers)}. "
            "Name the column that holds each item's category `category`."
        )
    kinds = _dimension_kinds(first, declared, where)
    tables = [first]
    if test is not None and test is not training:
        tables.append(_read(test, {*map(cells.key, kinds), *ITEM}, where))
        _check_test_columns(tables[1], kinds, bool(declared), where)
    read = [
        read_dimension(name, [(table, table.find(name) or name) for table in tables], kind)
        for name, kind in kinds.items()
    ]
    stimuli = [
        _stimuli(table, np.column_stack([values[place] for _, values in read]))
        for place, table in enumerate(tables)
    ]

    text = first.text(category)
    first.refuse(
        text.map(category.__eq__, bool), lambda _: "the header is repeated here. Remove this row."
    )
    trained = text.map(bool, bool)
    if test is training:
        trained &= ~text.map(lambda words: words == "NA", bool)
    categories = Categories.named_in(first.keep(trained).text(category).used())
    if not 0 < len(categories.names) <= MAX_CATEGORIES:
        raise StudyError(f"{first.name}: give the items from 1 to {MAX_CATEGORIES} categories.")
    if test is not training:
        first.refuse(
            ~trained,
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
    design = Design(
        dimensions=tuple(dimension for dimension, _ in read),
        categories=categories,
        exemplars=Stimuli(tuple(stimuli[0].names[row] for row in rows), stimuli[0].values[rows]),
        exemplar_labels=tuple(found[text.at(row)] or () for row in rows),
        frequency=_frequency(first.keep(trained)),
    )
    return design, _distinct(tables[-1], stimuli[-1], may_recur=len(tables) == 1), tables


def _read(sheet: Sheet, expected: set[str], where: Where) -> Table:
    table = read_table(sheet, lambda header: cells.key(header) in expected)
    table = table.keep(table.filled())
    # A table that is all of one phase has no rows to choose between.
    varied = {
        name: wanted
        for name, wanted in where.items()
        if (header := table.find(name)) and len(table.text(header).used()) > 1
    }
    table = table.select(varied)
    if not 0 < len(table) <= MAX_ITEMS:
        raise StudyError(f"{table.name} has {len(table):,} items. Give from 1 to {MAX_ITEMS:,}.")
    return table


def _other_columns(table: Table, where: Where) -> list[str]:
    reserved = {"category", "frequency", UNNAMED, *NEVER_POOLED, *map(cells.key, where)}
    item = table.find(*ITEM)
    return [name for name in table.headers if name != item and cells.key(name) not in reserved]


def _dimension_kinds(
    table: Table, declared: Mapping[str, str], where: Where
) -> dict[str, str | None]:
    columns = _other_columns(table, where)
    kinds: dict[str, str | None] = {}
    for name, kind in declared.items():
        header = table.find(name)
        if header is None or header not in columns:
            raise StudyError(
                f"{table.name} has no dimension {name}; it has {listing(columns)}. "
                "Mend the name under [dimensions]."
            )
        if kind not in ("nominal", "numeric"):
            raise StudyError(f'The dimension {name} is "{kind}". Make it "nominal" or "numeric".')
        kinds[header] = kind
    if not declared:
        kinds = {name: None for name in columns if any(table.text(name).used())}
        if remarks := [name for name in kinds if name.casefold() in _REMARKS]:
            raise StudyError(
                f"{table.name}: the column {remarks[0]} would be taken for a dimension. Remove it, "
                "or list the dimensions under [dimensions] in study.toml."
            )
    if not 0 < len(kinds) <= MAX_DIMENSIONS:
        raise StudyError(
            f"{table.name} has {len(kinds):,} dimensions. Give it from 1 to {MAX_DIMENSIONS} "
            "columns of features, beside item and category."
        )
    return kinds


def _check_test_columns(
    test: Table, dimensions: Mapping[str, object], declared: bool, where: Where
) -> None:
    headers = {name: test.find(name) for name in dimensions}
    if absent := [name for name, header in headers.items() if header is None]:
        raise StudyError(
            f"{test.name} has no column {listing(absent, 'or')}; its columns are "
            f"{listing(test.headers)}. Give it the dimensions of the training table."
        )
    others = [name for name in _other_columns(test, where) if name not in headers.values()]
    if not declared and (extra := [name for name in others if any(test.text(name).used())]):
        raise StudyError(
            f"{test.name} has {listing(extra)}, which the training table lacks. Add it there, "
            "remove it here, or list the dimensions under [dimensions] in study.toml."
        )


def _stimuli(table: Table, values: Matrix) -> Stimuli:
    table.refuse(
        np.isfinite(values).sum(axis=1) == 0,
        lambda _: "the item has no values, so it would match everything. Fill it in or remove it.",
    )
    names = [str(row) for row in range(1, len(table) + 1)]
    if header := table.find(*ITEM, UNNAMED):
        given = [cells.name(words) for words in table.text(header).to_list()]
        from_pandas = header == UNNAMED and given == [str(row) for row in range(len(table))]
        if any(given) and not from_pandas:
            names = given
            table.refuse(np.array(names) == "", lambda _: "the item has no name. Give it one.")
            table.refuse(
                (np.arange(len(names)) == len(names) - 1)
                & (names[-1].casefold() in cells.SUMMARIES - {"sd", "se"}),
                lambda _: f'"{names[-1]}" looks like a summary row. Remove it, or rename the item.',
            )
    return Stimuli(tuple(names), values)


def _frequency(table: Table) -> Matrix:
    header = table.find("frequency")
    if header is None:
        return np.ones(len(table))
    frequency = np.nan_to_num(table.numbers(header), nan=1.0)
    table.refuse(
        frequency <= 0,
        lambda row: f"the frequency is {frequency[row]:g}. Make it more than 0, or remove the row.",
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
    return Stimuli(tuple(dict.fromkeys(stimuli.names)), stimuli.values[~repeated])
