"""What renaming a type, or merging it into another, has to check and to remove."""

from core.curation.teams import Person
from core.errors import CuralinkError
from core.search.changes import RenameType
from core.search.query import Query
from core.vocabulary.concepts import serves
from db.corpora import documents
from db.corpora.corpora import Corpus
from db.curation import type_names
from db.database import Connection
from workflows.corpora.corpora import corpus_vocabularies
from workflows.search.concordance import search
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace


def would_merge(connection: Connection, corpus: int, change: RenameType) -> bool:
    """Refuse a renaming that can't be made, and say whether the new name is another type's."""
    types = documents.imported_types(connection, corpus)
    types |= {name for name, _ in documents.types_given_by_curators(connection, corpus)}
    old, new = change.old, change.new
    if old not in types:
        raise CuralinkError(f"The corpus has no type named {old!r}.")
    if old == new:
        raise CuralinkError(f"{old} has that name already.")
    if (heir := type_names.of_corpus(connection, corpus).former.get(new, old)) != old:
        raise CuralinkError(
            f"{new} is the former name of {heir}, and files that have it are read as {heir}; "
            "choose another name."
        )
    return new in types


def check_branches_agree(workspace: Workspace, corpus: Corpus, change: RenameType) -> None:
    for vocabulary in corpus_vocabularies(workspace, corpus):
        selections = vocabulary.branches.by_type
        if sum(serves(s.types, change.old) or serves(s.types, change.new) for s in selections) > 1:
            raise CuralinkError(
                f"{vocabulary.name} has other branches for {change.old} than for {change.new}; "
                "give both the same ones first."
            )


def documents_with_twins(
    workspace: Workspace, person: Person, corpus: Corpus, change: RenameType
) -> set[int]:
    """Find the documents in which the same words may be a mention of both types."""
    policy.require(person, Permission.SET_GUIDELINES)
    if not change.merges:
        return set()
    old, new = (
        {hit[:3] for hit in search(workspace, person, corpus, Query(type=name)).hits}
        for name in (change.old, change.new)
    )
    return {document for document, _, _ in old & new}
