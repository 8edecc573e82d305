"""A corpus's suspect labels. After a decision, only its strings are checked again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from core.audit.checks import AuditedMention, Opinion, check
from core.audit.findings import Finding, Problem
from core.corpus.batches import collection_paused
from core.corpus.documents import Split
from core.curation.decisions import Verdict, composite_problem, parts_link
from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.linking.index.lexicon import Lexicon
from core.progress import Progress, silent
from core.synonymy.additions import is_local
from core.text.plurals import counted
from core.vocabulary.identifiers import distinct
from db.corpora import documents, mentions, splits
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import assignments
from db.database import Connection
from db.vocabularies import retired
from workflows.audit.relation_checks import relation_findings
from workflows.corpora.corpora import corpus_vocabularies
from workflows.evaluation.analysis_files import (
    corpus_folder,
    file_stamp,
    read_json,
    write_json,
    written_at,
)
from workflows.evaluation.lookups import CorpusLookups
from workflows.evaluation.subsets import Subset
from workflows.project.schema import corpus_schema
from workflows.synonymy.verdicts import additions_to
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.vocabularies import fingerprints, open_lexicon
from workflows.workspace.caches import cached
from workflows.workspace.change_feed import Changes, labels_revision
from workflows.workspace.workspace import Workspace

_FINDINGS_FORMAT = 6
_OPINIONS_FORMAT = 2
_CACHED_AUDITS = 8
_TWO_SPLITS_SCORE = 0.95
SUGGEST_A_LINK = (Problem.CONTRADICTED, Problem.INCONSISTENT, Problem.PARTS_DISAGREE)


@dataclass(frozen=True, slots=True)
class AuditPredictions:
    """The answers of the audit's model, where they differed from the label."""

    last_action: int
    documents: str
    """The revision of the documents that it was fitted on."""
    by_mention: Mapping[int, Opinion] = field(default_factory=dict)


@dataclass(frozen=True)
class Audit:
    last_action: int
    on_mentions: Sequence[Finding]
    on_documents: Sequence[Finding]
    entries: Mapping[int, DocumentEntry]
    opinions: AuditPredictions | None
    on_relations: Sequence[Finding] = ()

    @cached_property
    def findings(self) -> list[Finding]:
        """List all findings, worst first."""
        findings = (*self.on_mentions, *self.on_relations, *self.on_documents)
        return sorted(findings, key=lambda f: (-f.score, f.document, f.spans[0], f.problem))

    @property
    def summary(self) -> str:
        suspects = len({mention for finding in self.on_mentions for mention in finding.mentions})
        shared = f", and {counted(len(self.on_documents), 'document')} in two splits"
        relations = f" and {counted(len(self.on_relations), 'relation')}" * bool(self.on_relations)
        listed = f"{counted(suspects, 'mention')}{relations}{shared * bool(self.on_documents)}"
        return f"The audit lists {listed}."


def run_audit(
    workspace: Workspace, person: Person, corpus: Corpus, progress: Progress = silent
) -> Audit:
    """Audit with a model, which is fitted anew unless nothing has changed since the last one."""
    from workflows.audit.audit_model import dissenting_opinions

    policy.check_may_see_links(workspace, person, corpus)
    with workspace.exclusive("audit", progress):
        if not is_fresh(workspace, corpus, _load_opinions(workspace, corpus)):
            stamp, now = _opinions_stamp(workspace, corpus), _revision(workspace, corpus)
            opinions = dissenting_opinions(workspace, corpus, progress)
            write_json(_opinions_path(workspace, corpus), stamp, {"at": now, "opinions": opinions})
        return current_audit(workspace, person, corpus)


def has_links(workspace: Workspace, person: Person, corpus: Corpus) -> bool:
    policy.require(person, Permission.VIEW)
    return workspace.database.query(mentions.any_linked, corpus.id)


def is_fresh(workspace: Workspace, corpus: Corpus, opinions: AuditPredictions | None) -> bool:
    now = _revision(workspace, corpus)
    return opinions is not None and (opinions.last_action, opinions.documents) == now


