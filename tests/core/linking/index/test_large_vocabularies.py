"""What a very large vocabulary takes other paths for, on small inputs; and damaged indexes."""

import gc
import shutil
import weakref
from dataclasses import replace

import numpy as np
import pytest

from core.errors import CuralinkError
from core.formats.vocabularies.merging import merge_concepts
from core.linking.index import name_index
from core.linking.index.dense_index import LINKING, SUGGESTING, name_vectors, open_dense_index
from core.linking.index.name_index import NameIndex
from core.linking.index.ngram_encoder import NgramEncoder, folded_words, inverse_frequencies
from core.linking.index.retrieval import Retriever, open_retriever
from core.linking.index.trigrams import TrigramIndex, unit_vectors
from core.synonymy import dataset
from core.synonymy.dataset import SynonymyData
from core.synonymy.settings import PairSplit
from core.synonymy.terms import Term
from core.vocabulary.concepts import Concept
from db.vocabularies import concept_streams
from db.vocabularies import vocabularies as stored
from db.vocabularies.concept_streams import named_concepts, store_concepts
from tests.support.inputs import ADA, invented_concepts
from tools.testbed.exact_search import ExactTrigramSearch
from workflows.synonymy.models import open_suggester
from workflows.synonymy.prepared_judge import sampled_concepts
from workflows.training.linking_encoders import trained_encoders
from workflows.vocabularies.concepts import search_concepts
from workflows.vocabularies.vocabularies import (
    delete_vocabulary,
    get_vocabulary,
    import_vocabulary,
    open_index,
)

CONCEPTS = invented_concepts(200)
NAMES = [name for concept in CONCEPTS for name in concept.names]


def flipped(content):
    return content[:-3] + bytes([content[-3] ^ 1]) + content[-2:]


