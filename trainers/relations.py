"""Learns to suggest relations. Only a complete document, or a curator, says that one is absent."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, compress

import lightgbm
import numpy as np
from numpy.typing import NDArray

from core.corpus.batches import collection_paused
from core.corpus.schema import Schema
from core.evaluation.binary import best_threshold
from core.evaluation.metrics import Prf
from core.linking.index.lexicon import Lexicon
from core.progress import Progress, silent, stages
from core.relations.cues import Floats, KeyedTable
from core.relations.examples import FEWEST_RELATIONS, RelationExample
from core.relations.features import CueWeights, PairTable, Positions
from core.relations.model import FamilyModel, Reading, RelationModel, fitting
from core.relations.pairs import Pair, Scope
from core.relations.statements import End, Level, Statement
from core.relations.wording import Wording
from trainers.cue_weights import count_labels, fit_cues

FOLDS = 5
"""Each needs a document with a relation."""
_MOST_MENTIONS = 40_000
"""More than about 2,000 abstracts have add little but time and memory."""
_FARTHEST_REACH = 3
_TREES = 150
_USUAL_THRESHOLD = 0.33
_HALF_TRUST = 200
"""With this many relations, the best threshold out of fold counts as much as the usual one."""
_STEP = "Learning to suggest relations"


@dataclass(frozen=True, slots=True)
class _Labels:
    """For each pair of a table."""

    readings: NDArray[np.bool_]
    """Pair by reading."""
    known: NDArray[np.bool_]
    complete: NDArray[np.bool_]
    """It would be known whether or not it is related."""

    @property
    def related(self) -> NDArray[np.bool_]:
        return np.asarray(self.readings.any(1))


def train_relations(
    examples: Sequence[RelationExample],
    families: Iterable[Collection[str]],
    schema: Schema,
    lexicon: Lexicon,
    progress: Progress = silent,
) -> RelationModel | None:
    """Train a model for each family of types that has enough labels. None if none has."""
    by_level = [
        sorted(name for name in family if schema.relations[name].level is level)
        for family in families
        for level in Level
    ]
    models = []
    with collection_paused():
        for types, step in stages(progress, list(filter(None, by_level))):
            step(0.0, _STEP)
            own = _most_useful([_narrowed(example, types, schema) for example in examples])
            if model := _train_family(own, types, schema, lexicon, step):
                models.append(model)
    learned = {reading.type for model in models for reading in model.readings}
    relations = {name: replace(schema.relations[name], values={}) for name in sorted(learned)}
    return RelationModel(models, Schema({}, relations, {}, schema.styles)) if models else None


def score_relations(
    model: RelationModel, examples: Sequence[RelationExample], lexicon: Lexicon
) -> tuple[Prf, int] | None:
    """Score the complete documents out of fold, and count them. None if they have no relation."""
    schema, complete = model.schema, [example for example in examples if example.complete_for]
    complete = _most_useful([_narrowed(example, schema.relations, schema) for example in complete])
    found = model.suggest([e.document for e in complete], lexicon, schema, out_of_fold=True)

    def keys(by_document: Iterable[Iterable[Statement]]) -> set[Hashable]:
        return {
            (number, schema.key(statement))
            for number, statements in enumerate(by_document)
            for statement in statements
            if complete[number].rules_on([statement.type], statement.ends)
        }

    gold = keys(example.holding for example in complete)
    predicted = keys((suggested.statement for suggested in own) for own in found)
    return (Prf.of(gold, predicted), len(complete)) if gold else None


def _narrowed(example: RelationExample, types: Collection[str], schema: Schema) -> RelationExample:
    def wanted(statements: Iterable[Statement]) -> list[Statement]:
        binary = (s for s in statements if s.type in types and len(s.ends) == 2)
        return [s for s in binary if s.level is schema.relations[s.type].level]

    return replace(
        example,
        holding=wanted(example.holding),
        refused=wanted(example.refused),
        complete_for=example.complete_for.intersection(types),
    )


def _most_useful(examples: Sequence[RelationExample]) -> list[RelationExample]:
    """Keep as many documents as the limit allows: curated ones first, then complete ones."""
    useful = [e for e in examples if e.complete_for or e.holding or e.refused]
    useful.sort(key=lambda e: (not e.is_curated, not e.complete_for, e.document.text.fingerprint))
    before = accumulate((len(example.document.mentions) for example in useful), initial=0)
    return list(compress(useful, (mentions < _MOST_MENTIONS for mentions in before)))


def _train_family(
    examples: Sequence[RelationExample],
    types: Sequence[str],
    schema: Schema,
    lexicon: Lexicon,
    progress: Progress,
) -> FamilyModel | None:
    if sum(len(example.holding) for example in examples) < FEWEST_RELATIONS:
        return None
    wordings = [Wording(example.document) for example in examples]
    level = schema.relations[types[0]].level
    ends = (sorted(end.type for end in s.ends) for example in examples for s in example.holding)
    reach = 1 if level is Level.CONCEPTS else _reach(examples, wordings)
    table = PairTable(wordings, Scope(level, {(a, b) for a, b in ends}, reach), lexicon)
    readings, labels = _labels(table, examples, types, schema)
    texts = [example.document.text.fingerprint for example in examples]
    related = labels.related
    with_relations = {texts[number] for number in table.documents[related]}
    fewest = min(related.sum(), (labels.known & ~related).sum())
    if fewest < FEWEST_RELATIONS or len(with_relations) < FOLDS:
        return None
    dealt = sorted(set(texts), key=lambda text: (text not in with_relations, text))
    fold_of = {text: number % FOLDS for number, text in enumerate(dealt)}
    folds = np.array([fold_of[text] for text in texts])[table.documents]
    progress(0.4, _STEP)
    cue_weights = _fit_cue_weights(table, labels, folds)
    features, _ = cue_weights.features(table, folds)
    trees = []
    for fold in range(FOLDS):
        progress(0.6 + 0.4 * fold / FOLDS, _STEP)
        trees.append(_fit_trees(features, related, labels.known & (folds != fold)))
    # A pair of types whose relations no candidate had gets no reading, and so is no candidate.
    scope = Scope(level, {both for reading in readings for both in reading.pairs}, reach)
    reading_weights = _fit_readings(table, readings, labels, folds)
    model = FamilyModel(scope, readings, cue_weights, reading_weights, trees, fold_of, 0.0)
    return replace(model, threshold=_threshold(model, table, labels, folds))


def _reach(examples: Sequence[RelationExample], wordings: Sequence[Wording]) -> int:
    """Find how many sentences apart nearly all related mentions are at most."""
    distances = [0]
    for example, wording in zip(examples, wordings, strict=True):
        sentences = {place.mention.fragments: place.sentence for place in wording.places}
        for statement in example.holding:
            first, second = (sentences.get(end.fragments) for end in statement.ends)
            if first is not None and second is not None:
                distances.append(abs(first - second))
    return min(int(np.quantile(distances, 0.95, method="higher")), _FARTHEST_REACH)


def _labels(
    table: PairTable, examples: Sequence[RelationExample], types: Sequence[str], schema: Schema
) -> tuple[list[Reading], _Labels]:
    numbers = table.documents.tolist()
    ends = [_ends(pair) for pair in table.pairs]
    rows = {
        (n, a.key, b.key): row for row, (n, (a, b)) in enumerate(zip(numbers, ends, strict=True))
    }
    complete = np.array(
        [examples[n].rules_on(types, both) for n, both in zip(numbers, ends, strict=True)], bool
    )
    known = complete.copy()
    read: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for number, example in enumerate(examples):
        for holds, statements in ((True, example.holding), (False, example.refused)):
            for statement in statements:
                first, second = (end.key for end in statement.ends)
                row = rows.get((number, first, second), rows.get((number, second, first)))
                if row is not None:
                    known[row] = True
                    is_reversed = ends[row][0].key != first
                    directed = schema.relations[statement.type].directed
                    read[statement.type, is_reversed and directed] += [row] * holds
    readings, marks = [], np.zeros((len(ends), sum(map(bool, read.values()))), bool)
    for column, (way, own) in enumerate(sorted(item for item in read.items() if item[1])):
        pairs = {(ends[row][0].type, ends[row][1].type) for row in own}
        readings.append(Reading(*way, tuple(sorted(pairs))))
        marks[own, column] = True
    return readings, _Labels(marks, known, complete)


def _ends(pair: Pair) -> tuple[End, End]:
    return pair.first.end, pair.second.end


def _meeting_weights(table: PairTable) -> Floats:
    """A relation between concepts doesn't say which of their meetings states it."""
    return table.of_meetings(table.meeting_counts**-0.5).astype(np.float32)[:, None]


