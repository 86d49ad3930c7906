"""Databases that exceed a task's budget, which is made tiny here."""

import pyarrow as pa
import pytest

import sparkfcil
from sparkfcil import LimitError
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.read import read_baskets
from sparkfcil.parcels import Parcel, collected
from sparkfcil.pipeline import scans, shards
from sparkfcil.pipeline.balance import Part, Split
from sparkfcil.pipeline.encode import encoding
from sparkfcil.pipeline.estimates import estimates_at
from tests.lattices import BOOK_SHOP, rows_of
from tests.miner.test_search import random_baskets
from tests.pipeline.test_mining import Stored, frame_of

# Three items are each in over half of the baskets.
SKEWED = random_baskets(7, 4000, [0.9, 0.7, 0.6, *[0.01] * 300])
BUDGET = 8000


def test_no_shard_has_more_than_the_budget(spark):
    def measure(interval, rows):
        yield Parcel(0, pa.record_batch({"baskets": [sum(part.count for part in rows)]}))

    with encoding(read_baskets(spark, frame_of(spark, SKEWED, 2), ReadOptions())) as encoded:
        database = shards.sharded(encoded, encoded.root(3), BUDGET)
        parts = [Part(0, number, shard) for number, shard in enumerate(database.shards)]
        sizes = [
            parcel.batch["baskets"][0].as_py()
            for parcel in collected(database.run([parts], measure).pieces())
        ]
    assert len(database.tops) > 4 and len(sizes) > 2
    assert 0 < max(sizes) <= BUDGET / 5


def test_the_trunk_and_the_shards_give_the_lattice(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(scans, "LEAST_ENTRIES", 1)
    split = Split(entries_per_task=BUDGET, tasks=5, buckets=3)
    lattice = sparkfcil.mine(frame_of(spark, SKEWED, 3), min_count=3, split=split, output=tmp_path / "out")
    assert lattice.manifest["trunk_nodes"] > 3
    assert rows_of(Stored(tmp_path / "out")) == rows_of(sparkfcil.local.mine(SKEWED, min_count=3))


def test_sparse_baskets_that_would_fit_are_shrunk_by_their_pairs(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "LEAST_FILTERED_ENTRIES", 0)
    patterns = [[400 + 3 * (number % 40) + step for step in range(3)] for number in range(4000)]
    baskets = [
        [*pattern, *(item for item in noise if item)] for pattern, noise in zip(patterns, SKEWED, strict=True)
    ]
    lattice = sparkfcil.mine(frame_of(spark, baskets, 2), min_count=60, output=tmp_path / "out")
    assert lattice.manifest["trunk_nodes"] == 3
    assert rows_of(Stored(tmp_path / "out")) == rows_of(sparkfcil.local.mine(baskets, min_count=60))


def test_baskets_that_repeat_are_merged_and_need_no_trunk(spark):
    baskets = BOOK_SHOP * 1000
    lattice = sparkfcil.mine(frame_of(spark, baskets), min_count=1, split=Split(entries_per_task=BUDGET))
    assert lattice.manifest["trunk_nodes"] == 0
    assert rows_of(lattice) == rows_of(sparkfcil.local.mine(baskets, min_count=1))
    lattice.unpersist()


def test_too_many_copies_are_refused(spark, monkeypatch):
    monkeypatch.setattr(shards, "MAX_COPIES", 0.1)
    monkeypatch.setattr(shards, "HARMLESS_COPIES", 0)
    with pytest.raises(LimitError, match="each would be copied"):
        sparkfcil.mine(frame_of(spark, SKEWED), min_count=3, split=Split(entries_per_task=BUDGET))


def test_estimates_come_from_a_sample_and_only_where_it_tells(spark):
    with encoding(read_baskets(spark, frame_of(spark, SKEWED), ReadOptions())) as encoded:
        estimates = estimates_at(encoded, encoded.root(2), [3000, 500, 2], 10**6, entries=BUDGET)
    assert {count: at.closed for count, at in estimates.items()} == {3000: 2, 500: 8}
