"""Imports, lists and deletes vocabularies, and opens their indexes."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

from core.corpus.batches import collection_paused
from core.curation.teams import Person
from core.errors import CuralinkError
from core.formats.file_sets import FileSet, base_name
from core.formats.tables.columns import Layouts
from core.formats.vocabularies.merging import merge_concepts
from core.formats.vocabularies.rrf import UmlsFilter
from core.formats.vocabularies.vocabulary_files import open_vocabulary_files, read_file_set
from core.linking.index import name_index
from core.linking.index.lexicon import Lexicon, ServedIndex
from core.linking.index.name_index import NameIndex
from core.progress import Progress, silent, stage, stages
from core.text.plurals import counted
from core.vocabulary.branches import Branch, BranchChoice, Selection
from core.vocabulary.concepts import Concept, serves
from core.vocabulary.outline import Outline
from core.vocabulary.semantic_types import UMLS_TYPE
from db.corpora import corpora
from db.rows import chunked
from db.vocabularies import vocabularies
from db.vocabularies.concept_streams import named_concepts, store_concepts, stored_outline
from db.vocabularies.vocabularies import Vocabulary
from workflows.synonymy.local_concepts import check_ids_mean_the_same
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.index_folders import (
    clear_unused_indexes,
    index_folder,
    index_name,
    is_intact,
    missing_indexes,
    write_index,
)
from workflows.vocabularies.releases import Retirements
from workflows.vocabularies.vocabulary_types import (
    TypeScope,
    UseRequest,
    awaits_type,
    publish_release,
    scope_of_a_umls,
)
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace, checked_name

_CONCEPTS_PER_REPORT = 5000


@dataclass(frozen=True, slots=True)
class VocabularyReport:
    vocabulary: str
    concepts: int
    names: int
    types: tuple[str, ...]
    unchanged: bool
    replaced: bool
    retired: list[str]
    warnings: list[str]
    awaits_type: bool
    branches: str | None
    """None where the whole release is in use."""
    concepts_in_release: int

    @classmethod
    def of(
        cls,
        stored: Vocabulary,
        previous: Vocabulary | None,
        retired: Sequence[str] = (),
        warnings: Sequence[str] = (),
    ) -> "VocabularyReport":
        return cls(
            stored.name,
            stored.concept_count,
            stored.name_count,
            stored.types,
            unchanged=previous == stored,
            replaced=previous is not None and previous != stored,
            retired=list(retired),
            warnings=[*_missing_type_warnings(stored), *warnings],
            awaits_type=awaits_type(stored),
            branches=None if stored.branches.is_whole else stored.branches.description,
            concepts_in_release=stored.release_concept_count,
        )

    @property
    def summary(self) -> str:
        served = ", ".join(self.types) or ("no type yet" if self.awaits_type else "all types")
        concepts = counted(self.concepts, "concept")
        content = f"{concepts} with {counted(self.names, 'name')}, for {served}"
        if not self.names:
            content = f"a hierarchy of {concepts}, without names"
        verb = "already held" if self.unchanged else "now holds" if self.replaced else "holds"
        summary = f"{self.vocabulary} {verb} {content}."
        if self.branches:
            summary += f" Chosen from {self.concepts_in_release:,}: {self.branches}."
        return summary


def list_vocabularies(workspace: Workspace) -> list[Vocabulary]:
    return workspace.database.query(vocabularies.listed)


def find_vocabulary(workspace: Workspace, name: str) -> Vocabulary | None:
    return {vocabulary.name: vocabulary for vocabulary in list_vocabularies(workspace)}.get(name)


def get_vocabulary(workspace: Workspace, name: str) -> Vocabulary:
    if vocabulary := find_vocabulary(workspace, name):
        return vocabulary
    names = ", ".join(vocabulary.name for vocabulary in list_vocabularies(workspace))
    advice = f"choose from {names}" if names else "import one with `curalink vocab import`"
    raise CuralinkError(f"There is no vocabulary named {name!r}; {advice}.")


@collection_paused()
def import_vocabulary(
    workspace: Workspace,
    person: Person,
    paths: Sequence[Path],
    name: str,
    types: Sequence[str] = (),
    progress: Progress = silent,
    *,
    branches: Sequence[Branch] = (),
    on_request: bool = False,
    umls_filter: UmlsFilter | None = None,
    layouts: Layouts | None = None,
    scratch: Path | None = None,
) -> VocabularyReport:
    """Load the files as one release of the named vocabulary, in place of its last.

    All of it is stored, and only its `branches` are indexed. Without `types` or `branches`, a new
    release keeps the last one's. Archives are unpacked under `scratch`, or the system's temporary
    folder.
    """
    policy.require(person, Permission.IMPORT)
    name = checked_name(name, "vocabulary")
    scope = TypeScope.parse(types, on_request=on_request)
    with open_vocabulary_files(paths, scratch, stage(progress, 0, 0)) as files:
        reading = stage(progress, 0, 0.35)
        concepts = merge_concepts(_read_concepts(files, umls_filter, layouts, reading))
    if not concepts:
        raise CuralinkError(
            f"There is no concept with a name or a parent for {name} in this input."
        )
    workspace.database.query(check_ids_mean_the_same, name, concepts)
    fingerprint, storing = _fingerprint(concepts), stage(progress, 0.35, 0.7)
    with workspace.exclusive("vocabulary import", progress):
        clear_unused_releases(workspace)
        previous = find_vocabulary(workspace, name)
        if not (scope or previous) and concepts[0].id.startswith(f"{UMLS_TYPE}:"):
            scope = workspace.database.query(scope_of_a_umls)
        request = UseRequest.of(previous, scope, branches)
        choice, members = _choose(workspace, request, fingerprint, concepts)
        try:
            if previous and previous.release == fingerprint:
                release = previous.id
            else:
                names = [base_name(source.name) for source in files.used]
                release = store_release(workspace, name, fingerprint, names, concepts, storing)
            _write_indexes(members, concepts, stage(progress, 0.7, 1))
            retirements = Retirements(name, [], [])
            if previous and previous.id != release:
                retirements = workspace.database.query(Retirements.between, previous, release)
            with workspace.database.write() as connection:
                publish_release(connection, release, name, previous, request.scope, choice)
                retirements.record(connection)
        finally:
            clear_unused_releases(workspace)
    retired = [concept.id for concept in retirements.removed]
    warnings = [*retirements.warnings, *files.warnings]
    return VocabularyReport.of(get_vocabulary(workspace, name), previous, retired, warnings)


def _choose(
    workspace: Workspace, request: UseRequest, release: str, concepts: Sequence[Concept]
) -> tuple[BranchChoice, dict[Path, set[str] | None]]:
    """Return the choice, and the concepts of each index that it lacks. None stands for all."""
    if request.is_whole:
        choice = BranchChoice(Selection.whole(concepts))
        return choice, dict.fromkeys(missing_indexes(workspace, release, choice))
    outline = Outline.of(concepts)
    choice = request.choose(outline)
    return choice, {
        folder: None if selection.is_whole else outline.members(selection)
        for folder, selection in missing_indexes(workspace, release, choice).items()
    }


def _write_indexes(
    members: dict[Path, set[str] | None], concepts: list[Concept], progress: Progress
) -> None:
    for done, ((folder, ids), report) in enumerate(stages(progress, list(members.items())), 1):
        chosen = [concept for concept in concepts if ids is None or concept.id in ids]
        if done == len(members):
            concepts.clear()
        write_index(folder, _reported(_drain(chosen), len(chosen), report))


def _missing_type_warnings(vocabulary: Vocabulary) -> list[str]:
    if not awaits_type(vocabulary):
        return []
    return [
        f"Which entity type does {vocabulary.name} serve? Until you say, no corpus uses it unless "
        "you choose it there; import it again with --type, or use `curalink vocab set-types`."
    ]


def set_vocabulary_types(
    workspace: Workspace, person: Person, name: str, types: Sequence[str]
) -> Vocabulary:
    policy.require(person, Permission.IMPORT)
    scope = TypeScope.parse(types)
    if scope is None:
        raise CuralinkError(f"Name an entity type for {name}, such as Disease.")
    rearrange_vocabulary(workspace, name, scope, ())
    return get_vocabulary(workspace, name)


def rearrange_vocabulary(
    workspace: Workspace,
    name: str,
    scope: TypeScope | None,
    branches: Sequence[Branch],
    progress: Progress = silent,
) -> VocabularyReport:
    """Change the types or branches of the stored release. Its new indexes are built first."""
    with workspace.exclusive("vocabulary import", progress):
        present = get_vocabulary(workspace, name)
        request, choice = UseRequest.of(present, scope, branches), present.branches
        try:
            if branches or choice.by_type:
                progress(0.0, f"Reading the hierarchy of {name}")
                choice = request.choose(
                    stored_outline(workspace.database, present, count_names=True)
                )
                missing = list(missing_indexes(workspace, present.release, choice).items())
                for (folder, selection), report in stages(stage(progress, 0.1, 1), missing):
                    concepts = named_concepts(workspace.database, present, selection=selection)
                    write_index(folder, _reported(concepts, selection.concept_count, report))
            workspace.database.apply(
                publish_release, present.id, name, present, request.scope, choice
            )
        finally:
            clear_unused_indexes(workspace)
    return VocabularyReport.of(get_vocabulary(workspace, name), present)


def delete_vocabulary(workspace: Workspace, person: Person, name: str) -> None:
    """Delete a vocabulary, also from the corpora's choices. Links to it stay, as bare ids."""
    policy.require(person, Permission.DELETE)
    get_vocabulary(workspace, name)
    with workspace.exclusive("vocabulary import"):
        with workspace.database.write() as connection:
            vocabularies.discard(connection, name)
            for corpus in corpora.listed(connection):
                if corpus.vocabularies and name in corpus.vocabularies:
                    others = [chosen for chosen in corpus.vocabularies if chosen != name]
                    corpora.set_vocabularies(connection, corpus.id, others or None)
        clear_unused_releases(workspace)


