"""One vocabulary's names, ids and hierarchy, in a form that linking can use without a database."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.concepts import Concept
from core.linking.trigrams import TrigramIndex
from core.text.words import fold

FORMAT = 1
"""Raise it when `fold` or the arrays change: indexes are then built again from the database."""

_NAMES_PER_CONCEPT_WANTED = 6
_CACHED_SEARCHES = 30_000
_ARRAYS = ("text", "text_ends", "name_starts", "parents", "parent_starts")


@dataclass(frozen=True, slots=True)
class NameMatch:
    concept: str
    name: str
    score: float
    preferred: bool
    vocabulary: str
    near_names: int
    """How many of the concept's names are among the nearest."""


class NameIndex:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder
        self._ids: list[str] = json.loads((folder / "ids.json").read_bytes())
        self._alternates: dict[str, str] = json.loads((folder / "alternates.json").read_bytes())
        self._positions = {concept: position for position, concept in enumerate(self._ids)}
        # Plain views of the mapped files: indexing a memmap object is several times slower.
        self._text, self._text_ends, self._name_starts, self._parents, self._parent_starts = (
            np.asarray(np.load(folder / f"{each}.npy", mmap_mode="r")) for each in _ARRAYS
        )
        self._children = np.bincount(self._parents, minlength=len(self._ids))
        self._trigrams = TrigramIndex.load(folder, len(self._text_ends) - 1)
        self.search = lru_cache(_CACHED_SEARCHES)(self._search)

    @staticmethod
    def write(concepts: Sequence[Concept], folder: Path) -> None:
        named = [concept for concept in concepts if concept.name]
        positions = {concept.id: position for position, concept in enumerate(named)}
        alternates = {
            alt: concept.id
            for concept in reversed(named)
            for alt in concept.alt_ids
            if alt not in positions
        }
        names = [name for concept in named for name in (concept.name, *concept.synonyms)]
        encoded = [name.encode() for name in names]
        parents = [
            [
                positions[p]
                for each in concept.parents
                if (p := alternates.get(each, each)) in positions
            ]
            for concept in named
        ]
        arrays: tuple[NDArray[np.integer], ...] = (
            np.frombuffer(b"".join(encoded), dtype=np.uint8),
            _boundaries([len(name) for name in encoded]),
            _boundaries([1 + len(concept.synonyms) for concept in named]),
            np.array([parent for listed in parents for parent in listed], dtype=np.int32),
            _boundaries([len(listed) for listed in parents]),
        )
        for file, array in zip(_ARRAYS, arrays, strict=True):
            np.save(folder / f"{file}.npy", array)
        (folder / "ids.json").write_text(json.dumps(list(positions)))
        (folder / "alternates.json").write_text(json.dumps(alternates))
        TrigramIndex.build([fold(name) for name in names]).save(folder)

    def __contains__(self, concept: str) -> bool:
        return concept in self._positions

    def resolve(self, concept: str) -> str | None:
        return concept if concept in self._positions else self._alternates.get(concept)

    def _search(self, text: str, limit: int) -> list[NameMatch]:
        """The concepts with the nearest names, best first."""
        hits = self._trigrams.search(fold(text), limit * _NAMES_PER_CONCEPT_WANTED)
        owners = np.searchsorted(self._name_starts, [name for name, _ in hits], side="right") - 1
        by_concept: dict[int, list[tuple[int, float]]] = {}
        for owner, hit in zip(owners.tolist(), hits, strict=True):
            by_concept.setdefault(owner, []).append(hit)
        matches = []
        for owner, near in list(by_concept.items())[:limit]:
            score = near[0][1]
            tied = [name for name, other in near if other > score - 1e-5]
            names = [self._name(each) for each in tied]
            name = min(names, key=lambda each: (each != text, each.lower() != text.lower()))
            preferred = int(self._name_starts[owner]) in tied
            matches.append(
                NameMatch(self._ids[owner], name, score, preferred, self.name, len(near))
            )
        return matches

    def parents(self, concept: str) -> list[str]:
        position = self._positions[concept]
        start, end = self._parent_starts[position : position + 2]
        return [self._ids[parent] for parent in self._parents[start:end].tolist()]

    def all_names(self) -> list[str]:
        text, ends = self._text.tobytes(), self._text_ends.tolist()
        return [text[start:end].decode() for start, end in pairwise(ends)]

    def names_at(self, positions: Sequence[int]) -> list[tuple[str, str]]:
        """For positions in `all_names`: the concept, and the name."""
        owners = np.searchsorted(self._name_starts, positions, side="right") - 1
        return [
            (self._ids[o], self._name(p)) for o, p in zip(owners.tolist(), positions, strict=True)
        ]

    def names_of(self, concept: str) -> list[str]:
        position = self._positions[concept]
        return [self._name(each) for each in range(*self._name_starts[position : position + 2])]

    def name_count(self, concept: str) -> int:
        position = self._positions[concept]
        return int(self._name_starts[position + 1] - self._name_starts[position])

    def child_count(self, concept: str) -> int:
        return int(self._children[self._positions[concept]])

    def preferred_name(self, concept: str) -> str:
        return self._name(self._name_starts[self._positions[concept]])

    def _name(self, position: int) -> str:
        return (
            self._text[self._text_ends[position] : self._text_ends[position + 1]].tobytes().decode()
        )


def _boundaries(lengths: list[int]) -> NDArray[np.int64]:
    return np.fromiter(accumulate(lengths, initial=0), dtype=np.int64)
