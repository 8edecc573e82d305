"""Narrows down the documents in which some words may stand, without parsing any."""

import json
import re
import zlib
from collections.abc import Sequence

from sqlalchemy import Connection, literal, select

from db.corpora.documents import in_corpus
from db.schema import documents


def documents_with(
    connection: Connection, corpus: int, stem: str, exact: Sequence[str]
) -> list[int]:
    """List the documents that have a word with this start in any case, and each `exact` string."""
    stem = stem.casefold()
    # With the letters first, the search is that of a plain string.
    word_start = re.compile(rf"{re.escape(stem)}(?<![^\W_].{{{len(stem)}}})")
    written = [json.dumps(word)[1:-1].encode() for word in exact]
    content = documents.c.content if exact else literal(b"")
    rows = connection.execute(
        select(documents.c.id, documents.c.search_text, content)
        .where(in_corpus(corpus), documents.c.search_text.contains(stem, autoescape=True))
        .execution_options(yield_per=500)
    )
    return sorted(
        document
        for document, text, packed in rows
        if word_start.search(text)
        if all(word in zlib.decompress(packed) for word in written)
    )
