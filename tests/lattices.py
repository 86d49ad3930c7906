"""Baskets to mine in tests, and the check of a mined lattice against the oracle."""

from functools import reduce
from operator import xor

import xxhash
from hypothesis import strategies as st

from tests import naive

BOOK_SHOP = [list(basket) for basket in ["ALDPN", "LCPM", "ALDNP", "ALCPMN", "ALCDPMN", "CDMNHL"]]

# Text order, UTF-8 byte order, UTF-16 order and numeric order all differ among these.
WORDS = ["b", "a", "Z", "10", "9", "é", "\uff5e", "\U0001f600"]
NUMBERS = [3, 8_000_000_000, -1, 10, 9, 0, -(2**63), 100]


@st.composite
def databases(draw):
    """Baskets, some of them many times over, and a count."""
    items = draw(st.sampled_from([WORDS, NUMBERS]))
    basket = st.one_of(
        st.lists(st.sampled_from(items), max_size=8),
        st.sets(st.sampled_from(items), max_size=3).map(
            lambda lacking: [i for i in items if i not in lacking]
        ),
    )
    groups = draw(st.lists(st.tuples(basket, st.sampled_from([1, 1, 1, 2, 5, 70])), min_size=1, max_size=12))
    baskets = [basket for basket, times in groups for _ in range(times)]
    return baskets, draw(st.one_of(st.integers(1, 4), st.integers(1, len(baskets) + 1)))


def id_of(itemset):
    unsigned = reduce(xor, (xxhash.xxh64_intdigest(str(item).encode(), 42) for item in itemset), 0)
    return unsigned - (unsigned >> 63 << 64)


def in_order(itemset):
    return sorted(itemset, key=lambda item: item.encode() if isinstance(item, str) else item)


def expected_rows(baskets, min_count, oracle=naive.lattice):
    """Every value of every table, as sorted lists of tuples."""
    closed, generators, edges = oracle(baskets, min_count)
    sources = {lower for lower, _ in edges}
    return [
        sorted((id_of(c), in_order(c), f, f / len(baskets), c not in sources) for c, f in closed.items()),
        sorted((id_of(c), in_order(g), closed[c]) for c, g in generators),
        sorted((id_of(lower), id_of(upper)) for lower, upper in edges),
    ]


def rows_of(lattice):
    """The same, from Arrow tables or from DataFrames."""

    def rows(table):
        if hasattr(table, "collect"):
            return sorted(map(tuple, table.collect()))
        return sorted(tuple(row.values()) for row in table.to_pylist())

    return [rows(lattice.closed_itemsets), rows(lattice.generators), rows(lattice.edges)]
