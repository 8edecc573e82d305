from types import SimpleNamespace

import pytest

CASE = """\
1|t|Aspirin, gout, podagra, fits, rash and itch after heparin
1|a|
1\t0\t7\tAspirin\tChemical\tD000001
1\t9\t13\tgout\tDisease\tD000002
1\t15\t22\tpodagra\tDisease\tD000002
1\t24\t28\tfits\tDisease\tD000003
1\t30\t34\trash\tDisease
1\t39\t43\titch\tDisease
1\t50\t57\theparin\tChemical\tD000007
1\tCID\tD000001\tD000002\tNovel
"""


@pytest.fixture
def case(workspace, cli, file, tmp_path, save, stored_mentions, stored_relations, read_documents):
    """A corpus `c` with one relation, and short ways to change and read it."""
    cli("corpus", "import", file("in.txt", CASE), "--name", "c")
    ids = {m.curated.text: m.id for m in stored_mentions(workspace, "1", "c")}

    def said(relation):
        ends = [
            end.concept[-1] if end.concept else end.fragments[0] for end in relation.statement.ends
        ]
        return (relation.statement.type, *ends, *relation.statement.values.values())

    def export(name="out.xml", *options):
        cli("corpus", "export", "c", "--out", tmp_path / name, *options)
        return read_documents(tmp_path / name)[0]

    return SimpleNamespace(
        ids=ids,
        save=lambda kind, item=None, **fields: save(workspace, kind, item, corpus="c", **fields),
        link=lambda text, number, **fields: save(
            workspace, "choose", ids[text], corpus="c", link=[f"D00000{number}"], **fields
        ),
        relations=lambda **fields: stored_relations(workspace, "1", "c", **fields),
        said=lambda **fields: list(map(said, stored_relations(workspace, "1", "c", **fields))),
        export=export,
    )
