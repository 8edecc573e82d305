"""Saves editors' verdicts on terms, and gives what they add to a vocabulary."""

from dataclasses import dataclass, replace
from functools import lru_cache

from core.errors import CuralinkError
from core.formats.term_files import LONGEST_TERM
from core.identifiers import LOCAL_PREFIX
from core.synonymy.additions import (
    Additions,
    Relation,
    SynonymVerdict,
    local_id,
    subject_key,
)
from db import actions, synonym_verdicts, vocabularies
from db.actions import ActionKind, Origin
from db.database import Connection
from db.vocabularies import Vocabulary
from workflows.workspace import Workspace

_SUMMARIES = {
    Relation.SAME: "Accepted “{term}” as a synonym of {concept}",
    Relation.BROADER: "Marked {concept} as broader than “{term}”",
    Relation.NARROWER: "Marked {concept} as narrower than “{term}”",
    Relation.DIFFERENT: "Rejected {concept} for “{term}”",
    Relation.NEW: "Made “{term}” a new concept",
    Relation.UNSURE: "Marked “{term}” as unsure",
}


@dataclass(frozen=True, slots=True)
class TermRuling:
    vocabulary: str
    term: str
    relation: Relation
    concept: str | None = None
    term_concept: str | None = None
    shown_model: int | None = None
    shown_release: str = ""


def checked_term(text: str) -> str:
    term = " ".join(text.split())
    if not term or len(term) > LONGEST_TERM:
        raise CuralinkError(f"A term needs 1 to {LONGEST_TERM:,} characters.")
    return term


def verdict_summary(relation: Relation, term: str, concept: str | None) -> str:
    return _SUMMARIES[relation].format(term=term, concept=concept)


def judge_term(connection: Connection, origin: Origin, ruling: TermRuling) -> int:
    term, relation = checked_term(ruling.term), ruling.relation
    needs_concept = relation not in (Relation.NEW, Relation.UNSURE)
    if needs_concept and not ruling.concept:
        raise CuralinkError(f"The verdict “{relation}” needs a concept.")
    concept = ruling.concept if needs_concept else None
    if relation is Relation.NEW or (concept or "").startswith(LOCAL_PREFIX):
        known = Additions(synonym_verdicts.standing(connection, ruling.vocabulary))
        if concept and known.is_gone(concept):
            raise CuralinkError(f"The local concept {concept} was undone; choose another.")
        # A term that is made new again gets the concept that it had.
        concept = concept or known.made_for(subject_key(term, ruling.term_concept))
    summary = verdict_summary(relation, term, concept)
    action = actions.record(connection, origin, None, ActionKind.SYNONYM, summary)
    if relation is Relation.NEW:
        concept = concept or local_id(action)
    synonym_verdicts.add(
        connection,
        action,
        ruling.vocabulary,
        (term, ruling.term_concept),
        concept,
        relation,
        ruling.shown_model,
        {ruling.vocabulary: ruling.shown_release},
    )
    return action


def additions_to(workspace: Workspace, vocabulary: Vocabulary) -> Additions:
    with workspace.database.read() as connection:
        return _additions(workspace, vocabulary, synonym_verdicts.last_change(connection))


@lru_cache(maxsize=16)
def _additions(workspace: Workspace, vocabulary: Vocabulary, _last_change: int) -> Additions:
    with workspace.database.read() as connection:
        verdicts = synonym_verdicts.standing(connection, vocabulary.name)
        ids = {each.concept for each in verdicts if each.concept}
        # A later release may have merged the concept that was judged.
        current = vocabularies.current_ids(connection, vocabulary.id, ids)

    def updated(verdict: SynonymVerdict) -> SynonymVerdict:
        moved = current.get(verdict.concept or "")
        return replace(verdict, concept=moved) if moved else verdict

    return Additions([updated(each) for each in verdicts])
