"""Links each file of a folder into a file of its own, and goes on where an earlier run stopped."""

import hashlib
import posixpath
import re
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from pathlib import Path

from core.corpus.batches import file_batches, freeing_parsers
from core.curation.teams import Person
from core.errors import CuralinkError
from core.formats.corpora.corpus_files import EXTENSIONS
from core.formats.corpora.folder_entries import FolderEntry, folder_entries
from core.formats.output_files import check_writable
from core.progress import Progress, silent
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from db.vocabularies import retired
from workflows.batches.document_linker import Tally
from workflows.batches.link_file import LinkBatch, LinkOptions, LinkReport, LinkTask, write_linked
from workflows.batches.output_folder import OutputFolder, Record, claimed_folder, digest
from workflows.corpora.corpora import corpus_vocabularies
from workflows.models.models import active_model, model_name
from workflows.synonymy.verdicts import last_verdict
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.change_feed import labels_revision
from workflows.workspace.process_pool import in_processes, until_stopped
from workflows.workspace.workspace import Workspace, is_disk_full

_MOST_NAMED = 5
_MOST_WARNINGS = 100
_PARTICULARS = re.compile(r"\(.*\)|\d[\d,]*")


@dataclass(frozen=True, slots=True)
class Failure:
    file: str
    error: str


@dataclass(slots=True)
class FolderReport(LinkReport):
    """Its documents and mentions are those of all the outputs, skipped ones too."""

    linked: int = 0
    skipped: int = 0
    left_out: list[str] = field(default_factory=list)
    failed: list[Failure] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one file. With neither a record nor an error, it holds no documents."""

    entry: FolderEntry
    record: Record | None = None
    was_skipped: bool = False
    error: str | None = None


@dataclass(frozen=True, slots=True)
class FolderTask:
    """What a process needs to link any of the folder's files."""

    linking: LinkTask
    outputs: OutputFolder
    made_with: str

    def open(self, workspace: Workspace) -> Callable[[FolderEntry], Outcome]:
        """Open it in a pool's process."""
        open_model = cache(partial(self.linking.open, workspace))
        return partial(self.link, open_model=open_model, progress=until_stopped)

    def link(
        self, entry: FolderEntry, open_model: Callable[[], LinkBatch], progress: Progress
    ) -> Outcome:
        """Link one file, unless that is done. Raise only what would fail for every file."""
        try:
            if not entry.holds_documents(self.linking.options.layout):
                return Outcome(entry)
            read = digest(entry.paths)
            if record := self.outputs.standing_record(entry.output, self.made_with, read):
                # A worker may have written it in this run, and died before it could say so.
                return Outcome(entry, record, was_skipped=record.run != self.outputs.drafts.name)
            self.outputs.check_may_replace(entry.output, entry.paths[0], read)
        except Exception as problem:  # noqa: BLE001
            return _failed(entry, problem)
        link = open_model()
        try:
            return Outcome(entry, self._write(entry, read, link, progress))
        except Exception as problem:
            if is_disk_full(problem):
                raise
            return _failed(entry, problem)

    def _write(self, entry: FolderEntry, read: str, link: LinkBatch, progress: Progress) -> Record:
        file, file_format = entry.open(self.linking.options.layout), self.linking.options.format
        if (target := self.outputs.root / entry.output).exists():
            check_writable(target)
        with self.outputs.draft() as draft:
            linked = map(link, file_batches(file.documents()))
            tally, warnings = write_linked(file, linked, draft, file_format, progress)
            record = Record(
                made_with=self.made_with,
                input=read,
                output=digest([draft]),
                tally=tally,
                warnings=warnings,
                source=str(entry.paths[0]),
                run=self.outputs.drafts.name,
            )
            self.outputs.publish(draft, entry.output, record)
        return record


Cluster = Callable[[FolderTask, Sequence[FolderEntry]], Generator[Outcome, None, None]]


