"""Abbreviations that a document defines, as in "acute kidney injury (AKI)"."""

import re
from collections.abc import Sequence
from itertools import pairwise

from core.mentions import AnnotatedText, Mention
from core.offsets import DocumentText
from core.text.words import repeat_key

_BRACKETED = re.compile(r"[(\[]\s*([^()\[\];,]{1,15}?)\s*[)\];,]")
_OPENING = re.compile(r"\s*[(\[]\s*")
_CLAUSE_END = re.compile(r"[.;:!?]\s|\s\(")
_LONGEST_DEFINITION = 150


class Abbreviations:
    def __init__(self, text: DocumentText, mentions: Sequence[Mention]) -> None:
        self.long_forms = _from_text(text) | _from_mentions(text, mentions)
        shorts = sorted(self.long_forms, key=len, reverse=True)
        self._pattern = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, shorts))})s?(?![^\W_])")

    def expand(self, text: str) -> str:
        """A mention's text with each defined short form written out."""
        if not self.long_forms:
            return text
        # Twice, since a long form may hold another short form.
        for _ in range(2):
            text = self._expand_once(text)
        return text

    def _expand_once(self, text: str) -> str:
        def long_form(match: re.Match[str]) -> str:
            written_out = self.long_forms[match[1]]
            if match[0] in written_out.split():
                return match[0]
            # "Wilson disease (WD) gene" would otherwise say it twice.
            return "" if written_out.lower() in text.lower() else written_out

        expanded = re.sub(r"\(\s*\)", "", self._pattern.sub(long_form, text))
        return " ".join(expanded.split()) or text


def mention_keys(document: AnnotatedText) -> list[str]:
    """For each mention, a string that its repeats share: abbreviations written out, and folded."""
    abbreviations = Abbreviations(document.text, document.mentions)
    return [repeat_key(abbreviations.expand(each.text)) for each in document.mentions]


def _from_text(text: DocumentText) -> dict[str, str]:
    found: dict[str, str] = {}
    for block in text.blocks:
        for match in _BRACKETED.finditer(block.text):
            short = match[1]
            if _looks_short(short) and any(c.isupper() for c in short):
                before = block.text[max(match.start() - _LONGEST_DEFINITION, 0) : match.start()]
                long = long_form_ending(short, _CLAUSE_END.split(before)[-1].rstrip())
                if long:
                    found.setdefault(short, long)
    return _with_singulars(found)


def _from_mentions(text: DocumentText, mentions: Sequence[Mention]) -> dict[str, str]:
    """A mention in brackets right after another names the same thing, whatever its letters."""
    found: dict[str, str] = {}
    for first, second in pairwise(sorted(mentions, key=lambda each: each.start)):
        if first.type != second.type or not 0 < second.start - first.end <= 4:
            continue
        opened = _OPENING.fullmatch(text.slice(first.end, second.start))
        if opened and text.slice(second.end, second.end + 2).strip()[:1] in tuple(")];,"):
            short, long = sorted((first.text, second.text), key=len)
            if (_looks_short(short) and not short[1:].islower()) or len(short) <= 4:
                found.setdefault(short, long)
    return _with_singulars({short: long for short, long in found.items() if short != long})


def _with_singulars(found: dict[str, str]) -> dict[str, str]:
    singulars = {
        short[:-1]: long for short, long in found.items() if re.fullmatch(r".+[A-Z]s", short)
    }
    return singulars | found


def _looks_short(text: str) -> bool:
    return 2 <= len(text) <= 12 and len(text.split()) <= 2 and any(c.isalpha() for c in text)


def long_form_ending(short: str, before: str) -> str | None:
    """The shortest end of `before` that spells `short` (Schwartz and Hearst, 2003)."""
    letters = [c.lower() for c in short if c.isalnum()]
    position = len(before)
    for index, letter in reversed(list(enumerate(letters))):
        position -= 1
        while position >= 0 and (
            before[position].lower() != letter
            or (index == 0 and position > 0 and before[position - 1].isalnum())
        ):
            position -= 1
        if position < 0:
            return None
    long = before[position:]
    most_words = min(len(letters) + 5, len(letters) * 2)
    if len(long) <= len(short) or len(long.split()) > most_words or short in long.split():
        return None
    return long
