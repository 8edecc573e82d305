"""A backup's file: a zip of a workspace's files, with a manifest that lists them."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from core.errors import CuralinkError
from core.formats.listed_zip import ListedZip, ListedZipWriter, write_listed_zip
from core.progress import Progress

FORMAT = 1
MANIFEST = "curalink-backup.json"


def write_backup(
    path: Path, revision: str, created_at: str
) -> AbstractContextManager[ListedZipWriter]:
    fields = {"format": FORMAT, "revision": revision, "created_at": created_at}
    return write_listed_zip(path, MANIFEST, fields)


class BackupReader:
    def __init__(self, path: Path, belongs: Callable[[str], bool]) -> None:
        """Open and check a backup. `belongs` says whether a workspace can have a file at a path."""
        if not path.is_file():
            raise CuralinkError(f"{path} is no file; give one that `curalink backup` wrote.")
        self._zip = ListedZip(path, MANIFEST, partial(damaged_backup, path))
        if self._zip.format > FORMAT:
            raise from_newer_release(path)
        with self._zip.opened():
            self.revision = str(self._zip.fields["revision"])
            """Of the database."""
            self.created_at = str(self._zip.fields["created_at"])
        self._zip.check_listing(belongs, "a workspace")
        self.size = self._zip.size

    def unpack(self, folder: Path, progress: Progress) -> None:
        self._zip.unpack(folder, lambda share: progress(share, "Unpacking and checking the backup"))


def damaged_backup(path: Path, cause: str) -> CuralinkError:
    return CuralinkError(
        f"{path} is damaged, or no Curalink backup ({cause}); nothing was changed. Copy it "
        "again, or restore another."
    )


def from_newer_release(path: Path) -> CuralinkError:
    return CuralinkError(f"{path} is from a newer Curalink; upgrade Curalink to restore it.")
