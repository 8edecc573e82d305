"""Saves what curators decide about mentions and documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from core.decisions import Decision, Verdict
from core.errors import CuralinkError
from core.identifiers import Link, distinct, same_link
from core.mentions import Label, Mention, Part, Role
from core.offsets import DocumentText, Span
from core.text.plurals import counted
from db import actions, assignments, documents, mentions
from db.actions import ActionKind, Origin
from db.database import Connection
from db.documents import DocumentEntry
from db.mentions import StoredMention, Viewer
from workflows.conflicts import Basis, check_basis

LONGEST_NOTE = 2000
_SUMMARIES = {
    Verdict.ACCEPT: "Accepted {link} for {words}",
    Verdict.KEEP: "Kept the imported link of {words}",
    Verdict.CHOOSE: "Chose {link} for {words}",
    Verdict.NO_CONCEPT: "Gave no concept to {words}",
    Verdict.SPLIT: "Split {words} into {link}",
    Verdict.ONE_ENTITY: "Marked {words} as one entity, {link}",
    Verdict.NOT_COMPOSITE: "Marked {words} as not a composite",
    Verdict.ROLE_ONLY: "Marked {words} as a composite",
    Verdict.NOT_ENTITY: "Marked {words} as not an entity",
    Verdict.UNSURE: "Was unsure of {words}{note}",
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
    note: str = ""
    also: Sequence[int] = ()
    """Repeats that were on the screen, and get the same verdict."""
    everywhere: bool = False
    """So do the repeats in other documents that nobody has reviewed, in bulk."""
    basis: Basis | None = None


def viewer_for(connection: Connection, corpus: int, curator: str) -> Viewer:
    return Viewer(curator, assignments.blind_documents(connection, corpus, curator))


def find_entry(connection: Connection, corpus: int, name: str) -> DocumentEntry:
    entry = documents.find(connection, corpus, name)
    if entry is None:
        raise CuralinkError(f"Document {name} is gone; its corpus was probably deleted.")
    return entry


def existing(found: Mapping[int, StoredMention], mention: int) -> StoredMention:
    """A decision brings back a detected mention that was withdrawn while it was on the screen."""
    if mention not in found or not (found[mention].exists or found[mention].is_withdrawn):
        raise CuralinkError("The mention is gone: its adding was undone, or its corpus deleted.")
    return found[mention]


def decide(connection: Connection, origin: Origin, corpus: int, ruling: Ruling) -> int:
    if ruling.verdict not in _SUMMARIES:
        raise ValueError(ruling.verdict)
    viewer = viewer_for(connection, corpus, origin.curator)
    found = mentions.by_ids(connection, corpus, {ruling.mention, *ruling.also}, viewer)
    mention = existing(found, ruling.mention)
    private = mention.document in viewer.blind
    parts = _parts(connection, mention, ruling)
    own = decision_on(mention, ruling, parts)
    shown = [
        each
        for each in found.values()
        if (each.exists or each.is_withdrawn)
        and each is not mention
        and (each.document in viewer.blind) == private
    ]
    made = [(mention, own), *((each, _repeated(each, mention, ruling, own)) for each in shown)]
    check_basis(ruling.basis, made)
    if ruling.everywhere and not private and ruling.verdict is not Verdict.UNSURE:
        made += [
            (each, replace(_repeated(each, mention, ruling, own), bulk=True))
            for each in _unreviewed_repeats(connection, corpus, mention)
            if each.id not in found
        ]
    summary = _SUMMARIES[ruling.verdict].format(
        words=f"“{mention.curated.text}”",
        link=" + ".join(own.label.link or ()) or "no concept",
        note=f": {own.note}" if own.note else "",
    )
    if len(made) > 1:
        places = counted(len({each.document for each, _ in made}), "document")
        summary += f" ({len(made):,} mentions in {places})"
    action = actions.record(
        connection,
        origin,
        corpus,
        ActionKind.DECIDE,
        summary,
        private=private,
        document_id=mention.document,
    )
    rows = [
        (each.id, decision, each.decided.id if each.decided else None) for each, decision in made
    ]
    actions.add_decisions(connection, action, rows, ruling.shown_model, ruling.shown_vocabularies)
    return action


def mark_done(connection: Connection, origin: Origin, corpus: int, document_name: str) -> int:
    entry = find_entry(connection, corpus, document_name)
    return actions.record(
        connection,
        origin,
        corpus,
        ActionKind.DONE,
        f"Marked document {entry.name} done",
        private=entry.id in viewer_for(connection, corpus, origin.curator).blind,
        document_id=entry.id,
    )


def decision_on(mention: StoredMention, ruling: Ruling, parts: tuple[Part, ...] = ()) -> Decision:
    verdict, link, current = ruling.verdict, ruling.link, mention.label
    if verdict is Verdict.UNSURE:
        if len(ruling.note) > LONGEST_NOTE:
            raise CuralinkError(f"A note has {LONGEST_NOTE:,} characters at most.")
        return Decision(verdict, note=" ".join(ruling.note.split()) or None)
    if verdict is Verdict.NOT_ENTITY:
        return Decision(verdict)
    if verdict is Verdict.KEEP:
        imported = mention.imported.label
        if imported.link is None:
            raise CuralinkError(f"“{mention.curated.text}” has no imported link to keep.")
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
        return Decision(verdict, Label(link), settled=True)
    # Agreeing on the concepts is no reason to give up parts that a person made.
    adds_to_it = current.is_unlabeled_composite or (parts and not current.parts)
    if same_link(link, current.link) and not adds_to_it:
        return Decision(verdict, current, mention.settled)
    if len(link) > 1:
        return Decision(verdict, Label(link, Role.COMPOSITE, parts))
    return Decision(
        verdict, Label(link, Role.INDIVIDUAL if current.role is Role.INDIVIDUAL else None)
    )


def _repeated(
    repeat: StoredMention, first: StoredMention, ruling: Ruling, own: Decision
) -> Decision:
    """The first mention's decision for a repeat, which may be spelled otherwise, or abbreviated."""
    link = own.label.link or ()
    parts = _moved_parts(own.label.parts, first.curated, repeat.curated)
    verdict = ruling.verdict
    keeps_another = verdict is Verdict.KEEP and not same_link(repeat.imported.label.link, link)
    if keeps_another or (verdict is Verdict.SPLIT and not parts):
        verdict = Verdict.CHOOSE
    return decision_on(repeat, replace(ruling, verdict=verdict, link=link), parts)


def _moved_parts(parts: tuple[Part, ...], source: Mention, target: Mention) -> tuple[Part, ...]:
    same_words = source.text.lower() == target.text.lower() and len(source.text) == len(target.text)
    if not (same_words and source.can_be_split and target.can_be_split):
        return ()
    shift = target.start - source.start
    return tuple(
        Part(
            tuple((start + shift, end + shift) for start, end in part.fragments),
            " ".join(target.text[a - source.start : b - source.start] for a, b in part.fragments),
            part.link,
        )
        for part in parts
    )


def _unreviewed_repeats(
    connection: Connection, corpus: int, mention: StoredMention
) -> list[StoredMention]:
    blind = assignments.blind_documents(connection, corpus)
    return [
        each
        for each in mentions.with_keys(connection, corpus, [mention.key])
        if each.curated.type == mention.curated.type
        and each.document != mention.document
        and each.document not in blind
        and not each.unsure
        and (each.decided is None or each.decided.bulk)
    ]


def _parts(connection: Connection, mention: StoredMention, ruling: Ruling) -> tuple[Part, ...]:
    if not ruling.parts:
        return ()
    text = DocumentText.of(documents.load(connection, [mention.document])[0].content)
    whole = mention.curated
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