DAMAGES = {"cut short": lambda c: c[: len(c) // 2], "one bit": flipped, "emptied": lambda _: b""}


def contents(files):
    return {file: file.read_bytes() for file in files}


@pytest.fixture
def vocabulary(workspace, file):
    rows = (
        f"{row.id}\t{row.name}\t{'|'.join(row.synonyms)}\tOLD:{n}\t{CONCEPTS[n // 2].id}\n"
        for n, row in reversed(list(enumerate(CONCEPTS[:40])))
    )
    table = file("v.tsv", "id\tname\tsynonyms\talt_ids\tparents\n" + "".join(rows))
    import_vocabulary(workspace, ADA, [table], "v")
    return get_vocabulary(workspace, "v")


@pytest.fixture
def names(tmp_path):
    NameIndex.write(iter(CONCEPTS), tmp_path)
    return NameIndex("v", tmp_path)


@pytest.fixture(scope="module")
def encoder():
    return NgramEncoder.untrained(inverse_frequencies(*folded_words(NAMES)))


@pytest.mark.parametrize("most_in_memory", [0, 100])
def test_ids_are_found_in_memory_and_on_disk(tmp_path, most_in_memory):
    # The first two ids have one CRC-32.
    concepts = [
        Concept("plumless", "", "a", alt_ids=("Ä:1", "buckeroo"), parents=("A:2", "gone")),
        Concept("gone", "", ""),
        Concept("buckeroo", "", "b", alt_ids=("Ä:1", "A:2"), parents=("Ä:1",)),
    ]
    NameIndex.write(concepts, tmp_path)
    index = NameIndex("v", tmp_path, most_in_memory)
    ids = ["plumless", "buckeroo", "Ä:1", "A:2", "gone"]
    assert [index.resolve(key) for key in ids] == [*ids[:2], *ids[:2], None]
    assert [key in index for key in ids] == [True, True, False, False, False]
    assert [index.entry(key).parents for key in ids[:2]] == [("buckeroo",), ("plumless",)]
    assert index.names_at([1, 0]) == [("buckeroo", "b"), ("plumless", "a")]


@pytest.mark.parametrize("query", [NAMES[5], NAMES[700][:5], "renal ache", "0000"])
def test_trigrams_indexed_in_batches_score_as_a_full_scan_does(query):
    index = TrigramIndex.of_batches(
        lambda: (NAMES[at : at + 70] for at in range(0, len(NAMES), 70))
    )
    cosines = unit_vectors(NAMES, index.idf) @ unit_vectors([query], index.idf).toarray()[0]
    expected = {n: cosine for n, cosine in enumerate(cosines) if cosine > cosines.max() / 2}
    assert dict(index.search(query, len(NAMES))) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("query", [NAMES[5], NAMES[700][:5], "renal ache", "0000"])
def test_a_curators_search_has_all_of_the_exact_top_ten(names, query):
    concepts = [match.concept for match in names.nearest(query, 10)]
    assert ExactTrigramSearch(names).recall(query, concepts, 10) == 1


def test_compressed_vectors_are_ordered_again_by_the_exact_ones(names, encoder, monkeypatch):
    huge = replace(LINKING, most_names_searched_in_full=10, most_names_clustered=100)
    monkeypatch.setattr("core.linking.index.retrieval.LINKING", huge)
    queries = encoder.encode([name[1:] for name in NAMES[::50]])
    cosines = queries @ encoder.encode(NAMES).T
    retriever = Retriever(names, encoder)
    for query, exact, nearest in zip(queries, cosines, retriever.nearest(queries, 5), strict=True):
        best = [(retriever.vectors_of(concept) @ query).max() for concept in nearest]
        assert best[0] == pytest.approx(exact.max(), abs=1e-3)
        assert best[:2] == sorted(best[:2], reverse=True)


def test_a_retriever_is_shared_and_goes_with_its_index(names, encoder):
    index = NameIndex("v", names.folder)
    retriever = weakref.ref(open_retriever(index, encoder))
    assert open_retriever(index, replace(encoder)) is retriever()
    del index
    gc.collect()
    assert retriever() is None


@pytest.mark.parametrize("use", [LINKING, SUGGESTING], ids=lambda use: use.name)
def test_a_huge_vocabularys_vectors_are_compressed_and_still_found(names, encoder, use):
    huge = replace(use, most_names_searched_in_full=10, most_names_clustered=100)
    index, vectors = open_dense_index(names, encoder, huge)
    assert index.orders_roughly
    (file,) = names.folder.rglob("*.faiss")
    assert file.stat().st_size < len(NAMES) * encoder.width
    nearest = index.search(encoder.encode(NAMES), 3)
    assert all(position in near for position, near in enumerate(nearest))
    if use.keeps_vectors:
        np.testing.assert_allclose(vectors, encoder.encode(NAMES), atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("damage", DAMAGES)
def test_each_damaged_file_of_the_names_is_built_again(workspace, vocabulary, damage):
    folder = open_index(workspace, vocabulary).folder
    whole = contents(folder / name for name in name_index.FILES)
    for file, content in whole.items():
        file.write_bytes(DAMAGES[damage](content))
        hits = search_concepts(workspace, [vocabulary], None, NAMES[9])
        assert hits[0].matched == NAMES[9]
        assert contents(whole) == whole


@pytest.mark.parametrize("damage", DAMAGES)
def test_each_damaged_file_of_the_vectors_is_built_again(names, encoder, damage):
    open_dense_index(names, encoder, LINKING)
    whole = contents((names.folder / LINKING.name).glob(f"{encoder.fingerprint}.*"))
    assert len(whole) == 4
    for file, content in whole.items():
        file.write_bytes(DAMAGES[damage](content))
        _, vectors = open_dense_index(names, encoder, LINKING)
        assert np.array_equal(vectors, np.vstack(list(name_vectors(names, encoder))))
        assert contents(whole) == whole


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_encoder_is_trained_again(workspace, vocabulary, damage):
    whole = contents(trained_encoders(open_index(workspace, vocabulary)).folder.iterdir())
    for file, content in whole.items():
        file.write_bytes(DAMAGES[damage](content))
    trained_encoders(open_index(workspace, vocabulary))
    assert contents(whole) == whole


def test_suggestions_outlive_damage_to_all_their_files(workspace, vocabulary):
    def suggested():
        return open_suggester(workspace, vocabulary, None).suggest(Term(f"{NAMES[9]}x"), 5)

    before, folder = suggested(), open_index(workspace, vocabulary).folder
    whole = contents([*folder.rglob("*.npy"), *folder.rglob("*.faiss")])
    for file, content in whole.items():
        file.write_bytes(flipped(content))
    assert (suggested(), contents(whole)) == (before, whole)
    shutil.rmtree(workspace.indexes)
    assert suggested() == before


def test_mending_the_names_keeps_the_encoder_and_clears_an_older_format(workspace, vocabulary):
    (trained,) = trained_encoders(open_index(workspace, vocabulary)).folder.iterdir()
    folder, written = open_index(workspace, vocabulary).folder, trained.stat().st_mtime_ns
    (workspace.indexes / f"{vocabulary.fingerprint}-2").mkdir()
    (folder / "text.npy").unlink()
    open_index(workspace, vocabulary)
    assert (list(workspace.indexes.iterdir()), trained.stat().st_mtime_ns) == ([folder], written)


def test_a_curator_saves_between_an_imports_transactions(workspace, monkeypatch, save_verdict):
    database, progress = workspace.database, []

    def save(done):
        progress.append(done)
        save_verdict(workspace, "unsure", f"term {done}")

    with database.write() as connection:
        release = stored.begin_release(connection, "v", "", [], CONCEPTS)
    monkeypatch.setattr(concept_streams, "ROWS_PER_TRANSACTION", 300)
    store_concepts(database, release, CONCEPTS, save)
    assert progress == [75, 150, 200]
    with database.read() as connection:
        assert stored.all_concepts(connection, release) == CONCEPTS


def test_reading_a_deleted_release_says_so(workspace, vocabulary):
    delete_vocabulary(workspace, ADA, "v")
    with pytest.raises(CuralinkError, match="v was just replaced or deleted"):
        open_index(workspace, vocabulary)


def test_reading_only_the_sample_gives_the_same_synonymy_data(workspace, vocabulary, monkeypatch):
    monkeypatch.setattr(dataset, "MOST_NAMES", 40)
    every = list(named_concepts(workspace.database, vocabulary))
    judged = {concept.id for concept in every[:3]}
    sample = sampled_concepts(workspace, vocabulary, dataset.MOST_NAMES, judged)
    assert judged < sample.keys()
    assert len(sample) < len(every) / 2
    whole, read = (
        SynonymyData.of(c, PairSplit.CONCEPT, (), judged) for c in (every, sample.values())
    )
    assert read == whole


def test_many_records_without_names_merge_in_order():
    added = [Concept("A", "A", "", alt_ids=(f"B:{n // 2}",), definition=f"{n}") for n in range(200)]
    (merged,) = merge_concepts([Concept("A", "A", "a"), *added, Concept("A", "A", "b"), added[0]])
    assert (merged.names, merged.definition) == (("a", "b"), "0")
    assert merged.alt_ids == tuple(f"B:{n}" for n in range(100))
