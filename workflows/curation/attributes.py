"""Gives mentions their attributes."""

from collections.abc import Sequence

from core.corpus.attributes import AttributeChanges, describe
from core.corpus.mentions import AnnotatedText
from core.corpus.schema import Schema
from core.curation.decisions import Decision, Verdict
from core.curation.stored_mention import StoredMention
from core.errors import CuralinkError
from core.text.negation import Cue, find_cues
from db.corpora import mentions
from db.curation import actions, assignments, decision_rows
from db.curation.actions import ActionKind, Actor
from db.database import Connection
from workflows.curation.conflicts import SeenVersion, UnseenChangeError
from workflows.curation.decide import check_may_work_on, check_shown_as, require_mention
from workflows.curation.duplicate_mentions import check_no_duplicates


def set_attributes(
    connection: Connection,
    actor: Actor,
    corpus: int,
    mention_id: int,
    changes: AttributeChanges,
    schema: Schema,
    version: SeenVersion | None,
    shown_as: tuple[str, str] | None = None,
) -> int:
    """Set or take away values. Taking away one that it lacks turns a suggestion down."""
    viewer = assignments.viewer(connection, corpus, actor.curator)
    mention = require_mention(mentions.by_ids(connection, corpus, [mention_id], viewer), mention_id)
    private = check_may_work_on(connection, actor, corpus, viewer, {mention.document})
    words = mention.curated.text
    if not changes:
        raise CuralinkError("Name an attribute to set.")
    if mention.exists and not mention.is_entity:
        raise CuralinkError(f"“{words}” was marked as not an entity, so it has no attributes.")
    check_shown_as(mention, shown_as)
    for name, value in changes.items():
        if value is None and name not in schema.attributes and name not in mention.attributes:
            raise CuralinkError(f"“{words}” has no attribute named {name!r}.")
        schema.check_attribute(name, value, mention.curated.type)
    check_attribute_conflicts(version, mention, changes)
    summary = f"Marked “{words}” as {', '.join(describe(*change) for change in changes.items())}"
    action = actions.record(
        connection, actor, corpus, ActionKind.ATTRIBUTE, summary, mention.document, private
    )
    decision_rows.add_decisions(
        connection, action, [(mention.id, attribute_decision(changes), None)]
    )
    check_no_duplicates(connection, [] if mention.exists else [mention], viewer)
    return action


def attribute_decision(changes: AttributeChanges, *, bulk: bool = False) -> Decision:
    return Decision(Verdict.ATTRIBUTE, bulk=bulk, new_attributes=dict(changes))


def check_attribute_conflicts(
    version: SeenVersion | None, mention: StoredMention, changes: AttributeChanges
) -> None:
    """Refuse if the sender missed that one of these attributes got another value."""
    current = mention.decided_attributes
    for other in reversed(mention.attribute_decisions):
        is_seen = version is None or version.covers(other.counts_since, other.client)
        for name in () if is_seen else other.decision.new_attributes or ():
            if name in changes and changes[name] != current[name]:
                said = f"Marked “{mention.curated.text}” as {describe(name, current[name])}"
                newest = max(stored.counts_since for stored in mention.attribute_decisions)
                raise UnseenChangeError(other.curator, newest, said)


def suggested_attributes(document: AnnotatedText, schema: Schema) -> list[Sequence[Cue]]:
    """List for each mention the cues for attributes that the schema allows it."""
    suggested: list[Sequence[Cue]] = [()] * len(document.mentions)
    by_block: dict[int, list[int]] = {}
    for number, mention in enumerate(document.mentions):
        if not mention.misplaced:
            by_block.setdefault(document.text.block_at(mention.start), []).append(number)
    for position, numbers in by_block.items() if document.text.blocks else ():
        block, inside = document.text.blocks[position], [document.mentions[n] for n in numbers]
        spans = [(mention.start - block.start, mention.end - block.start) for mention in inside]
        for number, mention, cues in zip(
            numbers, inside, find_cues(block.text, spans), strict=True
        ):
            suggested[number] = [
                cue for cue in cues if schema.has_flag(cue.attribute, mention.type)
            ]
    return suggested
