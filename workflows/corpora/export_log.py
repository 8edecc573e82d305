"""Notes what an export was written from, to tell its later corrections from what it had."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from core.curation.corrections.file_age import Export
from core.curation.corrections.predictions import ExportedPrediction
from core.formats.corpora.corpus_files import OutputFormat
from db.curation import backlog, exports
from db.database import Database, StorageError
from workflows.corpora.exported_state import ExportedBatch


def note_flat_export(database: Database, corpus: int, last_action: int) -> None:
    """Have a table or CoNLL count on Home. An export may be how work is saved from a full disk."""
    with suppress(StorageError):
        database.apply(backlog.note_export, corpus, last_action)


class ExportRecorder:
    def __init__(
        self, database: Database, corpus: int, last_action: int, file_format: OutputFormat
    ) -> None:
        """`last_action` is the newest in the snapshot that is being exported."""
        self._database, self._corpus, self._format = database, corpus, file_format
        self._export = Export(last_action, file_format.name)
        self.warnings: list[str] = []

    def noting_predictions(self, batches: Iterable[ExportedBatch]) -> Iterator[ExportedBatch]:
        for batch in batches:
            by_document: dict[int, dict[int, ExportedPrediction]] = {}
            for mention in (m for document in batch.documents for m in document.mentions):
                if predicted := batch.predicted.get(mention.id):
                    has_confidence = self._format is not OutputFormat.PUBTATOR
                    confidence = f"{predicted.confidence:.4f}" * has_confidence
                    exported = ExportedPrediction(predicted.mention.label, confidence)
                    by_document.setdefault(mention.document, {})[mention.id] = exported
            if by_document:
                self._store(exports.add_predictions, by_document)
            yield batch

    def note_curated_state(self) -> None:
        if self._format is OutputFormat.CONLL:
            note_flat_export(self._database, self._corpus, self._export.last_action)
        self._store(exports.add, self._corpus, self._export)

    def _store(self, write: Callable[..., None], *arguments: object) -> None:
        if self.warnings or self._format is OutputFormat.CONLL:
            return
        try:
            self._database.apply(write, *arguments)
        except StorageError as problem:
            # An export may be how the work is saved from a full disk.
            self.warnings.append(
                "The export wasn't noted in the workspace, so an import would tell its "
                f"corrections less well. {problem}"
            )
