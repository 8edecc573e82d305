"""Writes PubTator, and counts what it can't hold."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, groupby, takewhile
from typing import IO, Any

from core.corpus.attributes import is_ready_made_flag, written_attributes
from core.corpus.documents import (
    Annotation,
    Collection,
    Document,
    Infons,
    Relation,
    Segment,
    infon_text,
    without_keys,
)
from core.corpus.mentions import (
    ROLE_INFON,
    Mention,
    Role,
    find_id_infon,
    read_mentions,
    type_infon,
    written_ids,
)
from core.corpus.offsets import DocumentText, has_extent
from core.corpus.provenance import (
    ANNOTATOR_INFON,
    DETECTED_INFON,
    PREDICTED,
    STATUS_INFON,
    UNSEEN_INFON,
    is_predicted,
    is_unseen,
)
from core.formats.corpora import pubtator_marks
from core.formats.corpora.losses import Losses
from core.formats.corpora.pubtator_reader import blocks_per_document, is_relation
from core.relations.statements import (
    BOOKKEEPING,
    NOVEL,
    NOVELTY,
    FileStatement,
    Level,
    read_statements,
)
from core.vocabulary.concepts import NCBI_COMPOSITE_TYPE
from core.vocabulary.identifiers import parse_link

_BREAK = re.compile(r"[\0\t\r\n]")
_LINE_END = re.compile(r"[\0\r\n]")
_INFONS_LOST = "infons that PubTator has no column for were left out"


@dataclass
class _Block:
    """A title line and its abstract line. A full text takes one for each passage."""

    title: str
    abstract: str = ""
    annotations: list[tuple[list[str], Annotation]] = field(default_factory=list)
    """Each with its columns."""
    relations: list[tuple[list[str], Infons]] = field(default_factory=list)
    """Each one's columns, and the infons that those have no place for."""
    document_lines: list[list[str]] = field(default_factory=list)

    @property
    def lines(self) -> list[list[str]]:
        return [
            *(columns for columns, _ in self.annotations),
            *(columns for columns, _ in self.relations),
            *self.document_lines,
            *pubtator_marks.annotation_lines(self.annotations),
            *pubtator_marks.relation_lines(self.relations),
        ]


def write(collection: Collection, documents: Iterable[Document], out: IO[str]) -> Losses:
    losses = Losses()
    for document in documents:
        document_id = re.sub(r"[|\t\r\n]", "_", document.id)
        losses.add("document ids with a bar or a tab were changed", document_id != document.id)
        blocks = _blocks(document, losses)
        texts = [(block.title, block.abstract) for block in blocks]
        losses.add(
            "documents whose passages repeat will be read back as several copies of one",
            blocks_per_document(texts) < len(blocks),
        )
        for block in blocks:
            title, title_breaks = _LINE_END.subn(" ", block.title)
            abstract, breaks = _LINE_END.subn(" ", block.abstract)
            losses.add("line breaks inside a passage became spaces", title_breaks + breaks)
            out.write(f"{document_id}|t|{title}\n{document_id}|a|{abstract}\n")
            for columns in block.lines:
                cells = (_BREAK.sub(" ", cell) for cell in (document_id, *columns))
                out.write("\t".join(cells) + "\n")
            out.write("\n")
    losses.add(_INFONS_LOST, len(collection.infons))
    losses.add("JSON keys outside BioC were left out", len(collection.extra))
    return losses


def _blocks(document: Document, losses: Losses) -> list[_Block]:
    annotated = read_mentions(document)
    blocks, places = _lay_out(annotated.text)
    annotations = [annotation for _, annotation in document.all_annotations()]
    for mention in sorted(annotated.mentions, key=lambda mention: mention.annotation or 0):
        block, shift = places[annotated.text.block_at(mention.start)]
        text = mention.text
        if len(mention.fragments) > 1:
            losses.add("discontinuous mentions were widened to one span")
            text = annotated.text.slice(mention.start, mention.end)
        annotation = annotations[mention.annotation or 0]
        place = [str(mention.start + shift), str(mention.end + shift), text]
        block.annotations.append((place + _columns(mention, annotation, losses), annotation))
    losses.add(
        "annotations without a location were left out",
        sum(not has_extent(annotation) for annotation in annotations),
    )
    stated = {read.position: read for read in read_statements(document, annotated.mentions)}
    for position, relation in enumerate(document.all_relations()):
        columns, marked = _relation_line(relation, stated.get(position), losses)
        if is_relation([_BREAK.sub(" ", column) for column in columns]):
            blocks[-1].relations.append((columns, marked))
        else:
            losses.add("relations between annotations were left out")
    blocks[-1].document_lines += pubtator_marks.document_lines(document.infons)
    losses.add(_INFONS_LOST, len(document.infons.keys() - pubtator_marks.DOCUMENT_INFONS.values()))
    losses.add(_INFONS_LOST, sum(len(p.infons.keys() - {"type"}) for p in document.passages))
    sentences = sum(len(passage.sentences) for passage in document.passages)
    losses.add("sentence boundaries were left out", sentences)
    losses.add(
        "passage types other than title and abstract were left out",
        sum(
            infon_text(passage.infons, "type").lower() not in ("", "title", "abstract")
            for passage in document.passages
        ),
    )
    holders: list[Document | Segment | Annotation | Relation] = [document, *document.passages]
    holders += [*annotations, *document.all_relations()]
    losses.add("JSON keys outside BioC were left out", sum(len(holder.extra) for holder in holders))
    return blocks


