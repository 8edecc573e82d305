"""Vocabularies as a plain table, or as CTD's tables."""

from collections.abc import Iterator

from core.concepts import Atom, Concept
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
    "semantic_types": ("semantictypes", "semantictype", "slimmappings"),
    "source": ("source",),
    "atom": ("atom", "atomid", "aui"),
}
_FIELD_OF = {header: name for name, headers in _COLUMNS.items() for header in headers}


def _fields(header: list[str]) -> list[str | None]:
    return [_FIELD_OF.get("".join(filter(str.isalpha, cell)).lower()) for cell in header]


def _is_header(cells: list[str]) -> bool:
    fields = _fields(cells)
    return "id" in fields and ("name" in fields or "synonyms" in fields)


def read(source: Source) -> Iterator[Concept]:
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
    origin, atom = (values.get(each, [""])[0] for each in ("source", "atom"))
    return Concept(
        canonical_id(written),
        written,
        names[0] if names else "",
        names[1:],
        distinct(map(canonical_id, listed("alt_ids"))),
        distinct(map(canonical_id, listed("parents"))),
        " ".join(values.get("definition", ())),
        tuple(Atom(name, origin, atom) for name in names if origin or atom),
        distinct(listed("semantic_types")),
    )
