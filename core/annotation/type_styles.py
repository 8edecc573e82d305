"""A colour and a badge for each entity type, unlike those of the types beside it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import count, product
from math import cbrt, dist
from typing import NamedTuple

_Oklab = tuple[float, float, float]


class TypeStyle(NamedTuple):
    colour: str
    badge: str
    """The letters that stand for the type, so that colour never stands alone."""


FIXED_STYLES = {"Disease": TypeStyle("#e69f00", "D"), "Chemical": TypeStyle("#3d9be0", "C")}
_USUAL_COLOURS = {
    "Gene": "#00b383",
    "Species": "#9a5fe0",
    "Variant": "#e0483e",
    "CellLine": "#f07ac0",
}
_FIRST_COLOURS = (*_USUAL_COLOURS.values(), "#7d8a00", "#8f8f8f")
# A line in these shows on both themes' backgrounds, and text stays readable on their tints.
_DARKEST, _LIGHTEST = 0.52, 0.78


def with_styles(given: Mapping[str, TypeStyle], types: Iterable[str]) -> dict[str, TypeStyle]:
    """Add a style for each type that has none. Those that were given never change."""
    styles = FIXED_STYLES | dict(given)
    new = sorted(set(types) - set(styles), key=lambda name: (name not in _USUAL_COLOURS, name))
    taken = {style.colour for style in styles.values()}
    usual = {n: _USUAL_COLOURS[n] for n in new if n in _USUAL_COLOURS}
    usual = {name: colour for name, colour in usual.items() if colour not in taken}
    free = _free_colours({*taken, *usual.values()})
    for name in new:
        badges = {style.badge.casefold() for style in styles.values()}
        badge = next(badge for badge in _badges(name) if badge.casefold() not in badges)
        styles[name] = TypeStyle(usual.get(name) or next(free), badge)
    return styles


def colour_difference(first: str, second: str) -> float:
    """Measure in Oklab, where about 0.02 is just noticeable."""
    return dist(_oklab(first), _oklab(second))


def _badges(name: str) -> Iterator[str]:
    """Offer C for CellLine, then CL, then Ce, Ci and so on, and at last C2, C3."""
    letters = [character for character in name if character.isalnum()] or ["#"]
    initial = letters[0].upper()
    yield initial
    later_initials = re.findall(r"(?<=[a-z])[A-Z]|(?<=[\W_])[^\W_]", name)
    yield from (initial + letter.upper() for letter in later_initials)
    yield from (initial + letter for letter in letters[1:])
    yield from (f"{initial}{number}" for number in count(2))


def _free_colours(taken: set[str]) -> Iterator[str]:
    """Offer the first colours, and then always the one that is farthest from all before it."""
    yield from (colour for colour in _FIRST_COLOURS if colour not in taken)
    used = {*taken, *_FIRST_COLOURS}
    room = {own: min(colour_difference(own, other) for other in used) for own in _candidates()}
    while True:
        farthest = max(room, key=room.__getitem__)
        yield farthest
        room = {own: min(left, colour_difference(own, farthest)) for own, left in room.items()}


def _candidates() -> list[str]:
    levels = [f"{level:02x}" for level in range(0, 241, 20)]
    colours = ("#" + "".join(channels) for channels in product(levels, repeat=3))
    return [colour for colour in colours if _DARKEST <= _oklab(colour)[0] <= _LIGHTEST]


@cache
def _oklab(colour: str) -> _Oklab:
    channels = (value / 255 for value in bytes.fromhex(colour[1:]))
    r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    long = cbrt(0.4122 * r + 0.5363 * g + 0.0514 * b)
    medium = cbrt(0.2119 * r + 0.6807 * g + 0.1074 * b)
    short = cbrt(0.0883 * r + 0.2817 * g + 0.6300 * b)
    return (
        0.2105 * long + 0.7936 * medium - 0.0041 * short,
        1.9780 * long - 2.4286 * medium + 0.4506 * short,
        0.0259 * long + 0.7828 * medium - 0.8087 * short,
    )
