"""The composites that need a curator, and relabelling them in bulk."""

from dataclasses import dataclass

from core.corpus.mentions import Label, Mention, Role
from core.curation.decisions import CompositeProblem, Decision, Effect, Verdict, composite_problem
from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.linking.index.lexicon import Lexicon
from core.linking.index.name_keys import name_keys
from core.text.plurals import counted
from core.text.splitting import readings
from core.text.words import fold
from db.corpora import documents, mentions
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import actions, assignments, decision_rows
from db.curation.actions import ActionKind, Actor
from db.database import Connection
from db.models import predictions
from workflows.corpora.corpora import corpus_lexicon, corpus_stamp, corpus_vocabularies
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.vocabularies import fingerprints
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace

_JOINERS = (" and ", " or ", "/")


@dataclass(frozen=True, slots=True)
class QueuedComposite:
    mention: StoredMention
    document: DocumentEntry
    problem: CompositeProblem

    @property
    def bulk_verdict(self) -> Verdict:
        return composite_role(self.mention).verdict


def composite_role(mention: StoredMention) -> Decision:
    """Give the role, and say nothing about the link.

    A single word has no parts to find. Longer mentions stay queued for theirs.
    """
    is_whole = not readings(mention.curated.text)
    return Decision(
        Verdict.ONE_ENTITY if is_whole else Verdict.ROLE_ONLY,
        Label(mention.label.link, Role.COMPOSITE),
        settled=is_whole,
        bulk=True,
        effect=Effect.AMEND,
    )


def composite_queue(connection: Connection, corpus: Corpus) -> list[QueuedComposite]:
    problems = [
        (mention, problem)
        for mention in mentions.possible_composites(connection, corpus.id)
        if (problem := composite_problem(mention.label, settled=mention.settled))
    ]
    return _queue(connection, corpus, problems)


def _queue(
    connection: Connection, corpus: Corpus, problems: list[tuple[StoredMention, CompositeProblem]]
) -> list[QueuedComposite]:
    """Queue the mentions, except those in documents under blind annotation."""
    blind = assignments.blind_documents(connection, corpus.id)
    ids = list({mention.document for mention, _ in problems} - blind)
    entries = {entry.id: entry for entry in documents.entries(connection, corpus.id, ids=ids)}
    return [
        QueuedComposite(mention, entries[mention.document], problem)
        for mention, problem in problems
        if mention.document not in blind
    ]


def unlabeled_composites(
    workspace: Workspace, person: Person, corpus: Corpus
) -> list[QueuedComposite]:
    policy.require(person, Permission.VIEW)
    return workspace.database.query(_unlabeled, corpus)


def relabel_composites(
    workspace: Workspace, person: Person, corpus: Corpus, only: set[int] | None = None
) -> int:
    """Give the unlabeled composites their role in one action, and say how many there were.

    `only` names the mentions that a preview showed.
    """
    policy.require(person, Permission.CURATE)
    actor = Actor(person)
    shown = fingerprints(corpus_vocabularies(workspace, corpus))
    with workspace.database.write() as connection:
        rows = [
            (mention.id, composite_role(mention), mention.decided.id if mention.decided else None)
            for mention in (queued.mention for queued in _unlabeled(connection, corpus))
            if only is None or mention.id in only
        ]
        if rows:
            summary = f"Relabelled {counted(len(rows), 'composite')} in bulk"
            action = actions.record(connection, actor, corpus.id, ActionKind.RELABEL, summary)
            decision_rows.add_decisions(connection, action, rows, None, shown)
    return len(rows)


def _unlabeled(connection: Connection, corpus: Corpus) -> list[QueuedComposite]:
    queue = composite_queue(connection, corpus)
    return [queued for queued in queue if queued.problem is CompositeProblem.UNLABELED]


def suspected_composites(
    workspace: Workspace, connection: Connection, corpus: Corpus
) -> list[QueuedComposite]:
    """List the suspects, surest first: coordinations, led by those that the model would split."""
    run = predictions.runs(connection, corpus.id).get(corpus.active_model)
    ids = _suspects(workspace, corpus, run.id if run else None)
    stored = filter(None, map(mentions.by_ids(connection, corpus.id, ids).get, ids))
    single = [mention for mention in stored if mention.is_entity and _is_single(mention)]
    return _queue(connection, corpus, [(mention, CompositeProblem.SUSPECTED) for mention in single])


def _is_single(mention: StoredMention) -> bool:
    label = mention.label
    return len(label.link or ()) == 1 and label.role is None and not mention.settled


@cached(size=8, stamp=corpus_stamp)
def _suspects(workspace: Workspace, corpus: Corpus, run: int | None) -> list[int]:
    """Find suspects by their words alone, so that decisions don't outdate the list."""
    lexicon = corpus_lexicon(workspace, corpus)
    with workspace.database.read() as connection:
        split = predictions.with_several_concepts(connection, run) if run else []
        joined = mentions.containing(connection, corpus.id, _JOINERS)
    coordinated = (mention.id for mention in joined if _is_coordination(mention.curated, lexicon))
    with_joiner = {mention.id for mention in joined}
    surest = (mention_id for mention_id in split if mention_id in with_joiner)
    return list(dict.fromkeys((*surest, *coordinated, *split)))


def _is_coordination(mention: Mention, lexicon: Lexicon) -> bool:
    """Say whether the words coordinate, and aren't a name like "head and neck cancer"."""
    keys = name_keys(fold(mention.text))
    is_name = any(index.with_keys(keys) for index in lexicon.indexes(mention.type))
    return not is_name and any(reading.coordinated for reading in readings(mention.text))
