"""Keeps each version's cases. After a decision, only its documents are examined again."""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from core.analysis.cases import Cases
from core.errors import CuralinkError
from core.progress import Progress, silent, stages
from db.corpora import documents
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import actions
from db.models import predictions
from db.models.models import ModelVersion
from db.rows import chunked
from db.vocabularies import retired
from workflows.corpora.corpora import corpus_vocabularies
from workflows.evaluation.analysis_files import corpus_folder, write_analysis, written_at
from workflows.evaluation.examine import Examiner
from workflows.evaluation.subsets import Spans, Subset
from workflows.models.kinds.registry import kind_of
from workflows.models.models import model_name, version_of
from workflows.models.nesting import is_nested
from workflows.training.run_inputs import unchanged_inputs
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.change_feed import Changes
from workflows.workspace.workspace import Workspace

_FORMAT = 4
_DOCUMENTS_AT_ONCE = 500
_SNAPSHOTS_KEPT = 12


@dataclass(frozen=True, slots=True)
class CachedCases:
    cases: Cases
    is_whole: bool
    """False while some of the documents have never been examined."""
    is_current: bool
    is_provisional: bool
    """Some causes may change once the model has been run again."""
    examined: int
    """The mentions that were examined for this reading."""


@dataclass(frozen=True, eq=False)
class _Snapshot:
    stamp: str
    file_time: int = 0
    last_action: int = 0
    examined: frozenset[int] = frozenset()
    outdated: frozenset[int] = frozenset()
    cases: Cases = field(default_factory=Cases.of)

    def due(self, entries: Sequence[DocumentEntry]) -> list[DocumentEntry]:
        return [e for e in entries if e.id not in self.examined or e.id in self.outdated]

    def with_cases(self, entries: Sequence[DocumentEntry], cases: Cases) -> "_Snapshot":
        ids = {entry.id for entry in entries}
        return replace(
            self,
            examined=self.examined | ids,
            outdated=self.outdated - ids,
            cases=self.cases.updated(ids, cases),
        )


class ErrorAnalysisCache:
    def __init__(
        self, workspace: Workspace, corpus: Corpus, model: ModelVersion, spans: Spans
    ) -> None:
        self._workspace, self._corpus, self._model, self._spans = workspace, corpus, model, spans
        self._path = corpus_folder(workspace, corpus.id) / f"v{model.id}-{spans}.zip"
        with workspace.database.read() as connection:
            run = predictions.runs(connection, corpus.id).get(version_of(model))
            revision = documents.revision(connection, corpus.id)
            replaced = sorted(retired.replacements(connection, corpus.id).items())
        if run is None:
            raise CuralinkError(
                f"{model_name(model.id)} hasn't predicted {corpus.name}; make it active first."
            )
        self._run = run
        self._in_memory = workspace.caches.named("cases", _SNAPSHOTS_KEPT)
        self._needs_model = spans is Spans.DETECTED and kind_of(model).has_detector
        bare = [release for release in list_vocabularies(workspace) if not release.name_count]
        chosen = (*corpus_vocabularies(workspace, corpus), *bare)
        used = [(v.id, v.types, v.fingerprint) for v in chosen]
        as_active = replace(corpus, active_model=version_of(model))
        nested = self._needs_model and is_nested(workspace, as_active)
        self.stamp = repr((_FORMAT, run.id, revision, used, replaced, nested))

    def read(
        self, entries: Sequence[DocumentEntry], entity_type: str | None, allowance: int
    ) -> CachedCases:
        """Return the known cases. Examine up to `allowance` mentions now, without the model."""
        snapshot = self._current()
        due, examined = snapshot.due(entries), 0
        work = sum(entry.mention_count for entry in due)
        if due and work <= allowance and not self._needs_model:
            snapshot = snapshot.with_cases(due, self._examiner().cases(due, thorough=False))
            due, examined = [], work
        self._remember(snapshot)
        cases = snapshot.cases.only([entry.id for entry in entries], entity_type)
        is_whole = all(entry.id in snapshot.examined for entry in due)
        return CachedCases(cases, is_whole, not due, cases.mentions["provisional"].any(), examined)

    def complete(self, subset: Subset, progress: Progress = silent) -> None:
        """Run the model on the subset, and examine other documents from stored predictions."""
        with (
            self._workspace.exclusive("analysis", progress),
            unchanged_inputs(self._workspace, [self._corpus]) as inputs,
        ):
            snapshot = self._current()
            entries = self._workspace.database.query(documents.entries, self._corpus.id)
            rows = snapshot.cases.mentions
            provisional = set(rows["document"][rows["provisional"]])
            due = {entry.id for entry in snapshot.due(entries)}
            wanted = [e for e in entries if subset.has(e) and (e.id in due or e.id in provisional)]
            others = [e for e in entries if e.id in due and not subset.has(e)]
            chunks = [(chunk, True) for chunk in chunked(wanted, _DOCUMENTS_AT_ONCE)]
            if not self._needs_model:
                chunks += [(chunk, False) for chunk in chunked(others, _DOCUMENTS_AT_ONCE)]
            step = f"Examining {model_name(self._model.id)} on {self._spans} spans"
            examiner = self._examiner()
            for number, (chunk, thorough) in enumerate(chunks):
                progress(number / len(chunks), step)
                snapshot = snapshot.with_cases(chunk, examiner.cases(chunk, thorough=thorough))
            inputs.check()
            write_analysis(self._path, _pack(snapshot))
            self._remember(replace(snapshot, file_time=written_at(self._path)))

    def _examiner(self) -> Examiner:
        return Examiner(self._workspace, self._corpus, self._model, self._run, self._spans)

    def _current(self) -> _Snapshot:
        file_time = written_at(self._path)
        snapshot: _Snapshot | None = self._in_memory.get(self._path, (self.stamp, file_time))
        snapshot = snapshot or replace(_unpack(self._path, self.stamp), file_time=file_time)
        with self._workspace.database.read() as connection:
            changes = Changes(connection, self._corpus.id, snapshot.last_action)
            changed = changes.document_ids() if changes and snapshot.examined else set()
        return replace(
            snapshot, last_action=changes.last_action, outdated=snapshot.outdated | changed
        )

    def _remember(self, snapshot: _Snapshot) -> None:
        self._in_memory.put(self._path, snapshot, (snapshot.stamp, snapshot.file_time))


