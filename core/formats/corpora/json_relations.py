"""Relations as JSON Lines has them: between two concepts, or between spans by their position."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from core.corpus.attributes import as_words, from_words
from core.corpus.documents import Document, Node, Relation, infon_text
from core.corpus.mentions import read_mentions
from core.corpus.provenance import STATUS_INFON
from core.formats.corpora.flat_text import FlatSpan
from core.formats.corpora.losses import Losses
from core.formats.source import Source
from core.relations.statements import BOOKKEEPING, read_statements

KEY = "relations"
_IMPORTED = "imported"


class _Relation(BaseModel):
    type: str
    ids: list[str] = []
    spans: list[int] = []
    values: list[str] = []
    status: str = _IMPORTED


_RELATIONS = TypeAdapter(list[_Relation])


def are_relations(value: object) -> bool:
    """Tell them from another tool's under the same key, such as Prodigy's."""
    return isinstance(value, list) and all(
        isinstance(item, dict) and not item.keys().isdisjoint(("ids", "spans")) for item in value
    )


def read(source: Source, line: int, listed: object, document: Document) -> tuple[Relation, ...]:
    """Read the relations of a document whose annotations have their positions as ids."""
    try:
        relations = _RELATIONS.validate_python(listed)
    except ValidationError as problem:
        error = problem.errors()[0]
        number = int(error["loc"][0]) + 1
        raise source.error(line, f"relation {number} can't be read ({error['msg']}).") from None
    spans = {annotation.id for _, annotation in document.all_annotations()}
    for number, relation in enumerate(relations, 1):
        has_spans = len(relation.spans) > 1 and spans.issuperset(map(str, relation.spans))
        if not (has_spans or (len(relation.ids) == 2 and not relation.spans)):
            raise source.error(
                line, f"relation {number} needs two `ids`, or the positions of its `spans`."
            )
    return tuple(_relation(f"R{number}", relation) for number, relation in enumerate(relations))


def _relation(id: str, relation: _Relation) -> Relation:
    ends = {f"entity{n}": concept for n, concept in enumerate(relation.ids, 1)}
    values = {k: v for k, v in from_words(relation.values).items() if k not in BOOKKEEPING}
    status = {} if relation.status == _IMPORTED else {STATUS_INFON: relation.status}
    nodes = tuple(Node(str(span), f"Arg{n}") for n, span in enumerate(relation.spans, 1))
    own = {"type": relation.type} | ({} if nodes else ends)
    return Relation(id, own | values | own | status, nodes)


def written(document: Document, spans: Sequence[FlatSpan], losses: Losses) -> list[dict[str, Any]]:
    if not (relations := list(document.all_relations())):
        return []
    positions = {span.annotation.id: position for position, span in enumerate(spans)}
    records = []
    for read_one in read_statements(document, read_mentions(document).mentions):
        statement, relation = read_one.statement, relations[read_one.position]
        ids = [end.concept for end in statement.ends if end.concept]
        places = [] if ids else [positions.get(node.refid) for node in relation.nodes]
        if None not in places:
            records.append(
                {
                    "type": statement.type,
                    "ids": ids,
                    "spans": places,
                    "values": as_words(statement.values),
                    "status": infon_text(relation.infons, STATUS_INFON) or _IMPORTED,
                }
            )
    left_out = "events, and relations whose ends aren't written, were left out"
    losses.add(left_out, len(relations) - len(records))
    return records
