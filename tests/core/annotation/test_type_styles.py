from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from core.annotation.type_styles import FIXED_STYLES, colour_difference, with_styles

PUBTATOR = ("Chemical", "Disease", "Gene", "Species", "Variant", "CellLine")
NAMES = st.lists(st.sampled_from(PUBTATOR) | st.text("Ccdeß_ 2é😀", max_size=4), max_size=6)
# Each theme's text and background. The strongest tint is that of the current mention.
THEMES = (("#2f2d2b", "#ffffff"), ("#edebe8", "#171614"))
STRONGEST_TINT = 0.46


def least_difference(styles):
    return min(colour_difference(a.colour, b.colour) for a, b in combinations(styles.values(), 2))


def invented(number):
    return with_styles({}, (f"Type {n}" for n in range(number)))


def luminance(colour, below="#000000", share=1.0):
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(below[1:]), strict=True)
    mixed = ((share * own + (1 - share) * other) / 255 for own, other in pairs)
    r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in mixed)
    return 0.2126 * r + 0.7152 * g + 0.0722 * b


def test_pubtator_s_types_are_told_apart_by_colour_and_by_letters():
    styles = with_styles({}, PUBTATOR)
    assert [styles[name].badge for name in PUBTATOR] == ["C", "D", "G", "S", "V", "CL"]
    assert least_difference(styles) > 0.15


def test_many_types_stay_distinct_and_readable():
    assert least_difference(invented(20)) > 0.09
    styles = invented(130)
    assert least_difference(styles) > 0.04
    for text, background in THEMES:
        for style in styles.values():
            tint = luminance(style.colour, background, STRONGEST_TINT)
            darker, lighter = sorted((luminance(text), tint))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5


@given(NAMES, NAMES)
def test_a_new_type_changes_no_other_and_shares_nothing(first, later):
    before = with_styles({}, first)
    after = with_styles(before, later)
    assert FIXED_STYLES.items() <= before.items() <= after.items()
    assert after.keys() >= {*first, *later}
    assert len({style.colour for style in after.values()}) == len(after)
    assert len({style.badge.casefold() for style in after.values()}) == len(after)
