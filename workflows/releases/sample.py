"""Draws a random sample of a release's linked mentions, and saves the verdicts on them."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

from core.corpus.mentions import Mention
from core.curation.teams import Person
from core.errors import CuralinkError
from core.releases.changes import link_text
from core.releases.sampling import Accuracy, SampleVerdict, estimate_accuracy, random_order
from core.text.plurals import counted
from core.vocabulary.identifiers import same_link
from db.corpora import documents, mentions
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import actions, type_names
from db.curation.actions import ActionKind, Actor
from db.database import Connection
from db.releases import frozen_documents, samples
from db.releases.releases import CorpusRelease
from db.releases.samples import SampleItem, StoredVerdict
from workflows.api.idempotency import NO_KEY, WriteKey
from workflows.api.lookups import NotFoundError
from workflows.curation.conflicts import SeenVersion, UnseenChangeError
from workflows.releases.releases import check_may_read, check_stands, frozen_sheet
from workflows.teams import policy
from workflows.teams.policy import AccessError, Permission
from workflows.workspace.workspace import Workspace

USUAL_SIZE = 200
LARGEST_SAMPLE = 2000


@dataclass(frozen=True, slots=True)
class Sample:
    draws: list[int]
    """The sizes that it has had."""
    items: list[SampleItem]
    verdicts: Mapping[int, StoredVerdict]
    """By position."""
    population: int

    @property
    def accuracy(self) -> Accuracy:
        stored = (self.verdicts.get(item.position) for item in self.items)
        return estimate_accuracy(
            [made.verdict if made else None for made in stored], self.population
        )


@dataclass(frozen=True, slots=True)
class SampledMention:
    """A mention as the release has it. Nothing here tells how its link was made."""

    item: SampleItem
    entry: DocumentEntry
    mention: Mention
    names: Mapping[str, str]

    @property
    def link(self) -> str:
        return link_text(self.mention.label.link, self.names)


def open_sample(
    workspace: Workspace, person: Person, corpus: Corpus, release: CorpusRelease
) -> Sample:
    check_may_read(workspace, person, corpus, release)
    with workspace.database.read() as connection:
        sample = read_sample(connection, release)
        _check_not_blind(connection, person, release, sample.items)
    return sample


def read_sample(connection: Connection, release: CorpusRelease) -> Sample:
    draws = samples.draws(connection, release.id)
    items = samples.items(connection, release.id, max(draws, default=0))
    verdicts = samples.verdicts(connection, release.id)
    return Sample(draws, items, verdicts, frozen_sheet(release).linked)


def sampled_mentions(
    workspace: Workspace, release: CorpusRelease, items: Sequence[SampleItem]
) -> list[SampledMention]:
    """Read items of a sample that `open_sample` gave."""
    return workspace.database.query(_sampled, release, items)


def changed_since(
    workspace: Workspace, release: CorpusRelease, sampled: Sequence[SampledMention]
) -> set[int]:
    """Pick the mentions whose words, type or link a curator has changed since the release."""
    ids = [one.item.mention for one in sampled]
    current = workspace.database.query(mentions.by_ids, release.corpus, ids)
    names, changed = workspace.database.query(type_names.of_corpus, release.corpus), set()
    for one in sampled:
        now, was = current[one.item.mention], one.mention
        place = was.fragments, names.later(was.type, release.last_action)
        is_in_place = (now.curated.fragments, now.curated.type) == place
        is_relinked = now.label.link is not None and not same_link(now.label.link, was.label.link)
        is_removed = not now.is_entity and (now.exists or now.is_retracted or not now.detection)
        if is_relinked or is_removed or not is_in_place:
            changed.add(now.id)
    return changed


def draw_sample(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    release: CorpusRelease,
    size: int,
    key: WriteKey = NO_KEY,
) -> int:
    """Draw a sample, or extend it to this size. A release has one order, whoever draws."""
    check_may_read(workspace, person, corpus, release)
    policy.require(person, Permission.CURATE)
    sheet = frozen_sheet(release)
    if not sheet.linked:
        raise CuralinkError(f"Release {release.name} has no linked mention to check.")
    if not 1 <= size <= LARGEST_SAMPLE:
        raise CuralinkError(f"A sample has 1 to {LARGEST_SAMPLE:,} mentions.")
    size = min(size, sheet.linked)
    drawn = workspace.database.query(_draw, release, sheet.seed, size)
    with workspace.database.write() as connection:
        key.check(connection)
        check_stands(connection, release)
        _check_not_blind(connection, person, release, drawn)
        had = max(samples.draws(connection, release.id), default=0)
        if size <= had:
            raise CuralinkError(
                f"The sample has {counted(had, 'mention')} already, "
                + ("which is all there are." if had == sheet.linked else "and can only grow.")
            )
        amount = counted(size, "mention")
        summary = f"Drew a sample of {amount} from release {release.name}"
        if had:
            summary = f"Extended the sample of release {release.name} to {amount}"
        action = actions.record(connection, Actor(person), corpus.id, ActionKind.CHECK, summary)
        samples.add_draw(connection, release.id, action, drawn)
        key.record(connection, action=action)
    return action


def judge_mention(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    release: CorpusRelease,
    mention: int,
    verdict: SampleVerdict,
    seen: int = 0,
    key: WriteKey = NO_KEY,
) -> int:
    """Save a program's verdict. `seen` is the action of the verdict that it means to replace."""
    check_may_read(workspace, person, corpus, release)
    with workspace.database.write() as connection:
        key.check(connection)
        version = SeenVersion(seen, frozenset())
        action = judge(connection, Actor(person), release, mention, verdict, version)
        key.record(connection, action=action)
    return action


