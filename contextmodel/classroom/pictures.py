"""How a study's items look: a drawing or the study's own image, and words for all the rest."""

import base64
import hashlib
import mimetypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from contextmodel.classroom.drawings import FAMILIES
from contextmodel.classroom.levels import as_levels, as_names, in_order
from contextmodel.studies.design import Dimension, Matrix, Stimuli
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

# Another name that a dimension may have for a feature.
_ALSO = {"colour": "color", "form": "shape", "shape": "form"}

_MOST_ITEMS = 1000
_KNOWN: WeakKeyDictionary[Study, Looks] = WeakKeyDictionary()


@dataclass(frozen=True)
class Look:
    picture: str  # its key in `Looks.sources`, or "" if it has none
    words: list[tuple[str, str]]  # each dimension's name, and the word for its value
    unseen: list[tuple[str, str]]  # those of them that the picture does not show

    @property
    def description(self) -> str:
        return ", ".join(f"{name} {word}" for name, word in self.words)


def looks_of(study: Study) -> Looks:
    if study not in _KNOWN:
        _KNOWN[study] = Looks(study)
    return _KNOWN[study]


def _matched(dimensions: Sequence[str], features: list[str]) -> dict[str, str]:
    named = {}
    for name in dimensions:
        word = name.casefold().replace(" ", "_")
        if found := next((one for one in features if word in (one, _ALSO.get(one))), None):
            named[name] = found
            features.remove(found)
    return named | dict(zip((d for d in dimensions if d not in named), features, strict=False))


def features_of(study: Study) -> dict[str, str]:
    """The feature that each dimension drives: as the study says, or by name, or in their order."""
    said = study.about.presentation
    family = FAMILIES.get(said.get("drawing", ""))
    if family is None:
        return {}
    given = said.get("features", _matched(study.dimensions, list(family.features)))
    return {
        name: feature for name, feature in given.items() if feature and name in study.dimensions
    }


class Looks:
    """It keeps no hold on its study, so that it is dropped with it."""

    def __init__(self, study: Study) -> None:
        self._said: Mapping[str, Any] = study.about.presentation
        self._design, self._items, self._images = study.design, study.test_items, study.images
        self._family = FAMILIES.get(self._said.get("drawing", ""))
        self._features = features_of(study)
        # Each condition draws a value alike, so levels go by the items of them all.
        self._all = study.all_values
        self._sources: dict[str, str] = {}

    @cached_property
    def trouble(self) -> str:
        """Why the drawing that the study asks for cannot be made, or ""."""
        if (family := self._family) is None:
            name = self._said.get("drawing")
            return f'There is no drawing "{name}". Use {listing(FAMILIES, "or")}.' if name else ""
        for name, feature in self._features.items():
            if feature not in family.features:
                return f'{name} drives "{feature}". Use {listing(family.features, "or")}.'
            if list(self._features.values()).count(feature) > 1:
                return f"Two dimensions drive {feature}. Give it to one."
            if (names := family.features[feature]) and (count := len(self._values[name])) > len(
                names
            ):
                return f"{name} has {count} values, and {feature} can show {len(names)}."
        return ""

    @cached_property
    def exemplars(self) -> list[Look]:
        return self._of(self._design.exemplars)

    @cached_property
    def items(self) -> list[Look]:
        return self._of(self._items)

    @property
    def any(self) -> bool:
        """Whether there are pictures at all."""
        few = len(self._items) + len(self._design.exemplars) <= _MOST_ITEMS
        return few and bool(self._images or (self._features and not self.trouble))

    @cached_property
    def sources(self) -> dict[str, str]:
        """Each picture as a data address, by its key."""
        keys = [one.picture for one in (*self.exemplars, *self.items)] if self.any else []
        return {key: self._sources[key] for key in keys if key}

    @cached_property
    def _values(self) -> dict[str, dict[float, str]]:
        """Each dimension's values in rising or alphabetical order, with the word for each."""
        found = {}
        for dimension, column in zip(self._design.dimensions, self._all.T, strict=True):
            values = sorted(np.unique(column[~np.isnan(column)]).tolist(), key=dimension.rank)
            found[dimension.name] = {value: self._word(dimension, value) for value in values}
        return found

    @cached_property
    def _levels(self) -> dict[str, dict[float, object]]:
        """What each value is drawn as, for the dimensions that drive a feature."""
        if self._family is None or not self.any or self.trouble:
            return {}
        found = {}
        for dimension in self._design.dimensions:
            if feature := self._features.get(dimension.name):
                values, names = self._values[dimension.name], self._family.features[feature]
                words = [word.casefold() for word in values.values()]
                places = list(values) if dimension.levels is None else in_order(words)
                drawn = as_names(words, names) if names else as_levels(places)
                found[dimension.name] = dict(zip(values, drawn, strict=True))
        return found

    def _word(self, dimension: Dimension, value: float) -> str:
        spelled, words = dimension.spell(value), self._said.get("values", {})
        return str(words.get(dimension.name, {}).get(spelled, spelled or "unknown"))

    def _of(self, stimuli: Stimuli) -> list[Look]:
        images = stimuli.images or ("",) * len(stimuli)
        return list(map(self.look, stimuli.values, images, strict=True))

    def look(self, values: Matrix, image: str = "") -> Look:
        names, described, levels = self._said.get("dimensions", {}), {}, {}
        for dimension, value in zip(self._design.dimensions, values.tolist(), strict=True):
            name = dimension.name
            described[name] = names.get(name, name), self._word(dimension, value)
            if value in self._levels.get(name, ()):
                levels[name] = self._levels[name][value]
        said = list(described.values())
        if self.any and image in self._images:
            kind = mimetypes.guess_type(image)[0] or "image/webp"
            return Look(self._kept(kind, self._images[image]), said, [])
        if not (levels and self._family):
            return Look("", said, said)
        svg = self._family.svg({self._features[name]: level for name, level in levels.items()})
        unseen = [pair for name, pair in described.items() if name not in levels]
        return Look(self._kept("image/svg+xml", svg.encode()), said, unseen)

    def _kept(self, kind: str, content: bytes) -> str:
        key = hashlib.sha256(content).hexdigest()[:8]
        self._sources[key] = f"data:{kind};base64,{base64.b64encode(content).decode()}"
        return key


def styles(sources: Mapping[str, str]) -> str:
    """A class for each picture. As a background, an image is only shown: no script runs."""
    return "".join(f".cm-p{key}{{background-image:url({url})}}" for key, url in sources.items())
