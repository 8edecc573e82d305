"""Scores a file of predictions against a gold file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from core.concepts import same_type
from core.errors import CuralinkError
from core.evaluation.alignment import align
from core.evaluation.approximate import Hierarchy
from core.evaluation.metrics import Outcome, Prf, accuracy, approximate, scored_mentions, strict
from core.formats.corpus_files import CorpusFile
from core.identifiers import Link, distinct
from core.mentions import AnnotatedText, read_mentions
from db import vocabularies
from db.database import Database
from db.vocabularies import Vocabulary
from workflows.concepts import describe_concepts
from workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Evaluation:
    mentions: int
    accuracy: float
    strict: Prf
    approximate: Prf
    warnings: list[str]


def evaluate_files(
    workspace: Workspace,
    gold_path: Path,
    predicted_path: Path,
    *,
    entity_type: str | None = None,
    chosen: Sequence[Vocabulary] = (),
    count_no_concept: bool = False,
    per_passage: bool = False,
) -> Evaluation:
    """The vocabularies resolve alternate ids, and give the approximate scores their hierarchy."""
    gold, predicted = _read(gold_path), _read(predicted_path)
    warnings = _compare_documents(gold, predicted, predicted_path.name)
    outcomes = align(gold, predicted)
    if entity_type:
        found = sorted({each.type for each in outcomes if each.gold is not None})
        outcomes = [each for each in outcomes if same_type(each.type, entity_type)]
        if found and not scored_mentions(outcomes):
            raise CuralinkError(
                f"{gold_path.name} has no linked {entity_type} mentions; choose from "
                f"{', '.join(found)}."
            )
    if not scored_mentions(outcomes):
        raise CuralinkError(f"{gold_path.name} has no linked mentions; give the gold file first.")
    outcomes = _resolved(workspace, chosen, outcomes)
    if not chosen:
        warnings.append(
            "With no vocabulary there is no hierarchy, so only equal ids match approximately."
        )
    return Evaluation(
        len(scored_mentions(outcomes)),
        accuracy(outcomes),
        strict(outcomes, count_no_concept=count_no_concept, per_passage=per_passage),
        approximate(outcomes, open_hierarchy(workspace, chosen), count_no_concept=count_no_concept),
        warnings,
    )


def open_hierarchy(workspace: Workspace, chosen: Sequence[Vocabulary]) -> Hierarchy:
    return _hierarchy(workspace.database, tuple(each.id for each in chosen))


@lru_cache(maxsize=2)
def _hierarchy(database: Database, releases: tuple[int, ...]) -> Hierarchy:
    parents: dict[str, list[str]] = {}
    with database.read() as connection:
        for release in reversed(releases):
            parents |= vocabularies.parents_of_all(connection, release)
    return Hierarchy(parents)


def _read(path: Path) -> list[AnnotatedText]:
    return [read_mentions(each) for each in CorpusFile(path).documents()]


def _compare_documents(
    gold: list[AnnotatedText], predicted: list[AnnotatedText], name: str
) -> list[str]:
    ours, theirs = {each.id for each in gold}, {each.id for each in predicted}
    if not ours & theirs:
        raise CuralinkError(
            f"{name} has none of the gold file's documents; check that the two belong together."
        )
    warnings = []
    if ours - theirs:
        warnings.append(
            f"{name} lacks {len(ours - theirs):,} gold document(s), which count as missed."
        )
    if theirs - ours:
        warnings.append(
            f"{name} has {len(theirs - ours):,} other document(s), which count as wrong."
        )
    return warnings


def _resolved(
    workspace: Workspace, chosen: Sequence[Vocabulary], outcomes: list[Outcome]
) -> list[Outcome]:
    ids = {c for each in outcomes for c in (*(each.gold or ()), *(each.predicted or ()))}
    concepts = describe_concepts(workspace, chosen, ids)

    def resolve(link: Link | None) -> Link | None:
        return link and distinct(concepts[each].id if each in concepts else each for each in link)

    return [
        replace(each, gold=resolve(each.gold), predicted=resolve(each.predicted))
        for each in outcomes
    ]
