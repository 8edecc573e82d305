"""Links documents that aren't in the workspace, a batch at a time."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from cachetools import LRUCache

from core.corpus.documents import Document
from core.corpus.linked_documents import (
    Marks,
    parts_only,
    with_detected,
    with_predictions,
    without_listed_parts,
)
from core.corpus.mentions import AnnotatedText, read_mentions
from core.curation.teams import Person
from core.detection.interface import without_overlaps
from core.formats.corpora.corpus_files import OutputFormat
from core.linking.interface import Linker, Prediction, predicted_link
from core.progress import Progress, silent
from core.relations.predicted import after_linking
from core.text.abbreviations import mention_keys
from core.text.plurals import counted
from core.text.words import repeat_key
from core.vocabulary.current_ids import CurrentIds
from db.corpora.corpora import Corpus
from db.corpora.mentions import keys_worked_on
from db.curation import actions
from db.vocabularies import synonym_verdicts
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import corpus_vocabularies, unserved_types
from workflows.corpora.corpus_ids import corpus_ids
from workflows.models.detect import open_detector, uncovered_notes
from workflows.models.models import active_model, load_linker, model_name
from workflows.models.predict import DecisionLayer, with_decision
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.training.preparation import prepare_linking
from workflows.vocabularies.concepts import concept_name, describe_concepts, spelling
from workflows.vocabularies.current_ids import current_ids
from workflows.vocabularies.vocabularies import open_lexicon
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace

_LINKERS_KEPT = 8
_WITHOUT_A_MODEL = (OutputFormat.PUBTATOR, OutputFormat.JSON_LINES)


@dataclass(frozen=True, slots=True)
class Tally:
    """What was linked. Batches' tallies add up, whichever process made them."""

    documents: int = 0
    mentions: int = 0
    unsearched: int = 0
    """The documents that an imported system, used as the detector, never saw."""
    unserved: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()
    """About the model and the detector."""
    stranded_relations: int = 0
    """The files' own, on a concept that no mention has now."""

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.documents + other.documents,
            self.mentions + other.mentions,
            self.unsearched + other.unsearched,
            self.unserved | other.unserved,
            self.notes or other.notes,
            self.stranded_relations + other.stranded_relations,
        )

    def warnings(self, corpus: Corpus) -> list[str]:
        warnings = list(self.notes)
        if self.unserved:
            warnings.append(f"No vocabulary serves the type(s) {', '.join(sorted(self.unserved))}.")
        if self.stranded_relations:
            warnings.append(
                f"Kept {counted(self.stranded_relations, 'relation')} on a concept that no mention "
                "is linked to now; `curalink relate` predicts relations for the new links."
            )
        return warnings + uncovered_notes(corpus, self.unsearched)


@dataclass(frozen=True, slots=True)
class LinkedBatch:
    documents: list[Document]
    names: dict[str, str]
    """Of the concepts that they link to, by id."""
    tally: Tally


@dataclass(frozen=True, slots=True)
class _OpenedLinker:
    vocabularies: Sequence[Vocabulary]
    linker: Linker
    current_ids: CurrentIds


