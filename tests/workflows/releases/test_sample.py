import pytest

from core.curation.teams import AssignmentMode, Person, TeamRole
from core.errors import CuralinkError
from db.curation import actions
from tests.support.inputs import ADA
from workflows.curation.history import history, last_action, undo_action
from workflows.releases.checking import CheckRequest, check_reply
from workflows.releases.sample import changed_since, draw_sample, open_sample, sampled_mentions
from workflows.releases.sheet import data_sheet
from workflows.teams.assign import assign
from workflows.teams.policy import AccessError

BO, CY = (Person(name, TeamRole.CURATOR) for name in ("bo", "cy"))


class Checking:
    def __init__(self, small):
        self.workspace, self.corpus = small.workspace, small.corpus
        self.release = small.freeze("v1", with_predictions=True)

    def draw(self, size, person=ADA):
        draw_sample(self.workspace, person, self.corpus, self.release, size)
        return [item.mention for item in self.sample().items]

    def sample(self, person=ADA):
        return open_sample(self.workspace, person, self.corpus, self.release)

    def send(self, person, *operations, place=None):
        message = {
            "place": place or f"{self.workspace.id} {self.release.id}",
            "operations": [{"client": person.name} | operation for operation in operations],
        }
        request = CheckRequest.model_validate(message)
        return check_reply(self.workspace, person, self.corpus, self.release, request)

    def newest(self):
        return last_action(self.workspace, ADA, self.corpus)

    def text(self):
        return data_sheet(self.workspace, ADA, self.release).paragraph


def judge(seq, mention, verdict, seen=0):
    return {"kind": "judge", "seq": seq, "mention": mention, "verdict": verdict, "seen": seen}


@pytest.fixture
def checking(small):
    return Checking(small)


def test_a_sample_only_grows_and_keeps_its_order(checking):
    first = checking.draw(3)
    undo_action(checking.workspace, ADA, checking.newest())
    assert checking.sample().items == []
    assert checking.draw(2, BO) == first[:2]
    with pytest.raises(CuralinkError, match="can only grow"):
        checking.draw(2)
    everything = checking.draw(100)
    extension = checking.newest()
    assert everything[:3] == first
    assert len(set(everything)) == checking.sample().population
    checking.send(ADA, judge(1, first[0], "right"), judge(2, first[2], "wrong_link"))
    assert "only the first 1 had been checked, so this estimate is provisional" in checking.text()
    assert "extended from 2" in checking.text()
    with pytest.raises(CuralinkError, match="have verdicts"):
        undo_action(checking.workspace, ADA, extension)


def test_a_verdict_acts_once_and_is_undone(checking, small):
    first, second = checking.draw(2)
    shown = checking.send(BO).items
    assert [item.mention for item in shown] == [first, second]
    assert all(item.pieces[1] == item.text and item.concepts[0].name for item in shown)
    assert not {"predicted", "imported"} & set(checking.send(BO).model_dump_json().split('"'))
    sent = [judge(1, first, "right"), judge(2, second, "cant_tell")]
    sent += [{"kind": "undo", "seq": 3, "of": {"client": "bo", "seq": 2}}]
    sent += [judge(4, second, "wrong_link")]
    before = checking.workspace.database.query(actions.last_id)
    for _ in range(2):
        reply = checking.send(BO, *sent)
        assert (reply.receipt.acknowledged, reply.receipt.refused) == ({"bo": 4}, [])
        assert [made.verdict for made in reply.verdicts] == ["right", "wrong_link"]
    assert checking.workspace.database.query(actions.last_id) == before + 4
    assert "right in 1 of 2: 50.0%" in checking.text()

    sampled = sampled_mentions(checking.workspace, checking.release, checking.sample().items)
    assert changed_since(checking.workspace, checking.release, sampled) == set()
    small.save("no_concept", second)
    assert changed_since(checking.workspace, checking.release, sampled) == {second}
    assert "right in 1 of 2: 50.0%" in checking.text()


def test_another_verdict_is_a_conflict_and_a_stray_one_is_refused(checking):
    (mention,) = checking.draw(1)
    checking.send(BO, judge(1, mention, "right"))
    reply = checking.send(CY, judge(1, mention, "wrong_link"), judge(2, 999, "right"))
    conflicting, stray = reply.receipt.refused
    assert (conflicting.conflict.curator, reply.verdicts[0].curator) == ("bo", "bo")
    assert "isn't in the sample" in stray.reason
    overruling = judge(3, mention, "wrong_link", conflicting.conflict.seen)
    assert checking.send(CY, overruling, place="other 1").receipt.refused
    assert checking.send(CY, overruling).verdicts[0].verdict == "wrong_link"
    undo_action(checking.workspace, CY, checking.newest())
    assert checking.sample().verdicts[0].curator == "bo"


def test_an_annotator_sees_no_verdict_in_their_blind_document(checking):
    workspace, corpus = checking.workspace, checking.corpus
    checking.draw(100)
    item = next(item for item in checking.send(BO).items if item.document == "1")
    checking.send(BO, judge(1, item.mention, "wrong_link"))
    verdict = checking.newest()
    assign(workspace, ADA, corpus, ["cy", "di"], AssignmentMode.BLIND, names=["1"])
    with pytest.raises(AccessError, match="annotating blind"):
        checking.sample(CY)
    assert verdict.id not in [action.id for action, _ in history(workspace, corpus, CY).actions]
    undo_action(workspace, BO, verdict)
    assert checking.sample().verdicts == {}
