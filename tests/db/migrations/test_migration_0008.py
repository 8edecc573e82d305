"""Documents that were stored before relations and attributes were read get theirs."""

from contextlib import closing

from sqlalchemy import text

from tests.support.engines import on_each_engine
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
