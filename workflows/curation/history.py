"""Who did what, and taking it back."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from core.curation.teams import Person
from core.curation.viewer import EVERYONE
from core.errors import CuralinkError
from core.vocabulary.concepts import Concept
from db.corpora import mentions, splits
from db.corpora.corpora import Corpus
from db.curation import actions, assignments, people, type_names
from db.curation.actions import Action, ActionKind, Actor, Touched
from db.database import Connection
from workflows.corpora.corpora import corpus_vocabularies
from workflows.curation.duplicate_mentions import check_no_duplicates
from workflows.releases.undo import check_releases_after_undo
from workflows.synonymy.local_concepts import keeping_concepts_in_use
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.teams.team_undo import check_in_order
from workflows.vocabularies.concepts import describe_concepts, describe_link
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.workspace import Workspace

_PAGE = 25
_SEARCH_BATCH = 500
_ID = re.compile(r"\w+:[\w.-]*\w")


@dataclass(frozen=True, slots=True)
class HistoryPage:
    actions: list[tuple[Action, int | None]]
    """Each with the mention that it was about."""
    has_older: bool


def history(
    workspace: Workspace,
    corpus: Corpus | None,
    person: Person,
    *,
    curator: str | None = None,
    containing: str = "",
    page: int = 0,
) -> HistoryPage:
    """List a page of actions. Others' blind work shows only to an admin who isn't annotating it."""
    policy.require(person, Permission.VIEW)
    words = containing.casefold().split()
    # Verdicts on terms are listed too, and may be about any vocabulary.
    vocabularies = corpus_vocabularies(workspace, corpus) if corpus else []
    vocabularies += [other for other in list_vocabularies(workspace) if other not in vocabularies]

    def matching(connection: Connection) -> Iterator[Action]:
        blind = assignments.blind_documents(connection, corpus.id, person.name) if corpus else ()
        before = None
        while batch := actions.history(
            connection,
            corpus.id if corpus else None,
            person.name,
            blind,
            with_private=policy.allows(person, Permission.SEE_BLIND_WORK),
            curator=curator,
            before=before,
            limit=_SEARCH_BATCH if words else (page + 1) * _PAGE + 1,
        ):
            before = batch[-1].id
            touched = actions.touched(connection, [a.id for a in batch]) if words else {}
            ids = _concept_ids(batch, touched.values())
            concepts = describe_concepts(workspace, vocabularies, ids)
            for action in batch:
                named = replace(action, summary=_with_names(action.summary, concepts))
                visible = _visible(action, touched.get(action.id, ()), blind)
                if _has_words(named, visible, concepts, words):
                    yield named

    with workspace.database.read() as connection:
        matches = list(islice(matching(connection), page * _PAGE, (page + 1) * _PAGE + 1))
        shown = [(a, actions.first_mention(connection, a.id)) for a in matches[:_PAGE]]
    return HistoryPage(shown, len(matches) > _PAGE)


def _concept_ids(batch: Iterable[Action], touched: Iterable[Sequence[Touched]]) -> set[str]:
    linked = {concept for mention in chain(*touched) for concept in mention.link or ()}
    return linked | {concept for action in batch for concept in _ID.findall(action.summary)}


def _with_names(summary: str, concepts: dict[str, Concept]) -> str:
    return _ID.sub(lambda m: describe_link([m[0]], concepts) if m[0] in concepts else m[0], summary)


def _visible(action: Action, touched: Sequence[Touched], blind: Collection[int]) -> list[Touched]:
    return [mention for mention in touched if action.private or mention.document not in blind]


def _has_words(
    action: Action, touched: Sequence[Touched], concepts: Mapping[str, Concept], words: list[str]
) -> bool:
    """Say whether each word is in the summary, a mention or a concept, or names a document."""
    ids = {concept for mention in touched for concept in mention.link or ()}
    names = (concepts[concept].name for concept in ids if concept in concepts)
    text = "\n".join((action.summary, *{mention.text for mention in touched}, *ids, *names))
    documents = {action.document_name or "", *(mention.document_name for mention in touched)}
    text, documents = text.casefold(), {name.casefold() for name in documents}
    return " ".join(words) in documents or all(word in text or word in documents for word in words)


def list_people(workspace: Workspace, person: Person) -> list[str]:
    policy.require(person, Permission.VIEW)
    return list(workspace.database.query(people.roles))


def undo(connection: Connection, actor: Actor, action: Action | None, *, redo: bool = False) -> int:
    """Undo an action, or restore it with `redo`. Earlier and later decisions still count.

    It may refuse after writing, so it needs a transaction or a savepoint of its own.
    """
    if action is None or action.kind is ActionKind.UNDO:
        raise CuralinkError("There is nothing to undo.")
    policy.check_may_undo(actor.person, action)
    policy.check_may_undo_in_blind_documents(connection, actor.person, action)
    if action.undone != redo:
        state = "restored" if redo else "undone"
        raise CuralinkError(f"This was {state} already: {action.summary}.")
    viewer = EVERYONE
    if action.private and action.corpus is not None:
        viewer = assignments.viewer(connection, action.corpus, action.curator)
    check_in_order(connection, action, viewer)
    before = mentions.of_action(connection, action.id, viewer)
    renamings = type_names.of_corpus(connection, action.corpus or 0).renamings
    if any(renaming.action == action.id and redo for renaming in renamings):
        before += mentions.possible_twins(connection, action.corpus or 0)
    with keeping_concepts_in_use(connection, action):
        recorded = actions.record(
            connection,
            actor,
            action.corpus,
            ActionKind.UNDO,
            f"{'Restored' if redo else 'Undid'}: {action.summary}",
            action.document,
            action.private,
            undoes_id=action.id,
        )
    if action.kind is ActionKind.MOVE and action.corpus is not None:
        splits.apply_moves(connection, action.id, action.corpus)
    check_no_duplicates(connection, before, viewer)
    check_releases_after_undo(connection, action)
    return recorded


def last_action(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    *kinds: ActionKind,
    curator: str | None = None,
) -> Action | None:
    """Find the newest action that can still be undone."""
    policy.require(person, Permission.VIEW)
    return workspace.database.query(actions.last_undoable, corpus.id, curator, *kinds)


def undo_action(
    workspace: Workspace, person: Person, action: Action | None, *, redo: bool = False
) -> None:
    policy.require(person, Permission.CURATE)
    with workspace.database.write() as connection:
        undo(connection, Actor(person), action and actions.by_id(connection, action.id), redo=redo)
