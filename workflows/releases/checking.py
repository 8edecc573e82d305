"""The exchange with the browser in which a curator checks a sample.

The browser owns the cursor, and repeats each operation until a reply acknowledges it.
"""

from typing import Annotated, Literal

from pydantic import Field

from core.corpus.offsets import DocumentText, Span
from core.curation.teams import Person
from core.errors import CuralinkError
from core.releases.changes import link_text
from core.releases.sampling import SampleVerdict
from core.vocabulary.concepts import Concept
from db.corpora.corpora import Corpus
from db.curation import actions
from db.curation.actions import Actor
from db.database import Connection, StorageError
from db.releases import samples
from db.releases.releases import CorpusRelease
from workflows.corpora.corpora import corpus_vocabularies, document_text
from workflows.curation.conflicts import SeenVersion, UnseenChangeError
from workflows.curation.history import undo
from workflows.curation.operations import Numbered, WireMessage
from workflows.curation.receipts import Receipt, Refusal, UnseenChange
from workflows.releases.releases import check_may_read
from workflows.releases.sample import SampledMention, judge, open_sample, sampled_mentions
from workflows.vocabularies.concepts import describe_concepts
from workflows.workspace.workspace import Workspace

_AHEAD = 10
_REACH = 900
_SYNONYMS = 8


class Judge(Numbered):
    kind: Literal["judge"]
    mention: int
    verdict: SampleVerdict
    seen: int
    """The action of the verdict that the screen showed, or 0."""


class UndoVerdict(Numbered):
    kind: Literal["undo"]
    of: Numbered


class CheckRequest(WireMessage):
    place: str = ""
    """As the reply gave it. Operations that were made on other data are refused."""
    operations: tuple[Annotated[Judge | UndoVerdict, Field(discriminator="kind")], ...] = ()
    want: list[int] | None = Field(None, max_length=100)
    """The positions that the browser lacks. None at first."""
    nonce: Numbered | None = None


class ShownConcept(WireMessage):
    id: str
    name: str
    synonyms: list[str]
    definition: str


class ShownItem(WireMessage):
    position: int
    mention: int
    document: str
    title: str
    pieces: list[str]
    """Its passage, cut so that every second piece is of the mention."""
    text: str
    type: str
    concepts: list[ShownConcept]
    parts: list[tuple[str, str]]
    """Each with its link, in words."""


class ShownVerdict(WireMessage):
    verdict: SampleVerdict
    curator: str
    action: int


class CheckReply(WireMessage):
    place: str
    nonce: Numbered | None
    receipt: Receipt
    verdicts: list[ShownVerdict | None]
    """For each position of the sample."""
    items: list[ShownItem]


def check_reply(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    release: CorpusRelease,
    request: CheckRequest,
) -> CheckReply:
    check_may_read(workspace, person, corpus, release)
    place, receipt = f"{workspace.id} {release.id}", Receipt()
    if request.operations:
        receipt = _receive(workspace, person, release, request, request.place == place)
    sample = open_sample(workspace, person, corpus, release)
    if request.want is None:
        wanted = [item for item in sample.items if item.position not in sample.verdicts][:_AHEAD]
    else:
        wanted = [item for item in sample.items if item.position in request.want]
    sampled = sampled_mentions(workspace, release, wanted)
    ids = (concept for one in sampled for concept in one.mention.label.link or ())
    concepts = describe_concepts(workspace, corpus_vocabularies(workspace, corpus), ids)
    return CheckReply(
        place=place,
        nonce=request.nonce,
        receipt=receipt,
        verdicts=[
            ShownVerdict.model_validate(made, from_attributes=True) if made else None
            for made in map(sample.verdicts.get, range(len(sample.items)))
        ],
        items=[_shown(one, document_text(workspace, one.entry.id), concepts) for one in sampled],
    )


def _receive(
    workspace: Workspace,
    person: Person,
    release: CorpusRelease,
    request: CheckRequest,
    is_for_this_data: bool,
) -> Receipt:
    acknowledged: dict[str, int] = {}
    refused = []
    try:
        with workspace.database.write() as connection:
            for operation in request.operations:
                client, seq = operation.client, operation.seq
                try:
                    if not is_for_this_data:
                        raise CuralinkError("It was for another release, or before a restore.")
                    with connection.begin_nested():
                        _apply_once(connection, Actor(person, client, seq), release, operation)
                except StorageError:
                    raise
                except CuralinkError as problem:
                    conflict = _conflict(problem)
                    refused.append(
                        Refusal(client=client, seq=seq, reason=str(problem), conflict=conflict)
                    )
                acknowledged[client] = max(seq, acknowledged.get(client, 0))
    except StorageError as problem:
        return Receipt(failure=str(problem))
    return Receipt(acknowledged=acknowledged, refused=refused)


def _apply_once(
    connection: Connection, actor: Actor, release: CorpusRelease, operation: Judge | UndoVerdict
) -> None:
    if actions.by_operation(connection, operation.client, operation.seq):
        return
    if isinstance(operation, Judge):
        version = SeenVersion(operation.seen, frozenset([operation.client]))
        judge(connection, actor, release, operation.mention, operation.verdict, version)
        return
    action = actions.by_operation(connection, operation.of.client, operation.of.seq)
    is_its_own = action and samples.release_of(connection, action.id) == release.id
    undo(connection, actor, action if is_its_own else None)


def _conflict(problem: CuralinkError) -> UnseenChange | None:
    if not isinstance(problem, UnseenChangeError):
        return None
    return UnseenChange(seen=problem.action, curator=problem.curator, summary=problem.summary)


def _shown(sampled: SampledMention, text: DocumentText, known: dict[str, Concept]) -> ShownItem:
    mention = sampled.mention
    concepts = [
        ShownConcept(
            id=key,
            name=sampled.names.get(key, ""),
            synonyms=list(known[key].synonyms[:_SYNONYMS]) if key in known else [],
            definition=known[key].definition if key in known else "",
        )
        for key in mention.label.link or ()
    ]
    return ShownItem(
        position=sampled.item.position,
        mention=sampled.item.mention,
        document=sampled.entry.name,
        title=sampled.entry.title,
        pieces=_pieces(text, mention.fragments),
        text=mention.text,
        type=mention.written_type,
        concepts=concepts,
        parts=[(part.text, link_text(part.link, sampled.names)) for part in mention.label.parts],
    )


def _pieces(text: DocumentText, fragments: tuple[Span, ...]) -> list[str]:
    """Cut the words around a mention at its edges. An abstract fits nearly whole."""
    edges = sorted(edge for span in fragments for edge in span)
    first, last = (text.blocks[0].start, text.blocks[-1].end) if text.blocks else (0, 0)
    start = min(max(edges[0] - _REACH, first), edges[0])
    end = max(min(edges[-1] + _REACH, last), edges[-1])
    # Each piece reaches one character further, so that a gap between passages stays a space.
    pieces = [
        text.slice(a, b + 1)[: b - a].ljust(min(b - a, 1))
        for a, b in zip([start, *edges], [*edges, end], strict=True)
    ]
    if start > first:
        pieces[0] = "… " + pieces[0].split(" ", 1)[-1]
    if end < last:
        pieces[-1] = pieces[-1].rsplit(" ", 1)[0] + " …"
    return pieces
