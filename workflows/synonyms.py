"""Suggests concepts for a term, and scores pairs of terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from core.errors import CuralinkError
from core.formats.source import Source
from core.formats.spreadsheets import SUFFIXES, Cell, table_bytes
from core.formats.term_files import read_pairs, tab_separated
from core.progress import Progress, silent
from core.synonymy.terms import Suggestion, Term
from db.rows import chunked
from db.vocabularies import Vocabulary
from workflows.synonym_models import (
    active_synonymy_model,
    open_synonymy_model,
    who_answers,
)
from workflows.synonym_verdicts import additions_to, checked_term
from workflows.vocabularies import get_vocabulary
from workflows.workspace import Workspace

if TYPE_CHECKING:
    from core.synonymy.suggestions import Suggester

_SCORE_COLUMNS = ("score", "synonymous", "ubert_score")
_PAIRS_AT_ONCE = 2000


@dataclass(frozen=True, slots=True)
class PairVerdict:
    score: float
    synonymous: bool
    ubert_score: float | None


@dataclass(frozen=True, slots=True)
class ScoringReport:
    model: str
    pairs: int
    synonymous: int
    warnings: list[str] = field(default_factory=list)


def named_vocabulary(workspace: Workspace, name: str) -> Vocabulary:
    vocabulary = get_vocabulary(workspace, name)
    if not vocabulary.name_count:
        raise CuralinkError(f"{name} is a hierarchy without names; choose a vocabulary with names.")
    return vocabulary


def suggest(
    workspace: Workspace,
    vocabulary: Vocabulary,
    suggester: "Suggester",
    term: Term,
    limit: int,
    term_concept: str | None = None,
) -> list[Suggestion]:
    """Without the concepts that an editor has rejected for the term."""
    checked_term(term.text)
    rejected = additions_to(workspace, vocabulary).rejected(term.text, term_concept)
    return suggester.suggest(term, limit, rejected)


def score_pairs(
    workspace: Workspace,
    vocabulary: Vocabulary,
    pairs: Sequence[tuple[str, str]],
    progress: Progress = silent,
) -> list[PairVerdict]:
    """By the active model alone: whether the vocabulary lists the two together isn't looked up."""
    model = open_synonymy_model(workspace, vocabulary, active_synonymy_model(workspace, vocabulary))
    verdicts: list[PairVerdict] = []
    for chunk in chunked(pairs, _PAIRS_AT_ONCE):
        progress(len(verdicts) / len(pairs), "Scoring pairs")
        scores = model.score([(checked_term(a), checked_term(b)) for a, b in chunk])
        verdicts += [
            PairVerdict(
                round(score, 6),
                score >= model.calibration.threshold,
                None if scores.ubert is None else round(float(scores.ubert[n]), 6),
            )
            for n, score in enumerate(scores.ensemble.tolist())
        ]
    return verdicts


def score_file(
    workspace: Workspace, vocabulary: Vocabulary, path: Path, out: Path, progress: Progress = silent
) -> ScoringReport:
    if not out.parent.is_dir() or out.is_dir():
        raise CuralinkError(f"{out} can't be written; name a file in a folder that exists.")
    source = Source(path)
    header, rows, pairs = read_pairs(source)
    verdicts = score_pairs(workspace, vocabulary, pairs, progress)
    kept = [n for n, column in enumerate(header) if column not in _SCORE_COLUMNS]
    header = [*(header[n] for n in kept), *_SCORE_COLUMNS]
    scored: list[list[Cell]] = [
        [*(row[n] for n in kept), each.score, int(each.synonymous), each.ubert_score]
        for row, each in zip(rows, verdicts, strict=True)
    ]
    for_people = out.suffix.lower() in set(SUFFIXES) - {".tsv"}
    out.write_bytes(
        table_bytes(out.suffix, header, scored) if for_people else tab_separated([header, *scored])
    )
    model = who_answers(active_synonymy_model(workspace, vocabulary))
    return ScoringReport(model, len(pairs), sum(v.synonymous for v in verdicts), source.warnings)
