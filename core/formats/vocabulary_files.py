"""Vocabulary files: the plain table, CTD's tables and a JSON map of parents."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from core.concepts import Concept
from core.formats.bioc_json import json_values
from core.formats.source import Source
from core.formats.tables import read_table
from core.identifiers import canonical_id, distinct, means_no_concept, split_ids

_COLUMNS = {
    "id": ("id", "identifier", "conceptid", "curie", "diseaseid", "chemicalid"),
    "name": ("name", "label", "preferredname", "term", "diseasename", "chemicalname"),
    "synonyms": ("synonyms", "synonym", "meshsynonyms", "ctdcuratedsynonyms"),
    "alt_ids": ("altids", "altid", "altdiseaseids"),
    "parents": ("parents", "parent", "parentids"),
    "definition": ("definition",),
}
_FIELD_OF = {header: name for name, headers in _COLUMNS.items() for header in headers}


def read_concepts(source: Source) -> Iterator[Concept]:
    """A file's records. One concept may take several; see `merge_concepts`."""
    if not source.head_bytes().startswith(b"PK") and source.head().startswith("{"):
        return _parents_map(source)
    return _table(source)


def merge_concepts(records: Iterable[Concept]) -> list[Concept]:
    """One concept an id. Its first name is the preferred one."""
    concepts: dict[str, Concept] = {}
    for record in records:
        known = concepts.get(record.id)
        if known:
            name = known.name or record.name
            others = distinct((*known.synonyms, record.name, *record.synonyms))
            record = replace(
                known if known.name else record,
                synonyms=tuple(each for each in others if each and each != name),
                alt_ids=distinct(known.alt_ids + record.alt_ids),
                parents=distinct(known.parents + record.parents),
                definition=known.definition or record.definition,
            )
        concepts[record.id] = record
    return list(concepts.values())


def _fields(header: list[str]) -> list[str | None]:
    return [_FIELD_OF.get("".join(filter(str.isalpha, cell)).lower()) for cell in header]


def _is_header(cells: list[str]) -> bool:
    fields = _fields(cells)
    return "id" in fields and ("name" in fields or "synonyms" in fields)


def _table(source: Source) -> Iterator[Concept]:
    rows = read_table(source, _is_header)
    header_line, header = next(rows, (0, []))
    if not header:
        raise source.error(
            1,
            "no header row with the columns 'id' and 'name' was found; "
            "add one, or if these are documents, import them as a corpus.",
        )
    fields = _fields(header)
    named: set[str] = set()
    for line, cells in rows:
        if cells[0].startswith("#") and not any(cells[1:]):
            continue
        if any(cells[len(header) :]):
            raise source.error(
                line, f"the row has {len(cells)} cells, the header {len(header)}; check its quotes."
            )
        values: dict[str | None, list[str]] = {}
        for name, cell in zip(fields, cells, strict=False):
            if cell:
                values.setdefault(name, []).append(cell)
        concept = _concept(source, line, values)
        if not concept.name and concept.id not in named:
            raise source.error(line, f"{concept.spelling} has no name; give it one or remove it.")
        named.add(concept.id)
        yield concept
    if not named:
        raise source.error(header_line, "there are no concepts under the header.")


def _concept(source: Source, line: int, values: dict[str | None, list[str]]) -> Concept:
    def listed(name: str) -> list[str]:
        pieces = (piece.strip() for cell in values.get(name, ()) for piece in cell.split("|"))
        return [piece for piece in pieces if piece]

    if "id" not in values:
        raise source.error(line, "the row has no id; give it one or remove it.")
    written = values["id"][0]
    if split_ids(written) != [written] or means_no_concept(written):
        raise source.error(line, f"{written[:40]!r} isn't one id; put further ids under 'alt_ids'.")
    names = distinct(values.get("name", []) + listed("synonyms"))
    return Concept(
        canonical_id(written),
        written,
        names[0] if names else "",
        names[1:],
        distinct(map(canonical_id, listed("alt_ids"))),
        distinct(map(canonical_id, listed("parents"))),
        " ".join(values.get("definition", ())),
    )


def _parents_map(source: Source) -> Iterator[Concept]:
    """The BioCreative VII scorer's hierarchy: `{id: [parents]}`."""
    for _, value in json_values(source, "".join(source.chunks())):
        if not isinstance(value, dict) or not value or "documents" in value or "passages" in value:
            raise source.error(1, "this JSON is no map from ids to parents; is it a corpus?")
        for written, parents in value.items():
            if not isinstance(parents, list) or not all(isinstance(p, str) for p in parents):
                raise source.error(1, f"the parents of {written[:40]!r} must be a list of ids.")
            parent_ids = distinct(map(canonical_id, parents))
            yield Concept(canonical_id(written), written, "", parents=parent_ids)
