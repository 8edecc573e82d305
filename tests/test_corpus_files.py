import gzip
import json

import pytest

from core.documents import Collection
from core.errors import CuralinkError
from core.formats.corpus_files import CorpusFile, write_corpus_file
from core.mentions import Role, read_mentions
from tests.support import marked_up, read_documents

PUBTATOR = (
    "7|t|Vision and hearing loss | a naïve view\n"
    "7|a|HL came first.\n"
    "7\t0\t23\tVision and hearing loss\tDisease\tD014786|D034381\tVision loss|hearing loss\n"
    "7\t39\t41\tHL\tDisease\tD034381\trs12\textra\n"
    "7\t42\t46\tcame\tOther\n"
    "7\tCID\tD002945\tD034381\tNovel\n"
    "\n"
)


def bioc(*passages):
    body = "".join(f"<passage>{each}</passage>" for each in passages)
    return f"<collection><document><id>1</id>{body}</document></collection>"


def annotation(offset, length, text, infons=""):
    return (
        f'<annotation>{infons}<location offset="{offset}" '
        f'length="{length}"/><text>{text}</text></annotation>'
    )


def mentions_of(path):
    return [mention for each in read_documents(path) for mention in read_mentions(each).mentions]


def test_the_seventh_column_gives_parts_or_is_kept_as_it_is(file):
    composite, plain, unlinked = mentions_of(file("a.txt", PUBTATOR))
    assert composite.label.role is Role.COMPOSITE
    assert [(part.fragments, part.link) for part in composite.label.parts] == [
        (((0, 6), (19, 23)), ("MESH:D014786",)),
        (((11, 23),), ("MESH:D034381",)),
    ]
    assert (plain.label.role, plain.label.link) == (None, ("MESH:D034381",))
    assert unlinked.label.link is None


@pytest.mark.parametrize("through", ["b.txt", "b.xml", "b.json"])
def test_pubtator_comes_back_byte_for_byte(file, tmp_path, through):
    write_corpus_file(tmp_path / through, Collection(), read_documents(file("a.txt", PUBTATOR)))
    losses = write_corpus_file(tmp_path / "c.txt", Collection(), read_documents(tmp_path / through))
    assert (tmp_path / "c.txt").read_text(encoding="utf-8") == PUBTATOR
    assert losses == []


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: gzip.compress(text.encode()),
    ],
    ids=["bom", "utf-16", "windows-1252", "crlf", "gzip"],
)
def test_encodings_read_alike_whatever_the_file_is_called(file, encode):
    assert read_documents(file("b.xml", encode(PUBTATOR))) == read_documents(
        file("a.txt", PUBTATOR)
    )


def test_consecutive_blocks_of_one_id_are_a_full_text(file):
    content = (
        "1|t|Intro\n1|a|\n\n1|t|Then "
        "fever\n1|a|\n1\t5\t10\tfever\tDisease\tD005334\n2|t|Next\n2|a|\n"
    )
    first, second = read_documents(file("a.txt", content))
    text = read_mentions(first)
    assert (len(first.passages), second.id) == (2, "2")
    assert text.text.words(text.mentions[0].fragments) == "fever"


@pytest.mark.parametrize(
    ("passage_offset", "offset", "length", "convention"),
    [
        (4, 6, 5, "CODE_POINTS"),
        (7, 12, 6, "BYTES"),
        (7, 9, 5, "CODE_POINTS"),
        (4, 2, 5, "IN_PASSAGE"),
        (4, 7, 5, "UTF16"),
    ],
    ids=["code points", "bytes", "passages in bytes, code points inside", "relative", "utf-16"],
)
def test_offsets_are_found_by_checking_the_text(file, passage_offset, offset, length, convention):
    second = (
        f"<offset>{passage_offset}</offset><text>😀 TNF-α "
        f"rose</text>{annotation(offset, length, 'TNF-α')}"
    )
    (document,) = read_documents(file("a.xml", bioc("<offset>0</offset><text>αβγ</text>", second)))
    found = read_mentions(document)
    assert (found.mentions[0].fragments, found.mentions[0].misplaced) == (((6, 11),), False)
    assert found.convention.name == convention


