"""Branches of hierarchies with cycles, nameless nodes and alternate ids."""

import random

import pytest

from core.errors import CuralinkError
from core.vocabulary import outline
from core.vocabulary.branches import Branch
from core.vocabulary.concepts import Concept
from core.vocabulary.outline import Outline


def outline_of(*written):
    """Read "child<parent,parent". An id in small letters has no name."""
    pairs = (text.partition("<")[::2] for text in written)
    return Outline.of(
        [
            Concept(key, key, key * key.isupper(), parents=tuple(filter(None, above.split(","))))
            for key, above in pairs
        ]
    )


@pytest.mark.parametrize(
    ("written", "tops"),
    [
        ("R A<R B<R C<A D<A,B", {"A": 3, "B": 2}),
        ("R S<R A<S B<S ORPHAN", {"A": 1, "B": 1}),
        ("R A<R S B<S C<S", {"S": 3, "R": 2}),
        ("r A<r B<r C<A D<B E<absent F<E", {"A": 2, "B": 2, "E": 2}),
        ("R x<R A<x B<R C<A", {"A": 2, "B": 1}),
        ("A<B B<A C<B R D<R", {"A": 3, "R": 2}),
        ("A<B B<A", {"A": 2}),
        ("A<A B", {}),
        ("A B", {}),
    ],
)
def test_the_top_branches(written, tops):
    listed = outline_of(*written.split()).top_branches()
    assert [(top.branch.key, top.concepts) for top in listed] == list(tops.items())


def test_of_many_roots_the_largest_are_listed(monkeypatch):
    monkeypatch.setattr(outline, "MOST_LISTED", 2)
    children = (f"C{root}{n}<R{root}" for root in range(1, 5) for n in range(root))
    listed = outline_of("R1", "R2", "R3", "R4", *children).top_branches()
    assert [(top.branch.key, top.concepts) for top in listed] == [("R4", 5), ("R3", 4)]


@pytest.mark.parametrize("seed", range(20))
def test_a_branch_is_what_a_plain_walk_finds(seed):
    rng = random.Random(seed)
    concepts = [
        Concept(
            f"X:{n}",
            "",
            "name" * is_named,
            ("synonym",) * rng.randrange(3) * is_named,
            (f"OLD:{n}",) * is_named,
            tuple(
                f"{rng.choice(['X', 'OLD'])}:{rng.randrange(25)}" for _ in range(rng.randrange(3))
            ),
        )
        for n, is_named in enumerate([True, True, *(rng.random() < 0.8 for _ in range(20))])
    ]
    reached, size = {"X:0", "OLD:0", "X:1", "OLD:1"}, 0
    while size < (size := len(reached)):
        reached |= {i for c in concepts if reached & set(c.parents) for i in (c.id, *c.alt_ids)}
    expected = [concept for concept in concepts if concept.name and concept.id in reached]

    built = Outline.of(concepts)
    selection = built.choose([Branch("x:0"), Branch("OLD:1")], []).in_use
    assert built.members(selection) == {concept.id for concept in expected}
    assert selection.concept_count == len(expected)
    assert selection.name_count == sum(len(concept.names) for concept in expected)


def test_every_unusable_branch_is_named():
    wanted = [Branch("Z"), Branch("old"), Branch("A"), Branch("Gene", is_semantic_type=True)]
    with pytest.raises(CuralinkError) as refusal:
        outline_of("R", "A<R", "B<R", "C<B", "old").choose(wanted, [])
    assert str(refusal.value) == (
        "The vocabulary has no concept Z, and old only as an obsolete or nameless id, and no "
        "semantic type 'Gene'. Its top branches, with their concepts, are B (B): 2; A (A): 1. "
        "It has no semantic types."
    )
