"""Fills the table that searches read, without deriving the state of every mention.

Mentions whose rows and decisions differ only in their places and their links have the same state,
but for those. So one of each such group is derived, and answers for the others.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Text, and_, case, cast, func, or_, select

from core.curation.decisions import Effect, Verdict
from core.curation.viewer import Viewer
from core.search.mention_table import NO_INFONS, NO_LINK, ROW, Codes, Mask, MentionTable, Numbers
from db.corpora.documents import in_corpus
from db.corpora.mentions import by_ids, mention_in_corpus
from db.curation import type_names
from db.schema import actions, decisions, documents, mentions
from db.whole_columns import (
    BETWEEN_FIELDS,
    as_text,
    numbers_in,
    read_columns,
    side_by_side,
    texts_in,
)

_IDS_AT_ONCE = 400_000
_ALONE, _AMENDS = "alone", "amends"
"""The kinds of rows whose effect depends on their mention's place, and on its ids."""

_mention, _decision = mentions.c, decisions.c
_IS_DISCONTINUOUS = cast(_mention.fragments, Text).like("%],%")
_KIND_OF_MENTION = side_by_side(
    as_text(_mention.type),
    as_text(_mention.detection),
    case((_mention.link.is_(None), "unlinked"), (_mention.unseen, "unseen"), else_=""),
    case((_mention.added_by_action_id.is_(None), ""), else_="added"),
)
# Most rows are plain, and joining texts is most of the query's work.
_IS_PLAIN_MENTION = and_(
    _mention.detection.is_(None),
    _mention.added_by_action_id.is_(None),
    _mention.link.is_not(None),
    ~_mention.unseen,
)
_MENTIONS: dict[str, ColumnElement[Any]] = {
    "id": _mention.id,
    "document": _mention.document_id,
    # An end of 0 marks those that are derived one by one.
    "span": case(
        (or_(_IS_DISCONTINUOUS, _mention.parts.is_not(None)), "0 0"),
        else_=cast(_mention.fragments, Text),
    ),
    "kind": case((_IS_PLAIN_MENTION, _mention.type), else_=_KIND_OF_MENTION),
    "link": as_text(_mention.link, NO_LINK),
    "infons": as_text(_mention.attributes, NO_INFONS),
}
_FIRST_WORDS = select(cast(_mention.fragments, Text)).where(_mention.id == _decision.mention_id)
# An adjudication may add a mention with other words than those that it was stored with.
_MOVES = and_(
    _decision.new_key.is_not(None),
    or_(
        _decision.verdict != Verdict.ADD,
        cast(_decision.new_fragments, Text) != _FIRST_WORDS.scalar_subquery(),
    ),
)
_IS_OF_ITS_PLACE = or_(_MOVES, _decision.parts.is_not(None), _decision.verdict == Verdict.LIMIT)
_KIND_OF_DECISION = side_by_side(
    case((_IS_OF_ITS_PLACE, _ALONE), (_decision.effect == Effect.AMEND, _AMENDS), else_=""),
    as_text(_decision.verdict),
    as_text(_decision.effect),
    case((_decision.bulk, "bulk"), else_=""),
    as_text(_decision.new_type),
    as_text(_decision.new_attributes),
    as_text(_decision.new_ids),
)
_RARE = "new_type", "new_key", "new_ids", "new_attributes", "parts"
_PLAIN_KINDS = (
    (
        and_(
            _decision.verdict == verdict,
            _decision.effect == Effect.LINK,
            _decision.bulk,
            *(_decision[name].is_(None) for name in _RARE),
        ),
        BETWEEN_FIELDS.join(("", verdict, Effect.LINK, "bulk")),
    )
    for verdict in (Verdict.ACCEPT, Verdict.CHOOSE)
)
_retyping = decisions.alias("retyping")
_WAS_RETYPED = _decision.mention_id.in_(
    select(_retyping.c.mention_id).where(_retyping.c.new_type > "")
)
_DECISIONS: dict[str, ColumnElement[Any]] = {
    "id": _decision.id,
    "mention": _decision.mention_id,
    "action": _decision.action_id,
    "kind": case(*_PLAIN_KINDS, else_=_KIND_OF_DECISION),
    "link": as_text(_decision.link, NO_LINK),
    "shown": case((_WAS_RETYPED, as_text(_decision.shown_shape, "-")), else_="-"),
}
_ACTIONS: dict[str, ColumnElement[Any]] = {
    "id": actions.c.id,
    "author": actions.c.curator_id * 2 + case((actions.c.private, 1), else_=0),
    "undoes": func.coalesce(actions.c.undoes_id, 0),
}


