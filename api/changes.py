"""How the changes of many mentions are written in requests and answers."""

from dataclasses import asdict
from typing import Annotated, Literal, assert_never

from pydantic import Field, StringConstraints, TypeAdapter

from api.parameters import Body, Flag, Name
from core.search import changes
from workflows.search.planning import MOST_CHANGED

_Id = Annotated[str, StringConstraints(min_length=1, max_length=300)]
_Ids = Annotated[list[_Id], Field(max_length=50, description="Empty for “no concept”.")]


class Mark(Body):
    do: Literal["mark"]
    type: Name
    ids: _Ids | None = None


class Relink(Body):
    do: Literal["relink"]
    ids: _Ids
    replacing: list[_Id] = Field([], max_length=MOST_CHANGED, description="A preview sets it.")


class Retype(Body):
    do: Literal["retype"]
    type: Name


class SetValues(Body):
    do: Literal["attribute"]
    values: dict[Name, Name | None] = Field(description="Null takes a value away.", max_length=50)


class Remove(Body):
    do: Literal["remove"]


class RenameType(Body):
    do: Literal["rename_type"]
    old: Name
    new: Name
    merges: Flag = Field(False, description="A preview sets it.")


class MergeConcepts(Body):
    do: Literal["merge_concepts"]
    old: _Id
    new: _Id


AnyChange = Annotated[
    Mark | Relink | Retype | SetValues | Remove | RenameType | MergeConcepts,
    Field(discriminator="do"),
]
_ANY_CHANGE: TypeAdapter[AnyChange] = TypeAdapter(AnyChange)


def as_change(sent: AnyChange) -> changes.Change:
    match sent:
        case Mark(ids=ids):
            return changes.Mark(sent.type, None if ids is None else tuple(ids))
        case Relink():
            return changes.Relink(tuple(sent.ids), tuple(sent.replacing))
        case Retype():
            return changes.Retype(sent.type)
        case SetValues():
            return changes.SetValues(sent.values)
        case Remove():
            return changes.Remove()
        case RenameType():
            return changes.RenameType(sent.old, sent.new, sent.merges)
        case MergeConcepts():
            return changes.MergeConcepts(sent.old, sent.new)
        case _:
            assert_never(sent)


def as_json(change: changes.Change) -> AnyChange:
    fields = {"ids" if name == "link" else name: value for name, value in asdict(change).items()}
    return _ANY_CHANGE.validate_python(fields)
