"""A `condition` column makes a study of several conditions, each of them a study of its own."""

from collections.abc import Sequence
from dataclasses import replace

from contextmodel.reading.options import Question
from contextmodel.reading.roles import Roles, the
from contextmodel.reading.table import Rows, Table
from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

MAX_CONDITIONS = 1000
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")


def named_in(tables: Sequence[tuple[Table, Roles]]) -> list[str]:
    """The conditions that some tables name, in the spelling first met. One alone is as none."""
    found: dict[str, str] = {}
    for table, roles in tables:
        for words in table.text(header).used() if (header := the(roles, "condition")) else ():
            found.setdefault(cells.key(words), cells.name(words))
    found.pop("", None)
    if len(found) > MAX_CONDITIONS:
        raise StudyError(
            f"There are {len(found):,} conditions, and the limit is {MAX_CONDITIONS:,}. "
            "If they are not conditions, give pool=['condition']."
        )
    return list(found.values()) if len(found) > 1 else []


def rows_of(table: Table, header: str, condition: str) -> Rows:
    key = cells.key(condition)
    return table.text(header).map(lambda words: cells.key(words) == key, bool)


def _other_spellings(conditions: Sequence[str]) -> dict[str, str]:
    """Such as "Type II", and 2 where all the conditions are Roman numerals."""
    spelled = {cells.key(name): name for name in conditions}
    if spelled.keys() <= set(_ROMAN):
        spelled |= {str(_ROMAN.index(key) + 1): name for key, name in spelled.items()}
    starts = ("", "type", "type ", "type_", "condition ", "cond ")
    return {start + key: name for key, name in spelled.items() for start in starts}


def split(table: Table, roles: Roles, conditions: Sequence[str]) -> dict[str, Table]:
    """A table of responses by condition. Rows that name none come under ""."""
    if not conditions:
        return {"": table}
    known = {cells.key(name): name for name in (*conditions, "")}
    known = (_other_spellings(conditions) if the(roles, "condition") else {}) | known
    header = the(roles, "condition") or the(roles, "participant")
    given = {cells.key(words) for words in table.text(header).used()} if header else set()
    strangers = sorted(given - known.keys())
    # Where each person had a training set of their own, their name is their condition's.
    if header is None or not (the(roles, "condition") or given <= known.keys()):
        spare = (other for other in table.headers if other not in roles)
        likely = [
            h for h in spare if {""} < {"", *map(cells.key, table.text(h).used())} <= {*known}
        ]
        raise Question(
            f"{table.name} does not say which condition its responses are from. Give it a column "
            f"condition, with {listing(conditions, 'or')}."
            + (
                f" Not every participant is a condition: {listing(strangers)}."
                if 0 < len(strangers) < len(given)
                else ""
            ),
            {f"{other} is the condition": {"columns": {"condition": other}} for other in likely},
        )
    text = table.text(header)
    table.refuse(
        text.map(lambda words: cells.key(words) not in known, bool),
        lambda row: f'there is no condition "{text.at(row)}". Use {listing(conditions, "or")}.',
    )
    whose = text.map(lambda words: known.get(cells.key(words), ""), object)
    parts = {name: table.keep(rows) for name in (*conditions, "") if (rows := whose == name).any()}
    return {name: replace(part, skipped={}) for name, part in parts.items()} or {"": table}


def without_responses(study: Study) -> Study:
    """Conditions that only the responses named go with them."""
    parts = study.by_condition.values()
    alike = all(one.design is study.design and one.test_items is study.test_items for one in parts)
    return study.changed(answers=None, by_condition={}) if alike else study.without_responses()
