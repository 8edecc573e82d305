import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.detection.detector import Detector, TypeModel
from core.detection.name_matches import Variation
from core.detection.scan import DocumentScan
from core.detection.storage import load_detector, save_detector
from core.linking.index.lexicon import Lexicon, ServedIndex
from core.linking.index.name_index import NameIndex
from core.linking.index.name_keys import word_key
from core.linking.model import RankingModel
from core.linking.ranking_linker import RankingLinker
from core.starter.models import SHIPPED, shipped_starter
from core.text.opposites import contradicts
from core.text.stems import head_stem, stems
from core.text.words import fold
from core.vocabulary.concepts import Atom, Concept, Scope
from tests.support.inputs import annotated, invented_concepts
from trainers.detector import DetectorSettings, train_detector
from workflows.training.linking_encoders import trained_encoders

NAMES = [
    ("Kidney cyst", "Renal cyst"),
    ("Kidney stone", "Renal stone"),
    ("Kidney failure",),
    ("Scoliosis",),
    ("Hypoplasia of the thumb",),
    ("beta-thalassemia",),
    ("Retinal detachment",),
    ("Embryonal carcinoma tumor",),
    ("Carcinoma",),
    ("Basal cell carcinoma",),
    ("Narcolepsy",),
    ("Affected",),
    ("Position",),
    ("Single",),
    ("Deafness",),
    ("Ichthyosis",),
    ("Alopecia-ichthyosis-deafness syndrome",),
    ("Venous thrombosis",),
    ("Hodgkin lymphoma",),
    ("Non-Hodgkin lymphoma",),
    ("Nonprogressive muscular atrophy",),
    ("ML 9",),
    ("Abnormality of the clavicle",),
    *((f"{part} brain".strip(),) for part in ("", "Left", "Right", "Fetal", "Adult", "Lower")),
]
LOOSE = [Atom(name, "X", scope=Scope.RELATED) for name in ("Epilepsy", "Drosophila")]
EXACT = [Atom(name, "X") for name in ("Seizure", "Epileptic seizure")]
SEIZURE = Concept.of_atoms("X:fit", "X:fit", [*EXACT, *LOOSE])


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """An ontology that is too large to be a curator's own short list."""
    folder = tmp_path_factory.mktemp("index")
    concepts = [Concept(name, name, name, tuple(others)) for name, *others in NAMES]
    NameIndex.write([*concepts, SEIZURE, *invented_concepts(2000)], folder)
    return NameIndex("signs", folder)


@pytest.fixture(scope="module")
def lexicon(index):
    return Lexicon([ServedIndex(index, ("Disease",))])


@pytest.fixture(scope="module")
def encoders(index):
    return {"signs": trained_encoders(index)}


@pytest.fixture(scope="module")
def detect(lexicon, encoders):
    def detect(text, models=None, **options):
        detector = Detector(lexicon, models or {"Disease": TypeModel()}, encoders, **options)
        return detector.detect([annotated(text)])[0]

    return detect


def texts(mentions):
    return [mention.text for mention in mentions]


def labelled(text, name="1"):
    return replace(annotated(text, name), complete_for=frozenset({"Disease"}))


@pytest.mark.parametrize(
    ("words", "variation", "concept"),
    [
        ("thumb hypoplasia", Variation.NONE, "Hypoplasia of the thumb"),
        ("ß-thalassaemia", Variation.NONE, "beta-thalassemia"),
        ("narco-lepsy", Variation.NONE, "Narcolepsy"),
        ("epilepsy", Variation.NONE, "X:fit"),
        ("scoliotic", Variation.DERIVED, "Scoliosis"),
        ("hypoplastic thumbs", Variation.DERIVED, "Hypoplasia of the thumb"),
        ("detachment from the retina", Variation.DERIVED, "Retinal detachment"),
        ("renal failure", Variation.SWAP, "Kidney failure"),
        ("retinal serous detachment", Variation.SKIP, "Retinal detachment"),
        ("EC tumors", Variation.WRITTEN_OUT, "Embryonal carcinoma tumor"),
        ("retinal detachmment", Variation.NEAR, "Retinal detachment"),
    ],
)
def test_each_kind_of_variant_is_matched_and_linked(lexicon, encoders, words, variation, concept):
    document = annotated(f"In embryonal carcinoma (EC), we saw [{words}].")
    scan, (mention,) = DocumentScan([document], lexicon, encoders), document.mentions
    ((matches, _),) = scan.featurized("Disease")
    match = matches[scan.tokens.covering(0, mention.fragments[0])]
    assert (match.variation, match.name.concept) == (variation, concept)
    linker = RankingLinker(lexicon, RankingModel(encoders=encoders))
    assert linker.predict([document])[0][0][0].link == (concept,)


