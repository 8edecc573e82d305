"""One vocabulary's names, ids and hierarchy, in a form that linking can use without a database."""

import json
from array import array
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.concepts import Concept
from core.linking.name_keys import name_keys, word_key
from core.linking.trigrams import TrigramIndex
from core.text.words import fold

FORMAT = 2
"""Raise it when `fold` or the arrays change: indexes are then built again from the database."""

_NAMES_PER_CONCEPT_WANTED = 6
_CACHED_SEARCHES = 30_000
_ARRAYS = (
    "text",
    "text_ends",
    "name_starts",
    "parents",
    "parent_starts",
    "keys",
    "key_names",
    "words",
    "word_counts",
)
_CACHED_CONCEPTS = 30_000
_COMMON_SHARE = 0.04
_FEWEST_OF_A_COMMON_WORD = 500


@dataclass(frozen=True, slots=True)
class NameMatch:
    concept: str
    name: str
    score: float
    vocabulary: str


@dataclass(frozen=True, slots=True)
class Entry:
    """A concept, as the index holds it."""

    names: Sequence[str]
    """The preferred one is first."""
    folded: Sequence[str]
    positions: slice
    """Of its names, in `all_names`."""
    parents: tuple[str, ...]
    children: int


class NameIndex:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder
        self._ids: list[str] = json.loads((folder / "ids.json").read_bytes())
        self._alternates: dict[str, str] = json.loads((folder / "alternates.json").read_bytes())
        self._positions = {concept: position for position, concept in enumerate(self._ids)}
        # Plain views of the mapped files: indexing a memmap object is several times slower.
        arrays = [np.asarray(np.load(folder / f"{each}.npy", mmap_mode="r")) for each in _ARRAYS]
        self._text, self._text_ends, self._name_starts = arrays[:3]
        self._parents, self._parent_starts, self._keys, self._key_names = arrays[3:7]
        self._words, self._word_counts = arrays[7:]
        self._children = np.bincount(self._parents, minlength=len(self._ids))
        self._trigrams = TrigramIndex.load(folder, len(self._text_ends) - 1)
        self.search = lru_cache(_CACHED_SEARCHES)(self._search)
        self.entry = lru_cache(_CACHED_CONCEPTS)(self._entry)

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
        folded = [fold(name) for name in names]
        encoded = [
            f"{_blanked(name)}\t{_blanked(own)}\t".encode()
            for name, own in zip(names, folded, strict=True)
        ]
        parents = [
            [
                positions[p]
                for each in concept.parents
                if (p := alternates.get(each, each)) in positions
            ]
            for concept in named
        ]
        keys, key_names = array("Q"), array("i")
        for position, each in enumerate(folded):
            for key in name_keys(each):
                keys.append(key)
                key_names.append(position)
        order = np.argsort(keys, kind="stable")
        counts = Counter(word for each in folded for word in each.split())
        words = sorted((word_key(word), count) for word, count in counts.items())
        arrays: tuple[NDArray[np.integer], ...] = (
            np.frombuffer(b"".join(encoded), dtype=np.uint8),
            _boundaries([len(name) for name in encoded]),
            _boundaries([1 + len(concept.synonyms) for concept in named]),
            np.array([parent for listed in parents for parent in listed], dtype=np.int32),
            _boundaries([len(listed) for listed in parents]),
            np.array(keys)[order],
            np.array(key_names)[order],
            np.array([key for key, _ in words], dtype=np.uint64),
            np.array([count for _, count in words], dtype=np.int32),
        )
        for file, content in zip(_ARRAYS, arrays, strict=True):
            np.save(folder / f"{file}.npy", content)
        (folder / "ids.json").write_text(json.dumps(list(positions)))
        (folder / "alternates.json").write_text(json.dumps(alternates))
        TrigramIndex.build(folded).save(folder)

    def __contains__(self, concept: str) -> bool:
        return concept in self._positions

    def resolve(self, concept: str) -> str | None:
        return concept if concept in self._positions else self._alternates.get(concept)

    def _search(self, text: str, limit: int, roughly: bool = False) -> list[NameMatch]:
        """The concepts with the nearest names, best first."""
        hits = self._trigrams.search(fold(text), limit * _NAMES_PER_CONCEPT_WANTED, roughly=roughly)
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
            matches.append(NameMatch(self._ids[owner], name, score, self.name))
        return matches

    def with_keys(self, keys: Collection[int]) -> list[tuple[str, str]]:
        """The concept and the name, for each name that has one of these `name_keys`."""
        wanted = np.fromiter(keys, dtype=np.uint64)
        starts, ends = self._keys.searchsorted(wanted), self._keys.searchsorted(wanted, "right")
        found = {
            position
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
            if end > start
            for position in self._key_names[start:end].tolist()
        }
        return self.names_at(sorted(found)) if found else []

    def has_keys(self, keys: NDArray[np.uint64]) -> NDArray[np.bool_]:
        return _places(self._keys, keys) >= 0

    def word_counts(self, keys: NDArray[np.uint64]) -> NDArray[np.int32]:
        """How often the names have each of these `word_key`s."""
        return np.append(self._word_counts, np.int32(0))[_places(self._words, keys)]

    def is_common_word(self, key: int) -> bool:
        (count,) = self.word_counts(np.array([key], dtype=np.uint64))
        return bool(count > max(_COMMON_SHARE * len(self._text_ends), _FEWEST_OF_A_COMMON_WORD))

    def rarity(self, words: Sequence[str]) -> NDArray[np.float64]:
        """For each folded word, how unlike the names its spelling is."""
        return self._trigrams.mean_idf(words)

    def _entry(self, concept: str) -> Entry:
        position = self._positions[concept]
        first, last = self._name_starts[position : position + 2].tolist()
        fields = self._fields(first, last)
        start, end = self._parent_starts[position : position + 2].tolist()
        return Entry(
            fields[::2],
            fields[1::2],
            slice(first, last),
            tuple(self._ids[parent] for parent in self._parents[start:end].tolist()),
            int(self._children[position]),
        )

    def concepts_at(self, positions: Sequence[int]) -> list[str]:
        """For positions in `all_names`."""
        owners = self._name_starts.searchsorted(positions, side="right") - 1
        return [self._ids[each] for each in owners.tolist()]

    def all_names(self) -> list[str]:
        return self._fields(0, len(self._text_ends) - 1)[::2]

    def names_at(self, positions: Sequence[int]) -> list[tuple[str, str]]:
        """For positions in `all_names`: the concept, and the name."""
        return list(zip(self.concepts_at(positions), map(self._name, positions), strict=True))

    def _name(self, position: int) -> str:
        return self._fields(position, position + 1)[0]

    def _fields(self, first: int, last: int) -> list[str]:
        """For those positions: a name, its folded form, the next name, and so on."""
        text = self._text[self._text_ends[first] : self._text_ends[last]].tobytes().decode()
        return text.split("\t")[:-1]


def _places(ordered: NDArray[np.uint64], keys: NDArray[np.uint64]) -> NDArray[np.intp]:
    """-1 for a key that isn't there."""
    if not len(ordered):
        return np.full(len(keys), -1)
    places = ordered.searchsorted(keys)
    return np.where(ordered.take(places, mode="clip") == keys, places, -1)


def _blanked(text: str) -> str:
    return text.replace("\t", " ")


def _boundaries(lengths: list[int]) -> NDArray[np.int64]:
    return np.fromiter(accumulate(lengths, initial=0), dtype=np.int64)
