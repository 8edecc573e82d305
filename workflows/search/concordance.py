"""Searches a corpus by words, concept, type, curator, status and attribute."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from core.corpus.attributes import Attributes, as_words
from core.corpus.batches import collection_paused
from core.corpus.documents import Split
from core.corpus.mentions import Mention
from core.corpus.offsets import Block
from core.curation.teams import Person
from core.errors import CuralinkError
from core.formats.tables.spreadsheets import Cell
from core.search.hits import Hit, Hits, find_hits
from core.search.query import (
    NO_CONCEPT,
    HitStatus,
    Query,
    status_of,
)
from core.search.words import Wording
from core.text.contexts import context
from core.text.plurals import counted
from core.text.words import fold
from core.vocabulary.concepts import Concept
from db.corpora import documents, mentions, word_search
from db.corpora.corpora import Corpus
from db.curation import people
from db.rows import chunked
from workflows.corpora.corpora import corpus_types, corpus_vocabularies
from workflows.project.schema import corpus_schema
from workflows.search.concepts import OfferedConcept, ids_of, offered_concepts
from workflows.search.mention_index import mention_index, view_of
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.concepts import describe_concepts
from workflows.workspace.workspace import Workspace

COLUMNS = (
    "document", "split", "start", "end", "before", "text", "after", "mention", "type",
    "concept_ids", "concept_names", "status", "curators", "attributes",
)  # fmt: skip
_HITS_AT_ONCE = 2000


@dataclass(frozen=True, slots=True)
class Concordance:
    query: Query
    hits: Hits
    concepts: frozenset[str]
    """All the ids that the query's concept stands for."""

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{n:,} {status.words}" for status, n in self.hits.by_status.items())
        places = f"{counted(len(self.hits), 'hit')} in {counted(self.hits.documents, 'document')}"
        return f"{places}: {counts}." if counts else "No hits."


@dataclass(frozen=True, slots=True)
class HitInContext:
    hit: Hit
    document: str
    split: Split
    marked: Mention
    """The mention with the label that the person may see, or else the words without a type."""
    words: Block
    status: HitStatus
    concepts: dict[str, Concept]
    curators: tuple[str, ...] = ()
    attributes: Attributes = field(default_factory=dict)

    @property
    def around(self) -> tuple[str, str]:
        text, origin = self.words.text, self.words.start
        length = len(self.marked.text) if self.marked.misplaced else None
        start = self.marked.start - origin
        return text[:start], text[start + length if length else self.marked.end - origin :]

    @property
    def names(self) -> list[str]:
        """Name the label's ids. One that the vocabularies lack has an empty name."""
        ids = self.marked.label.ids
        return [self.concepts[key].name if key in self.concepts else "" for key in ids]

    def cells(self) -> list[Cell]:
        marked, ids, (before, after) = self.marked, self.marked.label.ids, self.around
        return [
            self.document,
            self.split.value,
            marked.start,
            marked.end,
            before,
            marked.text,
            after,
            self.hit.mention,
            marked.type,
            "|".join(ids) or ("-" if marked.label.link == () else ""),
            "|".join(self.names),
            self.status.value,
            "|".join(self.curators),
            "|".join(as_words(self.attributes)),
        ]


def checked_query(workspace: Workspace, person: Person, corpus: Corpus, query: Query) -> Query:
    """Spell a typed query's names as the corpus does. Refuse one that it lacks."""
    policy.require(person, Permission.VIEW)
    if query.descendants and not query.concept:
        raise CuralinkError("Name the concept whose descendants to find.")
    name, equals, value = query.attribute.partition("=")
    attributes = corpus_schema(workspace, corpus.id).attributes if query.attribute else {}
    return replace(
        query,
        words=query.words.strip(),
        type=_one_of(query.type, corpus_types(workspace, corpus, person.name), "type"),
        curator=_one_of(query.curator, workspace.database.query(people.roles), "curator"),
        attribute=_one_of(name, attributes, "attribute") + equals + value,
    )


