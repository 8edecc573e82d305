"""OBO, MeSH and UMLS files. The UMLS rows are invented."""

import pytest

from core.concepts import Atom, Scope
from core.errors import CuralinkError
from core.formats.source import Source
from core.formats.vocabularies.rrf import UmlsFilter
from core.formats.vocabulary_files import merge_concepts, read_concepts
from db.vocabularies import all_concepts
from tests.support import find_annotations
from workflows.vocabularies import get_vocabulary

OBO = r"""format-version: 1.2

[Term]
id: EX:1
name: fever {source="x"} ! a comment
def: "Too \"hot\"." [url:http\://example.org]
alt_id: EX:9
synonym: "pyrexia" EXACT []
synonym: "hot body" EXACT layperson []
synonym: "symptom" BROAD []
synonym: "hay fever" NARROW []
synonym: "chill" []
is_a: EX:2 {is_inferred="true"} ! sign

[Term]
id: EX:2
name: sign

[Term]
id: EX:3
name: obsolete ague
is_obsolete: true
replaced_by: EX:4

[Term]
id: EX:4
is_obsolete: true
replaced_by: EX:1

[Typedef]
id: part_of
name: part of
"""


def mesh_record(kind, ui, names, more):
    name_tag, id_tag = (
        (f"{kind}Name", f"{kind}UI")
        if kind == "Descriptor"
        else (f"{kind}RecordName", f"{kind}RecordUI")
    )
    concepts = "".join(
        f'<Concept PreferredConceptYN="{"YN"[n > 0]}"><ScopeNote>About\n {name}</ScopeNote>'
        f"<TermList><Term><TermUI>T{n}</TermUI><String>{name}</String></Term></TermList></Concept>"
        for n, name in enumerate(names)
    )
    return (
        f"<{kind}Record><{id_tag}>{ui}</{id_tag}><{name_tag}><String>{names[0]}</String>"
        f"</{name_tag}>{more}<ConceptList>{concepts}</ConceptList></{kind}Record>"
    )


TREE = "<TreeNumberList><TreeNumber>{}</TreeNumber></TreeNumberList>"
DESCRIPTORS = (
    '<!DOCTYPE DescriptorRecordSet SYSTEM "missing.dtd"><DescriptorRecordSet>'
    + mesh_record("Descriptor", "D000001", ["Fever", "Pyrexia"], TREE.format("C01.1"))
    + mesh_record("Descriptor", "D000002", ["Signs"], TREE.format("C01"))
    + "</DescriptorRecordSet>"
)
MAPPED = (
    "<HeadingMappedToList><HeadingMappedTo><DescriptorReferredTo><DescriptorUI>*D000001"
    "</DescriptorUI></DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList>"
)
SUPPLEMENT = (
    "<SupplementalRecordSet>"
    + mesh_record("Supplemental", "C000003", ["Rare fever"], MAPPED)
    + "</SupplementalRecordSet>"
)


def name_row(cui, aui, text, sab="MSH", lat="ENG", tty="ET", sdui="", suppress="N", ts="S"):
    return f"{cui}|{lat}|{ts}|L1|PF|S1|Y|{aui}|||{sdui}|{sab}|{tty}|X|{text}|0|{suppress}||\n"


MRCONSO = "".join(
    (
        name_row("C9000001", "A1", "Hay fever", tty="PEP", sdui="D000001"),
        name_row("C9000002", "A2", '"Hot" body', sab="EX"),
        name_row("C9000002", "A3", "Fever", tty="MH", sdui="D000001", ts="P"),
        name_row("C9000002", "A4", "Fever", sab="EX"),
        name_row("C9000002", "A5", "Fièvre", sab="MSHFRE", lat="FRE"),
        name_row("C9000002", "A6", "Ague", sab="EX", suppress="O"),
        name_row("C9000003", "A7", "Signe", sab="MSHFRE", lat="FRE"),
    )
)
MRREL = "".join(
    f"{first}|A|AUI|{relation}|{second}|A|AUI||R1||MSH|MSH|||N||\n"
    for first, relation, second in (
        ("C9000001", "PAR", "C9000002"),
        ("C9000002", "PAR", "C9000001"),
        ("C9000002", "PAR", "C9000003"),
        ("C9000002", "RO", "C9000002"),
    )
)
MRSTY = "C9000002|T184|A2|Sign or Symptom|AT1||\nC9000003|T184|A2|Sign or Symptom|AT2||\n"


def concepts(*paths, wanted=None):
    return merge_concepts(read_concepts(*map(Source, paths), wanted=wanted))


def test_obo_keeps_exact_synonyms_apart(file):
    fever, sign, *retired = concepts(file("a.txt", OBO))
    assert fever.names == ("fever", "pyrexia", "hot body")
    assert [(each.name, each.scope) for each in fever.atoms[3:]] == [
        ("symptom", Scope.BROAD),
        ("hay fever", Scope.NARROW),
        ("chill", Scope.RELATED),
    ]
    assert (fever.definition, fever.parents) == ('Too "hot".', (sign.id,))
    assert fever.alt_ids == ("EX:9", "EX:3", "EX:4")
    assert [(each.name, each.replaced_by) for each in retired] == [("", ("EX:4",)), ("", ("EX:1",))]


