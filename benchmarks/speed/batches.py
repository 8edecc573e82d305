"""Time and peak memory of `curalink link` on BC5CDR's test set, and on many times as much.

In each further copy some words are misspelled, so that caches keep meeting new strings. The
baseline is the `bioc` package, which only parses the BioC file.
"""

import gzip
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.harness.runs import curalink, load, options, print_table, scratch_workspace
from core.corpus.documents import Collection, Document, Segment
from core.formats.corpora.corpus_files import CorpusFile, write_corpus_file
from tools.testbed.public_data import CDR, ROOT

_LONG_WORD = re.compile(r"[a-z]{7,}")
_MISSPELLED = 0.1
_FILES_IN_A_FOLDER = 4
_BIOC_LOAD = "import sys, bioc.biocxml as x; x.load(open(sys.argv[1], encoding='utf-8'))"
_RUNS = {
    "xml": ("BioC XML to BioC XML, in one process", "in.xml", "out.xml", ("--processes", 1)),
    "processes": ("… in 2 processes", "in.xml", "out.xml", ("--processes", 2)),
    "pubtator": ("PubTator to BioC JSON, in one", "in.pubtator", "out.json", ("--processes", 1)),
    "pipe": ("JSON Lines, from stdin to stdout", "in.jsonl", "-", ()),
    "pubmed": ("A folder of PubMed's `.xml.gz`, with `--detect`", "pubmed", "out", ("--detect",)),
}


def _copies(count: int) -> Iterator[Document]:
    originals = list(CorpusFile(CDR.files["test"]).documents())
    yield from originals
    for copy in range(1, count):
        for document in originals:
            passages = tuple(_misspelled(passage, copy) for passage in document.passages)
            yield replace(document, id=f"{copy}{document.id:0>9}", passages=passages)


def _misspelled(passage: Segment, copy: int) -> Segment:
    """Change a letter in some long words, alike in the text and in its annotations."""

    def changed(match: re.Match[str]) -> str:
        word, chance = match[0], random.Random(f"{copy} {match[0]}")
        at, letter = chance.randrange(len(word)), chance.choice("aeiou")
        return word[:at] + letter + word[at + 1 :] if chance.random() < _MISSPELLED else word

    annotations = (replace(a, text=_LONG_WORD.sub(changed, a.text)) for a in passage.annotations)
    text = _LONG_WORD.sub(changed, passage.text or "")
    return replace(passage, text=text, annotations=tuple(annotations))


def _write_input(path: Path, copies: int) -> None:
    if path.suffix:
        write_corpus_file(path, Collection(), _copies(copies))
        return
    path.mkdir()
    documents = list(_copies(copies))
    for part in range(_FILES_IN_A_FOLDER):
        with gzip.open(path / f"{part}.xml.gz", "wt", encoding="utf-8") as out:
            out.write("<PubmedArticleSet>\n")
            for document in documents[part::_FILES_IN_A_FOLDER]:
                title, abstract = (escape(passage.text or "") for passage in document.passages)
                out.write(
                    f"<PubmedArticle><MedlineCitation><PMID>{document.id}</PMID><Article>"
                    f"<ArticleTitle>{title}</ArticleTitle><Abstract><AbstractText>{abstract}"
                    "</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>\n"
                )
            out.write("</PubmedArticleSet>\n")


def _measure(command: Sequence[object], piped: Path | None = None) -> str:
    """Sample the resident memory of a command and of its processes, added up."""
    began, peak = time.perf_counter(), 0
    with piped.open("rb") if piped else nullcontext() as stdin:
        arguments = [sys.executable, *map(str, command)]
        process = psutil.Popen(arguments, stdin=stdin, stdout=subprocess.DEVNULL, cwd=ROOT)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children())))
            time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"{' '.join(arguments)} failed.")
    return f"{time.perf_counter() - began:.0f} s, {peak / 1e6:,.0f} MB"


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10, 30])
    parser.add_argument("--runs", choices=_RUNS, nargs="+", default=list(_RUNS))
    chosen = parser.parse_args()
    rows = {name: [_RUNS[name][0]] for name in chosen.runs}
    baseline = ["Baseline: the `bioc` package's parse of the BioC XML alone"]
    with scratch_workspace(chosen.workspace) as workspace:
        if not curalink(workspace, "model", "list", "--json").json():
            load(workspace, CDR, {"train": "train", "dev": "dev"}, "cdr")
            curalink(workspace, "train", "linker", "--corpus", "cdr")
        link = ("-m", "curalink", "--workspace", workspace, "link", "--corpus", "cdr")
        for copies in chosen.copies:
            with TemporaryDirectory() as name:
                folder = Path(name)
                for source in {"in.xml", *(_RUNS[run][1] for run in rows)}:
                    _write_input(folder / source, copies)
                for run, row in rows.items():
                    _, source, out, more = _RUNS[run]
                    if out == "-":
                        row.append(_measure([*link, "-", "--out", "-"], folder / source))
                    else:
                        row.append(_measure([*link, folder / source, "--out", folder / out, *more]))
                baseline.append(_measure(["-c", _BIOC_LOAD, folder / "in.xml"]))
    sizes = (f"{500 * copies:,} abstracts" for copies in chosen.copies)
    print_table(["Run", *sizes], [*rows.values(), baseline])


if __name__ == "__main__":
    main()
