"""Audit lists the relations that lost a mention or left the schema, and can remove them."""

import csv

import pytest

from core.audit.findings import Problem
from core.errors import CuralinkError
from tests.support.inputs import ADA
from workflows.audit.audit import current_audit
from workflows.audit.audit_fixes import Fixer
from workflows.corpora.corpora import get_corpus


def test_the_findings_follow_each_action(workspace, case):
    corpus = get_corpus(workspace, "c")

    def audited():
        audit = current_audit(workspace, ADA, corpus)
        return audit, [f for f in audit.findings if f.relation]

    case.save("relate", "1", type="CID", ends=["D000007", "D000003"])
    assert audited()[1] == []
    case.save("reshape", case.ids["Aspirin"], type="Gene")
    rejection = case.save("not_entity", case.ids["fits"])
    audit, (lone, misfit) = audited()
    assert (lone.problem, misfit.problem) == (Problem.LONE_RELATION, Problem.MISFIT_RELATION)
    assert misfit.reason("+".join) == (
        "MESH:D000001 → CID → MESH:D000002. CID relates Chemical to Disease, not Gene to Disease."
    )
    workspace.caches.clear()
    assert audited()[1] == [lone, misfit]
    case.save("undo", rejection)
    stale = Fixer(workspace, corpus, audit)
    with pytest.raises(CuralinkError, match="changed meanwhile"):
        stale.apply(ADA, stale.fix(lone))
    audit, (misfit,) = audited()
    fixer = Fixer(workspace, corpus, audit)
    fixer.apply(ADA, fixer.fix(misfit))
    assert (audited()[1], case.said()) == ([], [("CID", "7", "3")])


def test_the_commands_list_relations_and_the_schema(case, cli, file, tmp_path):
    case.save("not_entity", case.ids["Aspirin"])
    cli("corpus", "relations", "c", "--out", tmp_path / "r.csv")
    with (tmp_path / "r.csv").open(encoding="utf-8-sig") as table:
        (row,) = csv.DictReader(table)
    assert (row["second_id"], row["values"]) == ("MESH:D000002", "novel=Novel")
    assert "exports leave it out" in row["problem"]
    (relation,) = cli("corpus", "schema", "c", "--json").json["relations"]
    assert (relation["pairs"], relation["values"]) == (
        [["Chemical", "Disease"]],
        {"novel": ["Novel", "No"]},
    )
    cli("corpus", "guidelines", "c", "--set", file("g.txt", "Sjögren’s\r\nrule".encode("utf-16")))
    assert cli("corpus", "guidelines", "c", "--json").json == {"text": "Sjögren’s\nrule"}
    case.save("unsure", case.ids["fits"], note="Or fit?")
    assert cli("corpus", "questions", "c", "--json").json[0]["comments"] == [
        "ada is unsure: Or fit?"
    ]
