"""A document as one text with spans, for the formats that have no passages."""

from dataclasses import dataclass

from core.corpus.documents import Annotation, Document, Infons, infon_text, without_keys
from core.corpus.mentions import (
    DEFAULT_ID_INFON,
    NO_MENTIONS_INFON,
    PARTIAL_INFON,
    find_id_infon,
    label_of,
    type_infon,
    written_ids,
)
from core.corpus.offsets import UNIT_INFON, Offsets, Span
from core.formats.corpora.losses import Losses
from core.formats.corpora.split_marks import SPLIT_INFON
from core.vocabulary.concepts import UNTYPED, entity_type
from core.vocabulary.identifiers import Link, canonical_id

_LONGEST_GAP = 1000


@dataclass(frozen=True, slots=True)
class FlatSpan:
    annotation: Annotation
    fragments: tuple[Span, ...]

    @property
    def start(self) -> int:
        return self.fragments[0][0]

    @property
    def end(self) -> int:
        return max(end for _, end in self.fragments)

    @property
    def written_type(self) -> str:
        return infon_text(self.annotation.infons, type_infon(self.annotation)).strip() or UNTYPED

    @property
    def type(self) -> str:
        return entity_type(self.written_type)

    @property
    def link(self) -> Link | None:
        return label_of(self.annotation).link

    def spelled(self, concept: str) -> str:
        """Give an id's prefix the case that it was written in, as in `Orphanet:558`."""
        if self.annotation.infons.get(DEFAULT_ID_INFON) == concept:
            return concept
        written = (id for id in written_ids(self.annotation) if canonical_id(id) == concept)
        return next((id for id in written if id.upper() == concept.upper()), concept)

    @property
    def other_infons(self) -> Infons:
        annotation = self.annotation
        return without_keys(
            annotation.infons, type_infon(annotation), find_id_infon(annotation) or ""
        )


class FlatText:
    """Line breaks stand between the passages, so that the document's own offsets hold."""

    def __init__(self, document: Document, losses: Losses) -> None:
        offsets = Offsets(document)
        self._source = offsets.text
        self.blocks: list[Span] = []
        pieces, length, reached = [], 0, 0
        for block in offsets.text.blocks:
            gap = min(max(block.start - reached, 0), _LONGEST_GAP)
            pieces += ["\n" * gap, block.text]
            self.blocks.append((length + gap, length := length + gap + len(block.text)))
            reached = block.end
        self.text = "".join(pieces)
        self.spans: list[FlatSpan] = []
        unplaced = len(list(document.all_annotations())) - len(offsets.placed)
        losses.add("annotations without a place in the text were left out", unplaced)
        for _, annotation, fragments, fits in offsets.placed:
            moved = tuple((self._moved(start, 0), self._moved(end, 1)) for start, end in fragments)
            lies_within = all(0 <= start < end <= length for start, end in moved)
            # Read back, a span of blanks has no words to show how its offsets count.
            has_words = lies_within and any(self.text[start:end].strip() for start, end in moved)
            if has_words and (annotation.listed or fits):
                self.spans.append(FlatSpan(annotation, moved))
            else:
                losses.add("annotations that miss their text were left out", document=document.id)
        of_passages = (
            without_keys(passage.infons, "type", UNIT_INFON) for passage in document.passages
        )
        of_document = without_keys(document.infons, SPLIT_INFON, PARTIAL_INFON, NO_MENTIONS_INFON)
        self.infons = len(of_document) + sum(map(len, of_passages))
        """How many the document and its passages have, for which a flat text has no place."""

    def _moved(self, position: int, is_end: int) -> int:
        if not self.blocks:
            return -1
        block = self._source.block_at(position - is_end)
        return position - self._source.blocks[block].start + self.blocks[block][0]
