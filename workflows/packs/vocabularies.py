"""Finds a pack's vocabularies in a workspace, and adds those that it lacks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import count
from pathlib import Path

from core.drafts import publish
from core.formats import packs
from core.formats.packs import PackedVocabulary, PackReader
from core.progress import Progress, stages
from core.synonymy.additions import is_local
from core.text.words import term_key
from core.vocabulary.concepts import Concept, serves
from db.vocabularies import vocabularies
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import corpus_vocabularies, list_corpora
from workflows.packs.additions import LocalIds, store_table_decisions, store_verdicts
from workflows.synonymy.local_concepts import check_ids_mean_the_same
from workflows.vocabularies.index_folders import index_folder, is_intact
from workflows.vocabularies.vocabularies import (
    clear_unused_releases,
    list_vocabularies,
    open_lexicon,
    store_release,
)
from workflows.vocabularies.vocabulary_types import TypeScope, publish_release
from workflows.workspace.workspace import Workspace, checked_name

_CONCEPTS_COMPARED = 400
_SHARED_BY_RELEASES = 0.5


class Placement(Enum):
    ADDED = auto()
    ON_REQUEST = auto()
    SAME_RELEASE = auto()
    OTHER_RELEASE = auto()


@dataclass(frozen=True, slots=True)
class Placed:
    """A pack's vocabulary, and the workspace's that takes its part."""

    packed: PackedVocabulary
    vocabulary: Vocabulary
    is_new: bool

    @property
    def kind(self) -> Placement:
        if self.is_new:
            return Placement.ON_REQUEST if self.vocabulary.on_request else Placement.ADDED
        is_same = self.vocabulary.release == self.packed.release
        return Placement.SAME_RELEASE if is_same else Placement.OTHER_RELEASE


def place_vocabularies(
    workspace: Workspace, pack: PackReader, unpacked: Path, name: str, progress: Progress
) -> tuple[list[Placed], LocalIds]:
    """Add the missing vocabularies in one step. No vocabulary of the workspace is replaced."""
    ids = LocalIds()
    with workspace.exclusive("vocabulary import", progress):
        clear_unused_releases(workspace)
        present = list_vocabularies(workspace)
        counterparts = _counterparts(workspace, present, pack, unpacked)
        taken = {vocabulary.name for vocabulary in present}
        names: list[str] = []
        releases: dict[str, int] = {}
        try:
            for (number, packed), step in stages(
                progress, list(enumerate(pack.contents.vocabularies))
            ):
                concepts, own = _read_concepts(pack, unpacked, number), counterparts[number]
                if own is None or own.release == packed.release:
                    keys = (key for concept in concepts for key in (concept.id, *concept.alt_ids))
                    ids.given |= {key: key for key in keys if is_local(key)}
                if own:
                    names.append(own.name)
                    continue
                free = _free_name(checked_name(packed.name, "vocabulary"), {*taken, *names})
                workspace.database.query(check_ids_mean_the_same, free, concepts)
                releases[free] = store_release(
                    workspace, free, packed.release, [name], concepts, step
                )
                _move_indexes(workspace, packed, unpacked)
                names.append(free)
            placed = _publish(workspace, pack, names, releases, ids, name)
        finally:
            clear_unused_releases(workspace)
    # An index of another format is built here, and not by the first page that needs it.
    open_lexicon(workspace, [place.vocabulary for place in placed])
    return placed, ids


def _publish(
    workspace: Workspace,
    pack: PackReader,
    names: Sequence[str],
    releases: dict[str, int],
    ids: LocalIds,
    pack_name: str,
) -> list[Placed]:
    named = list(zip(pack.contents.vocabularies, names, strict=True))
    shared = [v for v in list_vocabularies(workspace) if v.name_count and not v.on_request]
    in_use = [v for c in list_corpora(workspace) for v in corpus_vocabularies(workspace, c)]
    with workspace.database.write() as connection:
        for packed, name in named:
            if name in releases:
                # It mustn't join a corpus that is linked with other vocabularies.
                on_request = any(_overlap(packed, v) for v in shared) or bool(
                    in_use and not packed.types
                )
                scope = TypeScope(packed.types, on_request)
                publish_release(connection, releases[name], name, None, scope, packed.branches)
        stored = {vocabulary.name: vocabulary for vocabulary in vocabularies.listed(connection)}
        placed = [Placed(packed, stored[name], name in releases) for packed, name in named]
        for place in placed:
            store_verdicts(
                connection,
                place.vocabulary,
                place.packed.verdicts,
                ids,
                pack_name,
                only_concepts=not place.is_new,
            )
        used = [replace(place.vocabulary, types=place.packed.types) for place in placed]
        new = [vocabulary for vocabulary in used if vocabulary.name in releases]
        store_table_decisions(connection, pack.contents.table_decisions, used, new, ids, pack_name)
    return placed


def _overlap(packed: PackedVocabulary, other: Vocabulary) -> bool:
    return not packed.types or any(serves(other.types, name) for name in packed.types)


def _read_concepts(pack: PackReader, unpacked: Path, number: int) -> list[Concept]:
    try:
        return packs.read_concepts(packs.concepts_file(unpacked, number))
    except (FileNotFoundError, ValueError) as problem:
        name = pack.contents.vocabularies[number].name
        raise pack.damaged(f"the concepts of {name} can't be read") from problem


def _counterparts(
    workspace: Workspace, present: Sequence[Vocabulary], pack: PackReader, unpacked: Path
) -> list[Vocabulary | None]:
    """Match them one to one. The model has an encoder for each, which can't serve two at once."""
    matched = [
        _counterpart(workspace, present, packed, _read_concepts(pack, unpacked, number))
        if any(_overlap(packed, own) for own in present)
        else None
        for number, packed in enumerate(pack.contents.vocabularies)
    ]
    return [own if matched.count(own) == 1 else None for own in matched]


def _counterpart(
    workspace: Workspace,
    present: Sequence[Vocabulary],
    packed: PackedVocabulary,
    concepts: Sequence[Concept],
) -> Vocabulary | None:
    """Find the same release, or another with most of its concepts, for all its types."""
    named = [concept for concept in concepts if concept.name]
    sample = {c.id: c for c in named[:: max(len(named) // _CONCEPTS_COMPARED, 1)]}

    def likeness(own: Vocabulary) -> tuple[bool, bool, float]:
        found = workspace.database.query(vocabularies.find_concepts, own.id, sample)
        # Two labs' own lists may have the same numbers for different things.
        alike = sum(
            term_key(sample[key].name) in map(term_key, c.names) for key, c in found.items()
        )
        return own.release == packed.release, own.name == packed.name, alike / max(len(sample), 1)

    rated = [
        (likeness(own), own)
        for own in present
        if all(serves(own.types, name) for name in packed.types)
    ]
    fitting = [(rating, own) for rating, own in rated if rating[2] >= _SHARED_BY_RELEASES]
    return max(fitting, key=lambda pair: pair[0], default=(None, None))[1]


def _free_name(wanted: str, taken: set[str]) -> str:
    names = (f"{wanted[:90]}-{number}" for number in count(2))
    return next(name for name in names if name not in taken) if wanted in taken else wanted


def _move_indexes(workspace: Workspace, packed: PackedVocabulary, unpacked: Path) -> None:
    for selection in (packed.branches.in_use, *packed.branches.by_type):
        target = index_folder(workspace, selection.fingerprint(packed.release))
        source = unpacked / packs.INDEXES / target.name
        if not target.exists() and is_intact(source):
            publish(source, target)
