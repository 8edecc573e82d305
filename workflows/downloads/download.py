"""Downloads public data, and imports it or saves its files."""

import shutil
from contextlib import closing
from pathlib import Path

from core.curation.teams import Person
from core.downloads.cache import Cache
from core.downloads.catalogue import SOURCES, SourceKind
from core.downloads.client import Client
from core.downloads.files import fetch_files, split_files
from core.downloads.mesh_branches import write_branch
from core.errors import CuralinkError, FileFormatError
from core.formats.archives import unpacked
from core.formats.output_files import output_file
from core.progress import Progress, silent, stage, stages
from core.vocabulary.branches import Branch
from core.vocabulary.concepts import ALL_TYPES
from workflows.corpora.corpora import corpus_vocabularies, get_corpus, unserved_types
from workflows.corpora.import_corpus import import_corpus
from workflows.corpora.import_names import OnConflict
from workflows.downloads.download_articles import download_articles
from workflows.downloads.download_orders import DownloadReport, Order
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.vocabularies import find_vocabulary, import_vocabulary
from workflows.workspace.outputs import check_output
from workflows.workspace.workspace import Workspace


def download(
    workspace: Workspace,
    person: Person,
    order: Order,
    *,
    out: Path | None = None,
    progress: Progress = silent,
) -> DownloadReport:
    """Download and import a source. With `out`, save its files in that folder instead."""
    policy.require(person, Permission.IMPORT)
    order, cache = order.checked(), Cache(workspace.downloads)
    try:
        # One at a time, which also keeps a workspace within the services' rate limits.
        with (
            workspace.exclusive("download", progress),
            closing(Client()) as client,
            cache.drafting(),
        ):
            if out:
                out.mkdir(parents=True, exist_ok=True)
            if order.source.kind is SourceKind.ARTICLES:
                return download_articles(workspace, person, client, cache, order, out, progress)
            fetching = stage(progress, 0, 1 if out else 0.4)
            reused = fetch_files(
                client, cache, order.source, order.files, refresh=order.refresh, progress=fetching
            )
            if out:
                report = _save_files(workspace, cache, order, out)
            else:
                report = _import_files(workspace, person, cache, order, stage(progress, 0.4, 1))
    except OSError as problem:
        raise CuralinkError(
            f"The download can't be stored in {problem.filename or workspace.downloads} "
            f"({problem.strerror}); check the path, its rights and the free space."
        ) from problem
    report.from_cache = len(reused)
    report.lines += [
        f"{remote.name} came from the cache, and was downloaded on {cache.downloaded_on(remote)}."
        for remote in reused
    ]
    return report


def _save_files(workspace: Workspace, cache: Cache, order: Order, out: Path) -> DownloadReport:
    saved = []
    for cached in map(cache.file, order.files):
        check_output(workspace, out / cached.name, [cached])
        with output_file(out / cached.name) as draft:
            shutil.copyfile(cached, draft)
        saved.append(str(out / cached.name))
    return DownloadReport(order.source.key, saved=saved, lines=[f"Saved {', '.join(saved)}."])


def _import_files(
    workspace: Workspace, person: Person, cache: Cache, order: Order, progress: Progress
) -> DownloadReport:
    load = _import_corpus if order.source.kind is SourceKind.CORPUS else _import_vocabulary
    try:
        return load(workspace, person, cache, order, progress)
    except FileFormatError:
        # If unreadable files stayed in the cache, every later try would fail on them.
        for remote in order.files:
            cache.file(remote).unlink(missing_ok=True)
        raise


def _import_corpus(
    workspace: Workspace, person: Person, cache: Cache, order: Order, progress: Progress
) -> DownloadReport:
    progress(0.0, "Unpacking")
    with unpacked([cache.file(remote) for remote in order.files], scratch=cache.drafts) as members:
        files = [
            split_file
            for remote in order.files
            for split_file in split_files(
                remote, [member.path for member in members if member.container == remote.name]
            )
        ]
        imported = import_corpus(
            workspace, person, files, order.name, on_conflict=OnConflict.SKIP, progress=progress
        )
    report = DownloadReport(order.source.key, corpus=order.name)
    for part in imported:
        report.lines.append(part.summary)
        report.warnings += [f"{part.file}: {line}" for line in part.warnings]
    in_use = corpus_vocabularies(workspace, get_corpus(workspace, order.name))
    for entity_type in unserved_types(order.source.types, in_use):
        suitable = " or ".join(
            SOURCES[f"{maker}-{entity_type.lower()}s"].title for maker in ("mesh", "ctd")
        )
        report.lines.append(f"It has no vocabulary for {entity_type} yet: download {suitable}.")
    return report


def _import_vocabulary(
    workspace: Workspace, person: Person, cache: Cache, order: Order, progress: Progress
) -> DownloadReport:
    paths, types = [cache.file(remote) for remote in order.files], order.source.types
    if order.source.is_mesh and types:
        paths = _write_mesh_branch(paths, types[0], cache.drafts, stage(progress, 0, 0.3))
        progress = stage(progress, 0.3, 1)
    previous = find_vocabulary(workspace, order.name)
    # A new release keeps the types and branches that were given to the last one.
    keeps_types = previous and previous.types and set(types) <= set(previous.types)
    new_types = () if keeps_types else types or [ALL_TYPES]
    branches = [Branch(order.source.branch)] if order.source.branch and not previous else []
    imported = import_vocabulary(
        workspace, person, paths, order.name, new_types, progress, branches=branches
    )
    lines, warnings = [imported.summary], imported.warnings
    return DownloadReport(order.source.key, vocabulary=order.name, lines=lines, warnings=warnings)


def _write_mesh_branch(
    paths: list[Path], entity_type: str, folder: Path, progress: Progress
) -> list[Path]:
    parts = []
    for path, part_progress in stages(progress, paths):
        part = folder / f"{path.stem}-{entity_type.lower()}s.gz"
        if write_branch(path, entity_type, part, part_progress):
            parts.append(part)
    if not parts:
        raise FileFormatError(
            paths[0].name, None, f"it holds no {entity_type.lower()} of MeSH; try another year."
        )
    return parts
