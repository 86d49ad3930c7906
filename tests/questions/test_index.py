import numpy as np
import pytest

from sparkfcil.questions.index import ClosureIndex


def packed(itemsets):
    return np.cumsum([0, *map(len, itemsets)]), np.array([i for each in itemsets for i in each], np.int32)


@pytest.mark.parametrize(("rows", "items"), [(0, 3), (1, 3), (70, 6), (5000, 12), (40_000, 4000)])
def test_finds_the_first_most_frequent_superset(rows, items):
    random = np.random.default_rng(rows)
    # A long tail gives both dense and sparse vectors, and freq follows the items so that some are trimmed.
    drawn = (items ** random.random((rows, 8))).astype(int) - 1
    itemsets = [sorted(set(row[: random.integers(9)].tolist())) for row in drawn]
    freq = np.array([3 * (1 not in each) + (5 not in each) for each in itemsets]) + random.integers(
        2, size=rows
    )
    queries = [[], [-1], [items - 1], [0, 0], [0, -1], *random.integers(items, size=(50, 2)).tolist()]
    for row in random.integers(rows, size=400) if rows else ():
        queries.append(random.permutation(itemsets[row])[: random.integers(1, 9)].tolist())
        queries.append([*queries[-1][:2], int(items ** random.random()) - 1])
    rows_with = {item: set() for item in range(-1, items)}
    for row, itemset in enumerate(itemsets):
        for item in itemset:
            rows_with[item].add(row)
    expected = [
        min(
            set.intersection(*map(rows_with.get, q)) if q else range(rows),
            key=lambda r: (-freq[r], r),
            default=-1,
        )
        for q in queries
    ]
    assert ClosureIndex(*packed(itemsets), freq, items).closure_rows(*packed(queries)).tolist() == expected


def test_memory_follows_the_entries_on_sparse_data():
    rows, items = 200_000, 50_000
    codes = np.random.default_rng(0).integers(items, size=rows)
    index = ClosureIndex(np.arange(rows + 1), codes, np.ones(rows), items)
    assert index._vectors.words.nbytes < 20 * rows
