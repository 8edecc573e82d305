"""Vocabulary releases and their concepts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from operator import attrgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, bindparam, delete, select, update

from core.vocabulary.branches import BranchChoice, Selection
from core.vocabulary.concepts import Atom, Concept, Scope
from db import schema
from db.database import Database
from db.rows import chunked, delete_in_chunks, insert_pending, update_one
from db.schema import Visibility, vocabularies

_LISTS = ((schema.alternate_ids, "alternate"), (schema.parents, "parent"))


@dataclass(frozen=True, slots=True)
class Vocabulary:
    id: int
    name: str
    types: tuple[str, ...]
    on_request: bool
    """Only corpora that name it use it."""
    release: str
    """The fingerprint of all that was imported."""
    files: tuple[str, ...]
    release_concept_count: int
    branches: BranchChoice
    created_at: datetime

    @property
    def fingerprint(self) -> str:
        """It changes with the release, and with the choice of branches."""
        return self.branches.fingerprint(self.release)

    @property
    def concept_count(self) -> int:
        return self.branches.in_use.concept_count

    @property
    def name_count(self) -> int:
        return self.branches.in_use.name_count


_READY = (
    select(vocabularies)
    .where(vocabularies.c.visibility == Visibility.READY)
    .order_by(vocabularies.c.name)
)
_HEADINGS = select(*schema.concepts.c["concept", "spelling", "name"]).where(
    schema.concepts.c.vocabulary_id == bindparam("release"),
    schema.concepts.c.name != "",
    schema.concepts.c.concept.in_(bindparam("ids", expanding=True)),
)
_BY_ALTERNATE = (
    select(schema.alternate_ids.c.alternate, schema.concepts.c.concept)
    .where(
        schema.concepts.c.vocabulary_id == bindparam("release"),
        schema.concepts.c.name != "",
        schema.alternate_ids.c.vocabulary_id == bindparam("release"),
        schema.alternate_ids.c.alternate.in_(bindparam("ids", expanding=True)),
        schema.alternate_ids.c.concept == schema.concepts.c.concept,
    )
    .order_by(schema.concepts.c.position.desc())
)


def listed(connection: Connection) -> list[Vocabulary]:
    return [
        Vocabulary(
            row.id,
            row.name,
            tuple(row.types),
            row.on_request,
            row.fingerprint,
            tuple(row.files),
            row.concept_count,
            _read_branches(row.branches, Selection(row.concept_count, row.name_count)),
            row.created_at,
        )
        for row in connection.execute(_READY)
    ]


def _read_branches(stored: dict[str, Any] | None, whole: Selection) -> BranchChoice:
    if stored is None:
        return BranchChoice(whole)
    in_use, *by_type = (
        Selection(
            fields["concept_count"],
            fields["name_count"],
            tuple(map(tuple, fields["roots"])),
            tuple(fields["semantic_types"]),
            tuple(fields["types"]),
        )
        for fields in (stored["in_use"], *stored["by_type"])
    )
    return BranchChoice(in_use, tuple(by_type))


def set_branches(connection: Connection, release: int, choice: BranchChoice) -> None:
    stored = None if choice.is_whole else asdict(choice)
    update_one(connection, vocabularies, release, branches=stored)


def begin_release(
    connection: Connection,
    name: str,
    fingerprint: str,
    files: list[str],
    concepts: Sequence[Concept],
) -> int:
    whole = Selection.whole(concepts)
    return insert_pending(
        connection,
        vocabularies,
        name=name,
        types=[],
        on_request=False,
        fingerprint=fingerprint,
        files=files,
        concept_count=whole.concept_count,
        name_count=whole.name_count,
        semantic_types=sorted({kind for concept in concepts for kind in concept.semantic_types}),
    )


def publish(
    connection: Connection, release: int, name: str, types: Sequence[str], *, on_request: bool
) -> None:
    discard(connection, name)
    ready = {"visibility": Visibility.READY, "types": list(types), "on_request": on_request}
    update_one(connection, vocabularies, release, **ready)


def discard(connection: Connection, name: str) -> None:
    named = update(vocabularies).where(vocabularies.c.name == name)
    connection.execute(named.values(visibility=Visibility.DISCARDED))


def purge(database: Database) -> None:
    """Remove the releases that aren't ready. Call it only while no import runs."""
    with database.read() as connection:
        unready = select(vocabularies.c.id).where(vocabularies.c.visibility != Visibility.READY)
        releases = connection.scalars(unready).all()
    for release in releases:
        for table in (schema.concepts, schema.synonyms, *(table for table, _ in _LISTS)):
            delete_in_chunks(database, table, table.c.vocabulary_id == release, 5000)
        with database.write() as connection:
            connection.execute(delete(vocabularies).where(vocabularies.c.id == release))


