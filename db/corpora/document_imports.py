"""Which imported file each document came in."""

from sqlalchemy import Connection, select

from db.corpora.documents import in_corpus
from db.schema import documents


def by_document(connection: Connection, corpus: int) -> dict[int, int]:
    query = select(documents.c.id, documents.c.import_id).where(in_corpus(corpus))
    return {row.id: row.import_id for row in connection.execute(query)}
