"""Adds documents to a corpus: all the files, or nothing."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from itertools import count
from pathlib import Path

from core.documents import Document, Split
from core.errors import CuralinkError
from core.formats.bioc_json import document_to_json
from core.formats.corpus_files import CorpusFile
from core.linking.lexicon import Lexicon
from core.mentions import read_mentions
from core.progress import Progress, silent, stage
from core.text.abbreviations import mention_keys
from core.text.plurals import counted
from db import corpora, documents
from db.documents import NewDocument
from db.rows import chunked
from workflows.corpora import corpus_vocabularies, list_corpora
from workflows.import_notes import ImportNotes
from workflows.vocabularies import get_vocabulary, open_lexicon
from workflows.workspace import Workspace, checked_name

_DOCUMENTS_PER_TRANSACTION = 100
_MOST_WARNINGS = 200


class OnConflict(StrEnum):
    """What to do with a document whose id is taken by a different one."""

    STOP = "stop"
    SKIP = "skip"
    KEEP_BOTH = "keep-both"


@dataclass(slots=True)
class FileReport:
    file: str
    format: str
    split: Split
    documents: int = 0
    annotations: int = 0
    already_there: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        added = (
            f"{counted(self.documents, 'document')} with {counted(self.annotations, 'annotation')}"
        )
        known = f"; already there: {self.already_there:,}" if self.already_there else ""
        return f"{self.file} ({self.format}): added {added} to {self.split}{known}."


@dataclass(frozen=True, slots=True)
class _Known:
    text: str
    content: str
    split: Split
    file: int | None = None
    """The import that is adding it now, if one is."""


def guess_split(file_name: str) -> Split:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[a-z])", " ", file_name).lower()
    if re.search(r"(?<![a-z])test(s|ing|set)?(?![a-z])", words):
        return Split.TEST
    return Split.DEV if re.search(r"(?<![a-z])(dev(?![a-z])|develop|valid)", words) else Split.TRAIN


def import_corpus(
    workspace: Workspace,
    files: Sequence[tuple[Path, Split]],
    name: str,
    *,
    id_infon: str | None = None,
    on_conflict: OnConflict = OnConflict.STOP,
    vocabularies: Sequence[str] = (),
    partly_annotated: bool = False,
    progress: Progress = silent,
) -> list[FileReport]:
    name = checked_name(name, "corpus")
    chosen = [get_vocabulary(workspace, each) for each in vocabularies]
    opened = [(CorpusFile(path), split) for path, split in files]
    with workspace.exclusive("corpus import", progress):
        corpora.purge(workspace.database)
        try:
            corpus = next((each for each in list_corpora(workspace) if each.name == name), None)
            if corpus is None:
                with workspace.database.write() as connection:
                    corpus = corpora.Corpus(
                        corpora.begin_corpus(connection, name), name, None, None
                    )
            lexicon = open_lexicon(workspace, chosen or corpus_vocabularies(workspace, corpus, ()))
            importer = _Importer(workspace, corpus.id, lexicon, id_infon, on_conflict)
            added = [
                importer.add(file, split, stage(progress, n / len(opened), (n + 1) / len(opened)))
                for n, (file, split) in enumerate(opened)
            ]
            with workspace.database.write() as connection:
                for (file, _), (import_id, report) in zip(opened, added, strict=True):
                    if report.documents:
                        corpora.publish_import(
                            connection,
                            corpus.id,
                            import_id,
                            file.collection,
                            asdict(report),
                            () if partly_annotated else sorted(importer.types[import_id]),
                        )
                if vocabularies:
                    corpora.set_vocabularies(connection, corpus.id, vocabularies)
        finally:
            corpora.purge(workspace.database)
    return [report for _, report in added]


class _Importer:
    def __init__(
        self,
        workspace: Workspace,
        corpus: int,
        lexicon: Lexicon,
        id_infon: str | None,
        on_conflict: OnConflict,
    ) -> None:
        self._database = workspace.database
        self._corpus = corpus
        self._lexicon = lexicon
        self._id_infon = id_infon
        self._on_conflict = on_conflict
        self.types: dict[int, set[str]] = defaultdict(set)
        """Of each import's mentions."""
        with self._database.read() as connection:
            self._known = {
                each.name: _Known(each.text_fingerprint, each.content_fingerprint, each.split)
                for each in documents.entries(connection, corpus)
            }

    def add(self, file: CorpusFile, split: Split, progress: Progress) -> tuple[int, FileReport]:
        report = FileReport(file.source.name, file.format, split)
        notes = ImportNotes(self._lexicon, self._id_infon)
        with self._database.write() as connection:
            import_id = corpora.begin_import(connection, self._corpus, report.file, self._id_infon)
        for chunk in chunked(file.documents(), _DOCUMENTS_PER_TRANSACTION):
            progress(file.source.share_read, f"Importing {report.file}")
            new = [row for each in chunk if (row := self._prepare(each, import_id, report, notes))]
            with self._database.write() as connection:
                documents.add(connection, new)
        if self._id_infon and notes.infon_keys and not notes.found_ids:
            raise CuralinkError(
                f"{report.file}: no annotation has the infon {self._id_infon!r}; "
                f"choose from {', '.join(sorted(notes.infon_keys)[:8])}."
            )
        warnings = notes.summary() + file.source.warnings + report.warnings + notes.misplaced
        report.warnings = warnings[:_MOST_WARNINGS]
        if len(warnings) > _MOST_WARNINGS:
            report.warnings.append(f"… and {len(warnings) - _MOST_WARNINGS:,} more warnings.")
        return import_id, report

    def _prepare(
        self, document: Document, import_id: int, report: FileReport, notes: ImportNotes
    ) -> NewDocument | None:
        annotated = read_mentions(document, self._id_infon)
        content = json.dumps(document_to_json(document), sort_keys=True).encode()
        this = _Known(
            annotated.text.fingerprint,
            hashlib.sha256(content).hexdigest()[:24],
            report.split,
            import_id,
        )
        name = self._free_name(document.id, this, report)
        if name is None:
            report.already_there += 1
            return None
        self._known[name] = this
        self.types[import_id].update(each.type for each in annotated.mentions)
        notes.look_at(document, annotated)
        new = NewDocument.of(
            document,
            annotated,
            mention_keys(annotated),
            corpus_id=self._corpus,
            import_id=import_id,
            name=name,
            split=report.split,
            content_fingerprint=this.content,
        )
        report.documents += 1
        report.annotations += new.columns["annotation_count"]
        return new

    def _free_name(self, document_id: str, this: _Known, report: FileReport) -> str | None:
        """The name to store a document under, or None to leave it out."""
        for copy in count(1):
            name = document_id if copy == 1 else f"{document_id}~{copy}"
            known = self._known.get(name)
            if known is None:
                break
            problem = None
            if known.content == this.content:
                if known.split != this.split:
                    problem = f"is in the {known.split} split already, and stays there"
                elif known.file == this.file:
                    problem = "stands twice in the file, and is stored once"
            elif self._on_conflict is OnConflict.KEEP_BOTH:
                continue
            elif known.text == this.text:
                problem = "is there already with the same text; its stored annotations were kept"
            elif self._on_conflict is OnConflict.SKIP:
                problem = "is there already with another text; this one was skipped"
            else:
                raise CuralinkError(
                    f"{report.file}: document {document_id} is there already with another text; "
                    "choose to skip it or to keep both (--on-conflict skip or keep-both)."
                )
            if problem:
                report.warnings.append(f"Document {document_id} {problem}.")
            return None
        if name != document_id:
            report.warnings.append(
                f"Document {document_id} differs from the stored one; added as {name}."
            )
        return name