def current_audit(workspace: Workspace, person: Person, corpus: Corpus) -> Audit:
    """Run the quick checks, and add the opinions of the last model that was fitted.

    Documents under blind annotation are left out.
    """
    policy.check_may_see_links(workspace, person, corpus)
    vocabularies = corpus_vocabularies(workspace, corpus)
    path = corpus_folder(workspace, corpus.id) / "findings.json"
    in_memory = workspace.caches.named("audits", _CACHED_AUDITS)
    opinions = _load_opinions(workspace, corpus)
    schema = corpus_schema(workspace, corpus.id)
    additions = (additions_to(workspace, vocabulary) for vocabulary in vocabularies)
    local = frozenset(concept for added in additions for concept in added.local_concepts)
    with workspace.database.read() as connection, collection_paused():
        blind = assignments.blind_documents(connection, corpus.id)
        stamp = (
            _FINDINGS_FORMAT,
            [(v.id, v.types, v.fingerprint) for v in vocabularies],
            documents.revision(connection, corpus.id),
            sorted(blind),
            sorted(local),
            repr(schema.relations),
            written_at(_opinions_path(workspace, corpus)),
        )
        earlier: Audit | None = in_memory.get(corpus.id, stamp)
        if earlier is None:
            entries = {entry.id: entry for entry in documents.entries(connection, corpus.id)}
            earlier = _read_audit(path, stamp, Audit(-1, (), (), entries, opinions))
        shared = list(_in_two_splits(connection, corpus.id, earlier.entries))
        audit = earlier if shared == earlier.on_documents else replace(earlier, on_documents=shared)
        if changes := Changes(connection, corpus.id, audit.last_action):
            retired_ids = set(retired.names(connection, [v.name for v in vocabularies]))
            lexicon = open_lexicon(workspace, vocabularies)
            checker = _Checker(audit, lexicon, retired_ids, local, blind)
            findings = checker.findings(connection, corpus.id, changes)
            changed = audit.entries.keys() if audit.last_action < 0 else changes.document_ids()
            visible = [e for e in audit.entries.values() if e.id in changed and e.id not in blind]
            of_relations = [f for f in audit.on_relations if f.document not in changed]
            of_relations += relation_findings(connection, visible, schema)
            audit = replace(
                audit,
                last_action=changes.last_action,
                on_mentions=findings,
                on_relations=of_relations,
            )
    if earlier.last_action < 0:
        rows = [finding.to_row() for finding in (*audit.on_mentions, *audit.on_relations)]
        with suppress(OSError):
            write_json(path, stamp, {"last_action": audit.last_action, "findings": rows})
    in_memory.put(corpus.id, audit, stamp)
    return audit


def _read_audit(path: Path, stamp: object, empty: Audit) -> Audit:
    stored = read_json(path, stamp)
    if stored is None:
        return empty
    findings = [Finding.from_row(row) for row in stored["findings"]]
    return replace(
        empty,
        last_action=stored["last_action"],
        on_mentions=[finding for finding in findings if not finding.relation],
        on_relations=[finding for finding in findings if finding.relation],
    )


@dataclass(frozen=True, slots=True)
class _Checker:
    earlier: Audit
    lexicon: Lexicon
    retired: set[str]
    local: frozenset[str]
    """The concepts that editors have added to the corpus's vocabularies."""
    blind: frozenset[int]

    def findings(self, connection: Connection, corpus: int, changes: Changes) -> list[Finding]:
        if self.earlier.last_action < 0:
            return self._check(mentions.of_corpus(connection, corpus))
        changed, keys = changes.mention_ids, {mention.key for mention in changes.mentions()}
        # An edit gives a mention another key.
        keys |= {f.key for f in self.earlier.on_mentions if not changed.isdisjoint(f.mentions)}
        affected = (m for m in mentions.with_keys(connection, corpus, keys) if m.is_entity)
        return [f for f in self.earlier.on_mentions if f.key not in keys] + self._check(affected)

    def _check(self, stored: Iterable[StoredMention]) -> list[Finding]:
        visible = [mention for mention in stored if mention.document not in self.blind]
        fitted = self.earlier.opinions or AuditPredictions(0, "")
        opinions = {
            mention.id: opinion
            for mention in visible
            if (opinion := fitted.by_mention.get(mention.id))
            and self.retired.isdisjoint(opinion[0][0])
            and not (mention.edited and mention.edited.counts_since > fitted.last_action)
        }
        return check(map(self._audited, visible), opinions)

    def _audited(self, stored: StoredMention) -> AuditedMention:
        mention, label = stored.curated, stored.label
        doubtful = [
            concept
            for concept in distinct((*(label.link or ()), *parts_link(label.parts)))
            if (self.lexicon.indexes(mention.type) or is_local(concept))
            and not (self.lexicon.has(mention.type, concept) or concept in self.local)
        ]
        if doubtful:
            mention = replace(mention, label=self.lexicon.resolve_label(mention.type, label))
        decision = stored.decided.decision if stored.decided else None
        return AuditedMention(
            stored.id,
            stored.document,
            stored.key,
            mention,
            tuple(concept for concept in doubtful if self._is_unknown(mention.type, concept)),
            self.earlier.entries[stored.document].split is Split.TEST,
            composite_problem(label, settled=stored.settled),
            confirmed=bool(decision and decision.verdict is Verdict.KEEP and not decision.bulk),
        )

    def _is_unknown(self, type_: str, concept: str) -> bool:
        """Say whether an id that isn't a concept's own is retired, or no alternate id either."""
        return concept in self.retired or self.lexicon.resolve(type_, (concept,)) == (concept,)


