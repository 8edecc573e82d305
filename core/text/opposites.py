"""Tells a phrase from its opposite, which has nearly the same words and so a near vector."""

import re
from functools import lru_cache

_NEGATION = re.compile(r"\b(?:non|(?:no|not|without)\b)")
_MORE = re.compile(r"\b(?:increas|elevat|hyper|(?:raised|high|excess|excessive)\b)")
_LESS = re.compile(r"\b(?:decreas|reduced|reduction|hypo|(?:lowered|low|diminished)\b)")


def contradicts(name: str, text: str) -> bool:
    """Say whether a folded name goes the other way than a folded text, or denies what it says.

    A negated text may well have a plain name: "nonsustained tachycardia" is a tachycardia.
    """
    return _direction(name) * _direction(text) < 0 or (_is_negated(name) and not _is_negated(text))


@lru_cache(1 << 16)
def _direction(folded: str) -> int:
    return bool(_MORE.search(folded)) - bool(_LESS.search(folded))


@lru_cache(1 << 16)
def _is_negated(folded: str) -> bool:
    return _NEGATION.search(folded) is not None
