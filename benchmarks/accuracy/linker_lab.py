"""Trains and scores the default linker within one process, for studies that need many models."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from core.corpus.mentions import AnnotatedText, Label, Mention
from core.linking.index.retriever_choice import Transformer
from core.linking.interface import Linker, Prediction, predicted_link
from core.linking.ranking_linker import RankingLinker
from core.starter.models import Starter
from core.vocabulary.identifiers import same_link
from tools.starter.corpora import starter_without
from tools.testbed.loaded_corpus import LoadedCorpus
from trainers.linker import LinkerSettings, train_linker
from workflows.training.linking_encoders import linking_encoders

_RESAMPLES = 2000


@dataclass(frozen=True, slots=True)
class LinkOutcome:
    document: str
    gold: Mention
    prediction: Prediction
    seen: bool
    """Its string, in any case, is among the mentions that were trained on."""

    @property
    def right(self) -> bool:
        return same_link(predicted_link(self.prediction), self.gold.label.link)

    @property
    def confidence(self) -> float:
        return self.prediction[0].confidence if self.prediction else 0.0

    @property
    def has_several_ids(self) -> bool:
        return len(self.gold.label.link or ()) > 1

    def is_within(self, top: int) -> bool:
        return any(
            same_link(candidate.link, self.gold.label.link) for candidate in self.prediction[:top]
        )


class Lab(LoadedCorpus):
    def train(
        self,
        documents: Sequence[AnnotatedText],
        transformer: Transformer | None = None,
        starter: Starter | None = None,
    ) -> Linker:
        with self.workspace.exclusive("training"):
            encoders = linking_encoders(self.workspace, self.vocabularies, transformer)
        model, _ = train_linker(
            documents, self.lexicon, encoders, LinkerSettings(), starter=starter
        )
        return RankingLinker(self.lexicon, model, starter)

    def cross_validated(
        self, documents: Sequence[AnnotatedText], folds: int
    ) -> Iterator[LinkOutcome]:
        starter = starter_without(self.workspace.root, self.corpus)
        for fold in range(folds):
            learned = [document for n, document in enumerate(documents) if n % folds != fold]
            yield from judge(self.train(learned, starter=starter), documents[fold::folds], learned)


def without_labels(document: AnnotatedText) -> AnnotatedText:
    return replace(document, mentions=tuple(replace(m, label=Label()) for m in document.mentions))


def judge(
    linker: Linker,
    scored: Sequence[AnnotatedText],
    learned: Sequence[AnnotatedText] = (),
    *,
    out_of_fold: bool = False,
) -> list[LinkOutcome]:
    seen = {(m.type, m.text.lower()) for document in learned for m in document.mentions}
    predicted = linker.predict(list(map(without_labels, scored)), out_of_fold=out_of_fold)
    return [
        LinkOutcome(document.id, mention, prediction, (mention.type, mention.text.lower()) in seen)
        for document, predictions in zip(scored, predicted, strict=True)
        for mention, prediction in zip(document.mentions, predictions, strict=True)
        if mention.label.link is not None
    ]


def by_type(outcomes: Sequence[LinkOutcome]) -> dict[str, list[LinkOutcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.gold.type].append(outcome)
    return dict(sorted(groups.items(), reverse=True))


def percent(flags: Sequence[bool]) -> str:
    return f"{100 * np.mean(flags):.1f}" if flags else ""


def resampled(outcomes: Sequence[LinkOutcome], counted: Sequence[bool]) -> NDArray[np.float64]:
    """Sum the counted mentions in each bootstrap sample of the documents. The samples are fixed."""
    _, documents = np.unique([outcome.document for outcome in outcomes], return_inverse=True)
    counts = np.bincount(documents, np.array(counted, dtype=float))
    drawn = np.random.default_rng(0).integers(len(counts), size=(_RESAMPLES, len(counts)))
    return np.asarray(counts[drawn].sum(axis=1), dtype=np.float64)


def with_interval(outcomes: Sequence[LinkOutcome]) -> str:
    """Format the accuracy with its 95% interval."""
    right = [outcome.right for outcome in outcomes]
    shares = resampled(outcomes, right) / resampled(outcomes, [True] * len(outcomes))
    low, high = np.percentile(100 * shares, [2.5, 97.5])
    return f"{100 * np.mean(right):.2f} ({low:.1f}–{high:.1f})"
