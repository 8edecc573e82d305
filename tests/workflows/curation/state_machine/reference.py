"""What the guide promises, as a list of actions that is replayed for every question.

It shares no code with the product, and keeps no cache.
"""

from dataclasses import dataclass, field, replace

LOCAL = "CURALINK:"
SIDE_EFFECTS = ("offer", "withdraw", "limit")


@dataclass(frozen=True)
class State:
    """A mention, as someone sees it."""

    document: str
    type: str
    start: int
    end: int
    link: tuple | None = None
    composite: bool = False
    parts: tuple = ()
    """Each is its fragments and its link."""
    exists: bool = True
    removed: bool = False
    status: str | None = None
    """How its link was decided: "reviewed" or "bulk"."""
    curator: str | None = None
    has_role_in_bulk: bool = False
    unsure: bool = False
    withheld: bool = False
    reopened_from: "Change | None" = None
    is_touched: bool = False
    is_suggested: bool = False
    """A detector found it, or it was first stored as an offer."""
    has_work: bool = False
    is_added: bool = False
    attributes: frozenset = frozenset()
    """Each name that a curator has ruled on, with its value or None."""
    former_types: frozenset = frozenset()
    """Those from which edits have carried its label to its type."""
    first_link: tuple | None = None
    """The action that first linked it, with the type and the concepts that it then had."""

    @property
    def given_attributes(self):
        return {name: value for name, value in self.attributes if value}

    @property
    def is_suggestion(self):
        return self.exists and self.is_suggested and not self.has_work

    @property
    def is_exported(self):
        return self.is_entity and (self.is_touched or not self.is_suggested)

    @property
    def is_entity(self):
        return self.exists and not self.removed

    @property
    def is_decided(self):
        return bool(self.status) and not self.unsure

    @property
    def takes_bulk(self):
        return self.exists and not (self.unsure or self.withheld or self.status == "reviewed")

    @property
    def place(self):
        return self.document, self.type, self.start, self.end

    @property
    def concepts(self):
        return {*(self.link or ()), *(concept for _, link in self.parts for concept in link)}


@dataclass(frozen=True, eq=False)
class Change:
    mention: int
    kind: str
    """add, edit, link, label, role, remove, unsure, withhold, clear, attribute or a side effect."""
    values: dict = field(default_factory=dict)
    shown: State | None = None
    bulk: bool = False
    carries: bool = False
    """An edit of the type that takes the label along."""


@dataclass(eq=False)
class Action:
    id: int
    curator: str
    kind: str
    changes: list = field(default_factory=list)
    blind_in: str | None = None
    document: str | None = None
    assignments: dict = field(default_factory=dict)
    """The mode, by document and curator."""
    verdict: tuple | None = None
    """The term, the relation and the concept."""
    relations: list = field(default_factory=list)
    """Its `RelationChange`s."""
    twins: dict = field(default_factory=dict)
    """For a mention that an annotator added, the one that was published in its place."""
    comment: tuple | None = None
    """The mention, the text, and whether it resolves the thread."""
    convention: tuple | None = None
    """What it is about, and its text."""
    undone: bool = False
    restored_at: int = 0
    is_final: bool = False
    """No step undoes or restores it."""


