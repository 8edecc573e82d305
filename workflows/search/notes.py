"""What a curator should know before a change, beyond its list of mentions."""

from collections.abc import Mapping, Sequence

from core.search.changes import Change, Mark, MergeConcepts, Relink, RenameType, Retype
from core.search.hits import Hits
from core.search.outcomes import Outcome
from core.search.steps import Rules, is_composite
from core.text.plurals import counted
from core.vocabulary.concepts import Concept, serves
from core.vocabulary.semantic_types import UMLS_TYPE
from db.corpora.corpora import Corpus
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import corpus_vocabularies
from workflows.project.schema import corpus_schema
from workflows.workspace.workspace import Workspace


def step_notes(
    change: Change,
    outcomes: Sequence[Outcome],
    in_test: int,
    rules: Rules,
    vocabularies: Sequence[Vocabulary],
) -> list[str]:
    changed = [pair for outcome in outcomes for pair in outcome.changed]
    pairs = [(step.mention, after) for step, after in changed if step.mention]
    kept = [(before, after) for before, after in pairs if after.is_entity]
    counts = {
        "Reviewed one by one before, and overruled in bulk": sum(
            before.curated.reviewed and not after.curated.reviewed for before, after in pairs
        ),
        "No longer unsure": sum(
            bool(before.unsure and not after.unsure) for before, after in pairs
        ),
        "Suggestions that become mentions": sum(before.is_suggestion for before, _ in kept),
        "Suggestions within the new mentions, which are removed": sum(
            len(step.replaced) for step, _ in changed
        ),
        "Composites, whose other concepts stay": sum(
            isinstance(change, Relink | MergeConcepts) and is_composite(m.label) for m, _ in pairs
        ),
        "Left with a link that the new type's vocabularies lack": sum(
            isinstance(change, Retype) and not rules.suits(change.type, after.label.ids)
            for _, after in kept
        ),
        "In the test split, whose labels this corrects": in_test,
        "Relations that follow to the new concept": sum(o.moved_relations for o in outcomes),
        "Relations that then repeat another, and count as one with it": sum(
            outcome.repeated_relations for outcome in outcomes
        ),
        "Relations that lose a mention, which exports leave out": sum(
            outcome.lost_relations for outcome in outcomes
        ),
        "Relations between types that the schema doesn't allow": sum(
            outcome.unfit_relations for outcome in outcomes
        ),
    }
    notes = [f"{what}: {count:,}." for what, count in counts.items() if count]
    if isinstance(change, Mark | Retype) and changed:
        is_served = any(serves(vocabulary.types, change.type) for vocabulary in vocabularies)
        notes += [f"No vocabulary serves {change.type}."] * (not is_served)
    return notes


def renaming_notes(
    workspace: Workspace, corpus: Corpus, change: RenameType, hits: Hits, twins: int
) -> list[str]:
    old, new = change.old, change.new
    places = f"{counted(len(hits), 'mention')} in {counted(hits.documents, 'document')}"
    notes = [
        f"The type of {places} becomes {new}, also in the test split and in blind work. Links, "
        "decisions, relations and predictions stay as they are.",
        f"Exports write {new}. Files that you import later may still say {old}.",
    ]
    serving = [v for v in corpus_vocabularies(workspace, corpus) if serves(v.types, old)]
    if serving:
        names = " and ".join(vocabulary.name for vocabulary in serving)
        notes.append(f"In this corpus, {new} is linked to {names}{' too' * change.merges}.")
    if twins:
        notes.append(f"Mentions of both types, of which one is removed: {twins:,}.")
    if old == UMLS_TYPE:
        notes.append("Exports no longer have these mentions' semantic types.")
    if any(vocabulary.branches.by_type for vocabulary in serving):
        notes.append(f"{old} has branches of its own, so retrain afterwards to predict again.")
    elif corpus.active_model and change.merges:
        notes.append(f"Retrain afterwards: until then, the model uses what it learned of {new}.")
    relations = corpus_schema(workspace, corpus.id).relations.values()
    if corpus.active_model and any(old in pair for known in relations for pair in known.pairs):
        notes.append(f"Relations of {new} mentions are suggested again once you retrain.")
    return notes


def merging_notes(change: MergeConcepts, known: Mapping[str, Concept], blind: int) -> list[str]:
    old, new = (known[key].name if key in known else key for key in (change.old, change.new))
    notes = [
        "Reviewed mentions stay reviewed. The others count as changed in bulk, and open ones stay "
        f"open. Predictions of {old} become {new} in this corpus. The vocabularies don't change."
    ]
    if blind:
        notes.append("Merge again once the blind documents are adjudicated.")
    return notes
