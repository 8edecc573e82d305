"""The default linker's accuracy with gold spans, through the commands that users run.

With --on dev it trains on train and scores dev: tune there. Without, it trains on both and
scores test. The file that is linked has its ids, roles and parts removed.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import (
    CDR,
    NCBI,
    PublicCorpus,
    curalink,
    load,
    options,
    print_table,
    scratch_workspace,
)
from core.concepts import entity_type
from core.documents import Annotation, Collection
from core.evaluation.alignment import align
from core.evaluation.metrics import Outcome, accuracy, scored_mentions, strict
from core.formats.corpus_files import CorpusFile, write_corpus_file
from core.mentions import AnnotatedText, Role, read_mentions, role_of
from workflows.vocabularies import get_vocabulary, open_lexicon
from workflows.workspace import Workspace


def hide_labels(source: Path, target: Path) -> None:
    def bare(_: int, annotation: Annotation) -> list[Annotation]:
        infons = {"type": entity_type(annotation.infons["type"])}
        return (
            [] if role_of(annotation) is Role.INDIVIDUAL else [replace(annotation, infons=infons)]
        )

    write_corpus_file(
        target, Collection(), (each.rewrite(bare) for each in CorpusFile(source).documents())
    )


def score(folder: Path, corpus: PublicCorpus, scored_split: str) -> list[list[str]]:
    learned = ["train", "dev"] if scored_split == "test" else ["train"]
    name = f"{corpus.name}-for-{scored_split}"
    load(folder, corpus, {split: split for split in learned}, name)
    bare = folder / "bare.xml"
    hide_labels(corpus.files[scored_split], bare)
    load(folder, corpus, {"train": "train"}, f"{name}-untrained")
    curalink(
        folder, "link", bare, "--corpus", f"{name}-untrained", "--out", folder / "untrained.xml"
    )
    curalink(folder, "train", "linker", "--corpus", name, "--no-holdout")
    curalink(folder, "link", bare, "--corpus", name, "--out", folder / "trained.xml")

    workspace = Workspace(folder)
    chosen = [get_vocabulary(workspace, corpus.vocabulary(each)) for each in corpus.vocabularies]
    lexicon = open_lexicon(workspace, chosen)

    def read(path: Path) -> list[AnnotatedText]:
        return [
            lexicon.resolve_document(read_mentions(each)) for each in CorpusFile(path).documents()
        ]

    gold = read(corpus.files[scored_split])
    seen = {
        (m.type, m.text.lower())
        for split in learned
        for each in read(corpus.files[split])
        for m in each.mentions
    }
    trained, untrained = (
        scored_mentions(align(gold, read(folder / f"{n}.xml"))) for n in ("trained", "untrained")
    )

    def row(kind: str) -> list[str]:
        def share(outcomes: list[Outcome], keep: Callable[[Outcome], bool] = bool) -> str:
            kept = [each for each in outcomes if each.type == kind and keep(each)]
            return f"{100 * accuracy(kept):.1f}"

        own = [each for each in trained if each.type == kind]
        return [
            f"{corpus.name} {kind.lower()}",
            f"{len(own):,}",
            share(trained),
            share(trained, lambda each: (kind, each.text.lower()) in seen),
            share(trained, lambda each: (kind, each.text.lower()) not in seen),
            share(trained, lambda each: len(each.gold or ()) > 1),
            f"{strict(own).f1:.3f}",
            share(untrained),
        ]

    return [row(kind) for kind in corpus.vocabularies]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--on", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    with scratch_workspace(arguments.workspace) as folder:
        rows = [row for corpus in (NCBI, CDR) for row in score(folder, corpus, arguments.on)]
        headers = (
            "Mentions",
            "Accuracy",
            "Seen",
            "Unseen",
            "Several ids",
            "Strict F1",
            "Untrained",
        )
        print_table((arguments.on.capitalize(), *headers), rows)


if __name__ == "__main__":
    main()