def test_common_words_that_are_names_are_doubted(detect):
    assert texts(detect("A single affected child in this position had scoliosis.")) == ["scoliosis"]


def test_a_common_noun_that_heads_many_names_is_found(detect):
    assert texts(detect("We weighed the brain.")) == ["brain"]


def test_a_variant_is_not_cut_off_before_its_noun(detect):
    assert "abnormal clavicular" not in texts(detect("An abnormal clavicular outline was seen."))


@pytest.mark.parametrize(
    "text", ["We gave 9 ml.", "It is a progressive muscular atrophy.", "We bred Drosophila."]
)
def test_an_amount_an_opposite_and_a_remark_are_no_mentions(detect, text):
    assert detect(text) == []


def test_a_name_after_non_is_no_inner_mention(detect):
    assert texts(detect("He had non-Hodgkin lymphoma.", nested=True)) == ["non-Hodgkin lymphoma"]


def test_synonyms_tell_which_words_may_be_left_out_or_swapped(tmp_path):
    pairs = [*NAMES[:2], ("Rod cell", "Rod"), ("Cone cell", "Cone"), ("Large cone",)]
    NameIndex.write([Concept(n, n, n, tuple(others)) for n, *others in pairs], tmp_path)
    variants = NameIndex("x", tmp_path).variants

    def ease(these, those):
        return variants.interchangeable(set(stems(these)), set(stems(those)))

    assert (ease("cell", ""), ease("renal", "kidney"), ease("", "cell")) == (0.5, 0.5, 1)
    assert ease("large", "") == ease("renal", "") == ease("cell unknown", "kidney") == 0


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Hypokalemia", "raised potassium", True),
        ("Increased body weight", "low weight", True),
        ("Nonprogressive ataxia", "progressive ataxia", True),
        ("Tachycardia", "nonsustained tachycardia", False),
        ("Decreased high-density lipoprotein", "low HDL", False),
        ("Hyperglycemia", "elevated glucose", False),
    ],
)
def test_a_name_contradicts_a_text_that_goes_the_other_way(name, text, expected):
    assert contradicts(fold(name), fold(text)) is expected


@pytest.mark.parametrize(
    "phrase", ["Kidney failure", "failure of the kidney", "Failure, Renal", "renal failures type 2"]
)
def test_a_phrase_is_about_its_head(phrase):
    assert [head_stem(phrase)] == stems("failure")


def test_every_term_of_a_short_list_is_found(tmp_path):
    names = ["Pain", "Fall", "Sleep problems", "Anxiety"]
    NameIndex.write([Concept(name, name, name) for name in names], tmp_path)
    lexicon = Lexicon([ServedIndex(NameIndex("list", tmp_path))])
    document = annotated("She had pain, anxiety and sleep problems after two falls.")
    (found,) = Detector(lexicon, {"Disease": TypeModel()}).detect([document])
    assert texts(found) == ["pain", "anxiety", "sleep problems", "falls"]


def test_inner_mentions_are_found_only_when_asked_for(detect):
    text = "He had a basal cell carcinoma."
    assert texts(detect(text)) == ["basal cell carcinoma"]
    assert texts(detect(text, nested=True)) == ["basal cell carcinoma", "carcinoma"]


def test_a_name_around_its_short_form_is_one_mention(detect):
    found = detect("Alopecia-ichthyosis-deafness (AID) syndrome is rare.")
    assert texts(found) == ["Alopecia-ichthyosis-deafness (AID) syndrome"]


def test_a_short_form_is_written_out_inside_a_name(detect):
    assert texts(detect("Embryonal carcinoma (EC) grew. EC tumors are rare."))[-1] == "EC tumors"


def test_a_short_form_is_found_in_the_other_number(detect):
    assert texts(detect("Venous thromboses (VTs) came, and one VT stayed."))[1:] == ["VTs", "VT"]


def test_a_short_form_never_takes_the_link_of_a_piece_of_its_long_form(lexicon, encoders):
    document = annotated("Alopecia-ichthyosis-[deafness] ([AID]) is rare.")
    (predictions,) = RankingLinker(lexicon, RankingModel(encoders=encoders)).predict([document])
    assert [best.link for best, *_ in predictions] == [
        ("Deafness",),
        ("Alopecia-ichthyosis-deafness syndrome",),
    ]


def test_a_loose_synonym_is_searched_but_is_no_exact_name(index):
    assert [(m.concept, m.name) for m in index.nearest("epilepsy", 1)] == [("X:fit", "Epilepsy")]
    assert index.entry("X:fit").names == ["Seizure", "Epileptic seizure"]
    assert "X:fit" not in [match.concept for match in index.search("epilepsy", 5)]


