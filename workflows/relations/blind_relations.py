"""Lines up the relations that a document's blind annotators gave."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from core.corpus.attributes import Attributes
from core.corpus.offsets import Span
from core.corpus.schema import Schema
from core.curation.stored_mention import StoredMention
from core.curation.viewer import Viewer
from core.relations.anchors import AnchoredEnd, CuratedMentions, moved
from core.relations.curated_relations import (
    RelationDecision,
    RelationVerdict,
    StoredRelation,
    derive_relations,
)
from core.relations.statements import Statement
from db.corpora import mentions
from db.curation import assignments, relations
from db.database import Connection
from workflows.relations.relate import describe_relation
from workflows.teams.blind_answers import Item


@dataclass(frozen=True, slots=True)
class RelationItem:
    """A relation that an annotator decided on, between the mentions as they will be published."""

    document: int
    type: str
    ends: tuple[AnchoredEnd, ...]
    words: str
    answers: dict[str, Attributes | None]
    """Its values, or None where it doesn't hold to them."""
    curated: Attributes | None
    """What the curated state says."""
    stored: tuple[int, ...]
    """The curated relations that say it, or said it."""
    settled_by: int | None
    is_overlooked: bool
    """It holds, and was hidden from all of them. They stated others of its type, and not it."""
    was_curated: bool
    """The curated state has an answer that none of them saw."""
    nearest: tuple[Span, ...]
    """Where its ends are mentioned closest to each other."""

    @property
    def agreed(self) -> bool:
        first, *others = self.answers.values()
        return not self.is_overlooked and all(other == first for other in others)

    @property
    def is_disputed(self) -> bool:
        return not self.agreed and not self.settled_by

    def is_about(self, other: "RelationItem") -> bool:
        return (self.type, self.ends) == (other.type, other.ends)


def annotators_relations(
    connection: Connection, schema: Schema, document: int, viewer: Viewer
) -> tuple[list[StoredMention], list[StoredRelation]]:
    """Read a document as one of its annotators left it."""
    records = relations.of_documents(connection, [document])[document]
    stored = mentions.all_of_documents(connection, [document], viewer) if records else []
    aided = assignments.was_aided(connection, document, viewer)
    stored = [mention.as_shown(aided=aided) for mention in stored]
    return stored, derive_relations(records, stored, schema, viewer, aided=aided)


def compare_relations(
    connection: Connection,
    schema: Schema,
    document: int,
    viewers: Sequence[Viewer],
    items: Sequence[Item],
    since: int,
) -> list[RelationItem]:
    """Compare them once the mentions are settled, so that another link alone is no dispute."""
    if not (records := relations.of_documents(connection, [document])[document]):
        return []
    final = _final_mentions(connection, document, items)
    curated = CuratedMentions(final)
    statements: dict[Hashable, Statement] = {}
    answers: dict[Hashable, dict[str, Attributes]] = defaultdict(dict)
    answered = set()
    for viewer in viewers:
        stored, own = annotators_relations(connection, schema, document, viewer)
        theirs = CuratedMentions(stored)
        ids = {a.id: item.public.id for item in items if (a := item.answers[viewer.curator])}
        listed = [relation for relation in own if relation.repeats is None]
        for relation in (r for r in (*listed, *_as_imported(own, stored, schema)) if not r.is_lost):
            if statement := _in_final_terms(relation.statement, theirs, ids, curated):
                key = schema.key(statement)
                statements.setdefault(key, statement)
                answered |= {key} if relation.standing else set()
                if relation.holds:
                    answers[key].setdefault(viewer.curator, statement.values)
    public = defaultdict(list)
    for relation in derive_relations(records, final, schema):
        if not relation.is_lost:
            public[schema.key(relation.statement)].append(relation)
    changes = (s.counts_since for record in records for s in record.trail if s.private)
    after = max([since, *changes])
    stated_types = {statements[key].type for key in answered if answers[key]}
    overlooked = {
        key: said[0].statement
        for key, said in public.items()
        if not answers[key] and key not in answered and said[0].statement.type in stated_types
        if any(relation.holds for relation in said) or _find_settlement(said, after)
    }
    return [
        RelationItem(
            document,
            statement.type,
            tuple(map(curated.anchor, statement.ends)),
            describe_relation(replace(statement, values={}), curated),
            {viewer.curator: answers[key].get(viewer.curator) for viewer in viewers},
            next((r.statement.values for r in public[key] if r.is_shown), None),
            tuple(r.id for r in sorted(public[key], key=lambda r: not r.is_shown)),
            _find_settlement(public[key], after),
            key in overlooked,
            key in overlooked or any(relation.decided for relation in public[key]),
            _nearest(statement, curated),
        )
        for key, statement in (statements | overlooked).items()
        if key in answered or key in overlooked
    ]


