"""Rules by their definitions, word for word, and the same rules from the package without Spark."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pyarrow as pa
from hypothesis import strategies as st

from sparkfcil import local
from sparkfcil.items import Vocabulary
from sparkfcil.rules.derivation import Derivation
from sparkfcil.rules.graph import COLUMNS, coded, linked
from sparkfcil.rules.options import RuleOptions
from sparkfcil.rules.storage import Storage
from tests import naive

ITEMS = "abcdefg"
some_baskets = st.lists(st.sets(st.sampled_from(ITEMS)).map(sorted), min_size=1, max_size=12)
confidences = st.sampled_from([Fraction(n, 12) for n in (0, 3, 4, 6, 8, 9, 12)])


def baskets_of(text):
    """From "xy*16 x*4 w"."""
    words = (word.partition("*") for word in text.split())
    return [list(items) for items, _, times in words for _ in range(int(times or 1))]


def defined(baskets, count, confidence, basis):
    """{(antecedent, consequent): (freq, antecedent freq, consequent freq)}"""
    freq = naive.frequent_itemsets(baskets, count)
    closed, generators, edges = naive.lattice(baskets, count)
    exact = {(g, c) for c, g in generators}
    spans = {
        "exact": exact,
        "min-max": {(g, upper) for c, g in generators for upper in closed if c <= upper},
        "reduced": exact | {(g, upper) for c, g in generators for lower, upper in edges if lower == c},
        "luxenburger": edges,
        "all": {(part, whole) for whole in freq for part in naive.subsets(whole) if part},
    }
    return {
        (left, whole - left): (freq[whole], freq[left], freq[whole - left])
        for left, whole in spans[basis]
        if left != whole and Fraction(freq[whole], freq[left]) >= confidence
    }


def keyed(rows):
    rules = {
        (frozenset(row["antecedent"]), frozenset(row["consequent"])): (
            row["freq"],
            row["antecedent_freq"],
            row["consequent_freq"],
        )
        for row in rows
    }
    assert len(rules) == len(rows), "a rule is repeated"
    assert all(row[side] == sorted(row[side]) for row in rows for side in ("antecedent", "consequent"))
    return rules


class Mined:
    """`scale` multiplies every count, as weights would."""

    def __init__(self, baskets, count=1, *, folder=None, scale=1):
        tables = local.mine(baskets, min_count=count)
        counts = Counter(item for basket in baskets for item in set(basket))
        frequent = {item: freq * scale for item, freq in counts.items() if freq >= count}
        labels = pa.array(list(frequent), tables.closed_itemsets["items"].type.value_type)
        vocabulary = Vocabulary.sorted(labels, np.array(list(frequent.values()), np.int64))
        parts = [(name, batch) for name in COLUMNS for batch in getattr(tables, name).to_batches()]
        self.lattice = linked(coded(parts[::-1], vocabulary), vocabulary, Storage(folder))
        self.lattice.graph.freq[:] *= scale
        self.baskets = len(baskets) * scale

    def derivation(self, max_rows=10**9, **options):
        return Derivation.of(RuleOptions.of(**options), self.lattice.vocabulary, self.baskets, max_rows)

    def count(self, **options):
        return sum(map(len, self.derivation(**options).rules(self.lattice)))

    def rules(self, shares=1, **options):
        derivation = self.derivation(**options)
        found = (batch for share in range(shares) for batch in derivation.rules(self.lattice, share, shares))
        return [row for batch in derivation.labelled(derivation.top(found)) for row in batch.to_pylist()]
