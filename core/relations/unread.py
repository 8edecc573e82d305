"""Keeps the relations that aren't read as statements true to a document's curated links.

Such a relation names one concept or more than two, or has keys that nothing explains.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from core.corpus.documents import Document, Relation, without_keys
from core.corpus.mentions import Mention
from core.formats.corpora.losses import Losses
from core.relations.anchors import Anchor
from core.relations.statements import End, concepts_of
from core.vocabulary.identifiers import canonical_id, split_ids

Successors = Mapping[str, str | None]
"""For each concept that lost all its mentions, the one that has them, if there is just one."""

_NO_CONCEPTS = ("relation", "type", "novel", "score", "confidence", "probability")
CONCEPT_DETAILS = ("normalized", "normalized_id", "accession", "name")
"""The keys with which PubTator3 describes the concept of an annotation or of a relation's end."""
PUBTATOR3_SUMMARY = "relations_display"
FOLLOWED = "relations followed their mentions to another concept"
LOST = "relations were left out, as a concept lost its mentions to no single other"
REPEATED = "relations were left out, as a relink made them repeat another"


def successors(mentions: Sequence[tuple[Mention, Mention | None]]) -> Successors:
    """Compare each mention as imported with its curated state, which is None for no entity."""
    became: dict[str, set[str | None]] = defaultdict(set)
    for imported, curated in mentions:
        for concept in concepts_of(imported):
            became[concept].update([_successor(concept, imported, curated)] if curated else [])
    remaining = {concept for _, curated in mentions if curated for concept in concepts_of(curated)}
    return {
        concept: next(iter(new)) if len(new) == 1 else None
        for concept, new in became.items()
        if concept not in new and (new or concept not in remaining)
    }


def follow_relinks(
    document: Document,
    settled: Collection[Relation],
    changed: Successors,
    spelling: Callable[[str], str],
    losses: Losses,
) -> Document:
    """Give relations the successors of their concepts, and leave out those without any.

    The `settled` ones are as they should be already.
    """
    if not changed:
        return document
    unchanged = [
        r for r in document.all_relations() if r in settled or changed.keys().isdisjoint(_named(r))
    ]
    stated, left_out = set(map(_statement, unchanged)), set()

    def followed(relation: Relation) -> Relation | None:
        named = list(_named(relation))
        if relation in unchanged:
            return relation
        new = [changed.get(concept, concept) for concept in named]
        if None in new or len(set(new)) < len(set(named)):
            problem = LOST
        else:
            infons = {
                key: value if key.lower() in _NO_CONCEPTS else relinked(value, changed, spelling)
                for key, value in relation.infons.items()
            }
            relation = replace(relation, infons=infons)
            if _statement(relation) not in stated:
                stated.add(_statement(relation))
                losses.add(FOLLOWED, document=document.id)
                return relation
            problem = REPEATED
        losses.add(problem, document=document.id)
        left_out.add(relation.id)
        return None

    result = document.rewrite_relations(followed).without_relations_on(left_out)
    if len(unchanged) == len(list(document.all_relations())):
        return result
    return replace(result, extra=without_keys(result.extra, PUBTATOR3_SUMMARY))


def _successor(concept: str, imported: Mention, curated: Mention) -> str | None:
    anchor = Anchor.of(0, imported, End(imported.type, concept))
    has_its_type = curated.type == imported.type
    return anchor.successor(concept, curated, has_its_type=has_its_type) if anchor else None


def _named(relation: Relation) -> Iterator[str]:
    """Yield every value that may be a concept. Each corpus uses other keys for them."""
    for key, value in relation.infons.items():
        if key.lower() not in _NO_CONCEPTS:
            yield from map(canonical_id, _written_ids(value))


def _written_ids(value: Any) -> list[str]:
    if isinstance(value, dict):
        return _written_ids(value.get("identifier"))
    if isinstance(value, list):
        return [written for item in value for written in _written_ids(item)]
    return [] if value is None else split_ids(str(value))


def _statement(relation: Relation) -> tuple[object, ...]:
    types = (str(relation.infons.get(key)) for key in ("relation", "type"))
    return *types, *_named(relation), relation.nodes


def relinked(value: Any, changed: Successors, spelling: Callable[[str], str]) -> Any:
    written = _written_ids(value)
    if changed.keys().isdisjoint(map(canonical_id, written)):
        return value
    if isinstance(value, list):
        return [relinked(item, changed, spelling) for item in value]
    if isinstance(value, dict):
        end = without_keys(value, *CONCEPT_DETAILS)
        return end | {"identifier": relinked(value["identifier"], changed, spelling)}

    def respelled(old: str) -> str:
        if not (new := changed.get(canonical_id(old))):
            return old
        # A file may write MeSH ids bare in its relations alone.
        bare = new.removeprefix("MESH:")
        return bare if ":" not in old and canonical_id(bare) == new != bare else spelling(new)

    separator = next((sign for sign in "|,;+" if sign in str(value)), "|")
    return separator.join(map(respelled, written))
