"""A corpus's schema: the attributes that its mentions carry, and which types relate how."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from core.corpus.attributes import (
    LONGEST_VALUE,
    READY_MADE,
    TRUE,
    AttributeChanges,
    attribute_name,
    is_reserved,
    read_attributes,
)
from core.errors import CuralinkError
from core.relations.statements import BOOKKEEPING, NOVEL, NOVELTY, Level, Statement, Style

ANY_TYPE = "*"
MOST_VALUES = 20
"""An infon with more values than this is taken for free text, and not for an attribute."""
# BioRED defines its relations so, and PubTator3 uses them.
_WITHOUT_DIRECTION = frozenset(
    ("Association", "Positive_Correlation", "Negative_Correlation", "Bind", "Cotreatment",
     "Comparison", "Drug_Interaction", "Conversion")
)  # fmt: skip
_NO_VALUE_NAME = re.compile(r"type|relation|(entity|role|arg)_?[12]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class AttributeType:
    name: str
    values: tuple[str, ...] = (TRUE,)
    types: tuple[str, ...] = ()
    """The entity types that may carry it. With none, all may."""

    def suits(self, entity_type: str) -> bool:
        return not self.types or entity_type in self.types


@dataclass(frozen=True, slots=True)
class RelationType:
    name: str
    pairs: tuple[tuple[str, str], ...]
    """The entity types that it may relate, each from the first to the second."""
    level: Level = Level.CONCEPTS
    directed: bool = True
    values: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The choices for each value, by its name."""

    def allows(self, first: str, second: str) -> bool:
        orders = [(first, second)] if self.directed else [(first, second), (second, first)]
        return any(
            all(wanted in (given, ANY_TYPE) for wanted, given in zip(pair, order, strict=True))
            for pair in self.pairs
            for order in orders
        )


@dataclass(frozen=True, slots=True)
class Schema:
    attributes: Mapping[str, AttributeType] = field(default_factory=dict)
    relations: Mapping[str, RelationType] = field(default_factory=dict)
    spellings: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """By attribute, the infon that the corpus's files have it under, and their word for true."""
    styles: Mapping[tuple[str, Level], Style] = field(default_factory=dict)
    """How the corpus's files write each type of relation."""

    def key(self, statement: Statement) -> Hashable:
        """Return what two statements of one relation share."""
        known = self.relations.get(statement.type)
        return statement.key(directed=not known or known.directed)

    def has_flag(self, name: str, entity_type: str) -> bool:
        attribute = self.attributes.get(name)
        return bool(attribute and attribute.suits(entity_type) and TRUE in attribute.values)

    def check_attribute(self, name: str, value: str | None, entity_type: str) -> None:
        """Refuse a value that the schema lacks. Any may be taken away."""
        if value is None:
            return
        if (attribute := self.attributes.get(name)) is None:
            raise CuralinkError(_lacks("attribute", name, self.attributes))
        if not attribute.suits(entity_type):
            raise CuralinkError(f"The schema has {name} only for {', '.join(attribute.types)}.")
        if value not in attribute.values:
            raise CuralinkError(f"{name} is one of {', '.join(attribute.values)}, not {value!r}.")

    def relation_type(self, name: str) -> RelationType:
        if name not in self.relations:
            raise CuralinkError(_lacks("type of relation", name, self.relations))
        return self.relations[name]

    def misfit(self, statement: Statement) -> str | None:
        """Say why the schema doesn't allow a relation's type and ends, if it doesn't."""
        if (known := self.relations.get(statement.type)) is None:
            return _lacks("type of relation", statement.type, self.relations)
        types = [end.type for end in statement.ends]
        if len(types) > 2 or not all(types) or known.allows(*types):
            return None
        pairs = " or ".join(f"{first} to {second}" for first, second in known.pairs)
        return (
            f"{known.name} relates {pairs.replace(ANY_TYPE, 'anything')}, not {' to '.join(types)}."
        )

    def check_values(self, relation_type: str, values: AttributeChanges) -> None:
        known = self.relations.get(relation_type)
        for name, value in values.items():
            choices = known.values.get(name) if known else None
            if value is not None and choices is None:
                raise CuralinkError(f"The schema gives {relation_type} no value named {name!r}.")
            if value is not None and choices and value not in choices:
                raise CuralinkError(f"{name} is one of {', '.join(choices)}, not {value!r}.")

    def style(self, statement: Statement) -> Style:
        """Return the files' style for this type of relation, else for another, else BioRED's."""
        level = statement.level
        # A style without roles, as brat's equivalences have, would lose the direction.
        alike = (s for (_, of), s in self.styles.items() if of is level and all(s.end_keys))
        default = Style() if level is Level.CONCEPTS else Style(end_keys=("Arg1", "Arg2"))
        return self.styles.get((statement.type, level)) or next(alike, default)

    def with_type_renamed(self, old: str, new: str) -> "Schema":
        def renamed(names: Iterable[str]) -> tuple[str, ...]:
            return tuple(new if name == old else name for name in names)

        attributes = {
            name: replace(attribute, types=tuple(dict.fromkeys(renamed(attribute.types))))
            for name, attribute in self.attributes.items()
        }
        relations = {
            name: replace(
                relation,
                pairs=tuple(dict.fromkeys((a, b) for a, b in map(renamed, relation.pairs))),
            )
            for name, relation in self.relations.items()
        }
        return replace(self, attributes=attributes, relations=relations)


