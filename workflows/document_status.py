"""How far each document is, for one viewer."""

import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from db import actions, documents, mentions
from db.corpora import Corpus
from db.database import Connection
from db.documents import DocumentEntry
from db.mentions import EVERYONE, Viewer
from workflows.workspace import Workspace


class Status(StrEnum):
    NEW = "new"
    STARTED = "started"
    UNSURE = "unsure"
    DONE = "done"


@dataclass(frozen=True, slots=True)
class DocumentStatus:
    entry: DocumentEntry
    mentions: int
    decided: int
    unsure: int
    marked_by: int | None
    """The action that marked it done."""

    @property
    def is_finished(self) -> bool:
        return bool(self.marked_by) or 0 < self.mentions <= self.decided + self.unsure

    @property
    def status(self) -> Status:
        if self.unsure:
            return Status.UNSURE
        if self.is_finished:
            return Status.DONE
        return Status.STARTED if self.decided else Status.NEW


def document_statuses(
    workspace: Workspace, corpus: Corpus, viewer: Viewer = EVERYONE
) -> list[DocumentStatus]:
    tally = _tally(workspace, corpus.id, viewer if viewer.blind else EVERYONE)
    with tally.lock, workspace.database.read() as connection:
        tally.catch_up(connection)
        marks = actions.done_marks(connection, corpus.id)
        return [
            DocumentStatus(
                each,
                each.mention_count + tally.added.get(each.id, 0),
                tally.decided.get(each.id, 0),
                tally.unsure.get(each.id, 0),
                marks.get((each.id, viewer.curator if each.id in viewer.blind else None)),
            )
            for each in tally.entries
        ]


def next_unfinished(
    statuses: Sequence[DocumentStatus], after: DocumentEntry | None
) -> DocumentEntry | None:
    """The next with mentions left to decide, going round to the start."""
    position = after.id if after else 0
    waiting = (each for each in statuses if not each.is_finished and each.entry.id != position)
    found = min(
        waiting, key=lambda s: (not s.mentions, s.entry.id < position, s.entry.id), default=None
    )
    return found.entry if found else None


class _Tally:
    """Counts by document. Only the mentions that changed are read again, so a save stays quick."""

    def __init__(self, _: Workspace, corpus: int, viewer: Viewer) -> None:
        self.lock = threading.Lock()
        self.entries: list[DocumentEntry] = []
        self.added: Counter[int] = Counter()
        self.decided: Counter[int] = Counter()
        self.unsure: Counter[int] = Counter()
        self._corpus, self._viewer = corpus, viewer
        self._revision: object = None
        self._seen = 0
        self._counted: dict[int, tuple[bool, bool, bool]] = {}

    def catch_up(self, connection: Connection) -> None:
        if (revision := documents.revision(connection, self._corpus)) != self._revision:
            self.entries, self._revision = documents.entries(connection, self._corpus), revision
        changed = mentions.changed_since(connection, self._corpus, self._seen)
        for each in mentions.by_ids(connection, self._corpus, changed, self._viewer).values():
            now = (
                each.exists and (each.was_added or each.is_withdrawn),
                each.exists and each.is_decided,
                each.exists and each.unsure is not None,
            )
            before = self._counted.get(each.id, (False, False, False))
            counters = (self.added, self.decided, self.unsure)
            for counter, new, old in zip(counters, now, before, strict=True):
                counter[each.document] += new - old
            self._counted[each.id] = now
        self._seen = actions.last_id(connection)


_tally = lru_cache(maxsize=64)(_Tally)
