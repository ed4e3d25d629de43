"""What each column is. This is decided here alone, for the library, the command and the form."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from contextmodel.reading import headers
from contextmodel.reading.names import Names
from contextmodel.reading.options import KINDS, OF_CURVES, OF_STIMULI, Options
from contextmodel.reading.table import Table
from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError
from contextmodel.studies.wording import listing

# A header's role. A column that has none is left out.
Roles = dict[str, str]

DIMENSION, FILTER, KEYS = "dimensions", "rows chosen by", "keys differ by"
# Columns that are each named after one.
OF_CATEGORY, OF_ITEM, OF_PERSON = "categories", "items", "participants"


def having(roles: Mapping[str, str], role: str) -> list[str]:
    return [header for header, its in roles.items() if its == role]


def the(roles: Roles, role: str) -> str | None:
    return next(iter(having(roles, role)), None)


def _assign(table: Table, options: Options, wanted: Sequence[str], roles: Roles) -> None:
    """Give each role the columns that the user named, or else the one that spells it."""
    for role in wanted:
        found = map(table.find, options.columns.get(role, ()))
        roles.update({header: role for header in found if header and header not in roles})
    for role in wanted:
        if role not in options.columns:
            spelled = headers.spelling(role, _spare(table, roles))
            # Where several spell it, an empty one gives way.
            filled = (one for one in spelled if len(spelled) > 1 and any(table.text(one).used()))
            if header := next(filled, None) or next(iter(spelled), None):
                twins = [one for one in spelled if cells.key(one) == cells.key(header)]
                if len(twins) > 1 and role not in twins:
                    raise StudyError(
                        f"{table.name}: {listing(twins)} differ only in case. Rename one."
                    )
                roles[role if role in twins else header] = role


def _spare(table: Table, roles: Roles) -> list[str]:
    return [header for header in table.headers if header not in roles]


def _add_filters(table: Table, options: Options, roles: Roles) -> None:
    for name, role in [(options.keys_by, KEYS), *((name, FILTER) for name in options.where)]:
        if name and (header := table.find(name)):
            roles.setdefault(header, role)


def _add_conditions(table: Table, options: Options, roles: Roles) -> None:
    """Unless the user has said to pool them, or they are parts of one run, such as training."""
    _assign(table, options, ["condition"], roles)
    if (header := the(roles, "condition")) and "condition" not in options.columns:
        pooled = cells.key(header) in map(cells.key, options.pool)
        if pooled or any(map(headers.is_stage, table.text(header).used()[:50])):
            del roles[header]


def counts_rows(table: Table, header: str) -> bool:
    numbers = [cells.number(words) for words in table.text(header).to_list()]
    first = numbers[0] if numbers else None
    return first is not None and numbers == [first + row for row in range(len(numbers))]


# The training and test tables


def stimulus_roles(
    table: Table, options: Options, dimensions: Iterable[str] = (), image: str | None = None
) -> Roles:
    """For the training table; or, given its `dimensions`, for the test table."""
    declared = list(dimensions or options.dimensions)
    roles: Roles = {header: DIMENSION for name in declared if (header := table.find(name))}
    # In `columns`, the item and the category are those of the responses.
    own = Options(
        columns={
            role: one for role, one in options.columns.items() if role in (*OF_STIMULI, "condition")
        }
    )
    _assign(table, own, ["item", "category", *OF_STIMULI], roles)
    _add_conditions(table, replace(options, columns=own.columns), roles)
    _add_filters(table, options, roles)
    names = [h for h in _spare(table, roles) if headers.is_label(h) and _all_differ(table, h)]
    unnamed = sorted(table.unnamed, key=table.is_numeric)
    if not the(roles, "item"):
        usual = [header for header in headers.spelling("item?", names) if header not in unnamed]
        # pandas numbers its rows from 0, and those are no names.
        index = [h for h in unnamed if not (counts_rows(table, h) and table.text(h).at(0) == "0")]
        roles.update(dict.fromkeys([*usual, *index][:1], "item"))
    if image:
        roles.setdefault(image, "image")
    if not declared:
        for header in _spare(table, roles):
            is_note = header in (*names, *unnamed) or not any(table.text(header).used())
            constant_mark = headers.is_mark(header) and len(table.text(header).used()) == 1
            if not (is_note or constant_mark or options.settles(header)):
                roles[header] = DIMENSION
    return roles


def _all_differ(table: Table, header: str) -> bool:
    """Whether it tells the items apart, as a name does. An item may stand on several rows."""
    values = table.text(header).used()
    item = next(iter(headers.spelling("item", table.headers)), None)
    return "" not in values and len(values) >= (
        len(table.text(item).used()) if item else len(table)
    )


# Tables of responses


def response_roles(table: Table, names: Names) -> Roles:
    """Every role that a column could have. The layout then takes those that it needs."""
    options, roles = names.options, Roles()
    _assign(table, options, ["item", "participant", "response", *KINDS, "n", "simulated"], roles)
    if len(people := having(roles, "participant")) > 1:
        roles.update(dict.fromkeys(people, OF_PERSON))
    # Beside a choice, a category is the right answer. Beside a number, it is what was judged.
    amounts = any(the(roles, kind) for kind in KINDS) and (
        "response" not in options.columns or any(kind in options.columns for kind in KINDS)
    )
    _assign(table, options, ["category" if amounts else "correct"], roles)
    _add_conditions(table, options, roles)
    _add_filters(table, options, roles)
    # A category may be called N, or Item.
    for header in table.headers:
        said = roles.get(header) in options.columns or header in having(roles, "item")
        if names.label(header) and not said and not the(roles, "response") and not amounts:
            roles[header] = OF_CATEGORY
    if not the(roles, "item") and "item" not in options.columns:
        roles.update(_item_columns(table, names, roles))
    if not the(roles, "participant") and "participant" not in options.columns:
        for header in headers.spelling("participant?", _spare(table, roles))[:1]:
            if the(roles, OF_ITEM) or _groups_items(table, header, the(roles, "item")):
                roles[header] = "participant"
    return _with_curves(table, names, roles)


def _with_curves(table: Table, names: Names, roles: Roles) -> Roles:
    """Blocks of trials may be of a test. They make curves if the study or the user says so."""
    options, found = names.options, {h: role for h, role in roles.items() if role != FILTER}
    _assign(table, options, ["block"], found)
    block = the(found, "block")
    said = "block" in options.columns or options.values in OF_CURVES
    of_items = {"item", DIMENSION, OF_ITEM, OF_CATEGORY, "response"} & set(roles.values())
    pooled = block and cells.key(block) in map(cells.key, options.pool)
    named = Path(table.name).stem.casefold().endswith("curves")
    implied = names.study.has_curves or named or options.stopped or not of_items
    if not (block and (said or (implied and not pooled))):
        return roles
    if "response" not in options.columns or options.columns.keys() & set(OF_CURVES):
        _assign(table, options, OF_CURVES, found)
    if (told := table.find("feedback")) and told not in found:
        if headers.are_outcomes(table.text(told).used(), or_truths=False):
            found[told] = "accuracy"
        elif names.are_keys(table.text(told)):
            found[told] = "correct"
    return roles | found


def _item_columns(table: Table, names: Names, roles: Roles) -> Roles:
    """The item is in a column under another name, in the dimensions, or in a survey's headers."""

    def names_items(header: str, share: float) -> bool:
        given = [w for w in table.text(header).used() if w and not headers.is_summary(w)]
        found = sum(names.item(words) is not None for words in given)
        return found > 0 and found >= share * len(given)

    spare, is_grid = _spare(table, roles), bool(the(roles, OF_CATEGORY))
    for header in headers.spelling("item?", spare):
        # A bare "id" or "name" that holds numbers is as likely to be a person's, or a row's.
        doubtful = headers.words(header) in ("id", "name") and table.is_numeric(header)
        if names_items(header, 0.01) and not doubtful:
            return {header: "item"}
    dimensions = [table.find(name) for name in names.study.dimensions]
    if all(header in spare for header in dimensions):
        return dict.fromkeys(filter(None, dimensions), DIMENSION)
    if not is_grid and not the(roles, "response"):
        questions = [header for header in spare if names.question(header)]
        if len(questions) >= min(2, len(names.study.items)):
            return dict.fromkeys(questions, OF_ITEM)
    # Numbers may only count the rows, so they are taken only where nothing else could be the item.
    for header in spare[:1] if is_grid else table.unnamed:
        alone = is_grid and not any(names_items(other, 1) for other in spare if other != header)
        if names_items(header, 1) and (alone or not table.is_numeric(header)):
            return {header: "item"}
    return {}


def _groups_items(table: Table, header: str, item: str | None) -> bool:
    """Whether each value comes with several items, as a person's name would."""
    values = table.text(header).used()
    if item is None:
        return 2 * len(values) <= len(table)
    return len(table.frame[[header, item]].drop_duplicates()) >= 2 * len(values)
