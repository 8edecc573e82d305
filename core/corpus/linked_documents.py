"""Writes a model's mentions and links into documents."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

from core.corpus.documents import Annotation, Document, Infons
from core.corpus.mentions import (
    DEFAULT_ID_INFON,
    ROLE_INFON,
    AnnotatedText,
    Mention,
    Role,
    find_id_infon,
)
from core.corpus.offsets import Offsets
from core.corpus.provenance import (
    ANNOTATOR_INFON,
    DETECTED_INFON,
    PREDICTED,
    STATUS_INFON,
    UNSEEN_INFON,
    UNSURE_INFON,
)
from core.corpus.relabelling import fresh_annotation_ids, linked_infons
from core.linking.interface import Candidate, Prediction
from core.vocabulary.identifiers import Link, distinct

_NO_ANSWER = Candidate((), 0.0, "")


@dataclass(frozen=True, slots=True)
class Marks:
    """What is written beside a predicted link."""

    has_confidence: bool
    model: str | None

    def infons(self, best: Candidate) -> Infons:
        infons = {"confidence": f"{best.confidence:.4f}"} if self.has_confidence else {}
        infons[STATUS_INFON] = PREDICTED
        if self.model:
            infons["model"] = self.model
        return infons


def with_detected(document: Document, mentions: Iterable[Mention]) -> Document:
    offsets, fresh_ids, added = Offsets(document), fresh_annotation_ids(document), []
    for mention in mentions:
        holder = offsets.holder(mention.start, None)
        infons = {"type": mention.written_type, STATUS_INFON: PREDICTED, DETECTED_INFON: "yes"}
        locations = tuple(offsets.location(holder, span) for span in mention.fragments)
        added.append((holder, [Annotation(next(fresh_ids), infons, locations, mention.text)]))
    return document.with_annotations(added) if added else document


def without_listed_parts(document: Document) -> Document:
    """Drop the parts in PubTator's seventh column, which belong to the ids being replaced."""
    annotations = [annotation for _, annotation in document.all_annotations()]
    if not any(annotation.listed for annotation in annotations):
        return document

    def change(position: int, annotation: Annotation) -> list[Annotation]:
        if position + 1 < len(annotations) and annotations[position + 1].listed:
            infons = {key: value for key, value in annotation.infons.items() if key != ROLE_INFON}
            annotation = replace(annotation, infons=infons)
        return [] if annotation.listed else [annotation]

    return document.rewrite(change)


def parts_only(document: AnnotatedText) -> AnnotatedText:
    parts = tuple(
        Mention(part.fragments, part.text, mention.type, annotation=part.annotation)
        for mention in document.mentions
        for part in mention.label.parts
    )
    return replace(document, mentions=parts)


def with_predictions(
    document: Document,
    text: AnnotatedText,
    predictions: dict[int | None, Prediction],
    spellings: dict[str, str],
    marks: Marks,
) -> Document:
    """Write the links in. A predicted composite gets its role and parts, unless it has parts."""
    # Few documents have a composite, and only its parts need these.
    offsets = cache(lambda: Offsets(document))
    holders = cache(lambda: [holder for holder, _ in document.all_annotations()])
    whole = {
        mention.annotation: mention
        for mention in text.mentions
        if not mention.label.parts and mention.label.role is not Role.INDIVIDUAL
    }
    fresh_ids = fresh_annotation_ids(document)

    def spelled(link: Link | None) -> str:
        if link and len(link) == 1:
            return spellings.get(link[0], link[0])
        return "|".join(distinct(spellings.get(concept, concept) for concept in link or ())) or "-"

    def change(position: int, annotation: Annotation) -> list[Annotation]:
        if position not in predictions:
            return [annotation]
        best = next(iter(predictions[position]), _NO_ANSWER)
        stale = (find_id_infon(annotation), ANNOTATOR_INFON, UNSURE_INFON, UNSEEN_INFON)
        infons = {key: value for key, value in annotation.infons.items() if key not in stale}
        of_the_model = marks.infons(best)
        parts = best.parts if position in whole else ()
        # PubTator has no place for a role without parts.
        if parts or (position in whole and len(best.link) > 1 and marks.has_confidence):
            infons[ROLE_INFON] = Role.COMPOSITE.value
        infons = linked_infons(infons | of_the_model, DEFAULT_ID_INFON, spelled(best.link))
        annotations = [annotation.with_infons(infons)]
        for part in parts:
            infons = {"type": whole[position].written_type, ROLE_INFON: Role.INDIVIDUAL.value}
            infons |= {DEFAULT_ID_INFON: spelled(part.link)} | of_the_model
            locations = tuple(offsets().location(holders()[position], at) for at in part.fragments)
            annotations.append(Annotation(next(fresh_ids), infons, locations, part.text))
        return annotations

    return document.rewrite(change)
