"""Whose decisions a document holds, and what became of its assignments and its adjudication."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    Connection,
    Select,
    Table,
    and_,
    func,
    or_,
    select,
)

from core.curation.decisions import SIDE_EFFECTS, Effect, Verdict
from db.curation.actions import (
    DECIDING,
    Action,
    ActionKind,
    changed,
    is_adjudicated,
    is_undone,
    last_undo,
)
from db.curation.assignments import Assignment
from db.rows import IDS_PER_QUERY, chunked
from db.schema import (
    actions,
    assignments,
    curators,
    decisions,
    mentions,
    relation_decisions,
    relations,
)

_NO_ANSWERS = (Verdict.ADD, Verdict.RESHAPE, Verdict.WITHHOLD, Verdict.ATTRIBUTE, *SIDE_EFFECTS)
_DECISIONS = (
    decisions.join(actions, actions.c.id == decisions.c.action_id)
    .join(curators, curators.c.id == actions.c.curator_id)
    .join(mentions, mentions.c.id == decisions.c.mention_id)
)


@dataclass(frozen=True, slots=True)
class OwnWork:
    """What an assignee did in a document themselves, whatever others did before or after."""

    decided: int
    unsure: int
    marked_done: bool


@dataclass(frozen=True, slots=True)
class DecisionTrace:
    mention: int
    action: int
    kind: ActionKind
    curator: str
    private: bool
    undone: bool
    changed_at: int
    """Its action, or the newest that undid or restored it."""


def own_work(
    connection: Connection, corpus: int, curator: str, assigned: Sequence[Assignment]
) -> dict[int, OwnWork]:
    """Count the curator's answers in unblinded documents. One assigned again counts from then."""
    by_document = {assignment.document: assignment for assignment in assigned}
    standing = actions.c.corpus_id == corpus, ~is_undone, ~actions.c.private
    by_curator = curators.c.name == curator, *standing

    def counts(document: int, action: int) -> bool:
        assignment = by_document[document]
        return not (assignment.again and action < assignment.action)

    verdicts: dict[int, dict[int, str]] = defaultdict(dict)
    marked = set()
    for chunk in chunked(by_document, IDS_PER_QUERY):
        answers = (
            select(mentions.c.document_id, actions.c.id)
            .add_columns(decisions.c.mention_id, decisions.c.verdict)
            .select_from(_DECISIONS)
            .where(*by_curator, mentions.c.document_id.in_(chunk))
            .where(actions.c.kind != ActionKind.ADJUDICATE)
            .where(decisions.c.verdict.not_in(_NO_ANSWERS), decisions.c.effect != Effect.AMEND)
            .order_by(decisions.c.id)
        )
        for document, action, mention, verdict in connection.execute(answers):
            if counts(document, action):
                verdicts[document][mention] = verdict
        marks = (
            select(actions.c.document_id, actions.c.id)
            .join(curators)
            .where(*by_curator, actions.c.document_id.in_(chunk), actions.c.kind == ActionKind.DONE)
        )
        marked |= {mark.document_id for mark in connection.execute(marks) if counts(*mark)}
    work = {}
    for document in by_document:
        is_unsure = Counter(verdict == Verdict.UNSURE for verdict in verdicts[document].values())
        work[document] = OwnWork(is_unsure[False], is_unsure[True], document in marked)
    return work


def documents_of(connection: Connection, action: int) -> set[int]:
    """Find the documents in which the action decided or edited."""
    query = select(mentions.c.document_id).join_from(decisions, mentions).distinct()
    is_work = decisions.c.verdict.not_in(SIDE_EFFECTS)
    return set(connection.scalars(query.where(decisions.c.action_id == action, is_work)))


def traces(connection: Connection, document: int) -> list[DecisionTrace]:
    """List every decision in a document, oldest first, private and undone ones too."""
    rows = connection.execute(
        select(decisions.c.mention_id, actions.c.id, actions.c.kind, curators.c.name)
        .add_columns(actions.c.private, is_undone, func.coalesce(last_undo, actions.c.id))
        .select_from(_DECISIONS)
        .where(mentions.c.document_id == document)
        .order_by(decisions.c.id)
    )
    return [
        DecisionTrace(mention, action, ActionKind(kind), name, private, bool(undone), changed_at)
        for mention, action, kind, name, private, undone, changed_at in rows
    ]


