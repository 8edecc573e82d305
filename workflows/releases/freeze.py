"""Freezes a corpus. A release keeps its files' bytes, since no later writer could be relied on."""

import hashlib
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib import metadata
from pathlib import Path

from core.corpus.documents import Collection, Split
from core.curation.teams import Person
from core.curation.viewer import EVERYONE
from core.drafts import draft_folder
from core.errors import CuralinkError
from core.formats.corpora import corpus_files
from core.formats.corpora.corpus_files import OutputFormat
from core.formats.corpora.losses import Losses
from core.formats.tables import spreadsheets
from core.progress import Progress, silent, stage
from core.releases.sheet import ReleaseCounter, Sheet
from db.corpora import documents
from db.corpora.corpora import Corpus
from db.curation import actions
from db.curation.actions import ActionKind, Actor
from db.database import Connection
from db.releases import files, frozen_documents, releases
from db.releases.files import ReleaseFile
from db.releases.releases import CorpusRelease
from db.rows import chunked, yield_to_writers
from db.schema import now
from workflows.corpora import link_table
from workflows.corpora.corpora import corpus_vocabularies, get_corpus
from workflows.corpora.export import file_header, relabel_documents
from workflows.corpora.export_log import ExportRecorder
from workflows.corpora.exported_state import exported_batches
from workflows.models.models import active_model
from workflows.models.predict import prepare_untrained
from workflows.project.guidelines import read_guidelines
from workflows.releases import sheet_sources
from workflows.releases.export import FORMATS
from workflows.releases.frozen_state import frozen_batch
from workflows.releases.releases import (
    DRAFTS,
    RELEASE_LOCK,
    check_name_is_free,
    free_name,
    get_release,
)
from workflows.releases.spool import Spool
from workflows.teams.blind_work import describe_blind_work, unadjudicated_work
from workflows.training.training_data import Completeness
from workflows.vocabularies.concepts import concept_name
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.workspace import Workspace

# Small, since a move to another database holds 2,000 rows at once.
_PIECE_BYTES = 128 * 1024
_PIECES_PER_WRITE = 32
_SHARE_OF_READING = 0.15


def freeze_release(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    name: str,
    *,
    with_predictions: bool = False,
    progress: Progress = silent,
) -> CorpusRelease:
    """Freeze the curated state in every format. Nothing of it shows until all is stored."""
    name = free_name(workspace, person, corpus, name)
    with workspace.exclusive(RELEASE_LOCK, progress):
        # The wait may have been long.
        workspace.database.query(check_name_is_free, corpus.id, name)
        corpus = get_corpus(workspace, corpus.name)
        releases.purge(workspace.database)
        if with_predictions:
            model = active_model(workspace, corpus)
            prepare_untrained(workspace, corpus, model, stage(progress, 0, 0))
        (drafts := workspace.root / DRAFTS).mkdir(parents=True, exist_ok=True)
        try:
            with draft_folder(drafts) as folder:
                freezer = _Freezer(workspace, person, corpus, name, with_predictions, folder)
                freezer.read(stage(progress, 0, _SHARE_OF_READING))
                freezer.write_files(stage(progress, _SHARE_OF_READING, 1))
                freezer.publish()
        except Exception:
            with suppress(CuralinkError):
                releases.purge(workspace.database)
            raise
        return get_release(workspace, person, corpus, name)