class Reference:
    def __init__(self, imported):
        self.imported = dict(imported)
        self.actions = []

    def undoable(self):
        return [action for action in self.standing() if not action.is_final]

    def standing(self, *kinds):
        return [a for a in self.actions if not a.undone and (not kinds or a.kind in kinds)]

    # Assignments.

    def assignments(self):
        newest = {}
        for action in self.standing():
            newest |= action.assignments
        return {key: mode for key, mode in newest.items() if mode != "withdrawn"}

    def blind(self, curator=None):
        return {
            document
            for (document, name), mode in self.assignments().items()
            if mode == "blind" and curator in (None, name)
        }

    def round(self, annotator, document, at=None):
        """Count the adjudications of an annotator's work on a document, by now or before `at`."""
        finished = [a for a in self.standing("finish") if (document, annotator) in a.assignments]
        return sum(at is None or action.id < at.id for action in finished)

    def work(self, annotator, document, round=None):
        """Return an annotator's blind actions of one round, or without one, all but blind ones."""
        if annotator is None:
            return [action for action in self.standing() if not action.blind_in]
        wanted = self.round(annotator, document) if round is None else round
        return [
            action
            for action in self.standing()
            if (action.curator, action.blind_in) == (annotator, document)
            if self.round(annotator, document, action if action.id else None) == wanted
        ]

    def is_marked_done(self, document, annotator=None):
        marks = [
            action.kind != "reopen"
            for action in self.work(annotator, document)
            if (action.kind in ("done", "reopen") and action.document == document)
            or (action.kind == "finish" and document in dict(action.assignments.keys()))
        ]
        return bool(marks) and marks[-1]

    def is_finished(self, document, curator, needs_mark):
        annotator = curator if document in self.blind(curator) else None
        states = [s for s in self.view(curator).values() if s.document == document and s.exists]
        has_all_decided = states and all(state.status or state.unsure for state in states)
        return self.is_marked_done(document, annotator) or bool(has_all_decided and not needs_mark)

    # Mentions.

    def is_limited(self, change):
        changes = (other for action in self.standing() for other in action.changes)
        return any(other.kind == "limit" and other.values["of"] is change for other in changes)

    def view(self, curator=None):
        """Return every mention as the curator sees it in Review, or else the curated state."""
        blind = self.blind(curator) if curator else ()
        return {
            mention: self.state(mention, curator if imported.document in blind else None)
            for mention, imported in self.imported.items()
        }

    def state(self, mention, annotator=None, round=None):
        changes = [
            (action, change)
            for action in self.work(annotator, self.imported[mention].document, round)
            for change in action.changes
            if change.mention == mention
        ]
        imported = state = self.imported[mention]
        limited = [change.values["of"] for _, change in changes if change.kind == "limit"]
        for _, change in changes:
            if change.kind in ("offer", "withdraw") and change not in limited:
                state = replace(state, exists=change.kind == "offer")
        changes = [pair for pair in changes if pair[1].kind not in SIDE_EFFECTS]
        if changes:
            is_added = any(change.kind == "add" for _, change in changes)
            exists = state.exists or state.is_suggested
            state = replace(state, exists=exists, has_work=True, is_added=is_added)
        for _, change in changes:
            if change.kind in ("add", "edit"):
                if "type" in change.values:
                    former = state.former_types | {change.shown.type} if change.carries else ()
                    state = replace(state, former_types=frozenset(former))
                state = replace(state, **change.values, is_touched=True)
            elif change.kind == "attribute":
                values = dict(state.attributes) | change.values
                state = replace(state, attributes=frozenset(values.items()), is_touched=True)
        links = (
            (action.id, change.shown.type, change.values["link"])
            for action, change in changes
            if change.kind in ("link", "label") and change.values["link"]
        )
        state = replace(state, first_link=next(links, None))
        labelling = [pair for pair in changes if pair[1].kind not in ("edit", "attribute")]
        for action, edit in (pair for pair in changes if pair[1].carries):
            labelling = [(a, _carried(c, edit) if a.id < action.id else c) for a, c in labelling]
        return _labelled(imported, state, labelling)

    def threads(self, curator, document):
        """Return the comments that a curator sees in a document, by mention."""
        is_blind = document in self.blind(curator)
        seen = self.work(curator if is_blind else None, document)
        by_mention = {}
        for action in (a for a in self.standing("comment") if a.document == document):
            author = action.curator, document
            has_ended = action.blind_in and self.round(*author, action) < self.round(*author)
            if action in seen or (has_ended and not is_blind):
                mention, *said = action.comment
                for finish in self.standing("finish") if has_ended and not is_blind else ():
                    mention = finish.twins.get(action.comment[0], mention)
                by_mention.setdefault(mention, []).append((action.curator, *said))
        return by_mention

    def convention(self, subject):
        texts = [a.convention[1] for a in self.standing("convention") if a.convention[0] == subject]
        return texts[-1] if texts else ""

    def all_views(self):
        annotators = {action.curator for action in self.standing() if action.blind_in}
        for annotator in (None, *sorted(annotators)):
            for round in range(len(self.standing("finish")) + 1 if annotator else 1):
                yield [self.state(mention, annotator, round) for mention in self.imported]

    # Terms.

    def verdicts(self):
        """Return the actions whose verdicts count, oldest first."""
        counting = []
        for action in self.standing("judge"):
            counting = [*(a for a in counting if not replaces(action.verdict, a.verdict)), action]
        return counting

    def local_concepts(self):
        return {a.verdict[2]: a.verdict[0] for a in self.standing("judge") if a.verdict[1] == "new"}

    def faults(self):
        """Find what no action may cause: a mention twice, or the use of an undone concept."""
        duplicates, used = set(), set()
        for number, states in enumerate(self.all_views()):
            entities = [state for state in states if state.is_entity]
            places = [state.place for state in entities]
            duplicates |= {(number, place) for place in places if places.count(place) > 1}
            used |= {concept for state in entities for concept in state.concepts}
        used |= {a.verdict[2] for a in self.verdicts() if a.verdict[1] == "same"}
        return duplicates | {
            c for c in used if c.startswith(LOCAL) and c not in self.local_concepts()
        }


