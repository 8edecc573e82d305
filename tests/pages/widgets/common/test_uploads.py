import pytest

from pages.widgets.common.uploads import suggested_corpus_name


@pytest.mark.parametrize(
    ("file_names", "expected"),
    [
        (["11312426.txt", "11338037.txt"], "my-corpus"),
        (["PMC1.xml", "PMC2.xml"], "my-corpus"),
        (["BC5CDR_train.xml", "BC5CDR_test.xml"], "BC5CDR"),
        (["trial7.bioc.xml"], "trial7"),
    ],
)
def test_a_corpus_is_not_named_after_one_of_its_documents(file_names, expected):
    assert suggested_corpus_name(file_names) == expected
