"""The steps. Each says what it expects to be stored, or that it must be refused."""

import itertools
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import partial

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from core.curation.teams import AssignmentMode, Person, TeamRole
from core.errors import CuralinkError
from db.corpora import documents, mentions
from db.curation import actions, assignments
from tests.support.helpers.decisions import kind_fields
from tests.support.inputs import ADA
from tests.workflows.curation.state_machine import checks
from tests.workflows.curation.state_machine.corpus import (
    FEVER,
    FOUND,
    HEPATIC,
    IMPORTED,
    PLAIN,
    RASH,
    RAW,
    RENAL,
    SPLIT,
    TEXTS,
    ends,
    places_of,
    starts,
    unmarked_words,
)
from tests.workflows.curation.state_machine.reference import (
    SIDE_EFFECTS,
    Action,
    Change,
    Reference,
    State,
    replaces,
)
from workflows.corpora.corpora import get_corpus
from workflows.corpora.export import export_corpus
from workflows.corpora.import_corpus import import_corpus
from workflows.curation.bulk_accept import bulk_accept, plan_bulk_accept
from workflows.curation.composites import relabel_composites
from workflows.curation.history import undo_action
from workflows.curation.outbox import receive
from workflows.teams import adjudicate
from workflows.teams.assign import assign, withdraw
from workflows.teams.policy import operator
from workflows.vocabularies.vocabularies import get_vocabulary

PEOPLE = (ADA, Person("bo", TeamRole.CURATOR), Person("cy", TeamRole.CURATOR))
OUTSIDER = operator("di")
"""An admin who never annotates, and so may export everything."""
EITHER = None
_ON_OFFERS = ("choose", "not_entity", "unsure")

people = st.sampled_from(PEOPLE)
names = st.sampled_from(list(TEXTS))
picks = st.integers(0, 11)
# Faults need several steps on one mention, so most steps go to the sequence's own.
FOCUS = None
mention_picks = st.sampled_from([FOCUS] * 8 + list(range(10)))


def pick(options, number):
    options = list(options)
    return options[number % len(options)]


