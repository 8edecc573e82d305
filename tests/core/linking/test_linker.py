import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.corpus.mentions import Label, Part, Role
from core.formats.source import Source
from core.linking.index.lexicon import Lexicon, ServedIndex
from core.linking.index.name_index import NameIndex
from core.linking.index.retrieval import NGRAMS, Encoders
from core.linking.model import RankingModel
from core.linking.ranking_linker import RankingLinker
from core.linking.split_proposals import propose_parts
from core.vocabulary.concepts import Concept
from tests.support.inputs import SAMPLE, annotated, invented_concepts
from tools.testbed.concepts import read_concepts
from trainers.linker import LinkerSettings, train_linker
from trainers.ngram_encoder import LINKING, train_encoder

VISION, HEARING, SEIZURES = "MESH:D014786", "MESH:D034381", "MESH:D012640"
CONCEPTS = list(read_concepts(Source(SAMPLE / "diseases.tsv")))


def indexed(folder, concepts, epochs=LINKING.epochs):
    NameIndex.write(concepts, folder)
    (folder / "encoders").mkdir()
    settings = replace(LINKING, epochs=epochs)
    train_encoder(concepts, settings, lambda *_: True, 60, 0).save(folder / "encoders" / NGRAMS)
    return Lexicon([ServedIndex(NameIndex("diseases", folder), ("Disease",))])


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("index"), CONCEPTS)


def trained(lexicon, documents):
    encoders = {"diseases": Encoders.load(lexicon.indexes("Disease")[0].folder / "encoders")}
    return train_linker(documents, lexicon, encoders, LinkerSettings())[0]


def predict(lexicon, text, train=(), **options):
    linker = RankingLinker(lexicon, trained(lexicon, train))
    return linker.predict([annotated(text)], **options)[0]


def concept(number, *names, parents=()):
    return Concept(f"X:{number}", f"X:{number}", names[0], names[1:], parents=parents)


def test_a_name_as_written_beats_the_class_that_is_its_plural(tmp_path):
    members = [concept(n, f"{n}-chlorophenol", parents=("X:0",)) for n in range(2, 30)]
    concepts = [concept(0, "Phenols"), concept(1, "phenol", parents=("X:0",)), *members]
    predictions = predict(indexed(tmp_path, concepts), "[Phenol] and other [phenols]")
    assert [best.link for best, *_ in predictions] == [("X:1",), ("X:0",)]


def test_a_code_that_is_a_name_beats_a_likeness_to_its_long_form(tmp_path):
    concepts = [concept(1, "CB 3717"), concept(2, "10-propargyl-5-deazafolic acid")]
    text = "[N10-propargyl-5,8-dideazafolic acid] ([CB 3717]) was given. [CB 3717] is toxic."
    assert predict(indexed(tmp_path, concepts), text)[-1][0].link == ("X:1",)


def test_an_unlikely_alternative_needs_an_evident_reason(lexicon):
    (prediction,) = predict(lexicon, "[head and neck cancer]")
    (index,) = lexicon.indexes("Disease")
    offered = {index.entry(concept).names[0] for each in prediction for concept in each.link}
    assert "Head and Neck Neoplasms" in offered
    assert not offered & {"Leukemia", "Lymphoma"}


def test_untrained_it_gives_one_concept_several_or_none(lexicon):
    single, several, none = predict(lexicon, "[seizure], [vision and hearing loss] and [QZX-9917]")
    assert (single[0].link, several[0].link, none[0].link) == ((SEIZURES,), (VISION, HEARING), ())
    assert [part.text for part in several[0].parts] == ["vision loss", "hearing loss"]
    assert single[0].reason == "Matches the name “seizure”."
    confidences = [candidate.confidence for candidate in several]
    assert confidences == sorted(confidences, reverse=True)
    assert sum(confidences) <= 1


def test_a_coordination_with_a_name_of_its_own_stays_whole(lexicon):
    assert predict(lexicon, "[head and neck cancer]")[0][0].link == ("MESH:D006258",)


def test_an_abbreviation_is_linked_by_its_long_form(lexicon):
    ((best, *_),) = predict(lexicon, "Hearing loss (HL) is common. [HL] lasts.")
    assert best.link == (HEARING,)
    assert best.reason.startswith("Short for “Hearing loss”")


def test_labels_in_the_input_are_never_read(lexicon):
    assert predict(lexicon, f"[seizure|{VISION}] [zzz|A:1]") == predict(lexicon, "[seizure] [zzz]")


def test_it_learns_parts_and_ids_that_the_vocabulary_lacks(lexicon):
    document = annotated("[dim and muffled spells|X:1|X:2]")
    parts = (Part(((0, 3), (16, 22)), "dim spells", ("X:1",)),)
    mention = replace(document.mentions[0], label=Label(("X:1", "X:2"), Role.COMPOSITE, parts))
    assert predict(lexicon, "Some [dim spells]", [replace(document, mentions=(mention,))])[0][
        0
    ].link == ("X:1",)


def test_a_training_document_is_predicted_without_its_own_labels(lexicon):
    train = [annotated(f"[seizure|{VISION}]")]
    assert predict(lexicon, "[seizure]", train)[0][0].link == (VISION,)
    assert predict(lexicon, "[seizure]", train, out_of_fold=True)[0][0].link == (SEIZURES,)


