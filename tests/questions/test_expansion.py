import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkfcil import local
from sparkfcil.items import Vocabulary
from sparkfcil.pipeline.coded import codes_of_lists
from sparkfcil.questions.expansion import COUNTLESS, Expansion
from tests import naive
from tests.questions.lattices import random_baskets


def expansion_of(baskets, min_count, **options):
    """With the labels of its codes and the freq of its rows."""
    mined = local.mine(baskets, min_count=min_count)
    generators = mined.generators.rename_columns(["id", "items", "freq"])
    rows = pa.concat_tables([generators, mined.closed_itemsets.select(["id", "items", "freq"])])
    labels = rows["items"].combine_chunks().flatten().unique().sort()
    lists = codes_of_lists(Vocabulary(labels, np.zeros(len(labels))), rows["items"])
    is_closed = np.arange(len(rows)) >= len(generators)
    return Expansion(rows["id"].to_numpy(), is_closed, *lists, **options), labels, rows["freq"].to_numpy()


@settings(max_examples=300)
@given(random_baskets, st.integers(1, 4), st.integers(1, 9), st.sampled_from([1, 3, 1000]))
def test_each_frequent_itemset_comes_once(baskets, min_count, max_length, batch_rows):
    expansion, labels, freq = expansion_of(baskets, min_count, max_length=max_length, batch_rows=batch_rows)
    found, labels = [], labels.to_pylist()
    for lists, rows in expansion.itemsets():
        assert 0 < len(lists) <= batch_rows
        found += zip([[labels[code] for code in each] for each in lists.to_pylist()], freq[rows], strict=True)
    frequent = naive.frequent_itemsets(baskets, min_count)
    expected = [(sorted(s), f) for s, f in frequent.items() if 0 < len(s) <= max_length]
    assert sorted(found) == sorted(expected)
    assert sum(expansion.counts()) == len(expected)


def test_a_long_itemset_is_counted_without_being_expanded():
    baskets = [list(range(3000))] * 2 + [[-1]]
    assert sum(expansion_of(baskets, 2, max_length=3000)[0].counts()) >= COUNTLESS
    pairs = expansion_of(baskets, 2, max_length=2)[0]
    assert sum(pairs.counts()) == sum(len(rows) for _, rows in pairs.itemsets()) == 3000 * 3001 // 2


@pytest.mark.parametrize(
    ("file", "min_count", "max_length", "expected"),
    [
        ("fimi/mushroom.dat", 813, 99, 574_431),
        ("fimi/chess.dat", 1918, 99, 254_944),
        ("fimi/retail.dat", 88, 99, 7_712),
        ("fimi/T10I4D100K.dat", 100, 99, 27_532),
        ("real/groceries.csv", 10, 99, 13_492),
        ("real/groceries.csv", 10, 3, 9_969),
        ("real/groceries.csv", 10, 2, 3_138),
    ],
)
def test_public_counts(public_data, file, min_count, max_length, expected):
    lines = (public_data / file).read_text().splitlines()
    baskets = [line.split("," if file.endswith("csv") else None) for line in lines if line.strip()]
    expansion = expansion_of(baskets, min_count, max_length=max_length)[0]
    distinct = {tuple(each) for lists, _ in expansion.itemsets() for each in lists.to_pylist()}
    assert len(distinct) == sum(expansion.counts()) == expected
