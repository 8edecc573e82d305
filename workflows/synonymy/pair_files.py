"""Scores a file of term pairs, and writes its rows out again with the scores."""

from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from core.curation.teams import Person
from core.formats.output_files import write_output
from core.formats.source import Source
from core.formats.tables.columns import Layout
from core.formats.tables.spreadsheets import SUFFIXES, Cell, as_written, tab_separated, write_table
from core.formats.term_files import read_pairs
from core.progress import Progress, silent
from db.vocabularies.vocabularies import Vocabulary
from workflows.synonymy.models import (
    active_synonymy_model,
    describe_synonymy_model,
    prepare_synonymy,
)
from workflows.synonymy.suggest import score_pairs
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.outputs import check_output
from workflows.workspace.workspace import Workspace

_SCORE_COLUMNS = ("score", "synonymous", "ubert_score")


@dataclass(frozen=True, slots=True)
class ScoringReport:
    model: str
    pairs: int
    synonymous: int
    warnings: list[str]


def score_file(
    workspace: Workspace,
    person: Person,
    vocabulary: Vocabulary,
    path: Path,
    out: Path,
    progress: Progress = silent,
    layout: Layout | None = None,
) -> ScoringReport:
    policy.require(person, Permission.VIEW)
    check_output(workspace, out, [path])
    source = Source(path)
    header, rows, pairs = read_pairs(source, layout)
    prepare_synonymy(workspace, vocabulary, active_synonymy_model(workspace, vocabulary), progress)
    verdicts = score_pairs(workspace, person, vocabulary, pairs, progress)
    header = [*_rename_clashing_columns(source, header), *_SCORE_COLUMNS]
    scored: list[list[Cell]] = [
        [*map(as_written, row), verdict.score, int(verdict.synonymous), verdict.ubert_score]
        for row, verdict in zip(rows, verdicts, strict=True)
    ]
    if out.suffix.lower() in set(SUFFIXES) - {".tsv"}:
        write_table(out, header, scored)
    else:
        write_output(out, tab_separated([header, *scored]))
    model = describe_synonymy_model(active_synonymy_model(workspace, vocabulary))
    return ScoringReport(model, len(pairs), sum(v.synonymous for v in verdicts), source.warnings)


def _rename_clashing_columns(source: Source, header: list[str]) -> list[str]:
    """Rename the file's own columns that are headed like the model's, and say so."""
    renamed = list(header)
    for at, column in enumerate(header):
        if column in _SCORE_COLUMNS:
            names = chain([f"input_{column}"], (f"input_{column}_{n}" for n in count(2)))
            renamed[at] = next(name for name in names if name not in renamed)
            note = f"its own column {column!r} is kept as {renamed[at]!r}, beside the model's."
            source.warn(None, note)
    return renamed
