"""A zip whose manifest lists its files, so that nothing else is unpacked. Backups and packs are."""

import errno
import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO

from core.errors import CuralinkError
from core.model_folders.shared_files import link_or_copy

_LONGEST_MANIFEST = 256 << 20
_BLOCK = 1 << 20
_HARDLY_COMPRESSIBLE = (".safetensors", ".bin", ".gz", ".npy", ".npz", ".faiss")
# A RuntimeError is zipfile's word for an encrypted member or an unknown compression.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError)


class ListedZipWriter:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._stored: dict[tuple[int, ...], str] = {}
        self.files: dict[str, int] = {}
        """Sizes by path."""
        self.links: dict[str, str] = {}
        """Further paths of those files. Model versions share their encoders by hard links."""

    def add(self, name: str, source: BinaryIO, *, deflate: bool = False) -> None:
        """Add a file. Arrays and weights are compressed only with `deflate`."""
        status = os.fstat(source.fileno())
        # A deleted file's inode may be given to another, and some file systems have none.
        identity = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
        if status.st_ino and identity in self._stored:
            self.links[name] = self._stored[identity]
            return
        self._stored[identity] = name
        is_packed = name.endswith(_HARDLY_COMPRESSIBLE) and not deflate
        self._archive.compression = zipfile.ZIP_STORED if is_packed else zipfile.ZIP_DEFLATED
        with self._archive.open(name, "w", force_zip64=True) as member:
            shutil.copyfileobj(source, member, _BLOCK)
        self.files[name] = self._archive.getinfo(name).file_size


@contextmanager
def write_listed_zip(
    path: Path, manifest: str, fields: dict[str, Any]
) -> Iterator[ListedZipWriter]:
    """Write the files that are added, and then the `manifest`, with these `fields` first."""
    with zipfile.ZipFile(path, "w", compresslevel=1) as archive:
        writer = ListedZipWriter(archive)
        yield writer
        listing = json.dumps(fields | {"files": writer.files, "links": writer.links})
        archive.writestr(manifest, listing, zipfile.ZIP_DEFLATED)


class ListedZip:
    def __init__(self, path: Path, manifest: str, damaged: Callable[[str], CuralinkError]) -> None:
        """Read the manifest. `damaged` makes the error for a cause."""
        self._path, self._damaged = path, damaged
        self._files: dict[str, int] = {}
        self._links: dict[str, str] = {}
        with self.opened() as archive, archive.open(manifest) as member:
            self.fields: dict[str, Any] = dict(json.loads(member.read(_LONGEST_MANIFEST)))
            self.format = int(self.fields["format"])

    def check_listing(self, belongs: Callable[[str], bool], place: str) -> None:
        """Refuse a listed file that is missing, or that doesn't belong in such a `place`."""
        with self.opened() as archive:
            files = {str(name): int(size) for name, size in dict(self.fields["files"]).items()}
            links = {str(name): str(first) for name, first in dict(self.fields["links"]).items()}
            for name in (*files, *links):
                if not (_stays_inside(name) and belongs(name)):
                    raise ValueError(f"{name!r} has no place in {place}")
            for name, size in files.items():
                if archive.getinfo(name).file_size != size:
                    raise ValueError(f"{name} has another size than is listed")
            if lacking := set(links.values()) - files.keys():
                raise ValueError(f"it lacks {min(lacking)}")
        self._files, self._links = files, links

    @property
    def size(self) -> int:
        """Return the unpacked size in bytes."""
        return sum(self._files.values())

    def unpack(self, folder: Path, on_progress: Callable[[float], None]) -> None:
        """Unpack the checked listing's files, and check each against its checksum."""
        done, total = 0, max(self.size, 1)
        with self.opened() as archive:
            for name in self._files:
                with archive.open(name) as member, _new_file(folder, name).open("xb") as out:
                    while block := member.read(_BLOCK):
                        done += out.write(block)
                        on_progress(done / total)
                    out.flush()
                    os.fsync(out.fileno())
        for name, first in self._links.items():
            link_or_copy(folder / first, _new_file(folder, name))

    @contextmanager
    def opened(self) -> Iterator[zipfile.ZipFile]:
        """Open the zip. A wrong or missing value within the block counts as damage too."""
        try:
            with zipfile.ZipFile(self._path) as archive:
                yield archive
        except _DAMAGE as problem:
            raise self._damaged(str(problem).strip('"').partition("\n")[0]) from problem
        except OSError as problem:
            # A damaged offset makes zipfile seek to before the file's start.
            if problem.errno in (None, errno.EINVAL):
                raise self._damaged("its list of files is broken") from problem
            raise


def _stays_inside(name: str) -> bool:
    # Read as on Windows, which has both separators, and drives.
    path = PureWindowsPath(name)
    return not path.anchor and ".." not in path.parts and "\0" not in name


def _new_file(folder: Path, name: str) -> Path:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    return folder / name
