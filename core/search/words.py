"""Finds whole words in any case, in a document's text or in the form that is stored for that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from core.corpus.offsets import DocumentText, Span
from core.errors import CuralinkError

LONGEST_PHRASE = 300
_GAP = "\x02"
"""It stands between blocks, and is neither a letter nor a space, so no phrase reaches across."""
_LONGEST_GAP = 1000
_LETTER = r"(?:[^\W_]|[\u0300-\u036f\xad])"
_SPACING = r"(?:\s+|[-\u2010\u2011])"
_BETWEEN_WORDS = re.compile(rf"(?<={_LETTER})[-\u2010\u2011](?={_LETTER})|\s+")


def search_text(name: str, text: DocumentText) -> str:
    """Fold a document's name and text. Where it can, it keeps each character at its offset."""
    folded = [block.text.casefold() for block in text.blocks]
    pieces, reached = [name.casefold()], -1
    for block, letters in zip(text.blocks, folded, strict=True):
        if len(letters) != len(block.text) or not 0 < block.start - reached <= _LONGEST_GAP:
            return " ".join([pieces[0], *folded])
        pieces += [_GAP * (block.start - reached), letters]
        reached = block.end
    return "".join(pieces)


@dataclass(frozen=True, slots=True)
class Wording:
    """Words in a row. A hyphen between two of them counts as a space."""

    pattern: re.Pattern[str]
    longest: str
    """Folded letters that every match has."""

    @classmethod
    def of(cls, typed: str) -> "Wording":
        phrase = " ".join(typed.split()).casefold()
        if not 0 < len(phrase) <= LONGEST_PHRASE or not phrase.replace("\xad", "").isprintable():
            raise CuralinkError(f"Search for 1 to {LONGEST_PHRASE} printable characters.")
        first, *others = words = _BETWEEN_WORDS.split(phrase)
        # With the letters first, the search is that of a plain string.
        start = f"(?<!{_LETTER}(?s:.){{{len(first)}}})" * bool(re.match(_LETTER, first))
        end = f"(?!{_LETTER})" * bool(re.match(_LETTER, phrase[-1]))
        pattern = _SPACING.join([re.escape(first) + start, *map(re.escape, others)]) + end
        return cls(re.compile(pattern), max(words, key=len))

    def in_search_text(self, name: str, stored: str) -> list[Span] | None:
        """Find the places, or return None if the stored form doesn't tell their offsets."""
        origin = len(name.casefold()) + 1
        if stored[origin - 1 : origin] != _GAP:
            return None if self.pattern.search(stored, origin) else []
        return [match.span() for match in self.pattern.finditer(stored[origin:])]

    def in_text(self, text: DocumentText) -> Iterator[Span]:
        for block in text.blocks:
            if not (matches := list(self.pattern.finditer(folded := block.text.casefold()))):
                continue
            offsets: range | list[int] = range(block.start, block.end)
            if len(folded) != len(block.text):
                letters = zip(offsets, block.text, strict=True)
                offsets = [offset for offset, letter in letters for _ in letter.casefold()]
            yield from ((offsets[m.start()], offsets[m.end() - 1] + 1) for m in matches)
