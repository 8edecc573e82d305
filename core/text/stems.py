"""Stems that a word shares with the words derived from it: "neuronal" with "neuron"."""

import re
from enum import IntEnum
from functools import lru_cache

from core.text.words import fold

STOP_WORDS = frozenset(
    {"of", "the", "in", "to", "for", "on", "at", "by", "from", "its", "their", "his", "her"}
)
_SHORTEST_STEM = 4
_AFTER_THE_HEAD = re.compile(r", | \(| (?:of|in|to|for|on|at|by|from|with|without|due|type) ", re.I)


class Ending(IntEnum):
    NONE = 0
    NOUN = 1
    ADJECTIVE = 2
    PARTICIPLE = 3
    ACTION = 4
    """A noun that is made from a verb or an adjective: "deletion", "deafness"."""
    ADVERB = 5


# As `fold` leaves them: without a plural s, and with "ae" as "e".
_SUFFIXES = {
    Ending.NOUN: "e a i y ae ia is us um ata ism",
    Ending.ADJECTIVE: "al ial eal ical ic ous ious eous atous ar ary ory ive ian ant ent",
    Ending.PARTICIPLE: "ed ing ated ating",
    Ending.ACTION: "ion ation ity ness ment ance ence ancy ency",
    Ending.ADVERB: "ally ically ously",
}
_ENDINGS = {suffix: ending for ending, listed in _SUFFIXES.items() for suffix in listed.split()}
_SHORT_LATIN = re.compile(r"(..[^aeiou])(?:i|us)")  # locus and loci
_LONGEST_SUFFIX = max(map(len, _ENDINGS))
# Greek and Latin stems change their last letters: sclerosis and sclerotic, muscle and muscular.
_ALTERNATIONS = (
    (re.compile(r"(?<=[aeiouyp])(st|s)$"), "t"),
    (re.compile(r"ex$"), "ic"),
    (re.compile(r"(?<=n)x$"), "g"),
    (re.compile(r"(x|ct)$"), "c"),
    (re.compile(r"(?<=[^aeiou])ul$"), "l"),
    (re.compile(r"men$"), "min"),
    (re.compile(r"([^aeiou])\1$"), r"\1"),
)
_MAY_ALTERNATE = ("s", "st", "x", "ct", "ul", "men")
# What a first suffix leaves may end in another. Every word loses these, so that "microcephaly"
# and "microcephalic" end up alike.
_INNER_SUFFIXES = ("al", "ar", "at", "ic", "iv", "ion", "ment", *"aeioy")


@lru_cache(maxsize=1 << 17)
def derivation(word: str) -> tuple[str, Ending]:
    """Return a folded word's stem, and the kind of its last suffix."""
    if len(word) < _SHORTEST_STEM or not word.isalpha():
        return word, Ending.NONE
    root, ending = _without_suffix(word.replace("oea", "ea"))
    # Stripping may bare an ending that alternates, and alternating one that is stripped.
    for _ in range(2):
        if len(root) > _SHORTEST_STEM and (root.endswith(_MAY_ALTERNATE) or root[-1] == root[-2]):
            for pattern, replacement in _ALTERNATIONS:
                root = pattern.sub(replacement, root)
        if root.endswith(_INNER_SUFFIXES):
            inner = next(filter(root.endswith, _INNER_SUFFIXES))
            root = root[: -len(inner)] if len(root) - len(inner) >= _SHORTEST_STEM else root
    return root, ending


def stems(folded: str) -> list[str]:
    return list(filter(None, map(_stem_unless_stop_word, folded.split())))


@lru_cache(maxsize=1 << 17)
def _stem_unless_stop_word(word: str) -> str:
    return "" if word in STOP_WORDS else derivation(word)[0]


@lru_cache(maxsize=1 << 16)
def head_stem(phrase: str) -> str:
    """Return the stem of the noun that a phrase is about: "failure" in "failure of the kidney"."""
    words = stems(fold(_AFTER_THE_HEAD.split(phrase, 1)[0]))
    return next((word for word in reversed(words) if len(word) > 2 and word.isalpha()), "")


def _without_suffix(word: str) -> tuple[str, Ending]:
    if len(word) <= 5 and (latin := _SHORT_LATIN.fullmatch(word)):
        return f"{latin[1]}us", Ending.NOUN
    for length in range(min(_LONGEST_SUFFIX, len(word) - _SHORTEST_STEM), 0, -1):
        if ending := _ENDINGS.get(word[-length:]):
            return word[:-length], ending
    return word, Ending.NONE