def judge(
    connection: Connection,
    actor: Actor,
    release: CorpusRelease,
    mention: int,
    verdict: SampleVerdict,
    version: SeenVersion,
) -> int:
    """Save a verdict on a mention of the sample, unless it would overrule one that wasn't seen."""
    policy.require(actor.person, Permission.CURATE)
    check_stands(connection, release)
    sample = read_sample(connection, release)
    _check_not_blind(connection, actor.person, release, sample.items)
    item = next((item for item in sample.items if item.mention == mention), None)
    if item is None:
        raise NotFoundError(f"Mention {mention} isn't in the sample of release {release.name}.")
    text = _sampled(connection, release, [item])[0].mention.text
    if earlier := sample.verdicts.get(item.position):
        if (earlier.verdict, earlier.curator) == (verdict, actor.curator):
            return earlier.action
        if earlier.verdict is not verdict and not version.covers(earlier.action, earlier.client):
            said = f"Judged “{text}”: {earlier.verdict.words}"
            raise UnseenChangeError(earlier.curator, earlier.action, said)
    summary = f"Judged “{text}” in the sample of release {release.name}: {verdict.words}"
    # With its document, History keeps the verdict from that document's blind annotators.
    action = actions.record(
        connection, actor, release.corpus, ActionKind.CHECK, summary, item.document
    )
    samples.add_verdict(connection, release.id, action, item.position, verdict)
    return action


def _draw(connection: Connection, release: CorpusRelease, seed: int, size: int) -> list[SampleItem]:
    ids, counts = zip(*frozen_documents.linked_counts(connection, release.id), strict=True)
    starts = [0, *accumulate(counts)]
    places = [
        (ids[position], number - starts[position])
        for number in islice(random_order(starts[-1], seed), size)
        for position in [bisect_right(starts, number) - 1]
    ]
    frozen = frozen_documents.load(connection, release.id, {document for document, _ in places})
    return [
        SampleItem(position, document, frozen[document].linked[number].id)
        for position, (document, number) in enumerate(places)
    ]


def _sampled(
    connection: Connection, release: CorpusRelease, items: Sequence[SampleItem]
) -> list[SampledMention]:
    ids = list({item.document for item in items})
    frozen = frozen_documents.load(connection, release.id, ids)
    entries = {entry.id: entry for entry in documents.entries(connection, release.corpus, ids=ids)}
    by_id = {m.id: m.mention for document in frozen.values() for m in document.mentions}
    return [
        SampledMention(
            item, entries[item.document], by_id[item.mention], frozen[item.document].names
        )
        for item in items
    ]


def _check_not_blind(
    connection: Connection, person: Person, release: CorpusRelease, items: Sequence[SampleItem]
) -> None:
    """Refuse an annotator of the sample's documents, as a verdict there is others' work too."""
    hidden = policy.hidden_documents(connection, person, release.corpus)
    if any(item.document in hidden for item in items):
        raise AccessError(
            "This sample has mentions of documents that you are annotating blind; leave it to "
            "someone else, or wait until those are adjudicated."
        )
