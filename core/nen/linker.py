"""A trained classifier as a linker, and the folder that holds it."""

import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import SafetensorError

from core.corpus.mentions import AnnotatedText, Mention
from core.errors import CuralinkError
from core.linking.interface import Candidate, Prediction
from core.model_folders.encoder_paths import relocated
from core.nen.classifier import Classifier
from core.nen.settings import NenSettings

if TYPE_CHECKING:
    from core.nen.encoder import Encoder
    from core.nen.vectors import MentionEncoder, MentionVectors

ENCODER_FOLDER = "encoder"


def mention_key(document: AnnotatedText, mention: Mention) -> str:
    return f"{document.text.fingerprint} {mention.start} {mention.end}"


def classify(
    classifier: Classifier,
    vectors: "MentionVectors",
    documents: Sequence[AnnotatedText],
    settings: NenSettings,
) -> list[list[Prediction]]:
    mentions = [(document, mention) for document in documents for mention in document.mentions]
    flat = iter(classifier.predict(vectors.of(mentions, settings.pooling), settings))
    return [list(islice(flat, len(document.mentions))) for document in documents]


@dataclass(frozen=True)
class NenModel:
    settings: NenSettings
    encoder_fingerprint: str
    classifier: Classifier
    out_of_fold: Mapping[str, Prediction]
    """By `mention_key`. The fold models that made them aren't kept."""

    def save(self, folder: Path) -> None:
        self.classifier.save(folder)
        config = {
            "settings": self.settings.to_json(),
            "encoder_fingerprint": self.encoder_fingerprint,
        }
        (folder / "nen.json").write_text(json.dumps(config, indent=2))
        rows = {
            key: [[c.link, c.confidence, c.reason] for c in prediction]
            for key, prediction in self.out_of_fold.items()
        }
        (folder / "out-of-fold.json.gz").write_bytes(gzip.compress(json.dumps(rows).encode(), 6))

    @classmethod
    def load(cls, folder: Path) -> "NenModel":
        config = json.loads((folder / "nen.json").read_bytes())
        try:
            rows = json.loads(gzip.decompress((folder / "out-of-fold.json.gz").read_bytes()))
            classifier = Classifier.load(folder)
        except (EOFError, SafetensorError) as problem:
            raise ValueError(str(problem)) from problem
        out_of_fold = {
            key: tuple(Candidate(tuple(link), *rest) for link, *rest in candidates)
            for key, candidates in rows.items()
        }
        settings = NenSettings.from_json(config["settings"])
        return cls(settings, config["encoder_fingerprint"], classifier, out_of_fold)


class NenLinker:
    def __init__(self, folder: Path, cache_folder: Path) -> None:
        self._folder = folder
        self._cache_folder = cache_folder
        self._model = NenModel.load(folder)

    def predict(
        self,
        documents: Sequence[AnnotatedText],
        *,
        out_of_fold: bool = False,
        alternatives: bool = True,
    ) -> list[list[Prediction]]:
        model = self._model
        stored = model.out_of_fold if out_of_fold else {}
        results = [
            [stored.get(mention_key(document, m), ()) for m in document.mentions]
            for document in documents
        ]
        waiting = [n for n, by_mention in enumerate(results) if not all(by_mention)]
        if unseen := [documents[n] for n in waiting]:
            vectors = self._encoder.encode(unseen, model.settings.context)
            classified = classify(model.classifier, vectors, unseen, model.settings)
            for n, fresh in zip(waiting, classified, strict=True):
                results[n] = [old or new for old, new in zip(results[n], fresh, strict=True)]
        return results

    def save_alone(self, folder: Path) -> None:
        """Save it with its encoder, and without its predictions for its training documents."""
        replace(self._model, out_of_fold={}).save(folder)
        self.load_encoder().save(folder / ENCODER_FOLDER)

    def load_encoder(self, *, offline: bool = False) -> "Encoder":
        from core.nen.encoder import Encoder

        settings = self._model.settings
        if settings.fine_tune or (self._folder / ENCODER_FOLDER).is_dir():
            return Encoder.load(str(self._folder / ENCODER_FOLDER))
        name = relocated(settings.encoder, workspace=self._folder.parent.parent)
        encoder = Encoder.load(name, offline=offline)
        if encoder.fingerprint != self._model.encoder_fingerprint:
            raise CuralinkError(
                f"The weights of {name} have changed since this model was trained; "
                "restore them, or train again."
            )
        return encoder

    @cached_property
    def _encoder(self) -> "MentionEncoder":
        from core.nen.vectors import MentionEncoder

        cache_folder = None if self._model.settings.fine_tune else self._cache_folder
        return MentionEncoder(self.load_encoder(), cache_folder)
