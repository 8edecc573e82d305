"""Checks a change, and works out its steps. The preview and the action share both."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from core.corpus.offsets import DocumentText, Span
from core.curation.stored_mention import StoredMention
from core.errors import CuralinkError
from core.search.changes import (
    Change,
    Mark,
    MergeConcepts,
    Relink,
    RenameType,
    Retype,
    SetValues,
    Skip,
)
from core.search.steps import Rules, Step, steps_on_mentions, steps_on_words
from core.text.plurals import counted
from core.vocabulary.concepts import entity_type, same_type, serves
from core.vocabulary.identifiers import Link, canonical_id, distinct, means_no_concept, split_ids
from db.corpora import documents, mentions
from db.corpora.corpora import Corpus
from db.corpora.mention_rows import Trails
from db.curation import assignments, type_names
from db.database import Connection
from db.rows import chunked
from workflows.corpora.corpora import corpus_types, corpus_vocabularies
from workflows.corpora.corpus_ids import corpus_ids
from workflows.models.nesting import is_nested
from workflows.project.schema import corpus_schema
from workflows.search.concepts import ids_of
from workflows.vocabularies.concepts import describe_concepts
from workflows.workspace.workspace import Workspace, checked_name

MOST_CHANGED = 50_000
"""Others' saves wait while an action is stored. This many keep that far below their timeout."""
_DOCUMENTS_AT_ONCE = 500
_LONGEST_ID = 300


@dataclass(frozen=True, slots=True)
class Targets:
    """What a change is to act on, by document."""

    mentions: Mapping[int, Collection[int]]
    places: Mapping[int, Collection[Span]]

    @property
    def documents(self) -> set[int]:
        return {*self.mentions, *self.places}


@dataclass(frozen=True, slots=True)
class PlannedDocument:
    id: int
    mentions: list[StoredMention]
    trails: Trails
    steps: list[Step]


def check_size(count: int) -> None:
    if count > MOST_CHANGED:
        raise CuralinkError(
            f"One action changes {counted(MOST_CHANGED, 'hit')} at most, and these are {count:,}; "
            "narrow the search, and change them in parts."
        )


def checked_change(workspace: Workspace, corpus: Corpus, change: Change) -> Change:
    """Tidy a change as it was typed, or refuse one that can't be made to any mention."""
    match change:
        case Mark(type=name, link=link):
            link = None if link is None else _checked_link(link)
            marking = Mark(_current_type(workspace, corpus, name), link)
            if link and not rules_for(workspace, corpus, marking).suits(marking.type, link):
                raise CuralinkError(f"The vocabularies for {marking.type} lack that concept.")
            return marking
        case Retype(type=name):
            return Retype(_current_type(workspace, corpus, name))
        case Relink(link=link, replacing=replacing):
            return Relink(_checked_link(link), _checked_link(replacing))
        case SetValues(values=values):
            schema = corpus_schema(workspace, corpus.id)
            if not values:
                raise CuralinkError("Name an attribute to set.")
            for name, value in values.items():
                known = schema.attributes.get(checked_name(name, "attribute"))
                schema.check_attribute(name, value, next(iter(known.types if known else ()), ""))
        case RenameType(old=old, new=new):
            return replace(change, old=checked_name(old, "type"), new=_checked_type(new))
        case MergeConcepts(old=old, new=new):
            ids = [canonical_id(_checked_id(written)) for written in (old, new)]
            known_ids = describe_concepts(workspace, corpus_vocabularies(workspace, corpus), ids)
            old, new = (known_ids[key].id if key in known_ids else key for key in ids)
            if old == new:
                raise CuralinkError("Those are one concept already; choose two.")
            return MergeConcepts(old, new)
    return change


def rules_for(workspace: Workspace, corpus: Corpus, change: Change) -> Rules:
    types = corpus_types(workspace, corpus, all_blind=True)
    types += [change.type] if isinstance(change, Mark | Retype) else []
    vocabularies = corpus_vocabularies(workspace, corpus, types)

    @cache
    def suits(name: str, link: Link) -> bool:
        """Refuse only what is known to be of another type: any id may be a link."""
        serving = [vocabulary for vocabulary in vocabularies if serves(vocabulary.types, name)]
        lacking = set(link) - describe_concepts(workspace, serving, link, briefly=True).keys()
        return not (serving and describe_concepts(workspace, vocabularies, lacking, briefly=True))

    return Rules(
        corpus_schema(workspace, corpus.id),
        corpus_ids(workspace, corpus),
        isinstance(change, Mark) and is_nested(workspace, corpus),
        suits,
        ids_of(workspace, corpus, change.old) if isinstance(change, MergeConcepts) else frozenset(),
    )


def plan(
    connection: Connection,
    corpus: int,
    change: Change,
    rules: Rules,
    targets: Targets,
    among: Iterable[int],
) -> Iterator[list[PlannedDocument]]:
    """Plan the steps in the documents `among`, a batch at a time. Blind ones have none."""
    blind = assignments.blind_documents(connection, corpus)
    for ids in chunked(sorted(among), _DOCUMENTS_AT_ONCE):
        stored, trails = mentions.with_trails(connection, ids)
        by_document = defaultdict(list)
        for mention in stored:
            by_document[mention.document].append(mention)
        texts = dict(documents.texts(connection, targets.places.keys() & ids))
        batch = []
        for document in ids:
            own = by_document[document]
            steps = _steps(change, rules, targets, document, own, texts.get(document))
            steps = [step.skipped(Skip.BLIND) for step in steps] if document in blind else steps
            batch.append(PlannedDocument(document, own, trails, steps))
        yield batch


def _steps(
    change: Change,
    rules: Rules,
    targets: Targets,
    document: int,
    stored: Sequence[StoredMention],
    text: DocumentText | None,
) -> list[Step]:
    wanted = targets.mentions.get(document, ())
    steps = list(steps_on_mentions(change, (m for m in stored if m.id in wanted), stored, rules))
    if text and isinstance(change, Mark):
        steps += steps_on_words(change, document, text, targets.places[document], stored, rules)
    return steps


def _checked_type(name: str) -> str:
    return entity_type(checked_name(name, "type"))


def _current_type(workspace: Workspace, corpus: Corpus, name: str) -> str:
    """Spell a type as the corpus does, so that another case doesn't make a second one."""
    names = workspace.database.query(type_names.of_corpus, corpus.id)
    name, known = _checked_type(name), [*corpus_types(workspace, corpus), *names.former]
    alike = (other for other in known if same_type(other, name))
    return names.current(name if name in known else next(alike, name))


def _checked_link(ids: Iterable[str]) -> Link:
    return distinct(canonical_id(_checked_id(written)) for written in ids)


def _checked_id(written: str) -> str:
    is_one = written.isprintable() and split_ids(written) == [written.strip()]
    if not is_one or len(written) > _LONGEST_ID or means_no_concept(written.strip()):
        raise CuralinkError(f"{written[:80]!r} isn't one concept's id.")
    return written
