"""What a dimension's values are drawn as, so that a picture agrees with its words."""

from collections.abc import Sequence

# Words for an amount, from least to most. The alphabet would put "large" before "small".
_AMOUNTS = [
    {"tiny"},
    {"small", "little", "short", "low", "narrow", "close", "near", "left", "dark", "dull", "pale"},
    {"medium", "middle", "mid", "centre", "center"},
    {"large", "big", "long", "tall", "high", "wide", "far", "right", "light", "bright", "vivid"},
    {"huge"},
]
_AMOUNT = {word: place for place, alike in enumerate(_AMOUNTS) for word in alike}


def in_order(words: Sequence[str]) -> list[float]:
    """Each word's place: by its amount if all are of different amounts, or else as they come."""
    amounts = [_AMOUNT[word] for word in words if word in _AMOUNT]
    if len(set(amounts)) < len(words):
        return list(range(len(words)))
    return [sorted(amounts).index(amount) for amount in amounts]


def as_levels(places: Sequence[float]) -> list[object]:
    """From 0 for the lowest to 1 for the highest."""
    low, high = min(places, default=0), max(places, default=0)
    return [(place - low) / (high - low) if high > low else 0.5 for place in places]


def as_names(words: Sequence[str], names: Sequence[object]) -> list[object]:
    """A word that is one of the names keeps it. The others take the rest in turn."""
    own = {str(name): name for name in names}
    if set(words) - own.keys():  # then digits are codes, such as 0 and 1, and not numbers
        own = {word: name for word, name in own.items() if not word.isdigit()}
    spare = (name for name in names if name not in map(own.get, words))
    return [own[word] if word in own else next(spare) for word in words]
