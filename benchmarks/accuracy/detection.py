"""`curalink link --detect` on BC5CDR's raw text, beside DNorm's and tmChem's released output.

With --on dev it trains on train and reads dev, for which the peers have no output.
"""

from pathlib import Path

from benchmarks.accuracy.linking import trained_for
from benchmarks.harness.runs import curalink, options, print_table, scratch_workspace
from core.corpus.documents import Collection
from core.corpus.mentions import Role, read_mentions
from core.evaluation.metrics import Prf
from core.formats.corpora.corpus_files import CorpusFile, write_corpus_file
from tools.testbed.public_data import CDR, DATA

_PEERS = {"Disease": "DNorm", "Chemical": "tmChem"}


def spans(path: Path, entity_type: str) -> set[tuple[str, int, int]]:
    return {
        (document.id, mention.start, mention.end)
        for document in map(read_mentions, CorpusFile(path).documents())
        for mention in document.mentions
        if mention.type == entity_type and mention.label.role is not Role.INDIVIDUAL
    }


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--on", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    gold = CDR.files[arguments.on]
    with scratch_workspace(arguments.workspace) as folder:
        trained, raw = trained_for(folder, CDR, arguments.on), folder / "raw.xml"
        write_corpus_file(
            raw, Collection(), (d.rewrite(lambda *_: []) for d in CorpusFile(gold).documents())
        )
        outputs, rows = {"Curalink": folder / "detected.xml"}, []
        run = curalink(
            folder, "link", raw, "--corpus", trained, "--detect", "--out", *outputs.values()
        )
        print(f"The command took {run.seconds:.1f} s and {run.peak_gigabytes:.2f} GB.\n")
        for kind, peer in _PEERS.items():
            of_peer = {peer: DATA / "peer-predictions" / f"TestSet.{peer}.PubTator.txt"}
            for title, path in (outputs | (of_peer if arguments.on == "test" else {})).items():
                strict = curalink(folder, "evaluate", gold, path, "--type", kind, "--json").json()[
                    "strict"
                ]
                exact = Prf.of(spans(gold, kind), spans(path, kind))
                rows.append(
                    (kind, title, *(f"{value:.3f}" for value in (*strict.values(), exact.f1)))
                )
    print_table(("Type", "System", "Strict P", "Strict R", "Strict F1", "Exact spans, F1"), rows)


if __name__ == "__main__":
    main()
