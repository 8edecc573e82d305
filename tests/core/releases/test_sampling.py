import random
from collections import Counter
from itertools import islice

import pytest

from core.releases.frozen import LinkStatus
from core.releases.sampling import SampleVerdict, estimate_accuracy, random_order
from core.releases.sheet_text import shares

RIGHT, WRONG, _, UNKNOWN = SampleVerdict


def test_the_order_is_a_fair_shuffle_that_never_changes():
    assert sorted(random_order(50, 7)) == list(range(50))
    assert list(islice(random_order(1000, 1), 4)) == [50, 53, 307, 814]
    orders = Counter(tuple(random_order(3, seed)) for seed in range(3000))
    assert len(orders) == 6
    assert all(430 < count < 570 for count in orders.values())


@pytest.mark.parametrize(
    ("population", "wrong", "size", "undecided"),
    [(20_000, 200, 200, 0), (20_000, 2000, 100, 0), (300, 90, 200, 0), (5000, 500, 100, 0.5)],
)
def test_the_interval_covers_the_truth(population, wrong, size, undecided):
    """Also if only wrong mentions are called undecidable, and if the checker stops early."""
    chance, truth, covered = random.Random(0), 1 - wrong / population, Counter()
    for seed in range(1000):
        verdicts = [
            RIGHT if number >= wrong else UNKNOWN if chance.random() < undecided else WRONG
            for number in islice(random_order(population, seed), size)
        ]
        for checked in (size, size // 4):
            partly = verdicts[:checked] + [None] * (size - checked)
            estimate = estimate_accuracy(partly, population).estimate
            covered[checked] += estimate.low <= truth <= estimate.high
    # Three standard errors below 95%.
    assert min(covered.values()) >= 930


def test_the_interval_is_the_exact_one():
    estimate = estimate_accuracy([RIGHT] * 190 + [WRONG] * 10, 10**6).estimate
    # Clopper and Pearson's, which it tends to in a large population.
    assert (estimate.low, estimate.high) == pytest.approx((0.90997, 0.97577), abs=1e-4)
    census = estimate_accuracy([RIGHT] * 9 + [WRONG], 10).estimate
    assert (census.low, census.value, census.high) == pytest.approx((0.9, 0.9, 0.9))


def test_verdicts_after_a_gap_wait():
    accuracy = estimate_accuracy([WRONG, None, RIGHT, RIGHT], 100)
    assert (accuracy.checked, accuracy.waiting, accuracy.estimate.value) == (1, 2, 0)
    assert not accuracy.is_complete
    assert estimate_accuracy([UNKNOWN, None], 100).estimate is None


def test_equal_counts_get_equal_shares():
    counts = {LinkStatus.REVIEWED: 4, LinkStatus.BULK: 1, LinkStatus.UNLINKED: 1}
    assert list(shares(counts).values()) == ["66.7%", "16.7%", "16.7%"]
