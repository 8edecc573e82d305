"""Finds the names whose vectors are nearest to a term's, with FAISS."""

import threading
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from core.synonymy.ngram_encoder import WIDTH, NgramEncoder, Vectors

_MOST_NAMES_SEARCHED_IN_FULL = 150_000
_NAMES_AT_ONCE = 100_000
_SAMPLES_PER_LIST = 40
_LISTS_PROBED = 48


class DenseIndex:
    """It is searched on a GPU where FAISS has one, and always saved in its CPU form."""

    def __init__(self, index: Any) -> None:
        self._on_cpu = index
        self._index = faiss.index_cpu_to_all_gpus(index, ngpu=1) if faiss.get_num_gpus() else index
        # A GPU index can't be searched by two threads at once.
        self._searching = threading.Lock()

    @classmethod
    def build(cls, names: Sequence[str], encoder: NgramEncoder) -> "DenseIndex":
        """A large vocabulary is clustered, and its vectors are kept in a byte a number."""
        if len(names) <= _MOST_NAMES_SEARCHED_IN_FULL:
            index: Any = faiss.IndexFlatIP(WIDTH)
        else:
            lists = int(len(names) ** 0.5)
            index = faiss.index_factory(WIDTH, f"IVF{lists},SQ8", faiss.METRIC_INNER_PRODUCT)
            index.nprobe = _LISTS_PROBED
            index.train(encoder.encode(names[:: max(len(names) // (lists * _SAMPLES_PER_LIST), 1)]))
        for start in range(0, len(names), _NAMES_AT_ONCE):
            index.add(encoder.encode(names[start : start + _NAMES_AT_ONCE]))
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
