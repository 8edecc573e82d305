"""How common a word is in everyday English."""

from functools import cache, lru_cache
from math import log10

EVERYDAY = 4.3
"""The commonness of a word that everyone uses, such as "unknown"."""


@lru_cache(maxsize=1 << 16)
def commonness(word: str) -> float:
    """Return the Zipf frequency: 7.7 for "the", 5.4 for "single", and 0 for an unknown word."""
    frequency = _frequencies().get(word.lower()) if word.isalpha() else None
    return round(log10(frequency) + 9, 2) if frequency else 0.0


@cache
def _frequencies() -> dict[str, float]:
    # Imported here, since it takes a while and most commands never ask.
    from wordfreq import get_frequency_dict

    return get_frequency_dict("en")


@lru_cache(maxsize=1 << 16)
def word_classes(word: str) -> tuple[float, float, float]:
    """Say how much a word is a noun, a verb and an adjective, by how common its other forms are.

    Each figure is that form's commonness less the word's, and at least -3.
    """
    base = word.removesuffix("s")
    root = base.removesuffix("e")
    plurals = (f"{base}s", f"{base}es", f"{base.removesuffix('y')}ies")
    verbs = (f"{root}ed", f"{root}ing", *([word] if word.endswith(("ed", "ing")) else ()))
    adverbs = (f"{word}ly", f"{word}ally", f"{word.removesuffix('e')}y" * word.endswith("le"))
    level = max(commonness(word), 3)
    noun, verb, adjective = (
        max(max(map(commonness, forms)) - level, -3) for forms in (plurals, verbs, adverbs)
    )
    return noun, verb, adjective
