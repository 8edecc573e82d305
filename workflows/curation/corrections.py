"""Previews the corrections that an import has found, and applies them as one action."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from core.corpus.mentions import Mention
from core.curation.corrections.changes import Correction, Doubt, Kind
from core.curation.corrections.places import overlap
from core.curation.teams import Person
from core.errors import CuralinkError
from core.text.plurals import counted
from core.vocabulary.concepts import Concept
from db.corpora import mentions
from db.corpora.corpora import Corpus
from db.curation import actions, assignments, corrections, decision_rows
from db.curation.actions import ActionKind, Actor
from db.curation.corrections import CorrectionSet
from db.database import Connection
from workflows.corpora.corpora import corpus_vocabularies
from workflows.curation.duplicate_mentions import place_of
from workflows.synonymy.local_concepts import check_concepts_exist
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.concepts import describe_concepts, describe_link
from workflows.vocabularies.vocabularies import fingerprints
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace

Numbered = dict[int, Correction]
"""Corrections by their number in their set, which never changes."""


@dataclass(frozen=True, slots=True)
class Preview:
    source: CorrectionSet
    changes: Numbered
    concepts: dict[str, Concept]
    outdated: int
    """Left out, since the corpus has changed there after the import."""
    blind: int
    """Left out, since their documents are being annotated blind."""

    def chosen(self, included: Collection[Doubt] = ()) -> Numbered:
        return {n: c for n, c in self.changes.items() if set(c.doubts).issubset(included)}

    @property
    def set_apart(self) -> Numbered:
        return {number: change for number, change in self.changes.items() if change.doubts}

    @property
    def warnings(self) -> list[str]:
        lines = list(self.source.notes)
        if self.outdated:
            lines.append(
                f"Left out, as changed here since the import: {counted(self.outdated, 'change')}. "
                "Import the file again to compare them anew."
            )
        if self.blind:
            lines.append(
                f"Left out, as their documents are being annotated blind: "
                f"{counted(self.blind, 'change')}."
            )
        new = {i for c in self.changes.values() for i in _ids(c.after) - _ids(c.before)}
        if unknown := sorted(new - self.concepts.keys()):
            listed = ", ".join(unknown[:3]) + ", …" * (len(unknown) > 3)
            lines.append(f"The vocabularies lack {counted(len(unknown), 'new id')} ({listed}).")
        return lines

    def describe(self, change: Correction, mention: Mention | None) -> str:
        """Describe a change's mention before or after it, in the respects that matter."""
        if mention is None:
            return "No mention"
        facts = [f"“{mention.text}”"] if Kind.RESIZED in change.kinds else []
        if {Kind.ADDED, Kind.REMOVED, Kind.RETYPED}.intersection(change.kinds):
            facts.append(mention.written_type)
        label = mention.label
        facts.append(describe_link(label.link, self.concepts))
        if {Kind.ADDED, Kind.COMPOSITE}.intersection(change.kinds):
            parts = (f"“{p.text}”: {describe_link(p.link, self.concepts)}" for p in label.parts)
            facts += filter(None, ["; ".join(parts) or label.role])
        return " · ".join(facts)


@dataclass(frozen=True, slots=True)
class Applied:
    changes: int
    left_out: int
    """Of those that were chosen: the corpus has changed there, or their documents went blind."""
    was_applied_before: bool = False


def count_kinds(changes: Iterable[Correction]) -> dict[Kind, int]:
    counts = Counter(kind for change in changes for kind in change.kinds)
    return {kind: counts[kind] for kind in Kind if counts[kind]}


def describe_kinds(changes: Iterable[Correction]) -> str:
    return ", ".join(
        counted(count, "composite") if kind is Kind.COMPOSITE else f"{count:,} {kind}"
        for kind, count in count_kinds(changes).items()
    )


def waiting_corrections(
    workspace: Workspace, person: Person, corpus: Corpus
) -> list[CorrectionSet]:
    policy.require(person, Permission.IMPORT)
    return workspace.database.query(corrections.waiting, corpus.id)


def preview_corrections(
    workspace: Workspace, person: Person, corpus: Corpus, set_id: int
) -> Preview:
    policy.require(person, Permission.IMPORT)
    changes = dict(enumerate(_load(workspace, set_id), 1))
    with workspace.database.read() as connection:
        source = _require_set(connection, corpus, set_id)
        blind = assignments.blind_documents(connection, corpus.id)
        visible = {n: change for n, change in changes.items() if change.document not in blind}
        current = _still_current(connection, corpus.id, source, visible)
    ids = {i for change in current.values() for i in _ids(change.before) | _ids(change.after)}
    concepts = describe_concepts(workspace, corpus_vocabularies(workspace, corpus), ids)
    outdated, hidden = len(visible) - len(current), len(changes) - len(visible)
    return Preview(source, current, concepts, outdated, hidden)


