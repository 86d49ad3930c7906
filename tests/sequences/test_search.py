"""The search, without Spark, against the oracle and against known counts."""

import random
from collections import Counter

import pytest

from sparkfcil.errors import InputError, IntegrityError, LimitError
from sparkfcil.miner.root import Interval
from sparkfcil.rules.constraints import Side
from sparkfcil.sequences import comparing, searcher
from sparkfcil.sequences.customers import project
from sparkfcil.sequences.goal import simplified
from tests.sequences import in_process, naive
from tests.sequences.in_process import mine
from tests.sequences.naive import FIVE_CUSTOMERS

KINDS = ["frequent", "closed", "maximal"]


def spelt(found):
    return {" ".join(map("".join, sequence)): freq for sequence, freq in found.items()}


def twice(visits):
    return [visits.split()] * 2


def random_case(rng):
    """Customers are often variations of one, so that much is not closed."""
    items = "abcd"[: rng.randint(2, 4)]

    def visit():
        return rng.choices(items, k=rng.choice([0, 1, 1, 1, 1, 2, 2, 3]))

    model, change = [visit() for _ in range(rng.randint(1, 5))], rng.choice([0.2, 0.5, 1])
    customers = [
        [visit() if rng.random() < change else each for each in model] for _ in range(rng.randint(2, 5))
    ]
    for visits in customers:
        for _ in range(rng.randint(0, 2)):
            visits.insert(rng.randint(0, len(visits)), visit())
    times = [sorted(rng.sample(range(-4, 8), len(visits))) for visits in customers]
    return customers, rng.randint(2, len(customers)), times


def random_limits(rng):
    ranges = {"max_length": (1, 4), "min_gap": (0, 3), "max_gap": (0, 5), "max_span": (0, 8)}
    return {name: rng.randint(*ends) for name, ends in ranges.items() if rng.random() < 0.3}


def random_pattern(rng, customers, min_count):
    counts = Counter(item for visits in customers for item in set().union(*visits))
    items = sorted(item for item, count in counts.items() if count >= min_count)

    def element():
        named = tuple(rng.sample(items, min(len(items), rng.choice([1, 1, 1, 2]))))
        unusual = [Side(), Side(barred=named), Side(max_size=1)]
        return rng.choice([Side.exactly(*named), Side(required=named)] * 3 + unusual)

    starred = rng.choice([0.5, 0.8, 1])
    pattern = [None] * (rng.random() < starred)
    for _ in range(rng.randint(1, 3)):
        pattern += [element(), *[None] * (rng.random() < starred)]
    return pattern


def check(customers, min_count, tasks, pattern=None, **limits):
    matches = naive.mine(customers, min_count, pattern=pattern, **limits)
    for kind in KINDS:
        expected = naive.of_kind(matches, kind, contiguous="max_gap" in limits)
        found = mine(customers, min_count, kind=kind, tasks=tasks, pattern=pattern, **limits)
        assert found == expected, (customers, min_count, kind, pattern, limits)


@pytest.mark.parametrize("has_pattern", [False, True])
@pytest.mark.parametrize("has_limits", [False, True])
def test_random_customers(has_limits, has_pattern, seeds=range(120)):
    for seed in seeds:
        rng = random.Random(seed)
        customers, min_count, times = random_case(rng)
        limits = random_limits(rng) if has_limits else {}
        pattern = random_pattern(rng, customers, min_count) if has_pattern else None
        check(customers, min_count, rng.choice([1, 1, 4]), pattern, times=times, **limits)


def test_customers_with_several_words_of_visits(seeds=range(25)):
    """Each customer has a filler of their own, which one visit of another makes frequent."""
    for seed in seeds:
        rng = random.Random(seed)
        customers = [[[filler] for _ in range(rng.choice([63, 64, 65, 128, 150]))] for filler in "xy"]
        for visits, other in zip(customers, "yx", strict=True):
            places = [
                place for place in (0, 1, 30, 61, 62, 63, 64, 65, 126, 127, 128, 149) if place < len(visits)
            ]
            for item in ["a", "a", "b", "b", "c", other]:
                visits[rng.choice(places)].append(item)
        limits = rng.choice([{}, {}, {"max_gap": 3}, {"min_gap": 2, "max_gap": 64}, {"max_span": 64}])
        check(customers, 2, rng.choice([1, 3]), **limits)


def test_batches_may_fill_up(monkeypatch):
    monkeypatch.setattr(searcher, "SEQUENCES_PER_BATCH", 5)
    monkeypatch.setattr(searcher, "ITEMS_PER_SEQUENCE", 1)
    check(FIVE_CUSTOMERS, 2, tasks=3)


