"""Changes to the hits of a search, merged concepts, a renamed type, and releases."""

from functools import partial

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from core.search.changes import Mark, Relink, Remove, Retype, SetValues
from core.search.query import HitStatus, Query
from tests.support.inputs import ADA
from tests.workflows.curation.state_machine.choices import OUTSIDER, people, pick, picks
from tests.workflows.curation.state_machine.corpus import FEVER, PLAIN, RASH, RENAL, places_of
from tests.workflows.curation.state_machine.reference import Action, Change, State
from workflows.corpora.export import export_corpus
from workflows.releases.changes import changes_since
from workflows.releases.export import export_release
from workflows.releases.freeze import freeze_release
from workflows.search.concordance import search
from workflows.search.preview import Reach, preview_change, preview_merge, preview_renaming
from workflows.search.saving import save_change

_EVERYWHERE = Reach(test_split=True, lost_relations=True)


class SearchSteps:
    release = None

    def search(self, person, query):
        found = search(self.workspace, person, self.corpus, query)
        return found, [hit for hit in found.hits if hit.status is not HitStatus.NOT_ENTITY]

    def save_preview(self, person, preview, changes, allowed):
        targets = set(preview.operation.mentions) if preview.operation else set()
        assert targets == {change.mention for change in changes}
        action = Action(0, person.name, "change", changes)
        documents = {self.reference.imported[mention].document for mention in targets}
        is_for_all = any(change.kind == "ids" for change in changes)
        action.document = min(documents) if len(documents) == 1 and not is_for_all else None
        act = partial(self.save_twice, person, preview)
        return action if preview.operation and self.attempt(act, action, allowed) else None

    def save_twice(self, person, preview):
        for _ in range(2):
            save_change(self.workspace, person, preview.operation)

    def reachable(self, person, mentions):
        view, blind = self.reference.view(person.name), self.reference.blind()
        return {m: view[m] for m in mentions if view[m].document not in blind}

    @rule(
        person=people,
        kind=st.sampled_from(["relink", "remove", "attribute", "retype"]),
        concept=st.sampled_from([FEVER, RASH]),
        unticked=picks,
    )
    def change_hits(self, person, kind, concept, unticked):
        found, hits = self.search(person, Query(type="Disease"))
        view = self.reference.view(person.name)
        assert {hit.mention for hit in hits} == {
            mention
            for mention, state in view.items()
            if state.is_entity and state.type == "Disease"
        }
        hits = [hit for number, hit in enumerate(hits) if (number + unticked) % 3]
        states = self.reachable(person, (hit.mention for hit in hits))
        if kind == "relink":
            change, link = Relink((concept,)), {"link": (concept,), "composite": False, "parts": ()}
            changes = [
                Change(mention, "link", link, state, bulk=True)
                for mention, state in states.items()
                if (state.link != (concept,) or state.unsure) and len(state.link or ()) < 2
            ]
        elif kind == "remove":
            change = Remove()
            changes = [Change(m, "remove", shown=state, bulk=True) for m, state in states.items()]
        elif kind == "attribute":
            change = SetValues({"negated": "true"})
            changes = [
                Change(mention, "attribute", {"negated": "true"})
                for mention, state in states.items()
                if "negated" not in state.given_attributes
            ]
        else:
            change = Retype("Chemical")
            taken = {state.place for state in view.values() if state.is_entity}
            changes = [
                Change(mention, "edit", {"type": "Chemical"}, state, carries=bool(state.status))
                for mention, state in states.items()
                if (state.document, "Chemical", state.start, state.end) not in taken
            ]
        preview = preview_change(
            self.workspace, person, self.corpus, change, found, hits, _EVERYWHERE
        )
        self.save_preview(person, preview, changes, True)

    @rule(person=people, link=st.sampled_from([None, (RASH,)]), unticked=picks)
    def mark_all(self, person, link, unticked):
        places = [
            State(document, "Disease", start, end, exists=False)
            for document, start, end in places_of("cough")
            if PLAIN[document][start:end].lower() == "cough"
        ]
        found = search(self.workspace, person, self.corpus, Query("cough"))
        name = dict(zip(sorted({hit.document for hit in found.hits}), PLAIN, strict=True))
        at = {
            h: State(name[h.document], "Disease", h.start, h.end, exists=False) for h in found.hits
        }
        assert set(at.values()) == set(places)
        places.remove(pick(places, unticked))
        change, hits = Mark("Disease", link), [hit for hit in at if at[hit] in places]
        preview = preview_change(
            self.workspace, person, self.corpus, change, found, hits, _EVERYWHERE
        )
        free = [place for place in places if self.can_be_marked(place)]
        assert [(row.document, row.start) for row in preview.changed] == [
            (place.document, place.start) for place in free
        ]
        if not free:
            return
        action, documents = Action(0, person.name, "change"), {place.document for place in free}
        action.document = min(documents) if len(documents) == 1 else None
        suggested = {s.place: m for m, s in self.reference.view().items() if s.is_suggestion}
        self.attempt(partial(self.save_twice, person, preview), action, True)
        for place in free:
            mention = (
                suggested.get(place.place)
                or self.suggestion_at(person, place)
                or self.newest_at(place)
            )
            action.changes.append(Change(mention, "add", {"exists": True}, bulk=True))
            if link:
                values = {"link": link, "composite": False, "parts": ()}
                action.changes.append(Change(mention, "link", values, place, bulk=True))

    def can_be_marked(self, place):
        near = [
            state
            for state in self.reference.view().values()
            if state.exists and state.document == place.document
            if state.start < place.end and place.start < state.end
        ]
        own = [state for state in near if state.is_suggestion and state.place == place.place]
        others = [state for state in near if state not in own]
        is_ruled_on = any(
            state.place == place.place or (state.is_entity and state.place[2:] == place.place[2:])
            for state in others
        )
        overlaps = not own and any(state.is_entity for state in others)
        return not (is_ruled_on or overlaps or place.document in self.reference.blind())

    @rule(person=people, old=st.sampled_from([RASH, RENAL]))
    def merge_and_take_back(self, person, old):
        """It is undone at once, since what the model predicts after a merge isn't modelled."""
        _, hits = self.search(person, Query(concept=old))
        view = self.reference.view(person.name)
        assert {hit.mention for hit in hits} == {
            mention for mention, state in view.items() if state.is_entity and old in state.concepts
        }
        states = self.reachable(person, (hit.mention for hit in hits))
        changes = [Change(mention, "ids", {old: FEVER}) for mention in states]
        preview = preview_merge(self.workspace, person, self.corpus, old, FEVER)
        self.check_and_take_back(self.save_preview(person, preview, changes, True))

    @rule(person=people, concept=picks)
    def rename_decide_and_take_back(self, person, concept):
        if not any(s.is_entity and s.type == "Disease" for s in self.reference.view().values()):
            return
        preview = preview_renaming(self.workspace, ADA, self.corpus, "Disease", "Disorder")
        action = self.save_preview(ADA, preview, [], True)
        before = {
            m
            for m, s in self.reference.view(person.name).items()
            if s.is_entity and s.type == "Disease"
        }
        assert {hit.mention for hit in self.search(person, Query(type="Disorder"))[1]} == before
        self.decide(person, concept, "choose", concept, "mention", 0)
        self.take_back_for_good(action)

    def check_and_take_back(self, action):
        pick(self.tabs, self.last_id).check(self.workspace, self.reference)
        self.take_back_for_good(action)

    def take_back_for_good(self, action):
        self.turn(action, "ada")
        assert action.undone
        action.is_final = True

    @precondition(lambda self: self.release is None and self.last_id % 3 == 1)
    @rule()
    def freeze(self):
        def act():
            self.release = freeze_release(self.workspace, OUTSIDER, self.corpus, "first")

        self.attempt(act, action := Action(0, OUTSIDER.name, "release"), True)
        action.is_final = True
        export_corpus(self.workspace, OUTSIDER, self.corpus, path := self.out.with_suffix(".jsonl"))
        self.frozen = path.read_bytes()

    def check_release(self):
        """It has the bytes of its time, and says that nothing has changed only if nothing has."""
        path = self.out.with_suffix(".jsonl")
        export_release(self.workspace, OUTSIDER, self.corpus, self.release, path)
        assert path.read_bytes() == self.frozen
        export_corpus(self.workspace, OUTSIDER, self.corpus, path)
        changes = changes_since(self.workspace, OUTSIDER, self.corpus, self.release).changes
        assert changes or _without_completeness(path.read_bytes()) == _without_completeness(
            self.frozen
        )


def _without_completeness(lines):
    return lines.replace(b'"complete": true', b'"complete": false')
