"""What the active model makes of the held-out documents. A spare core finds out during training."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from core.corpus.mentions import AnnotatedText
from core.errors import CuralinkError
from core.linking.interface import Prediction
from db.corpora.corpora import Corpus
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import get_corpus
from workflows.models.models import active_model, load_linker, version_of
from workflows.training.preparation import unprepared
from workflows.training.training_data import TrainingData
from workflows.vocabularies.vocabularies import open_lexicon
from workflows.workspace.spare_cores import SpareCores
from workflows.workspace.workspace import Workspace

if TYPE_CHECKING:
    from workflows.training.detection_check import BaselineMarks


@dataclass(frozen=True, slots=True)
class Baseline:
    corpus: Corpus
    """As it was then. Another active model, or another choice of nesting, outdates this."""
    version: int | None
    """None for the untrained model, which also stands in for a damaged one."""
    predictions: list[list[Prediction]]
    marks: "BaselineMarks | None"


class Baselines:
    def __init__(
        self, workspace: Workspace, data: TrainingData, spare: SpareCores, *, detects: bool
    ) -> None:
        self._workspace = workspace
        self._tasks = {
            name: partial(_examine, data.vocabularies, name, held_out, detects)
            for name, held_out in data.held_out.items()
        }
        self._started: dict[str, Future[Baseline]] = {}
        # Training prepares the vocabularies, and until then a baseline would go by names alone.
        if spare.count and not unprepared(workspace, data.vocabularies):
            self._started = {name: spare.start(task) for name, task in self._tasks.items()}

    def of(self, corpus_name: str) -> Baseline:
        if started := self._started.get(corpus_name):
            baseline = started.result()
            if baseline.corpus == get_corpus(self._workspace, corpus_name):
                return baseline
        return self._tasks[corpus_name](self._workspace)


def _examine(
    vocabularies: Sequence[Vocabulary],
    corpus_name: str,
    held_out: Sequence[AnnotatedText],
    detects: bool,
    workspace: Workspace,
) -> Baseline:
    # The vocabularies that the new model trains with, whichever the corpus has chosen since.
    lexicon, corpus = open_lexicon(workspace, vocabularies), get_corpus(workspace, corpus_name)
    model, marks = active_model(workspace, corpus), None
    try:
        linker = load_linker(workspace, model, lexicon)
        predictions = linker.predict(held_out, out_of_fold=True)
    except CuralinkError:
        # Training again is how a damaged model gets replaced.
        model, linker = None, load_linker(workspace, None, lexicon)
        predictions = linker.predict(held_out)
    if detects:
        from workflows.training.detection_check import MarkFinder

        marks = MarkFinder(workspace, lexicon).of_baseline(corpus, model, linker, held_out)
    return Baseline(corpus, version_of(model), predictions, marks)
