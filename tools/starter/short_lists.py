"""Examples for a curator's own short list of terms, in which every term was chosen on purpose."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from core.corpus.mentions import AnnotatedText
from core.linking.index.lexicon import Lexicon, ServedIndex
from core.linking.index.name_index import NameIndex
from core.vocabulary.concepts import Concept
from tools.starter.examples import Examples, span_examples
from workflows.training.linking_encoders import trained_encoders

# How many concepts each list has, and how many names it gives each.
_SIZES = ((12, 1), (60, 3), (200, 2))


def short_list_examples(documents: Sequence[AnnotatedText], lexicon: Lexicon) -> Examples:
    """Draw lists from the concepts that the documents use, and keep only their mentions."""
    entity_type, generator = max(documents[0].complete_for), random.Random(0)
    parts: list[Examples] = []
    (index,) = lexicon.indexes(entity_type)
    links = (mention.label.link or () for document in documents for mention in document.mentions)
    used = sorted({concept for link in links for concept in link if concept in index})
    for concepts, names in _SIZES:
        chosen = set(generator.sample(used, min(concepts, len(used))))
        with TemporaryDirectory() as folder:
            listed = ((concept, index.entry(concept).names[:names]) for concept in sorted(chosen))
            NameIndex.write((Concept(c, c, n[0], tuple(n[1:])) for c, n in listed), Path(folder))
            short = NameIndex("list", Path(folder))
            relabelled = [
                replace(
                    document,
                    mentions=tuple(
                        m for m in document.mentions if chosen & {*(m.label.link or ())}
                    ),
                    complete_for=frozenset({entity_type}),
                )
                for document in documents
            ]
            encoders = {short.name: trained_encoders(short)}
            parts += span_examples(relabelled, Lexicon([ServedIndex(short)]), encoders)
    return Examples.joined(parts)