def _fit_cue_weights(table: PairTable, labels: _Labels, folds: Positions) -> CueWeights:
    related, known, of_meetings = labels.related, labels.known, table.of_meetings
    weights = _meeting_weights(table) * of_meetings(known)[:, None]
    meetings = fit_cues(
        table.meeting_cues, of_meetings(related)[:, None], weights, of_meetings(folds), FOLDS
    )
    takes_part, is_judged = (
        table.of_entities(rows.astype(np.int64))[:, None] > 0 for rows in (related, known)
    )
    entities = fit_cues(
        table.entity_cues, takes_part, is_judged.astype(np.float32), table.of_entities(folds), FOLDS
    )
    return CueWeights(meetings, entities, count_labels(table, related, known, folds, FOLDS))


def _fit_readings(
    table: PairTable, readings: Sequence[Reading], labels: _Labels, folds: Positions
) -> KeyedTable:
    if len(readings) == 1:
        return KeyedTable(np.zeros(0, np.uint32), np.zeros((0, FOLDS + 1, 1), np.float32))
    counting = fitting(table.pairs, readings) & labels.related[:, None]
    weights = _meeting_weights(table) * table.of_meetings(counting)
    targets = table.of_meetings(labels.readings)
    return fit_cues(table.meeting_cues, targets, weights, table.of_meetings(folds), FOLDS)


