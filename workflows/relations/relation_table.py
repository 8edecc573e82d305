"""A corpus's relations as the rows of a flat table."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from core.corpus.attributes import as_words
from core.corpus.provenance import REVIEWED
from core.curation.teams import Person
from core.errors import CuralinkError
from core.formats.tables import spreadsheets
from core.formats.tables.spreadsheets import Cell
from core.relations.anchors import CuratedMentions
from db.corpora import documents
from db.corpora.corpora import Corpus
from workflows.corpora.corpora import corpus_vocabularies
from workflows.project.schema import corpus_schema
from workflows.relations.curated import DocumentRelations, relations_of
from workflows.relations.problems import relation_problem
from workflows.teams import policy
from workflows.vocabularies.concepts import describe_concepts
from workflows.workspace.outputs import check_output
from workflows.workspace.workspace import Workspace

RELATION_COLUMNS = (
    "document", "split", "relation", "type", "first_id", "first_name", "first_type", "second_id",
    "second_name", "second_type", "values", "status", "curator", "problem",
)  # fmt: skip


def relation_rows(workspace: Workspace, person: Person, corpus: Corpus) -> list[list[Cell]]:
    """List the curated relations. A mention's id is the link table's.

    Its name is its words, and so is that of a concept that the vocabularies lack.
    """
    policy.check_may_see_links(workspace, person, corpus)
    schema = corpus_schema(workspace, corpus.id)
    with workspace.database.read() as connection:
        read = relations_of(connection, documents.entries(connection, corpus.id), schema)
        return [row for document in read for row in _rows(workspace, corpus, document)]


def write_relation_table(workspace: Workspace, path: Path, rows: Iterable[list[Cell]]) -> None:
    if path.suffix.lower() not in spreadsheets.SUFFIXES:
        raise CuralinkError(f"End the table's name in {' or '.join(spreadsheets.SUFFIXES)}.")
    check_output(workspace, path)
    spreadsheets.write_table(path, RELATION_COLUMNS, rows)


def _rows(workspace: Workspace, corpus: Corpus, read: DocumentRelations) -> Iterator[list[Cell]]:
    schema, curated = corpus_schema(workspace, corpus.id), CuratedMentions(read.mentions)
    shown = [relation for relation in read.relations if relation.is_shown]
    ids = {end.concept for relation in shown for end in relation.statement.ends if end.concept}
    concepts = describe_concepts(workspace, corpus_vocabularies(workspace, corpus), ids)
    for relation in shown:
        statement, decided = relation.statement, relation.decided
        first, *others = (
            (
                end.concept or "|".join(map(str, mentions)),
                concepts[end.concept].name if end.concept in concepts else curated.words(end),
                end.type,
            )
            for end, mentions in zip(statement.ends, relation.mentions, strict=True)
        )
        yield [
            read.entry.name,
            read.entry.split.value,
            relation.id,
            statement.type,
            *first,
            *("|".join(cells) for cells in zip(*others, strict=True)),
            "|".join(as_words(statement.values)),
            REVIEWED if decided else "imported",
            decided.curator if decided else None,
            relation_problem(relation, schema),
        ]
