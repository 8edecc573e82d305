"""JSON Lines of texts: a document an object, with its spans if it has any."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import IO, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from core.corpus import provenance
from core.corpus.attributes import (
    as_words,
    from_words,
    is_reserved,
    read_attributes,
    written_attributes,
)
from core.corpus.documents import Annotation, Collection, Document, Infons, Location, infon_text
from core.corpus.mentions import (
    DEFAULT_ID_INFON,
    NO_MENTIONS_INFON,
    PARTIAL_INFON,
    ROLE_INFON,
    claims_all_mentions,
    role_of,
)
from core.formats.corpora import json_relations
from core.formats.corpora.flat_text import FlatSpan, FlatText
from core.formats.corpora.losses import Losses
from core.formats.corpora.split_marks import marked_split
from core.formats.corpora.standoff import standoff_document
from core.formats.corpora.text_tables import TEXTS, TextRows
from core.formats.json_stream import JsonStream
from core.formats.source import Source
from core.formats.tables.columns import Layout
from core.formats.tables.table_start import ROWS, TableStart
from core.formats.tables.tables import listed
from core.vocabulary.concepts import entity_type, same_type

_OBJECTS = re.compile(r'(\[\s*)?\{\s*"')
_BIOC_KEY = re.compile(r'"(passages|documents|PubTator3)"\s*:\s*[\[{]')
_SPAN_KEYS = ("spans", "entities", "ents", "labels", "label")
_REFUSED = ("reject", "ignore")
"""Prodigy's answers to a task, or to one span."""
_PROBABILITY = re.compile(r"[01](\.\d+)?")
_SAMPLED = 200
_NO_CONCEPT = "-1"
_UNLINKED, _IMPORTED = "unlinked", "imported"
_STATUSES: dict[str, Infons] = {
    "detected": {provenance.STATUS_INFON: provenance.PREDICTED, provenance.DETECTED_INFON: "yes"},
    "unseen": {provenance.STATUS_INFON: provenance.BULK, provenance.UNSEEN_INFON: "yes"},
    **{
        status: {provenance.STATUS_INFON: status}
        for status in (provenance.PREDICTED, provenance.BULK, "reviewed")
    },
}
"""Each with the infons that BioC says it with, the most specific first."""

Json = dict[str, Any]


