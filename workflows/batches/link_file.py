"""Links the mentions of a file that isn't in the workspace, in one pass over it."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

from core.corpus.batches import file_batches
from core.corpus.documents import Document
from core.curation.teams import Person
from core.formats.corpora.corpus_files import CorpusFile, OutputFormat
from core.formats.corpora.streams import CorpusPipe, write_while_reading
from core.formats.output_files import output_file
from core.formats.pipes import STANDARD_INPUT, is_pipe
from core.formats.tables.columns import Layout
from core.linking.index.lexicon import Lexicon
from core.progress import Progress, silent
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from workflows.batches.document_linker import DocumentLinker, LinkedBatch, Tally
from workflows.corpora.corpora import corpus_vocabularies
from workflows.jobs.devices import core_count
from workflows.models.kinds.registry import kind_of
from workflows.models.models import active_model, load_linker, model_name
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.training.preparation import prepare_linking
from workflows.workspace.outputs import check_output
from workflows.workspace.process_pool import with_spare_processes
from workflows.workspace.workspace import Workspace

LinkBatch = Callable[[list[Document]], LinkedBatch]

_BATCHES_WORTH_SHARING = 6
"""Fewer are linked in less time than another process takes to open the model."""
_MOST_PROCESSES_UNASKED = 2
"""Each holds the model in memory."""


@dataclass(frozen=True, slots=True)
class LinkOptions:
    format: OutputFormat
    detect: tuple[str, ...] | None = None
    """The types to find first; empty stands for all."""
    nested: bool | None = None
    """It overrides the corpus's choice."""
    layout: Layout = field(default_factory=Layout)


@dataclass(slots=True)
class LinkReport:
    model: str
    documents: int = 0
    mentions: int = 0
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class LinkTask:
    """What a process needs, beside the workspace, to link as the person asked."""

    person: Person
    corpus: Corpus
    options: LinkOptions

    def open(self, workspace: Workspace, progress: Progress = silent) -> LinkBatch:
        if model := active_model(workspace, self.corpus):
            # A damaged model is found here, and so is never taken for a fault of the input.
            load_linker(workspace, model, Lexicon([]))
        detect, nested = self.options.detect, self.options.nested
        linker = DocumentLinker(
            workspace, self.person, self.corpus, detect=detect, nested=nested, progress=progress
        )
        return partial(linker.link_batch, file_format=self.options.format)

    def prepare(self, workspace: Workspace, progress: Progress) -> None:
        """Do here, with progress and on all cores, what other processes would do in silence."""
        if self.corpus.active_model is None:
            prepare_linking(workspace, corpus_vocabularies(workspace, self.corpus), progress)

    def warnings(self, name: str, tally: Tally) -> list[str]:
        warnings = tally.warnings(self.corpus)
        if tally.documents and not tally.mentions and self.options.detect is None:
            warnings.append(f"{name} has no mentions; add --detect to find them.")
        return warnings


def link_file(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    path: Path,
    out: Path | IO[str],
    options: LinkOptions,
    progress: Progress = silent,
    *,
    processes: int | None = 1,
) -> LinkReport:
    """Link the documents of a file, folder, archive or pipe into one output.

    A file is written whole or not at all. A stream gets each batch as soon as it is linked.
    With None for `processes`, a long input is shared among the cores.
    """
    policy.require(person, Permission.VIEW)
    if isinstance(out, Path):
        check_output(workspace, out, [Path("/dev/stdin") if path == STANDARD_INPUT else path])
    task, layout = LinkTask(person, corpus, options), options.layout
    file = CorpusPipe(path, layout) if is_pipe(path) else CorpusFile(path, layout=layout)
    batches = file_batches(file.documents())
    # Read now, so that a wrong file is refused before a model is opened.
    first = list(islice(batches, 1 if processes or is_pipe(path) else _BATCHES_WORTH_SHARING))
    batches = chain(first, batches)
    if processes is None:
        processes = (
            _usual_processes(workspace, corpus) if len(first) == _BATCHES_WORTH_SHARING else 1
        )
    linked: Generator[LinkedBatch, None, None]
    if processes == 1:
        link = task.open(workspace, progress)
        linked = (link(batch) for batch in batches)
    else:
        task.prepare(workspace, progress)
        linked = with_spare_processes(
            workspace, task.open, batches, processes - 1, partial(task.open, workspace, progress)
        )
    with closing(linked), output_file(out) if isinstance(out, Path) else nullcontext(out) as draft:
        tally, of_the_file = write_linked(file, linked, draft, options.format, progress)
    warnings = task.warnings(file.name, tally) + of_the_file
    return LinkReport(model_name(corpus.active_model), tally.documents, tally.mentions, warnings)


def write_linked(
    file: CorpusFile | CorpusPipe,
    linked: Iterable[LinkedBatch],
    out: Path | IO[str],
    file_format: OutputFormat,
    progress: Progress,
) -> tuple[Tally, list[str]]:
    """Write the file's batches as they come. Return their tally, and the warnings on the files."""
    tally, names = Tally(), dict[str, str]()

    def documents() -> Iterator[Document]:
        nonlocal tally, names
        progress(0.0, f"Linking {file.name}")
        for batch in linked:
            tally, names = tally + batch.tally, batch.names
            yield from batch.documents
            if not isinstance(out, Path):
                out.flush()
            progress(file.share_read, f"{file.name}: {counted(tally.documents, 'document')} linked")

    losses = write_while_reading(
        out, file_format, file.collection, documents(), lambda concept: names.get(concept, "")
    )
    return tally, file.warnings + losses.warnings()


def _usual_processes(workspace: Workspace, corpus: Corpus) -> int:
    model = active_model(workspace, corpus)
    # The classifier's encoder uses all cores, or a GPU, by itself.
    is_shared = model is None or kind_of(model).retrieves_candidates
    return min(core_count(), _MOST_PROCESSES_UNASKED) if is_shared else 1
