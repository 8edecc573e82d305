"""A corpus's guidelines, and the notes on concepts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from core.curation.teams import Person
from core.errors import CuralinkError
from core.formats.corpora.plain_text import whole_text
from core.formats.source import Source
from core.vocabulary.concepts import Concept
from core.vocabulary.identifiers import canonical_id
from db.corpora.corpora import Corpus
from db.curation import conventions
from db.curation.actions import Actor
from db.curation.conventions import Convention, ConventionKind
from db.database import Connection
from db.vocabularies.vocabularies import Vocabulary
from workflows.curation.conflicts import SeenVersion
from workflows.project.conventions import conventions_stamp, save_convention
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.concepts import describe_concepts
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace

LONGEST_GUIDELINES = 200_000
LONGEST_CONCEPT_NOTE = 1000


@dataclass(frozen=True, slots=True)
class Written:
    """A text, with the action that gave it."""

    text: str
    action: int
    curator: str
    created_at: datetime

    @classmethod
    def of(cls, convention: Convention) -> "Written":
        return cls(convention.content, convention.action, convention.curator, convention.created_at)


@cached(size=32, stamp=conventions_stamp)
def corpus_guidelines(workspace: Workspace, corpus: int) -> Written | None:
    return workspace.database.query(read_guidelines, corpus)


def read_guidelines(connection: Connection, corpus: int) -> Written | None:
    newest = conventions.newest(connection, corpus, ConventionKind.GUIDELINES)
    return Written.of(newest) if newest and newest.content else None


@cached(size=1, stamp=conventions_stamp)
def concept_notes(workspace: Workspace) -> Mapping[str, Written]:
    """Return the notes by their concept's id."""
    entries = workspace.database.query(conventions.standing, None, ConventionKind.CONCEPT_NOTE)
    newest = {entry.subject: entry for entry in entries}
    return {concept: Written.of(entry) for concept, entry in newest.items() if entry.content}


def note_on(notes: Mapping[str, Written], concept_id: str, concept: Concept | None) -> str:
    """Find a concept's note, also if it was written under another of its ids."""
    if not notes:
        return ""
    ids = (concept.id, concept_id, *concept.alt_ids) if concept else (concept_id,)
    return next((notes[key].text for key in ids if key in notes), "")


def notes_on(
    workspace: Workspace, vocabularies: Sequence[Vocabulary], ids: Collection[str]
) -> dict[str, str]:
    """Give the notes of those concepts that have one, even if the vocabularies lack them."""
    if not (notes := concept_notes(workspace)):
        return {}
    concepts = describe_concepts(workspace, vocabularies, ids)
    return {key: note for key in ids if (note := note_on(notes, key, concepts.get(key)))}


def write_guidelines(
    connection: Connection, actor: Actor, corpus: int, text: str, version: SeenVersion | None
) -> int:
    policy.require(actor.person, Permission.SET_GUIDELINES)
    text = checked_text(text, LONGEST_GUIDELINES, "Guidelines have")
    if not text and not read_guidelines(connection, corpus):
        raise CuralinkError("There are no guidelines to delete.")
    summary = "Changed the guidelines" if text else "Deleted the guidelines"
    entry = ConventionKind.GUIDELINES, ""
    return save_convention(connection, actor, corpus, entry, text or None, summary, version)


def load_guidelines(workspace: Workspace, person: Person, corpus: Corpus, path: Path) -> None:
    """Take a text file as the guidelines."""
    policy.require(person, Permission.SET_GUIDELINES)
    text = whole_text(Source(path))
    workspace.database.apply(write_guidelines, Actor(person), corpus.id, text, None)


def write_concept_note(
    connection: Connection, actor: Actor, concept: str, text: str, version: SeenVersion | None
) -> int:
    """Give a concept its note. An empty one deletes it."""
    policy.require(actor.person, Permission.CURATE)
    concept, text = canonical_id(concept), checked_text(text, LONGEST_CONCEPT_NOTE, "A note has")
    if not concept or not concept.isprintable():
        raise CuralinkError("A note needs its concept's id.")
    entry = ConventionKind.CONCEPT_NOTE, concept
    if not text and not conventions.newest(connection, None, *entry):
        raise CuralinkError(f"{concept} has no note to delete.")
    summary = f"Noted on {concept}: {shortened(text)}" if text else f"Deleted the note on {concept}"
    return save_convention(connection, actor, None, entry, text or None, summary, version)


def checked_text(text: str, longest: int, subject: str) -> str:
    """Drop the characters that XML and databases refuse, and refuse a text that is too long."""
    if len(text) > longest:
        raise CuralinkError(f"{subject} {longest:,} characters at most.")
    lines = ("".join(c for c in line if _is_storable(c)).rstrip() for line in text.splitlines())
    return "\n".join(lines).strip()


def shortened(text: str, longest: int = 160) -> str:
    line = " ".join(text.split())
    return line if len(line) <= longest else line[: longest - 1] + "…"


def _is_storable(character: str) -> bool:
    is_surrogate = "\ud800" <= character <= "\udfff"
    return (
        (character >= " " or character == "\t")
        and not is_surrogate
        and character not in "\ufffe\uffff"
    )
