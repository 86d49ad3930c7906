"""The search for maximal itemsets, against the definition and against the closed search."""

from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.harness import read_fimi
from sparkfcil.baskets import block_from_lists
from sparkfcil.items import Vocabulary
from sparkfcil.miner import search
from sparkfcil.miner.encoding import counted, project
from sparkfcil.miner.maximal import MaximalSearcher
from sparkfcil.miner.root import Interval, Root
from sparkfcil.miner.search import Searcher
from tests import naive
from tests.lattices import databases
from tests.miner import test_search
from tests.miner.test_search import random_baskets

SHAPES = test_search.SHAPES | {
    "many items that imply others": (
        [[*b, *{100 + i // 2 for i in b}, *(200 + i for i in b)] for b in random_baskets(7, 50, [0.12] * 40)],
        2,
    ),
}


class Database:
    def __init__(self, baskets, count, weights=None):
        self.block, self.freq = counted(block_from_lists(pa.array(baskets), Counter(), weights), Counter())
        vocabulary = Vocabulary.sorted(
            self.block.labels.filter(self.freq >= count), self.freq[self.freq >= count]
        )
        self.root = Root(vocabulary, len(baskets) if weights is None else int(weights.sum()), count)
        self.everything = Interval.of_classes(0, len(self.root.classes))

    def searcher(self, interval=None, kind=MaximalSearcher):
        interval = interval or self.everything
        return kind(self.root, list(project(self.block, self.freq, self.root, [interval.classes])), interval)

    def cut_at(self, paths):
        cuts = {tuple(branch for branch in path if branch >= 0) for path in paths}
        return [Interval(*ends) for ends in pairwise(sorted(cuts | {(), self.everything.stop}))]

    def counted(self, batches):
        labels = self.root.vocabulary.labels.to_pylist()
        rows = [row for batch in batches for row in batch.to_pylist()]
        assert all(row["items"] == sorted(set(row["items"])) for row in rows)
        return Counter((frozenset(labels[code] for code in row["items"]), row["freq"]) for row in rows)

    def maximal(self, *intervals):
        searchers = map(self.searcher, intervals or [self.everything])
        return self.counted(batch for searcher in searchers for batch in searcher.itemsets())

    def marked_maximal(self, interval=None):
        return [
            found.closed.filter(found.closed["is_maximal"])
            for found in self.searcher(interval, Searcher).found()
        ]


def by_definition(baskets, count, oracle=naive.lattice):
    closed, _, edges = oracle(baskets, count)
    extended = {lower for lower, _ in edges}
    return Counter((itemset, freq) for itemset, freq in closed.items() if itemset and itemset not in extended)


@settings(max_examples=150)
@given(databases(), st.randoms(use_true_random=True))
def test_any_cut_of_weighted_baskets_gives_each_maximal_itemset_once(database, random):
    baskets, count = database
    weight_of = Counter(map(tuple, baskets))
    weighted = Database(list(map(list, weight_of)), count, np.array(list(weight_of.values())))
    expected = by_definition(baskets, count)
    assert Database(baskets, count).maximal() == expected
    for kind in (Searcher, MaximalSearcher):
        paths = weighted.searcher(kind=kind).survey(probes=50)["path"].tolist()
        chosen = [path[: random.randint(1, 8)] for path in paths if random.random() < 0.4]
        assert weighted.maximal(*weighted.cut_at(chosen)) == expected


@pytest.mark.parametrize("shape", SHAPES)
def test_agrees_with_the_oracle_in_small_batches_and_arenas(shape, monkeypatch):
    database = Database(*SHAPES[shape])
    expected = by_definition(*SHAPES[shape], naive.lattice_by_intersection)
    assert database.maximal() == expected
    monkeypatch.setattr(search, "CLOSED_PER_BATCH", 3)
    monkeypatch.setattr(search, "FIRST_ARENA_SIZE", 16)
    batches = list(database.searcher().itemsets())
    assert max(map(len, batches)) <= 3
    assert database.counted(batches) == expected


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", [Searcher, MaximalSearcher])
def test_an_interval_gives_what_the_closed_search_marks_in_it(shape, kind):
    baskets, count = SHAPES[shape]
    database = Database(baskets, 3 * count, np.random.default_rng(0).integers(3, 6, len(baskets)))
    intervals = database.cut_at(database.searcher(kind=kind).survey(probes=40)["path"].tolist())
    assert len(intervals) > 2
    for interval in intervals:
        assert database.maximal(interval) == database.counted(database.marked_maximal(interval))


@pytest.mark.parametrize(
    ("baskets", "count", "expected"),
    [
        ([["a", "b"], ["a", "b", "c"]], 2, {(frozenset("ab"), 2): 1}),
        ([["a"], ["b"]], 2, {}),
        ([["a"], ["a"]], 3, {}),
    ],
)
def test_the_root_is_maximal_only_if_it_has_items_and_is_frequent(baskets, count, expected):
    assert Database(baskets, count).maximal() == expected


@pytest.mark.parametrize("shape", SHAPES)
def test_earlier_and_marked_branches_of_the_top_node_are_skipped_but_still_extend(shape):
    database = Database(*SHAPES[shape])
    searcher, count = database.searcher(), len(database.root.classes)
    searcher._arrays.nodes[0]["earlier"] = 2
    searcher._arrays.stop[0] = count - 2
    searcher._arrays.extensions["is_duplicate"][3:count:3] = True
    taken = [Interval.of_classes(index, index + 1) for index in range(2, count) if index % 3]
    assert database.counted(searcher.itemsets()) == database.maximal(*taken)


def test_does_not_walk_through_the_lattice_below_long_itemsets():
    baskets = [[i for i in range(100) if i != lacking] for lacking in range(100)]
    everything = frozenset(range(100))
    assert Database(baskets, 2).maximal() == {
        (everything - set(pair), 2): 1 for pair in combinations(everything, 2)
    }


def test_a_survey_estimates_more_maximal_itemsets_than_can_be_listed():
    baskets = [[i for i in range(40) if i != lacking] for lacking in range(40)]
    samples = Database(baskets, 20).searcher().survey(probes=2000)
    assert set(samples["length"]) <= {0, 20}
    assert 0.5 < samples["weight"][samples["length"] > 0].sum() / 137_846_528_820 < 2  # 40 choose 20


@pytest.mark.parametrize(
    ("name", "count", "total"),
    [
        ("mushroom", 40, 12_539),
        ("chess", 1279, 38_050),
        ("connect", 27023, 6_213),
        ("c73d10k", 6000, 1_942),
        ("retail", 10, 62_996),
        ("T10I4D100K", 10, 127_264),
        ("BMS-WebView-1", 30, 11_371),
    ],
)
def test_fimi(public_data, name, count, total):
    database = Database(read_fimi(public_data / "fimi" / f"{name}.dat"), count)
    paths = database.searcher().survey(probes=100)["path"].tolist()
    found = database.maximal(*database.cut_at(paths[:: len(paths) // 4]))
    assert len(found) == total
    assert found == database.counted(database.marked_maximal())
