"""Counts the attributes and relations that a corrected file adds, since corrections lack those."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping

from core.corpus.attributes import read_attributes, written_attributes
from core.corpus.documents import Document
from core.corpus.mentions import Mention, read_mentions
from core.corpus.offsets import Span
from core.corpus.schema import Schema
from core.relations.statements import Statement, read_statements
from db.corpora import mentions
from db.corpora.documents import StoredDocument
from db.database import Connection
from workflows.relations.curated import relations_of

_ATTRIBUTES = "attributes that the corpus doesn't have were passed over; give them in Review"
_RELATIONS = "relations that the corpus doesn't have were passed over; add them in Review"


def passed_over(connection: Connection, stored: StoredDocument, found: Document) -> Counter[str]:
    """Compare by the mentions' words, since the file's offsets may count otherwise."""
    infons = [written_attributes(a, stored.id_infon) for _, a in found.all_annotations()]
    if not any(infons) and not any(found.all_relations()):
        return Counter()
    in_file = read_mentions(found).mentions
    known = mentions.all_of_documents(connection, [stored.entry.id])
    attributes = {
        _plain(mention.text, *value)
        for mention in in_file
        for value in read_attributes(infons[mention.annotation or 0]).items()
    }
    attributes -= {
        _plain(form.text, *value)
        for mention in known
        for form in (mention.imported, mention.curated)
        for value in (*mention.imported_attributes.items(), *mention.attributes.items())
    }
    relations = {_said(read.statement, _words(in_file)) for read in read_statements(found, in_file)}
    words = _words(form for mention in known for form in (mention.imported, mention.curated))
    relations -= {
        _said(statement, words)
        for document in relations_of(connection, [stored.entry], Schema())
        for relation in document.relations
        for statement in (relation.statement, relation.record.imported)
        if statement
    }
    return Counter({_ATTRIBUTES: len(attributes), _RELATIONS: len(relations)})


def _words(marked: Iterable[Mention]) -> dict[tuple[Span, ...], str]:
    return {member.fragments: member.text for mention in marked for member in mention.with_parts}


def _said(statement: Statement, words: Mapping[tuple[Span, ...], str]) -> Hashable:
    ends = (end.concept or words.get(end.fragments, "") for end in statement.ends)
    return _plain(statement.type, *ends)


def _plain(*texts: str) -> tuple[str, ...]:
    """Leave out the signs that formats change."""
    return tuple(re.sub(r"[\s:_]", "", text) for text in texts)