def test_a_broken_offset_is_kept_and_flagged(file):
    passage = (
        "<offset>0</offset><text>mild fever</text>"
        + annotation(4, 5, "fever")
        + annotation(900, 4, "rash")
    )
    assert [(m.text, m.misplaced) for m in mentions_of(file("a.xml", bioc(passage)))] == [
        ("fever", True),
        ("rash", True),
    ]


def test_repeated_id_infons_are_one_link_and_indexing_terms_are_no_mentions(file):
    ids = '<infon key="cui">A:1</infon><infon key="cui">A:2</infon>'
    passage = (
        "<offset>0</offset><text>fever</text>"
        + annotation(0, 5, "fever", ids)
        + annotation(0, 0, "")
    )
    (mention,) = mentions_of(file("a.xml", bioc(passage)))
    assert mention.label.link == ("A:1", "A:2")


def test_an_external_entity_is_never_opened(file):
    secret = file("secret", "hidden words")
    doctype = f'<!DOCTYPE collection [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    (document,) = read_documents(
        file("a.xml", doctype + bioc("<offset>0</offset><text>a &x; b</text>"))
    )
    assert document.passages[0].text == "a &x; b"


BARE = {"id": 5, "pmid": 5, "passages": [{"offset": 0, "text": "x", "infons": {"n": [1, None]}}]}


@pytest.mark.parametrize(
    "value",
    [BARE, [BARE], {"documents": [BARE]}, [{"documents": [BARE]}], {"PubTator3": [BARE]}],
)
def test_json_shapes(file, value):
    (document,) = read_documents(file("a.json", json.dumps(value)))
    assert (document.id, document.extra, document.passages[0].infons) == (
        "5",
        {"pmid": 5},
        {"n": [1, None]},
    )


def test_json_lines(file):
    lines = "\n".join(json.dumps(BARE | {"id": n}) for n in (1, 2))
    assert [each.id for each in read_documents(file("a.jsonl", lines))] == ["1", "2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<collection>\n<document>\n<id>1</id>\n<pass", "line 4: the XML is cut short"),
        (bioc("\n<offset>x</offset>"), "line 1: <passage> needs a whole number"),
        ("<a>\n</a>", "line 1: this XML starts with <a>"),
        ("<collection/>", "line 1: the file holds no documents"),
        ('{"documents": [\n{"id": "1",\n"pass', "line 3: the JSON is cut short"),
        ('{"documents": [\n{"id": "9", "passages": [{}]}]}', "line 2: in document 9, 'offset'"),
        ('{"a": 1}', "line 1: this JSON has no 'documents'"),
        ("1|t|A\n1|a|B\n1\t0\t1", "line 3: the line is cut short"),
        ("1|t|A\n1|a|B\n2\t0\t1\tA\tDisease\n", "line 3: document 2 has no title"),
        ("<!DOCTYPE html><html>Busy</html>", "line 1: this is a web page"),
        ("%PDF-1.7", "line 1: this is a PDF"),
        ("id\tname\nA:1\tx\n", "line 1: this isn't BioC"),
        ("", "line 1: the file is empty"),
        (gzip.compress(PUBTATOR.encode())[:-20], "line 1: the compressed data is cut short"),
    ],
)
def test_bad_input_names_its_file_and_line(file, content, message):
    with pytest.raises(CuralinkError) as raised:
        list(CorpusFile(file("bad.xml", content)).documents())
    assert str(raised.value).startswith(f"bad.xml, {message}")


def test_pubtator_says_what_it_left_out(file, tmp_path):
    pieces = '<location offset="0" length="1"/><location offset="4" length="1"/>'
    passage = (
        f"<offset>0</offset><text>a b c</text><annotation>{pieces}<text>a c</text></annotation>"
    )
    losses = write_corpus_file(
        tmp_path / "o.txt", Collection(), read_documents(file("a.xml", bioc(passage)))
    )
    assert losses == ["Discontinuous mentions were widened to one span (1)."]


def test_a_failed_write_leaves_the_old_file(file):
    def documents():
        yield marked_up("[fever]")
        raise CuralinkError("stop")

    path = file("o.xml", "old")
    with pytest.raises(CuralinkError):
        write_corpus_file(path, Collection(), documents())
    assert [each.read_text() for each in path.parent.iterdir()] == ["old"]
