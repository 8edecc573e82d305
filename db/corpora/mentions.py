"""Mentions in their curated state: what was imported, with the standing decisions laid over it."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Text,
    and_,
    bindparam,
    cast,
    func,
    or_,
    select,
    true,
)

from core.corpus.mentions import Label, Mention
from core.curation.curated_state import derive
from core.curation.decisions import SIDE_EFFECTS, Verdict, Words
from core.curation.stored_mention import Detection, StoredMention
from core.curation.viewer import EVERYONE, Viewer
from core.vocabulary.semantic_types import split_type
from db.corpora.documents import in_corpus
from db.corpora.mention_rows import MentionQuery, Trails, load
from db.curation import type_names
from db.curation.actions import is_undone
from db.rows import (
    IDS_PER_QUERY,
    chunked,
    insert_many,
    insert_one,
    read_parts,
)
from db.schema import actions, decisions, documents, mentions

_HAS_STANDING_DECISION = (
    select(decisions.c.id)
    .join_from(decisions, actions)
    .where(decisions.c.mention_id == mentions.c.id, ~is_undone)
    .exists()
)
HAS_WORK = (
    select(decisions.c.id)
    .where(decisions.c.mention_id == mentions.c.id, decisions.c.verdict.not_in(SIDE_EFFECTS))
    .exists()
)
"""Whether anyone ever worked on a mention, even if that is undone or private."""
_WAS_SUGGESTED = mentions.c.detection.is_not(None)
_rival, _move = mentions.alias("rival"), decisions.alias("move")
_MAY_HAVE_A_TWIN = (
    select(_rival.c.id)
    .where(_rival.c.document_id == mentions.c.document_id)
    .where(
        or_(
            and_(
                _rival.c.id != mentions.c.id,
                cast(_rival.c.fragments, Text) == cast(mentions.c.fragments, Text),
            ),
            select(_move.c.id)
            .where(_move.c.mention_id == _rival.c.id, _move.c.new_fragments.is_not(None))
            .where(cast(_move.c.new_fragments, Text) != cast(_rival.c.fragments, Text))
            .exists(),
        )
    )
    .exists()
)
"""Whether another mention was stored with its words, or any in its document was ever moved."""
_OF_DOCUMENTS = MentionQuery.of(mentions.c.document_id.in_(bindparam("ids", expanding=True)))


def add(connection: Connection, action: int, document: int, entity_type: str, words: Words) -> int:
    """Store an added mention. It exists only for viewers who see a decision that adds it."""
    return insert_one(connection, mentions, **_added_row(action, document, entity_type, words))


def add_many(
    connection: Connection, action: int, entity_type: str, placed: Sequence[tuple[int, Words]]
) -> list[int]:
    """Store mentions as `add` does, each given with its document, and list their ids."""
    insert_many(
        connection, mentions, [_added_row(action, at, entity_type, words) for at, words in placed]
    )
    added = select(mentions.c.id).where(mentions.c.added_by_action_id == action)
    return sorted(connection.scalars(added))


def of_documents(
    connection: Connection, ids: Sequence[int], viewer: Viewer = EVERYONE
) -> list[StoredMention]:
    return _entities(all_of_documents(connection, ids, viewer))


def all_of_documents(
    connection: Connection, ids: Sequence[int], viewer: Viewer = EVERYONE
) -> list[StoredMention]:
    """Load the mentions, also those that are no entities or don't exist for the viewer."""
    chunks = chunked(sorted(ids), IDS_PER_QUERY)
    return [m for chunk in chunks for m in _OF_DOCUMENTS.read(connection, viewer, ids=chunk)[0]]


def with_trails(connection: Connection, ids: Sequence[int]) -> tuple[list[StoredMention], Trails]:
    """Load what `all_of_documents` does, and the decisions that it is derived from."""
    return _OF_DOCUMENTS.read(connection, ids=list(ids))


def detected_in(connection: Connection, ids: Iterable[int]) -> list[StoredMention]:
    """Load the documents' entities that were detected or offered."""
    return [
        mention
        for chunk in chunked(ids, IDS_PER_QUERY)
        for mention in _entities(
            load(connection, and_(mentions.c.document_id.in_(chunk), _WAS_SUGGESTED))
        )
    ]


