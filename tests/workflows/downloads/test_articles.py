"""Articles by PMID or PMCID."""

import io
import json
from itertools import pairwise

import pytest
from openpyxl import Workbook

from core.downloads.article_ids import parse_ids
from core.errors import CuralinkError
from tests.support import public_sites as public
from tests.support.public_sites import CAPTCHA, Reply
from workflows.corpora.corpora import get_corpus
from workflows.downloads.download_articles import uploaded_ids


def test_articles_come_in_paced_batches_and_the_missing_are_listed(cli, download, mirror, clock):
    for pmid in range(1, 200):
        mirror.add_article(pmid, f"Case {pmid} had [gout|D000001].", pmc_number=pmid + 1)
    times, reply_to = [], mirror.reply_to
    mirror.reply_to = lambda address: times.append(clock.now) or reply_to(address)
    ids = [*map(str, range(1, 204)), "PMC2", "PMC999"]
    assert download("articles", *ids)["missing"] == ["200", "201", "202", "203", "PMC999"]
    assert [address.count(",") + 1 for address in mirror.asked] == [100, 100, 3, 1, 1]
    assert min(b - a for a, b in pairwise(times)) > 1 / 3
    stats = cli("corpus", "stats", "articles", "--json").json
    assert (stats["documents"], stats["annotations"]) == (200, 0)
    unknown = [str(number) for number in range(300, 330)]
    said = cli("download", "articles", *ids, *unknown, "--yes").out
    assert " ".join(["200", "201", "202", "203", "PMC999", *unknown]) in said
    assert [address.count(",") + 1 for address in mirror.asked[5:]] == [34, 1]


def test_when_no_article_is_returned_nothing_is_made(cli, failure, mirror, folder, cached_files):
    assert "No article was returned for 7, PMC8" in failure("articles", 7, "PMC8")
    mirror.first[public.PUBTATOR].append(Reply(b'{"PubTator3": []}'))
    assert "No article was returned for 7" in failure("articles", 7)
    assert (cli("corpus", "list", "--json").json, cached_files()) == ([], [])


@pytest.mark.parametrize(
    "fault",
    [
        Reply(b"", 429),
        Reply(b'[{"documents": [', announces_length=False),
        Reply(b'{"title": "Bad gateway"}'),
        CAPTCHA,
    ],
)
def test_a_failed_run_goes_on_where_it_stopped(
    download, failure, mirror, folder, fault, cached_files
):
    mirror.add_article(1, "Gout.", pmc_number=5)
    address = public.BIOC_PMC.format("PMC5")
    mirror.first[address] += [fault] * 5
    assert f"https://{address}" in failure("articles", 1, "PMC5")
    assert cached_files() == ["1.json"]
    mirror.first.clear()
    report = download("articles", 1, "PMC5")
    assert (report["from_cache"], report["missing"]) == (1, [])


UPDATING = Reply(
    b'{"detail": "We are currently updating the Database. Please try again later"}', 400
)


def test_pubtator_s_update_is_not_taken_for_not_found(download, failure, mirror):
    mirror.add_article(1, "Gout.")
    mirror.first[public.PUBTATOR] += [UPDATING] * 7
    assert "since it is updating its database. Try again later" in failure("articles", 1)
    assert download("articles", 1)["missing"] == []


def test_pmc_s_other_empty_reply_is_not_found(download, mirror):
    mirror.add_article(1, "Gout.")
    mirror.files[public.BIOC_PMC.format("PMC5")] = b"No record can be found for the input: pmc5"
    assert download("articles", 1, "PMC5")["missing"] == ["PMC5"]
    assert len(mirror.asked) == 2


def test_a_search_adds_its_best_hits_and_says_what_it_left_out(download, mirror, split_sizes):
    for pmid in range(1, 131):
        mirror.add_article(pmid, "Ménière's & gout." if pmid > 5 else "Gout.")
    mirror.first[public.ESEARCH].append(Reply(b'{"esearchresult": {"ERROR": "Backend failed"}}'))
    assert download("articles", 1, "--search", "Ménière's & gotu")["warnings"] == [
        "PubMed didn't use as typed: gotu.",
        "Only the 100 best matches of 125 were taken; narrow the search, or ask for more (--most).",
    ]
    assert split_sizes("articles") == {"train": 101}
    report = download("articles", "--search", "Ménière's", "--most", 200)
    assert (report["from_cache"], report["warnings"]) == (100, [])
    assert split_sizes("articles") == {"train": 126}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--search", "gotu"], "PubMed found nothing for the search; change it. PubMed didn't"),
        (["--search", "Gout", "--most", 10_000], "Take from 1 to 9,999"),
        ([1, "--most", 5], "add --search"),
    ],
)
def test_a_search_that_gives_nothing_makes_nothing(cli, failure, mirror, options, message):
    mirror.add_article(1, "Gout.")
    assert message in failure("articles", *options)
    assert cli("corpus", "list", "--json").json == []


