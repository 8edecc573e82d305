"""Tries a document's steps out, to see what becomes of its mentions and its relations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from core.corpus.schema import Schema
from core.curation.stored_mention import StoredDecision, StoredMention
from core.relations.curated_relations import RelationRecord, StoredRelation, derive_relations
from core.search.changes import Skip
from core.search.steps import Step


@dataclass(frozen=True, slots=True)
class Outcome:
    changed: list[tuple[Step, StoredMention]]
    """Each step with its mention as it will be."""
    skipped: list[Step]
    lost_relations: int = 0
    unfit_relations: int = 0
    """Those that the schema will no longer allow."""
    moved_relations: int = 0
    """Those that follow their mentions to another concept."""
    repeated_relations: int = 0
    """Those that will say the same as another, and count as one with it."""


def try_out(
    steps: Sequence[Step],
    stored: Sequence[StoredMention],
    trails: Mapping[int, Sequence[StoredDecision]],
    records: Sequence[RelationRecord],
    schema: Schema,
    *,
    may_lose_relations: bool,
) -> Outcome:
    """`stored` are all of the document's mentions, and `records` its relations."""
    skipped = [step for step in steps if step.skip]
    changed = [
        (step, step.after(trails.get(step.mention.id, ()) if step.mention else ()))
        for step in steps
        if not step.skip
    ]
    before = [r for r in derive_relations(records if changed else (), stored, schema) if r.is_sound]
    while before:
        new = {mention.id: mention for _, mention in changed}
        then = [new.get(mention.id, mention) for mention in stored]
        after = {relation.id: relation for relation in derive_relations(records, then, schema)}
        lost = [relation for relation in before if after[relation.id].is_lost]
        needed = new.keys() & {m for relation in lost for end in relation.mentions for m in end}
        if may_lose_relations or not needed:
            unfit = (r for r in before if schema.misfit(after[r.id].statement) and r not in lost)
            newly = sum(not schema.misfit(relation.statement) for relation in unfit)
            kept = [(old, after[old.id]) for old in before if old not in lost]
            moved = sum(_concepts(old) != _concepts(now) for old, now in kept)
            repeated = sum(now.repeats is not None for _, now in kept)
            return Outcome(changed, skipped, len(lost), newly, moved, repeated)
        skipped += [step.skipped(Skip.RELATION) for step, m in changed if m.id in needed]
        changed = [(step, mention) for step, mention in changed if mention.id not in needed]
    return Outcome(changed, skipped)


def _concepts(relation: StoredRelation) -> list[str | None]:
    return [end.concept for end in relation.statement.ends]
