"""Finds where some words stand in a corpus, and parses as few documents as it can."""

import json
import re
import zlib
from collections.abc import Sequence

from sqlalchemy import Connection, literal, select

from core.corpus.offsets import Span
from core.search.words import Wording
from db.corpora.documents import in_corpus, texts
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


def places_of(connection: Connection, corpus: int, wording: Wording) -> dict[int, list[Span]]:
    """Find the words' places, by document."""
    has_letters = documents.c.search_text.contains(wording.longest, autoescape=True)
    rows = connection.execute(
        select(documents.c.id, documents.c.name, documents.c.search_text)
        .where(in_corpus(corpus), has_letters)
        .execution_options(yield_per=2000)
    )
    found = {document: wording.in_search_text(name, stored) for document, name, stored in rows}
    unplaced = [document for document, places in found.items() if places is None]
    for document, text in texts(connection, unplaced):
        found[document] = list(wording.in_text(text))
    return {document: places for document, places in found.items() if places}
