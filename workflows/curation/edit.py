"""Adds mentions, and changes their words or their type."""

from collections.abc import Sequence

from core.corpus.mentions import AnnotatedText, Mention
from core.corpus.offsets import DocumentText, Span
from core.curation.boundaries import checked_fragments
from core.curation.decisions import Decision, Verdict, Words
from core.curation.repeats import former_suggestion
from core.curation.stored_mention import StoredMention
from core.errors import CuralinkError
from core.text.abbreviations import mention_keys
from core.vocabulary.concepts import entity_type
from db.corpora import documents, mentions
from db.curation import actions, assignments, decision_rows, type_names
from db.curation.actions import ActionKind, Actor
from db.database import Connection
from workflows.curation.conflicts import SeenVersion, check_conflicts
from workflows.curation.decide import check_may_work_on, find_entry, require_mention
from workflows.curation.duplicate_mentions import check_no_duplicates
from workflows.curation.repeat_search import RepeatSearch
from workflows.curation.repeats import offer_repeats, take_back_side_effects
from workflows.workspace.workspace import checked_name


def add_mention(
    connection: Connection,
    actor: Actor,
    corpus: int,
    document_name: str,
    type_: str,
    fragments: Sequence[Span],
    search: RepeatSearch,
) -> int:
    """Add a mention, and offer it wherever else its words stand."""
    document = find_entry(connection, corpus, document_name).id
    viewer = assignments.viewer(connection, corpus, actor.curator)
    private = check_may_work_on(connection, actor, corpus, viewer, {document})
    stored = mentions.all_of_documents(connection, [document], viewer)
    others = [other for other in stored if other.is_entity]
    type_ = type_names.of_corpus(connection, corpus).current(_checked_type(type_))
    words = _read_words(connection, document, others, type_, fragments)
    _check_is_free(others, type_, words)
    summary = f"Added “{words.text}” as {type_}"
    action = actions.record(connection, actor, corpus, ActionKind.EDIT, summary, document, private)
    former = former_suggestion(Mention(words.fragments, words.text, type_), stored)
    mention = former.id if former else mentions.add(connection, action, document, type_, words)
    decision = Decision(Verdict.ADD, new_type=type_, new_words=words)
    decision_rows.add_decisions(connection, action, [(mention, decision, None)])
    offer_repeats(connection, action, mention, viewer, search)
    return action


def reshape(
    connection: Connection,
    actor: Actor,
    corpus: int,
    mention_id: int,
    type_: str | None,
    fragments: Sequence[Span] | None,
    version: SeenVersion | None,
    search: RepeatSearch,
) -> int:
    """Give a mention another type, other words, or both. None leaves that as it is.

    An added mention is then offered as it is now, in place of what it was.
    """
    viewer = assignments.viewer(connection, corpus, actor.curator)
    mention = require_mention(mentions.by_ids(connection, corpus, [mention_id], viewer), mention_id)
    document, old = mention.document, mention.curated
    private = check_may_work_on(connection, actor, corpus, viewer, {document})
    in_document = mentions.of_documents(connection, [document], viewer)
    others = [other for other in in_document if other.id != mention.id]
    type_ = old.type if type_ is None else _checked_type(type_)
    type_ = type_names.of_corpus(connection, corpus).current(type_)
    words = Words(old.fragments, old.text, mention.key)
    if fragments is not None:
        words = _read_words(connection, document, others, type_, fragments)
    has_moved = (words.fragments, words.text) != (old.fragments, old.text)
    if type_ == old.type and not has_moved:
        raise CuralinkError(f"“{old.text}” has those words and that type already.")
    decision = Decision(
        Verdict.RESHAPE,
        new_type=None if type_ == old.type else type_,
        new_words=words if has_moved else None,
        shown=mention.shape,
    )
    check_conflicts(version, [(mention, decision)])
    _check_is_free(others, type_, words)
    summary = f"Changed “{old.text}” to “{words.text}”" + f" ({type_})" * (type_ != old.type)
    if not has_moved:
        summary = f"Changed “{old.text}” from {old.type} to {type_}"
    action = actions.record(connection, actor, corpus, ActionKind.EDIT, summary, document, private)
    rows = [(mention.id, decision, mention.replaced_by(decision))]
    decision_rows.add_decisions(connection, action, rows)
    if mention.is_added:
        earlier = {edit.action for edit in mention.edits}
        affected = take_back_side_effects(connection, action, earlier, viewer)
        is_limited = any(edit.id in mention.limited for edit in mention.edits)
        offer_repeats(connection, action, mention.id, viewer, search, only_here=is_limited)
        check_no_duplicates(connection, affected, viewer)
    return action


def search_for_added(
    connection: Connection,
    search: RepeatSearch,
    document_name: str,
    type_: str,
    fragments: Sequence[Span],
) -> None:
    """Do the slow part of `add_mention` ahead, outside the transaction that holds up others."""
    document = find_entry(connection, search.corpus, document_name).id
    search.places(connection, document, _place(connection, document, type_, fragments))


def search_for_reshaped(
    connection: Connection,
    search: RepeatSearch,
    mention_id: int,
    type_: str | None,
    fragments: Sequence[Span] | None,
) -> None:
    """Do the slow part of `reshape` ahead."""
    mention = mentions.by_ids(connection, search.corpus, [mention_id]).get(mention_id)
    if mention and mention.is_added:
        document, old = mention.document, mention.curated
        new = _place(connection, document, type_ or old.type, fragments or old.fragments)
        search.places(connection, document, new)


def _place(connection: Connection, document: int, type_: str, spans: Sequence[Span]) -> Mention:
    text = DocumentText.of(documents.load(connection, [document])[0].content)
    fragments = checked_fragments(text, spans)
    return Mention(fragments, text.words(fragments), _checked_type(type_))


def _checked_type(type_: str) -> str:
    return entity_type(checked_name(type_, "type"))


def _check_is_free(others: Sequence[StoredMention], type_: str, words: Words) -> None:
    if (words.fragments, type_) in ((m.curated.fragments, m.curated.type) for m in others):
        raise CuralinkError(f"“{words.text}” is a {type_} mention already.")


def _read_words(
    connection: Connection,
    document: int,
    others: Sequence[StoredMention],
    type_: str,
    spans: Sequence[Span],
) -> Words:
    text = DocumentText.of(documents.load(connection, [document])[0].content)
    fragments = checked_fragments(text, spans)
    new = Mention(fragments, text.words(fragments), type_)
    keys = mention_keys(AnnotatedText("", text, (new, *(other.curated for other in others))))
    return Words(fragments, new.text, keys[0])