def test_mesh_xml(file):
    fever, signs, rare = concepts(file("d.xml", DESCRIPTORS), file("s.xml", SUPPLEMENT))
    assert fever.atoms == (Atom("Fever", "MSH", "T0"), Atom("Pyrexia", "MSH", "T1"))
    assert (fever.parents, signs.parents, rare.parents) == ((signs.id,), (), (fever.id,))
    assert fever.definition == "About Fever"


def test_mesh_ascii(file):
    record = "*NEWRECORD\nMH = {}\nENTRY = {}|T047|NON\nMN = {}\nUI = {}\n\n"
    content = record.format("Fever", "Pyrexia", "C01.1", "D000001")
    fever, signs = concepts(
        file("d.bin", content + record.format("Signs", "Sign", "C01", "D000002"))
    )
    assert (fever.names, fever.parents) == (("Fever", "Pyrexia"), (signs.id,))


def test_rrf_files_in_any_order(file):
    hay, fever = concepts(file("c", MRSTY), file("b", MRREL), file("a", MRCONSO))
    assert (fever.id, fever.names) == ("UMLS:C9000002", ("Fever", '"Hot" body'))
    assert {each.id: each.source for each in fever.atoms} == {"A2": "EX", "A3": "MSH", "A4": "EX"}
    assert (fever.alt_ids, hay.alt_ids) == (("MESH:D000001",), ())
    assert (fever.parents, hay.parents) == ((hay.id,), (fever.id,))
    assert fever.semantic_types == ("Sign or Symptom",)


@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        (UmlsFilter.of(["fre"], [], False), {"Fièvre", "Signe"}),
        (UmlsFilter.of(["all"], ["ex, mshfre"], False), {'"Hot" body', "Fever", "Fièvre", "Signe"}),
        (UmlsFilter.of([], ["EX"], True), {'"Hot" body', "Fever", "Ague"}),
    ],
)
def test_rrf_filters(file, wanted, names):
    found = concepts(file("a", MRCONSO), wanted=wanted)
    assert {name for each in found for name in each.names} == names
    assert found[0].alt_ids == ("MESH:D000001",)


def test_a_filter_that_leaves_nothing_lists_the_choices(file, cli):
    ran = cli("vocab", "import", file("a", MRCONSO), "--name", "v", "--source", "NCI", fails=True)
    assert "languages (ENG, FRE)" in ran.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (MRCONSO[:-9], "line 7: the row doesn't have"),
        (MRREL, "line 1: this UMLS file has no names"),
        ("C9000001|a|b|c|d|e|f|\n", "line 1: it has 7 columns"),
        (OBO[: OBO.index("hot body")], "line 9: the text must stand in quotes"),
        ("format-version: 1.2\n[Term]\nname: x\n", "line 2: the term has no usable id"),
        ("format-version: 1.2\n", "line 1: this OBO file has no"),
        (DESCRIPTORS[:-30], "line 4: the XML is cut short"),
        ("<collection/>", "line 1: this XML starts with <collection>"),
    ],
)
def test_bad_files_name_their_line(file, content, message):
    with pytest.raises(CuralinkError, match=f"bad, {message}"):
        concepts(file("bad", content))


def test_what_is_stored_comes_back_whole(workspace, cli, file):
    table = "id\tname\tsynonyms\nEX:1\tFebris\tHeat\n"
    paths = [file(str(n), each) for n, each in enumerate((table, OBO, DESCRIPTORS, MRCONSO, MRSTY))]
    cli("vocab", "import", *paths, "--name", "v")
    with workspace.database.read() as connection:
        stored = all_concepts(connection, get_vocabulary(workspace, "v").id)
    for ours, read in zip(stored, concepts(*paths), strict=True):
        assert set(ours.atoms) == set(read.atoms)
        assert (ours.names, ours.alt_ids, ours.semantic_types, ours.replaced_by) == (
            read.names,
            read.alt_ids,
            read.semantic_types,
            read.replaced_by,
        )


def test_a_corpus_s_mesh_ids_resolve_to_cuis(cli, file, corpus_file, tmp_path):
    cli("vocab", "import", file("a", MRCONSO), file("b", MRREL), "--name", "umls")
    gold, out = corpus_file({"1": "A [high temperature|D000001]."}), tmp_path / "out.xml"
    cli("corpus", "import", gold, "--name", "c")
    cli("train", "linker", "--corpus", "c")
    cli("link", gold, "--corpus", "c", "--out", out)
    assert find_annotations(out, "1")[0].infons["identifier"] == "C9000002"
    assert cli("evaluate", gold, out, "--vocab", "umls", "--json").json["accuracy"] == 1