def test_five_customers():
    assert len(mine(FIVE_CUSTOMERS, 2)) == 125
    assert len(mine(FIVE_CUSTOMERS, 2, kind="maximal")) == 12
    pattern = [None, Side.exactly("E"), None, Side.exactly("A"), None, Side.exactly("B"), None]
    assert len(mine(FIVE_CUSTOMERS, 2, pattern=pattern)) == 8
    assert spelt(mine(FIVE_CUSTOMERS, 2, pattern=pattern, kind="maximal")) == {"D E C A B F": 2}


def test_items_of_one_visit_do_not_follow_each_other():
    assert spelt(mine(twice("x yz"), 2)) == dict.fromkeys(["x", "y", "z", "yz", "x y", "x z", "x yz"], 2)
    assert spelt(mine(twice("x yz"), 2, kind="maximal")) == {"x yz": 2}


@pytest.mark.parametrize("limit", ["max_gap", "max_span"])
def test_every_start_is_tried(limit):
    assert spelt(mine([list("xxxy")], 1, times=[[1, 20, 39, 40]], **{limit: 5})) == {"x": 1, "y": 1, "x y": 1}


def test_under_a_greatest_gap_only_contiguous_parts_are_implied():
    assert "a c" not in spelt(mine(twice("a b c"), 2, max_gap=1))
    assert spelt(mine(twice("a b c"), 2, max_gap=1, kind="maximal")) == {"a b c": 2}
    assert spelt(mine(twice("a b c"), 2, max_gap=2, kind="maximal")) == {"a b c": 2, "a c": 2}


def test_kinds_are_judged_among_the_sequences_that_are_short_enough():
    assert set(spelt(mine(twice("a b c"), 2, max_length=2, kind="maximal"))) == {"a b", "a c", "b c"}


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_a_match_is_outdone_by_one_that_is_two_items_longer(kind):
    pattern = [None, Side.exactly("a"), Side(), Side.exactly("b"), None]
    assert spelt(mine(twice("a y b x b"), 2, pattern=pattern, kind=kind)) == {"a y b x b": 2}


def test_a_long_shared_history_is_not_searched_through():
    visits = [[f"{visit:03}{item}" for item in "ab"] for visit in range(70)]
    assert mine([visits, visits], 2, kind="maximal") == {tuple(map(tuple, visits)): 2}


def test_only_customers_with_the_named_elements_are_searched():
    block = in_process.block_of([["a", "b"], ["b", "a"], ["ab"], ["c", "a", "c", "bc"], []])
    goal = in_process.goal_for(block, 1, pattern=[None, Side.exactly("a"), None, Side.exactly("b")])
    (customers,) = project(block, goal, [(0, 3)])
    assert customers["visits"].value_lengths().to_pylist() == [2, 4]


def test_customers_other_than_those_counted_are_noticed():
    goal = in_process.goal_for(in_process.block_of(FIVE_CUSTOMERS), 2)
    with pytest.raises(IntegrityError):
        in_process.searcher(in_process.block_of(FIVE_CUSTOMERS[1:]), goal, Interval.of_classes(0, 6))


def test_limits_of_patterns(monkeypatch):
    assert simplified([None, None]) == ()
    with pytest.raises(InputError, match="at most 62 elements"):
        simplified([Side()] * 63)
    assert len(mine([["a"] * 70], 1, pattern=[Side()] * 62)) == 1
    monkeypatch.setattr(comparing, "MOST_COMPARED", 3)
    with pytest.raises(LimitError, match="--kind frequent"):
        mine(FIVE_CUSTOMERS, 2, kind="closed", pattern=[Side(), Side()])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("SIGN", {219: [1_928, 1_928, 805], 73: [110_417, 109_743, 31_311]}),
        ("BMS1_spmf", {60: [3_991, 3_974, 2_067], 38: [110_557, 44_312, 12_835]}),
        ("OnlineRetail_II_best", {600: [2_663, 154, 63], 300: [276_803, 1_207, 429]}),
    ],
)
def test_public_counts(public_data, name, expected):
    block = in_process.read_spmf(public_data / "sequences" / f"{name}.txt")
    for count, sizes in expected.items():
        goals = [in_process.goal_for(block, count, kind=kind) for kind in KINDS]
        assert [sum(map(len, in_process.batches(block, goal, tasks=3))) for goal in goals] == sizes
        estimate = in_process.searcher(block, goals[0]).survey(2000)["weight"].sum()
        assert sizes[0] / 1.5 < estimate < sizes[0] * 1.5
