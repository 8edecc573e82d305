"""Writes the decisions of an action, and reads one from its row."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple
from typing import Any

from sqlalchemy import Connection

from core.curation.decisions import Decision, Effect, Shape, Verdict, Words
from core.vocabulary.semantic_types import split_type
from db.rows import insert_many, label_columns, read_fragments, read_label
from db.schema import decisions


def add_decisions(
    connection: Connection,
    action: int,
    new: Iterable[tuple[int, Decision, int | None]],
    shown_model: int | None = None,
    shown_vocabularies: Mapping[str, str] | None = None,
) -> None:
    """Store decisions, each given as (mention, decision, id of the decision that it replaces)."""
    rows = [
        {
            "action_id": action,
            "mention_id": mention,
            "verdict": decision.verdict,
            "settled": decision.settled,
            "bulk": decision.bulk,
            "effect": decision.effect,
            "new_type": decision.new_type,
            "new_ids": decision.new_ids,
            "new_attributes": decision.new_attributes,
            "shown_shape": decision.shown and astuple(decision.shown),
            "note": decision.note,
            "replaces_id": replaces,
            "shown_model_id": shown_model,
            "shown_vocabularies": dict(shown_vocabularies or {}),
            **label_columns(decision.label),
            **{
                f"new_{field}": getattr(decision.new_words, field, None)
                for field in ("fragments", "text", "key")
            },
        }
        for mention, decision, replaces in new
    ]
    insert_many(connection, decisions, rows)


def read_decision(row: Any) -> Decision:
    words = shown = None
    if row.new_key is not None:
        words = Words(read_fragments(row.new_fragments), row.new_text, row.new_key)
    if row.shown_shape is not None:
        written_type, fragments, text = row.shown_shape
        shown = Shape(split_type(written_type)[0], read_fragments(fragments), text)
    return Decision(
        Verdict(row.verdict),
        read_label(row.link, row.role, row.parts),
        row.settled,
        row.bulk,
        Effect(row.effect),
        row.new_type,
        words,
        row.new_ids,
        row.note,
        shown,
        row.new_attributes,
    )
