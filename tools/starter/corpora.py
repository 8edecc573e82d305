"""The corpora that the starter models learn from, and starters that leave one out."""

from collections.abc import Iterable
from functools import cache
from itertools import chain
from pathlib import Path

from core.starter.models import Starter
from tools.starter.examples import CorpusExamples, Examples
from tools.starter.short_lists import short_list_examples
from tools.starter.thinned import thinned_examples
from tools.starter.training import train_starter
from tools.testbed.loaded_corpus import LoadedCorpus
from tools.testbed.public_data import (
    CDR,
    CRAFT_CELLS,
    CRAFT_SEQUENCES,
    GSC,
    NCBI,
    NLM_CHEM,
    PublicCorpus,
)

# A corpus, its split, and how many of its documents. GSC+ has no training split.
_SOURCES = (
    (GSC, "dev", 22),
    (CRAFT_CELLS, "train", 40),
    (CRAFT_SEQUENCES, "train", 30),
    (NCBI, "train", 600),
    (CDR, "train", 500),
    (NLM_CHEM, "train", 30),
)
_THINNED = "Disease"


def starter_from_all(workspace: Path) -> Starter:
    return _train(workspace, range(len(_SOURCES)))


def starter_without(workspace: Path, corpus: PublicCorpus) -> Starter:
    """Train a starter on the other corpora, and keep it in the workspace's folder.

    CRAFT's two sets of labels share their articles, so they are left out together.
    """
    folder = workspace / "starters" / _family(corpus)
    if not folder.exists():
        others = [n for n, (other, *_) in enumerate(_SOURCES) if _family(other) != _family(corpus)]
        starter = _train(workspace, others)
        folder.mkdir(parents=True)
        starter.save(folder)
    return Starter.load(folder)


def _train(workspace: Path, numbers: Iterable[int]) -> Starter:
    corpora, short_lists = zip(*(_examples(workspace, number) for number in numbers), strict=True)
    return train_starter(list(chain(*corpora)), short_lists)


def _family(corpus: PublicCorpus) -> str:
    return corpus.name.split()[0]


@cache
def _examples(workspace: Path, number: int) -> tuple[list[CorpusExamples], Examples]:
    corpus, split, count = _SOURCES[number]
    loaded = LoadedCorpus(workspace, corpus)
    documents = loaded.read(split)[:count]
    examples = [CorpusExamples(documents, loaded.lexicon, loaded.encoders)]
    if _THINNED in corpus.vocabularies:
        folder = workspace / "thinned" / corpus.name
        examples.append(thinned_examples(documents, loaded.lexicon, _THINNED, folder))
    return examples, short_list_examples(documents, loaded.lexicon)
