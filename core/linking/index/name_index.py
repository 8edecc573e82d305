"""One vocabulary's names, ids and hierarchy, in a form that linking can use without a database."""

import threading
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from core.linking.index import id_table, short_forms, trigrams, variants
from core.linking.index.id_table import MOST_IDS_IN_MEMORY, IdTable
from core.linking.index.index_files import map_array, verify_checksums, write_checksums
from core.linking.index.name_arrays import ARRAYS, SCOPES, write_name_arrays
from core.linking.index.name_keys import places, rows_with
from core.linking.index.short_forms import Definitions, ShortFormIndex
from core.linking.index.trigrams import TrigramIndex
from core.linking.index.variants import Variants
from core.text.stems import stems
from core.text.words import fold
from core.vocabulary.concepts import Concept, Scope

FORMAT = 5
"""Raise it when `fold` or the arrays change: indexes are then built again from the database."""

FILES = (
    *(f"{name}.npy" for name in ARRAYS),
    *(file for part in (id_table, trigrams, variants, short_forms) for file in part.FILES),
)
_CHECKSUMS = "checksums.txt"
_NAMES_PER_CONCEPT_WANTED = 6
_CACHED_SEARCHES = 30_000
_CACHED_CONCEPTS = 30_000
_CACHED_RETRIEVERS = 3
_MOST_IN_A_MEMO = 15_000
_FEWEST_FOR_NUMPY = 10
_LOOSE_WEIGHT = 0.95
"""A related, broad or narrow synonym counts for this much of an exact one in a search."""
_MOST_ANCESTORS = 200
"""Real concepts have far fewer. In a long chain, all of them would take quadratic memory."""
_MOST_CHILDREN_READ = 20
_CONCEPTS_SAMPLED = 3000
_FEWEST_SAMPLED = 300
"""In a short list, even the root was chosen on purpose."""
_COMMON_SHARE = 0.04
_FEWEST_OF_A_COMMON_WORD = 500


@dataclass(frozen=True, slots=True)
class NameMatch:
    concept: str
    name: str
    score: float
    vocabulary: str


class Name(NamedTuple):
    concept: str
    text: str
    folded: str
    scope: Scope


@dataclass
class ConceptEntry:
    """A concept, as the index holds it."""

    names: Sequence[str]
    """The preferred one is first."""
    folded: Sequence[str]
    positions: slice
    """Where its names stand among all of the index's names."""
    parents: tuple[str, ...]
    children: int

    @cached_property
    def stems(self) -> list[frozenset[str]]:
        """List each name's stems."""
        return [frozenset(stems(folded)) for folded in self.folded]

    @cached_property
    def all_stems(self) -> frozenset[str]:
        return frozenset(stems(" ".join(self.folded)))


