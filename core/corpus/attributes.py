"""Values that a mention carries beside its link, such as "negated". Files hold them as infons."""

import re
from collections.abc import Mapping
from functools import lru_cache

from core.corpus.documents import Annotation, Infons
from core.corpus.mentions import PARTIAL_INFON, ROLE_INFON, find_id_infon, is_id_infon

Attributes = Mapping[str, str]
"""Values by name. One that is absent or false isn't listed."""
AttributeChanges = Mapping[str, str | None]
"""None takes a value away."""

TRUE = "true"
"""The value of an attribute that is only there or not."""
NEGATED, UNCERTAIN, FAMILY_HISTORY = READY_MADE = ("negated", "uncertain", "family_history")
LONGEST_VALUE = 60
COMMENT_INFON = "comment"

_OTHER_NAMES = {
    NEGATED: ("negated", "negation", "isnegated"),
    UNCERTAIN: ("uncertain", "uncertainty", "isuncertain", "speculated", "speculation"),
    FAMILY_HISTORY: ("familyhistory", "isfamilyhistory"),
}
_READY_MADE_NAMES = {other: name for name, others in _OTHER_NAMES.items() for other in others}
_YES = {"yes", "y", "1", *_READY_MADE_NAMES}
_NO = {"no", "n", "0", "affirmed", "certain"}
# What Curalink, PubTator3 and TeamTat write about an annotation, and not about what it means.
_BOOKKEEPING = {
    "type", ROLE_INFON.lower(), PARTIAL_INFON, COMMENT_INFON, "note", "status", "unseen", "unsure",
    "detected", "annotator", "updated_at", "model", "confidence", "score", "valid", "normalized",
    "normalized_id", "database", "biotype", "name", "accession", "evidence",
}  # fmt: skip
_COLUMN = re.compile(r"column\d+")


@lru_cache(maxsize=1024)
def attribute_name(key: str) -> str:
    """Give the attribute that an infon stands for: brat's `Negation` is `negated`."""
    return _READY_MADE_NAMES.get(re.sub(r"[\W_]", "", key).lower(), key)


@lru_cache(maxsize=1024)
def is_reserved(key: str) -> bool:
    return key.lower() in _BOOKKEEPING or bool(_COLUMN.fullmatch(key)) or is_id_infon(key)


def scalar_text(value: object) -> str:
    """Return a short infon as text, and nothing for a list, an object or a long text."""
    if isinstance(value, bool):
        return str(value).lower()
    text = str(value).strip() if isinstance(value, str | int | float) else ""
    return text if len(text) <= LONGEST_VALUE and text.isprintable() else ""


def written_attributes(annotation: Annotation, id_infon: str | None = None) -> dict[str, str]:
    """Pick the infons that may be attributes, as the file spells them."""
    if not (keys := [key for key in annotation.infons if not is_reserved(key)]):
        return {}
    id_key = find_id_infon(annotation, id_infon)
    texts = {key: scalar_text(annotation.infons[key]) for key in keys if key != id_key}
    return {key: text for key, text in texts.items() if text}


def read_attributes(written: Mapping[str, str]) -> dict[str, str]:
    named = ((attribute_name(key), text) for key, text in written.items())
    return {name: value for name, text in named if (value := _value(name, text))}


def is_ready_made_flag(key: str, text: str) -> bool:
    """Say whether an infon gives one of the ready-made attributes as a plain yes or no."""
    name = attribute_name(key)
    return name in READY_MADE and _value(name, text) in (TRUE, None)


def _value(name: str, text: str) -> str | None:
    word, is_ready_made = text.lower(), name in READY_MADE
    if word == "false" or (is_ready_made and word in _NO):
        return None
    return TRUE if word == TRUE or (is_ready_made and word in _YES) else text


def with_changes(attributes: Attributes, changes: AttributeChanges) -> dict[str, str]:
    return {name: value for name, value in {**attributes, **changes}.items() if value is not None}


def with_attributes(
    infons: Infons, changes: AttributeChanges, spellings: Mapping[str, tuple[str, str]]
) -> Infons:
    """Write changed values in. `spellings` has the corpus's key, and its word for true, by name."""
    written = dict(infons)
    for name, value in changes.items():
        own = [key for key in infons if attribute_name(key) == name]
        if read_attributes({key: scalar_text(infons[key]) for key in own}).get(name) == value:
            continue
        key, true = spellings.get(name, (name, TRUE))
        written = {k: v for k, v in written.items() if k not in own}
        if value is not None:
            written[own[0] if own else key] = true if value == TRUE else value
    return written


def as_words(attributes: Attributes) -> list[str]:
    """List values as `negated` and `severity=mild`."""
    return [name if value == TRUE else f"{name}={value}" for name, value in attributes.items()]


def from_words(words: list[str]) -> dict[str, str]:
    pairs = (word.partition("=") for word in words)
    return {name.strip(): value.strip() or TRUE for name, _, value in pairs if name.strip()}


def describe(name: str, value: str | None) -> str:
    """Say a value in words: "family history", "not negated", "severity: mild"."""
    spaced = name.replace("_", " ")
    if value is None:
        return f"not {spaced}" if name in (NEGATED, UNCERTAIN) else f"no {spaced}"
    return spaced if value == TRUE else f"{spaced}: {value}"
