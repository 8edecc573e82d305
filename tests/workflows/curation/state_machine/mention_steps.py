"""Deciding on mentions and editing them, one by one and in bulk."""

from dataclasses import replace
from functools import partial

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from db.corpora import documents, mentions
from db.curation import actions
from tests.support.inputs import ADA
from tests.workflows.curation.state_machine import checks
from tests.workflows.curation.state_machine.choices import (
    EITHER,
    ON_OFFERS,
    PEOPLE,
    mention_picks,
    names,
    people,
    pick,
    picks,
)
from tests.workflows.curation.state_machine.corpus import (
    HEPATIC,
    IMPORTED,
    PLAIN,
    RAW,
    RENAL,
    SPLIT,
    ends,
    places_of,
    starts,
    unmarked_words,
)
from tests.workflows.curation.state_machine.reference import (
    SIDE_EFFECTS,
    Action,
    Change,
    State,
)
from workflows.curation.bulk_accept import bulk_accept, plan_bulk_accept
from workflows.curation.composites import relabel_composites


class MentionSteps:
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

    @rule(person=people, colleague=people, document=names, verdict=st.sampled_from(ON_OFFERS))
    def add_then_work_on_an_offer(self, person, colleague, document, verdict):
        self.add(person, document, longer=False)
        self.decide(colleague, -1, verdict, 0, "mention", 0)

    @rule(person=people, colleague=people, verdict=st.sampled_from(ON_OFFERS))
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
