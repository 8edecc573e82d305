"""Links the mentions of a file that isn't in the workspace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.corpus.documents import Document
from core.curation.teams import Person
from core.formats.corpora.corpus_files import (
    CorpusFile,
    OutputFormat,
    output_format,
    with_header,
    write_corpus_file,
)
from core.formats.tables.columns import Layout
from core.progress import Progress, silent
from db.corpora.corpora import Corpus
from db.rows import chunked
from workflows.batches.document_linker import DocumentLinker
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.outputs import check_output
from workflows.workspace.workspace import Workspace

_DOCUMENTS_PER_BATCH = 250


@dataclass(slots=True)
class LinkReport:
    model: str
    documents: int = 0
    mentions: int = 0
    warnings: list[str] = field(default_factory=list)


def link_file(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    path: Path,
    out: Path,
    progress: Progress = silent,
    *,
    detect: Sequence[str] | None = None,
    nested: bool | None = None,
    layout: Layout | None = None,
) -> LinkReport:
    """Link a file's mentions. `detect` names the types to find first; empty stands for all.

    `nested` overrides the corpus's choice, for this file alone.
    """
    policy.require(person, Permission.VIEW)
    check_output(workspace, out, [path])
    is_pubtator = output_format(out) is OutputFormat.PUBTATOR
    file = CorpusFile(path, layout=layout)
    length = sum(1 for _ in file.documents())
    linker = DocumentLinker(
        workspace, person, corpus, detect=detect, nested=nested, progress=progress
    )

    def linked() -> Iterator[Document]:
        for batch in chunked(CorpusFile(path, layout=layout).documents(), _DOCUMENTS_PER_BATCH):
            progress(linker.tally.documents / length, f"Linking {file.name}")
            yield from linker.link(batch, for_pubtator=is_pubtator)

    losses = write_corpus_file(out, with_header(file.collection), linked(), linker.name_of)
    warnings = file.warnings + linker.warnings
    if not linker.tally.mentions and detect is None:
        warnings.append(f"{file.name} has no mentions; add --detect to find them.")
    return LinkReport(linker.model, length, linker.tally.mentions, warnings + losses)
