"""Scores a file of term pairs, and writes its rows out again with the scores."""

from pathlib import Path

from core.errors import CuralinkError
from core.formats.columns import Layout
from core.formats.source import Source
from core.formats.spreadsheets import SUFFIXES, Cell, write_table
from core.formats.term_files import read_pairs, tab_separated
from core.progress import Progress, silent
from core.teams import Person
from db.vocabularies import Vocabulary
from workflows import policy
from workflows.policy import Permission
from workflows.synonym_models import active_synonymy_model, who_answers
from workflows.synonyms import ScoringReport, score_pairs
from workflows.workspace import Workspace

_SCORE_COLUMNS = ("score", "synonymous", "ubert_score")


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
    if not out.parent.is_dir() or out.is_dir():
        raise CuralinkError(f"{out} can't be written; name a file in a folder that exists.")
    source = Source(path)
    header, rows, pairs = read_pairs(source, layout)
    verdicts = score_pairs(workspace, vocabulary, pairs, progress)
    kept = [n for n, column in enumerate(header) if column not in _SCORE_COLUMNS]
    header = [*(header[n] for n in kept), *_SCORE_COLUMNS]
    scored: list[list[Cell]] = [
        [*(row[n] for n in kept), each.score, int(each.synonymous), each.ubert_score]
        for row, each in zip(rows, verdicts, strict=True)
    ]
    if out.suffix.lower() in set(SUFFIXES) - {".tsv"}:
        write_table(out, header, scored)
    else:
        out.write_bytes(tab_separated([header, *scored]))
    model = who_answers(active_synonymy_model(workspace, vocabulary))
    return ScoringReport(model, len(pairs), sum(v.synonymous for v in verdicts), source.warnings)
