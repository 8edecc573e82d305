"""Suggestions, verdicts, queues and exports, with the untrained model."""

import csv
import math
from dataclasses import replace

import pytest
from openpyxl import Workbook, load_workbook

from core.errors import CuralinkError
from core.formats.source import Source
from core.formats.term_files import read_terms
from core.linking.index.dense_index import SUGGESTING, DenseIndex
from core.synonymy.terms import Term
from tests.support.inputs import ADA, invented_concepts
from workflows.curation.outbox import receive
from workflows.synonymy import term_queues
from workflows.synonymy.models import open_suggester
from workflows.synonymy.verdicts import additions_to
from workflows.vocabularies.concepts import describe_concepts, search_concepts
from workflows.vocabularies.vocabularies import get_vocabulary, open_index

TABLE = """id\tname\tsynonyms\tparents\tsemantic_types
D000001\tKidney Failure\tRenal Failure\tD000003\tDisease
D000002\tHeart Failure\tCardiac Failure\t\tDisease
D000003\tKidney Diseases\t\t\tDisease
D000004\tCold\t\tD000006\tDisease
D000005\tCold\t\tD000007\tPhenomenon
D000006\tViral Infections\t\t\tDisease
D000007\tTemperature\t\t\tPhenomenon
"""
KIDNEY, HEART = "MESH:D000001", "MESH:D000002"


@pytest.fixture
def vocabulary(workspace, cli, file):
    cli("vocab", "import", file("v.tsv", TABLE), "--name", "v")
    return get_vocabulary(workspace, "v")


def suggested(cli, term):
    return [row["id"] for row in cli("synonyms", "suggest", term, "--vocab", "v", "--json").json]


def test_suggestions_work_untrained_and_say_who_answers(vocabulary, cli):
    ran = cli("synonyms", "suggest", "failures, renal", "--vocab", "v", "--json")
    best = ran.json[0]
    assert best.pop("score") > 0.8
    assert best == {"id": KIDNEY, "name": "Kidney Failure", "matched": "Renal Failure"}
    assert "untrained" in ran.err
    stranger = cli("synonyms", "suggest", "broken toe", "--vocab", "v", "--json").json
    assert sum(row["score"] for row in stranger) < 0.5
    assert "A term needs" in cli("synonyms", "suggest", " ", "--vocab", "v", fails=True).err


@pytest.mark.parametrize(
    ("context", "expected"),
    [
        ({"parents": ("viral infection",)}, "MESH:D000004"),
        ({"parents": ("temperatures",)}, "MESH:D000005"),
        ({"semantic_types": ("Disease",)}, "MESH:D000004"),
        ({"semantic_types": ("Phenomenon",)}, "MESH:D000005"),
    ],
)
def test_parents_and_types_tell_homonyms_apart(workspace, vocabulary, context, expected):
    best, second = open_suggester(workspace, vocabulary, None).suggest(Term("cold", **context), 2)
    assert best.concept == expected
    assert best.score > second.score


def test_a_name_that_training_hides_leaves_no_trace_in_the_evidence(workspace, vocabulary):
    suggester = open_suggester(workspace, vocabulary, None)
    name, *others = suggester.names.entry(HEART).names
    found = suggester.candidates(Term(name), lambda concept, other: other != name)
    names_found, names_it_has = found.evidence[found.concepts.index(HEART), 3:5]
    assert names_found == names_it_has == pytest.approx(math.log(len(others)))


def test_a_damaged_index_is_built_again(workspace, vocabulary, cli):
    cli("synonyms", "index", "--vocab", "v")
    (index,) = open_index(workspace, vocabulary).folder.rglob("*.faiss")
    index.write_bytes(index.read_bytes()[:100])
    assert suggested(cli, "heart failures")[0] == HEART


def test_a_compressed_index_finds_what_a_full_search_does(workspace, vocabulary, tmp_path):
    names = [name for concept in invented_concepts(600) for name in concept.names]
    encoder = open_suggester(workspace, vocabulary, None).model.judge.encoder
    queries = encoder.encode([f"{name}x" for name in names[:50]])
    vectors, compressed = encoder.encode(names), replace(SUGGESTING, most_names_searched_in_full=10)
    exact = DenseIndex.build(vectors, SUGGESTING).search(queries, 1)
    DenseIndex.build(vectors, compressed).save(tmp_path / "index")
    nearest = DenseIndex.load(tmp_path / "index").search(queries, 5)
    assert all(best in near for (best,), near in zip(exact, nearest, strict=True))


