"""Reads a pipe, which can be read only once, as a source."""

import io
import tempfile
from pathlib import Path
from typing import IO, Any

from core.formats.source import Source

STANDARD_INPUT = Path("-")

_ENCODING_WITHIN = 1 << 16
_KEPT_IN_MEMORY = 1 << 24


def is_pipe(path: Path) -> bool:
    return path == STANDARD_INPUT or path.is_fifo() or path.is_char_device()


class PipeSource(Source):
    """Readers look at a file's start several times, so that is kept until `stop_keeping`."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._begin(Path(name), name)
        self._stream = stream
        self._kept = tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY)  # noqa: SIM115
        self._length = 0
        self._is_keeping = True

    def stop_keeping(self) -> None:
        """Say that only the reader that is at work will go on."""
        self._is_keeping = False

    def close(self) -> None:
        self._kept.close()

    def read_at(self, position: int, size: int) -> bytes:
        if position < self._length:
            self._kept.seek(position)
            return self._kept.read(size)
        data = self._stream.read(size)
        if self._is_keeping:
            self._kept.seek(self._length)
            self._length += self._kept.write(data)
        return data

    def _raw(self) -> io.RawIOBase:
        assert self._is_keeping, "the pipe's start is gone"
        return _Replay(self)

    def _encoding_sample(self, stream: IO[bytes]) -> IO[bytes]:
        """Judge by the first lines, since a pipe may have no end."""
        start = stream.read(_ENCODING_WITHIN)
        # It mustn't end inside a character, and one of UTF-8 has at most three more bytes.
        for _ in range(3):
            if b"\x80" <= (byte := stream.read(1)) < b"\xc0":
                start += byte
            else:
                break
        return io.BytesIO(start)


class _Replay(io.RawIOBase):
    def __init__(self, source: PipeSource) -> None:
        self._source, self._position = source, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._source.read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
