"""Dense retrieval: a vocabulary's encoders, and the concepts nearest to a vector."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.linking.index.dense_index import LINKING, NameEncoder, open_dense_index
from core.linking.index.index_files import verify_checksums, write_checksums
from core.linking.index.name_index import NameIndex
from core.linking.index.ngram_encoder import NgramEncoder, Vectors

NGRAMS = "ngrams.safetensors"
TRANSFORMER = "transformer"
_TRANSFORMER_CHECKSUMS = "transformer.crc"
_NAMES_PER_CONCEPT_WANTED = 4
_CACHED_CONCEPTS = 3000
"""Widening a vector from half precision takes longer than its products do."""


@dataclass(frozen=True, eq=False)
class Encoders:
    """A vocabulary's encoders, which are trained once for each release."""

    folder: Path
    words: NgramEncoder
    names: NameEncoder
    """The n-gram encoder again, or a transformer."""

    @classmethod
    def load(cls, folder: Path) -> "Encoders":
        ngrams = NgramEncoder.load(folder / NGRAMS)
        if (folder / _TRANSFORMER_CHECKSUMS).exists():
            verify_checksums(folder / _TRANSFORMER_CHECKSUMS, (folder / TRANSFORMER).iterdir())
        if not (folder / TRANSFORMER).exists():
            return cls(folder, ngrams, ngrams)
        from core.neural.bi_encoder import BiEncoder

        return cls(folder, ngrams, BiEncoder.load(folder / TRANSFORMER))


def write_transformer_checksums(folder: Path) -> None:
    write_checksums(folder / _TRANSFORMER_CHECKSUMS, (folder / TRANSFORMER).iterdir())


class Retriever:
    def __init__(self, names: NameIndex, encoder: NameEncoder) -> None:
        self.names = names
        self.encoder = encoder
        self._index, vectors = open_dense_index(names, encoder, LINKING)
        self._vectors = np.asarray(vectors)
        self.vectors_of = lru_cache(_CACHED_CONCEPTS)(self._vectors_of)

    def nearest(self, vectors: Vectors, limit: int) -> list[list[str]]:
        """Return the concepts nearest to each vector, best first."""
        hits = self._index.search(vectors, limit * _NAMES_PER_CONCEPT_WANTED)
        if self._index.orders_roughly:
            hits = [
                [row[n] for n in np.argsort(-(self._vectors[row] @ vector), kind="stable")]
                for vector, row in zip(vectors, hits, strict=True)
            ]
        concepts = iter(self.names.concepts_at([position for row in hits for position in row]))
        return [list(dict.fromkeys(islice(concepts, len(row))))[:limit] for row in hits]

    def nearest_name(self, vectors: Vectors) -> tuple[NDArray[np.int64], Vectors]:
        """Return the position of the name nearest to each vector, and its cosine."""
        hits = self._index.search(vectors, 1)
        positions = np.array([row[0] if row else 0 for row in hits], dtype=np.int64)
        return positions, np.einsum(
            "ij,ij->i", vectors, self._vectors[positions].astype(np.float32)
        )

    def _vectors_of(self, concept: str) -> Vectors:
        """Return the vectors of a concept's names, as a matrix of name by width."""
        return self._vectors[self.names.entry(concept).positions].astype(np.float32)


def open_retriever(names: NameIndex, encoder: NameEncoder) -> Retriever:
    """Return the index's retriever for this encoder, which model versions share."""
    with names.retrievers_lock:
        retriever: Retriever | None = names.retrievers.get(encoder.fingerprint)
    if retriever is None:
        # Outside the lock, since building may take minutes.
        retriever = Retriever(names, encoder)
        with names.retrievers_lock:
            names.retrievers[encoder.fingerprint] = retriever
    return retriever
