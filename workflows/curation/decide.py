"""Saves what curators decide about mentions and documents."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from core.corpus.mentions import Label, Mention, Part, Role
from core.corpus.offsets import DocumentText, Span
from core.curation.decisions import Decision, Effect, Verdict, parts_link
from core.curation.stored_mention import StoredMention
from core.curation.viewer import Viewer
from core.errors import CuralinkError
from core.text.plurals import counted
from core.vocabulary.corpus_ids import CorpusIds
from core.vocabulary.identifiers import Link, same_link
from db.corpora import documents, mentions
from db.corpora.documents import DocumentEntry
from db.curation import actions, assignments, conventions, decision_rows
from db.curation.actions import ActionKind, Actor
from db.curation.conventions import ConventionKind
from db.database import Connection
from workflows.curation.conflicts import (
    MentionDecisions,
    SeenVersion,
    UnseenChangeError,
    check_conflicts,
)
from workflows.curation.duplicate_mentions import check_no_duplicates
from workflows.curation.repeats import restore_repeats, withdraw_repeats
from workflows.synonymy.local_concepts import check_concepts_exist
from workflows.teams import policy

LONGEST_NOTE = 2000
_SUMMARIES = {
    Verdict.ACCEPT: "Accepted {link} for {words}",
    Verdict.KEEP: "Kept the imported link of {words}",
    Verdict.CHOOSE: "Chose {link} for {words}",
    Verdict.NO_CONCEPT: "Gave no concept to {words}",
    Verdict.SPLIT: "Split {words} into {link}",
    Verdict.ONE_ENTITY: "Marked {words} as one entity, {link}",
    Verdict.NOT_COMPOSITE: "Marked {words} as not a composite",
    Verdict.NOT_ENTITY: "Marked {words} as not an entity",
    Verdict.UNSURE: "Was unsure of {words}{note}",
}


@dataclass(frozen=True, slots=True)
class DecisionRequest:
    """A verdict on one mention, with what the curator saw on the screen."""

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
    version: SeenVersion | None = None
    left_out: Sequence[int] = ()
    """Repeats that were on the screen, and that the curator kept the verdict from."""
    shown_as: tuple[str, str] | None = None
    """The mention's type and text on the screen."""


def find_entry(connection: Connection, corpus: int, name: str) -> DocumentEntry:
    entry = documents.find(connection, corpus, name)
    if entry is None:
        raise CuralinkError(f"Document {name} is gone; its corpus was probably deleted.")
    return entry


def require_mention(by_id: Mapping[int, StoredMention], mention: int) -> StoredMention:
    """Return the mention, or refuse. A withdrawn detection passes: a decision brings it back."""
    if mention not in by_id or not (by_id[mention].exists or by_id[mention].is_withdrawn):
        raise CuralinkError(
            "The mention is gone, or isn't in this corpus. Its adding may have been undone, or its "
            "corpus deleted."
        )
    return by_id[mention]


def check_shown_as(mention: StoredMention, shown: tuple[str, str] | None) -> None:
    """Refuse if the mention no longer has the type and the text that were on the screen."""
    if shown not in (None, (mention.curated.type, mention.curated.text)):
        raise CuralinkError(
            f"The mention has become the {mention.curated.type} “{mention.curated.text}” "
            "meanwhile; look at it again."
        )


def check_may_work_on(
    connection: Connection, actor: Actor, corpus: int, viewer: Viewer, changed: Collection[int]
) -> bool:
    """Refuse a change to those documents unless it is allowed, and say whether it is private."""
    private = len(changed) == 1 and viewer.blind.issuperset(changed)
    policy.check_may_change(connection, actor.person, corpus, () if private else changed)
    return private


