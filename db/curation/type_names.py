"""The renamings of entity types, which are conventions."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Connection, select

from core.curation.type_names import AS_STORED, Renaming, TypeNames
from db.curation import conventions as convention_rows
from db.curation.conventions import ConventionKind
from db.rows import IDS_PER_QUERY, chunked
from db.schema import actions, conventions, documents

_turn = actions.alias("turn")
# Most reads ask this, and building a query takes longer than running it.
_RENAMINGS = (
    select(actions.c.corpus_id, actions.c.id, conventions.c.subject, conventions.c.content)
    .add_columns(_turn.c.id)
    .join_from(conventions, actions)
    .outerjoin(_turn, _turn.c.undoes_id == actions.c.id)
    .where(conventions.c.kind == ConventionKind.TYPE_NAME)
    .order_by(conventions.c.id, _turn.c.id)
)


def add(connection: Connection, action: int, old: str, new: str, *, merges: bool) -> None:
    """Store a renaming. A merge has a second entry, in which the other type keeps its name."""
    for name in (old, new) if merges else (old,):
        convention_rows.add(connection, action, ConventionKind.TYPE_NAME, name, new)


def by_corpus(connection: Connection) -> dict[int, TypeNames]:
    """Return the names of each corpus in which a type was ever renamed."""
    pairs: dict[tuple[int, int], tuple[str, str]] = {}
    merging: set[int] = set()
    turns: dict[int, list[int]] = defaultdict(list)
    for corpus, action, old, new, turn in connection.execute(_RENAMINGS):
        if old == new:
            merging.add(action)
        else:
            pairs[corpus, action] = old, new
            turns[action] += [turn] if turn else []
    renamings = defaultdict(list)
    for (corpus, action), pair in pairs.items():
        renamings[corpus].append(Renaming(*pair, action, action in merging, tuple(turns[action])))
    return {corpus: TypeNames(tuple(listed)) for corpus, listed in renamings.items()}


def of_corpus(connection: Connection, corpus: int) -> TypeNames:
    return by_corpus(connection).get(corpus, AS_STORED)


def by_document(connection: Connection, ids: Collection[int]) -> dict[int, TypeNames]:
    """Return the names for those of the documents whose corpus ever renamed a type."""
    if not (names := by_corpus(connection) if ids else {}):
        return {}
    owners = select(documents.c.id, documents.c.corpus_id)
    return {
        document: names[corpus]
        for chunk in chunked(ids, IDS_PER_QUERY)
        for document, corpus in connection.execute(owners.where(documents.c.id.in_(chunk)))
        if corpus in names
    }
