"""Trains the default linker: adapters, then the ranker, then the splitter, each once a fold."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from core.corpus.batches import batches, collection_paused
from core.corpus.mentions import AnnotatedText, Mention
from core.linking.adapter import MentionAdapter
from core.linking.candidates import Query
from core.linking.composites import DIRECTIONS, SplitCandidate, joint_link, split_features
from core.linking.context import FeaturizedQuery
from core.linking.features import link_features
from core.linking.featurizer import CandidateFeaturizer, FeaturizedDocument
from core.linking.index.lexicon import Lexicon
from core.linking.index.name_index import NameIndex
from core.linking.index.retrieval import Encoders, open_retriever
from core.linking.lookup import folded
from core.linking.memory import Memory
from core.linking.model import FoldModel, RankingModel
from core.linking.ranker import FeatureTable, Floats
from core.linking.ranking_linker import find_splits, rank
from core.progress import Progress, silent, stage
from core.starter.models import Starter, shipped_starter
from core.text.splitting import place_part
from core.vocabulary.identifiers import Link
from trainers.mention_adapter import AdapterExamples, train_adapter
from trainers.ranker import TreeSettings, fit_ranker

_MOST_THREADS = 2
"""Each holds a copy of the examples."""


@dataclass(frozen=True, slots=True)
class LinkerSettings:
    ranker: TreeSettings = TreeSettings(300, 0.05, 24, fewest_runs=400)
    splitter: TreeSettings = TreeSettings(240, 0.03, 4, fewest_runs=200, smallest_leaf=10)
    folds: int = 3
    seed: int = 13


class _FoldExamples:
    """Groups of candidates with their targets, by fold."""

    def __init__(self) -> None:
        self.by_fold: dict[int, list[tuple[FeatureTable, list[list[float]]]]] = defaultdict(list)

    def outside(self, fold: int) -> tuple[FeatureTable, Floats] | None:
        kept = [pair for other, pairs in self.by_fold.items() if other != fold for pair in pairs]
        targets = np.array([share for _, groups in kept for group in groups for share in group])
        return (FeatureTable.joined([table for table, _ in kept]), targets) if kept else None


def train_linker(
    documents: Sequence[AnnotatedText],
    lexicon: Lexicon,
    encoders: Mapping[str, Encoders],
    settings: LinkerSettings,
    progress: Progress = silent,
    starter: Starter | None = None,
    memory: Memory | None = None,
    threads: int = 1,
) -> tuple[RankingModel, dict[str, float]]:
    """Train a model. Each document is featurized without its own labels, as a new one would be.

    `memory` is that of the documents, if the caller has it already. `threads` fit the folds'
    rankers side by side, which changes no tree.
    """
    documents = [d for d in documents if any(m.label.link is not None for m in d.mentions)]
    starter = (starter or shipped_starter()).suited_to(encoders.values())
    memory, count = memory or Memory.of(documents), settings.folds
    fingerprints = sorted({document.text.fingerprint for document in documents})
    folds = {text: position % count for position, text in enumerate(fingerprints)}
    progress(0.0, "Adapting dense retrieval to the labels")
    fold_models = list(map(FoldModel, train_adapters(memory, lexicon, encoders, folds, settings)))
    model = RankingModel(memory, encoders, fold_models, folds)

    featurizers = [CandidateFeaturizer(lexicon, model, number) for number in range(count)]
    featurized: list[tuple[int, list[FeaturizedDocument]]] = []
    links = _FoldExamples()
    for number, featurizer in enumerate(featurizers):
        in_fold = [document for document in documents if folds[document.text.fingerprint] == number]
        stage(progress, 0.1, 0.5)(number / count, "Finding candidates")
        for chunk in batches(in_fold):
            with collection_paused():
                batch = featurizer.featurize(chunk, out_of_fold=True)
            featurized.append((number, batch))
            if labelled := [pair for document in batch for pair in link_targets(document)]:
                table = link_features([query for query, _ in labelled])
                links.by_fold[number].append((table, [target for _, target in labelled]))

    def with_ranker(number: int) -> FoldModel:
        if not (examples := links.outside(number)):
            return fold_models[number]
        ranker = fit_ranker(*examples, settings.ranker, settings.seed, start=starter.ranker)
        return replace(fold_models[number], ranker=ranker)

    progress(0.5, "Fitting the ranker")
    with ThreadPoolExecutor(min(threads, _MOST_THREADS)) as pool:
        for number, fold_model in enumerate(pool.map(with_ranker, range(len(fold_models)))):
            stage(progress, 0.5, 0.9)((number + 1) / len(fold_models), "Fitting the ranker")
            fold_models[number] = fold_model

    progress(0.9, "Learning when to split")
    splits = _FoldExamples()
    for number, batch in featurized:
        ranked = rank(batch, fold_models[number].ranker.otherwise(starter.ranker))
        candidates = find_splits(batch, ranked, featurizers[number])
        if judged := [pair for document in batch for pair in split_targets(document, candidates)]:
            table = split_features([group for group, _ in judged])
            splits.by_fold[number].append((table, [target for _, target in judged]))
    for number, fold_model in enumerate(fold_models):
        if examples := splits.outside(number):
            splitter = fit_ranker(
                *examples, settings.splitter, settings.seed, DIRECTIONS, start=starter.splitter
            )
            fold_models[number] = replace(fold_model, splitter=splitter)

    batched = [pair for in_fold in links.by_fold.values() for pair in in_fold]
    recalled = [sum(group) for _, groups in batched for group in groups]
    metrics = {"strings": float(len(recalled))}
    if recalled:
        metrics["candidate_recall"] = float(np.mean(recalled))
    return replace(model, fold_models=fold_models), metrics


def train_adapters(
    memory: Memory,
    lexicon: Lexicon,
    encoders: Mapping[str, Encoders],
    folds: Mapping[str, int],
    settings: LinkerSettings,
) -> list[dict[str, MentionAdapter]]:
    """Train each fold model's adapters, by vocabulary."""
    by_fold: list[dict[str, MentionAdapter]] = [{} for _ in range(settings.folds + 1)]
    labelled: dict[NameIndex, dict[tuple[str, str], tuple[str, set[int]]]] = defaultdict(dict)
    for example in memory.examples:
        index = len(example.link) == 1 and lexicon.index_of(example.type, example.link[0])
        if index and index.name in encoders and not example.short_form:
            key = folded(example.text), example.link[0]
            _, in_folds = labelled[index].setdefault(key, (example.text, set()))
            # A pack's labels are in no fold, so each fold model learns them.
            in_folds.add(folds.get(example.document, -1))
    for index, distinct in labelled.items():
        pairs = [(text, concept) for (_, concept), (text, _) in distinct.items()]
        examples = AdapterExamples.of(pairs, open_retriever(index, encoders[index.name].names))
        row_folds = [in_folds for _, in_folds in distinct.values()]
        for number, adapters in enumerate(by_fold):
            if rows := [row for row, in_folds in enumerate(row_folds) if in_folds != {number}]:
                adapters[index.name] = train_adapter(examples, rows, settings.seed)
    return by_fold


