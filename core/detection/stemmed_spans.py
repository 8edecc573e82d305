"""A batch's spans as keys of their stems: as they stand, and with a word changed or left out."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.detection.short_forms import ShortFormUse
from core.detection.tokens import Integers, Tokens, fold_token
from core.linking.index.name_keys import Keys, equal_ranges, ranges
from core.linking.index.variants import Variants, stem_key
from core.text.english import commonness

_MOST_WORDS = 6
_GRAMMAR = 5.7
"""A word that is commoner than this in English is grammar, and part of no varied name."""
_JOINING_MARKS = {"-", "/", "'", "’", "'s", "’s"}


class KeyedSpans(NamedTuple):
    firsts: Integers
    ends: Integers
    keys: Keys
    strengths: NDArray[np.float32] | None = None
    rewritten: Mapping[int, str] | None = None
    """The words that were read in place of the tokens at these positions."""


_NO_SPANS = KeyedSpans(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.uint64))


class StemmedSpans:
    """Holds the spans that neither begin nor end with a stop word."""

    def __init__(self, tokens: Tokens, short_forms: Sequence[ShortFormUse]) -> None:
        self._tokens, self._short_forms = tokens, short_forms
        self._unknown: dict[int, NDArray[np.bool_]] = {}
        self.folded = [
            folded if word[0].isalnum() else ""
            for word, folded in zip(tokens.words, tokens.folded, strict=True)
        ]
        """For each distinct word, as are the next two."""
        self.commonness = np.array(list(map(commonness, tokens.words)))
        self._word_stems = np.fromiter(map(stem_key, self.folded), np.uint64, len(self.folded))
        self._stems, spans = self._word_stems[tokens.word], tokens.spans
        has_edges = (self._stems[spans.firsts] != 0) & (self._stems[spans.ends - 1] != 0)
        self.firsts, self.ends = spans.firsts[has_edges], spans.ends[has_edges]
        self._keys = sums(self._stems, self.firsts, self.ends)
        self.sizes = self.count(self._word_stems != 0)

    def touching(self, is_wanted: NDArray[np.bool_]) -> "StemmedSpans":
        """Keep only the spans that have one of these tokens."""
        kept, fewer = sums(is_wanted.astype(np.int64), self.firsts, self.ends) > 0, copy(self)
        fewer.firsts, fewer.ends = self.firsts[kept], self.ends[kept]
        fewer._keys, fewer.sizes = self._keys[kept], self.sizes[kept]
        for derived in ("_phrases", "written_out"):
            vars(fewer).pop(derived, None)
        return fewer

    def count(self, words: NDArray[np.bool_], among: Integers | slice = slice(None)) -> Integers:
        """Count in each span the tokens that are one of these distinct words."""
        return sums(words[self._tokens.word].astype(np.int64), self.firsts[among], self.ends[among])

    def unknown_words(self, variants: Variants) -> NDArray[np.bool_]:
        if id(variants) not in self._unknown:
            having = variants.counts(self._word_stems)[:, 0]
            self._unknown[id(variants)] = (having == 0) & (self._word_stems != 0)
        return self._unknown[id(variants)]

    def phrases(self, variants: Variants, most_unknown: int) -> Integers:
        """List the short spans without grammar that have so few words whose stem is in no name."""
        unknown = self.count(self.unknown_words(variants), self._phrases)
        return self._phrases[unknown <= most_unknown]

    @cached_property
    def _phrases(self) -> Integers:
        is_grammar = (self.commonness > _GRAMMAR) & (self._word_stems != 0)
        is_mark = [not (word[0].isalnum() or word in _JOINING_MARKS) for word in self._tokens.words]
        is_whole = self.count(is_grammar | np.array(is_mark, dtype=bool)) == 0
        return np.flatnonzero(is_whole & (self.sizes <= _MOST_WORDS))

    def as_written(self) -> KeyedSpans:
        return KeyedSpans(self.firsts, self.ends, self._keys)

    def swapped(self, variants: Variants) -> KeyedSpans:
        """Key each phrase once for each swap of each of its words, the surest swaps first."""
        phrases = self.phrases(variants, 0)
        phrase, position = ranges(self.firsts[phrases], self.ends[phrases])
        word, replacements, strengths = variants.swaps(self._word_stems)
        place, swap = equal_ranges(word, self._tokens.word[position])
        order = np.argsort(-strengths[swap], kind="stable")
        span, place, swap = phrases[phrase[place[order]]], place[order], swap[order]
        keys = self._keys[span] - self._stems[position[place]] + replacements[swap]
        return KeyedSpans(self.firsts[span], self.ends[span], keys, strengths[swap])

    def skipping(self, variants: Variants) -> KeyedSpans:
        """Key each phrase once without each of its inner words."""
        phrases = self.phrases(variants, 1)
        phrases = phrases[self.sizes[phrases] > 2]
        phrase, position = ranges(self.firsts[phrases] + 1, self.ends[phrases] - 1)
        span = phrases[phrase]
        keys = self._keys[span] - self._stems[position]
        return KeyedSpans(self.firsts[span], self.ends[span], keys)

    def unhyphenated(self, variants: Variants) -> KeyedSpans:
        """Key the spans with "pre-auricular" as if it were one word, where a name has that word."""
        tokens = self._tokens
        hyphens = np.flatnonzero(tokens.among("-‐‑") & tokens.glued & np.roll(tokens.glued, -1))
        if not len(hyphens):
            return _NO_SPANS
        words = [tokens.at(at - 1) + tokens.at(at + 1) for at in hyphens.tolist()]
        keys = np.array([stem_key(fold_token(word)) for word in words], dtype=np.uint64)
        rewritten: dict[int, str] = {}
        for at, word, (having, _) in zip(
            hyphens.tolist(), words, variants.counts(keys), strict=True
        ):
            if having and word.isalpha() and at - 1 not in rewritten:
                rewritten |= {at - 1: "", at: word, at + 1: ""}
        is_joined = np.zeros(len(tokens), dtype=bool)
        is_joined[[at for at in rewritten if rewritten[at]]] = True
        # A span that begins or ends at the hyphen has only half of the word.
        is_cut = np.roll(is_joined, 1)[self.firsts] | np.roll(is_joined, -1)[self.ends - 1]
        holds = (sums(is_joined.astype(np.int64), self.firsts, self.ends) > 0) & ~is_cut
        return self._rewritten(self.firsts[holds], self.ends[holds], rewritten)

    @cached_property
    def written_out(self) -> KeyedSpans:
        """Key the spans that hold a short form and more, as if it were written out."""
        tokens, rewritten = self._tokens, dict[int, str]()
        uses = [use for use in self._short_forms if use.long_form[0] < use.long_form[1]]
        if not uses:
            return _NO_SPANS
        for (first, end), long_form, is_definition in uses:
            rewritten |= dict.fromkeys(range(first, end), "")
            rewritten[first] = "" if is_definition else tokens.text(*long_form)
        is_short = np.zeros(len(tokens), dtype=np.int64)
        is_short[list(rewritten)] = 1
        short = sums(is_short, self.firsts, self.ends)
        holds = (short > 0) & (short < self.sizes)
        firsts, ends = self.firsts[holds].tolist(), self.ends[holds].tolist()

        # A name may go on after the definition's brackets: "embryonic stem (ES) cells".
        long_firsts = {
            end + 1: long_first
            for (first, end), (long_first, long_end), is_definition in uses
            if is_definition and long_end == first - 1 and tokens.at(end) in (")", "]")
        }
        onward = np.isin(self.firsts, list(long_firsts)) & (self.sizes <= _MOST_WORDS)
        firsts += map(long_firsts.__getitem__, self.firsts[onward].tolist())
        ends += self.ends[onward].tolist()
        return self._rewritten(np.array(firsts, np.int64), np.array(ends, np.int64), rewritten)

    def _rewritten(self, firsts: Integers, ends: Integers, words: Mapping[int, str]) -> KeyedSpans:
        stems = self._stems.copy()
        stems[list(words)] = [stem_key(fold_token(text)) for text in words.values()]
        return KeyedSpans(firsts, ends, sums(stems, firsts, ends), rewritten=words)


def sums(values: NDArray[np.integer], firsts: Integers, ends: Integers) -> np.ndarray:
    """Add up each span's values, which are by token."""
    totals = np.zeros(len(values) + 1, dtype=values.dtype)
    values.cumsum(out=totals[1:])
    return np.asarray(totals[ends] - totals[firsts])