def analysis_state(workspace: Workspace, corpus: Corpus) -> str:
    """Return a stamp that changes with labels, documents, predictions and vocabularies."""
    with workspace.database.read() as connection:
        state = (
            str(workspace.root),
            corpus,
            actions.last_id(connection, corpus.id),
            documents.revision(connection, corpus.id),
            [run.id for run in predictions.runs(connection, corpus.id).values()],
        )
    releases = [(v.id, v.types, v.fingerprint) for v in list_vocabularies(workspace)]
    return repr((*state, releases))


def analyse(
    workspace: Workspace,
    corpus: Corpus,
    model: ModelVersion,
    subset: Subset = Subset.ALL,
    progress: Progress = silent,
) -> None:
    for spans, step in stages(progress, Spans.of(model)):
        ErrorAnalysisCache(workspace, corpus, model, spans).complete(subset, step)


def _pack(snapshot: _Snapshot) -> bytes:
    about = {"stamp": snapshot.stamp, "action": snapshot.last_action}
    progress = {"examined": sorted(snapshot.examined), "outdated": sorted(snapshot.outdated)}
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("about.json", json.dumps(about | progress))
        archive.writestr("mentions.parquet", snapshot.cases.mentions.to_parquet(index=False))
        archive.writestr(
            "document_counts.parquet", snapshot.cases.document_counts.to_parquet(index=False)
        )
    return out.getvalue()


def _unpack(path: Path, stamp: str) -> _Snapshot:
    try:
        with zipfile.ZipFile(path) as archive:
            about = json.loads(archive.read("about.json"))
            if about["stamp"] != stamp:
                return _Snapshot(stamp)
            tables = (archive.read(f"{name}.parquet") for name in ("mentions", "document_counts"))
            cases = Cases(*(pd.read_parquet(io.BytesIO(table)) for table in tables))
        examined, outdated = frozenset(about["examined"]), frozenset(about["outdated"])
    except (OSError, ValueError, KeyError, zipfile.BadZipFile):
        return _Snapshot(stamp)
    return _Snapshot(stamp, 0, about["action"], examined, outdated, cases)
