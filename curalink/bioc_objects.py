"""From the `bioc` package's objects to Curalink's documents, and back."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

import bioc

from core.corpus.documents import Annotation, Document, Location, Node, Relation, Segment
from core.errors import CuralinkError
from workflows.annotation.annotator import Annotator


def documents_of(given: Any) -> Any:
    """Return a collection's documents, and anything else as it is."""
    return given.documents if isinstance(given, bioc.BioCCollection) else given


def with_documents(collection: Any, documents: Iterable[Any]) -> Any:
    copied = copy.copy(collection)
    copied.infons, copied.sentences = copy.deepcopy((collection.infons, collection.sentences))
    copied.documents = list(documents)
    return copied


def linked_documents(
    annotator: Annotator, given: Sequence[Any], detect: Sequence[str] | None, nested: bool | None
) -> list[Any]:
    """Return linked copies. The originals stay as they are."""
    linked = annotator.link_documents([_document(document) for document in given], detect, nested)
    return [_written(*pair) for pair in zip(given, linked, strict=True)]


def _document(given: Any) -> Document:
    if not isinstance(given, bioc.BioCDocument):
        raise CuralinkError(
            f"Give a string, or a bioc collection or document; this is a {type(given).__name__}."
        )
    passages = tuple(map(_segment, given.passages))
    # `bioc` lets a document hold its text, or its sentences, without a passage.
    if not passages:
        passages = (
            Segment(0, given.text or None, sentences=tuple(map(_segment, given.sentences))),
        )
    return Document(str(given.id), passages, dict(given.infons), *_marks(given))


def _segment(given: Any) -> Segment:
    sentences = tuple(map(_segment, getattr(given, "sentences", ())))
    return Segment(given.offset or 0, given.text, dict(given.infons), *_marks(given), sentences)


def _marks(holder: Any) -> tuple[tuple[Annotation, ...], tuple[Relation, ...]]:
    annotations = tuple(
        Annotation(
            annotation.id,
            dict(annotation.infons),
            tuple(Location(place.offset, place.length) for place in annotation.locations),
            annotation.text or "",
        )
        for annotation in holder.annotations
    )
    relations = tuple(
        Relation(r.id, dict(r.infons), tuple(Node(node.refid, node.role) for node in r.nodes))
        for r in holder.relations
    )
    return annotations, relations


def _written(given: Any, linked: Document) -> Any:
    """Copy the document, and give each of its levels the linked annotations."""
    document = copy.deepcopy(given)
    document.annotations = list(map(_annotation, linked.annotations))
    if not given.passages:
        document.annotations += map(_annotation, linked.passages[0].annotations)
        _fill_in(document.sentences, linked.passages[0].sentences)
    else:
        _fill_in(document.passages, linked.passages)
    return document


def _fill_in(holders: Sequence[Any], segments: Sequence[Segment]) -> None:
    for holder, segment in zip(holders, segments, strict=True):
        holder.annotations = list(map(_annotation, segment.annotations))
        _fill_in(getattr(holder, "sentences", ()), segment.sentences)


def _annotation(linked: Annotation) -> Any:
    annotation = bioc.BioCAnnotation()
    annotation.id, annotation.text, annotation.infons = linked.id, linked.text, dict(linked.infons)
    annotation.locations = [bioc.BioCLocation(p.offset, p.length) for p in linked.locations]
    return annotation
