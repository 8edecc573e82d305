"""Mentions in their curated state: the newest standing decision, else what was imported."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, select

from core.decisions import Decision, Verdict
from core.mentions import Label, Mention
from db.actions import ActionKind, is_undone
from db.documents import in_corpus
from db.rows import read_fragments, read_label
from db.schema import actions, curators, decisions, documents, mentions


@dataclass(frozen=True, slots=True)
class StoredDecision:
    id: int
    action: int
    curator: str
    bulk: bool
    decision: Decision


@dataclass(frozen=True, slots=True)
class StoredMention:
    id: int
    document: int
    key: str
    """Its text with abbreviations written out, folded. Mentions with one key are repeats."""
    imported: Mention
    decided: StoredDecision | None

    @property
    def label(self) -> Label:
        return self.decided.decision.label if self.decided else self.imported.label

    @property
    def settled(self) -> bool:
        return self.decided is not None and self.decided.decision.settled

    @property
    def curated(self) -> Mention:
        if self.decided is None:
            return self.imported
        return replace(self.imported, label=self.label, reviewed=not self.decided.bulk)


_is_decided = mentions.c.id.in_(select(decisions.c.mention_id))


def of_documents(connection: Connection, ids: Sequence[int]) -> list[StoredMention]:
    return _load(connection, mentions.c.document_id.in_(ids))


def of_corpus(connection: Connection, corpus: int) -> list[StoredMention]:
    return _load(connection, _in_corpus(corpus))


def find(connection: Connection, corpus: int, mention: int) -> StoredMention | None:
    document = select(documents.c.id).where(
        in_corpus(corpus), documents.c.id == mentions.c.document_id
    )
    return next(iter(_load(connection, and_(mentions.c.id == mention, document.exists()))), None)


def possible_composites(connection: Connection, corpus: int) -> list[StoredMention]:
    """Those with a role or several ids, as imported or perhaps by a decision."""
    by_decision = select(decisions.c.mention_id).where(decisions.c.role.is_not(None))
    imported = select(mentions.c.id).where(mentions.c.is_compound == True)  # noqa: E712
    return _load(
        connection, and_(mentions.c.id.in_(imported.union(by_decision)), _in_corpus(corpus))
    )


def decided_with_keys(
    connection: Connection, corpus: int, keys: Collection[str]
) -> list[StoredMention]:
    found = _load(connection, and_(mentions.c.key.in_(keys), _is_decided, _in_corpus(corpus)))
    return [each for each in found if each.decided]


def _in_corpus(corpus: int) -> ColumnElement[bool]:
    return mentions.c.document_id.in_(select(documents.c.id).where(in_corpus(corpus)))


def _load(connection: Connection, where: ColumnElement[bool]) -> list[StoredMention]:
    standing = connection.execute(
        select(decisions, actions.c.kind, curators.c.name)
        .select_from(decisions.join(actions).join(curators))
        .where(decisions.c.mention_id.in_(select(mentions.c.id).where(where)), ~is_undone)
        .order_by(decisions.c.id)
    )
    newest = {
        row.mention_id: StoredDecision(
            row.id,
            row.action_id,
            row.name,
            row.kind == ActionKind.BULK,
            Decision(Verdict(row.verdict), read_label(row.link, row.role, row.parts), row.settled),
        )
        for row in standing
    }
    rows = connection.execute(select(mentions).where(where).order_by(mentions.c.id))
    return [
        StoredMention(row.id, row.document_id, row.key, _mention(row), newest.get(row.id))
        for row in rows
    ]


def _mention(row: Any) -> Mention:
    label = read_label(row.link, row.role, row.parts)
    return Mention(
        read_fragments(row.fragments), row.text, row.type, label, row.annotation, row.misplaced
    )
