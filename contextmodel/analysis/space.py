"""Which parameters a fit moves, over one condition or several that share some."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from contextmodel.analysis.coordinates import Coordinates, Ranges, ScaledShares, Shares
from contextmodel.models.model import Model
from contextmodel.models.parameters import Values
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.wording import listing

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


class Space:
    """Maps the optimiser's point to one long vector of every model's values, end to end."""

    def __init__(self, models: Sequence[Model], free: Names | None, shared: Names = ()) -> None:
        self.models = models
        self._free = [free_names(model, free) for model in models]
        self.held = np.concatenate([model.values.vector for model in models])
        ends = np.cumsum([len(model.declaration.names) for model in models]).tolist()
        self.slices = [slice(*pair) for pair in zip([0, *ends], ends, strict=False)]
        common = self._common(shared)
        blocks = [(c, names, range(len(models))) for c, names in _coordinates(models[0], common)]
        for number, (model, names) in enumerate(zip(models, self._free, strict=True)):
            own = [name for name in names if name not in common]
            blocks += [
                (c, names, range(number, number + 1)) for c, names in _coordinates(model, own)
            ]

        self._blocks: list[tuple[Coordinates, slice, NDArray[np.intp]]] = []
        start = 0
        for block, names, users in blocks:
            places = [
                [self.slices[user].start + models[user].declaration.place(name) for name in names]
                for user in users
            ]
            self._blocks.append((block, slice(start, start + len(block.low)), np.array(places)))
            start += len(block.low)
        self.low = np.concatenate([[], *(block.low for block, _, _ in blocks)])
        self.high = np.concatenate([[], *(block.high for block, _, _ in blocks)])
        # A share that is freed alone moves the rest of its set too, so it is found from the blocks.
        declared = [parameter for model in models for parameter in model.declaration]
        moving = sorted(place for *_, places in self._blocks for place in places.ravel().tolist())
        self.free_parameters = [(place, declared[place]) for place in moving]
        self.smooth = all(parameter.smooth for _, parameter in self.free_parameters)
        self.freedom = sum(block.freedom for block, _, _ in blocks)

    def _common(self, shared: Names) -> list[str]:
        first = self.models[0].declaration
        sets = [first[n].group if first[n].sums_to_one else n for n in first.expand(shared)]
        names = first.expand(sets)
        for model in self.models:
            if set(model.declaration.expand(sets)) != set(names):
                raise InputError(
                    f"To share {listing(names)}, every condition must have just those."
                )
        common = [name for name in names if any(name in free for free in self._free)]
        for one in sets:
            live = {name for name in first.expand(one) if not first[name].inert}
            if live and not live & set(common):
                raise InputError(f"{one} cannot be shared while it is held. Add it to free=.")
        return common

    def encode(self, vector: Matrix) -> Matrix:
        parts = [block.encode(vector[places[0]]) for block, _, places in self._blocks]
        return np.clip(np.concatenate([[], *parts]), self.low, self.high)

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
        return [
            Values(model.declaration, vector[..., part])
            for model, part in zip(self.models, self.slices, strict=True)
        ]

    def values(self, x: Matrix) -> list[Values]:
        return self.split(self.decode(x))

    def defaults(self) -> Matrix:
        """The declared starting values, which owe nothing to any responses."""
        return self.encode(np.concatenate([m.declaration.defaults().vector for m in self.models]))
