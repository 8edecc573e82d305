"""OWL, SKOS and OBO Graphs."""

import gzip
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import OWL, RDF, RDFS, Graph, Literal, URIRef

from core.errors import CuralinkError
from core.formats.source import Source
from core.formats.vocabularies.previews import preview_vocabulary
from core.formats.vocabularies.rrf import UmlsFilter
from core.formats.vocabularies.vocabulary_files import open_vocabulary_files
from core.vocabulary.identifiers import address_id, split_ids
from tests.support.vocabulary_samples import OBO, OBO_GRAPHS, RDF_XML, TURTLE
from tools.testbed.concepts import read_concepts

SIGNS = "http://example.org/signs#"
PREFIXES = f"""PREFIX : <{SIGNS}> PREFIX owl: <{OWL}> PREFIX rdfs: <{RDFS}>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#> PREFIX xl: <http://www.w3.org/2008/05/skos-xl#>
"""


def unordered(concepts):
    lists = ("synonyms", "alt_ids", "atoms")
    return {replace(c, **{key: frozenset(getattr(c, key)) for key in lists}) for c in concepts}


def read(path):
    source = Source(path)
    return list(read_concepts(source)), " ".join(source.warnings)


@pytest.mark.parametrize("content", [TURTLE, OBO_GRAPHS], ids=["Turtle", "OBO Graphs"])
def test_an_ontology_gives_what_its_obo_gives(file, read_vocabulary, content):
    assert read_vocabulary(file("a.txt", content)) == read_vocabulary(file("b", OBO))
    assert "2 obsolete terms" in read(file("a.txt", content))[1]


@pytest.mark.parametrize("syntax", ["xml", "pretty-xml", "nt", "longturtle"])
def test_so_does_each_syntax_that_rdflib_writes(file, read_vocabulary, syntax):
    written = Graph().parse(data=TURTLE).serialize(format=syntax)
    expected = unordered(read_vocabulary(file("b", OBO)))
    assert unordered(read_vocabulary(file("a", gzip.compress(written.encode())))) == expected


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-16"])
def test_skos_with_entities_cdata_and_languages(file, encoding):
    (sign, fever, yellow), warnings = read(file("a.rdf", RDF_XML.encode(encoding)))
    assert (sign.id, sign.names, sign.alt_ids) == (f"{SIGNS}s1", ("sign",), ("s1",))
    assert fever.names == ("fever", "temperature >38 & rising")
    assert (fever.parents, fever.alt_ids) == ((sign.id,), ("s2", "R50.9"))
    assert (yellow.name, yellow.parents) == ("fièvre jaune", (fever.id,))
    assert "names in 'en' were read, and those in fr only" in warnings


def test_a_vocabulary_in_another_language_is_read_in_it(file):
    rows = (f':c{n} a skos:Concept ; skos:prefLabel "Fieber {n}"@de .' for n in range(3))
    concepts, _ = read(file("a", PREFIXES + "\n".join(rows) + ':c0 skos:prefLabel "fever"@en .'))
    assert [concept.names for concept in concepts] == [(f"Fieber {n}",) for n in range(3)]


def test_synonyms_and_definitions_that_are_described_apart(file):
    turtle = f"""{PREFIXES} PREFIX o: <http://www.geneontology.org/formats/oboInOwl#>
    :a a owl:Class ; rdfs:label "gout" ; o:hasExactSynonym [ a o:Synonym ; rdfs:label "podagra" ] ;
      o:hasRelatedSynonym :genid1 ; o:hasDefinition [ rdfs:label "Of joints." ] .
    :genid1 rdfs:label "tophus" .
    :b skos:topConceptOf :all ; xl:prefLabel :l ; skos:definition :d, <http://example.org/page> .
    :l skos:inScheme :all ; xl:literalForm "fever"@en . :d <{RDF}value> "Heat."@en .
    :group a skos:Collection ; skos:inScheme :all ; skos:prefLabel "Signs by organ" ."""
    (gout, fever), _ = read(file("a.ttl", turtle))
    assert [atom.name for atom in gout.atoms] == ["gout", "podagra", "tophus"]
    assert (gout.definition, fever.names, fever.definition) == ("Of joints.", ("fever",), "Heat.")


