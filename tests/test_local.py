import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings

from sparkfcil import InputError, IntegrityError, LimitError, items, local
from tests import naive
from tests.lattices import BOOK_SHOP, databases, expected_rows, id_of, rows_of


def closed_of(lattice):
    return {"".join(row["items"]): row["freq"] for row in lattice.closed_itemsets.to_pylist()}


@settings(max_examples=400)
@given(databases())
def test_agrees_with_brute_force(database):
    baskets, count = database
    assert rows_of(local.mine(baskets, min_count=count)) == expected_rows(baskets, count)


@given(databases())
def test_the_two_oracles_agree(database):
    assert naive.lattice_by_intersection(*database) == naive.lattice(*database)


def test_the_book_shop():
    table = {
        "L": (6, [""], ["CLM", "LN", "LP"]),
        "LN": (5, ["N"], ["ALNP", "CLMN", "DLN"]),
        "LP": (5, ["P"], ["ALNP", "CLMP"]),
        "ALNP": (4, ["A", "NP"], ["ADLNP"]),
        "CLM": (4, ["C", "M"], ["CLMN", "CLMP"]),
        "DLN": (4, ["D"], ["ADLNP"]),
        "ADLNP": (3, ["AD", "DP"], []),
        "CLMN": (3, ["CN", "MN"], []),
        "CLMP": (3, ["CP", "MP"], []),
    }
    assert rows_of(local.mine(BOOK_SHOP, min_count=3)) == [
        sorted((id_of(c), list(c), freq, freq / 6, not above) for c, (freq, _, above) in table.items()),
        sorted((id_of(c), list(g), freq) for c, (freq, generators, _) in table.items() for g in generators),
        sorted((id_of(c), id_of(upper)) for c, (_, _, above) in table.items() for upper in above),
    ]


@pytest.mark.parametrize("support", [0.07, "0.07", "7%", np.float64(0.07)])
def test_a_support_on_the_boundary_passes(support):
    assert closed_of(local.mine([["x", "y"]] * 7 + [["z"]] * 93, min_support=support))["xy"] == 7


def test_equal_baskets_give_the_root_alone():
    closed, generators, edges = rows_of(local.mine([["p", "q"]] * 5, min_count=1))
    assert closed == [(id_of("pq"), ["p", "q"], 5, 1.0, True)]
    assert generators == [(id_of("pq"), [], 5)]
    assert edges == []


@pytest.mark.parametrize("count", [6, 10**30])
def test_a_count_above_n_gives_empty_tables(count):
    lattice = local.mine([["p", "q"]] * 5, min_count=count)
    assert rows_of(lattice) == [[], [], []]
    assert lattice.closed_itemsets.column_names == ["id", "items", "freq", "support", "is_maximal"]


def test_nothing_frequent_leaves_the_empty_root():
    assert closed_of(local.mine([["p"], ["q"], ["r"]], min_support=0.5)) == {"": 3}


def test_two_long_equal_baskets():
    long = list(range(3000))
    closed, generators, edges = rows_of(local.mine([long, long, [-1]], min_count=2))
    assert sorted(row[1] for row in closed) == [[], long]
    assert sorted(row[1] for row in generators) == [[], *([item] for item in long)]
    assert edges == [(0, id_of(long))]


def test_what_counts_as_a_basket_and_an_item():
    lattice = local.mine([["t", "t", "j"], None, [], [None, " ", "", "t"], {"j"}], min_count=1)
    assert closed_of(lattice) == {"": 4, "t": 2, "j": 2, "jt": 1}


@pytest.mark.parametrize(
    "kind",
    [pa.list_(pa.int8()), pa.large_list(pa.int32()), pa.list_(pa.uint64()), pa.list_(pa.int64(), 2)],
    ids=str,
)
def test_arrow_lists_keep_their_item_type(kind):
    sliced = pa.chunked_array([pa.array([[7, 7], [1, 2]], kind)[1:], pa.array([[10, 2]], kind)])
    lattice = local.mine(sliced, min_count=1)
    assert lattice.generators.schema.field("items").type.value_type == kind.value_type
    assert rows_of(lattice) == expected_rows([[1, 2], [10, 2]], 1)


@pytest.mark.parametrize(
    ("threshold", "message"),
    [
        ({"min_support": 0}, "above 0"),
        ({"min_support": 10}, "--min-count 10.*10%"),
        ({"min_support": "150%"}, "at most 1"),
        ({"min_support": float("nan")}, "such as 0.01"),
        ({"min_support": "0,5"}, "such as 0.01"),
        ({"min_count": 0}, "at least 1"),
        ({"min_count": 0.5}, "use --min-support"),
        ({"min_support": 0.5, "min_count": 2}, "not both"),
        ({}, "Give a threshold"),
    ],
)
def test_bad_thresholds_are_refused(threshold, message):
    with pytest.raises(InputError, match=message):
        local.mine(BOOK_SHOP, **threshold)


@pytest.mark.parametrize(
    ("baskets", "message"),
    [
        ([], "no baskets"),
        ([None], "no baskets"),
        ([[1.5]], "Cast them"),
        ([[True]], "Cast them"),
        ([["a", 1]], "lists of strings"),
        ([[1], ["a"]], "lists of strings"),
        ([[2**70]], "64-bit"),
        (["tea", "jam"], "lists of items"),
        ([["tea"], "jam"], "lists of strings"),
    ],
)
def test_bad_baskets_are_refused(baskets, message):
    with pytest.raises(InputError, match=message):
        local.mine(baskets, min_count=1)


def test_an_absurd_result_stops_at_the_limit():
    with pytest.raises(LimitError, match="--max-rows"):
        local.mine(
            [[i for i in range(40) if i != lacking] for lacking in range(40)], min_count=1, max_rows=10**6
        )


def test_the_limit_counts_generators():
    pairs = [[i for i in range(20) if i // 2 != lacking] for lacking in range(10)]
    rows = (2**10 - 1) + (3**10 - 2**10) + (10 * 2**9 - 10)
    assert sum(map(len, rows_of(local.mine(pairs, min_count=1, max_rows=rows)))) == rows
    with pytest.raises(LimitError):
        local.mine(pairs, min_count=1, max_rows=rows - 1)


def test_colliding_ids_are_detected(monkeypatch):
    # 1 ^ 2 = 3, so {a, b} and {c} get one id.
    monkeypatch.setattr(items, "item_hashes", lambda labels: np.arange(1, len(labels) + 1))
    with pytest.raises(IntegrityError, match="same 64-bit id"):
        local.mine([["a", "b"], ["c"]], min_count=1)


def test_it_loads_no_pyspark():
    program = (
        "import sparkfcil, sys; sparkfcil.local.mine([[1]], min_count=1); sys.exit('pyspark' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
