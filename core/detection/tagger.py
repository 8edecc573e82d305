"""A linear-chain CRF over hashed features, which gives the probability of each likely span."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from core.detection.tokens import Integers, Tokens, TokenSpan, fold_token
from core.linking.index.name_index import NameIndex
from core.linking.index.ngram_encoder import Vectors

BUCKETS = 1 << 20
_SENTENCES_AT_ONCE = 48
LEAST_PROBABILITY = 0.02


class Tag(IntEnum):
    OUTSIDE = 0
    BEGINS = 1
    INSIDE = 2
    ENDS = 3
    SINGLE = 4


_IS_OPEN = np.isin(list(Tag), [Tag.BEGINS, Tag.INSIDE])
_CONTINUES = np.isin(list(Tag), [Tag.INSIDE, Tag.ENDS])
ALLOWED = _IS_OPEN[:, None] == _CONTINUES
"""Tag by next tag."""


def tags_of(spans: Iterable[TokenSpan], length: int) -> NDArray[np.int8]:
    """Tag the tokens of these spans. Of spans that overlap, the longer is tagged."""
    tags = bytearray(length)
    for first, end in sorted(spans, key=lambda span: span[0] - span[1]):
        if not any(tags[first:end]):
            tags[first:end] = [Tag.INSIDE] * (end - first)
            tags[first], tags[end - 1] = Tag.BEGINS, Tag.ENDS if end - first > 1 else Tag.SINGLE
    return np.array(tags, dtype=np.int8)


def token_features(
    tokens: Tokens, indexes: Sequence[NameIndex], named: NDArray[np.int8], others: NDArray[np.int8]
) -> NDArray[np.int32]:
    """Return token by feature. `named` tags this type's names, and `others` other types'."""
    of_words = np.array([_word_features(token) for token in tokens.words], dtype=np.int64)
    word, shape, ending, *spelling = of_words.T.take(tokens.word, axis=1)
    counts = sum(
        (index.word_counts(tokens.word_keys) for index in indexes), np.zeros(len(of_words))
    )
    usual = np.ceil(np.log2(1 + counts) / 1.5).astype(np.int64)[tokens.word]
    folded = tokens.folded
    rarity = np.min([index.rarity(folded) for index in indexes] or [np.zeros(len(folded))], axis=0)
    strange = np.round(rarity * 1.5).astype(np.int64)[tokens.word]
    spacing = tokens.glued + 2 * np.roll(tokens.glued, -1) + 4 * tokens.opens_sentence
    sentence = np.cumsum(tokens.opens_sentence)

    padded, steps = np.concatenate([[0, 0], sentence, [0, 0]]), (-2, -1, 1, 2)
    shifted = {step: np.arange(step, len(tokens) + step) for step in steps}
    elsewhere = {step: padded[positions + 2] != sentence for step, positions in shifted.items()}

    def beside(values: Integers, step: int) -> Integers:
        moved = values.take(shifted[step], mode="clip")
        moved[elsewhere[step]] = -1
        return moved

    def both(first: Integers, second: Integers) -> Integers:
        return first * 1_000_003 + second

    name = named.astype(np.int64)
    columns = [word, shape, ending, *spelling, usual, both(strange, np.minimum(usual, 1))]
    columns += [both(shape, spacing), both(name, others.astype(np.int64)), both(name, shape)]
    columns += [both(name, word), both(name, usual), beside(word, -2), beside(word, 2)]
    for step in (-1, 1):
        next_word = beside(word, step)
        columns += [next_word, *(beside(column, step) for column in (shape, ending, usual))]
        columns += [both(word, next_word), both(name, beside(name, step))]
        columns += [both(name, next_word), both(shape, next_word)]
        columns += [both(next_word, beside(word, 2 * step))]
    hashes = np.stack(columns).view(np.uint64)
    hashes += (np.arange(len(columns), dtype=np.uint64) * np.uint64(0xD1B54A32D192ED03))[:, None]
    # Fibonacci hashing: the product's top bits depend on all of the value's.
    hashes *= np.uint64(0x9E3779B97F4A7C15)
    hashes >>= np.uint64(44)
    return hashes.astype(np.int32).T


@lru_cache(maxsize=1 << 16)
def _word_features(token: str) -> tuple[int, ...]:
    lower = token.lower()
    features = [fold_token(token), _shape(token), lower[-3:], token]
    features += [lower[-n:] for n in (2, 4, 5, 6)] + [lower[:n] for n in (3, 4, 5, 7)]
    features += [str(min(len(token) // 2, 8)), lower[-6:-2], lower[-8:-4], lower[2:6]]
    return tuple([zlib.crc32(feature.encode("utf-8", "replace")) for feature in features])


def _shape(token: str) -> str:
    if token.isascii() and token.isalpha() and token.islower():
        return "a" * min(len(token), 4)
    kinds = "".join(
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in token
    )
    return re.sub(r"(.)\1{3,}", r"\1\1\1\1", kinds)


@dataclass(frozen=True)
class SentenceBatch:
    """Sentences of about one length, padded."""

    positions: Integers
    """Step by sentence: a token's position."""
    mask: NDArray[np.bool_]


