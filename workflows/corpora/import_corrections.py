"""Finds the corrections in the documents that an import brings again with the same text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from core.corpus.documents import Document
from core.curation.corrections.changes import Correction, Doubt, Kind
from core.curation.corrections.compare import Comparison, CorpusDocument, Difference
from core.curation.corrections.file_age import Export, FileAge
from core.curation.corrections.places import FileMentions
from core.curation.renamed import renamed_document
from core.formats.corpora.corpus_files import OutputFormat
from core.formats.corpora.document_files import CorpusFormat
from core.formats.corpora.document_sets import DocumentSet
from core.formats.corpora.losses import Losses
from core.text.plurals import counted
from db.corpora import corpora, documents, mentions
from db.corpora.documents import StoredDocument
from db.curation import actions, corrections, exports, type_names
from db.database import Connection, Database
from db.rows import chunked
from workflows.corpora.import_names import ImportOptions
from workflows.corpora.passed_over import passed_over
from workflows.corpora.round_trips import allow_for_format

_DOCUMENTS_PER_READ = 100
_FILES_NAMED = 3
_WITHOUT_FRAGMENTS = (CorpusFormat.PUBTATOR, CorpusFormat.XMI)


@dataclass(slots=True)
class _File:
    """What is known of a file. Where a file is one document, those of a format count as one."""

    format: CorpusFormat
    labels: dict[str, None] = field(default_factory=dict)
    differences: list[tuple[str, Difference]] = field(default_factory=list)
    """Each with its set's label."""
    age: FileAge = field(default_factory=FileAge)
    types: set[str] = field(default_factory=set)
    has_roles: bool = False
    unannotated: list[tuple[str, int]] = field(default_factory=list)
    """Its documents without mentions, which say something only beside others."""


@dataclass(frozen=True, slots=True)
class FoundCorrections:
    files: str
    last_action: int
    notes: list[str]
    notes_by_set: dict[str, list[str]]
    packed: bytes | None
    offered: Counter[str]
    """By the label of their set, as are those that are set apart."""
    set_apart: Counter[str]
    superseded: set[int]

    def store(self, connection: Connection, corpus: int) -> int | None:
        """Store them in place of what these files offered before, and return their id."""
        for earlier in corrections.waiting(connection, corpus):
            if earlier.id in self.superseded:
                corrections.remove(connection, earlier.id)
        if self.packed is None:
            return None
        return corrections.add(
            connection, corpus, self.files, self.last_action, self.notes, self.packed
        )