def test_a_long_chain_gives_only_its_nearest_ancestors(tmp_path):
    chain = [Concept(f"X:{n}", f"X:{n}", f"Link {n}", parents=(f"X:{n + 1}",)) for n in range(500)]
    NameIndex.write(chain, tmp_path)
    assert NameIndex("x", tmp_path).ancestors("X:0") == {f"X:{n}": n for n in range(200)}


def test_a_swap_needs_two_concepts(tmp_path):
    pairs = [*NAMES[:2], ("Liver cyst", "Hepatic cyst")]
    NameIndex.write([Concept(name, name, name, (other,)) for name, other in pairs], tmp_path)
    keys = np.array([word_key(stems(word)[0]) for word in ("kidney", "renal", "liver")], np.uint64)
    which, replacements, _ = NameIndex("x", tmp_path).variants.swaps(keys)
    assert (which.tolist(), replacements.tolist()) == ([0, 1], keys[[1, 0]].tolist())


def test_one_document_teaches_what_is_marked_and_what_is_not(lexicon, encoders, detect, tmp_path):
    text = "Ichthyosis came with zorpism, in one position."
    assert texts(detect(text)) == ["Ichthyosis"]
    document = labelled("Her [zorpism] and her [position] were seen, but her ichthyosis was not.")
    models = train_detector([document], lexicon, DetectorSettings(), encoders=encoders)
    save_detector(models, "", tmp_path)
    assert texts(detect(text, load_detector(tmp_path))) == ["zorpism", "position"]


def test_trees_that_know_only_the_pieces_keep_the_whole_name(lexicon, encoders, detect):
    text = "We saw [ichthyosis] and [deafness], a [carcinoma], and no other sign or syndrome. " * 20
    documents = [labelled(f"{text}Case {number}.", str(number)) for number in range(6)]
    judge = replace(DetectorSettings().judge, fewest_runs=0)
    settings = DetectorSettings(judge, half_trust=1, strings_for_all_trees=1)
    models = train_detector(documents, lexicon, settings, encoders=encoders)
    name = "Alopecia-ichthyosis-deafness (AID) syndrome"
    assert models["Disease"].judge.is_trained
    assert texts(detect(f"We saw {name} and basal cell carcinoma.", models)) == [
        name,
        "basal cell carcinoma",
    ]


def test_habits_reach_words_that_no_document_had(lexicon, encoders, detect):
    def confidence(models):
        return sum(mention.span_confidence for mention in detect("A scoliotic child.", models))

    def trained(text):
        return train_detector([labelled(text)], lexicon, DetectorSettings(), encoders=encoders)

    words = "an [ichthyotic] child, a [narcoleptic] man and a [carcinomatous] mass"
    assert confidence(trained(words)) > confidence(trained(re.sub(r"[][]", "", words) + " [x]"))


WORDS = st.sampled_from([*" ".join(name for name, *_ in NAMES).split(), *"(),/-", "(EC)", "and"])


@given(st.lists(WORDS, max_size=14).map(" ".join), st.booleans())
def test_found_mentions_are_the_texts_words_and_never_cross(detect, text, nested):
    found = detect(text, nested=nested)
    assert all(text[mention.start : mention.end] == mention.text for mention in found)
    assert len(set(found)) == len(found)
    for number, first in enumerate(found):
        for second in found[number + 1 :]:
            assert first.end <= second.start or (nested and second.end <= first.end)


@pytest.mark.parametrize(
    "words",
    [
        *("neuron neuronal", "muscle muscular", "apnea apnoea", "locus loci", "obese obesity"),
        *("hypotonia hypotonic", "metastasis metastatic", "larynx laryngeal", "cortex cortical"),
        *("microcephaly microcephalic", "epithelium epithelial", "asthma asthmatic"),
    ],
)
def test_derived_words_share_a_stem(words):
    first, second = stems(fold(words))
    assert first == second


def test_other_words_keep_their_own_stems():
    words = "hypotonia hypotension hypertension hepatitis hepatic arthritis arthrosis neuron neural"
    assert len(set(stems(fold(words)))) == len(words.split())


def test_look_alikes_are_greek_letters_but_german_stays_german():
    assert fold("ß-carotene, ∆9-THC, IL-1ß") == fold("β-carotene, Δ9-THC, IL-1β")
    assert fold("Meißner") == fold("Meissner")


def test_the_starter_models_hold_numbers_and_their_features_names_alone():
    for part in vars(shipped_starter()):
        trees = (SHIPPED / f"{part}.txt").read_text().partition("\nTree=0")[2]
        values = re.findall(r"^\w+=(.*)$", trees.partition("end of trees")[0], re.MULTILINE)
        assert values
        assert not re.search(r"[^-+\d.e ]", " ".join(values))
