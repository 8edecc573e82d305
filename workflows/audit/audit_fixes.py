"""The fix for each kind of finding, and saving fixes as one action that can be undone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from core.audit.findings import Finding, Problem
from core.audit.offsets import repair_fragments, repair_parts
from core.corpus.documents import Split
from core.corpus.mentions import Label, Part
from core.corpus.offsets import DocumentText, Span
from core.curation.decisions import Decision, Effect, Verdict, Words, parts_link
from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.curation.viewer import EVERYONE
from core.errors import CuralinkError
from core.linking.split_proposals import propose_parts
from core.text.plurals import counted
from core.text.words import repeat_key
from core.vocabulary.identifiers import Link, same_link
from db.corpora import mentions, splits
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import actions, decision_rows, relations
from db.curation.actions import ActionKind, Actor
from workflows.audit.audit import SUGGEST_A_LINK, Audit
from workflows.corpora.corpora import corpus_vocabularies, document_text
from workflows.corpora.corpus_ids import corpus_ids
from workflows.curation.composites import composite_role
from workflows.curation.conflicts import MentionDecisions
from workflows.curation.decide import DecisionRequest, decision_on
from workflows.curation.duplicate_mentions import check_no_duplicates
from workflows.project.schema import corpus_schema
from workflows.relations.relate import RelationEditor
from workflows.synonymy.local_concepts import check_concepts_exist
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.concepts import describe_concepts, describe_link
from workflows.vocabularies.retired import (
    RetiredId,
    replacement_decision,
    replacement_summary,
    retired_ids,
)
from workflows.vocabularies.vocabularies import fingerprints, open_lexicon
from workflows.workspace.change_feed import Changes
from workflows.workspace.workspace import Workspace

_CHANGED = "This has changed meanwhile, so nothing was saved; look again."


@dataclass(frozen=True, slots=True)
class Fix:
    offer: str
    """What it will do."""
    summary: str
    """What it did, for the history."""
    decisions: MentionDecisions = ()
    moves: Sequence[tuple[DocumentEntry, Split]] = ()
    is_guess: bool = False
    relation: int = 0
    """The one to remove."""


class Fixer:
    def __init__(self, workspace: Workspace, corpus: Corpus, audit: Audit) -> None:
        self._workspace, self._corpus, self._audit = workspace, corpus, audit
        self._vocabularies = corpus_vocabularies(workspace, corpus)
        self._lexicon = open_lexicon(workspace, self._vocabularies)
        self._ids = corpus_ids(workspace, corpus)

    def stored(self, ids: Iterable[int]) -> list[StoredMention]:
        return list(self._workspace.database.query(mentions.by_ids, self._corpus.id, ids).values())

    def name(self, link: Link | None) -> str:
        return describe_link(
            link, describe_concepts(self._workspace, self._vocabularies, link or ())
        )

    def fix(self, finding: Finding) -> Fix:
        if finding.problem is Problem.TWO_SPLITS:
            return self._move(finding, Split(finding.other[-1]))
        if finding.relation:
            return Fix("Remove the relation", "", relation=finding.relation)
        stored = self.stored(finding.mentions)
        match finding.problem:
            case Problem.CONTRADICTED | Problem.INCONSISTENT:
                return self._relink(stored, finding.other)
            case Problem.UNKNOWN_ID:
                return self._replace(finding, stored)
            case Problem.UNLABELED_COMPOSITE:
                decisions = [(mention, composite_role(mention)) for mention in stored]
                return _fix("Give it the composite role", "Gave the composite role to", decisions)
            case Problem.ONE_ID:
                decisions = [(mention, _without_role(mention.label)) for mention in stored]
                return _fix("Drop the composite role", "Took the composite role from", decisions)
            case Problem.NO_PARTS:
                return self._split(stored)
            case Problem.PARTS_DISAGREE:
                decisions = [(mention, _as_its_parts(mention.label)) for mention in stored]
                offer = f"Link it as its parts are: {self.name(finding.other)}"
                return _fix(offer, "Gave its parts' concepts to", decisions)
            case _:
                return self._realign(stored)

    def dismissal(self, finding: Finding) -> Fix | None:
        """Build the fix that keeps things as they are, or None if they can't be right."""
        if finding.problem is Problem.TWO_SPLITS:
            return self._move(finding, self._audit.entries[finding.document].split)
        settles = finding.problem in (Problem.ONE_ID, Problem.NO_PARTS)
        if not (settles or finding.problem in SUGGEST_A_LINK):
            return None
        decisions = [(m, _keep(m.label, settles)) for m in self.stored(finding.mentions)]
        return _fix("Keep the label", "Kept the label of", decisions)

    def replacement(self, chosen: Sequence[RetiredId]) -> Fix:
        """Build the fix that replaces retired ids in every mention of the corpus."""
        ids = {(old.id, old.type): old.replacement for old in chosen if old.replacement}
        stored = self.stored({mention for old in chosen for mention in old.mentions})
        spread = f"in {counted(len(stored), 'mention')}"
        new_names = " and ".join(self.name((new,)) for new in list(ids.values())[:2])
        old_names = (f"{old.name} ({old.id})" if old.name else old.id for old in chosen[:2])
        return Fix(
            f"Replace {' and '.join(old_names)} with {new_names} {spread}: {chosen[0].grounds}",
            f"{replacement_summary(chosen)} {spread}",
            [(mention, replacement_decision(mention, ids)) for mention in stored],
            is_guess=not all(old.is_sure for old in chosen),
        )

    def together(self, findings: Sequence[Finding]) -> Fix:
        """Join the findings' fixes, marked as bulk since nobody looked at each."""
        fixes = [self.fix(finding) for finding in findings]
        decisions = [(m, replace(new, bulk=True)) for fix in fixes for m, new in fix.decisions]
        moves = [move for fix in fixes for move in fix.moves]
        what = f"{counted(len(fixes), 'finding')} in bulk: {findings[0].problem.heading.lower()}"
        return Fix(f"Fix {what}", f"Fixed {what}", decisions, moves)

    def apply(self, person: Person, fix: Fix) -> None:
        policy.require(person, Permission.MOVE_DOCUMENTS if fix.moves else Permission.CURATE)
        if fix.relation:
            self._remove_relation(person, fix.relation)
            return
        corpus, shown = self._corpus.id, fingerprints(self._vocabularies)
        documents = {mention.document for mention, _ in fix.decisions}
        documents |= {entry.id for entry, _ in fix.moves}
        with self._workspace.database.write() as connection:
            if fix.decisions:
                policy.check_may_change(connection, person, corpus, documents)
            changed = Changes(connection, corpus, self._audit.last_action).mention_ids
            was_moved = fix.moves and documents & splits.decided_documents(connection, corpus)
            if was_moved or any(mention.id in changed for mention, _ in fix.decisions):
                raise CuralinkError(_CHANGED)
            check_concepts_exist(connection, (decision for _, decision in fix.decisions))
            kind = ActionKind.MOVE if fix.moves else ActionKind.FIX
            document = documents.pop() if len(documents) == 1 else None
            action = actions.record(connection, Actor(person), corpus, kind, fix.summary, document)
            rows = [
                (mention.id, replace(decision, shown=mention.shape), mention.replaced_by(decision))
                for mention, decision in fix.decisions
            ]
            decision_rows.add_decisions(connection, action, rows, None, shown)
            edited = [mention for mention, decision in fix.decisions if decision.is_edit]
            check_no_duplicates(connection, edited, EVERYONE)
            if fix.moves:
                splits.move(connection, action, corpus, fix.moves)

    def _remove_relation(self, person: Person, relation: int) -> None:
        corpus, schema = self._corpus.id, corpus_schema(self._workspace, self._corpus.id)
        with self._workspace.database.write() as connection:
            # A relink may have given it a mention again.
            changed = Changes(connection, corpus, self._audit.last_action).document_ids()
            document = relations.document_of(connection, corpus, relation) or 0
            if document in changed:
                raise CuralinkError(_CHANGED)
            policy.check_may_change(connection, person, corpus, {document})
            editor = RelationEditor.of_relation(connection, Actor(person), corpus, relation, schema)
            editor.remove(relation, None, ActionKind.FIX)

    def _relink(self, stored: Sequence[StoredMention], link: Link) -> Fix:
        verdict = Verdict.CHOOSE if link else Verdict.NO_CONCEPT
        decisions = []
        for mention in stored:
            request = DecisionRequest(mention.id, verdict, self._ids.link(link, mention.curated))
            parts = self._parts(mention, request.link)
            decisions.append((mention, decision_on(mention, request, parts)))
        written = decisions[0][1].label.link
        chosen = " + ".join(written or ()) or "no concept"
        return _fix(f"Link it to {self.name(written)}", f"Chose {chosen} for", decisions)

    def _replace(self, finding: Finding, stored: Sequence[StoredMention]) -> Fix:
        retired = retired_ids(self._workspace, self._corpus, self._audit, finding.other)
        if replaceable := [old for old in retired if old.replacement and old.type == finding.type]:
            return self.replacement(replaceable)
        rest = tuple(concept for concept in finding.link or () if concept not in finding.other)
        return replace(self._relink(stored, rest), is_guess=True)

    def _split(self, stored: Sequence[StoredMention]) -> Fix:
        split = [(mention, self._parts(mention, mention.label.link or ())) for mention in stored]
        if not all(parts for _, parts in split):
            decisions = [(m, Decision(Verdict.ONE_ENTITY, m.label, settled=True)) for m in stored]
            return _fix("Mark it as one entity with several ids", "Kept whole", decisions)
        decisions = [
            (mention, Decision(Verdict.SPLIT, replace(mention.label, parts=parts), settled=True))
            for mention, parts in split
        ]
        pieces = "; ".join(f"“{part.text}”, {self.name(part.link)}" for part in split[0][1])
        return _fix(f"Split it: {pieces}", "Split", decisions)

    def _parts(self, stored: StoredMention, link: Link) -> tuple[Part, ...]:
        """Propose parts, if there is a split that gives exactly these concepts."""
        concepts = self._lexicon.resolve(stored.curated.type, link)
        parts = propose_parts(stored.curated, concepts, self._lexicon) if len(link) > 1 else ()
        parts = self._ids.parts(parts, replace(stored.curated, label=Label(link)))
        return parts if same_link(parts_link(parts), link) else ()

    def _realign(self, stored: Sequence[StoredMention]) -> Fix:
        text = document_text(self._workspace, stored[0].document)
        decisions = [(mention, new) for mention in stored for new in _realigned(text, mention)]
        first = decisions[0][1]
        if first.verdict is Verdict.NOT_ENTITY:
            return _fix("Remove it, since the text lacks its words", "Removed", decisions)
        offer = "Move its parts to their words"
        if words := first.new_words:
            start, end = words.fragments[0][0], words.fragments[-1][1]
            distance = abs(start - stored[0].curated.start)
            offer = f"Move it by {counted(distance, 'character')} to" if distance else "Read it as"
            offer += f" “{words.text}”, at {start}–{end}"
        return _fix(offer, "Repaired the offsets of", decisions)

    def _move(self, finding: Finding, split: Split) -> Fix:
        entry = self._audit.entries[finding.document]
        offer = f"Move it from {entry.split} to {split}"
        summary = f"Moved document {entry.name} to {split}"
        if split is entry.split:
            offer, summary = f"Keep it in {split}", f"Kept document {entry.name} in {split}"
        return Fix(offer, summary, moves=[(entry, split)])


