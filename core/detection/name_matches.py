"""Finds the spans that are a vocabulary's names, or variants of them."""

from collections.abc import Iterator, Sequence, Set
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
        self._exact: dict[NameIndex, dict[TokenSpan, NameMatch]] = {}

    def names(self, index: NameIndex) -> dict[TokenSpan, NameMatch]:
        """Match only the spans that are names."""
        if index not in self._exact:
            self._exact[index] = dict(self._names(index))
        return self._exact[index]

    def match(
        self,
        index: NameIndex,
        encoder: NgramEncoder | None,
        possible: Set[TokenSpan] | None = None,
    ) -> dict[TokenSpan, NameMatch]:
        """Give each span its closest match among the index's names.

        If only some spans are `possible` mentions, names and variants are sought where they overlap
        one of those, and the encoder is asked about those alone.
        """
        spans, variants, matches = self._spans, index.variants, dict(self.names(index))
        if possible is not None:
            if not possible:
                return {}
            wanted = {position for span in possible for position in range(*span)}
            matches = {
                span: m for span, m in matches.items() if not wanted.isdisjoint(range(*span))
            }
            is_wanted = np.zeros(len(self._tokens), dtype=bool)
            is_wanted[list(wanted)] = True
            spans = spans.touching(is_wanted)
        for variation, keyed in (
            (Variation.DERIVED, spans.as_written()),
            (Variation.DERIVED, spans.unhyphenated(variants)),
            (Variation.WRITTEN_OUT, spans.written_out),
            (Variation.SWAP, spans.swapped(variants)),
            (Variation.SKIP, spans.skipping(variants)),
        ):
            self._add_variants(matches, index, variation, keyed)
        if not encoder:
            return matches
        firsts, ends = _short_phrases(spans, index)
        if possible is not None:
            listed = zip(firsts.tolist(), ends.tolist(), strict=True)
            is_open = np.array([s in possible and s not in matches for s in listed], dtype=bool)
            firsts, ends = firsts[is_open], ends[is_open]
        return dict(self._near(index, encoder, firsts, ends)) | matches if len(firsts) else matches

    def _names(self, index: NameIndex) -> Iterator[tuple[TokenSpan, NameMatch]]:
        spans, by_text = self._tokens.spans, index.memo("names")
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
        if not len(keyed.keys):
            return
        tokens, by_words = self._tokens, index.memo(variation)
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
        self, index: NameIndex, encoder: NgramEncoder, firsts: Integers, ends: Integers
    ) -> Iterator[tuple[TokenSpan, NameMatch]]:
        tokens = self._tokens
        keys = sums(tokens.word_keys[tokens.word], firsts, ends)
        phrases, nearest = keys.tolist(), index.memo(("nearest names", encoder.fingerprint))
        if new := {phrase: row for row, phrase in enumerate(phrases) if phrase not in nearest}:
            rows = list(new.values())
            found = dict(self._nearest_names(index, encoder, firsts[rows], ends[rows]))
            nearest.update({phrase: found.get(number) for number, phrase in enumerate(new)})
        for first, end, phrase in zip(firsts.tolist(), ends.tolist(), phrases, strict=True):
            if nearest[phrase]:
                (cosine, name), folded = nearest[phrase], fold(tokens.text(first, end))
                yield (first, end), NameMatch(Variation.NEAR, cosine, folded, name, index)

    def _nearest_names(
        self, index: NameIndex, encoder: NgramEncoder, firsts: Integers, ends: Integers
    ) -> Iterator[tuple[int, tuple[float, Name]]]:
        """Yield the number of each span that is near a name, with the cosine and that name."""
        tokens, retriever = self._tokens, open_retriever(index, encoder)
        used = np.unique(tokens.word[ranges(firsts, ends)[1]])
        words = encoder.word_vectors(
            [self._spans.folded[w].partition(" ")[0] for w in used.tolist()]
        )
        words[tokens.word_keys[used] == 0] = 0
        for start in range(0, len(firsts), _SPANS_AT_ONCE):
            chunk = slice(start, start + _SPANS_AT_ONCE)
            span, position = ranges(firsts[chunk], ends[chunk])
            # In the order of their keys, the words add up the same in any batch.
            word = tokens.word[position]
            word = word[np.lexsort((tokens.word_keys[word], span))]
            rows = np.append(0, np.cumsum(ends[chunk] - firsts[chunk]))
            entries = np.ones(len(span), dtype=np.float32), used.searchsorted(word), rows
            bags = sparse.csr_array(entries, (len(rows) - 1, len(words)))
            positions, cosines = retriever.nearest_name(unit(bags @ words))
            close = np.flatnonzero(cosines >= _LEAST_COSINE)
            found = zip(
                cosines[close].tolist(), index.described(positions[close].tolist()), strict=True
            )
            yield from zip((start + close).tolist(), found, strict=True)


def _short_phrases(spans: StemmedSpans, index: NameIndex) -> tuple[Integers, Integers]:
    """Return the firsts and the ends of the spans that the encoder may find near a name."""
    phrases = spans.phrases(index.variants, 1)
    # The search takes most of the time. An everyday word that no name has rules a phrase out.
    is_foreign = (spans.commonness > _EVERYDAY) & spans.unknown_words(index.variants)
    is_short = spans.sizes[phrases] <= _MOST_WORDS_NEAR
    phrases = phrases[is_short & (spans.count(is_foreign, phrases) == 0)]
    return spans.firsts[phrases], spans.ends[phrases]


def _closest(
    variation: Variation, strength: float, text: str, names: Sequence[Name], index: NameIndex
) -> NameMatch:
    folded = fold(text)

    def closeness(name: Name) -> tuple[float, ...]:
        letters = fuzz.token_sort_ratio(folded, name.folded) - 10 * (name.scope is not Scope.EXACT)
        return letters, name.folded == folded, name.text.lower() == text.lower(), name.text == text

    name = max(names, key=closeness) if len(names) > 1 else names[0]
    # A loose synonym, or a word with a hyphen, is found by its stems even if nothing is derived.
    if variation is Variation.DERIVED and _bag(name.folded) == _bag(folded):
        variation = Variation.NONE
    return NameMatch(variation, strength, folded, name, index)


def _bag(folded: str) -> list[str]:
    return sorted(folded.replace("oea", "ea").split())
