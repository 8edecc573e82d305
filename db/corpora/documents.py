"""Documents as they were imported."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Text, and_, bindparam, case, cast, func, select

from core.corpus.attributes import written_attributes
from core.corpus.documents import Document, Split
from core.corpus.mentions import AnnotatedText, claims_all_mentions
from core.corpus.offsets import DocumentText
from core.curation.renamed import renamed_document
from core.curation.stored_mention import Detection
from core.curation.type_names import AS_STORED
from core.formats.corpora.bioc_json import document_from_json, document_to_json
from core.relations.statements import read_statements
from core.search.words import search_text
from core.text.sentences import sentence_spans
from core.vocabulary.semantic_types import split_type
from db.curation import type_names
from db.curation.actions import is_undone
from db.curation.relations import imported_columns
from db.rows import chunked, insert_many, insert_one, label_columns, pack, unpack
from db.schema import (
    Visibility,
    actions,
    corpora,
    curators,
    decisions,
    documents,
    imports,
    mentions,
    relations,
)

_TITLE_LENGTH = 200
_TEXTS_PER_READ = 500

_BLIND_ANNOTATOR = (
    select(curators.c.name)
    .join_from(actions, curators)
    .where(actions.c.id == decisions.c.action_id, actions.c.private)
    .scalar_subquery()
)
# Each save asks these many times, and building a query takes longer than running it.
_GIVEN_TYPES = (
    select(decisions.c.new_type, _BLIND_ANNOTATOR)
    .where(
        decisions.c.new_type > "",
        select(actions.c.id)
        .where(actions.c.id == decisions.c.action_id, ~is_undone)
        .where(actions.c.corpus_id == bindparam("corpus"))
        .exists(),
    )
    .distinct()
)
_FIRST_SPLIT = (
    select(documents.c.split)
    .where(documents.c.import_id == imports.c.id)
    .order_by(documents.c.id)
    .limit(1)
)
_REVISION = (
    select(corpora.c.detections, imports.c.id, _FIRST_SPLIT.scalar_subquery().label("split"))
    .join_from(corpora, imports, imports.c.corpus_id == corpora.c.id)
    .where(corpora.c.id == bindparam("corpus"), imports.c.visibility == Visibility.READY)
    .order_by(imports.c.id)
)


@dataclass(frozen=True, slots=True)
class DocumentEntry:
    id: int
    name: str
    """The file's id for it, with a suffix where that id was taken by another text."""
    split: Split
    title: str
    mention_count: int
    text_fingerprint: str
    content_fingerprint: str


@dataclass(frozen=True, slots=True)
class Identity:
    """What tells a repeat of a document from another one with its name."""

    text_fingerprint: str
    content_fingerprint: str
    split: Split
    import_id: int


@dataclass(frozen=True, slots=True)
class StoredDocument:
    entry: DocumentEntry
    content: Document
    id_infon: str | None


@dataclass(frozen=True, slots=True)
class NewDocument:
    """The rows of a document, made before the transaction that stores them."""

    columns: dict[str, Any]
    mentions: list[dict[str, Any]]
    relations: list[dict[str, Any]]

    @classmethod
    def of(
        cls,
        document: Document,
        annotated: AnnotatedText,
        keys: Sequence[str],
        id_infon: str | None = None,
        **columns: Any,
    ) -> "NewDocument":
        texts = [block.text for block in annotated.text.blocks]
        columns |= {
            "title": next((text.strip() for text in texts if text.strip()), "")[:_TITLE_LENGTH],
            "text_fingerprint": annotated.text.fingerprint,
            "passage_count": len(document.passages),
            "sentence_count": sum(len(sentence_spans(text)) for text in texts),
            "word_count": sum(len(text.split()) for text in texts),
            "annotation_count": sum(not a.listed for _, a in document.all_annotations()),
            "mention_count": len(annotated.mentions),
            "types": sorted({mention.type for mention in annotated.mentions}),
            "is_annotated": claims_all_mentions(document),
            "search_text": search_text(columns["name"], annotated.text),
            "content": pack(document_to_json(document, for_storage=True)),
        }
        annotations = enumerate(annotation for _, annotation in document.all_annotations())
        attributes: dict[int | None, object] = {
            position: written_attributes(annotation, id_infon)
            for position, annotation in annotations
        }
        rows = [
            {
                "attributes": attributes.get(mention.annotation) or None,
                "annotation": mention.annotation,
                "type": mention.written_type,
                "fragments": mention.fragments,
                "text": mention.text,
                "key": key,
                "misplaced": mention.misplaced,
                "unseen": mention.unseen,
                "detection": Detection.FOUND if mention.unconfirmed else None,
                "is_compound": mention.label.role is not None
                or mention.label.is_unlabeled_composite,
                **label_columns(mention.label),
            }
            for mention, key in zip(annotated.mentions, keys, strict=True)
        ]
        statements = read_statements(document, annotated.mentions)
        return cls(columns, rows, list(map(imported_columns, statements)))


_ENTRY = [documents.c[name] for name in DocumentEntry.__slots__]
_IDENTITY = select(*(documents.c[name] for name in Identity.__slots__)).where(
    documents.c.corpus_id == bindparam("corpus"), documents.c.name == bindparam("name")
)


