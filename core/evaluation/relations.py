"""Precision, recall and F1 of relations: the document, the type and both ends must agree."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from core.corpus.schema import learn_schema
from core.evaluation.metrics import Prf
from core.relations.statements import FileStatement

FileRelations = Sequence[tuple[str, FileStatement]]
"""Each with its document's id."""


def relation_score(
    gold: FileRelations, predicted: FileRelations, resolve: Callable[[str], str]
) -> Prf:
    """Score them without their values. The order of the ends counts where the gold has one."""
    schema = learn_schema((), ((read.statement, read.style) for _, read in gold))

    def keys(relations: FileRelations) -> set[Hashable]:
        found: set[Hashable] = set()
        for document, read in relations:
            ends = (
                replace(e, concept=e.concept and resolve(e.concept)) for e in read.statement.ends
            )
            found.add((document, schema.key(replace(read.statement, ends=tuple(ends)))))
        return found

    return Prf.of(keys(gold), keys(predicted))
