"""Tells a file's labels from what it marks as predicted."""

from dataclasses import dataclass, replace

from core.corpus.documents import Annotation, Document, Relation, without_keys
from core.corpus.mentions import (
    PARTIAL_INFON,
    ROLE_INFON,
    Mention,
    find_id_infon,
    read_mentions,
    written_ids,
)
from core.corpus.provenance import is_detected, is_predicted, without_status
from core.corpus.relabelling import with_link
from core.relations.unread import PUBTATOR3_SUMMARY


@dataclass(frozen=True, slots=True)
class FileLabels:
    document: Document
    """With labels alone: a mention whose link was predicted isn't linked yet."""
    detected: tuple[Mention, ...] = ()
    """The mentions that a model found, without their links."""
    predicted_links: int = 0
    predicted_relations: int = 0


def file_labels(document: Document, id_infon: str | None = None) -> FileLabels:
    """Take a document's predicted links, parts, mentions and relations out of it."""
    if not (predicted := predicted_relations(document, id_infon)):
        return _without_predicted_links(document, id_infon)
    # In PubTator3's files, a relation's id may also be that of an annotation.
    gone = {r.id for r in predicted} - {a.id for _, a in document.all_annotations()}
    labelled = document.rewrite_relations(lambda old: None if old in predicted else old)
    labelled = replace(labelled, extra=without_keys(labelled.extra, PUBTATOR3_SUMMARY))
    labels = _without_predicted_links(labelled.without_relations_on(gone), id_infon)
    return replace(labels, predicted_relations=len(predicted))


def predicted_relations(document: Document, id_infon: str | None = None) -> list[Relation]:
    """List those that are marked so, and PubTator3's where its links aren't taken as labels."""
    relations = list(document.all_relations())
    labels = (a for _, a in document.all_annotations() if not is_predicted(a))
    has_links = bool(relations) and any(written_ids(label, id_infon) for label in labels)
    return [
        relation
        for relation in relations
        if is_predicted(relation)
        or (not has_links and isinstance(relation.infons.get("role1"), dict))
    ]


def _without_predicted_links(document: Document, id_infon: str | None) -> FileLabels:
    annotations = [annotation for _, annotation in document.all_annotations()]
    predicted = {n for n, annotation in enumerate(annotations) if is_predicted(annotation)}
    if not predicted:
        return FileLabels(document)
    removed = {position for position in predicted if is_detected(annotations[position])}
    keeps_role, detected = set(), []
    for mention in read_mentions(document, id_infon).mentions:
        parts = {part.annotation for part in mention.label.parts if part.annotation is not None}
        if mention.annotation in removed:
            removed |= parts
            if not mention.misplaced:
                found = Mention(mention.fragments, mention.text, mention.type, unconfirmed=True)
                detected.append(replace(found, semantic_types=mention.semantic_types))
        elif mention.annotation not in predicted:
            keeps_role |= parts
        else:
            removed |= parts & predicted
            if mention.annotation is not None and parts - predicted:
                keeps_role.add(mention.annotation)

    def as_label(position: int, annotation: Annotation) -> list[Annotation]:
        if position in removed:
            return []
        if position not in predicted:
            return [annotation]
        infons = without_status(annotation)
        if position not in keeps_role:
            infons.pop(ROLE_INFON, None)
        unmarked, key = replace(annotation, infons=infons), find_id_infon(annotation, id_infon)
        return [with_link(unmarked, key, "") if key else unmarked]

    labelled = document.rewrite(as_label).without_relations_on({annotations[n].id for n in removed})
    # Another system's file doesn't say which mentions it found, so it may have missed some.
    labelled = replace(labelled, infons=labelled.infons | {PARTIAL_INFON: "yes"})
    return FileLabels(labelled, tuple(detected), len(predicted - removed) + len(detected))
