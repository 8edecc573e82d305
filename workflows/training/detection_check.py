"""Scores a new model's detection beside its baseline's, so that few documents can't do harm.

It is scored on the held-out documents. Where those have few mentions, the training documents are
cross-validated too, and a type's learned detector is dropped if the untrained one did better.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from core.corpus.mentions import AnnotatedText, Label, Mention
from core.detection.detector import Detector, TypeModel
from core.detection.storage import detector_fingerprint, load_detector, save_detector
from core.errors import CuralinkError
from core.evaluation.detection import FoundMarks
from core.linking.index.lexicon import Lexicon
from core.linking.interface import Linker, Prediction, predicted_link
from core.model_folders.model_cards import DetectionScore
from core.progress import Progress
from db.corpora.corpora import Corpus
from db.curation import type_names
from db.models.models import ModelVersion
from trainers.detector import DetectorSettings, train_detector
from workflows.models.kinds.base import BASE_FOLDER, Model
from workflows.models.kinds.registry import kind_of
from workflows.models.models import active_model, load_linker, open_model
from workflows.models.nesting import nesting_with
from workflows.models.renamed_types import renamed_detector
from workflows.training.preparation import ready_encoders
from workflows.training.training_data import TrainingData, teaches
from workflows.workspace.workspace import Workspace

Detections = dict[Hashable, list[list[Mention]]]

_FOLDS = 3
_ENOUGH_HELD_OUT = 200
"""With so many held-out mentions, the held-out score alone would show a loss."""
_MOST_CHARACTERS = 400_000
"""Cross-validation trains three more detectors, so it is kept to about 300 abstracts."""
_LEAST_LOSS = 0.01
"""Each fold learns from less than the model does, so a smaller loss is no reason to drop it."""


@dataclass(frozen=True, slots=True)
class _System:
    detector: Mapping[str, TypeModel]
    linker: Linker
    version: int | None = None
    trained_on: Collection[str] = ()
    """Its detector has no folds, so it would only repeat the labels of these texts."""

    def unseen(self, documents: Sequence[AnnotatedText]) -> list[AnnotatedText]:
        return [d for d in documents if d.text.fingerprint not in self.trained_on]


@dataclass(frozen=True, slots=True)
class BaselineMarks:
    version: int | None
    documents: frozenset[str]
    """The fingerprints of those that its detector didn't learn from."""
    marks: FoundMarks
    detections: Detections

    def scored(self, documents: Sequence[AnnotatedText]) -> list[AnnotatedText]:
        return [document for document in documents if document.text.fingerprint in self.documents]


class MarkFinder:
    """Finds and links the mentions of raw text. It runs a detector once on the same documents."""

    def __init__(self, workspace: Workspace, lexicon: Lexicon) -> None:
        self._workspace, self._lexicon = workspace, lexicon
        self.encoders = ready_encoders(workspace, lexicon)
        self.detections: Detections = {}

    def of_baseline(
        self,
        corpus: Corpus,
        model: ModelVersion | None,
        linker: Linker,
        documents: Sequence[AnnotatedText],
    ) -> BaselineMarks | None:
        """Use the model with its `linker`, or the untrained one if it has no detector to score."""
        if not (documents := _scorable(documents)):
            return None
        system = self._open(corpus, model, linker)
        if not (system and system.unseen(documents)):
            system = _System(
                {}, load_linker(self._workspace, None, self._lexicon) if model else linker
            )
        documents = system.unseen(documents)
        marks = self.found(system, documents, self.is_nested(corpus, system))
        unseen = frozenset(document.text.fingerprint for document in documents)
        return BaselineMarks(system.version, unseen, marks, self.detections)

    def found(
        self, system: _System, documents: Sequence[AnnotatedText], nested: bool
    ) -> FoundMarks:
        models = {name: system.detector.get(name, TypeModel()) for name in _types(documents)}
        key = detector_fingerprint(models), nested, *(d.text.fingerprint for d in documents)
        if key not in self.detections:
            detector = Detector(self._lexicon, models, self.encoders, nested=nested)
            self.detections[key] = detector.detect(documents)
        detected = [
            AnnotatedText(document.id, document.text, tuple(mentions))
            for document, mentions in zip(documents, self.detections[key], strict=True)
        ]
        predicted = system.linker.predict(detected, out_of_fold=True)
        linked = [
            replace(text, mentions=tuple(map(_with_link, text.mentions, predictions)))
            for text, predictions in zip(detected, predicted, strict=True)
        ]
        return FoundMarks.of(documents, list(map(self._lexicon.resolve_document, linked)))

    def is_nested(self, corpus: Corpus, system: _System) -> bool:
        return nesting_with(self._workspace, corpus, system.detector)

    def _open(self, corpus: Corpus, model: ModelVersion | None, linker: Linker) -> _System | None:
        if model is None or not kind_of(model).has_detector:
            return None
        try:
            with open_model(self._workspace, model) as opened:
                examples = opened.memory.examples if opened.memory else ()
                trained_on = {example.document for example in examples}
                names = self._workspace.database.query(type_names.of_corpus, corpus.id)
                return _System(renamed_detector(opened, model, names), linker, model.id, trained_on)
        except CuralinkError:
            return None


