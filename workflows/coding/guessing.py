"""Links a column's strings with a target's model, which the decisions so far have taught."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from core.coding.cell_linker import CellLinker
from core.coding.codes import DEFAULT_CONFIDENCE, Codebook, Guess
from core.coding.guessing import Guesser
from core.coding.lessons import with_lessons
from core.coding.strings import CellString
from core.corpus.mentions import AnnotatedText
from core.errors import CuralinkError
from core.linking.interface import predicted_link
from core.linking.memory import Memory
from core.progress import Progress, silent
from core.vocabulary.identifiers import Link
from db.models.models import ModelVersion
from workflows.coding.decisions import HeldDecision
from workflows.coding.processes import guess_in_batches, processes_for
from workflows.coding.target import Target
from workflows.models.kinds.registry import kind_of
from workflows.models.models import active_model, load_linker, open_model
from workflows.training.preparation import prepare_linking
from workflows.vocabularies.current_ids import current_ids
from workflows.vocabularies.vocabularies import open_lexicon
from workflows.workspace.workspace import Workspace

_STRINGS_TRIED = 200
_MOST_OF_ANOTHER_TYPE = 0.3
"""Of the strings that the best type codes. If another type adds more, the column is mixed."""


def target_model(workspace: Workspace, target: Target) -> ModelVersion | None:
    """Return the corpus's active version, unless it only holds another system's predictions."""
    model = active_model(workspace, target.corpus) if target.corpus else None
    return model if model and kind_of(model).is_trained else None


def decided_links(decisions: Mapping[str, HeldDecision]) -> dict[str, Link | None]:
    return {key: held.link for key, held in decisions.items()}


def likeliest_target(
    workspace: Workspace,
    targets: Sequence[Target],
    cells: Mapping[str, CellString],
    progress: Progress = silent,
) -> Target:
    """Choose the type under which most of the commonest strings get a concept."""
    if len(targets) == 1:
        return targets[0]
    sample = dict(islice(cells.items(), _STRINGS_TRIED))
    coded = []
    for target in targets:
        guesses = guess_strings(workspace, target, sample, progress)
        codebook = Codebook(guesses, decided_links(target.decisions(workspace)))
        codes = {key: codebook.code(key) for key in sample}
        sure = {
            k: c.confidence for k, c in codes.items() if c.link and c.reaches(DEFAULT_CONFIDENCE)
        }
        coded.append((sure, target))
    (best, chosen), *others = sorted(coded, key=lambda pair: -sum(pair[0].values()))
    for sure, other in others:
        if not best or len(sure.keys() - best.keys()) > _MOST_OF_ANOTHER_TYPE * len(best):
            raise CuralinkError(
                f"The column may hold the type {chosen.type} or {other.type}; choose one, as with "
                "--type, or type= in Python."
            )
    return chosen


def guess_strings(
    workspace: Workspace,
    target: Target,
    cells: Mapping[str, CellString],
    progress: Progress = silent,
    *,
    with_untaught: bool = False,
    in_this_process: bool = False,
) -> dict[str, Guess]:
    """Guess the strings and their items. `with_untaught` is for guesses that outlive an undo."""
    model = target_model(workspace, target)
    if model is None:
        prepare_linking(workspace, target.vocabularies, progress)
    decisions = target.decisions(workspace)
    texts = {key: cell.text for key, cell in cells.items()}
    known = target.lessons(workspace), decided_links(decisions)
    # The classifier's encoder uses all cores, or a GPU, by itself.
    is_shared = model is None or kind_of(model).retrieves_candidates
    guesses = guess_in_batches(
        workspace,
        partial(_guesser, target, model, texts, *known),
        list(texts),
        processes_for(len(texts)) if is_shared and not in_this_process else 1,
        progress,
    )
    if with_untaught and (taught := _lessons_behind(guesses, decisions)):
        linker = _cell_linker(workspace, target, model, ())
        untaught = linker.link([guesses[key].text for key in taught])
        for (key, lessons), prediction in zip(taught.items(), untaught, strict=True):
            guesses[key] = replace(guesses[key], lessons=lessons, untaught=prediction)
    if target.corpus is None:
        return guesses
    ids = current_ids(workspace, target.corpus, target.vocabularies)
    return {
        key: replace(
            guess,
            candidates=ids.prediction(target.type, guess.candidates),
            untaught=ids.prediction(target.type, guess.untaught),
        )
        for key, guess in guesses.items()
    }


def _guesser(
    target: Target,
    model: ModelVersion | None,
    texts: Mapping[str, str],
    lessons: Sequence[AnnotatedText],
    decided: Mapping[str, Link | None],
    workspace: Workspace,
) -> Guesser:
    return Guesser(_cell_linker(workspace, target, model, lessons), texts, decided)


def _cell_linker(
    workspace: Workspace,
    target: Target,
    model: ModelVersion | None,
    lessons: Sequence[AnnotatedText],
) -> CellLinker:
    lexicon, labels = open_lexicon(workspace, target.vocabularies), Memory()
    if model:
        with open_model(workspace, model) as opened:
            labels = opened.memory or labels
    linker = load_linker(workspace, model, lexicon, lessons)
    return CellLinker(linker, lexicon, target.type, with_lessons(labels, lessons))


def _lessons_behind(
    guesses: Mapping[str, Guess], decisions: Mapping[str, HeldDecision]
) -> dict[str, tuple[int, ...]]:
    """Find the decisions that may have led to each guess: its own, and those with its concepts."""
    by_concept = defaultdict(list)
    for held in decisions.values():
        for concept in held.link or ():
            by_concept[concept].append(held.decision.action)
    lessons = {}
    for key, guess in guesses.items():
        actions = {a for concept in predicted_link(guess.candidates) for a in by_concept[concept]}
        if key in decisions:
            actions.add(decisions[key].decision.action)
        if actions and guess.candidates:
            lessons[key] = tuple(sorted(actions))
    return lessons
