"""What every mention detector offers, and which mentions may overlap."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol

from core.corpus.mentions import AnnotatedText, Mention

_FEWEST_NESTED = 3
_LEAST_NESTED_SHARE = 0.04


class MentionFinder(Protocol):
    @property
    def types(self) -> Sequence[str]: ...

    def detect(self, documents: Sequence[AnnotatedText]) -> Sequence[list[Mention] | None]:
        """Return each document's mentions in reading order, or None if it knows nothing of it.

        The documents' own mentions aren't read.
        """


def without_overlaps(
    detected: Iterable[Mention], existing: Iterable[Mention], *, nested: bool = False
) -> list[Mention]:
    """Return the detected mentions that overlap none of the existing ones.

    With `nested`, one may lie inside or around an existing one, but neither cross nor repeat it.
    Of two detected ones that do so, the likelier stays.
    """
    taken = _Extents(existing)
    clear = [
        new
        for new in detected
        if all(nested and _fits_with(new, other) for other in taken.overlapping(new))
    ]
    return _without_crossings(clear) if nested else clear


def nests(documents: Iterable[AnnotatedText]) -> bool:
    """Say whether a clear share of the documents' labelled mentions lie inside another."""
    return Nesting.total(Nesting.of(document.mentions) for document in documents).is_usual


class Nesting(NamedTuple):
    """How many mentions are labelled, and how many of those lie inside another."""

    labelled: int
    inner: int

    @classmethod
    def of(cls, mentions: Iterable[Mention]) -> "Nesting":
        """Count a document's. Composites and discontinuous mentions overlap for other reasons."""
        marked = [m for m in mentions if not (m.unconfirmed or m.misplaced)]
        plain = [m for m in marked if len(m.fragments) == 1 and not _is_of_a_composite(m)]
        extents = _Extents(plain)
        inner = sum(any(_lies_inside(m, other) for other in extents.overlapping(m)) for m in plain)
        return cls(len(marked), inner)

    @classmethod
    def total(cls, counts: Iterable["Nesting"]) -> "Nesting":
        return cls(*map(sum, zip((0, 0), *counts, strict=True)))

    @property
    def is_usual(self) -> bool:
        return self.inner >= max(_FEWEST_NESTED, _LEAST_NESTED_SHARE * self.labelled)


class _Extents:
    def __init__(self, mentions: Iterable[Mention]) -> None:
        self._mentions = sorted(mentions, key=lambda mention: mention.start)
        self._starts = [mention.start for mention in self._mentions]
        self._reaches = list(accumulate((mention.end for mention in self._mentions), max))

    def overlapping(self, mention: Mention) -> Iterator[Mention]:
        first = bisect_right(self._reaches, mention.start)
        near = self._mentions[first : bisect_left(self._starts, mention.end)]
        return (other for other in near if other.end > mention.start)


def _without_crossings(detected: Sequence[Mention]) -> list[Mention]:
    extents, kept = _Extents(detected), set[Mention]()
    for new in sorted(detected, key=lambda mention: -(mention.span_confidence or 0)):
        if all(_fits_with(new, other) for other in extents.overlapping(new) if other in kept):
            kept.add(new)
    return [mention for mention in dict.fromkeys(detected) if mention in kept]


def _is_of_a_composite(mention: Mention) -> bool:
    return mention.label.role is not None or mention.label.is_unlabeled_composite


def _lies_inside(inner: Mention, outer: Mention) -> bool:
    is_shorter = inner.end - inner.start < outer.end - outer.start
    return is_shorter and outer.start <= inner.start and inner.end <= outer.end


def _fits_with(new: Mention, other: Mention) -> bool:
    repeats_a_part = any(part.fragments == new.fragments for part in other.label.parts)
    return not repeats_a_part and (_lies_inside(new, other) or _lies_inside(other, new))
