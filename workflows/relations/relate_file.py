"""Predicts the relations of a file that isn't in the workspace, in one pass over it."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from core.corpus.batches import file_batches
from core.corpus.documents import Document
from core.corpus.mentions import read_mentions
from core.curation.teams import Person
from core.errors import CuralinkError
from core.formats.corpora.corpus_files import CorpusFile, OutputFormat
from core.formats.corpora.streams import CorpusPipe, write_while_reading
from core.formats.output_files import output_file
from core.formats.pipes import STANDARD_INPUT, is_pipe
from core.formats.tables.columns import Layout
from core.progress import Progress, silent
from core.relations.examples import FEWEST_RELATIONS
from core.relations.predicted import with_predicted_relations
from core.relations.statements import Level, concepts_of
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from workflows.corpora.corpora import corpus_vocabularies
from workflows.models.models import model_name
from workflows.project.schema import corpus_schema
from workflows.relations.suggest import relation_model
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.concepts import concept_name
from workflows.vocabularies.vocabularies import open_lexicon
from workflows.workspace.outputs import check_output
from workflows.workspace.workspace import Workspace

_WITHOUT_DETAILS = (OutputFormat.PUBTATOR, OutputFormat.JSON_LINES)


@dataclass(slots=True)
class RelateReport:
    model: str
    documents: int = 0
    relations: int = 0
    warnings: list[str] = field(default_factory=list)


def relate_file(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    path: Path,
    out: Path | IO[str],
    file_format: OutputFormat,
    progress: Progress = silent,
) -> RelateReport:
    """Give the documents of a file, folder, archive or pipe predicted relations for their own.

    A file is written whole or not at all. A stream gets each batch as soon as it is ready.
    """
    policy.require(person, Permission.VIEW)
    if isinstance(out, Path):
        check_output(workspace, out, [Path("/dev/stdin") if path == STANDARD_INPUT else path])
    if (model := relation_model(workspace, corpus)) is None:
        raise CuralinkError(
            f"No model that has learned relations is active in {corpus.name}. Train the linker on "
            f"a corpus with at least {FEWEST_RELATIONS} relations outside its test split "
            "(`curalink train linker`), and use that version."
        )
    file = CorpusPipe(path, Layout()) if is_pipe(path) else CorpusFile(path)
    schema = corpus_schema(workspace, corpus.id)
    # A pack has no schema, and neither has a new corpus that uses another's model.
    schema = schema if schema.relations else model.schema
    vocabularies = corpus_vocabularies(workspace, corpus)
    lexicon = open_lexicon(workspace, vocabularies)
    report = RelateReport(model_name(corpus.active_model))
    noted = None if file_format in _WITHOUT_DETAILS else report.model
    types, linked_types = set[str](), set[str]()

    def documents() -> Iterator[Document]:
        progress(0.0, f"Relating {file.name}")
        for batch in file_batches(file.documents()):
            texts = [read_mentions(document) for document in batch]
            types.update(m.type for text in texts for m in text.mentions)
            linked_types.update(m.type for text in texts for m in text.mentions if concepts_of(m))
            for document, found in zip(batch, model.suggest(texts, lexicon, schema), strict=True):
                related = with_predicted_relations(document, found, schema, noted)
                report.documents += 1
                report.relations += len(related.relations)
                yield related
            if not isinstance(out, Path):
                out.flush()
            progress(file.share_read, f"{file.name}: {counted(report.documents, 'document')} done")

    def name_of(concept: str) -> str:
        return concept_name(workspace, vocabularies, concept)

    with output_file(out) if isinstance(out, Path) else nullcontext(out) as draft:
        losses = write_while_reading(draft, file_format, file.collection, documents(), name_of)
    usable = {Level.CONCEPTS: linked_types, Level.MENTIONS: types}
    scopes = [family.scope for family in model.families]
    if not any(usable[s.level].issuperset(both) for s in scopes for both in s.types):
        wanted = " or ".join(sorted({" and ".join(both) for s in scopes for both in s.types}))
        linked = "linked " if all(scope.level is Level.CONCEPTS for scope in scopes) else ""
        report.warnings.append(
            f"{report.model} relates {linked}mentions of {wanted}, which {file.name} lacks; "
            "run `curalink link --detect` on it first."
        )
    elif schema.relations.keys().isdisjoint(model.schema.relations):
        report.warnings.append(
            f"The schema of {corpus.name} has none of the types that {report.model} learned "
            f"({', '.join(model.schema.relations)}); train again."
        )
    report.warnings += file.warnings + losses.warnings()
    return report
