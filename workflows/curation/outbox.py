"""Receives the operations that a browser sends until they are acknowledged.

Each is applied whole or not at all, and sending one again changes nothing.
"""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import assert_never

from pydantic import ValidationError

from core.corpus.schema import Schema
from core.curation.teams import Person
from core.errors import CuralinkError
from core.vocabulary.corpus_ids import CorpusIds
from core.vocabulary.identifiers import canonical_id
from db.curation import actions
from db.curation.actions import Action, Actor
from db.database import Connection, StorageError, workspace_id
from workflows.coding.decisions import StringConflictError, StringRequest, decide_string
from workflows.corpora.corpora import list_corpora
from workflows.corpora.corpus_ids import corpus_ids
from workflows.curation.conflicts import ConflictError, UnseenChangeError
from workflows.curation.decide import DecisionRequest, decide, mark_done, reopen
from workflows.curation.edit import add_mention, reshape, search_for_added, search_for_reshaped
from workflows.curation.history import undo
from workflows.curation.operations import (
    OPERATION,
    AddMention,
    ChangeMany,
    CodeString,
    Decide,
    JudgeTerm,
    KeepToOnePlace,
    MarkDocument,
    Numbered,
    Operation,
    ProjectOperation,
    Reshape,
    StoredAction,
    Undo,
    WriteConceptNote,
)
from workflows.curation.project_operations import apply_to_project
from workflows.curation.receipts import (
    Conflict,
    MentionConflict,
    Receipt,
    Refusal,
    StringConflict,
    TermConflict,
    UnseenChange,
)
from workflows.curation.repeat_search import RepeatSearch
from workflows.curation.repeats import keep_to_one_place
from workflows.models.nesting import is_nested
from workflows.project.guidelines import write_concept_note
from workflows.project.schema import learned_schema
from workflows.search.applying import PreparedChange
from workflows.synonymy.pair_verdicts import judge_pair
from workflows.synonymy.verdicts import TermConflictError, VerdictRequest, judge_term
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace

logger = logging.getLogger(__name__)
_UNREADABLE = "The browser sent an operation that can't be read; reload the page."
_OTHER_DATA = "This was decided on other data: before a restore, or in another workspace."
_SERVER_FAULT = "The server failed on it; its log has the cause. It will be tried again."


@dataclass(frozen=True, slots=True)
class _ReadAhead:
    """What is slow to find, by corpus. It is read before the transaction that holds up others."""

    ids: Mapping[int, CorpusIds]
    searches: Mapping[int, RepeatSearch]
    schemas: Mapping[int, Schema]
    changes: Mapping[tuple[str, int], PreparedChange]
    """By client and number."""


def receive(workspace: Workspace, person: Person, sent: Sequence[Mapping[str, object]]) -> Receipt:
    if not sent:
        return Receipt()
    operations = [read_operation(fields) for fields in sent]
    acknowledged: dict[str, int] = {}
    refused: list[Refusal] = []
    failed = None
    try:
        policy.require(person, Permission.CURATE)
        ahead = _read_ahead(workspace, person, operations)
        with workspace.database.write() as connection:
            for operation in operations:
                client, seq = operation.client, operation.seq
                try:
                    refusal = _apply_once(workspace, connection, person, operation, ahead)
                except StorageError:
                    raise
                except Exception:
                    logger.exception("Operation %s of client %s failed", seq, client)
                    failed = Numbered(client=client, seq=seq)
                    break
                refused += [refusal] if refusal else []
                acknowledged[client] = max(seq, acknowledged.get(client, 0))
    except CuralinkError as problem:
        return Receipt(failure=str(problem))
    failure = _SERVER_FAULT if failed else None
    return Receipt(acknowledged=acknowledged, refused=refused, failure=failure, failed=failed)


def read_operation(fields: Mapping[str, object]) -> Operation | Refusal:
    try:
        return OPERATION.validate_python(fields)
    except ValidationError:
        return Refusal(**dict(Numbered.model_validate(fields)), reason=_UNREADABLE)


def _read_ahead(
    workspace: Workspace, person: Person, operations: Sequence[Operation | Refusal]
) -> _ReadAhead:
    corpora = list_corpora(workspace)
    decided = {operation.corpus for operation in operations if isinstance(operation, Decide)}
    of_projects = {op.corpus for op in operations if isinstance(op, ProjectOperation)}
    return _ReadAhead(
        {corpus.id: corpus_ids(workspace, corpus) for corpus in corpora if corpus.id in decided},
        _search_ahead(workspace, operations),
        {c.id: learned_schema(workspace, c.id) for c in corpora if c.id in of_projects},
        {
            (op.client, op.seq): PreparedChange(workspace, person, op)
            for op in operations
            if isinstance(op, ChangeMany)
        },
    )


def _search_ahead(
    workspace: Workspace, operations: Sequence[Operation | Refusal]
) -> dict[int, RepeatSearch]:
    """Search each corpus for the words that are added to it, while that holds up nobody."""
    edits = [edit for edit in operations if isinstance(edit, AddMention | Reshape)]
    if not edits:
        return {}
    searches = {
        corpus.id: RepeatSearch(corpus.id, nested=is_nested(workspace, corpus))
        for corpus in list_corpora(workspace)
        if any(edit.corpus == corpus.id for edit in edits)
    }
    with workspace.database.read() as connection:
        for edit in edits:
            search = searches.setdefault(edit.corpus, RepeatSearch(edit.corpus, nested=False))
            # An edit that can't be made is refused in its turn.
            with suppress(CuralinkError):
                if isinstance(edit, AddMention):
                    search_for_added(connection, search, edit.item, edit.type, edit.fragments)
                else:
                    search_for_reshaped(connection, search, edit.item, edit.type, edit.fragments)
    return searches


