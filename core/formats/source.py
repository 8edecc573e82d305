"""Reads an input file as text, whatever its compression and encoding."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import IO, Any

from core.errors import CuralinkError, FileFormatError
from core.formats import limits
from core.formats.archives import GZIP_MAGIC, DamagedError, gunzipped
from core.formats.text_encoding import check_not_garbled, declared_encoding, find_encoding

_CHUNK = 1 << 16
_MOST_WARNINGS = 1000
_STRAY_ZEROS = 2
_PACKED = "packed in a way that isn't read here; unpack it, or pack it as zip or tar.gz"
_BINARY_KINDS = {
    b"%PDF": "a PDF; save its text as .txt, or convert it to BioC or PubTator first",
    b"PK\x03\x04": "a zip archive or an Office file; unpack or convert it first",
    b"\xd0\xcf\x11\xe0": "an old Office file; save it as plain text, CSV or xlsx first",
    b"{\\rtf": "an RTF file; save it as plain text first",
    GZIP_MAGIC: "gzipped twice; unpack it once",
    **dict.fromkeys((b"BZh91AY", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"(\xb5/\xfd"), _PACKED),
}
_HTML = re.compile(
    r"(<\?xml[^>]*>\s*)?((?><!--.*?-->)\s*)*"
    r"<(!doctype\s+html|html|head|body|title|meta|h1|div|center|script)\b",
    re.IGNORECASE | re.DOTALL,
)


class ForeignFileError(FileFormatError):
    """The file is of another kind than was asked for, as opposed to a damaged one."""


class Source:
    """An input file, with the warnings that its reader has given."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        if path.is_dir():
            raise CuralinkError(f"{path} is a folder; name the files in it.")
        if not path.exists():
            raise CuralinkError(f"{path} doesn't exist; check the path.")
        if not path.is_file():
            raise CuralinkError(f"{path} is a pipe or a device; save its content to a file first.")
        limits.check_file_size(name or path.name, path.stat().st_size)
        self._begin(path, name or path.name)

    def _begin(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        self.warnings: list[str] = []
        self.companion: Source | None = None
        """A file that this one is read with, such as brat's annotations for a text."""
        self.share_read = 0.0
        self._encoding = cache(self._find_encoding)

    def error(self, line: int | None, problem: str) -> FileFormatError:
        return FileFormatError(self.name, line, problem)

    def foreign(self, problem: str, line: int | None = 1) -> ForeignFileError:
        return ForeignFileError(self.name, line, problem)

    def warn(self, line: int | None, problem: str) -> None:
        if len(self.warnings) < _MOST_WARNINGS:
            self.warnings.append(str(self.error(line, problem)))

    def head_bytes(self) -> bytes:
        with self._open() as stream:
            try:
                return stream.read(512)
            except DamagedError as problem:
                raise DamagedError(self.name, 1) from problem

    @property
    def encoding(self) -> str:
        return self._encoding()

    @property
    def is_unmarked_utf_8(self) -> bool:
        return self._encoding() == "utf-8-sig" and not self.head_bytes().startswith(codecs.BOM_UTF8)

    def head(self) -> str:
        """Return the first text, and refuse a file that is empty, binary or a web page."""
        head = next(self.chunks(), "").lstrip("\ufeff").lstrip()
        if not head:
            raise self.foreign("the file is empty; download or export it again.")
        if _HTML.match(head):
            raise self.foreign("this is a web page, perhaps an error page; download it again.")
        return head

    def chunks(self) -> Iterator[str]:
        encoding, line = self._encoding(), 1
        with self._open() as stream:
            try:
                for chunk in codecs.iterdecode(iter(partial(stream.read, _CHUNK), b""), encoding):
                    check_not_garbled(chunk, encoding)
                    line += chunk.count("\n")
                    yield chunk
            except (UnicodeDecodeError, DamagedError) as problem:
                raise self._unreadable(line, problem) from problem

    def lines(self, *, keep_ends: bool = False) -> Iterator[str]:
        """Yield lines that end at LF, CRLF or CR alone, never at a Unicode separator in a text."""
        encoding, number, newline = self._encoding(), 0, "" if keep_ends else None
        with self._open() as stream, io.TextIOWrapper(stream, encoding, newline=newline) as text:
            try:
                while line := text.readline(limits.RECORD_CHARACTERS + 1):
                    check_not_garbled(line, encoding)
                    number += 1
                    limits.check_record_length(self.name, number, len(line))
                    # Files that were joined keep their byte-order marks.
                    yield line.removeprefix("\ufeff")
            except (UnicodeDecodeError, DamagedError) as problem:
                raise self._unreadable(number + 1, problem) from problem

    def _unreadable(self, line: int, problem: Exception) -> FileFormatError:
        if not isinstance(problem, UnicodeDecodeError):
            return DamagedError(self.name, line)
        line += problem.object[: problem.start].count(b"\n")
        if problem.reason in ("unexpected end of data", "truncated data"):
            return self.error(line, "the file ends inside a character; download it again.")
        return self.error(
            line, "the text can't be decoded, or mixes encodings; save the file as UTF-8."
        )

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        with io.BufferedReader(self._raw(), _CHUNK) as stream:
            if stream.peek(2).startswith(GZIP_MAGIC):
                yield gunzipped(self.name, stream)
            else:
                yield stream

    def _raw(self) -> io.RawIOBase:
        try:
            return _ProgressFile(self)
        except OSError as problem:
            raise CuralinkError(f"{self.path} can't be read: {problem.strerror}.") from problem

    def _encoding_sample(self, stream: IO[bytes]) -> IO[bytes]:
        return stream

    def _find_encoding(self) -> str:
        head = self.head_bytes()
        for magic, kind in _BINARY_KINDS.items():
            if head.lstrip().startswith(magic):
                raise self.foreign(f"this is {kind}.")
        if head[257:262] == b"ustar" and b"\0" in head:
            raise self.foreign("this is a tar archive; unpack it first.")
        declared, has_zeros = declared_encoding(head), head.count(0) > len(head) / 3
        with self._open() as stream:
            try:
                match = find_encoding(self._encoding_sample(stream), declared, wide=has_zeros)
            except DamagedError:
                match = None  # The reader meets the same damage, and reports it with its line.
        is_wide = match is not None and (match.bom or has_zeros) and "\0" not in str(match)[:-3]
        if head.count(0) > _STRAY_ZEROS and not is_wide:
            raise self.foreign("this is a binary file, not text; check that it is the right one.")
        if match is None or match.encoding == "utf_8":
            # If no encoding fits, reading it as UTF-8 fails at the first bad line.
            return "utf-8-sig"
        if not (match.bom or declared):
            self.warn(None, f"not UTF-8, so the file was read as {match.encoding}.")
        return match.encoding


class _ProgressFile(io.FileIO):
    """A file that updates its source's `share_read` as it is read."""

    def __init__(self, source: Source) -> None:
        super().__init__(source.path)
        self._source = source
        source.share_read = 0.0
        self._size = max(source.path.stat().st_size, 1)

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer) or 0
        self._source.share_read = min(self.tell() / self._size, 1.0)
        return count
