"""Saves a program's decisions and edits, by the functions that save the workbench's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from core.corpus.offsets import Span
from core.errors import CuralinkError
from db.corpora.corpora import Corpus
from db.curation import actions, relations
from db.curation.actions import Actor
from db.database import Connection
from db.models import models
from workflows.api.history import visible_action
from workflows.api.idempotency import WriteKey
from workflows.api.lookups import named_document
from workflows.corpora.corpora import corpus_vocabularies
from workflows.corpora.corpus_ids import corpus_ids
from workflows.curation import edit
from workflows.curation.conflicts import SeenVersion
from workflows.curation.decide import DecisionRequest, decide, mark_done, reopen
from workflows.curation.history import undo
from workflows.curation.operations import ProjectOperation
from workflows.curation.project_operations import apply_to_project
from workflows.curation.repeat_search import RepeatSearch
from workflows.models.nesting import is_nested
from workflows.project.guidelines import write_concept_note
from workflows.project.schema import learned_schema
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.teams.tokens import Caller
from workflows.vocabularies.concepts import describe_concepts
from workflows.vocabularies.vocabularies import fingerprints
from workflows.workspace.workspace import Workspace

Saved = dict[str, int]
"""The id of the `action`, and of its `mention` or `relation` if it has one."""


class ApiCurator:
    """Makes one action for a token's holder. `seen` is the newest action that they have read."""

    def __init__(self, workspace: Workspace, caller: Caller, key: WriteKey) -> None:
        policy.require(caller.person, Permission.CURATE)
        self._workspace, self._key = workspace, key
        # Like a browser tab, a token is never in conflict with itself.
        self._client = f"token {caller.token}"
        self._actor = Actor(caller.person, self._client)

    def decide(
        self, corpus: Corpus, request: DecisionRequest, seen: int, unknown_ids: bool
    ) -> Saved:
        workspace = self._workspace
        ids, used = corpus_ids(workspace, corpus), corpus_vocabularies(workspace, corpus)
        if request.shown_model and not workspace.database.query(models.by_id, request.shown_model):
            raise CuralinkError(f"There is no model version {request.shown_model}.")
        # A screen warns of such an id before it is chosen. A program would never notice.
        given = {*request.link, *(concept for _, link in request.parts for concept in link)}
        lacking = given - describe_concepts(workspace, used, given, briefly=True).keys()
        if lacking and used and not unknown_ids:
            raise CuralinkError(
                f"The vocabularies have no concept with the id {min(lacking)!r}; search for its "
                "id, or send `unknown_ids` to store it all the same."
            )
        releases = fingerprints(used)
        request = replace(request, shown_vocabularies=releases, version=self._version(seen))
        return self._save(lambda writing: decide(writing, self._actor, corpus.id, request, ids))

    def add_mention(
        self, corpus: Corpus, document: str, type_: str, fragments: Sequence[Span]
    ) -> Saved:
        named_document(self._workspace, corpus, document)
        search, place = self._search(corpus), (document, type_, fragments)
        self._workspace.database.query(edit.search_for_added, search, *place)
        return self._save(
            lambda writing: edit.add_mention(writing, self._actor, corpus.id, *place, search)
        )

    def reshape(
        self,
        corpus: Corpus,
        mention: int,
        type_: str | None,
        fragments: Sequence[Span] | None,
        seen: int,
    ) -> Saved:
        search, shape = self._search(corpus), (mention, type_, fragments)
        self._workspace.database.query(edit.search_for_reshaped, search, *shape)
        version = self._version(seen)
        return self._save(
            lambda writing: edit.reshape(writing, self._actor, corpus.id, *shape, version, search)
        )

    def mark(self, corpus: Corpus, document: str, *, done: bool) -> Saved:
        named_document(self._workspace, corpus, document)
        mark = mark_done if done else reopen
        return self._save(lambda writing: mark(writing, self._actor, corpus.id, document))

    def change_project(
        self, corpus: Corpus, kind: type[ProjectOperation], seen: int, fields: Mapping[str, object]
    ) -> Saved:
        """Apply what the workbench would send as an operation of this kind."""
        sender = {"client": self._client, "seq": 0, "workspace": self._workspace.id}
        scope = {"corpus": corpus.id, "seen": self._version(seen).seen}
        operation = kind.model_validate({**fields, **sender, **scope})
        learned = learned_schema(self._workspace, corpus.id)
        return self._save(
            lambda writing: apply_to_project(writing, self._actor, operation, learned)
        )

    def note_concept(self, concept: str, text: str, seen: int) -> Saved:
        version = self._version(seen)
        return self._save(
            lambda writing: write_concept_note(writing, self._actor, concept, text, version)
        )

    def undo(self, action: int, *, redo: bool) -> Saved:
        def take_back(writing: Connection) -> int:
            stored = visible_action(writing, self._actor.person, action)
            return undo(writing, self._actor, stored, redo=redo)

        return self._save(take_back)

    def _save(self, act: Callable[[Connection], int]) -> Saved:
        with self._workspace.database.write() as connection:
            self._key.check(connection)
            saved = {"action": act(connection)}
            if mention := actions.first_mention(connection, saved["action"]):
                saved["mention"] = mention
            if relation := relations.of_action(connection, saved["action"]):
                saved["relation"] = relation
            self._key.record(connection, **saved)
        return saved

    def _version(self, seen: int) -> SeenVersion:
        if seen > self._workspace.database.query(actions.last_id):
            raise CuralinkError("No document has that `seen`; send the one that you read.")
        return SeenVersion(seen, frozenset([self._client]))

    def _search(self, corpus: Corpus) -> RepeatSearch:
        return RepeatSearch(corpus.id, nested=is_nested(self._workspace, corpus))
