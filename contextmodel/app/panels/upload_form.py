"""The form for an upload. It shows how far a reading got, and sets the library's own arguments."""

import re
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from contextmodel.reading.account import POOLED, Reading
from contextmodel.reading.names import Names
from contextmodel.reading.options import KINDS, OF_CURVES, Arguments, is_named, merged
from contextmodel.reading.roles import DIMENSION, OF_CATEGORY, OF_ITEM, having
from contextmodel.reading.sources import NO_PART
from contextmodel.reading.table import Table
from contextmodel.studies import cells
from contextmodel.studies.errors import InputError

_PREVIEW_ROWS, _MOST_VALUES, _MOST_FILES = 5, 40, 300
_ROLES = {
    "item": "Item column",
    "participant": "Participant column",
    "response": "Column of choices",
    "category": "Category judged",
    "rating": "Column of ratings",
    "count": "Column of counts",
    "proportion": "Column of proportions",
    "n": "Number of responses",
    "correct": "Right answer",
    "condition": "Condition column",
    "block": "Block, for curves",
    "error": "Column of errors",
    "accuracy": "Column of accuracy",
}
# What a drop-down's value is when it says that a key is no response.
NO_RESPONSE = "(no response)"


@dataclass(frozen=True)
class Field:
    """A drop-down. `act` is what `Form.changed` takes, but for the value."""

    label: str
    act: list[str]
    choices: Mapping[str, str]
    chosen: str