def _in_two_splits(
    connection: Connection, corpus: int, entries: Mapping[int, DocumentEntry]
) -> Iterator[Finding]:
    """Find texts that are in several splits, under any id.

    The copy in the last of those splits (train, dev, test) is left alone.
    """
    copies, ruled_on = (
        splits.copies(connection, corpus),
        splits.decided_documents(connection, corpus),
    )
    by_text: dict[str, set[Split]] = defaultdict(set)
    for entry in entries.values():
        by_text[entry.text_fingerprint] |= {entry.split, *copies.get(entry.id, ())}
    for entry in entries.values():
        of_text = by_text[entry.text_fingerprint]
        if len(of_text) > 1 and entry.id not in ruled_on and entry.title:
            ordered = tuple(split.value for split in Split if split in of_text)
            if entry.split != ordered[-1] or entry.id in copies:
                problem, score = Problem.TWO_SPLITS, _TWO_SPLITS_SCORE
                yield Finding(problem, score, entry.id, (), ((0, 0),), entry.title, other=ordered)


def _revision(workspace: Workspace, corpus: Corpus) -> tuple[int, str]:
    last_action, revision = labels_revision(workspace, corpus.id)
    return last_action, repr(revision)


def _opinions_path(workspace: Workspace, corpus: Corpus) -> Path:
    return corpus_folder(workspace, corpus.id) / "opinions.json"


def _opinions_stamp(workspace: Workspace, corpus: Corpus) -> str:
    return repr((_OPINIONS_FORMAT, fingerprints(corpus_vocabularies(workspace, corpus))))


def _load_opinions(workspace: Workspace, corpus: Corpus) -> AuditPredictions | None:
    path = _opinions_path(workspace, corpus)
    return _read_opinions(workspace, path, _opinions_stamp(workspace, corpus))


@cached(size=4, stamp=file_stamp)
def _read_opinions(_: Workspace, path: Path, stamp: str) -> AuditPredictions | None:
    stored = read_json(path, stamp)
    if stored is None:
        return None
    by_mention = {
        int(mention): [(tuple(link), confidence) for link, confidence in answers]
        for mention, answers in stored["opinions"].items()
    }
    return AuditPredictions(stored["at"][0], stored["at"][1], by_mention)


def select_findings(audit: Audit, subset: Subset, entity_type: str | None) -> list[Finding]:
    in_subset = {entry.id for entry in audit.entries.values() if subset.has(entry)}
    findings = (finding for finding in audit.findings if finding.document in in_subset)
    return [f for f in findings if entity_type in (None, f.type) or not f.mentions]


def suspects(findings: Sequence[Finding], lookups: CorpusLookups) -> list[dict[str, Any]]:
    """List the mentions in the findings' order, each with its top score and all reasons."""
    name = lookups.namer({concept for finding in findings for concept in finding.other})
    rows: dict[tuple[int, int, int], dict[str, Any]] = {}
    for finding in findings:
        reason = finding.reason(name)
        for mention, (start, end) in zip(finding.mentions or (0,), finding.spans, strict=True):
            row = rows.setdefault(
                (finding.document, mention, finding.relation),
                {
                    "document": lookups.document_name(finding.document),
                    "start": start,
                    "end": end,
                    "reason": "",
                    "score": finding.score,
                    "problems": [],
                    "text": finding.text,
                    "type": finding.type or None,
                    "label": finding.link,
                    "suggested": None,
                },
            )
            row["reason"] = f"{row['reason']} {reason}".strip()
            row["problems"].append(finding.problem)
            if finding.problem in SUGGEST_A_LINK and row["suggested"] is None:
                row["suggested"] = finding.other
    return list(rows.values())
