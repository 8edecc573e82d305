"""Keeps an action from leaving two mentions with the same words and type."""

from collections import Counter
from collections.abc import Sequence

from core.curation.stored_mention import StoredMention
from core.curation.viewer import Viewer
from core.errors import CuralinkError
from db.corpora import mentions
from db.database import Connection


def check_no_duplicates(
    connection: Connection, before: Sequence[StoredMention], viewer: Viewer
) -> None:
    """Refuse if one of these mentions has since come back, or moved, to where another is.

    Call it after writing, in a transaction or savepoint that the refusal rolls back.
    """
    if not before:
        return
    was_at = {mention.id: mention.is_entity and place_of(mention) for mention in before}
    entities = mentions.of_documents(connection, list({m.document for m in before}), viewer)
    counts = Counter(map(place_of, entities))
    for mention in entities:
        place = place_of(mention)
        if counts[place] > 1 and was_at.get(mention.id, place) != place:
            raise CuralinkError(
                f"“{mention.curated.text}” would be a {mention.curated.type} mention twice; "
                "remove or move the other one first."
            )


def place_of(mention: StoredMention) -> tuple[object, ...]:
    return mention.document, mention.curated.type, mention.curated.fragments