@lru_cache(maxsize=64)
def in_corpus(corpus: int) -> ColumnElement[bool]:
    """Match the corpus's documents, without those of an import that is still running."""
    ready = select(imports.c.id).where(imports.c.visibility == Visibility.READY)
    return and_(documents.c.corpus_id == corpus, documents.c.import_id.in_(ready))


def add(connection: Connection, new: Sequence[NewDocument]) -> None:
    rows, statements = [], []
    for document in new:
        document_id = insert_one(connection, documents, **document.columns)
        rows += [row | {"document_id": document_id} for row in document.mentions]
        statements += [row | {"document_id": document_id} for row in document.relations]
    insert_many(connection, mentions, rows)
    insert_many(connection, relations, statements)


def entries(
    connection: Connection, corpus: int, *, containing: str = "", ids: Sequence[int] | None = None
) -> list[DocumentEntry]:
    """List the corpus's documents in the order of their import."""
    query = select(*_ENTRY).where(in_corpus(corpus)).order_by(documents.c.id)
    for word in containing.casefold().split():
        query = query.where(documents.c.search_text.contains(word, autoescape=True))
    if ids is not None:
        query = query.where(documents.c.id.in_(ids))
    return [_entry(row) for row in connection.execute(query)]


def find(connection: Connection, corpus: int, name: str) -> DocumentEntry | None:
    query = select(*_ENTRY).where(in_corpus(corpus), documents.c.name == name)
    row = connection.execute(query).first()
    return _entry(row) if row else None


def identity(connection: Connection, corpus: int, name: str) -> Identity | None:
    """Look up a document's fingerprints by its name, even while its import is running."""
    row = connection.execute(_IDENTITY, {"corpus": corpus, "name": name}).first()
    return Identity(row[0], row[1], Split(row[2]), row[3]) if row else None


def load(connection: Connection, ids: Sequence[int]) -> list[StoredDocument]:
    """Load the documents as their files had them, but with today's names for their types."""
    names = type_names.by_document(connection, ids)
    rows = connection.execute(
        select(*_ENTRY, documents.c.content, imports.c.id_infon)
        .join(imports, imports.c.id == documents.c.import_id)
        .where(documents.c.id.in_(ids))
        .order_by(documents.c.id)
    )
    return [
        StoredDocument(
            _entry(row), renamed_document(content, names.get(row.id, AS_STORED)), row.id_infon
        )
        for row in rows
        for content in [document_from_json(unpack(row.content))]
    ]


def texts(connection: Connection, ids: Iterable[int]) -> Iterator[tuple[int, DocumentText]]:
    """Yield each document's id and text, the lowest id first."""
    query = select(documents.c.id, documents.c.content).order_by(documents.c.id)
    for chunk in chunked(sorted(ids), _TEXTS_PER_READ):
        rows = connection.execute(query.where(documents.c.id.in_(chunk))).all()
        for document, packed in rows:
            yield document, DocumentText.of(document_from_json(unpack(packed)))


def imported_types(connection: Connection, corpus: int) -> set[str]:
    # Cast, since not every database can compare JSON values.
    first_of_each = select(func.min(documents.c.id)).where(in_corpus(corpus))
    first_of_each = first_of_each.group_by(cast(documents.c.types, Text))
    lists = connection.scalars(select(documents.c.types).where(documents.c.id.in_(first_of_each)))
    written = {entity_type for types in lists for entity_type in types}
    return set(type_names.of_corpus(connection, corpus).all_current(written))


def types_given_by_curators(connection: Connection, corpus: int) -> set[tuple[str, str | None]]:
    """Pair each type with the annotator who gave it in blind work, or else with None."""
    if not (names := type_names.of_corpus(connection, corpus)):
        given = connection.execute(_GIVEN_TYPES, {"corpus": corpus})
        return {(split_type(written)[0], annotator) for written, annotator in given}
    since = case(*((decisions.c.action_id >= at, at) for at in reversed(names.changes)), else_=0)
    dated = connection.execute(_GIVEN_TYPES.add_columns(since), {"corpus": corpus})
    return {(names.current(split_type(name)[0], at), annotator) for name, annotator, at in dated}


def revision(connection: Connection, corpus: int) -> tuple[object, ...]:
    """Return a value that changes when documents are added, change split or get new mentions.

    So it does when a type is renamed.
    """
    rows = connection.execute(_REVISION, {"corpus": corpus}).all()
    files = ((row.id, row.split) for row in rows)
    renamings = type_names.of_corpus(connection, corpus).changes
    return rows[0].detections if rows else None, *files, *renamings


def totals(connection: Connection, corpus: int) -> dict[Split, dict[str, int]]:
    counted = ("passage", "sentence", "word", "annotation")
    query = select(documents.c.split, func.count()).where(in_corpus(corpus))
    query = query.add_columns(*(func.sum(documents.c[f"{unit}_count"]) for unit in counted))
    rows = connection.execute(query.group_by(documents.c.split).order_by(documents.c.split))
    keys = ["documents", *(f"{unit}s" for unit in counted)]
    return {Split(split): dict(zip(keys, sums, strict=True)) for split, *sums in rows}


def _entry(row: Any) -> DocumentEntry:
    document, name, split, *rest = row[: len(_ENTRY)]
    return DocumentEntry(document, name, Split(split), *rest)
