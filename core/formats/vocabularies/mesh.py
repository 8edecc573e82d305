"""MeSH's descriptors and supplementary records, streamed from its XML or its ASCII files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from core.concepts import Atom, Concept
from core.formats.source import Source
from core.formats.xml_stream import Element, xml_records
from core.identifiers import canonical_id, distinct

ASCII_RECORD = "*NEWRECORD"

_SOURCE = "MSH"
_KINDS = {
    "DescriptorRecord": ("DescriptorUI", "DescriptorName/String"),
    "SupplementalRecord": ("SupplementalRecordUI", "SupplementalRecordName/String"),
}


@dataclass(frozen=True, slots=True)
class _Record:
    line: int | None
    id: str
    name: str
    terms: list[Atom]
    definition: str
    semantic_types: list[str]
    tree_numbers: list[str]
    mapped_to: list[str]


def read_xml(source: Source) -> Iterator[Concept]:
    return _concepts(source, _xml_records(source))


def read_ascii(source: Source) -> Iterator[Concept]:
    return _concepts(source, _ascii_records(source))


def _concepts(source: Source, records: Iterable[_Record]) -> Iterator[Concept]:
    owners: dict[str, str] = {}
    places: dict[str, list[str]] = {}
    for record in records:
        if not record.id or not record.name:
            raise source.error(record.line, "the record lacks its id or name; is it cut short?")
        concept = canonical_id(record.id)
        own = [each for each in record.terms if each.name == record.name]
        yield Concept.of_atoms(
            concept,
            record.id,
            [*(own or [Atom(record.name, _SOURCE)]), *record.terms],
            parents=distinct(canonical_id(each.lstrip("*")) for each in record.mapped_to),
            definition=" ".join(record.definition.split()),
            semantic_types=distinct(record.semantic_types),
        )
        places[record.id] = record.tree_numbers
        owners |= dict.fromkeys(record.tree_numbers, concept)
    if not places:
        raise source.error(1, "there is no descriptor or supplementary record in it.")
    # A parent may stand later in the file than its child.
    for written, numbers in places.items():
        above = (owners.get(number.rpartition(".")[0]) for number in numbers)
        if parents := distinct(filter(None, above)):
            yield Concept(canonical_id(written), written, "", parents=parents)


def _xml_records(source: Source) -> Iterator[_Record]:
    for element in xml_records(source, *_KINDS):
        tag = str(element.tag)
        if tag not in _KINDS:
            if tag.removesuffix("Set") not in _KINDS:
                raise source.error(
                    element.sourceline,
                    f"this XML starts with <{tag}>, so it isn't MeSH's descriptors or "
                    "supplementary records; import BioC as a corpus, and OWL as OBO.",
                )
            continue
        notes = _texts(element, "ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote")
        yield _Record(
            element.sourceline,
            _text(element, _KINDS[tag][0]),
            _text(element, _KINDS[tag][1]),
            [
                Atom(name, _SOURCE, _text(term, "TermUI"))
                for term in element.iterfind("ConceptList/Concept/TermList/Term")
                if (name := _text(term, "String"))
            ],
            " ".join(notes or _texts(element, "Note")),
            _texts(element, "ConceptList/Concept/SemanticTypeList/SemanticType/SemanticTypeName"),
            _texts(element, "TreeNumberList/TreeNumber"),
            _texts(element, "HeadingMappedToList/HeadingMappedTo/*/DescriptorUI"),
        )


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _texts(element: Element, path: str) -> list[str]:
    return [text for each in element.iterfind(path) if (text := (each.text or "").strip())]


def _ascii_records(source: Source) -> Iterator[_Record]:
    start = 0
    fields: dict[str, list[str]] = {}
    for number, line in enumerate(source.lines(), 1):
        if line.strip() == ASCII_RECORD:
            if start:
                yield _ascii_record(start, fields)
            start, fields = number, {}
        else:
            key, _, value = line.partition(" = ")
            fields.setdefault(key.strip(), []).append(value.strip())
    yield _ascii_record(start, fields)


def _ascii_record(line: int, fields: dict[str, list[str]]) -> _Record:
    """Its mapped headings are names without ids, so they give no parents."""

    def values(*keys: str) -> list[str]:
        return [value for key in keys for value in fields.get(key, ()) if value]

    return _Record(
        line,
        next(iter(values("UI")), ""),
        next(iter(values("MH", "NM")), ""),
        [Atom(each.partition("|")[0], _SOURCE) for each in values("PRINT ENTRY", "ENTRY", "SY")],
        " ".join(values("MS", "NO")),
        values("ST"),
        values("MN"),
        [],
    )
