"""What a user says about how to read their files, and the questions that ask for it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatch
from typing import Any, Self

from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError
from contextmodel.studies.wording import listing

KINDS = ("rating", "count", "proportion")
OF_CURVES = ("error", "accuracy")
OF_STIMULI = ("frequency", "trained")
ROLES = (
    "item",
    "participant",
    "response",
    "category",
    *KINDS,
    "n",
    "correct",
    "condition",
    "block",
    *OF_CURVES,
    *OF_STIMULI,
)
REPEATS = ("first", "last", "all")
# The arguments that are one word, with the words that each takes.
WORDS = {"values": (*KINDS, *OF_CURVES), "repeats": REPEATS, "stopped": ("learned", "missing")}

# Some of `Study`'s arguments, as a user would pass them.
Arguments = Mapping[str, Any]


class Question(StudyError):
    """What the data do not settle. Each answer has its words, and the argument that gives it."""

    def __init__(self, doubt: str, answers: Mapping[str, Arguments] | None = None) -> None:
        self.doubt, self.answers = doubt, dict(answers or {})
        ways = [
            f"{words}: {', '.join(f'{name}={value!r}' for name, value in arguments.items())}"
            for words, arguments in self.answers.items()
        ]
        super().__init__("\n  ".join([doubt, *ways]))


def merged(arguments: Arguments, more: Arguments) -> dict[str, Any]:
    """Arguments with more added: tables and lists grow, and anything else is replaced."""
    result = dict(arguments)
    for name, new in more.items():
        old = result.get(name)
        if name in ("use", "ignore", "pool", "missing") and old and new:
            new = list(dict.fromkeys([*_listed(old), *_listed(new)]))
        elif name != "dimensions" and isinstance(old, Mapping) and isinstance(new, Mapping):
            new = _deeply_merged(old, new)
        result[name] = new
    return result


def _deeply_merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)):
        return new
    return {**old, **{key: _deeply_merged(old.get(key), value) for key, value in new.items()}}


@dataclass(frozen=True)
class Options:
    """The arguments, checked and spelled as cells are. An empty text stands for None."""

    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # () for no such column
    categories: Mapping[str, str] = field(default_factory=dict)
    keys_by: str = ""  # the column by which the keys differ
    keys: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # for each of its values
    items: Mapping[str, str] = field(default_factory=dict)
    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    pool: tuple[str, ...] = ()
    use: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    missing: tuple[str, ...] | None = None  # () says that every number is a real value
    values: str | None = None
    repeats: str | None = None
    stopped: str | None = None
    dimensions: Mapping[str, str | None] = field(default_factory=dict)

    @classmethod
    def of(cls, given: Arguments) -> Self:
        columns = {role: _names(role, one) for role, one in _table(given, "columns").items()}
        if unknown := columns.keys() - set(ROLES):
            raise StudyError(f"columns takes {listing(ROLES)}, not {listing(unknown)}.")
        for name, allowed in WORDS.items():
            if given.get(name) not in (None, *allowed):
                raise StudyError(f'{name} is "{given[name]}". Make it {listing(allowed, "or")}.')
        categories = _table(given, "categories")
        nested = {name: one for name, one in categories.items() if isinstance(one, Mapping)}
        keys_by, keys = next(iter(nested.items()), ("", {}))
        if len(nested) > 1 or not all(isinstance(one, Mapping) for one in keys.values()):
            raise StudyError(
                "Keys can differ by one column, as in "
                "categories={'order': {1: {'f': 'A', 'j': 'B'}, 2: {'f': 'B', 'j': 'A'}}}."
            )
        dimensions = given.get("dimensions")
        if not isinstance(dimensions, Mapping):
            dimensions = dict.fromkeys(_texts(dimensions))
        where = _table(given, "where")
        return cls(
            columns=columns,
            categories=_renames({old: new for old, new in categories.items() if old not in nested}),
            keys_by=cells.text(keys_by),
            keys={cells.key(cells.text(value)): _renames(one) for value, one in keys.items()},
            items=_renames(_table(given, "items")),
            where={cells.text(name): _texts(kept) or ("",) for name, kept in where.items()},
            missing=None if given.get("missing") is None else _texts(given["missing"]),
            values=given.get("values"),
            repeats=given.get("repeats"),
            stopped=given.get("stopped"),
            dimensions=dimensions,
            **{name: _texts(given.get(name)) for name in ("pool", "use", "ignore")},
        )

    def vouching_for(self, value: str | int) -> Arguments:
        """The argument that says that a value is real, and keeps any codes for a missing one."""
        return {"use": [value]} if self.missing else {"missing": []}

    def is_real(self, value: str) -> bool:
        return self.missing == () or value in self.use

    def settles(self, header: str) -> bool:
        """Whether the user has said what to do about a column's several values."""
        return cells.key(header) in map(cells.key, (*self.where, *self.pool, self.keys_by))


def is_named(patterns: Iterable[str], *names: str) -> bool:
    """Whether a file goes by one of these names, or patterns such as "pilot/*"."""
    return any(one == name or fnmatch(name, one) for one in patterns for name in names)


def _listed(value: Any) -> list[Any]:
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(value)
    return [] if value is None else [value]


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(map(cells.text, _listed(value)))


def _names(role: str, given: Any) -> tuple[str, ...]:
    names = tuple(filter(None, _texts(given)))
    if len(names) > 1 and role not in ("item", "response", "participant"):
        raise StudyError(f"Name one column as the {role}, not {listing(names)}.")
    return names


def _table(given: Arguments, name: str) -> Mapping[Any, Any]:
    table = {} if given.get(name) is None else given[name]
    if not isinstance(table, Mapping):
        raise StudyError(f"{name} takes a dict, not the {type(table).__name__} {table!r}.")
    return table


def _renames(table: Mapping[Any, Any]) -> dict[str, str]:
    return {cells.key(cells.text(old)): cells.text(new) for old, new in table.items()}
