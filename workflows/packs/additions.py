"""Stores what editors added to a pack's vocabularies: verdicts on terms, and table decisions."""

from collections.abc import Collection, Sequence

from core.curation.teams import Person
from core.formats.packs import LabelledString, PackedVerdict
from core.synonymy.additions import TermRelation, is_local, local_id, subject_key
from core.vocabulary.concepts import serves
from core.vocabulary.identifiers import distinct
from db.coding import string_decisions
from db.curation import actions
from db.curation.actions import ActionKind, Actor
from db.database import Connection
from db.vocabularies import local_concepts, synonym_verdicts
from db.vocabularies.vocabularies import Vocabulary
from workflows.coding.decisions import decision_summary
from workflows.synonymy.verdicts import read_additions, verdict_summary

PACK_CURATOR = Actor(Person("a model pack", None))
"""It stands in History for the editors, whom a pack doesn't name."""


class LocalIds:
    """Each workspace numbers its local concepts itself, so a pack's may need other ids here."""

    def __init__(self) -> None:
        self.given: dict[str, str] = {}

    def __call__(self, concept: str) -> str:
        if concept in self.given:
            return self.given[concept]
        # A model may remember a concept that was undone. It mustn't become one of this workspace's.
        is_numbered = is_local(concept) and concept.partition(":")[2].isdecimal()
        return local_id(0) if is_numbered else concept


def store_verdicts(
    connection: Connection,
    vocabulary: Vocabulary,
    verdicts: Sequence[PackedVerdict],
    ids: LocalIds,
    pack: str,
    *,
    only_concepts: bool,
) -> None:
    """Store the verdicts, or only the new concepts that this vocabulary's editors haven't made."""
    known = read_additions(connection, vocabulary.name)
    taken = set(local_concepts.ever_made(connection))
    for verdict in verdicts:
        is_new = verdict.relation is TermRelation.NEW
        if is_new and verdict.concept not in ids.given:
            judged = known.on(subject_key(verdict.term, verdict.term_concept))
            if same := next((v.concept for v in judged if v.relation.accepts), None):
                ids.given[str(verdict.concept)] = same
                continue
        elif only_concepts:
            continue
        concept = verdict.concept and ids(verdict.concept)
        summary = f"{verdict_summary(verdict.relation, verdict.term, concept)}, from {pack}"
        action = actions.record(connection, PACK_CURATOR, None, ActionKind.SYNONYM, summary)
        if is_new and verdict.concept not in ids.given:
            concept = str(verdict.concept)
            if concept in taken or local_concepts.released(connection, [concept]):
                concept = local_concepts.free_id(connection, action)
            ids.given[str(verdict.concept)] = concept
            taken.add(concept)
        subject, shown = (verdict.term, verdict.term_concept), _shown([vocabulary])
        synonym_verdicts.add(
            connection, action, vocabulary.name, subject, concept, verdict.relation, None, shown
        )


def store_table_decisions(
    connection: Connection,
    decisions: Sequence[LabelledString],
    used: Sequence[Vocabulary],
    new: Collection[Vocabulary],
    ids: LocalIds,
    pack: str,
) -> None:
    """Store those for `new` vocabularies alone, so that no table here is coded in another way."""
    for decision in decisions:
        serving = [vocabulary for vocabulary in used if serves(vocabulary.types, decision.type)]
        if serving and all(vocabulary in new for vocabulary in serving):
            link = distinct(map(ids, decision.link))
            summary = f"{decision_summary(decision.text, link)}, from {pack}"
            action = actions.record(connection, PACK_CURATOR, None, ActionKind.CODE, summary)
            string_decisions.add(
                connection, action, decision.type, decision.text, link, None, _shown(serving)
            )


def _shown(used: Sequence[Vocabulary]) -> dict[str, str]:
    return {vocabulary.name: vocabulary.fingerprint for vocabulary in used}
