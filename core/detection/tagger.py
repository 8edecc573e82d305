"""A linear-chain CRF over hashed features, which gives the probability of each likely span."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.detection.tokens import Integers, Tokens, TokenSpan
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
