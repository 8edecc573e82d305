"""A release's files, as compressed pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from core.corpus.documents import Split
from db.rows import insert_many, insert_one
from db.schema import release_files, release_pieces


@dataclass(frozen=True, slots=True)
class ReleaseFile:
    extension: str
    """Without its dot."""
    split: Split | None
    size: int
    sha256: str
    warnings: Sequence[str]
    """What its format couldn't hold."""


def add(connection: Connection, release: int, file: ReleaseFile) -> int:
    columns = {name: getattr(file, name) for name in ReleaseFile.__slots__}
    return insert_one(connection, release_files, release_id=release, **columns)


def add_pieces(connection: Connection, file: int, pieces: Sequence[tuple[int, bytes]]) -> None:
    rows = [{"file_id": file, "position": position, "content": data} for position, data in pieces]
    insert_many(connection, release_pieces, rows)


def listed(connection: Connection, release: int) -> dict[int, ReleaseFile]:
    """Return the files by their ids, in the order in which they were written."""
    query = select(release_files).where(release_files.c.release_id == release)
    return {
        row.id: ReleaseFile(
            row.extension, row.split and Split(row.split), row.size, row.sha256, row.warnings
        )
        for row in connection.execute(query.order_by(release_files.c.id))
    }


def pieces(connection: Connection, file: int) -> Iterator[bytes]:
    of_file = select(release_pieces.c.content).where(release_pieces.c.file_id == file)
    query = of_file.order_by(release_pieces.c.position).execution_options(yield_per=32)
    with connection.execute(query) as rows:
        yield from rows.scalars()


def stored_size(connection: Connection, release: int) -> int:
    total = select(func.sum(func.length(release_pieces.c.content))).join(release_files)
    return connection.scalar(total.where(release_files.c.release_id == release)) or 0
