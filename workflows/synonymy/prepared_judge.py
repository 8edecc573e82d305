"""The synonymy judge that a vocabulary has without any model version. It lies beside the index."""

import shutil
from collections.abc import Collection
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

from core.drafts import draft_folder, publish
from core.model_folders import checksums
from core.synonymy.settings import PairSplit
from core.vocabulary.concepts import Concept
from db.vocabularies.concept_streams import named_concepts
from db.vocabularies.vocabularies import Vocabulary
from workflows.training.preparation import is_tiny, mark_unprepared
from workflows.vocabularies.index_folders import index_folders
from workflows.vocabularies.vocabularies import open_index
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace

if TYPE_CHECKING:
    from core.synonymy.dataset import SynonymyData
    from core.synonymy.ensemble import SynonymyModel

JUDGE_FOLDER = "judge-1"
_MOST_NAMES_COUNTED = 20_000


def is_judge_ready(workspace: Workspace, vocabulary: Vocabulary) -> bool:
    return is_tiny(vocabulary) or (_folder(workspace, vocabulary) / checksums.FILE).exists()


def prepared_judge(workspace: Workspace, vocabulary: Vocabulary) -> "SynonymyModel | None":
    """Return the judge, or None until it is prepared. A damaged one is deleted."""
    if is_tiny(vocabulary):
        return _trained_in_memory(workspace, vocabulary)
    model = _stored(workspace, vocabulary) if is_judge_ready(workspace, vocabulary) else None
    if model is None:
        mark_unprepared(workspace, vocabulary)
    return model


def save_judge(workspace: Workspace, vocabulary: Vocabulary, model: "SynonymyModel") -> None:
    folder = _folder(workspace, vocabulary)
    with draft_folder(folder.parent) as draft:
        model.judge.save(draft)
        model.calibration.save(draft)
        checksums.write_checksums(draft)
        shutil.rmtree(folder, ignore_errors=True)
        publish(draft, folder)


@cached(size=8, stamp=open_index)
def spelling_judge(workspace: Workspace, vocabulary: Vocabulary) -> "SynonymyModel":
    """Return a judge that has learned nothing but how rare some of the vocabulary's words are."""
    from core.linking.index.ngram_encoder import NgramEncoder, folded_words, inverse_frequencies
    from core.synonymy.ensemble import SynonymyModel
    from core.synonymy.lexical_judge import LexicalJudge

    names = open_index(workspace, vocabulary)
    counted = names.every_name(max(ceil(names.name_count / _MOST_NAMES_COUNTED), 1))
    idf = inverse_frequencies(*folded_words(counted))
    return SynonymyModel(LexicalJudge(NgramEncoder.untrained(idf)))


def sampled_concepts(
    workspace: Workspace, vocabulary: Vocabulary, most_names: int, judged: Collection[str] = ()
) -> dict[str, Concept]:
    """Read the concepts: of a large vocabulary, a fixed sample and the `judged` ones."""
    from core.synonymy.dataset import is_sampled

    share = most_names / max(vocabulary.name_count, 1)
    concepts = named_concepts(
        workspace.database, vocabulary, lambda key: key in judged or is_sampled(key, share)
    )
    return {concept.id: concept for concept in concepts}


def data_to_prepare_from(workspace: Workspace, vocabulary: Vocabulary) -> "SynonymyData":
    """Hold out the concepts that a trained version does, so that both can be scored on them."""
    from core.synonymy.dataset import SynonymyData
    from trainers.prepared_judge import MOST_NAMES

    concepts = sampled_concepts(workspace, vocabulary, MOST_NAMES)
    return SynonymyData.of(concepts.values(), PairSplit.CONCEPT)


def _folder(workspace: Workspace, vocabulary: Vocabulary) -> Path:
    return index_folders(workspace, vocabulary)[vocabulary.name] / JUDGE_FOLDER


@cached(size=8)
def _trained_in_memory(workspace: Workspace, vocabulary: Vocabulary) -> "SynonymyModel":
    from core.synonymy.ensemble import SynonymyModel
    from trainers.prepared_judge import train_judge

    return SynonymyModel(train_judge(data_to_prepare_from(workspace, vocabulary)))


def _written_at(workspace: Workspace, vocabulary: Vocabulary) -> int | None:
    try:
        return (_folder(workspace, vocabulary) / checksums.FILE).stat().st_mtime_ns
    except OSError:
        return None


@cached(size=8, stamp=_written_at)
def _stored(workspace: Workspace, vocabulary: Vocabulary) -> "SynonymyModel | None":
    from core.synonymy.ensemble import Calibration, SynonymyModel
    from core.synonymy.lexical_judge import LexicalJudge

    folder = _folder(workspace, vocabulary)
    try:
        checksums.verify(folder)
        return SynonymyModel(LexicalJudge.load(folder), calibration=Calibration.load(folder))
    except (FileNotFoundError, ValueError, TypeError):
        shutil.rmtree(folder, ignore_errors=True)
        return None
