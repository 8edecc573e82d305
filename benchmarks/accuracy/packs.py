"""A pack of BC5CDR's linker, trained further on NCBI's first abstracts, on NCBI's dev set.

The receiving workspace has MEDIC 2012, so the pack runs on another release than it trained with.
"""

from itertools import islice
from pathlib import Path

from benchmarks.harness.runs import curalink, load, options, print_table, scratch_workspace
from core.corpus.documents import Collection
from core.formats.corpora.corpus_files import CorpusFile, write_corpus_file
from tools.testbed.public_data import CDR, NCBI

_ABSTRACTS = (5, 30, 200)


def scores(lab: Path, corpus: str) -> list[str]:
    """Return the accuracy on the given spans, and strict F1 from the raw text."""
    gold, raw, out = NCBI.files["dev"], lab / "raw.xml", lab / "out.xml"
    bare = (document.rewrite(lambda *_: []) for document in CorpusFile(gold).documents())
    write_corpus_file(raw, Collection(), bare)
    results = []
    for given in ((gold,), (raw, "--detect", "--type", "Disease")):
        curalink(lab, "link", *given, "--corpus", corpus, "--out", out)
        results.append(curalink(lab, "evaluate", gold, out, "--vocab", "medic", "--json").json())
    return [f"{results[0]['accuracy']:.1%}", f"{results[1]['strict']['f1']:.3f}"]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--pack", type=Path, help="use this pack, and train none")
    arguments = parser.parse_args()
    with scratch_workspace(arguments.workspace) as folder:
        pack, lab = arguments.pack or folder / "cdr.curalink", folder / "lab"
        if not pack.exists():
            load(folder / "source", CDR, {split: split for split in CDR.files}, "cdr")
            curalink(folder / "source", "train", "linker", "--corpus", "cdr")
            curalink(folder / "source", "model", "export", "v1", "--out", pack)
        medic = NCBI.vocabularies["Disease"]
        curalink(lab, "vocab", "import", medic, "--name", "medic", "--type", "Disease")
        curalink(lab, "model", "import", pack)
        rows = []
        for count in _ABSTRACTS:
            name, file = f"first-{count}", folder / "first.xml"
            first = islice(CorpusFile(NCBI.files["train"]).documents(), count)
            write_corpus_file(file, Collection(), first)
            curalink(lab, "corpus", "import", file, "--name", name, "--vocab", "medic")
            by_start = []
            for start in ("untrained", "v1"):
                curalink(lab, "model", "activate", start, "--corpus", name)
                before = scores(lab, name) if not rows else []
                curalink(lab, "train", "linker", "--corpus", name, "--no-holdout")
                by_start.append((before, scores(lab, name)))
            if not rows:
                rows.append((0, *(score for before, _ in by_start for score in before)))
            rows.append((count, *(score for _, after in by_start for score in after)))
    headers = ("Alone: accuracy", "strict F1", "From the pack: accuracy", "strict F1")
    print_table(("Abstracts", *headers), rows)


if __name__ == "__main__":
    main()