class _Freezer:
    def __init__(
        self,
        workspace: Workspace,
        person: Person,
        corpus: Corpus,
        name: str,
        with_predictions: bool,
        folder: Path,
    ) -> None:
        self._workspace, self._person, self._corpus, self._name = workspace, person, corpus, name
        self._with_predictions, self._folder = with_predictions, folder
        self._vocabularies = corpus_vocabularies(workspace, corpus)
        self._spool = Spool(folder)
        self._headers: dict[Split | None, Collection] = {}
        self._release = 0
        self._sheet: Sheet

    def read(self, progress: Progress) -> None:
        """Read one snapshot into the spool, the frozen documents and the sheet."""
        workspace, person, corpus = self._workspace, self._person, self._corpus
        losses, counter = Losses(), ReleaseCounter()
        with workspace.database.read() as connection:
            last_action = actions.last_id(connection, corpus.id)
            if not (entries := documents.entries(connection, corpus.id)):
                raise CuralinkError(f"{corpus.name} has no documents to freeze.")
            blind = unadjudicated_work(workspace, person, corpus)
            agreement = sheet_sources.annotator_agreement(workspace, person, corpus)
            model = sheet_sources.predicting_model(workspace, corpus)
            guidelines = read_guidelines(connection, corpus.id)
            completeness = Completeness(connection, corpus.id)
            self._release = workspace.database.apply(
                releases.begin, corpus.id, self._name, last_action
            )
            batches = exported_batches(
                workspace,
                connection,
                corpus,
                entries,
                EVERYONE,
                self._with_predictions,
                losses,
                lambda share, _: progress(share, "Reading the documents"),
            )
            # PubTator has predictions without their confidence, and the other formats with it.
            for noted in (OutputFormat.PUBTATOR, OutputFormat.BIOC_XML):
                recorder = ExportRecorder(workspace.database, corpus.id, last_action, noted)
                batches = recorder.noting_predictions(batches)
            for batch in batches:
                relabelled = relabel_documents(workspace, corpus, [batch], completeness, losses)
                self._spool.add_documents(relabelled)
                self._spool.add_rows(link_table.link_rows(workspace, connection, corpus, [batch]))
                frozen = frozen_batch(workspace, self._vocabularies, batch)
                for document in frozen:
                    counter.add(document)
                rows = frozen_documents.as_rows(self._release, frozen)
                with self._writing() as writing:
                    frozen_documents.add(writing, rows)
            for part in _parts({entry.split for entry in entries}):
                self._headers[part] = file_header(connection, corpus, part)
        left_out = [f"{describe_blind_work(blind)} was left out."] if blind else []
        self._sheet = Sheet(
            corpus=corpus.name,
            release=self._name,
            frozen=now().date(),
            curalink=_own_version(),
            counts=counter.result(),
            vocabularies=sheet_sources.vocabulary_releases(self._vocabularies),
            model=model if self._with_predictions else None,
            agreement=agreement,
            guidelines=guidelines.text if guidelines else None,
            left_out=left_out + losses.warnings(),
            seed=0,
        )

    def write_files(self, progress: Progress) -> None:
        name_of = cache(partial(concept_name, self._workspace, self._vocabularies))
        counts, whole = self._sheet.counts, self._sheet.whole
        sizes = {part: (counts[part] if part else whole).documents for part in self._headers}
        done, total = 0, len(FORMATS) * sum(sizes.values())
        for extension, title in FORMATS.items():
            for part, size in sizes.items():
                of_file = stage(progress, done / total, (done := done + size) / total)
                step = f"Writing {title}" + f", {part}" * bool(part)
                path = self._folder / f"release.{extension}"
                warnings = self._write(path, part, name_of, partial(_report, of_file, step))
                checksum = self._store(path, part, warnings)
                if (extension, part) == ("jsonl", None):
                    # Unlike BioC and the archives, it has no date in it.
                    self._sheet = self._sheet.model_copy(update={"seed": int(checksum[:8], 16)})
                path.unlink()
            self._check_vocabularies()

    def publish(self) -> None:
        corpus, sheet = self._corpus.id, self._sheet.model_dump(mode="json")
        summary = f"Froze release {self._name}" + ", with predictions" * self._with_predictions
        with self._writing() as connection:
            check_name_is_free(connection, corpus, self._name)
            actor = Actor(self._person)
            action = actions.record(connection, actor, corpus, ActionKind.RELEASE, summary)
            releases.publish(connection, self._release, action, sheet)

    def _write(
        self,
        path: Path,
        part: Split | None,
        name_of: Callable[[str], str],
        report: Callable[[float], None],
    ) -> list[str]:
        if path.suffix in spreadsheets.SUFFIXES:
            spreadsheets.write_table(path, link_table.COLUMNS, self._spool.rows(part, report))
            return []
        file_format = corpus_files.output_format(path)
        marks = part is None and len(self._headers) > 1
        marks = marks or file_format is OutputFormat.JSON_LINES
        written = (d.for_format(file_format, marks) for d in self._spool.documents(part, report))
        return corpus_files.write_corpus_file(path, self._headers[part], written, name_of)

    def _store(self, path: Path, part: Split | None, warnings: Sequence[str]) -> str:
        """Store the file, and return its checksum."""
        with path.open("rb") as stream:
            checksum = hashlib.file_digest(stream, "sha256").hexdigest()
            file = ReleaseFile(path.suffix[1:], part, stream.tell(), checksum, warnings)
            with self._writing() as connection:
                stored = files.add(connection, self._release, file)
            stream.seek(0)
            pieces = map(zlib.compress, iter(partial(stream.read, _PIECE_BYTES), b""))
            for number, chunk in enumerate(chunked(enumerate(pieces), _PIECES_PER_WRITE)):
                if number:
                    yield_to_writers()
                with self._writing() as connection:
                    files.add_pieces(connection, stored, chunk)
        return checksum

    def _check_vocabularies(self) -> None:
        """Make sure that the concepts' names, which aren't read from the snapshot, still hold."""
        if {v.id for v in self._vocabularies} - {v.id for v in list_vocabularies(self._workspace)}:
            raise CuralinkError(
                "A vocabulary was replaced or deleted while the corpus was being frozen, so "
                "nothing was kept; freeze it again."
            )

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        with self._workspace.database.write() as connection:
            if not releases.is_kept(connection, self._release):
                raise CuralinkError(f"{self._corpus.name} was deleted while it was being frozen.")
            yield connection


def _parts(splits: set[Split]) -> list[Split | None]:
    """List the whole, and each split. A file without marks is a training set already."""
    present = [split for split in Split if split in splits]
    return [None] if present == [Split.TRAIN] else [None, *present]


def _report(progress: Progress, step: str, share: float) -> None:
    progress(share, step)


def _own_version() -> str:
    try:
        return metadata.version("curalink")
    except metadata.PackageNotFoundError:
        return "(from source)"
