"""A corpus's attributes and types of relation, and the forms that change them."""

from itertools import product

import streamlit as st

from core.corpus.attributes import TRUE, attribute_name
from core.corpus.schema import ANY_TYPE, AttributeType, RelationType
from core.relations.statements import NOVEL, NOVELTY, Level
from db.corpora.corpora import Corpus
from pages.widgets.common.plain import notice
from pages.widgets.common.text_table import text_table
from pages.widgets.common.visitor import may, person
from pages.widgets.project.drafts import Draft
from workflows.corpora.corpora import corpus_types, corpus_vocabularies
from workflows.project.overview import Conventions
from workflows.project.schema import schema_rows
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace

_NEW_RELATION, _NEW_ATTRIBUTE = "A new type of relation", "A new attribute"
_LEVELS = {
    Level.CONCEPTS: "Concepts, once for the whole document",
    Level.MENTIONS: "Single mentions",
}
_Entry = AttributeType | RelationType


def schema_editor(workspace: Workspace, corpus: Corpus, conventions: Conventions) -> None:
    schema = conventions.schema
    st.caption(
        "What Review offers. It is learned from the corpus's files, and an admin can change it."
    )
    columns = ("Kind", "Name", "For", "Values")
    if rows := [dict(zip(columns, row, strict=True)) for row in schema_rows(schema)]:
        text_table("Attributes and relations", rows)
    if not may(Permission.SET_GUIDELINES):
        return
    entries: dict[str, _Entry] = {
        _NEW_RELATION: RelationType("", ()),
        _NEW_ATTRIBUTE: AttributeType(""),
        **{f"The relation {name}": entry for name, entry in schema.relations.items()},
        **{f"The attribute {name}": entry for name, entry in schema.attributes.items()},
    }
    chosen = st.selectbox("Add or change", list(entries), key=f"entry-{corpus.id}", width=420)
    entry, served = entries[chosen], corpus_vocabularies(workspace, corpus)
    types = sorted(
        {*corpus_types(workspace, corpus, person().name)}.union(*(v.types for v in served))
    )
    # A colleague's change gives the form new values, and so a new draft.
    draft = Draft.of(f"schema-{corpus.id}-{entry}", conventions.seen)
    with st.form(f"form-{draft.id}"):
        name = entry.name or st.text_input("Name", key=f"name-{draft.id}", width=420)
        if isinstance(entry, AttributeType):
            noun, taken, fields = (
                "attribute",
                set(schema.attributes),
                _attribute(entry, types, draft.id),
            )
        else:
            noun, taken, fields = (
                "relation",
                set(schema.relations),
                _relation(entry, types, draft.id),
            )
        with st.container(horizontal=True):
            saves = st.form_submit_button("Save", type="primary")
            drops = bool(entry.name) and st.form_submit_button(
                "Stop offering it", help="What has it keeps it."
            )
        stored_as = "_".join(name.split())
        if saves and not entry.name and {stored_as, attribute_name(stored_as)} & taken:
            notice("error", f"There is one named {name} already; choose it above to change it.")
        elif saves:
            draft.send(workspace, corpus, kind=f"define_{noun}", name=name, **fields)
        elif drops:
            draft.send(workspace, corpus, kind=f"drop_{noun}", name=name)


def _attribute(attribute: AttributeType, types: list[str], key: str) -> dict[str, object]:
    values = st.text_input(
        "Values, with commas between them",
        "" if attribute.values == (TRUE,) else ", ".join(attribute.values),
        key=f"values-{key}",
        placeholder="Leave it empty for a plain yes or no",
    )
    chosen = st.multiselect(
        "Only for mentions of these types",
        sorted({*types, *attribute.types}),
        attribute.types,
        key=f"types-{key}",
        placeholder="Any type",
    )
    return {"values": values.split(","), "types": chosen}


def _relation(relation: RelationType, types: list[str], key: str) -> dict[str, object]:
    pairs = st.multiselect(
        "From which type to which",
        list(dict.fromkeys([*relation.pairs, *product([*types, ANY_TYPE], repeat=2)])),
        relation.pairs,
        format_func=lambda pair: " → ".join("any type" if t == ANY_TYPE else t for t in pair),
        key=f"pairs-{key}",
    )
    levels = list(_LEVELS)
    level = st.radio(
        "It holds between",
        levels,
        levels.index(relation.level),
        format_func=_LEVELS.__getitem__,
        key=f"level-{key}",
        horizontal=True,
    )
    directed = st.checkbox(
        "The direction matters, as in “causes”", relation.directed, key=f"directed-{key}"
    )
    lines = st.text_area(
        "Its values, one a line",
        "\n".join(
            name if choices == (TRUE,) else f"{name}: {', '.join(choices)}"
            for name, choices in relation.values.items()
        ),
        key=f"values-{key}",
        placeholder=f"{NOVEL}: {', '.join(NOVELTY)}",
        height=80,
    )
    named = (line.partition(":") for line in lines.splitlines() if line.strip())
    values = {name: choices.split(",") for name, _, choices in named}
    return {"pairs": pairs, "level": level, "directed": directed, "values": values}
