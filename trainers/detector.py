"""Learns to find mentions: the curators' habits, a tagger, and trees that weigh them all.

Only a document that is complete for a type says that words are not a mention of it.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from core.corpus.batches import collection_paused
from core.corpus.mentions import AnnotatedText
from core.detection.detector import TypeModel, span_beliefs
from core.detection.features import SpanBeliefs, span_features
from core.detection.habits import Habits
from core.detection.interface import nests
from core.detection.mention_counts import MentionCounts
from core.detection.scan import DocumentScan, JudgedMatches
from core.detection.tagger import Tagger, sentence_batches, tags_of
from core.detection.token_features import TokenFeatures
from core.detection.tokens import TokenSpan
from core.linking.index.lexicon import Lexicon
from core.linking.index.name_keys import Keys
from core.linking.index.retrieval import Encoders
from core.linking.ranker import Floats, Ranker
from core.progress import Progress, silent, stage, stages
from core.starter.models import Starter, shipped_starter
from trainers.habits import fit_habits
from trainers.ranker import TreeSettings, fit_ranker
from trainers.span_labels import SpanLabels, is_example, repeat_weights
from trainers.tagger import TaggedBatch, train_tagger

_MOST_CHARACTERS = 6_000_000
"""More text than about 4,000 abstracts adds little but time and memory."""


@dataclass(frozen=True, slots=True)
class DetectorSettings:
    """Its `repr` is part of a stored fingerprint, so a renamed field retrains every detector."""

    judge: TreeSettings = TreeSettings(200, 0.05, 16, fewest_runs=1000)
    fewest_spans: int = 150
    """A tagger is trained only if the complete documents have this many mentions."""
    half_trust: int = 1000
    """With this many mentions, the tagger gets half of the weight that it can have."""
    strings_for_all_trees: int = 1500
    """Repeats of a few strings show no pattern, however many there are."""
    folds: int = 3
    habit_folds: int = 5
    seed: int = 13


def train_detector(
    documents: Sequence[AnnotatedText],
    lexicon: Lexicon,
    settings: DetectorSettings,
    progress: Progress = silent,
    *,
    encoders: Mapping[str, Encoders] | None = None,
    starter: Starter | None = None,
    base: Mapping[str, TypeModel] | None = None,
) -> dict[str, TypeModel]:
    """Train each type's model. That of a type in `base` goes on from there."""
    documents, base = most_useful(documents), base or {}
    types = sorted({m.type for document in documents for m in document.mentions if is_example(m)})
    if not types:
        return dict(base)
    types = sorted({*types, *base})
    starts = {name: base.get(name, TypeModel()) for name in types}
    progress(0.0, "Learning to find mentions")
    with collection_paused():
        scan, nested = DocumentScan(documents, lexicon, encoders or {}), nests(documents)
        nested = nested or any(start.nested for start in starts.values())
        span_judge = (starter or shipped_starter()).span_judge
        judged = {name: scan.judged(name, span_judge) for name in types}
        labels = {name: SpanLabels(scan.tokens, documents, name) for name in types}
        models: dict[str, TypeModel] = {}
        beliefs: dict[str, SpanBeliefs] = {}
        for name, type_progress in stages(stage(progress, 0.3, 0.9), types):
            type_progress(0.0, "Learning to find mentions")
            start = starts[name]
            habits, shifts = _habits(judged[name], labels[name], nested, settings, start.habits)
            tagger, tagged = _tagger(scan, name, judged, labels[name], settings, start.tagger)
            matched = scan.tokens.form_keys(judged[name].matches)
            counts = count_mentions(labels[name], matched, nested=nested)
            counts = counts.on_top_of(start.mention_counts)
            weight = 0.5 * labels[name].count / (labels[name].count + settings.half_trust)
            weight = max(weight, start.tagger_weight if start.tagger else 0)
            models[name] = TypeModel(counts, tagger, Ranker(), habits, weight, nested)
            beliefs[name] = span_beliefs(scan, name, judged[name], shifts, models[name], tagged)
        return {
            name: replace(
                model,
                mention_counts=MentionCounts(model.mention_counts.counts),
                judge=starts[name].judge
                if model.tagger is starts[name].tagger
                else _judge(name, beliefs, labels[name], settings, starts[name].judge),
            )
            for name, model in models.items()
        }


def spans_fingerprint(documents: Sequence[AnnotatedText], circumstances: object) -> str:
    """Hash all that `train_detector` reads of the documents."""
    digest = hashlib.sha256(repr(circumstances).encode())
    for document in most_useful(documents):
        spans = [(m.fragments, m.type) for m in document.mentions if is_example(m)]
        content = document.text.fingerprint, sorted(document.complete_for), spans
        digest.update(repr(content).encode())
    return digest.hexdigest()[:16]


