"""Offers an added mention wherever else it stands, and withdraws a rejected one's repeats.

Each offer and withdrawal is a decision in the curator's own action, so one undo takes all back.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from core.corpus.mentions import Mention
from core.curation.decisions import SIDE_EFFECTS, Decision, Verdict
from core.curation.repeats import (
    former_suggestion,
    is_free,
    pieces_of,
    short_forms,
    wording,
    wordings_against,
)
from core.curation.stored_mention import StoredMention
from core.curation.viewer import EVERYONE, Viewer
from core.errors import CuralinkError
from core.text.abbreviations import Abbreviations
from core.text.plurals import counted
from core.text.words import repeat_key
from db.corpora import detections, mentions
from db.curation import actions, assignments, decision_rows, side_effects
from db.curation.actions import Action, ActionKind, Actor
from db.database import Connection
from workflows.curation.document_status import finished_among
from workflows.curation.duplicate_mentions import check_no_duplicates, place_of
from workflows.curation.repeat_search import MOST_DOCUMENTS, Places, RepeatSearch, within_reach
from workflows.teams import policy
from workflows.teams.team_undo import check_in_order


def offer_repeats(
    connection: Connection,
    action: int,
    mention: int,
    viewer: Viewer,
    search: RepeatSearch,
    *,
    only_here: bool = False,
) -> None:
    """Let a mention that the action added or changed replace its pieces, and offer it elsewhere."""
    added = mentions.by_ids(connection, search.corpus, [mention], viewer)[mention]
    _replace_pieces(connection, action, added, viewer, search.nested)
    if only_here or not added.is_entity:
        return
    sought = Mention(added.curated.fragments, added.curated.text, added.curated.type)
    found, is_cut_short = search.places(connection, added.document, sought)
    by_document = defaultdict(list)
    for other in mentions.all_of_documents(connection, [p.document for p in found], viewer):
        by_document[other.document].append(other)
    finished = finished_among(connection, search.corpus, by_document, viewer)
    free: list[tuple[int, Mention]] = []
    replaced: list[StoredMention] = []
    for places in found:
        if places.document in finished or _means_something_else(added, places):
            continue
        others = by_document[places.document]
        for place in places.mentions:
            pieces = [] if search.nested else pieces_of(place, others)
            near = [m for m in others if _is_near(m, place) and m not in pieces]
            if is_free(place, near, nested=search.nested):
                free.append((places.document, place))
                replaced += pieces
    formers = [former_suggestion(place, by_document[document]) for document, place in free]
    new = [place for place, former in zip(free, formers, strict=True) if former is None]
    # With the added mention's key they are its repeats, and so are shown with its link.
    offered = detections.add_offered(connection, added.key, new)
    _store(connection, action, Verdict.OFFER, [*offered, *(m.id for m in formers if m)])
    _store(connection, action, Verdict.WITHDRAW, (piece.id for piece in replaced))
    if free:
        sentence = f"Offered in {counted(len(free), 'more place')}"
        sentence += _where(added.document, {document for document, _ in free})
        if is_cut_short:
            sentence += f"; only the next {MOST_DOCUMENTS} documents with these words were searched"
        actions.extend_summary(connection, action, sentence)


def withdraw_repeats(
    connection: Connection,
    corpus: int,
    action: int,
    rejected: Sequence[StoredMention],
    viewer: Viewer,
) -> None:
    """Withdraw the suggestions that have the words of the mentions that the action rejected."""
    source = rejected[0].document
    if source in viewer.blind:
        suggested = mentions.of_documents(connection, [source], viewer)
    else:
        suggested = mentions.suggestions_with_key(connection, corpus, rejected[0].key)
        blind = assignments.blind_documents(connection, corpus)
        suggested = [repeat for repeat in suggested if repeat.document not in blind]
    sources = {mention.document for mention in rejected}
    reachable = within_reach(connection, corpus, sources, {m.document for m in suggested})
    wordings = {wording(mention.curated, mention.key) for mention in rejected}
    repeats = [
        repeat
        for repeat in suggested
        if repeat.is_suggestion and repeat.document in reachable
        if wordings & wordings_against(repeat.curated, repeat.key)
    ]
    _store(connection, action, Verdict.WITHDRAW, (repeat.id for repeat in repeats))
    if repeats:
        sentence = f"Withdrew {counted(len(repeats), 'undecided repeat')}"
        where = _where(source, {repeat.document for repeat in repeats})
        actions.extend_summary(connection, action, sentence + where)


def restore_repeats(
    connection: Connection, action: int, revived: Sequence[StoredMention], viewer: Viewer
) -> list[StoredMention]:
    """Bring back the repeats that went with the rejections which this action overrules.

    Return the mentions to check for duplicates, as they were.
    """
    rejections = {
        rejection.action
        for mention in revived
        if (rejection := mention.decided) and not rejection.bulk
        if rejection.id not in mention.limited
    }
    rows = side_effects.of_actions(connection, rejections) if rejections else []
    effects = [row for row in rows if row.verdict == Verdict.WITHDRAW and row.bulk]
    if not effects:
        return []
    before = [m for earlier in rejections for m in mentions.of_action(connection, earlier, viewer)]
    sources = [row for row in rows if row.verdict == Verdict.NOT_ENTITY and not row.bulk]
    _limit(connection, action, [*sources, *effects])
    return before


def keep_to_one_place(
    connection: Connection, actor: Actor, corpus: int, earlier: Action | None
) -> int:
    """Take back what an adding or a rejection did to its repeats, in an action of its own."""
    rows = side_effects.of_actions(connection, [earlier.id]) if earlier else []
    sources = [row for row in rows if row.verdict not in SIDE_EFFECTS and not row.bulk]
    if earlier is None or earlier.corpus != corpus or earlier.undone or not sources:
        raise CuralinkError("There is no added or rejected mention to keep to one place.")
    policy.check_may_undo(actor.person, earlier)
    policy.check_may_undo_in_blind_documents(connection, actor.person, earlier)
    viewer = (
        assignments.viewer(connection, corpus, earlier.curator) if earlier.private else EVERYONE
    )
    check_in_order(connection, earlier, viewer)
    if earlier.private and earlier.curator != actor.curator:
        raise CuralinkError(f"Only {earlier.curator} can change their blind answer.")
    source = mentions.by_ids(connection, corpus, [sources[0].mention], viewer)[sources[0].mention]
    if sources[0].id in source.limited:
        raise CuralinkError(f"“{source.curated.text}” is kept to one place already.")
    effects = [row for row in rows if row.verdict in SIDE_EFFECTS and row.bulk]
    before = mentions.of_action(connection, earlier.id, viewer)
    done = "rejection" if sources[0].verdict == Verdict.NOT_ENTITY else "adding"
    summary = f"Kept the {done} of “{source.curated.text}” to that one place"
    action = actions.record(
        connection, actor, corpus, ActionKind.LIMIT, summary, earlier.document, earlier.private
    )
    _limit(connection, action, [*sources, *effects])
    check_no_duplicates(connection, before, viewer)
    return action


def take_back_side_effects(
    connection: Connection, action: int, earlier: Collection[int], viewer: Viewer
) -> list[StoredMention]:
    """Cancel the earlier actions' offers and withdrawals.

    Return the mentions to check for duplicates, as they were.
    """
    rows = [r for r in side_effects.of_actions(connection, earlier) if r.verdict in SIDE_EFFECTS]
    if not rows:
        return []
    before = [m for edit in earlier for m in mentions.of_action(connection, edit, viewer)]
    _limit(connection, action, rows)
    return before


def _replace_pieces(
    connection: Connection, action: int, added: StoredMention, viewer: Viewer, nested: bool
) -> None:
    others = mentions.of_documents(connection, [added.document], viewer)
    pieces = [] if nested else pieces_of(added.curated, others)
    # A piece that it once replaced comes back when it shrinks, perhaps to those very words.
    twins = [m for m in others if m.is_suggestion and place_of(m) == place_of(added)]
    _store(connection, action, Verdict.WITHDRAW, (m.id for m in pieces + twins), bulk=False)
    if pieces:
        texts = ", ".join(f"“{piece.curated.text}”" for piece in pieces)
        actions.extend_summary(connection, action, f"It replaces {texts}")


def _means_something_else(added: StoredMention, places: Places) -> bool:
    """Say whether both documents define the short form, and differently."""
    text = added.curated.text
    if not short_forms(text) or added.key == repeat_key(text):
        return False
    written_out = Abbreviations(places.text, ()).expand(text)
    return written_out != text and repeat_key(written_out) != added.key


def _is_near(mention: StoredMention, place: Mention) -> bool:
    shapes = mention.imported, mention.curated
    return any(shape.start < place.end and place.start < shape.end for shape in shapes)


def _where(source: int, documents: set[int]) -> str:
    if documents == {source}:
        return " in the same document"
    return f" in {counted(len(documents), 'document' if source in documents else 'other document')}"


def _store(
    connection: Connection, action: int, verdict: Verdict, ids: Iterable[int], *, bulk: bool = True
) -> None:
    decision = Decision(verdict, bulk=bulk)
    decision_rows.add_decisions(connection, action, [(mention, decision, None) for mention in ids])


def _limit(connection: Connection, action: int, rows: Iterable[side_effects.DecisionRow]) -> None:
    decision = Decision(Verdict.LIMIT)
    decision_rows.add_decisions(
        connection, action, [(row.mention, decision, row.id) for row in rows]
    )