@pytest.mark.parametrize("relation", ["different", "broader", "narrower"])
def test_a_rejected_pair_stays_away_until_undone(
    workspace, vocabulary, cli, relation, save_verdict
):
    saved = save_verdict(workspace, relation, "Kidney collapse", KIDNEY)
    assert KIDNEY not in suggested(cli, "kidney-collapse")
    assert KIDNEY in suggested(cli, "kidney arrest")
    save_verdict(workspace, "undo", item=saved)
    assert KIDNEY in suggested(cli, "kidney-collapse")


def test_additions_reach_search_and_the_linker_at_once(
    workspace, vocabulary, cli, corpus_file, tmp_path, save_verdict, find_annotations, kind_fields
):
    documents, out = corpus_file({"1": "[Weak pumps] and [zebra fever]."}), tmp_path / "out.xml"
    cli("corpus", "import", documents, "--name", "c")
    save_verdict(workspace, "same", "weak pump", HEART)
    made = save_verdict(workspace, "new", "Zebra fever")
    again = save_verdict(workspace, "new", "zebra fever")
    (local,) = additions_to(workspace, vocabulary).local_concepts

    def linked():
        cli("link", documents, "--corpus", "c", "--out", out)
        return [mark.infons["identifier"] for mark in find_annotations(out, "1")]

    assert linked() == ["D000002", local]
    assert search_concepts(workspace, [vocabulary], "Disease", "weak pupm")[0].concept == HEART
    assert search_concepts(workspace, [vocabulary], "Disease", local)[0].concept == local
    assert suggested(cli, "zebra fevers")[0] == local
    assert describe_concepts(workspace, [vocabulary], [HEART])[HEART].synonyms == (
        "Cardiac Failure",
    )
    synonym = save_verdict(workspace, "same", "striped fever", local)
    for verdict in (synonym, again, made):
        save_verdict(workspace, "undo", item=verdict)
    late = {"client": "c", "seq": 1, "vocabulary": "v", "item": ""}
    late |= kind_fields(workspace, "same", "judge")
    assert receive(workspace, ADA, [late | {"term": "a", "concept": local}]).refused
    assert local not in (*linked(), *suggested(cli, "striped fever"))


def test_a_later_decision_overrules_an_accepted_synonym(
    workspace,
    vocabulary,
    cli,
    corpus_file,
    tmp_path,
    save_verdict,
    save,
    stored_mention,
    find_annotations,
):
    documents, out = corpus_file({"1": "A [weak pump]."}), tmp_path / "out.xml"
    cli("corpus", "import", documents, "--name", "c")
    save_verdict(workspace, "same", "weak pump", HEART)
    save(workspace, "no_concept", stored_mention(workspace, "1", "weak pump", "c").id, corpus="c")
    cli("link", documents, "--corpus", "c", "--out", out)
    assert find_annotations(out, "1")[0].infons["identifier"] == "-"


def test_signs_keep_terms_apart(
    workspace, vocabulary, cli, corpus_file, tmp_path, save_verdict, find_annotations
):
    documents, out = corpus_file({"1": "[ER+ tumors], [ER- tumors]."}), tmp_path / "out.xml"
    cli("corpus", "import", documents, "--name", "c")
    save_verdict(workspace, "same", "ER+ tumor", HEART)
    save_verdict(workspace, "same", "ER(-) tumor", KIDNEY)
    cli("link", documents, "--corpus", "c", "--out", out)
    assert [a.infons["identifier"] for a in find_annotations(out, "1")] == ["D000002", "D000001"]


