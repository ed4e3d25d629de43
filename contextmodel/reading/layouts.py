"""The ways in which a table can lay out responses. Each gives a flat list of answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from contextmodel.reading import curve_layouts, headers
from contextmodel.reading.amounts import kind_of
from contextmodel.reading.answers import Answers
from contextmodel.reading.names import Names
from contextmodel.reading.options import KINDS, OF_CURVES, OF_STIMULI, Arguments, Question
from contextmodel.reading.roles import (
    DIMENSION,
    FILTER,
    KEYS,
    OF_CATEGORY,
    OF_ITEM,
    OF_PERSON,
    Roles,
    having,
    the,
)
from contextmodel.reading.table import Rows, Table, Text, joined
from contextmodel.studies import cells
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import StudyError
from contextmodel.studies.responses import Positions
from contextmodel.studies.wording import listing

_NO_RESPONSE = "skipped {} with no response"


def either(table: Table, columns: Sequence[str], is_given: Callable[[str], object]) -> Text:
    """One column out of several, such as PsychoPy's for each routine. A row may fill only one."""
    texts = [table.text(header) for header in columns]
    if len(texts) == 1:
        return texts[0]
    clash = joined(texts, lambda *row: "x" * (len({words for words in row if is_given(words)}) > 1))
    table.refuse(
        clash.map(bool, bool),
        lambda _: f"{listing(columns)} disagree, so it is not clear which to read. Name only one.",
    )
    return joined(texts, lambda *row: next(filter(is_given, row), ""))


def _items(table: Table, roles: Roles, names: Names) -> Text:
    if columns := having(roles, "item"):
        return either(table, columns, lambda words: not cells.is_blank(words))
    return names.item_by_values(table, having(roles, DIMENSION))


def meanings(table: Table, roles: Roles, names: Names, text: Text, row: Positions) -> Text:
    header = the(roles, KEYS) or (names.options.keys_by and table.find(names.options.keys_by))
    return names.meanings(text, table.text(header)[row] if header else None)


def _stacked(table: Table, columns: Sequence[str]) -> tuple[Text, Positions, Positions]:
    """Several columns' cells end to end, with each one's column and row."""
    given = pd.Index([words for header in columns for words in table.text(header).to_list()])
    codes, distinct = given.factorize()
    column, row = np.divmod(np.arange(len(given)), max(len(table), 1))
    return Text(codes, list(distinct)), column, row


def _trials(table: Table, roles: Roles, names: Names) -> Answers:
    """A row for each trial, or for several whose columns the user has said to pool."""
    columns, item = having(roles, "response"), _items(table, roles, names)
    if any(map(names.options.settles, columns)) and len(columns) > 1:
        keys, _, row = _stacked(table, columns)
        item = item[row]
    else:
        keys = either(table, columns, lambda w: not cells.is_blank(w) and w != "None")
        row = np.arange(len(table))
    chosen = meanings(table, roles, names, keys, row)
    # A key that ends the instructions has no item, and is no category.
    is_category = chosen.map(lambda words: bool(names.label(words)), bool)
    is_answer = is_category | (chosen.map(bool, bool) & item.map(bool, bool))
    return Answers(table, "trial", row, item, chosen, np.ones(len(row))).only(
        is_answer, _NO_RESPONSE
    )


def _people_across(table: Table, roles: Roles, names: Names) -> Answers:
    """A row for each item, and a column for each person."""
    columns = having(roles, OF_PERSON)
    keys, column, row = _stacked(table, columns)
    chosen, item = meanings(table, roles, names, keys, row), _items(table, roles, names)[row]
    answers = Answers(table, "trial", row, item, chosen, np.ones(len(row)), Text(column, columns))
    return answers.only(chosen.map(bool, bool), _NO_RESPONSE)


