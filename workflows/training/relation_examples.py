"""Reads what a corpus teaches about relations, and which of its documents have all of theirs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from core.corpus.documents import Split
from core.corpus.schema import Schema
from core.curation.stored_mention import StoredMention
from core.relations.anchors import CuratedMentions
from core.relations.curated_relations import RelationRecord, StoredRelation, derive_relations
from core.relations.examples import RelationExample
from core.relations.statements import End, concepts_of
from db.corpora import detections, document_imports, documents
from db.corpora.detections import Coverage
from db.corpora.documents import DocumentEntry
from db.curation import actions, relations
from db.database import Connection
from workflows.corpora.corpora import CuratedDocument, curated_documents
from workflows.project.schema import corpus_schema
from workflows.training.training_data import TrainingData
from workflows.workspace.workspace import Workspace

_Records = dict[int, list[RelationRecord]]
_TypesByDocument = dict[int, frozenset[str]]


@dataclass(frozen=True, slots=True)
class RelationData:
    train: list[RelationExample]
    held_out: list[RelationExample]
    families: list[set[str]]
    """The types that one file has together. Those that no file has are one more family."""
    schema: Schema


def read_relation_data(workspace: Workspace, data: TrainingData) -> RelationData:
    """Read the relations of the documents that `data` trains on, and of those that it holds out."""
    schemas = [corpus_schema(workspace, corpus.id) for corpus in data.corpora]
    schema = Schema(
        relations={name: r for own in schemas[::-1] for name, r in own.relations.items()},
        styles={key: style for own in schemas[::-1] for key, style in own.styles.items()},
    )
    train, held_out = list[RelationExample](), list[RelationExample]()
    of_files: set[frozenset[str]] = set()
    with workspace.database.read() as connection:
        for corpus in data.corpora if schema.relations else ():
            scored = {document.id for document in data.held_out.get(corpus.name, ())}
            entries = [
                entry
                for entry in documents.entries(connection, corpus.id)
                if entry.name in scored or entry.text_fingerprint not in data.scored_texts
                if entry.split is not Split.TEST
            ]
            reader = _Reader(connection, corpus.id, entries, schema)
            of_files.update(reader.from_files.values())
            for example in reader.examples():
                (held_out if example.document.id in scored else train).append(example)
    return RelationData(train, held_out, _families(of_files, set(schema.relations)), schema)


class _Reader:
    def __init__(
        self, connection: Connection, corpus: int, entries: Sequence[DocumentEntry], schema: Schema
    ) -> None:
        self._connection, self._entries, self._schema = connection, entries, schema
        self._records = dict(relations.of_documents(connection, [entry.id for entry in entries]))
        self._coverage = detections.coverage(connection, corpus)
        imports = document_imports.by_document(connection, corpus)
        by_file = defaultdict(list)
        for entry in entries:
            by_file[imports[entry.id]].append(entry.id)
        imported = {
            document: frozenset(record.imported.type for record in records if record.imported)
            for document, records in self._records.items()
        }
        self.from_files: _TypesByDocument = {}
        for members in by_file.values():
            annotated = [n for n in members if self._coverage[n].annotated_for or imported.get(n)]
            self.from_files |= _complete_types(annotated, imported)
        self._from_curators = _finished(
            actions.done_marks(connection, corpus), self._records, entries
        )

    def examples(self) -> Iterator[RelationExample]:
        wanted = self._records.keys() | self.from_files.keys() | self._from_curators.keys()
        entries = [entry for entry in self._entries if entry.id in wanted]
        for batch in curated_documents(self._connection, entries, with_removed=True):
            yield from map(self._example, batch)

    def _example(self, document: CuratedDocument) -> RelationExample:
        number, stored = document.entry.id, document.mentions
        derived = derive_relations(self._records.get(number, ()), stored, self._schema)
        mentions = list(CuratedMentions(stored).by_id.values())
        complete_for = self.from_files.get(number, frozenset())
        unjudged = _unjudged(mentions, self._coverage[number]) if complete_for else frozenset()
        if number in self._from_curators:
            complete_for, unjudged = complete_for | self._from_curators[number], frozenset()
        return RelationExample(
            replace(document.annotated, mentions=tuple(mention.curated for mention in mentions)),
            [relation.statement for relation in derived if relation.is_sound],
            [relation.statement for relation in derived if _was_refused(relation)],
            complete_for,
            unjudged,
            is_curated=any(relation.standing for relation in derived),
        )


def _was_refused(relation: StoredRelation) -> bool:
    return bool(relation.decided) and not (relation.holds or relation.is_lost)


def _complete_types(members: Sequence[int], types: _TypesByDocument) -> _TypesByDocument:
    """Give the types in use among some documents to those that were annotated with them.

    If most have relations, the others were read too, and have none.
    """
    having = [document for document in members if types.get(document)]
    used = frozenset(name for document in having for name in types[document])
    return dict.fromkeys(members if 2 * len(having) > len(members) else having, used)


def _finished(
    marks: dict[tuple[int, str | None], int], records: _Records, entries: Sequence[DocumentEntry]
) -> _TypesByDocument:
    """Find the documents that were marked done by someone who was curating relations."""
    begun, types = {}, {}
    for document, own in records.items():
        if standing := [stored for record in own for stored in record.trail if not stored.undone]:
            begun[document] = min(stored.action for stored in standing)
            named = [stored.decision.new_type for stored in standing]
            named += [record.imported.type for record in own if record.imported]
            types[document] = frozenset(filter(None, named))
    if not begun:
        return {}
    # An earlier mark speaks of the mentions alone.
    first = min(begun.values())
    done = [e.id for e in entries if marks.get((e.id, None), 0) > begun.get(e.id, first)]
    return _complete_types(done, types)


def _unjudged(mentions: Sequence[StoredMention], coverage: Coverage) -> frozenset[str]:
    """Collect the ends that the annotators of a file's relations can't have weighed."""
    judged, every = set[str](), set[str]()
    for mention in mentions:
        curated, imported = mention.curated, mention.imported
        place, concepts = End(curated.type, fragments=curated.fragments).key, concepts_of(curated)
        every.update([place], concepts)
        if imported.annotation is not None and imported.type in coverage.annotated_for:
            judged.update([place], concepts if concepts_of(imported) else ())
    return frozenset(every - judged)


def _families(of_files: Iterable[frozenset[str]], known: set[str]) -> list[set[str]]:
    families: list[set[str]] = []
    for types in of_files:
        joined = known.intersection(types).union(*(f for f in families if f & types))
        families = [*(family for family in families if not family & types), joined]
    return sorted(filter(None, [*families, known.difference(*families)]), key=sorted)