def test_a_queue_follows_a_new_release(workspace, vocabulary, cli, file, save_verdict):
    cli("vocab", "import", file("o.tsv", "id\tname\n1\trenal failures\n"), "--name", "2nd list")
    cli("synonyms", "align", "2nd list", "--vocab", "v")
    cli("vocab", "import", file("v.tsv", "id\tname\talt_ids\nX:1\tA\tD000001\n"), "--name", "v")
    release = get_vocabulary(workspace, "v")
    term_queues.rank_again(
        workspace, ADA, release, term_queues.list_term_lists(workspace, release)[0].id
    )
    (queue,) = term_queues.list_term_lists(workspace, release)

    def offered():
        (term,) = term_queues.term_details(workspace, release, queue, ["id _2nd_list:1"])
        return [suggestion.concept for suggestion in term.suggestions]

    assert offered() == ["X:1"]
    save_verdict(workspace, "different", "Renal failures", KIDNEY)
    assert offered() == []


def test_verdicts_outlive_a_release_and_follow_a_merged_id(
    workspace, vocabulary, cli, file, save_verdict
):
    save_verdict(workspace, "same", "weak pump", KIDNEY)
    save_verdict(workspace, "same", "weak pump", HEART)
    cli(
        "vocab",
        "import",
        file("v.tsv", "id\tname\talt_ids\nX:1\tPump failure\tD000002\n"),
        "--name",
        "v",
    )
    assert additions_to(workspace, get_vocabulary(workspace, "v")).names == [("X:1", "weak pump")]
    cli("vocab", "import", file("v.tsv", "id\tname\nX:2\tWeak knees\n"), "--name", "v")
    assert suggested(cli, "weak pump") == ["X:2"]


@pytest.mark.parametrize(
    "fields", [{"term": " "}, {"term": 5}, {"concept": None}, {"verdict": "x"}]
)
def test_a_bad_verdict_is_refused_without_a_trace(workspace, vocabulary, fields, kind_fields):
    sent = {"client": "c", "seq": 1, "vocabulary": "v", "item": ""}
    sent |= kind_fields(workspace, "same", "judge")
    receipt = receive(workspace, ADA, [sent | {"term": "a", "concept": HEART} | fields])
    assert len(receipt.refused) == 1
    assert additions_to(workspace, vocabulary).verdicts == []


def test_a_list_and_an_alignment_fill_queues(workspace, vocabulary, cli, file):
    terms = file("terms.txt", "broken toe\nfailure, cardiac\n\nBroken toe\n")
    assert "2 terms" in cli("synonyms", "queue", terms, "--vocab", "v").out
    cli("synonyms", "queue", terms, "--vocab", "v")
    other = file("o.tsv", "id\tname\tparents\nO:1\tcold\tO:2\nO:2\ttemperature\t\n")
    cli("vocab", "import", other, "--name", "other")
    cli("synonyms", "align", "other", "--vocab", "v")
    aligned, listed = term_queues.list_term_lists(workspace, vocabulary)
    assert [t for _, t, _ in term_queues.listed_terms(workspace, listed)] == [
        "failure, cardiac",
        "broken toe",
    ]
    (cold,) = term_queues.term_details(workspace, vocabulary, aligned, ["id O:1"])
    assert (cold.term.parents, cold.suggestions[0].concept) == (("temperature",), "MESH:D000005")
    assert "with itself" in cli("synonyms", "align", "v", "--vocab", "v", fails=True).err


def test_term_lists_as_people_save_them(file, tmp_path):
    terms = ["failure, cardiac", "NA"]
    book = Workbook()
    for term in terms:
        book.active.append([term])
    book.save(tmp_path / "a.xlsx")
    for path in (
        tmp_path / "a.xlsx",
        file("a.txt", "\n".join(terms).encode("utf-16")),
        file("a.csv", 'My list\nn,Term\n1,"failure, cardiac"\n2,NA\n'),
    ):
        assert read_terms(Source(path)) == terms
    like_headers = ["Asthma", "Birth, Term", "Label", "Deafness", "Anemia, Hemolytic"]
    for start in (0, 1):
        assert (
            read_terms(Source(file("c.txt", "\n".join(like_headers[start:]))))
            == like_headers[start:]
        )
    assert read_terms(Source(file("d.txt", "Term\nBirth, Term\n"))) == ["Birth, Term"]
    with pytest.raises(CuralinkError, match="line 2: a term has over"):
        read_terms(Source(file("b.txt", f"a\n{'b' * 2000}\n")))


