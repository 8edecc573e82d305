"""Finds mentions with FastHPOCR. It runs in FastHPOCR's own environment, without Curalink."""

import gzip
import json
import sys
import time
from collections import defaultdict
from contextlib import redirect_stdout
from pathlib import Path

from FastHPOCR.HPOAnnotator import HPOAnnotator
from FastHPOCR.IndexHPO import IndexHPO

task = json.loads(Path(sys.argv[1]).read_bytes())
folder = Path(sys.prefix)
if not (folder / "hp.index").exists():
    (folder / "hp.obo").write_bytes(gzip.decompress(Path(task["ontology"]).read_bytes()))
    indexer = IndexHPO(str(folder / "hp.obo"), str(folder))
    members: dict[str, list[str]] = defaultdict(list)

    def cluster_members(cluster: str, clusters: dict[str, str]) -> list[str]:
        """Give what its own method gives, which scans all the words for each cluster."""
        for word, its_cluster in () if members else clusters.items():
            members[its_cluster].append(word)
        return members[cluster]

    indexer.crIndexKB.compileClusterList = cluster_members
    with redirect_stdout(sys.stderr):
        indexer.index()
annotator = HPOAnnotator(str(folder / "hp.index"))
began, cpu_began = time.perf_counter(), time.process_time()
found = [
    [(hit.startOffset, hit.endOffset, hit.hpoUri) for hit in annotator.annotate(text)]
    for text in task["texts"]
]
seconds = {"seconds": time.perf_counter() - began, "cpu_seconds": time.process_time() - cpu_began}
print(json.dumps({"found": found} | seconds))