def decide(
    connection: Connection, actor: Actor, corpus: int, request: DecisionRequest, ids: CorpusIds
) -> int:
    viewer = assignments.viewer(connection, corpus, actor.curator)
    listed = {request.mention, *request.also}
    by_id = mentions.by_ids(connection, corpus, listed.union(request.left_out), viewer)
    mention = require_mention(by_id, request.mention)
    shown = [mention] + [
        repeat
        for repeat in by_id.values()
        if repeat.id in listed and repeat is not mention and (repeat.exists or repeat.is_withdrawn)
    ]
    private = check_may_work_on(connection, actor, corpus, viewer, {m.document for m in shown})
    aided = not private or assignments.is_aided(connection, corpus, actor.curator, mention.document)
    if request.verdict is Verdict.KEEP and not aided:
        raise CuralinkError("This document's imported links are hidden from you.")
    labeller = _Labeller(request, mention, _checked_parts(connection, mention, request), ids, aided)
    decisions = [(target, decision) for target in shown if (decision := labeller.decision(target))]
    if not decisions:
        raise CuralinkError(f"“{mention.curated.text}” has no imported link to keep.")
    check_conflicts(request.version, decisions)
    _check_merges(connection, corpus, request.version, decisions[0][1].label)
    check_shown_as(mention, request.shown_as)
    check_concepts_exist(connection, (decision for _, decision in decisions))
    if request.everywhere and not private and request.verdict is not Verdict.UNSURE:
        decisions += [
            (repeat, replace(decision, bulk=True))
            for repeat in _unreviewed_repeats(connection, corpus, mention)
            if repeat.id not in by_id and (decision := labeller.decision(repeat))
        ]
    withheld = [
        (repeat, Decision(Verdict.WITHHOLD))
        for repeat in by_id.values()
        if repeat.id not in listed and repeat.exists and repeat.document not in viewer.blind
    ]
    summary, document = _summary(request.verdict, decisions), decisions[0][0].document
    action = actions.record(
        connection, actor, corpus, ActionKind.DECIDE, summary, document, private
    )
    rows = [(target.id, new, target.replaced_by(new)) for target, new in decisions + withheld]
    decision_rows.add_decisions(
        connection, action, rows, request.shown_model, request.shown_vocabularies
    )
    # Whoever leaves some repeats out of a rejection holds that the words can be a mention.
    if request.verdict is Verdict.NOT_ENTITY and not request.left_out:
        rejected = [target for target, decision in decisions if not decision.bulk]
        withdraw_repeats(connection, corpus, action, rejected, viewer)
    revived = [target for target, _ in decisions if not target.is_entity]
    if request.verdict is not Verdict.NOT_ENTITY:
        revived += restore_repeats(connection, action, revived, viewer)
    check_no_duplicates(connection, revived, viewer)
    return action


def _check_merges(
    connection: Connection, corpus: int, version: SeenVersion | None, label: Label
) -> None:
    """Refuse a concept that was merged away after it was put on the screen."""
    if version is None or not label.ids:
        return
    for merge in conventions.standing(connection, corpus, ConventionKind.MERGED_CONCEPT):
        if merge.subject in label.ids and not version.covers(merge.action, merge.client):
            summary = f"Merged {merge.subject} into {merge.content}"
            raise UnseenChangeError(merge.curator, merge.action, summary)


def mark_done(connection: Connection, actor: Actor, corpus: int, document_name: str) -> int:
    entry = find_entry(connection, corpus, document_name)
    viewer = assignments.viewer(connection, corpus, actor.curator)
    private = check_may_work_on(connection, actor, corpus, viewer, {entry.id})
    summary = f"Marked document {entry.name} done"
    return actions.record(connection, actor, corpus, ActionKind.DONE, summary, entry.id, private)


def reopen(connection: Connection, actor: Actor, corpus: int, document_name: str) -> int:
    """Take a document's mark as done away, in an action that can itself be undone."""
    entry = find_entry(connection, corpus, document_name)
    viewer = assignments.viewer(connection, corpus, actor.curator)
    private = check_may_work_on(connection, actor, corpus, viewer, {entry.id})
    marks = actions.done_marks(connection, corpus)
    mark = actions.by_id(connection, marks.get((entry.id, actor.curator if private else None), 0))
    if mark is None:
        raise CuralinkError(f"Document {entry.name} isn't marked done.")
    policy.check_may_undo(actor.person, mark)
    summary = f"Reopened document {entry.name}"
    return actions.record(connection, actor, corpus, ActionKind.REOPEN, summary, entry.id, private)


def decision_on(
    mention: StoredMention, request: DecisionRequest, parts: tuple[Part, ...] = ()
) -> Decision:
    """Build the decision that gives the mention the request's verdict and link, and the parts."""
    return replace(_build_decision(mention, request, parts), shown=mention.shape)