def apply_corrections(
    workspace: Workspace, person: Person, corpus: Corpus, set_id: int, numbers: Collection[int]
) -> Applied:
    """Apply a set's changes of these numbers. The set then counts as applied, until an undo."""
    policy.require(person, Permission.IMPORT)
    wanted = set(numbers)
    chosen = {n: change for n, change in enumerate(_load(workspace, set_id), 1) if n in wanted}
    shown = fingerprints(corpus_vocabularies(workspace, corpus))
    with workspace.database.write() as connection:
        source = _require_set(connection, corpus, set_id)
        if source.is_applied:
            return Applied(0, 0, was_applied_before=True)
        blind = assignments.blind_documents(connection, corpus.id)
        visible = {n: change for n, change in chosen.items() if change.document not in blind}
        changes = list(_still_current(connection, corpus.id, source, visible).values())
        if changes:
            policy.check_may_change(connection, person, corpus.id, {c.document for c in changes})
            check_concepts_exist(connection, (new for c in changes for new, _ in c.decisions))
            summary = (
                f"Applied {counted(len(changes), 'correction')} from {source.files}: "
                f"{describe_kinds(changes)}"
            )
            kind = ActionKind.CORRECT
            action = actions.record(connection, Actor(person), corpus.id, kind, summary)
            _store(connection, action, changes, shown)
            corrections.mark_applied(connection, set_id, action)
    return Applied(len(changes), len(chosen) - len(changes))


def discard_corrections(workspace: Workspace, person: Person, corpus: Corpus, set_id: int) -> None:
    policy.require(person, Permission.IMPORT)
    with workspace.database.write() as connection:
        if _require_set(connection, corpus, set_id).is_applied:
            raise CuralinkError("These corrections were applied; undo them in History.")
        corrections.remove(connection, set_id)


@cached(size=4)
def _load(workspace: Workspace, set_id: int) -> Sequence[Correction]:
    return workspace.database.query(corrections.load, set_id)


def _require_set(connection: Connection, corpus: Corpus, set_id: int) -> CorrectionSet:
    if source := corrections.by_id(connection, corpus.id, set_id):
        return source
    raise CuralinkError(
        f"{corpus.name} has no corrections with the id {set_id}. They may have been discarded, or "
        "replaced by a newer import of their file."
    )


def _still_current(
    connection: Connection, corpus: int, source: CorrectionSet, changes: Numbered
) -> Numbered:
    """Keep the changes whose mentions, and whose new places, are as the import found them."""
    changed = corrections.mentions_changed(connection, corpus, source.last_action)
    placing = {change.document for change in changes.values() if change.takes_a_place}
    rivals = defaultdict(list)
    for mention in mentions.by_ids(connection, corpus, changed if placing else ()).values():
        rivals[mention.document].append(mention.curated)
    # A detector adds mentions without an action.
    suggested = {place_of(m): m.id for m in mentions.detected_in(connection, placing)}

    def is_free(change: Correction) -> bool:
        new = change.subject
        holder = suggested.get((change.document, new.type, new.fragments), change.mention)
        return holder == change.mention and not any(
            overlap(new, rival) for rival in rivals[change.document]
        )

    return {
        number: change
        for number, change in changes.items()
        if change.mention not in changed and (not change.takes_a_place or is_free(change))
    }


def _store(
    connection: Connection, action: int, changes: Sequence[Correction], shown: Mapping[str, str]
) -> None:
    rows = []
    for change in changes:
        mention = change.mention
        if mention is None:
            adding, _ = change.decisions[0]
            assert adding.new_type is not None
            assert adding.new_words is not None
            mention = mentions.add(
                connection, action, change.document, adding.new_type, adding.new_words
            )
        rows += [(mention, decision, replaces) for decision, replaces in change.decisions]
    decision_rows.add_decisions(connection, action, rows, None, shown)


def _ids(mention: Mention | None) -> set[str]:
    links = [mention.label.link, *(part.link for part in mention.label.parts)] if mention else []
    return {concept for link in links for concept in link or ()}
