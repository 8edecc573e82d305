"""Writes a model's mentions and links into documents."""

from collections.abc import Iterable
from dataclasses import replace

from core.corpus.documents import Annotation, Document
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
from core.corpus.relabelling import Relabelling, fresh_annotation_ids, relabel, with_link
from core.formats.corpora.losses import Losses
from core.linking.interface import Candidate, Prediction
from core.vocabulary.identifiers import Link, distinct


def with_detected(document: Document, mentions: Iterable[Mention]) -> Document:
    marks = {STATUS_INFON: PREDICTED, DETECTED_INFON: "yes"}
    added = [Relabelling(mention, mention, marks) for mention in mentions]
    return relabel(document, added, None, str, Losses())


def without_listed_parts(document: Document) -> Document:
    """Drop the parts in PubTator's seventh column, which belong to the ids being replaced."""
    annotations = [annotation for _, annotation in document.all_annotations()]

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
    model: str | None,
) -> Document:
    """Write the links in. A predicted composite gets its role and parts, unless it has parts."""
    offsets, holders = Offsets(document), [holder for holder, _ in document.all_annotations()]
    whole = {
        mention.annotation: mention
        for mention in text.mentions
        if not mention.label.parts and mention.label.role is not Role.INDIVIDUAL
    }
    fresh_ids = fresh_annotation_ids(document)

    def spelled(link: Link | None) -> str:
        return "|".join(distinct(spellings.get(concept, concept) for concept in link or ())) or "-"

    def change(position: int, annotation: Annotation) -> list[Annotation]:
        if position not in predictions:
            return [annotation]
        best = next(iter(predictions[position]), Candidate((), 0.0, ""))
        stale = (find_id_infon(annotation), ANNOTATOR_INFON, UNSURE_INFON, UNSEEN_INFON)
        infons = {key: value for key, value in annotation.infons.items() if key not in stale}
        marks = {"confidence": f"{best.confidence:.4f}", STATUS_INFON: PREDICTED, "model": model}
        marks = marks if model else {STATUS_INFON: PREDICTED}
        parts = best.parts if position in whole else ()
        # PubTator has no place for a role without parts.
        if parts or (position in whole and len(best.link) > 1 and model):
            infons[ROLE_INFON] = Role.COMPOSITE.value
        linked = replace(annotation, infons=infons | marks)
        annotations = [with_link(linked, DEFAULT_ID_INFON, spelled(best.link))]
        for part in parts:
            infons = {"type": whole[position].written_type, ROLE_INFON: Role.INDIVIDUAL.value}
            infons |= {DEFAULT_ID_INFON: spelled(part.link)} | marks
            locations = tuple(offsets.location(holders[position], span) for span in part.fragments)
            annotations.append(Annotation(next(fresh_ids), infons, locations, part.text))
        return annotations

    return document.rewrite(change)