class NameIndex:
    def __init__(
        self, name: str, folder: Path, most_ids_in_memory: int = MOST_IDS_IN_MEMORY
    ) -> None:
        """Open the index. Raise an OSError or a ValueError if a file is missing or damaged."""
        self.verify(folder)
        self.name = name
        self.folder = folder
        self._ids = IdTable(folder, most_ids_in_memory)
        arrays = [map_array(folder / f"{array}.npy") for array in ARRAYS]
        self._text, self._text_ends, self._name_starts = arrays[:3]
        self._parents, self._parent_starts, self._children = arrays[3:6]
        self._keys, self._key_names, self._words, self._word_counts = arrays[6:10]
        self._loose_owners, self._loose_scopes = arrays[10:]
        self.name_count = int(self._name_starts[-1])
        """The exact names. Related, broad and narrow synonyms have the positions after them."""
        # Views give single numbers several times faster than arrays do.
        self._read, self._ends = self._text.data, self._text_ends.data
        self._starts, self._ordered_keys = self._name_starts.data, self._keys.data
        self._above, self._above_starts = self._parents.data, self._parent_starts.data
        self._trigrams = TrigramIndex.load(folder, len(self._text_ends) - 1)
        self.variants = Variants.load(folder)
        self.short_forms = ShortFormIndex.load(folder)
        self.search = lru_cache(_CACHED_SEARCHES)(self._search)
        self.entry = lru_cache(_CACHED_CONCEPTS)(self._entry)
        self.ancestors = lru_cache(_CACHED_CONCEPTS)(self._ancestors)
        self._some_children = lru_cache(_CACHED_CONCEPTS)(self._find_children)
        self._memos: dict[Hashable, dict[Any, Any]] = {}
        self.retrievers: LRUCache[str, Any] = LRUCache(_CACHED_RETRIEVERS)
        """What `open_retriever` opened, by encoder fingerprint. They go when this index does."""
        self.retrievers_lock = threading.Lock()

    def memo(self, purpose: Hashable) -> dict[Any, Any]:
        """Return a dict for results that rest on this index, and that batches compute together.

        A full one is replaced and never emptied, so another thread keeps what it has put there.
        """
        if len(self._memos.get(purpose, ())) > _MOST_IN_A_MEMO:
            self._memos[purpose] = {}
        return self._memos.setdefault(purpose, {})

    @staticmethod
    def write(concepts: Iterable[Concept], folder: Path) -> None:
        definitions = Definitions()
        write_name_arrays(definitions.collect(concepts), folder)
        text, ends, starts = (map_array(folder / f"{name}.npy") for name in ARRAYS[:3])
        folded = partial(_batches, text, ends, trigrams.BATCH, True)
        TrigramIndex.of_batches(folded).save(folder)
        owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        Variants.of_batches(folded(), owners).save(folder)
        exact = partial(_batches, text, ends[: starts[-1] + 1], trigrams.BATCH)
        keys, key_names = (map_array(folder / f"{name}.npy") for name in ("keys", "key_names"))
        ShortFormIndex.build(exact, definitions, starts, keys, key_names).save(folder)
        write_checksums(folder / _CHECKSUMS, (folder / file for file in FILES))

    @staticmethod
    def verify(folder: Path) -> None:
        verify_checksums(folder / _CHECKSUMS, (folder / file for file in FILES))

    def __contains__(self, concept: str) -> bool:
        return self._ids.position(concept) is not None

    def resolve(self, concept: str) -> str | None:
        return self._ids.resolve(concept)

    def _search(self, text: str, limit: int, roughly: bool = False) -> list[NameMatch]:
        """Return the concepts with near exact names, best first. For speed, skip weak matches."""
        hits = self._trigrams.search(fold(text), limit * _NAMES_PER_CONCEPT_WANTED, roughly=roughly)
        return self._matches(text, [hit for hit in hits if hit[0] < self.name_count], limit)

    def nearest(self, text: str, limit: int) -> list[NameMatch]:
        """Return the concepts with the nearest names of any scope, however far those are."""
        names = limit * _NAMES_PER_CONCEPT_WANTED
        while True:
            names *= 4
            hits = self._trigrams.search(fold(text), names, also_weak=True)
            hits = [(at, s if at < self.name_count else s * _LOOSE_WEIGHT) for at, s in hits]
            hits.sort(key=lambda hit: -hit[1])
            if len(matches := self._matches(text, hits, limit)) == limit or len(hits) < names:
                return matches

    def _matches(self, text: str, hits: list[tuple[int, float]], limit: int) -> list[NameMatch]:
        owners = self._owners([name for name, _ in hits])
        by_concept: dict[int, list[tuple[int, float]]] = {}
        for owner, hit in zip(owners.tolist(), hits, strict=True):
            by_concept.setdefault(owner, []).append(hit)
        matches = []
        for owner, near in list(by_concept.items())[:limit]:
            score = near[0][1]
            tied = [name for name, other in near if other > score - 1e-5]
            names = [self._name(position) for position in tied]
            name = min(names, key=lambda tie: (tie != text, tie.lower() != text.lower()))
            matches.append(NameMatch(self._ids.id_at(owner), name, score, self.name))
        return matches

    def with_keys(self, keys: Collection[int]) -> list[tuple[str, str]]:
        """Return the concept and the name, for each name that has one of these `name_keys`."""
        return self.names_at(positions) if (positions := self.keyed(keys)) else []

    def keyed(self, keys: Collection[int]) -> list[int]:
        """Return the positions of the names that have one of these `name_keys`."""
        positions: set[int] = set()
        for key in keys:
            if (rows := rows_with(self._ordered_keys, key)).stop:
                positions.update(self._key_names.data[rows])
        return sorted(positions)

    def has_keys(self, keys: NDArray[np.uint64]) -> NDArray[np.bool_]:
        return places(self._keys, keys) >= 0

    def with_stems(self, key: int) -> list[Name]:
        """Return the names of any scope that have this `stem_key`."""
        return self.described(self.variants.names(key))

    def described(self, positions: Sequence[int]) -> list[Name]:
        names = []
        for concept, at in zip(self.concepts_at(positions), positions, strict=True):
            loose = at - self.name_count
            scope = Scope.EXACT if loose < 0 else SCOPES[self._loose_scopes[loose]]
            text, folded = self._fields(at, at + 1)
            names.append(Name(concept, text, folded, scope))
        return names

    def word_counts(self, keys: NDArray[np.uint64]) -> NDArray[np.int32]:
        """Count how often the names have each of these `word_key`s."""
        found = places(self._words, keys)
        counts = np.zeros(len(keys), dtype=np.int32)
        counts[found >= 0] = self._word_counts[found[found >= 0]]
        return counts

    def is_common_word(self, key: int) -> bool:
        rows = rows_with(self._words.data, key)
        count = self._word_counts.item(rows.start) if rows.stop else 0
        return count > max(_COMMON_SHARE * len(self._text_ends), _FEWEST_OF_A_COMMON_WORD)

    def rarity(self, words: Sequence[str]) -> NDArray[np.float64]:
        """Score how unlike the names each folded word's spelling is."""
        return self._trigrams.mean_idf(words)

    def _entry(self, concept: str) -> ConceptEntry:
        position = self._ids.position(concept)
        if position is None:
            raise KeyError(concept)
        first, last = self._starts[position : position + 2]
        fields = self._fields(first, last)
        return ConceptEntry(
            fields[::2],
            fields[1::2],
            slice(first, last),
            tuple(map(self._ids.id_at, self._parents_at(position))),
            self._children.item(position),
        )

    def _parents_at(self, position: int) -> Sequence[int]:
        return self._above[self._above_starts[position] : self._above_starts[position + 1]]

    def is_described_by(self, concept: str, stem: str) -> bool:
        """Say whether a stem is in the concept's definition or names, or in a child's names."""
        entry = self.entry(concept)
        return self.short_forms.is_in_definition(stem, entry.positions.start) or any(
            stem in below.all_stems
            for below in (entry, *map(self.entry, self._some_children(concept)))
        )

    def _find_children(self, concept: str) -> list[str]:
        if not self.entry(concept).children:
            return []
        rows = np.flatnonzero(self._parents == self._ids.position(concept))[:_MOST_CHILDREN_READ]
        children = self._parent_starts.searchsorted(rows, "right") - 1
        return list(map(self._ids.id_at, children.tolist()))

    def concepts_at(self, positions: Sequence[int]) -> list[str]:
        """Return the concepts of the names at these positions."""
        if len(positions) < _FEWEST_FOR_NUMPY:
            return [self._ids.id_at(self._owner(position)) for position in positions]
        return list(map(self._ids.id_at, self._owners(positions).tolist()))

    def _owner(self, position: int) -> int:
        if position >= self.name_count:
            return int(self._loose_owners[position - self.name_count])
        return bisect_right(self._starts, position) - 1

    def _owners(self, positions: Sequence[int]) -> NDArray[np.int64]:
        at = np.array(positions, dtype=np.int64)
        owners, is_loose = self._name_starts.searchsorted(at, "right") - 1, at >= self.name_count
        owners[is_loose] = self._loose_owners[at[is_loose] - self.name_count]
        return np.asarray(owners)

    def _ancestors(self, concept: str) -> dict[str, int]:
        """Return the concept and those above it, each with the fewest steps that lead there."""
        position = self._ids.position(concept)
        if position is None:
            raise KeyError(concept)
        steps, reached = {position: 0}, [position]
        for below in reached:
            for parent in self._parents_at(below):
                if parent not in steps and len(steps) < _MOST_ANCESTORS:
                    steps[parent] = steps[below] + 1
                    reached.append(parent)
        return dict(zip(map(self._ids.id_at, steps), steps.values(), strict=True))

    def breadth(self, concept: str) -> float:
        """Estimate the share of the vocabulary that lies below a concept."""
        return self._breadths.get(concept, 0.0)

    @cached_property
    def _breadths(self) -> dict[str, float]:
        count = self._ids.concept_count
        sample = list(map(self._ids.id_at, range(0, count, count // _CONCEPTS_SAMPLED + 1)))
        below = Counter(above for drawn in sample for above in list(self.ancestors(drawn))[1:])
        return {
            concept: number / max(len(sample), _FEWEST_SAMPLED) for concept, number in below.items()
        }

    def concepts(self, wanted: Callable[[str], bool]) -> Iterator[Concept]:
        """Yield the wanted concepts, with their exact names and their parents."""
        for concept in filter(wanted, map(self._ids.id_at, range(self._ids.concept_count))):
            entry = self._entry(concept)
            name, *synonyms = entry.names
            yield Concept(concept, concept, name, tuple(synonyms), parents=entry.parents)

    def name_batches(self, size: int, *, folded: bool = False) -> Iterator[list[str]]:
        """Yield the exact names in batches, so that a vocabulary of any size fits in memory."""
        return _batches(self._text, self._text_ends[: self.name_count + 1], size, folded)

    def every_name(self, step: int) -> list[str]:
        """Return every `step`th name."""
        return list(map(self._name, range(0, self.name_count, step)))

    def names_at(self, positions: Sequence[int]) -> list[tuple[str, str]]:
        """Return the concept and the name at each position."""
        return list(zip(self.concepts_at(positions), map(self._name, positions), strict=True))

    def _name(self, position: int) -> str:
        return self._fields(position, position + 1)[0]

    def _fields(self, first: int, last: int) -> list[str]:
        return _fields(self._read, self._ends, first, last)


def _fields(text: memoryview, ends: memoryview, first: int, last: int) -> list[str]:
    """Return a name, its folded form, the next name, and so on, for that range of positions."""
    return str(text[ends[first] : ends[last]], "utf-8").split("\t")[:-1]


def _batches(
    text: NDArray[np.uint8], ends: NDArray[np.int64], size: int, folded: bool
) -> Iterator[list[str]]:
    count = len(ends) - 1
    for first in range(0, count, size):
        yield _fields(text.data, ends.data, first, min(first + size, count))[folded::2]
