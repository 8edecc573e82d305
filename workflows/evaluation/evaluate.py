"""Scores a file of predictions against a gold file, or against a corpus's labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.corpus.documents import Document
from core.corpus.file_labels import file_labels
from core.corpus.mentions import AnnotatedText, read_mentions
from core.curation.teams import Person
from core.errors import CuralinkError
from core.evaluation.alignment import align
from core.evaluation.approximate import Hierarchy
from core.evaluation.metrics import (
    Outcome,
    Prf,
    TypeScore,
    accuracy,
    approximate,
    concept_ids,
    scored_mentions,
    scores_by_type,
    strict,
)
from core.evaluation.relations import relation_score
from core.formats.corpora.corpus_files import CorpusFile
from core.relations.statements import FileStatement, read_statements
from core.text.plurals import counted
from core.vocabulary.concepts import same_type, serves
from core.vocabulary.identifiers import Link, distinct
from db.corpora import documents
from db.corpora.corpora import Corpus
from db.vocabularies import hierarchy, vocabularies
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import corpus_types, corpus_vocabularies, curated_documents
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.concepts import describe_concepts
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Evaluation:
    mentions: int
    accuracy: float
    strict: Prf
    approximate: Prf
    warnings: list[str]
    relations: Prf | None = None
    """None if the gold has none."""


@dataclass(frozen=True, slots=True)
class _ReadFile:
    texts: list[AnnotatedText] = field(default_factory=list)
    relations: list[tuple[str, FileStatement]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(self, document: Document, text: AnnotatedText) -> None:
        self.texts.append(text)
        self.relations.extend((text.id, r) for r in read_statements(document, text.mentions))


def evaluate_files(
    workspace: Workspace,
    person: Person,
    gold_path: Path,
    predicted_path: Path,
    *,
    entity_type: str | None = None,
    chosen: Sequence[Vocabulary] = (),
    count_no_concept: bool = False,
    per_passage: bool = False,
) -> Evaluation:
    """Score one file against another. Vocabularies give alternate ids and the hierarchy."""
    policy.require(person, Permission.VIEW)
    gold, predicted = _read_gold(gold_path), _read_predicted(predicted_path)
    warnings = gold.warnings + predicted.warnings
    warnings += _compare_documents(gold.texts, predicted.texts, predicted_path.name)
    outcomes = align(gold.texts, predicted.texts)
    if entity_type:
        types = sorted({outcome.type for outcome in outcomes if outcome.gold is not None})
        outcomes = [outcome for outcome in outcomes if same_type(outcome.type, entity_type)]
        if types and not scored_mentions(outcomes):
            raise CuralinkError(
                f"{gold_path.name} has no linked {entity_type} mentions; choose from "
                f"{', '.join(types)}."
            )
    if not (scored_mentions(outcomes) or gold.relations):
        raise CuralinkError(f"{gold_path.name} has no linked mentions; give the gold file first.")
    outcomes = _resolved(workspace, chosen, outcomes)
    if not chosen:
        warnings.append(
            "With no vocabulary there is no hierarchy, so only equal ids match approximately."
        )
    ancestry = open_hierarchy(workspace, chosen, concept_ids(outcomes))
    return Evaluation(
        len(scored_mentions(outcomes)),
        accuracy(outcomes),
        strict(outcomes, count_no_concept=count_no_concept, per_passage=per_passage),
        approximate(outcomes, ancestry, count_no_concept=count_no_concept),
        warnings,
        _relation_score(workspace, chosen, gold, predicted) if gold.relations else None,
    )


def evaluate_against_corpus(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    path: Path,
    *,
    count_no_concept: bool,
    per_passage: bool,
) -> tuple[list[TypeScore], list[str]]:
    """Return scores and warnings, over the documents and types that the file has."""
    policy.check_may_see_links(workspace, person, corpus)
    read = _read_predicted(path)
    predicted, warnings = read.texts, read.warnings
    names = {text.id for text in predicted}
    with workspace.database.read() as connection:
        entries = [e for e in documents.entries(connection, corpus.id) if e.name in names]
        gold = [d.gold for batch in curated_documents(connection, entries) for d in batch]
    if not gold:
        raise CuralinkError(
            f"{path.name} has none of the documents of {corpus.name}; choose another corpus."
        )
    known = {text.id for text in gold}
    types = {mention.type for text in predicted for mention in text.mentions}
    outcomes = [o for o in align(gold, predicted) if o.type in types and o.document in known]
    if not scored_mentions(outcomes):
        raise CuralinkError(
            f"{corpus.name} has no links for the documents and types in {path.name}."
        )
    outcomes = _resolved(workspace, corpus_vocabularies(workspace, corpus), outcomes)
    ancestry = corpus_hierarchy(workspace, corpus, concept_ids(outcomes))
    scores = scores_by_type(
        outcomes, ancestry, count_no_concept=count_no_concept, per_passage=per_passage
    )
    if others := len(names - known):
        warnings.append(
            f"{counted(others, 'document')} aren't in {corpus.name}, and were left out."
        )
    return scores, warnings


def corpus_hierarchy(workspace: Workspace, corpus: Corpus, ids: Iterable[str]) -> Hierarchy:
    """Open the corpus's hierarchy. A vocabulary without names overrides the others' parents."""
    types = corpus_types(workspace, corpus)
    nameless = (v for v in list_vocabularies(workspace) if not v.name_count)
    bare = [v for v in nameless if any(serves(v.types, name) for name in types)]
    return open_hierarchy(workspace, [*bare, *corpus_vocabularies(workspace, corpus)], ids)


def open_hierarchy(
    workspace: Workspace, chosen: Sequence[Vocabulary], ids: Iterable[str]
) -> Hierarchy:
    """Read the part of the hierarchy that lies above these concepts."""
    parents: dict[str, list[str]] = {}
    visited: set[str] = set()
    wanted = set(ids)
    with workspace.database.read() as connection:
        while wanted:
            for vocabulary in chosen:
                wanted |= hierarchy.ancestors_of(connection, vocabulary.id, wanted) - visited
            visited |= wanted
            for vocabulary in chosen:
                missing = wanted - parents.keys()
                parents |= vocabularies.parents_of(connection, vocabulary.id, missing)
            wanted = {parent for child in wanted for parent in parents.get(child, ())} - visited
    return Hierarchy(parents)


def _read_gold(path: Path) -> _ReadFile:
    """Read a file's labels. A link or a relation that it marks as predicted is none."""
    file, gold, links, relations = CorpusFile(path), _ReadFile(), 0, 0
    for labels in map(file_labels, file.documents()):
        read = read_mentions(labels.document)
        gold.add(labels.document, replace(read, mentions=tuple(m.gold for m in read.mentions)))
        links += labels.predicted_links + sum(mention.unseen for mention in read.mentions)
        relations += labels.predicted_relations
    if links and all(m.label.link is None for text in gold.texts for m in text.mentions):
        raise CuralinkError(f"{file.name} has predictions alone; give the gold file first.")
    gold.warnings.extend(file.warnings)
    gold.warnings.extend(
        f"{file.name} marks {counted(number, noun)} as predicted, which don't count as gold."
        for noun, number in (("link", links), ("relation", relations))
        if number
    )
    return gold


