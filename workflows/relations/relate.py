"""Saves what curators say about relations."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from core.corpus.attributes import AttributeChanges, as_words, with_changes
from core.corpus.schema import Schema
from core.errors import CuralinkError
from core.relations.anchors import AnchoredEnd, CuratedMentions
from core.relations.curated_relations import (
    RelationDecision,
    RelationVerdict,
    StoredRelation,
    derive_relations,
)
from core.relations.statements import End, Statement
from db.corpora import mentions
from db.curation import actions, assignments, relations
from db.curation.actions import ActionKind, Actor
from db.database import Connection
from workflows.curation.conflicts import SeenVersion, UnseenChangeError
from workflows.curation.decide import check_may_work_on, find_entry

GivenEnd = str | int
"""A concept's id, or a mention's."""
_GONE = "The relation is gone, or isn't in this corpus. Its adding may have been undone."


@dataclass(frozen=True, slots=True)
class RelationRequest:
    """A new relation has all of it. A change has what changes."""

    type: str | None = None
    ends: Sequence[GivenEnd] | None = None
    values: AttributeChanges = field(default_factory=dict)
    version: SeenVersion | None = None
    shown_model: int | None = None
    """The version that suggested it."""


class RelationEditor:
    """Makes one action on the relations of one document."""

    def __init__(
        self, connection: Connection, actor: Actor, corpus: int, document: int, schema: Schema
    ) -> None:
        self._connection, self._actor, self._schema = connection, actor, schema
        self._corpus, self._document = corpus, document
        viewer = assignments.viewer(connection, corpus, actor.curator)
        self._private = check_may_work_on(connection, actor, corpus, viewer, {document})
        aided = not self._private or assignments.is_aided(
            connection, corpus, actor.curator, document
        )
        stored = mentions.all_of_documents(connection, [document], viewer)
        records = relations.of_documents(connection, [document])[document]
        self._mentions = CuratedMentions([mention.as_shown(aided=aided) for mention in stored])
        self._visible = {mention.id: mention for mention in stored if mention.exists}
        self._relations = derive_relations(records, stored, schema, viewer, aided=aided)

    @classmethod
    def of_document(
        cls, connection: Connection, actor: Actor, corpus: int, name: str, schema: Schema
    ) -> "RelationEditor":
        return cls(connection, actor, corpus, find_entry(connection, corpus, name).id, schema)

    @classmethod
    def of_relation(
        cls, connection: Connection, actor: Actor, corpus: int, relation: int, schema: Schema
    ) -> "RelationEditor":
        if (document := relations.document_of(connection, corpus, relation)) is None:
            raise CuralinkError(_GONE)
        return cls(connection, actor, corpus, document, schema)

    def add(self, request: RelationRequest) -> int:
        """State a relation. One that was there before is taken up again, with these values."""
        statement, ends = self._new_statement(request)
        same = self._saying(statement)
        shown = next((relation for relation in same if relation.is_shown), None)
        if shown is None or shown.statement.values != statement.values:
            self._check_conflicts(request.version, same)
        if shown and shown.statement.values != statement.values:
            raise CuralinkError(f"{self._words(shown.statement)} is there already; change that.")
        target = shown or next(iter(same), None)
        # A relation without a direction keeps the order that it has.
        if target and target.statement.key() != statement.key():
            ends = ends[::-1]
        decision = RelationDecision(RelationVerdict.STATE, statement.type, ends, statement.values)
        verb = "Confirmed" if shown else "Accepted" if request.shown_model else "Added"
        summary = f"{verb} the relation {self._words(statement)}"
        return self._save(summary, [target], decision, request.shown_model)

    def turn_down(self, request: RelationRequest) -> int:
        """Store that a suggested relation doesn't hold, so that it isn't suggested again."""
        statement, ends = self._new_statement(request)
        same = self._saying(statement)
        if holding := [relation for relation in same if relation.holds]:
            self._check_conflicts(request.version, holding)
        decision = RelationDecision(RelationVerdict.REMOVE, statement.type, ends)
        if holding:
            decision = RelationDecision(RelationVerdict.REMOVE)
        summary = f"Turned down the relation {self._words(statement)}"
        return self._save(summary, holding or [None], decision, request.shown_model)

    def change(self, relation_id: int, request: RelationRequest) -> int:
        group = self._with_repeats(relation_id)
        self._check_conflicts(request.version, group)
        old, ends = self._holding(group).statement, None
        changes = {**self._values_of_old_type(old, request.type), **request.values}
        new = Statement(request.type or old.type, old.ends, with_changes(old.values, changes))
        if request.ends is not None:
            ends = self._anchored(request.ends, group[0])
            new = replace(new, ends=tuple(end.end for end in ends))
        if new == old:
            raise CuralinkError(f"{self._words(old)} says that already.")
        if (new.type, new.ends) != (old.type, old.ends):
            self._check_fits(new)
            others = [r for r in self._saying(new) if r.holds and r not in group]
            if others:
                raise CuralinkError(f"{self._words(others[0].statement)} is there already.")
        self._schema.check_values(new.type, request.values)
        decision = RelationDecision(
            RelationVerdict.CHANGE,
            None if new.type == old.type else new.type,
            None if new.ends == old.ends else ends,
            changes,
        )
        summary = f"Changed the relation {self._words(old)} to {self._words(new)}"
        return self._save(summary, group, decision)

    def remove(
        self, relation_id: int, version: SeenVersion | None, kind: ActionKind = ActionKind.RELATE
    ) -> int:
        group = self._with_repeats(relation_id)
        if group[0].holds:
            self._check_conflicts(version, group)
        elif not group[0].standing:
            raise CuralinkError(_GONE)
        summary = f"Removed the relation {self._words(group[0].statement)}"
        return self._save(summary, group, RelationDecision(RelationVerdict.REMOVE), kind=kind)

    def _values_of_old_type(self, old: Statement, new_type: str | None) -> AttributeChanges:
        """Take away the values that a new type has no place for."""
        if new_type in (None, old.type):
            return {}
        kept = self._schema.relation_type(new_type or "").values
        return {name: None for name, value in old.values.items() if value not in kept.get(name, ())}

    def _new_statement(self, request: RelationRequest) -> tuple[Statement, tuple[AnchoredEnd, ...]]:
        if not request.type or request.ends is None:
            raise CuralinkError("A relation needs a type and two ends.")
        ends = self._anchored(request.ends)
        values = with_changes({}, request.values)
        statement = Statement(request.type, tuple(end.end for end in ends), values)
        self._check_fits(statement)
        self._schema.check_values(statement.type, values)
        return statement, ends

    def _check_fits(self, statement: Statement) -> None:
        known = self._schema.relation_type(statement.type)
        if statement.level is not known.level:
            raise CuralinkError(f"{known.name} relates {known.level}, not {statement.level}.")
        if misfit := self._schema.misfit(statement):
            raise CuralinkError(misfit)

    def _anchored(
        self, given: Sequence[GivenEnd], old: StoredRelation | None = None
    ) -> tuple[AnchoredEnd, ...]:
        if len(given) != 2 or given[0] == given[1] or type(given[0]) is not type(given[1]):
            raise CuralinkError("A relation needs two different concepts, or two mentions.")
        return tuple(self._mentions.anchor(self._end(end, old)) for end in given)

    def _end(self, given: GivenEnd, old: StoredRelation | None) -> End:
        if isinstance(given, str):
            if not (having := self._mentions.having(given)):
                raise CuralinkError(
                    f"No mention in this document is linked to {given}; link one first."
                )
            return End(having[0].curated.type, given)
        if mention := self._mentions.by_id.get(given):
            # It may be a part of the mention.
            own = zip(old.statement.ends, old.mentions, strict=True) if old else ()
            kept = (end for end, ids in own if ids == (given,) and not end.concept)
            return next(kept, End(mention.curated.type, fragments=mention.curated.fragments))
        if given in self._visible and self._visible[given].is_entity:
            text = self._visible[given].curated.text
            raise CuralinkError(f"“{text}” is only suggested; accept or link it first.")
        raise CuralinkError("One of the relation's mentions is gone, or is in another document.")

    def _saying(self, statement: Statement) -> list[StoredRelation]:
        key = self._schema.key(statement)
        return [
            r for r in self._relations if not r.is_lost and self._schema.key(r.statement) == key
        ]

    def _with_repeats(self, relation_id: int) -> list[StoredRelation]:
        """Return the relation, followed by those that are hidden as its repeats."""
        relation = next((r for r in self._relations if r.id == relation_id), None)
        if relation is None:
            raise CuralinkError(_GONE)
        shown = relation.repeats or relation.id
        hidden = [r for r in self._relations if shown in (r.id, r.repeats) and r is not relation]
        return [relation, *hidden]

    def _holding(self, group: Sequence[StoredRelation]) -> StoredRelation:
        if not group[0].holds:
            raise CuralinkError("The relation was removed; add it again.")
        return group[0]

    def _check_conflicts(
        self, version: SeenVersion | None, touched: Sequence[StoredRelation]
    ) -> None:
        standing = [stored for relation in touched for stored in relation.standing]
        unseen = [s for s in standing if version and not version.covers(s.counts_since, s.client)]
        if unseen:
            newest = max(unseen, key=lambda stored: stored.counts_since)
            action = actions.by_id(self._connection, newest.action)
            said = action.summary if action else ""
            raise UnseenChangeError(newest.curator, newest.counts_since, said)

    def _save(
        self,
        summary: str,
        targets: Sequence[StoredRelation | None],
        decision: RelationDecision,
        shown_model: int | None = None,
        kind: ActionKind = ActionKind.RELATE,
    ) -> int:
        connection, document = self._connection, self._document
        action = actions.record(
            connection,
            self._actor,
            self._corpus,
            kind,
            summary,
            document,
            self._private,
        )
        ids = [target.id if target else relations.add(connection, document) for target in targets]
        relations.add_decisions(connection, action, [(id, decision) for id in ids], shown_model)
        return action

    def _words(self, statement: Statement) -> str:
        return describe_relation(statement, self._mentions)


def describe_relation(statement: Statement, curated: CuratedMentions) -> str:
    """Say a relation as "A → CID → B", with the concepts' ids or the mentions' words."""
    ends = [end_words(end, curated) for end in statement.ends]
    values = f" ({', '.join(as_words(statement.values))})" if statement.values else ""
    return f"{ends[0]} → {statement.type} → {', '.join(ends[1:])}{values}"


def end_words(end: End, curated: CuratedMentions) -> str:
    if end.concept:
        return end.concept
    return f"“{words}”" if (words := curated.words(end)) else "a mention that is gone"
