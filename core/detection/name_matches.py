"""Finds the spans that are a vocabulary's names, or variants of them."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz
from scipy import sparse

from core.detection.short_forms import ShortFormUse
from core.detection.stemmed_spans import KeyedSpans, StemmedSpans, sums
from core.detection.tokens import Integers, Tokens, TokenSpan
from core.linking.index.name_index import Name, NameIndex
from core.linking.index.name_keys import ranges
from core.linking.index.ngram_encoder import NgramEncoder, unit
from core.linking.index.retrieval import open_retriever
from core.text.words import fold
from core.vocabulary.concepts import Scope

_MOST_WORDS_NEAR = 4
_LEAST_COSINE = 0.7
_EVERYDAY = 4.0
_SPANS_AT_ONCE = 20_000


class Variation(IntEnum):
    """How a span differs from a name, from the furthest to the closest."""

    NEAR = 1
    """Only the encoder finds them alike."""
    SKIP = 2
    """The span has one more word in its middle."""
    SWAP = 3
    """One word is another that the vocabulary's synonyms use in its place."""
    WRITTEN_OUT = 4
    """It holds a short form, or its definition: "embryonic stem (ES) cells"."""
    DERIVED = 5
    """Its words have the same stems."""
    NONE = 6
    """It is the same but for spelling, plurals, word order and spacing."""


class NameMatch(NamedTuple):
    variation: Variation
    strength: float
    """The swap's strength, or the encoder's cosine; otherwise 1."""
    folded: str
    """The span's words, with short forms written out."""
    name: Name
    vocabulary: NameIndex


class NameMatcher:
    def __init__(self, tokens: Tokens, short_forms: Sequence[ShortFormUse]) -> None:
        self._tokens, self._spans = tokens, StemmedSpans(tokens, short_forms)

    def match(self, index: NameIndex, encoder: NgramEncoder | None) -> dict[TokenSpan, NameMatch]:
        """Give each span its closest match among the index's names."""
        spans, variants = self._spans, index.variants
        matches = dict(self._names(index))
        for variation, keyed in (
            (Variation.DERIVED, spans.as_written()),
            (Variation.DERIVED, spans.unhyphenated(variants)),
            (Variation.WRITTEN_OUT, spans.written_out),
            (Variation.SWAP, spans.swapped(variants)),
            (Variation.SKIP, spans.skipping(variants)),
        ):
            self._add_variants(matches, index, variation, keyed)
        return dict(self._near(index, encoder)) | matches if encoder else matches

    def _names(self, index: NameIndex) -> Iterator[tuple[TokenSpan, NameMatch]]:
        spans, by_text = self._tokens.spans, dict[str, NameMatch]()
        for first, end, key in spans.where(index.has_keys(spans.name_keys), spans.name_keys):
            if (text := self._tokens.text(first, end)) not in by_text:
                names = index.described(index.keyed([key]))
                by_text[text] = _closest(Variation.NONE, 1, text, names, index)
            yield (first, end), by_text[text]

    def _add_variants(
        self,
        matches: dict[TokenSpan, NameMatch],
        index: NameIndex,
        variation: Variation,
        keyed: KeyedSpans,
    ) -> None:
        """Match the spans that have no closer match yet."""
        tokens, by_words = self._tokens, dict[tuple[str, int], NameMatch]()
        for row in np.flatnonzero(index.variants.has(keyed.keys)).tolist():
            span, key = (int(keyed.firsts[row]), int(keyed.ends[row])), int(keyed.keys[row])
            if span in matches:
                continue
            text = tokens.text(*span)
            if keyed.rewritten:
                text = " ".join(keyed.rewritten.get(at, tokens.at(at)) for at in range(*span))
            if (text, key) not in by_words:
                strength = 1 if keyed.strengths is None else float(keyed.strengths[row])
                names = index.with_stems(key)
                by_words[text, key] = _closest(variation, strength, text, names, index)
            matches[span] = by_words[text, key]

    def _near(
        self, index: NameIndex, encoder: NgramEncoder
    ) -> Iterator[tuple[TokenSpan, NameMatch]]:
        tokens, spans = self._tokens, self._spans
        phrases = spans.phrases(index.variants, 1)
        # The search takes most of the time. An everyday word that no name has rules a phrase out.
        is_foreign = (spans.commonness > _EVERYDAY) & spans.unknown_words(index.variants)
        is_short = spans.sizes[phrases] <= _MOST_WORDS_NEAR
        phrases = phrases[is_short & (spans.count(is_foreign, phrases) == 0)]
        firsts, ends = spans.firsts[phrases], spans.ends[phrases]
        keys = sums(tokens.word_keys[tokens.word], firsts, ends)
        _, distinct, back = np.unique(keys, return_index=True, return_inverse=True)
        nearest = dict(self._nearest_names(index, encoder, firsts[distinct], ends[distinct]))
        for row in np.flatnonzero(np.isin(back, list(nearest))).tolist():
            span, (cosine, name) = (int(firsts[row]), int(ends[row])), nearest[int(back[row])]
            yield span, NameMatch(Variation.NEAR, cosine, fold(tokens.text(*span)), name, index)

    def _nearest_names(
        self, index: NameIndex, encoder: NgramEncoder, firsts: Integers, ends: Integers
    ) -> Iterator[tuple[int, tuple[float, Name]]]:
        """Yield the number of each span that is near a name, with the cosine and that name."""
        tokens, retriever = self._tokens, open_retriever(index, encoder)
        words = encoder.word_vectors([text.partition(" ")[0] for text in self._spans.folded])
        words[tokens.word_keys == 0] = 0
        for start in range(0, len(firsts), _SPANS_AT_ONCE):
            chunk = slice(start, start + _SPANS_AT_ONCE)
            span, position = ranges(firsts[chunk], ends[chunk])
            entries = np.ones(len(span), dtype=np.float32), (span, tokens.word[position])
            bags = sparse.csr_array(entries, (len(firsts[chunk]), len(words)))
            positions, cosines = retriever.nearest_name(unit(bags @ words))
            close = np.flatnonzero(cosines >= _LEAST_COSINE)
            found = zip(
                cosines[close].tolist(), index.described(positions[close].tolist()), strict=True
            )
            yield from zip((start + close).tolist(), found, strict=True)


def _closest(
    variation: Variation, strength: float, text: str, names: Sequence[Name], index: NameIndex
) -> NameMatch:
    folded = fold(text)

    def closeness(name: Name) -> tuple[float, ...]:
        letters = fuzz.token_sort_ratio(folded, name.folded) - 10 * (name.scope is not Scope.EXACT)
        return letters, name.folded == folded, name.text.lower() == text.lower(), name.text == text

    name = max(names, key=closeness)
    # A loose synonym, or a word with a hyphen, is found by its stems even if nothing is derived.
    if variation is Variation.DERIVED and _bag(name.folded) == _bag(folded):
        variation = Variation.NONE
    return NameMatch(variation, strength, folded, name, index)


def _bag(folded: str) -> list[str]:
    return sorted(folded.replace("oea", "ea").split())