def adopt_relation(
    connection: Connection, action: int, item: RelationItem, answer: Attributes | None
) -> None:
    """Store the decisions that make the curated state say what the answer does."""
    ids = item.stored or (relations.add(connection, item.document),)
    if answer is not None:
        decision = RelationDecision(RelationVerdict.STATE, item.type, item.ends, answer)
    elif item.stored:
        decision = RelationDecision(RelationVerdict.REMOVE)
    else:
        decision = RelationDecision(RelationVerdict.REMOVE, item.type, item.ends)
    targets = ids if answer is None else ids[:1]
    relations.add_decisions(connection, action, [(target, decision) for target in targets])


def _final_mentions(
    connection: Connection, document: int, items: Sequence[Item]
) -> list[StoredMention]:
    """Give the mentions as they will be once the shared answers are published."""
    final = {m.id: m for m in mentions.all_of_documents(connection, [document])}
    for item in (item for item in items if item.is_shared_answer):
        public, answer = item.public, next(iter(item.answers.values()))
        if answer is None:
            final[public.id] = replace(public, exists=False)
        elif item.is_about_attributes_alone:
            final[public.id] = replace(public, is_touched=True)
        else:
            final[public.id] = replace(answer, id=public.id, is_touched=True)
    return list(final.values())


def _as_imported(
    own: Sequence[StoredRelation], stored: Sequence[StoredMention], schema: Schema
) -> Iterator[StoredRelation]:
    """Yield as removed what an imported relation said before an annotator changed it."""
    changed = {r.id: r for r in own if r.standing and r.record.imported}
    untouched = [replace(relation.record, trail=()) for relation in changed.values()]
    for before in derive_relations(untouched, stored, schema):
        yield replace(before, holds=False, standing=changed[before.id].standing)


def _in_final_terms(
    statement: Statement, own: CuratedMentions, ids: Mapping[int, int], final: CuratedMentions
) -> Statement | None:
    followed = [final.follow(moved(own.anchor(end), ids), None) for end in statement.ends]
    ends = tuple(end.end for end in followed)
    if any(end.is_lost for end in followed) or len({end.key for end in ends}) < len(ends):
        return None
    return replace(statement, ends=ends)


def _nearest(statement: Statement, curated: CuratedMentions) -> tuple[Span, ...]:
    places = [
        [(m.curated.start, m.curated.end) for m in curated.having(end.concept)]
        if end.concept
        else [(end.fragments[0][0], end.fragments[-1][1])]
        for end in statement.ends
    ]
    return min(product(*filter(None, places)), key=lambda s: max(s)[0] - min(s)[0] if s else 0)


def _find_settlement(public: Sequence[StoredRelation], after: int) -> int | None:
    """Find the adjudicator's action that settles a dispute, while it is the last decision."""
    decided = [relation.decided for relation in public if relation.decided]
    last = max(decided, key=lambda stored: stored.action, default=None)
    return last.action if last and last.adjudicates and last.action > after else None
