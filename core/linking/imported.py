"""Another system's predictions, which stand in for a linker and for a detector."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path
from typing import Any

from core.corpus.mentions import AnnotatedText, Label, Mention, Part
from core.linking.index.lexicon import Lexicon
from core.linking.interface import Candidate, Prediction
from core.vocabulary.concepts import serves
from core.vocabulary.semantic_types import split_type

_FILE = "predictions.json"
_NO_CONFIDENCE = 0.5

ScoredMention = tuple[Mention, float | None]
"""A mention with its predicted label, and the system's confidence if it gave one."""


@dataclass(frozen=True, slots=True)
class ImportedPredictions:
    system: str
    types: Sequence[str]
    by_text: Mapping[str, Sequence[ScoredMention]]
    """By the fingerprint of a document's text."""

    def only(self, types: Sequence[str]) -> "ImportedPredictions":
        return replace(self, types=[name for name in self.types if serves(types, name)])

    def detect(self, documents: Sequence[AnnotatedText]) -> list[list[Mention] | None]:
        by_document = (self.by_text.get(document.text.fingerprint) for document in documents)
        return [
            None
            if scored is None
            else [replace(m, label=Label()) for m, _ in scored if m.type in self.types]
            for scored in by_document
        ]

    def save(self, folder: Path) -> None:
        rows = {text: list(starmap(_to_row, scored)) for text, scored in self.by_text.items()}
        stored = {"system": self.system, "types": self.types, "documents": rows}
        (folder / _FILE).write_text(json.dumps(stored))

    @classmethod
    def load(cls, folder: Path) -> "ImportedPredictions":
        stored = json.loads((folder / _FILE).read_bytes())
        by_text = {text: list(map(_from_row, rows)) for text, rows in stored["documents"].items()}
        types = sorted({split_type(written)[0] for written in stored["types"]})
        return cls(stored["system"], types, by_text)


def _to_row(mention: Mention, confidence: float | None) -> list[Any]:
    link = mention.label.link or ()
    parts = [(part.fragments, part.text, part.link) for part in mention.label.parts]
    return [mention.type, mention.fragments, mention.text, link, confidence, parts]


def _from_row(row: list[Any]) -> ScoredMention:
    written_type, fragments, text, link, confidence, part_rows = row
    entity_type = split_type(written_type)[0]
    parts = (Part(tuple(map(tuple, at)), words, tuple(ids or ())) for at, words, ids in part_rows)
    label = Label(tuple(link), parts=tuple(parts))
    return Mention(tuple(map(tuple, fragments)), text, entity_type, label), confidence


class ImportedLinker:
    """Predicts only for a mention with the same extent and type as one of the system's."""

    def __init__(self, lexicon: Lexicon, predictions: ImportedPredictions) -> None:
        self._lexicon, self._predictions = lexicon, predictions

    def predict(
        self,
        documents: Sequence[AnnotatedText],
        *,
        out_of_fold: bool = False,
        alternatives: bool = True,
    ) -> list[list[Prediction]]:
        predictions: list[list[Prediction]] = []
        for document in documents:
            scored = self._predictions.by_text.get(document.text.fingerprint, ())
            by_place = {(m.type, m.start, m.end): (self._candidate(m, c),) for m, c in scored}
            predictions.append(
                [by_place.get((m.type, m.start, m.end), ()) for m in document.mentions]
            )
        return predictions

    def _candidate(self, mention: Mention, confidence: float | None) -> Candidate:
        label = self._lexicon.resolve_label(mention.type, mention.label)
        reason = f"Predicted by {self._predictions.system}"
        if confidence is None:
            confidence, reason = _NO_CONFIDENCE, f"{reason}, which gives no confidence"
        return Candidate(label.link or (), confidence, f"{reason}.", label.parts)