@dataclass(frozen=True, slots=True)
class _Actions:
    """A corpus's actions, in the order of their ids."""

    ids: Numbers
    kinds: Numbers
    is_private: Mask
    is_restored: Mask

    @classmethod
    def read(cls, connection: Connection, corpus: int) -> "_Actions":
        columns = read_columns(connection, _ACTIONS, actions.c.corpus_id == corpus)
        ids, authors, undone = (numbers_in(columns[name]) for name in _ACTIONS)
        order = np.argsort(ids)
        ids, authors = ids[order], authors[order]
        turns = np.bincount(np.searchsorted(ids, undone[undone > 0]), minlength=len(ids))
        renamings = np.searchsorted(type_names.of_corpus(connection, corpus).changes, ids)
        kinds = _paired(authors * 2 + turns % 2, renamings)
        return cls(ids, kinds, authors % 2 == 1, (turns > 0) & (turns % 2 == 0))


@dataclass(frozen=True, slots=True)
class _Decisions:
    """The decisions on some mentions, by mention and then by age."""

    ids: Numbers
    rows: Numbers
    """The positions of their mentions."""
    kinds: Numbers
    links: Numbers
    amends: Mask
    is_private: Mask
    stands_alone: Mask


def read_table(
    connection: Connection, corpus: int, viewer: Viewer, unaided: frozenset[int]
) -> MentionTable:
    table, log = MentionTable(unaided), _Actions.read(connection, corpus)
    bounds = select(func.min(_mention.id), func.max(_mention.id)).where(mention_in_corpus(corpus))
    first, last = connection.execute(bounds).one()
    for low in range(first, last + 1, _IDS_AT_ONCE) if first else ():
        _add_range(connection, corpus, viewer, log, table, (low, min(last, low + _IDS_AT_ONCE - 1)))
    return table


def has_more_changes(connection: Connection, corpus: int, since: int, count: int) -> bool:
    """Say whether the actions after `since` made or undid more than that many decisions."""
    later = select(func.coalesce(actions.c.undoes_id, actions.c.id)).where(
        actions.c.id > since, actions.c.corpus_id + 0 == corpus
    )
    changed = select(_decision.id).where(_decision.action_id.in_(later))
    return connection.scalar(changed.offset(count).limit(1)) is not None


