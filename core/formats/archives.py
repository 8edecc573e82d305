"""The files inside folders and archives, which are recognised by their content.

A member's own path is only ever shown. Its bytes go to a numbered scratch folder, and links are
never followed, so nothing in an archive can reach another place on the disk.
"""

import gzip
import io
import os
import re
import shutil
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from core.errors import CuralinkError, FileFormatError
from core.formats import limits
from core.progress import Progress, silent

GZIP_MAGIC = b"\x1f\x8b"
PACK_SUFFIX = ".curalink"
_ZIP_MAGICS = (b"PK\x03\x04", b"PK\x05\x06")
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}
_TAR_EXTENSIONS = (b"L", b"K", b"x", b"X", b"g")
_JUNK = {"__macosx", "thumbs.db", "desktop.ini"}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError)

Wanted = Callable[[str], bool]
_Member = tuple[str, IO[bytes]]


class DamagedError(FileFormatError):
    def __init__(self, name: str, line: int | None = None) -> None:
        super().__init__(
            name, line, "the compressed data is cut short or damaged; download it again."
        )


@dataclass(frozen=True, slots=True)
class InputFile:
    path: Path
    name: str
    """To show: `train.xml`, or `corpus.zip/data/train.xml`."""
    container: str | None = None
    """The name of the folder or archive that was given, if the file came out of one."""
    companion: "InputFile | None" = None


@contextmanager
def unpacked(
    paths: Sequence[Path],
    *,
    wanted: Wanted | None = None,
    scratch: Path | None = None,
    progress: Progress = silent,
) -> Iterator[list[InputFile]]:
    """Yield the files in each folder or archive, sorted by name, and any other path as it is.

    An inner file is unpacked only if `wanted` accepts its name. It lies under `scratch`, or the
    system's temporary folder, until the block ends.
    """
    with tempfile.TemporaryDirectory(prefix="curalink-", dir=scratch) as folder:
        unpacker = _Unpacker(Path(folder), wanted or (lambda _: True), progress)
        yield [file for path in paths for file in unpacker.files(path)]


def is_archive(stream: IO[bytes]) -> bool:
    """Return whether it is a zip or a tar. An Office file is a zip, but counts as one document."""
    stream.seek(0)
    head = stream.read(512)
    stream.seek(0)
    try:
        if head.startswith(_ZIP_MAGICS):
            with zipfile.ZipFile(stream) as archive:
                return _OFFICE_MEMBERS.isdisjoint(archive.namelist())
        return _is_tar(gzip.GzipFile(fileobj=stream).read(512) if _is_gzip(head) else head)
    except (*_DAMAGE, NotImplementedError):
        # Whoever reads it next reports the damage.
        return head.startswith(_ZIP_MAGICS)
    finally:
        stream.seek(0)


class _Unpacker:
    def __init__(self, scratch: Path, wanted: Wanted, progress: Progress) -> None:
        self._progress = progress
        self._scratch = scratch
        self._wanted = wanted
        self._count = 0

    def files(self, path: Path) -> list[InputFile]:
        if not path.exists():
            raise CuralinkError(f"{path} doesn't exist; check the path.")
        name = printable(path.resolve().name if path.is_dir() else path.name)
        if name.lower().endswith(PACK_SUFFIX) and path.is_file():
            raise CuralinkError(
                f"{name} is a model pack; use “Import a model pack” under “Add data”, "
                "`curalink model import`, or --model."
            )
        list_files = self._in_folder if path.is_dir() else self._in_file
        try:
            files = list(list_files(path, name))
        except OSError as problem:
            raise CuralinkError(
                f"{problem.filename or path} can't be read or unpacked: {problem.strerror}."
            ) from problem
        if files == [(path, name)]:
            return [InputFile(path, name)]
        if not files:
            raise CuralinkError(f"{name} holds no files to read; check that it is the right one.")
        return [InputFile(*file, name) for file in sorted(files, key=lambda file: file[1])]

    def _in_folder(self, folder: Path, name: str) -> Iterator[tuple[Path, str]]:
        count = 0
        for parent, folders, files in os.walk(folder):
            folders[:] = [child for child in folders if not is_junk(child)]
            count += len(files)
            _check_count(name, count)
            for path in (Path(parent, child) for child in files if not is_junk(child)):
                if path.is_file() and not path.is_symlink():
                    inner = printable(f"{name}/{path.relative_to(folder).as_posix()}")
                    inner_files = self._in_file(path, inner)
                    yield from (file for file in inner_files if self._wanted(file[1]))

    def _in_file(self, path: Path, name: str) -> Iterator[tuple[Path, str]]:
        # A pipe would lose what is read from it here.
        if path.is_file():
            with path.open("rb") as stream:
                if is_archive(stream):
                    self._progress(0.0, f"Unpacking {name}")
                    for inner, member in _members(name, stream):
                        if self._wanted(inner):
                            yield self._extract(inner, member), inner
                    return
        yield path, name

    def _extract(self, name: str, member: IO[bytes]) -> Path:
        self._count += 1
        path = self._scratch / str(self._count) / safe_file_name(name.rpartition("/")[2])
        path.parent.mkdir()
        with path.open("wb") as out:
            shutil.copyfileobj(member, out)
        return path


def safe_file_name(name: str) -> str:
    legal = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name).strip(". ")
    return legal.encode(errors="replace")[-150:].decode(errors="ignore") or "file"


