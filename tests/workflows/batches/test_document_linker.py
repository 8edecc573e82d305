from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.inputs import ADA, SAMPLE, marked_up
from workflows.batches.document_linker import DocumentLinker
from workflows.corpora.corpora import get_corpus


@pytest.mark.parametrize("detect", [None, ()])
def test_neither_batches_nor_threads_change_the_links(sample, read_documents, detect):
    documents = read_documents(SAMPLE / "test.bioc.xml")
    documents += [marked_up("Cisplatin gave [renal and hepatic failure], and anemia.", "plain")]
    together, alone = (
        DocumentLinker(sample, ADA, get_corpus(sample, "sample"), detect=detect) for _ in range(2)
    )
    with ThreadPoolExecutor(4) as threads:
        linked = [batch[0] for batch in threads.map(lambda d: alone.link([d]), documents)]
    assert linked == together.link(documents)
    assert alone.tally == together.tally
    assert alone.tally.documents == 7


def test_a_type_that_first_comes_in_a_later_batch_is_linked_or_warned_of(sample):
    linker = DocumentLinker(sample, ADA, get_corpus(sample, "sample"))
    linker.link([marked_up("[anemia]")])
    assert linker.warnings == []
    later = [marked_up("[cisplatin]", entity_type="Chemical"), marked_up("[p53]", "2", "Gene")]
    ids = [
        document.passages[0].annotations[0].infons["identifier"] for document in linker.link(later)
    ]
    assert ids == ["MESH:D002945", "-"]
    assert linker.warnings == ["No vocabulary serves the type(s) Gene."]