def decided_by_others(connection: Connection, documents: Collection[int], curator: str) -> set[int]:
    """Pick the documents whose curated state holds someone else's decisions."""
    by_others = ~actions.c.private, ~is_undone, curators.c.name != curator
    public = select(mentions.c.document_id).select_from(_DECISIONS).where(*by_others)
    related = (
        select(relations.c.document_id)
        .select_from(relation_decisions.join(relations))
        .join(actions, actions.c.id == relation_decisions.c.action_id)
        .join(curators)
        .where(*by_others)
    )
    return {
        document
        for chunk in chunked(documents, IDS_PER_QUERY)
        for query, table in ((public, mentions), (related, relations))
        for document in connection.scalars(query.where(table.c.document_id.in_(chunk)).distinct())
    }


def annotated_blind(connection: Connection, corpus: int) -> dict[str, dict[int, int]]:
    """Find the newest action that decided, edited or finished blind, by annotator and document."""
    by_annotator: dict[str, dict[int, int]] = defaultdict(dict)
    query = _private_actions(corpus, func.max(actions.c.id))
    for name, document, newest in connection.execute(query):
        by_annotator[name][document] = newest
    return dict(by_annotator)


def count_unadjudicated(connection: Connection, corpus: int) -> dict[str, dict[int, int]]:
    """Count the blind decisions that no adjudication has closed, by annotator and document."""
    deciding = actions.c.kind.in_(DECIDING)
    counts: dict[str, dict[int, int]] = defaultdict(dict)
    for name, document, count in connection.execute(
        _private_actions(corpus, func.count()).where(deciding, ~is_adjudicated)
    ):
        counts[name][document] = count
    return dict(counts)


def _private_actions(corpus: int, aggregate: ColumnElement[int]) -> Select[str, int, int]:
    return (
        select(curators.c.name, actions.c.document_id, aggregate)
        .join_from(actions, curators)
        .where(actions.c.corpus_id == corpus, actions.c.private, ~is_undone)
        .where(actions.c.kind != ActionKind.UNDO)
        .group_by(curators.c.name, actions.c.document_id)
    )


def newest_blocker(connection: Connection, action: Action) -> int | None:
    """Find an action that keeps an assignment or adjudication from being undone or restored.

    A later one on the same documents builds on it. To be restored, it also needs the earlier ones
    as they were when it was made.
    """
    is_later = and_(actions.c.id > action.id, ~is_undone)
    newest: int | None = connection.scalar(
        select(func.max(actions.c.id)).where(
            actions.c.corpus_id == action.corpus,
            actions.c.kind != ActionKind.UNDO,
            _overlaps(connection, action),
            and_(changed(action.id), actions.c.id != action.id) if action.undone else is_later,
        )
    )
    return newest


def _overlaps(connection: Connection, action: Action) -> ColumnElement[bool]:
    """Match the actions on the same documents or dispute as an assignment or adjudication."""
    stored = assignments.alias("own")
    documents = select(stored.c.document_id).where(stored.c.action_id == action.id)
    assigning = select(assignments.c.action_id)
    adjudicates = actions.c.kind == ActionKind.ADJUDICATE
    if connection.scalar(documents.limit(1)) is None:
        # It settled one dispute.
        of_document = assigning.where(assignments.c.document_id == action.document)
        settles_the_same = and_(adjudicates, actions.c.id.in_(_on_the_same_things(action.id)))
        return or_(actions.c.id.in_(of_document), settles_the_same)
    finishes = action.kind is ActionKind.ADJUDICATE
    within = or_(adjudicates, actions.c.private) if finishes else adjudicates
    return or_(
        actions.c.id.in_(assigning.where(assignments.c.document_id.in_(documents))),
        and_(actions.c.document_id.in_(documents), within),
    )


def _on_the_same_things(action: int) -> CompoundSelect[tuple[int]]:
    def sharing(table: Table, subject: str) -> Select[tuple[int]]:
        stored = table.alias("own")
        decided = select(stored.c[subject]).where(stored.c.action_id == action)
        return select(table.c.action_id).where(table.c[subject].in_(decided))

    return sharing(decisions, "mention_id").union(sharing(relation_decisions, "relation_id"))
