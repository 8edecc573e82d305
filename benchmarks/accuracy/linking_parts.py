"""What each kind of evidence adds: the linker trained without it on train, and scored on dev.

The linker has no switches. To leave evidence out, this replaces the code that supplies it, while
the model is trained and while it predicts.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.accuracy import linker_lab
from benchmarks.accuracy.linker_lab import Lab, by_type, judge, percent
from benchmarks.harness.runs import options, print_table, scratch_workspace
from core.linking import candidates, featurizer, word_match
from core.linking.candidate_index import CandidateIndex
from core.linking.candidates import DocumentQueries
from core.linking.context import DocumentContext
from core.linking.evidence import Exactness
from core.linking.index.name_index import NameIndex
from core.linking.index.retriever_choice import Transformer
from core.linking.lookup import Lookup
from core.linking.memory import Memory
from core.linking.model import RankingModel
from core.linking.stem_fit import StringStems
from tools.starter.corpora import starter_without
from tools.testbed.public_data import CDR, NCBI
from trainers import linker

_exact_names, _concept_features = Lookup._exact_names, CandidateIndex._concept_features


def _same_but_for_case(lookup: Lookup) -> list[tuple[str, str]]:
    matches = _exact_names(lookup)
    return [match for match in matches if lookup._exactness(match[1]) >= Exactness.CASELESS]


def _equal_words(words: list[str], left: Any, right: Any, _: object) -> tuple[Any, Any]:
    return (left == right).astype(np.float32), np.ones(len(words), dtype=np.float32)


def _childless(*arguments: Any) -> object:
    return _concept_features(*arguments)._replace(children_of_concept=0)


ABLATIONS: dict[str, list[tuple[object, str, object]]] = {
    "abbreviations": [
        (candidates, "Abbreviations", lambda *_: SimpleNamespace(expand=lambda text: text)),
        (DocumentQueries, "_spelled", lambda *_: []),
    ],
    # The adapters still learn from the labels; only looking labelled strings up is left out.
    "labels": [(linker, "RankingModel", lambda _, *others: RankingModel(Memory(), *others))],
    "dense": [(linker_lab, "linking_encoders", lambda *_: {})],
    "adapter": [(linker, "train_adapters", lambda *arguments: [{}] * (arguments[-1].folds + 1))],
    # Other word forms, word orders and spacings, and formulas.
    "variants": [
        (candidates, "formula_names", lambda _: []),
        (Lookup, "_add_variants", lambda _: None),
        (Lookup, "_exact_names", _same_but_for_case),
        (word_match, "_similarities", _equal_words),
    ],
    "hierarchy": [
        (Lookup, "_add_hierarchy", lambda *_: None),
        (Lookup, "_support_from_below", lambda _: {}),
        (StringStems, "is_in_a_name", lambda *_: False),
        (NameIndex, "breadth", lambda *_: 0),
        (CandidateIndex, "_concept_features", _childless),
    ],
    "context": [
        (candidates, "appositions", lambda *_: []),
        (featurizer, "DocumentContext", lambda look_up, *_: DocumentContext(look_up, [], set())),
    ],
    "splits": [(DocumentQueries, "add_splits", lambda *_: None)],
}
"""For each kind of evidence: a module or class, one of its attributes, and the replacement."""


@contextmanager
def without(evidence: str | None) -> Iterator[None]:
    with ExitStack() as patches:
        for owner, name, replacement in ABLATIONS[evidence] if evidence else ():
            patches.enter_context(patch.object(owner, name, replacement))
        yield


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--encoder", help="only compare this bi-encoder with n-grams, on NCBI")
    parser.add_argument("--minutes", type=float, default=Transformer().minutes)
    parser.add_argument(
        "--out-of-fold", action="store_true", help="train on and score both sets: less noise"
    )
    arguments = parser.parse_args()
    runs: dict[str, tuple[str | None, Transformer | None]] = {"All": (None, None)}
    if arguments.encoder:
        bi_encoder = Transformer(arguments.encoder, arguments.minutes)
        runs[bi_encoder.description] = None, bi_encoder
    else:
        runs |= {f"Without {evidence}": (evidence, None) for evidence in ABLATIONS}
    headers, rows = ["Dev accuracy"], {title: [title] for title in runs}
    with scratch_workspace(arguments.workspace) as folder:
        for corpus in (NCBI,) if arguments.encoder else (NCBI, CDR):
            lab = Lab(folder, corpus)
            train, dev = lab.read("train"), lab.read("dev")
            # The shipped starter has seen the training documents.
            starter = starter_without(folder, corpus) if arguments.out_of_fold else None
            if arguments.out_of_fold:
                train = dev = [*train, *dev]
            for title, (evidence, transformer) in runs.items():
                with without(evidence):
                    trained = lab.train(train, transformer, starter)
                    outcomes = judge(trained, dev, out_of_fold=arguments.out_of_fold)
                for of_type in by_type(outcomes).values():
                    rows[title].append(percent([outcome.right for outcome in of_type]))
            headers += [f"{corpus.name} {kind.lower()}" for kind in corpus.vocabularies]
    print_table(headers, list(rows.values()))


if __name__ == "__main__":
    main()
