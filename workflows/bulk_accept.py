"""Accepts the predictions above a confidence, as one action that is recorded as bulk."""

import random
from dataclasses import dataclass, replace

from core.cards import CardFilter, Member
from core.decisions import Verdict
from core.teams import Person
from core.text.plurals import counted
from db import actions, mentions
from db.actions import ActionKind, Origin
from db.corpora import Corpus
from workflows import policy
from workflows.card_queue import card_queue
from workflows.corpora import corpus_vocabularies
from workflows.decide import Ruling, decision_on
from workflows.policy import Permission
from workflows.vocabularies import fingerprints
from workflows.workspace import Workspace

SAMPLE_SIZE = 15


@dataclass(frozen=True, slots=True)
class BulkPlan:
    threshold: float
    members: list[Member]
    disagreeing: int
    """Left out, since their imported link says otherwise."""
    model: int | None

    @property
    def expected_errors(self) -> float:
        return sum(each.doubt for each in self.members)

    def sample(self, seed: int) -> list[Member]:
        return random.Random(seed).sample(self.members, min(SAMPLE_SIZE, len(self.members)))


def plan_bulk_accept(
    workspace: Workspace, corpus: Corpus, threshold: float, entity_type: str | None = None
) -> BulkPlan:
    queue = card_queue(workspace, corpus, CardFilter(entity_type, (threshold, 1.0)))
    above = [member for card in queue.cards for member in card.members]
    kept = [each for each in above if not each.disagrees]
    return BulkPlan(threshold, kept, len(above) - len(kept), corpus.active_model)


def bulk_accept(workspace: Workspace, person: Person, corpus: Corpus, plan: BulkPlan) -> int:
    """Gives the links that the plan showed, to those of its mentions that are unchanged."""
    policy.require(person, Permission.CURATE)
    origin = Origin(person)
    shown = fingerprints(corpus_vocabularies(workspace, corpus))
    with workspace.database.read() as connection:
        seen = actions.last_id(connection)
        stored = mentions.by_ids(connection, corpus.id, (each.mention for each in plan.members))
    # The decisions are made before the transaction, which holds up everyone's saves.
    made = [
        (
            mention.id,
            replace(decision_on(mention, Ruling(mention.id, Verdict.ACCEPT, each.link)), bulk=True),
            mention.decided.id if mention.decided else None,
        )
        for each in plan.members
        if (mention := stored.get(each.mention)) and mention.is_open
        if mention.curated.text == each.text
    ]
    with workspace.database.write() as connection:
        changed = set(mentions.changed_since(connection, corpus.id, seen))
        made = [each for each in made if each[0] not in changed]
        if made:
            summary = f"Accepted {counted(len(made), 'prediction')} of {plan.threshold:.1%} or more"
            action = actions.record(
                connection, origin, corpus.id, ActionKind.BULK, f"{summary} in bulk"
            )
            actions.add_decisions(connection, action, made, plan.model, shown)
    return len(made)
