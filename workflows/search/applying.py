"""Stores a previewed change as one action, or refuses all of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from core.corpus.batches import collection_paused
from core.corpus.offsets import Span
from core.curation.decisions import SIDE_EFFECTS
from core.curation.stored_mention import StoredDecision
from core.curation.teams import Person
from core.errors import CuralinkError
from core.search.changes import Change, Mark, MergeConcepts, RenameType, SetValues
from core.search.steps import Rules, Step, removal, twins_in
from db.corpora import documents, mentions
from db.corpora.corpora import Corpus
from db.curation import actions, conventions, decision_rows, relations, type_names
from db.curation.actions import ActionKind, Actor
from db.curation.conventions import ConventionKind
from db.database import Connection, StorageError
from db.rows import IDS_PER_QUERY, chunked
from db.vocabularies import retired
from workflows.corpora.corpora import corpus_vocabularies, list_corpora
from workflows.curation.conflicts import SeenVersion, UnseenChangeError
from workflows.curation.operations import ChangeMany
from workflows.search import renaming, wording
from workflows.search.planning import (
    PlannedDocument,
    Targets,
    check_size,
    checked_change,
    plan,
    rules_for,
)
from workflows.synonymy.local_concepts import check_concepts_exist, check_not_undone
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.vocabularies import fingerprints
from workflows.workspace.change_feed import Changes
from workflows.workspace.workspace import Workspace

_PREVIEW_AGAIN = "Nothing was saved; preview the change again."


class OutdatedPreviewError(CuralinkError):
    """The change no longer does what its preview said."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} {_PREVIEW_AGAIN}")


@dataclass(frozen=True, slots=True)
class _DocumentSteps:
    steps: list[Step]
    unseen: StoredDecision | None
    """The newest decision on them that the sender missed."""


@dataclass(frozen=True, slots=True)
class _Plan:
    corpus: Corpus
    change: Change
    rules: Rules
    targets: Targets
    by_document: dict[int, _DocumentSteps]
    twin_documents: set[int]
    releases: dict[str, str]
    last_action: int
    revision: object


class PreparedChange:
    """Does the slow part ahead, outside the transaction that holds up others' saves."""

    def __init__(self, workspace: Workspace, person: Person, operation: ChangeMany) -> None:
        self._operation = operation
        self._plan: _Plan | CuralinkError
        try:
            with collection_paused():
                self._plan = self._prepare(workspace, person)
        except StorageError:
            raise
        except CuralinkError as problem:
            # It is refused in its turn, unless it turns out to be stored already.
            self._plan = problem

    @collection_paused()
    def apply(self, connection: Connection, actor: Actor) -> int:
        if isinstance(ahead := self._plan, CuralinkError):
            raise ahead
        corpus, change = ahead.corpus.id, ahead.change
        involved = ahead.targets.documents
        policy.check_may_change(connection, actor.person, corpus, involved)
        touched = Changes(connection, corpus, ahead.last_action).document_ids()
        is_revised = documents.revision(connection, corpus) != ahead.revision
        outdated = involved if is_revised else involved & touched
        planned = plan(connection, corpus, change, ahead.rules, ahead.targets, outdated)
        by_document = ahead.by_document | self._checked(planned)
        if is_revised:
            self._check_is_there(connection, corpus, ahead.targets)
        steps = _unchanged_steps(connection, by_document.values())
        self._check_convention(connection, ahead, steps, touched)
        self._check_relations(connection, change, steps)
        check_concepts_exist(connection, (new for step in steps for new in step.decisions))
        only = next(iter(involved)) if len(involved) == 1 and not _is_for_all(change) else None
        summary = wording.summary(change, steps)
        action = actions.record(connection, actor, corpus, ActionKind.CHANGE, summary, only)
        _store(connection, action, change, steps, ahead.releases)
        return action

    def _prepare(self, workspace: Workspace, person: Person) -> _Plan:
        operation = self._operation
        is_renaming = isinstance(operation.change, RenameType)
        policy.require(person, Permission.SET_GUIDELINES if is_renaming else Permission.CURATE)
        corpus = next((c for c in list_corpora(workspace) if c.id == operation.corpus), None)
        if corpus is None:
            raise CuralinkError("The corpus is gone; it was probably deleted.")
        check_size(len(operation.mentions) + len(operation.places))
        change = checked_change(workspace, corpus, operation.change)
        if operation.mentions if isinstance(change, Mark) else operation.places:
            raise CuralinkError("Marking takes places, and every other change takes mentions.")
        if not (operation.mentions or operation.places or _is_for_all(change)):
            raise CuralinkError("There is nothing to change.")
        rules, twins = rules_for(workspace, corpus, change), set[int]()
        with workspace.database.read() as connection:
            last_action = actions.last_id(connection, corpus.id)
            revision = documents.revision(connection, corpus.id)
            targets = self._targets(connection)
            self._check_is_there(connection, corpus.id, targets)
            policy.check_may_change(connection, person, corpus.id, targets.documents)
            planned = plan(connection, corpus.id, change, rules, targets, targets.documents)
            by_document = self._checked(planned)
        if isinstance(change, RenameType):
            renaming.check_branches_agree(workspace, corpus, change)
            twins = renaming.documents_with_twins(workspace, person, corpus, change)
        releases = fingerprints(corpus_vocabularies(workspace, corpus))
        return _Plan(
            corpus, change, rules, targets, by_document, twins, releases, last_action, revision
        )

    def _targets(self, connection: Connection) -> Targets:
        operation = self._operation
        owners = mentions.documents_of(connection, operation.corpus, operation.mentions)
        if owners.keys() != set(operation.mentions):
            raise OutdatedPreviewError("A mention is gone, or isn't in this corpus.")
        ids: dict[int, set[int]] = defaultdict(set)
        for mention, document in owners.items():
            ids[document].add(mention)
        places: dict[int, set[Span]] = defaultdict(set)
        for document, start, end in operation.places:
            places[document].add((start, end))
        return Targets(dict(ids), dict(places))

    @staticmethod
    def _check_is_there(connection: Connection, corpus: int, targets: Targets) -> None:
        for ids in chunked(targets.documents, IDS_PER_QUERY):
            if len(documents.entries(connection, corpus, ids=ids)) < len(ids):
                raise OutdatedPreviewError("A document is gone, or isn't in this corpus.")

    def _checked(self, batches: Iterable[list[PlannedDocument]]) -> dict[int, _DocumentSteps]:
        version = self._operation.version
        return {
            document.id: _DocumentSteps(
                document.steps, max(_unseen(document, version), key=_age, default=None)
            )
            for batch in batches
            for document in batch
        }

    def _check_convention(
        self, connection: Connection, ahead: _Plan, steps: list[Step], touched: set[int]
    ) -> None:
        corpus, change, version = ahead.corpus.id, ahead.change, self._operation.version
        renamed = type_names.of_corpus(connection, corpus).changes
        if version and renamed and renamed[-1] > version.seen:
            raise _unseen_error(connection, renamed[-1])
        if isinstance(change, RenameType):
            if renaming.would_merge(connection, corpus, change) != change.merges:
                raise OutdatedPreviewError(f"The type {change.new} has come or gone meanwhile.")
            among = list(ahead.twin_documents | touched | ahead.targets.documents)
            twins = twins_in(mentions.of_documents(connection, among), change)
            if {twin.id for twin in twins} != set(self._operation.mentions):
                raise OutdatedPreviewError("Other words are a mention of both types by now.")
        elif isinstance(change, MergeConcepts):
            check_not_undone(connection, [change.new])
            for merge in conventions.standing(connection, corpus, ConventionKind.MERGED_CONCEPT):
                is_near = {merge.subject, merge.content} & {change.old, change.new}
                if is_near and version and not version.covers(merge.action, merge.client):
                    raise _unseen_error(connection, merge.action)
            if not steps and retired.merges(connection, corpus).get(change.old) == change.new:
                raise CuralinkError(f"{change.old} was merged into {change.new} already.")

    def _check_relations(self, connection: Connection, change: Change, steps: list[Step]) -> None:
        """Refuse to change mentions under a relation that the preview didn't count."""
        version = self._operation.version
        if version is None or isinstance(change, Mark | SetValues):
            return
        involved = {step.document for step in steps}
        changes = relations.changed_since(connection, self._operation.corpus, version.seen)
        unseen = [
            action
            for action, client, document in changes
            if document in involved and not version.covers(action, client)
        ]
        if unseen:
            raise _unseen_error(connection, max(unseen))


