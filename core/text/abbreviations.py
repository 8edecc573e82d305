"""Abbreviations that a document defines, as in "acute kidney injury (AKI)"."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise
from operator import itemgetter

from core.corpus.mentions import AnnotatedText, Mention
from core.corpus.offsets import DocumentText
from core.text.words import WORD, Span, repeat_key

_BRACKETED = re.compile(r"[(\[]\s*+([^()\[\];,]{1,15}?)\s*+[)\];,]")
_OPENING = re.compile(r"\s*[(\[]\s*")
_WORD_START = re.compile(r"(?<![^\W_])")
_WORD_END = re.compile(r"s?(?![^\W_])")
_CLAUSE_END = re.compile(r"[.;:!?]\s|\s\(")
_CONJUNCTION_AT_END = re.compile(r"(,? (and|or|with|plus) |/)$")
_LONGEST_DEFINITION = 150
_FEWEST_INDEXED = 100


class Abbreviations:
    def __init__(self, text: DocumentText, mentions: Sequence[Mention]) -> None:
        spelled, texts = _from_text(text), {mention.text for mention in mentions}
        self.long_forms = spelled | {
            short: _with_conjuncts(long, spelled.get(short, ""), texts)
            for short, long in _from_mentions(text, mentions).items()
            if not is_piece(long, short, spelled.get(short, ""))
        }
        self._lengths = sorted(set(map(len, self.long_forms)), reverse=True)
        self._expanded: dict[str, str] = {}

    def expand(self, text: str) -> str:
        """Write out each defined short form in a mention's text."""
        if not self.long_forms:
            return text
        if text not in self._expanded:
            # Twice, since a long form may hold another short form.
            self._expanded[text] = self._expand_once(self._expand_once(text))
        return self._expanded[text]

    def _expand_once(self, text: str) -> str:
        if not self._may_hold_one(text):
            return text
        pieces, reached, lower = [], 0, text.lower()
        for start, short, end in self._short_forms_in(text):
            written_out = self.long_forms[short]
            if text[start:end] not in written_out.split():
                # "Wilson disease (WD) gene" would otherwise say it twice.
                pieces += [text[reached:start], "" if written_out.lower() in lower else written_out]
                reached = end
        expanded = re.sub(r"\(\s*\)", "", "".join(pieces) + text[reached:])
        return " ".join(expanded.split()) or text

    def _may_hold_one(self, text: str) -> bool:
        if len(self.long_forms) < _FEWEST_INDEXED:
            return any(map(text.__contains__, self.long_forms))
        substrings = (text[at : at + n] for n in self._lengths for at in range(len(text) - n + 1))
        return not self.long_forms.keys().isdisjoint(substrings)

    def _short_forms_in(self, text: str) -> Iterator[tuple[int, str, int]]:
        """Yield each short form's start, the longest one there, and its end after any plural s."""
        reached = 0
        for start in (match.start() for match in _WORD_START.finditer(text)):
            for length in self._lengths if start >= reached else ():
                short = text[start : start + length]
                if short in self.long_forms and (end := _WORD_END.match(text, start + len(short))):
                    reached = end.end()
                    yield start, short, reached
                    break


def mention_keys(document: AnnotatedText) -> list[str]:
    """Return a key for each mention that its repeats share: written out, and folded."""
    abbreviations = Abbreviations(document.text, document.mentions)
    return [repeat_key(abbreviations.expand(mention.text)) for mention in document.mentions]


def defined_in(text: DocumentText) -> Iterator[tuple[Span, Span]]:
    """Yield the span of each short form in brackets, with the span of its long form."""
    for block in text.blocks:
        for match in _BRACKETED.finditer(block.text):
            short = match[1]
            if _looks_short(short) and any(c.isupper() for c in short):
                before = block.text[max(match.start() - _LONGEST_DEFINITION, 0) : match.start()]
                if long := long_form_ending(short, _CLAUSE_END.split(before)[-1].rstrip()):
                    start = block.start + match.start(1)
                    end = block.start + match.start() - (len(before) - len(before.rstrip()))
                    yield (start, start + len(short)), (end - len(long), end)


def _from_text(text: DocumentText) -> dict[str, str]:
    long_forms: dict[str, str] = {}
    for short, long in defined_in(text):
        long_forms.setdefault(text.slice(*short), text.slice(*long))
    return _with_singulars(long_forms)


def appositions(text: DocumentText, mentions: Sequence[Mention]) -> list[tuple[Mention, Mention]]:
    """Return pairs of one type where the second stands in brackets right after the first."""
    pairs, outermost, reach = [], list[tuple[int, int, Mention]](), -1
    for extent in sorted(((m.start, -m.end, m) for m in mentions), key=itemgetter(0, 1)):
        if -extent[1] > reach:
            reach = -extent[1]
            outermost.append((extent[0], reach, extent[2]))
    for (_, end, first), (start, _, second) in pairwise(outermost):
        if not 0 < start - end <= 4 or first.type != second.type:
            continue
        opened = _OPENING.fullmatch(text.slice(first.end, second.start))
        # After a short form, a comma goes on with the definition: "WAGR (Wilms tumor, aniridia".
        closers = ")]" if len(first.text) < len(second.text) else ")];,"
        if opened and text.slice(second.end, second.end + 2).strip()[:1] in tuple(closers):
            pairs.append((first, second))
    return pairs


def _from_mentions(text: DocumentText, mentions: Sequence[Mention]) -> dict[str, str]:
    """Take a short mention in apposition as the other's short form, whatever its letters."""
    long_forms: dict[str, str] = {}
    for first, second in appositions(text, mentions):
        short, long = sorted((first.text, second.text), key=len)
        if (_looks_short(short) and not short[1:].islower()) or len(short) <= 4:
            long_forms.setdefault(short, long)
    return _with_singulars({short: long for short, long in long_forms.items() if short != long})


def is_piece(text: str, short: str, long_form: str) -> bool:
    """Say whether a text is only the last of the words whose initials are the short form.

    After a conjunction it is a conjunct, and the other conjuncts may be mentions too.
    """
    before, initials = long_form.removesuffix(text), "".join(w[0] for w in WORD.findall(long_form))
    is_tail = before not in ("", long_form) and not _CONJUNCTION_AT_END.search(before)
    return is_tail and initials.lower() == short.lower()


def _with_conjuncts(long: str, spelled: str, mention_texts: Set[str]) -> str:
    """Extend a long form over its coordination: NV is all of "nausea and vomiting (NV)"."""
    before = _CONJUNCTION_AT_END.sub("", spelled.removesuffix(long))
    if not spelled.endswith(long) or len(before) + len(long) == len(spelled):
        return long
    starts = (at for at in range(len(before)) if before[at:] in mention_texts)
    return spelled[min(starts, default=len(spelled) - len(long)) :]


def is_short_form(text: str) -> bool:
    return len(text) <= 3 or (len(text) <= 8 and sum(map(str.isupper, text)) >= 2)


def singular_of(short: str) -> str | None:
    return short[:-1] if re.fullmatch(r".+[A-Z]s", short) else None


def _with_singulars(long_forms: dict[str, str]) -> dict[str, str]:
    singulars = {one: long for short, long in long_forms.items() if (one := singular_of(short))}
    return singulars | long_forms


def _looks_short(text: str) -> bool:
    return 2 <= len(text) <= 12 and len(text.split()) <= 2 and any(c.isalpha() for c in text)


def long_form_ending(short: str, before: str) -> str | None:
    """Return the shortest end of `before` that spells `short` (Schwartz and Hearst, 2003)."""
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
