"""How a string's stems fit a concept's names."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from core.linking.candidate_index import IndexedConcept
from core.linking.index.name_index import Name, NameIndex
from core.linking.index.name_keys import any_order_key, word_key
from core.text.english import commonness
from core.text.stems import head_stem, stems
from core.text.words import tokens

_MOST_NAMES = 12


class StemFeatures(NamedTuple):
    stems_missing: float
    stems_added: float
    missing_interchangeable: float
    added_interchangeable: float
    same_head: float
    preferred_letters: float = 0
    names_alike: float = 0
    """The share of the concept's names that have all of the string's stems."""
    breadth: float = 0
    preferred_words: float = 0
    preferred_commonness: float = 0
    covered: float = 0
    """The share of the string's stems that any of the concept's names has."""
    head_covered: float = 0
    owned: float = 0
    """Of the names with the string's rarest known stem, the share that are this concept's."""


class StringStems:
    def __init__(self, text: str, folded: str, indexes: Sequence[NameIndex]) -> None:
        self._head = head_stem(text)
        self._folded, self._indexes, self._stems = folded, indexes, stems(folded)
        self._distinct = frozenset(self._stems)
        counts = [(sum([i.variants.count(stem) for i in indexes]), stem) for stem in self._stems]
        self._names_with_rarest, self._rarest = min((c for c in counts if c[0]), default=(0, ""))
        self._is_all_known = all(count for count, _ in counts)

    def variants(self, *, swapping: bool) -> Iterator[tuple[float, Name]]:
        """Yield the names with these stems, or those after a word swap, with its strength."""
        key = any_order_key(self._stems)
        for index in self._indexes if key else ():
            strengths = {key: 1.0}
            if swapping:
                own = np.array(list(map(word_key, self._stems)), dtype=np.uint64)
                which, replacements, shares = index.variants.swaps(own)
                keys = np.uint64(key) - own[which] + replacements
                found = index.variants.has(keys)
                strengths |= zip(keys[found].tolist(), shares[found].tolist(), strict=True)
            for wanted, strength in strengths.items():
                yield from ((strength, name) for name in index.with_stems(wanted)[:_MOST_NAMES])

    def is_in_a_name(self, indexed: IndexedConcept) -> bool:
        wanted, entry = self._distinct, indexed.entry
        # Stemming changes at most a word's last two letters, so most names needn't be stemmed.
        if not self._is_all_known or self._rarest[:-2] not in " ".join(entry.folded):
            return False
        return wanted <= entry.all_stems and any(map(wanted.issubset, entry.stems))

    def features(
        self, name: str, folded_name: str, concept: str, indexed: IndexedConcept | None
    ) -> StemFeatures:
        of_string, of_name = self._distinct, _stem_set(folded_name)
        missing, added = of_string - of_name, of_name - of_string
        if indexed is None:
            return StemFeatures(len(missing), len(added), 0, 0, 0)
        entry = indexed.entry
        of_names = entry.all_stems
        return StemFeatures(
            len(missing),
            len(added),
            indexed.index.variants.interchangeable(missing, added),
            indexed.index.variants.interchangeable(added, missing),
            self._head == head_stem(name),
            fuzz.token_sort_ratio(self._folded, entry.folded[0]) / 100,
            sum(map(of_string.issubset, entry.stems)) / len(entry.names)
            if of_string <= of_names
            else 0,
            indexed.index.breadth(concept),
            len(entry.folded[0].split()),
            _rarest_word(entry.names[0]),
            len(of_string & of_names) / max(len(of_string), 1),
            not of_names.isdisjoint(self._stems[-1:]),
            sum([self._rarest in name for name in entry.stems]) / (self._names_with_rarest + 0.5)
            if self._rarest in of_names
            else 0,
        )


@lru_cache(1 << 16)
def _stem_set(folded: str) -> frozenset[str]:
    return frozenset(stems(folded))


@lru_cache(1 << 16)
def _rarest_word(name: str) -> float:
    return min(map(commonness, tokens(name)), default=0)
