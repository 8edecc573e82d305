"""Finds the relations that are left without a mention, or that the schema doesn't allow."""

from collections.abc import Iterator, Sequence

from core.audit.findings import Finding, Problem
from core.corpus.schema import Schema
from core.relations.anchors import CuratedMentions
from db.corpora.documents import DocumentEntry
from db.database import Connection
from workflows.relations.curated import relations_of
from workflows.relations.problems import relation_problem
from workflows.relations.relate import end_words

_SCORES = {Problem.LONE_RELATION: 0.9, Problem.MISFIT_RELATION: 0.6}


def relation_findings(
    connection: Connection, entries: Sequence[DocumentEntry], schema: Schema
) -> Iterator[Finding]:
    for document in relations_of(connection, entries, schema):
        for relation in (relation for relation in document.relations if relation.is_shown):
            if why := relation_problem(relation, schema):
                problem = (
                    Problem.LONE_RELATION if relation.lacks_a_mention else Problem.MISFIT_RELATION
                )
                curated, statement = CuratedMentions(document.mentions), relation.statement
                said = (statement.type, *(end_words(end, curated) for end in statement.ends))
                entry = document.entry
                place = entry.id, (), ((0, 0),), entry.title
                yield Finding(
                    problem, _SCORES[problem], *place, key=why, other=said, relation=relation.id
                )
