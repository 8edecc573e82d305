"""BioC JSON: a collection, an array of them, bare documents, JSON Lines or PubTator3's wrapper.

The database stores each document in this shape too.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from core.documents import Annotation, Collection, Document, Location, Node, Relation, Segment
from core.formats.losses import Losses
from core.formats.source import Source

Json = dict[str, Any]

_LISTED = "curalink:listed"
_SPACE = re.compile(r"\s*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


class _ShapeError(Exception):
    """Valid JSON that isn't BioC."""


def read(source: Source, collection: Collection) -> Iterator[Document]:
    text = "".join(source.chunks())
    may_hold_surrogates = bool(_SURROGATE_ESCAPE.search(text))
    for position, value in json_values(source, text):
        raw = None
        try:
            for raw in _raw_documents(value, collection):
                if may_hold_surrogates:
                    _check_characters(raw)
                yield document_from_json(raw)
        except _ShapeError as problem:
            named = raw.get("id") if isinstance(raw, dict) else None
            if named is not None:
                pattern = rf'"id"\s*:\s*"?{re.escape(str(named))}["\s,}}]'
                found = re.compile(pattern).search(text, position)
                position = found.start() if found else position
            where = "" if named is None else f"in document {named}, "
            raise source.error(text.count("\n", 0, position) + 1, f"{where}{problem}") from None


def json_values(source: Source, text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with its position in the text."""
    decoder = json.JSONDecoder(parse_constant=str)
    position = len(text) - len(text.lstrip())
    while position < len(text):
        try:
            value, end = decoder.raw_decode(text, position)
        except json.JSONDecodeError as problem:
            raise source.error(
                problem.lineno,
                f"the JSON is cut short or malformed at column {problem.colno} "
                f"({problem.msg.removesuffix(' at')}); mend it or download it again.",
            ) from problem
        except (RecursionError, ValueError) as problem:
            raise source.error(
                1, "the JSON is nested too deeply, or a number is huge."
            ) from problem
        yield position, value
        space = _SPACE.match(text, end)
        position = space.end() if space else end


def _check_characters(raw: Any) -> None:
    try:
        json.dumps(raw, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise _ShapeError("a \\u escape is half of a character; mend or remove it.") from None


def _raw_documents(value: Any, collection: Collection) -> Iterator[Any]:
    if isinstance(value, list):
        for each in value:
            yield from _raw_documents(each, collection)
    elif isinstance(value, dict) and "PubTator3" in value:
        yield from _raw_documents(value["PubTator3"], collection)
    elif isinstance(value, dict) and "documents" in value:
        collection.source = collection.source or str(value.get("source") or "")
        collection.date = collection.date or str(value.get("date") or "")
        collection.key = collection.key or str(value.get("key") or "")
        collection.infons |= _infons(value)
        collection.extra |= _extra(value, "source", "date", "key", "documents")
        yield from _objects(value, "documents")
    elif isinstance(value, dict) and "passages" in value:
        yield value
    else:
        raise _ShapeError("this JSON has no 'documents' or 'passages'; convert it to BioC first.")


def document_from_json(raw: Json) -> Document:
    document_id = (_optional_id(raw) or "").strip()
    if not document_id:
        raise _ShapeError("a document has no 'id'; give it one.")
    return Document(
        document_id,
        tuple(_segment(each) for each in _objects(raw, "passages")),
        _infons(raw),
        _annotations(raw),
        _relations(raw),
        _extra(raw, "id", "passages", "annotations", "relations"),
    )


def _segment(raw: Json) -> Segment:
    return Segment(
        _number(raw, "offset"),
        _text(raw),
        _infons(raw),
        _annotations(raw),
        _relations(raw),
        tuple(_segment(each) for each in _objects(raw, "sentences")),
        _extra(raw, "offset", "text", "annotations", "relations", "sentences"),
    )


def _annotations(holder: Json) -> tuple[Annotation, ...]:
    return tuple(
        Annotation(
            _optional_id(raw),
            _infons(raw),
            tuple(
                Location(_number(each, "offset"), _number(each, "length"))
                for each in _objects(raw, "locations")
            ),
            _text(raw) or "",
            _extra(raw, "id", "locations", "text", _LISTED),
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
                Node(str(each.get("refid", "")), str(each.get("role") or ""))
                for each in _objects(raw, "nodes")
            ),
            _extra(raw, "id", "nodes"),
        )
        for raw in _objects(holder, "relations")
    )


def _objects(raw: Json, key: str) -> list[Json]:
    values = raw.get(key) or []
    if not isinstance(values, list) or not all(isinstance(each, dict) for each in values):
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
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not re.fullmatch(r"-?[0-9]{1,9}", str(value)):
        raise _ShapeError(
            f"'{key}' must be a whole number of up to 9 digits, but is {json.dumps(value)[:40]}."
        )
    return int(str(value))


def _optional_id(raw: Json) -> str | None:
    return None if raw.get("id") is None else str(raw["id"])


def _extra(raw: Json, *known: str) -> Json:
    return {key: value for key, value in raw.items() if key != "infons" and key not in known}


def document_to_json(document: Document, *, for_storage: bool = False) -> Json:
    def markup(holder: Segment | Document) -> Json:
        return {
            "annotations": [
                {
                    "id": each.id,
                    "infons": each.infons,
                    "text": each.text,
                    "locations": [
                        {"offset": at.offset, "length": at.length} for at in each.locations
                    ],
                    **each.extra,
                    **({_LISTED: True} if each.listed and for_storage else {}),
                }
                for each in holder.annotations
            ],
            "relations": [
                {
                    "id": each.id,
                    "infons": each.infons,
                    "nodes": [{"refid": node.refid, "role": node.role} for node in each.nodes],
                    **each.extra,
                }
                for each in holder.relations
            ],
            **holder.extra,
        }

    def segment(each: Segment, **more: Any) -> Json:
        return {"offset": each.offset, "infons": each.infons, "text": each.text, **more} | markup(
            each
        )

    passages = [
        segment(passage, sentences=[segment(each) for each in passage.sentences])
        for passage in document.passages
    ]
    return {"id": document.id, "infons": document.infons, "passages": passages} | markup(document)


def write(collection: Collection, documents: Iterable[Document], out: IO[str]) -> Losses:
    header = {
        "source": collection.source,
        "date": collection.date,
        "key": collection.key,
        "infons": collection.infons,
        **collection.extra,
    }
    out.write(json.dumps(header, ensure_ascii=False).removesuffix("}") + ', "documents": [')
    for position, document in enumerate(documents):
        out.write(",\n" if position else "\n")
        out.write(json.dumps(document_to_json(document), ensure_ascii=False))
    out.write("\n]}\n")
    return Losses()