def open_lexicon(workspace: Workspace, chosen: Sequence[Vocabulary]) -> Lexicon:
    """Open an index for each vocabulary, or for each of its types that has its own branches."""
    served = []
    for vocabulary in chosen:
        in_release = partial(_resolve_in_release, workspace, vocabulary.id)
        for selection in vocabulary.branches.selections:
            types = vocabulary.types
            if selection.types:
                # A caller may have narrowed the vocabulary to some of its types.
                types = tuple(name for name in selection.types if serves(types, name))
            if types or not selection.types:
                index = open_index(workspace, vocabulary, selection)
                served.append(ServedIndex(index, types, None if selection.is_whole else in_release))
    return Lexicon(served)


def open_index(
    workspace: Workspace, vocabulary: Vocabulary, selection: Selection | None = None
) -> NameIndex:
    """Open the index of the names in use, or of one selection's.

    One that is missing or damaged is built again.
    """
    selection = selection or vocabulary.branches.in_use
    name = index_name(vocabulary, selection)
    folder = index_folder(workspace, selection.fingerprint(vocabulary.release))
    with suppress(OSError, ValueError):
        return _load_index(workspace, name, folder)
    with workspace.exclusive("vocabulary import"):
        # Whoever held the lock may have built it.
        if not is_intact(folder):
            clear_unused_indexes(workspace)
            write_index(folder, named_concepts(workspace.database, vocabulary, selection=selection))
        return _load_index(workspace, name, folder)


