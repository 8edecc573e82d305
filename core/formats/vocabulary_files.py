"""Recognises vocabulary files by their content, and merges their records into concepts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from core.concepts import Concept
from core.formats.source import Source
from core.formats.vocabularies import mesh, obo, parents_map, rrf, table
from core.formats.vocabularies.rrf import UmlsFilter
from core.identifiers import distinct


def read_concepts(*sources: Source, wanted: UmlsFilter | None = None) -> Iterator[Concept]:
    """The files' records. One concept may take several; see `merge_concepts`."""
    umls = []
    for source in sources:
        head = "" if source.head_bytes().startswith(b"PK") else source.head()
        if rrf.recognises(head):
            umls.append(source)
        elif head.startswith("{"):
            yield from parents_map.read(source)
        elif head.startswith("<"):
            yield from mesh.read_xml(source)
        elif head.startswith(mesh.ASCII_RECORD):
            yield from mesh.read_ascii(source)
        elif obo.recognises(head):
            yield from obo.read(source)
        else:
            yield from table.read(source)
    if umls:
        yield from rrf.read(umls, wanted or UmlsFilter())
    elif wanted and wanted != UmlsFilter():
        sources[0].warn(None, "the filters were ignored, since they apply to UMLS files alone.")


def merge_concepts(records: Iterable[Concept]) -> list[Concept]:
    """One concept an id. Its first name is the preferred one."""
    concepts: dict[str, Concept] = {}
    more: dict[str, list[Concept]] = {}
    for record in records:
        if concepts.setdefault(record.id, record) is not record:
            more.setdefault(record.id, []).append(record)
    for concept, others in more.items():
        concepts[concept] = _merged([concepts[concept], *others])
    for retired in [each for each in concepts.values() if each.replaced_by and not each.name]:
        if heir := _heir(retired, concepts):
            ids = distinct((*heir.alt_ids, retired.id, *retired.alt_ids))
            concepts[heir.id] = replace(heir, alt_ids=ids)
    return list(concepts.values())


def _merged(records: Sequence[Concept]) -> Concept:
    names = distinct(name for each in records for name in each.names)
    return replace(
        next((each for each in records if each.name), records[0]),
        synonyms=names[1:],
        alt_ids=distinct(alt for each in records for alt in each.alt_ids),
        parents=distinct(parent for each in records for parent in each.parents),
        definition=next((each.definition for each in records if each.definition), ""),
        atoms=tuple(dict.fromkeys(atom for each in records for atom in each.atoms)),
        semantic_types=distinct(kind for each in records for kind in each.semantic_types),
        replaced_by=distinct(heir for each in records for heir in each.replaced_by),
    )


def _heir(retired: Concept, concepts: dict[str, Concept]) -> Concept | None:
    """The living concept at the end of a chain of single replacements."""
    seen = set()
    current: Concept | None = retired
    while current and not current.name:
        if len(current.replaced_by) != 1 or current.id in seen:
            return None
        seen.add(current.id)
        current = concepts.get(current.replaced_by[0])
    return current
