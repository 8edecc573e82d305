"""What is wrong with a relation, in words for Review and Audit."""

from core.corpus.schema import Schema
from core.relations.curated_relations import StoredRelation


def relation_problem(relation: StoredRelation, schema: Schema) -> str | None:
    ends = relation.statement.ends
    if relation.is_lost and all(relation.mentions):
        return "Both of its ends have become one concept, so exports leave it out."
    if relation.is_lost and ends[0].concept:
        return (
            "The mentions of one of its concepts were removed, or have no one concept in its "
            "place, so exports leave it out."
        )
    if relation.is_lost:
        return "One of its mentions was removed, so exports leave it out."
    if relation.lacks_a_mention:
        return "No mention in the document has one of its concepts."
    return schema.misfit(relation.statement)
