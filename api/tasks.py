"""The child process's side: it reads a task a line, and answers each with a line."""

import gc
import json
import os
import queue
import signal
import sys
import threading
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter
from pydantic_core import to_json

from api.errors import explained
from core.corpus.documents import Split
from core.curation.teams import Person
from core.progress import silent
from workflows.annotation.annotator import Annotator
from workflows.api.lookups import named_corpus
from workflows.corpora.export import export_corpus
from workflows.models.models import active_model, model_name
from workflows.models.predict import prepare_untrained
from workflows.teams import policy
from workflows.workspace.workspace import Workspace

DONE = b"done"
"""An answer's first word, which is otherwise the cause of an error."""
_NICENESS = 10


class _CorpusTask(BaseModel):
    person: Person
    corpus: str

    def annotator(self, workspace: Workspace) -> tuple[Annotator, str]:
        """Open the active model, and name it. Any text may be one that is to be done unaided."""
        corpus = named_corpus(workspace, self.corpus)
        policy.check_may_see_imported_links(workspace, self.person, corpus)
        return Annotator(workspace, self.person, corpus), model_name(corpus.active_model)


class RankingTask(_CorpusTask):
    kind: Literal["link", "suggest"]
    texts: list[str]
    type: str | None
    limit: int

    def run(self, workspace: Workspace) -> object:
        annotator, model = self.annotator(workspace)
        if self.kind == "suggest":
            suggested = annotator.suggest(self.texts, self.type, self.limit)
            return {"results": [{"suggestions": found} for found in suggested]}
        linked = annotator.link(self.texts, self.type, self.limit)
        return {"model": model, "results": [{"candidates": found} for found in linked]}


class AnnotateTask(_CorpusTask):
    kind: Literal["annotate"] = "annotate"
    texts: list[str]
    types: list[str]
    nested: bool | None

    def run(self, workspace: Workspace) -> object:
        annotator, model = self.annotator(workspace)
        annotated = annotator.annotate(self.texts, self.types, self.nested)
        return {"model": model, "documents": [{"mentions": found} for found in annotated]}


class ExportTask(_CorpusTask):
    kind: Literal["export"] = "export"
    path: Path
    split: Split | None
    predictions: bool
    comments: bool
    annotator_name: str | None

    def run(self, workspace: Workspace) -> list[str]:
        """Write the file, and return the warnings."""
        corpus = named_corpus(workspace, self.corpus)
        if self.predictions:
            prepare_untrained(workspace, corpus, active_model(workspace, corpus), silent)
        report = export_corpus(
            workspace,
            self.person,
            corpus,
            self.path,
            split=self.split,
            with_predictions=self.predictions,
            with_comments=self.comments,
            annotator=self.annotator_name,
        )
        return report.warnings


Task = RankingTask | AnnotateTask | ExportTask


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    gc.set_threshold(100_000, 20, 20)
    # Ctrl+C is for the server to answer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What a library prints goes to the log, and not between the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    questions: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read_until_the_server_ends, args=[questions], daemon=True).start()
    reader: TypeAdapter[Task] = TypeAdapter(Annotated[Task, Field(discriminator="kind")])
    workspace = None
    while question := questions.get():
        try:
            workspace = workspace or Workspace()
            answer = b"%s %s\n" % (DONE, to_json(reader.validate_json(question).run(workspace)))
        except Exception as problem:  # noqa: BLE001 - the server must get an answer
            error = explained(problem)
            answer = f"{error.cause} {json.dumps(error.message)}\n".encode()
        answers.write(answer)
        answers.flush()


def _read_until_the_server_ends(questions: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes however the server ends, and this thread sees that however long a task is."""
    for line in sys.stdin.buffer:
        questions.put(line)
    os._exit(0)


if __name__ == "__main__":
    main()
