"""Finds mentions that their sentence denies, doubts or gives to a relative.

The method is NegEx's (Chapman and others, 2001), with the wider scopes of ConText (Harkema and
others, 2009): a cue reaches along its sentence until a word ends its scope.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.corpus.attributes import FAMILY_HISTORY, NEGATED, UNCERTAIN
from core.text.sentences import sentence_spans
from core.text.words import Span

_BE = r"(?:was|were|is|are|has been|have been|had been|could be|can be)"
_RELATIVE = r"(?:mother|father|sister|brother|parents?|siblings?|aunt|uncle|grand(?:mo|fa)ther)"
_SIGN = r"(?:\w+ ){0,2}(?:evidence|signs?|symptoms?|history|episodes?|cases?|findings?|features?)"
_CUES: dict[tuple[str | None, int], str] = {
    # These look like cues and aren't. They come first, and so take the words.
    (None, 0): (
        r"not (?:only|necessarily|surprisingly|always|all)|whether or not|with (?:or|and) without"
        r"|no (?:\w+ ){0,2}(?:changes?|differences?|effects?|increase|decrease|influence|impact"
        r"|correlation|association|relation(?:ship)?|improvement|response|benefit|longer|doubt)"
        r"|without (?:\w+ ){0,2}(?:changes?|effects?|difficulty|doubt|(?:affect|alter|chang)ing)"
        r"|presence (?:or|and) absence of|gram(?:-| )negative|no\.(?=\s*\d)"
    ),
    (UNCERTAIN, -1): (
        r"(?:cannot|can not|could not|can't) be (?:ruled out|excluded)"
        r"|(?:was|were|is|are) (?:suspected|not (?:ruled out|excluded))"
    ),
    (NEGATED, -1): (
        rf"{_BE} (?:ruled out|excluded|absent|denied|not (?:seen|observed|found|detected|noted"
        r"|present|evident|reported|confirmed))|did not (?:occur|develop|recur|appear)"
    ),
    (NEGATED, 1): (
        rf"no {_SIGN} (?:of|for)|without {_SIGN} of|no|without|neither|denie[sd]|denying"
        r"|negative for|free (?:of|from)|absence of|never (?:had|developed|experienced)"
        r"|(?:did|does|do) not (?:have|develop|show|experience|exhibit|reveal|suffer from)"
        r"|none (?:\w+ ){0,3}(?:had|developed|showed|experienced)|ruled out"
    ),
    (UNCERTAIN, 1): (
        r"(?:to )?rule out|r/o|suspected|suspicion of|suspicious for|probable|possible|presumed"
        r"|questionable|concern for"
    ),
    (FAMILY_HISTORY, 1): (
        rf"famil(?:y|ial) history (?:of|for)|fhx?:|{_RELATIVE} (?:has|have|had|with|died of)"
    ),
}
_KINDS = list(_CUES)
_ANY_CUE = "|".join(f"({cue})" for cue in _CUES.values()).replace(" ", r"\s+")
_CUE = re.compile(rf"(?<![\w-])(?:{_ANY_CUE})(?![\w-])", re.IGNORECASE)
# A scope ends where the sentence turns, a clause begins, or the thing is placed or explained.
_END = re.compile(
    r"[;:()]|\b(?:but|however|although|though|yet|except|apart|aside|whereas|while|because|despite"
    r"|which|who|that|when|if|than|since|after|before|during|following|due|secondary|in|on|by|from"
    r"|of|for|with|to|at|among|between|was|were|is|are|has|have|had|developed|occurred|showed"
    r"|given|causing|(?:reduc|increas|decreas|prevent|inhibit)(?:e|es|ed|ing|s)?)\b"
    r"|(?:,|\band)\s+(?:an?|the|\d+)\s",
    re.IGNORECASE,
)
_WORDS_REACHED = 3
_ASIDE = re.compile(r"\([^()]*\)")
_SIGN_OF = re.compile(rf"\b{_SIGN} of\b", re.IGNORECASE)
_LIST_GOES_ON = re.compile(r"\s*(?:\([^()]*\)\s*)?(?:[,.;/)]|$|(?:and|or|nor)\b)", re.IGNORECASE)
_PART_OF_ANOTHER = re.compile(r"\b(?:of|to|causing)\s+$", re.IGNORECASE)
_JOINER = re.compile(r"[,/]|\b(?:and|or|nor)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Cue:
    attribute: str
    words: str


def find_cues(text: str, mentions: Sequence[Span]) -> list[list[Cue]]:
    """List the cues that reach each mention of a text."""
    cues: list[list[Cue]] = [[] for _ in mentions]
    if not mentions or not _CUE.search(text):
        return cues
    for start, end in sentence_spans(text):
        inside = [(n, span) for n, span in enumerate(mentions) if start <= span[0] < end]
        for match, attribute, direction in _cues_in(text, start, end) if inside else ():
            # "No" in "Pneumonia with no known cause", as one mention, is part of a name.
            if any(a < match.end() and match.start() < b for _, (a, b) in inside):
                continue
            spans = [span for _, span in inside]
            for number, (a, b) in inside:
                gap = (match.end(), a) if direction > 0 else (b, match.start())
                is_new = all(cue.attribute != attribute for cue in cues[number])
                is_in_scope = is_new and gap[0] <= gap[1] and _reaches(text, gap, spans)
                if is_in_scope and _is_the_subject(text, (a, b), gap, direction):
                    cues[number].append(Cue(attribute, " ".join(match[0].split())))
    return cues


def _cues_in(text: str, start: int, end: int) -> Iterator[tuple[re.Match[str], str, int]]:
    for match in _CUE.finditer(text, start, end):
        attribute, direction = _KINDS[(match.lastindex or 1) - 1]
        # Among small letters, NO is nitric oxide.
        if attribute and (not match[0].startswith("NO") or text[start:end].isupper()):
            yield match, attribute, direction
            # "No family history of gout" says both.
            if attribute == NEGATED and "famil" in match[0].lower():
                yield match, FAMILY_HISTORY, direction


def _reaches(text: str, gap: Span, mentions: Sequence[Span]) -> bool:
    """Say whether the words between a cue and a mention let it pass, as a long list does."""
    start, end = gap
    between = list(text[start:end])
    for a, b in mentions:
        if start <= a and b <= end:
            between[a - start : b - start] = " " * (b - a)
    words = _SIGN_OF.sub(" ", _ASIDE.sub(" ", "".join(between)))
    # The mention may be the short form of the one before it.
    words = re.sub(r"^\s*\)|\(\s*$", " ", words)
    if _END.search(words):
        return False
    return all(len(item.split()) <= _WORDS_REACHED for item in _JOINER.split(words))


def _is_the_subject(text: str, mention: Span, gap: Span, direction: int) -> bool:
    """Say whether the cue is about the mention, and not about something that it describes."""
    start, end = mention
    if re.match(r"-[a-z]", text[end : end + 2]):
        return False
    if direction < 0:
        before = text[max(start - 60, 0) : start]
        return not _PART_OF_ANOTHER.search(_SIGN_OF.sub(" ", before))
    # After a comma it is either an item of a list, or the start of the main clause.
    last_joiner = _JOINER.findall(text[gap[0] : gap[1]])[-1:]
    return last_joiner != [","] or bool(_LIST_GOES_ON.match(text, end))
