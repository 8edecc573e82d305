"""How common a word is in everyday English."""

from functools import lru_cache


@lru_cache(maxsize=1 << 17)
def commonness(word: str) -> float:
    """Return the Zipf frequency: 7.7 for "the", 5.2 for "single", 3 for "neuron", 0 if unknown."""
    # Imported here, since it takes a while and most commands never ask.
    from wordfreq import zipf_frequency

    return float(zipf_frequency(word, "en")) if word.isalpha() else 0.0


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