def _trusted(document: FeaturizedDocument, query: Query) -> list[Mention]:
    """Return a query's labelled mentions. If a curator reviewed some, only those count."""
    mentions = [document.queries.document.mentions[position] for position in query.mentions]
    trusted = [mention for mention in mentions if mention.reviewed] or mentions
    return [mention for mention in trusted if mention.label.link is not None]


def link_targets(document: FeaturizedDocument) -> list[tuple[FeaturizedQuery, list[float]]]:
    of_parts: dict[tuple[str, str], list[Link]] = {
        (mention.type, part.text): [part.link]
        for mention in document.queries.document.mentions
        for part in mention.label.parts
        if part.link
    }
    labelled = []
    for featurized in document.featurized:
        query = featurized.query
        links = [tuple(sorted(mention.label.link or ())) for mention in _trusted(document, query)]
        if links := links or of_parts.get((query.type, query.text), []):
            target = [links.count(evidence.link) / len(links) for evidence in featurized.evidence]
            # A composite that no candidate has is for the splitter to find.
            if any(target) or len(links[0]) < 2 or not query.splits:
                labelled.append((featurized, target))
    return labelled


def split_targets(
    document: FeaturizedDocument, splits: Mapping[Query, list[SplitCandidate]]
) -> list[tuple[list[SplitCandidate], list[float]]]:
    labelled = []
    for query in document.queries.wholes:
        if query in splits and (mentions := _trusted(document, query)):
            scores = [_split_score(split, mentions[0]) for split in splits[query]]
            if len(mentions[0].label.link or ()) < 2:
                labelled.append((splits[query], [0.0] * len(scores)))
            elif best := max(scores):
                target = [(score == best) / scores.count(best) for score in scores]
                labelled.append((splits[query], target))
    return labelled


def _split_score(split: SplitCandidate, mention: Mention) -> float:
    """Score a split: 1 for the labelled parts, plus its probability of the labelled concepts."""
    proposed = {
        place_part(mention.text, mention.start, fragments)[0] for fragments in split.reading.parts
    }
    has_parts = proposed == {part.fragments for part in mention.label.parts}
    wanted = set(mention.label.link or ())
    return has_parts + sum(p for p, links in split.answers() if set(joint_link(links)) == wanted)
