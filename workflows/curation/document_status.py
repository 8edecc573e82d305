"""How far each document is, for one viewer."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from operator import attrgetter

from core.curation.stored_mention import Detection, StoredMention
from core.curation.viewer import EVERYONE, Viewer
from db.corpora import detections, documents, mentions
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import actions, assignments, team_work
from db.database import Connection
from workflows.workspace.caches import cached
from workflows.workspace.change_feed import Changes, Follower
from workflows.workspace.workspace import Workspace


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
    is_finished: bool
    status: Status
    needs_mark: bool
    """It may have missed mentions, so deciding all the others doesn't finish it."""

    @classmethod
    def of(
        cls,
        entry: DocumentEntry,
        mentions: int,
        decided: int,
        unsure: int,
        marked_by: int | None,
        needs_mark: bool,
    ) -> "DocumentStatus":
        is_finished = bool(marked_by) or (not needs_mark and 0 < mentions <= decided + unsure)
        status = Status.DONE if is_finished else Status.STARTED if decided else Status.NEW
        status = Status.UNSURE if unsure else status
        return cls(entry, mentions, decided, unsure, marked_by, is_finished, status, needs_mark)


def document_statuses(
    workspace: Workspace, corpus: Corpus, viewer: Viewer = EVERYONE
) -> list[DocumentStatus]:
    """List each document's status, in the order of import."""
    counter = _status_counter(workspace, corpus.id, viewer if viewer.blind else EVERYONE)
    with counter.up_to_date() as connection:
        statuses = dict(counter.statuses)
        if viewer.curator:
            statuses |= _to_do_again(connection, corpus.id, viewer.curator, statuses)
    return list(statuses.values())


def finished_among(
    connection: Connection,
    corpus: int,
    by_document: Mapping[int, Sequence[StoredMention]],
    viewer: Viewer,
) -> set[int]:
    """Pick the finished documents, as a transaction that is still writing sees them."""
    marks = actions.done_marks(connection, corpus)
    may_have_misses = detections.needing_a_mark(connection, corpus, by_document.keys())
    upgraded_at = detections.last_action_before_done_marks(connection)

    def is_finished(document: int, stored: Sequence[StoredMention]) -> bool:
        if (document, viewer.curator if document in viewer.blind else None) in marks:
            return True
        if not any(m.exists for m in stored) or any(m.is_open for m in stored):
            return False
        return document not in may_have_misses or predates_marks(stored, upgraded_at)

    return {document for document, stored in by_document.items() if is_finished(document, stored)}


def predates_marks(stored: Sequence[StoredMention], upgraded_at: int) -> bool:
    """Say whether all the mentions were answered while that still finished any document."""
    return all(0 < m.first_action <= upgraded_at for m in stored if m.exists or m.first_action)


def position_of(statuses: Sequence[DocumentStatus], entry: DocumentEntry) -> int | None:
    at = bisect_left(statuses, entry.id, key=_document)
    return at if at < len(statuses) and statuses[at].entry.id == entry.id else None


def next_unfinished(
    statuses: Sequence[DocumentStatus], after: DocumentEntry | None, locked: Collection[int] = ()
) -> DocumentEntry | None:
    """Find the next document with mentions to decide, wrapping round; else one with no mentions."""
    current, empty = after.id if after else 0, None
    at = bisect_left(statuses, current, key=_document)
    for status in chain(statuses[at:], statuses[:at]):
        if not status.is_finished and status.entry.id != current and status.entry.id not in locked:
            if status.mentions:
                return status.entry
            empty = empty or status.entry
    return empty