def _build_decision(
    mention: StoredMention, request: DecisionRequest, parts: tuple[Part, ...]
) -> Decision:
    verdict, link, current = request.verdict, request.link, mention.label
    if verdict is Verdict.UNSURE:
        if len(request.note) > LONGEST_NOTE:
            raise CuralinkError(f"A note has {LONGEST_NOTE:,} characters at most.")
        return Decision(verdict, note=" ".join(request.note.split()) or None)
    if verdict is Verdict.NOT_ENTITY:
        return Decision(verdict)
    if verdict is Verdict.KEEP:
        effect = Effect.SET if mention.imported.label.parts else Effect.LINK
        return Decision(verdict, mention.keepable, effect=effect)
    if verdict is Verdict.NO_CONCEPT:
        link = ()
    elif verdict is Verdict.SPLIT:
        if len(parts) < 2:
            raise CuralinkError("A split needs at least two parts.")
        of_parts = parts_link(parts)
        in_order = current.link if same_link(of_parts, current.link) else of_parts
        return Decision(verdict, Label(in_order, Role.COMPOSITE, parts), settled=True)
    elif verdict is Verdict.ONE_ENTITY:
        if len(link) < 2:
            raise CuralinkError("One entity with several ids needs at least two concepts.")
        return Decision(verdict, Label(link, Role.COMPOSITE), settled=True)
    elif verdict is Verdict.NOT_COMPOSITE:
        if len(link) > 1:
            raise CuralinkError("A mention that isn't a composite has one concept at most.")
        return Decision(verdict, Label(link), settled=True)
    if len(link) < 2:
        role = Role.INDIVIDUAL if current.role is Role.INDIVIDUAL else None
        return Decision(verdict, Label(link, role), effect=Effect.LINK)
    # Agreeing on the concepts is no reason to give up parts that a person made.
    if parts and not (current.parts and same_link(link, current.link)):
        return Decision(verdict, Label(link, Role.COMPOSITE, parts))
    return Decision(verdict, Label(link, Role.COMPOSITE), effect=Effect.LINK)


@dataclass(frozen=True, slots=True)
class _Labeller:
    """Applies one request to its mention and to repeats, which may be spelled otherwise."""

    request: DecisionRequest
    first: StoredMention
    parts: tuple[Part, ...]
    ids: CorpusIds
    aided: bool
    """Whether the curator sees imported links."""

    def decision(self, target: StoredMention) -> Decision | None:
        """Build the decision for a target, or None if it has no imported link to keep."""
        verdict, link, parts = self.request.verdict, self.request.link, self.parts
        if verdict is Verdict.KEEP and target.imported.label.link is None:
            return None
        if verdict is Verdict.SPLIT:
            link = parts_link(parts)
        if target is not self.first:
            parts = _moved_parts(parts, self.first.curated, target.curated)
            verdict = Verdict.CHOOSE if verdict is Verdict.SPLIT and not parts else verdict
        known = (target.curated, target.imported) if self.aided else ()
        request = replace(self.request, verdict=verdict, link=self.ids.link(link, *known))
        return decision_on(target, request, self.ids.parts(parts, *known))


def _summary(verdict: Verdict, decisions: MentionDecisions) -> str:
    mention, decision = decisions[0]
    summary = _SUMMARIES[verdict].format(
        words=f"“{mention.curated.text}”",
        link=" + ".join(decision.label.link or ()) or "no concept",
        note=f": {decision.note}" if decision.note else "",
    )
    if len(decisions) > 1:
        places = counted(len({target.document for target, _ in decisions}), "document")
        summary += f" ({len(decisions):,} mentions in {places})"
    return summary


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
        repeat
        for repeat in mentions.with_keys(connection, corpus, [mention.key])
        if repeat.curated.type == mention.curated.type
        and repeat.document != mention.document
        and repeat.document not in blind
        and repeat.takes_bulk
    ]


def _checked_parts(
    connection: Connection, mention: StoredMention, request: DecisionRequest
) -> tuple[Part, ...]:
    if not request.parts:
        return ()
    text = DocumentText.of(documents.load(connection, [mention.document])[0].content)
    whole = mention.curated
    parts = []
    for fragments, link in request.parts:
        edges = [edge for span in fragments for edge in span]
        bounded = [whole.start, *edges, whole.end]
        if not edges or bounded != sorted(bounded) or any(start == end for start, end in fragments):
            raise CuralinkError(f"Each part needs some of the words of “{whole.text}”.")
        parts.append(Part(fragments, text.words(fragments), link))
    return tuple(parts)
