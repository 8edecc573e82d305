"""Finds the mentions of a corpus's documents. No run changes one that a curator has touched."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from core.corpus.mentions import Mention
from core.curation.stored_mention import Detection
from core.curation.teams import Person
from core.detection.interface import MentionFinder
from core.errors import CuralinkError
from core.progress import Progress, silent, stage
from core.text.abbreviations import mention_keys
from core.text.plurals import counted
from core.vocabulary.concepts import entity_type, same_type, serves
from db.corpora import detections, documents
from db.corpora.corpora import Corpus, imported_files
from db.curation import assignments, type_names
from db.database import Connection
from db.rows import chunked, yield_to_writers
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import (
    CuratedDocument,
    corpus_types,
    corpus_vocabularies,
    curated_documents,
    unserved_types,
)
from workflows.curation.found_mentions import FoundMentions, Search
from workflows.models.kinds.registry import kind_of
from workflows.models.models import active_model, model_name, open_model
from workflows.models.nesting import is_nested
from workflows.models.predict import needs_predicting, predict_corpus
from workflows.models.renamed_types import renamed_detector
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.training.preparation import prepare_linking, ready_encoders
from workflows.training.training_data import Completeness, marked_done
from workflows.vocabularies.vocabularies import list_vocabularies, open_lexicon
from workflows.workspace.workspace import Workspace

_DOCUMENTS_PER_TRANSACTION = 20
_REMEDY = "train a model, or make another version active"
_GIVE_A_TYPE = "give it its type on the Vocabularies screen, or with `curalink vocab set-types`"


class NothingToFindError(CuralinkError):
    """No vocabulary or model says what the wanted types' mentions look like."""


@dataclass(frozen=True, slots=True)
class OpenedDetector:
    finder: MentionFinder
    notes: list[str]
    dropped_types: frozenset[str]
    """Earlier runs looked for these, and neither the model nor a vocabulary serves them now."""
    nested: bool = False


def open_detector(
    workspace: Workspace, corpus: Corpus, types: Sequence[str] = (), progress: Progress = silent
) -> OpenedDetector:
    """Open a detector for the types: by default the model's and the corpus's vocabularies'.

    It prepares those vocabularies first, so a page must not call it.
    """
    from core.detection.detector import Detector, TypeModel

    model = active_model(workspace, corpus)
    learned: dict[str, TypeModel] = {}
    renamed = workspace.database.query(type_names.of_corpus, corpus.id)
    wanted = [renamed.current(entity_type(name)) for name in types if name.strip()]
    if model:
        with open_model(workspace, model) as opened:
            imported, learned = opened.imported, renamed_detector(opened, model, renamed)
        if imported:
            finder = imported.only(wanted)
            if not finder.types:
                raise CuralinkError(
                    f"{model_name(model.id)} is another system's file, and has no "
                    f"{' or '.join(wanted)} mentions; {_REMEDY}."
                )
            return OpenedDetector(finder, [], _dropped_types(workspace, corpus, imported.types))
    dropped = _dropped_types(workspace, corpus, [*learned, *wanted])
    known = [*learned, *(name for name in corpus_types(workspace, corpus) if name not in dropped)]
    # Where all the corpus's types came from an earlier run, a changed one makes this a first run.
    begins_anew = dropped and not wanted and not _has_annotations(workspace, corpus)
    chosen = corpus_vocabularies(workspace, corpus, [] if begins_anew else [*known, *wanted])
    trained = [name for name, model in learned.items() if model.tagger or model.judge.is_trained]
    served = _assign_types(workspace, chosen, [*learned, *(wanted or known)], trained)
    offered = [*learned, *(name for vocabulary in served for name in vocabulary.types)]
    # A type is spelled as the model or the corpus spells it.
    kinds = dict.fromkeys(
        next(other for other in (*known, *offered, name) if same_type(name, other))
        for name in wanted or offered
    )
    missing = [name for name in kinds if not _is_among(name, offered)]
    if missing or not offered:
        raise _nothing_to_find(workspace, corpus, missing, chosen)
    prepare_linking(workspace, served, progress)
    lexicon, nested = open_lexicon(workspace, served), is_nested(workspace, corpus)
    models = {name: learned.get(name, TypeModel()) for name in kinds}
    used = {vocabulary.name: vocabulary for vocabulary in served}
    notes = [
        f"{unused.name} wasn't used, since {corpus.name} has no {' or '.join(unused.types)} "
        "mentions yet; name that type to find them."
        if unused.types
        else f"{unused.name} wasn't used, since it has no entity type; {_GIVE_A_TYPE}."
        for unused in (() if wanted else corpus_vocabularies(workspace, corpus, []))
        if unused.name not in used and len(unused.types) < 2
    ]
    notes += [
        _mixed_types_note(mixed)
        for mixed in _of_several_types(workspace, chosen)
        if mixed.name not in used or used[mixed.name].types != mixed.types
    ]
    if unlearned := [kind for kind, model in models.items() if not model.has_learned]:
        remedy = (
            "more documents in full and retrain" if model else "some documents in full and train"
        )
        notes.append(
            f"{' and '.join(unlearned)} mentions are found from the vocabulary alone. Review "
            f"{remedy}, to find them as you mark them."
        )
    detector = Detector(lexicon, models, ready_encoders(workspace, lexicon), nested=nested)
    return OpenedDetector(detector, notes, dropped, nested)


