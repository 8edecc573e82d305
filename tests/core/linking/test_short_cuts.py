"""A trained linker's and detector's short cuts, and that neither batches nor threads show."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest

from core.corpus.mentions import read_mentions
from core.corpus.offsets import Block, DocumentText
from core.detection.detector import Detector
from core.formats.corpora.corpus_files import CorpusFile
from core.formats.source import Source
from core.linking import featurizer
from core.linking.index import ngram_encoder
from core.linking.index.lexicon import Lexicon, ServedIndex
from core.linking.index.name_index import NameIndex
from core.linking.index.retrieval import NGRAMS, Encoders
from core.linking.ranking_linker import RankingLinker
from core.text.sentences import sentence_spans
from tests.support.inputs import SAMPLE, annotated
from tools.testbed.concepts import read_concepts
from trainers.detector import DetectorSettings, train_detector
from trainers.linker import LinkerSettings, train_linker
from trainers.ngram_encoder import LINKING, train_encoder
from trainers.ranker import TreeSettings


def diseases(split):
    documents = map(read_mentions, CorpusFile(SAMPLE / f"{split}.bioc.xml").documents())
    return [
        replace(
            document,
            mentions=tuple(m for m in document.mentions if m.type == "Disease"),
            complete_for=frozenset(["Disease"]),
        )
        for document in documents
    ]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder, concepts = (
        tmp_path_factory.mktemp("index"),
        list(read_concepts(Source(SAMPLE / "diseases.tsv"))),
    )
    NameIndex.write(concepts, folder)
    train_encoder(concepts, replace(LINKING, epochs=2), lambda *_: True, 60, 0).save(
        folder / NGRAMS
    )
    lexicon = Lexicon([ServedIndex(NameIndex("diseases", folder), ("Disease",))])
    encoders, train = {"diseases": Encoders.load(folder)}, diseases("train")
    few_trees = TreeSettings(10, 0.05, 8, fewest_runs=20)
    model, _ = train_linker(train, lexicon, encoders, LinkerSettings(ranker=few_trees))
    settings = DetectorSettings(few_trees, fewest_spans=50, half_trust=5)
    types = train_detector(train, lexicon, settings, encoders=encoders)
    assert model.fold_models[-1].ranker.is_trained
    assert types["Disease"].tagger_leads
    return SimpleNamespace(
        linker=lambda **options: RankingLinker(lexicon, model, **options),
        detector=lambda: Detector(lexicon, types, encoders),
        test=diseases("test"),
    )


def flat(by_document):
    return [item for items in by_document for item in items]


def test_the_short_cuts_keep_nearly_all_answers(trained):
    quick, full = (flat(trained.linker(quick=q).predict(trained.test)) for q in (True, False))
    assert quick != full
    assert sum(a[0].link == b[0].link for a, b in zip(quick, full, strict=True)) > 0.95 * len(full)
    for prediction in quick:
        confidences = [candidate.confidence for candidate in prediction]
        assert confidences == sorted(confidences, reverse=True)
        assert sum(confidences) <= 1.001


def test_a_plain_name_has_alternatives_only_if_they_are_wanted(trained):
    documents = [annotated("She had [heart failure]."), *trained.test]
    offered = flat(trained.linker().predict(documents))
    bare = flat(trained.linker().predict(documents, alternatives=False))
    assert [prediction[0] for prediction in bare] == [prediction[0] for prediction in offered]
    assert len(bare[0]) == 1
    assert any("Failure" in candidate.reason for candidate in offered[0][1:])


def test_a_leading_tagger_finds_nearly_the_same_mentions(trained, monkeypatch):
    def found():
        by_document = enumerate(trained.detector().detect(trained.test))
        return {(number, m.fragments) for number, mentions in by_document for m in mentions}

    quick = found()
    monkeypatch.setattr("core.detection.detector._LEADING_WEIGHT", 1)
    assert len(quick ^ found()) < 0.05 * len(quick)


def annotate(detector, linker, documents):
    found = detector.detect(documents)
    marked = [replace(d, mentions=tuple(m)) for d, m in zip(documents, found, strict=True)]
    spans = [[(m.fragments, round(m.span_confidence, 4)) for m in f] for f in found]
    return list(zip(spans, linker.predict(marked), strict=True))


def test_no_answer_depends_on_the_batch_or_on_other_threads(trained, monkeypatch):
    text = trained.test[0].text.blocks[-1].text
    # A text may begin or end with a mention, and be a single sentence.
    texts = ["Seizures and renal failure", "- ataxia (", "AKI) hepatitis", "fever"]
    texts += [text[slice(*span)] for span in sentence_spans(text)]
    documents = [replace(trained.test[0], text=DocumentText((Block(0, t),))) for t in texts]
    documents += trained.test[:8]
    together = annotate(trained.detector(), trained.linker(), documents)
    assert sum(len(spans) for spans, _ in together) > 20

    monkeypatch.setattr(featurizer, "_MOST_STRINGS_KEPT", 10)
    monkeypatch.setattr(ngram_encoder, "_CACHED_WORDS", 60)
    detector, linker, interval = trained.detector(), trained.linker(), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            twice = [document for document in reversed(documents) for _ in range(2)]
            apart = flat(pool.map(lambda d: annotate(detector, linker, [d]), twice))
    finally:
        sys.setswitchinterval(interval)
    assert apart[::-2] == apart[-2::-2] == together