def test_the_queue_of_mention_strings(
    workspace, vocabulary, cli, corpus_file, save, stored_mention
):
    text = (
        "[Weak pump|D000002] ([WP|D000002]), [weak pumps|D000002], [heart failures|D000002], "
        "[nephropathy|D000003], [both|D000001;D000002], [odd|X:1], [open]."
    )
    cli("corpus", "import", corpus_file({"1": text}), "--name", "c")
    cli(
        "corpus", "import", corpus_file({"2": "[Secret|D000001]"}), "--name", "c", "--split", "test"
    )

    def queued():
        terms = term_queues.missing_mention_strings(workspace, ADA, vocabulary).values()
        return [(queued.term.text, queued.links) for queued in terms]

    assert queued() == [("Weak pump", [(HEART, 2)]), ("nephropathy", [("MESH:D000003", 1)])]
    save(
        workspace,
        "choose",
        stored_mention(workspace, "1", "open", "c").id,
        corpus="c",
        link=[KIDNEY],
    )
    assert queued()[-1] == ("open", [(KIDNEY, 1)])


def test_scoring_a_file_keeps_its_rows(vocabulary, cli, file, tmp_path):
    pairs = file("p.tsv", 'n\tterm2\tterm1\n1\t-5" gap\tgaps, -5\n2\tfever\tbroken toe\n')
    cli("synonyms", "score", pairs, "--vocab", "v", "--out", tmp_path / "out.tsv")
    with (tmp_path / "out.tsv").open() as out:
        rows = list(csv.DictReader(out, delimiter="\t"))
    assert [(r["n"], r["term2"], r["synonymous"], r["ubert_score"]) for r in rows] == [
        ("1", "'-5\" gap", "1", ""),
        ("2", "fever", "0", ""),
    ]
    for content, message in (
        ("a\tb\n", "line 1: no header"),
        ("term1\tterm2\na\t\n", "line 2: a term"),
    ):
        bad = file("bad.tsv", content)
        assert (
            message
            in cli(
                "synonyms", "score", bad, "--vocab", "v", "--out", tmp_path / "o.tsv", fails=True
            ).err
        )


@pytest.fixture
def judged(workspace, vocabulary, save_verdict):
    save_verdict(workspace, "same", '=1+1 "pump"', HEART)
    save_verdict(workspace, "broader", "acute kidney failure", KIDNEY, termConcept="DOID:3021")
    save_verdict(workspace, "narrower", "organ failure", KIDNEY, termConcept="my id")
    save_verdict(workspace, "same", "renal collapse", KIDNEY, termConcept="http://example.org/t/7")
    save_verdict(workspace, "new", "fièvre #5")
    save_verdict(workspace, "different", "liver failure", KIDNEY)
    save_verdict(workspace, "unsure", "failure")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:::sssom")
def test_the_sssom_package_validates_the_export(judged, cli, tmp_path):
    from sssom.parsers import parse_sssom_table
    from sssom.validators import validate

    out = tmp_path / "v.sssom.tsv"
    files = cli("synonyms", "export", "--vocab", "v", "--out", out, "--json").json["files"]
    accepted, rejected = map(parse_sssom_table, files)
    for verdict in (accepted, rejected):
        assert not any(report.results for report in validate(verdict, fail_on_error=True).values())
    assert sorted(accepted.df[["subject_id", "subject_label", "predicate_id"]].values.tolist()) == [
        ["", '=1+1 "pump"', "skos:exactMatch"],
        ["", "fièvre #5", "skos:exactMatch"],
        ["DOID:3021", "acute kidney failure", "skos:broadMatch"],
        ["ID:my%20id", "organ failure", "skos:narrowMatch"],
        ["ns4:7", "renal collapse", "skos:exactMatch"],
    ]
    assert rejected.df[["subject_type", "predicate_modifier", "object_id"]].values.tolist() == [
        ["rdfs literal", "Not", KIDNEY]
    ]


def test_tables_keep_text_as_text(judged, cli, tmp_path):
    for name in ("v.csv", "v.xlsx"):
        cli("synonyms", "export", "--vocab", "v", "--out", tmp_path / name)
    rows = list(csv.DictReader((tmp_path / "v.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[0]["term"], rows[0]["concept_name"]) == ('\'=1+1 "pump"', "Heart Failure")
    assert rows[-1]["verdict"] == "unsure"
    cell = load_workbook(tmp_path / "v.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ('=1+1 "pump"', "s")