def most_useful(documents: Sequence[AnnotatedText]) -> list[AnnotatedText]:
    """Keep as many documents as the limit allows: reviewed ones first, then complete ones."""
    useful = [d for d in documents if d.complete_for or any(map(is_example, d.mentions))]
    ranks = [(not any(m.reviewed for m in d.mentions), not d.complete_for) for d in useful]
    order = sorted(range(len(useful)), key=ranks.__getitem__)
    sizes = np.cumsum([sum(len(block.text) for block in useful[n].text.blocks) for n in order])
    return [useful[n] for n in sorted(order[: int(np.searchsorted(sizes, _MOST_CHARACTERS)) + 1])]


def _habits(
    judged: JudgedMatches,
    labels: SpanLabels,
    nested: bool,
    settings: DetectorSettings,
    start: Habits,
) -> tuple[Habits, Floats]:
    """Fit the habits, and return them with each match's shift as if its document were unseen."""
    spans = list(judged.matches)
    targets, usable = labels.targets(spans), labels.speak_of(spans, nested=nested)
    weights = repeat_weights(judged.tokens.forms(spans))
    inherited = (
        start.shifts(judged.cues) if len(start.buckets) else np.zeros(len(spans), np.float32)
    )
    logits = judged.logits + inherited

    def fit(rows: NDArray[np.bool_]) -> Habits:
        return fit_habits(judged.cues[rows], logits[rows], targets[rows], weights[rows])

    shifts, folds = np.zeros(len(spans)), labels.documents(spans) % settings.habit_folds
    for fold in np.unique(folds) if labels.count >= settings.fewest_spans else ():
        shifts[folds == fold] = fit(usable & (folds != fold)).shifts(judged.cues[folds == fold])
    return start + fit(usable), inherited + shifts


def count_mentions(labels: SpanLabels, forms: Keys, *, nested: bool) -> MentionCounts:
    """Count where words were marked, and where they or the other `forms` were passed over."""
    tokens, spans = labels.tokens, labels.tokens.spans
    by_document: list[tuple[set[int], set[int]]] = [(set(), set()) for _ in tokens.texts]
    for key, document in tokens.forms(sorted(labels.marked)):
        by_document[document][0].add(key)
    hits = np.isin(spans.form_keys, np.concatenate([tokens.form_keys(labels.marked), forms]))
    seen = [(first, end) for first, end, _ in spans.where(hits, spans.form_keys)]
    passed = labels.speak_of(seen, nested=nested) & (labels.targets(seen) == 0)
    for key, document in tokens.forms(list(compress(seen, passed))):
        by_document[document][1].add(key)
    return MentionCounts.of(by_document)


def _tagger(
    scan: DocumentScan,
    entity_type: str,
    judged: Mapping[str, JudgedMatches],
    labels: SpanLabels,
    settings: DetectorSettings,
    start: Tagger | None,
) -> tuple[Tagger | None, list[tuple[TokenSpan, float]]]:
    """Train a tagger, and return it with the complete documents' out-of-fold spans."""
    tokens, complete = scan.tokens, labels.complete
    if labels.count < settings.fewest_spans or complete.sum() < settings.folds:
        return start, []
    namings = {name: of_type.namings for name, of_type in judged.items()}
    features = scan.token_features(entity_type, namings, TokenFeatures(tokens))
    tags = tags_of(labels.marked, len(tokens))
    fold_of = np.cumsum(complete) % settings.folds
    folds = [
        [
            TaggedBatch.of(batch, features, tags)
            for batch in sentence_batches(tokens, complete & (fold_of == fold))
        ]
        for fold in range(settings.folds)
    ]
    tagged: list[tuple[TokenSpan, float]] = []
    for held_out in folds:
        if training := [batch for other in folds if other is not held_out for batch in other]:
            tagger = train_tagger(training, settings.seed, start)
            tagged += tagger.spans(features, [example.batch for example in held_out])
    return train_tagger(
        [batch for in_fold in folds for batch in in_fold], settings.seed, start
    ), tagged


def _judge(
    entity_type: str,
    beliefs: Mapping[str, SpanBeliefs],
    labels: SpanLabels,
    settings: DetectorSettings,
    start: Ranker,
) -> Ranker:
    """Fit the trees that pick the outermost mentions."""
    spans = beliefs[entity_type].spans
    usable = labels.complete[labels.documents(spans)]
    table = span_features(labels.tokens, entity_type, beliefs).select(usable)
    targets = labels.targets(spans) * ~labels.lie_inside(spans)
    strings = {form for form, _ in labels.tokens.forms(list(labels.marked))}
    share = min(len(strings) / settings.strings_for_all_trees, 1)
    trees = replace(settings.judge, trees=max(round(share * settings.judge.trees), 1))
    weights = repeat_weights(beliefs[entity_type].forms)[usable]
    follows = start if start.trees and start.trees.feature_name() == list(table.names) else None
    fitted = fit_ranker(
        table, targets[usable], trees, settings.seed, start=follows, weights=weights
    )
    return fitted.otherwise(start)
