"""BioC JSON: a collection, an array of them, bare documents, JSON Lines or PubTator3's wrapper.

The database stores each document in this shape too.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from core.corpus.documents import (
    Annotation,
    Collection,
    Document,
    Location,
    Node,
    Relation,
    Segment,
    without_keys,
)
from core.formats.corpora.losses import Losses
from core.formats.json_stream import JsonStream
from core.formats.source import Source

Json = dict[str, Any]

_LISTED = "curalink:listed"
_DOCUMENT_LISTS = ("documents", "PubTator3")


class _ShapeError(Exception):
    """Valid JSON that isn't BioC."""


def recognises(head: str) -> bool:
    # Prose may start with a bracket too: PubMed puts translated titles in them.
    return bool(re.match(r"\{\s*([\"'}]|$)|\[\s*([\[{\]\"]|$)", head))


def read(source: Source, collection: Collection) -> Iterator[Document]:
    stream = JsonStream(source, source.chunks())
    has_documents = False
    try:
        while stream.peek():
            for line, raw in _raw_documents(stream, collection):
                has_documents = True
                try:
                    yield document_from_json(raw)
                except _ShapeError as problem:
                    where = f"in document {str(raw['id'])[:80]}, " if raw.get("id") else ""
                    raise source.error(line, f"{where}{problem}") from None
    except _ShapeError as problem:
        if has_documents:
            raise source.error(stream.line, str(problem)) from None
        raise source.foreign(str(problem), stream.line) from None


def _raw_documents(
    stream: JsonStream, collection: Collection, *, listed: bool = False
) -> Iterator[tuple[int, Json]]:
    """Yield the documents in the next value with their lines, never holding a whole list."""
    if stream.peek() == "[":
        for _ in stream.items():
            yield from _raw_documents(stream, collection, listed=listed)
        return
    line, raw, lists = stream.line, {}, set()
    if stream.peek() != "{":
        stream.value()
    else:
        start = stream.position
        for key in stream.keys():  # noqa: SIM118
            if key in _DOCUMENT_LISTS and stream.peek() in ("[", "{"):
                lists.add(key)
                yield from _raw_documents(stream, collection, listed=True)
                start = stream.position
            else:
                raw[key] = stream.value()
                stream.check_length(start, line)
    if "documents" in lists:
        source, date, key = (str(raw.get(name) or "") for name in ("source", "date", "key"))
        extra = without_keys(raw, "infons", "source", "date", "key")
        collection.fill_from(Collection(source, date, key, _infons(raw), extra))
    elif "passages" in raw or (listed and raw):
        yield line, raw
    elif not lists:
        raise _ShapeError("this JSON has no 'documents' or 'passages'; convert it to BioC first.")


def document_from_json(raw: Json) -> Document:
    document_id = (_optional_id(raw) or "").strip()
    if not document_id:
        raise _ShapeError("a document has no 'id'; give it one.")
    return Document(
        document_id,
        tuple(_segment(passage) for passage in _objects(raw, "passages")),
        _infons(raw),
        _annotations(raw),
        _relations(raw),
        without_keys(raw, "infons", "id", "passages", "annotations", "relations"),
    )


def _segment(raw: Json) -> Segment:
    return Segment(
        _number(raw, "offset"),
        _text(raw),
        _infons(raw),
        _annotations(raw),
        _relations(raw),
        tuple(map(_sentence, _objects(raw, "sentences"))),
        without_keys(raw, "infons", "offset", "text", "annotations", "relations", "sentences"),
    )


def _sentence(raw: Json) -> Segment:
    if raw.get("sentences"):
        raise _ShapeError("a sentence has sentences; put them in the passage.")
    return _segment(raw)


def _annotations(holder: Json) -> tuple[Annotation, ...]:
    return tuple(
        Annotation(
            _optional_id(raw),
            _infons(raw),
            tuple(
                Location(_number(location, "offset"), _number(location, "length"))
                for location in _objects(raw, "locations")
            ),
            _text(raw) or "",
            without_keys(raw, "infons", "id", "locations", "text", _LISTED),
            _LISTED in raw,
        )
        for raw in _objects(holder, "annotations")
    )


def _relations(holder: Json) -> tuple[Relation, ...]:
    return tuple(
        Relation(
            _optional_id(raw),
            _infons(raw),
            tuple(
                Node(str(node.get("refid", "")), str(node.get("role") or ""))
                for node in _objects(raw, "nodes")
            ),
            without_keys(raw, "infons", "id", "nodes"),
        )
        for raw in _objects(holder, "relations")
    )


def _objects(raw: Json, key: str) -> list[Json]:
    values = raw.get(key) or []
    if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
        raise _ShapeError(f"'{key}' must be a list of objects.")
    return values


def _infons(raw: Json) -> Json:
    infons = raw.get("infons") or {}
    if not isinstance(infons, dict):
        raise _ShapeError("'infons' must be an object.")
    return infons


def _text(raw: Json) -> str | None:
    text = raw.get("text")
    if text is not None and not isinstance(text, str):
        raise _ShapeError("'text' must be a string.")
    return text


def _number(raw: Json, key: str) -> int:
    value = raw.get(key)
    if type(value) is int and abs(value) < 10**9:
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not re.fullmatch(r"-?[0-9]{1,9}", str(value)):
        raise _ShapeError(
            f"'{key}' must be a whole number of up to 9 digits, but is {json.dumps(value)[:40]}."
        )
    return int(str(value))


def _optional_id(raw: Json) -> str | None:
    if isinstance(raw.get("id"), list | dict):
        raise _ShapeError("'id' must be one string or number.")
    return None if raw.get("id") is None else str(raw["id"])


def document_to_json(document: Document, *, for_storage: bool = False) -> Json:
    def markup(holder: Segment | Document) -> Json:
        return {
            "annotations": [
                {
                    "id": annotation.id,
                    "infons": annotation.infons,
                    "text": annotation.text,
                    "locations": [
                        {"offset": at.offset, "length": at.length} for at in annotation.locations
                    ],
                    **annotation.extra,
                    **({_LISTED: True} if annotation.listed and for_storage else {}),
                }
                for annotation in holder.annotations
            ],
            "relations": [
                {
                    "id": relation.id,
                    "infons": relation.infons,
                    "nodes": [{"refid": node.refid, "role": node.role} for node in relation.nodes],
                    **relation.extra,
                }
                for relation in holder.relations
            ],
            **holder.extra,
        }

    def segment(part: Segment, **more: Any) -> Json:
        fields = {"offset": part.offset, "infons": part.infons, "text": part.text}
        return fields | more | markup(part)

    passages = [
        segment(passage, sentences=[segment(sentence) for sentence in passage.sentences])
        for passage in document.passages
    ]
    return {"id": document.id, "infons": document.infons, "passages": passages} | markup(document)


def write_start(collection: Collection, out: IO[str], losses: Losses) -> None:
    header = {
        "source": collection.source,
        "date": collection.date,
        "key": collection.key,
        "infons": collection.infons,
        **collection.extra,
    }
    out.write(json.dumps(header, ensure_ascii=False).removesuffix("}") + ', "documents": [')


def write_rest(documents: Iterable[Document], out: IO[str], losses: Losses) -> None:
    for position, document in enumerate(documents):
        out.write(",\n" if position else "\n")
        out.write(json.dumps(document_to_json(document), ensure_ascii=False))
    out.write("\n]}\n")
