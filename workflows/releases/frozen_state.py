"""Reads what an export holds as frozen documents."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from core.curation.stored_mention import StoredMention
from core.releases.frozen import FrozenDocument, FrozenMention, FrozenRelation, LinkStatus
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import CuratedDocument
from workflows.corpora.exported_state import ExportedBatch, Predicted, decided_status
from workflows.vocabularies.concepts import describe_concepts
from workflows.workspace.workspace import Workspace


def frozen_batch(
    workspace: Workspace, vocabularies: Sequence[Vocabulary], batch: ExportedBatch
) -> list[FrozenDocument]:
    documents = [_frozen_document(batch, document) for document in batch.documents]
    ids = [document.concepts for document in documents]
    known = describe_concepts(workspace, vocabularies, chain(*ids), briefly=True)
    return [
        replace(document, names={key: known[key].name for key in concepts if key in known})
        for document, concepts in zip(documents, ids, strict=True)
    ]


def _frozen_document(batch: ExportedBatch, document: CuratedDocument) -> FrozenDocument:
    relations = batch.relations[document.entry.id]
    curators = {made.curator for mention in document.mentions for made in mention.standing}
    curators |= {made.curator for relation in relations for made in relation.standing}
    return FrozenDocument(
        document.entry.id,
        document.entry.split,
        tuple(
            _frozen_mention(stored, batch.predicted.get(stored.id))
            for stored in document.mentions
            if stored.is_entity and not batch.leaves_out(stored)
        ),
        tuple(
            FrozenRelation(relation.id, relation.statement, next(chain(*relation.mentions), None))
            for relation in relations
            if relation.is_sound
        ),
        tuple(sorted(curators)),
    )


def _frozen_mention(stored: StoredMention, predicted: Predicted | None) -> FrozenMention:
    if predicted:
        status = LinkStatus.PREDICTED
    elif stored.label.link is None:
        status = LinkStatus.UNLINKED
    else:
        status = LinkStatus(decided_status(stored) or LinkStatus.IMPORTED)
    mention = predicted.mention if predicted else stored.curated
    return FrozenMention(stored.id, mention, status, stored.attributes, bool(stored.unsure))
