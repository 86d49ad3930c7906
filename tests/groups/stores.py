"""A chain of uneven stores, and the comparison of tables by group."""

import random
from collections import defaultdict
from dataclasses import replace

import pyarrow as pa

from sparkfcil import local
from sparkfcil.pipeline.coded import vocabulary_from
from sparkfcil.rules.derivation import Derivation
from sparkfcil.rules.graph import coded, linked
from sparkfcil.rules.options import RuleOptions
from sparkfcil.rules.storage import Storage

ITEMS = ["b", "a", "Z", "10", "9", "é", "tea"]


def store_baskets(size, seed):
    """Each store has a range of its own, and the odd ones have an item in every basket."""
    chance = random.Random(seed)
    sold = chance.sample(ITEMS, 5)
    return [[item for item in sold if chance.random() < 0.55] + ["bag"] * (seed % 2) for _ in range(size)]


def by_group(rows, width):
    """The sorted rows of each group, without the group columns."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[:width])].append(tuple(row[width:]))
    return defaultdict(list, {key: sorted(own) for key, own in groups.items()})


TABLES = ("closed_itemsets", "generators", "edges")
SIZES = {
    ("north", 1): 150,
    ("north", 2): 21,
    ("it's", 1): 12,
    (None, 1): 9,
    ("north", None): 30,
    ("=x", 7): 1,
}
STORES = {key: store_baskets(size, seed) for seed, (key, size) in enumerate(SIZES.items())}
COUNTS = {key: max(2, -(-size // 10)) for key, size in SIZES.items()}


def rules_alone(key, **options):
    """By the ungrouped code, in one process."""
    baskets = STORES[key]
    mined = local.mine(baskets, min_count=COUNTS[key])
    freq = {item: sum(item in basket for basket in baskets) for basket in baskets for item in basket}
    items = [{"item": item, "freq": f} for item, f in freq.items() if f >= COUNTS[key]]
    if not items:
        return None
    vocabulary = vocabulary_from(pa.Table.from_pylist(items))
    parts = [(name, batch) for name in TABLES for batch in getattr(mined, name).to_batches()]
    lattice = linked(coded(parts, vocabulary), vocabulary, Storage())
    derivation = Derivation.of(RuleOptions.of(**options), vocabulary, len(baskets), 10**6)
    if "significance" in options:
        derivation = replace(derivation, tests=derivation.count_examined(lattice))
    batches = [batch.cast(derivation.schema) for batch in derivation.labelled(derivation.rules(lattice))]
    return pa.Table.from_batches(batches, derivation.schema)


def tuples(table):
    return [] if table is None else sorted(tuple(row.values()) for row in table.to_pylist())
