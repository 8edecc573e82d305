"""How far each pair of blind annotators agrees."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from core.curation.agreement import Agreement, Annotations
from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.curation.viewer import Viewer
from core.linking.index.lexicon import Lexicon
from db.corpora.corpora import Corpus
from db.curation import assignments
from db.database import Connection
from workflows.corpora.corpora import corpus_lexicon
from workflows.curation.duplicate_mentions import place_of
from workflows.project.schema import corpus_schema
from workflows.relations.blind_relations import annotators_relations
from workflows.teams import policy
from workflows.teams.adjudicate import read_blind_documents
from workflows.teams.blind_answers import Item, compare_answers, decided_link
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace

ALL_TYPES, ATTRIBUTES, RELATIONS = "All", "Attributes", "Relations"
AGREEMENT_COLUMNS = (
    "Annotators", "Type", "Documents", "F1", "Linked by both", "Same link", "Cohen's kappa",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class PairAgreement:
    first: str
    second: str
    type: str
    """An entity type, all of them, the attributes or the relations."""
    documents: int
    agreement: Agreement

    @property
    def row(self) -> list[str]:
        """Format the figures as the cells under `AGREEMENT_COLUMNS`."""
        figures = self.agreement
        shares = figures.span_f1, figures.same_link, figures.kappa
        f1, same, kappa = ("–" if share is None else f"{share:.3f}" for share in shares)
        names = f"{self.first} and {self.second}"
        linked = "–" if self.type in (ATTRIBUTES, RELATIONS) else f"{figures.linked:,}"
        return [names, self.type, f"{self.documents:,}", f1, linked, same, kappa]


@dataclass(frozen=True, slots=True)
class _Compared:
    document: int
    viewers: Mapping[str, Viewer]
    items: list[Item]


def agreements(workspace: Workspace, person: Person, corpus: Corpus) -> list[PairAgreement]:
    """Compare each pair of annotators, over the documents that both have finished.

    A document that a pair annotated twice counts once, with their later answers.
    """
    policy.require(person, Permission.ADJUDICATE)
    lexicon, schema = corpus_lexicon(workspace, corpus), corpus_schema(workspace, corpus.id)
    shared: dict[tuple[str, str], dict[int, _Compared]] = defaultdict(dict)
    with workspace.database.read() as connection:
        compared = list(_adjudicated_answers(connection, corpus, lexicon))
        for blind in read_blind_documents(workspace, person, connection, corpus, lexicon):
            if not blind.waiting_for:
                viewers = {
                    n: assignments.viewer(connection, corpus.id, n) for n in blind.annotators
                }
                compared.append(_Compared(blind.entry.id, viewers, blind.items))
        for document in compared:
            for pair in combinations(document.viewers, 2):
                shared[pair][document.document] = document

        def stated(document: _Compared, name: str) -> Annotations:
            viewer = document.viewers[name]
            _, own = annotators_relations(connection, schema, document.document, viewer)
            return {(document.document, schema.key(r.statement)): None for r in own if r.is_sound}

        return [
            PairAgreement(*pair, type_, len(documents), Agreement.of(*sides))
            for pair, documents in sorted(shared.items())
            for type_, sides in _sides(lexicon, pair, list(documents.values()), stated)
        ]


def _sides(
    lexicon: Lexicon,
    pair: tuple[str, str],
    documents: list[_Compared],
    stated: Callable[[_Compared, str], Annotations],
) -> Iterator[tuple[str, list[Annotations]]]:
    """Yield what the two annotated: of all types, of each, then attributes and relations."""
    items = [item for document in documents for item in document.items]
    answers = [[answer for item in items if (answer := item.answers[name])] for name in pair]
    for type_ in (ALL_TYPES, *sorted({m.curated.type for side in answers for m in side})):
        yield type_, [_annotations(lexicon, side, type_) for side in answers]
    attributes = list(map(_given_attributes, answers))
    relations: list[Annotations] = [
        {key: None for document in documents for key in stated(document, name)} for name in pair
    ]
    yield from (
        (n, sides) for n, sides in ((ATTRIBUTES, attributes), (RELATIONS, relations)) if any(sides)
    )


def _adjudicated_answers(
    connection: Connection, corpus: Corpus, lexicon: Lexicon
) -> Iterator[_Compared]:
    finished = assignments.adjudicated(connection, corpus.id)
    viewers = {
        (name, round_.document, round_.until): Viewer.of(name, [round_])
        for name in {name for done in finished for name in done.annotators}
        for round_ in assignments.rounds(connection, corpus.id, name)
    }
    for done in finished:
        both = {name: viewers[name, done.document, done.action] for name in done.annotators}
        items = compare_answers(connection, lexicon, done.document, list(both.values()), 0)
        yield _Compared(done.document, both, items)


def _annotations(lexicon: Lexicon, answers: Iterable[StoredMention], type_: str) -> Annotations:
    return {
        place_of(mention): decided_link(lexicon, mention)
        for mention in answers
        if type_ in (ALL_TYPES, mention.curated.type)
    }


def _given_attributes(answers: Iterable[StoredMention]) -> Annotations:
    return {
        (place_of(mention), name, value): None
        for mention in answers
        for name, value in mention.decided_attributes.items()
        if value
    }
