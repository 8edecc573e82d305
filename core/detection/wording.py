"""Describes a span's words, the name that they match, and its concept, wherever they stand."""

from bisect import bisect
from collections.abc import Iterable
from enum import IntEnum
from functools import cache, lru_cache
from math import log10
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from core.detection.name_matches import NameMatch
from core.detection.naming import NameMatchLevel, resemblance
from core.detection.tokens import fold_token
from core.linking.index.name_index import NameIndex
from core.linking.index.name_keys import word_key
from core.text.abbreviations import is_short_form
from core.text.english import commonness, word_classes
from core.text.opposites import contradicts
from core.text.stems import STOP_WORDS, derivation, head_stem, stems
from core.text.words import tokens
from core.vocabulary.concepts import Scope

_FEWEST_NAMES = 3000
"""A word's share of a shorter list says little, so shares are of at least this many names."""
_UNKNOWN_SHARE = -7.0


_SIZE_LIMITS = (1000, 300_000)


class Size(IntEnum):
    """A vocabulary's. With a finer measure, trees would recognise the ones that they trained on."""

    SHORT_LIST = 0
    """Each term was chosen on purpose."""
    ORDINARY = 1
    HUGE = 2
    """It names far more than anyone marks."""


class Case(IntEnum):
    LOWER = 0
    CAPITALISED = 1
    MIXED = 2
    UPPER = 3
    NO_LETTERS = 4


class TextFeatures(NamedTuple):
    characters: float
    short_form: float
    case: float
    stop_words: float
    is_past: float
    rarest: float
    """In everyday English, as are the next two."""
    commonest: float
    last_commonness: float
    as_noun: float
    as_verb: float
    as_adjective: float


class ConceptFeatures(NamedTuple):
    names: float
    children: float
    breadth: float
    preferred_rarest: float
    preferred_plural: float
    """A class, such as "Anticoagulants", is often named in the plural."""
    preferred_words: float
    name_variety: float
    names_with_digits: float
    vocabulary_size: float


class PairFeatures(NamedTuple):
    variation: float
    strength: float
    loose: float
    doubtful: float
    words: float
    shortest_word: float
    has_digit: float
    name_case: float
    name_rarest: float
    same_letters: float
    same_folded: float
    letters: float
    is_preferred: float
    like_preferred: float
    ending: float
    """Of a word that the name lacks, as `name_ending` is of one that the span lacks."""
    name_ending: float
    last_ending: float
    span_only: float
    name_only: float
    span_only_commonness: float
    span_only_in_names: float
    """The logarithm of the share of the vocabulary's names that have the stem."""
    name_only_in_names: float
    rarest_in_names: float
    last_in_names: float
    last_as_head: float
    """Of the names that have the span's last stem, the share that end with it."""
    owned: float
    """Of the names that have the span's rarest stem, the share that are this concept's."""
    covered: float
    same_head: float
    """2 if both are about the same noun, and 1 if each is about one that the other lacks."""
    span_only_interchangeable: float
    name_only_interchangeable: float
    opposed: float


WORDING_FEATURES = (*TextFeatures._fields, *ConceptFeatures._fields, *PairFeatures._fields)


