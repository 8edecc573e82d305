"""What no model has learned from yet, and what no export holds. Blind work is in neither."""

from datetime import datetime

from sqlalchemy import Connection, func, select

from core.corpus.documents import Split
from core.curation.decisions import SIDE_EFFECTS, Verdict
from db.corpora.documents import in_corpus
from db.curation.actions import ActionKind, changed, count_changes
from db.database import read_setting, write_setting
from db.schema import actions, decisions, documents, exports, imports, mentions

_TEACH_NOTHING = (*SIDE_EFFECTS, Verdict.UNSURE, Verdict.WITHHOLD)


def count_decided_mentions(connection: Connection, corpus: int, after: int) -> int:
    """Count the mentions outside the test split whose decisions changed since that action."""
    shared = select(actions.c.id).where(
        actions.c.corpus_id == corpus, ~actions.c.private, changed(after)
    )
    query = (
        select(func.count(decisions.c.mention_id.distinct()))
        .select_from(decisions.join(mentions, mentions.c.id == decisions.c.mention_id))
        .join(documents, documents.c.id == mentions.c.document_id)
        .where(decisions.c.action_id.in_(shared), decisions.c.verdict.not_in(_TEACH_NOTHING))
        # Adding "" keeps SQLite from walking all of the corpus's documents.
        .where(documents.c.split + "" != Split.TEST)
    )
    return connection.scalar(query) or 0


def count_imported_links(connection: Connection, corpus: int, after: datetime | None) -> int:
    """Count the links outside the test split that were imported after that time."""
    query = select(documents.c.id).where(in_corpus(corpus), documents.c.split != Split.TEST)
    if after:
        later = select(imports.c.id).where(
            imports.c.corpus_id == corpus, imports.c.created_at > after
        )
        if connection.scalar(later.limit(1)) is None:
            return 0
        query = query.where(documents.c.import_id.in_(later))
    linked = mentions.c.document_id.in_(query), mentions.c.link.is_not(None)
    return connection.scalar(select(func.count()).where(*linked)) or 0


def count_shared_changes(connection: Connection, corpus: int, after: int) -> int:
    """Count as `count_changes` does, without blind work."""
    blind = select(func.count()).where(
        actions.c.corpus_id == corpus,
        actions.c.private,
        actions.c.kind.in_((ActionKind.DECIDE, ActionKind.EDIT)),
        changed(after),
    )
    return count_changes(connection, corpus, after) - (connection.scalar(blind) or 0)


def last_exported_action(connection: Connection, corpus: int) -> int | None:
    """Return the corpus's newest action at its last export, or None if there was no export."""
    logged = select(func.max(exports.c.last_action_id)).where(exports.c.corpus_id == corpus)
    known = connection.scalar(logged), read_setting(connection, _export_setting(corpus))
    return max((int(action) for action in known if action is not None), default=None)


def note_export(connection: Connection, corpus: int, last_action: int) -> None:
    """Note an export that can't be imported again, and that the export log therefore lacks."""
    write_setting(connection, _export_setting(corpus), str(last_action))


def _export_setting(corpus: int) -> str:
    return f"last_exported_action_of_corpus_{corpus}"
