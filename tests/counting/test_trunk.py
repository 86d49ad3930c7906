"""The trunk and the shards below it give the lattice, without Spark."""

from collections import defaultdict
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkfcil import LimitError
from sparkfcil.counting import trunk as finding
from sparkfcil.counting.prediction import Prediction
from sparkfcil.limits import RowLimit
from sparkfcil.miner import spreading
from sparkfcil.miner.bucket import Bucket
from sparkfcil.miner.encoding import project_shard
from sparkfcil.miner.folding import SingleFaces
from sparkfcil.miner.labelling import table_batches
from sparkfcil.miner.maximal import MaximalSearcher
from sparkfcil.miner.search import Searcher
from sparkfcil.miner.spreading import PairFilter, shards_of, spread
from sparkfcil.miner.trunk import Trunk
from tests import naive
from tests.counting.scans import Database
from tests.counting.test_levels import predictions
from tests.lattices import BOOK_SHOP, databases, expected_rows, rows_of
from tests.miner.test_search import SHAPES

TABLES = ["closed_itemsets", "generators", "edges"]


@pytest.fixture(autouse=True, scope="module")
def small_table():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spreading, "TABLE_ROWS", 2)
        yield


def lattice_by_shards(database, budget, prediction):
    root = database.root
    tops = finding.trunk_of(root, budget, prediction, database.scan)
    shards, pairs = shards_of(tops, budget), PairFilter.uncounted(len(root.classes), 1, 1)
    counts = np.zeros(pairs.size, np.int64)
    for baskets in database.blocks():
        pairs.count(baskets, counts)
    spread_rows = defaultdict(list)
    for number, rows in spread(database.blocks(), root, shards, pairs.passing(counts >= root.min_count)):
        spread_rows[number].append(rows)

    trunk = Trunk(root, tops)
    closed, singles, wide, maximal = [trunk.closed], SingleFaces(), [], []
    for number, shard in enumerate(shards):
        assert sum(sum(batch["weight"].to_pylist()) for batch in spread_rows[number]) <= budget
        rows = [
            next(project_shard(b, root, root.top_of(shard), [shard.classes])) for b in spread_rows[number]
        ]
        maximal += [
            row for batch in MaximalSearcher(root, rows, shard).itemsets() for row in batch.to_pylist()
        ]
        for found in Searcher(root, rows, shard).found():
            closed.append(found.closed)
            singles.add(found.single_targets, found.single_faces)
            wide.append(found.wide)
    below = [row for batch in closed[1:] for row in batch.to_pylist() if row["is_maximal"] and row["items"]]
    assert sorted(row["items"] for row in maximal) == sorted(row["items"] for row in below)
    bucket = Bucket(root, closed, singles, wide + [trunk.faces_into(batch) for batch in closed])
    tables = {name: [] for name in TABLES}
    for name, batch in table_batches(bucket, root.vocabulary, TABLES, RowLimit(10**6), keep_coded=False):
        tables[name].append(batch)
    parts = {
        name: pa.concat_batches(batches) if batches else pa.table({}) for name, batches in tables.items()
    }
    return rows_of(SimpleNamespace(**parts))


@settings(max_examples=150)
@given(databases(), st.sampled_from([1, 2, 3, 6, 75]), predictions)
def test_every_budget_gives_the_lattice_and_no_shard_exceeds_it(database, budget, prediction):
    baskets, count = database
    assert lattice_by_shards(Database(baskets, count), budget, prediction) == expected_rows(baskets, count)


@pytest.mark.parametrize(("shape", "budget"), list(zip(SHAPES, [60, 4700, 9, 400, 2, 12, 50], strict=True)))
def test_each_shape_of_data(shape, budget, monkeypatch):
    monkeypatch.setattr(spreading, "TABLE_ROWS", 500)
    baskets, count = SHAPES[shape]
    database = Database(baskets, count)
    assert lattice_by_shards(database, budget, Prediction()) == expected_rows(
        baskets, count, naive.lattice_by_intersection
    )
    assert database.scans


def test_merged_weights_do_not_overflow():
    weights = np.full(12, 2**31 - 1)
    closed = lattice_by_shards(
        Database(BOOK_SHOP * 2, 6 * int(weights[0]), weights), 9 * 2**31, Prediction()
    )[0]
    assert [row[:3] for row in closed] == [
        (*row[:2], row[2] * (2**32 - 2)) for row in expected_rows(BOOK_SHOP, 3)[0]
    ]


def test_prediction_saves_scans():
    scans = []
    for levels in (1, 3):
        database = Database(*SHAPES["dense, with rows to merge"])
        finding.trunk_of(database.root, 4200, Prediction(levels=levels), database.scan)
        scans.append(len(database.scans))
    assert scans[0] >= 3 and scans[1] < scans[0]


def test_too_large_a_trunk_is_refused(monkeypatch):
    monkeypatch.setattr(finding, "MAX_TRUNK_NODES", 4)
    database = Database(BOOK_SHOP, 1)
    with pytest.raises(LimitError, match="Raise the threshold"):
        finding.trunk_of(database.root, 1, Prediction(), database.scan)
