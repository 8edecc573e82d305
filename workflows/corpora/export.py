"""Writes a corpus's curated state to a file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from core.corpus import provenance
from core.corpus.documents import (
    Annotation,
    Collection,
    Document,
    Infons,
    Split,
    infon_values,
    without_keys,
)
from core.corpus.mentions import DEFAULT_ID_INFON, NO_MENTIONS_INFON, PARTIAL_INFON
from core.corpus.relabelling import Relabelling, relabel
from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.errors import CuralinkError
from core.formats.corpora import corpus_files
from core.formats.corpora.corpus_files import OutputFormat, with_header
from core.formats.corpora.losses import Losses
from core.formats.corpora.split_marks import with_split_mark
from core.formats.corpora.split_names import guess_split, named_split
from core.formats.tables import spreadsheets
from core.progress import Progress, silent
from db.corpora import corpora
from db.corpora.corpora import Corpus, ImportedFile
from db.curation import actions, assignments
from db.database import Connection
from workflows.corpora import link_table
from workflows.corpora.corpora import corpus_vocabularies
from workflows.corpora.export_log import ExportRecorder, note_flat_export
from workflows.corpora.exported_state import (
    ExportedBatch,
    Predicted,
    decided_status,
    exported_batches,
    exported_documents,
)
from workflows.models.models import model_name
from workflows.project.guidelines import read_guidelines
from workflows.project.schema import corpus_schema
from workflows.teams import policy
from workflows.teams.blind_work import BlindWork, describe_blind_work, unadjudicated_work
from workflows.training.training_data import Completeness
from workflows.vocabularies.concepts import concept_name, describe_concepts, spelling
from workflows.workspace.outputs import check_output
from workflows.workspace.workspace import Workspace

GUIDELINES_INFON = "guidelines"
_BLIND_ADVICE = "export each annotator's work on its own (“Whose work”, or --annotator)."


@dataclass(frozen=True, slots=True)
class ExportReport:
    documents: int
    warnings: list[str]
    unadjudicated: list[BlindWork]
    """The blind work that was left out of the file."""


@dataclass(frozen=True, slots=True)
class RelabelledDocument:
    """A document with its curated state written in."""

    content: Document
    split: Split
    id_infon: str | None
    is_empty: bool
    """It is finished, and has no mention."""

    def for_format(self, file_format: OutputFormat, marks_split: bool) -> Document:
        document = self.content
        if self.is_empty and file_format in (OutputFormat.JSON_LINES, OutputFormat.CONLL):
            document = replace(document, infons=document.infons | {NO_MENTIONS_INFON: "yes"})
        if not file_format.is_bioc:
            document = with_default_id_infon(document, self.id_infon)
        return with_split_mark(document, self.split if marks_split else None)


def export_corpus(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    path: Path,
    *,
    split: Split | None = None,
    with_predictions: bool = False,
    with_comments: bool = False,
    annotator: str | None = None,
    progress: Progress = silent,
) -> ExportReport:
    """Write the curated state, or the documents that `annotator` did blind as they left them.

    `with_predictions` fills in mentions with neither a decision nor an imported link.
    `with_comments` adds the team's threads, and to a BioC file the guidelines.
    """
    policy.check_may_see_imported_links(workspace, person, corpus)
    as_table = is_table_path(path)
    check_output(workspace, path)
    losses = Losses()
    with workspace.database.read() as connection:
        entries, viewer = exported_documents(connection, person, corpus, split, annotator, losses)
        ids = () if annotator else {entry.id for entry in entries}
        left_out = unadjudicated_work(workspace, person, corpus, ids)
        warnings = (
            [f"{describe_blind_work(left_out)} was left out; {_BLIND_ADVICE}"] if left_out else []
        )
        reader = viewer if annotator else assignments.viewer(connection, corpus.id, person.name)
        batches = exported_batches(
            workspace,
            connection,
            corpus,
            entries,
            viewer,
            with_predictions,
            losses,
            progress,
            reader if with_comments else None,
        )
        last_action = actions.last_id(connection, corpus.id)
        if as_table:
            rows = link_table.link_rows(workspace, connection, corpus, batches)
            spreadsheets.write_table(path, link_table.COLUMNS, rows)
            if annotator is None:
                note_flat_export(workspace.database, corpus.id, last_action)
            return ExportReport(len(entries), warnings + losses.warnings(), left_out)
        splits, name_split = {entry.split for entry in entries}, guess_split(path.name, path)
        completeness = Completeness(connection, corpus.id, annotator)
        file_format = corpus_files.output_format(path)
        recorder = ExportRecorder(workspace.database, corpus.id, last_action, file_format)
        batches = recorder.noting_predictions(batches)
        written = relabel_documents(workspace, corpus, batches, completeness, losses)
        # A single requested split gets no marks, since some scorers accept no extra infons,
        # unless the file's name suggests another split.
        marks_splits = splits != {name_split} and (split is None or bool(named_split(path.name)))
        marks_splits = marks_splits or file_format is OutputFormat.JSON_LINES
        marked = (document.for_format(file_format, marks_splits) for document in written)
        collection = file_header(connection, corpus, split)
        if with_comments and (guidelines := read_guidelines(connection, corpus.id)):
            collection.infons[GUIDELINES_INFON] = guidelines.text
        name_of = partial(concept_name, workspace, corpus_vocabularies(workspace, corpus))
        warnings += corpus_files.write_corpus_file(path, collection, marked, name_of)
    if annotator is None:
        recorder.note_curated_state()
    warnings += recorder.warnings
    if split not in (None, name_split) and not marks_splits:
        warnings.append(unnamed_split_warning(path, split))
    return ExportReport(len(entries), warnings + losses.warnings(), left_out)


def unnamed_split_warning(path: Path, split: Split | None) -> str:
    return (
        f"{path.name} doesn't say that it is the {split} split; put “{split}” in its name, or "
        f"import it with --split {split}."
    )


def file_header(connection: Connection, corpus: Corpus, split: Split | None) -> Collection:
    files = corpora.imported_files(connection, corpus.id)
    return with_header(_merge_collections([f for f in files if split in (None, f.split)] or files))


def is_table_path(path: Path) -> bool:
    if path.suffix.lower() in spreadsheets.SUFFIXES:
        return True
    if path.suffix.lower() not in corpus_files.EXTENSIONS:
        raise CuralinkError(
            f"{path.name} names no format; end it in {', '.join(corpus_files.EXTENSIONS)}, "
            f"or for a table of links in {', '.join(spreadsheets.SUFFIXES)}."
        )
    return False


def relabel_documents(
    workspace: Workspace,
    corpus: Corpus,
    batches: Iterable[ExportedBatch],
    completeness: Completeness,
    losses: Losses,
) -> Iterator[RelabelledDocument]:
    vocabularies, schema = (
        corpus_vocabularies(workspace, corpus),
        corpus_schema(workspace, corpus.id),
    )

    def spell(concept_id: str) -> str:
        return spelling(concept_id, describe_concepts(workspace, vocabularies, [concept_id]))

    for batch in batches:
        for document in batch.documents:
            is_unaided = document.entry.id in batch.unaided
            unseen = dict.fromkeys(schema.attributes if is_unaided else ())
            changes = [
                replace(
                    _relabelling(corpus, mention, batch.predicted.get(mention.id)),
                    attributes={**unseen, **mention.decided_attributes},
                    comments=thread.lines if thread else (),
                )
                for mention in document.mentions
                for thread in [None if batch.leaves_out(mention) else batch.threads.get(mention.id)]
                if mention.standing
                or mention.id in batch.predicted
                or thread
                or (is_unaided and mention.imported.annotation is not None)
            ]
            content = replace(document.stored.content, id=document.entry.name)
            complete_for = completeness.of(document.entry.id, document.mentions)
            is_marked_done = document.entry.id in completeness.marked_done
            is_finished = complete_for or (
                is_marked_done and not any(mention.is_entity for mention in document.mentions)
            )
            is_begun = document.mentions or completeness.coverage[document.entry.id].searched_for
            if any(map(batch.leaves_out, document.mentions)) or (is_begun and not is_finished):
                content = replace(content, infons=content.infons | {PARTIAL_INFON: "yes"})
            elif is_finished:
                content = replace(content, infons=without_keys(content.infons, PARTIAL_INFON))
            id_infon, relations = document.stored.id_infon, batch.relations[document.entry.id]
            curated = relabel(content, changes, id_infon, spell, losses, relations, schema)
            if has_mentions := any(curated.all_annotations()):
                curated = replace(curated, infons=without_keys(curated.infons, NO_MENTIONS_INFON))
            is_empty = bool(is_finished) and not has_mentions
            yield RelabelledDocument(curated, document.entry.split, id_infon, is_empty)


def with_default_id_infon(document: Document, id_infon: str | None) -> Document:
    """Move the ids to the infon that other formats' writers read. Imported files differ."""

    def move_ids(_: int, annotation: Annotation) -> list[Annotation]:
        infons = dict(annotation.infons)
        ids = infons.pop(id_infon or "", "")
        return [replace(annotation, infons=infons | {DEFAULT_ID_INFON: ids})]

    return document.rewrite(move_ids) if id_infon else document


