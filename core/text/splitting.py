"""The ways in which a mention's words could be several individual mentions."""

import re
from dataclasses import dataclass
from itertools import pairwise, product

from core.text.words import Span, join_adjacent

_SEPARATOR = re.compile(
    r"\s*,?\s+(?:and\s*/\s*or|and|or|as well as|plus|&)\s+|\s*[,;]\s+|(?<=\w)\s*/\s*(?=\w)",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\s()]+")
_LINKING_WORD = re.compile(r"of|the|in|with|to|for|a|an", re.IGNORECASE)
_MOST_SHARED_WORDS = 4
_MOST_PARTS = 8

Fragments = tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to split a mention. Spans count from the mention's own start."""

    parts: tuple[Fragments, ...]
    coordinated: bool


def is_coordinated(text: str) -> bool:
    return bool(_SEPARATOR.search(text))


def readings(text: str) -> list[Reading]:
    found = _coordinations(text) if is_coordinated(text) else _juxtapositions(text)
    return list(dict.fromkeys(found))


def part_text(text: str, fragments: Fragments) -> str:
    """A part's words, closing a hanging hyphen: "hypo- … calcemia" is "hypocalcemia"."""
    words = text[fragments[0][0] : fragments[0][1]]
    for start, end in fragments[1:]:
        inside_word = text[start - 1].isalpha()
        words = (words.removesuffix("-") if inside_word else f"{words} ") + text[start:end]
    return words


def place_part(text: str, start: int, fragments: Fragments) -> tuple[Fragments, str]:
    """A part's fragments in the document, and its text as BC5CDR writes it."""
    placed = tuple((start + left, start + right) for left, right in fragments)
    return placed, " ".join(text[left:right] for left, right in fragments)


def _coordinations(text: str) -> list[Reading]:
    """The first conjunct may lend its first words to the others, and the last its last words."""
    cuts = [0, *(edge for match in _SEPARATOR.finditer(text) for edge in match.span()), len(text)]
    stretches = zip(cuts[::2], cuts[1::2], strict=True)
    conjuncts = [words for start, end in stretches if (words := _words(text, start, end))]
    if not 2 <= len(conjuncts) <= _MOST_PARTS:
        return []
    first, last = conjuncts[0], conjuncts[-1]
    heads = [last[len(last) - n :] for n in range(min(len(last), _MOST_SHARED_WORDS + 1))]
    if text[first[-1][1] - 1] == "-":
        start, end = last[0]
        heads += [[(cut, end), *last[1:]] for cut in range(start + 2, min(start + 8, end - 3))]
    modifiers = [first[:n] for n in range(min(len(first), _MOST_SHARED_WORDS + 1))]
    return [
        Reading(
            tuple(
                join_adjacent(
                    [
                        *(modifier if own is not first else ()),
                        *own,
                        *(head if own is not last else ()),
                    ],
                    text,
                )
                for own in conjuncts
            ),
            coordinated=True,
        )
        for modifier, head in product(modifiers, heads)
    ]


def _juxtapositions(text: str) -> list[Reading]:
    """A modifier may be a concept of its own: "hemorrhagic" and "cystitis"."""
    words = _words(text, 0, len(text))
    content = [span for span in words if not _LINKING_WORD.fullmatch(text[span[0] : span[1]])]
    if len(content) > _MOST_SHARED_WORDS + 1:
        return []
    return [
        Reading((((words[0][0], left[1]),), ((right[0], words[-1][1]),)), coordinated=False)
        for left, right in pairwise(content)
    ]


def _words(text: str, start: int, end: int) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text, start, end)]
