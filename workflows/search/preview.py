"""Says what a change would do and what it would leave out, and makes its operation."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from core.corpus.attributes import describe
from core.corpus.batches import collection_paused
from core.corpus.documents import Split
from core.corpus.offsets import Span
from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.errors import CuralinkError
from core.search.changes import (
    Change,
    HitChange,
    Mark,
    MergeConcepts,
    Relink,
    RenameType,
    Retype,
    SetValues,
    Skip,
)
from core.search.hits import Hit
from core.search.outcomes import Outcome, try_out
from core.search.query import Query
from core.search.steps import Rules, Step, is_composite, twins_in
from core.vocabulary.concepts import Concept, same_type
from db.corpora import documents, mentions
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import actions, assignments, relations
from db.vocabularies import retired
from workflows.corpora.corpora import corpus_types, corpus_vocabularies
from workflows.curation.operations import ChangeMany
from workflows.search import renaming, wording
from workflows.search.concordance import Concordance, hits_in_context, search
from workflows.search.notes import merging_notes, renaming_notes, step_notes
from workflows.search.planning import Targets, check_size, checked_change, plan, rules_for
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.concepts import describe_concepts, describe_link
from workflows.workspace.workspace import Workspace


class Row(NamedTuple):
    document: str
    mention: int | None
    start: int
    end: int
    text: str
    before: str = ""
    after: str = ""
    skip: Skip | None = None

    def fields(self) -> dict[str, object]:
        place = dict(zip(self._fields[:5], self, strict=False))
        if self.skip:
            return place | {"skip": self.skip.value, "reason": self.skip.reason}
        return place | {"before": self.before, "after": self.after}


@dataclass(frozen=True, slots=True)
class Preview:
    offer: str
    """What it will do, in one sentence."""
    outcome: str
    """The same, for when it is done."""
    operation: ChangeMany | None
    """None if nothing would change. Its client and number are fixed, so it acts only once."""
    changed: list[Row]
    skipped: list[Row]
    notes: list[str]

    @property
    def skip_counts(self) -> dict[Skip, int]:
        counts = Counter(row.skip for row in self.skipped)
        return {skip: counts[skip] for skip in Skip if counts[skip]}


@dataclass(frozen=True, slots=True)
class Reach:
    """What a change of hits may touch besides the usual."""

    test_split: bool = False
    lost_relations: bool = False


_EVERYWHERE = Reach(test_split=True, lost_relations=True)


def preview_change(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    change: HitChange,
    found: Concordance,
    hits: Collection[Hit],
    reach: Reach,
) -> Preview:
    """Preview a change of `hits`, which are all or some of those that were `found`."""
    policy.require(person, Permission.CURATE)
    check_size(len(hits))
    if isinstance(change, Mark) and not found.query.words:
        raise CuralinkError("Search for the words that are to be marked.")
    if isinstance(change, Relink):
        change = replace(change, replacing=tuple(sorted(found.concepts)))
    checked = checked_change(workspace, corpus, change)
    return _Previewer(workspace, person, corpus, checked, reach).of_hits(hits)


def preview_renaming(
    workspace: Workspace, person: Person, corpus: Corpus, old: str, new: str
) -> Preview:
    """Preview giving a type another name. If a type has that name, the two are merged."""
    policy.require(person, Permission.SET_GUIDELINES)
    types = corpus_types(workspace, corpus, person.name)
    if old not in types:
        alike = [name for name in types if same_type(name, old)]
        if len(alike) != 1:
            advice = f"choose from {', '.join(types)}" if types else "it has no mentions yet"
            raise CuralinkError(f"{corpus.name} has no type named {old[:100]!r}; {advice}.")
        old = alike[0]
    change = checked_change(workspace, corpus, RenameType(old, new))
    assert isinstance(change, RenameType)
    merges = workspace.database.query(renaming.would_merge, corpus.id, change)
    change = replace(change, merges=merges)
    renaming.check_branches_agree(workspace, corpus, change)
    previewer = _Previewer(workspace, person, corpus, change, _EVERYWHERE)
    among = list(renaming.documents_with_twins(workspace, person, corpus, change))
    twins = defaultdict(set)
    with workspace.database.read() as connection:
        policy.check_may_change(connection, person, corpus.id, among)
        for twin in twins_in(mentions.of_documents(connection, among), change):
            twins[twin.document].add(twin.id)
    check_size(sum(map(len, twins.values())))
    preview = previewer.of_targets(Targets(twins, {}))
    hits = search(workspace, person, corpus, Query(type=old)).hits
    notes = renaming_notes(workspace, corpus, change, hits, len(preview.changed))
    return replace(preview, notes=[*notes, *preview.notes])


def preview_merge(
    workspace: Workspace, person: Person, corpus: Corpus, old: str, new: str
) -> Preview:
    """Preview giving every mention of the concept `old` the concept `new` in its place."""
    policy.require(person, Permission.CURATE)
    change = checked_change(workspace, corpus, MergeConcepts(old, new))
    assert isinstance(change, MergeConcepts)
    previewer = _Previewer(workspace, person, corpus, change, _EVERYWHERE)
    ids = change.old, change.new
    known = describe_concepts(workspace, corpus_vocabularies(workspace, corpus), ids, briefly=True)
    hits = {key: search(workspace, person, corpus, Query(concept=key)).hits for key in ids}
    merged = workspace.database.query(retired.merges, corpus.id)
    if unknown := [key for key in ids if not (key in known or hits[key] or key in merged)]:
        raise CuralinkError(f"Neither the vocabularies nor {corpus.name} have {unknown[0]}.")
    if merged.get(change.new, change.old) != change.old:
        raise CuralinkError(f"{change.new} was merged into {merged[change.new]}; choose that one.")
    if merged.get(change.old) == change.new and not hits[change.old]:
        raise CuralinkError(f"{change.old} was merged into {change.new} already.")
    suits, types = previewer.rules.suits, corpus_types(workspace, corpus, person.name)
    for name in types if change.old in known else ():
        if suits(name, (change.old,)) and not suits(name, (change.new,)):
            raise CuralinkError(f"The vocabularies for {name} have only one of these concepts.")
    check_size(len(hits[change.old]))
    preview = previewer.of_hits(list(hits[change.old]))
    notes = merging_notes(change, known, preview.skip_counts.get(Skip.BLIND, 0))
    return replace(preview, notes=[*notes, *preview.notes])


class _Previewer:
    def __init__(
        self, workspace: Workspace, person: Person, corpus: Corpus, change: Change, reach: Reach
    ) -> None:
        self._workspace, self._person, self._corpus = workspace, person, corpus
        self._change, self._reach = change, reach
        # Taken first, so that whatever happens during the preview counts as unseen.
        self._seen = workspace.database.query(actions.last_id)
        self.rules: Rules = rules_for(workspace, corpus, change)
        self._entries: dict[int, DocumentEntry] = {}

    def of_hits(self, hits: Iterable[Hit]) -> Preview:
        blind = self._workspace.database.query(assignments.blind_documents, self._corpus.id)
        ids: dict[int, set[int]] = defaultdict(set)
        places: dict[int, set[Span]] = defaultdict(set)
        aside = []
        for hit in hits:
            if hit.document not in blind and isinstance(self._change, Mark):
                places[hit.document].add((hit.start, hit.end))
            elif hit.document not in blind and hit.mention:
                ids[hit.document].add(hit.mention)
            else:
                aside.append(hit)
        preview = self.of_targets(Targets(dict(ids), dict(places)))
        # These are read as the person sees them, which a plan isn't.
        skipped = [
            Row(shown.document, shown.hit.mention, words.start, words.end, words.text, skip=skip)
            for shown in hits_in_context(self._workspace, self._person, self._corpus, aside)
            for words in [shown.marked]
            for skip in [Skip.BLIND if shown.hit.document in blind else Skip.UNMARKED]
        ]
        return replace(preview, skipped=[*preview.skipped, *skipped])

    @collection_paused()
    def of_targets(self, targets: Targets) -> Preview:
        workspace, change = self._workspace, self._change
        outcomes = list(self._outcomes(targets))
        changed = [pair for outcome in outcomes for pair in outcome.changed]
        steps = [step for step, _ in changed]
        states = [after for _, after in changed] + [s.mention for s in steps if s.mention]
        ids = {concept for state in states for concept in state.label.link or ()}
        ids.update((change.link or ()) if isinstance(change, Mark | Relink) else ())
        ids.update((change.old, change.new) if isinstance(change, MergeConcepts) else ())
        types = corpus_types(workspace, self._corpus, all_blind=True)
        types += [change.type] if isinstance(change, Mark | Retype) else []
        vocabularies = corpus_vocabularies(workspace, self._corpus, types)
        concepts = describe_concepts(workspace, vocabularies, ids, briefly=True)
        in_test = sum(self._entries[step.document].split is Split.TEST for step in steps)
        rows = [
            self._row(step)._replace(
                before=_state(step.mention, concepts), after=_state(after, concepts)
            )
            for step, after in changed
        ]
        return Preview(
            *wording.offer_and_outcome(change, steps, concepts),
            self._operation(steps),
            rows,
            [self._row(step) for outcome in outcomes for step in outcome.skipped],
            step_notes(change, outcomes, in_test, self.rules, vocabularies),
        )

    def _outcomes(self, targets: Targets) -> Iterator[Outcome]:
        corpus, change, rules = self._corpus.id, self._change, self.rules
        with self._workspace.database.read() as connection:
            for batch in plan(connection, corpus, change, rules, targets, targets.documents):
                ids = [document.id for document in batch]
                self._entries |= {e.id: e for e in documents.entries(connection, corpus, ids=ids)}
                spares_relations = isinstance(change, Mark | SetValues)
                records = relations.of_documents(connection, [] if spares_relations else ids)
                for document in batch:
                    steps = document.steps
                    if (
                        self._entries[document.id].split is Split.TEST
                        and not self._reach.test_split
                    ):
                        steps = [step.skipped(step.skip or Skip.TEST_SPLIT) for step in steps]
                    yield try_out(
                        steps,
                        document.mentions,
                        document.trails,
                        records[document.id],
                        rules.schema,
                        may_lose_relations=self._reach.lost_relations,
                    )

    def _row(self, step: Step) -> Row:
        fragments, before = step.words.fragments, step.mention
        mention = before.id if before and before.exists else None
        place = self._entries[step.document].name, mention, fragments[0][0], fragments[-1][1]
        return Row(*place, step.words.text, skip=step.skip)

    def _operation(self, steps: Sequence[Step]) -> ChangeMany | None:
        change = self._change
        if not (steps or isinstance(change, RenameType | MergeConcepts)):
            return None
        is_marking = isinstance(change, Mark)
        targets = [] if is_marking else [step.mention for step in steps if step.mention]
        if isinstance(change, Relink):
            used = {key for m in targets if is_composite(m.label) for key in m.label.ids}
            change = replace(change, replacing=tuple(k for k in change.replacing if k in used))
        return ChangeMany(
            kind="change",
            client=f"preview {uuid.uuid4().hex}",
            seq=1,
            workspace=self._workspace.id,
            seen=self._seen,
            corpus=self._corpus.id,
            change=change,
            mentions=tuple(mention.id for mention in targets),
            places=tuple((s.document, *s.words.fragments[0]) for s in steps if is_marking),
        )


def _state(mention: StoredMention | None, concepts: dict[str, Concept]) -> str:
    if mention is None or not mention.exists:
        return "Unmarked"
    if not mention.is_entity:
        return "Not an entity"
    facts = [mention.curated.type, describe_link(mention.label.link, concepts)]
    facts += [describe(*value) for value in mention.attributes.items()]
    return " · ".join(
        facts + ["suggested"] * mention.is_suggestion + ["unsure"] * bool(mention.unsure)
    )
