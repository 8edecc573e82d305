"""Adds documents to a corpus: all the files, or nothing."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

from core.corpus.documents import Collection, Document, Split
from core.corpus.file_labels import FileLabels, file_labels
from core.corpus.mentions import AnnotatedText, read_mentions
from core.curation.teams import Person
from core.errors import CuralinkError
from core.formats.archives import unpacked
from core.formats.corpora.bioc_json import document_to_json
from core.formats.corpora.document_files import CorpusFormat
from core.formats.corpora.document_sets import DocumentSet, SetReader, SortedFiles, sort_files
from core.formats.corpora.split_marks import marked_split, with_split_mark
from core.formats.corpora.split_names import named_split
from core.formats.tables.columns import Layouts
from core.linking.index.lexicon import Lexicon
from core.progress import Progress, silent, stages
from core.text.abbreviations import mention_keys
from core.text.plurals import counted
from db.corpora import corpora, documents, splits
from db.corpora.documents import NewDocument
from db.database import Connection, Database
from workflows.corpora.corpora import corpus_vocabularies, find_corpus
from workflows.corpora.import_corrections import CorrectionFinder, FoundCorrections
from workflows.corpora.import_names import (
    AssignedName,
    DocumentNames,
    ImportOptions,
    ImportSource,
    OnConflict,
    RespelledNames,
)
from workflows.corpora.import_notes import ImportNotes
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.vocabularies import get_vocabulary, open_lexicon
from workflows.workspace.workspace import Workspace, checked_name

_DOCUMENTS_PER_TRANSACTION = 100
_CHARACTERS_PER_TRANSACTION = 1_000_000
_MOST_WARNINGS = 200


@dataclass(slots=True)
class FileReport:
    file: str
    format: str
    split: Split
    documents: int = 0
    annotations: int = 0
    already_there: int = 0
    warnings: list[str] = field(default_factory=list)
    split_guessed: bool = False
    repeats: str | None = None
    """The file in the same folder or archive that was preferred for the same documents."""
    left_out: list[str] = field(default_factory=list)
    """On an import's first report: the files in its folders and archives that hold no documents."""
    corrections: int = 0
    """The changes that it offers for documents that were there already."""
    set_apart: int = 0
    """Further changes, which may not be meant."""
    corrections_id: int | None = None

    @property
    def summary(self) -> str:
        known = f"; already there: {self.already_there:,}" if self.already_there else ""
        if not self.documents:
            nothing = "no new documents" if self.corrections_id else "nothing new"
            return f"{self.file} ({self.format}): {nothing}{known}."
        documents = counted(self.documents, "document")
        added = f"{documents} with {counted(self.annotations, 'annotation')}"
        is_default = self.split is Split.TRAIN and not named_split(self.file)
        guessed = " (by default)" if is_default else " (guessed from the name)"
        guessed *= self.split_guessed
        return f"{self.file} ({self.format}): added {added} to {self.split}{guessed}{known}."


def report_summary(reports: Sequence[FileReport]) -> list[str]:
    lines = [report.summary for report in reports if report.documents or not report.repeats]
    if repeats := len(reports) - len(lines):
        lines.append(f"The same documents stood again in {counted(repeats, 'other file')}.")
    return lines


def corrections_summary(reports: Sequence[FileReport]) -> str | None:
    offered = sum(report.corrections for report in reports)
    found = f"Found {counted(offered, 'correction')}" if offered else "Found no corrections"
    if set_apart := sum(report.set_apart for report in reports):
        found += f", and set apart {counted(set_apart, 'change')} that may not be meant"
    return f"{found}." if offered or set_apart else None


def report_warnings(reports: Sequence[FileReport]) -> list[str]:
    """Return all warnings, each with its file's name."""
    return [line for report in reports for line in report.left_out] + [
        line if report.file in line.partition(": ")[0] else f"{report.file}: {line}"
        for report in reports
        for line in report.warnings
    ]


def import_corpus(
    workspace: Workspace,
    person: Person,
    files: Sequence[tuple[Path, Split | None]],
    name: str,
    *,
    id_infon: str | None = None,
    on_conflict: OnConflict = OnConflict.STOP,
    vocabularies: Sequence[str] = (),
    partly_annotated: bool = False,
    layouts: Layouts | None = None,
    offer_corrections: bool = False,
    progress: Progress = silent,
) -> list[FileReport]:
    """Import files, folders or archives into a corpus, which is created if it is new.

    Without a split, a document goes to the one that it is marked with, else to the one that its
    file's name suggests.
    """
    policy.require(person, Permission.IMPORT)
    checked_name(name, "corpus")
    options = ImportOptions(
        id_infon, on_conflict, partly_annotated, vocabularies, offer_corrections
    )
    with ExitStack() as stack:
        inputs = [
            (file, split)
            for path, split in files
            for file in stack.enter_context(unpacked([path], progress=progress))
        ]
        return import_sets(workspace, person, sort_files(inputs, layouts), name, options, progress)


