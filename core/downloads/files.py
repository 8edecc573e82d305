"""Fetches the files of a corpus or a vocabulary into the cache."""

from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from core.corpus.documents import Split
from core.downloads.cache import Cache
from core.downloads.catalogue import PublicSource, RemoteFile, SourceKind
from core.downloads.checks import check_file
from core.downloads.client import Client
from core.downloads.failures import DownloadError, StatusError, WebPageError
from core.errors import CuralinkError, FileFormatError
from core.progress import Progress, stage


def fetch_files(
    client: Client,
    cache: Cache,
    source: PublicSource,
    files: Sequence[RemoteFile],
    *,
    refresh: bool,
    progress: Progress,
) -> list[RemoteFile]:
    """Fetch the files, and return those that were cached already.

    A failed refresh leaves the old copy.
    """
    reused = [remote for remote in files if not refresh and cache.file(remote).exists()]
    wanted = [remote for remote in files if remote not in reused]
    for n, remote in enumerate(wanted):
        draft = cache.drafts / remote.name
        try:
            _fetch(client, remote, draft, stage(progress, n / len(wanted), (n + 1) / len(wanted)))
        except DownloadError as problem:
            raise CuralinkError(f"{problem}. {_advice(source, files, problem)}") from problem
        cache.keep(draft, cache.file(remote))
    return reused


def split_files(remote: RemoteFile, members: Sequence[Path]) -> list[tuple[Path, Split]]:
    """Pick each split's file from an archive.

    It also holds notes, other formats of the same documents, and systems' output.
    """
    if len(members) == len(remote.members) == 1:
        return list(zip(members, remote.members, strict=True))
    files = []
    for split, pattern in remote.members.items():
        matching = [member for member in members if fnmatch(member.name.lower(), pattern.lower())]
        if not matching:
            raise FileFormatError(
                remote.name,
                None,
                f"it holds no {pattern}, so its source may have changed; get {remote.address} "
                "and import its files by hand.",
            )
        files.append((min(matching), split))
    return files


def _fetch(client: Client, remote: RemoteFile, draft: Path, progress: Progress) -> None:
    try:
        client.fetch(remote.address, draft, check_file, progress)
    except (StatusError, WebPageError):
        if remote.other_address is None:
            raise
        client.fetch(remote.other_address, draft, check_file, progress)


def _advice(source: PublicSource, files: Sequence[RemoteFile], problem: DownloadError) -> str:
    addresses = " and ".join(remote.address for remote in files)
    is_absent = isinstance(problem, StatusError | WebPageError)
    first = "Choose another year" if source.is_mesh and is_absent else "Try again later"
    what, command = "it" if len(files) == 1 else "them", "vocab"
    if source.kind is SourceKind.CORPUS:
        command = "corpus"
        if len(files) == 1:
            what = f"its files {', '.join(files[0].members.values())}"
    return (
        f"{first}, or get {addresses} in a browser, and load {what} under “Add data” or with "
        f"`curalink {command} import`."
    )