def _one_of(typed: str, known: Collection[str], noun: str) -> str:
    if not (typed := typed.strip()) or typed in known:
        return typed
    if alike := [name for name in known if name.casefold() == typed.casefold()]:
        return alike[0]
    advice = f"choose from {', '.join(known)}" if known else "there is none yet"
    raise CuralinkError(f"There is no {noun} named {typed!r}; {advice}.")


def search(workspace: Workspace, person: Person, corpus: Corpus, query: Query) -> Concordance:
    """Find the hits that the person would see in Review."""
    policy.require(person, Permission.VIEW)
    if query.is_empty:
        raise CuralinkError(
            "Say what to search for: words, a concept, a type, a curator, a status or an attribute."
        )
    if query.statuses == {HitStatus.UNMARKED} and (query.needs_a_mention or not query.words):
        raise CuralinkError("Unmarked text is found by its words alone.")
    concepts, places = frozenset[str](), None
    with collection_paused():
        if query.concept not in ("", NO_CONCEPT):
            concepts = ids_of(workspace, corpus, query.concept, descendants=query.descendants)
        if query.words:
            wording = Wording.of(query.words)
            places = workspace.database.query(word_search.places_of, corpus.id, wording)
        index = mention_index(workspace, corpus.id, person.name)
        with index.up_to_date():
            return Concordance(query, find_hits(index.table, query, concepts, places), concepts)


def likeliest_concepts(
    workspace: Workspace, person: Person, corpus: Corpus, text: str
) -> list[OfferedConcept]:
    """List what a name may mean: the concept so named, those that the corpus uses, and the rest."""
    policy.require(person, Permission.VIEW)
    if len(offers := offered_concepts(workspace, corpus, text)) < 2:
        return offers
    index = mention_index(workspace, corpus.id, person.name)
    with index.up_to_date():
        used = index.table.used_concepts()
    return sorted(offers, key=lambda offer: (fold(offer.name) != fold(text), offer.id not in used))


def hits_in_context(
    workspace: Workspace, person: Person, corpus: Corpus, hits: Iterable[Hit]
) -> Iterator[HitInContext]:
    policy.require(person, Permission.VIEW)
    chunks = chunked(hits, _HITS_AT_ONCE)
    return (shown for chunk in chunks for shown in _in_context(workspace, person, corpus, chunk))


def _in_context(
    workspace: Workspace, person: Person, corpus: Corpus, hits: list[Hit]
) -> list[HitInContext]:
    ids = list({hit.document for hit in hits})
    with workspace.database.read() as connection:
        viewer, unaided = view_of(connection, corpus.id, person.name)
        entries = {entry.id: entry for entry in documents.entries(connection, corpus.id, ids=ids)}
        texts = dict(documents.texts(connection, entries))
        stored = mentions.by_ids(connection, corpus.id, {h.mention or 0 for h in hits}, viewer)
    labels = {m.id: m.as_shown(aided=m.document not in unaided).label for m in stored.values()}
    linked = {concept for label in labels.values() for concept in label.ids}
    vocabularies = corpus_vocabularies(workspace, corpus)
    concepts = describe_concepts(workspace, vocabularies, linked, briefly=True)
    shown = []
    for hit in (hit for hit in hits if hit.document in entries):
        entry, text, aided = entries[hit.document], texts[hit.document], hit.document not in unaided
        if (mention := stored.get(hit.mention or 0)) is None:
            words = Mention(((hit.start, hit.end),), text.slice(hit.start, hit.end), "")
            place = hit, entry.name, entry.split, words, context(text, words)
            shown.append(HitInContext(*place, HitStatus.UNMARKED, {}))
            continue
        marked = replace(mention.curated, label=labels[mention.id])
        shown.append(
            HitInContext(
                hit,
                entry.name,
                entry.split,
                marked,
                context(text, marked),
                status_of(mention, aided=aided),
                {key: concepts[key] for key in marked.label.ids if key in concepts},
                tuple(dict.fromkeys(decision.curator for decision in mention.standing)),
                mention.as_shown(aided=aided).attributes,
            )
        )
    return shown
