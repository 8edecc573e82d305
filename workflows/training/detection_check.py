"""Scores a new model's detection beside its baseline's, so that few documents can't do harm.

It is scored on the held-out documents. Where those have few mentions, the training documents are
cross-validated too, and a type's learned detector is dropped if the untrained one did better.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from core.corpus.mentions import AnnotatedText, Label, Mention
from core.detection.detector import Detector, TypeModel
from core.detection.storage import load_detector, save_detector
from core.errors import CuralinkError
from core.evaluation.detection import FoundMarks
from core.linking.interface import Linker, Prediction, predicted_link
from core.model_folders.model_cards import DetectionScore
from core.progress import Progress
from db.corpora.corpora import Corpus
from db.models.models import ModelVersion
from trainers.detector import DetectorSettings, train_detector
from workflows.models.kinds.base import BASE_FOLDER, Model
from workflows.models.kinds.registry import kind_of
from workflows.models.models import load_linker, open_model
from workflows.models.nesting import nesting_with
from workflows.training.preparation import ready_encoders
from workflows.training.training_data import TrainingData, teaches
from workflows.workspace.workspace import Workspace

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


class DetectionCheck:
    def __init__(self, workspace: Workspace, data: TrainingData, trained: Model) -> None:
        self._workspace, self._data = workspace, data
        self._encoders = ready_encoders(workspace, data.lexicon)
        self._new = _System(trained.detector(), trained.linker(data.lexicon))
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
        nested = self._is_nested(self._data.corpora[0], self._new)
        learned = self._cross_validate(nested, progress)
        untrained = self._found(replace(self._new, detector=self._base), self._complete, nested)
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

    def score(self, corpus: Corpus, active: ModelVersion | None) -> DetectionScore | None:
        """Score both models on documents that neither one's detector learned from, if any."""
        held_out = _scorable(self._data.held_out.get(corpus.name, []))
        documents = held_out or (self._complete if self._cross_validated else [])
        if not documents:
            return None
        baseline = self._open(active)
        if not (baseline and baseline.unseen(documents)):
            baseline = self._untrained
        documents = baseline.unseen(documents)
        if self._cross_validated and not held_out:
            new = self._cross_validated.in_documents(documents)
        else:
            new = self._found(self._new, documents, self._is_nested(corpus, self._new))
        old = self._found(baseline, documents, self._is_nested(corpus, baseline))
        return DetectionScore(
            documents=len(documents),
            mentions=len(new.gold),
            f1=new.f1,
            baseline=baseline.version,
            baseline_f1=old.f1,
            clearly_lower=new.is_clearly_worse_than(old),
            cross_validated=not held_out,
            untrained_types=self._dropped,
        )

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
                encoders=self._encoders,
                base=self._base,
            )
            scored = [d for d in self._complete if d.text.fingerprint in left_out]
            marks.append(self._found(replace(self._new, detector=detector), scored, nested))
        return FoundMarks.joined(marks)

    def _found(
        self, system: _System, documents: Sequence[AnnotatedText], nested: bool
    ) -> FoundMarks:
        models = {name: system.detector.get(name, TypeModel()) for name in _types(documents)}
        detector = Detector(self._data.lexicon, models, self._encoders, nested=nested)
        detected = [
            AnnotatedText(document.id, document.text, tuple(mentions))
            for document, mentions in zip(documents, detector.detect(documents), strict=True)
        ]
        predicted = system.linker.predict(detected, out_of_fold=True)
        linked = [
            replace(text, mentions=tuple(map(_with_link, text.mentions, predictions)))
            for text, predictions in zip(detected, predicted, strict=True)
        ]
        return FoundMarks.of(documents, list(map(self._data.lexicon.resolve_document, linked)))

    def _is_nested(self, corpus: Corpus, system: _System) -> bool:
        return nesting_with(self._workspace, corpus, system.detector)

    @cached_property
    def _untrained(self) -> _System:
        return _System({}, load_linker(self._workspace, None, self._data.lexicon))

    def _open(self, model: ModelVersion | None) -> _System | None:
        if model is None or not kind_of(model).has_detector:
            return None
        try:
            with open_model(self._workspace, model) as opened:
                examples = opened.memory.examples if opened.memory else ()
                trained_on = {example.document for example in examples}
                linker = opened.linker(self._data.lexicon)
                return _System(opened.detector(), linker, model.id, trained_on)
        except CuralinkError:
            return None


def _scorable(documents: Sequence[AnnotatedText]) -> list[AnnotatedText]:
    """Keep the documents that are complete for a type, unless none of them has a link."""
    complete = [document for document in documents if document.complete_for]
    return complete if FoundMarks.of(complete, complete).gold else []


def _types(documents: Sequence[AnnotatedText]) -> list[str]:
    return sorted({name for document in documents for name in document.complete_for})


def _with_link(mention: Mention, prediction: Prediction) -> Mention:
    parts = prediction[0].parts if prediction else ()
    return replace(mention, label=Label(predicted_link(prediction), parts=parts))
