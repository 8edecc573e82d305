"""Standard output as a stream of data, whose reader may leave at any time."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import IO

# Windows reports a closed pipe as an invalid argument.
_CLOSED = (errno.EPIPE, errno.EINVAL)


class _ReaderLeftError(Exception):
    """Set apart from any other broken pipe, which mustn't pass for success."""


class _Stream(io.TextIOWrapper):
    def write(self, text: str) -> int:
        with _noticing_the_end():
            return super().write(text)

    def flush(self) -> None:
        with _noticing_the_end():
            super().flush()


@contextmanager
def standard_output() -> Iterator[IO[str]]:
    """Give stdout as UTF-8, and send all that is printed to stderr. End quietly if it is closed."""
    stream = _Stream(sys.stdout.buffer, "utf-8", newline="\n")
    try:
        with redirect_stdout(sys.stderr):
            yield stream
        stream.flush()
    except _ReaderLeftError:
        # What is still buffered would fail again when Python ends.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    finally:
        with suppress(OSError, _ReaderLeftError):
            stream.detach()


@contextmanager
def _noticing_the_end() -> Iterator[None]:
    try:
        yield
    except OSError as problem:
        if problem.errno in _CLOSED:
            raise _ReaderLeftError from problem
        raise
