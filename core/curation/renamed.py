"""Writes a corpus's current type names into documents, relations and vocabularies' types."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from core.corpus.documents import Annotation, Document, Relation, infon_text
from core.corpus.mentions import ROLE_INFON, role_of, type_infon
from core.curation.type_names import TypeNames
from core.relations.anchors import AnchoredEnd
from core.relations.curated_relations import RelationRecord, StoredRelation, StoredRelationDecision
from core.vocabulary.concepts import entity_type, same_type


def renamed_document(document: Document, names: TypeNames) -> Document:
    if not (former := names.former):
        return document

    def annotation_of(_: int, old: Annotation) -> list[Annotation]:
        key = type_infon(old)
        if not (name := former.get(entity_type(infon_text(old.infons, key)))):
            return [old]
        # The NCBI disease corpus gives a composite's role as its type.
        role = {ROLE_INFON: found.value} if (found := role_of(old)) else {}
        return [old.with_infons(old.infons | {key: name} | role)]

    def relation_of(old: Relation) -> Relation:
        described = {
            key: end | {"type": former[kind]}
            for key, end in old.infons.items()
            if isinstance(end, dict) and (kind := entity_type(str(end.get("type", "")))) in former
        }
        return replace(old, infons=old.infons | described) if described else old

    return document.rewrite(annotation_of).rewrite_relations(relation_of)


def renamed_relation(record: RelationRecord, names: TypeNames) -> RelationRecord:
    def end_of(stated: AnchoredEnd, action: int) -> AnchoredEnd:
        anchors = (replace(a, type=names.current(a.type, action)) for a in stated.anchors)
        end = replace(stated.end, type=names.current(stated.end.type, action))
        return AnchoredEnd(end, tuple(anchors))

    def decision_of(stored: StoredRelationDecision) -> StoredRelationDecision:
        ends = tuple(end_of(end, stored.action) for end in stored.decision.new_ends or ())
        return replace(stored, decision=replace(stored.decision, new_ends=ends or None))

    if not names:
        return record
    if statement := record.imported:
        ends = tuple(replace(end, type=names.current(end.type)) for end in statement.ends)
        statement = replace(statement, ends=ends)
    return replace(record, imported=statement, trail=tuple(map(decision_of, record.trail)))


def has_former_keys(relation: StoredRelation) -> bool:
    """Say whether its file names its ends by types that they no longer have."""
    style, types = relation.record.style, tuple(end.type for end in relation.statement.ends)
    return bool(style and style.keys_are_types and style.end_keys != types)


def renamed_scope(
    served: Iterable[str], names: TypeNames, wanted: Collection[str]
) -> tuple[str, ...]:
    """Rename the types that a vocabulary serves. It keeps an old name that is among `wanted`."""
    scope: list[str] = []
    for name in served:
        new = [now for former, now in names.former.items() if same_type(former, name)]
        is_kept = not new or any(same_type(name, other) for other in wanted)
        scope += [*new, *[name] * is_kept]
    return tuple(name for at, name in enumerate(scope) if not _is_among(name, scope[:at]))


def _is_among(name: str, others: Iterable[str]) -> bool:
    return any(same_type(name, other) for other in others)