def _to_do_again(
    connection: Connection, corpus: int, curator: str, statuses: Mapping[int, DocumentStatus]
) -> dict[int, DocumentStatus]:
    """Reopen, for their assignee, the finished documents that they haven't been through since."""
    unmarked = [
        assignment
        for assignment in assignments.assigned_again(connection, corpus, curator)
        if (status := statuses.get(assignment.document))
        and (status.marked_by or 0) < assignment.action
    ]
    if not unmarked:
        return {}
    may_have_misses = detections.needing_a_mark(connection, corpus)
    upgraded_at = detections.last_action_before_done_marks(connection)
    assigned_by = {assignment.document: assignment.action for assignment in unmarked}
    reopened = {}
    for document, work in team_work.own_work(connection, corpus, curator, unmarked).items():
        status = statuses[document]
        counts = min(work.decided, status.decided), min(work.unsure, status.unsure)
        is_recent = assigned_by[document] > upgraded_at
        needs_mark = status.needs_mark or (is_recent and document in may_have_misses)
        reopened[document] = DocumentStatus.of(
            status.entry, status.mentions, *counts, None, needs_mark
        )
    return reopened


_document = attrgetter("entry.id")


class _StatusCounter(Follower):
    """Counts by document. Only the mentions that changed are read again, so a save stays quick."""

    def __init__(self, workspace: Workspace, corpus: int, viewer: Viewer) -> None:
        super().__init__(workspace, corpus)
        self.statuses: dict[int, DocumentStatus] = {}
        self._added: Counter[int] = Counter()
        self._decided: Counter[int] = Counter()
        self._unsure: Counter[int] = Counter()
        self._answered_early: Counter[int] = Counter()
        self._answered_late: Counter[int] = Counter()
        self._may_have_misses: set[int] = set()
        self._upgraded_at = workspace.database.query(detections.last_action_before_done_marks)
        self._marks: dict[tuple[int, str | None], int] = {}
        self._viewer = viewer
        self._counted: dict[int, tuple[int, ...]] = {}
        self._suggested: set[int] = set()

    def _apply(self, connection: Connection, changes: Changes, is_revised: bool) -> None:
        entries = documents.entries(connection, self._corpus_id) if is_revised else None
        marks = actions.done_marks(connection, self._corpus_id) if changes else self._marks
        changed = changes.mentions(self._viewer)
        if is_revised:
            self._may_have_misses = detections.needing_a_mark(connection, self._corpus_id)
            # A detection run may have changed whether their documents' own counts have them.
            ids = self._suggested - changes.mention_ids
            changed += mentions.by_ids(connection, self._corpus_id, ids, self._viewer).values()
        for mention in changed:
            self._count(mention)
        touched = {mention.document for mention in changed}
        touched |= {document for (document, _), _ in marks.items() ^ self._marks.items()}
        self._marks = marks
        if entries is None:
            entries = [self.statuses[document].entry for document in touched & self.statuses.keys()]
        else:
            self.statuses = {}
        self.statuses |= {entry.id: self._status(entry) for entry in entries}

    def _count(self, mention: StoredMention) -> None:
        is_in_entry = not mention.was_added and mention.detection in (None, Detection.FOUND)
        now = (
            mention.exists - is_in_entry,
            mention.exists and mention.is_decided,
            mention.exists and mention.unsure is not None,
            mention.exists and 0 < mention.first_action <= self._upgraded_at,
            mention.first_action > self._upgraded_at,
        )
        if mention.detection and not mention.is_touched:
            self._suggested.add(mention.id)
        before = self._counted.get(mention.id, (0,) * len(now))
        counters = (
            self._added,
            self._decided,
            self._unsure,
            self._answered_early,
            self._answered_late,
        )
        for counter, new, old in zip(counters, now, before, strict=True):
            counter[mention.document] += new - old
        self._counted[mention.id] = now

    def _status(self, entry: DocumentEntry) -> DocumentStatus:
        document, viewer = entry.id, self._viewer
        total = entry.mention_count + self._added.get(document, 0)
        is_old = 0 < total <= self._answered_early[document] and not self._answered_late[document]
        return DocumentStatus.of(
            entry,
            total,
            self._decided.get(document, 0),
            self._unsure.get(document, 0),
            self._marks.get((document, viewer.curator if document in viewer.blind else None)),
            document in self._may_have_misses and not is_old,
        )


_status_counter = cached(size=64)(_StatusCounter)
