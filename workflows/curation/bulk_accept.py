"""Accepts the predictions above a confidence, as one action that is recorded as bulk."""

import random
from dataclasses import dataclass, replace

from core.curation.cards import CardFilter, Member
from core.curation.decisions import Verdict
from core.curation.teams import Person
from core.errors import CuralinkError
from core.text.plurals import counted
from db.corpora import mentions
from db.corpora.corpora import Corpus
from db.curation import actions, assignments, decision_rows
from db.curation.actions import ActionKind, Actor
from workflows.corpora.corpora import corpus_vocabularies
from workflows.corpora.corpus_ids import corpus_ids
from workflows.curation.card_queue import card_queue
from workflows.curation.decide import DecisionRequest, decision_on
from workflows.models.predict import is_outdated
from workflows.synonymy.local_concepts import check_concepts_exist
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.vocabularies import fingerprints
from workflows.workspace.change_feed import Changes
from workflows.workspace.workspace import Workspace

SAMPLE_SIZE = 15


@dataclass(frozen=True, slots=True)
class BulkPlan:
    threshold: float
    members: list[Member]
    disagreeing: int
    """Left out, since their imported link says otherwise."""
    withheld: int
    """Left out, since a curator left them out of a card's answer."""
    model: int | None

    @property
    def expected_errors(self) -> float:
        return sum(member.doubt for member in self.members)

    def sample(self, seed: int) -> list[Member]:
        return random.Random(seed).sample(self.members, min(SAMPLE_SIZE, len(self.members)))


def plan_bulk_accept(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    threshold: float,
    entity_type: str | None = None,
) -> BulkPlan:
    policy.require(person, Permission.CURATE)
    if is_outdated(workspace, corpus):
        raise CuralinkError(
            "These predictions were made with other vocabularies; an admin must predict again."
            if corpus.active_model
            else "These predictions are being brought up to date; try again in a moment."
        )
    queue = card_queue(workspace, person, corpus, CardFilter(entity_type, (threshold, 1.0)))
    above = [member for card in queue.cards for member in card.members]
    agreeing = [member for member in above if not member.disagrees]
    accepted = [member for member in agreeing if not member.withheld]
    disagreeing, withheld = len(above) - len(agreeing), len(agreeing) - len(accepted)
    return BulkPlan(threshold, accepted, disagreeing, withheld, corpus.active_model)


def bulk_accept(workspace: Workspace, person: Person, corpus: Corpus, plan: BulkPlan) -> int:
    """Give the links that the plan showed to its unchanged mentions, and count those."""
    policy.require(person, Permission.CURATE)
    actor, ids = Actor(person), corpus_ids(workspace, corpus)
    shown = fingerprints(corpus_vocabularies(workspace, corpus))
    with workspace.database.read() as connection:
        seen = actions.last_id(connection)
        stored = mentions.by_ids(connection, corpus.id, (member.mention for member in plan.members))
    # The decisions are made before the transaction, which holds up everyone's saves.
    rows = []
    for member in plan.members:
        mention = stored.get(member.mention)
        if not (mention and mention.is_open and mention.takes_bulk):
            continue
        if (mention.curated.text, mention.curated.type) == (member.text, member.type):
            link = ids.link(member.link, mention.curated, mention.imported)
            decision = decision_on(mention, DecisionRequest(mention.id, Verdict.ACCEPT, link))
            rows.append((mention.id, replace(decision, bulk=True), mention.replaced_by(decision)))
    with workspace.database.write() as connection:
        changed = Changes(connection, corpus.id, seen).mention_ids
        blind = assignments.blind_documents(connection, corpus.id)
        rows = [r for r in rows if r[0] not in changed and stored[r[0]].document not in blind]
        check_concepts_exist(connection, (decision for _, decision, _ in rows))
        if rows:
            accepted = counted(len(rows), "prediction")
            summary = f"Accepted {accepted} of {plan.threshold:.1%} or more in bulk"
            action = actions.record(connection, actor, corpus.id, ActionKind.BULK, summary)
            decision_rows.add_decisions(connection, action, rows, plan.model, shown)
    return len(rows)
