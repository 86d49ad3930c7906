"""Itemsets straight from baskets, by every route."""

import json

import pyarrow.parquet as pq
import pytest

import sparkfcil
from sparkfcil import LimitError
from sparkfcil.counting import levels
from sparkfcil.listing import routes
from sparkfcil.pipeline import scans
from sparkfcil.pipeline.balance import Split
from tests import naive
from tests.lattices import BOOK_SHOP
from tests.pipeline.test_mining import ABSURD, frame_of


def expected(baskets, count, kind="frequent", max_length=None):
    frequent = naive.frequent_itemsets(baskets, count)
    kept = [s for s in frequent if s and (kind == "frequent" or not any(s < other for other in frequent))]
    return sorted(
        (sorted(s), frequent[s], frequent[s] / len(baskets)) for s in kept if len(s) <= (max_length or 99)
    )


@pytest.mark.parametrize(
    ("route", "count", "options", "split"),
    [
        ("levels", 2, {"max_length": 3}, Split()),
        ("levels", 7, {"max_length": 1}, Split()),
        ("lattice", 2, {}, Split(tasks=3, buckets=2)),
        ("lattice", 1, {"max_length": 4}, Split()),
        ("maximal", 2, {"kind": "maximal", "max_length": 5}, Split(tasks=3)),
        ("maximal", 3, {"kind": "maximal"}, Split(entries_per_task=12)),
    ],
)
def test_agrees_with_brute_force(spark, tmp_path, monkeypatch, route, count, options, split):
    monkeypatch.setattr(scans, "LEAST_ENTRIES", 1)
    monkeypatch.setattr(routes, "FEW_ENTRIES", -1)
    wanted = expected(BOOK_SHOP, count, **options)
    options |= {"min_count": count, "split": split, "max_rows": max(len(wanted), 1)}
    sparkfcil.itemsets(frame_of(spark, BOOK_SHOP, 2), output=tmp_path / "out", **options)
    assert (
        sorted(tuple(row.values()) for row in pq.read_table(tmp_path / "out/itemsets").to_pylist()) == wanted
    )
    assert json.loads((tmp_path / "out/manifest.json").read_text())["route"] == route


def test_kept_rows_outlive_the_input_and_the_lattice_takes_over_from_counting(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(levels, "MOST_HELD", 5)
    monkeypatch.setattr(routes, "FEW_ROWS", 0)
    source = tmp_path / "books.dat"
    source.write_text("\n".join(" ".join(basket) for basket in BOOK_SHOP))
    itemsets = sparkfcil.itemsets(source, min_count=3, max_length=3)
    source.unlink()
    assert sorted(map(tuple, itemsets.collect())) == expected(BOOK_SHOP, 3, max_length=3)
    itemsets.unpersist()


def test_counting_takes_over_from_a_lattice_that_is_too_large(spark, tmp_path):
    itemsets = sparkfcil.itemsets(frame_of(spark, ABSURD), min_count=1, max_length=4, output=tmp_path / "out")
    assert sorted(map(tuple, itemsets.groupBy("freq").count().collect())) == [
        (36, 91390),
        (37, 9880),
        (38, 780),
        (39, 40),
    ]


@pytest.mark.parametrize("options", [{}, {"max_length": 2}, {"kind": "maximal"}])
def test_the_limit(spark, tmp_path, monkeypatch, options):
    monkeypatch.setattr(routes, "FEW_ROWS", 0)
    most = len(expected(BOOK_SHOP, 3, **options)) - 1
    with pytest.raises(LimitError, match=f"more than {most} rows"):
        sparkfcil.itemsets(
            frame_of(spark, BOOK_SHOP), min_count=3, max_rows=most, output=tmp_path / "out", **options
        )
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("max_length", "rows"), [(2, 3138), (3, 9969), (None, 13492)])
def test_groceries(spark, public_data, tmp_path, monkeypatch, max_length, rows):
    monkeypatch.setattr(routes, "FEW_ROWS", 0)
    source = public_data / "real/groceries.csv"
    options = {"layout": "baskets", "min_count": 10, "max_length": max_length}
    assert sparkfcil.itemsets(source, output=tmp_path / "out", **options).count() == rows
