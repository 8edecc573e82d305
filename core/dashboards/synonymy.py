"""A synonymy model on held-out pairs: by lexical similarity, by threshold, and at its worst."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from core.dashboards import charts
from core.dashboards.blocks import (
    Cell,
    Dashboard,
    DashboardTable,
    Listing,
    Panel,
    Tile,
    count,
    share,
)
from core.dashboards.charts import Point
from core.evaluation.binary import BinaryScore
from core.synonymy.comparison import BIN_NAMES, Comparison
from core.synonymy.pairs import PairKind
from core.text.plurals import counted

_FALSE_PAIRS = {
    PairKind.SYNONYM: ("Missed synonyms", "Names of one concept, with the lowest scores."),
    PairKind.TOPN_SIM: ("Taken for synonyms: most similar", "The nearest names of other concepts."),
    PairKind.RAN_SIM: ("Taken for synonyms: sharing a word", "Random names with a word in common."),
    PairKind.RAN_NOSIM: (
        "Taken for synonyms: sharing none",
        "Random names with no word in common.",
    ),
}
_METRICS = {"Precision": "precision", "Recall": "recall", "F1": "f1"}
_THRESHOLDS = np.arange(1, 50) / 50
_PAIRS_SHOWN = 6
_HEADER = ("Term", "Other term", "Truth", "Jaccard", "Score")


class SynonymyDashboardBuilder:
    def __init__(self, scored: Comparison, link_of: Callable[[str], str | None]) -> None:
        """Take the last of the results as the model's, and the others as those of its parts."""
        self._scored, self._link_of = scored, link_of
        self._model = scored.results[-1]
        self._board = Dashboard()
        self._pairs = pd.DataFrame(scored.pairs).assign(
            score=self._model.scores, jaccard=scored.similarities, bin=scored.bins
        )

    def dashboard(self) -> Dashboard:
        self._board.add(self._scores())
        self._board.add(self._by_jaccard(), self._curve())
        worst = [self._worst(kind, *words) for kind, words in _FALSE_PAIRS.items()]
        self._board.add(*worst[:2])
        self._board.add(*worst[2:])
        return self._board

    def _judged(self, scores: Any = None, threshold: float | None = None) -> pd.DataFrame:
        """Judge the pairs, and put those furthest on the wrong side of the threshold first."""
        pairs = self._pairs if scores is None else self._pairs.assign(score=scores)
        margin = pairs["score"] - (self._model.threshold if threshold is None else threshold)
        pairs = pairs.assign(predicted=margin >= 0, margin=margin.where(pairs["same"], -margin))
        return pairs.assign(wrong=pairs["predicted"] != pairs["same"]).sort_values("margin")

    def _opens(self, key: str, title: str, select_pairs: Callable[[], pd.DataFrame]) -> str:
        def listing() -> Listing:
            pairs = select_pairs()
            summary = f"{counted(len(pairs), 'pair')}, {pairs['wrong'].sum():,} of them wrong."
            return Listing(summary, len(pairs), lambda a, b: self._table(key, pairs.iloc[a:b]))

        return self._board.drill(key, title, listing)

    def _table(self, name: str, pairs: pd.DataFrame, opens: str | None = None) -> DashboardTable:
        rows = [
            [
                *(Cell(term, link=self._link_of(term)) for term in (pair.first, pair.second)),
                Cell("Synonyms" if pair.same else "Different"),
                Cell(f"{pair.jaccard:.2f}", round(pair.jaccard, 4), opens),
                share(pair.score, opens),
            ]
            for pair in pairs.itertuples()
        ]
        return DashboardTable(name, _HEADER, rows, *((("Truth",), _PAIRS_SHOWN) if opens else ()))

    def _scores(self) -> Panel:
        pairs = self._judged()
        score, wrong = _score(pairs), pairs[pairs["wrong"]]
        behind = {
            "Precision": ("Taken for synonyms", wrong[~wrong["same"]]),
            "Recall": ("Missed synonyms", wrong[wrong["same"]]),
            "F1": ("Wrong pairs", wrong),
        }
        tiles = [
            Tile(
                name,
                f"{getattr(score, _METRICS[name]):.1%}",
                f"{len(errors):,} {title.lower()}",
                self._opens(name.lower(), title, errors.copy),
            )
            for name, (title, errors) in behind.items()
        ]
        every = self._opens("pairs", "All pairs", pairs.copy)
        return Panel(
            "Scores",
            f"On held-out pairs ({self._scored.split} split), from a score of "
            f"{self._model.threshold:.1%}.",
            [*tiles, Tile("Pairs", f"{score.pairs:,}", f"{score.positives:,} synonyms", every)],
        )

    def _by_jaccard(self) -> Panel:
        lines: dict[str, list[Point]] = {name: [] for name in _METRICS}
        cells = []
        for number, rows in self._judged().groupby("bin"):
            name, score = BIN_NAMES[number], _score(rows)
            key = self._opens(f"jaccard-{number}", f"Word Jaccard {name}", rows.copy)
            values = [
                getattr(score, field) if score.positives else None for field in _METRICS.values()
            ]
            if not rows["predicted"].any():
                values[0] = None
            counts = f"{score.positives:,} synonyms in {len(rows):,} pairs"
            for metric, value in zip(_METRICS, values, strict=True):
                hover = f"{metric} {value or 0:.1%}: {counts}"
                lines[metric].append(Point(name, value, key, hover))
            cells.append(
                [Cell(name), count(len(rows)), count(score.positives), *map(share, values)]
            )
        traces = [charts.line(name, points, n) for n, (name, points) in enumerate(lines.items())]
        x = {"title": "Shared words (Jaccard)", "type": "category"}
        return Panel(
            "By lexical similarity",
            "Synonyms without a shared word are on the left, and look-alikes on the right.",
            chart=charts.lines(traces, x, {"range": [-0.03, 1.03]}),
            table=DashboardTable("by-jaccard", ("Jaccard", "Pairs", "Synonyms", *_METRICS), cells),
        )

    def _curve(self) -> Panel:
        gold = self._pairs["same"].to_numpy()

        def at(model: str, scores: np.ndarray, threshold: float) -> Point:
            score = BinaryScore.of(gold, scores >= threshold)
            key = self._opens(
                f"{model}-{threshold:g}".lower().replace(" ", "-"),
                f"Wrong pairs of {model}, from {threshold:.0%}",
                lambda: self._judged(scores, threshold).query("wrong"),
            )
            hover = (
                f"From {threshold:.0%}: precision {score.precision:.1%}, recall {score.recall:.1%}"
            )
            return Point(score.recall, score.precision, key, hover)

        traces, cells = [], []
        for number, result in enumerate(reversed(self._scored.results)):
            scores = np.array(result.scores)
            curve = {
                t: at(result.model, scores, t) for t in _THRESHOLDS.tolist() if t <= scores.max()
            }
            traces.append(
                charts.line(result.model, list(curve.values()), number, marker={"size": 6})
            )
            cells += [[Cell(result.model), *map(share, (t, p.y, p.x))] for t, p in curve.items()]
        used = [at(self._model.model, np.array(self._model.scores), self._model.threshold)]
        traces.append(charts.line("In use", used, 5, marker={"size": 16}, mode="markers"))
        axis = {"range": [-0.02, 1.03], "tickformat": ".0%"}
        return Panel(
            "What a threshold finds",
            "Precision against recall, with a point for each threshold.",
            chart=charts.lines(traces, axis | {"title": "Recall"}, axis | {"title": "Precision"}),
            table=DashboardTable(
                "precision-recall", ("Model", "Threshold", "Precision", "Recall"), cells
            ),
        )

    def _worst(self, kind: PairKind, title: str, caption: str) -> Panel:
        pairs = self._judged()
        pairs = pairs[pairs["kind"] == kind.value]
        wrong = pairs[pairs["wrong"]]
        caption = f"{caption} {len(wrong):,} of {len(pairs):,} are wrong."
        if wrong.empty:
            return Panel(title, caption)
        key = self._opens(f"false-{kind}".lower(), title, wrong.copy)
        return Panel(title, caption, table=self._table(key, wrong, key))


def _score(pairs: pd.DataFrame) -> BinaryScore:
    return BinaryScore.of(pairs["same"].to_numpy(), pairs["predicted"].to_numpy())
