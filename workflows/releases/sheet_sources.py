"""What a data sheet says of where a release came from."""

from collections.abc import Sequence
from pathlib import PurePath

from core.curation.teams import Person
from core.releases.sheet import AnnotatorAgreement, PredictingModel, VocabularyRelease
from db.corpora.corpora import Corpus
from db.vocabularies.vocabularies import Vocabulary
from workflows.models.models import active_model, model_name
from workflows.teams.agreement import ALL_TYPES, agreements
from workflows.workspace.workspace import Workspace


def vocabulary_releases(vocabularies: Sequence[Vocabulary]) -> list[VocabularyRelease]:
    return [
        VocabularyRelease(
            name=vocabulary.name,
            types=list(vocabulary.types),
            files=[PurePath(file).name for file in vocabulary.files],
            fingerprint=vocabulary.fingerprint,
            concepts=vocabulary.concept_count,
            imported=vocabulary.created_at.date(),
        )
        for vocabulary in vocabularies
    ]


def predicting_model(workspace: Workspace, corpus: Corpus) -> PredictingModel:
    model = active_model(workspace, corpus)
    return PredictingModel(
        name=model_name(corpus.active_model),
        description=model.card.description if model else "",
        data_fingerprint=model.card.data_fingerprint if model else None,
    )


def annotator_agreement(
    workspace: Workspace, person: Person, corpus: Corpus
) -> list[AnnotatorAgreement]:
    return [
        AnnotatorAgreement(
            annotators=(pair.first, pair.second),
            type=None if pair.type == ALL_TYPES else pair.type,
            documents=pair.documents,
            span_f1=pair.agreement.span_f1,
            linked=pair.agreement.linked,
            same_link=pair.agreement.same_link,
            kappa=pair.agreement.kappa,
        )
        for pair in agreements(workspace, person, corpus)
    ]
