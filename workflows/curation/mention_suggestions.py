"""The synonymy models' suggestions for mentions, worked out between a curator's keys."""

import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.formats.term_files import LONGEST_TERM
from core.synonymy.terms import Suggestion, Term
from core.text.words import repeat_key
from core.vocabulary.concepts import serves
from db.vocabularies.vocabularies import Vocabulary
from workflows.models.models import get_model, version_of
from workflows.synonymy.models import active_synonymy_model, open_suggester, suggester_if_ready
from workflows.synonymy.prepared_judge import is_judge_ready
from workflows.synonymy.suggest import suggest
from workflows.synonymy.verdicts import last_verdict
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.concepts import is_offered
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace

Models = tuple[tuple[Vocabulary, int | None], ...]

_LIMIT = 3
_LIMIT_ACROSS_TYPES = 16
"""Where each type has its own branch, some of these are another type's."""
_DELAY_SECONDS = 0.12


@dataclass(frozen=True, slots=True)
class PendingSuggestions:
    versions: list[int | None]
    future: Future[list[Suggestion]]


def suggest_soon(
    workspace: Workspace, person: Person, vocabularies: Sequence[Vocabulary], mention: StoredMention
) -> PendingSuggestions | None:
    """Start suggesting, unless that was started before. Return None while a model is loading."""
    policy.require(person, Permission.VIEW)
    serving = [v for v in vocabularies if serves(v.types, mention.curated.type)]
    active = [(vocabulary, active_synonymy_model(workspace, vocabulary)) for vocabulary in serving]
    if None in [suggester_if_ready(workspace, vocabulary, model) for vocabulary, model in active]:
        return None
    text = mention.curated.text
    # The key has the long form of an abbreviation that the document defines.
    text = (text if repeat_key(text) == mention.key else mention.key)[:LONGEST_TERM]
    models = tuple((vocabulary, version_of(model)) for vocabulary, model in active)
    versions = list(dict.fromkeys(version for _, version in models))
    return PendingSuggestions(
        versions, _submit(workspace, person, models, mention.curated.type, text)
    )


@cache
def _worker() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1)


def _stamp(workspace: Workspace, _: Person, models: Models, *__: str) -> object:
    judges = [is_judge_ready(workspace, vocabulary) for vocabulary, _version in models]
    return last_verdict(workspace), judges


@cached(size=512, stamp=_stamp)
def _submit(
    workspace: Workspace, person: Person, models: Models, entity_type: str, text: str
) -> Future[list[Suggestion]]:
    not_before = time.monotonic() + _DELAY_SECONDS
    return _worker().submit(_best, workspace, person, models, entity_type, text, not_before)


def _best(
    workspace: Workspace,
    person: Person,
    models: Models,
    entity_type: str,
    text: str,
    not_before: float,
) -> list[Suggestion]:
    # The save that came with the request is answered first; side by side, both would be slow.
    time.sleep(max(not_before - time.monotonic(), 0))
    by_concept: dict[str, Suggestion] = {}
    for vocabulary, version in models:
        model = None if version is None else get_model(workspace, version)
        suggester = open_suggester(workspace, vocabulary, model)
        limit = _LIMIT_ACROSS_TYPES if vocabulary.branches.by_type else _LIMIT
        for suggestion in suggest(workspace, person, vocabulary, suggester, Term(text), limit):
            if is_offered(workspace, vocabulary, entity_type, suggestion.concept):
                by_concept.setdefault(suggestion.concept, suggestion)
    return sorted(by_concept.values(), key=lambda suggestion: -suggestion.score)[:_LIMIT]
