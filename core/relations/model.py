"""Suggests relations: trees say whether a pair is related, and a linear model says how."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import lightgbm
import numpy as np
from numpy.typing import NDArray

from core.corpus.mentions import AnnotatedText
from core.corpus.schema import Schema
from core.linking.index.lexicon import Lexicon
from core.relations.cues import Floats, KeyedTable
from core.relations.features import CueWeights, PairTable, Positions
from core.relations.pairs import Pair, Scope
from core.relations.statements import Statement
from core.relations.suggestions import SuggestedRelation
from core.relations.wording import Wording


@dataclass(frozen=True, slots=True)
class Reading:
    """One way in which a pair can be related."""

    type: str
    is_reversed: bool
    pairs: tuple[tuple[str, str], ...]
    """The entity types that labels have related so, each in alphabetical order."""

    def statement(self, pair: Pair) -> Statement:
        ends = pair.first.end, pair.second.end
        return Statement(self.type, ends[::-1] if self.is_reversed else ends)


@dataclass(frozen=True, slots=True)
class Judgements:
    """For each pair of a table."""

    confidences: Floats
    readings: Positions
    meeting_scores: Floats
    """For each meeting."""


@dataclass(frozen=True, slots=True)
class FamilyModel:
    """The model of a family: the types of relation that were annotated together."""

    scope: Scope
    readings: Sequence[Reading]
    cue_weights: CueWeights
    reading_weights: KeyedTable
    trees: Sequence[lightgbm.Booster]
    """Each was fitted without one fold."""
    folds: Mapping[str, int]
    """Of the texts that it learned from, by fingerprint."""
    threshold: float

    def judge(self, table: PairTable, fits: Positions) -> Judgements:
        """Judge each pair without its fold, or for a number past the folds with all labels."""
        features, meeting_scores = self.cue_weights.features(table, fits)
        matrix = np.stack([features[name] for name in self.trees[0].feature_name()], 1)
        related, is_unseen = np.zeros(len(fits), np.float32), fits == len(self.trees)
        for fold, trees in enumerate(self.trees):
            if (rows := is_unseen | (fits == fold)).any():
                related[rows] += np.asarray(trees.predict(matrix[rows], num_threads=1))
        related[is_unseen] /= len(self.trees)
        readings, shares = self._read(table, fits)
        return Judgements(related * shares, readings, meeting_scores)

    def _read(self, table: PairTable, fits: Positions) -> tuple[Positions, Floats]:
        """Choose each pair's reading, and give the probability of its type in either direction."""
        if len(self.readings) == 1:
            return np.zeros(len(fits), np.int64), np.ones(len(fits), np.float32)
        scores = self.reading_weights.scores(table.meeting_cues, table.of_meetings(fits))
        odds = fitting(table.pairs, self.readings) / (1 + np.exp(-table.mean_of_meetings(scores)))
        names = np.array([reading.type for reading in self.readings])
        shares = odds @ (names[:, None] == names) / np.maximum(odds.sum(1, keepdims=True), 1e-9)
        best = np.where(shares == shares.max(1, keepdims=True), odds, 0).argmax(1)
        return best, shares.max(1)

    def suggest(
        self, wordings: Sequence[Wording], unseen: Sequence[str], lexicon: Lexicon
    ) -> Iterator[tuple[int, SuggestedRelation]]:
        """Yield each with its document's position. No labels of the `unseen` texts count."""
        table = PairTable(wordings, self.scope, lexicon)
        if not table.pairs:
            return
        fits = np.array([self.folds.get(text, len(self.trees)) for text in unseen])
        judged, starts = self.judge(table, fits[table.documents]), table.meeting_starts
        for row in np.flatnonzero(judged.confidences >= self.threshold).tolist():
            pair, number = table.pairs[row], int(table.documents[row])
            scores = judged.meeting_scores[starts[row] : starts[row] + len(pair.meetings)]
            statement = self.readings[judged.readings[row]].statement(pair)
            sentence = pair.meetings[int(scores.argmax())].span(wordings[number])
            yield number, SuggestedRelation(statement, float(judged.confidences[row]), sentence)


def fitting(pairs: Sequence[Pair], readings: Sequence[Reading]) -> NDArray[np.bool_]:
    """Say, pair by reading, whether the reading is one of such entity types."""
    types = [(pair.first.end.type, pair.second.end.type) for pair in pairs]
    rows = {both: [both in reading.pairs for reading in readings] for both in set(types)}
    return np.array([rows[both] for both in types])


@dataclass(frozen=True, slots=True)
class RelationModel:
    families: Sequence[FamilyModel]
    schema: Schema
    """The types of relation as it learned them, and how their files wrote them."""

    def suggest(
        self,
        documents: Sequence[AnnotatedText],
        lexicon: Lexicon,
        schema: Schema,
        *,
        out_of_fold: bool = False,
    ) -> list[list[SuggestedRelation]]:
        """List each document's likely relations that the schema allows, the best first."""
        wordings = list(map(Wording, documents))
        unseen = [document.text.fingerprint if out_of_fold else "" for document in documents]
        found: list[list[SuggestedRelation]] = [[] for _ in documents]
        for family in self.families:
            for number, suggested in family.suggest(wordings, unseen, lexicon):
                statement = suggested.statement
                known = schema.relations.get(statement.type)
                if known and known.level is statement.level and not schema.misfit(statement):
                    found[number].append(suggested)
        return [sorted(own, key=lambda suggested: -suggested.confidence) for own in found]
