"""Character-trigram TF-IDF search, in plain arrays that can be memory-mapped."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

# Space is 0, digits and ASCII letters have a symbol each, and other scripts share the rest.
_SYMBOLS = 64
_OWN = " 0123456789abcdefghijklmnopqrstuvwxyz"
_ASCII = np.full(128, _SYMBOLS - 1, dtype=np.int32)
_ASCII[[ord(c) for c in _OWN]] = np.arange(len(_OWN))
_TRIGRAMS = _SYMBOLS**3
_BATCH = 50_000
_ROUGH_POSTINGS = 40_000
_WEAKEST_SHARE_OF_BEST = 0.5


@dataclass(frozen=True)
class TrigramIndex:
    postings: sparse.csr_array
    """Trigram by string; each string's column has unit length."""
    idf: NDArray[np.float32]

    @classmethod
    def build(cls, strings: Sequence[str]) -> "TrigramIndex":
        batches = [_counts(strings[i : i + _BATCH]) for i in range(0, len(strings), _BATCH)]
        vectors = sparse.vstack(batches or [_counts([])], format="csr")
        frequency = np.bincount(vectors.indices, minlength=_TRIGRAMS)
        idf = (np.log((1 + len(strings)) / (1 + frequency)) + 1).astype(np.float32)
        vectors.data *= idf[vectors.indices]
        lengths = np.sqrt(vectors.power(2).sum(axis=1))
        vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
        return cls(vectors.T.tocsr(), idf)

    def search(self, string: str, limit: int, *, roughly: bool = False) -> list[tuple[int, float]]:
        """Positions of the nearest strings with their cosines, best first.

        A rough search leaves out the commonest trigrams, which take most of the time and say the
        least. Its cosines are too low.
        """
        trigrams, counts = np.unique(_trigrams([string])[1], return_counts=True)
        if not len(trigrams) or not self.postings.shape[1]:
            return []
        weights = (counts * self.idf[trigrams]).astype(np.float32)
        weights /= np.linalg.norm(weights)
        if roughly:
            rarest = np.argsort(-self.idf[trigrams], kind="stable")
            sizes = self.postings.indptr[trigrams + 1] - self.postings.indptr[trigrams]
            kept = rarest[: max(np.searchsorted(np.cumsum(sizes[rarest]), _ROUGH_POSTINGS), 3)]
            trigrams, weights = trigrams[kept], weights[kept]
        scores = np.zeros(self.postings.shape[1], dtype=np.float32)
        for trigram, weight in zip(trigrams.tolist(), weights, strict=True):
            own = slice(*self.postings.indptr[trigram : trigram + 2].tolist())
            np.add.at(scores, self.postings.indices[own], weight * self.postings.data[own])
        near = np.flatnonzero(scores > scores.max() * _WEAKEST_SHARE_OF_BEST)
        if len(near) > limit:
            near = np.sort(near[np.argpartition(-scores[near], limit)[:limit]])
        near = near[np.argsort(-scores[near], kind="stable")]
        return list(zip(near.tolist(), np.minimum(scores[near], 1).tolist(), strict=True))

    def mean_idf(self, strings: Sequence[str]) -> NDArray[np.float64]:
        owners, codes = _trigrams(strings)
        sizes = np.bincount(owners, minlength=len(strings))
        return np.bincount(owners, self.idf[codes], len(strings)) / np.maximum(sizes, 1)

    def save(self, folder: Path) -> None:
        for name in ("data", "indices", "indptr"):
            np.save(folder / f"postings-{name}.npy", getattr(self.postings, name))
        np.save(folder / "idf.npy", self.idf)

    @classmethod
    def load(cls, folder: Path, size: int) -> "TrigramIndex":
        arrays = tuple(
            np.asarray(np.load(folder / f"postings-{name}.npy", mmap_mode="r"))
            for name in ("data", "indices", "indptr")
        )
        return cls(sparse.csr_array(arrays, shape=(_TRIGRAMS, size)), np.load(folder / "idf.npy"))


def _trigrams(strings: Sequence[str]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """For each trigram within a space-padded word: its string's position, and its code."""
    joined = f" {' '.join(strings)} ".encode("utf-32-le", "replace")
    points = np.frombuffer(joined, dtype=np.int32)
    shared = len(_OWN) + points % (_SYMBOLS - len(_OWN))
    symbols = np.where(points < len(_ASCII), _ASCII[points % len(_ASCII)], shared)
    owners = np.repeat(np.arange(len(strings), dtype=np.int32), [len(s) + 1 for s in strings])
    middles = np.flatnonzero(symbols[1:-1])
    codes = (symbols[middles] * _SYMBOLS + symbols[middles + 1]) * _SYMBOLS + symbols[middles + 2]
    return owners[middles], codes


def _counts(strings: Sequence[str]) -> sparse.csr_array:
    owners, codes = _trigrams(strings)
    ones = np.ones(len(codes), dtype=np.float32)
    return sparse.coo_array((ones, (owners, codes)), shape=(len(strings), _TRIGRAMS)).tocsr()