def test_a_label_with_markup_gives_its_text(file):
    label = f'"<i>E. coli</i> &amp; others"^^<{RDF}XMLLiteral>, "a <b> c"'
    (concept,), _ = read(file("a.ttl", f"{PREFIXES} :a a owl:Class ; rdfs:label {label} ."))
    assert concept.names == ("E. coli & others", "a <b> c")


def test_a_graph_s_root_needs_no_type(file):
    nodes = '[{"id": "X:1", "lbl": "sign"}, {"id": "X:2", "lbl": "fever"}]'
    edges = '[{"sub": "X:2", "pred": "is_a", "obj": "X:1"}]'
    concepts, _ = read(file("a.json", f'{{"graphs": [{{"nodes": {nodes}, "edges": {edges}}}]}}'))
    assert {concept.name for concept in concepts} == {"sign", "fever"}


def test_a_preferred_name_in_another_language_stays(file):
    content = """:a a skos:Concept ; skos:prefLabel "fever"@en ; skos:altLabel "fiebre"@es .
        :b a skos:Concept ; skos:prefLabel "E. coli"@la ; skos:altLabel "colon bacillus"@en ."""
    concepts, warnings = read(file("a", PREFIXES + content))
    assert [concept.names for concept in concepts] == [("fever",), ("E. coli", "colon bacillus")]
    assert "es, la" in warnings


def test_a_term_that_is_only_declared_is_left_out(file):
    content = "[Term]\nid: Y:9\n\n[Term]\nid: X:1\nname: fever\n"
    (concept,), warnings = read(file("a.obo", content))
    assert concept.id == "X:1"
    assert "left out 1 term without a name" in warnings


def test_a_file_of_such_terms_is_refused(workspace, cli, file):
    bare = file("a.ttl", f"{PREFIXES}:ID0001234 a owl:Class .")
    assert "no concept with a name" in cli("vocab", "import", bare, "--name", "v", fails=True).err


def test_ncit_s_own_address_has_its_short_id(file):
    address = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#C1"
    (concept,), _ = read(file("a", f'{PREFIXES}<{address}> a owl:Class ; rdfs:label "a" .'))
    assert concept.alt_ids == ("C1", "NCIT:C1")


def test_skos_xl_labels(file):
    content = """:l1 xl:literalForm "pyrexia" . :c a skos:Concept ;
        xl:altLabel :l1 ; xl:prefLabel [ xl:literalForm "fever"@en ] ."""
    assert [c.names for c in read(file("a", PREFIXES + content))[0]] == [("fever", "pyrexia")]


def test_classes_without_labels_are_named_by_their_address(file):
    content = """:HeartDisease a owl:Class . :Type2Diabetes a owl:Class . :mRNA_decay a owl:Class .
        :HIVInfection rdfs:subClassOf :HeartDisease . :ID0001234 a owl:Class .
        :ID0005678 rdfs:subClassOf :HeartDisease ."""
    concepts, warnings = read(file("a", PREFIXES + content))
    names = ["Heart Disease", "Type 2 Diabetes", "mRNA decay", "HIV Infection", ""]
    assert [concept.name for concept in concepts] == names
    assert concepts[-1].id.endswith("ID0005678")
    assert "4 concepts had no label" in warnings


def test_addresses_that_end_alike_stay_two_concepts(file):
    content = ':c1 a owl:Class ; rdfs:label "a" . <http://example.com/c1> rdfs:subClassOf :c1 .'
    first, second = read(file("a", PREFIXES + content))[0]
    assert (first.id, second.id) == (f"{SIGNS}c1", "http://example.com/c1")
    assert first.alt_ids == second.alt_ids == ()


@pytest.mark.parametrize(
    ("address", "concept"),
    [
        ("http://purl.obolibrary.org/obo/NCBITaxon_9606", "NCBITaxon:9606"),
        ("http://purl.obolibrary.org/obo/APOLLO_SV_001", "APOLLO_SV:001"),
        ("http://purl.obolibrary.org/obo/PR_P12345-2", "PR:P12345-2"),
        ("http://www.ebi.ac.uk/efo/EFO_0000001", "EFO:0000001"),
        ("http://example.org/o#COVID_19", "http://example.org/o#COVID_19"),
        ("http://www.orpha.net/ORDO/Orphanet_5", "Orphanet:5"),
        (f"{SIGNS}Stage_1", f"{SIGNS}Stage_1"),
        (f"{SIGNS}CD4+,x", f"{SIGNS}CD4%2B%2Cx"),
    ],
)
def test_an_address_gives_one_id(address, concept):
    assert split_ids(address_id(address)) == [concept]


