import shutil
from dataclasses import replace

import pytest
from openpyxl import Workbook

from core.errors import CuralinkError
from core.formats.source import Source
from core.formats.vocabularies.merging import merge_concepts
from core.vocabulary.concepts import Scope
from db.vocabularies.concept_streams import named_concepts
from tests.support.inputs import ADA
from tools.testbed.concepts import read_concepts
from workflows.vocabularies import vocabularies
from workflows.vocabularies.concepts import search_concepts

TABLE = (
    "id\tname\tsynonyms\talt_ids\tparents\nD000001\tFever\tPyrexia|High, "
    "hot\tOMIM:5\tD000002\nD000002\tNA\t\t\t\n"
)


def concepts(path):
    return merge_concepts(read_concepts(Source(path)))


def test_the_plain_table(file):
    fever, other = concepts(file("a.tsv", TABLE))
    assert (fever.id, fever.synonyms) == ("MESH:D000001", ("Pyrexia", "High, hot"))
    assert (fever.alt_ids, fever.parents, other.name) == (("OMIM:5",), ("MESH:D000002",), "NA")


@pytest.mark.parametrize(
    "content",
    [
        'Parents,NAME,ID,Synonyms,Alt IDs\nD000002,Fever,D000001,"Pyrexia|High, '
        'hot",OMIM:5\n\n,NA,D000002,,\n',
        "My terms\n\nid;name;synonyms;alt_ids;parents\nD000001;Fever;Pyrexia|High, "
        "hot;OMIM:5;D000002\nD000002;NA;;;\n",
        "id\tname\talt_ids\tparents\nD000001\tFever\tOMIM:5\tD000002\n"
        "D000002\tNA\nD000001\tPyrexia\nD000001\tHigh, hot\n",
        "# Terms\n# Fields:\n# "
        "ChemicalName\tChemicalID\tAltDiseaseIDs\tParentIDs\tMESHSynonyms\t"
        "CTDCuratedSynonyms\n#\n"
        "Fever\tD000001\tOMIM:5\tD000002\tPyrexia\tHigh, hot\nNA\tD000002\t\t\t\t\n",
    ],
    ids=["csv in another order", "semicolons under a title", "a row a synonym", "ctd"],
)
def test_other_layouts_give_the_same_concepts(file, content):
    without_sources = [replace(concept, atoms=()) for concept in concepts(file("b.txt", content))]
    assert without_sources == concepts(file("a.tsv", TABLE))


def test_quotes_in_a_tab_separated_file(file):
    content = (
        'x\tid\tname\tdefinition\n\tA:1\t2"-oxo\t"One '
        '""line""\nand\tanother"\n\tA:2\t"Hot" flush\t\n'
    )
    assert [(concept.name, concept.definition) for concept in concepts(file("a.tsv", content))] == [
        ('2"-oxo', 'One "line"\nand\tanother'),
        ('"Hot" flush', ""),
    ]


def test_a_workbook(file, tmp_path):
    book = Workbook()
    for line in TABLE.splitlines():
        book.active.append(line.split("\t"))
    book.save(tmp_path / "a.xlsx")
    assert concepts(tmp_path / "a.xlsx") == concepts(file("a.tsv", TABLE))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tb\n1\t2\n", "line 1: no header row"),
        ("id\tname\nA:1\tx\n\ty\n", "line 3: the row has no id"),
        ("id\tname\nA:1\t\n", "line 2: A:1 has no name"),
        ("id,name\nA:1,x,y\n", "line 2: the row has 3 cells"),
        ('id,name\nA:1,"x\nA:2,y\n', "line 2: the row is malformed"),
        (TABLE + "D000003\tRa", "line 4: the last row is cut short"),
        ("id\tname\n", "line 1: there are no concepts"),
        ('{"documents": []}', "line 1: this JSON is no map"),
    ],
)
def test_bad_input_names_its_line_and_stores_nothing(workspace, file, content, message):
    with pytest.raises(CuralinkError, match=f"bad.tsv, {message}"):
        vocabularies.import_vocabulary(
            workspace, ADA, [file("good.tsv", TABLE), file("bad.tsv", content)], "v"
        )
    assert vocabularies.list_vocabularies(workspace) == []


def search(workspace, text):
    chosen = vocabularies.list_vocabularies(workspace)
    return [hit.concept for hit in search_concepts(workspace, chosen, "Disease", text)]


@pytest.mark.parametrize("text", ["pyrexia", "Pyrexai", "fevers", "d000001", "omim:5"])
def test_search_by_name_typo_or_id(workspace, file, text):
    vocabularies.import_vocabulary(workspace, ADA, [file("a.tsv", TABLE)], "v")
    assert search(workspace, text)[0] == "MESH:D000001"


def test_a_new_release_replaces_the_old_and_the_same_one_changes_nothing(workspace, file):
    vocabularies.import_vocabulary(workspace, ADA, [file("a.tsv", TABLE)], "v")
    assert vocabularies.import_vocabulary(workspace, ADA, [file("a.tsv", TABLE)], "v").unchanged
    assert vocabularies.import_vocabulary(
        workspace, ADA, [file("a.tsv", "id\tname\nA:1\tRash\n")], "v"
    ).replaced
    assert (search(workspace, "rash"), search(workspace, "D000001")) == (["A:1"], [])
    assert len(list(workspace.indexes.iterdir())) == 1


def test_a_lost_index_is_built_again(workspace, file):
    vocabularies.import_vocabulary(workspace, ADA, [file("a.tsv", TABLE)], "v")
    shutil.rmtree(next(workspace.indexes.iterdir()))
    assert search(workspace, "pyrexia") == ["MESH:D000001"]


def test_the_database_gives_back_the_loose_synonyms_and_the_same_index(workspace, file):
    loose = (
        '[Term]\nid: A:1\nname: Seizure\nsynonym: "Epilepsy" RELATED []\n'
        'synonym: "Fit" BROAD []\nsynonym: "Fit" EXACT []\nsynonym: "Absence" NARROW []\n'
    )
    path = file("a.obo", loose)
    vocabularies.import_vocabulary(workspace, ADA, [path], "v")
    (vocabulary,), (read,) = vocabularies.list_vocabularies(workspace), concepts(path)
    (stored,) = named_concepts(workspace.database, vocabulary)
    assert stored.names == read.names == ("Seizure", "Fit")
    looser = [atom.name for atom in stored.atoms if atom.scope is not Scope.EXACT]
    assert looser == ["Epilepsy", "Fit", "Absence"]

    folder = vocabularies.open_index(workspace, vocabulary).folder
    imported = {path: path.read_bytes() for path in folder.iterdir()}
    shutil.rmtree(folder)
    vocabularies.open_index(workspace, vocabulary)
    assert {path: path.read_bytes() for path in folder.iterdir()} == imported
