"""The arguments for reading, from and to the command line's flags."""

import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from contextmodel.reading.options import WORDS, Arguments, Question

_PAIRS = {
    "columns": "column",
    "categories": "category",
    "items": "item",
    "where": "where",
    "dimensions": "dimension",
}


def arguments_of(flags: Mapping[str, Any]) -> dict[str, Any]:
    """From what argparse found. A flag that is given twice for one name gives a list."""
    given = {name: flags[name] for name in (*WORDS, "scale", "pool", "use", "ignore")}
    for name in ("columns", "where"):
        for key, value in flags[_PAIRS[name]]:
            given.setdefault(name, {}).setdefault(key, []).append(value)
    given["items"] = dict(flags["item"])
    given["dimensions"] = {name: kind or None for name, kind in flags["dimension"]}
    for key, category in flags["category"]:
        keys = given.setdefault("categories", {})
        if found := re.fullmatch(r"(.+)=(.*):(.*)", key):
            keys, key = keys.setdefault(found[1], {}).setdefault(found[2], {}), found[3]
        keys[key] = category
    given = {name: value for name, value in given.items() if value}
    if flags["missing"] is not None:
        given["missing"] = list(filter(None, flags["missing"]))
    return given


def for_the_command_line(error: Exception) -> str:
    if not isinstance(error, Question):
        return str(error)
    ways = (f"{words}: {shlex.join(_flags(answer))}" for words, answer in error.answers.items())
    return "\n  ".join([error.doubt, *ways])


def _flags(arguments: Arguments) -> Iterator[str]:
    for name, value in arguments.items():
        if name in _PAIRS:
            for pair in _pairs(value if isinstance(value, Mapping) else dict.fromkeys(value)):
                yield from (f"--{_PAIRS[name]}", pair)
        elif name == "scale":
            yield from ("--scale", *map(str, value))
        else:
            given = [value] if isinstance(value, str) else value or [""]
            yield from (f"--{name}={one}" for one in given)


def _pairs(table: Mapping[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, Mapping):  # keys that differ by a column
            yield from (
                f"{key}={at}:{pair}"
                for at, keys in value.items()
                for pair in _pairs(keys or {"": ""})
            )
        else:
            given = value if isinstance(value, list) else [value]
            yield from (f"{key}={'' if one is None else one}" for one in given)
