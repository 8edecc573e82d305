"""Trains the CRF by Adagrad on its likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from core.detection.tagger import BUCKETS, SentenceBatch, Tag, Tagger, posteriors

_EPOCHS = 4
_FEWEST_STEPS = 60
_LEARNING_RATE = 0.08
_DROPOUT = 0.3


@dataclass(frozen=True)
class TaggedBatch:
    batch: SentenceBatch
    buckets: NDArray[np.int32]
    table: sparse.csr_array
    """Unpadded token by bucket in use."""
    tags: NDArray[np.int8]
    """Step by sentence."""

    @classmethod
    def of(
        cls, batch: SentenceBatch, features: NDArray[np.int32], tags: NDArray[np.int8]
    ) -> "TaggedBatch":
        of_tokens = features[batch.positions[batch.mask]]
        buckets, columns = np.unique(of_tokens, return_inverse=True)
        ends = np.arange(0, of_tokens.size + 1, of_tokens.shape[1], dtype=np.int32)
        table = sparse.csr_array(
            (np.ones(of_tokens.size, np.float32), columns.ravel().astype(np.int32), ends)
        )
        return cls(batch, buckets, table, tags[batch.positions] * batch.mask)


def train_tagger(batches: Sequence[TaggedBatch], seed: int, start: Tagger | None = None) -> Tagger:
    """Train a tagger, or go on from `start`."""
    # A bucket's weights lie beside their summed squares, and both move as one opaque item:
    # numpy copies short rows several times more slowly.
    state = np.zeros((BUCKETS, 2, len(Tag)), dtype=np.float32)
    item = np.dtype((np.void, state[0].nbytes))
    transitions, transition_squares = np.zeros((2, len(Tag), len(Tag)), dtype=np.float32)
    if start:
        state[start.buckets, 0], transitions[:] = start.weights, start.transitions
    generator = np.random.default_rng(seed)
    for _ in range(max(_EPOCHS, _FEWEST_STEPS // len(batches))):
        for tagged in (batches[number] for number in generator.permutation(len(batches))):
            mask, table = tagged.batch.mask, tagged.table.copy()
            # Without dropout it learns the training words by heart, and neglects their context.
            survives = generator.random(table.nnz, np.float32) > _DROPOUT
            table.data = survives / np.float32(1 - _DROPOUT)
            weights, squares = np.ascontiguousarray(state.take(tagged.buckets, 0).swapaxes(0, 1))
            marginals, conditionals = posteriors(table @ weights, mask, transitions)
            right = np.eye(len(Tag), dtype=np.float32)[tagged.tags]
            gradient = table.T @ (marginals - right)[mask]
            squares += gradient**2
            weights -= _LEARNING_RATE * gradient / np.sqrt(squares + 0.1)
            updated = np.hstack([weights, squares])
            state.ravel().view(item)[tagged.buckets] = updated.view(item).ravel()
            steps = mask[1:]
            expected = np.einsum("na,nab->ab", marginals[:-1][steps], conditionals[1:][steps])
            gradient = expected - right[:-1][steps].T @ right[1:][steps]
            transition_squares += gradient**2
            transitions -= _LEARNING_RATE * gradient / np.sqrt(transition_squares + 0.1)
    kept = np.unique(np.nonzero(np.abs(state[:, 0]) > 0.01)[0]).astype(np.int32)
    return Tagger(kept, state[kept, 0].astype(np.float16), transitions.copy())
