"""`curalink link` beside Gilda and FastHPOCR, each from PyPI in its own environment.

Curalink's time is that of the whole command, BioC XML in and out, less that of the same command on
one document. A peer's is that of its calls alone, with its indexes open and its strings in memory.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from benchmarks.accuracy.linker_lab import Lab, percent
from benchmarks.accuracy.linking import hide_labels, trained_for
from benchmarks.harness.runs import curalink, load, options, print_table, scratch_workspace
from benchmarks.peers.tasks import names_by_type, run_peer
from core.corpus.documents import Collection, Document
from core.corpus.mentions import AnnotatedText, read_mentions
from core.evaluation.alignment import align
from core.evaluation.metrics import accuracy
from core.formats.corpora.corpus_files import CorpusFile, write_corpus_file
from core.text.sentences import sentence_spans
from core.vocabulary.identifiers import same_link
from curalink import open as open_linker
from tools.testbed.public_data import CDR, CRAFT_CELLS, GSC, NCBI, NLM_CHEM

_PARTS = ("usual", "tenfold", "short", "phenotypes")
_HEADERS = ("Wall", "CPU", "A second", "Times the peer's speed", "Peak memory")
_WARMING, _SENTENCES = 100, 1000
_LARGER = (
    CDR.files["test"],
    *(path for corpus in (NCBI, NLM_CHEM, GSC) for path in corpus.files.values()),
    CDR.files["train"],
    CDR.files["dev"],
    *CRAFT_CELLS.files.values(),
)
"""The files from which ten times the text is taken, in this order. No document comes twice."""


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gigabytes: float = 0


@dataclass(frozen=True)
class Command:
    folder: Path
    corpus: str
    runs: int

    @property
    def out(self) -> Path:
        return self.folder / "linked.xml"

    def less_start_up(self, file: Path, *flags: object) -> Timing:
        """Time the command. What it wrote for `file` is left in `out`."""
        one = self.folder / "one.xml"
        write_corpus_file(one, Collection(), islice(CorpusFile(file).documents(), 1))
        start_up, whole = (
            curalink(self.folder, "link", path, "--corpus", self.corpus, "--out", self.out, *flags)
            for path in (one, file)
        )
        return Timing(
            whole.seconds - start_up.seconds,
            whole.cpu_seconds - start_up.cpu_seconds,
            whole.peak_gigabytes,
        )

    def beside(
        self, peer: str, run: Callable[[], Any], file: Path, amount: int, unit: str, *flags: str
    ) -> Any:
        """Take turns with a peer, print the medians, and return the peer's last output."""
        timings: dict[str, list[Timing]] = {}
        for _ in range(self.runs):
            output = run()
            turn = {peer: Timing(output["seconds"], output["cpu_seconds"])}
            turn["Curalink"] = self.less_start_up(file, *flags)._replace(peak_gigabytes=0)
            turn["… `--processes 1`"] = self.less_start_up(file, *flags, "--processes", 1)
            for title, timing in turn.items():
                timings.setdefault(title, []).append(timing)
        medians = {t: Timing(*map(median, zip(*of, strict=True))) for t, of in timings.items()}
        rows = [
            (
                title,
                f"{timing.seconds:.1f} s",
                f"{timing.cpu_seconds:.1f} s",
                f"{amount / timing.seconds:,.0f}",
                f"{medians[peer].seconds / timing.seconds:.2f}",
                f"{timing.peak_gigabytes:.2f} GB" if timing.peak_gigabytes else "",
            )
            for title, timing in medians.items()
        ]
        print_table((f"{amount:,} {unit}", *_HEADERS), rows)
        return output


def read(file: Path) -> list[AnnotatedText]:
    return list(map(read_mentions, CorpusFile(file).documents()))


def passages(documents: Iterable[AnnotatedText]) -> list[str]:
    return [block.text for document in documents for block in document.text.blocks]


def write_raw(target: Path, documents: Iterable[Document]) -> Path:
    bare = (replace(d, id=str(n)).rewrite(lambda *_: []) for n, d in enumerate(documents, 1))
    write_corpus_file(target, Collection(), bare)
    return target


def tenfold_documents() -> Iterator[Document]:
    room, met = 10 * sum(map(len, passages(CDR.read("test")))), set()
    for document in (document for path in _LARGER for document in CorpusFile(path).documents()):
        text = read_mentions(document)
        if room > 0 and text.text.fingerprint not in met:
            met.add(text.text.fingerprint)
            room -= sum(map(len, passages([text])))
            yield document