def _add_range(
    connection: Connection,
    corpus: int,
    viewer: Viewer,
    log: _Actions,
    table: MentionTable,
    ids: tuple[int, int],
) -> None:
    # Adding 0, here and for the decisions, has SQLite read the rows in their order.
    is_ours = (_mention.document_id + 0).in_(select(documents.c.id).where(in_corpus(corpus)))
    columns = read_columns(connection, _MENTIONS, _mention.id.between(*ids), is_ours)
    if not columns["id"]:
        return
    rows = np.zeros(len(unsorted := numbers_in(columns["id"])), ROW)
    rows["id"], rows["document"] = unsorted, numbers_in(columns["document"])
    rows["start"], rows["end"] = numbers_in(columns["span"]).reshape(-1, 2).T
    rows["link"] = table.links.of(texts_in(columns["link"]))
    rows["infons"] = table.infons.of(texts_in(columns["infons"]))
    order = np.argsort(unsorted, kind="stable")
    rows, kinds = rows[order], Codes[str]().of(texts_in(columns["kind"]))[order]
    made = _read_decisions(connection, rows["id"], log, table)

    is_blind = np.isin(rows["document"], list(viewer.blind))
    is_alone = rows["end"] == 0
    is_alone[made.rows[made.stands_alone | (made.is_private & is_blind[made.rows])]] = True
    is_amended = np.zeros(len(rows), bool)
    is_amended[made.rows[made.amends]] = True
    kinds = kinds * 3 + is_blind + np.isin(rows["document"], list(table.unaided))
    groups = _groups(
        _paired(kinds, np.where(is_amended, rows["link"] + 1, 0)),
        made.rows,
        _paired(made.kinds, np.where(is_amended[made.rows], made.links + 1, 0)),
    )
    _, heads, groups = np.unique(np.where(is_alone, -1, groups), True, True)
    asked = np.union1d(rows["id"][heads], rows["id"][is_alone]).tolist()
    derived = by_ids(connection, corpus, asked, viewer)

    oldest = np.searchsorted(made.rows, np.arange(len(rows)))
    facets, links, deciding = (np.full(len(heads), -1) for _ in range(3))
    for group, head in enumerate(heads.tolist()):
        mention = derived[int(rows["id"][head])]
        facets[group] = table.facets_code(mention)
        label = mention.as_shown(aided=mention.document not in table.unaided).label
        if label.link is None or is_amended[head] or is_alone[head]:
            links[group] = table.link_code(mention)
        elif mention.decided:
            own = made.ids[oldest[head] : np.searchsorted(made.rows, head, "right")]
            deciding[group] = np.searchsorted(own, mention.decided.id)
    rows["facets"] = facets[groups]
    rows["link"] = np.where(links[groups] < 0, rows["link"], links[groups])
    decided = np.flatnonzero(deciding[groups] >= 0)
    rows["link"][decided] = made.links[oldest[decided] + deciding[groups[decided]]]
    table.rows = np.concatenate((table.rows, rows))
    table.update(derived[mention] for mention in rows["id"][is_alone].tolist())


def _read_decisions(
    connection: Connection, ids: Numbers, log: _Actions, table: MentionTable
) -> _Decisions:
    in_range = (_decision.mention_id + 0).between(int(ids[0]), int(ids[-1]))
    columns = read_columns(connection, _DECISIONS, in_range)
    own, mention, action = (numbers_in(columns[name]) for name in ("id", "mention", "action"))
    rows = np.searchsorted(ids, mention)
    # Mentions of other corpora may lie in the range.
    order = np.lexsort((own, rows))
    order = order[(ids[rows] == mention)[order]]
    action = np.searchsorted(log.ids, action[order])
    described, shapes = Codes[str](), texts_in(columns["shown"])
    kinds = described.of(texts_in(columns["kind"]))[order]
    shown = Codes[str]().of([s if s == "-" else s.partition('", [[')[0] for s in shapes])[order]

    def where(is_meant: Callable[[list[str]], bool]) -> Mask:
        fields = (kind.split(BETWEEN_FIELDS) for kind in described.by_value)
        return np.isin(kinds, np.flatnonzero(list(map(is_meant, fields))))

    # A restored verdict overrules the decisions in bulk that were made while it was undone.
    overrules = log.is_restored[action] & where(lambda fields: not fields[3])
    return _Decisions(
        own[order],
        rows[order],
        _paired(_paired(kinds, shown), log.kinds[action]),
        table.links.of(texts_in(columns["link"]))[order],
        where(lambda fields: fields[0] == _AMENDS),
        log.is_private[action],
        where(lambda fields: fields[0] == _ALONE) | overrules,
    )


def _groups(kinds: Numbers, rows: Numbers, decision_kinds: Numbers) -> Numbers:
    """Give mentions one number if they are of one kind, and so are their decisions in turn."""
    groups = kinds.copy()
    ages = np.arange(len(rows)) - np.searchsorted(rows, rows)
    order = np.argsort(ages, kind="stable")
    unused = int(groups.max()) + 1
    for turn in np.split(order, np.cumsum(np.bincount(ages))[:-1]):
        groups[rows[turn]] = unused + _paired(groups[rows[turn]], decision_kinds[turn])
        unused += len(turn)
    return groups


def _paired(first: Numbers, second: Numbers) -> Numbers:
    """Number the distinct pairs, from 0 up."""
    return np.unique(first * (int(second.max(initial=0)) + 1) + second, return_inverse=True)[1]