def link_folder(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    folder: Path,
    out: Path,
    options: LinkOptions,
    progress: Progress = silent,
    *,
    pack: Path | None = None,
    processes: int = 1,
    cluster: Cluster | None = None,
) -> FolderReport:
    """Link the folder's files. One that fails is reported, and the others go on.

    `pack` is the file that the workspace was unpacked from, if any.
    """
    policy.require(person, Permission.VIEW)
    folder, out = folder.resolve(), out.resolve()
    extension = next(key for key, value in EXTENSIONS.items() if value is options.format)
    entries = folder_entries(folder, extension, out)
    _check_outputs(workspace, folder, out, entries)
    linking = LinkTask(person, corpus, options)
    state = digest([pack]) if pack else _state(workspace, corpus)
    made_with = hashlib.sha256(repr((state, options)).encode()).hexdigest()
    report, tally = FolderReport(model_name(corpus.active_model)), Tally()
    of_files: dict[str, list[str]] = {}

    def advance(share: float, step: str) -> None:
        done = report.linked + report.skipped + len(report.left_out) + len(report.failed)
        counts = f"{done:,} of {counted(len(entries), 'file')} done"
        counts += f", {len(report.failed):,} failed" * bool(report.failed)
        progress((done + share) / len(entries), f"{counts}. {step}" if step else counts)

    with claimed_folder(out) as outputs:
        recorded = outputs.recorded()
        if others := [
            e.output for e in entries if e.output not in recorded and (out / e.output).exists()
        ]:
            raise CuralinkError(
                f"{out} has {_some(others)}, which no earlier run wrote there and this one would "
                "replace; choose another folder."
            )
        task = FolderTask(linking, outputs, made_with)
        if cluster:
            outcomes = cluster(task, entries)
        elif processes > 1:
            linking.prepare(workspace, progress)
            outcomes = in_processes(workspace, task.open, entries, processes, len(entries))
        else:
            open_model = cache(partial(linking.open, workspace, progress))
            outcomes = (task.link(entry, open_model, advance) for entry in freeing_parsers(entries))
        advance(0.0, "")
        with closing(outcomes):
            for outcome in outcomes:
                name = outcome.entry.file.name
                if outcome.record:
                    tally += outcome.record.tally
                    report.skipped += outcome.was_skipped
                    report.linked += not outcome.was_skipped
                    of_files[name] = outcome.record.warnings
                elif outcome.error:
                    report.failed.append(Failure(name, outcome.error))
                else:
                    report.left_out.append(name)
                advance(0.0, "")
    stray = recorded - {entry.output for entry in entries}
    report.left_out.sort()
    report.failed.sort(key=lambda failure: failure.file)
    if len(report.left_out) == len(entries):
        raise CuralinkError(
            f"{folder} holds no documents, only {_some(report.left_out)}; "
            "give one of these alone to see why it isn't taken."
        )
    report.documents, report.mentions = tally.documents, tally.mentions
    report.warnings = linking.warnings(folder.name, tally) + _notes(report, sorted(stray), of_files)
    return report


def _state(workspace: Workspace, corpus: Corpus) -> object:
    """Return all in the workspace on which the corpus's links depend."""
    model = active_model(workspace, corpus)
    return (
        workspace.id,
        (corpus.id, corpus.created_at.isoformat(), corpus.vocabularies, corpus.nested),
        model and (model.id, model.folder),
        [
            (used.name, used.fingerprint, used.types, used.on_request)
            for used in list_vocabularies(workspace)
            if not corpus.vocabularies or used in corpus_vocabularies(workspace, corpus)
        ],
        labels_revision(workspace, corpus.id),
        last_verdict(workspace),
        sorted(workspace.database.query(retired.replacements, corpus.id).items()),
    )


def _check_outputs(
    workspace: Workspace, folder: Path, out: Path, entries: Sequence[FolderEntry]
) -> None:
    own_folders = (workspace.models, workspace.indexes, workspace.checkpoints)
    if out == workspace.root or any(out.is_relative_to(own) for own in own_folders):
        raise CuralinkError(f"{out} is a folder of the workspace; choose another output.")
    inputs = {path.resolve() for entry in entries for path in entry.paths}
    for target in ((out / entry.output).resolve() for entry in entries):
        if target in inputs or (folder.is_relative_to(out) and target.is_relative_to(folder)):
            raise CuralinkError(f"{target} would lie among the inputs; choose another output.")


def _failed(entry: FolderEntry, problem: Exception) -> Outcome:
    cause = str(problem) if isinstance(problem, CuralinkError | OSError) else repr(problem)
    return Outcome(entry, error=cause)


def _notes(report: FolderReport, stray: list[str], of_files: dict[str, list[str]]) -> list[str]:
    notes = []
    if report.left_out:
        files = counted(len(report.left_out), "file")
        notes.append(f"Left out {files} without documents: {_some(report.left_out)}.")
    if stray:
        notes.append(
            f"Kept {counted(len(stray), 'output')} of earlier runs, which this one doesn't make: "
            f"{_some(stray)}."
        )
    # A thousand files of one kind have the same few warnings, but for their names and numbers.
    alike: dict[str, dict[str, str]] = {}
    for name in sorted(of_files):
        for warning in of_files[name]:
            cause = warning.removeprefix(posixpath.basename(name))
            shown = name + cause if cause != warning else f"{name}: {warning}"
            alike.setdefault(_PARTICULARS.sub("", cause), {}).setdefault(name, shown)
    for first, *others in (files.values() for files in islice(alike.values(), _MOST_WARNINGS)):
        notes.append(first + f" The same in {counted(len(others), 'more file')}." * bool(others))
    if len(alike) > _MOST_WARNINGS:
        notes.append("The outputs' records hold more warnings.")
    return notes


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + ", …" * (len(names) > _MOST_NAMED)