class Curation(RuleBasedStateMachine):
    def __init__(self, template, database):
        """Start from `database`, an untouched copy of the template workspace's."""
        super().__init__()
        with closing(sqlite3.connect(template.root / "curalink.sqlite")) as target:
            database.backup(target)
        # The database went back in time, and its new actions reuse the ids that the caches saw.
        template.caches.clear()
        self.workspace = template
        self.corpus = get_corpus(self.workspace, "c")
        self.vocabulary = get_vocabulary(self.workspace, "v")
        self.out = template.root.parent / "export.json"
        with self.workspace.database.read() as connection:
            ids = [mention.id for mention in mentions.of_corpus(connection, self.corpus.id)]
        states = [
            State(name, m.type, m.start, m.end, m.label.link, is_suggested=name == RAW)
            for name, m in IMPORTED + FOUND
        ]
        self.reference = Reference(zip(ids, states, strict=True))
        self.tabs = [checks.Tab(person) for person in PEOPLE]
        self.seq, self.last_id, self.checked_id, self.taken = itertools.count(1), 0, 0, {}

    # How a step is carried out.

    def attempt(self, act, action, allowed):
        """Run a step, and return whether it was stored. If so, the reference gets the action."""
        try:
            act()
            refusal = None
        except CuralinkError as problem:
            refusal = problem
        with self.workspace.database.read() as connection:
            newest = actions.last_id(connection)
        is_stored, self.last_id = newest > self.last_id, newest
        assert not (refusal and is_stored)
        assert allowed in (EITHER, is_stored), refusal
        if is_stored and action:
            action.id = newest
            self.reference.actions.append(action)
        return is_stored

    def send(self, person, action, allowed, verdict, kind="decide", **fields):
        operation = {"client": person.name, "seq": next(self.seq), "corpus": self.corpus.id}
        operation |= kind_fields(self.workspace, verdict, kind) | fields

        def act():
            # As after a lost answer, it is sent twice.
            receipt = receive(self.workspace, person, [operation, operation])
            assert receipt.failure is None
            for refusal in receipt.refused:
                raise CuralinkError(refusal.reason)

        return self.attempt(act, action, allowed)

    def work_in(self, person, document, kind, changes=()):
        """Return a curator's action in a document, and whether the document is open to them."""
        is_blind = document in self.reference.blind(person.name)
        action = Action(0, person.name, kind, list(changes), document if is_blind else None)
        action.document = document
        return action, is_blind or document not in self.reference.blind()

    def would_be_sound(self, action):
        self.reference.actions.append(action)
        faults = self.reference.faults()
        self.reference.actions.pop()
        return not faults

    def choose_mention(self, person, number):
        view = self.reference.view(person.name)
        return pick([pair for pair in view.items() if pair[1].exists], self.focused(number))

    def focused(self, number):
        return self.focus if number is FOCUS else number

    def concepts(self):
        made = [a.verdict[2] for a in self.reference.actions if a.verdict and a.verdict[1] == "new"]
        return [*dict.fromkeys(made), FEVER, RASH]

    # Deciding and editing.

    @rule(
        person=people,
        number=mention_picks,
        verdict=st.sampled_from(["choose", "keep", "no_concept", "not_entity", "unsure", "split"]),
        concept=picks,
        reach=st.sampled_from(["mention", "corpus", "card", "card without one"]),
        missed=st.sampled_from([0, 0, 0, 2]),
    )
    def decide(self, person, number, verdict, concept, reach, missed):
        self.last_step = partial(self.decide, person, number, verdict, concept + 1, reach, 0)
        mention, state = self.choose_mention(person, number)
        view, blind = self.reference.view(person.name), self.reference.blind()
        fields = {"item": mention, "link": [pick(self.concepts(), concept)]}
        if verdict == "split" and not (state.start <= 20 and state.end >= 45):
            verdict, fields["link"] = "one_entity", [RENAL, HEPATIC]
        if verdict == "split":
            fields["parts"] = [{"fragments": f, "link": link} for f, link in SPLIT]
        repeats = [
            other
            for other, repeat in view.items()
            if other != mention and repeat.document not in blind and state.document not in blind
            if repeat.exists and checks.words(repeat) == checks.words(state)
        ]
        shown, in_bulk, left_out = [mention], [], []
        if reach == "corpus":
            fields["everywhere"] = True
            elsewhere = [other for other in repeats if view[other].document != state.document]
            in_bulk = [
                other for other in elsewhere if view[other].takes_bulk and verdict != "unsure"
            ]
        elif reach != "mention":
            left_out = repeats[-1:] if reach == "card without one" else []
            shown += [repeat for repeat in repeats if repeat not in left_out]
            fields |= {"also": shown[1:], "leftOut": left_out}
        changes = [
            change
            for target in shown + in_bulk
            if (change := self.change(target, view[target], verdict, fields, target in in_bulk))
        ]
        direct = [change for change in changes if not change.bulk]
        changes += [Change(other, "withhold") for other in left_out]
        if verdict == "not_entity" and not left_out:
            changes += [
                Change(other, "withdraw", bulk=True)
                for other, repeat in view.items()
                if repeat.is_suggestion and checks.words(repeat) == checks.words(state)
                if other not in shown + in_bulk
                if repeat.document == state.document
                or not {repeat.document, state.document} & blind
            ]
        if verdict != "not_entity":
            changes += self.overruled(person, [c for c in changes if c.kind != "withhold"])
        action, is_open = self.work_in(person, state.document, "decide", changes)
        action.document = direct and view[direct[0].mention].document
        allowed = is_open and bool(direct) and self.would_be_sound(action)
        if missed and allowed:
            fields["seen"] = max(self.last_id - missed, 0)
            allowed = False if self.overwrites_unseen(action, fields["seen"]) else EITHER
        self.send(person, action, allowed, verdict, **fields)

    def overruled(self, person, changes):
        """Take back the withdrawals of the rejections that these changes overrule."""
        rejections = []
        for change in (c for c in changes if c.shown.removed and c.shown.status == "reviewed"):
            document = change.shown.document
            annotator = person.name if document in self.reference.blind(person.name) else None
            *_, (action, removal) = (
                (action, other)
                for action in self.reference.work(annotator, document)
                for other in action.changes
                if (other.mention, other.kind, other.bulk) == (change.mention, "remove", False)
            )
            if action in self.spreading() and not self.reference.is_limited(removal):
                rejections.append(action)
        return [
            Change(other.mention, "limit", {"of": other})
            for action in rejections
            for other in action.changes
            if (other.kind, other.bulk) in (("remove", False), ("withdraw", True))
        ]

    def change(self, mention, state, verdict, fields, bulk):
        kinds = {
            "not_entity": "remove",
            "unsure": "unsure",
            "split": "label",
            "one_entity": "label",
        }
        link = {
            "keep": self.reference.imported[mention].link,
            "no_concept": (),
            "split": (RENAL, HEPATIC),
        }.get(verdict, tuple(fields["link"]))
        if link is None:
            return None
        values = {"link": link, "composite": len(link) > 1 and verdict != "keep"}
        values["parts"] = SPLIT if verdict == "split" else ()
        return Change(mention, kinds.get(verdict, "link"), values, state, bulk)

    def overwrites_unseen(self, action, seen):
        """Tell whether a colleague's unseen decision gave one of its mentions another link."""
        for change in (c for c in action.changes if c.kind in ("link", "label") and not c.bulk):
            state = change.shown
            theirs = [
                other.id
                for other in self.reference.standing("decide")
                if other.curator == state.curator != action.curator and not other.blind_in
                if any(
                    c.mention == change.mention and c.kind not in ("withhold", *SIDE_EFFECTS)
                    for c in other.changes
                )
            ]
            is_unseen = state.status == "reviewed" and theirs and min(theirs) > seen
            if is_unseen and set(state.link or ()) != set(change.values["link"]):
                return True
        return False

    @rule(
        person=people,
        number=mention_picks,
        keys=st.lists(st.sampled_from(["start", "end", "type"]), min_size=1, max_size=2),
        to=picks,
    )
    def edit(self, person, number, keys, to):
        self.last_step = partial(self.edit, person, number, keys[::-1], to)
        for what in keys:
            self.edit_once(person, self.focused(number), what, to)

    def edit_once(self, person, number, what, to):
        imported_ones = list(self.reference.view(person.name).items())[: len(IMPORTED)]
        mention, state = pick(imported_ones, number)
        imported = self.reference.imported[mention]
        options = {
            "type": ("Disease", "Chemical"),
            "start": starts(state.document, imported.start),
            "end": ends(state.document, imported.start, imported.end),
        }[what]
        value = pick([option for option in options if option != getattr(state, what)], to)
        changes = [Change(mention, "edit", {what: value})]
        action, is_open = self.work_in(person, state.document, "edit", changes)
        new = replace(state, **{what: value})
        fields = {"type": value} if what == "type" else {"fragments": [[new.start, new.end]]}
        allowed = is_open and self.would_be_sound(action)
        self.send(person, action, allowed, "reshape", item=mention, **fields)

    @rule(person=people, document=names, longer=st.booleans())
    def add(self, person, document, longer):
        self.last_step = partial(self.add, person, document, longer)
        new = State(document, "Disease", *unmarked_words(document, longer), exists=False)
        view = self.reference.view(person.name).values()
        action, is_open = self.work_in(person, document, "edit")
        allowed = is_open and not any(s.is_entity and s.place == new.place for s in view)
        fields = {"item": document, "type": new.type, "fragments": [[new.start, new.end]]}
        if self.send(person, action, allowed, "add", **fields):
            mention = self.suggestion_at(person, new)
            if mention is None:
                mention = self.workspace.database.query(actions.first_mention, action.id)
                self.reference.imported[mention] = new
            action.changes = [Change(mention, "add", {"exists": True})]
            self.offer(person, action, mention, only_here=False)

    @rule(person=people, number=picks)
    def retype_an_added_one(self, person, number):
        added = [pair for pair in self.reference.view(person.name).items() if pair[1].is_added]
        if not added:
            return self.add(person, RAW, longer=number % 2)
        mention, state = pick(added, number)
        new_type = "Chemical" if state.type == "Disease" else "Disease"
        action, is_open = self.work_in(person, state.document, "edit")
        action.changes = [Change(mention, "edit", {"type": new_type})]
        earlier = [
            other
            for other in self.reference.work(action.blind_in and person.name, state.document)
            if any(c.mention == mention and c.kind in ("add", "edit") for c in other.changes)
        ]
        only_here = any(self.reference.is_limited(other.changes[0]) for other in earlier)
        allowed = is_open and self.would_be_sound(action) and EITHER
        if self.send(person, action, allowed, "reshape", item=mention, type=new_type):
            action.changes += [
                Change(change.mention, "limit", {"of": change})
                for other in earlier
                for change in other.changes
                if change.kind in ("offer", "withdraw")
            ]
            self.offer(person, action, mention, only_here)
        return None

    def offer(self, person, action, mention, only_here):
        """Add to the stored action what should have come of it: replaced pieces, and offers."""
        reference = self.reference
        added = reference.view(person.name)[mention]

        def inside(place):
            return [
                other
                for other, state in reference.view(person.name).items()
                if state.is_suggestion and state.document == place.document
                if place.start <= state.start and state.end <= place.end
                if state.end - state.start < place.end - place.start
            ]

        action.changes += [Change(piece, "withdraw") for piece in inside(added)]
        if only_here or not added.is_entity:
            return
        view, changes = reference.view(person.name), []
        for document, start, end in places_of(PLAIN[added.document][added.start : added.end]):
            place = State(document, added.type, start, end, exists=False, is_suggested=True)
            is_closed = document != action.blind_in and (
                action.blind_in or document in reference.blind()
            )
            is_annotated = document != RAW
            is_taken = any(
                shape.start < end and start < shape.end
                for other, state in view.items()
                if state.exists and state.document == document and other not in inside(place)
                for shape in (state, reference.imported[other])
            )
            is_finished = reference.is_finished(document, person.name, document == RAW)
            if not (is_closed or is_annotated or is_taken or is_finished):
                offered = self.suggestion_at(person, place) or self.newest_at(place)
                changes += [Change(offered, "offer", bulk=True)]
                changes += [Change(piece, "withdraw", bulk=True) for piece in inside(place)]
        action.changes += changes

    def suggestion_at(self, person, place):
        """Find the mention that was once suggested there, and that the person doesn't have."""
        view = self.reference.view(person.name)
        former = [m for m, s in view.items() if s.is_suggested and not s.exists]
        return max((m for m in former if view[m].place == place.place), default=None)

    def newest_at(self, place):
        with self.workspace.database.read() as connection:
            entry = documents.find(connection, self.corpus.id, place.document)
            stored = mentions.all_of_documents(connection, [entry.id])
        (mention,) = (
            m.id
            for m in stored
            if m.id not in self.reference.imported and m.imported.start == place.start
        )
        self.reference.imported[mention] = place
        return mention

    @rule(person=people, colleague=people, document=names, verdict=st.sampled_from(_ON_OFFERS))
    def add_then_work_on_an_offer(self, person, colleague, document, verdict):
        self.add(person, document, longer=False)
        self.decide(colleague, -1, verdict, 0, "mention", 0)

    @rule(person=people, colleague=people, verdict=st.sampled_from(_ON_OFFERS))
    def reject_then_decide_again(self, person, colleague, verdict):
        self.decide(person, len(IMPORTED), "not_entity", 0, "mention", 0)
        self.decide(colleague, len(IMPORTED), verdict, 0, "mention", 0)

    @precondition(lambda self: self.spreading())
    @rule(number=picks)
    def keep_to_one_place(self, number):
        earlier = pick(self.spreading(), number)
        person = next(person for person in PEOPLE if person.name == earlier.curator)
        effects = [c for c in earlier.changes if c.kind in ("offer", "withdraw") and c.bulk]
        sources = [c for c in earlier.changes if c.kind not in SIDE_EFFECTS and not c.bulk]
        changes = [Change(c.mention, "limit", {"of": c}) for c in sources + effects]
        action = Action(0, person.name, "limit", changes, earlier.blind_in, earlier.document)
        allowed = not (
            self.is_out_of_reach(earlier, person) or self.reference.is_limited(earlier.changes[0])
        )
        allowed = allowed and self.would_be_sound(action)
        self.send(person, action, allowed, "limit", item={"action": earlier.id})

    def spreading(self):
        return [
            action
            for action in self.reference.standing("decide", "edit")
            if any(c.kind in ("offer", "withdraw") and c.bulk for c in action.changes)
        ]

    @rule(person=people, document=names)
    def mark_done_or_reopen(self, person, document):
        action, is_open = self.work_in(person, document, "done")
        annotator = person.name if action.blind_in else None
        if self.reference.is_marked_done(document, annotator):
            action.kind, is_open = "reopen", is_open and (annotator or person == ADA or EITHER)
        self.send(person, action, is_open and True, action.kind, item=document)

    # In bulk.

    @rule(person=people)
    def relabel(self, person):
        changes = [
            Change(mention, "role", {"link": state.link})
            for mention, state in self.reference.view().items()
            if state.is_entity and len(state.link or ()) > 1 and not state.composite
            if state.document not in self.reference.blind()
        ]
        action = Action(0, person.name, "relabel", changes)
        self.attempt(
            lambda: relabel_composites(self.workspace, person, self.corpus), action, bool(changes)
        )

    @rule(person=people)
    def accept_in_bulk(self, person):
        plan, view = plan_bulk_accept(self.workspace, person, self.corpus, 0), self.reference.view()
        for member in plan.members:
            state, imported = view[member.mention], self.reference.imported[member.mention]
            assert state.takes_bulk
            assert not state.is_decided
            assert state.document not in self.reference.blind()
            assert imported.link is None or set(imported.link) == set(member.link)
        changes = [
            self.change(m.mention, view[m.mention], "accept", {"link": m.link}, bulk=True)
            for m in plan.members
        ]
        action = Action(0, person.name, "bulk", changes)
        self.attempt(
            lambda: bulk_accept(self.workspace, person, self.corpus, plan), action, bool(changes)
        )

    @rule(person=people, colleague=people, concept=picks)
    def leave_out_then_answer_in_bulk(self, person, colleague, concept):
        self.decide(person, 0, "choose", concept, "card without one", 0)
        self.decide(colleague, 0, "choose", concept + 1, "corpus", 0)

    # Terms.

    @rule(
        person=people,
        term=st.sampled_from(["fever", "ague"]),
        relation=st.sampled_from(["new", "same", "different", "unsure"]),
        concept=picks,
        has_looked=st.booleans(),
    )
    def judge(self, person, term, relation, concept, has_looked):
        reference = self.reference
        local, counting = reference.local_concepts(), reference.verdicts()
        concept = pick(self.concepts(), concept) if relation in ("same", "different") else None
        is_gone = concept not in (None, FEVER, RASH, *local)
        if relation == "new":
            made = (key for key, name in local.items() if name == term)
            concept = next(made, f"CURALINK:{self.last_id + 1}")
        verdict = term, relation, concept
        accepts = ("same", "new")
        overrules_another = any(
            replaces(verdict, other.verdict)
            and other.curator != person.name
            and other.verdict[2] in (None, FEVER, RASH, *local)
            and other.verdict != verdict
            and not (other.verdict[2] == concept and {relation, other.verdict[1]} <= {*accepts})
            for other in counting
        )
        action = Action(0, person.name, "judge", verdict=verdict)
        fields = {"vocabulary": "v", "term": term, "concept": concept}
        fields["seenVerdicts"] = [other.id for other in counting if has_looked]
        allowed = not is_gone and (has_looked or not overrules_another)
        self.send(person, action, allowed, relation, "judge", **fields)

    # Teams.

    @initialize(
        focus=picks,
        blind=st.sampled_from([None, None, None, "1", "2", RAW]),
        first=picks,
        rounds=st.sampled_from([1, 1, 1, 2]),
    )
    def begin(self, focus, blind, first, rounds):
        self.focus, self.last_step = focus, None
        if blind:
            self.assign(blind, first, is_blind=True)
        if blind and rounds > 1:
            self.adjudicate(0, first, [focus, first], finishes=True)
            self.start_another_round(focus)

    @rule(document=names, first=st.integers(0, 2), is_blind=st.sampled_from([True, True, False]))
    def assign(self, document, first, is_blind):
        chosen = [PEOPLE[(first + n) % 3].name for n in range(1 + is_blind)]
        mode = AssignmentMode.BLIND if is_blind else AssignmentMode.OPEN
        holders = [m for (d, _), m in self.reference.assignments().items() if d == document]
        allowed = False if holders.count("blind") == 2 else not holders or EITHER
        self.change_assignments(
            lambda: assign(self.workspace, ADA, self.corpus, chosen, mode, names=[document]),
            allowed,
        )

    @precondition(lambda self: self.reference.standing("finish"))
    @rule(first=st.integers(0, 2))
    def start_another_round(self, first):
        self.assign(self.reference.standing("finish")[-1].document, first, is_blind=True)

    @precondition(lambda self: self.reference.assignments())
    @rule(person=people)
    def take_back(self, person):
        self.change_assignments(
            lambda: withdraw(self.workspace, ADA, self.corpus, person.name), EITHER
        )

    def change_assignments(self, act, allowed):
        action = Action(0, ADA.name, "assign")
        if self.attempt(act, action, allowed):
            action.assignments = self.stored_assignments(action)

    def stored_assignments(self, action):
        with self.workspace.database.read() as connection:
            name = {e.id: e.name for e in documents.entries(connection, self.corpus.id)}
            rows = assignments.of_action(connection, action.id)
        return {(name[row.document], row.curator): row.mode for row in rows}

    @precondition(lambda self: self.reference.blind())
    @rule(number=picks, annotator=picks, links=st.lists(picks, max_size=2), finishes=st.booleans())
    def adjudicate(self, number, annotator, links, finishes):
        """Let the annotators answer and finish, and the admin settle one dispute or all."""
        name = pick(sorted(self.reference.blind()), number)
        first = next(n for n, (document, _) in enumerate(IMPORTED + FOUND) if document == name)
        annotators = [person for person in PEOPLE if name in self.reference.blind(person.name)]
        for person, link in zip(annotators, links, strict=False):
            self.decide(person, first, "choose", link // 6, "mention", 0)

        def shown():
            documents = adjudicate.blind_documents(self.workspace, ADA, self.corpus)
            return next(document for document in documents if document.entry.name == name)

        for waiting in shown().waiting_for:
            person = next(person for person in PEOPLE if person.name == waiting)
            self.send(person, self.work_in(person, name, "done")[0], True, "done", item=name)
        document = shown()
        for item in document.items:
            answers = [self.answer(item, curator) for curator in item.answers]
            doubted = any(answer.unsure for answer in answers if answer)
            assert item.agreed == (len(set(map(_signature, answers))) == 1 and not doubted)
        for item in [item for item in document.items if item.is_disputed][
            : None if finishes else 1
        ]:
            self.take(item, pick(item.answers, annotator), name)
        if finishes:
            self.finish(shown())

    def answer(self, item, annotator):
        answer = item.answers[annotator]
        return answer and self.reference.state(answer.id, annotator)

    def take(self, item, annotator, document):
        answer = self.answer(item, annotator)
        action = Action(0, ADA.name, "settle", self.adoption(item, answer), document=document)
        self.attempt(
            lambda: adjudicate.take_answer(self.workspace, ADA, self.corpus, item, annotator),
            action,
            True,
        )
        self.taken[action.id] = answer

    def finish(self, document):
        outcome = {
            item.public.id: self.taken[item.settled_by]
            for item in document.items
            if not item.agreed
        }
        action = Action(0, ADA.name, "finish", document=document.entry.name)
        for item in (item for item in document.items if item.is_shared_answer):
            outcome[item.public.id] = self.answer(item, next(iter(item.answers)))
            action.changes += self.adoption(item, outcome[item.public.id])
        self.attempt(
            lambda: adjudicate.finish(self.workspace, ADA, self.corpus, [document]), action, True
        )
        action.assignments = self.stored_assignments(action)
        assert document.entry.name not in self.reference.blind()
        for mention, answer in outcome.items():
            state = self.reference.state(mention)
            assert _signature(state if state.is_entity else None) == _signature(answer)

    def adoption(self, item, answer):
        mention, public = item.public.id, self.reference.state(item.public.id)
        if answer is None:
            lapses = item.is_unmarked and public.is_suggestion
            return [Change(mention, "withdraw" if lapses else "remove", shown=public)]
        changes = []
        if public.place != answer.place or not public.exists:
            shape = {"type": answer.type, "start": answer.start, "end": answer.end}
            kind, exists = ("edit", {}) if public.exists else ("add", {"exists": True})
            changes.append(Change(mention, kind, shape | exists))
        label = {"link": answer.link, "composite": answer.composite, "parts": answer.parts}
        changes.append(Change(mention, "label" if answer.status else "clear", label, answer))
        if answer.reopened_from:
            changes.append(replace(answer.reopened_from, mention=mention))
        return changes + [Change(mention, "unsure")] * answer.unsure

    # Undo and restore.

    @precondition(lambda self: self.reference.standing())
    @rule(number=picks, by=st.sampled_from(["its curator", "its curator", "ada", "bo"]))
    def undo(self, number, by):
        self.turn(pick(self.reference.standing(), number), by)

    @precondition(lambda self: self.last_step and self.reference.standing())
    @rule(restores=st.booleans())
    def undo_and_try_again(self, restores):
        action = self.reference.standing()[-1]
        self.turn(action, "ada")
        self.last_step()
        if restores and action.undone:
            self.turn(action, "ada")

    @rule(person=people, number=mention_picks, keys=st.permutations(["start", "end", "type"]))
    def edit_twice_and_undo_the_first(self, person, number, keys):
        before = len(self.reference.actions)
        self.edit(person, number, keys[:2], 0)
        for action in self.reference.actions[before : before + 1]:
            self.turn(action, "its curator")

    @precondition(lambda self: any(action.undone for action in self.reference.actions))
    @rule(number=picks)
    def restore(self, number):
        self.turn(pick([a for a in self.reference.actions if a.undone], number), "ada")

    def turn(self, action, by):
        name = action.curator if by == "its curator" else by
        person = next(person for person in PEOPLE if person.name == name)
        before = action.undone, action.restored_at
        allowed = person == ADA or name == action.curator
        if self.is_out_of_reach(action, person):
            allowed = False
        action.undone, action.restored_at = not action.undone, self.last_id + 1
        if self.reference.faults():
            allowed = False
        elif allowed and action.kind in ("assign", "settle", "finish"):
            allowed = EITHER
        with self.workspace.database.read() as connection:
            stored = actions.by_id(connection, action.id)
        if not self.attempt(
            lambda: undo_action(self.workspace, person, stored, redo=before[0]), None, allowed
        ):
            action.undone, action.restored_at = before

    def is_out_of_reach(self, action, person):
        reference, name, document = self.reference, action.curator, action.blind_in
        if document:
            has_ended = reference.round(name, document, action) < reference.round(name, document)
            return has_ended or document not in reference.blind(name)
        work = [change for change in action.changes if change.kind not in SIDE_EFFECTS]
        changed = {reference.imported[change.mention].document for change in work}
        return person != ADA and bool({action.document, *changed} & reference.blind())

    # What must hold after each step.

    @invariant()
    def agrees_with_the_reference(self):
        if self.checked_id == self.last_id:
            return
        reference = self.reference
        assert not reference.faults()
        annotators = [key for key, mode in reference.assignments().items() if mode == "blind"]
        assert all([d for d, _ in annotators].count(document) <= 2 for document in TEXTS)
        # The tabs take turns, so each must also catch up with what the others did meanwhile.
        pick(self.tabs, self.last_id).check(self.workspace, reference)
        checks.check_history(self.workspace, self.corpus, pick(PEOPLE, self.last_id), reference)
        checks.check_counts(self.workspace, self.corpus, reference)
        checks.check_terms(self.workspace, self.vocabulary, reference)
        export_corpus(self.workspace, OUTSIDER, self.corpus, self.out)
        checks.check_file(self.out, reference.view().values())
        self.checked_id = self.last_id

    def teardown(self):
        """Import the last export for real, and look at each annotator's work."""
        reference = self.reference
        if not self.checked_id or self.checked_id != self.last_id:
            return
        for tab in self.tabs:
            if reference.blind(tab.person.name):
                tab.check(self.workspace, reference)
        import_corpus(self.workspace, ADA, [(self.out, None)], "again")
        again = get_corpus(self.workspace, "again")
        with self.workspace.database.read() as connection:
            name = {entry.id: entry.name for entry in documents.entries(connection, again.id)}
            stored = mentions.of_corpus(connection, again.id)
        assert {checks.described(name[m.document], m.curated) for m in stored} == {
            checks.expected_mention(s) for s in reference.view().values() if s.is_exported
        }
        for annotator in {action.curator for action in reference.standing() if action.blind_in}:
            last_round = {
                action.blind_in: reference.round(annotator, action.blind_in, action)
                for action in reference.standing()
                if action.blind_in and action.curator == annotator
            }
            export_corpus(self.workspace, OUTSIDER, self.corpus, self.out, annotator=annotator)
            states = [
                reference.state(mention, annotator, last_round[imported.document])
                for mention, imported in reference.imported.items()
                if imported.document in last_round
            ]
            checks.check_file(self.out, states)


def _signature(state):
    """Return what two annotators must share to agree. None stands for no mention."""
    return state and (state.place, state.is_decided and frozenset(state.link), state.parts)
