import gc
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from workflows.corpora.corpora import corpus_vocabularies, get_corpus
from workflows.vocabularies.vocabularies import open_index
from workflows.workspace.caches import cached
from workflows.workspace.change_feed import Follower, documents_revision, labels_revision
from workflows.workspace.workspace import Workspace


def test_a_result_is_kept_until_its_stamp_changes_or_newer_ones_push_it_out(workspace):
    stamps, computed = {"a": 1, "b": 1, "c": 1}, []

    @cached(size=2, stamp=lambda _, key: stamps[key])
    def compute(_, key):
        computed.append(key)

    for key in "aab":
        compute(workspace, key)
    stamps["a"] = 2
    for key in "abcba":
        compute(workspace, key)
    assert "".join(computed) == "abaca"


def test_what_a_workspace_cached_goes_with_it(sample):
    other = Workspace(sample.root)
    vocabulary = corpus_vocabularies(other, get_corpus(other, "sample"))[0]
    index = weakref.ref(open_index(other, vocabulary))
    assert index() is open_index(other, vocabulary)
    assert index() is not open_index(sample, vocabulary)
    other.database.close()
    del other
    gc.collect()
    assert index() is None


class Recorder(Follower):
    fails = False

    def _apply(self, connection, changes, is_revised):
        if self.fails:
            raise OSError
        self.seen = changes.mention_ids, is_revised

    def look(self):
        with self.up_to_date():
            return self.seen


def test_a_follower_gets_each_change_once_and_again_after_an_error(
    sample, cli, corpus_file, stored_mention, save
):
    corpus = get_corpus(sample, "sample").id
    follower = Recorder(sample, corpus)
    assert follower.look() == (set(), True)
    before = documents_revision(sample, corpus), labels_revision(sample, corpus)

    mention = stored_mention(sample, "S02", "renal and hepatic failure").id
    action = save(sample, "no_concept", mention)
    follower.fails = True
    with pytest.raises(OSError):  # noqa: PT011
        follower.look()
    follower.fails = False
    assert [follower.look(), follower.look()] == [({mention}, False), (set(), False)]
    assert documents_revision(sample, corpus) == before[0]
    assert labels_revision(sample, corpus) != before[1]

    save(sample, "undo", action)
    assert follower.look() == ({mention}, False)
    cli("corpus", "import", corpus_file({"new": "A [cough]."}), "--name", "sample")
    assert follower.look() == (set(), True)


def test_threads_that_ask_together_share_one_result(workspace):
    together = threading.Barrier(3)

    @cached(size=1, stamp=lambda _: together.wait() * 0, once=True)
    def slow(_):
        time.sleep(0.05)
        return object()

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(slow, [workspace] * 3))) == 1
