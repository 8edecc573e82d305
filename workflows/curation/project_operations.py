"""Applies the operations on attributes, relations, comments and conventions."""

from typing import assert_never

from core.corpus.schema import AttributeType, RelationType, Schema
from core.vocabulary.identifiers import canonical_id
from db.curation.actions import Actor
from db.curation.conventions import ConventionKind
from db.database import Connection
from workflows.curation.attributes import set_attributes
from workflows.curation.operations import (
    AddComment,
    ChangeRelation,
    DefineAttribute,
    DefineRelation,
    DropFromSchema,
    ProjectOperation,
    RemoveRelation,
    SetAttributes,
    StateRelation,
    WriteGuidelines,
)
from workflows.project import schema as schemas
from workflows.project.comments import comment
from workflows.project.guidelines import write_guidelines
from workflows.relations.relate import RelationEditor, RelationRequest


def apply_to_project(
    connection: Connection, actor: Actor, operation: ProjectOperation, learned: Schema
) -> int:
    """`learned` is the schema that the corpus's files teach."""
    scope, version = (connection, actor, operation.corpus), operation.version
    schema = schemas.edited_schema(connection, operation.corpus, learned)
    match operation:
        case SetAttributes(item=mention, values=values, shown=shown):
            shown_as = (shown.type, shown.text) if shown else None
            return set_attributes(*scope, mention, values, schema, version, shown_as)
        case StateRelation(item=document):
            editor = RelationEditor.of_document(*scope, document, schema)
            state = editor.add if operation.kind == "relate" else editor.turn_down
            return state(_request(operation, operation.model))
        case ChangeRelation(item=relation):
            editor = RelationEditor.of_relation(*scope, relation, schema)
            return editor.change(relation, _request(operation))
        case RemoveRelation(item=relation):
            return RelationEditor.of_relation(*scope, relation, schema).remove(relation, version)
        case AddComment(item=mention, text=text, resolves=resolves):
            return comment(*scope, mention, text, resolves=resolves, version=version)
        case WriteGuidelines(text=text):
            return write_guidelines(*scope, text, version)
        case DefineAttribute(name=name, values=choices, types=types):
            return schemas.define_attribute(*scope, AttributeType(name, choices, types), version)
        case DefineRelation(name=name, pairs=pairs, level=level, directed=directed):
            defined = RelationType(name, pairs, level, directed, operation.values)
            return schemas.define_relation_type(*scope, defined, version)
        case DropFromSchema(kind=kind, name=name):
            of = (
                ConventionKind.ATTRIBUTE
                if kind == "drop_attribute"
                else ConventionKind.RELATION_TYPE
            )
            return schemas.drop_from_schema(*scope, (of, name), schema, version)
        case _:
            assert_never(operation)


def _request(
    operation: StateRelation | ChangeRelation, model: int | None = None
) -> RelationRequest:
    ends = operation.ends and [canonical_id(e) if isinstance(e, str) else e for e in operation.ends]
    return RelationRequest(operation.type, ends, operation.values, operation.version, model)
