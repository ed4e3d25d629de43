"""A model's parameters: what it declares, and their present values."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

import numpy as np

from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.wording import listing

_SUM_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Parameter:
    """One number in a model. Its slider, its fit and every analysis follow from this.

    name: "c", or "group[member]" for one of a family.
    value: where it starts.
    low, high: its range, which may be infinite.
    label, heading, hint: the words beside its slider, above its group, and below that heading.
    free: whether it is fitted unless the user says otherwise.
    smooth: False if predictions jump as it moves, as at a threshold.
    sums_to_one: whether it does so with the rest of its group.
    usual: the range of its slider and of random starts, if not from low to high.
    inert: why it can change no prediction, if so. It is then never fitted.
    floor, ceiling: a fit stays between these, as well as in its range.
    unit: in a sum-to-1 set, its size when all members matter equally.
    scales: (set, power), where it acts only as value * set**power.
    """

    name: str
    value: float
    low: float = 0.0
    high: float = 1.0
    _: KW_ONLY
    label: str = ""
    heading: str = ""
    hint: str = ""
    free: bool = True
    smooth: bool = True
    sums_to_one: bool = False
    usual: tuple[float, float] | None = None
    inert: str = ""
    floor: float = -math.inf
    ceiling: float = math.inf
    unit: float = 1.0
    scales: tuple[str, float] | None = None

    def __post_init__(self) -> None:
        if not (self.low <= self.value <= self.high and self.low < self.high):
            raise InputError(f"{self.name} starts at {self.value}, outside its range {self.range}.")
        if self.sums_to_one and (self.low, self.high) != (0, 1):
            raise InputError(f"{self.name} is a share of 1, so its range must be 0 to 1.")

    @property
    def group(self) -> str:
        """Its name up to any bracket."""
        return self.name.partition("[")[0]

    @property
    def span(self) -> tuple[float, float]:
        """A finite range to look in."""
        reach = 5 * (abs(self.value) or 1)
        low = self.low if math.isfinite(self.low) else self.value - reach
        return self.usual or (low, self.high if math.isfinite(self.high) else self.value + reach)

    def span_with(self, value: float) -> tuple[float, float]:
        """The span, doubled until it holds this value."""
        low, high = self.span
        while high < min(value, self.high):
            high = min(self.high, 2 * high - low)
        while low > max(value, self.low):
            low = max(self.low, 2 * low - high)
        return low, high

    @property
    def range(self) -> str:
        """In words."""
        return f"{self.low:g} to {self.high:g}" if self.high < math.inf else f"{self.low:g} upward"


class Declaration:
    """A model's parameters, found by name or by group."""

    def __init__(self, parameters: Iterable[Parameter]) -> None:
        self.parameters = tuple(parameters)
        self.names = tuple(parameter.name for parameter in self.parameters)
        if len(set(self.names)) < len(self.names):
            raise InputError(f"Each parameter needs a name of its own: {listing(self.names)}.")
        groups: dict[str, list[int]] = {}
        for place, parameter in enumerate(self.parameters):
            groups.setdefault(parameter.group, []).append(place)
        self.groups = {group: np.array(places) for group, places in groups.items()}
        self._members: dict[tuple[str, tuple[str, ...]], Matrix] = {}
        self.places: dict[str, Any] = self.groups | {name: n for n, name in enumerate(self.names)}

    def __iter__(self) -> Iterator[Parameter]:
        return iter(self.parameters)

    def __getitem__(self, name: str) -> Parameter:
        return self.parameters[self.place(name)]

    def place(self, name: str) -> int:
        if not isinstance(place := self.places.get(name), int):
            known = listing(self.names, "or", 40)
            raise InputError(f'There is no parameter "{name}". Use {known}.')
        return place

    def expand(self, names: str | Sequence[str]) -> list[str]:
        """The parameters that some names and groups stand for, in their declared order."""
        chosen: set[int] = set()
        for name in [names] if isinstance(names, str) else names:
            chosen.update(self.groups[name] if name in self.groups else [self.place(name)])
        return [self.names[place] for place in sorted(chosen)]

    def members(self, group: str, names: tuple[str, ...]) -> Matrix:
        """The places of group[name] for these names. One parameter called `group` serves all."""
        if (group, names) not in self._members:
            wanted = [group if group in self.names else f"{group}[{name}]" for name in names]
            self._members[group, names] = np.array(list(map(self.place, wanted)), int)
        return self._members[group, names]

    def can_move(self, names: Collection[str], held: Collection[str]) -> bool:
        """A share of 1 can move only if another of its set is left to make up the difference."""
        sets = {self[name].group for name in names if self[name].sums_to_one}
        return all(set(self.expand(group)) - {*names, *held} for group in sets)

    def defaults(self) -> Values:
        return Values(self, np.array([parameter.value for parameter in self], float))