class BesideGilda:
    def __init__(self, command: Command, lab: Lab, environments: Path) -> None:
        self._command, self._lab, self._environments = command, lab, environments
        self._names = names_by_type(lab, ["train", "dev"])

    def usual(self) -> None:
        answers = self._given_spans(CDR.files["test"])
        gold, lexicon = self._lab.read("test"), self._lab.lexicon
        ours = accuracy(align(gold, list(map(lexicon.resolve_document, read(self._command.out)))))
        links = (mention.label.link for document in gold for mention in document.mentions)
        theirs = [same_link(tuple(a), link) for a, link in zip(answers, links, strict=True)]
        print(f"Accuracy: Curalink {100 * ours:.1f}, Gilda {percent(theirs)}.\n")
        self._raw_text(CorpusFile(CDR.files["test"]).documents())

    def tenfold(self) -> None:
        """Its given spans are those that the detector finds, since much of it has no labels."""
        self._raw_text(tenfold_documents())
        self._given_spans(self._command.out)

    def _given_spans(self, labelled: Path) -> Any:
        hide_labels(labelled, file := self._command.folder / "bare.xml")
        mentions = [(m.type, m.text) for document in read(file) for m in document.mentions]
        run = partial(run_peer, self._environments, "run_gilda", names=self._names)
        return self._command.beside(
            "Gilda's `ground`", partial(run, mentions=mentions), file, len(mentions), "given spans"
        )["answers"]

    def _raw_text(self, documents: Iterable[Document]) -> None:
        file = write_raw(self._command.folder / "raw.xml", documents)
        names = [name for of_type in self._names.values() for name in of_type]
        texts = passages(read(file))
        run = partial(run_peer, self._environments, "annotate_gilda", names=names, texts=texts)
        self._command.beside("Gilda's `annotate`", run, file, _words(texts), "words", "--detect")


def _words(texts: Sequence[str]) -> int:
    return sum(len(text.split()) for text in texts)


def short_texts(command: Command) -> None:
    """Annotate sentences one at a time. None of the timed ones was met before."""
    linker, texts = open_linker(command.folder, corpus=command.corpus), passages(CDR.read("test"))
    sentences = dict.fromkeys(text[slice(*span)] for text in texts for span in sentence_spans(text))
    timings = []
    for sentence in islice(sentences, _WARMING + _SENTENCES):
        began, cpu_began = time.perf_counter(), time.process_time()
        linker.annotate(sentence)
        timings.append((time.perf_counter() - began, time.process_time() - cpu_began))
    wall, cpu = 1000 * np.percentile(timings[_WARMING:], [50, 95, 99], axis=0).T
    print_table(
        (f"One of {_SENTENCES:,} sentences", "Median", "95th percentile", "99th"),
        [(title, *(f"{ms:.1f} ms" for ms in row)) for title, row in (("Wall", wall), ("CPU", cpu))],
    )


def phenotypes(command: Command, environments: Path) -> None:
    """Find HPO's terms in GSC+, with no labels."""
    folder = command.folder
    Lab(folder, GSC)
    if GSC.name not in {row["name"] for row in curalink(folder, "corpus", "list", "--json").json()}:
        load(folder, GSC, {"dev": "dev"}, GSC.name)
        curalink(folder, "corpus", "predict", GSC.name)
    file = write_raw(folder / "raw.xml", CorpusFile(GSC.files["test"]).documents())
    texts, ontology = passages(read(file)), str(GSC.vocabularies["Phenotype"])
    run = partial(run_peer, environments, "annotate_fasthpocr", ontology=ontology, texts=texts)
    replace(command, corpus=GSC.name).beside(
        "FastHPOCR", run, file, _words(texts), "words of GSC+", "--detect", "--nested"
    )


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--corpus", help="a corpus of that workspace with a BC5CDR model")
    parser.add_argument("--environments", type=Path, help="keep the peers' installs here")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--runs", type=int, default=3, help="ten times the text is run once")
    arguments = parser.parse_args()
    with scratch_workspace(arguments.workspace) as folder:
        corpus = arguments.corpus or trained_for(folder, CDR, "test")
        command = Command(folder, corpus, arguments.runs)
        environments, lab = arguments.environments or folder / "peers", Lab(folder, CDR)
        if "short" in arguments.only:
            short_texts(command)
        if "usual" in arguments.only:
            BesideGilda(command, lab, environments).usual()
        if "phenotypes" in arguments.only:
            phenotypes(command, environments)
        if "tenfold" in arguments.only:
            BesideGilda(replace(command, runs=1), lab, environments).tenfold()


if __name__ == "__main__":
    main()
