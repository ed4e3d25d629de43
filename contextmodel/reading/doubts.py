"""Questions about the training and test tables: what is a dimension, and what only looks it."""

from collections.abc import Mapping, Sequence

import numpy as np

from contextmodel.reading import headers
from contextmodel.reading.options import Arguments, Options, Question
from contextmodel.reading.roles import DIMENSION, Roles, counts_rows, having, the
from contextmodel.reading.table import Table, joined
from contextmodel.studies import cells
from contextmodel.studies.design import Dimension, Stimuli
from contextmodel.studies.wording import listing


def which_rows(table: Table, header: str) -> Question:
    """The question about a column whose several values may mark kinds of trial, or groups."""
    values = table.text(header).used()
    keeps = {
        f"Keep only {value or 'the empty ones'}": {"where": {header: value}} for value in values[:8]
    }
    return Question(
        f"{table.name}: {header} has several values ({listing(values)}), "
        "which may not belong together.",
        keeps
        | {"Pool them": {"pool": [header]}}
        | {"They are conditions": {"columns": {"condition": header}}},
    )


def check_stages(table: Table, options: Options) -> None:
    """The only table of items has rows for training, and others that would be learned too."""
    for header in table.headers if "trained" not in options.columns else ():
        values = table.text(header).used()
        wanted = next(
            (one for name, one in options.where.items() if table.find(name) == header), ()
        )
        trained = list(filter(headers.is_training, values))
        staged = headers.is_mark(header) or all(map(headers.is_stage, values))
        filtered = any(map(headers.is_training, wanted)) or (not wanted and options.settles(header))
        if staged and 0 < len(trained) < len(values) and not filtered:
            raise Question(
                which_rows(table, header).doubt,
                {
                    f"Learn {listing(trained)}, and test all": {"columns": {"trained": header}},
                    f"Keep only {trained[0]}": {"where": {header: trained[0]}},
                    "Pool them": {"pool": [header]},
                },
            )


def check_categories(table: Table, header: str, joint: bool, options: Options) -> None:
    """A category called "transfer" may say that its items were in none."""
    text, missing = table.text(header), set(map(cells.key, options.missing or ()))
    given = [words for words in text.used() if words and cells.key(words) not in missing]
    for words in filter(headers.is_untrained, given if len(given) > 2 else ()):
        if not options.is_real(words):
            table.ask(
                text.map(words.__eq__, bool),
                f'"{words}" may be a category to learn, or may mark items that are only tested.'
                + " If it does, move them to test.csv." * (not joint),
                ({"They are only tested": {"missing": [words]}} if joint else {})
                | {"It is a category": options.vouching_for(words)},
            )


def check_marks(table: Table, roles: Roles, options: Options) -> None:
    """Ask about a column of conditions, which would be pooled or taken for a dimension."""
    guessed = [] if options.dimensions else having(roles, DIMENSION)
    for header in table.headers:
        values = table.text(header).used()
        if len(values) < 2 or options.settles(header):
            continue
        staged = headers.is_block(header) or all(map(headers.is_stage, values))
        if header in guessed and (headers.is_mark(header) or staged):
            question = which_rows(table, header)
            raise Question(
                question.doubt, question.answers | {"It is a dimension": {"dimensions": guessed}}
            )
        if header not in roles and headers.is_mark(header):
            raise which_rows(table, header)


def check_labels(tables: Sequence[Table], roles: Roles) -> None:
    """Ask about the columns that were taken for dimensions, but may only name or annotate items."""
    dimensions = having(roles, DIMENSION)
    category = having(roles, "category")[0]
    doubts = {name: _doubt(tables, name, len(dimensions) - 1, category) for name in dimensions}
    if doubts := {name: doubt for name, doubt in doubts.items() if doubt}:
        others = [name for name in dimensions if name not in doubts]
        ways: dict[str, Arguments] = {
            f"{name} is how often": {"dimensions": others, "columns": {"frequency": name}}
            for name in doubts
            if others and headers.is_how_often(name)
        }
        ways |= {f"Leave out {listing(doubts)}": {"dimensions": others}} if others else {}
        if all(table.find(name) for table in tables for name in doubts):
            ways[f"Keep {listing(doubts)}"] = {"dimensions": dimensions}
        raise Question(f"{tables[0].name}: " + "; ".join(doubts.values()) + ".", ways)