class Values:
    """`values["s[D1]"]` is a number, and `values["s"]` is the whole group as an array.

    For a model that `broadcasts`, `vector` may hold many settings, one in each row.
    """

    __slots__ = ("declaration", "vector")

    def __init__(self, declaration: Declaration, vector: Matrix) -> None:
        self.declaration, self.vector = declaration, vector

    def __getitem__(self, name: str) -> Any:
        place = self.declaration.places[name]
        return self.vector[place] if self.vector.ndim == 1 else self.vector[..., place]

    def of(self, group: str, names: tuple[str, ...]) -> Matrix:
        """A group's values in the order of these names, in whatever order they were declared."""
        return self.vector[..., self.declaration.members(group, names)]

    def get(self, name: str, default: float) -> Matrix:
        return self[name] if name in self.declaration.places else np.array(default)

    def to_dict(self) -> dict[str, float]:
        return dict(zip(self.declaration.names, self.vector.tolist(), strict=True))

    def most(self, name: str, held: Collection[str]) -> float:
        """How high a parameter can go. A share has what the held ones of its set leave it."""
        parameter = self.declaration[name]
        if not parameter.sums_to_one:
            return parameter.high
        others = [n for n in self.declaration.expand(parameter.group) if n in held and n != name]
        return max(0.0, 1 - sum(float(self[other]) for other in others))

    def taking(self, other: Values, names: Sequence[str] | None = None) -> Values:
        """These values with another model's, where there is a like parameter or whole set."""
        mine, theirs, changes = self.declaration, other.declaration, {}
        for name in theirs.names if names is None else names:
            if name in mine.places and mine[name].low <= other[name] <= mine[name].high:
                group = mine[name].group
                if not mine[name].sums_to_one:
                    changes[name] = other[name]
                elif set(members := mine.expand(group)) == set(theirs.expand(group)):
                    changes |= {member: other[member] for member in members}
        return self.updated(changes)

    def updated(self, changes: Mapping[str, float], held: Collection[str] = ()) -> Values:
        """These values with some changed. The rest of a sum-to-1 set rescales, unless `held`."""
        declaration, vector = self.declaration, self.vector.copy()
        fixed = np.zeros(len(vector), bool)
        fixed[[declaration.place(name) for name in held]] = True
        sets: set[str] = set()
        for name, value in changes.items():
            place = declaration.place(name)
            parameter = declaration.parameters[place]
            if not isinstance(value, float | Real):  # the first is much the quicker test
                given = f"the {type(value).__name__} {value!r}"
                raise InputError(f"{name} must be a number from {parameter.range}, not {given}.")
            if not (math.isfinite(value) and parameter.low <= value <= parameter.high):
                raise InputError(f"{name} cannot be {value}. It runs from {parameter.range}.")
            vector[place], fixed[place] = value, True
            if parameter.sums_to_one:
                sets.add(parameter.group)
        for group in sets:
            members = declaration.groups[group]
            others, total = members[~fixed[members]], vector[members[fixed[members]]].sum()
            if total > 1 + _SUM_TOLERANCE or (not len(others) and total < 1 - _SUM_TOLERANCE):
                locked = [n for n in declaration.expand(group) if n in held and n not in changes]
                said = f"The {group} values must sum to 1, and these sum to {total:.10g}"
                raise InputError(
                    said + f" while {listing(locked)} cannot move" * bool(locked) + "."
                )
            if len(others):
                shares = vector[others] if vector[others].any() else np.ones(len(others))
                vector[others] = max(1 - total, 0) * (shares / shares.sum())
        return Values(declaration, vector)


def each(value: Matrix) -> Matrix:
    """One parameter's value, shaped to go with a table for each of many settings."""
    return value[..., None, None] if value.ndim else value