def of_corpus(connection: Connection, corpus: int) -> list[StoredMention]:
    return _entities(all_of_corpus(connection, corpus))


def all_of_corpus(connection: Connection, corpus: int) -> list[StoredMention]:
    return load(connection, mention_in_corpus(corpus))


def by_ids(
    connection: Connection, corpus: int, ids: Iterable[int], viewer: Viewer = EVERYONE
) -> dict[int, StoredMention]:
    """Load the mentions, whether or not they exist for the viewer."""
    return {
        mention.id: mention
        for chunk in chunked(ids, IDS_PER_QUERY)
        for mention in _by_ids(corpus).read(connection, viewer, ids=chunk)[0]
    }


def documents_of(connection: Connection, corpus: int, ids: Iterable[int]) -> dict[int, int]:
    """Find the document of each of these mentions that is the corpus's."""
    owners = select(mentions.c.id, mentions.c.document_id).where(_is_of(corpus))
    return {
        mention: document
        for chunk in chunked(ids, IDS_PER_QUERY)
        for mention, document in connection.execute(owners.where(mentions.c.id.in_(chunk)))
    }


def possible_composites(connection: Connection, corpus: int) -> list[StoredMention]:
    """Load the mentions with a role or several ids, as imported or perhaps by a decision."""
    by_decision = select(decisions.c.mention_id).where(decisions.c.role.is_not(None))
    imported = select(mentions.c.id).where(mentions.c.is_compound == True)  # noqa: E712
    either = mentions.c.id.in_(imported.union(by_decision))
    return _entities(load(connection, and_(either, _is_of(corpus))))


def containing(connection: Connection, corpus: int, words: Iterable[str]) -> list[StoredMention]:
    """Load the mentions whose text, as imported, has one of the words."""
    has_one = or_(*(mentions.c.text.contains(word, autoescape=True) for word in words))
    return _entities(load(connection, and_(has_one, mention_in_corpus(corpus))))


def with_keys(
    connection: Connection,
    corpus: int,
    keys: Collection[str],
    viewer: Viewer = EVERYONE,
    *,
    only_decided: bool = False,
) -> list[StoredMention]:
    repeats = _with_keys(connection, corpus, keys, viewer, HAS_WORK if only_decided else true())
    return [mention for mention in repeats if mention.decided or not only_decided]


def suggestions_with_key(connection: Connection, corpus: int, key: str) -> list[StoredMention]:
    repeats = _with_keys(connection, corpus, [key], EVERYONE, _WAS_SUGGESTED)
    return [mention for mention in repeats if mention.is_suggestion]


def judged_with_keys(
    connection: Connection, corpus: int, keys: Collection[str]
) -> list[StoredMention]:
    """Load the mentions with these keys that came from a file, or that a curator worked on."""
    is_judged = or_(mentions.c.detection.is_(None), HAS_WORK)
    repeats = _with_keys(connection, corpus, keys, EVERYONE, is_judged)
    return [mention for mention in repeats if not mention.is_suggestion]


def ever_worked_on(connection: Connection, corpus: int) -> list[StoredMention]:
    return load(connection, and_(HAS_WORK, _is_of(corpus)))


def keys_worked_on(connection: Connection, corpus: int) -> set[str]:
    """Collect every key that a decided mention may have, and some more."""
    worked_on = and_(mentions.c.id.in_(select(decisions.c.mention_id)), _is_of(corpus))
    keys = set(connection.scalars(select(mentions.c.key).where(worked_on).distinct()))
    reshaped = select(decisions.c.mention_id).where(decisions.c.new_key.is_not(None))
    moved = load(connection, and_(mentions.c.id.in_(reshaped), _is_of(corpus)))
    return keys | {mention.key for mention in moved}


def ever_rejected(connection: Connection, corpus: int) -> list[StoredMention]:
    """Load the mentions that someone looked at and marked as not an entity, at any time."""
    rejected = select(decisions.c.mention_id).where(
        decisions.c.verdict == Verdict.NOT_ENTITY, ~decisions.c.bulk
    )
    return load(connection, and_(mentions.c.id.in_(rejected), _is_of(corpus)))


