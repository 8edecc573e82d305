"""Writes BioC XML as text, which is four times as fast as building lxml's trees."""

import json
import re
from collections.abc import Iterable
from typing import IO, Any

from core.corpus.documents import Collection, Document, Infons, Segment, infon_values
from core.formats.corpora import bioc_dtd
from core.formats.corpora.losses import Losses
from core.formats.corpora.pubtator3_ends import ends_as_text

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NEEDS_CARE = re.compile('[\x00-\x1f&<>"\ufffe\uffff]')
# A parser would turn a CR into a line break, and in an attribute all three into spaces.
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_AN_ATTRIBUTE = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})
_STEP = "  "


def write_start(collection: Collection, out: IO[str], losses: Losses) -> None:
    writer = _Writer(losses)
    for tag in ("source", "date", "key"):
        writer.leaf("", tag, getattr(collection, tag))
    writer.infons("", collection.infons, collection.extra)
    out.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    out.write('<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection>\n')
    out.write("".join(writer.lines))


def write_rest(documents: Iterable[Document], out: IO[str], losses: Losses) -> None:
    for document in documents:
        writer = _Writer(losses)
        writer.document(bioc_dtd.fit_to_dtd(document, losses))
        out.write("".join(writer.lines))
    out.write("</collection>\n")


class _Writer:
    def __init__(self, losses: Losses) -> None:
        self._losses = losses
        self.lines: list[str] = []

    def document(self, document: Document) -> None:
        self.lines.append("<document>\n")
        self.leaf(_STEP, "id", document.id)
        self.infons(_STEP, document.infons, document.extra)
        for passage in document.passages:
            self._segment(_STEP, "passage", passage)
        self._markup(_STEP, document)
        self.lines.append("</document>\n")

    def leaf(self, indent: str, tag: str, text: str) -> None:
        self.lines.append(f"{indent}<{tag}>{self._escaped(text, _IN_TEXT)}</{tag}>\n")

    def infons(self, indent: str, infons: Infons, extra: dict[str, Any]) -> None:
        if extra:
            self._losses.add("JSON keys outside BioC were left out", len(extra))
        for key, value in infons.items():
            if isinstance(value, str) and not _NEEDS_CARE.search(key + value):
                self.lines.append(f'{indent}<infon key="{key}">{value}</infon>\n')
                continue
            for text in (value,) if isinstance(value, str) else self._as_texts(value):
                name, text = self._escaped(key, _IN_AN_ATTRIBUTE), self._escaped(text, _IN_TEXT)
                self.lines.append(f'{indent}<infon key="{name}">{text}</infon>\n')

    def _as_texts(self, value: Any) -> list[str]:
        values = infon_values(value)
        self._losses.add(
            "infons that were JSON numbers, nulls, lists or objects became text",
            len(values) < 2 or not all(isinstance(item, str) for item in values),
        )
        items = ("" if item is None else item for item in values or [""])
        return [i if isinstance(i, str) else json.dumps(i, ensure_ascii=False) for i in items]

    def _segment(self, indent: str, tag: str, segment: Segment) -> None:
        inner = indent + _STEP
        self.lines.append(f"{indent}<{tag}>\n")
        self.infons(inner, segment.infons, segment.extra)
        self.leaf(inner, "offset", str(segment.offset))
        if segment.text is not None:
            self.leaf(inner, "text", segment.text)
        for sentence in segment.sentences:
            self._segment(inner, "sentence", sentence)
        self._markup(inner, segment)
        self.lines.append(f"{indent}</{tag}>\n")

    def _markup(self, indent: str, holder: Segment | Document) -> None:
        inner, add = indent + _STEP, self.lines.append
        for annotation in holder.annotations:
            add(f"{indent}<annotation{self._attribute('id', annotation.id)}>\n")
            self.infons(inner, annotation.infons, annotation.extra)
            for at in annotation.locations:
                add(f'{inner}<location offset="{at.offset}" length="{at.length}"/>\n')
            self.leaf(inner, "text", annotation.text)
            add(f"{indent}</annotation>\n")
        for relation in holder.relations:
            add(f"{indent}<relation{self._attribute('id', relation.id)}>\n")
            self.infons(inner, ends_as_text(relation.infons), relation.extra)
            for node in relation.nodes:
                refid = self._attribute("refid", node.refid)
                add(f"{inner}<node{refid}{self._attribute('role', node.role)}/>\n")
            add(f"{indent}</relation>\n")

    def _attribute(self, name: str, value: str | None) -> str:
        return "" if value is None else f' {name}="{self._escaped(value, _IN_AN_ATTRIBUTE)}"'

    def _escaped(self, text: str, escapes: dict[int, str]) -> str:
        if not _NEEDS_CARE.search(text):
            return text
        text, count = _NOT_XML.subn(" ", text)
        self._losses.add("control characters that XML can't hold became spaces", count)
        return text.translate(escapes)