class Wordings:
    """Describes these matches, which are all of one index."""

    def __init__(self, index: NameIndex, matches: Iterable[NameMatch]) -> None:
        self._index, self._concept = index, cache(self._concept_features)
        used = list({"", *(s for m in matches for s in stems(f"{m.folded} {m.name.folded}"))})
        having, ending = index.variants.counts(np.array(list(map(word_key, used)), np.uint64)).T
        shares = np.log10(np.maximum(having, 1) / max(index.name_count, _FEWEST_NAMES))
        self._having, self._shares, self._as_head = (
            dict(zip(used, column.tolist(), strict=True))
            for column in (
                having,
                np.where(having, shares, _UNKNOWN_SHARE),
                (ending + 0.3) / (having + 1),
            )
        )

    def features(self, text: str, match: NameMatch) -> tuple[float, ...]:
        return *_text_features(text), *self._concept(match.name.concept), *self._pair(text, match)

    def _concept_features(self, concept: str) -> ConceptFeatures:
        entry = self._index.entry(concept)
        words = " ".join(entry.folded).split() or [""]
        return ConceptFeatures(
            names=log10(len(entry.names)),
            children=entry.children,
            breadth=self._index.breadth(concept),
            preferred_rarest=_text_features(entry.names[0]).rarest,
            preferred_plural=entry.names[0].endswith("s") and not entry.folded[0].endswith("s"),
            preferred_words=len(entry.folded[0].split()),
            name_variety=len({word[:5] for word in words}) * len(entry.folded) / len(words),
            names_with_digits=sum(map(_has_digit, entry.folded)) / len(entry.folded),
            vocabulary_size=bisect(_SIZE_LIMITS, self._index.name_count),
        )

    def _pair(self, text: str, match: NameMatch) -> PairFeatures:
        name, entry, shares = match.name, self._index.entry(match.name.concept), self._shares
        words, name_words = match.folded.split() or [""], name.folded.split()
        of_span, of_name = stems(match.folded) or [""], stems(name.folded)
        span_only, name_only = set(of_span) - set(of_name), set(of_name) - set(of_span)
        written = tokens(text) if span_only else ()
        unmatched = (word for word in written if not span_only.isdisjoint(stems(fold_token(word))))
        rarest, as_written = min(of_span, key=shares.__getitem__), _text_features(name.text)
        folded = match.folded, name.folded
        head, name_head = head_stem(text), head_stem(name.text)
        having_rarest = rarest in entry.all_stems and sum([rarest in n for n in entry.stems])
        return PairFeatures(
            variation=match.variation,
            strength=match.strength,
            loose=name.scope is not Scope.EXACT,
            doubtful=resemblance(text, match) is NameMatchLevel.DOUBTFUL,
            words=len(words),
            shortest_word=min(map(len, words)),
            has_digit=any(map(str.isdigit, words)),
            name_case=as_written.case,
            name_rarest=as_written.rarest,
            same_letters=(text.removesuffix("s") == name.text.removesuffix("s"))
            + (text.lower() == name.text.lower()),
            same_folded=match.folded == name.folded,
            letters=fuzz.token_sort_ratio(match.folded, name.folded) / 100,
            is_preferred=name.text == entry.names[0],
            like_preferred=fuzz.token_sort_ratio(match.folded, entry.folded[0]) / 100,
            ending=max((derivation(w)[1] for w in words if w not in name_words), default=-1),
            name_ending=max((derivation(w)[1] for w in name_words if w not in words), default=-1),
            last_ending=derivation(words[-1])[1],
            span_only=len(span_only),
            name_only=len(name_only),
            span_only_commonness=max(map(commonness, unmatched), default=-1) if span_only else -1,
            span_only_in_names=min((shares[stem] for stem in span_only), default=0),
            name_only_in_names=min((shares[stem] for stem in name_only), default=0),
            rarest_in_names=shares[rarest],
            last_in_names=shares[of_span[-1]],
            last_as_head=self._as_head[of_span[-1]],
            owned=having_rarest / (self._having[rarest] + 0.5),
            covered=sum(map(entry.all_stems.__contains__, of_span)) / len(of_span),
            same_head=2 if head == name_head else head not in of_name and name_head not in of_span,
            span_only_interchangeable=self._index.variants.interchangeable(span_only, name_only),
            name_only_interchangeable=self._index.variants.interchangeable(name_only, span_only),
            opposed=contradicts(*folded) or contradicts(*reversed(folded)),
        )


@lru_cache(maxsize=1 << 16)
def _text_features(text: str) -> TextFeatures:
    words = tokens(text) or [""]
    frequencies = [commonness(word) for word in words if word not in STOP_WORDS] or [0.0]
    return TextFeatures(
        len(text),
        is_short_form(text),
        case_of(text),
        sum(word in STOP_WORDS for word in words),
        words[-1].endswith("ed"),
        min(frequencies),
        max(frequencies),
        frequencies[-1],
        *word_classes(words[-1]),
    )


def _has_digit(folded: str) -> bool:
    return not folded.replace(" ", "").isalpha() and any(map(str.isdigit, folded))


def case_of(text: str) -> Case:
    if text.islower() or text.isupper():
        return Case.LOWER if text.islower() else Case.UPPER
    if not any(map(str.isalpha, text)):
        return Case.NO_LETTERS
    is_capitalised = not any(c.isupper() for word in text.split() for c in word[1:])
    return Case.CAPITALISED if is_capitalised else Case.MIXED
