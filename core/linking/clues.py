"""The kinds of evidence that the default linker uses. Each can be left out, to see what it adds."""

from enum import Flag, auto


class Clue(Flag):
    ABBREVIATIONS = auto()
    LABELS = auto()
    """What the same and similar strings were linked to."""
    DENSE = auto()
    ADAPTER = auto()
    """What dense retrieval learns from labelled mentions."""
    VARIANTS = auto()
    """Other word forms, word orders and spacings, and formulas."""
    HIERARCHY = auto()
    CONTEXT = auto()
    SPLITS = auto()


ALL_CLUES = ~Clue(0)
