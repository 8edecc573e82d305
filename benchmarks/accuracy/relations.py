"""`curalink relate` on BC5CDR, from gold mentions and from raw text, beside co-occurrence.

With --on dev it trains on train and reads dev.
"""

import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from benchmarks.harness.runs import curalink, load, options, print_table, scratch_workspace
from core.corpus.documents import Collection, Document, Relation
from core.corpus.mentions import AnnotatedText, read_mentions
from core.formats.corpora.corpus_files import CorpusFile, write_corpus_file
from core.relations.statements import concepts_of
from core.relations.wording import Wording
from tools.testbed.public_data import CDR, DATA
from workflows.corpora.corpora import get_corpus
from workflows.project.schema import corpus_schema
from workflows.relations.suggest import suggest_relations
from workflows.workspace.workspace import Workspace

_COPIES = 10


def trained_for(folder: Path, scored_split: str) -> str:
    """Train with the default settings, which hold a tenth out, and return the corpus's name."""
    name = f"relations-for-{scored_split}"
    splits = ["train", "dev"] if scored_split == "test" else ["train"]
    load(folder, CDR, {split: split for split in splits}, name)
    print(curalink(folder, "train", "linker", "--corpus", name).output)
    return name


def co_occurring(document: Document, *, in_a_sentence: bool) -> Document:
    found = [
        (place.mention.type, concept, place.sentence * in_a_sentence)
        for place in Wording(read_mentions(document)).places
        for concept in concepts_of(place.mention)
    ]
    pairs = {
        (chemical, disease)
        for (first, chemical, here), (second, disease, there) in combinations(sorted(found), 2)
        if (first, second, here) == ("Chemical", "Disease", there)
    }
    relations = (
        Relation(None, {"relation": "CID", "Chemical": chemical, "Disease": disease})
        for chemical, disease in sorted(pairs)
    )
    return replace(document, relations=tuple(relations))


def accuracy_rows(
    folder: Path, corpus: str, gold: Path, inputs: dict[str, Path]
) -> Iterator[tuple[str, ...]]:
    out = folder / "related.xml"

    def scores() -> Iterator[str]:
        relations = curalink(folder, "evaluate", gold, out, "--json").json()["relations"]
        return (f"{value:.3f}" for value in relations.values())

    for title, path in inputs.items():
        for unit, in_a_sentence in (("an abstract", False), ("a sentence", True)):
            documents = CorpusFile(path).documents()
            related = (co_occurring(d, in_a_sentence=in_a_sentence) for d in documents)
            write_corpus_file(out, Collection(), related)
            yield title, f"Every pair in {unit}", *scores()
        curalink(folder, "relate", path, "--corpus", corpus, "--out", out)
        yield title, "Curalink", *scores()


def speed_rows(folder: Path, corpus: str, gold: Path) -> Iterator[tuple[str, ...]]:
    documents, large = list(CorpusFile(gold).documents()), folder / "large.xml"
    copies = (replace(d, id=f"{d.id}-{copy}") for copy in range(_COPIES) for d in documents)
    write_corpus_file(large, Collection(), copies)
    for count, path in ((len(documents), gold), (_COPIES * len(documents), large)):
        run = curalink(folder, "relate", path, "--corpus", corpus, "--out", folder / "related.xml")
        measured = (f"{value:.1f}" for value in (run.seconds, run.cpu_seconds))
        yield f"{count:,}", *measured, f"{run.peak_gigabytes:.2f}"


def as_chemicals_and_diseases(text: AnnotatedText) -> AnnotatedText:
    """Call half of NLM-Chem's concepts diseases, which gives a full text the most pairs."""
    concepts = sorted({concept for mention in text.mentions for concept in concepts_of(mention)})
    diseases = set(concepts[::2])
    retyped = (
        replace(m, type="Disease") if concepts_of(m) & diseases else m for m in text.mentions
    )
    return replace(text, mentions=tuple(retyped))


def suggestion_rows(folder: Path, name: str, gold: Path) -> Iterator[tuple[str, ...]]:
    workspace = Workspace(folder, "")
    corpus = get_corpus(workspace, name)
    schema = corpus_schema(workspace, corpus.id)
    abstracts = list(map(read_mentions, CorpusFile(gold).documents()))
    articles = map(read_mentions, CorpusFile(DATA / "nlm-chem/NLMchem_Test.PubTator").documents())
    full_texts = list(map(as_chemicals_and_diseases, articles))
    suggest_relations(workspace, corpus, abstracts[0], schema)
    for title, texts in (("Abstracts", abstracts), ("Full texts", full_texts)):
        times = []
        for text in texts:
            began = time.process_time()
            suggest_relations(workspace, corpus, text, schema)
            times.append(1000 * (time.process_time() - began))
        most = max(len(text.mentions) for text in texts)
        yield title, str(most), f"{statistics.median(times):.1f}", f"{max(times):.0f}"


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--on", choices=("dev", "test"), default="test")
    parser.add_argument("--corpus", help="one in --workspace that is trained already")
    arguments = parser.parse_args()
    gold = CDR.files[arguments.on]
    with scratch_workspace(arguments.workspace) as folder:
        corpus = arguments.corpus or trained_for(folder, arguments.on)
        raw, detected = folder / "raw.xml", folder / "detected.xml"
        bare = (
            replace(d.rewrite(lambda *_: []), relations=()) for d in CorpusFile(gold).documents()
        )
        write_corpus_file(raw, Collection(), bare)
        curalink(folder, "link", raw, "--corpus", corpus, "--detect", "--out", detected)
        inputs = {"Gold mentions and links": gold, "Raw text": detected}
        rows = list(accuracy_rows(folder, corpus, gold, inputs))
        print_table(("From", "System", "P", "R", "F1"), rows)
        print_table(
            ("Abstracts", "Seconds", "CPU seconds", "GB"), list(speed_rows(folder, corpus, gold))
        )
        rows = list(suggestion_rows(folder, corpus, gold))
        print_table(("One document in Review", "Most mentions", "Median CPU ms", "Longest"), rows)


if __name__ == "__main__":
    main()
