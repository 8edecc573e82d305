"""Saves what curators decide, and undoes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from core.decisions import Decision, Verdict
from core.errors import CuralinkError
from core.identifiers import Link, distinct, same_link
from core.mentions import Label, Part, Role
from core.offsets import DocumentText, Span
from db import actions, documents, mentions
from db.actions import Action, ActionKind, Origin
from db.corpora import Corpus
from db.database import Connection
from db.mentions import StoredMention
from workflows.workspace import Workspace, checked_name

_SUMMARIES = {
    Verdict.ACCEPT: "Accepted the prediction for",
    Verdict.KEEP: "Kept the imported link of",
    Verdict.CHOOSE: "Chose a link for",
    Verdict.NO_CONCEPT: "Gave no concept to",
    Verdict.SPLIT: "Split",
    Verdict.ONE_ENTITY: "Marked as one entity",
    Verdict.NOT_COMPOSITE: "Marked as not a composite",
    Verdict.ROLE_ONLY: "Marked as a composite",
}


@dataclass(frozen=True, slots=True)
class Ruling:
    """A verdict on one mention, with what the curator had before their eyes."""

    mention: int
    verdict: Verdict
    link: Link = ()
    parts: Sequence[tuple[tuple[Span, ...], Link]] = ()
    shown_model: int | None = None
    shown_vocabularies: Mapping[str, str] = field(default_factory=dict)


def decide(connection: Connection, origin: Origin, corpus: int, ruling: Ruling) -> int:
    mention = mentions.find(connection, corpus, ruling.mention)
    if mention is None:
        raise CuralinkError("The mention is gone; its corpus was probably deleted.")
    decision = _decision(mention, ruling, _parts(connection, mention, ruling))
    summary = f"{_SUMMARIES[ruling.verdict]} “{mention.imported.text}”"
    action = actions.record(
        connection, origin, corpus, ActionKind.DECIDE, summary, document_id=mention.document
    )
    made = {mention.id: (decision, mention.decided.id if mention.decided else None)}
    actions.add_decisions(connection, action, made, ruling.shown_model, ruling.shown_vocabularies)
    return action


def mark_done(connection: Connection, origin: Origin, corpus: int, document_name: str) -> int:
    entry = documents.find(connection, corpus, document_name)
    if entry is None:
        raise CuralinkError(f"Document {document_name} is gone; its corpus was probably deleted.")
    summary = f"Marked document {entry.name} done"
    return actions.record(
        connection, origin, corpus, ActionKind.DONE, summary, document_id=entry.id
    )


def undo(connection: Connection, origin: Origin, action: Action | None) -> int:
    """Its decisions stop counting; those made before and after it still do."""
    if action is None or action.kind is ActionKind.UNDO:
        raise CuralinkError("There is nothing to undo.")
    if action.undone:
        raise CuralinkError(f"This was undone already: {action.summary}.")
    summary = f"Undid: {action.summary}"
    return actions.record(
        connection, origin, action.corpus, ActionKind.UNDO, summary, undoes_id=action.id
    )


def last_action(workspace: Workspace, corpus: Corpus, *, bulk_only: bool = False) -> Action | None:
    """The newest that can still be undone."""
    with workspace.database.read() as connection:
        return actions.last_undoable(
            connection, corpus.id, kind=ActionKind.BULK if bulk_only else None
        )


def undo_action(workspace: Workspace, curator: str, action: Action | None) -> None:
    origin = Origin(checked_name(curator, "curator"))
    with workspace.database.write() as connection:
        undo(connection, origin, action and actions.by_id(connection, action.id))


def _decision(mention: StoredMention, ruling: Ruling, parts: tuple[Part, ...]) -> Decision:
    verdict, link, current = ruling.verdict, ruling.link, mention.label
    if verdict is Verdict.KEEP:
        imported = mention.imported.label
        if imported.link is None:
            raise CuralinkError(f"“{mention.imported.text}” has no imported link to keep.")
        if imported.parts or not same_link(imported.link, current.link):
            return Decision(verdict, imported)
        return Decision(verdict, current, mention.settled)
    if verdict is Verdict.NO_CONCEPT:
        link = ()
    elif verdict is Verdict.SPLIT:
        if len(parts) < 2:
            raise CuralinkError("A split needs at least two parts.")
        of_parts = distinct(concept for part in parts for concept in part.link or ())
        return Decision(verdict, Label(of_parts, Role.COMPOSITE, parts), settled=True)
    elif verdict in (Verdict.ONE_ENTITY, Verdict.ROLE_ONLY):
        if len(link) < 2:
            raise CuralinkError("One entity with several ids needs at least two concepts.")
        return Decision(verdict, Label(link, Role.COMPOSITE), settled=verdict is Verdict.ONE_ENTITY)
    elif verdict is Verdict.NOT_COMPOSITE:
        if len(link) > 1:
            raise CuralinkError("A mention that isn't a composite has one concept at most.")
        return Decision(verdict, Label(link))
    # Agreeing on the concepts is no reason to give up parts that a person made.
    adds_to_it = current.is_unlabeled_composite or (parts and not current.parts)
    if same_link(link, current.link) and not adds_to_it:
        return Decision(verdict, current, mention.settled)
    if len(link) > 1:
        return Decision(verdict, Label(link, Role.COMPOSITE, parts))
    return Decision(
        verdict, Label(link, Role.INDIVIDUAL if current.role is Role.INDIVIDUAL else None)
    )


def _parts(connection: Connection, mention: StoredMention, ruling: Ruling) -> tuple[Part, ...]:
    if not ruling.parts:
        return ()
    text = DocumentText.of(documents.load(connection, [mention.document])[0].content)
    whole = mention.imported
    parts = []
    for fragments, link in ruling.parts:
        edges = [edge for span in fragments for edge in span]
        inside = (
            edges and edges == sorted(edges) and whole.start <= edges[0] and edges[-1] <= whole.end
        )
        if not inside or any(start == end for start, end in fragments):
            raise CuralinkError(f"Each part needs some of the words of “{whole.text}”.")
        parts.append(Part(fragments, text.words(fragments), link))
    return tuple(parts)
