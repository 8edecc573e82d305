"""Streams BioC XML. The `bioc` package's reader drops repeated infons, so this uses lxml."""

import re
from collections.abc import Iterator

from lxml import etree

from core.corpus.documents import (
    Annotation,
    Collection,
    Document,
    Infons,
    Location,
    Node,
    Relation,
    Segment,
    infon_values,
)
from core.formats.corpora import bioc_dtd
from core.formats.corpora.pubtator3_ends import ends_as_objects
from core.formats.source import Source
from core.formats.xml_stream import Element, drop_namespaces, xml_records, xml_root

_CHILDREN = {
    "document": {"id", "infon", "passage", "annotation", "relation"},
    "passage": {"infon", "offset", "text", "sentence", "annotation", "relation"},
    "sentence": {"infon", "offset", "text", "annotation", "relation"},
    "relation": {"infon", "node"},
}
_NUMBER = re.compile(r"\s*-?[0-9]{1,9}\s*")


def recognises(head: str) -> bool:
    return bool(re.match(r"<([?!]|[^\W\d]|$)", head))


def read(source: Source, collection: Collection) -> Iterator[Document]:
    root = xml_root(source)
    name = str(root.tag).rpartition("}")[2]
    if name in ("RDF", "Ontology", "DescriptorRecordSet", "SupplementalRecordSet"):
        raise source.foreign("this is a vocabulary; import it as one.", root.sourceline)
    if name not in ("collection", "document"):
        raise source.foreign(
            f"this XML starts with <{name[:40]}>, where BioC has <collection>, and it is no "
            "PubMed XML, JATS or XMI either; convert it to BioC first.",
            root.sourceline,
        )
    reader = _Reader(source)
    for element in xml_records(source, "{*}document"):
        _drop_namespaces(element)
        if element.tag == "document":
            yield bioc_dtd.restore_from_dtd(reader.document(element))
        else:
            collection.source, collection.date, collection.key = (
                _text(element.find(tag)) or "" for tag in ("source", "date", "key")
            )
            collection.infons = reader.infons(element)


def _drop_namespaces(record: Element) -> None:
    if str(record.tag).startswith("{"):
        drop_namespaces(record)


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._reported: set[str] = set()

    def document(self, element: Element) -> Document:
        document_id = (_text(element.find("id")) or "").strip()
        if not document_id:
            raise self._source.error(element.sourceline, "a document has no <id>; give it one.")
        self._report_unknown(element)
        return Document(
            document_id,
            tuple(self._segment(passage) for passage in element.iterchildren("passage")),
            self.infons(element),
            self._annotations(element),
            self._relations(element),
        )

    def infons(self, element: Element) -> Infons:
        infons: Infons = {}
        for infon in element.iterchildren("infon"):
            self._add_infon(infons, infon)
        return infons

    def _add_infon(self, infons: Infons, infon: Element) -> None:
        key, value = infon.get("key"), _text(infon)
        if key is None:
            raise self._source.error(infon.sourceline, "an <infon> has no key; give it one.")
        if key in infons:
            infons[key] = infon_values(infons[key])
            infons[key].append(value)
        else:
            infons[key] = value

    def _segment(self, element: Element) -> Segment:
        sentences = element.findall("sentence") if element.tag == "passage" else []
        return Segment(
            self._number(element, "offset", _text(element.find("offset"))),
            _text(element.find("text")),
            self.infons(element),
            self._annotations(element),
            self._relations(element),
            tuple(map(self._segment, sentences)),
        )

    def _annotations(self, element: Element) -> tuple[Annotation, ...]:
        return tuple(map(self._annotation, element.iterchildren("annotation")))

    def _annotation(self, element: Element) -> Annotation:
        """Go through its children once, since most of a file's elements are these."""
        infons: Infons = {}
        locations, text = [], None
        for child in element:
            match child.tag:
                case "infon":
                    self._add_infon(infons, child)
                case "location":
                    locations.append(self._location(child))
                case "text":
                    text = _text(child) if text is None else text
                case str(tag):
                    self._warn_of_unknown(child, tag)
        return Annotation(element.get("id"), infons, tuple(locations), text or "")

    def _location(self, element: Element) -> Location:
        return Location(
            self._number(element, "offset", element.get("offset")),
            self._number(element, "length", element.get("length")),
        )

    def _relations(self, element: Element) -> tuple[Relation, ...]:
        return tuple(
            Relation(
                relation.get("id"),
                ends_as_objects(self.infons(relation)),
                tuple(
                    Node(node.get("refid", ""), node.get("role", ""))
                    for node in relation.iter("node")
                ),
            )
            for relation in element.iterchildren("relation")
        )

    def _number(self, element: Element, name: str, written: str | None) -> int:
        if not _NUMBER.fullmatch(written or ""):
            shown = "nothing" if written is None else repr(written[:40])
            raise self._source.error(
                element.sourceline,
                f"<{element.tag!s}> needs a whole number as its {name}, but has {shown}.",
            )
        return int(written or "")

    def _report_unknown(self, document: Element) -> None:
        for parent in document.iter(*_CHILDREN):
            for child in parent.iterchildren(etree.Element):
                if child.tag not in _CHILDREN[str(parent.tag)]:
                    self._warn_of_unknown(child, str(child.tag))
        for entity in document.iter(etree.Entity):
            self._warn_once(
                entity.getparent(), f"the entity {entity.text} isn't expanded; it stays as written."
            )

    def _warn_of_unknown(self, element: Element, tag: str) -> None:
        self._warn_once(element, f"<{tag}> isn't BioC here; it is left out.")

    def _warn_once(self, element: Element | None, problem: str) -> None:
        if problem not in self._reported:
            self._reported.add(problem)
            self._source.warn(None if element is None else element.sourceline, problem)


def _text(element: Element | None) -> str | None:
    if element is None:
        return None
    return "".join(map(str, element.itertext())) if len(element) else element.text or ""