def _pairs(table: Table, roles: Roles, names: Names) -> Answers:
    """A row for each item and category, with its rating, count or proportion."""
    kind, row = next(kind for kind in KINDS if the(roles, kind)), np.arange(len(table))
    text = table.text(the(roles, "category") or having(roles, "response")[0])
    category = meanings(table, roles, names, text, row)
    value = table.numbers(having(roles, kind)[0], names.options.missing)
    if kind == "count" and not np.isnan(value).all():
        value = _with_zeros(table, value, np.isnan(value) & category.map(bool, bool), names)
    answers = Answers(table, kind, row, _items(table, roles, names), category, value)
    return answers.only(
        ~np.isnan(value) & (category.map(bool, bool) | ~text.map(bool, bool)), _NO_RESPONSE
    )


def _with_zeros(table: Table, counts: Matrix, empty: Rows, names: Names) -> Matrix:
    if empty.any() and "empty" not in names.options.use:
        doubt = "a count is empty. Type 0 if nobody chose it."
        table.ask(empty, doubt, {"An empty count is 0": {"use": ["empty"]}})
    return np.nan_to_num(counts)


def _grid(table: Table, roles: Roles, names: Names) -> Answers:
    """A row for each item, and a column for each category."""
    columns = having(roles, OF_CATEGORY)
    if len({names.label(header) for header in columns}) < len(columns):
        raise StudyError(f"{table.name}: two of {listing(columns)} are one category. Keep one.")
    grid = np.column_stack([table.numbers(header, names.options.missing) for header in columns])
    row, column = np.nonzero(~np.isnan(grid))
    category = meanings(table, roles, names, Text(column, columns), row)
    answers = Answers(table, "", row, _items(table, roles, names)[row], category, grid[row, column])
    answers = answers.only(np.ones(len(row), bool), _NO_RESPONSE)
    table, grid = answers.table, grid[~np.isnan(grid).all(axis=1)]
    if not len(table):
        return answers
    _ask_about_other_numbers(table, roles, names)
    person = the(roles, "participant")
    if not (person and any(table.text(person).used())):
        items = _items(table, roles, names)
        if (again := pd.Index(items.to_list()).duplicated() & items.map(bool, bool)).any():
            spare = [h for h in table.headers if h not in roles and len(table.text(h).used()) > 1]
            table.ask(
                again,
                f"{items.at(int(again.argmax()))} has a row already. Keep one, or, if they are "
                "different people's, name each in a participant column.",
                {f"{h} says whose they are": {"columns": {"participant": h}} for h in spare[:4]},
            )
    kind = names.options.values or kind_of(answers, grid, roles, names)
    if kind == "count" and not the(roles, "n"):  # a total says what the empty one is
        _with_zeros(table, grid, np.isnan(grid.sum(axis=1)), names)
    return replace(answers, kind=kind)


def _survey(table: Table, roles: Roles, names: Names) -> Answers:
    """A row for each person, and a column for each item, or for each item and category."""
    columns = having(roles, OF_ITEM)
    first = table.headers[0]
    categories_down = first not in columns and all(map(names.label, table.text(first).used()))
    if categories_down and all(map(table.is_numeric, columns)):
        raise StudyError(
            f"{table.name} has the items across and the categories down. "
            "Transpose it, so that each item has a row."
        )
    items, rated = zip(*(names.question(header) or ("", "") for header in columns), strict=True)
    text, column, row = _stacked(table, columns)
    if all(rated):
        kind, text = names.options.values or "rating", Text(column, list(rated))
        value = np.concatenate([table.numbers(header, names.options.missing) for header in columns])
    else:
        kind, value = "trial", np.ones(len(row))
    category = meanings(table, roles, names, text, row)
    answers = Answers(table, kind, row, Text(column, list(items)), category, value)
    return answers.only(~np.isnan(value) & category.map(bool, bool), _NO_RESPONSE)


def _scores_by_block(table: Table, roles: Roles, names: Names) -> Answers:
    """A row for each block or trial of training, with its error or its accuracy."""
    table = _of_training(table, roles, names)
    return curve_layouts.as_answers(table, roles, curve_layouts.scored(table, roles, names))


