"""Which parameters a fit moves, over one condition or several that share some."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from contextmodel.analysis.coordinates import Coordinates, Ranges, ScaledShares, Shares
from contextmodel.models.model import Model
from contextmodel.models.parameters import Values
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError

Names = str | Sequence[str]


def free_names(model: Model, free: Names | None) -> list[str]:
    """The parameters to fit. One that can change no prediction is never among them."""
    declaration = model.declaration
    named = [p.name for p in declaration if p.free] if free is None else declaration.expand(free)
    return [name for name in named if not declaration[name].inert]


def _coordinates(model: Model, names: list[str]) -> Iterator[tuple[Coordinates, list[str]]]:
    """Coordinates for these free parameters, each with the names of the values that it sets."""
    declaration, left = model.declaration, dict.fromkeys(names)
    for scale in (declaration[name] for name in names):
        unbounded = (scale.low, scale.high) == (0, np.inf)
        members = declaration.expand(scale.scales[0]) if scale.scales and unbounded else []
        if members and left.keys() >= set(members):
            units = np.array([declaration[name].unit for name in members])
            yield ScaledShares(scale, units), [scale.name, *members]
            left = {name: None for name in left if name not in (scale.name, *members)}
    for group in dict.fromkeys(declaration[n].group for n in left if declaration[n].sums_to_one):
        members = [name for name in left if declaration[name].group == group]
        others = [name for name in declaration.expand(group) if name not in members]
        held = np.array([model.values[name] for name in others])
        spread, total = np.eye(len(members)), 1 - held.sum()
        if len(members) == 1:
            # One share cannot move alone: the others rescale in proportion, as in with_params.
            members, total = members + others, 1.0
            rest = held / held.sum() if held.any() else np.full(len(held), 1 / len(held))
            spread = np.column_stack([np.eye(len(members))[0], [0, *rest]])
        units = np.array([declaration[name].unit for name in members])
        yield Shares(units, spread, max(total, 0.0)), members
    if plain := [name for name in left if not declaration[name].sums_to_one]:
        yield Ranges([declaration[name] for name in plain]), plain


def alike(models: Sequence[Model], model: Model, name: str) -> tuple[int, ...]:
    """The conditions that can share one's parameter: they have it, and any set that it is in."""
    parameter = model.declaration[name]
    key = parameter.group if parameter.sums_to_one else name
    members = set(model.declaration.expand(key))
    having = (n for n, other in enumerate(models) if name in other.declaration.places)
    return tuple(n for n in having if set(models[n].declaration.expand(key)) == members)


def _check_shared(
    models: Sequence[Model], number: int, shared: Names, free: list[list[str]]
) -> set[str]:
    """All that one condition shares: a sum-to-1 set goes whole."""
    declaration, common = models[number].declaration, set[str]()
    for name in declaration.expand(shared):
        whole = declaration[name].group if declaration[name].sums_to_one else name
        names = declaration.expand(whole)
        live = {one for one in names if not declaration[one].inert}
        if live and not any(live.intersection(own) for own in free):
            raise InputError(f"{whole} cannot be shared while it is held. Add it to free=.")
        common.update(names)
    return common


class Space:
    """Maps the optimiser's point to one long vector of every model's values, end to end."""

    def __init__(
        self, models: Sequence[Model], free: Sequence[Names | None], shared: Sequence[Names | None]
    ) -> None:
        """For each model: what is free, or None for the usual; what it shares, or None for all."""
        self.models = models
        self.held = np.concatenate([model.values.vector for model in models])
        ends = np.cumsum([len(model.declaration.names) for model in models]).tolist()
        self.slices = [slice(*pair) for pair in zip([0, *ends], ends, strict=False)]
        each_free = list(map(free_names, models, free, strict=True))
        by_users: dict[tuple[int, ...], set[str]] = {}
        for number, (names, asked) in enumerate(zip(each_free, shared, strict=True)):
            common = None if asked is None else _check_shared(models, number, asked, each_free)
            for name in names:
                is_shared = len(models) > 1 and (common is None or name in common)
                users = alike(models, models[number], name) if is_shared else (number,)
                by_users.setdefault(users, set()).add(name)
        self._blocks: list[tuple[Coordinates, slice, NDArray[np.intp]]] = []
        start = 0
        for users, chosen in sorted(by_users.items(), key=lambda one: -len(one[0])):
            first = models[users[0]]
            for block, names in _coordinates(first, first.declaration.expand([*chosen])):
                places = np.array([self._places(user, names) for user in users])
                self._blocks.append((block, slice(start, start + len(block.low)), places))
                start += len(block.low)
        blocks = [block for block, _, _ in self._blocks]
        self.low = np.concatenate([[], *(block.low for block in blocks)])
        self.high = np.concatenate([[], *(block.high for block in blocks)])
        # A share that is freed alone moves the rest of its set too, so it is found from the blocks.
        declared = [parameter for model in models for parameter in model.declaration]
        moving = sorted(place for *_, places in self._blocks for place in places.ravel().tolist())
        self.free_parameters = [(place, declared[place]) for place in moving]
        self.smooth = all(parameter.smooth for _, parameter in self.free_parameters)
        self.learns = any(model.learns for model in models)
        self.all_shared = all(len(users) == len(models) for users in by_users)
        self.freedom = sum(block.freedom for block in blocks)

    def _places(self, model: int, names: Sequence[str]) -> list[int]:
        return [self.slices[model].start + self.models[model].declaration.place(n) for n in names]

    def encode(self, vector: Matrix) -> Matrix:
        parts = [block.encode(vector[places[0]]) for block, _, places in self._blocks]
        return np.minimum(np.maximum(np.concatenate([[], *parts]), self.low), self.high)

    def decode(self, x: Matrix) -> Matrix:
        vector = np.empty((*x.shape[:-1], len(self.held)))
        vector[:] = self.held
        for block, part, places in self._blocks:
            vector[..., places] = block.decode(x[..., part])[..., None, :]
        return vector

    def pull_back(self, x: Matrix, vector: Matrix, slope: Matrix) -> Matrix:
        """A gradient over the long vector as one over the coordinates."""
        gradient = np.empty(len(x))
        for block, part, places in self._blocks:
            summed = slope[places[0]] if len(places) == 1 else slope[places].sum(axis=0)
            gradient[part] = block.pull_back(x[part], vector[places[0]], summed)
        return gradient

    def draw(self, random: np.random.Generator) -> Matrix:
        return np.concatenate([[], *(block.draw(random) for block, _, _ in self._blocks)])

    def split(self, vector: Matrix) -> list[Values]:
        pairs = zip(self.models, self.slices, strict=True)
        return [Values(model.declaration, vector[..., part]) for model, part in pairs]

    def values(self, x: Matrix) -> list[Values]:
        return self.split(self.decode(x))

    def defaults(self) -> Matrix:
        """The declared starting values, which owe nothing to any responses."""
        return self.encode(np.concatenate([m.declaration.defaults().vector for m in self.models]))
