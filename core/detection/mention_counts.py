"""In how many documents some words were marked as a mention, and in how many they were not."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.linking.index.name_keys import Keys


@dataclass(frozen=True, eq=False)
class MentionCounts:
    counts: dict[int, tuple[int, int]] = field(default_factory=dict)
    """For each form key, the documents that marked it and those that passed over it."""
    by_document: Sequence[tuple[set[int], set[int]]] = ()
    """While training, the keys that each document added. `count` leaves them out for it."""

    @classmethod
    def of(cls, documents: Sequence[tuple[set[int], set[int]]]) -> "MentionCounts":
        marked = Counter(key for keys, _ in documents for key in keys)
        passed = Counter(key for _, keys in documents for key in keys)
        return cls({key: (marked[key], passed[key]) for key in marked | passed}, documents)

    @cached_property
    def marked_keys(self) -> Keys:
        """List the keys that were marked, in order of size."""
        return np.array(sorted(key for key, counts in self.counts.items() if counts[0]), np.uint64)

    def count(self, key: int, document: int) -> tuple[int, int]:
        marked, passed = self.counts.get(key, (0, 0))
        if not self.by_document:
            return marked, passed
        marked_here, passed_here = self.by_document[document]
        return marked - (key in marked_here), passed - (key in passed_here)

    def on_top_of(self, base: "MentionCounts") -> "MentionCounts":
        """Add the counts of other documents."""
        summed = dict(base.counts)
        for key, (marked, passed) in self.counts.items():
            before = summed.get(key, (0, 0))
            summed[key] = before[0] + marked, before[1] + passed
        return MentionCounts(summed, self.by_document)

    def as_table(self) -> NDArray[np.uint64]:
        rows = [(key, *counts) for key, counts in self.counts.items()]
        return np.array(rows, dtype=np.uint64).reshape(-1, 3)

    @classmethod
    def from_table(cls, table: NDArray[np.uint64]) -> "MentionCounts":
        return cls({key: (marked, passed) for key, marked, passed in table.tolist()})
