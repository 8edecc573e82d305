"""Writes a document's curated relations into it, in its files' own style."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from core.corpus.documents import Annotation, Document, Infons, Node, Relation, without_keys
from core.corpus.mentions import Mention, read_mentions
from core.corpus.provenance import ANNOTATOR_INFON, REVIEWED, STATUS_INFON
from core.corpus.schema import Schema
from core.formats.corpora.losses import Losses
from core.relations.curated_relations import StoredRelation
from core.relations.statements import End, Level, Statement, Style
from core.relations.unread import FOLLOWED, LOST, PUBTATOR3_SUMMARY, REPEATED, relinked

ON_NO_ENTITY = "relations on mentions that are no entities were left out"
_OF_A_MODEL = ("score", "confidence", "probability", "model", "evidence")


class RelationWriter:
    """Builds relations for a document that already has its curated annotations."""

    def __init__(
        self,
        document: Document,
        schema: Schema,
        spelling: Callable[[str], str],
        id_infon: str | None = None,
    ) -> None:
        self._document, self._schema, self._spelling = document, schema, spelling
        self._id_infon = id_infon
        self._ids = [annotation.id for _, annotation in document.all_annotations()]
        taken = {*self._ids, *(relation.id for relation in document.all_relations())}
        self._fresh_ids = (name for n in count() if (name := f"R{n}") not in taken)
        self._fresh_annotation_ids = (str(n) for n in count() if str(n) not in taken)
        self._positions: dict[End, int] | None = None
        self._renamed: dict[int, str] = {}

    def new(self, statement: Statement, more: Infons) -> Relation | None:
        """Build a relation with further infons. None if one of its mentions isn't written."""
        blank = Relation(next(self._fresh_ids), {})
        built = self._with_ends(blank, statement, self._schema.style(statement))
        return built and replace(built, infons=built.infons | more)

    def changed(self, old: Relation, relation: StoredRelation) -> Relation | None:
        """Change as little of an imported relation as gives it its curated state."""
        imported, style, now = relation.record.imported, relation.record.style, relation.statement
        assert imported is not None
        assert style is not None
        has_new_ends = any(stored.decision.new_ends for stored in relation.standing)
        is_misnamed = style.keys_are_types and style.end_keys != tuple(e.type for e in now.ends)
        values = (style.value_keys.get(name, name) for name in imported.values)
        if has_new_ends and [end.key for end in now.ends] != [end.key for end in imported.ends]:
            is_misnamed = True
        if is_misnamed:
            ends = style.end_keys if imported.level is Level.CONCEPTS else ()
            rest = replace(old, infons=without_keys(old.infons, *ends, *values))
            return self._with_ends(rest, now, style)
        infons = dict(old.infons)
        if now.level is Level.CONCEPTS:
            for key, before, after in zip(style.end_keys, imported.ends, now.ends, strict=True):
                if before.concept and before.concept != after.concept:
                    changed = {before.concept: after.concept}
                    infons[key] = relinked(infons[key], changed, self._spelling)
        if now.type != imported.type:
            infons[style.type_key] = now.type
        for name in {**imported.values, **now.values}:
            key = style.value_keys.get(name, name)
            if name not in now.values:
                del infons[key]
            elif now.values[name] != imported.values.get(name):
                infons[key] = now.values[name]
        return replace(old, infons=infons)

    def with_named_annotations(self, document: Document) -> Document:
        """Give an id of its own to each annotation that a new relation names."""

        def named(position: int, annotation: Annotation) -> list[Annotation]:
            return [replace(annotation, id=self._renamed.get(position, annotation.id))]

        return document.rewrite(named) if self._renamed else document

    def _with_ends(self, rest: Relation, statement: Statement, style: Style) -> Relation | None:
        keys, types = style.end_keys, tuple(end.type for end in statement.ends)
        is_of_concepts = statement.level is Level.CONCEPTS
        if style.keys_are_types:
            are_distinct = all(types) and len(set(types)) == len(types)
            keys = types if are_distinct else Style().end_keys
        keys = keys if len(keys) == len(types) else ("",) * len(types)
        infons: Infons = {style.type_key: statement.type}
        nodes = []
        for key, end in zip(keys, statement.ends, strict=True):
            if end.concept:
                written = self._spelling(end.concept)
                described = {"identifier": written, "type": end.type}
                infons[key] = described if style.describes_ends else written
            elif (annotation := self._annotation_id(end)) is not None:
                nodes.append(Node(annotation, key))
            else:
                return None
        infons |= {style.value_keys.get(n, n): value for n, value in statement.values.items()}
        infons |= without_keys(rest.infons, *infons)
        return replace(rest, infons=infons, nodes=() if is_of_concepts else tuple(nodes))

    def _annotation_id(self, end: End) -> str | None:
        if self._positions is None:
            self._positions = dict(self._placed())
        if (position := self._positions.get(end)) is None:
            return None
        own = self._ids[position]
        if own is not None and self._ids.count(own) == 1:
            return own
        if position not in self._renamed:
            self._renamed[position] = next(self._fresh_annotation_ids)
        return self._renamed[position]

    def _placed(self) -> Iterator[tuple[End, int]]:
        """Yield the parts first, so that a mention on the same words takes their place."""
        mentions = read_mentions(self._document, self._id_infon).mentions
        members = [(m.type, member) for m in mentions for member in m.with_parts]
        for entity_type, member in sorted(members, key=lambda pair: isinstance(pair[1], Mention)):
            if member.annotation is not None:
                yield End(entity_type, fragments=member.fragments), member.annotation