def _is_for_all(change: Change) -> bool:
    return isinstance(change, RenameType | MergeConcepts)


def _unseen(document: PlannedDocument, version: SeenVersion | None) -> Iterator[StoredDecision]:
    """Yield the decisions on the steps' mentions that were made, undone or restored unseen."""
    for step in document.steps if version else ():
        involved = [*filter(None, [step.mention]), *step.replaced]
        if step.skip and not step.mention:
            ((start, end),) = step.words.fragments
            involved = [
                m for m in document.mentions if m.curated.start < end and start < m.curated.end
            ]
        for stored in (s for mention in involved for s in document.trails.get(mention.id, ())):
            client = stored.client if stored.counts_since == stored.action else None
            is_work = not stored.private and stored.decision.verdict not in SIDE_EFFECTS
            if is_work and version and not version.covers(stored.counts_since, client):
                yield stored


def _age(stored: StoredDecision) -> int:
    return stored.counts_since


def _unseen_error(connection: Connection, action: int) -> CuralinkError:
    theirs = actions.by_id(connection, action)
    assert theirs is not None
    return UnseenChangeError(theirs.curator, theirs.id, theirs.summary)


def _unchanged_steps(connection: Connection, planned: Iterable[_DocumentSteps]) -> list[Step]:
    planned = list(planned)
    if unseen := [document.unseen for document in planned if document.unseen]:
        raise _unseen_error(connection, max(map(_age, unseen)))
    steps = [step for document in planned for step in document.steps]
    for step in steps:
        if step.skip:
            raise OutdatedPreviewError(f"“{step.words.text}” can't be changed. {step.skip.reason}.")
    return steps


def _store(
    connection: Connection, action: int, change: Change, steps: list[Step], releases: dict[str, str]
) -> None:
    added: Iterator[int] = iter(())
    match change:
        case Mark(type=name):
            placed = [(step.document, step.words) for step in steps if step.mention is None]
            added = iter(mentions.add_many(connection, action, name, placed))
        case RenameType(old=old, new=new, merges=merges):
            type_names.add(connection, action, old, new, merges=merges)
        case MergeConcepts(old=old, new=new):
            conventions.add(connection, action, ConventionKind.MERGED_CONCEPT, old, new)
    rows = []
    for step in steps:
        before = step.mention
        mention = before.id if before else next(added)
        rows += [(mention, d, before.replaced_by(d) if before else None) for d in step.decisions]
        rows += [(piece.id, removal(piece), None) for piece in step.replaced]
    decision_rows.add_decisions(connection, action, rows, None, releases)
