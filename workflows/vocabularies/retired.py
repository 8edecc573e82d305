"""Linked ids that the vocabularies no longer have, and the concepts that may replace them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from core.audit.findings import Finding, Problem
from core.corpus.mentions import Label
from core.curation.curated_state import with_ids_replaced
from core.curation.decisions import Decision, Effect, Verdict
from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.linking.index.lexicon import Lexicon
from core.text.abbreviations import is_short_form
from core.text.plurals import counted
from core.text.words import fold
from core.vocabulary.identifiers import distinct
from db.corpora.corpora import Corpus
from db.vocabularies import retired
from workflows.audit.audit import Audit, current_audit
from workflows.corpora.corpora import corpus_vocabularies
from workflows.teams import policy
from workflows.teams.policy import AccessError, Permission
from workflows.vocabularies.vocabularies import open_lexicon
from workflows.workspace.workspace import Workspace

_TEXTS_TRIED = 8
_NEAREST = 3
_MIN_SIMILARITY = 0.5


class Grounds(StrEnum):
    """Why a concept is proposed as a replacement."""

    NAMED = "the vocabulary names it as the successor"
    OLD_NAME = "it has a name of the retired concept"
    WORDS = "the mentions' words are one of its names"
    SIMILAR = "it has the most similar name"


@dataclass(frozen=True, slots=True)
class RetiredId:
    id: str
    type: str
    name: str
    """Empty where no release in this workspace had it."""
    texts: Sequence[str]
    """Its mentions' texts, the most frequent first."""
    findings: Sequence[Finding]
    replacement: str | None
    grounds: Grounds | None
    is_sure: bool

    @property
    def mentions(self) -> set[int]:
        return {mention for finding in self.findings for mention in finding.mentions}


def retired_ids(
    workspace: Workspace, corpus: Corpus, audit: Audit, only: Iterable[str] | None = None
) -> list[RetiredId]:
    """List the audit's unknown ids with a proposed replacement each, the most used first."""
    wanted = None if only is None else set(only)
    by_id: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in audit.findings:
        for concept in finding.other if finding.problem is Problem.UNKNOWN_ID else ():
            if wanted is None or concept in wanted:
                by_id[concept, finding.type].append(finding)
    vocabularies = corpus_vocabularies(workspace, corpus)
    lexicon = open_lexicon(workspace, vocabularies)
    successors: dict[str, list[str]] = {}
    with workspace.database.read() as connection:
        old_names = retired.names(connection, [vocabulary.name for vocabulary in vocabularies])
        for vocabulary in vocabularies:
            successors |= retired.successors(connection, vocabulary.id, [c for c, _ in by_id])
    ids = []
    for (concept, kind), findings in by_id.items():
        names = old_names.get(concept, [])
        resolved = lexicon.resolve(kind, tuple(successors.get(concept, [concept])))
        known = [successor for successor in resolved if lexicon.has(kind, successor)]
        proposal = next(_proposals(lexicon, kind, known, names, findings), (None, None, False))
        texts = _by_frequency((finding.text, len(finding.mentions)) for finding in findings)
        ids.append(RetiredId(concept, kind, next(iter(names), ""), texts, findings, *proposal))
    return sorted(ids, key=lambda retired_id: (-len(retired_id.mentions), retired_id.id))


def count_still_linked(workspace: Workspace, person: Person, corpus: Corpus) -> int:
    """Count the linked concepts that a release has retired since they were linked."""
    policy.require(person, Permission.VIEW)
    names = [vocabulary.name for vocabulary in corpus_vocabularies(workspace, corpus)]
    ids = workspace.database.query(retired.names, names).keys()
    try:
        findings = current_audit(workspace, person, corpus).findings if ids else ()
    except AccessError:
        # An annotator couldn't open the findings that this number leads to.
        return 0
    return len(ids & {c for f in findings if f.problem is Problem.UNKNOWN_ID for c in f.other})


def replacement_decision(
    stored: StoredMention, replacements: Mapping[tuple[str, str], str]
) -> Decision:
    """Build the decision that replaces a mention's ids, and leaves it reviewed or open as it was.

    `replacements` is keyed by id and type.
    """
    new_ids = {old: new for (old, kind), new in replacements.items() if kind == stored.curated.type}
    label = stored.label
    linked = {
        *(label.link or ()),
        *(concept for part in label.parts for concept in part.link or ()),
    }
    return Decision(
        Verdict.REPLACE_IDS,
        Label(with_ids_replaced(label, new_ids).link),
        bulk=True,
        effect=Effect.AMEND,
        new_ids={old: new for old, new in new_ids.items() if old in linked},
    )


def replacement_summary(chosen: Sequence[RetiredId]) -> str:
    what = f"{chosen[0].id} with {chosen[0].replacement}"
    return f"Replaced {what if len(chosen) == 1 else counted(len(chosen), 'retired id')}"


def _proposals(
    lexicon: Lexicon,
    kind: str,
    successors: Sequence[str],
    old_names: Sequence[str],
    findings: Sequence[Finding],
) -> Iterator[tuple[str, Grounds, bool]]:
    """Yield replacements, best first, each with whether no other has the same evidence."""
    if successors:
        yield successors[0], Grounds.NAMED, len(successors) == 1
    # A key has its abbreviations written out. A composite's words name no single concept.
    words = _by_frequency(
        (finding.key, len(finding.mentions))
        for finding in findings
        if len(finding.link or ()) == 1
        and not (is_short_form(finding.text) and fold(finding.text) == finding.key)
    )
    spelled_out = [name for name in old_names if not is_short_form(name)]
    for grounds, texts in ((Grounds.OLD_NAME, spelled_out), (Grounds.WORDS, words)):
        exact = distinct(
            match.concept
            for text in texts[:_TEXTS_TRIED]
            for match in lexicon.search(kind, text, _NEAREST)
            if fold(match.name) == fold(text)
        )
        if exact:
            yield exact[0], grounds, len(exact) == 1
    tried = [*spelled_out[:1], *words[:_NEAREST]] or [findings[0].text]
    near = [match for text in tried for match in lexicon.search(kind, text, 1)]
    if near := [match for match in near if match.score >= _MIN_SIMILARITY]:
        yield max(near, key=lambda match: match.score).concept, Grounds.SIMILAR, False


def _by_frequency(counts: Iterable[tuple[str, int]]) -> list[str]:
    totals: Counter[str] = Counter()
    for text, count in counts:
        totals[text] += count
    return [text for text, _ in totals.most_common()]