def write_relations(
    document: Document, relations: Sequence[StoredRelation], writer: RelationWriter, losses: Losses
) -> tuple[Document, list[Relation]]:
    """Give the document its curated relations, and list those that came from `relations`."""
    imported = {r.record.position: r for r in relations if r.record.position is not None}
    positions, written, dropped = count(), [], set[str | None]()
    problems = Counter[str]()

    def curated(relation: StoredRelation, old: Relation | None) -> Relation | None:
        is_untouched = not (relation.standing or relation.has_followed)
        is_of_concepts = relation.statement.level is Level.CONCEPTS
        if not relation.holds:
            return None
        if relation.is_lost:
            problems[LOST if is_of_concepts else ON_NO_ENTITY] += 1
            return None
        if relation.repeats and not is_untouched:
            problems[REPEATED] += relation.has_followed
            return None
        problems[FOLLOWED] += relation.has_followed
        new = writer.changed(old, relation) if old else writer.new(relation.statement, {})
        if new is None:
            problems[ON_NO_ENTITY] += 1
            return None
        if relation.decided:
            marks = {STATUS_INFON: REVIEWED, ANNOTATOR_INFON: relation.decided.curator}
            new = replace(new, infons=without_keys(new.infons, *_OF_A_MODEL) | marks)
        written.append(new)
        return new

    def rewritten(old: Relation) -> Relation | None:
        if (relation := imported.get(next(positions))) is None:
            return old
        if (new := curated(relation, old)) is None:
            dropped.add(old.id)
        return new

    result = document.rewrite_relations(rewritten)
    added = [curated(r, None) for r in relations if r.record.position is None]
    result = replace(result, relations=(*result.relations, *filter(None, added)))
    for problem, number in problems.items():
        losses.add(problem, number, document=document.id)
    # In PubTator3's files, a relation's id may also be that of an annotation.
    dropped -= {annotation.id for _, annotation in document.all_annotations()}
    result = writer.with_named_annotations(result.without_relations_on(dropped))
    if list(result.all_relations()) != list(document.all_relations()):
        result = replace(result, extra=without_keys(result.extra, PUBTATOR3_SUMMARY))
    return result, written
