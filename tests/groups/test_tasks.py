"""The parts that need no Spark."""

from collections import Counter
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkfcil import InputError, IntegrityError
from sparkfcil.baskets import block_from_lists
from sparkfcil.groups import output
from sparkfcil.groups.blocks import GroupedBlock
from sparkfcil.groups.columns import GROUP_FIGURES, input_name, result_columns
from sparkfcil.groups.deriving import NEEDED, GroupDeriver
from sparkfcil.groups.keys import key_texts, numbers_of
from sparkfcil.groups.mining import GroupMiner
from sparkfcil.groups.packing import packed_groups, worth_a_job
from sparkfcil.groups.union import grouped_schemas
from sparkfcil.inputs.buckets import scattered
from sparkfcil.limits import RowLimit
from sparkfcil.miner.encoding import counted
from sparkfcil.results.schemas import lattice_schemas
from sparkfcil.rules.options import BASES, RuleOptions
from sparkfcil.thresholds import Threshold
from tests.groups.stores import COUNTS, STORES, by_group, rules_alone, store_baskets, tuples
from tests.lattices import expected_rows

TYPED = [
    [3, 0],
    ["x", "-"],
    [1.5, 0.0],
    [True, False],
    [Decimal("1.50"), Decimal("2.00")],
    [date(2024, 1, 2), date(1970, 1, 1)],
    [datetime(2024, 1, 2, 3, tzinfo=UTC), datetime(2024, 1, 2, 3, 0, 0, 1, tzinfo=UTC)],
]


def blocks_of(rows, keys):
    """From (group, basket) pairs, in blocks of 50, as a task gets them."""
    for start in range(0, len(rows), 50):
        groups, baskets = zip(*rows[start : start + 50], strict=True)
        block, _ = counted(block_from_lists(pa.array(baskets, pa.list_(pa.string())), Counter()), Counter())
        kept = GroupedBlock.of(GroupedBlock(block, np.array(groups), keys).batch())
        for _, part in kept.divided(keys, np.arange(len(keys)) % 2):
            yield GroupedBlock.of(part.batch())


@pytest.mark.parametrize("batch_rows", [7, 1 << 17])
def test_each_group_of_a_task_gets_its_own_lattice(monkeypatch, batch_rows):
    monkeypatch.setattr(output, "BATCH_ROWS", batch_rows)
    stores = [store_baskets(1 + seed * seed % 37, seed) for seed in range(40)] + [[[]] * 3]
    rows = [(group, basket) for group, baskets in enumerate(stores) for basket in baskets]
    np.random.default_rng(0).shuffle(rows)
    values, counts = pa.record_batch({"store": range(len(stores))}), np.arange(len(stores)) % 4 + 1
    miner = GroupMiner(
        list(blocks_of(rows, key_texts(values))), np.array(list(map(len, stores))), counts, None
    )
    schemas = grouped_schemas(values.schema, lattice_schemas(pa.string()) | {"groups": GROUP_FIGURES})
    found = {name: [] for name in schemas}
    parts = miner.mine(range(len(stores)), RowLimit(10**6))
    for name, batch in output.gathered(parts, miner.items, values, schemas):
        found[name] += [tuple(row.values()) for row in batch.to_pylist()]
    tables = {name: by_group(rows, 1) for name, rows in found.items()}
    for group, baskets in enumerate(stores):
        wanted = expected_rows(baskets, counts[group])
        assert [tables[name][group,] for name in ("closed_itemsets", "generators", "edges")] == wanted
        freq = Counter(item for basket in baskets for item in basket)
        items = sorted((item, f, f / len(baskets)) for item, f in freq.items() if f >= counts[group])
        assert tables["items"][group,] == items
        best = max(freq.values(), default=0)
        assert tables["groups"][group,] == [
            (len(baskets), counts[group], best, len(items), *map(len, wanted))
        ]