def _lacks(noun: str, name: str, known: Iterable[str]) -> str:
    advice = f"it has {', '.join(known)}" if known else "add one under Guidelines"
    return f"The corpus's schema has no {noun} named {name!r}; {advice}."


def learn_schema(
    attributes: Iterable[tuple[str, Mapping[str, str]]],
    relations: Iterable[tuple[Statement, Style]],
) -> Schema:
    """Learn from the infons that files gave mentions of each type, and from their relations."""
    values: dict[str, set[str]] = {name: set() for name in READY_MADE}
    types: dict[str, set[str]] = {}
    spellings: dict[str, tuple[str, str]] = {}
    for entity_type, written in attributes:
        for key, text in written.items():
            name = attribute_name(key)
            value = read_attributes({key: text}).get(name)
            values.setdefault(name, set()).update([value] if value else [])
            types.setdefault(name, set()).add(entity_type)
            if name not in spellings or value == TRUE:
                spellings[name] = key, text if value == TRUE else TRUE
    learned = {
        name: AttributeType(
            name,
            tuple(sorted(choices)) or (TRUE,),
            () if name in READY_MADE else tuple(sorted(types[name])),
        )
        for name, choices in values.items()
        if len(choices) <= MOST_VALUES
    }
    by_type: dict[str, list[tuple[Statement, Style]]] = {}
    for statement, style in relations:
        by_type.setdefault(statement.type, []).append((statement, style))
    styles = {
        (statement.type, statement.level): style
        for stated in by_type.values()
        for statement, style in reversed(stated)
        if len(statement.ends) == 2
    }
    relation_types = {name: _relation_type(name, by_type[name]) for name in sorted(by_type)}
    return Schema(learned, relation_types, spellings, styles)


def _relation_type(name: str, stated: Sequence[tuple[Statement, Style]]) -> RelationType:
    pairs = {(s.ends[0].type, s.ends[1].type) for s, _ in stated}
    known = {pair for pair in pairs if all(pair)}
    has_both_orders = any(a != b and (b, a) in known for a, b in known)
    has_no_roles = all(not any(style.end_keys) for _, style in stated)
    directed = not (has_both_orders or has_no_roles or name in _WITHOUT_DIRECTION)
    if not directed:
        known = {(min(pair), max(pair)) for pair in known}
    values: dict[str, set[str]] = {}
    for statement, _ in stated:
        for key, value in statement.values.items():
            values.setdefault(key, set()).add(value)
    choices = {
        key: NOVELTY if key == NOVEL and seen <= set(NOVELTY) else tuple(sorted(seen))
        for key, seen in values.items()
        if len(seen) <= MOST_VALUES
    }
    pairs_known = tuple(sorted(known)) or ((ANY_TYPE, ANY_TYPE),)
    return RelationType(name, pairs_known, stated[0][0].level, directed, choices)


def checked_attribute(attribute: AttributeType) -> AttributeType:
    """Tidy a definition as it was typed, or refuse one that a file couldn't hold."""
    name = attribute_name(_checked_word(attribute.name, "An attribute's name"))
    if is_reserved(name):
        raise CuralinkError(f"Files use {name!r} for something else; choose another name.")
    values = _checked_values(attribute.values) or (TRUE,)
    if any(read_attributes({name: value}).get(name) != value for value in values):
        raise CuralinkError(
            f"Files would read one of the values of {name} as yes or no. Leave the values empty "
            "for an attribute that is only there or not, or choose other words."
        )
    return AttributeType(name, values, tuple(dict.fromkeys(attribute.types)))


def checked_relation_type(relation: RelationType) -> RelationType:
    name = _checked_word(relation.name, "A relation's name")
    if name.isdecimal():
        raise CuralinkError("A relation's name can't be a number, which PubTator would misread.")
    if not relation.pairs:
        raise CuralinkError(f"Choose the types that {name} relates.")
    values = {}
    for typed, choices in relation.values.items():
        key = _checked_word(typed, "A value's name")
        if key.lower() in BOOKKEEPING or _NO_VALUE_NAME.fullmatch(key):
            raise CuralinkError(f"Files use {key!r} for something else; choose another name.")
        values[key] = _checked_values(choices) or (TRUE,)
    return replace(relation, name=name, pairs=tuple(dict.fromkeys(relation.pairs)), values=values)


def _checked_values(values: Iterable[str]) -> tuple[str, ...]:
    checked = tuple(dict.fromkeys(_checked_word(v, "A value") for v in values if v.strip()))
    if len(checked) > MOST_VALUES:
        raise CuralinkError(f"There can be {MOST_VALUES} values at most.")
    return checked


def _checked_word(typed: str, what: str) -> str:
    """Join words with underscores, since brat's names and values are single words."""
    word = "_".join(typed.split())
    if not 0 < len(word) <= LONGEST_VALUE or not word.isprintable() or re.search("[|,:=]", word):
        raise CuralinkError(
            f"{what} needs 1 to {LONGEST_VALUE} characters, without | , : or =. "
            f"It was {typed.strip()[:80]!r}."
        )
    return word
