"""A corpus's links as the rows of a flat table, each with its provenance."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from core.corpus.attributes import as_words
from core.corpus.documents import infon_text
from core.corpus.mentions import Mention, Part, Role
from core.corpus.provenance import UNSURE_INFON
from core.curation.stored_mention import StoredDecision, StoredMention
from core.formats.tables.spreadsheets import Cell
from core.vocabulary.concepts import Concept, serves
from core.vocabulary.identifiers import Link
from db.corpora.corpora import Corpus
from db.curation import decision_origins
from db.curation.decision_origins import DecisionOrigin
from db.database import Connection
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import corpus_vocabularies
from workflows.corpora.exported_state import ExportedBatch, Predicted, decided_status
from workflows.models.models import model_name
from workflows.vocabularies.concepts import describe_concepts
from workflows.vocabularies.vocabularies import fingerprints
from workflows.workspace.workspace import Workspace

COLUMNS = (
    "document", "split", "mention", "part", "start", "end", "fragments", "text", "type", "role",
    "link", "concept_ids", "concept_names", "unknown_ids", "imported_ids",
    "status", "curator", "time_utc", "unsure", "model", "confidence", "vocabulary_release",
    "attributes", "comments",
)  # fmt: skip

_Cells = dict[str, Cell]


def link_rows(
    workspace: Workspace, connection: Connection, corpus: Corpus, batches: Iterable[ExportedBatch]
) -> Iterator[list[Cell]]:
    """Yield a row for each mention, and under a composite one for each of its parts."""
    in_use = corpus_vocabularies(workspace, corpus)
    for batch in batches:
        listed = [
            (document.entry, stored, batch.predicted.get(stored.id))
            for document in batch.documents
            for stored in document.mentions
            if stored.is_entity and not batch.leaves_out(stored)
        ]
        mentions = [new.mention if new else stored.curated for _, stored, new in listed]
        concepts = describe_concepts(workspace, in_use, _linked_ids(mentions))
        unsure_notes = _imported_unsure_notes(batch)
        decisions = (last.id for _, stored, _ in listed if (last := _latest_decision(stored)))
        origins = decision_origins.of_decisions(connection, decisions)
        for (entry, stored, predicted), mention in zip(listed, mentions, strict=True):
            shared: _Cells = {
                "document": entry.name,
                "split": entry.split.value,
                "mention": stored.id,
                "type": mention.written_type,
                "attributes": "|".join(as_words(stored.attributes)),
            }
            if thread := batch.threads.get(stored.id):
                shared["comments"] = "\n".join(thread.lines)
            shared |= _provenance_cells(corpus, in_use, stored, predicted, origins)
            if not (stored.unsure or stored.is_decided):
                shared["unsure"] = unsure_notes.get((entry.id, stored.imported.annotation))
            for cells in _mention_rows(stored, mention, concepts):
                yield list(map((shared | cells).get, COLUMNS))


def _imported_unsure_notes(batch: ExportedBatch) -> dict[tuple[int, int | None], str]:
    """Return the `unsure` infons that an earlier export wrote, by document and annotation."""
    return {
        (document.entry.id, position): infon_text(annotation.infons, UNSURE_INFON) or "yes"
        for document in batch.documents
        for position, (_, annotation) in enumerate(document.stored.content.all_annotations())
        if UNSURE_INFON in annotation.infons
    }


def _linked_ids(mentions: Iterable[Mention]) -> Iterator[str]:
    for mention in mentions:
        for link in (mention.label.link, *(part.link for part in mention.label.parts)):
            yield from link or ()


def _latest_decision(mention: StoredMention) -> StoredDecision | None:
    return mention.decided or mention.edited or mention.unsure


def _mention_rows(
    stored: StoredMention, mention: Mention, concepts: Mapping[str, Concept]
) -> Iterator[_Cells]:
    role = mention.label.role
    yield {
        "role": role and role.name.lower(),
        "imported_ids": "|".join(stored.imported.label.link or ()),
        **_span_cells(mention),
        **_link_cells(mention.label.link, concepts),
    }
    imported = {part.fragments: part.link for part in stored.imported.label.parts}
    for number, part in enumerate(mention.label.parts, 1):
        yield {
            "part": number,
            "role": Role.INDIVIDUAL.name.lower(),
            "imported_ids": "|".join(imported.get(part.fragments) or ()),
            **_span_cells(part),
            **_link_cells(part.link, concepts),
        }


def _span_cells(mention: Mention | Part) -> _Cells:
    spans = mention.fragments
    return {
        "start": min((start for start, _ in spans), default=None),
        "end": max((end for _, end in spans), default=None),
        # A spreadsheet would take a single "3-12" for a date.
        "fragments": "|".join(f"{start}-{end}" for start, end in spans) if len(spans) > 1 else None,
        "text": mention.text,
    }


def _link_cells(link: Link | None, concepts: Mapping[str, Concept]) -> _Cells:
    if not link:
        return {"link": "not linked" if link is None else "no concept"}
    names = [concepts[concept].name if concept in concepts else "" for concept in link]
    return {
        "link": "linked",
        "concept_ids": "|".join(link),
        "concept_names": "|".join(names) if any(names) else None,
        "unknown_ids": "|".join(concept for concept in link if concept not in concepts),
    }


def _provenance_cells(
    corpus: Corpus,
    in_use: Sequence[Vocabulary],
    stored: StoredMention,
    predicted: Predicted | None,
    origins: Mapping[int, DecisionOrigin],
) -> _Cells:
    undecided = None if stored.label.link is None else "imported"
    cells: _Cells = {"status": decided_status(stored) or undecided}
    releases = fingerprints(in_use)
    if last := _latest_decision(stored):
        origin = origins[last.id]
        cells |= {"curator": last.curator, "time_utc": origin.made_at.isoformat(timespec="seconds")}
        if stored.decided and not predicted:
            shown = origin.shown_model
            cells["model"] = shown and model_name(shown)
            releases = origin.shown_vocabularies or releases
    if stored.unsure:
        cells["unsure"] = stored.unsure.decision.note or "yes"
    if predicted:
        cells |= {
            "status": "predicted",
            "model": model_name(corpus.active_model),
            "confidence": round(predicted.confidence, 4),
        }
    for_other_types = {v.name for v in in_use if not serves(v.types, stored.curated.type)}
    cells["vocabulary_release"] = "|".join(
        f"{name} {release}" for name, release in releases.items() if name not in for_other_types
    )
    return cells
