"""Trains n-gram encoders with an in-batch contrastive loss."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax

from core.concepts import Concept
from core.progress import Progress, silent
from core.synonymy.ngram_encoder import (
    BUCKETS,
    WIDTH,
    NgramEncoder,
    Vectors,
    compact,
    folded_words,
    inverse_frequencies,
)
from core.synonymy.pairs import Allowed


@dataclass(frozen=True, slots=True)
class EncoderSettings:
    width: int
    start_scale: float
    """Of the random start. Near 0, a word that training never met counts for nothing."""
    relative_share: float
    """How often a name is paired with one of a parent, child or sibling instead of a synonym."""
    sharpness: float
    """Multiplies the cosines in the softmax."""
    epochs: float
    batch_size: int = 512
    learning_rate: float = 0.03


SYNONYMS = EncoderSettings(WIDTH, start_scale=1, relative_share=0, sharpness=10, epochs=2.5)
TOPICS = EncoderSettings(64, start_scale=0.025, relative_share=0.5, sharpness=6, epochs=4)


def train_encoder(
    concepts: Sequence[Concept],
    settings: EncoderSettings,
    allowed: Allowed,
    seconds: float,
    seed: int,
    progress: Progress = silent,
) -> NgramEncoder:
    """It stops early when the seconds are used up."""
    names = [name for each in concepts for name in each.names]
    words, counts = folded_words(names)
    start = NgramEncoder.untrained(inverse_frequencies(words, counts), settings.width)
    learner = _Learner(start, words, counts, settings)
    sampler = _Sampler(concepts, settings, seed)
    steps = int(settings.epochs * len(names) / sampler.batch_size) if sampler.batch_size > 1 else 0
    deadline = time.monotonic() + seconds
    for step in range(steps):
        if time.monotonic() > deadline:
            break
        progress(step / steps, "Training the n-gram encoders")
        if pairs := [(a, b) for a, b in sampler.batch() if allowed(names[a], names[b])]:
            learner.step(np.array(pairs).T.ravel())
    return NgramEncoder(learner.embeddings.astype(np.float16), start.idf)


class _Sampler:
    """No concept is drawn twice for a batch, so its other pairs are true negatives."""

    def __init__(self, concepts: Sequence[Concept], settings: EncoderSettings, seed: int) -> None:
        self._relative_share = settings.relative_share
        self._chance, self._generator = random.Random(seed), np.random.default_rng(seed)
        families: dict[str, list[int]] = {}
        for position, concept in enumerate(concepts if settings.relative_share else ()):
            for head in (concept.id, *concept.parents):
                families.setdefault(head, []).append(position)
        self._families = [
            [own for head in (each.id, *each.parents) if len(own := families.get(head, [])) > 1]
            for each in concepts
        ]
        self._sizes = np.array([len(each.names) for each in concepts])
        self._firsts = np.cumsum(self._sizes) - self._sizes
        # A concept with many names is drawn more often, but not in proportion: they are much alike.
        self._weights = np.sqrt(self._sizes - [not own for own in self._families])
        self.batch_size = min(settings.batch_size, int(np.count_nonzero(self._weights)))

    def batch(self) -> list[tuple[int, int]]:
        """Pairs of positions among all the names."""
        shares = self._weights / self._weights.sum()
        ours = self._generator.choice(len(shares), self.batch_size, replace=False, p=shares)
        theirs = np.array([self._partner(each) for each in ours.tolist()])
        first = self._generator.integers(self._sizes[ours])
        onward = self._generator.integers(
            (ours == theirs).astype(int), np.maximum(self._sizes[theirs], 2)
        )
        second = (first + onward) % self._sizes[theirs]
        return list(zip(self._firsts[ours] + first, self._firsts[theirs] + second, strict=True))

    def _partner(self, concept: int) -> int:
        families = self._families[concept]
        if families and (self._sizes[concept] == 1 or self._chance.random() < self._relative_share):
            return self._chance.choice(self._chance.choice(families))
        return concept


class _Learner:
    """The gradient is short enough to write out, and touches only the rows that a batch uses."""

    def __init__(
        self,
        start: NgramEncoder,
        words: list[str],
        counts: sparse.csr_array,
        settings: EncoderSettings,
    ) -> None:
        self.embeddings = start.embeddings.astype(np.float32) * np.float32(settings.start_scale)
        self._bags = start.bags(words)
        self._counts = counts
        self._settings = settings
        self._squares = np.zeros(BUCKETS, dtype=np.float32)

    def step(self, names: NDArray[np.int64]) -> None:
        """The first half's names are synonyms of the second half's, in order."""
        words, counts = compact(self._counts[names])
        buckets, bags = compact(self._bags[words])
        rows = self.embeddings[buckets]
        sums = counts @ (bags @ rows)  # name by width
        lengths = np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-6)
        units = sums / lengths
        left, right = np.split(units, 2)
        pull = _contrastive_gradient(left, right, self._settings.sharpness)
        pull = (pull - units * np.einsum("ij,ij->i", pull, units)[:, None]) / lengths
        gradient = bags.T @ (counts.T @ pull)  # bucket by width
        # Adagrad, with one step size for each row.
        self._squares[buckets] += np.einsum("ij,ij->i", gradient, gradient) / gradient.shape[1]
        gradient *= (self._settings.learning_rate / np.sqrt(self._squares[buckets] + 1e-7))[:, None]
        rows -= gradient
        self.embeddings[buckets] = rows


def _contrastive_gradient(left: Vectors, right: Vectors, sharpness: float) -> Vectors:
    logits = np.float32(sharpness) * (left @ right.T)
    errors = softmax(logits, axis=0) + softmax(logits, axis=1)
    errors[np.diag_indices(len(left))] -= 2
    return np.concatenate([errors @ right, errors.T @ left])
