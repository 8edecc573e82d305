"""Examples for an ontology with few synonyms, in which many mentions are variants of a name.

MEDIC lists nearly every wording, so the variants that it leaves over are mostly wrong.
"""

import random
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from core.corpus.mentions import AnnotatedText
from core.linking.index.lexicon import Lexicon, ServedIndex
from core.linking.index.name_index import NameIndex
from core.linking.index.variants import stem_key
from core.text.words import fold
from core.vocabulary.concepts import Concept
from tools.starter.examples import CorpusExamples
from workflows.training.linking_encoders import trained_encoders

_SHARE_KEPT = 0.4


def thinned_examples(
    documents: Sequence[AnnotatedText], lexicon: Lexicon, entity_type: str, folder: Path
) -> CorpusExamples:
    """Index the type's vocabulary in the folder, without most of its synonyms."""
    (index,) = lexicon.indexes(entity_type)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    NameIndex.write(_thinned(index), folder)
    thin = NameIndex("thinned", folder)
    of_type = [
        replace(
            document,
            mentions=tuple(m for m in document.mentions if m.type == entity_type),
            complete_for=frozenset({entity_type}),
        )
        for document in documents
    ]
    encoders = {thin.name: trained_encoders(thin)}
    return CorpusExamples(of_type, Lexicon([ServedIndex(thin)]), encoders)


def _thinned(index: NameIndex) -> Iterator[Concept]:
    """Keep or drop together the synonyms that have the same stems."""
    generator = random.Random(0)
    for concept in index.concepts(lambda _: True):
        keys = {name: stem_key(fold(name)) for name in concept.names}
        kept = {key for key in dict.fromkeys(keys.values()) if generator.random() < _SHARE_KEPT}
        kept.add(keys[concept.name])
        yield replace(concept, synonyms=tuple(n for n in concept.synonyms if keys[n] in kept))