def _choices_by_block(table: Table, roles: Roles, names: Names) -> Answers:
    """A row for each trial of training, with the category chosen."""
    table = _of_training(table, roles, names)
    keys = either(table, having(roles, "response"), lambda w: not cells.is_blank(w) and w != "None")
    row = np.arange(len(table))
    chosen = meanings(table, roles, names, keys, row)
    if told := the(roles, "correct"):
        right = meanings(table, roles, names, table.text(told), row)
    else:
        items = _items(table, roles, names)
        right = curve_layouts.taught(table, items, chosen.map(bool, bool), names)
    return curve_layouts.as_answers(table, roles, curve_layouts.marked(table, chosen, right, names))


def _of_training(table: Table, roles: Roles, names: Names) -> Table:
    """The rows that are wanted, once their feedback is seen to be that of this study."""
    has_items, told = _ITEM & set(roles.values()), the(roles, "correct")
    if has_items:
        unwanted = _items(table, roles, names).map(names.is_unwanted, bool)
        table = table.without(unwanted, "left out {} of items that you said to")
    if told:
        table = table.without(
            table.text(told).map(cells.is_blank, bool), "left out {} with no feedback"
        )
    if told and has_items:
        right = meanings(table, roles, names, table.text(told), np.arange(len(table)))
        curve_layouts.check_feedback(table, roles, _items(table, roles, names), right, names)
    return table


def _ask_about_other_numbers(table: Table, roles: Roles, names: Names) -> None:
    """While a category has no column, another column of numbers may be it, misspelled."""
    study, found = names.study, {names.label(header) for header in having(roles, OF_CATEGORY)}
    wanted = study.columns if study.scale else study.categories
    lacking = [name for name in wanted if study.design.categories.find(name) not in found]
    for header in table.headers if lacking else ():
        known = header in (*roles, *table.unnamed) or cells.key(header) in names.options.categories
        other = headers.is_timing(header) or headers.is_counter(header) or headers.is_mark(header)
        if not (known or other or headers.role_of(header)) and table.is_numeric(header):
            answers: dict[str, dict[str, object]] = {
                f"It is {name}": {"categories": {header: name}} for name in lacking[:8]
            }
            if not study.scale:
                answers["It is the number of responses"] = {"columns": {"n": header}}
            raise Question(
                f"{table.name} has no column for {listing(lacking, 'or')}. What are the numbers "
                f"under {header}?",
                answers | {"Leave it out": {"categories": {header: None}}},
            )


@dataclass(frozen=True)
class Layout:
    needs: tuple[set[str], ...]  # one role of each set
    may_use: set[str]
    read: Callable[[Table, Roles, Names], Answers]


_ITEM = {"item", DIMENSION}
TRIALS = Layout((_ITEM, {"response"}), {"correct"}, _trials)
SURVEY = Layout(({OF_ITEM},), set(), _survey)
# A table has the first whose needs it meets.
LAYOUTS = [
    Layout(({"block"}, set(OF_CURVES)), {"correct", *_ITEM}, _scores_by_block),
    Layout(({"block"}, {"response"}, {"correct", *_ITEM}), set(), _choices_by_block),
    Layout((_ITEM, {"category", "response"}, set(KINDS)), {"n"}, _pairs),
    TRIALS,
    Layout((_ITEM, {OF_CATEGORY}), {"n"}, _grid),
    SURVEY,
    Layout((_ITEM, {OF_PERSON}), set(), _people_across),
]


