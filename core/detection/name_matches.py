"""Finds the spans that are a vocabulary's names, or variants of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz
from scipy import sparse

from core.detection.short_forms import ShortFormUse
from core.detection.tokens import Integers, Tokens, TokenSpan
from core.linking.index.name_index import Name, NameIndex
from core.linking.index.name_keys import Keys, equal_ranges, ranges
from core.linking.index.ngram_encoder import NgramEncoder, unit
from core.linking.index.retrieval import open_retriever
from core.linking.index.variants import stem_key
from core.text.english import commonness
from core.text.words import fold
from core.vocabulary.concepts import Scope

_MOST_WORDS_VARIED = 6
_MOST_WORDS_NEAR = 4
_LEAST_COSINE = 0.7
_GRAMMAR = 5.7
"""A word that is commoner than this in English is grammar, and part of no varied name."""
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
        self._tokens, self._short_forms = tokens, short_forms
        self._folded = [fold(word) if word[0].isalnum() else "" for word in tokens.words]
        self.word_stems = np.fromiter(map(stem_key, self._folded), np.uint64, len(self._folded))
        self.commonness = np.array([commonness(word) for word in tokens.words])
        self._stems = self.word_stems[tokens.word]
        spans = tokens.spans
        has_edges = (self._stems[spans.firsts] != 0) & (self._stems[spans.ends - 1] != 0)
        self._firsts, self._ends = spans.firsts[has_edges], spans.ends[has_edges]
        self._keys = _sums(self._stems, self._firsts, self._ends)
        self._sizes = _sums((self._stems != 0).astype(np.int64), self._firsts, self._ends)

    def match(self, index: NameIndex, encoder: NgramEncoder | None) -> dict[TokenSpan, NameMatch]:
        """Give each span its closest match among the index's names."""
        matches: dict[TokenSpan, NameMatch] = {}
        spans = self._tokens.spans
        by_text: dict[str, NameMatch] = {}
        for first, end, key in spans.where(index.has_keys(spans.name_keys), spans.name_keys):
            if (text := self._tokens.text(first, end)) not in by_text:
                names = index.described(index.keyed([key]))
                by_text[text] = _closest(Variation.NONE, 1, text, names, index)
            matches[first, end] = by_text[text]

        stem_hits = [
            (Variation.DERIVED, _hits(index, self._firsts, self._ends, self._keys)),
            (Variation.WRITTEN_OUT, _hits(index, *self._written_out)),
            (Variation.SWAP, self._swapped(index)),
            (Variation.SKIP, self._skipping(index)),
        ]
        for variation, hits in stem_hits:
            by_words: dict[tuple[str, int], NameMatch] = {}
            for first, end, key, strength in hits:
                if (first, end) not in matches:
                    text = self._text(first, end, variation)
                    if (text, key) not in by_words:
                        names = index.with_stems(key)
                        by_words[text, key] = _closest(variation, strength, text, names, index)
                    matches[first, end] = by_words[text, key]
        return dict(self._near(index, encoder)) | matches if encoder else matches

    def _text(self, first: int, end: int, variation: Variation) -> str:
        if variation is not Variation.WRITTEN_OUT:
            return self._tokens.text(first, end)
        return " ".join(self._long_forms.get(at, self._tokens.at(at)) for at in range(first, end))

    @cached_property
    def _long_forms(self) -> dict[int, str]:
        """Map a short form's first token to its long form, and its others to nothing."""
        texts: dict[int, str] = {}
        for (first, end), long_form, is_definition in self._short_forms:
            if long_form[0] < long_form[1]:
                texts |= dict.fromkeys(range(first, end), "")
                texts[first] = "" if is_definition else self._tokens.text(*long_form)
        return texts

    @cached_property
    def _written_out(self) -> tuple[Integers, Integers, Keys]:
        """List the spans that hold a short form and more, keyed as if it were written out."""
        tokens, stems = self._tokens, self._stems.copy()
        is_short = np.zeros(len(tokens), dtype=np.int64)
        for position, text in self._long_forms.items():
            stems[position], is_short[position] = stem_key(fold(text)), 1
        short = _sums(is_short, self._firsts, self._ends)
        holds = (short > 0) & (short < self._sizes)
        firsts, ends = self._firsts[holds].tolist(), self._ends[holds].tolist()
        starting: dict[int, list[int]] = defaultdict(list)
        definitions = [
            u for u in self._short_forms if u.is_definition and u.span[0] in self._long_forms
        ]
        after = np.isin(self._firsts, [use.span[1] + 1 for use in definitions])
        for first, end in zip(
            self._firsts[after].tolist(), self._ends[after].tolist(), strict=True
        ):
            starting[first].append(end)
        for (first, end), (long_first, long_end), _ in definitions:
            if long_end == first - 1 and tokens.at(end) in (")", "]"):
                onward = starting[end + 1][:_MOST_WORDS_VARIED]
                firsts, ends = firsts + [long_first] * len(onward), ends + onward
        first, end = np.array(firsts, dtype=np.int64), np.array(ends, dtype=np.int64)
        return first, end, _sums(stems, first, end)

    @cached_property
    def _phrases(self) -> Integers:
        """List the short spans that hold no grammar, but for stop words."""
        tokens = self._tokens
        is_grammar = (self.commonness > _GRAMMAR) & (self.word_stems != 0)
        is_grammar |= np.array(
            [not word[0].isalnum() and word not in "-/'’s" for word in tokens.words]
        )
        broken = _sums(is_grammar[tokens.word].astype(np.int64), self._firsts, self._ends)
        return np.flatnonzero((broken == 0) & (self._sizes <= _MOST_WORDS_VARIED))

    def _swapped(self, index: NameIndex) -> Iterator[tuple[int, int, int, float]]:
        phrases = self._known_phrases(index, 0)
        span, position = ranges(self._firsts[phrases], self._ends[phrases])
        word, replacements, strengths = index.variants.swaps(self.word_stems)
        which, swap = equal_ranges(word, self._tokens.word[position])
        span = phrases[span[which]]
        keys = self._keys[span] - self._stems[position[which]] + replacements[swap]
        hits = _hits(index, self._firsts[span], self._ends[span], keys, strengths[swap])
        return iter(sorted(hits, key=lambda hit: -hit[3]))

    def _skipping(self, index: NameIndex) -> Iterator[tuple[int, int, int, float]]:
        phrases = self._known_phrases(index, 1)
        phrases = phrases[self._sizes[phrases] > 2]
        span, position = ranges(self._firsts[phrases] + 1, self._ends[phrases] - 1)
        span = phrases[span]
        keys = self._keys[span] - self._stems[position]
        return _hits(index, self._firsts[span], self._ends[span], keys)

    def _known_phrases(self, index: NameIndex, most_unknown: int) -> Integers:
        """List the phrases with at most that many words whose stem is in no name."""
        is_unknown = (index.variants.counts(self.word_stems)[:, 0] == 0) & (self.word_stems != 0)
        phrases, by_token = self._phrases, is_unknown[self._tokens.word].astype(np.int64)
        return phrases[_sums(by_token, self._firsts[phrases], self._ends[phrases]) <= most_unknown]

    def _near(
        self, index: NameIndex, encoder: NgramEncoder
    ) -> Iterator[tuple[TokenSpan, NameMatch]]:
        tokens, phrases = self._tokens, self._known_phrases(index, 1)
        phrases = phrases[self._sizes[phrases] <= _MOST_WORDS_NEAR]
        firsts, ends = self._firsts[phrases], self._ends[phrases]
        keys = _sums(tokens.word_keys[tokens.word], firsts, ends)
        _, distinct, back = np.unique(keys, return_index=True, return_inverse=True)
        words = encoder.word_vectors([text.partition(" ")[0] for text in self._folded])
        words[tokens.word_keys == 0] = 0
        retriever, nearest = open_retriever(index, encoder), {}
        for start in range(0, len(distinct), _SPANS_AT_ONCE):
            chunk = distinct[start : start + _SPANS_AT_ONCE]
            span, position = ranges(firsts[chunk], ends[chunk])
            ones = np.ones(len(span), dtype=np.float32)
            bags = sparse.csr_array((ones, (span, tokens.word[position])), (len(chunk), len(words)))
            names, cosines = retriever.nearest_name(unit(bags @ words))
            close = np.flatnonzero(cosines >= _LEAST_COSINE)
            for row, name in zip(
                close.tolist(), index.described(names[close].tolist()), strict=True
            ):
                nearest[start + row] = float(cosines[row]), name
        for row in np.flatnonzero(np.isin(back, list(nearest))).tolist():
            first, end, (cosine, name) = int(firsts[row]), int(ends[row]), nearest[int(back[row])]
            folded = fold(tokens.text(first, end))
            yield (first, end), NameMatch(Variation.NEAR, cosine, folded, name, index)


