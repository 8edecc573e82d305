"""Writes a corpus's curated state to a file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from core.documents import Collection, Document, Infons, Split, infon_values
from core.errors import CuralinkError
from core.formats.corpus_files import output_format, write_corpus_file
from core.formats.losses import Losses
from core.mentions import PARTIAL_INFON, Label, Role
from core.progress import Progress, silent
from core.relabelling import Relabelling, relabel
from db import corpora, documents
from db.corpora import Corpus, ImportedFile
from db.database import Connection
from db.documents import DocumentEntry
from db.mentions import StoredMention
from workflows.concepts import describe_concepts
from workflows.corpora import CuratedDocument, corpus_vocabularies, curated_documents
from workflows.models import active_model, model_name
from workflows.predict import DecisionLayer, model_predictions, with_decision
from workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class ExportReport:
    documents: int
    warnings: list[str]


def export_corpus(
    workspace: Workspace,
    corpus: Corpus,
    path: Path,
    *,
    split: Split | None = None,
    with_predictions: bool = False,
    progress: Progress = silent,
) -> ExportReport:
    """`with_predictions` fills in mentions with neither a decision nor an imported link."""
    output_format(path)
    with workspace.database.read() as connection:
        entries = [
            each for each in documents.entries(connection, corpus.id) if split in (None, each.split)
        ]
        if not entries:
            raise CuralinkError(
                f"{corpus.name} has no documents in the {split} split; choose another."
            )
        files = [
            each
            for each in corpora.imported_files(connection, corpus.id)
            if split in (None, each.split)
        ]
        id_infon = next((each.id_infon for each in files if each.id_infon), None)
        losses = Losses()
        written = _documents(
            workspace, connection, corpus, entries, with_predictions, losses, progress
        )
        warnings = write_corpus_file(path, _merged_collection(files), written, id_infon)
    return ExportReport(len(entries), warnings + losses.warnings())


def _documents(
    workspace: Workspace,
    connection: Connection,
    corpus: Corpus,
    entries: list[DocumentEntry],
    with_predictions: bool,
    losses: Losses,
    progress: Progress,
) -> Iterator[Document]:
    chosen = corpus_vocabularies(workspace, corpus)

    def spelling(concept_id: str) -> str:
        concept = describe_concepts(workspace, chosen, [concept_id]).get(concept_id)
        return concept.spelling if concept and concept.id == concept_id else concept_id

    done = 0
    for batch in curated_documents(connection, entries, with_removed=True):
        progress(done / len(entries), "Writing the documents")
        predicted = _predicted(workspace, connection, corpus, batch) if with_predictions else {}
        for document in batch:
            changes = [
                predicted.get(each.id)
                or Relabelling(
                    each.imported, each.curated if each.is_entity else None, _provenance(each)
                )
                for each in document.mentions
                if each.standing or each.id in predicted
            ]
            content = replace(document.stored.content, id=document.entry.name)
            detected = (m for m in document.mentions if m.detection and not m.standing)
            if left_out := sum(each.id not in predicted for each in detected):
                content = replace(content, infons=content.infons | {PARTIAL_INFON: "yes"})
                why = "the active model has no link for them" if with_predictions else "predictions"
                losses.add(
                    f"detected mentions without a decision were left out, as {why}", left_out
                )
            yield relabel(content, changes, document.stored.id_infon, spelling, losses)
        done += len(batch)


def _provenance(mention: StoredMention) -> Infons:
    infons: Infons = {}
    if mention.decided:
        infons["status"] = "bulk" if mention.decided.bulk else "reviewed"
    if last := mention.decided or mention.edited or mention.unsure:
        infons["annotator"] = last.curator
    if mention.unsure:
        infons["unsure"] = mention.unsure.decision.note or "yes"
    return infons


def _predicted(
    workspace: Workspace, connection: Connection, corpus: Corpus, batch: Sequence[CuratedDocument]
) -> dict[int, Relabelling]:
    model = active_model(workspace, corpus)
    unlinked = [m for each in batch for m in each.mentions if m.is_entity and m.label.link is None]
    needed = {each.document for each in unlinked}
    predictions = model_predictions(
        workspace, corpus, model, [d for d in batch if d.entry.id in needed]
    )
    layer = DecisionLayer(workspace, connection, corpus, model, {each.key for each in unlinked})
    changes = {}
    for mention in unlinked:
        if prediction := with_decision(predictions[mention.id], layer.for_mention(mention)):
            best, imported = prediction[0], mention.label
            role = imported.role or (Role.COMPOSITE if len(best.link) > 1 else None)
            provenance = _provenance(mention) | {
                "status": "predicted",
                "model": model_name(corpus.active_model),
                "confidence": f"{best.confidence:.4f}",
            }
            label = Label(best.link, role, imported.parts or best.parts)
            changes[mention.id] = Relabelling(
                mention.imported, replace(mention.curated, label=label), provenance
            )
    return changes


def _merged_collection(files: Sequence[ImportedFile]) -> Collection:
    """The first file's source, date and key, and every file's infons."""
    merged = Collection()
    for own in (each.collection for each in files):
        merged.source = merged.source or own.source
        merged.date = merged.date or own.date
        merged.key = merged.key or own.key
        merged.extra = own.extra | merged.extra
        for key, value in own.infons.items():
            known = infon_values(merged.infons.setdefault(key, value))
            if new := [each for each in infon_values(value) if each not in known]:
                merged.infons[key] = known + new
    return merged