def sentence_batches(
    tokens: Tokens, included: NDArray[np.bool_] | None = None, size: int = _SENTENCES_AT_ONCE
) -> list[SentenceBatch]:
    """Batch the sentences by length. `included` says for each document whether to take it."""
    starts = tokens.sentence_starts
    lengths = np.diff(starts, append=len(tokens))
    if included is not None:
        kept = included[tokens.document[starts]]
        starts, lengths = starts[kept], lengths[kept]
    batches = []
    order = np.argsort(lengths, kind="stable")
    for at in range(0, len(order), size):
        rows = order[at : at + size]
        steps = np.arange(lengths[rows].max())[:, None]
        mask = steps < lengths[rows]
        batches.append(SentenceBatch(np.where(mask, starts[rows] + steps, 0), mask))
    return batches


def posteriors(
    scores: Vectors, mask: NDArray[np.bool_], transitions: Vectors
) -> tuple[Vectors, Vectors]:
    """Return each tag's probability, and its probability given the tag before it.

    `scores` are those of the unpadded tokens. The results are step by sentence (by earlier tag) by
    tag. Padding is outside every span.
    """
    emissions = np.zeros((*mask.shape, len(Tag)), dtype=np.float32)
    emissions[..., Tag.OUTSIDE] = 1
    emissions[mask] = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    moves = np.exp(transitions) * ALLOWED
    onward = np.empty_like(emissions)  # the weight of a tag here, and of all that may follow
    after = at_the_end = (~_IS_OPEN).astype(np.float32)
    shortest = mask.sum(axis=0).min()
    for step in reversed(range(len(mask))):
        weights = np.multiply(emissions[step], after, out=onward[step])
        weights /= weights.sum(axis=1, keepdims=True)
        after = weights @ moves.T
        if step >= shortest:  # A sentence ends the same way, however long the others are.
            after[~mask[step]] = at_the_end
    conditionals = moves * onward[:, :, None, :]
    conditionals /= np.maximum(conditionals.sum(axis=3, keepdims=True), 1e-30)
    marginals = np.empty_like(emissions)
    marginals[0] = conditionals[0, :, Tag.OUTSIDE]
    for step in range(1, len(mask)):
        marginals[step] = np.matmul(marginals[step - 1][:, None], conditionals[step])[:, 0]
    return marginals, conditionals


@dataclass(frozen=True, eq=False)
class Tagger:
    buckets: NDArray[np.int32]
    weights: NDArray[np.float16]
    """One row for each of `buckets`, by tag."""
    transitions: Vectors

    @cached_property
    def _table(self) -> Vectors:
        table = np.zeros((BUCKETS, len(Tag)), dtype=np.float32)
        table[self.buckets] = self.weights
        return table

    def spans(
        self,
        features: NDArray[np.int32],
        batches: Sequence[SentenceBatch],
        least: float = LEAST_PROBABILITY,
    ) -> Iterator[tuple[TokenSpan, float]]:
        """Yield the spans that are likelier than `least`, with their probabilities."""
        for batch in batches:
            buckets = features.T.take(batch.positions[batch.mask], axis=1)
            scores = self._table.take(buckets, axis=0).sum(axis=0)
            marginals, conditionals = posteriors(scores, batch.mask, self.transitions)
            alone = marginals[..., Tag.SINGLE]
            yield from _likely(batch.positions.ravel(), 1, alone.ravel(), least)
            step, row = np.nonzero(marginals[..., Tag.BEGINS] > least)
            firsts, tag = batch.positions[step, row], Tag.BEGINS
            still_open = marginals[step, row, tag].astype(np.float64)
            for length in range(2, len(batch.mask) + 1):
                kept = (still_open > least) & (step + length <= len(batch.mask))
                if not kept.any():
                    break
                step, row, firsts, still_open = (a[kept] for a in (step, row, firsts, still_open))
                onward = conditionals[step + length - 1, row, tag]
                yield from _likely(firsts, length, still_open * onward[:, Tag.ENDS], least)
                still_open, tag = still_open * onward[:, Tag.INSIDE], Tag.INSIDE


def _likely(
    firsts: Integers, length: int, shares: NDArray[np.floating], least: float
) -> Iterator[tuple[TokenSpan, float]]:
    kept = shares > least
    for first, share in zip(firsts[kept].tolist(), shares[kept].tolist(), strict=True):
        yield (first, first + length), share
