"""Indexing MEDIC beside Gilda and scispaCy, each from PyPI in its own environment."""

import tempfile
import time
from pathlib import Path

from benchmarks.accuracy.linker_lab import Lab
from benchmarks.harness.runs import options, print_table, scratch_workspace
from benchmarks.peers.tasks import names_by_type, run_peer
from core.formats.source import Source
from core.formats.vocabularies.merging import merge_concepts
from core.linking.index.name_index import NameIndex
from core.linking.index.retrieval import Retriever
from tools.testbed.concepts import read_concepts
from tools.testbed.public_data import NCBI
from trainers.ngram_encoder import LINKING, train_encoder


def time_ours() -> dict[str, float]:
    concepts = merge_concepts(read_concepts(Source(NCBI.vocabularies["Disease"])))
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        encoder = train_encoder(concepts, LINKING, lambda *_: True, float("inf"), 13)
        trained = time.perf_counter()
        NameIndex.write(concepts, Path(folder))
        Retriever(NameIndex("medic", Path(folder)), encoder)
        return {
            "Curalink: names, trigrams and FAISS": time.perf_counter() - trained,
            "… and its encoder, trained once": trained - began,
        }


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--environments", type=Path, help="keep the peers' installs here")
    arguments = parser.parse_args()
    with scratch_workspace(arguments.workspace) as folder:
        # First, while no word is in a cache.
        seconds = time_ours()
        environments, lab = arguments.environments or folder / "peers", Lab(folder, NCBI)
        mentions = [(m.type, m.text) for document in lab.read("test") for m in document.mentions]
        gilda, scispacy = (
            run_peer(environments, script, names=names_by_type(lab), mentions=mentions)
            for script in ("run_gilda", "run_scispacy")
        )
    seconds |= {"Gilda 1.6.1": gilda["index"], "scispaCy 0.6.2": scispacy["index"]}
    print_table(("Index of MEDIC 2012", "Seconds"), [(k, f"{v:.1f}") for k, v in seconds.items()])
    print(f"scispaCy links {len(mentions) / scispacy['link']:,.0f} NCBI test mentions a second.")


if __name__ == "__main__":
    main()
