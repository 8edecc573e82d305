"""The files of an index: arrays that are mapped into memory, and checksums that show damage."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

_BYTES_AT_ONCE = 1 << 20


def map_array(path: Path) -> NDArray[Any]:
    # A plain view of the mapped file: indexing a memmap object is several times slower.
    return np.asarray(np.load(path, mmap_mode="r"))


@dataclass(frozen=True)
class MappedArrays:
    """A part of an index whose fields are arrays, each in a file of its name."""

    @classmethod
    def files(cls) -> tuple[str, ...]:
        return tuple(f"{field.name}.npy" for field in fields(cls))

    def save(self, folder: Path) -> None:
        for field, file in zip(fields(self), self.files(), strict=True):
            np.save(folder / file, getattr(self, field.name))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(map_array(folder / file) for file in cls.files()))


def write_checksums(listing: Path, files: Iterable[Path]) -> None:
    listing.write_bytes(_checksums(files))


def verify_checksums(listing: Path, files: Iterable[Path]) -> None:
    """Raise an OSError if a file is missing, and a ValueError if one has changed."""
    if listing.read_bytes() != _checksums(files):
        raise ValueError(f"the files in {listing.parent} don't match their checksums")


def _checksums(files: Iterable[Path]) -> bytes:
    return "".join(f"{checksum(file):08x} {file.name}\n" for file in sorted(files)).encode()


def checksum(path: Path) -> int:
    """Return the file's CRC: fast for gigabytes at each start, and enough against accidents."""
    crc = 0
    with path.open("rb") as stream:
        while chunk := stream.read(_BYTES_AT_ONCE):
            crc = zlib.crc32(chunk, crc)
    return crc
