"""Keeps a corpus's linker and detectors open between calls, until what they rest on changes."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from cachetools import LRUCache

from core.detection.interface import MentionFinder
from core.errors import CuralinkError
from core.synonymy.additions import is_local
from core.vocabulary.concepts import same_type
from db.corpora import documents
from db.corpora.corpora import Corpus
from db.curation import actions
from db.vocabularies import retired, vocabularies
from workflows.batches.document_linker import DocumentLinker
from workflows.coding.target import Target, corpus_targets
from workflows.corpora.corpus_ids import corpus_ids
from workflows.models.detect import open_detector
from workflows.models.nesting import is_nested
from workflows.teams.policy import operator
from workflows.vocabularies.concepts import describe_concepts, spelling
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.caches import StampedCache, cached
from workflows.workspace.workspace import Workspace

_CHOICES_KEPT = 8
_CONCEPTS_KEPT = 20_000


class OpenedCorpus:
    """Hold `turn` while you open or run one of its models."""

    def __init__(self, workspace: Workspace, corpus: Corpus) -> None:
        self._workspace, self._corpus = workspace, corpus
        self.turn = threading.RLock()
        self.targets = corpus_targets(workspace, corpus)
        self.vocabularies = list({v.id: v for t in self.targets for v in t.vocabularies}.values())
        self._usual_ids = corpus_ids(workspace, corpus)
        self._described = StampedCache(_CONCEPTS_KEPT)
        self._finders: LRUCache[object, MentionFinder] = LRUCache(_CHOICES_KEPT)
        self._linkers: LRUCache[object, DocumentLinker] = LRUCache(_CHOICES_KEPT)

    def targets_for(self, entity_type: str | None) -> list[Target]:
        if not self.targets:
            raise CuralinkError(
                f"{self._corpus.name} has no vocabulary; import one for its entity types first."
            )
        if not entity_type:
            return self.targets
        for target in self.targets:
            if same_type(target.type, entity_type):
                return [target]
        for target in self._serving(entity_type):
            return [target]
        offered = ", ".join(target.type for target in self.targets)
        raise CuralinkError(
            f"No vocabulary serves the type {entity_type!r}; choose from {offered}."
        )

    def finder(self, types: Sequence[str], nested: bool | None) -> MentionFinder:
        key = tuple(types), nested
        if key not in self._finders:
            corpus = self._corpus if nested is None else replace(self._corpus, nested=nested)
            self._finders[key] = open_detector(self._workspace, corpus, types).finder
            for name in self._finders[key].types:
                self._serving(name)
        return self._finders[key]

    def linker(
        self, detect: Sequence[str] | None = None, nested: bool | None = None
    ) -> DocumentLinker:
        key = None if detect is None else tuple(detect), nested
        if key not in self._linkers:
            # It is shared among people, each of whom has been checked. It shows no blind work.
            self._linkers[key] = DocumentLinker(
                self._workspace, operator("reader"), self._corpus, detect=detect, nested=nested
            )
        return self._linkers[key]

    def describe(self, ids: set[str]) -> dict[str, tuple[str, str]]:
        """Spell each concept as an export does, with the corpus's id for it, and name it."""
        described = {concept: self._described.get(concept) for concept in ids}
        if missing := [concept for concept, known in described.items() if known is None]:
            written = {concept: self._usual_ids.link((concept,))[0] for concept in missing}
            concepts = describe_concepts(
                self._workspace, self.vocabularies, written.values(), briefly=True
            )
            for concept, key in written.items():
                name = concepts[key].name if key in concepts else ""
                described[concept] = spelling(key, concepts), name
                # A release never changes, but an editor may make or undo a local concept.
                if name and not is_local(concept):
                    self._described.put(concept, described[concept])
        return described

    def _serving(self, entity_type: str) -> list[Target]:
        """Find the vocabularies for a type that the corpus has no mentions of, and keep them."""
        targets = corpus_targets(self._workspace, self._corpus, entity_type)
        serving = [target for target in targets if same_type(target.type, entity_type)]
        with self.turn:
            used = (*self.vocabularies, *(v for target in serving for v in target.vocabularies))
            self.vocabularies = list({v.id: v for v in used}.values())
        return serving


def _last_change(workspace: Workspace, corpus: Corpus) -> object:
    with workspace.database.read() as connection:
        revision = documents.revision(connection, corpus.id)
        return actions.last_id(connection), revision, vocabularies.listed(connection)


@cached(size=8, stamp=_last_change)
def _what_it_rests_on(workspace: Workspace, corpus: Corpus) -> object:
    """Most decisions change none of this, and so leave the models open."""
    replacements = workspace.database.query(retired.replacements, corpus.id)
    targets = corpus_targets(workspace, corpus)
    ids = replacements, corpus_ids(workspace, corpus)
    return list_vocabularies(workspace), targets, is_nested(workspace, corpus), ids


open_corpus_model = cached(size=4, stamp=_what_it_rests_on)(OpenedCorpus)
