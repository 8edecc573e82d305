"""Keeps a corpus's table of mentions current: in memory, and in a file for the next start."""

import hashlib
import io
import json
import zipfile
from contextlib import suppress
from dataclasses import astuple

import numpy as np

from core.curation.teams import AssignmentMode
from core.curation.viewer import EVERYONE, Viewer
from core.search.mention_table import ROW, MentionTable
from core.search.query import Facets, HitStatus
from db.corpora import concordance, documents
from db.curation import assignments
from db.database import Connection, workspace_id
from db.rows import read_fragments
from workflows.evaluation.analysis_files import corpus_folder, write_analysis
from workflows.workspace.caches import cached
from workflows.workspace.change_feed import Changes, Follower
from workflows.workspace.workspace import Workspace

_FORMAT = 1
_MOST_UPDATED = 10_000
"""After more changes, reading the whole table again is quicker."""
_MOST_UNSAVED = 1000


def view_of(connection: Connection, corpus: int, curator: str) -> tuple[Viewer, frozenset[int]]:
    """Return whose decisions the curator sees, and the documents in which they see no links."""
    viewer = assignments.viewer(connection, corpus, curator)
    if not viewer.blind:
        return EVERYONE, frozenset()
    tasks = assignments.standing(connection, corpus, curator)
    return viewer, frozenset(t.document for t in tasks if t.mode is AssignmentMode.UNAIDED)


class MentionIndex(Follower):
    def __init__(
        self, workspace: Workspace, corpus: int, viewer: Viewer, unaided: frozenset[int]
    ) -> None:
        super().__init__(workspace, corpus)
        self.table = MentionTable(unaided)
        self._viewer, self._unaided, self._unsaved = viewer, unaided, 0
        whose = hashlib.sha256(ascii(viewer.curator).encode()).hexdigest()[:16]
        self._path = corpus_folder(workspace, corpus) / f"mentions-{whose}.npz"

    def _apply(self, connection: Connection, changes: Changes, is_revised: bool) -> None:
        corpus = self._corpus_id
        since = self._load(connection, changes.last_action) if is_revised else self._last_action
        if since is None or concordance.has_more_changes(connection, corpus, since, _MOST_UPDATED):
            self.table = concordance.read_table(connection, corpus, self._viewer, self._unaided)
            self._unsaved = len(self.table.rows)
        elif since != changes.last_action:
            changed = Changes(connection, corpus, since).mentions(self._viewer)
            self.table.update(changed)
            self._unsaved += len(changed)
        if self._unsaved >= _MOST_UNSAVED:
            self._unsaved = 0
            with suppress(OSError):
                self._save(connection, changes.last_action)

    def _stamp(self, connection: Connection) -> str:
        viewer, revision = self._viewer, documents.revision(connection, self._corpus_id)
        view = sorted(viewer.blind), sorted(map(repr, viewer.rounds)), sorted(self._unaided)
        return repr((_FORMAT, workspace_id(connection), revision, view))

    def _save(self, connection: Connection, last_action: int) -> None:
        table, out = self.table, io.BytesIO()
        header = {
            "stamp": self._stamp(connection),
            "last_action": last_action,
            "facets": [facets and astuple(facets) for facets in table.facets.by_value],
            "links": list(table.links.by_value),
            "infons": list(table.infons.by_value),
            "discontinuous": list(table.discontinuous.items()),
        }
        text = json.dumps(header, default=sorted).encode()
        np.savez(out, rows=table.rows, header=np.frombuffer(text, np.uint8))
        write_analysis(self._path, out.getvalue())

    def _load(self, connection: Connection, last_action: int) -> int | None:
        """Take the file's table if it still serves, and return the action that it reflects."""
        table = MentionTable(self._unaided)
        try:
            with self._path.open("rb") as file, np.load(file) as stored:
                header = json.loads(stored["header"].tobytes())
                if (
                    header["stamp"] != self._stamp(connection)
                    or header["last_action"] > last_action
                ):
                    return None
                table.rows = np.array(stored["rows"], ROW)
            table.facets.of([fields and _facets(*fields) for fields in header["facets"]])
            table.links.of(header["links"])
            table.infons.of(header["infons"])
            table.discontinuous = {key: read_fragments(at) for key, at in header["discontinuous"]}
        except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile):
            return None
        self.table = table
        return int(header["last_action"])


def _facets(
    entity_type: str, status: str, curators: list[str], values: list[list[str]], aided: bool
) -> Facets:
    decided = tuple((name, value) for name, value in values)
    return Facets(entity_type, HitStatus(status), frozenset(curators), decided, aided)


_index = cached(size=8, once=True)(MentionIndex)


def mention_index(workspace: Workspace, corpus: int, curator: str) -> MentionIndex:
    return _index(workspace, corpus, *workspace.database.query(view_of, corpus, curator))


def warm_up_search(workspace: Workspace, corpus: int) -> None:
    with _index(workspace, corpus, EVERYONE, frozenset()).up_to_date():
        return
