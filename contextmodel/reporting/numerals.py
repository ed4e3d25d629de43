"""Numbers written for a reader."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress


def figures_that_give(
    result: float, formula: Callable[..., float], numbers: Sequence[float]
) -> list[str] | None:
    """The numbers with the fewest digits from which a reader's own arithmetic gives the result."""
    for digits in range(3, 18):
        written = [significant(number, digits) for number in numbers]
        with suppress(ZeroDivisionError, OverflowError):
            if figure(formula(*map(float, written))) == figure(result):
                return written
    return None


def significant(value: float, digits: int = 3) -> str:
    """A number to so many places, or to so many figures if it is small."""
    if value and not 1e-4 <= abs(value) < 1e6:
        return f"{value:.{digits - 1}e}"
    zeros = max(0, -1 - math.floor(math.log10(abs(value) or 1)))
    whole, _, places = f"{value:.{digits + zeros}f}".partition(".")
    return f"{whole}.{places.rstrip('0'):0<3}"


def figure(value: float, places: int = 3) -> str:
    """A number to so many places, in powers of ten where those would hide it."""
    if math.isnan(value):
        return "undefined"
    readable = value == 0 or 10**-places <= abs(value) < 1e6
    return (f"{value:.{places}f}" if readable else f"{value:.1e}").replace("-", "−")
