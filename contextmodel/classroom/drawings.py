"""Families of drawings. They are ours, after the papers' descriptions, on a square of 100.

A feature is given as a level from 0 to 1, or as one of a few names.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

_INK, _CARD = "#1c2430", "#f7f8fa"
_COLOURS = {
    # The first four differ in lightness as well as in hue, so colour-blind people tell them apart.
    "blue": "#1b4fa8",
    "orange": "#f59b23",
    "black": "#14181f",
    "white": "#ffffff",
    "red": "#d1282e",
    "green": "#4fb860",
    "yellow": "#f7e040",
    "purple": "#8046b8",
}
_FORMS = ("circle", "triangle", "square", "diamond")


def _between(low: float, high: float, level: float) -> float:
    return round(low + level * (high - low), 1)


def _form(form: str, x: float, y: float, r: float, fill: str, edge: float = 1.5) -> str:
    paint = f'fill="{fill}" stroke="{_INK}" stroke-width="{edge}" stroke-linejoin="round"'
    if form == "circle":
        return f'<circle cx="{x}" cy="{y}" r="{r}" {paint}/>'
    corners = {
        "triangle": [(0, -1), (1.08, 0.88), (-1.08, 0.88)],
        "square": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
        "diamond": [(0, -1.08), (1.08, 0), (0, 1.08), (-1.08, 0)],
    }[form]
    points = " ".join(f"{x + r * a:.1f},{y + r * b:.1f}" for a, b in corners)
    return f'<polygon points="{points}" {paint}/>'


def figures(colour: str, form: str, size: float, number: int | None) -> str:
    if number is None:  # there is no need to leave room for others
        return _form(form, 50, 50, _between(19, 38, size), _COLOURS[colour])
    places = {
        1: [(50, 50)],
        2: [(27, 30), (73, 70)],
        3: [(26, 74), (50, 26), (74, 74)],
        4: [(26, 26), (74, 26), (26, 74), (74, 74)],
    }[number]
    return "".join(_form(form, x, y, _between(10, 21, size), _COLOURS[colour]) for x, y in places)


def faces(eye_height: float, eye_separation: float, nose_length: float, mouth_height: float) -> str:
    eyes, apart = _between(38, 22, eye_height), _between(9, 21, eye_separation)
    nose, mouth = _between(2.5, 10, nose_length), _between(86, 73, mouth_height)
    return (
        f'<g stroke="{_INK}" stroke-width="4" stroke-linecap="round">'
        '<rect x="13" y="4" width="74" height="92" rx="33" fill="#fff" stroke-width="2.5"/>'
        + "".join(f'<circle cx="{50 + side * apart}" cy="{eyes}" r="2"/>' for side in (-1, 1))
        + f'<path d="M50 {55 - nose}V{55 + nose}M38 {mouth}H62"/></g>'
    )


def rectangles(height: float, line_position: float) -> str:
    tall, across = _between(22, 84, height), _between(24, 76, line_position)
    return (
        f'<g stroke="{_INK}" stroke-width="3">'
        f'<rect x="11" y="{92 - tall:.1f}" width="78" height="{tall}" fill="#fff"/>'
        f'<path d="M{across} 92V77" stroke-width="4.5"/></g>'
    )


def chips(saturation: float, brightness: float) -> str:
    """A red of one hue, on a neutral grey. It is near Munsell's 5R, but no screen is calibrated."""
    lightness, chroma, hue = 0.42 + 0.32 * brightness, 0.045 + 0.125 * saturation, math.radians(24)
    # From Ottosson's Oklab, in which equal steps look about equal, to sRGB.
    to_cones = [[1, 0.39634, 0.21580], [1, -0.10556, -0.06385], [1, -0.08948, -1.29149]]
    to_rgb = [
        [4.07674, -3.30771, 0.23097],
        [-1.26844, 2.60976, -0.34132],
        [-0.0042, -0.70342, 1.70761],
    ]
    cones = np.dot(to_cones, [lightness, chroma * math.cos(hue), chroma * math.sin(hue)]) ** 3
    linear = np.dot(to_rgb, cones).clip(0.0032, 1)
    colour = bytes(round(255 * (1.055 * part ** (1 / 2.4) - 0.055)) for part in linear).hex()
    return (
        '<rect width="100" height="100" rx="10" fill="#d4d4d4"/>'
        f'<rect x="12" y="12" width="76" height="76" rx="4" fill="#{colour}"/>'
    )


def shapes(shape: str, size: float, line: str) -> str:
    r = _between(24, 42, size)
    reach, middle = r * 0.36, 50 + r * 0.22 * (shape == "triangle")
    dashes = {"solid": "", "dotted": f' stroke-dasharray="0 {reach - 0.1:.2f}"'}[line]
    return _form(shape, 50, 50, r, "#fff", 3) + (
        f'<path d="M50 {middle - reach:.2f}v{2 * reach:.2f}" stroke="{_INK}" '
        f'stroke-width="5" stroke-linecap="round"{dashes}/>'
    )


@dataclass(frozen=True)
class Family:
    title: str
    noun: str  # for one of them
    draw: Callable[..., str]
    features: Mapping[str, tuple[object, ...] | None]  # the names of its values, or None for levels
    optional: tuple[str, ...] = ()  # features that are None unless they are given

    def svg(self, features: Mapping[str, object]) -> str:
        """Any other feature that is not given is at its first name, or halfway."""
        usual = {name: names[0] if names else 0.5 for name, names in self.features.items()}
        usual |= dict.fromkeys(self.optional)
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" '
            'width="100" height="100">'
            f'<rect width="100" height="100" rx="10" fill="{_CARD}"/>'
            f"{self.draw(**usual | dict(features))}</svg>"
        )


FAMILIES = {
    "figures": Family(
        "geometric figures",
        "figure",
        figures,
        {"colour": tuple(_COLOURS), "form": _FORMS, "size": None, "number": (1, 2, 3, 4)},
        optional=("number",),
    ),
    "faces": Family(
        "faces",
        "face",
        faces,
        dict.fromkeys(["eye_height", "eye_separation", "nose_length", "mouth_height"]),
    ),
    "rectangles": Family(
        "rectangles", "rectangle", rectangles, dict.fromkeys(["height", "line_position"])
    ),
    "chips": Family("colour chips", "colour", chips, dict.fromkeys(["saturation", "brightness"])),
    "shapes": Family(
        "shapes with a line",
        "shape",
        shapes,
        {
            "shape": ("square", "triangle", "circle", "diamond"),
            "size": None,
            "line": ("solid", "dotted"),
        },
    ),
}