def ever_doubted(connection: Connection, corpus: int) -> set[int]:
    """Find the mentions that anyone was unsure of, at any time."""
    doubts = select(decisions.c.mention_id).join(actions).where(actions.c.corpus_id == corpus)
    return set(connection.scalars(doubts.where(decisions.c.verdict == Verdict.UNSURE)))


def imported_attributes(connection: Connection, corpus: int) -> list[tuple[str, dict[str, str]]]:
    """List each distinct set of infons that may be attributes, with its mentions' type."""
    written = cast(mentions.c.attributes, Text)
    query = select(mentions.c.type, written).where(mentions.c.attributes.is_not(None))
    rows = connection.execute(query.where(_is_of(corpus)).distinct())
    return [(split_type(entity_type)[0], json.loads(text)) for entity_type, text in sorted(rows)]


def repeats_elsewhere(
    connection: Connection, corpus: int, keys: Collection[str], left_out: Collection[int]
) -> Counter[tuple[str, str]]:
    """Count by type and key the mentions outside `left_out` that a bulk decision would reach."""
    alike = (mentions.c.type, mentions.c.key, mentions.c.detection)
    rows = connection.execute(
        select(*alike, func.count())
        .where(mentions.c.key.in_(keys), _is_of(corpus), ~_HAS_STANDING_DECISION)
        .where(mentions.c.document_id.not_in(left_out), mentions.c.added_by_action_id.is_(None))
        .group_by(*alike)
    )
    counts, names = Counter[tuple[str, str]](), type_names.of_corpus(connection, corpus)
    for written_type, key, detection, count in rows:
        entity_type = names.current(split_type(written_type)[0])
        counts[entity_type, key] += count * undecided(detection).takes_bulk
    counts.update(
        (mention.curated.type, mention.key)
        for mention in _with_keys(connection, corpus, keys, EVERYONE, _HAS_STANDING_DECISION)
        if mention.takes_bulk and mention.document not in left_out
    )
    return counts


def undecided(
    detection: str | None, label: Label | None = None, *, added: bool = False
) -> StoredMention:
    """Derive the state of any mention that has these column values and no decision."""
    state = Detection(detection) if detection else None
    return derive(0, 0, "", Mention((), "", "", label or Label()), added=added, detection=state)


def imported_ids(connection: Connection, corpus: int) -> Counter[str]:
    """Count how many of the corpus's imported mentions and parts have each id."""
    link, parts = cast(mentions.c.link, Text), cast(mentions.c.parts, Text)
    rows = connection.execute(
        select(link, parts, func.count())
        .where(mentions.c.link.is_not(None), mention_in_corpus(corpus))
        .group_by(link, parts)
    )
    uses = Counter[str]()
    for ids, pieces, count in rows:
        of_parts = [i for part in read_parts(json.loads(pieces or "null")) for i in part.link or ()]
        uses.update(dict.fromkeys([*json.loads(ids), *of_parts], count))
    return uses


def of_action(connection: Connection, action: int, viewer: Viewer) -> list[StoredMention]:
    """Load the action's mentions that may come back or move to where another is."""
    other = decisions.alias("other")
    reshaping = select(other.c.id).where(
        other.c.mention_id == mentions.c.id,
        other.c.verdict.in_((Verdict.ADD, Verdict.RESHAPE, Verdict.NOT_ENTITY, *SIDE_EFFECTS)),
    )
    decided = select(decisions.c.mention_id).where(decisions.c.action_id == action)
    may_come_or_go = or_(reshaping.exists(), mentions.c.detection == Detection.WITHDRAWN)
    where = and_(mentions.c.id.in_(decided), may_come_or_go, _MAY_HAVE_A_TWIN)
    return load(connection, where, viewer)


def possible_twins(connection: Connection, corpus: int) -> list[StoredMention]:
    """Load the mentions that may have the words of another."""
    return load(connection, and_(mention_in_corpus(corpus), _MAY_HAVE_A_TWIN))


def possibly_linked_to(
    connection: Connection, corpus: int, ids: Iterable[str]
) -> list[StoredMention]:
    """Load the mentions that were imported or ever decided with one of the ids."""
    written = [json.dumps(concept) for concept in ids]

    def names_one(link: ColumnElement[Any]) -> ColumnElement[bool]:
        return or_(*(cast(link, Text).contains(quoted, autoescape=True) for quoted in written))

    imported = select(mentions.c.id).where(names_one(mentions.c.link))
    decided = select(decisions.c.mention_id).where(names_one(decisions.c.link))
    either = mentions.c.id.in_(imported.union(decided))
    return _entities(load(connection, and_(either, _is_of(corpus))))