def _apply_once(
    workspace: Workspace,
    connection: Connection,
    person: Person,
    operation: Operation | Refusal,
    ahead: _ReadAhead,
) -> Refusal | None:
    """Apply the operation in a savepoint, unless it is stored already."""
    client, seq = operation.client, operation.seq
    try:
        with workspace.database.backend.translate_errors(), connection.begin_nested():
            if actions.by_operation(connection, client, seq):
                return None
            if isinstance(operation, Refusal):
                return operation
            if operation.workspace != workspace_id(connection):
                raise CuralinkError(_OTHER_DATA)
            _apply(connection, Actor(person, client, seq), operation, ahead)
    except StorageError:
        raise
    except CuralinkError as error:
        return Refusal(client=client, seq=seq, reason=str(error), conflict=_conflict_of(error))
    return None


def _apply(
    connection: Connection,
    actor: Actor,
    operation: Operation,
    ahead: _ReadAhead,
) -> None:
    if isinstance(operation, ProjectOperation):
        if operation.corpus not in ahead.schemas:
            raise CuralinkError("The corpus is gone; it was probably deleted.")
        apply_to_project(connection, actor, operation, ahead.schemas[operation.corpus])
        return
    searches = ahead.searches
    match operation:
        case Decide(corpus=corpus):
            request = _decision_request(operation)
            decide(connection, actor, corpus, request, ahead.ids.get(corpus, CorpusIds()))
        case AddMention(corpus=corpus, item=document, type=kind, fragments=fragments):
            add_mention(connection, actor, corpus, document, kind, fragments, searches[corpus])
        case Reshape(corpus=corpus, item=mention, type=kind, fragments=fragments):
            version, search = operation.version, searches[corpus]
            reshape(connection, actor, corpus, mention, kind, fragments, version, search)
        case MarkDocument(corpus=corpus, item=document):
            mark = mark_done if operation.kind == "done" else reopen
            mark(connection, actor, corpus, document)
        case Undo(item=item):
            undo(connection, actor, _named_action(connection, item))
        case KeepToOnePlace(corpus=corpus, item=item):
            keep_to_one_place(connection, actor, corpus, _named_action(connection, item))
        case JudgeTerm():
            judge = judge_pair if operation.is_pair else judge_term
            judge(connection, actor, _verdict_request(operation))
        case CodeString():
            decide_string(connection, actor, _string_request(operation))
        case WriteConceptNote(item=concept, text=text):
            write_concept_note(connection, actor, concept, text, operation.version)
        case ChangeMany(client=client, seq=seq):
            ahead.changes[client, seq].apply(connection, actor)
        case _:
            assert_never(operation)


def _named_action(connection: Connection, item: StoredAction | Numbered) -> Action | None:
    if isinstance(item, StoredAction):
        return actions.by_id(connection, item.action)
    return actions.by_operation(connection, item.client, item.seq)


def _conflict_of(error: CuralinkError) -> Conflict | None:
    if isinstance(error, UnseenChangeError):
        return UnseenChange(seen=error.action, curator=error.curator, summary=error.summary)
    if isinstance(error, StringConflictError):
        unseen = error.unseen
        return StringConflict(seen=unseen.action, curator=unseen.curator, link=unseen.link)
    if isinstance(error, TermConflictError):
        return TermConflict.model_validate({"verdicts": error.unseen}, from_attributes=True)
    if not isinstance(error, ConflictError):
        return None
    theirs = error.newest.decision
    return MentionConflict(
        mentions=error.mentions,
        seen=error.newest.counts_since,
        curator=error.newest.curator,
        verdict=theirs.verdict,
        link=theirs.label.link,
        note=theirs.note,
        shape=error.mention.shape if theirs.is_edit else None,
    )


def _decision_request(operation: Decide) -> DecisionRequest:
    return DecisionRequest(
        operation.item,
        operation.verdict,
        operation.link,
        [(part.fragments, part.link) for part in operation.parts],
        operation.model,
        operation.vocabularies,
        operation.note,
        operation.also,
        operation.everywhere,
        operation.version,
        operation.left_out,
        (operation.shown.type, operation.shown.text) if operation.shown else None,
    )


def _string_request(operation: CodeString) -> StringRequest:
    return StringRequest(
        operation.type,
        operation.text,
        operation.link,
        operation.vocabularies,
        operation.model,
        operation.seen,
        operation.knows,
    )


def _verdict_request(operation: JudgeTerm) -> VerdictRequest:
    concept, term_concept = operation.concept, operation.term_concept
    return VerdictRequest(
        operation.vocabulary,
        operation.term,
        operation.verdict,
        canonical_id(concept) if concept else None,
        term_concept.strip() if term_concept else None,
        operation.model,
        operation.release,
        operation.seen_verdicts,
        operation.knows,
    )