class CorrectionFinder:
    def __init__(self, database: Database, corpus: int, options: ImportOptions) -> None:
        self._database, self._corpus, self._options = database, corpus, options
        with database.read() as connection:
            self._last_action = actions.last_id(connection, corpus)
            self._log = exports.log(connection, corpus)
            imported = {
                file.report["format"] for file in corpora.imported_files(connection, corpus)
            }
        self._originals = [Export(0, known.name) for known in CorpusFormat if known in imported]
        self._files: dict[str, _File] = {}
        self._compared: set[int] = set()
        self._notes = Losses()
        self._notes_by_set: dict[str, Losses] = defaultdict(Losses)

    def compare(
        self, file_set: DocumentSet, label: str, incoming: Sequence[tuple[str, Document]]
    ) -> None:
        """Compare documents with the stored ones of these names. The first copy of each counts."""
        assert file_set.format is not None
        key = file_set.format if file_set.format.is_one_document else label
        file = self._files.setdefault(key, _File(file_set.format))
        with self._database.read() as connection:
            by_id, names = {}, type_names.of_corpus(connection, self._corpus)
            for name, document in incoming:
                entry = documents.find(connection, self._corpus, name)
                if entry and entry.id not in self._compared:
                    self._compared.add(entry.id)
                    by_id[entry.id] = renamed_document(document, names)
                    file.labels[label] = None
                elif entry and not (file_set.repeats or file_set.predicted):
                    note = "of a document that stands twice, the first copy was compared"
                    self._note(label, name, note)
            stored = documents.load(connection, list(by_id))
            for old in stored:
                for note, count in passed_over(connection, old, by_id[old.entry.id]).items():
                    self._note(label, old.entry.name, note, count)
        annotated = []
        for old in stored:
            found = self._read(by_id[old.entry.id], old)
            file.types.update(mention.type for mention in found.mentions)
            file.has_roles |= any(mention.label.role for mention in found.mentions)
            if found.mentions:
                annotated.append((old, found))
            else:
                file.unannotated.append((label, old.entry.id))
        self._compare(file, label, annotated)

    def finish(self) -> FoundCorrections | None:
        """Return what was found, or None if no document was there already."""
        labels = [label for file in self._files.values() for label in file.labels]
        if not labels:
            return None
        found = [pair for file in self._files.values() for pair in self._judged(file)]
        files = ", ".join(labels[:_FILES_NAMED])
        if more := len(labels[_FILES_NAMED:]):
            files += f" and {counted(more, 'other file')}"
        return FoundCorrections(
            files,
            self._last_action,
            self._notes.warnings(),
            {label: notes.warnings() for label, notes in self._notes_by_set.items()},
            corrections.packed([correction for _, correction in found]) if found else None,
            Counter(label for label, correction in found if not correction.doubts),
            Counter(label for label, correction in found if correction.doubts),
            self._database.query(self._superseded, files),
        )

    def _note(self, label: str, document: str, note: str, count: int = 1) -> None:
        for notes in (self._notes, self._notes_by_set[label]):
            notes.add(note, count, document=document)

    def _superseded(self, connection: Connection, files: str) -> set[int]:
        """Find what files of these names offered before, unless that was for other documents."""
        return {
            earlier.id
            for earlier in corrections.waiting(connection, self._corpus)
            if earlier.files == files
            if self._compared.issuperset(
                c.document for c in corrections.load(connection, earlier.id)
            )
        }

    def _read(self, document: Document, stored: StoredDocument) -> FileMentions:
        """Read the ids where an export puts them: under the key of the document's first file."""
        keys = {key for _, annotation in document.all_annotations() for key in annotation.infons}
        own_key = stored.id_infon if stored.id_infon in keys else None
        return FileMentions.of(document, self._options.id_infon or own_key)

    def _compare(
        self, file: _File, label: str, pairs: Sequence[tuple[StoredDocument, FileMentions]]
    ) -> None:
        ids = [stored.entry.id for stored, _ in pairs]
        with self._database.read() as connection:
            all_mentions, trails = mentions.with_trails(connection, ids)
            predictions = exports.predictions(connection, ids)
        by_document = defaultdict(list)
        for mention in all_mentions:
            by_document[mention.document].append(mention)
        differing = []
        for stored, found in pairs:
            id_, name = stored.entry.id, stored.entry.name
            document = CorpusDocument(
                id_, name, stored.content, by_document[id_], trails, predictions[id_]
            )
            has_fragments = file.format not in _WITHOUT_FRAGMENTS
            comparison = Comparison(document, found, self._log, has_fragments=has_fragments)
            findings = comparison.findings()
            if findings.differences or findings.notes:
                differing.append((comparison, stored.id_infon))
            else:
                file.age.add(findings.age)
        for file_format in self._formats_passed(file.format):
            allow_for_format(differing, file_format)
        for comparison, _ in differing:
            findings = comparison.findings()
            file.age.add(findings.age)
            file.differences += [(label, difference) for difference in findings.differences]
            for note, count in findings.notes.items():
                self._note(label, comparison.document.name, note, count)

    def _formats_passed(self, file_format: CorpusFormat) -> list[OutputFormat]:
        """List the file's format, and the exports' if it must have been converted from one."""
        names = {export.format for export in self._log.exports}
        names = {file_format.name} if file_format.name in names else {file_format.name, *names}
        return [known for known in OutputFormat if known.name in names]

    def _judged(self, file: _File) -> Iterator[tuple[str, Correction]]:
        """Yield the file's corrections, with the doubts that only the whole file can raise."""
        for chunk in chunked(file.unannotated if file.types else (), _DOCUMENTS_PER_READ):
            for label in dict.fromkeys(label for label, _ in chunk):
                ids = [document for of_set, document in chunk if of_set == label]
                stored = self._database.query(documents.load, ids)
                self._compare(file, label, [(document, FileMentions()) for document in stored])
        seen = file.age.probably_seen([*self._originals, *self._log.exports], file.format.name)
        for label, difference in file.differences:
            correction = difference.correction
            doubts = set(correction.doubts)
            if difference.needs_action > seen:
                doubts.add(Doubt.CONFLICT)
            may_lack_it = (
                self._options.partly_annotated or correction.subject.type not in file.types
            )
            if Kind.REMOVED in correction.kinds and may_lack_it:
                doubts.add(Doubt.MISSING)
            if difference.needs_roles and not file.has_roles:
                doubts.add(Doubt.MISSING)
            yield label, replace(correction, doubts=tuple(d for d in Doubt if d in doubts))
