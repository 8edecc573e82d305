"""Finds the names whose vectors are nearest to a term's, with FAISS."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from math import isqrt
from pathlib import Path
from typing import Any, Protocol

import faiss
import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from core.fallbacks import report_fallback
from core.linking.index.faiss_trial import cause_of, try_faiss
from core.linking.index.index_files import map_array, verify_checksums, write_checksums
from core.linking.index.name_index import NameIndex
from core.linking.index.ngram_encoder import NgramEncoder, Vectors

_NAMES_AT_ONCE = 100_000
_SAMPLES_PER_LIST = 40
_INDEXES_KEPT = 3
_LISTS_PROBED = 16
_FEWEST_FOR_THREADS = 50
_SAMPLES_FOR_CODES = 20_000
_MOST_CODES_A_NAME = 128

_Halves = NDArray[np.float16]


class NameEncoder(Protocol):
    @property
    def fingerprint(self) -> str: ...

    @property
    def width(self) -> int: ...

    def encode(self, names: Sequence[str]) -> Vectors:
        """Return a unit vector for each name."""


@dataclass(frozen=True, slots=True)
class IndexUse:
    """Which kind of index a vocabulary gets, by its number of names.

    A flat one is exact. A clustered one is the quickest, but looks at few of its lists. Beyond
    that, all names' compressed codes are scanned, which misses little and takes the least memory.
    """

    name: str
    most_names_searched_in_full: int
    most_names_clustered: int
    keeps_vectors: bool


SUGGESTING = IndexUse("suggesting", 150_000, 0, keeps_vectors=False)
LINKING = IndexUse("linking", 10_000, 1_000_000, keeps_vectors=True)


class DenseIndex:
    """A FAISS index. It is searched on a GPU for as long as that works, and saved for a CPU."""

    def __init__(self, index: Any) -> None:
        self._index = self._on_cpu = index
        if has_faiss_gpu():
            with self._falling_back():
                self._index = _on_gpu(index)
        # A GPU index can't be searched by two threads at once.
        self._searching = threading.Lock()

    @classmethod
    def build(cls, vectors: NDArray[np.floating], use: IndexUse) -> "DenseIndex":
        count = len(vectors)
        index = _empty(count, vectors.shape[1], use, lambda step: vectors[::step])
        starts = range(0, count, _NAMES_AT_ONCE)
        return cls.filled(index, (vectors[start : start + _NAMES_AT_ONCE] for start in starts))

    @classmethod
    def filled(cls, empty: Any, batches: Iterable[NDArray[np.floating]]) -> "DenseIndex":
        for batch in batches:
            empty.add(batch.astype(np.float32))
        return cls(empty)

    @property
    def on_gpu(self) -> bool:
        return self._index is not self._on_cpu

    @property
    def orders_roughly(self) -> bool:
        """Tell whether its results should be sorted again by their exact vectors."""
        return isinstance(self._on_cpu, faiss.IndexFastScan)

    def search(self, vectors: Vectors, limit: int) -> list[list[int]]:
        """Return the positions of the names nearest to each vector, best first."""
        queries = np.ascontiguousarray(vectors)
        with self._searching:
            if self.on_gpu:
                with self._falling_back():
                    _, nearest = self._index.search(queries, limit)
            if not self.on_gpu:
                # Waking other threads takes longer than a sentence's searches do.
                threads = faiss.omp_get_max_threads()
                faiss.omp_set_num_threads(threads if len(queries) >= _FEWEST_FOR_THREADS else 1)
                try:
                    _, nearest = self._on_cpu.search(queries, limit)
                finally:
                    faiss.omp_set_num_threads(threads)
        return [[position for position in row if position >= 0] for row in nearest.tolist()]

    @contextmanager
    def _falling_back(self) -> Iterator[None]:
        try:
            yield
        except Exception as problem:  # noqa: BLE001 - whatever the GPU's copy lacks, this one has
            self._index = self._on_cpu
            _report_fallback(cause_of(str(problem)) or type(problem).__name__)

    def save(self, path: Path) -> None:
        # Through a Python file, so that a full disk is an OSError and any path works.
        with path.open("wb") as stream:
            writer = faiss.PyCallbackIOWriter(stream.write)  # type: ignore[attr-defined]
            faiss.write_index(self._on_cpu, writer)
        write_checksums(_checksums_of(path), [path])

    @classmethod
    def load(cls, path: Path) -> "DenseIndex | None":
        """Load the index, or return None if it is missing or damaged."""
        # A RuntimeError is a file of another version of FAISS.
        with suppress(OSError, RuntimeError), path.open("rb") as stream:
            if _is_intact(path):
                reader = faiss.PyCallbackIOReader(stream.read)  # type: ignore[attr-defined]
                return cls(faiss.read_index(reader))
        return None


@cache
def has_faiss_gpu() -> bool:
    """Tell whether FAISS is built for GPUs, and has proved that it can search on one."""
    trial = try_faiss()
    if trial.error:
        _report_fallback(trial.error)
    return trial.gpus > 0


def open_dense_index(
    names: NameIndex, encoder: NameEncoder, use: IndexUse
) -> tuple[DenseIndex, _Halves | None]:
    """Return the index, and the names' vectors if the use keeps them.

    An index is derived data: one that is missing or damaged is built again.
    """
    folder = names.folder / use.name
    folder.mkdir(exist_ok=True)
    path = folder / f"{encoder.fingerprint}.faiss"
    vector_file = path.with_suffix(".npy") if use.keeps_vectors else None
    with FileLock(folder / "building.lock"):
        index = DenseIndex.load(path) if vector_file is None or _is_intact(vector_file) else None
        if index is None:
            _make_room(path)
            index = _build(names, encoder, use, vector_file)
            index.save(path)
        path.touch()
        return index, None if vector_file is None else map_array(vector_file)


def is_built(names: NameIndex, encoder: NameEncoder, use: IndexUse = LINKING) -> bool:
    """Tell, without reading it, whether the encoder's index was written to its end."""
    return _checksums_of(names.folder / use.name / f"{encoder.fingerprint}.faiss").exists()


