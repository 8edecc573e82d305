"""The default linker: trees rank candidates from names, learned mentions, splits and context."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from core.linking.candidates import CandidateFinder, Evidence
from core.linking.features import Described, Describer
from core.linking.interface import ALTERNATIVES, Candidate, Prediction
from core.linking.lexicon import Lexicon
from core.linking.memory import Memory
from core.linking.ranker import Floats, Ranker
from core.linking.reasons import reason
from core.mentions import AnnotatedText, Mention, Part
from core.text.splitting import place_part


@dataclass(frozen=True)
class RankingModel:
    """What training learns. The default, which has learned nothing, links by names alone."""

    memory: Memory = field(default_factory=Memory)
    ranker: Ranker = field(default_factory=Ranker)
    fold_rankers: Sequence[Ranker] = ()
    folds: Mapping[str, int] = field(default_factory=dict)
    """For each training document's fingerprint, the fold ranker that never saw it."""

    def save(self, folder: Path) -> None:
        self.memory.save(folder / "memory.json")
        self.ranker.save(folder / "ranker.txt")
        for fold, ranker in enumerate(self.fold_rankers):
            ranker.save(folder / f"ranker-fold-{fold}.txt")
        (folder / "folds.json").write_text(json.dumps(self.folds))

    @classmethod
    def load(cls, folder: Path) -> "RankingModel":
        return cls(
            Memory.load(folder / "memory.json"),
            Ranker.load(folder / "ranker.txt"),
            [Ranker.load(path) for path in sorted(folder.glob("ranker-fold-*.txt"))],
            json.loads((folder / "folds.json").read_bytes()),
        )


class RankingLinker:
    def __init__(self, lexicon: Lexicon, model: RankingModel) -> None:
        self._lexicon = lexicon
        self._model = model
        self._finder = CandidateFinder(lexicon, model.memory)
        self._describer = Describer(lexicon, model.memory)

    def describe(self, document: AnnotatedText, *, out_of_fold: bool) -> list[Described]:
        without = document.text.fingerprint if out_of_fold else None
        queries = self._finder.queries(document, without)
        return [self._describer.describe(query, without) for query in queries]

    def predict(
        self, documents: Sequence[AnnotatedText], *, out_of_fold: bool = False
    ) -> list[list[Prediction]]:
        return [self._predict(document, out_of_fold) for document in documents]

    def _predict(self, document: AnnotatedText, out_of_fold: bool) -> list[Prediction]:
        fold = self._model.folds.get(document.text.fingerprint) if out_of_fold else None
        ranker = self._model.ranker if fold is None else self._model.fold_rankers[fold]
        queries = [
            each
            for each in self.describe(document, out_of_fold=out_of_fold)
            if self._lexicon.indexes(each.query.type) or len(each.evidence) > 1
        ]
        predictions: list[Prediction] = [()] * len(document.mentions)
        for described, probabilities in zip(queries, ranker.probabilities(queries), strict=True):
            for position in described.query.mentions:
                predictions[position] = _ranked(
                    document.mentions[position], described, probabilities
                )
        return predictions


def _ranked(mention: Mention, described: Described, probabilities: Floats) -> Prediction:
    candidates = []
    for position in np.argsort(-probabilities, kind="stable")[: 1 + ALTERNATIVES]:
        evidence = described.evidence[position]
        parts = _parts(mention, evidence)
        in_reading_order = dict.fromkeys(c for part in parts for c in part.link or ())
        candidates.append(
            Candidate(
                tuple(in_reading_order) or evidence.link,
                round(float(probabilities[position]), 4),
                reason(described.query, evidence),
                parts,
            )
        )
    return tuple(candidates)


def _parts(mention: Mention, evidence: Evidence) -> tuple[Part, ...]:
    split = evidence.split
    if not split or split.of_long_form or len(evidence.link) < 2 or not mention.can_be_split:
        return ()
    return tuple(
        Part(*place_part(mention.text, mention.start, fragments), link)
        for fragments, link in zip(split.reading.parts, split.links, strict=True)
    )