def all_concepts(connection: Connection, release: int) -> list[Concept]:
    return _concepts(connection, release, None)


def semantic_types(connection: Connection, release: int) -> frozenset[str]:
    used = select(vocabularies.c.semantic_types).where(vocabularies.c.id == release)
    return frozenset(connection.scalar(used) or ())


def current_ids(connection: Connection, release: int, ids: Iterable[str]) -> dict[str, str]:
    """Map each id or alternate id of a named concept to that concept's id."""
    current: dict[str, str] = {}
    for chunk in chunked(ids, 500):
        asked = {"release": release, "ids": chunk}
        current |= dict(connection.execute(_BY_ALTERNATE, asked).all())
        current |= {concept: concept for concept in connection.scalars(_HEADINGS, asked)}
    return current


def find_concepts(connection: Connection, release: int, ids: Iterable[str]) -> dict[str, Concept]:
    """Load the named concepts, under the id or alternate id that was asked for."""
    current = current_ids(connection, release, ids)
    concepts = {
        concept.id: concept
        for chunk in chunked(set(current.values()), 500)
        for concept in _concepts(connection, release, chunk)
    }
    return {asked_id: concepts[concept] for asked_id, concept in current.items()}


def find_headings(connection: Connection, release: int, ids: Iterable[str]) -> dict[str, Concept]:
    """Do as `find_concepts` does, but load only each concept's spelling and preferred name."""

    def headings(keys: Iterable[str]) -> dict[str, Concept]:
        return {
            row.concept: Concept(*row)
            for chunk in chunked(keys, 500)
            for row in connection.execute(_HEADINGS, {"release": release, "ids": chunk})
        }

    wanted = set(ids)
    found = headings(wanted)
    current = current_ids(connection, release, wanted - found.keys())
    of_alternates = headings(set(current.values()))
    return found | {asked_id: of_alternates[concept] for asked_id, concept in current.items()}


def parents_of(connection: Connection, release: int, ids: Iterable[str]) -> dict[str, list[str]]:
    """Return the parents of each of the concepts that the release has, named or not."""
    table = schema.concepts
    by_concept: dict[str, list[str]] = {}
    for chunk in chunked(ids, 500):
        parents = _lists(connection, schema.parents, "parent", release, chunk)
        present = select(table.c.concept).where(_among(table, release, chunk))
        by_concept |= {concept: parents.get(concept, []) for concept in connection.scalars(present)}
    return by_concept


def _concepts(connection: Connection, release: int, ids: list[str] | None) -> list[Concept]:
    table = schema.concepts
    alternates, parents = (_lists(connection, *pair, release, ids) for pair in _LISTS)
    exact: dict[str, dict[str, None]] = defaultdict(dict)
    atoms: dict[str, list[Atom]] = defaultdict(list)
    names = _rows(connection, schema.synonyms, release, ids, "name", "source", "atom", "scope")
    for concept, name, source, atom, scope in names:
        if scope in (None, Scope.EXACT):
            exact[concept][name] = None
        if scope:
            atoms[concept].append(Atom(name, source, atom, Scope(scope)))
    rows = connection.execute(select(table).where(_among(table, release, ids)))
    return [
        Concept(
            row.concept,
            row.spelling,
            row.name,
            tuple(name for name in exact.get(row.concept, ()) if name != row.name),
            tuple(alternates.get(row.concept, ())),
            tuple(parents.get(row.concept, ())),
            row.definition,
            tuple(atoms.get(row.concept, ())),
            tuple(row.semantic_types or ()),
            tuple(row.replaced_by or ()),
        )
        for row in sorted(rows, key=attrgetter("position"))
    ]


def _lists(
    connection: Connection, table: Table, column: str, release: int, ids: list[str] | None
) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for concept, value in _rows(connection, table, release, ids, column):
        values.setdefault(concept, []).append(value)
    return values


def _rows(
    connection: Connection, table: Table, release: int, ids: list[str] | None, *columns: str
) -> Iterable[Any]:
    query = select(*table.c["concept", *columns]).where(_among(table, release, ids))
    return connection.execute(query.order_by(table.c.concept, table.c.position))


def _among(table: Table, release: int, ids: list[str] | None) -> ColumnElement[bool]:
    of_release = table.c.vocabulary_id == release
    return of_release if ids is None else of_release & table.c.concept.in_(ids)
