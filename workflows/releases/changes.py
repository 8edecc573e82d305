"""What has changed since a release: up to now, or up to a later release."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from core.corpus.offsets import Block
from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.curation.viewer import EVERYONE
from core.errors import CuralinkError
from core.formats.corpora.losses import Losses
from core.formats.tables.spreadsheets import Cell
from core.progress import silent
from core.releases.changes import Change, ChangeKind, document_changes, with_later_types
from core.releases.frozen import FrozenDocument, FrozenMention, LinkStatus
from core.text.contexts import context
from db.corpora import documents, mentions
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import type_names
from db.database import Connection
from db.releases import frozen_documents
from db.releases.releases import CorpusRelease
from db.rows import chunked
from workflows.corpora.corpora import corpus_vocabularies, document_text
from workflows.corpora.exported_state import ExportedBatch, Predicted, exported_batches
from workflows.releases.frozen_state import frozen_batch
from workflows.releases.releases import check_may_read
from workflows.teams import policy
from workflows.workspace.caches import cached
from workflows.workspace.change_feed import labels_revision
from workflows.workspace.workspace import Workspace

COLUMNS = (
    "change", "document", "split", "mention", "start", "end", "text", "type", "before", "after",
    "context",
)  # fmt: skip
_DOCUMENTS_PER_READ = 200

_Pairs = Iterator[tuple[FrozenDocument | None, FrozenDocument]]


@dataclass(frozen=True, slots=True)
class ReleaseChanges:
    changes: list[Change]
    """In the order of the documents."""
    entries: Mapping[int, DocumentEntry]
    """The documents that changed, each in its later split."""

    @property
    def counts(self) -> dict[ChangeKind, int]:
        found = Counter(change.kind for change in self.changes)
        return {kind: found[kind] for kind in ChangeKind}


def changes_since(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    release: CorpusRelease,
    later: CorpusRelease | None = None,
) -> ReleaseChanges:
    """Compare a release with a later one, or with the curated state.

    The curated state has no predictions, so there a predicted link changes only by a decision.
    """
    if later is None:
        policy.check_may_see_links(workspace, person, corpus)
    else:
        check_may_read(workspace, person, corpus, later)
    check_may_read(workspace, person, corpus, release)
    if later and later.id <= release.id:
        raise CuralinkError(f"Release {later.name} isn't later than {release.name}.")
    return _changes(workspace, corpus, release, later)


def change_context(workspace: Workspace, change: Change) -> Block | None:
    if change.words is None:
        return None
    return context(document_text(workspace, change.document), change.words)


def change_rows(
    workspace: Workspace, found: ReleaseChanges, changes: Sequence[Change]
) -> Iterator[list[Cell]]:
    """Yield the cells under `COLUMNS`."""
    for change in changes:
        entry, words = found.entries[change.document], change.words
        place: list[Cell] = [None] * 4
        if words:
            place = [words.start, words.end, words.text, words.written_type]
        around = change_context(workspace, change)
        yield [
            *(change.kind.value, entry.name, entry.split.value, change.mention),
            *place,
            *(change.before, change.after, around.text if around else None),
        ]


def _stamp(
    workspace: Workspace, corpus: Corpus, _: CorpusRelease, later: CorpusRelease | None
) -> object:
    if later:
        return None
    return labels_revision(workspace, corpus.id), corpus_vocabularies(workspace, corpus)


@cached(size=2, stamp=_stamp, once=True)
def _changes(
    workspace: Workspace, corpus: Corpus, release: CorpusRelease, later: CorpusRelease | None
) -> ReleaseChanges:
    changes, changed = list[Change](), {}
    with workspace.database.read() as connection:
        entries = {entry.id: entry for entry in documents.entries(connection, corpus.id)}
        names = type_names.of_corpus(connection, corpus.id)
        until = later.last_action if later else None
        new_name = cache(partial(names.later, written_at=release.last_action, at=until))
        if later:
            pairs = _between(connection, release, later)
        else:
            every = list(entries.values())
            pairs = _up_to_now(workspace, connection, corpus, release, every, new_name)
        told: set[str] = set()
        for old, new in pairs:
            # A renaming is listed once, in the first document that has the type.
            types = sorted({m.mention.type for m in old.mentions} - told) if old else []
            told.update(types)
            of_document = [
                Change(ChangeKind.TYPE_RENAMED, new.id, name, new_name(name))
                for name in types
                if new_name(name) != name
            ]
            of_document += document_changes(old and with_later_types(old, new_name), new)
            if of_document:
                changes += of_document
                changed[new.id] = replace(entries[new.id], split=new.split)
    return ReleaseChanges(changes, changed)


def _between(connection: Connection, release: CorpusRelease, later: CorpusRelease) -> _Pairs:
    differing = sorted(frozen_documents.differing(connection, release.id, later.id))
    for ids in chunked(differing, _DOCUMENTS_PER_READ):
        old, new = (frozen_documents.load(connection, r.id, ids) for r in (release, later))
        yield from ((old.get(document), new[document]) for document in ids)


def _up_to_now(
    workspace: Workspace,
    connection: Connection,
    corpus: Corpus,
    release: CorpusRelease,
    entries: Sequence[DocumentEntry],
    new_name: Callable[[str], str],
) -> _Pairs:
    splits = frozen_documents.splits(connection, release.id)
    worked_on = frozen_documents.worked_on_since(connection, corpus.id, release.last_action)
    # Renaming a type changes mentions without a decision on them.
    if max(type_names.of_corpus(connection, corpus.id).changes, default=0) > release.last_action:
        worked_on = set(splits)
    touched = [e for e in entries if e.id in worked_on or splits.get(e.id) != e.split]
    vocabularies = corpus_vocabularies(workspace, corpus)
    for batch in exported_batches(
        workspace, connection, corpus, touched, EVERYONE, False, Losses(), silent
    ):
        old = frozen_documents.load(connection, release.id, [d.entry.id for d in batch.documents])
        predicted = {
            frozen.id: frozen
            for document in old.values()
            for frozen in with_later_types(document, new_name).mentions
            if frozen.status is LinkStatus.PREDICTED
        }
        # A detector that no longer finds a mention has only changed its prediction.
        stored = mentions.by_ids(connection, corpus.id, predicted).values()
        withdrawn = {m.id for m in stored if m.is_withdrawn and not m.is_retracted}
        for new in frozen_batch(workspace, vocabularies, _with_predictions(batch, predicted)):
            earlier = old.get(new.id)
            kept = (
                [predicted[m.id] for m in earlier.mentions if m.id in withdrawn] if earlier else []
            )
            yield earlier, replace(new, mentions=(*new.mentions, *kept))


def _with_predictions(
    batch: ExportedBatch, predicted: Mapping[int, FrozenMention]
) -> ExportedBatch:
    """Give the release's predictions to those of its mentions that still have no link."""

    def is_still_open(stored: StoredMention) -> bool:
        is_unlinked = stored.is_entity and stored.label.link is None
        return is_unlinked and stored.curated.type == predicted[stored.id].mention.type

    carried = {
        stored.id: Predicted(replace(stored.curated, label=predicted[stored.id].mention.label), 0)
        for document in batch.documents
        for stored in document.mentions
        if stored.id in predicted and is_still_open(stored)
    }
    return replace(batch, predicted=carried)
