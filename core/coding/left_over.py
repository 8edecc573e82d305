"""Words of a text that its concepts' names don't account for."""

import re
from collections.abc import Set

from core.text.qualifiers import blanked, denials, directions, qualifiers
from core.text.short_forms import is_abbreviated, short_words
from core.text.stems import stems
from core.text.words import WORD, fold

ASIDE = re.compile(r"\([^()]*\)")
_PRIVATIVE = re.compile(r"(?:an?|non|normo|eu)([a-z]{5,})")
# A prescription's salts, forms, routes and times, and a classification's "not otherwise specified".
_DESCRIBING = re.compile(
    r"HCL|HBR|[CDEISTX]R|X[LT]|LA|EC|DS|ODT|HFA|MDI|DPI|OTC|TABS?|CAPS?|INJ"
    r"|PO|PR|IM|IV|S[CLQ]|SUBQ|PRN|[BTQ]\.?I\.?D\.?|[BOQ]D|[TQ]DS|Q?HS|Q[AP]M|Q\d+H|NOS|NEC",
    re.IGNORECASE,
)


def other_short_forms(text: str, known: Set[str]) -> list[str]:
    """List the short forms that are none of the known stems, and may name a concept."""
    said = ASIDE.sub(" ", blanked(text, [*qualifiers(text), *directions(text), *denials(text)]))
    return [
        word
        for word in short_words(said)
        if is_abbreviated(word, text)
        and not (_DESCRIBING.fullmatch(word) or _is_known(word, known))
    ]


def is_the_opposite(text: str, known: Set[str]) -> bool:
    """Say whether it has a known word only with a prefix that denies it, as "afebrile" does."""
    return any(
        not _is_known(word, known) and _is_known(denied[1], known)
        for word in WORD.findall(text.lower())
        if (denied := _PRIVATIVE.fullmatch(word))
    )


def _is_known(word: str, known: Set[str]) -> bool:
    return all(stem in known for stem in stems(fold(word)))