def uncovered_notes(corpus: Corpus, documents: int) -> list[str]:
    """Warn of the documents that an imported system, used as the detector, never saw."""
    if not documents:
        return []
    return [
        f"{model_name(corpus.active_model)} is another system's file, and lacks "
        f"{counted(documents, 'document')}. To find mentions there, {_REMEDY}."
    ]


def _untyped_names(workspace: Workspace) -> list[str]:
    listed = list_vocabularies(workspace)
    return [release.name for release in listed if release.name_count and not release.types]


def _assign_types(
    workspace: Workspace, chosen: Sequence[Vocabulary], types: Sequence[str], trained: Sequence[str]
) -> list[Vocabulary]:
    """Give each vocabulary the types that its names may be marked as. Leave out those with none.

    A name alone doesn't say which of several types it is of. The detector can say so only for its
    `trained` types, and for those that have branches of their own.
    """
    untyped = _untyped_names(workspace)
    typed = [vocabulary for vocabulary in chosen if vocabulary.name not in untyped]
    unserved = tuple(unserved_types(types, typed))
    served = []
    for vocabulary in chosen:
        assigned = vocabulary.types if vocabulary in typed else unserved
        if len(assigned) > 1 or (vocabulary not in typed and len(chosen) - len(typed) > 1):
            told_apart = [*trained, *vocabulary.branches.distinct_types]
            assigned = tuple(name for name in assigned if _is_among(name, told_apart))
        if assigned:
            served.append(replace(vocabulary, types=assigned))
    return served


def _is_among(name: str, types: Iterable[str]) -> bool:
    return any(same_type(name, other) for other in types)


def _of_several_types(workspace: Workspace, chosen: Sequence[Vocabulary]) -> list[Vocabulary]:
    untyped = _untyped_names(workspace)
    typed = (v for v in chosen if len(v.types) > 1 and v.name not in untyped)
    return [v for v in typed if not set(v.types) <= set(v.branches.distinct_types)]


def _mixed_types_note(vocabulary: Vocabulary) -> str:
    return (
        f"A name in {vocabulary.name} doesn't say whether it is {' or '.join(vocabulary.types)}; "
        "give each type its own branches under Vocabularies or with `curalink vocab set-branches`, "
        "import each type's names as a vocabulary of its own, or train on more annotated documents."
    )