def _lay_out(text: DocumentText) -> tuple[list[_Block], list[tuple[_Block, int]]]:
    """Return the blocks, and for each run of the text its block and the shift of its offsets."""
    passages = [list(runs) for _, runs in groupby(text.blocks, key=lambda run: run.passage)]
    blocks: list[_Block] = []
    places: list[tuple[_Block, int]] = []
    abstract_is_free = False
    for runs in passages:
        start = runs[0].start
        words = text.slice(start, runs[-1].end)
        section = runs[0].section.lower()
        if abstract_is_free and (
            section == "abstract" or (len(passages) == 2 and section != "title")
        ):
            blocks[-1].abstract = words
            shift = len(blocks[-1].title) + 1 - start
            abstract_is_free = False
        else:
            blocks.append(_Block(words))
            shift = -start
            abstract_is_free = True
        places += [(blocks[-1], shift)] * len(runs)
    if not blocks:
        blocks.append(_Block(""))
        places.append((blocks[0], 0))
    return blocks, places


def _columns(mention: Mention, annotation: Annotation, losses: Losses) -> list[str]:
    """Return an annotation's columns from the type on."""
    infons = annotation.infons
    id_key, type_key = find_id_infon(annotation), type_infon(annotation)
    ids = written_ids(annotation)
    raw_ids = infons[id_key] if id_key and isinstance(infons[id_key], str) else "|".join(ids)
    written_type = infon_text(infons, type_key) or mention.type
    listed = _listed_parts(mention, ids, written_type, losses)
    more = [listed, *_numbered(infons, 8)] if listed else list(_numbered(infons, 7))
    has_mark = is_predicted(annotation) or is_unseen(annotation)
    marked = (STATUS_INFON, DETECTED_INFON, UNSEEN_INFON) if has_mark else ()
    attributes = written_attributes(annotation)
    flags = (key for key, text in attributes.items() if is_ready_made_flag(key, text))
    written = (id_key, type_key, ROLE_INFON, *marked, *flags)
    unwritten = [k for k in infons if k not in written and not re.fullmatch(r"column\d+", k)]
    losses.add(_INFONS_LOST, len(unwritten))
    return [written_type, raw_ids, *more] if id_key or more else [written_type]


def _listed_parts(mention: Mention, ids: list[str], written_type: str, losses: Losses) -> str:
    """Return the seventh column: one text for each id."""
    label = mention.label
    if label.role is None or (written_type == NCBI_COMPOSITE_TYPE and not label.parts):
        return ""
    if label.role is Role.COMPOSITE and len(ids) > 1:
        remaining = list(label.parts)
        texts = []
        for written in ids:
            part = next((p for p in remaining if p.link == parse_link([written])), None)
            if part:
                remaining.remove(part)
            texts.append(part.text if part else None)
        if not label.parts:
            texts = [mention.text] * len(ids)
        elif len(label.parts) == len(ids):
            losses.add("parts took their composite's id in place of their own", len(remaining))
            texts = [text or remaining.pop(0).text for text in texts]
            remaining = []
        if not remaining and all(text and "|" not in text for text in texts):
            return "|".join(filter(None, texts))
    losses.add("composite roles and parts that don't fit the seventh column were left out")
    return ""


def _numbered(infons: Infons, first: int) -> Iterator[str]:
    keys = takewhile(lambda key: key in infons, (f"column{number}" for number in count(first)))
    return (infon_text(infons, key) for key in keys)


def _relation_line(
    relation: Relation, read: FileStatement | None, losses: Losses
) -> tuple[list[str], Infons]:
    """Return the columns and the marks. A column has no name, so only novelty gets one."""
    infons, marked = relation.infons, dict[str, Any]()
    unwritten: Iterable[str] = (
        BOOKKEEPING if is_predicted(relation) else (STATUS_INFON, ANNOTATOR_INFON)
    )
    novelty = []
    if read and read.statement.level is Level.CONCEPTS:
        numbered = (f"column{5 + n}" for n, _ in enumerate(_numbered(infons, 5)))
        placed = {read.style.type_key, *read.style.end_keys, *numbered}
        unwritten = infons.keys() - placed
        values = read.statement.values
        marked = {name: values[name] for name in values if name in unwritten and "=" not in name}
        if marked.get(NOVEL) in NOVELTY and "column5" not in infons:
            novelty = [marked.pop(NOVEL)]
    if is_predicted(relation):
        marked[STATUS_INFON] = PREDICTED
    kept = without_keys(infons, *unwritten)
    losses.add(_INFONS_LOST, len(infons) - len(kept) - len(marked) - len(novelty))
    return [*_relation_columns(replace(relation, infons=kept), losses), *novelty], marked


def _relation_columns(relation: Relation, losses: Losses) -> list[str]:
    """Return the type, then the concepts; nothing for a relation between annotations."""
    infons = relation.infons
    # PubTator3 describes each end in an object.
    ends = [infons.get(key) for key in ("role1", "role2")]
    concepts = [str(end.get("identifier", "-")) for end in ends if isinstance(end, dict)]
    if len(concepts) == 2:
        losses.add(_INFONS_LOST, len(infons.keys() - {"type", "role1", "role2"}))
        return [infon_text(infons, "type"), *concepts]
    if relation.nodes:
        return []
    # JSON tools may have sorted the keys.
    first = [key for key in ("relation", "type", "entity1", "entity2") if key in infons]
    numbered = list(_numbered(infons, 5))
    placed = {*first, *(f"column{5 + n}" for n in range(len(numbered)))}
    others = [infon_text(infons, key) for key in infons if key not in placed]
    # Other keys name the concepts, as in BC5CDR, and then come values.
    named = [*(infon_text(infons, key) for key in first), *others]
    return [*named[:3], *numbered, *named[3:]]