def import_sets(
    workspace: Workspace,
    person: Person,
    files: SortedFiles,
    name: str,
    options: ImportOptions,
    progress: Progress,
) -> list[FileReport]:
    """Store the sets as pending imports, and publish them all in one last transaction."""
    policy.require(person, Permission.IMPORT)
    name = checked_name(name, "corpus")
    chosen = [get_vocabulary(workspace, vocabulary) for vocabulary in options.vocabularies]
    for file_set in files.sets:
        if file_set.problem:
            raise file_set.problem
    with workspace.exclusive("corpus import", progress):
        corpora.purge(workspace.database)
        try:
            corpus = find_corpus(workspace, name) or _begin_corpus(workspace, name)
            lexicon = open_lexicon(workspace, chosen or corpus_vocabularies(workspace, corpus, ()))
            importer = _Importer(workspace.database, corpus.id, lexicon, options)
            for file_set, step in stages(progress, files.sets):
                importer.add(file_set, files.short_name(file_set), step)
            if importer.pending:
                importer.pending[0].report.left_out = files.left_out
            importer.publish()
        finally:
            corpora.purge(workspace.database)
    return [pending.report for pending in importer.pending]


def _begin_corpus(workspace: Workspace, name: str) -> corpora.Corpus:
    return corpora.Corpus(workspace.database.apply(corpora.begin_corpus, name), name, None, None)


@dataclass(slots=True)
class _Import:
    id: int
    report: FileReport
    collection: Collection
    names: DocumentNames
    types: set[str] = field(default_factory=set)
    """The entity types of its file's mentions."""


@dataclass(frozen=True, slots=True)
class _Incoming:
    labels: FileLabels
    annotated: AnnotatedText
    split: Split
    marked: Split | None
    """The split that the document itself names."""
    as_written: Document


