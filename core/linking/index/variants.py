"""Finds names by their stems, and knows which words a vocabulary's synonyms swap for each other."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from core.linking.index.index_files import MappedArrays
from core.linking.index.name_keys import (
    Keys,
    any_order_key,
    equal_ranges,
    places,
    rows_with,
    word_key,
)
from core.text.stems import stems
from core.text.word_counts import word_counts

_MOST_NAMES_MINED = 1_000_000
_MOST_ALTERNATIVES = 8
"""Names of one concept that differ in one place more often than this are a list of codes."""
_FEWEST_CONCEPTS = 2
_LEAST_STRENGTH = 0.02
_SHORTEST_SWAPPED = 3
_LEFT_OUT = 0
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def stem_key(folded: str) -> int:
    return any_order_key(stems(folded))


@dataclass(frozen=True)
class Variants(MappedArrays):
    stem_keys: Keys
    """Each name's `stem_key`, in order of size."""
    stem_names: NDArray[np.int32]
    stems: Keys
    stem_counts: NDArray[np.int32]
    """For each stem, the names that have it and the names that end with it."""
    stem_optional: NDArray[np.float32]
    """Of the concepts with the stem in a name, the share that also have that name without it."""
    swap_from: Keys
    """A stem's key, in order of size."""
    swap_to: Keys
    swap_strengths: NDArray[np.float32]
    """Roughly, the share of the concepts with the rarer stem that have a name with the other."""

    @classmethod
    def of_batches(cls, batches: Iterable[Sequence[str]], owners: NDArray[np.int64]) -> "Variants":
        """Index folded names. `owners` has the concept of each of the first, which are exact."""
        name_keys, word_keys, names, swappable = [], [], [], []
        first, mined = 0, min(len(owners), _MOST_NAMES_MINED)
        counted: list[tuple[Keys, NDArray[np.int64]]] = []
        for batch in batches:
            words, counts = word_counts(map(str.split, batch))
            keys = np.fromiter(map(stem_key, words), np.uint64, len(words))
            used = keys[counts.indices]
            totals = np.append(np.uint64(0), np.cumsum(used * counts.data.astype(np.uint64)))
            name_keys.append(np.diff(totals[counts.indptr]))
            lasts = Counter(name.rpartition(" ")[2] for name in batch)
            having = np.bincount(counts.indices, minlength=len(words))
            counted.append((keys, np.column_stack([having, [lasts[word] for word in words]])))
            if first < mined:
                is_word = np.array([len(w) >= _SHORTEST_SWAPPED and w.isalpha() for w in words])
                word_keys.append(used)
                names.append(first + np.repeat(np.arange(len(batch)), np.diff(counts.indptr)))
                swappable.append(is_word[counts.indices] & (used != 0) & (names[-1] < mined))
            first += len(batch)

        def joined(arrays: Sequence[NDArray[np.generic]], kind: type[np.generic]) -> np.ndarray:
            return np.concatenate([np.zeros(0, kind), *arrays])

        of_names, kept = joined(name_keys, np.uint64), joined(swappable, np.bool_)
        word, name = joined(word_keys, np.uint64)[kept], joined(names, np.int64)[kept]
        distinct, back = np.unique(joined([k for k, _ in counted], np.uint64), return_inverse=True)
        frequencies = np.zeros((len(distinct), 2), dtype=np.int32)
        np.add.at(frequencies, back, np.vstack([frequencies[:0], *(n for _, n in counted)]))
        order = np.argsort(of_names, kind="stable").astype(np.int32)
        rest, concept = of_names[name] - word, owners[name].astype(np.uint64)
        wholes = of_names[:mined] + owners[:mined].astype(np.uint64) * _MIXER
        is_dropped = np.isin(rest + concept * _MIXER, wholes)
        optional = _optional_shares(distinct, word, concept, is_dropped)
        swaps = _mine_swaps(word, rest, concept)
        return cls(of_names[order], order, distinct, frequencies, optional, *swaps)

    def has(self, keys: Keys) -> NDArray[np.bool_]:
        return places(self.stem_keys, keys) >= 0

    def names(self, key: int) -> list[int]:
        """Return the positions of the names with this `stem_key`."""
        return self.stem_names.data[rows_with(self.stem_keys.data, key)].tolist()

    def count(self, stem: str) -> int:
        """Count the names that have this stem."""
        rows = rows_with(self.stems.data, word_key(stem))
        return self.stem_counts.item(rows.start, 0) if rows.stop else 0

    def counts(self, keys: Keys) -> NDArray[np.int32]:
        """Count the names that have each of these stems, and those that end with it."""
        found = places(self.stems, keys)
        counts = np.zeros((len(keys), 2), dtype=np.int32)
        counts[found >= 0] = self.stem_counts[found[found >= 0]]
        return counts

    def interchangeable(self, these: Set[str], those: Set[str]) -> float:
        """Say how readily synonyms drop each of these stems, or swap it for one of those.

        The least ready stem counts: "cell" is often left out, and "increased" never.
        """
        least = 1.0
        for choices in map(self._substitutes, these):
            readiness = choices[_LEFT_OUT]
            if len(choices) > 1:
                for key in choices.keys() & map(word_key, those):
                    readiness = max(readiness, choices[key])
            if not readiness:
                return 0.0
            least = min(least, readiness)
        return least

    @cached_property
    def _substitutes(self) -> Callable[[str], dict[int, float]]:
        @lru_cache(1 << 16)
        def substitutes(stem: str) -> dict[int, float]:
            key = word_key(stem)
            swaps, own = rows_with(self.swap_from.data, key), rows_with(self.stems.data, key)
            choices: dict[int, float] = dict(
                zip(self.swap_to.data[swaps], self.swap_strengths.data[swaps], strict=True)
            )
            choices[_LEFT_OUT] = self.stem_optional.item(own.start) if own.stop else 0.0
            return choices

        return substitutes

    def swaps(self, keys: Keys) -> tuple[NDArray[np.int64], Keys, NDArray[np.float32]]:
        """List each swap of these stems: which of them it replaces, with what, and how surely."""
        which, rows = equal_ranges(self.swap_from, keys)
        return which, self.swap_to[rows], self.swap_strengths[rows]


