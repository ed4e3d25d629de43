"""Category labels: `A`, or a conjunction typed as `A&B`, `B & A` or `A and B`."""

import re
from collections.abc import Iterable, Sequence

from contextmodel.studies import cells

# The positions of a label's categories, in rising order.
Label = tuple[int, ...]

_AND = re.compile(r" and |&", re.IGNORECASE)


# In responses, where the categories are known; R makes A.B of the header A&B.
_JOINED = re.compile(r"[.+_]+")


def _parts(label: str, known: set[str]) -> list[str]:
    parts = [cells.name(part.strip()) for part in _AND.split(label)]
    # "Salt and pepper" is one category, unless salt or pepper is one too.
    if any(cells.key(part) in known for part in parts):
        return parts
    return [cells.name(part.strip()) for part in label.split("&")]


def conjunctions_in(labels: Iterable[Label]) -> tuple[Label, ...]:
    """The distinct conjunctions among some labels, pairs first."""
    found = {label for label in labels if len(label) > 1}
    return tuple(sorted(found, key=lambda label: (len(label), label)))


class Categories:
    """A study's categories, in the order and the spelling first met."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = tuple(names)
        self._positions = {cells.key(name): position for position, name in enumerate(names)}

    @classmethod
    def named_in(cls, labels: Iterable[str]) -> Categories:
        distinct = list(dict.fromkeys(labels))
        known = {cells.key(part.strip()) for label in distinct for part in label.split("&")}
        names: dict[str, str] = {}
        for label in distinct:
            for part in filter(None, _parts(label, known - {cells.key(label)})):
                names.setdefault(cells.key(part), part)
        return cls(list(names.values()))

    def find(self, label: str) -> Label | None:
        """The categories that a label names, or None if one of them is unknown."""
        for parts in (label.split("&"), _AND.split(label), _JOINED.split(label)):
            keys = {cells.key(part.strip()) for part in parts}
            if keys <= self._positions.keys():
                return tuple(sorted(self._positions[key] for key in keys))
        return None

    def spell(self, label: Label) -> str:
        return "&".join(self.names[position] for position in label)
