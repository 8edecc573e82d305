"""The relation model, on invented corpora whose wording decides each relation."""

import random
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.corpus.mentions import AnnotatedText, Label, Mention
from core.corpus.offsets import Block, DocumentText
from core.corpus.schema import RelationType, Schema
from core.linking.index.lexicon import Lexicon
from core.relations.examples import RelationExample
from core.relations.pairs import Scope, find_entities, find_pairs
from core.relations.statements import End, Level, Statement
from core.relations.storage import load_relation_model, save_relation_model
from core.relations.wording import Wording
from trainers.relations import score_relations, train_relations

NO_LEXICON = Lexicon([])
TYPES = {"g": "Gene", "c": "Chemical"}
SENTENCES = [
    ("The {g} strongly activates {g} in cells.", "Activates", 1),
    ("Levels of {g} were raised by {g} there.", "Activates", -1),
    ("Both {g} and its partner {g} form a complex.", "Binds", 1),
    ("Adding {c} blocked {g} at once.", "Inhibits", 1),
    ("Activity of {g} was abolished under {c} too.", "Inhibits", -1),
    ("We measured {g} as well as {g} daily.", None, 1),
    ("Samples held {c} before {g} was stained.", None, 1),
]


def schema_of(level):
    genes = (("Gene", "Gene"),)
    types = [
        RelationType("Activates", genes, level),
        RelationType("Binds", genes, level, directed=False),
        RelationType("Inhibits", (("Chemical", "Gene"),), level),
    ]
    return Schema(relations={relation.name: relation for relation in types})


def text_of(name, text):
    mentions = tuple(
        Mention((word.span(),), word[0], TYPES[word[1]], Label((f"X:{word[0]}",)))
        for word in re.finditer(r"\b([gc])\d+", text)
    )
    return AnnotatedText(name, DocumentText((Block(0, text),)), mentions)


def invented(seed, level):
    draw = random.Random(seed)
    chosen, numbers = draw.choices(SENTENCES, k=4), iter(draw.sample(range(500), 8))
    text = " ".join(sentence for sentence, _, _ in chosen)
    document = text_of(str(seed), re.sub(r"\{(.)\}", lambda m: f"{m[1]}{next(numbers)}", text))
    ends = [
        End(m.type, m.label.link[0]) if level is Level.CONCEPTS else End(m.type, None, m.fragments)
        for m in document.mentions
    ]
    holding = [
        Statement(name, tuple(ends[2 * n : 2 * n + 2][::order]))
        for n, (_, name, order) in enumerate(chosen)
        if name
    ]
    return RelationExample(document, holding, complete_for=frozenset(schema_of(level).relations))


def trained(examples, level=Level.CONCEPTS):
    return train_relations(examples, [schema_of(level).relations], schema_of(level), NO_LEXICON)


@pytest.fixture(scope="module")
def model():
    return trained([invented(seed, Level.CONCEPTS) for seed in range(40)])


@pytest.mark.parametrize("level", Level)
def test_types_and_directions_are_learned_and_survive_saving(level, tmp_path):
    save_relation_model(trained([invented(seed, level) for seed in range(40)], level), tmp_path)
    unseen = [invented(seed, level) for seed in range(100, 130)]
    score, documents = score_relations(load_relation_model(tmp_path), unseen, NO_LEXICON)
    assert (score.f1 > 0.95, documents) == (True, 30)


def test_a_suggestion_has_its_sentence_and_keeps_to_the_schema(model):
    text = "We measured g1 as well as g2 daily. Activity of g1 was abolished under c3 too."
    document = text_of("new", text)
    ((found,),) = model.suggest([document], NO_LEXICON, model.schema)
    assert found.statement == Statement("Inhibits", (End("Chemical", "X:c3"), End("Gene", "X:g1")))
    assert found.sentence == (text.index("Activity"), len(text))
    for changed in ({"pairs": (("Gene", "Chemical"),)}, {"level": Level.MENTIONS}):
        other = {"Inhibits": replace(model.schema.relations["Inhibits"], **changed)}
        assert model.suggest([document], NO_LEXICON, Schema(relations=other)) == [[]]


def test_a_training_documents_own_labels_are_not_repeated():
    examples = [invented(seed, Level.CONCEPTS) for seed in range(40)]
    odd = text_of("odd", "We measured g901 as well as g902 daily.")
    label = Statement("Binds", (End("Gene", "X:g901"), End("Gene", "X:g902")))
    model = trained([*examples, *[replace(examples[0], document=odd, holding=[label])] * 30])
    assert model.suggest([odd], NO_LEXICON, model.schema, out_of_fold=True) == [[]]
    assert model.suggest([odd], NO_LEXICON, model.schema)[0][0].statement == label


def test_relations_alone_teach_nothing_until_some_are_refused():
    begun = [replace(invented(n, Level.CONCEPTS), complete_for=frozenset()) for n in range(40)]
    assert trained(begun) is None

    def with_a_refusal(example):
        ends = [End(m.type, m.label.link[0]) for m in example.document.mentions]
        return replace(example, refused=[Statement("Binds", (ends[1], ends[-1]))])

    assert trained(list(map(with_a_refusal, begun)))


@pytest.mark.parametrize("level", Level)
def test_a_long_list_of_mentions_has_a_bounded_number_of_pairs(level):
    wording = Wording(text_of("table", " ".join(f"g{number}" for number in range(600))))
    scope = Scope(level, {("Gene", "Gene")}, 1)
    assert len(find_pairs(find_entities(wording, scope, NO_LEXICON), scope)) == 1200


@given(
    st.lists(st.text("ab .\n(é", max_size=12), max_size=3),
    st.lists(st.tuples(st.integers(0, 45), st.integers(1, 9), st.integers(0, 3)), max_size=8),
)
def test_any_text_and_offsets_give_suggestions_within_the_text(model, passages, spans):
    blocks = tuple(Block(13 * number, text) for number, text in enumerate(passages))
    mentions = tuple(
        Mention(((start, start + length),), "g", "Gene", Label((f"X:{concept}",)))
        for start, length, concept in spans
    )
    eager = replace(model, families=[replace(family, threshold=0) for family in model.families])
    document = AnnotatedText("odd", DocumentText(blocks), mentions)
    (found,) = eager.suggest([document], NO_LEXICON, model.schema)
    assert len({model.schema.key(suggested.statement) for suggested in found}) == len(found)
    for suggested in found:
        assert 0 <= suggested.sentence[0] < suggested.sentence[1] <= blocks[-1].end
        assert 0 <= suggested.confidence <= 1
