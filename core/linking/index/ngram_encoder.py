"""The fast encoder: a name is the sum of its words' and character n-grams' embeddings."""

import hashlib
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import scipy  # It loads scipy.sparse at the first use, which many commands never reach.
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save

from core.text.word_counts import word_counts, word_lists
from core.text.words import fold

Vectors = NDArray[np.float32]

WIDTH = 256
BUCKETS = 1 << 17
_SIZES = (3, 4, 5)
_LONGEST_WORD = 60
_CACHED_WORDS = 20_000


@dataclass(frozen=True, eq=False)
class NgramEncoder:
    """Words and n-grams are hashed into buckets, and each bucket has an embedding.

    A bucket that training never saw keeps its random start, under which cosines stay close to
    those of plain TF-IDF.
    """

    idf: Vectors
    buckets: NDArray[np.int32]
    embeddings: NDArray[np.float16]
    """The learned embeddings: one row for each of `buckets`."""
    start_scale: float = 1.0

    @classmethod
    def untrained(cls, idf: Vectors, width: int = WIDTH, scale: float = 1.0) -> "NgramEncoder":
        return cls(idf, np.zeros(0, np.int32), np.zeros((0, width), np.float16), scale)

    @property
    def width(self) -> int:
        return int(self.embeddings.shape[1])

    @cached_property
    def fingerprint(self) -> str:
        sample = self.embeddings[::16].tobytes() + self.idf.tobytes()
        return hashlib.sha256(sample).hexdigest()[:16]

    @cached_property
    def _row_of(self) -> NDArray[np.int32]:
        rows = np.full(BUCKETS, -1, dtype=np.int32)
        rows[self.buckets] = np.arange(len(self.buckets))
        return rows

    def rows(self, buckets: NDArray[np.integer]) -> Vectors:
        learned = self._row_of[buckets]
        rows = np.empty((len(buckets), self.width), dtype=np.float32)
        rows[learned >= 0] = self.embeddings[learned[learned >= 0]]
        bits = np.unpackbits(_noise(self.width)[buckets[learned < 0]], axis=1)
        rows[learned < 0] = (bits - np.float32(0.5)) * (2 * self.start_scale * self.width**-0.5)
        return rows

    def bags(self, words: Sequence[str]) -> "scipy.sparse.csr_array":
        """Return a matrix of word by bucket. A word weighs as much as it is rare, however long."""
        return scipy.sparse.csr_array(self._weighted(words), shape=(len(words), BUCKETS))

    def _weighted(self, words: Sequence[str]) -> tuple[NDArray[Any], ...]:
        by_word = [_buckets(word) for word in words]
        sizes = np.array([len(hashes) for hashes in by_word], dtype=np.int64)
        buckets = np.fromiter(chain.from_iterable(by_word), dtype=np.int32, count=sizes.sum())
        weights = self.idf[buckets] / np.repeat(sizes**0.35, sizes).astype(np.float32)
        return weights, buckets, np.concatenate([[0], np.cumsum(sizes)])

    def word_vectors(self, words: Sequence[str]) -> Vectors:
        if not 0 < len(words) <= _CACHED_WORDS // 2:
            return self._word_vectors(words)
        if len(self._vector_of) > _CACHED_WORDS:
            self._vector_of.clear()
        found = {word: self._vector_of.get(word) for word in words}
        if new := [word for word, vector in found.items() if vector is None]:
            added = dict(zip(new, self._word_vectors(new), strict=True))
            self._vector_of.update(added)
            found.update(added)
        return np.array([found[word] for word in words])

    def _word_vectors(self, words: Sequence[str]) -> Vectors:
        weights, buckets, ends = self._weighted(words)
        used, columns = np.unique(buckets, return_inverse=True)
        bags = scipy.sparse.csr_array((weights, columns, ends), shape=(len(words), len(used)))
        return np.asarray(bags @ self.rows(used))

    @cached_property
    def _vector_of(self) -> dict[str, Vectors]:
        return {}

    def rarity(self, words: Sequence[str]) -> Vectors:
        return self.idf[[_word_bucket(word) for word in words]]

    def encode(self, names: Sequence[str]) -> Vectors:
        """Return a unit vector for each name."""
        return self.encode_folded([fold(name) for name in names])

    def encode_folded(self, folded: Sequence[str]) -> Vectors:
        words, counts = word_counts(map(str.split, folded))
        return unit(counts @ self.word_vectors(words))

    def encode_apart(self, folded: Sequence[str]) -> Vectors:
        """Add each name's words up in its own order, so no other name changes its last digits."""
        words, table = word_lists(map(str.split, folded))
        return unit(table @ self.word_vectors(words))

    def save(self, path: Path) -> None:
        arrays: dict[str, NDArray[Any]] = {"idf": self.idf, "buckets": self.buckets}
        arrays |= {"embeddings": self.embeddings, "start_scale": np.array([self.start_scale])}
        # Through a Python file, so that a full disk is an OSError.
        path.write_bytes(save(arrays, {"checksum": _checksum(arrays)}))

    @classmethod
    def load(cls, path: Path) -> "NgramEncoder":
        with safe_open(path, "numpy") as file:
            names, metadata = file.keys(), file.metadata()
            arrays = {name: file.get_tensor(name) for name in names}
        if (metadata or {}).get("checksum") != _checksum(arrays):
            raise ValueError(f"{path.name} doesn't match its checksum")
        scale = float(arrays["start_scale"][0])
        return cls(arrays["idf"], arrays["buckets"], arrays["embeddings"], scale)