class Form:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._options, self._arguments = reading, reading.options, reading.arguments
        self._responses = [(t, roles) for part, t, roles in reading.seen if part == "responses"]
        self._training = [(t, roles) for part, t, roles in reading.seen if part == "training"]

    def with_arguments(self, arguments: Arguments) -> Form:
        """The form as it stands while these arguments are being tried."""
        reading = copy(self._reading)
        reading.take(arguments)
        return Form(reading)

    # What it shows

    @cached_property
    def preview(self) -> dict[str, Any] | None:
        if not (tables := self._responses or self._training):
            return None
        table, roles = max(tables, key=lambda one: (len(one[1]), len(one[0])))
        answered = table.frame[having(roles, "response")].notna().any(axis=1)
        frame = table.frame[answered] if answered.any() else table.frame
        head = Table(table.name, frame.head(_PREVIEW_ROWS))
        # An export's few useful columns would otherwise be lost among its timings.
        headers = sorted(table.headers, key=lambda header: header not in roles)
        columns = [head.text(header).to_list() for header in headers]
        rows = list(zip(*columns, strict=True))
        return {"name": table.name, "headers": headers, "roles": roles, "rows": rows}

    @cached_property
    def files(self) -> list[tuple[str, bool, str]]:
        """Each one's name, whether it is to be tried, and why it was left out."""
        sheets = [one for one in self._reading.sheets if one.content is not None or one.faulty]
        ignore, why = self._options.ignore, self._reading.why_left_out
        listed = [
            (one.name, not is_named(ignore, *one.names) and NO_PART not in why(one), why(one))
            for one in sheets
        ]
        return listed[:_MOST_FILES] if len(listed) > 1 else []

    @cached_property
    def dimensions(self) -> dict[str, bool]:
        return {
            header: roles.get(header) == DIMENSION
            for table, roles in self._training
            for header in table.headers
            if roles.get(header) != "category"
        }

    @cached_property
    def _headers(self) -> dict[str, str]:
        return {header: header for table, _ in self._responses for header in table.headers}

    def _columns(self, role: str) -> list[str]:
        found = (header for _, roles in self._responses for header in having(roles, role))
        return list(self._options.columns.get(role, dict.fromkeys(found)))

    def _values(self, *names: str, chosen_rows: bool = False) -> list[str]:
        """Of every file, so that a stray key in the last can be given its meaning."""
        found: dict[str, str] = {}
        for table, _ in self._responses or self._training:
            rows = table.select(self._options.where) if chosen_rows else table
            for header in filter(None, map(table.find, names)):
                found = {cells.key(words): words for words in rows.text(header).used()} | found
        return sorted(found.values())[:_MOST_VALUES]

    @cached_property
    def roles(self) -> list[Field]:
        choices, fields = {"": "none", **self._headers}, []
        for role, label in _ROLES.items() if self._responses else ():
            chosen = self._columns(role)
            if role == "n" and self._columns("response") and not any(map(self._columns, KINDS)):
                continue  # a trial has no total
            if role in OF_CURVES and not self._columns("block"):
                continue
            if role in ("category", "n", *KINDS) and self._columns("block"):
                continue
            # The choices may be spread over several columns, so there is always room for one more.
            for place, header in enumerate(
                [*chosen, ""][: len(chosen) + 1 if role == "response" else 1]
            ):
                name = "More choices in" if place else label
                fields.append(Field(name, ["column", role, str(place)], choices, header))
        if self._columns("response"):
            fields.append(Field("Keys differ by", ["keys_by"], choices, self._options.keys_by))
        return fields

    @cached_property
    def keys(self) -> list[Field]:
        """What each response, or each header of a sheet of numbers, stands for."""
        if (names := self._reading.names) is None or any(map(self._columns, OF_CURVES)):
            return []
        columns = self._columns("category") or self._columns("response")
        if columns or self._columns(OF_ITEM):
            keys = self._values(*columns or self._columns(OF_ITEM), chosen_rows=True)
            keys = [words for words in keys if not cells.is_blank(words)]
        else:
            keys = [
                header
                for table, roles in self._responses
                for header in table.headers
                if roles.get(header, OF_CATEGORY) == OF_CATEGORY and table.is_numeric(header)
            ]
        categories = {name: name for name in names.study.columns}
        choices = {
            "": "choose…",
            **categories,
            NO_RESPONSE: "no response" if columns else "leave out",
        }
        by, fields = self._options.keys_by, []
        names = Names(names.study, self._options)
        for group in self._values(by) if by else [""]:
            for key in list(dict.fromkeys(keys))[:_MOST_VALUES]:
                meaning = names.meaning(key, group)
                label = names.study.design.categories.find(meaning)
                chosen = names.study.design.categories.spell(label) if label else ""
                words = f"“{key}” stands for" + (f", at {by} {group}" if by else "")
                fields.append(
                    Field(words, ["key", group, key], choices, chosen if meaning else NO_RESPONSE)
                )
        return fields

    @cached_property
    def filters(self) -> dict[str, dict[str, bool]]:
        """For each column that chooses rows: its values, and whether each is kept."""
        options, filters = self._options, {}
        for name in dict.fromkeys([*options.where, *options.pool, *self._columns(POOLED)]):
            values = self._values(name)
            kept = set(map(cells.key, options.where.get(name, values)))
            filters[name] = {words: cells.key(words) in kept for words in values}
        return filters

    @property
    def others(self) -> list[Field]:
        if not self._responses:
            return []
        unfiltered = {header: header for header in self._headers if header not in self.filters}
        kinds = {"": "work it out", **{kind: kind for kind in KINDS}}
        fields = [Field("Choose rows by", ["filter"], {"": "add…", **unfiltered}, "")]
        if not any(self._columns(role) for role in ("response", "block", *KINDS)):
            fields.append(Field("Each number is a", ["values"], kinds, self._options.values or ""))
        return fields

    @property
    def scale(self) -> list[str] | None:
        """Its two ends, where the responses may be ratings."""
        names = self._reading.names
        chosen = self._columns("response") and not self._columns("rating")
        if (
            names is None
            or chosen
            or self._columns("block")
            or self._options.values not in (None, "rating")
        ):
            return None
        scale = self._arguments.get("scale") or names.study.scale
        return [f"{end:g}" for end in scale] if scale else ["", ""]

    @property
    def missing(self) -> str:
        return "; ".join(self._options.missing or ())

    # What its fields do: each gives the arguments for the next reading

    def changed(self, field: str, *how: Any) -> Arguments:
        changes = {
            "column": self._with_column,
            "keys_by": self._with_keys_by,
            "key": self._with_key,
            "filter": self._with_filter,
            "keep": self._with_rows,
            "file": self._with_file,
            "dimension": self._with_dimension,
            "values": lambda kind: {**self._arguments, "values": kind or None},
            "scale": self._with_scale,
            "missing": self._with_missing,
        }
        return changes[field](*how)  # type: ignore[operator]

    def _with_column(self, role: str, place: str, header: str) -> Arguments:
        chosen = self._columns(role) if role == "response" else []
        chosen[int(place) : int(place) + 1] = [header]
        # A column has one role, so it gives up any other.
        columns = {r: [h for h in own if h != header] for r, own in self._options.columns.items()}
        return {**self._arguments, "columns": columns | {role: chosen}}

    def _with_keys_by(self, header: str) -> Arguments:
        return {**self._arguments, "categories": self._categories(header, {})}

    def _with_key(self, group: str, key: str, category: str) -> Arguments:
        options = self._options
        old = options.keys.get(cells.key(group), {}) if options.keys_by else options.categories
        new = {other: meaning for other, meaning in old.items() if other != cells.key(key)}
        new |= {key: "" if category == NO_RESPONSE else category} if category else {}
        if not options.keys_by:
            return {**self._arguments, "categories": new}
        keys = {**options.keys, cells.key(group): new}
        return {**self._arguments, "categories": self._categories(options.keys_by, keys)}

    def _categories(self, by: str, keys: Mapping[str, Any]) -> dict[str, Any]:
        return {**self._options.categories, **({by: keys} if by else {})}

    def _with_filter(self, header: str) -> Arguments:
        return merged(self._arguments, {"pool": [header]} if header else {})

    def _with_rows(self, name: str, value: str, keep: bool) -> Arguments:
        values = self.filters.get(name, {}) | {value: keep}
        where = {other: kept for other, kept in self._options.where.items() if other != name}
        if not any(values.values()):
            raise InputError(f"Keep the rows of at least one value of {name}.")
        if not all(values.values()):
            where[name] = tuple(words for words, kept in values.items() if kept)
        return merged({**self._arguments, "where": where}, {"pool": [name]})

    def _with_file(self, name: str, use: bool) -> Arguments:
        unticked = {other: why for other, tried, why in self.files if not tried}
        ignore = [other for other, why in unticked.items() if other != name and NO_PART not in why]
        named = [one for sheet in self._reading.sheets for one in sheet.names]
        people = [one for one in self._options.ignore if not is_named([one], *named)]
        arguments = {**self._arguments, "ignore": ignore + people + [name] * (not use)}
        return merged(arguments, {"use": [name]} if NO_PART in unticked.get(name, "") else {})

    def _with_dimension(self, header: str, is_one: bool) -> Arguments:
        chosen = [name for name, used in (self.dimensions | {header: is_one}).items() if used]
        if not chosen:
            raise InputError("A study needs at least one dimension.")
        kinds = {name: self._options.dimensions.get(name) for name in chosen}
        return {**self._arguments, "dimensions": kinds}

    def _with_scale(self, place: int, typed: str) -> Arguments:
        if (end := cells.number(cells.text(typed))) is None:
            raise InputError(f'An end of the scale must be a number, and "{typed}" is not one.')
        # The other end is put somewhere that works, until it is typed too.
        low, high = (float(one) if one else None for one in self.scale or ["", ""])
        if place == 0:
            scale = end, high if high is not None and high > end else end + 1
        else:
            scale = low if low is not None and low < end else min(1, end - 1), end
        return {**self._arguments, "scale": scale}

    def _with_missing(self, typed: str) -> Arguments:
        return {**self._arguments, "missing": re.findall(r"[^;,\s]+", typed) or None}
