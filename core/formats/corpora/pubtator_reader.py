"""Reads PubTator into BioC's shape, keeping the columns that the `bioc` package's reader drops."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, groupby

from core.corpus.documents import (
    Annotation,
    Collection,
    Document,
    Infons,
    Location,
    Relation,
    Segment,
    without_keys,
)
from core.corpus.mentions import DEFAULT_ID_INFON, ROLE_INFON, Role
from core.formats import limits
from core.formats.corpora import pubtator_marks
from core.formats.source import Source
from core.text.words import find_words
from core.vocabulary.identifiers import split_ids

TEXT_LINE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)
_RELATION_INFONS = ("relation", "entity1", "entity2")
_OFFSET = re.compile(r" *-?[0-9]{1,9} *")
_TITLE = re.compile(r"[^|\t\r\n]+\|t\|")
_ANY_LINE = re.compile(r"(^|\r)[^|\s]+(\|[ta]\||\t\d+\t\d+\t[^\t\n]*\t)", re.MULTILINE)


@dataclass
class _Block:
    """A title line and what follows it."""

    id: str
    line: int
    title: str
    abstract: str | None = None
    annotations: list[list[str]] = field(default_factory=list)
    relations: list[list[str]] = field(default_factory=list)
    marks: list[list[str]] = field(default_factory=list)


def recognises(head: str) -> bool:
    """Recognise PubTator even with damaged first lines, so that it never passes for prose."""
    return bool(_TITLE.match(head) or _ANY_LINE.search(head))


def read(source: Source, collection: Collection) -> Iterator[Document]:
    collection.source = "PubTator"
    for document_id, group in groupby(_blocks(source), key=lambda block: block.id):
        blocks = list(group)
        size = blocks_per_document([(block.title, block.abstract) for block in blocks])
        for first in range(0, len(blocks), size):
            yield _document(document_id, blocks[first : first + size])


def blocks_per_document(texts: Sequence[object]) -> int:
    """Count the blocks of one document among those under one id.

    They are all a full text's passages, unless the same run of blocks is repeated.
    """
    sizes = (size for size in range(1, len(texts)) if len(texts) % size == 0)
    return next((size for size in sizes if texts[size:] == texts[:-size]), len(texts))


def _blocks(source: Source) -> Iterator[_Block]:
    block: _Block | None = None
    number, raw, length = 0, "", 0
    for number, raw in enumerate(source.lines(), 1):
        line = raw.removesuffix("\n")
        if not line.strip():
            continue
        length += len(line)
        limits.check_record_length(source.name, number, length)
        text_line = TEXT_LINE.fullmatch(line)
        if text_line and text_line[2] == "t":
            if block:
                yield block
            if not block or block.id != text_line[1].strip():
                length = len(line)
            block = _Block(text_line[1].strip(), number, text_line[3])
            if not block.id:
                raise source.error(number, "a title line has no document id; give it one.")
            continue
        columns = line.split("\t")
        line_id = (text_line[1] if text_line else columns[0]).strip()
        is_in_block = block is not None and line_id == block.id
        if line.startswith("#") and not is_in_block:
            source.warn(number, "a comment was left out.")
        elif not text_line and len(columns) < 2:
            raise source.error(
                number,
                f"{line[:40]!r} is no PubTator line; the file is cut short or malformed, so mend "
                "it or download it again.",
            )
        elif block is None or not is_in_block:
            raise source.error(
                number, f"document {line_id[:40]} has no title line just above; add or move it."
            )
        elif not text_line:
            _add_columns(source, number, block, columns[1:])
        elif block.abstract is None:
            block.abstract = text_line[3]
        else:
            raise source.error(number, f"document {line_id} has a second abstract line; join them.")
    if block:
        if not raw.endswith("\n"):
            if not block.annotations and not block.relations and block.abstract is None:
                raise source.error(number, "the file ends inside a title; download it again.")
            source.warn(number, "the last line has no line end; check that the file is whole.")
        yield block


def is_relation(columns: Sequence[str]) -> bool:
    """Return whether the columns are a relation.

    Five columns with a number second are not: they are an annotation whose start is damaged.
    """
    if len(columns) < 2 or _OFFSET.fullmatch(columns[0]):
        return False
    return len(columns) <= 4 or not _OFFSET.fullmatch(columns[1])


def _add_columns(source: Source, number: int, block: _Block, columns: list[str]) -> None:
    if len(columns) >= 4 and _OFFSET.fullmatch(columns[0]) and _OFFSET.fullmatch(columns[1]):
        block.annotations.append(columns)
    elif pubtator_marks.is_mark(columns):
        block.marks.append(columns)
    elif is_relation(columns):
        block.relations.append(columns)
    elif len(columns) > 4:
        raise source.error(
            number,
            f"the offsets {columns[0][:40]!r} and {columns[1][:40]!r} must be whole numbers.",
        )
    else:
        raise source.error(
            number,
            "the line is cut short or malformed; an annotation needs the columns "
            "document, start, end, text and type.",
        )


def _document(document_id: str, blocks: list[_Block]) -> Document:
    passages: list[Segment] = []
    relations: list[Relation] = []
    ids = map(str, count())
    origin = 0
    for block in blocks:
        title = _counted_title(block)
        abstract_offset = origin + len(title) + 1
        in_title: list[Annotation] = []
        in_abstract: list[Annotation] = []
        places = pubtator_marks.marked_places(block.marks)
        for columns in block.annotations:
            past_title = block.abstract and origin + int(columns[0]) >= abstract_offset
            marks = pubtator_marks.annotation_infons(places, columns)
            (in_abstract if past_title else in_title).extend(
                replace(annotation, infons=annotation.infons | marks) if marks else annotation
                for annotation in _annotations(columns, origin, ids)
            )
        passages.append(Segment(origin, title, {"type": "title"}, tuple(in_title)))
        origin = abstract_offset
        if block.abstract or (block.abstract is not None and len(blocks) == 1):
            passages.append(
                Segment(origin, block.abstract, {"type": "abstract"}, tuple(in_abstract))
            )
            origin += len(block.abstract) + 1
        for columns in block.relations:
            infons = dict(zip(_RELATION_INFONS, columns, strict=False)) | _numbered(columns[3:], 5)
            infons |= without_keys(pubtator_marks.relation_infons(block.marks, columns), *infons)
            relations.append(Relation(f"R{len(relations)}", infons))
    infons = pubtator_marks.document_infons(mark for block in blocks for mark in block.marks)
    return Document(document_id, tuple(passages), infons, relations=tuple(relations))


def _counted_title(block: _Block) -> str:
    """Return the title that the offsets fit.

    An editor or a spreadsheet may have padded the line after they were counted.
    """

    def fitting(title: str) -> int:
        text = f"{title} {block.abstract}"
        return sum(text.startswith(words, int(start)) for start, _, words, *_ in block.annotations)

    bare = block.title.rstrip()
    return bare if bare != block.title and fitting(bare) > fitting(block.title) else block.title


def _annotations(columns: list[str], origin: int, ids: Iterator[str]) -> list[Annotation]:
    start, end, text, written_type, *optional = columns
    location = Location(origin + int(start), int(end) - int(start))
    infons: Infons = {"type": written_type}
    if optional:
        infons[DEFAULT_ID_INFON] = optional[0]
    whole = Annotation(next(ids), infons, (location,), text)
    parts = _listed_parts(whole, optional[0], optional[1]) if len(optional) > 1 else None
    if parts is None:
        return [replace(whole, infons=infons | _numbered(optional[1:], 7))]
    infons = infons | {ROLE_INFON: Role.COMPOSITE.value} | _numbered(optional[2:], 8)
    return [replace(whole, infons=infons), *(replace(part, id=next(ids)) for part in parts)]


def _listed_parts(whole: Annotation, raw_ids: str, column: str) -> list[Annotation] | None:
    """Return the parts in a seventh column, or None where it holds something else."""
    texts, part_ids = column.split("|"), split_ids(raw_ids)
    if len(texts) < 2 or len(texts) != len(part_ids):
        return None
    if all(text == whole.text for text in texts):
        return []
    part_spans = [find_words(text, whole.text) for text in texts]
    if not any(part_spans):
        return None
    start = whole.locations[0].offset
    return [
        Annotation(
            None,
            {
                "type": whole.infons["type"],
                DEFAULT_ID_INFON: part_id,
                ROLE_INFON: Role.INDIVIDUAL.value,
            },
            tuple(Location(start + left, right - left) for left, right in spans) or whole.locations,
            text,
            listed=True,
        )
        for text, part_id, spans in zip(texts, part_ids, part_spans, strict=True)
    ]


def _numbered(columns: list[str], first: int) -> Infons:
    return {f"column{number}": value for number, value in enumerate(columns, first)}