def _fix(offer: str, verb: str, decisions: MentionDecisions) -> Fix:
    count = len({mention.id for mention, _ in decisions})
    times = f" ({count:,} mentions)" if count > 1 else ""
    return Fix(offer, f"{verb} “{decisions[0][0].curated.text}”{times}", decisions)


def _without_role(label: Label) -> Decision:
    return Decision(Verdict.NOT_COMPOSITE, Label(label.link), settled=True)


def _keep(label: Label, settles: bool) -> Decision:
    if label.is_unlabeled_composite:
        return Decision(Verdict.KEEP, label, settles)
    return Decision(Verdict.KEEP, replace(label, parts=()), settles, effect=Effect.LINK)


def _as_its_parts(label: Label) -> Decision:
    return Decision(Verdict.SPLIT, replace(label, link=parts_link(label.parts)), settled=True)


def _realigned(text: DocumentText, stored: StoredMention) -> list[Decision]:
    mention, decisions = stored.curated, []
    fragments: tuple[Span, ...] | None = mention.fragments
    if mention.misplaced:
        fragments = repair_fragments(text, mention.text, mention.fragments)
    if fragments is None:
        return [Decision(Verdict.NOT_ENTITY)]
    if mention.misplaced:
        words = text.words(fragments)
        key = stored.key if repeat_key(words) == repeat_key(mention.text) else repeat_key(words)
        decisions.append(Decision(Verdict.RESHAPE, new_words=Words(fragments, words, key)))
    if any(part.misplaced for part in mention.label.parts):
        parts = repair_parts(text, (fragments[0][0], fragments[-1][1]), mention.label.parts)
        label = replace(mention.label, parts=parts)
        decisions.append(Decision(Verdict.ROLE_ONLY, label, bulk=True, effect=Effect.AMEND))
    return decisions
