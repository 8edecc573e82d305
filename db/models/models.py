"""The list of model versions. Each one's files are in a folder of its own."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from core.model_folders.model_cards import ModelCard
from db.corpora.corpora import Corpus
from db.rows import insert_one
from db.schema import Visibility, active_synonymy_models, models, now


@dataclass(frozen=True, slots=True)
class ModelVersion:
    id: int
    folder: str
    card: ModelCard
    last_action: int
    """The newest curator's action that existed when its training data was read."""
    created_at: datetime

    def was_trained_on(self, corpus: Corpus) -> bool:
        """Say whether it trained on this corpus, and not on a deleted one of the same name."""
        return corpus.name in self.card.corpora and self.created_at >= corpus.created_at

    def training_corpora(self, shown: Iterable[Corpus]) -> str:
        """List its corpora and its pack. Tell a deleted namesake from those that are shown."""
        namesakes = {corpus.name for corpus in shown if not self.was_trained_on(corpus)}
        names = [name + " (deleted)" * (name in namesakes) for name in self.card.corpora]
        return ", ".join(names + [f"the pack {self.card.pack}"] * bool(self.card.pack))


def listed(connection: Connection) -> list[ModelVersion]:
    """List the published versions, newest first."""
    ready = select(models).where(models.c.visibility == Visibility.READY)
    return [_version(row) for row in connection.execute(ready.order_by(models.c.id.desc()))]


def by_id(connection: Connection, model: int) -> ModelVersion | None:
    ready = select(models).where(models.c.visibility == Visibility.READY, models.c.id == model)
    row = connection.execute(ready).first()
    return _version(row) if row else None


def active_for_vocabulary(connection: Connection, vocabulary: str) -> ModelVersion | None:
    active = active_synonymy_models.c
    model = connection.scalar(select(active.model_id).where(active.vocabulary == vocabulary))
    return None if model is None else by_id(connection, model)


def activate_for_vocabulary(connection: Connection, vocabulary: str, model: int) -> None:
    table = active_synonymy_models
    connection.execute(delete(table).where(table.c.vocabulary == vocabulary))
    connection.execute(insert(table).values(vocabulary=vocabulary, model_id=model))


def begin(
    connection: Connection,
    folder: str,
    card: ModelCard,
    last_action: int,
    number: int | None = None,
) -> ModelVersion:
    """Add a hidden version. Only a pack's own workspace chooses its `number`."""
    created_at = now()
    identity = insert_one(
        connection,
        models,
        kind=card.kind,
        visibility=Visibility.PENDING,
        folder=folder,
        card=card.model_dump(),
        last_action_id=last_action,
        created_at=created_at,
        **({"id": number} if number else {}),
    )
    return ModelVersion(identity, folder, card, last_action, created_at)


def publish(connection: Connection, model: int) -> None:
    version = update(models).where(models.c.id == model)
    connection.execute(version.values(visibility=Visibility.READY))


def purge(connection: Connection) -> None:
    """Remove the versions that a killed run left. Call it only while no training runs."""
    connection.execute(delete(models).where(models.c.visibility != Visibility.READY))


def _version(row: Any) -> ModelVersion:
    card = ModelCard.model_validate(row.card)
    return ModelVersion(row.id, row.folder, card, row.last_action_id, row.created_at)
