"""What a retrain loses by keeping its trees, on BC5CDR's dev set.

The kept trees are fitted without as many training documents as a retrain allows, and the model then
learns those too. The linkers have no starter, since the shipped one has seen all these documents.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.accuracy.linker_lab import Lab, judge
from benchmarks.harness.runs import options, print_table, scratch_workspace
from core.corpus.mentions import AnnotatedText, Mention
from core.detection.detector import Detector, TypeModel
from core.evaluation.metrics import Prf
from core.linking.memory import Memory
from core.linking.model import RankingModel
from core.linking.ranking_linker import RankingLinker
from core.starter.models import Starter
from tools.testbed.public_data import CDR
from trainers import updates
from trainers.detector import DetectorSettings, train_detector
from trainers.linker import LinkerSettings, train_linker

Documents = Sequence[AnnotatedText]


def fewer(documents: Documents, share: float, seed: int) -> Documents:
    left_out = random.Random(seed).sample(range(len(documents)), round(share * len(documents)))
    return [document for n, document in enumerate(documents) if n not in left_out]


def linking(lab: Lab, train: Documents, dev: Documents, seed: int) -> tuple[float, float]:
    settings, starter = replace(LinkerSettings(), seed=seed), Starter()

    def fit(documents: Documents) -> RankingModel:
        return train_linker(documents, lab.lexicon, lab.encoders, settings, starter=starter)[0]

    def accuracy(model: RankingModel) -> float:
        outcomes = judge(RankingLinker(lab.lexicon, model, starter), dev)
        return 100 * float(np.mean([outcome.right for outcome in outcomes]))

    earlier = fit(fewer(train, updates.MOST_CHANGED, seed))
    kept = updates.update_linker(earlier, train, Memory.of(train), lab.lexicon, settings)
    return accuracy(fit(train)), accuracy(kept)


def detection(lab: Lab, train: Documents, dev: Documents, seed: int) -> tuple[float, float]:
    settings = replace(DetectorSettings(), seed=seed)

    def fit(documents: Documents) -> dict[str, TypeModel]:
        return train_detector(documents, lab.lexicon, settings, encoders=lab.encoders)

    def spans(by_document: Sequence[Sequence[Mention]]) -> set[object]:
        return {(n, m.type, m.start, m.end) for n, listed in enumerate(by_document) for m in listed}

    def f1(models: Mapping[str, TypeModel]) -> float:
        found = Detector(lab.lexicon, models, lab.encoders).detect(dev)
        return 100 * Prf.of(spans([document.mentions for document in dev]), spans(found)).f1

    earlier = fit(fewer(train, updates.MOST_CHANGED, seed))
    return f1(fit(train)), f1(updates.update_detector(earlier, train))


STUDIES: dict[str, Callable[[Lab, Documents, Documents, int], tuple[float, float]]] = {
    "Linking accuracy": linking,
    "F1 of exact spans": detection,
}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    arguments, rows = parser.parse_args(), []
    with scratch_workspace(arguments.workspace) as folder:
        lab = Lab(folder, CDR)
        train, dev = lab.read("train"), lab.read("dev")
        for title, study in STUDIES.items():
            scores = np.array([study(lab, train, dev, seed) for seed in range(arguments.seeds)])
            cells = [f"{s.mean():.2f} ({s.min():.2f}–{s.max():.2f})" for s in scores.T]
            print(title, *cells, flush=True)
            rows.append((title, *cells))
    print_table(("Mean and range, %", "All trees fitted again", "Trees kept"), rows)


if __name__ == "__main__":
    main()