def test_the_trees_learn_a_corpus_s_habit_and_survive_saving(lexicon, tmp_path):
    """This corpus gives no concept to anything that isn't exactly a name."""
    shuffler = random.Random(0)

    def altered(name):
        return f"{name} {''.join(shuffler.choices('bcdfgkmpqvwxz', k=5))}"

    def text():
        exact, other = shuffler.sample(CONCEPTS, 2)
        return f"[{exact.name}|{exact.id}]. [{altered(other.name)}|-]."

    trained(lexicon, [annotated(text()) for _ in range(220)]).save(tmp_path)
    new = [annotated(text()) for _ in range(20)]

    def right(linker):
        pairs = zip(new, linker.predict(new), strict=True)
        return sum(
            p[0].link == m.label.link
            for d, predictions in pairs
            for m, p in zip(d.mentions, predictions, strict=True)
        )

    assert right(RankingLinker(lexicon, RankingModel())) < 30
    assert right(RankingLinker(lexicon, RankingModel.load(tmp_path))) >= 38


def test_a_proposed_split_gives_each_part_its_concept_whatever_the_order_of_ids(lexicon):
    composite, word = annotated("[vision and hearing loss] [choreoathetosis]").mentions
    parts = propose_parts(composite, (HEARING, VISION), lexicon)
    assert [(part.text, part.link) for part in parts] == [
        ("vision loss", (VISION,)),
        ("hearing loss", (HEARING,)),
    ]
    assert propose_parts(word, (HEARING, VISION), lexicon) == ()


def test_dense_retrieval_learns_from_synonyms_what_spelling_can_t_tell(tmp_path):
    concepts = invented_concepts(400)
    hidden = [replace(entry, synonyms=()) for entry in concepts[:40]]
    lexicon = indexed(tmp_path, hidden + concepts[40:], epochs=20)
    text = ", ".join(f"[{entry.synonyms[-1]}]" for entry in concepts[:40])

    def right(model):
        (predictions,) = RankingLinker(lexicon, model).predict([annotated(text)])
        pairs = zip(predictions, hidden, strict=True)
        return sum(prediction[0].link == (gold.id,) for prediction, gold in pairs)

    assert right(trained(lexicon, ())) >= 36
    assert right(RankingModel()) < 25


def test_the_document_tells_homonyms_apart(tmp_path):
    homonyms = [concept(1, "Multiple sclerosis", "MS"), concept(2, "Mitral stenosis", "MS")]
    lexicon = indexed(tmp_path, homonyms)
    for homonym in homonyms:
        _, short = predict(lexicon, f"[{homonym.name}] is rare. [MS] lasts.")
        assert short[0].link == (homonym.id,)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("renal and hepatic failure", {"renal failure": 1, "hepatic failure": 2}),
        ("renal/hepatic failure", {"renal failure": 1, "hepatic failure": 2}),
        ("abuse of alcohol and cocaine", {"abuse of alcohol": 3, "abuse of cocaine": 4}),
        ("hypo- and hypercalcemia", {"hypo- calcemia": 5, "hypercalcemia": 6}),
        ("cholestatic hepatitis", {"cholestatic": 7, "hepatitis": 8}),
        (
            "glycogenosis types I–III",
            {
                f"glycogenosis types {numeral}": n
                for n, numeral in enumerate(("I", "I–III", "III"), 9)
            },
        ),
    ],
)
def test_each_construction_is_split_into_parts_with_their_concepts(tmp_path, text, parts):
    names = ["Renal failure", "Hepatic failure", "Alcohol abuse", "Cocaine abuse", "Hypocalcemia"]
    names += ["Hypercalcemia", "Cholestasis", "Hepatitis"]
    names += [f"Glycogenosis type {n}" for n in (1, 2, 3, 4)]
    lexicon = indexed(tmp_path, [concept(n, name) for n, name in enumerate(names, 1)])
    (prediction,) = predict(lexicon, f"With [{text}].")
    # Without labels to go by, words that no conjunction joins are split only as an alternative.
    top = prediction if text.startswith("chol") else prediction[:1]
    best = next(candidate for candidate in top if candidate.parts)
    assert {part.text: part.link for part in best.parts} == {
        t: (f"X:{n}",) for t, n in parts.items()
    }
    whole = f"With {text}."
    assert all(" ".join(whole[a:b] for a, b in part.fragments) == part.text for part in best.parts)


@given(
    st.lists(
        st.sampled_from([*"-/,(–1I ", " and ", "renal", "Loss", "α", "𝛃", "MS"]),
        min_size=1,
        max_size=9,
    )
)
def test_any_words_get_ordered_probabilities_and_parts_inside_them(lexicon, pieces):
    text = "".join(pieces)
    (prediction,) = predict(lexicon, f"So [{text}].")
    confidences = [candidate.confidence for candidate in prediction]
    assert confidences == sorted(confidences, reverse=True)
    assert sum(confidences) < 1.001
    for part in (part for candidate in prediction for part in candidate.parts):
        assert all(3 <= start < end <= 3 + len(text) for start, end in part.fragments)
