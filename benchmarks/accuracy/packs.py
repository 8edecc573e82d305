"""Packs that are trained further on NCBI's first abstracts, and scored on its dev set.

One pack is from NCBI's other training abstracts. The other is from BC5CDR, whose curators had other
guidelines and a later release of the vocabulary.
"""

from itertools import islice
from pathlib import Path

from benchmarks.harness.runs import curalink, load, options, print_table, scratch_workspace
from core.corpus.documents import Collection
from core.formats.corpora.corpus_files import CorpusFile, write_corpus_file
from tools.testbed.public_data import CDR, NCBI

_ABSTRACTS = (5, 30, 200)


def scores(lab: Path, corpus: str) -> str:
    """Return the accuracy on the given spans, and strict F1 from the raw text."""
    gold, raw, out = NCBI.files["dev"], lab / "raw.xml", lab / "out.xml"
    bare = (document.rewrite(lambda *_: []) for document in CorpusFile(gold).documents())
    write_corpus_file(raw, Collection(), bare)
    results = []
    for given in ((gold,), (raw, "--detect", "--type", "Disease")):
        curalink(lab, "link", *given, "--corpus", corpus, "--out", out)
        results.append(curalink(lab, "evaluate", gold, out, "--vocab", "medic", "--json").json())
    return f"{100 * results[0]['accuracy']:.1f} ({results[1]['strict']['f1']:.3f})"


def import_abstracts(lab: Path, name: str, start: int, end: int | None) -> None:
    file = lab.parent / "abstracts.xml"
    chosen = islice(CorpusFile(NCBI.files["train"]).documents(), start, end)
    write_corpus_file(file, Collection(), chosen)
    medic = NCBI.vocabularies["Disease"]
    curalink(lab, "vocab", "import", medic, "--name", "medic", "--type", "Disease")
    curalink(lab, "corpus", "import", file, "--name", name, "--vocab", "medic")


def write_pack(source: Path, corpus: str, out: Path) -> None:
    curalink(source, "train", "linker", "--corpus", corpus)
    curalink(source, "model", "export", "v1", "--out", out)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--cdr-pack", type=Path, help="use this pack of BC5CDR, and train none")
    arguments = parser.parse_args()
    with scratch_workspace(arguments.workspace) as folder:
        lab, ncbi = folder / "lab", folder / "ncbi.curalink"
        cdr = arguments.cdr_pack or folder / "cdr.curalink"
        import_abstracts(folder / "ncbi", "later", max(_ABSTRACTS), None)
        write_pack(folder / "ncbi", "later", ncbi)
        if not cdr.exists():
            load(folder / "cdr", CDR, {split: split for split in CDR.files}, "cdr")
            write_pack(folder / "cdr", "cdr", cdr)
        for pack in (ncbi, cdr):
            curalink(lab, "model", "import", pack)
        rows: dict[int, list[str]] = {count: [] for count in (0, *_ABSTRACTS)}
        for count in _ABSTRACTS:
            name = f"first-{count}"
            import_abstracts(lab, name, 0, count)
            for start in ("untrained", "v1", "v2"):
                curalink(lab, "model", "activate", start, "--corpus", name)
                if count == min(_ABSTRACTS):
                    rows[0].append(scores(lab, name))
                curalink(lab, "train", "linker", "--corpus", name, "--no-holdout")
                rows[count].append(scores(lab, name))
    headers = ("Own abstracts", "Alone", "From NCBI's pack", "From BC5CDR's pack")
    print_table(headers, [(count, *row) for count, row in rows.items()])


if __name__ == "__main__":
    main()