@cached(size=30_000)
def _resolve_in_release(workspace: Workspace, release: int, concept: str) -> str | None:
    return workspace.database.query(vocabularies.current_ids, release, [concept]).get(concept)


def fingerprints(chosen: Sequence[Vocabulary]) -> dict[str, str]:
    return {vocabulary.name: vocabulary.fingerprint for vocabulary in chosen}


def _index_stamp(folder: Path) -> object:
    """Return a stamp that changes with the files, so that a cached index is checked again."""
    files = (os.stat(f"{folder}/{name}") for name in name_index.FILES)  # noqa: PTH116 - for speed
    return tuple((file.st_ino, file.st_size, file.st_mtime_ns) for file in files)


@cached(size=24, stamp=lambda _, __, folder: _index_stamp(folder), once=True)
def _load_index(_: Workspace, name: str, folder: Path) -> NameIndex:
    return NameIndex(name, folder)


def _read_concepts(
    files: FileSet, umls_filter: UmlsFilter | None, layouts: Layouts | None, progress: Progress
) -> Iterator[Concept]:
    names = [base_name(source.name) for source in files.sources]
    step = f"Reading {', '.join(names) if len(names) <= 3 else counted(len(names), 'file')}"
    share = 0.0
    for chunk in chunked(read_file_set(files, umls_filter, layouts), _CONCEPTS_PER_REPORT):
        share = max(share, fmean(source.share_read for source in files.sources))
        progress(share, step)
        yield from chunk


def _fingerprint(concepts: list[Concept]) -> str:
    digest = hashlib.sha256()
    for concept in concepts:
        atoms = [field for atom in concept.atoms for field in atom]
        lists = concept.synonyms, concept.alt_ids, concept.parents, atoms, concept.semantic_types
        texts = concept.spelling, concept.name, concept.definition
        fields = *texts, *map("\x1f".join, (*lists, concept.replaced_by)), ""
        digest.update("\x1e".join(fields).encode())
    return digest.hexdigest()[:16]


def store_release(
    workspace: Workspace,
    name: str,
    fingerprint: str,
    file_names: list[str],
    concepts: list[Concept],
    progress: Progress,
) -> int:
    """Store a release that stays hidden until it is published."""
    with workspace.database.write() as connection:
        release = vocabularies.begin_release(connection, name, fingerprint, file_names, concepts)

    def report(done: int) -> None:
        progress(done / len(concepts), "Storing the concepts")

    store_concepts(workspace.database, release, concepts, report)
    return release


def _drain(concepts: list[Concept]) -> Iterator[Concept]:
    """Yield the concepts and empty the list, so that the index can use the freed memory."""
    concepts.reverse()
    while concepts:
        yield concepts.pop()


def _reported(concepts: Iterable[Concept], total: int, progress: Progress) -> Iterator[Concept]:
    for done, concept in enumerate(concepts):
        if done % _CONCEPTS_PER_REPORT == 0:
            progress(0.7 * done / total, "Indexing the names")
        yield concept
    progress(0.7, "Indexing the names' trigrams")


def clear_unused_releases(workspace: Workspace) -> None:
    vocabularies.purge(workspace.database)
    clear_unused_indexes(workspace)