def _relabelling(
    corpus: Corpus, mention: StoredMention, predicted: Predicted | None
) -> Relabelling:
    infons: Infons = {}
    if status := decided_status(mention):
        infons[provenance.STATUS_INFON] = status
    if mention.is_unseen:
        infons[provenance.UNSEEN_INFON] = "yes"
    if last := mention.decided or mention.edited or mention.unsure:
        infons[provenance.ANNOTATOR_INFON] = last.curator
    if mention.unsure:
        infons[provenance.UNSURE_INFON] = mention.unsure.decision.note or "yes"
    if predicted is None:
        curated = mention.curated if mention.is_entity else None
        is_untouched = len(mention.standing) == len(mention.attribute_decisions)
        marks = None if is_untouched and mention.label == mention.imported.label else infons
        return Relabelling(mention.imported, curated, marks, ends_doubt=mention.is_decided)
    if mention.curated.unconfirmed:
        infons[provenance.DETECTED_INFON] = "yes"
    infons |= {
        provenance.STATUS_INFON: provenance.PREDICTED,
        "model": model_name(corpus.active_model),
        "confidence": f"{predicted.confidence:.4f}",
    }
    return Relabelling(mention.imported, predicted.mention, infons)


def _merge_collections(files: Sequence[ImportedFile]) -> Collection:
    """Merge the files' headers: the first source, date and key, and every file's infons."""
    merged = Collection()
    for collection in (file.collection for file in files):
        merged.source = merged.source or collection.source
        merged.date = merged.date or collection.date
        merged.key = merged.key or collection.key
        merged.extra = collection.extra | merged.extra
        for key, value in collection.infons.items():
            known = infon_values(merged.infons.setdefault(key, value))
            if new := [item for item in infon_values(value) if item not in known]:
                merged.infons[key] = known + new
    return merged
