"""Finds the names whose vectors are nearest to a term's, with FAISS."""

import threading
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import faiss
import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from core.linking.name_index import NameIndex
from core.linking.ngram_encoder import Vectors

_NAMES_AT_ONCE = 100_000
_SAMPLES_PER_LIST = 40
_INDEXES_KEPT = 3


class NameEncoder(Protocol):
    @property
    def fingerprint(self) -> str: ...

    @property
    def width(self) -> int: ...

    def encode(self, names: Sequence[str]) -> Vectors:
        """Unit vectors."""


@dataclass(frozen=True, slots=True)
class IndexUse:
    """How much exactness a user of the index gives up for speed."""

    name: str
    most_names_searched_in_full: int
    lists_probed: int
    keeps_vectors: bool


SUGGESTING = IndexUse("suggesting", 150_000, 48, keeps_vectors=False)
LINKING = IndexUse("linking", 10_000, 16, keeps_vectors=True)


class DenseIndex:
    """It is searched on a GPU where FAISS has one, and always saved in its CPU form."""

    def __init__(self, index: Any) -> None:
        self._on_cpu = index
        self._index = faiss.index_cpu_to_all_gpus(index, ngpu=1) if faiss.get_num_gpus() else index
        # A GPU index can't be searched by two threads at once.
        self._searching = threading.Lock()

    @classmethod
    def build(cls, vectors: NDArray[np.floating], use: IndexUse) -> "DenseIndex":
        """A large vocabulary is clustered, and its vectors are kept in a byte a number."""
        count, width = vectors.shape
        if count <= use.most_names_searched_in_full:
            index: Any = faiss.IndexFlatIP(width)
        else:
            lists = int(count**0.5)
            index = faiss.index_factory(width, f"IVF{lists},SQ8", faiss.METRIC_INNER_PRODUCT)
            index.nprobe = use.lists_probed
            index.train(vectors[:: max(count // (lists * _SAMPLES_PER_LIST), 1)].astype(np.float32))
        for start in range(0, count, _NAMES_AT_ONCE):
            index.add(vectors[start : start + _NAMES_AT_ONCE].astype(np.float32))
        return cls(index)

    @property
    def on_gpu(self) -> bool:
        return self._index is not self._on_cpu

    def search(self, vectors: Vectors, limit: int) -> list[list[int]]:
        """For each vector, the positions of the nearest names, best first."""
        with self._searching:
            _, found = self._index.search(np.ascontiguousarray(vectors), limit)
        return [[position for position in row if position >= 0] for row in found.tolist()]

    def save(self, path: Path) -> None:
        draft = path.with_suffix(f".{uuid.uuid4().hex}.part")
        # Through a Python file, so that a full disk is an OSError and any path works.
        draft.write_bytes(faiss.serialize_index(self._on_cpu).data)
        draft.replace(path)

    @classmethod
    def load(cls, path: Path) -> "DenseIndex | None":
        """None where it is missing or damaged."""
        try:
            return cls(faiss.deserialize_index(np.frombuffer(path.read_bytes(), dtype=np.uint8)))
        except (OSError, RuntimeError):
            return None


def open_dense_index(
    names: NameIndex, encoder: NameEncoder, use: IndexUse
) -> tuple[DenseIndex, NDArray[np.float16] | None]:
    """With the names' vectors, if the use keeps them.

    An index is derived data: one that is missing or damaged is built again.
    """
    folder = names.folder / use.name
    folder.mkdir(exist_ok=True)
    path = folder / f"{encoder.fingerprint}.faiss"
    with FileLock(folder / "building.lock"):
        index, vectors = DenseIndex.load(path), _load_vectors(path.with_suffix(".npy"))
        if index is None or (use.keeps_vectors and vectors is None):
            used_last = sorted(folder.glob("*.faiss"), key=lambda each: -each.stat().st_mtime)
            for stale in (path, *folder.glob("*.part"), *used_last[_INDEXES_KEPT - 1 :]):
                stale.unlink(missing_ok=True)
                stale.with_suffix(".npy").unlink(missing_ok=True)
            encoded = _encode(names.all_names(), encoder)
            if use.keeps_vectors:
                np.save(path.with_suffix(".npy"), encoded)
            index, vectors = DenseIndex.build(encoded, use), _load_vectors(path.with_suffix(".npy"))
            index.save(path)
        path.touch()
    return index, vectors


def _encode(names: Sequence[str], encoder: NameEncoder) -> NDArray[np.float16]:
    vectors = np.empty((len(names), encoder.width), dtype=np.float16)
    for start in range(0, len(names), _NAMES_AT_ONCE):
        vectors[start : start + _NAMES_AT_ONCE] = encoder.encode(
            names[start : start + _NAMES_AT_ONCE]
        )
    return vectors


def _load_vectors(path: Path) -> NDArray[np.float16] | None:
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (OSError, ValueError, EOFError):
        return None
