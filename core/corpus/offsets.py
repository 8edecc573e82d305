"""From a file's offsets to code points from the document's start, and back."""

import hashlib
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

from core.corpus.documents import Annotation, Document, Holder, Location, Segment, infon_text

Span = tuple[int, int]
"""Start and exclusive end, in code points from the document's start."""

UNIT_INFON = "curalink:offsets"
"""On the first passage, where offsets in code points could be taken for bytes."""
_LONGEST_GAP = 1000
_FILE_OFFSET = attrgetter("file_offset")


@dataclass(frozen=True, slots=True)
class Block:
    """A run of text: a passage, or a sentence where the passage has no text of its own."""

    start: int
    text: str
    passage: int = 0
    section: str = ""
    file_offset: int = 0

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class DocumentText:
    blocks: tuple[Block, ...]

    @classmethod
    def of(cls, document: Document) -> "DocumentText":
        pieces = []
        for position, passage in enumerate(document.passages):
            section = infon_text(passage.infons, "type")
            segments = [passage] if passage.text or not passage.sentences else passage.sentences
            pieces += [
                (segment.offset, segment.text or "", position, section) for segment in segments
            ]
        gaps = [(text, after[0] - offset) for (offset, text, _, _), after in pairwise(pieces)]
        # One surplus byte alone proves nothing: it looks like the usual space between passages.
        in_bytes = all(gap >= _units(text, "utf-8") for text, gap in gaps) and any(
            gap > len(text) + 1 for text, gap in gaps
        )
        in_bytes = in_bytes and UNIT_INFON not in document.passages[0].infons
        blocks: list[Block] = []
        surplus = 0
        for offset, text, position, section in pieces:
            start = offset - surplus
            if blocks and start < blocks[-1].end:
                start = blocks[-1].end + 1
            blocks.append(Block(start, text, position, section, offset))
            if in_bytes:
                surplus += _units(text, "utf-8") - len(text)
        return cls(tuple(blocks))

    @cached_property
    def fingerprint(self) -> str:
        """Hash the words, so that it doesn't matter how a file cuts them into passages."""
        words = "".join(word for block in self.blocks for word in block.text.split())
        return hashlib.sha256(words.encode()).hexdigest()[:24]

    @cached_property
    def _starts(self) -> list[int]:
        return [block.start for block in self.blocks]

    def block_at(self, position: int) -> int:
        return max(bisect_right(self._starts, position) - 1, 0)

    def slice(self, start: int, end: int) -> str:
        """Return the text in a span, with spaces for the gaps between blocks."""
        first = self.block_at(start)
        if self.blocks and (block := self.blocks[first]).start <= start < end <= block.end:
            return block.text[start - block.start : end - block.start]
        text = ""
        reached = start
        for block in self.blocks[first : self.block_at(end) + 1]:
            if block.start < end and block.end > start:
                text += " " * min(max(block.start - reached, 0), _LONGEST_GAP)
                text += block.text[max(start - block.start, 0) : end - block.start]
                reached = block.end
        return text

    def words(self, fragments: Iterable[Span]) -> str:
        return " ".join(self.slice(start, end) for start, end in fragments)


def in_code_points(passages: tuple[Segment, ...]) -> tuple[Segment, ...]:
    """Keep a blank line after "Sjögren" from being taken for one space and a surplus byte."""
    blocks = DocumentText.of(Document("", passages)).blocks
    if all(block.start == block.file_offset for block in blocks):
        return passages
    first, *others = passages
    return (replace(first, infons=first.infons | {UNIT_INFON: "code points"}), *others)


class Convention(Enum):
    """How a file counts offsets: the unit, and from where."""

    CODE_POINTS = ("code points", None, "document")
    MIXED = ("code points inside a passage, and UTF-8 bytes up to its start", None, "document")
    BYTES = ("UTF-8 bytes", "utf-8", "document")
    UTF16 = ("UTF-16 units", "utf-16-le", "document")
    IN_PASSAGE = ("code points from the passage's start", None, "passage")
    IN_SENTENCE = ("code points from the sentence's start", None, "sentence")
    BYTES_IN_PASSAGE = ("UTF-8 bytes from the passage's start", "utf-8", "passage")
    BYTES_IN_SENTENCE = ("UTF-8 bytes from the sentence's start", "utf-8", "sentence")
    # The annotations count through the whole text, in another unit than the passages' offsets.
    ONLY_CODE_POINTS = ("code points, though the passages' own count bytes", None, "text")
    ONLY_BYTES = ("UTF-8 bytes, though the passages' own don't", "utf-8", "text")
    ONLY_UTF16 = ("UTF-16 units, though the passages' own don't", "utf-16-le", "text")

    def __init__(self, description: str, encoding: str | None, origin: str) -> None:
        self.description = description
        self.encoding = encoding
        self.origin = origin


class PlacedAnnotation(NamedTuple):
    position: int
    """In `Document.all_annotations`."""
    annotation: Annotation
    fragments: tuple[Span, ...]
    fits: bool


