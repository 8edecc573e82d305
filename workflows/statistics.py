"""A corpus in numbers, as in Table 1 of Cuffy et al. (2022)."""

from collections.abc import Sequence
from typing import Any

from core.documents import Split
from core.mentions import Role
from db import actions, documents, mentions
from db.corpora import Corpus
from db.mentions import StoredMention
from workflows.workspace import Workspace


def corpus_revision(workspace: Workspace, corpus: Corpus) -> tuple[object, ...]:
    """Changes whenever the corpus's figures may have."""
    with workspace.database.read() as connection:
        files = documents.revision(connection, corpus.id)
        return workspace.id, corpus.id, actions.count_decisions(connection, corpus.id), *files


def corpus_statistics(workspace: Workspace, corpus: Corpus) -> dict[str, Any]:
    """The whole corpus's figures, and each split's under `splits`. Labels are the curated ones."""
    with workspace.database.read() as connection:
        totals = documents.totals(connection, corpus.id)
        split_of = {each.id: each.split for each in documents.entries(connection, corpus.id)}
        everything = mentions.of_corpus(connection, corpus.id)
        decisions = actions.count_decisions(connection, corpus.id)
    splits = {
        split.value: _figures(
            [totals[split]], [m for m in everything if split_of[m.document] is split]
        )
        for split in Split
        if split in totals
    }
    return _figures(list(totals.values()), everything) | {"decisions": decisions, "splits": splits}


def _figures(totals: Sequence[dict[str, int]], stored: Sequence[StoredMention]) -> dict[str, Any]:
    sums = {
        key: sum(each[key] for each in totals)
        for key in ("documents", "passages", "sentences", "words", "annotations")
    }

    def ratio(of: str, per: str) -> float:
        return round(sums[of] / sums[per], 2) if sums[per] else 0.0

    labels = [each.label for each in stored]
    parts = [part for label in labels for part in label.parts]
    links = [label.link for label in labels] + [part.link for part in parts]
    return {
        "documents": sums["documents"],
        "passages": sums["passages"],
        "annotations": sums["annotations"],
        "mentions": sum(label.role is not Role.INDIVIDUAL for label in labels),
        "unique_terms": len({each.curated.text for each in stored} | {part.text for part in parts}),
        "unique_concepts": len({concept for link in links for concept in link or ()}),
        "words_per_sentence": ratio("words", "sentences"),
        "sentences_per_passage": ratio("sentences", "passages"),
        "words_per_passage": ratio("words", "passages"),
        "sentences_per_document": ratio("sentences", "documents"),
        "words_per_document": ratio("words", "documents"),
        "individual_mentions": len(parts) + sum(label.role is Role.INDIVIDUAL for label in labels),
        "composite_mentions": sum(label.role is Role.COMPOSITE for label in labels),
        "unlabeled_composites": sum(label.is_unlabeled_composite for label in labels),
        "detected_mentions": sum(each.detection is not None for each in stored),
        "unlinked_mentions": sum(label.link is None for label in labels),
        "decided_mentions": sum(each.decided is not None for each in stored),
    }