def _fit_trees(
    features: dict[str, Floats], related: NDArray[np.bool_], rows: NDArray[np.bool_]
) -> lightgbm.Booster:
    relations = int(related[rows].sum())
    parameters = {
        "objective": "binary",
        "learning_rate": 0.06,
        "num_leaves": min(max(relations // 40, 4), 16),
        "min_data_in_leaf": min(max(relations // 10, 4), 20),
        "feature_fraction": 0.3,
        "lambda_l2": 5.0,
        "max_bin": 31,
        "seed": 13,
        "deterministic": True,
        "force_col_wise": True,
        # One thread gives the same trees on any machine.
        "num_threads": 1,
        "verbosity": -1,
    }
    matrix = np.stack([column[rows] for column in features.values()], 1)
    data = lightgbm.Dataset(matrix, related[rows], feature_name=list(features))
    return lightgbm.train(parameters, data, _TREES)


def _threshold(model: FamilyModel, table: PairTable, labels: _Labels, folds: Positions) -> float:
    """Choose the confidence that gives the best F1 out of fold."""
    judged = model.judge(table, folds)
    # Documents that a curator has only begun have mostly the pairs that are related.
    is_enough = (labels.related & labels.complete).sum() >= FEWEST_RELATIONS
    rows = labels.complete if is_enough else labels.known
    is_right = labels.readings[np.arange(len(folds)), judged.readings][rows]
    confidences = judged.confidences[rows].astype(np.float64)
    # Relations that would get the wrong type are missed at any threshold.
    missed = int(labels.related[rows].sum() - is_right.sum())
    gold = np.concatenate([is_right, np.ones(missed, bool)])
    threshold, _ = best_threshold(gold, np.concatenate([confidences, np.zeros(missed)]))
    trust = gold.sum() / (gold.sum() + _HALF_TRUST)
    return float(trust * threshold + (1 - trust) * _USUAL_THRESHOLD)