def name_vectors(names: NameIndex, encoder: NameEncoder) -> Iterator[_Halves]:
    """Yield the vectors of all the names, a batch at a time."""
    # The index has the names folded already, which is half of the n-gram encoder's work.
    if isinstance(encoder, NgramEncoder):
        batches = map(encoder.encode_folded, names.name_batches(_NAMES_AT_ONCE, folded=True))
    else:
        batches = map(encoder.encode, names.name_batches(_NAMES_AT_ONCE))
    return (batch.astype(np.float16) for batch in batches)


def _build(
    names: NameIndex, encoder: NameEncoder, use: IndexUse, vector_file: Path | None
) -> DenseIndex:
    """Build the index without holding all of a huge vocabulary's vectors in memory."""
    count, batches = names.name_count, name_vectors(names, encoder)
    if vector_file:
        batches = _also_written(batches, (count, encoder.width), vector_file)
    if count <= max(use.most_names_clustered, use.most_names_searched_in_full):
        vectors = np.empty((count, encoder.width), dtype=np.float16)
        for number, batch in enumerate(batches):
            vectors[number * _NAMES_AT_ONCE :][: len(batch)] = batch
        return DenseIndex.build(vectors, use)
    index = _empty(count, encoder.width, use, lambda step: encoder.encode(names.every_name(step)))
    return DenseIndex.filled(index, batches)


def _empty(
    count: int, width: int, use: IndexUse, every: Callable[[int], NDArray[np.floating]]
) -> Any:
    """Return a trained index with no vectors yet. `every(n)` gives each nth vector to train on."""
    if count <= use.most_names_searched_in_full:
        return faiss.IndexFlatIP(width)
    index: Any
    if count <= use.most_names_clustered:
        index = faiss.index_factory(width, f"IVF{isqrt(count)},SQ8", faiss.METRIC_INNER_PRODUCT)
        index.nprobe, samples = _LISTS_PROBED, isqrt(count) * _SAMPLES_PER_LIST
    else:
        codes = max(n for n in range(1, min(width // 2, _MOST_CODES_A_NAME) + 1) if width % n == 0)
        index = faiss.index_factory(width, f"PQ{codes}x4fs", faiss.METRIC_INNER_PRODUCT)
        samples = _SAMPLES_FOR_CODES
    index.train(every(max(count // samples, 1)).astype(np.float32))
    return index


def _report_fallback(cause: str) -> None:
    report_fallback(f"FAISS searches on the CPU, since it failed on the GPU ({cause}).")


def _on_gpu(index: Any) -> Any:
    if not isinstance(index, faiss.IndexFastScan):
        return faiss.index_cpu_to_all_gpus(index, ngpu=1)
    # FAISS scans such codes only on a CPU. A GPU gets what they stand for, in half precision.
    options = faiss.GpuMultipleClonerOptions()
    options.useFloat16 = True
    flat = faiss.index_cpu_to_all_gpus(faiss.IndexFlatIP(index.d), options, ngpu=1)
    for start in range(0, index.ntotal, _NAMES_AT_ONCE):
        flat.add(index.reconstruct_n(start, min(_NAMES_AT_ONCE, index.ntotal - start)))
    return flat


def _also_written(
    batches: Iterable[_Halves], shape: tuple[int, int], path: Path
) -> Iterator[_Halves]:
    header = {"descr": np.dtype(np.float16).str, "fortran_order": False, "shape": shape}
    with path.open("wb") as stream:
        np.lib.format.write_array_header_1_0(stream, header)
        for batch in batches:
            stream.write(batch.tobytes())
            yield batch
    write_checksums(_checksums_of(path), [path])


def _make_room(path: Path) -> None:
    """Delete all but the other encoders' latest indexes, and whatever a killed run left."""
    others = (file for file in path.parent.glob("*.faiss") if file != path)
    used_last = sorted(others, key=lambda file: -file.stat().st_mtime)[: _INDEXES_KEPT - 1]
    kept = {"building", *(file.stem for file in used_last)}
    for file in path.parent.iterdir():
        if file.name.partition(".")[0] not in kept:
            # Windows keeps the vectors that a server has mapped. A later build deletes them.
            with suppress(PermissionError):
                file.unlink(missing_ok=True)


def _checksums_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.crc")


def _is_intact(path: Path) -> bool:
    try:
        verify_checksums(_checksums_of(path), [path])
    except (OSError, ValueError):
        return False
    return True
