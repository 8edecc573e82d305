"""Adds mentions, and changes their words or their type."""

from collections.abc import Sequence

from core.concepts import entity_type
from core.decisions import Decision, Shape, Verdict
from core.errors import CuralinkError
from core.mentions import AnnotatedText, Mention
from core.offsets import DocumentText, Span
from core.text.abbreviations import mention_keys
from db import actions, documents, mentions
from db.actions import ActionKind, Origin
from db.database import Connection
from db.mentions import StoredMention
from workflows.conflicts import Basis, check_basis
from workflows.decide import existing, find_entry, viewer_for
from workflows.workspace import checked_name

_LONGEST_MENTION = 1000


def add_mention(
    connection: Connection,
    origin: Origin,
    corpus: int,
    document_name: str,
    kind: str,
    fragments: Sequence[Span],
) -> int:
    document = find_entry(connection, corpus, document_name).id
    viewer = viewer_for(connection, corpus, origin.curator)
    others = mentions.of_documents(connection, [document], viewer)
    shape = _shape(connection, document, others, kind, fragments)
    action = actions.record(
        connection,
        origin,
        corpus,
        ActionKind.EDIT,
        f"Added “{shape.text}” as {shape.type}",
        private=document in viewer.blind,
        document_id=document,
    )
    mention = mentions.add(connection, action, document, shape)
    actions.add_decisions(connection, action, [(mention, Decision(Verdict.ADD, shape=shape), None)])
    return action


def reshape(
    connection: Connection,
    origin: Origin,
    corpus: int,
    mention_id: int,
    kind: str,
    fragments: Sequence[Span],
    basis: Basis | None,
) -> int:
    """Its link stays. So do its parts, while they lie within its words."""
    viewer = viewer_for(connection, corpus, origin.curator)
    mention = existing(mentions.by_ids(connection, corpus, [mention_id], viewer), mention_id)
    everyone = mentions.of_documents(connection, [mention.document], viewer)
    others = [each for each in everyone if each.id != mention.id]
    old, shape = mention.curated, _shape(connection, mention.document, others, kind, fragments)
    decision = Decision(Verdict.RESHAPE, shape=shape)
    check_basis(basis, [(mention, decision)])
    change = f"“{shape.text}”" if shape.type == old.type else f"{shape.type} “{shape.text}”"
    action = actions.record(
        connection,
        origin,
        corpus,
        ActionKind.EDIT,
        f"Changed “{old.text}” to {change}",
        private=mention.document in viewer.blind,
        document_id=mention.document,
    )
    replaced = mention.edited.id if mention.edited else None
    actions.add_decisions(connection, action, [(mention.id, decision, replaced)])
    return action


def _shape(
    connection: Connection,
    document: int,
    others: Sequence[StoredMention],
    kind: str,
    wanted: Sequence[Span],
) -> Shape:
    text = DocumentText.of(documents.load(connection, [document])[0].content)
    fragments = _checked_fragments(text, wanted)
    new = Mention(fragments, text.words(fragments), entity_type(checked_name(kind, "type")))
    if any((each.curated.fragments, each.curated.type) == (fragments, new.type) for each in others):
        raise CuralinkError(f"“{new.text}” is a {new.type} mention already.")
    keys = mention_keys(AnnotatedText("", text, (new, *(each.curated for each in others))))
    return Shape(new.type, fragments, new.text, keys[0])


def _checked_fragments(text: DocumentText, wanted: Sequence[Span]) -> tuple[Span, ...]:
    """In order and without blanks at their ends. Those that only blanks part become one."""
    fragments: list[Span] = []
    passages = set()
    for start, end in sorted(wanted):
        if not (text.blocks and 0 <= start < end):
            raise CuralinkError("A mention needs some words; select them in the text.")
        first, last = (text.blocks[text.block_at(at)] for at in (start, end - 1))
        passages |= {first.passage, last.passage}
        if len(passages) > 1 or not first.start <= start < first.end or end > last.end:
            raise CuralinkError("A mention must lie within one passage; select fewer words.")
        words = text.slice(start, end)
        start, end = end - len(words.lstrip()), start + len(words.rstrip())
        if start >= end:
            continue
        if fragments and (start <= fragments[-1][1] or text.slice(fragments[-1][1], start) == " "):
            fragments[-1] = fragments[-1][0], max(end, fragments[-1][1])
        else:
            fragments.append((start, end))
    if not 0 < sum(end - start for start, end in fragments) <= _LONGEST_MENTION:
        raise CuralinkError(f"A mention needs 1 to {_LONGEST_MENTION:,} characters.")
    return tuple(fragments)
