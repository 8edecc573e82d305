"""Writes a file whole or not at all. One that is replaced keeps its mode and its symbolic links."""

import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from core.errors import CuralinkError

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def check_writable(path: Path) -> None:
    """Refuse a path that is a folder, lies in none, or is a read-only file."""
    folder = Path(os.path.realpath(path)).parent if path.is_symlink() else path.parent
    if path.is_dir():
        raise CuralinkError(f"{path} is a folder; name a file.")
    if not path.exists():
        if not folder.is_dir():
            raise CuralinkError(f"The folder {folder} doesn't exist; create it or choose another.")
    # A rename would replace the file whatever its rights, and root has them all.
    elif not (os.access(path, os.W_OK) and path.stat().st_mode & _WRITE_BITS):
        raise CuralinkError(f"{path} is read-only; choose another name, or make it writable.")


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Give a file to write to, which takes the place of `path` if nothing goes wrong."""
    check_writable(path)
    if path.exists() and not path.is_file():
        # A pipe or a device, such as /dev/stdout, is written to and never replaced.
        yield path
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
    try:
        draft.touch(0o600 if target.exists() else 0o666)
        yield draft
        replace_file(target, draft)
    except OSError as problem:
        raise CuralinkError(f"{path} can't be written: {problem.strerror}.") from problem
    finally:
        draft.unlink(missing_ok=True)


def replace_file(target: Path, draft: Path) -> None:
    """Rename a draft to `target`, with the mode and owners of any file that is there."""
    if target.exists():
        old = target.stat()
        # Only root may give a file away, and some file systems have no owners or modes.
        if sys.platform != "win32":
            with suppress(OSError):
                os.chown(draft, -1, old.st_gid)
                os.chown(draft, old.st_uid, -1)
        with suppress(OSError):
            shutil.copymode(target, draft)
    draft.replace(target)


def write_file(path: Path, content: bytes) -> None:
    with draft_of(path) as draft:
        draft.write_bytes(content)
