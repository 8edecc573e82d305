"""A corpus's mentions as columns of numbers, which a query filters in milliseconds."""

import json
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from core.corpus.attributes import read_attributes
from core.corpus.offsets import Span
from core.curation.stored_mention import StoredMention
from core.search.query import NO_CONCEPT, Facets, HitStatus, Query

T = TypeVar("T", bound=Hashable)
Numbers = NDArray[np.int64]
Mask = NDArray[np.bool_]

STATUSES = list(HitStatus)
_LINKED = HitStatus.REVIEWED, HitStatus.BULK, HitStatus.IMPORTED
ROW = np.dtype(
    [(name, np.int64) for name in ("id", "document", "start", "end")]
    + [(name, np.int32) for name in ("facets", "link", "infons")]
)
NO_LINK, NO_INFONS = "[]", "{}"


class Codes(Generic[T]):
    """Numbers the distinct values of a column."""

    def __init__(self) -> None:
        self.by_value: dict[T, int] = {}

    def __getitem__(self, value: T) -> int:
        return self.by_value.setdefault(value, len(self.by_value))

    def of(self, values: Sequence[T]) -> Numbers:
        known = self.by_value
        for value in dict.fromkeys(values):
            known.setdefault(value, len(known))
        return np.fromiter(map(known.__getitem__, values), np.int64, len(values))


class MentionTable:
    """One viewer's mentions in the order of their ids, with those that don't exist for them."""

    def __init__(self, unaided: Collection[int]) -> None:
        self.unaided = unaided
        self.rows = np.zeros(0, ROW)
        self.facets = Codes[Facets | None]()
        self.links, self.infons = Codes[str](), Codes[str]()
        """Both as JSON, since parsing each would take longer than a search."""
        self.discontinuous: dict[int, tuple[Span, ...]] = {}
        self._concepts: list[list[str]] = []

    def facets_code(self, mention: StoredMention) -> int:
        return self.facets[Facets.of(mention, aided=mention.document not in self.unaided)]

    def link_code(self, mention: StoredMention) -> int:
        label = mention.as_shown(aided=mention.document not in self.unaided).label
        return self.links[json.dumps(label.ids)]

    def update(self, changed: Iterable[StoredMention]) -> None:
        new = np.array([self._row(m) for m in sorted(changed, key=lambda m: m.id)], ROW)
        at = np.searchsorted(self.rows["id"], new["id"])
        is_known = at < len(self.rows)
        is_known[is_known] = self.rows["id"][at[is_known]] == new["id"][is_known]
        self.rows[at[is_known]] = new[is_known]
        if not is_known.all():
            self.rows = np.insert(self.rows, at[~is_known], new[~is_known])

    def statuses(self) -> Numbers:
        """Give each row's position in `STATUSES`, or -1 if it doesn't exist."""
        codes = [STATUSES.index(facets.status) if facets else -1 for facets in self.facets.by_value]
        return np.array(codes, np.int64).take(self.rows["facets"])

    def matching(self, query: Query, concepts: Collection[str]) -> Mask:
        """Mark the rows that meet the query, but for its words. `concepts` are its ids."""
        passing = [bool(facets and _passes(facets, query)) for facets in self.facets.by_value]
        mask: Mask = np.array(passing, bool)[self.rows["facets"]]
        if query.concept == NO_CONCEPT:
            mask &= np.array([not ids for ids in self.concepts()], bool)[self.rows["link"]]
            mask &= np.isin(self.statuses(), [STATUSES.index(status) for status in _LINKED])
        elif query.concept:
            lacks_all = frozenset(concepts).isdisjoint
            mask &= ~np.array(list(map(lacks_all, self.concepts())), bool)[self.rows["link"]]
        return mask & self._with_attribute(query.attribute) if query.attribute else mask

    def concepts(self) -> list[list[str]]:
        """List the ids of each of the `links`."""
        if unparsed := list(self.links.by_value)[len(self._concepts) :]:
            self._concepts += json.loads(f"[{','.join(unparsed)}]")
        return self._concepts

    def used_concepts(self) -> set[str]:
        concepts = self.concepts()
        return {key for link in np.unique(self.rows["link"]) for key in concepts[link]}

    def _with_attribute(self, asked: str) -> Mask:
        name, _, wanted = (piece.strip() for piece in asked.partition("="))

        def fits(value: str | None) -> bool:
            return value is not None and wanted in ("", value)

        def verdict(facets: Facets | None) -> int:
            decided = dict(facets.decided_attributes) if facets else {}
            return fits(decided[name]) if name in decided else -bool(facets and facets.aided)

        written = json.loads(f"[{','.join(self.infons.by_value)}]")
        imported = np.array([fits(read_attributes(infons).get(name)) for infons in written], bool)
        # -1 leaves the answer to the file.
        verdicts = np.array(list(map(verdict, self.facets.by_value)), int)[self.rows["facets"]]
        return np.asarray(np.where(verdicts < 0, imported[self.rows["infons"]], verdicts > 0))

    def _row(self, mention: StoredMention) -> tuple[int, ...]:
        curated = mention.curated
        self.discontinuous.pop(mention.id, None)
        if len(curated.fragments) > 1:
            self.discontinuous[mention.id] = curated.fragments
        infons = self.infons[json.dumps(dict(mention.imported_attributes))]
        codes = self.facets_code(mention), self.link_code(mention), infons
        return mention.id, mention.document, curated.start, curated.end, *codes


def _passes(facets: Facets, query: Query) -> bool:
    is_theirs = not query.curator or query.curator in facets.curators
    return is_theirs and query.type in ("", facets.type) and query.takes(facets.status)