def any_linked(connection: Connection, corpus: int) -> bool:
    """Say whether any mention has a link, as imported or by any decision."""
    decided = select(decisions.c.mention_id).where(decisions.c.link.is_not(None))
    linked = or_(mentions.c.link.is_not(None), mentions.c.id.in_(decided))
    first = select(mentions.c.id).where(linked, mention_in_corpus(corpus)).limit(1)
    return connection.scalar(first) is not None


def changed_since(connection: Connection, corpus: int, action: int) -> list[int]:
    """List the mentions of later actions, and of the actions that those undo."""
    # Adding 0 keeps SQLite from walking all of the corpus's actions.
    later = select(func.coalesce(actions.c.undoes_id, actions.c.id)).where(
        actions.c.id > action, actions.c.corpus_id + 0 == corpus
    )
    changed = select(decisions.c.mention_id).where(decisions.c.action_id.in_(later)).distinct()
    return sorted(connection.scalars(changed))


def documents_changed_since(connection: Connection, corpus: int, action: int) -> set[int]:
    """Find the documents that later actions were about, or that have one of their mentions."""
    later = select(actions.c.document_id).where(
        actions.c.id > action, actions.c.corpus_id + 0 == corpus, actions.c.document_id > 0
    )
    changed = set(connection.scalars(later))
    for chunk in chunked(changed_since(connection, corpus, action), IDS_PER_QUERY):
        changed.update(
            connection.scalars(select(mentions.c.document_id).where(mentions.c.id.in_(chunk)))
        )
    return changed


def _with_keys(
    connection: Connection,
    corpus: int,
    keys: Collection[str],
    viewer: Viewer,
    condition: ColumnElement[bool],
) -> list[StoredMention]:
    """Load the existing mentions that have the keys, and meet the condition."""
    # Where one of several edits was undone, the words may be those of none of them.
    undone = select(actions.c.undoes_id).where(actions.c.undoes_id > 0)
    mixed = select(decisions.c.mention_id).where(
        decisions.c.action_id.in_(undone), decisions.c.new_key.is_not(None)
    )
    repeats = []
    for chunk in chunked(keys, IDS_PER_QUERY):
        as_imported = select(mentions.c.id).where(mentions.c.key.in_(chunk), condition)
        as_edited = select(decisions.c.mention_id).where(decisions.c.new_key.in_(chunk))
        candidates = mentions.c.id.in_(as_imported.union(as_edited, mixed))
        wanted = set(chunk)
        loaded = load(connection, and_(candidates, condition, _is_of(corpus)), viewer)
        repeats += [mention for mention in loaded if mention.exists and mention.key in wanted]
    return repeats


def _entities(stored: Iterable[StoredMention]) -> list[StoredMention]:
    return [mention for mention in stored if mention.is_entity]


@lru_cache(maxsize=64)
def mention_in_corpus(corpus: int) -> ColumnElement[bool]:
    return mentions.c.document_id.in_(select(documents.c.id).where(in_corpus(corpus)))


@lru_cache(maxsize=64)
def _is_of(corpus: int) -> ColumnElement[bool]:
    """Match as `mention_in_corpus` does, in a query that finds a few mentions by something else."""
    is_its_document = documents.c.id == mentions.c.document_id
    return select(documents.c.id).where(in_corpus(corpus), is_its_document).exists()


@lru_cache(maxsize=64)
def _by_ids(corpus: int) -> MentionQuery:
    """Each save runs it several times, and building it takes longer than running it."""
    is_asked = mentions.c.id.in_(bindparam("ids", expanding=True))
    return MentionQuery.of(and_(is_asked, _is_of(corpus)))


def _added_row(action: int, document: int, entity_type: str, words: Words) -> dict[str, object]:
    return {
        "document_id": document,
        "added_by_action_id": action,
        "type": entity_type,
        "fragments": words.fragments,
        "text": words.text,
        "key": words.key,
        "misplaced": False,
        "is_compound": False,
    }
