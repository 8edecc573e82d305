"""Follows the action log, so that what was derived from a corpus is updated and not rebuilt."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from core.curation.stored_mention import StoredMention
from core.curation.viewer import EVERYONE, Viewer
from db.corpora import documents, mentions
from db.curation import actions
from db.database import Connection
from workflows.workspace.workspace import Workspace


class Changes:
    """What a corpus's actions after `since` have changed, as one transaction sees it."""

    def __init__(self, connection: Connection, corpus: int, since: int) -> None:
        self._connection, self._corpus, self._since = connection, corpus, since
        self.last_action = actions.last_id(connection, corpus)
        """The `since` to pass next time."""

    def __bool__(self) -> bool:
        return self.last_action != self._since

    @cached_property
    def mention_ids(self) -> set[int]:
        if not self:
            return set()
        return set(mentions.changed_since(self._connection, self._corpus, self._since))

    def mentions(self, viewer: Viewer = EVERYONE) -> list[StoredMention]:
        ids = sorted(self.mention_ids)
        return list(mentions.by_ids(self._connection, self._corpus, ids, viewer).values())

    def document_ids(self) -> set[int]:
        return mentions.documents_changed_since(self._connection, self._corpus, self._since)


class Follower(ABC):
    """Something in memory that is derived from a corpus, and that threads share."""

    def __init__(self, workspace: Workspace, corpus: int) -> None:
        self._workspace, self._corpus_id = workspace, corpus
        self._lock = threading.Lock()
        self._last_action = 0
        self._revision: object = None

    @contextmanager
    def up_to_date(self) -> Iterator[Connection]:
        """Apply the changes since the last call, and lock other threads out of the block."""
        # The lock comes before the transaction, so that no thread applies an older view.
        with self._lock, self._workspace.database.read() as connection:
            changes = Changes(connection, self._corpus_id, self._last_action)
            revision = documents.revision(connection, self._corpus_id)
            self._apply(connection, changes, revision != self._revision)
            self._last_action, self._revision = changes.last_action, revision
            yield connection

    @abstractmethod
    def _apply(self, connection: Connection, changes: Changes, is_revised: bool) -> None:
        """Update the derived state. After an error, the same changes come again.

        `is_revised` is true at first, and after documents were added, moved or searched.
        """


def documents_revision(workspace: Workspace, corpus: int) -> object:
    """Return the stamp of a result that decisions don't change, but new documents do."""
    return workspace.database.query(documents.revision, corpus)


def labels_revision(workspace: Workspace, corpus: int) -> tuple[int, object]:
    """Return the stamp of a result that any action in the corpus, or a new document, outdates."""
    with workspace.database.read() as connection:
        return actions.last_id(connection, corpus), documents.revision(connection, corpus)
