"""The operations that a browser sends."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter
from pydantic.alias_generators import to_camel

from core.curation.decisions import Verdict
from core.relations.statements import Level
from core.search.changes import Change
from core.synonymy.additions import TermRelation
from core.vocabulary.identifiers import parse_link
from workflows.curation.conflicts import SeenVersion

ColumnInt = Annotated[int, Field(ge=0, lt=2**31)]
"""An id or an offset that fits a database column."""
Fragments = tuple[tuple[ColumnInt, ColumnInt], ...]
_Id = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
WrittenLink = Annotated[tuple[_Id, ...], AfterValidator(lambda ids: parse_link(ids) or ())]
RelationEnds = tuple[_Id, _Id] | tuple[ColumnInt, ColumnInt]
"""The ids of two concepts, or of two mentions."""


class WireMessage(BaseModel):
    """A model that travels between browser and server, with its field names in camelCase."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, frozen=True
    )


class Numbered(WireMessage):
    """A page load's id and a number that it counts up. The server knows a repeat by them."""

    client: str
    seq: ColumnInt


class _Operation(Numbered):
    workspace: str
    """The id of the workspace whose data was on the screen."""
    seen: ColumnInt | None = None
    """The id of the newest action that the screen reflected."""
    knows: tuple[str, ...] = ()
    """Earlier page loads of this tab, whose operations were on the screen too."""

    @property
    def version(self) -> SeenVersion | None:
        if self.seen is None:
            return None
        return SeenVersion(self.seen, frozenset((self.client, *self.knows)))


class LinkedPart(WireMessage):
    fragments: Fragments
    link: WrittenLink


class ShownMention(WireMessage):
    type: str
    text: str


class Decide(_Operation):
    kind: Literal["decide"]
    corpus: ColumnInt
    item: ColumnInt
    verdict: Literal[
        Verdict.ACCEPT,
        Verdict.KEEP,
        Verdict.CHOOSE,
        Verdict.NO_CONCEPT,
        Verdict.SPLIT,
        Verdict.ONE_ENTITY,
        Verdict.NOT_COMPOSITE,
        Verdict.NOT_ENTITY,
        Verdict.UNSURE,
    ]
    shown: ShownMention | None = None
    link: WrittenLink = ()
    parts: tuple[LinkedPart, ...] = ()
    note: str = ""
    also: tuple[ColumnInt, ...] = ()
    left_out: tuple[ColumnInt, ...] = ()
    everywhere: bool = False
    model: ColumnInt | None = None
    vocabularies: dict[str, str] = {}


class AddMention(_Operation):
    kind: Literal["add"]
    corpus: ColumnInt
    item: str
    type: str
    fragments: Fragments


class Reshape(_Operation):
    kind: Literal["reshape"]
    corpus: ColumnInt
    item: ColumnInt
    type: str | None = None
    fragments: Fragments | None = None


class MarkDocument(_Operation):
    kind: Literal["done", "reopen"]
    corpus: ColumnInt
    item: str


class StoredAction(WireMessage):
    action: ColumnInt


class Undo(_Operation):
    kind: Literal["undo"]
    item: StoredAction | Numbered


class KeepToOnePlace(_Operation):
    kind: Literal["limit"]
    corpus: ColumnInt
    item: StoredAction | Numbered


class JudgeTerm(_Operation):
    kind: Literal["judge"]
    vocabulary: str
    term: str
    verdict: TermRelation
    concept: str | None = None
    term_concept: str | None = None
    is_pair: bool = False
    """Whether `term_concept` is a concept of the same vocabulary, and perhaps a duplicate."""
    model: ColumnInt | None = None
    release: str = ""
    seen_verdicts: tuple[ColumnInt, ...] = ()


class CodeString(_Operation):
    """Its `seen` is the action of the decision that the string was shown with, if any."""

    kind: Literal["code"]
    text: str
    type: str
    link: WrittenLink
    model: ColumnInt | None = None
    vocabularies: dict[str, str]


class SetAttributes(_Operation):
    kind: Literal["attribute"]
    corpus: ColumnInt
    item: ColumnInt
    values: dict[str, str | None]
    shown: ShownMention | None = None


class StateRelation(_Operation):
    """Adds a relation to the document that is its item, or turns a suggested one down."""

    kind: Literal["relate", "turn_down"]
    corpus: ColumnInt
    item: str
    type: str
    ends: RelationEnds
    values: dict[str, str | None] = {}
    model: ColumnInt | None = None


class ChangeRelation(_Operation):
    kind: Literal["change_relation"]
    corpus: ColumnInt
    item: ColumnInt
    type: str | None = None
    ends: RelationEnds | None = None
    values: dict[str, str | None] = {}


class RemoveRelation(_Operation):
    kind: Literal["remove_relation"]
    corpus: ColumnInt
    item: ColumnInt


class AddComment(_Operation):
    kind: Literal["comment"]
    corpus: ColumnInt
    item: ColumnInt
    text: str = ""
    resolves: bool = False


class WriteGuidelines(_Operation):
    kind: Literal["guidelines"]
    corpus: ColumnInt
    text: str


class WriteConceptNote(_Operation):
    kind: Literal["concept_note"]
    item: str
    text: str


class DefineAttribute(_Operation):
    kind: Literal["define_attribute"]
    corpus: ColumnInt
    name: str
    values: tuple[str, ...] = ()
    types: tuple[str, ...] = ()


class DefineRelation(_Operation):
    kind: Literal["define_relation"]
    corpus: ColumnInt
    name: str
    pairs: tuple[tuple[str, str], ...]
    level: Level = Level.CONCEPTS
    directed: bool = True
    values: dict[str, tuple[str, ...]] = {}


class DropFromSchema(_Operation):
    kind: Literal["drop_attribute", "drop_relation"]
    corpus: ColumnInt
    name: str


class ChangeMany(_Operation):
    """A change to what its preview listed."""

    kind: Literal["change"]
    corpus: ColumnInt
    change: Annotated[Change, Field(discriminator="do")]
    mentions: tuple[ColumnInt, ...] = ()
    places: tuple[tuple[ColumnInt, ColumnInt, ColumnInt], ...] = ()
    """The words to mark, each as a document's id, a start and an end."""


ProjectOperation = (
    SetAttributes
    | StateRelation
    | ChangeRelation
    | RemoveRelation
    | AddComment
    | WriteGuidelines
    | DefineAttribute
    | DefineRelation
    | DropFromSchema
)
Operation = (
    Decide
    | AddMention
    | Reshape
    | MarkDocument
    | Undo
    | KeepToOnePlace
    | JudgeTerm
    | CodeString
    | WriteConceptNote
    | ChangeMany
    | ProjectOperation
)
OPERATION: TypeAdapter[Operation] = TypeAdapter(Annotated[Operation, Field(discriminator="kind")])