SPELLING_ALONE = NgramEncoder.untrained(np.ones(BUCKETS, dtype=np.float32))
"""Stands in for the encoder of a vocabulary that isn't prepared yet."""


def _checksum(arrays: Mapping[str, NDArray[Any]]) -> str:
    return " ".join(
        f"{name}:{array.dtype}{array.shape}:{zlib.crc32(array.tobytes()):08x}"
        for name, array in sorted(arrays.items())
    )


def folded_words(names: Sequence[str]) -> tuple[list[str], "scipy.sparse.csr_array"]:
    return word_counts(fold(name).split() for name in names)


def inverse_frequencies(words: Sequence[str], counts: "scipy.sparse.csr_array") -> Vectors:
    """Return each bucket's IDF, at most 1, from the `folded_words` of a vocabulary's names."""
    by_word = [_buckets(word) for word in words]
    names_with = np.repeat(np.bincount(counts.indices), [len(hashes) for hashes in by_word])
    buckets = np.fromiter(chain.from_iterable(by_word), dtype=np.int32)
    frequency = np.minimum(np.bincount(buckets, names_with, BUCKETS), counts.shape[0])
    idf = np.log((1 + counts.shape[0]) / (1 + frequency)) + 1
    return np.asarray(idf / (np.log(1 + counts.shape[0]) + 1), dtype=np.float32)


def compact(table: "scipy.sparse.csr_array") -> tuple[NDArray[np.int32], "scipy.sparse.csr_array"]:
    """Return the columns in use, and the table with those alone."""
    used, columns = np.unique(table.indices, return_inverse=True)
    shape = (table.shape[0], len(used))
    return used, scipy.sparse.csr_array((table.data, columns, table.indptr), shape=shape)


def unit(vectors: Vectors) -> Vectors:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


@cache
def _noise(width: int) -> NDArray[np.uint8]:
    # A hash gives the same bits everywhere, which no library's generator promises.
    bits = hashlib.shake_128(b"curalink").digest(BUCKETS * width // 8)
    return np.frombuffer(bits, dtype=np.uint8).reshape(BUCKETS, width // 8)


@lru_cache(maxsize=1 << 16)
def _buckets(word: str) -> tuple[int, ...]:
    framed = f"<{word[:_LONGEST_WORD]}>".encode(errors="replace")
    grams = {framed[i : i + size] for size in _SIZES for i in range(len(framed) - size + 1)}
    return tuple(sorted({zlib.crc32(gram) % BUCKETS for gram in grams} | {_word_bucket(word)}))


def _word_bucket(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace")) % BUCKETS