def replaces(later, earlier):
    """Tell whether one verdict replaces another.

    A term has one concept at most, one verdict a concept, and any verdict ends a doubt.
    """
    (term, relation, concept), (earlier_term, earlier_relation, earlier_concept) = later, earlier
    ends_acceptance = earlier_relation in ("same", "new") and relation != "different"
    return term == earlier_term and (
        earlier_relation == "unsure" or concept == earlier_concept or ends_acceptance
    )


def _labelled(imported, state, changes):
    unlabelled = state
    decided = removed = unsure = withheld = outdated = None
    for action, change in changes:
        pair = action, change
        holds = decided and _suits(state, decided[1], change.shown or state)
        looked_at = (unsure, withheld, removed or (decided if holds else None))
        if change.kind == "withhold":
            withheld = pair
        elif change.kind == "unsure":
            unsure, removed = pair, None
        elif change.kind == "clear":
            state, decided, removed, unsure, outdated = unlabelled, None, None, None, None
        elif change.kind == "ids":
            state = _with_ids(state, change.values)
        elif change.kind == "role":
            if set(change.values["link"]) == set(state.link or ()) and not state.composite:
                state = replace(state, composite=True, has_role_in_bulk=True)
        elif change.kind == "add" or (
            change.bulk and any(_is_restored_since(look, action) for look in looked_at)
        ):
            continue
        elif change.kind == "remove":
            removed, unsure = pair, None
        elif change.shown.type != state.type:
            outdated, removed, unsure = pair, None, None
        else:
            has_concepts = state.link is not None and set(state.link) == set(change.values["link"])
            has_concepts = has_concepts and (holds or not decided)
            decided, removed, unsure = pair, None, None
            lacks_role = len(state.link or ()) > 1 and not state.composite
            if change.kind == "label" or not has_concepts or lacks_role:
                state = replace(state, **{"parts": ()} | change.values)
    state = replace(state, unsure=bool(unsure), withheld=bool(withheld))
    unlinked = replace(state, link=None, composite=False, parts=(), has_role_in_bulk=False)
    if removed:
        state = _decided_by(replace(unlinked, removed=True), *removed)
    elif decided and _suits(state, decided[1], state):
        state = _decided_by(state, *decided)
    elif decided or (outdated and state.type != imported.type):
        state = replace(unlinked, reopened_from=(decided or outdated)[1], is_touched=True)
    if not _has_its_parts(state, state):
        state = replace(state, parts=())
    return replace(state, is_touched=state.is_touched or state.unsure)


def _carried(change, edit):
    if change.shown and change.shown.type == edit.shown.type:
        return replace(change, shown=replace(change.shown, **edit.values))
    return change


def _with_ids(state, new):
    def replaced(link):
        return tuple(dict.fromkeys(new.get(concept, concept) for concept in link))

    parts = tuple((fragments, replaced(link)) for fragments, link in state.parts)
    return replace(state, link=replaced(state.link), parts=parts)


def _decided_by(state, action, change):
    status = "bulk" if change.bulk else "reviewed"
    return replace(state, status=status, curator=action.curator, is_touched=True)


def _is_restored_since(look, bulk_action):
    """Tell whether a curator's verdict came back after the bulk action, and so outranks it."""
    return look and not look[1].bulk and look[0].restored_at > bulk_action.id


def _suits(label, change, shape):
    shown = change.shown
    if label.parts and _has_its_parts(shown, label):
        lost_a_part = not _has_its_parts(shape, label)
    else:
        is_shorter = shape.start > shown.start or shape.end < shown.end
        lost_a_part = len(label.link or ()) > 1 and is_shorter
    return shown.type == shape.type and not lost_a_part


def _has_its_parts(shape, label):
    spans = [span for fragments, _ in label.parts for span in fragments]
    return all(shape.start <= start and end <= shape.end for start, end in spans)