FILES = Variants.files()


def _optional_shares(
    ordered: Keys, word: Keys, concept: Keys, is_dropped: NDArray[np.bool_]
) -> NDArray[np.float32]:
    def concepts_with(rows: NDArray[np.bool_] | slice) -> NDArray[np.int64]:
        _, once = np.unique(word[rows] + concept[rows] * _MIXER, return_index=True)
        return np.bincount(ordered.searchsorted(word[rows][once]), minlength=len(ordered))

    return (concepts_with(is_dropped) / (concepts_with(slice(None)) + 2)).astype(np.float32)


def _mine_swaps(word: Keys, rest: Keys, concept: Keys) -> tuple[Keys, Keys, NDArray[np.float32]]:
    """Pair the words that stand in one place of two names of a concept, which are otherwise alike.

    Each row is a word of a name, the key of the name's other words, and the name's concept.
    """
    stem_list, word_ids = np.unique(word, return_inverse=True)
    size = max(len(stem_list), 1)
    concepts_with = np.bincount(np.unique(concept.astype(np.int64) * size + word_ids) % size)
    slots = rest + concept * _MIXER
    _, distinct = np.unique(slots + word * _MIXER * _MIXER, return_index=True)
    rows = distinct[rest[distinct] != 0]
    rows = rows[np.argsort(slots[rows], kind="stable")]
    _, sizes = np.unique(slots[rows], return_counts=True)
    rows = rows[np.repeat((sizes > 1) & (sizes <= _MOST_ALTERNATIVES), sizes)]
    left, right = (rows[side] for side in equal_ranges(slots[rows], slots[rows]))
    pairs = (word_ids[left] * size + word_ids[right])[left != right]
    _, once = np.unique(pairs.astype(np.uint64) + concept[left[left != right]] * _MIXER, True)
    pairs, counts = np.unique(pairs[once], return_counts=True)
    source, target = np.divmod(pairs, size)
    strengths = counts / (np.minimum(concepts_with[source], concepts_with[target]) + 2)
    kept = (counts >= _FEWEST_CONCEPTS) & (strengths >= _LEAST_STRENGTH)
    return stem_list[source[kept]], stem_list[target[kept]], strengths[kept].astype(np.float32)