def _doubt(tables: Sequence[Table], name: str, others: int, category: str) -> str:
    rows, values = len(tables[0]), tables[0].text(name).used()
    measured = any(words[:1].isdigit() or cells.number(words) is not None for words in values)
    counting = ((header := table.find(name)) and counts_rows(table, header) for table in tables)
    if headers.is_remark(name) or headers.is_label(name):
        return f"the column {name} would be taken for a dimension, but may only be a label"
    if headers.is_how_often(name) and tables[0].is_numeric(name):
        return f"{name} would be taken for a dimension, but may say how often each was shown"
    if headers.is_result(name):
        return f"{name} would be taken for a dimension, but may not describe the items"
    if headers.is_answer(name) and _mirrors(tables[0], name, category):
        return f"{name} would be taken for a dimension, but may only repeat the category"
    if others and not tables[-1].find(name):
        return f"{tables[-1].name} has no column {name}. If it is a dimension, add it there"
    if others and len(values) == rows > 3 and not measured:
        return f"{name} differs on every row, as a name would"
    if others > 1 and rows > 4 and all(counting):
        return f"{name} only counts the rows, as a name would"
    return ""


def _mirrors(table: Table, first: str, second: str) -> bool:
    pairs = joined([table.text(first), table.text(second)], lambda *row: "\t".join(row))
    return len(pairs.used()) == len(table.text(second).used())


def check_frequency(tables: Sequence[Table], roles: Roles, options: Options) -> None:
    """A grating has a frequency too. Test items would then have one, or else it looks measured."""
    training, test, header = tables[0], tables[-1], the(roles, "frequency")
    if header is None or "frequency" in options.columns or any(options.dimensions.values()):
        return
    if test is training:
        test = training.keep(~training.text(having(roles, "category")[0]).map(bool, bool))
    if len(test):
        doubtful = (found := test.find(header)) is not None and test.is_numeric(found)
    else:
        values = training.numbers(header)
        doubtful = bool(np.nansum(values % 1)) and len(set(values)) > 3
    if doubtful:
        both = [name for name in training.headers if roles.get(name) in (DIMENSION, "frequency")]
        raise Question(
            f"{training.name}: is {header} a dimension, or how often each was shown?",
            {"A dimension": {"dimensions": both}, "How often": {"columns": {"frequency": header}}},
        )


def check_tested_values(
    name: str,
    dimensions: Sequence[Dimension],
    stimuli: Sequence[Stimuli],
    kinds: Mapping[str, str | None],
) -> None:
    """S and L in the test would match no exemplar that is small or large."""
    unmatched = {}
    for place, dimension in enumerate(dimensions):
        if dimension.levels is None or kinds[dimension.name]:
            continue
        trained, tested = (
            dict.fromkeys(filter(None, map(dimension.spell, np.unique(one.values[:, place]))))
            for one in (stimuli[0], stimuli[-1])
        )
        if tested and not trained.keys() & tested.keys():
            unmatched[dimension.name] = tested, trained
    for dimension_name, (tested, trained) in unmatched.items():
        # One new value on one dimension is a common design.
        if len(tested) > 1 or len(unmatched) == len(dimensions):
            raise Question(
                f"{name}: no test value of {dimension_name} ({listing(tested)}) occurs in "
                f"training ({listing(trained)}). Spell them alike in both tables.",
                {
                    "They are new values": {
                        "dimensions": {**kinds, **dict.fromkeys(unmatched, "nominal")}
                    }
                },
            )