def _dropped_types(workspace: Workspace, corpus: Corpus, known: Sequence[str]) -> frozenset[str]:
    coverage = workspace.database.query(detections.coverage, corpus.id).values()
    searched = {name for document in coverage for name in document.searched_for}
    untyped = _untyped_names(workspace)

    def is_served(name: str) -> bool:
        # An untyped vocabulary serves any type, but its own name is none.
        return _is_among(name, known) or any(
            serves(vocabulary.types, name) if vocabulary.types else name not in untyped
            for vocabulary in corpus_vocabularies(workspace, corpus, [name])
        )

    return frozenset(name for name in searched if not is_served(name))


def _has_annotations(workspace: Workspace, corpus: Corpus) -> bool:
    with workspace.database.read() as connection:
        return any(file.report["annotations"] for file in imported_files(connection, corpus.id))


def _nothing_to_find(
    workspace: Workspace, corpus: Corpus, missing: Sequence[str], chosen: Sequence[Vocabulary]
) -> NothingToFindError:
    for mixed in _of_several_types(workspace, chosen):
        if not missing or serves(mixed.types, missing[0]):
            return NothingToFindError(_mixed_types_note(mixed))
    untyped = _untyped_names(workspace)
    in_use = [vocabulary.name for vocabulary in chosen if vocabulary.name in untyped]
    if len(in_use) == 1:
        return NothingToFindError(
            f"{in_use[0]} has no entity type for its mentions; name the one type to find (--type), "
            f"or {_GIVE_A_TYPE}."
        )
    remedy = "import a vocabulary for their type, or train on annotated documents"
    if untyped:
        remedy = f"if {' or '.join(untyped)} is meant for them, {_GIVE_A_TYPE}"
    return NothingToFindError(
        f"{corpus.name} has no vocabulary or model for finding {' or '.join(missing) or 'any'} "
        f"mentions; {remedy}."
    )


@dataclass(slots=True)
class DetectionReport:
    corpus: str
    model: str
    documents: int = 0
    added: int = 0
    withdrawn: int = 0
    skipped: int = 0
    left_out: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        sentences = [
            f"Found {counted(self.added, 'new mention')} in "
            f"{counted(self.documents, 'document')} of {self.corpus} ({self.model})."
        ]
        if self.withdrawn:
            sentences.append(
                f"Withdrew {counted(self.withdrawn, 'undecided mention')} of an earlier run."
            )
        if self.left_out:
            left_out = counted(self.left_out, "mention")
            sentences.append(f"Left out, as curators rejected their words: {left_out}.")
        if self.skipped:
            skipped = counted(self.skipped, "document")
            sentences.append(f"Left alone, as fully annotated, done or blind: {skipped}.")
        return " ".join(sentences)


def count_unsearched(workspace: Workspace, person: Person, corpus: Corpus) -> int:
    policy.require(person, Permission.VIEW)
    return workspace.database.query(detections.count_unsearched, corpus.id)


def count_to_search_again(workspace: Workspace, person: Person, corpus: Corpus) -> int:
    """Count the open documents that were searched for a type which the active version learned."""
    policy.require(person, Permission.VIEW)
    model = active_model(workspace, corpus)
    if model is None or not kind_of(model).has_detector:
        return 0
    unlearned = {name for score in model.card.detection.values() for name in score.untrained_types}
    with workspace.database.read() as connection:
        closed = _closed_documents(connection, corpus)
        return sum(
            bool(coverage.searched_for - coverage.annotated_for - unlearned)
            for document, coverage in detections.coverage(connection, corpus.id).items()
            if document not in closed
        )