class _Budget:
    """Counts the files and bytes that one archive unpacks to, inner archives included."""

    def __init__(self, name: str, packed: Callable[[], int]) -> None:
        self.name = name
        self.packed = packed
        self._files = 0
        self._bytes = 0

    def add_file(self) -> None:
        self._files += 1
        _check_count(self.name, self._files)

    def add_bytes(self, size: int) -> None:
        self._bytes += size
        limits.check_unpacked_size(self.name, self.packed(), self._bytes)


class _Unpacking(io.RawIOBase):
    """Counts what comes out of a compressed stream, and reports damage wherever it is read."""

    def __init__(self, stream: IO[bytes], budget: _Budget) -> None:
        self._stream = stream
        self._budget = budget

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _reporting_damage(self._budget.name):
            data = self._stream.read(len(buffer))
        self._budget.add_bytes(len(data))
        buffer[: len(data)] = data
        return len(data)


def gunzipped(name: str, stream: IO[bytes]) -> IO[bytes]:
    """Decompress a stream.

    The size limit is checked against the bytes read so far, so that a bomb is refused at its start.
    """
    inflating = cast("IO[bytes]", gzip.GzipFile(fileobj=stream))
    return io.BufferedReader(_Unpacking(inflating, _Budget(name, stream.tell)), 1 << 16)


def _members(name: str, stream: IO[bytes]) -> Iterator[_Member]:
    """Yield each file of an archive with its display name. It is open until the next is yielded."""
    size = stream.seek(0, os.SEEK_END)
    limits.check_file_size(name, size)
    with _reporting_damage(name):
        yield from _walk(name, stream, _Budget(name, lambda: size), depth=1)


def _walk(name: str, stream: IO[bytes], budget: _Budget, depth: int) -> Iterator[_Member]:
    if depth > limits.ARCHIVE_DEPTH:
        raise FileFormatError(
            budget.name,
            None,
            f"archives are nested more than {limits.ARCHIVE_DEPTH} deep, which is the limit; "
            "unpack the outer ones yourself.",
        )
    stream.seek(0)
    members = _zip_members if stream.read(4) in _ZIP_MAGICS else _tar_members
    stream.seek(0)
    for member_path, raw in members(stream, budget):
        parts = [part for part in re.split(r"[/\\]", member_path) if part not in ("", ".", "..")]
        if not parts or any(map(is_junk, parts)):
            continue
        inner = printable("/".join([name, *parts]))
        # Its size was charged as the archive declares it, and neither library reads past that.
        member = io.BufferedReader(_Unpacking(raw, _Budget(budget.name, budget.packed)), 1 << 16)
        head = member.peek(512)
        if not (head.startswith(_ZIP_MAGICS) or _is_gzip(head) or _is_tar(head)):
            yield inner, member
            continue
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(member, copy)
            if is_archive(copy):
                yield from _walk(inner, copy, budget, depth + 1)
            else:
                yield inner, copy


def _zip_members(stream: IO[bytes], budget: _Budget) -> Iterator[_Member]:
    with zipfile.ZipFile(stream) as archive:
        for entry in archive.infolist():
            budget.add_file()
            budget.add_bytes(entry.file_size)
        for entry in archive.infolist():
            if entry.filename.endswith(("/", "\\")) or stat.S_ISLNK(entry.external_attr >> 16):
                continue
            if entry.flag_bits & 1:
                raise FileFormatError(budget.name, None, "it needs a password; unpack it yourself.")
            # zipfile inflates the other methods without a bound on memory.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise NotImplementedError
            with archive.open(entry) as member:
                yield entry.filename, member


def _tar_members(stream: IO[bytes], budget: _Budget) -> Iterator[_Member]:
    compressed = _is_gzip(stream.read(2))
    stream.seek(0)
    if compressed:
        stream = gunzipped(budget.name, stream)
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_StrictHeader) as archive:
        for entry in archive:
            budget.add_file()
            budget.add_bytes(max(entry.size, 0))
            if entry.isfile() and (member := archive.extractfile(entry)):
                yield entry.name, member
    # gzip checks its sum only at the very end.
    while stream.read(1 << 16):
        pass


class _StrictHeader(tarfile.TarInfo):
    """Raises at a missing or damaged header, which tarfile would take for the archive's end."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "_StrictHeader":
        header = super().frombuf(buf, encoding, errors)
        # It would also hold a long name or an extended header whole, whatever its size.
        if header.type in _TAR_EXTENSIONS and header.size > limits.TAR_HEADER_BYTES:
            raise tarfile.ReadError
        return header

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> "_StrictHeader":
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as problem:
            if type(problem).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(str(problem)) from problem


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, RecursionError, OverflowError) as problem:
        raise DamagedError(name) from problem
    except NotImplementedError as problem:
        raise FileFormatError(
            name, None, "it is packed in an unusual way; unpack it yourself and give the files."
        ) from problem


def _check_count(name: str, count: int) -> None:
    if count > limits.ARCHIVE_FILES:
        raise FileFormatError(
            name,
            None,
            f"it holds more than {limits.ARCHIVE_FILES:,} files, which is the limit; "
            "give a part of them at a time.",
        )


def starts_an_archive(head: bytes) -> bool:
    """Judge the first 512 bytes, after any gunzipping. An Office file counts too."""
    return head.startswith(_ZIP_MAGICS) or _is_tar(head)


def _is_gzip(head: bytes) -> bool:
    return head.startswith(GZIP_MAGIC)


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]


def is_junk(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _JUNK


def printable(name: str) -> str:
    return "".join(character if character.isprintable() else "_" for character in name)
