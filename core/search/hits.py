"""Joins the places of some words with the mentions that meet a query."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.corpus.offsets import Span
from core.search.mention_table import STATUSES, Mask, MentionTable, Numbers
from core.search.query import HitStatus, Query

_DOCUMENT = 2**32
"""A document's id times this, plus an offset, is a position in the whole corpus."""
_UNMARKED, _NOT_ENTITY = map(STATUSES.index, (HitStatus.UNMARKED, HitStatus.NOT_ENTITY))


class Hit(NamedTuple):
    document: int
    start: int
    """Of the words that were sought, or else of the mention."""
    end: int
    mention: int | None
    status: HitStatus

    @property
    def key(self) -> str:
        """Return what tells it from the other hits, whatever is decided about it."""
        return str(self.mention) if self.mention else f"{self.document}-{self.start}"


@dataclass(frozen=True, slots=True)
class Hits:
    """In reading order. There may be millions, so each becomes an object only when it is read."""

    _columns: Numbers

    def __len__(self) -> int:
        return len(self._columns)

    def __iter__(self) -> Iterator[Hit]:
        for document, start, end, mention, status in self._columns.tolist():
            yield Hit(document, start, end, mention or None, STATUSES[status])

    def __contains__(self, hit: object) -> bool:
        return any(hit == own for own in self)

    def __getitem__(self, chosen: slice) -> "Hits":
        return Hits(self._columns[chosen])

    def count_among(self, keys: Collection[str]) -> int:
        """Count the hits that have one of these keys."""
        firsts = [int(key.partition("-")[0]) for key in keys]
        near = np.isin(self._columns[:, 0], firsts) | np.isin(self._columns[:, 3], firsts)
        return sum(hit.key in keys for hit in Hits(self._columns[near]))

    @property
    def documents(self) -> int:
        return int(np.count_nonzero(np.diff(self._columns[:, 0], prepend=-1)))

    @property
    def by_status(self) -> dict[HitStatus, int]:
        counts = np.bincount(self._columns[:, 4], minlength=len(STATUSES)).tolist()
        return {status: count for status, count in zip(STATUSES, counts, strict=True) if count}


def find_hits(
    table: MentionTable,
    query: Query,
    concepts: Collection[str],
    places: Mapping[int, Sequence[Span]] | None,
) -> Hits:
    """Find the query's hits. `places` are those of its words by document, if it has any."""
    wanted, statuses = table.matching(query, concepts), table.statuses()
    if places is None:
        rows = table.rows[wanted]
        return _in_order(*(rows[n] for n in ("document", "start", "end", "id")), statuses[wanted])
    starts, ends = _positions(places)
    row, low, high = _fragments(table, statuses >= 0)
    # Places don't overlap, so those that a fragment touches are a range of them.
    first, stop = np.searchsorted(ends, low, "right"), np.searchsorted(starts, high)
    touches = first < stop
    row, low, high, first, stop = (column[touches] for column in (row, low, high, first, stop))
    is_whole = (starts[first] == low) & (ends[first] == high)
    is_whole &= ~np.isin(table.rows["id"][row], list(table.discontinuous))
    # A removed mention stands for the words only if it had just those.
    covers = is_whole | (statuses[row] != _NOT_ENTITY)
    is_free = _uncovered(first[covers], stop[covers], len(starts))
    is_free &= not query.needs_a_mention and query.takes(HitStatus.UNMARKED)
    asks_for_removed = bool(query.statuses or query.curator)
    listed = wanted[row] & (is_whole if query.whole else covers | asks_for_removed)
    row, once = np.unique(row[listed], return_index=True)
    free = np.flatnonzero(is_free)
    place = np.concatenate((first[listed][once], free))
    return _in_order(
        *np.divmod(starts[place], _DOCUMENT),
        ends[place] % _DOCUMENT,
        np.concatenate((table.rows["id"][row], np.zeros_like(free))),
        np.concatenate((statuses[row], np.full_like(free, _UNMARKED))),
    )


def _positions(places: Mapping[int, Sequence[Span]]) -> tuple[Numbers, Numbers]:
    documents = sorted(places)
    edges = chain.from_iterable(chain.from_iterable(places[document] for document in documents))
    origins = np.repeat(np.array(documents, np.int64), [len(places[d]) for d in documents])
    offsets = np.fromiter(edges, np.int64)
    return origins * _DOCUMENT + offsets[::2], origins * _DOCUMENT + offsets[1::2]


def _fragments(table: MentionTable, exists: Mask) -> tuple[Numbers, Numbers, Numbers]:
    """List each fragment's row, start and end."""
    rows, is_whole = table.rows, exists.copy()
    at = np.searchsorted(rows["id"], list(table.discontinuous))
    is_whole[at] = False
    pieces = [
        (row, *span)
        for row, spans in zip(at.tolist(), table.discontinuous.values(), strict=True)
        for span in (spans if exists[row] else ())
    ]
    whole = np.flatnonzero(is_whole)
    row, low, high = np.concatenate(
        ((whole, rows["start"][whole], rows["end"][whole]), np.array(pieces, int).reshape(-1, 3).T),
        axis=1,
    )
    origins = rows["document"][row] * _DOCUMENT
    return row, origins + low, origins + high


def _uncovered(first: Numbers, stop: Numbers, count: int) -> Mask:
    steps = np.bincount(first, minlength=count + 1) - np.bincount(stop, minlength=count + 1)
    return np.asarray(np.cumsum(steps)[:-1] == 0)


def _in_order(*columns: NDArray[Any]) -> Hits:
    document, start = columns[:2]
    order = np.argsort(document * _DOCUMENT + start, kind="stable")
    return Hits(np.stack([column[order] for column in columns], axis=1))
