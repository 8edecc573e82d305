"""A corpus's schema: learned from its files, with the team's changes laid over that."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from core.corpus.attributes import TRUE
from core.corpus.schema import (
    ANY_TYPE,
    AttributeType,
    RelationType,
    Schema,
    checked_attribute,
    checked_relation_type,
    learn_schema,
)
from core.curation.type_names import TypeNames
from core.errors import CuralinkError
from core.relations.statements import Level
from db.corpora import documents, mentions
from db.curation import conventions, relations, type_names
from db.curation.actions import Actor
from db.curation.conventions import Convention, ConventionKind
from db.database import Connection
from workflows.curation.conflicts import SeenVersion
from workflows.project.conventions import conventions_stamp, save_convention
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace

_KINDS = ConventionKind.ATTRIBUTE, ConventionKind.RELATION_TYPE


def _imports_stamp(workspace: Workspace, corpus: int) -> object:
    """Leave out the count of detection runs, which changes often and teaches the schema nothing."""
    return workspace.database.query(documents.revision, corpus)[1:]


def _stamp(workspace: Workspace, corpus: int) -> object:
    return _imports_stamp(workspace, corpus), conventions_stamp(workspace)


@cached(size=32, stamp=_stamp)
def corpus_schema(workspace: Workspace, corpus: int) -> Schema:
    learned = learned_schema(workspace, corpus)
    return workspace.database.query(edited_schema, corpus, learned)


@cached(size=32, stamp=_imports_stamp)
def learned_schema(workspace: Workspace, corpus: int) -> Schema:
    """Learn what the files say. It reads the whole corpus, so do it before a write begins."""
    with workspace.database.read() as connection:
        attributes = mentions.imported_attributes(connection, corpus)
        return learn_schema(attributes, relations.imported_kinds(connection, corpus))


def edited_schema(connection: Connection, corpus: int, learned: Schema) -> Schema:
    schema, names = learned, type_names.of_corpus(connection, corpus)
    for former, current in names.former.items():
        schema = schema.with_type_renamed(former, current)
    for convention in conventions.standing(connection, corpus, *_KINDS):
        schema = _with_entry(schema, convention, names)
    return schema


def define_attribute(
    connection: Connection,
    actor: Actor,
    corpus: int,
    attribute: AttributeType,
    version: SeenVersion | None,
) -> int:
    policy.require(actor.person, Permission.SET_GUIDELINES)
    attribute = checked_attribute(attribute)
    entry, summary = (ConventionKind.ATTRIBUTE, attribute.name), "Defined the attribute"
    content = {"values": list(attribute.values), "types": list(attribute.types)}
    return save_convention(
        connection, actor, corpus, entry, content, f"{summary} {attribute.name}", version
    )


def define_relation_type(
    connection: Connection,
    actor: Actor,
    corpus: int,
    relation: RelationType,
    version: SeenVersion | None,
) -> int:
    policy.require(actor.person, Permission.SET_GUIDELINES)
    relation = checked_relation_type(relation)
    entry, summary = (ConventionKind.RELATION_TYPE, relation.name), "Defined the relation"
    content = asdict(relation) | {
        "pairs": list(map(list, relation.pairs)),
        "values": {name: list(choices) for name, choices in relation.values.items()},
    }
    return save_convention(
        connection, actor, corpus, entry, content, f"{summary} {relation.name}", version
    )


def drop_from_schema(
    connection: Connection,
    actor: Actor,
    corpus: int,
    entry: tuple[ConventionKind, str],
    schema: Schema,
    version: SeenVersion | None,
) -> int:
    """Stop offering an attribute or a type of relation. What has it keeps it."""
    policy.require(actor.person, Permission.SET_GUIDELINES)
    kind, name = entry
    is_attribute = kind is ConventionKind.ATTRIBUTE
    noun = "attribute" if is_attribute else "relation"
    if name not in (schema.attributes if is_attribute else schema.relations):
        raise CuralinkError(f"The corpus's schema has no {noun} named {name!r}.")
    summary = f"Took the {noun} {name} out of the schema"
    return save_convention(connection, actor, corpus, entry, None, summary, version)


def schema_rows(schema: Schema) -> Iterator[list[str]]:
    """Say each entry in words: its kind, its name, what it is for, and its values."""
    for attribute in schema.attributes.values():
        types = ", ".join(attribute.types) or "any type"
        yield ["Attribute", attribute.name, types, _choices(attribute.values)]
    for relation in schema.relations.values():
        arrow = " → " if relation.directed else " ↔ "
        pairs = ", ".join(arrow.join(pair).replace(ANY_TYPE, "any") for pair in relation.pairs)
        values = "; ".join(f"{name}: {_choices(of)}" for name, of in relation.values.items())
        yield [f"Relation of {relation.level}", relation.name, pairs, values]


def _choices(values: Sequence[str]) -> str:
    return "yes or no" if tuple(values) == (TRUE,) else ", ".join(values)


def _with_entry(schema: Schema, convention: Convention, names: TypeNames) -> Schema:
    name, content = convention.subject, convention.content
    now = partial(names.current, written_at=convention.action)
    if convention.kind is ConventionKind.ATTRIBUTE:
        types = content and tuple(dict.fromkeys(map(now, content["types"])))
        new = content and AttributeType(name, tuple(content["values"]), types)
        return replace(schema, attributes=_present({**schema.attributes, name: new}))
    relation = content and RelationType(
        name,
        tuple(dict.fromkeys((now(first), now(second)) for first, second in content["pairs"])),
        Level(content["level"]),
        content["directed"],
        {key: tuple(choices) for key, choices in content["values"].items()},
    )
    return replace(schema, relations=_present({**schema.relations, name: relation}))


def _present(entries: dict[str, Any]) -> dict[str, Any]:
    return {name: entry for name, entry in entries.items() if entry}