def _read_predicted(path: Path) -> _ReadFile:
    file, predicted = CorpusFile(path, prefer_predicted=True), _ReadFile()
    for document in file.documents():
        predicted.add(document, read_mentions(document))
    predicted.warnings.extend(file.warnings)
    return predicted


def _compare_documents(
    gold: list[AnnotatedText], predicted: list[AnnotatedText], name: str
) -> list[str]:
    gold_ids, predicted_ids = {text.id for text in gold}, {text.id for text in predicted}
    if gold_ids.isdisjoint(predicted_ids):
        raise CuralinkError(
            f"{name} has none of the gold file's documents; check that the two belong together."
        )
    warnings = []
    if missed := len(gold_ids - predicted_ids):
        warnings.append(f"{name} lacks {counted(missed, 'gold document')}, which count as missed.")
    if extra := len(predicted_ids - gold_ids):
        warnings.append(f"{name} has {counted(extra, 'other document')}, which count as wrong.")
    return warnings


def _relation_score(
    workspace: Workspace, chosen: Sequence[Vocabulary], gold: _ReadFile, predicted: _ReadFile
) -> Prf:
    ends = (end for _, read in gold.relations + predicted.relations for end in read.statement.ends)
    concepts = describe_concepts(workspace, chosen, {end.concept for end in ends if end.concept})
    return relation_score(
        gold.relations, predicted.relations, lambda id: concepts[id].id if id in concepts else id
    )


def _resolved(
    workspace: Workspace, chosen: Sequence[Vocabulary], outcomes: list[Outcome]
) -> list[Outcome]:
    concepts = describe_concepts(workspace, chosen, concept_ids(outcomes))

    def resolve(link: Link | None) -> Link | None:
        return link and distinct(concepts[key].id if key in concepts else key for key in link)

    return [replace(o, gold=resolve(o.gold), predicted=resolve(o.predicted)) for o in outcomes]