def detect_mentions(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    types: Sequence[str] = (),
    progress: Progress = silent,
) -> DetectionReport:
    """Find and store mentions. Each document changes in one step, so a stop is safe."""
    policy.require(person, Permission.TRAIN)
    with workspace.exclusive("detection", progress), workspace.database.read() as reading:
        progress(0.0, "Opening the detector")
        opened = open_detector(workspace, corpus, types, progress)
        report = DetectionReport(corpus.name, model_name(corpus.active_model))
        report.warnings += opened.notes
        completeness = Completeness(reading, corpus.id)
        writer = FoundMentions(reading, corpus, nested=opened.nested)
        closed = _closed_documents(reading, corpus)
        entries = documents.entries(reading, corpus.id)

        def open_types(document: CuratedDocument) -> list[str]:
            complete = completeness.of(document.entry.id, document.mentions)
            return [name for name in opened.finder.types if not _is_among(name, complete)]

        uncovered = 0
        unclosed = [entry for entry in entries if entry.id not in closed]
        for batch in curated_documents(reading, unclosed, with_removed=True):
            progress(0.6 * unclosed.index(batch[0].entry) / len(unclosed), "Finding mentions")
            _withdraw_dropped(workspace, corpus, batch, opened.dropped_types, completeness, report)
            wanted = [(document, names) for document in batch if (names := open_types(document))]
            detected = opened.finder.detect([document.annotated for document, _ in wanted])
            uncovered += sum(proposed is None for proposed in detected)
            searches = []
            for (document, names), proposed in zip(wanted, detected, strict=True):
                if proposed is not None:
                    coverage = completeness.coverage[document.entry.id]
                    searched = (coverage.searched_for - opened.dropped_types).union(names)
                    keys = _keys(document, [m for m in proposed if m.type in names])
                    searches.append(Search(document.entry.id, names, searched, keys))
            for chunk in chunked(searches, _DOCUMENTS_PER_TRANSACTION):
                workspace.database.apply(_store, corpus, writer, chunk, report)
                yield_to_writers()
    report.added, report.left_out = writer.added, writer.left_out
    report.withdrawn += writer.withdrawn
    report.skipped = len(entries) - report.documents - uncovered
    report.warnings += uncovered_notes(corpus, uncovered)
    model = active_model(workspace, corpus)
    if needs_predicting(workspace, person, corpus, model):
        predict_corpus(workspace, person, corpus, model, stage(progress, 0.6, 1))
    return report


def _keys(document: CuratedDocument, detected: list[Mention]) -> dict[Mention, str]:
    text = replace(document.annotated, mentions=tuple(detected))
    return dict(zip(detected, mention_keys(text), strict=True))


def _closed_documents(connection: Connection, corpus: Corpus) -> frozenset[int]:
    return assignments.blind_documents(connection, corpus.id) | marked_done(connection, corpus.id)


def _withdraw_dropped(
    workspace: Workspace,
    corpus: Corpus,
    batch: Sequence[CuratedDocument],
    dropped: frozenset[str],
    completeness: Completeness,
    report: DetectionReport,
) -> None:
    """Withdraw the untouched mentions of types that nothing serves any more."""
    if not dropped:
        return
    with workspace.database.write() as connection:
        closed = _closed_documents(connection, corpus)
        batch = [document for document in batch if document.entry.id not in closed]
        touched = detections.ever_decided(connection, [document.entry.id for document in batch])
        for document in batch:
            stale = [
                mention.id
                for mention in document.mentions
                if mention.detection is Detection.FOUND and mention.imported.type in dropped
                if mention.id not in touched
            ]
            detections.set_state(connection, stale, Detection.WITHDRAWN)
            searched_for = completeness.coverage[document.entry.id].searched_for
            if searched_for & dropped:
                detections.record_search(connection, document.entry.id, searched_for - dropped)
            report.withdrawn += len(stale)
        detections.raise_revision(connection, corpus.id)


def _store(
    connection: Connection,
    corpus: Corpus,
    writer: FoundMentions,
    searches: Sequence[Search],
    report: DetectionReport,
) -> None:
    """Store the searches, but not of documents that curators have closed meanwhile."""
    closed = _closed_documents(connection, corpus)
    searches = [search for search in searches if search.document not in closed]
    writer.store(connection, searches)
    report.documents += len(searches)