@pytest.mark.parametrize(
    "options",
    [
        *({"basis": basis} for basis in BASES),
        {"significance": 1, "max_antecedent": 1, "max_consequent": 1},
        {"productive": True, "min_lift": 1.1, "top": 3, "by": "leverage"},
    ],
)
def test_each_group_of_a_task_gets_its_own_rules(options):
    rows = [(group, basket) for group, baskets in enumerate(STORES.values()) for basket in baskets]
    values, sizes = pa.record_batch({"group": range(len(STORES))}), np.array(list(map(len, STORES.values())))
    miner = GroupMiner(list(blocks_of(rows, key_texts(values))), sizes, np.array(list(COUNTS.values())), None)
    parts = (part for part in miner.mine(range(len(STORES)), RowLimit(10**6)) if part[0] in NEEDED)
    schemas, tables = grouped_schemas(values.schema, lattice_schemas(pa.string())), {}
    for name, batch in output.gathered(parts, miner.items, values, schemas):
        needed = [column for column in [*NEEDED[name], "group"] if column != "name"]
        tables[name] = [batch.cast(schemas[name]).select(needed)]
    wanted = {key: rules_alone(key, min_confidence=0.2, **options) for key in STORES}
    deriver = GroupDeriver(tables)
    parts = deriver.rules(RuleOptions.of(min_confidence=0.2, **options), sizes, 10**6)
    schemas = grouped_schemas(values.schema, {"rules": wanted["north", 1].schema})
    ((_, batch),) = output.gathered(parts, deriver.items, values, schemas)
    found = by_group(tuples(batch), 1)
    assert [found[group,] for group in range(len(STORES))] == list(map(tuples, wanted.values()))


def test_a_group_that_lost_baskets_on_its_way_fails_the_run():
    blocks = list(blocks_of([(0, ["a"])] * 3, pa.array(["1:0"])))
    with pytest.raises(IntegrityError):
        list(GroupMiner(blocks, np.array([4]), np.array([1]), None).mine([0], RowLimit(100)))


def test_texts_that_run_together_stay_different_groups():
    pairs = [("a", "bc"), ("ab", "c"), ("-", None), (None, "-"), (None, None), ("1:a", None), ("a", None)]
    values = pa.record_batch(list(map(pa.array, zip(*pairs, strict=True))), names=["x", "y"])
    assert numbers_of(key_texts(values)[:-1], values).tolist() == [0, 1, 2, 3, 4, 5, -1]


@pytest.mark.parametrize("two", TYPED)
def test_every_type_makes_groups_and_null_is_one(two):
    values = pa.record_batch({"g": [*two, None, None, *two]})
    assert numbers_of(key_texts(values[:3]), values).tolist() == [0, 1, 2, 2, 0, 1]
    table = pa.table(values)
    homes = [
        {row["g"]: task for task, part in scattered(t, 1, 50) for row in part.to_pylist()}
        for t in (table, table[2:4])
    ]
    assert homes[0][None] == homes[1][None]


def test_a_group_column_gives_way_to_our_names():
    names = ["store", "ID", "freq", "lift", "rank"]
    renamed = result_columns(pa.schema(dict.fromkeys(names, pa.int8()))).names
    assert renamed == ["store", "group_ID", "group_freq", "group_lift", "group_rank"]
    assert [*map(input_name, renamed), input_name("group_code")] == [*names, "group_code"]


def test_the_floor_applies_to_a_support_with_groups():
    percent = Threshold.of("1%", None)
    assert [percent.floored(None, True).count_among(n) for n in (40, 200, 201)] == [2, 2, 3]
    assert percent.floored(1, True).count_among(40) == percent.floored(None, False).count_among(40) == 1
    assert Threshold.of(None, 1).floored(None, True).count_among(40) == 1
    for threshold, floor, is_grouped in [
        (percent, 3, False),
        (Threshold.of(None, 2), 3, True),
        (percent, 0, True),
    ]:
        with pytest.raises(InputError, match="--count-floor"):
            threshold.floored(floor, is_grouped)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.floats(1e6, 1e11), st.integers(1, 120)), max_size=60), st.integers(1, 8))
def test_no_task_gets_more_than_the_budget(groups, cores):
    work, sizes = np.array([g[0] for g in groups]), np.array([g[1] for g in groups], np.int64)
    is_heavy = worth_a_job(work, sizes > 100, cores)
    packing = packed_groups(work, sizes, is_heavy, budget=100, cores=cores, tasks=None)
    assert packing.heavy == np.flatnonzero(is_heavy).tolist()
    held = np.bincount(packing.task_of[~is_heavy], sizes[~is_heavy], minlength=packing.tasks)
    assert len(held) == packing.tasks
    assert held.max() <= 100


def test_only_a_group_that_would_hold_up_the_rest_gets_a_job():
    slow = np.full(1000, 1e10)
    assert not worth_a_job(slow, slow < 0, 64).any()
    one_giant = np.append(slow, 1e12)
    assert np.flatnonzero(worth_a_job(one_giant, one_giant < 0, 64)).tolist() == [1000]
    uneven = 1e10 / np.arange(1, 5001) ** 0.5
    packing = packed_groups(uneven, np.ones(5000, np.int64), uneven < 0, budget=10**6, cores=64, tasks=None)
    assert packing.longest(uneven, 64) < 1.05 * uneven.sum() / 64