class DetectionCheck:
    def __init__(
        self, workspace: Workspace, data: TrainingData, trained: Model, linker: Linker
    ) -> None:
        self._workspace, self._data = workspace, data
        self._finder = MarkFinder(workspace, data.lexicon)
        self._new = _System(trained.detector(), linker)
        inherited = trained.folder / BASE_FOLDER
        base = load_detector(inherited) if inherited.is_dir() else {}
        self._base = {name: base[name] for name in base.keys() & self._new.detector.keys()}
        """What it started from, and falls back on: a pack's detector, else the untrained one."""
        self._complete = _scorable(data.train)
        self._cross_validated: FoundMarks | None = None
        self._dropped: list[str] = []

    def keep_the_better_detector(self, folder: Path, progress: Progress) -> None:
        """Cross-validate if that is needed and cheap, and write the outcome into the folder."""
        if not self._calls_for_cross_validation():
            return
        nested = self._finder.is_nested(self._data.corpora[0], self._new)
        learned = self._cross_validate(nested, progress)
        untrained = self._finder.found(
            replace(self._new, detector=self._base), self._complete, nested
        )
        self._dropped = [
            name
            for name in self._new.detector
            if learned.of_type(name).f1 < untrained.of_type(name).f1 - _LEAST_LOSS
        ]
        self._cross_validated = FoundMarks.joined(
            (untrained if name in self._dropped else learned).of_type(name)
            for name in _types(self._complete)
        )
        if self._dropped:
            kept = {
                name: self._base.get(name, TypeModel(nested=model.nested))
                if name in self._dropped
                else model
                for name, model in self._new.detector.items()
            }
            self._new = replace(self._new, detector=kept)
            # No later run may take it for what these documents teach.
            save_detector(kept, "", folder)

    def score(self, corpus: Corpus, baseline: BaselineMarks | None) -> DetectionScore | None:
        """Score both models on documents that neither one's detector learned from, if any.

        `baseline` is None where no held-out document can be scored.
        """
        if baseline:
            documents = baseline.scored(_scorable(self._data.held_out[corpus.name]))
            self._finder.detections |= baseline.detections
            new = self._finder.found(
                self._new, documents, self._finder.is_nested(corpus, self._new)
            )
            old = baseline
        elif self._cross_validated and (in_training := self._baseline_in_training(corpus)):
            old, documents = in_training, in_training.scored(self._complete)
            new = self._cross_validated.in_documents(documents)
        else:
            return None
        return DetectionScore(
            documents=len(documents),
            mentions=len(new.gold),
            f1=new.f1,
            baseline=old.version,
            baseline_f1=old.marks.f1,
            clearly_lower=new.is_clearly_worse_than(old.marks),
            cross_validated=baseline is None,
            untrained_types=self._dropped,
        )

    def _baseline_in_training(self, corpus: Corpus) -> BaselineMarks | None:
        model, lexicon = active_model(self._workspace, corpus), self._data.lexicon
        if model and kind_of(model).has_detector:
            with suppress(CuralinkError):
                linker = load_linker(self._workspace, model, lexicon)
                return self._finder.of_baseline(corpus, model, linker, self._complete)
        untrained = load_linker(self._workspace, None, lexicon)
        return self._finder.of_baseline(corpus, None, untrained, self._complete)

    def _calls_for_cross_validation(self) -> bool:
        held_out = _scorable([d for documents in self._data.held_out.values() for d in documents])
        taught = (d for d in self._data.train if teaches(d))
        return (
            len(self._complete) > 1
            and sum(len(document.mentions) for document in held_out) < _ENOUGH_HELD_OUT
            and sum(len(block.text) for d in taught for block in d.text.blocks) <= _MOST_CHARACTERS
        )

    def _cross_validate(self, nested: bool, progress: Progress) -> FoundMarks:
        texts = sorted({document.text.fingerprint for document in self._complete})
        folds, marks = min(_FOLDS, len(texts)), []
        for fold in range(folds):
            progress(fold / folds, "Cross-validating the detector")
            left_out = set(texts[fold::folds])
            others = [d for d in self._data.train if d.text.fingerprint not in left_out]
            detector = train_detector(
                others,
                self._data.lexicon,
                DetectorSettings(),
                encoders=self._finder.encoders,
                base=self._base,
            )
            scored = [d for d in self._complete if d.text.fingerprint in left_out]
            marks.append(self._finder.found(replace(self._new, detector=detector), scored, nested))
        return FoundMarks.joined(marks)


def _scorable(documents: Sequence[AnnotatedText]) -> list[AnnotatedText]:
    """Keep the documents that are complete for a type, unless none of them has a link."""
    complete = [document for document in documents if document.complete_for]
    return complete if FoundMarks.of(complete, complete).gold else []


def _types(documents: Sequence[AnnotatedText]) -> list[str]:
    return sorted({name for document in documents for name in document.complete_for})


def _with_link(mention: Mention, prediction: Prediction) -> Mention:
    parts = prediction[0].parts if prediction else ()
    return replace(mention, label=Label(predicted_link(prediction), parts=parts))