class _Importer:
    def __init__(
        self, database: Database, corpus: int, lexicon: Lexicon, options: ImportOptions
    ) -> None:
        self._database, self._corpus, self._lexicon = database, corpus, lexicon
        self._options, self._id_infon = options, options.id_infon
        self._sources: dict[int, ImportSource] = {}
        self._finder = CorrectionFinder(database, corpus, options)
        self.pending: list[_Import] = []

    def add(self, file_set: DocumentSet, label: str, progress: Progress) -> None:
        """Store a set as one import for each split that its documents go to."""
        reader = SetReader(file_set)
        notes = ImportNotes(self._lexicon, self._id_infon)
        by_split: dict[Split, _Import] = {}
        for chunk in self._chunks(file_set, reader):
            progress(reader.share_read, f"Importing {label}")
            split = chunk[0].split
            if split not in by_split:
                by_split[split] = self._begin(file_set, label, chunk[0], reader.collection)
            target = by_split[split]
            with self._database.read() as connection:
                prepared = [self._prepare(connection, each, target, notes) for each in chunk]
            self._database.apply(documents.add, [new for _, new in prepared if new])
            target.names.unsaved.clear()
            again = [
                (assigned.name, incoming.as_written)
                for incoming, (assigned, _) in zip(chunk, prepared, strict=True)
                if assigned.has_stored_text
            ]
            if again and self._options.offer_corrections:
                self._finder.compare(file_set, label, again)
        if self._id_infon and notes.infon_keys and not notes.found_ids:
            raise CuralinkError(
                f"{label}: no annotation has the infon {self._id_infon!r}; "
                f"choose from {', '.join(sorted(notes.infon_keys)[:8])}."
            )
        added = list(by_split.values())
        types = {entity_type for part in added for entity_type in part.types}
        warnings = notes.summary() + [line for part in added for line in part.names.warnings()]
        warnings += reader.warnings + notes.misplaced
        added[0].report.warnings = warnings[:_MOST_WARNINGS]
        if more := len(warnings[_MOST_WARNINGS:]) + notes.unlisted:
            added[0].report.warnings.append(f"… and {more:,} more warnings.")
        self.pending += [replace(part, types=types) for part in added]

    def publish(self) -> None:
        found = self._finder.finish()
        with self._database.write() as connection:
            if found:
                self._report(found, found.store(connection, self._corpus))
            for part in self.pending:
                if part.report.documents:
                    report = asdict(part.report)
                    complete_for = () if self._options.partly_annotated else sorted(part.types)
                    corpora.publish_import(
                        connection, self._corpus, part.id, part.collection, report, complete_for
                    )
            copies = (copy for part in self.pending for copy in part.names.copies)
            splits.add_copies(connection, self._corpus, copies)
            if self._options.vocabularies:
                corpora.set_vocabularies(connection, self._corpus, self._options.vocabularies)

    def _report(self, found: FoundCorrections, corrections_id: int | None) -> None:
        firsts = {part.report.file: part.report for part in reversed(self.pending)}
        for label in found.offered + found.set_apart:
            report = firsts[label]
            report.corrections, report.set_apart = found.offered[label], found.set_apart[label]
            report.corrections_id = corrections_id
        for label, notes in found.notes_by_set.items():
            firsts[label].warnings += notes

    def _begin(
        self, file_set: DocumentSet, label: str, first: _Incoming, collection: Collection
    ) -> _Import:
        report = FileReport(label, str(file_set.format), first.split, repeats=file_set.repeats)
        report.split_guessed = file_set.guessed and not first.marked
        import_id = self._database.apply(corpora.begin_import, self._corpus, label, self._id_infon)
        has_rows = file_set.format in (CorpusFormat.TABLE, CorpusFormat.JSON_LINES)
        self._sources[import_id] = ImportSource(
            file_set.name, file_set.repeats, file_set.predicted, has_rows
        )
        names = DocumentNames(self._corpus, self._options, self._sources, import_id)
        return _Import(import_id, report, collection, names)

    def _chunks(self, file_set: DocumentSet, reader: SetReader) -> Iterator[list[_Incoming]]:
        """Yield chunks of one split. Their length is limited too, as a full text is long."""
        incoming = (self._read_labels(file_set, document) for document in reader.documents())
        for _, run in groupby(incoming, key=lambda document: document.split):
            chunk, characters = [], 0
            for document in run:
                chunk.append(document)
                characters += sum(len(block.text) for block in document.annotated.text.blocks)
                is_long = characters > _CHARACTERS_PER_TRANSACTION
                if len(chunk) == _DOCUMENTS_PER_TRANSACTION or is_long:
                    yield chunk
                    chunk, characters = [], 0
            if chunk:
                yield chunk

    def _read_labels(self, file_set: DocumentSet, document: Document) -> _Incoming:
        marked = marked_split(document)
        split = marked if marked and file_set.guessed else file_set.split
        labels = file_labels(with_split_mark(document, None), self._id_infon)
        annotated = read_mentions(labels.document, self._id_infon)
        annotated = replace(annotated, mentions=annotated.mentions + labels.detected)
        if file_set.format in (CorpusFormat.BRAT, CorpusFormat.PUBTATOR):
            name = self._respelled.stored_name(document.id, annotated.text.fingerprint)
            labels = replace(labels, document=replace(labels.document, id=name))
        return _Incoming(labels, annotated, split, marked, document)

    @cached_property
    def _respelled(self) -> RespelledNames:
        return self._database.query(RespelledNames, self._corpus)

    def _prepare(
        self, connection: Connection, incoming: _Incoming, target: _Import, notes: ImportNotes
    ) -> tuple[AssignedName, NewDocument | None]:
        report, document, annotated = target.report, incoming.labels.document, incoming.annotated
        content = json.dumps(document_to_json(document), sort_keys=True).encode()
        fingerprint = hashlib.sha256(content).hexdigest()[:24]
        assigned = target.names.assign(
            connection, document.id, annotated.text.fingerprint, fingerprint, report.split
        )
        if not assigned.is_new:
            report.already_there += 1
            return assigned, None
        target.types.update(m.type for m in annotated.mentions if not m.unconfirmed)
        notes.add_document(incoming.labels, annotated)
        notes.other_split += incoming.marked not in (None, incoming.split)
        new = NewDocument.of(
            document,
            annotated,
            mention_keys(annotated),
            self._id_infon,
            corpus_id=self._corpus,
            import_id=target.id,
            name=assigned.name,
            split=report.split,
            content_fingerprint=fingerprint,
        )
        report.documents += 1
        report.annotations += new.columns["annotation_count"] + len(incoming.labels.detected)
        return assigned, new
