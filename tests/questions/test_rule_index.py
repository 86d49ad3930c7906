from collections import Counter
from itertools import pairwise

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkfcil.baskets import block_from_lists
from sparkfcil.questions.rule_index import MEASURES, SIDES, RuleIndex, offer_schema

ITEMS = pa.list_(pa.int64())


def sides(least):
    return st.lists(st.integers(0, 9), min_size=least, max_size=4, unique=True)


# Few values, so that ties are common.
rules = st.lists(st.tuples(sides(0), sides(1), st.sampled_from([0.5, 1.0]), st.integers(1, 2)), max_size=40)
baskets = st.lists(st.lists(st.none() | st.integers(0, 11), max_size=12), max_size=8)


def naive_recommendations(rules, basket, top):
    offers = sorted(
        (-score, -freq, item, len(antecedent), sorted(antecedent), len(consequent), sorted(consequent))
        for antecedent, consequent, score, freq in rules
        if set(antecedent) <= set(basket)
        for item in set(consequent) - set(basket)
    )
    best = {}
    for score, freq, item, _, antecedent, _, consequent in offers:
        best.setdefault(item, (item, -score, antecedent, consequent, -freq))
    return list(best.values())[:top]


@settings(max_examples=300)
@given(rules, baskets, st.none() | st.integers(1, 4), st.sampled_from([1, 5, 1000]))
def test_equals_a_scan_of_every_rule(rules, baskets, top, batch_rows):
    schema = pa.schema(dict.fromkeys(SIDES, ITEMS) | MEASURES)
    table = pa.Table.from_pylist(
        [dict(zip(schema.names, (*r, 0.5, 2.0), strict=True)) for r in rules], schema
    )
    index, found = RuleIndex(table, batch_rows=batch_rows), []
    for ends, offers in index.offers_for(block_from_lists(pa.array(baskets, ITEMS), Counter()), top):
        rows = pa.record_batch(index.described(offers), schema=offer_schema(pa.int64(), False)).to_pylist()
        found += [[tuple(row.values())[:5] for row in rows[start:end]] for start, end in pairwise(ends)]
    assert found == [naive_recommendations(rules, basket, top) for basket in baskets]