def test_a_damaged_copy_of_an_article_is_mended_by_a_refresh(download, failure, mirror, folder):
    mirror.add_article(1, "Gout.")
    download("articles", 1)
    next(folder.rglob("1.json")).write_text("{")
    assert "--refresh" in failure("articles", 1)
    assert download("articles", 1, "--refresh")["from_cache"] == 0


def test_a_full_text_is_named_by_the_id_that_was_asked_for(
    download, mirror, tmp_path, read_documents
):
    mirror.add_article(1, "Open, on [gout|D000001].", pmc_number=2)
    mirror.add_article(2, "Closed.")
    download("articles", 1, "--out", tmp_path)
    report = download("articles", 1, 2, "PMC2", "--full-text", "--out", tmp_path)
    saved = read_documents(tmp_path / "articles-2.json")
    assert [(document.id, len(document.passages)) for document in saved] == [
        ("1", 2),
        ("2", 1),
        ("PMC2", 2),
    ]
    assert not any([*document.all_annotations(), *document.all_relations()] for document in saved)
    assert report["warnings"] == ["Only the abstract is open: 2."]


def test_saved_articles_have_their_relations_marked_as_predicted(cli, download, mirror, tmp_path):
    mirror.add_article(1, "Open, on [gout|D000001].")
    download("articles", 1, "--annotations", "predictions", "--out", tmp_path)
    imported = cli("corpus", "import", tmp_path / "articles.json", "--name", "c")
    assert "marks 1 relation as predicted" in imported.err


def test_predictions_are_no_labels_and_cover_earlier_downloads(
    cli, download, mirror, workspace, split_sizes, stored_mentions
):
    for pmid in (1, 2):
        mirror.add_article(pmid, f"Case {pmid} had [gout|D000001].")
        download("articles", pmid, "--annotations", "predictions", "--split", "test")
    newest = cli("model", "list", "--json").json[0]
    assert (newest["active_in"], newest["documents"]) == (["articles"], 2)
    assert split_sizes("articles") == {"test": 2}
    for document in "12":
        (mention,) = stored_mentions(workspace, document, "articles")
        assert (mention.curated.text, mention.curated.label.link) == ("gout", None)


def test_predictions_leave_a_trained_model_active(sample, download, mirror):
    trained = get_corpus(sample, "sample").active_model
    mirror.add_article(77, "A case of [gout|D000001].")
    download("articles", 77, "--annotations", "predictions", "--name", "sample")
    assert get_corpus(sample, "sample").active_model == trained


def test_annotations_become_labels_when_asked_and_keep_their_origin(
    cli, download, mirror, workspace, tmp_path, stored_mentions
):
    mirror.add_article(1, "A case of [gout|D000001].")
    download("articles", 1, "--annotations", "labels")
    (mention,) = stored_mentions(workspace, "1", "articles")
    assert mention.curated.label.link == ("MESH:D000001",)
    cli("corpus", "export", "articles", "--out", tmp_path / "out.json")
    (document,) = json.loads((tmp_path / "out.json").read_text())["documents"]
    assert document["passages"][0]["annotations"][0]["infons"]["model"] == "PubTator3"


def test_ids_are_read_as_people_paste_them():
    pasted = """PMID: 11, pmid12;13.0\t011 PMCID: PMC21 pmc 22 PMCID: 23 (PMC24.1).
        https://pubmed.ncbi.nlm.nih.gov/14/ https://pmc.ncbi.nlm.nih.gov/articles/PMC25/#s1 "15"."""
    assert " ".join(parse_ids(pasted)) == "11 12 13 PMC21 PMC22 PMC23 PMC24 14 PMC25 15"
    assert parse_ids("1. 11\n2) PMID 12") == ["11", "12"]


def workbook(*rows):
    book, out = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        b"11\r\n\r\nPMC22\r\n",
        "11, PMC22".encode("utf-16"),
        b'Title,Year,PMCID,PMID\n"Gout, again",2020,PMC9,11\nFlu,2021,22,\n',
        b"PMID\n11\nPMC22\n",
        b"PMID- 11\nTI  - Gout in 2020\n\nPMID- PMC22\n",
        workbook(["Year", "pmid", "pmcid"], [2020, 11], [2021, None, "PMC22"]),
        workbook([11], ["PMC22"]),
    ],
    ids=range(7),
)
def test_ids_are_read_from_lists_and_tables(content):
    assert uploaded_ids("ids", content) == ["11", "PMC22"]


def test_a_file_of_ids_is_named_in_its_error_and_adds_to_typed_ids(download, mirror, file):
    with pytest.raises(CuralinkError, match=r"mine\.csv.*'Title'.*column PMID"):
        uploaded_ids("mine.csv", b"Title,Year\nGout,2020\n")
    mirror.add_article(1, "Gout.")
    assert download("articles", 1, 2, "--ids-file", file("ids.txt", "2\n3\n"))["missing"] == [
        "2",
        "3",
    ]
