"""Concept identifiers, parsed once at the edge into one canonical spelling."""

import re
from collections.abc import Iterable
from urllib.parse import quote

Link = tuple[str, ...]
"""The concepts that a mention means. Empty is "has no concept"; None is "not linked yet"."""

MISSING_VALUES = frozenset({"NA", "N/A", "n/a", "#N/A", "<NA>", "nan", "NaN", "\\N"})
"""What R, pandas, spreadsheets and databases write where nothing is given. "Na" is sodium."""

_NO_CONCEPT = {"-", "-1", "none", "null", "nil", "cui-less", "mesh:-1", "mesh:-"}
_SEPARATOR = re.compile(r"[|+,;]")
_MESH = re.compile(r"[CD](\d{6}|\d{9})")
_CUI = re.compile(r"C\d{7}")
# tmVar writes one variant as fields joined by the characters that elsewhere join several ids.
_VARIANT = re.compile(
    r"(tmVar|HGVS|RS#|VariantGroup|CorrespondingGene):"
    r"|[a-z]?\|(SUB|DEL|INS|DUP|INDEL|DELINS|FS|Allele|AcidChange)\|",
    re.IGNORECASE,
)
# HGVS has a plus sign in an intron's position, and a semicolon inside an allele.
_HGVS = re.compile(r"([A-Z]{2,4}_?[\d.]+(\(\w+\))?:)?[cgmnpr]\.")
_HGVS_SEPARATOR = re.compile(r"[|,]")
_PREFIX_SYNONYMS = {"MSH": "MESH", "MIM": "OMIM"}
_SOURCES = {
    "MESH": "https://meshb.nlm.nih.gov/record/ui?ui=",
    "OMIM": "https://omim.org/entry/",
    "UMLS": "https://uts.nlm.nih.gov/uts/umls/concept/",
}
_ID_IN_AN_ADDRESS = re.compile(
    r"https?://purl\.obolibrary\.org/obo/(?:([A-Za-z]\w*)_(\d+)|([A-Za-z][A-Za-z\d]*)_([\w.-]+))"
    r"|https?://\S*[/#](?:([A-Z]{2,})_(\d{4,})|(Orphanet)_(\d+))"
    r"|https?://\S*/((?i:mesh))[/:](?:\d{4}/)?([CD]\d{6}|[CD]\d{9})"
    r"|https?://\S*/((?i:umls))/(?:id/|concept/)?(C\d{7})"
    r"|https?://(?:www\.)?(omim)\.org/entry/(\d+)"
    r"|https?://identifiers\.org/([A-Za-z][\w.]*)[/:](?:[A-Z]+:)?([\w.-]+)"
)
_NOT_IN_AN_ID = re.compile(r"[|+,;\s]")
LOCAL_PREFIX = "CURALINK"


def canonical_id(written: str) -> str:
    """Spell `D003693`, `MESH:D003693` and ` mesh:D003693` alike."""
    written = written.strip()
    if _VARIANT.match(written):
        return written
    prefix, colon, local = written.partition(":")
    if colon:
        if local.startswith("//"):
            return written
        prefix = prefix.strip().upper()
        prefix = _PREFIX_SYNONYMS.get(prefix, prefix)
        local = local.strip()
        return f"{prefix}:{local.upper() if prefix in ('MESH', 'UMLS') else local}"
    upper = written.upper()
    if _MESH.fullmatch(upper):
        return f"MESH:{upper}"
    if _CUI.fullmatch(upper):
        return f"UMLS:{upper}"
    return written


def split_ids(raw: str) -> list[str]:
    """Split an identifier field into its ids as written, repeats and `-1` included."""
    if _VARIANT.match(raw.strip()):
        return [raw.strip()]
    separator = _HGVS_SEPARATOR if _HGVS.match(raw.strip()) else _SEPARATOR
    return [piece.strip() for piece in separator.split(raw) if piece.strip()]


def means_no_concept(written: str) -> bool:
    return written.lower() in _NO_CONCEPT


def parse_link(written_ids: Iterable[str]) -> Link | None:
    written = [text for text in written_ids if text not in MISSING_VALUES]
    if not written:
        return None
    return distinct(canonical_id(text) for text in written if not means_no_concept(text))


def distinct(ids: Iterable[str]) -> Link:
    return tuple(dict.fromkeys(ids))


def same_link(first: Link | None, second: Link | None) -> bool:
    if first is None or second is None:
        return first is second
    return set(first) == set(second)


def source_url(concept: str) -> str | None:
    """Return the concept's page at its source, else at the Bioregistry's resolver."""
    prefix, colon, local = concept.partition(":")
    if prefix.lower() in ("http", "https"):
        return concept
    if not colon or not local or prefix == LOCAL_PREFIX or _VARIANT.match(concept):
        return None
    if prefix in _SOURCES:
        return _SOURCES[prefix] + quote(local, safe="")
    return f"https://bioregistry.io/{quote(concept, safe=':')}"


def address_id(address: str) -> str:
    """Give the id of an ontology's concept: `GO:0005634` for `…/obo/GO_0005634`.

    Other addresses stay whole, since two ontologies may end theirs alike.
    """
    if match := _ID_IN_AN_ADDRESS.fullmatch(address):
        return ":".join(filter(None, match.groups()))
    return _NOT_IN_AN_ID.sub(lambda found: quote(found[0]), address.removeprefix("#") or address)


def pasted_id(text: str) -> str:
    """Read an id, also from a concept's web address such as `…?ui=D001249` or `…/DOID_2841`."""
    match = re.fullmatch(r"https?://\S*[/=#]([^/=#\s]+)/?", text)
    return canonical_id(match[1].replace("_", ":", 1) if match else text)
