"""The default linker's accuracy and confidence with gold spans.

With --on dev it trains on train and scores dev: tune there. Without, it trains on both and
scores test, and adds NLM-Chem. NCBI and BC5CDR are trained by the command that users run, and
`curalink link` must give the same answers for a file without ids, roles and parts.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.accuracy.linker_lab import (
    Lab,
    LinkOutcome,
    by_type,
    judge,
    percent,
    resampled,
    with_interval,
)
from benchmarks.harness.runs import curalink, load, options, print_table, scratch_workspace
from core.corpus.documents import Annotation, Collection
from core.corpus.mentions import Role, read_mentions, role_of
from core.evaluation.alignment import align
from core.evaluation.metrics import accuracy
from core.formats.corpora.corpus_files import CorpusFile, write_corpus_file
from core.vocabulary.concepts import entity_type
from tools.testbed.public_data import CDR, NCBI, NLM_CHEM, PublicCorpus
from workflows.corpora.corpora import get_corpus
from workflows.models.models import active_model, load_linker

_BINS = 10
_WANTED_PRECISION, _WANTED_SHARE = 0.98, 0.88
_FOLDS = 5


def hide_labels(source: Path, target: Path) -> None:
    def bare(_: int, annotation: Annotation) -> list[Annotation]:
        infons = {"type": entity_type(annotation.infons["type"])}
        return (
            [] if role_of(annotation) is Role.INDIVIDUAL else [replace(annotation, infons=infons)]
        )

    write_corpus_file(
        target,
        Collection(),
        (document.rewrite(bare) for document in CorpusFile(source).documents()),
    )


def trained_for(folder: Path, corpus: PublicCorpus, scored_split: str) -> str:
    """Return the name of a corpus whose linker learned from the splits before the scored one."""
    name = f"{corpus.name}-for-{scored_split}"
    listed = curalink(folder, "corpus", "list", "--json").json()
    if not any(entry["name"] == name and entry["active_model"] for entry in listed):
        load(folder, corpus, {split: split for split in _before(scored_split)}, name)
        curalink(folder, "train", "linker", "--corpus", name, "--no-holdout")
    return name


def _before(split: str) -> list[str]:
    return ["train", "dev"] if split == "test" else ["train"]


def score(lab: Lab, split: str) -> list[LinkOutcome]:
    folder, name = lab.workspace.root, trained_for(lab.workspace.root, lab.corpus, split)
    model = active_model(lab.workspace, get_corpus(lab.workspace, name))
    gold = lab.read(split)
    outcomes = judge(
        load_linker(lab.workspace, model, lab.lexicon), gold, lab.read(*_before(split))
    )
    hide_labels(lab.corpus.files[split], folder / "bare.xml")
    curalink(folder, "link", folder / "bare.xml", "--corpus", name, "--out", folder / "linked.xml")
    linked = map(read_mentions, CorpusFile(folder / "linked.xml").documents())
    by_command = accuracy(align(gold, list(map(lab.lexicon.resolve_document, linked))))
    if abs(by_command - np.mean([outcome.right for outcome in outcomes])) > 0.0005:
        raise SystemExit(f"`curalink link` differs on {name}: its accuracy is {by_command:.4f}.")
    return outcomes


def calibration_error(outcomes: Sequence[LinkOutcome]) -> float:
    confidences = np.array([outcome.confidence for outcome in outcomes])
    gaps = confidences - [outcome.right for outcome in outcomes]
    bins = np.minimum(confidences * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, gaps)).sum() / len(outcomes))


def thresholds(dev: Sequence[LinkOutcome]) -> dict[str, float]:
    """Return the ends of the range in which nine in ten bootstrap samples meet both aims."""
    every = resampled(dev, [True] * len(dev))
    precise, wide = [1.0], [0.0]
    for threshold in np.arange(30, 100) / 100:
        above = resampled(dev, [outcome.confidence >= threshold for outcome in dev])
        right = resampled(
            dev, [outcome.confidence >= threshold and outcome.right for outcome in dev]
        )
        if np.percentile(right / above, 10) >= _WANTED_PRECISION:
            precise.append(threshold)
        if np.percentile(above / every, 10) >= _WANTED_SHARE:
            wide.append(threshold)
    return {
        f"The lowest with {_WANTED_PRECISION:.0%} right": min(precise),
        f"The highest that keeps {_WANTED_SHARE:.0%}": max(wide),
    }


def threshold_row(title: str, threshold: float, outcomes: Sequence[LinkOutcome]) -> list[str]:
    return [
        title,
        f"{threshold:.2f}",
        percent([outcome.confidence >= threshold for outcome in outcomes]),
        percent([outcome.right for outcome in outcomes if outcome.confidence >= threshold]),
    ]


def rows(name: str, outcomes: list[LinkOutcome]) -> list[list[str]]:
    return [
        [
            f"{name} {kind.lower()}",
            f"{len(of_type):,}",
            with_interval(of_type),
            percent([outcome.right for outcome in of_type if outcome.seen]),
            percent([outcome.right for outcome in of_type if not outcome.seen]),
            percent([outcome.right for outcome in of_type if outcome.has_several_ids]),
            percent([outcome.is_within(5) for outcome in of_type]),
            f"{calibration_error(of_type):.3f}",
        ]
        for kind, of_type in by_type(outcomes).items()
    ]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--on", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    with scratch_workspace(arguments.workspace) as folder:
        table = []
        for corpus in (NCBI, CDR):
            lab = Lab(folder, corpus)
            outcomes = score(lab, arguments.on)
            table += rows(corpus.name, outcomes)
        by_rule = thresholds(outcomes if arguments.on == "dev" else score(lab, "dev"))
        if arguments.on == "test":
            lab = Lab(folder, NLM_CHEM)
            articles = lab.read("train")
            folded = list(lab.cross_validated(articles, _FOLDS))
            table += rows(NLM_CHEM.name, folded)
    headers = ("Mentions", "Accuracy", "Seen", "Unseen", "Several ids", "Top 5", "ECE")
    print_table((arguments.on.capitalize(), *headers), table)
    print_table(
        ("Chosen on BC5CDR's dev set", "Threshold", "Mentions above", "Right among them"),
        [threshold_row(*rule, outcomes) for rule in by_rule.items()],
    )
    print(f"ECE over both types of BC5CDR: {calibration_error(outcomes):.3f}.")


if __name__ == "__main__":
    main()
