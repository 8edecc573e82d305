"""What PubTator has no column for, as lines `ID⇥curalink⇥KEY⇥VALUE`.

They have a relation's four columns, the only other line that the `bioc` and `bconv` packages take.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from core.corpus.attributes import READY_MADE, TRUE, read_attributes, written_attributes
from core.corpus.documents import Annotation, Infons, infon_text
from core.corpus.mentions import PARTIAL_INFON
from core.corpus.provenance import (
    BULK,
    DETECTED_INFON,
    PREDICTED,
    STATUS_INFON,
    UNSEEN_INFON,
    is_detected,
    is_predicted,
    is_unseen,
)
from core.formats.corpora.split_marks import SPLIT_INFON

DOCUMENT_INFONS = {"split": SPLIT_INFON, PARTIAL_INFON: PARTIAL_INFON}
"""By their key in a line."""

_NAME = "curalink"
_ALL = "all"
_PREDICTED_RELATIONS = "predicted_relations"
_RELATION_VALUE = "relations_with:"
_ANNOTATION_INFONS = {
    PREDICTED: {STATUS_INFON: PREDICTED},
    DETECTED_INFON: {DETECTED_INFON: "yes"},
    UNSEEN_INFON: {STATUS_INFON: BULK, UNSEEN_INFON: "yes"},
    **{name: {name: TRUE} for name in READY_MADE},
}


def _has_attribute(name: str, annotation: Annotation) -> bool:
    return read_attributes(written_attributes(annotation)).get(name) == TRUE


# Without these attributes, a mention would say the opposite of its sentence.
_HAS_MARK: dict[str, Callable[[Annotation], bool]] = {
    PREDICTED: is_predicted,
    DETECTED_INFON: is_detected,
    UNSEEN_INFON: is_unseen,
    **{name: partial(_has_attribute, name) for name in READY_MADE},
}

Columns = Sequence[str]
"""A line without its document id."""


def is_mark(columns: Columns) -> bool:
    keys = (*DOCUMENT_INFONS, *_HAS_MARK, _PREDICTED_RELATIONS)
    is_curalinks = len(columns) >= 3 and columns[0] == _NAME
    return is_curalinks and (columns[1] in keys or columns[1].startswith(_RELATION_VALUE))


def document_lines(infons: Infons) -> list[list[str]]:
    return [
        [_NAME, key, infon_text(infons, infon)]
        for key, infon in DOCUMENT_INFONS.items()
        if infon in infons
    ]


def document_infons(marks: Iterable[Columns]) -> Infons:
    return {DOCUMENT_INFONS[key]: value for _, key, value, *_ in marks if key in DOCUMENT_INFONS}


def annotation_lines(written: Sequence[tuple[Columns, Annotation]]) -> Iterator[list[str]]:
    """Give the lines that say which of a block's annotations are predicted, negated and so on."""
    for key, has_mark in _HAS_MARK.items():
        if places := [_place(columns) for columns, annotation in written if has_mark(annotation)]:
            yield [_NAME, key, _ALL if len(places) == len(written) else "|".join(places)]


def marked_places(marks: Iterable[Columns]) -> dict[str, set[str]]:
    return {key: set(value.strip().split("|")) for _, key, value, *_ in marks if key in _HAS_MARK}


def annotation_infons(places: Mapping[str, set[str]], columns: Columns) -> Infons:
    infons: Infons = {}
    for key, marked in places.items():
        if _ALL in marked or _place(columns) in marked:
            infons |= _ANNOTATION_INFONS[key]
    return infons


def relation_lines(written: Sequence[tuple[Columns, Infons]]) -> Iterator[list[str]]:
    """Give the lines that say which of a block's relations are predicted, or have a value."""
    marked = defaultdict(list)
    for columns, infons in written:
        for name, value in infons.items():
            is_status = (name, value) == (STATUS_INFON, PREDICTED)
            key = _PREDICTED_RELATIONS if is_status else f"{_RELATION_VALUE}{name}={value}"
            marked[key].append(_name(columns))
    for key, names in marked.items():
        yield [_NAME, key, _ALL if len(names) == len(written) else "|".join(names)]


def relation_infons(marks: Iterable[Columns], columns: Columns) -> Infons:
    infons: Infons = {}
    for _, key, names, *_ in marks:
        if {_ALL, _name(columns)}.isdisjoint(names.strip().split("|")):
            continue
        if key == _PREDICTED_RELATIONS:
            infons[STATUS_INFON] = PREDICTED
        elif key.startswith(_RELATION_VALUE):
            name, _, value = key.removeprefix(_RELATION_VALUE).partition("=")
            infons[name] = value
    return infons


def _name(relation: Columns) -> str:
    return "_".join(":".join(relation[:3]).replace("|", " ").split())


def _place(columns: Columns) -> str:
    start, end, _, entity_type, *_ = columns
    return f"{int(start)}-{int(end)}:{'_'.join(entity_type.replace('|', ' ').split())}"