def _sums(values: NDArray[np.integer], firsts: Integers, ends: Integers) -> np.ndarray:
    totals = np.append(values.dtype.type(0), np.cumsum(values))
    return np.asarray(totals[ends] - totals[firsts])


def _hits(
    index: NameIndex,
    firsts: Integers,
    ends: Integers,
    keys: Keys,
    strengths: NDArray[np.float32] | None = None,
) -> Iterator[tuple[int, int, int, float]]:
    """Yield the first token, the end, the key and the strength, where a name has that key."""
    found = index.variants.has(keys)
    columns = firsts, ends, keys, np.ones(len(keys)) if strengths is None else strengths
    return zip(*(column[found].tolist() for column in columns), strict=True)


def _closest(
    variation: Variation, strength: float, text: str, names: Sequence[Name], index: NameIndex
) -> NameMatch:
    folded = fold(text)

    def closeness(name: Name) -> tuple[float, ...]:
        letters = fuzz.token_sort_ratio(folded, name.folded) - 10 * (name.scope is not Scope.EXACT)
        return letters, name.folded == folded, name.text.lower() == text.lower(), name.text == text

    name = max(names, key=closeness)
    # A loose synonym is found by its stems, even if it is written just so.
    if variation is Variation.DERIVED and sorted(name.folded.split()) == sorted(folded.split()):
        variation = Variation.NONE
    return NameMatch(variation, strength, folded, name, index)