class Offsets:
    """One document's offsets, under the convention that best fits its annotations' own text."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.text = DocumentText.of(document)
        self._passage_blocks: dict[int | None, list[Block]] = {None: list(self.text.blocks)}
        self._first_block: dict[int, int] = {}
        for position, block in enumerate(self.text.blocks):
            self._first_block.setdefault(block.passage, position)
            self._passage_blocks.setdefault(block.passage, []).append(block)
        self._recounted: dict[Convention, list[Block]] = {}
        self.convention, self.placed = self._best_convention()
        """The annotations that cover any text."""

    def fragments(self, holder: Holder, annotation: Annotation) -> tuple[Span, ...]:
        return self._fragments(holder, annotation, self.convention)

    def fits(self, fragments: Sequence[Span], annotation: Annotation) -> bool:
        if len(fragments) == 1 and self.text.slice(*fragments[0]) == annotation.text != "":
            return True
        # Tools join a discontinuous mention's words with a space, with dots, or not at all.
        written = "".join(annotation.text.split())
        pieces = ["".join(self.text.slice(*span).split()) for span in fragments]
        if not written:
            return all(self.text.slice(*span) for span in fragments)
        return any(joint.join(pieces) == written for joint in ("", "...", "…")) or (
            "".join(self.text.slice(fragments[0][0], fragments[-1][1]).split()) == written
        )

    def location(self, holder: Holder, span: Span) -> Location:
        """Convert a span to the offsets that this file would write."""
        start, end = (self._file_position(position) for position in span)
        return Location(start - self._origin(holder, self.convention), end - start)

    def holder(self, start: int, preferred: Holder | None) -> Holder:
        """Choose the passage or sentence for an annotation at `start`: `preferred`, if it fits."""
        first = self.text.block_at(start)
        passage = self.text.blocks[first].passage
        sentences = self._document.passages[passage].sentences
        blocks = self._passage_blocks[passage]
        in_sentences = len(blocks) == len(sentences) and not self._document.passages[passage].text
        # BioC lets a passage hold either sentences or annotations.
        sentence = sentences[first - self._first_block[passage]] if in_sentences else None
        fits = preferred and (
            preferred.passage is None
            or (
                preferred.passage == passage
                and (not in_sentences or preferred.sentence in (None, sentence))
            )
        )
        return preferred if preferred and fits else Holder(passage, sentence)

    def _best_convention(self) -> tuple[Convention, list[PlacedAnnotation]]:
        annotated = [
            (position, holder, annotation)
            for position, (holder, annotation) in enumerate(self._document.all_annotations())
            if has_extent(annotation)
        ]
        best, most = (Convention.CODE_POINTS, list[PlacedAnnotation]()), -1
        has_bytes_between = any(block.file_offset > block.start for block in self.text.blocks)
        impossible = Convention.CODE_POINTS if has_bytes_between and annotated else Convention.MIXED
        for convention in (candidate for candidate in Convention if candidate is not impossible):
            placed, fitting = [], 0
            for position, holder, annotation in annotated:
                fragments = self._fragments(holder, annotation, convention)
                fitting += (fits := self.fits(fragments, annotation))
                placed.append(PlacedAnnotation(position, annotation, fragments, fits))
            # Among broken offsets, any convention may hit a word or two by chance.
            if most < 0 or (fitting > most and 2 * fitting >= len(annotated)):
                best, most = (convention, placed), fitting
            if most == len(annotated):
                break
        return best

    def _origin(self, holder: Holder, convention: Convention) -> int:
        if convention.origin == "sentence" and holder.sentence:
            return holder.sentence.offset
        if convention.origin in ("passage", "sentence") and holder.passage is not None:
            return self._document.passages[holder.passage].offset
        return 0

    def _blocks(self, passage: int | None, convention: Convention) -> list[Block]:
        """Return the blocks, at the offsets that the convention gives them."""
        if convention.origin != "text":
            return self._passage_blocks[passage]
        if convention not in self._recounted:
            blocks, surplus = [], 0
            for block in self.text.blocks:
                blocks.append(replace(block, file_offset=block.start + surplus))
                if convention.encoding:
                    surplus += _units(block.text, convention.encoding) - len(block.text)
            self._recounted[convention] = blocks
        return self._recounted[convention]

    def _fragments(
        self, holder: Holder, annotation: Annotation, convention: Convention
    ) -> tuple[Span, ...]:
        origin = self._origin(holder, convention)
        blocks = self._blocks(holder.passage, convention)
        spans = []
        for location in annotation.locations:
            if location.length > 0:
                start = origin + location.offset
                end = start + location.length
                first = _position(blocks, start, start, convention.encoding)
                spans.append((first, _position(blocks, end, end - 1, convention.encoding)))
        return tuple(sorted(spans))

    def _file_position(self, position: int) -> int:
        block = self._blocks(None, self.convention)[self.text.block_at(position)]
        inside = position - block.start
        if self.convention.encoding and (characters := min(inside, len(block.text))) > 0:
            inside = _unit_ends(block.text, self.convention.encoding)[characters - 1]
        return block.file_offset + inside


def has_extent(annotation: Annotation) -> bool:
    """Say whether it covers any text. A document-level indexing term doesn't."""
    for location in annotation.locations:  # noqa: SIM110 (`any` takes four times as long)
        if location.length > 0:
            return True
    return False


def _position(blocks: list[Block], offset: int, within: int, encoding: str | None) -> int:
    if not blocks:
        return offset
    block = blocks[max(bisect_right(blocks, within, key=_FILE_OFFSET) - 1, 0)]
    inside = offset - block.file_offset
    if encoding and inside > 0 and not block.text.isascii():
        inside = bisect_right(_unit_ends(block.text, encoding), inside)
    return block.start + inside


@lru_cache(maxsize=4)
def _unit_ends(text: str, encoding: str) -> Sequence[int]:
    """Return where each character ends. Encoding anew for each annotation would be quadratic."""
    widths = {character: _units(character, encoding) for character in set(text)}
    return array("L", accumulate(map(widths.__getitem__, text)))


def _units(text: str, encoding: str) -> int:
    return len(text.encode(encoding)) // (1 if encoding == "utf-8" else 2)
