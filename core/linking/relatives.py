"""A document's other mentions, indexed so that a query needn't look at every one of them."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from core.linking.candidates import Query
from core.linking.lookup import Lookup
from core.vocabulary.identifiers import Link

MOST_RANKED = 4
_FEWEST_INDEXED = 16


class Relative(NamedTuple):
    """Another mention of the same document, with its best link before ranking."""

    query: Query
    link: Link
    sureness: float
    folded: str
    words: Set[str]
    parents: Sequence[str]
    position: int


class RelativeGroup:
    """Relatives that share a link, a parent concept, or only the document."""

    def __init__(self) -> None:
        self._members: list[Relative] = []
        self._occurrences = 0
        self._of_string: dict[str, int] = {}

    def add(self, relative: Relative) -> None:
        self._members.append(relative)
        count = len(relative.query.mentions)
        self._occurrences += count
        self._of_string[relative.folded] = self._of_string.get(relative.folded, 0) + count

    def occurrences(self, lookup: Lookup) -> int:
        """Count the mentions of other strings."""
        return self._occurrences - self._of_string.get(lookup.folded, 0)

    def closest(self, lookup: Lookup, limit: int) -> list[tuple[float, Relative]]:
        """Rank the other strings by their sureness plus the share of the words they have too."""
        words, count = lookup.distinct_words, len(lookup.distinct_words) or 1
        if len(self._members) < _FEWEST_INDEXED:
            every = [
                (-(share := len(words & other.words) / count) - other.sureness, at, share, other)
                for at, other in enumerate(self._members)
                if other.folded != lookup.folded
            ]
            return [ranked[2:] for ranked in sorted(every)[:limit]]
        lists = sorted((self._having[word] for word in words if word in self._having), key=len)
        best: list[tuple[float, int, float, Relative]] = []
        seen: set[int] = set()
        for passed, relatives in enumerate((*lists, self._surest_first)):
            # Relatives with one of the rarer words have been seen, so the rest share fewer words.
            most_overlap = (len(lists) - passed) / count
            for relative in relatives:
                at_best = -most_overlap - relative.sureness, relative.position
                if len(best) == limit and best[-1][:2] < at_best:
                    break
                if relative.position not in seen and relative.folded != lookup.folded:
                    seen.add(relative.position)
                    overlap = len(words & relative.words) / count
                    insort(
                        best, (-overlap - relative.sureness, relative.position, overlap, relative)
                    )
                    del best[limit:]
        return [(overlap, relative) for _, _, overlap, relative in best]

    @cached_property
    def _surest_first(self) -> list[Relative]:
        """Sort by sureness, keeping only as many short forms of one string as can be ranked."""
        met: Counter[str] = Counter()
        kept = []
        for relative in sorted(self._members, key=lambda member: -member.sureness):
            met[relative.folded] += 1
            if met[relative.folded] <= MOST_RANKED:
                kept.append(relative)
        return kept

    @cached_property
    def _having(self) -> dict[str, list[Relative]]:
        having = defaultdict(list)
        for relative in self._surest_first:
            for word in relative.words:
                having[word].append(relative)
        return dict(having)


class RelativeIndex:
    def __init__(self, relatives: Iterable[Relative]) -> None:
        self.all = RelativeGroup()
        self.with_link: dict[Link, RelativeGroup] = defaultdict(RelativeGroup)
        self.with_parent: dict[str, RelativeGroup] = defaultdict(RelativeGroup)
        self.links_from: dict[str, set[Link]] = defaultdict(set)
        """The relatives' links, by their first concept."""
        for relative in relatives:
            self.all.add(relative)
            self.with_link[relative.link].add(relative)
            self.links_from[relative.link[0]].add(relative.link)
            for parent in relative.parents:
                self.with_parent[parent].add(relative)
