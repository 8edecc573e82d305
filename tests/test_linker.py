import random
from dataclasses import replace

import pytest

from core.formats.source import Source
from core.formats.vocabulary_files import read_concepts
from core.linking.lexicon import Lexicon, ServedIndex
from core.linking.name_index import NameIndex
from core.linking.ranking_linker import RankingLinker, RankingModel
from core.linking.split_proposals import propose_parts
from core.mentions import Label, Part, Role
from tests.support import SAMPLE, annotated
from trainers.linker import LinkerSettings, train_linker

VISION, HEARING, SEIZURES = "MESH:D014786", "MESH:D034381", "MESH:D012640"
CONCEPTS = list(read_concepts(Source(SAMPLE / "diseases.tsv")))


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    NameIndex.write(CONCEPTS, folder)
    return Lexicon([ServedIndex(NameIndex("diseases", folder), ("Disease",))])


def predict(lexicon, text, train=(), **options):
    model, _ = train_linker(train, lexicon, LinkerSettings())
    return RankingLinker(lexicon, model).predict([annotated(text)], **options)[0]


def test_untrained_it_gives_one_concept_several_or_none(lexicon):
    one, several, none = predict(lexicon, "[seizure], [vision and hearing loss] and [QZX-9917]")
    assert (one[0].link, several[0].link, none[0].link) == ((SEIZURES,), (VISION, HEARING), ())
    assert [part.text for part in several[0].parts] == ["vision loss", "hearing loss"]
    assert one[0].reason == "Matches the name “seizure”."
    confidences = [each.confidence for each in several]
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

    model, _ = train_linker(
        [annotated(text()) for _ in range(320)], lexicon, LinkerSettings(trees=60)
    )
    model.save(tmp_path)
    new = [annotated(text()) for _ in range(20)]

    def right(linker):
        pairs = zip(new, linker.predict(new), strict=True)
        return sum(
            p[0].link == m.label.link
            for d, own in pairs
            for m, p in zip(d.mentions, own, strict=True)
        )

    assert right(RankingLinker(lexicon, RankingModel())) < 30
    assert right(RankingLinker(lexicon, RankingModel.load(tmp_path))) >= 38


def test_a_proposed_split_gives_each_part_its_concept_whatever_the_order_of_ids(lexicon):
    composite, word = annotated("[vision and hearing loss] [choreoathetosis]").mentions
    parts = propose_parts(composite, (HEARING, VISION), lexicon)
    assert [(each.text, each.link) for each in parts] == [
        ("vision loss", (VISION,)),
        ("hearing loss", (HEARING,)),
    ]
    assert propose_parts(word, (HEARING, VISION), lexicon) == ()