def find_layout(table: Table, possible: Roles, names: Names) -> tuple[Layout, Roles]:
    """A table's layout, and the roles that it uses."""
    options = names.options
    for role, wanted in options.columns.items():
        # These may be missing from some of the files.
        if (
            wanted
            and role not in (*OF_STIMULI, "correct", "condition")
            and not any(map(table.find, wanted))
        ):
            raise StudyError(
                f'{table.name} has no column "{wanted[0]}". '
                f"Name one of its columns: {listing(table.headers, 'or', 40)}."
            )
    curve_layouts.check_has_blocks(table, possible, names)
    roles = _with_one_kind(table, possible, names)
    for layout in LAYOUTS:
        if all(needed & set(roles.values()) for needed in layout.needs):
            used = {"participant", "condition", "simulated", FILTER, KEYS}.union(
                layout.may_use, *layout.needs
            )
            if the(roles, "category"):
                used.discard("response")
            return layout, {header: role for header, role in roles.items() if role in used}
    table.refuse_repeated(table.repeated)
    listed, spare = listing(table.headers, most=40), [h for h in table.headers if h not in roles]
    if block := the(roles, "block"):
        raise Question(
            f"{table.name} has the column {block}, but none called error or accuracy, nor a "
            f"response with its item. Which of {listed} says how people did?",
            {
                f"{header} is the {role}": {"columns": {role: header}}
                for header in list(filter(table.is_numeric, spare))[:3]
                for role in OF_CURVES
            }
            | (_ways_to_answers(table, roles, names) if the(roles, "item") else {}),
        )
    if {"response", OF_CATEGORY, "category"} & set(roles.values()) and not _ITEM & set(
        roles.values()
    ):
        likely = [
            h for h in spare if None not in map(names.item, filter(None, table.text(h).used()))
        ]
        raise Question(
            f"{table.name} has no item column. Which of {listed} names the test item?",
            {header: {"columns": {"item": header}} for header in (likely or spare)[:6]},
        )
    raise Question(
        f"{table.name}: none of its columns ({listed}) is called response, or after a category "
        f"({names.categories}). Say which holds the choices, or which stands for which category.",
        _ways_to_answers(table, roles, names),
    )


def _ways_to_answers(table: Table, roles: Roles, names: Names) -> dict[str, Arguments]:
    spare = [header for header in table.headers if header not in roles or roles[header] == "n"]
    numbers, ways = list(filter(table.is_numeric, spare)), dict[str, Arguments]()
    if (
        len(
            people := [
                h for h in spare if names.are_keys(table.text(h)) and not headers.is_summary(h)
            ]
        )
        > 1
    ):
        ways[f"{listing(people, most=40)} are people"] = {"columns": {"participant": people}}
    if told := the(roles, "correct"):
        ways |= {f"{h} counts the choices": {"columns": {"count": h}} for h in numbers[:3]}
        ways[f"{told} holds the choices"] = {"columns": {"response": told}}
    keys = [h for h in spare if 1 < len(table.text(h).used()) < 12 and h not in numbers]
    ways |= {f"{h} holds the choices": {"columns": {"response": h}} for h in keys[:6]}
    first = names.study.categories[0]
    return ways or {f"{h} is {first}": {"categories": {h: first}} for h in numbers[:1]}


def _with_one_kind(table: Table, roles: Roles, names: Names) -> Roles:
    """Of a choice, a rating, a count and a proportion on one row, only one can be read."""
    options = names.options
    found = {kind: header for kind in KINDS if (header := the(roles, kind))}
    kinds = [kind for kind in found if kind in options.columns]
    if not kinds and not options.columns.get("response"):
        kinds = [kind for kind in found if options.values in (None, kind)]
        # A rating beside a choice may be of confidence in it.
        beside_choice = kinds == ["rating"] and not options.values and not the(roles, "category")
        choice = the(roles, "response")
        if (
            ("rating" in kinds and len(kinds) > 1)
            or (found and not kinds)
            or (beside_choice and choice)
        ):
            answers = {header: {"columns": {kind: header}} for kind, header in found.items()}
            answers |= {choice: {"columns": {"response": choice}}} if choice else {}
            raise Question(f"{table.name} has {listing(answers)}. Which is to be read?", answers)
    return {h: role for h, role in roles.items() if role not in KINDS or role in kinds[:1]}
