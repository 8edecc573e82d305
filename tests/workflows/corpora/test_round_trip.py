"""Whatever curators did, export and import give the same curated state and splits."""

from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.corpus.documents import Collection, Split
from core.formats.corpora.corpus_files import write_corpus_file
from db.corpora import documents
from tests.support.inputs import ADA, marked_up
from workflows.corpora.corpora import curated_documents, get_corpus
from workflows.corpora.export import export_corpus
from workflows.corpora.import_corpus import import_corpus
from workflows.curation.outbox import receive
from workflows.training.training_data import Completeness

WORDS = ["renal and hepatic failure", "α-thalassemia 😀 trait", "gout <b> & pain"]
IDS = ["", "|-1", "|D000001", "|MESH:D000002", "|D000001+OMIM:3"]
CONCEPTS = ["D000001", "D000002", "OMIM:3", "X:4"]
VERDICTS = ["choose", "no_concept", "not_entity", "unsure", "keep", "split", "reshape", "add"]

mentions = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(IDS)), min_size=1, max_size=3)
files = st.lists(st.tuples(mentions, st.sampled_from(Split)), min_size=1, max_size=3)
links = st.lists(st.sampled_from(CONCEPTS), min_size=1, max_size=2, unique=True)
steps = st.tuples(st.integers(0, 8), st.sampled_from(VERDICTS), links, st.booleans())
_names = (f"c{number}" for number in count())


@pytest.fixture(scope="module")
def perform(stored_mentions, operation):
    def perform(workspace, corpus, document_count, step):
        """Send a step. If the product refuses it, the unchanged state is as good a case as any."""
        position, verdict, link, flag = step
        stored = [
            m for n in range(document_count) for m in stored_mentions(workspace, str(n), corpus)
        ]
        mention = stored[position % len(stored)]
        item, start, end = mention.id, mention.curated.start, mention.curated.end
        entity_type = "Disease" if flag else "Chemical"
        fields = {
            "choose": {"link": link},
            "split": {
                "parts": [
                    {"fragments": [[start, start + 2], [end - 3, end]], "link": link[:1]},
                    {"fragments": [[end - 5, end]], "link": link[1:]},
                ]
            },
            "reshape": {"type": entity_type, "fragments": [[start, end - 1]]},
            "add": {"type": entity_type, "fragments": [[0, 4]]},
        }.get(verdict, {})
        if verdict == "add":
            item = str(position % document_count)
        assert not receive(
            workspace, ADA, [operation(workspace, verdict, item, corpus, **fields)]
        ).failure

    return perform


def curated_state(workspace, name, *, exact_parts):
    """Read what must survive. PubTator gives a part's words but not their place: `exact_parts`."""

    def label(mention):
        parts = [(part.link, exact_parts and part.fragments) for part in mention.label.parts]
        link = mention.label.link and frozenset(mention.label.link)
        return link, mention.label.role, sorted(parts, key=repr)

    corpus = get_corpus(workspace, name).id
    with workspace.database.read() as connection:
        completeness = Completeness(connection, corpus)
        (batch,) = curated_documents(connection, documents.entries(connection, corpus))
    return {
        document.entry.name: (
            document.entry.split,
            {
                (m.fragments, m.type): (m.text, label(m))
                for m in (
                    stored.curated for stored in document.mentions if not stored.is_suggestion
                )
            },
            bool(document.mentions and completeness.of(document.entry.id, document.mentions)),
        )
        for document in batch
    }


@pytest.mark.slow
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(files, st.booleans(), st.lists(steps, min_size=3, max_size=8))
def test_export_and_import_give_the_same_curated_state_and_splits(
    perform, workspace, tmp_path, contents, partly_annotated, made
):
    name, paths = next(_names), []
    for number, (marked, split) in enumerate(contents):
        text = "Case of " + ", ".join(f"[{words}{ids}]" for words, ids in marked)
        paths.append((tmp_path / f"{number}.json", split))
        write_corpus_file(paths[-1][0], Collection(), [marked_up(text, str(number))])
    import_corpus(workspace, ADA, paths, name, partly_annotated=partly_annotated)
    for step in made:
        perform(workspace, name, len(contents), step)
    for suffix in ("xml", "json", "txt"):
        out, again, exact = tmp_path / f"out.{suffix}", next(_names), suffix != "txt"
        export_corpus(workspace, ADA, get_corpus(workspace, name), out)
        import_corpus(workspace, ADA, [(out, None)], again)
        assert curated_state(workspace, again, exact_parts=exact) == curated_state(
            workspace, name, exact_parts=exact
        )
