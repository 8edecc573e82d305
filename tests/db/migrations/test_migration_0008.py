"""Documents that were stored before relations and attributes were read get theirs."""

from contextlib import closing
from dataclasses import replace

from sqlalchemy import text

from core.corpus import file_labels
from core.corpus.documents import Collection, Relation
from core.formats.corpora.corpus_files import write_corpus_file
from tests.support.engines import on_each_engine
from tests.support.inputs import marked_up
from workflows.workspace.workspace import Workspace

BRAT = "T1\tDrug 0 1\ta\nT2\tDisease 2 3\tb\nA1\tNegation T2\nR1\tCauses Arg1:T1 Arg2:T2\n"


@on_each_engine
def test_it_reads_what_a_new_import_would(
    workspace, folder, cli, file, stored_mentions, stored_relations, take_back_to
):
    cli("corpus", "import", file("1.txt", "a b"), file("1.ann", BRAT), "--name", "c")
    expected = stored_mentions(workspace, "1", "c"), stored_relations(workspace, "1", "c")
    assert (expected[0][1].attributes, len(expected[1])) == ({"negated": "true"}, 1)
    with workspace.database.write() as connection:
        take_back_to(connection, "0007")
        assert connection.scalar(text("SELECT version_num FROM alembic_version")) == "0007"
    workspace.database.close()
    opened = Workspace(folder)
    with closing(opened.database):
        assert (stored_mentions(opened, "1", "c"), stored_relations(opened, "1", "c")) == expected


def test_a_model_s_relations_don_t_become_labels(
    workspace, folder, cli, tmp_path, monkeypatch, stored_relations, take_back_to
):
    ends = {"role1": {"identifier": "MESH:D000001"}, "role2": {"identifier": "MESH:D000002"}}
    by_pubtator = Relation("R1", {"type": "Cause", **ends})
    marked = Relation("R1", by_pubtator.infons | {"status": "predicted"})
    linked, unlinked = "[Aspirin|D000001] and [gout|D000002].", "[Aspirin] or [gout]."
    documents = [
        replace(marked_up(words, str(n)), relations=(relation,))
        for n, (words, relation) in enumerate(
            [(linked, by_pubtator), (f"{linked}.", marked), (unlinked, by_pubtator)]
        )
    ]
    write_corpus_file(tmp_path / "in.json", Collection(), documents)
    cli("corpus", "import", tmp_path / "in.json", "--name", "new")
    with monkeypatch.context() as earlier:
        earlier.setattr(file_labels, "predicted_relations", lambda *_: [])
        cli("corpus", "import", tmp_path / "in.json", "--name", "old")
    assert len(stored_relations(workspace, "2", "old")) == 1
    with workspace.database.write() as connection:
        take_back_to(connection, "0007")
    workspace.database.close()
    opened = Workspace(folder)
    with closing(opened.database):
        for corpus in ("old", "new"):
            assert [len(stored_relations(opened, name, corpus)) for name in "012"] == [1, 0, 0]