class _Fragment(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    start: int = Field(validation_alias=AliasChoices("start", "start_offset", "begin"))
    end: int = Field(validation_alias=AliasChoices("end", "end_offset"))


class _Span(_Fragment):
    text: str | None = None
    type: str | None = Field(None, validation_alias=AliasChoices("type", "label"))
    entity_type: object = None
    ids: list[str] | str | None = Field(
        None, validation_alias=AliasChoices("ids", "identifier", "kb_id")
    )
    fragments: list[_Fragment] | None = None
    role: str | None = None
    status: str | None = None
    confidence: float | None = None
    answer: object = None
    attributes: object = None


_SPANS = TypeAdapter(list[_Span])


def recognises(head: str) -> bool:
    return bool(_OBJECTS.match(head)) and not _BIOC_KEY.search(head)


def read(source: Source, collection: Collection, layout: Layout) -> Iterator[Document]:
    table, rows = start(source, layout), TextRows(source)
    if table.lacks_columns and "graphs" in table.header:
        raise source.foreign("this is a vocabulary; import it as one.")
    if table.lacks_columns:
        raise source.foreign(
            "this JSON has no 'documents' or 'passages' as BioC has, and no 'text' among its keys, "
            f"{listed(table.header or [''])}. Choose one in the upload's preview or with "
            "--column text=KEY."
        )
    for line, record in _records(source):
        key = next((key for key in _SPAN_KEYS if _are_spans(key, record.get(key))), None)
        marks = record.pop(key) if key else None
        if marks and record.get("answer") in _REFUSED:
            marks = None
            source.warn(line, f"the answer is {record['answer']!r}, so its spans were left out.")
        has_flag = marks is not None and isinstance(record.get("complete"), bool)
        is_complete = record.pop("complete") if has_flag else True
        has_relations = marks is not None and json_relations.are_relations(record.get("relations"))
        relations = record.pop(json_relations.KEY) if has_relations else []
        header = list(dict.fromkeys([*table.header, *record]))
        cells = [record.get(name) for name in header]
        positions = table.positions if header == table.header else TEXTS.positions(header, layout)
        if not (document := rows.document(line, header, positions, cells)):
            continue
        if marks is not None:
            texts = [cells[at] for at in table.positions.get("text", ()) if cells[at]]
            document = _with_spans(source, line, document, texts, marks)
        if relations:
            stated = json_relations.read(source, line, relations, document)
            document = replace(document, relations=stated)
        if marks and not is_complete:
            document = replace(document, infons=document.infons | {PARTIAL_INFON: "yes"})
        elif has_flag and is_complete and not marks:
            document = replace(document, infons=document.infons | {NO_MENTIONS_INFON: "yes"})
        yield document
    rows.report()


def start(source: Source, layout: Layout) -> TableStart:
    first = list(islice(_records(source), _SAMPLED))
    header = list(dict.fromkeys(key for _, record in first for key in record))
    positions = TEXTS.positions(header, layout)
    lines = [(n, [str(r.get(key, "")) for key in header]) for n, r in first[:ROWS]]
    lacks_columns = bool(TEXTS.missing(positions))
    return TableStart([], None, 0, False, header, positions, lines, lacks_columns, has_keys=True)


def _records(source: Source) -> Iterator[tuple[int, Json]]:
    stream = JsonStream(source, source.chunks())
    while opener := stream.peek():
        for _ in stream.items() if opener == "[" else [None]:
            stream.peek()
            line, record = stream.line, stream.value()
            if not isinstance(record, dict):
                raise source.error(line, "a document must be a JSON object; mend it.")
            yield line, record


def _are_spans(key: str, value: Any) -> bool:
    """Tell spans from a document's classes, or its list of names, under the same key."""
    if not isinstance(value, list) or not value:
        return key == _SPAN_KEYS[0] and value == []
    if isinstance(value[0], list):
        return len(value[0]) == 3 and isinstance(value[0][0], int)
    return isinstance(value[0], dict) and not value[0].keys().isdisjoint(("end", "end_offset"))


def _with_spans(
    source: Source, line: int, document: Document, texts: list[Any], marks: list[Any]
) -> Document:
    if not marks and len(document.passages) > 1:
        return document
    if len(texts) != 1 or not isinstance(texts[0], str):
        raise source.error(line, "its spans need one text to count in; choose one key as the text.")
    # doccano and spaCy write a span as [start, end, label].
    named = [
        dict(zip(("start", "end", "type"), m, strict=False)) if isinstance(m, list) else m
        for m in marks
    ]
    try:
        spans = _SPANS.validate_python(named)
    except ValidationError as problem:
        number, *place = problem.errors()[0]["loc"]
        cause = f"{place[0] if place else 'it'}: {problem.errors()[0]['msg']}"
        raise source.error(
            line, f"span {int(number) + 1} can't be read ({cause}); mend it."
        ) from None
    if any(s.entity_type and not same_type(str(s.entity_type), s.type or "") for s in spans):
        source.warn(line, "a span's `type` and `entity_type` differ; its `type` counts.")
    if any(span.answer in _REFUSED for span in spans):
        source.warn(line, "spans whose answer is 'reject' or 'ignore' were left out.")
    annotations = [
        _annotation(str(n), span, _fragments(source, line, span, texts[0]), texts[0])
        for n, span in enumerate(spans)
        if span.answer not in _REFUSED
    ]
    first = document.passages[0]
    titles = {"title": first.text} if first.infons["type"] == "title" else {}
    placed = standoff_document(document.id, texts[0], annotations, ())
    return replace(placed, infons=titles | document.infons)


def _fragments(source: Source, line: int, span: _Span, text: str) -> list[_Fragment]:
    """Go by the span's words, where someone has edited only one of its two places."""
    pieces = span.fragments or [span]
    if (min(f.start for f in pieces), max(f.end for f in pieces)) == (span.start, span.end):
        return pieces
    is_whole = span.text == text[span.start : span.end]
    counting = "`start` and `end`" if is_whole else "`fragments`"
    source.warn(line, f"a span's `fragments` differ from its `start` and `end`; {counting} count.")
    return [span] if is_whole else pieces


def _annotation(id: str, span: _Span, fragments: list[_Fragment], text: str) -> Annotation:
    infons: Infons = {"type": span.type or ""}
    if ids := [span.ids] if isinstance(span.ids, str) else span.ids:
        infons[DEFAULT_ID_INFON] = "|".join(ids)
    elif span.status in (_IMPORTED, *_STATUSES):
        infons[DEFAULT_ID_INFON] = _NO_CONCEPT
    if isinstance(span.attributes, list):
        given = from_words(list(map(str, span.attributes)))
        infons |= {name: value for name, value in given.items() if not is_reserved(name)}
    if span.role:
        infons[ROLE_INFON] = span.role
    infons |= _STATUSES.get(span.status or "", {})
    if span.confidence is not None:
        infons["confidence"] = str(span.confidence)
    locations = tuple(Location(each.start, each.end - each.start) for each in fragments)
    words = span.text or " ".join(text[each.start : each.end] for each in fragments)
    return Annotation(id, infons, locations, words)


def write(documents: Iterable[Document], name_of: Callable[[str], str], out: IO[str]) -> Losses:
    losses = Losses()
    for document in documents:
        flat = FlatText(document, losses)
        written = {
            provenance.STATUS_INFON,
            "confidence",
            provenance.DETECTED_INFON,
            provenance.UNSEEN_INFON,
            ROLE_INFON,
        }
        others = sum(
            len(span.other_infons.keys() - written - written_attributes(span.annotation).keys())
            for span in flat.spans
        )
        losses.add("infons that JSON Lines has no key for were left out", flat.infons + others)
        record = {
            "id": document.id,
            "split": marked_split(document),
            "text": flat.text,
            "complete": claims_all_mentions(document),
            "spans": [_written(span, flat.text, name_of) for span in flat.spans],
            json_relations.KEY: json_relations.written(document, flat.spans, losses),
        }
        # Python's readers, among others, end a line at these too.
        line = json.dumps(record, ensure_ascii=False)
        out.write(re.sub("[\x85\u2028\u2029]", lambda m: f"\\u{ord(m[0]):04x}", line) + "\n")
    return losses


def _written(span: FlatSpan, text: str, name_of: Callable[[str], str]) -> Json:
    infons, link, written_type = span.annotation.infons, span.link, span.written_type
    marked = (name for name, marks in _STATUSES.items() if marks.items() <= infons.items())
    confidence = infon_text(infons, "confidence")
    return {
        "start": span.start,
        "end": span.end,
        "text": " ".join(text[start:end] for start, end in span.fragments),
        "type": written_type,
        "entity_type": entity_type(written_type),
        "ids": list(map(span.spelled, link or ())),
        "names": [name_of(concept) for concept in link or ()],
        "fragments": [{"start": start, "end": end} for start, end in span.fragments],
        "role": role_of(span.annotation) or "",
        "status": _UNLINKED if link is None else next(marked, _IMPORTED),
        "confidence": float(confidence) if _PROBABILITY.fullmatch(confidence) else None,
        "attributes": as_words(read_attributes(written_attributes(span.annotation))),
    }
