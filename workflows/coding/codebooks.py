"""Lays all that curators have said over a model's guesses, and writes the result into a table."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from typing import IO

from core.coding.codes import Codebook, Guess
from core.coding.strings import string_key
from core.errors import CuralinkError
from core.formats.coded.added_columns import AddedColumns, free_header
from core.formats.coded.text_column import TextColumn
from core.formats.coded.writing import write_coded
from core.formats.tables.spreadsheets import Cell
from core.linking.interface import Candidate, Prediction
from core.text.words import repeat_key
from core.vocabulary.identifiers import distinct
from workflows.coding.decisions import current_concepts
from workflows.coding.target import Target
from workflows.models.predict import DecisionLayer, added_synonym
from workflows.synonymy.verdicts import additions_to
from workflows.vocabularies.concepts import describe_concepts
from workflows.workspace.workspace import Workspace

HEADER = ("concept_ids", "concept_names", "confidence")
_NOTHING = (None, None, None)


def checked_confidence(least: float) -> float:
    if not 0 <= least <= 1:
        raise CuralinkError(f"A confidence lies between 0 and 1, such as 0.8; {least:g} doesn't.")
    return least


def current_guesses(
    workspace: Workspace,
    target: Target,
    guesses: Mapping[str, Guess],
    withdrawn: Collection[int] = frozenset(),
) -> dict[str, Guess]:
    """Bring guesses up to date with the vocabularies, the verdicts on terms and the corpus.

    `withdrawn` has the decisions that taught the model, and no longer hold.
    """
    predictions = {
        key: guess.untaught if any(a in withdrawn for a in guess.lessons) else guess.candidates
        for key, guess in guesses.items()
    }
    known = _known_links(workspace, target, guesses)
    for vocabulary in target.vocabularies:
        additions = additions_to(workspace, vocabulary)
        for key, guess in guesses.items() if additions.verdicts else ():
            if rejected := additions.rejected(guess.text):
                kept = (c for c in predictions[key] if rejected.isdisjoint(c.link))
                predictions[key] = tuple(kept)
    for key, candidate in known.items():
        others = tuple(c for c in predictions[key] if set(c.link) != set(candidate.link))
        predictions[key] = (candidate, *others)
    ids = {c for prediction in predictions.values() for one in prediction for c in one.link}
    current = workspace.database.query(current_concepts, target.vocabularies, ids)

    def in_use(prediction: Prediction) -> Prediction:
        if all(current.get(concept) == concept for c in prediction for concept in c.link):
            return prediction
        return tuple(
            replace(candidate, link=distinct(current[concept] for concept in candidate.link))
            for candidate in prediction
            if all(concept in current for concept in candidate.link)
        )

    return {
        key: Guess(guess.text, in_use(predictions[key]), () if key in known else guess.items)
        for key, guess in guesses.items()
    }


def _known_links(
    workspace: Workspace, target: Target, guesses: Mapping[str, Guess]
) -> dict[str, Candidate]:
    """Find the strings that are accepted synonyms, or the words of a decided mention."""
    added = [(v, additions_to(workspace, v).by_key) for v in target.vocabularies]
    if not (target.corpus or any(by_key for _, by_key in added)):
        return {}
    words = {key: repeat_key(guess.text) for key, guess in guesses.items()}
    if target.corpus:
        with workspace.database.read() as connection:
            wanted = set(words.values())
            layer = DecisionLayer(
                workspace, connection, target.corpus, wanted, from_test_split=False
            )
        found = {key: layer.find(target.type, repeat, None) for key, repeat in words.items()}
        # That words were no mention in some document says nothing about a cell.
        return {key: candidate for key, candidate in found.items() if candidate and candidate.link}
    return {
        key: added_synonym(vocabulary, by_key[repeat])
        for vocabulary, by_key in added
        for key, repeat in words.items()
        if repeat in by_key
    }


def write_codes(
    workspace: Workspace,
    target: Target,
    column: TextColumn,
    codebook: Codebook,
    least: float,
    suffix: str,
    out: IO[bytes],
) -> list[str]:
    """Write the table with its codes, and return the new columns' headers."""
    cells = coded_cells(workspace, target, codebook, least)

    @cache
    def cells_for(text: str) -> tuple[Cell, ...]:
        return cells.get(string_key(text), _NOTHING)

    header = free_header(column.table.header, column.title, HEADER)
    letters = "".join({letter for ids, names, _ in cells.values() for letter in ids + names})
    write_coded(column, AddedColumns(header, cells_for, letters), suffix, out)
    return header


def coded_cells(
    workspace: Workspace, target: Target, codebook: Codebook, least: float
) -> dict[str, tuple[str, str, float]]:
    """Return the ids, the names and the confidence of each string that reaches `least`, by key."""
    codes = {key: code for key in codebook.guesses if (code := codebook.code(key)).reaches(least)}
    ids = {concept for code in codes.values() for concept in code.link}
    concepts = describe_concepts(workspace, target.vocabularies, ids)
    if ids - concepts.keys():
        raise CuralinkError(f"{target.description} has changed meanwhile; try again.")
    return {
        key: (
            "|".join(concepts[concept].spelling for concept in code.link),
            "|".join(" ".join(concepts[concept].name.split()) for concept in code.link),
            code.confidence,
        )
        for key, code in codes.items()
    }
