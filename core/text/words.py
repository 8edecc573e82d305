"""Words with their positions, and the forms in which names are compared."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

Span = tuple[int, int]

WORD = re.compile(r"[^\W_]+")
_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_ASCII_TOKEN = re.compile(r"[a-z]+|[0-9]+")
# A group's name is the word that stands for it in a key. Longer spellings come first.
_SIGN = re.compile(
    r"(?P<atmost>[≤≦⩽]|<\s?(?:/|or )?=|=/?<)"
    r"|(?P<atleast>[≥≧⩾]|>\s?(?:/|or )?=|=/?>)"
    r"|(?P<less>[<＜])|(?P<greater>[>＞→])|(?P<unequal>≠|!=)|(?P<up>↑)|(?P<down>↓)"
    r"|(?P<plus_minus>±)|(?P<plus>[+⁺＋])"
    r"|(?P<minus>⁻|(?<=[\w(/])[-−–](?=$|[\s/),])(?!,? (?:and|or|to)\b)"
    r"|(?:^|(?<=[^\d\s]\s)|(?<=[(<>≤≥=]))[-−–](?=\d))"
)
_POSSESSIVE = re.compile(r"['’]s\b")
_GREEK = {
    code: f" {unicodedata.name(chr(code)).split()[-1].lower().replace('lamda', 'lambda')} "
    for code in range(ord("α"), ord("ω") + 1)
}
LOOK_ALIKES = str.maketrans("∆△▵∝⍺ɑɣɛ∈ĸꞵ", "δδδαααγεεκβ")
# In a German word, "ß" follows a small vowel, and no number follows it.
_SHARP_S_AS_BETA = re.compile(r"(?<![aeiouäöü])ß|ß(?=\d)")
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8", "ix": "9"}
_FUNCTION_WORDS = {"of", "the", "in"}
_BRITISH = re.compile(r"ae(?=..)|oe(?=..)|(?<=..)our(?=s?$|al$)|ph|(?<=[bt])re(?=s?$)")
_MAY_BE_BRITISH = re.compile("ae|oe|our|ph|bre|tre")
_AMERICAN = {"ae": "e", "oe": "e", "our": "or", "ph": "f", "re": "er"}


def tokens(text: str) -> list[str]:
    """Split into lower-case runs of letters or digits, without accents, and Greek spelled out."""
    if text.isascii():
        text = text.lower()
        return _ASCII_TOKEN.findall(_POSSESSIVE.sub("", text) if "'" in text else text)
    text = _SHARP_S_AS_BETA.sub("β", text).translate(LOOK_ALIKES).casefold()
    text = _without_accents(re.sub("[®™©\xad]", "", text)).translate(_GREEK)
    return _TOKEN.findall(_POSSESSIVE.sub("", text))


def in_latin_letters(text: str) -> str:
    """Spell Greek letters out, and leave accents off."""
    return "".join(_GREEK.get(ord(c.lower()[0]), "").strip() or c for c in _without_accents(text))


def _without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def normalise(text: str) -> str:
    """Return a key that ignores case, accents and punctuation."""
    return " ".join(tokens(text)) or text.strip()


def fold(text: str) -> str:
    """Normalise, and also ignore plurals, British spelling and Roman numerals."""
    stems = [_stem(token) for token in tokens(text) if token not in _FUNCTION_WORDS]
    return " ".join(stems) or normalise(text)


def distinct_folded(text: str) -> set[str]:
    """Return the words that `fold` gives a long text, folding each only once."""
    return set(map(_stem, set(tokens(text)) - _FUNCTION_WORDS))


def signs(text: str) -> list[str]:
    """Name the signs that tell "ER+" from "ER-", and "age < 18" from "age ≥ 18".

    A hyphen that joins words, or hangs before "and", is none.
    """
    if text.replace(" ", "").isalnum():
        return []
    return [word for sign in _SIGN.finditer(text) for word in str(sign.lastgroup).split("_")]


def term_key(text: str) -> str:
    """Normalise, but keep the signs."""
    return " ".join([normalise(text), *signs(text)])


def repeat_key(text: str) -> str:
    """Fold, but keep the signs. A decision on one string holds for others with its key."""
    return " ".join([fold(text), *signs(text)])


@lru_cache(maxsize=1 << 16)
def _stem(token: str) -> str:
    if len(token) <= 4 and (len(token) <= 3 or not token.endswith("s")):
        return _ROMAN.get(token, token)
    if _MAY_BE_BRITISH.search(token):
        token = _BRITISH.sub(lambda match: _AMERICAN[match[0]], token)
    if token.endswith("ies"):
        return token[:-3] + "y"
    if token.endswith(("sses", "shes", "ches", "xes")) and not token.endswith("aches"):
        return token[:-2]
    if token.endswith("s") and not token.endswith(("ss", "us", "is")):
        return token[:-1]
    return token


def join_adjacent(spans: Iterable[Span], text: str) -> tuple[Span, ...]:
    """Merge spans that no word separates into fragments."""
    fragments: list[Span] = []
    for start, end in sorted(spans):
        if fragments and not WORD.search(text, fragments[-1][1], start):
            fragments[-1] = (fragments[-1][0], max(end, fragments[-1][1]))
        else:
            fragments.append((start, end))
    return tuple(fragments)


def find_words(part: str, whole: str) -> tuple[Span, ...]:
    """Return where a part's words stand in its composite; empty if they don't."""
    pattern = re.escape(part.strip())
    exact = re.search(rf"(?<!\w){pattern}(?!\w)", whole) or re.search(pattern, whole, re.IGNORECASE)
    if exact and part.strip():
        return (exact.span(),)
    spans: list[Span] = []
    for word in map(re.escape, WORD.findall(part)):
        after = spans[-1][1] if spans else 0
        alone, inside = re.compile(rf"(?i)(?<!\w){word}(?!\w)"), re.compile(f"(?i){word}")
        match = alone.search(whole, after) or inside.search(whole, after) or inside.search(whole)
        if not match:
            return ()
        spans.append(match.span())
    return join_adjacent(spans, whole)
