"""What the cells of a table of responses stand for: the study's items and categories."""

import re
from functools import cached_property

import numpy as np

from contextmodel.reading.options import Arguments, Options
from contextmodel.reading.table import Table, Text, joined
from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError
from contextmodel.studies.labels import Label
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

_PICTURE = re.compile(
    r"([^\"'<>]*[/\\])?([^\"'<>/\\]+)\.(png|jpe?g|gif|bmp|svg|tiff?|webp|wav|mp[34])\b", re.I
)
_NO_RESPONSE = ("none", "[]", "undefined")


def picture(words: str) -> tuple[str, str]:
    """The folder and the bare name of a picture, such as images/7.png; or ("", the words)."""
    found = len(words) < 500 and _PICTURE.search(words)
    return (found[1] or "", found[2]) if found else ("", words)


class Names:
    def __init__(self, study: Study, options: Options) -> None:
        self.study, self.options = study, options
        self._items = cells.Lookup(study.items)
        self._missing = {cells.key(code) for code in options.missing or ()}

    def of(self, condition: Study) -> Names:
        return Names(condition, self.options)

    def check(self) -> None:
        """That what the user's keys and names stand for is in the study."""
        study, options = self.study, self.options
        for renames in (options.categories, *options.keys.values()):
            for new in filter(None, renames.values()):
                if not study.design.categories.find(new):
                    raise StudyError(f'"{new}" is not a category. Use {self.categories}.')
        for new in filter(None, options.items.values()):
            if self._items.find(new) is None:
                raise StudyError(f'"{new}" is not a test item. Use {listing(study.items, "or")}.')

    @property
    def categories(self) -> str:
        return listing(self.study.categories, "or")

    # Items

    def item(self, words: str) -> int | None:
        words = self.options.items.get(cells.key(words), words)
        found = self._items.find(words)
        return self._pictures.find(picture(words)[1]) if found is None else found

    @cached_property
    def _pictures(self) -> cells.Lookup:
        bare = [picture(item)[1] for item in self.study.items]
        return cells.Lookup(bare if len(set(bare)) == len(bare) else self.study.items)

    def is_unwanted(self, words: str) -> bool:
        """Whether the user said to leave this item out."""
        return self.options.items.get(cells.key(words)) == ""

    def question(self, header: str) -> tuple[str, str] | None:
        """The item that a survey's column asks about, and the category if it is rated."""
        if self.item(header) is not None:
            return header, ""
        # "Which category? [t1]" from Google Forms, "Which category? - t1" from Qualtrics, "t1_A"
        parts = re.fullmatch(r"(.+) ?\[(.+)\]", header) or re.fullmatch(
            r"(.+)(?: - |_|: )(.+)", header
        )
        first, last = map(str.strip, parts.groups()) if parts else ("", "")
        if parts and self.item(first) is not None and self.label(last):
            return first, last
        if parts and self.item(last) is not None and not header.endswith(f"_{last}"):
            return last, ""
        return None

    def item_by_values(self, table: Table, headers: list[str]) -> Text:
        """Each row's item, from its values on the dimensions."""
        design, known = self.study.design, dict[tuple[str, ...], list[str]]()
        for name, values in zip(self.study.items, self.study.test_items.values, strict=True):
            spelled = (d.spell(v) for d, v in zip(design.dimensions, values, strict=True))
            known.setdefault(tuple(map(_value_key, spelled)), []).append(name)

        def item(*values: str) -> str:
            found = known.get(tuple(map(_value_key, values)), [])
            described = ", ".join(f"{h} = {v}" for h, v in zip(headers, values, strict=True))
            return " or ".join(found) or (described if any(values) else "")

        return joined([table.text(header) for header in headers], item)

    # Categories

    def label(self, words: str) -> Label | None:
        return self.study.design.categories.find(self.meaning(words))

    def is_key(self, words: str) -> bool:
        keyed = (keys.get(cells.key(words)) for keys in self.options.keys.values())
        return bool(self.label(words)) or any(keyed)

    def are_keys(self, text: Text) -> bool:
        """Whether a column holds some choices, and nothing else."""
        given = [words for words in text.used()[:50] if not cells.is_blank(words)]
        return bool(given) and all(map(self.is_key, given))

    def meaning(self, words: str, group: str = "") -> str:
        """What a cell says once the user's keys are applied; "" if it is no response."""
        key = cells.key(words)
        for renames in (self.options.keys.get(cells.key(group), {}), self.options.categories):
            if key in renames:
                return renames[key]
        nothing = cells.is_blank(words) or key in _NO_RESPONSE or key in self._missing
        return "" if nothing and not self.study.design.categories.find(words) else words

    def meanings_of(self, key: str) -> dict[str, Arguments]:
        """The answers to a question about a key that is not known."""
        ways = {f"It means {name}": name for name in self.study.categories[:8]}
        return {
            w: {"categories": {key: to}} for w, to in {**ways, "It is no response": None}.items()
        }

    def meanings(self, text: Text, groups: Text | None) -> Text:
        """A column of keys as categories. `groups` is the column by which the keys differ."""
        if groups is not None:
            return joined([text, groups], self.meaning)
        return Text(text.codes, [self.meaning(words) for words in text.distinct])

    @cached_property
    def taught(self) -> np.ndarray:
        """The one category in which each test item was trained, or -1."""
        design, labels = self.study.design, dict[bytes, set[Label]]()
        for values, label in zip(design.exemplars.values, design.exemplar_labels, strict=True):
            labels.setdefault(values.tobytes(), set()).add(label)
        found = (labels.get(values.tobytes(), set()) for values in self.study.test_items.values)
        flat = [[place for label in one for place in label] for one in found]
        return np.array([places[0] if len(places) == 1 else -1 for places in flat])


def _value_key(words: str) -> str:
    number = cells.number(words)
    return cells.key(words) if number is None else f"{number:.10g}"
