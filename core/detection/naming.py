"""Grades a match by its letters alone."""

from enum import IntEnum

from core.detection.name_matches import NameMatch, Variation
from core.linking.index.name_keys import word_key
from core.text.abbreviations import is_short_form
from core.text.words import fold
from core.vocabulary.concepts import Scope

_SHORTEST_WORD = 4


class NameMatchLevel(IntEnum):
    NONE = 0
    DOUBTFUL = 1
    """A short or capitalised name, written otherwise: "all" is not ALL. Or a word that a great
    many names have, such as "disease"."""
    REARRANGED = 2
    SAME = 3


def naming(text: str, match: NameMatch) -> NameMatchLevel:
    is_name = match.variation is Variation.NONE and match.name.scope is Scope.EXACT
    return resemblance(text, match) if is_name else NameMatchLevel.NONE


def resemblance(text: str, match: NameMatch) -> NameMatchLevel:
    if " " not in match.folded and match.vocabulary.is_common_word(word_key(match.folded)):
        return NameMatchLevel.DOUBTFUL
    name = match.name.text
    bare = text.removesuffix("s")
    is_acronym = " " not in name and is_short_form(name) and not name[1:].islower()
    is_tiny = len(text) < _SHORTEST_WORD and not (is_acronym and len(text) > 2)
    if is_tiny or (is_acronym and name not in (text, bare)) or not any(map(str.isalpha, text)):
        return NameMatchLevel.DOUBTFUL
    if is_short_form(text) and not is_acronym and text.isupper() != name.isupper():
        return NameMatchLevel.DOUBTFUL
    if text == name or fold(text) == fold(name):
        return NameMatchLevel.SAME
    if len(text) < 12 and min(map(len, fold(text).split())) < 3:
        return NameMatchLevel.DOUBTFUL
    return NameMatchLevel.REARRANGED
