"""Teaches new labels to a trained linker or detector, and keeps its trees.

The trees' features name no word or concept. What a label says about its own words lies in the
memory, the adapters and the mention counts, which are quick to learn again in full.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.corpus.mentions import AnnotatedText
from core.detection.detector import TypeModel
from core.detection.mention_counts import MentionCounts
from core.detection.tokens import Tokens
from core.linking.index.lexicon import Lexicon
from core.linking.memory import Memory
from core.linking.model import RankingModel
from core.model_folders.fit_records import FitRecord
from trainers.detector import count_mentions, most_useful
from trainers.linker import LinkerSettings, train_adapters
from trainers.span_labels import SpanLabels, is_example

MOST_CHANGED = 0.03
"""Of each type's links, and of its spans."""
_MOST_CHANGED_OF = {"all composites": 0.05, "all without a concept": 0.05, "all reviews": 0.1}
"""A review that confirms a link only gives it more weight."""


def most_changed(group: str) -> float:
    return _MOST_CHANGED_OF.get(group, MOST_CHANGED)


def link_record(memory: Memory) -> FitRecord:
    def labels() -> Iterator[tuple[str, object]]:
        for example in memory.examples:
            label = example.document, example.type, example.text, example.link
            yield f"{example.type} links", label
            yield "all reviews", (label, example.reviewed)
            if example.part or len(example.link) != 1:
                yield "all composites" if example.link else "all without a concept", label

    return FitRecord.of({example.document for example in memory.examples}, labels())


def span_record(documents: Sequence[AnnotatedText]) -> FitRecord:
    labels = (
        (
            f"{mention.type} spans",
            (d.text.fingerprint, mention.fragments, mention.type in d.complete_for),
        )
        for d in most_useful(documents)
        for mention in filter(is_example, d.mentions)
    )
    return FitRecord.of((document.text.fingerprint for document in documents), labels)


def update_linker(
    earlier: RankingModel,
    documents: Sequence[AnnotatedText],
    memory: Memory,
    lexicon: Lexicon,
    settings: LinkerSettings,
) -> RankingModel:
    """Each earlier document stays in its fold, whose trees never saw it."""
    # The memory may also hold a pack's labels, whose documents are in no fold.
    own = {d.text.fingerprint for d in documents} & {e.document for e in memory.examples}
    new = sorted(own - earlier.folds.keys())
    folds = {**earlier.folds, **{text: n % settings.folds for n, text in enumerate(new)}}
    adapters = train_adapters(memory, lexicon, earlier.encoders, folds, settings)
    fold_models = [
        replace(fold_model, adapters=of_fold)
        for fold_model, of_fold in zip(earlier.fold_models, adapters, strict=True)
    ]
    return replace(earlier, memory=memory, fold_models=fold_models, folds=folds)


def update_detector(
    earlier: Mapping[str, TypeModel], documents: Sequence[AnnotatedText]
) -> dict[str, TypeModel]:
    """Count again where words are marked and passed over. The tagger and the habits stay too."""
    documents = most_useful(documents)
    tokens, updated = Tokens([document.text for document in documents]), {}
    for name, model in earlier.items():
        known = np.array(list(model.mention_counts.counts), dtype=np.uint64)
        counted = count_mentions(SpanLabels(tokens, documents, name), known, nested=model.nested)
        updated[name] = replace(model, mention_counts=MentionCounts(counted.counts))
    return updated