def test_imports_and_external_entities_are_never_opened(file):
    other = file("other.ttl", TURTLE).as_uri()
    concepts, warnings = read(
        file("a", f"{PREFIXES} : owl:imports <{other}> . :Cough a owl:Class .")
    )
    assert len(concepts) == 1
    assert f"imports aren't fetched ({other})" in warnings
    external = RDF_XML.replace(" ]>", f'<!ENTITY e SYSTEM "{other}"> ]>').replace("rising", "&e;")
    with pytest.raises(CuralinkError, match="line 12: the XML is cut short or malformed"):
        read(file("b", external))


GROWING = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RDF_XML[: RDF_XML.index("<rdf:Desc")], "line 11: the XML is cut short"),
        (RDF_XML.replace("<skos:notation>", "x<skos:notation>"), "line 11: the RDF is"),
        (
            RDF_XML.replace(" ]>", f'<!ENTITY a0 "a">{GROWING}]>').replace("rising", "&a9;"),
            "its entities expand without measure",
        ),
        (TURTLE[: TURTLE.index("pyrexia")], "line 9: the Turtle is cut short"),
        (TURTLE.replace("in:hasB", "out:hasB"), "line 13: .*prefix out: has not been declared"),
        (f'{PREFIXES}:a :b """' + "a" * 17_000_000, "one text has more than 16 MB"),
        (f"{PREFIXES}:a :b :c .", "no OWL class and no SKOS concept"),
        (OBO_GRAPHS[:-200], "line 20: the JSON is cut short"),
        (OBO_GRAPHS.replace('"sign"', "[]"), r"line 15: this is no node or edge .*\(lbl"),
        (OBO_GRAPHS * 2, "line 23: more follows"),
        ('{"graphs": [{"nodes": 3}]}', "line 1: OBO Graphs has '\\[' here"),
        (f'<?xml version="1.0"?>\n<Ontology xmlns="{OWL}"/>', "this is OWL/XML; save it as"),
        (f"Prefix(:=<{SIGNS}>)\n", "this is OWL's functional syntax"),
        (f"Prefix: : <{SIGNS}>\n", "this is OWL's Manchester syntax"),
        ('{"@context": "http://example.org/c", "@graph": []}', "this is JSON-LD"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_file_names_its_cause(file, content, message):
    with pytest.raises(CuralinkError, match=f"^bad.*{message}"):
        read(file("bad", content))


def test_turtle_that_is_cut_between_classes_is_refused(file):
    obo = "http://purl.obolibrary.org/obo/EX_"
    rows = [
        f'<{obo}{n}> rdfs:label "c{n}" ; rdfs:subClassOf <{obo}{n + 5}> .' for n in range(10, 40)
    ]
    with pytest.raises(CuralinkError, match="all past its last term, EX:39"):
        read(file("a", PREFIXES + "\n".join(rows)))


@pytest.mark.parametrize("content", [TURTLE, RDF_XML, OBO_GRAPHS], ids=["ttl", "xml", "json"])
def test_the_preview_shows_the_first_concepts(file, content):
    with open_vocabulary_files([file("a", content)]) as files:
        (preview,) = preview_vocabulary(files, UmlsFilter(), {})
    assert {"fever", "sign"} <= {record["name"] for record in preview.records}


WORDS = st.text("aZ9é&<>\"'\\#;α😀", min_size=1, max_size=6)


@settings(max_examples=15)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=5))
@pytest.mark.parametrize("syntax", ["pretty-xml", "turtle"])
def test_any_label_comes_back(tmp_path_factory, syntax, labels):
    graph, path = Graph(), tmp_path_factory.getbasetemp() / "labels"
    expected = {f"{SIGNS}c{n}": label for n, label in enumerate(labels)}
    for address, label in expected.items():
        graph.add((URIRef(address), RDF.type, OWL.Class))
        graph.add((URIRef(address), RDFS.label, Literal(label)))
    graph.serialize(path, syntax)
    assert {concept.id: concept.name for concept in read(path)[0]} == expected