class DocumentLinker:
    """A corpus's active model, with the curators' decisions laid over it.

    Threads may share one, and take turns. It opens a vocabulary when a mention first needs it.
    """

    def __init__(
        self,
        workspace: Workspace,
        person: Person,
        corpus: Corpus,
        *,
        detect: Sequence[str] | None = None,
        nested: bool | None = None,
        progress: Progress = silent,
    ) -> None:
        """Open the model. `detect` names the types to find first; empty stands for all.

        `nested` overrides the corpus's choice.
        """
        policy.require(person, Permission.VIEW)
        self._workspace, self._corpus, self._progress = workspace, corpus, progress
        self.model = model_name(corpus.active_model)
        self._version = active_model(workspace, corpus)
        self._detector = None
        if detect is not None:
            asked = corpus if nested is None else replace(corpus, nested=nested)
            self._detector = open_detector(workspace, asked, detect, progress)
        notes = list(self._detector.notes) if self._detector else []
        if self._version is None:
            notes.append(
                f"{corpus.name} has no active model, so the links come from its vocabularies alone."
            )
        self.tally = Tally(notes=tuple(notes))
        self._linkers: LRUCache[frozenset[str], _OpenedLinker] = LRUCache(_LINKERS_KEPT)
        self._vocabularies: dict[int, Vocabulary] = {}
        self._turn = threading.RLock()

    @property
    def warnings(self) -> list[str]:
        """What the user should know about the model, and about all that it has linked so far."""
        return self.tally.warnings(self._corpus)

    def link(self, documents: Sequence[Document]) -> list[Document]:
        """Return the documents with predicted links in place of their own."""
        return self.link_batch(documents).documents

    def link_batch(
        self, documents: Sequence[Document], file_format: OutputFormat = OutputFormat.BIOC_XML
    ) -> LinkedBatch:
        """Link the documents, and leave out the marks for which the format has no place."""
        with self._turn:
            batch, unsearched = list(map(without_listed_parts, documents)), 0
            if self._detector:
                batch, unsearched = self._with_detected(batch)
            texts = [read_mentions(document) for document in batch]
            types = _types_in(texts)
            # Parts are linked apart, so that they give away nothing about their composites.
            by_annotation: list[dict[int | None, Prediction]] = [{} for _ in texts]
            for group in (texts, list(map(parts_only, texts))):
                marked = {at: text for at, text in enumerate(group) if text.mentions}
                answers = self._predict(list(marked.values()), types, alternatives=False)
                for (at, text), predicted in zip(marked.items(), answers, strict=True):
                    positions = (mention.annotation for mention in text.mentions)
                    by_annotation[at].update(zip(positions, predicted, strict=True))
            ids = {i for found in by_annotation for p in found.values() for i in predicted_link(p)}
            vocabularies = self._opened(types).vocabularies if types else ()
            spellings, names = self._describe(vocabularies, ids)
            unserved = frozenset(unserved_types(types, vocabularies))
            mentions = sum(map(len, by_annotation))
            tally = Tally(len(batch), mentions, unsearched, unserved, self.tally.notes)
            self.tally += tally
        marks = Marks(
            has_confidence=file_format is not OutputFormat.PUBTATOR,
            model=None if file_format in _WITHOUT_A_MODEL else self.model,
        )
        linked = [
            with_predictions(document, text, predicted, spellings, marks)
            for document, text, predicted in zip(batch, texts, by_annotation, strict=True)
        ]
        related = list(map(after_linking, linked))
        stranded = Tally(stranded_relations=sum(number for _, number in related))
        with self._turn:
            self.tally += stranded
        return LinkedBatch([document for document, _ in related], names, tally + stranded)

    def predict(
        self, texts: Sequence[AnnotatedText], *, alternatives: bool = True
    ) -> list[list[Prediction]]:
        """Return the ranked candidates of each mention that the texts have. Nothing is detected."""
        with self._turn:
            return self._predict(texts, _types_in(texts), alternatives=alternatives)

    def name_of(self, concept: str) -> str:
        """Name a concept that it has linked to. Return nothing if no vocabulary has it."""
        return concept_name(self._workspace, list(self._vocabularies.values()), concept)

    def _predict(
        self, texts: Sequence[AnnotatedText], types: frozenset[str], *, alternatives: bool
    ) -> list[list[Prediction]]:
        if not any(text.mentions for text in texts):
            return [[] for _ in texts]
        opened, keys = self._opened(types), [mention_keys(text) for text in texts]
        layer = None
        # Most short texts have no decided words, and reading the layer takes longer than linking.
        if wanted := _decided_keys(self._workspace, self._corpus).intersection(chain(*keys)):
            with self._workspace.database.read() as connection:
                layer = DecisionLayer(
                    self._workspace, connection, self._corpus, wanted, from_test_split=False
                )
        return [
            [
                with_decision(
                    opened.current_ids.prediction(mention.type, prediction),
                    layer.find(mention.type, key, None) if layer else None,
                )
                for mention, key, prediction in zip(text.mentions, own_keys, predicted, strict=True)
            ]
            for text, own_keys, predicted in zip(
                texts, keys, opened.linker.predict(texts, alternatives=alternatives), strict=True
            )
        ]

    def _opened(self, types: frozenset[str]) -> _OpenedLinker:
        """Open the linker with the vocabularies that serve these types, and the detected ones."""
        types = types.union(self._detector.finder.types if self._detector else ())
        if types not in self._linkers:
            workspace = self._workspace
            chosen = corpus_vocabularies(workspace, self._corpus, sorted(types))
            opened = next((o for o in self._linkers.values() if o.vocabularies == chosen), None)
            if opened is None:
                if self._version is None:
                    prepare_linking(workspace, chosen, self._progress)
                linker = load_linker(workspace, self._version, open_lexicon(workspace, chosen))
                opened = _OpenedLinker(chosen, linker, current_ids(workspace, self._corpus, chosen))
            self._linkers[types] = opened
            self._vocabularies = self._vocabularies | {v.id: v for v in chosen}
        return self._linkers[types]

    def _describe(
        self, vocabularies: Sequence[Vocabulary], ids: set[str]
    ) -> tuple[dict[str, str], dict[str, str]]:
        """Spell each concept as an export does, with the corpus's id for it, and name that id."""
        usual = corpus_ids(self._workspace, self._corpus)
        written = {concept: usual.link((concept,))[0] for concept in ids}
        concepts = describe_concepts(self._workspace, vocabularies, written.values(), briefly=True)
        spellings = {concept: spelling(own_id, concepts) for concept, own_id in written.items()}
        return spellings, {own_id: concept.name for own_id, concept in concepts.items()}

    def _with_detected(self, batch: list[Document]) -> tuple[list[Document], int]:
        """Add detected mentions to the documents' own, and count those that weren't searched."""
        assert self._detector
        texts = [read_mentions(document) for document in batch]
        detected, nested = self._detector.finder.detect(texts), self._detector.nested
        changed = [
            with_detected(document, without_overlaps(mentions or (), text.mentions, nested=nested))
            for document, text, mentions in zip(batch, texts, detected, strict=True)
        ]
        return changed, sum(mentions is None for mentions in detected)


@cached(size=4, stamp=lambda workspace, _: workspace.database.query(actions.last_id))
def _decided_keys(workspace: Workspace, corpus: Corpus) -> set[str]:
    """Collect the keys of which a decision or an accepted synonym may speak."""
    with workspace.database.read() as connection:
        terms = synonym_verdicts.judged_terms(connection)
        return keys_worked_on(connection, corpus.id).union(map(repeat_key, terms))


def _types_in(texts: Iterable[AnnotatedText]) -> frozenset[str]:
    return frozenset(mention.type for text in texts for mention in text.mentions)
