"""Where else a mention's words stand, and which of those places are free for it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.corpus.mentions import Mention
from core.corpus.offsets import DocumentText
from core.curation.stored_mention import StoredMention
from core.detection.interface import without_overlaps
from core.text.words import repeat_key

Wording = tuple[str, str, tuple[str, ...]]

_LETTER = r"(?:[^\W_]|[\u0300-\u036f\xad])"
_WORD = re.compile(f"({_LETTER}+)")
_SPACING = r"(?:\s+|[-\u2010\u2011])"
_HEADING = re.compile(r"[A-Z]{3} [A-Z]{3}")
_LONGEST_SHORT_FORM = 8
_SHORTEST_STEM = 3
# Singular and plural endings. The regular "s" and "es" come on top.
_ENDINGS = (("y", "ies"), ("sis", "ses"), ("us", "i"), ("a", "ae"), ("um", "a"), ("ma", "mata"))
_SHORTEST_IRREGULAR = 5


def short_forms(text: str) -> tuple[str, ...]:
    """List the words whose case matters, without a plural s: "ALL" is not "all", nor "As" "as"."""
    if text.isupper() and _HEADING.search(text):
        return ()
    if len(text) <= 2 and not text.islower():
        return (text,)
    return tuple(word.removesuffix("s") for word in _WORD.findall(text) if _is_short_form(word))


def wording(mention: Mention, key: str) -> Wording:
    """Return what mentions share if the rejection of one speaks against the others."""
    return mention.type, key, short_forms(mention.text)


def is_written_out(mention: Mention, key: str) -> bool:
    """Say whether it has a short form that its document defines."""
    return bool(short_forms(mention.text)) and key != repeat_key(mention.text)


def wordings_against(mention: Mention, key: str) -> set[Wording]:
    """Return the wordings whose rejection speaks against it: its own, and its long form's.

    That doesn't hold the other way round, since many corpora leave short forms unmarked.
    """
    long_form = [(mention.type, key, ())] if is_written_out(mention, key) else []
    return {wording(mention, key), *long_form}


@dataclass(frozen=True, slots=True)
class Phrase:
    """A mention's words, to be found whole, in the singular or plural, and capitalised or not."""

    pattern: re.Pattern[str]
    short_forms: tuple[str, ...]
    stem: str
    """Letters that every match has, in some case."""

    @classmethod
    def of(cls, text: str) -> "Phrase | None":
        """Return None for a number, a sign or a single letter, which stand for too much."""
        if sum(map(str.isalnum, text)) < 2 or not any(map(str.isalpha, text)):
            return None
        pieces = _WORD.split(text)
        forms = [_forms(word) for word in pieces[1::2]]
        pieces[1::2] = [f"(?:{'|'.join(map(re.escape, spellings))})" for spellings in forms]
        pieces[2:-1:2] = map(_gap, pieces[2:-1:2])
        pieces[0], pieces[-1] = re.escape(pieces[0]), re.escape(pieces[-1])
        pattern = re.compile(f"(?<!{_LETTER}){''.join(pieces)}(?!{_LETTER})", re.IGNORECASE)
        return cls(pattern, short_forms(text), max(map(_common_start, forms), key=len))

    def find(self, text: DocumentText, entity_type: str) -> Iterator[Mention]:
        for block in text.blocks:
            for match in self.pattern.finditer(block.text):
                if short_forms(match[0]) == self.short_forms:
                    span = block.start + match.start(), block.start + match.end()
                    yield Mention((span,), match[0], entity_type)


def pieces_of(whole: Mention, others: Sequence[StoredMention]) -> list[StoredMention]:
    """Pick the suggestions that are a shorter stretch of the mention's words."""
    return [
        other
        for other in others
        if other.is_suggestion and other.curated.fragments != whole.fragments
        if any(a <= other.curated.start and other.curated.end <= b for a, b in whole.fragments)
    ]


def is_free(place: Mention, others: Sequence[StoredMention], *, nested: bool) -> bool:
    """Say whether a suggestion may stand there, beside mentions that may have been rejected."""
    # The words that a curator moved a mention away from are taken too.
    taken = [shape for m in others if m.exists for shape in (m.imported, m.curated)]
    return bool(without_overlaps([place], taken, nested=nested))


def former_suggestion(place: Mention, others: Sequence[StoredMention]) -> StoredMention | None:
    """Find a suggestion that once had these words and this type.

    Using it again keeps an undo from bringing it back beside a twin.
    """
    former = [
        other
        for other in others
        if other.detection and not other.exists
        if (other.imported.type, other.imported.fragments) == (place.type, place.fragments)
    ]
    return max(former, key=lambda other: other.id, default=None)


def _is_short_form(word: str) -> bool:
    return len(word.removesuffix("s")) <= _LONGEST_SHORT_FORM and any(map(str.isupper, word[1:]))


def _forms(word: str) -> list[str]:
    """List a word's singular and plural. Guesses that are no words do no harm."""
    if _is_short_form(word):
        return [f"{word.removesuffix('s')}s", word.removesuffix("s")]
    if len(word) < _SHORTEST_STEM or not word[-1].isalpha():
        return [word]
    lower = word.lower() if len(word.lower()) == len(word) else word
    forms = {lower, f"{lower}es" if lower.endswith(("s", "x", "ch", "sh")) else f"{lower}s"}
    if lower.endswith("s") and not lower.endswith(("ss", "us", "is")):
        forms.add(lower[:-1])
    if lower.endswith(("sses", "uses", "xes", "ches", "shes")):
        forms.add(lower[:-2])
    for endings in _ENDINGS if len(lower) >= _SHORTEST_IRREGULAR else ():
        for old, new in (endings, endings[::-1]):
            if lower.endswith(old):
                forms.add(lower.removesuffix(old) + new)
    return sorted((form for form in forms if len(form) >= _SHORTEST_STEM), reverse=True)


def _gap(between: str) -> str:
    return _SPACING if re.fullmatch(_SPACING, between) else re.escape(between)


def _common_start(forms: Sequence[str]) -> str:
    start = min(forms, key=len)
    while not all(form.startswith(start) for form in forms):
        start = start[:-1]
    return start
