"""Writes a model's relations into documents."""

from collections.abc import Sequence
from dataclasses import replace

from core.corpus.documents import Document, Relation, without_keys
from core.corpus.mentions import read_mentions, written_ids
from core.corpus.provenance import PREDICTED, STATUS_INFON, is_predicted
from core.corpus.schema import Schema
from core.relations.statements import concepts_of, read_statements
from core.relations.suggestions import SuggestedRelation
from core.relations.unread import PUBTATOR3_SUMMARY
from core.relations.writing import RelationWriter
from core.vocabulary.identifiers import canonical_id


def with_predicted_relations(
    document: Document, found: Sequence[SuggestedRelation], schema: Schema, model: str | None
) -> Document:
    """Put them in place of the document's own. Without `model`, only their status is noted."""
    bare = document.rewrite_relations(lambda _: None)
    bare = replace(bare, extra=without_keys(bare.extra, PUBTATOR3_SUMMARY))
    if not found:
        return bare
    # A scorer compares a relation's ids with the annotations' as they are written.
    ids = [
        written for _, annotation in bare.all_annotations() for written in written_ids(annotation)
    ]
    spellings = {canonical_id(written): written for written in reversed(ids)}
    writer = RelationWriter(bare, schema, lambda concept: spellings.get(concept, concept))

    def written(suggested: SuggestedRelation) -> Relation | None:
        start, end = suggested.sentence
        infons = {STATUS_INFON: PREDICTED}
        if model:
            infons |= {"model": model, "confidence": f"{suggested.confidence:.4f}"}
            infons["evidence"] = f"{start}-{end}"
        return writer.new(suggested.statement, infons)

    relations = tuple(filter(None, map(written, found)))
    return writer.with_named_annotations(replace(bare, relations=relations))


def after_linking(document: Document) -> tuple[Document, int]:
    """Drop the predicted relations on concepts that new links have left without a mention.

    Count the other relations on such concepts. They are labels, which no model changes.
    """
    if not (relations := list(document.all_relations())):
        return document, 0
    mentions = read_mentions(document).mentions
    mentioned = {None, *(concept for mention in mentions for concept in concepts_of(mention))}
    stranded = [
        relations[read.position]
        for read in read_statements(document, mentions)
        if any(end.concept not in mentioned for end in read.statement.ends)
    ]
    if stale := list(filter(is_predicted, stranded)):
        document = document.rewrite_relations(lambda old: None if old in stale else old)
        document = replace(document, extra=without_keys(document.extra, PUBTATOR3_SUMMARY))
    return document, len(stranded) - len(stale)
