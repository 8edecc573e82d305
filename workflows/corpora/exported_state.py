"""What every export holds: the curated state, and predictions where they were asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from core.corpus.documents import Split
from core.corpus.mentions import Label, Mention, Role
from core.corpus.provenance import BULK, REVIEWED
from core.curation.comments import Thread
from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.curation.viewer import Round, Viewer
from core.errors import CuralinkError
from core.formats.corpora.losses import Losses
from core.progress import Progress
from core.relations.curated_relations import StoredRelation, derive_relations
from db.corpora import documents
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import assignments, relations, team_work
from db.database import Connection
from workflows.corpora.corpora import CuratedDocument, curated_documents
from workflows.corpora.corpus_ids import corpus_ids
from workflows.models.models import active_model
from workflows.models.predict import DecisionLayer, model_predictions, with_decision
from workflows.project.comments import visible_threads
from workflows.project.schema import corpus_schema
from workflows.teams import policy
from workflows.teams.policy import AccessError
from workflows.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Predicted:
    mention: Mention
    confidence: float


@dataclass(frozen=True, slots=True)
class ExportedBatch:
    documents: list[CuratedDocument]
    """With the mentions that were marked as not an entity."""
    predicted: dict[int, Predicted]
    relations: dict[int, list[StoredRelation]]
    """By document."""
    threads: dict[int, Thread]
    """By mention, if comments were asked for."""
    unaided: set[int]
    """The documents in which the annotator was shown no imported link, attribute or relation."""

    def leaves_out(self, mention: StoredMention) -> bool:
        """Return whether a mention is only a detection, with no decision or exported link."""
        return bool(mention.detection) and not mention.standing and mention.id not in self.predicted


def exported_documents(
    connection: Connection,
    person: Person,
    corpus: Corpus,
    split: Split | None,
    annotator: str | None,
    losses: Losses,
) -> tuple[list[DocumentEntry], Viewer]:
    """Choose the documents, and whose decisions they are written with."""
    entries = [e for e in documents.entries(connection, corpus.id) if split in (None, e.split)]
    if not entries:
        raise CuralinkError(f"{corpus.name} has no documents in the {split} split; choose another.")
    if annotator is None:
        hidden = policy.hidden_decisions(connection, person, corpus.id)
        losses.add(
            "documents that you are annotating blind were written without decisions",
            sum(entry.id in hidden for entry in entries),
        )
        return entries, Viewer(blind=frozenset(hidden))
    policy.check_may_see_work_of(person, annotator)
    annotated = team_work.annotated_blind(connection, corpus.id).get(annotator, {})
    if not (entries := [entry for entry in entries if entry.id in annotated]):
        where = f"the {split} split of {corpus.name}" if split else corpus.name
        raise CuralinkError(f"{annotator} has no blind work in {where}.")
    if annotator != person.name:
        shared = annotated.keys() & policy.hidden_documents(connection, person, corpus.id)
        visible = [entry for entry in entries if entry.id not in shared]
        if not visible:
            raise AccessError(f"You are annotating {annotator}'s documents too; adjudicate first.")
        losses.add(
            "documents that you are annotating too were left out", len(entries) - len(visible)
        )
        entries = visible
    # If they annotated a document more than once, take the last round that they worked in.
    rounds = {document: Round(document) for document in annotated}
    for blind_round in assignments.rounds(connection, corpus.id, annotator):
        if blind_round.after < annotated.get(blind_round.document, 0):
            rounds[blind_round.document] = blind_round
    return entries, Viewer.of(annotator, rounds.values())


def exported_batches(
    workspace: Workspace,
    connection: Connection,
    corpus: Corpus,
    entries: Sequence[DocumentEntry],
    viewer: Viewer,
    with_predictions: bool,
    losses: Losses,
    progress: Progress,
    comments_for: Viewer | None = None,
) -> Iterator[ExportedBatch]:
    """Yield the documents in batches, with the comments that `comments_for` may see."""
    done, schema = 0, corpus_schema(workspace, corpus.id)
    why = "the active model has no link for them" if with_predictions else "predictions"
    for stored in curated_documents(connection, entries, viewer, with_removed=True):
        progress(done / len(entries), "Writing the documents")
        ids = [document.entry.id for document in stored]
        blind = viewer.blind.intersection(ids)
        unaided = {n for n in blind if not assignments.was_aided(connection, n, viewer)}
        curated = [_as_left(d) if d.entry.id in unaided else d for d in stored]
        predicted = {}
        if with_predictions:
            predicted = _predict_unlinked(workspace, connection, corpus, curated, viewer)
        records = relations.of_documents(connection, ids)
        batch = ExportedBatch(
            curated,
            predicted,
            {
                n: derive_relations(records[n], d.mentions, schema, viewer, aided=n not in unaided)
                for n, d in zip(ids, curated, strict=True)
            },
            visible_threads(connection, ids, comments_for) if comments_for else {},
            unaided,
        )
        losses.add(
            f"detected mentions without a decision were left out, as {why}",
            sum(batch.leaves_out(mention) for document in curated for mention in document.mentions),
        )
        yield batch
        done += len(curated)


def _as_left(document: CuratedDocument) -> CuratedDocument:
    """Give an unaided annotator's mentions. What was imported stays beside them, to be replaced."""
    own = [replace(m.as_shown(aided=False), imported=m.imported) for m in document.mentions]
    return replace(document, mentions=own)


def decided_status(mention: StoredMention) -> str | None:
    """Return the status to export. A link that was imported as accepted unseen stays bulk."""
    if mention.decided is None:
        return BULK if mention.is_unseen else None
    return BULK if mention.decided.bulk else REVIEWED


def _predict_unlinked(
    workspace: Workspace,
    connection: Connection,
    corpus: Corpus,
    batch: Sequence[CuratedDocument],
    viewer: Viewer,
) -> dict[int, Predicted]:
    model = active_model(workspace, corpus)
    unlinked = [m for d in batch for m in d.mentions if m.is_entity and m.label.link is None]
    needed = {mention.document for mention in unlinked}
    predictions = model_predictions(
        workspace, corpus, model, [d for d in batch if d.entry.id in needed]
    )
    keys, ids = {mention.key for mention in unlinked}, corpus_ids(workspace, corpus)
    layer = DecisionLayer(workspace, connection, corpus, keys, viewer=viewer)
    predicted = {}
    for mention in unlinked:
        if prediction := with_decision(predictions[mention.id], layer.for_mention(mention)):
            best, imported = prediction[0], mention.label
            role = imported.role or (Role.COMPOSITE if len(best.link) > 1 else None)
            label = Label(ids.link(best.link), role, imported.parts or ids.parts(best.parts))
            linked = replace(mention.curated, label=label)
            predicted[mention.id] = Predicted(linked, best.confidence)
    return predicted
