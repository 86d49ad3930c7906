"""The miner on data shaped to reach each kind of node, and in the pieces that Spark runs it in."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

from sparkfcil import IntegrityError, local
from sparkfcil.baskets import block_from_lists
from sparkfcil.items import Vocabulary
from sparkfcil.kernels.lattice import bvcl, faces, generators, projection
from sparkfcil.miner import bucket, search
from sparkfcil.miner.encoding import counted, project
from sparkfcil.miner.folding import SingleFaces
from sparkfcil.miner.root import Interval, Root
from sparkfcil.pipeline.balance import even_samples
from tests import naive
from tests.lattices import BOOK_SHOP, expected_rows, rows_of


def random_baskets(seed, count, shares):
    chosen = np.random.default_rng(seed).random((count, len(shares))) < shares
    return [np.flatnonzero(row).tolist() for row in chosen]


def with_implications(baskets):
    """Item 100 is always with item 0, and item 101 wherever 1 or 2 is."""
    return [[*b, *[100] * (0 in b), *[101] * (1 in b or 2 in b)] for b in baskets]


SHAPES = {
    "sparse": (random_baskets(1, 1500, 0.6 / np.arange(1, 401)), 2),
    "dense, with rows to merge": (with_implications(random_baskets(2, 6000, np.full(13, 0.9))), 3500),
    "over 64 extensions on vectors": (random_baskets(3, 40, np.full(90, 0.2)), 3),
    "sorted, so that vectors are trimmed": (sorted(random_baskets(4, 3000, np.full(9, 0.4))), 20),
    "itemsets of over 64 items": (random_baskets(5, 4, np.full(150, 0.7)), 2),
    "long itemsets with single faces": ([[*range(-70, 0), *b] for b in random_baskets(6, 30, [0.6] * 7)], 2),
    "over 64 faces": (
        [[i for i in range(13) if i not in (a, b)] for a in range(13) for b in range(a)] + [list(range(13))],
        1,
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_agrees_with_the_oracle_in_small_batches_and_arenas(shape, monkeypatch):
    baskets, count = SHAPES[shape]
    expected = expected_rows(baskets, count, naive.lattice_by_intersection)
    assert rows_of(local.mine(baskets, min_count=count)) == expected
    monkeypatch.setattr(search, "CLOSED_PER_BATCH", 7)
    monkeypatch.setattr(search, "FIRST_ARENA_SIZE", 16)
    monkeypatch.setattr(bucket, "GENERATORS_PER_BATCH", 5)
    assert rows_of(local.mine(baskets, min_count=count)) == expected


def searcher_for(baskets, count, interval=None, weights=None):
    block, freq = counted(block_from_lists(pa.array(baskets), Counter(), weights), Counter())
    vocabulary = Vocabulary.sorted(block.labels.filter(freq >= count), freq[freq >= count])
    root = Root(vocabulary, len(baskets) if weights is None else int(weights.sum()), count)
    interval = interval or Interval.of_classes(0, len(root.classes))
    return root, search.Searcher(root, list(project(block, freq, root, [interval.classes])), interval)


def findings(searcher):
    rows = Counter()
    for found in searcher.found():
        rows.update(map(repr, found.closed.to_pylist() + found.wide.to_pylist()))
        rows.update(zip(found.single_targets.tolist(), found.single_faces.tolist(), strict=True))
    return rows


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("depth", [1, 2, 16])
def test_intervals_together_find_everything_once(shape, depth):
    baskets, count = SHAPES[shape]
    root, whole = searcher_for(baskets, count)
    paths = searcher_for(baskets, count)[1].survey(probes=8, seed=depth)["path"].tolist()
    cuts = sorted({tuple(b for b in path[:depth] if b >= 0) for path in paths} | {(), (len(root.classes),)})
    parts = [findings(searcher_for(baskets, count, Interval(*ends))[1]) for ends in pairwise(cuts)]
    assert len(parts) > 2
    assert sum(parts, Counter()) == findings(whole)


@pytest.mark.parametrize("shape", ["sparse", "dense, with rows to merge", "over 64 extensions on vectors"])
def test_a_weight_is_the_same_as_repeating_the_basket(shape):
    baskets, count = SHAPES[shape]
    weights = np.random.default_rng(0).integers(1, 12, len(baskets))
    repeated = [basket for basket, weight in zip(baskets, weights, strict=True) for _ in range(weight)]
    weighted = searcher_for(baskets, 6 * count, weights=weights)[1]
    assert findings(weighted) == findings(searcher_for(repeated, 6 * count)[1])


@pytest.mark.parametrize("shape", SHAPES)
def test_a_survey_in_pieces_meets_each_node_once_in_order(shape):
    root, searcher = searcher_for(*SHAPES[shape])
    closed = sum(len(found.closed) for found in searcher_for(*SHAPES[shape])[1].found())
    samples = even_samples(searcher.survey, Interval.of_classes(0, len(root.classes)), probes=20_000)
    paths = list(map(tuple, samples["path"].tolist()))
    assert paths == sorted(set(paths))
    assert samples["weight"].sum() == pytest.approx(closed, rel=0.1)


def test_a_survey_estimates_a_lattice_too_large_to_mine():
    baskets = [[i for i in range(40) if i != lacking] for lacking in range(40)]
    assert 0.5 < searcher_for(baskets, 1)[1].survey(probes=2000)["weight"].sum() / 2**40 < 2


@pytest.mark.parametrize("lost", range(1, 9))
def test_the_merge_notices_a_lost_itemset(lost):
    root, searcher = searcher_for(BOOK_SHOP, 3)
    [found] = searcher.found()
    singles = SingleFaces()
    singles.add(found.single_targets, found.single_faces)
    with pytest.raises(IntegrityError, match="not found"):
        bucket.Bucket(root, [found.closed[:lost], found.closed[lost + 1 :]], singles, [found.wide])


def test_a_task_notices_baskets_that_were_not_counted():
    root, _ = searcher_for(BOOK_SHOP, 3)
    block, freq = counted(block_from_lists(pa.array(BOOK_SHOP[1:]), Counter()), Counter())
    everything = Interval.of_classes(0, len(root.classes))
    with pytest.raises(IntegrityError, match="input changed"):
        search.Searcher(root, list(project(block, freq, root, [everything.classes])), everything)


def test_each_kernel_is_compiled_for_one_signature():
    local.mine(BOOK_SHOP, min_count=1)
    local.mine([[]], min_count=1)
    kernels = [bvcl.search, faces.fold, faces.claim, generators.list_generators, projection.project]
    assert [len(kernel.signatures) for kernel in kernels] == [1] * len(kernels)
