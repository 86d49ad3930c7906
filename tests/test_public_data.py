"""Totals on public data sets, from a separate implementation: closed itemsets, generators, edges, maximal."""

import pyarrow.compute as pc
import pytest

import sparkfcil
from benchmarks.harness import read_fimi


@pytest.mark.parametrize(
    ("name", "count", "totals"),
    [
        ("mushroom", 1, (238_709, 482_551, 1_362_867, 8_124)),
        ("chess", 1279, (1_361_158, 1_396_843, 10_652_617, 38_050)),
        ("connect", 27023, (239_373, 239_373, 1_381_042, 6_213)),
        ("c73d10k", 6000, (108_428, 166_917, 729_908, 1_942)),
        ("retail", 2, (2_109_006, 3_120_719, 6_194_356, 981_952)),
        ("T10I4D100K", 10, (283_398, 307_467, 796_040, 127_264)),
        ("BMS-WebView-1", 30, (127_132, 485_327, 575_255, 11_371)),
    ],
)
def test_fimi(public_data, name, count, totals):
    lattice = sparkfcil.local.mine(read_fimi(public_data / "fimi" / f"{name}.dat"), min_count=count)
    maximal = pc.sum(lattice.closed_itemsets["is_maximal"]).as_py()
    assert (len(lattice.closed_itemsets), len(lattice.generators), len(lattice.edges), maximal) == totals


def test_online_retail_where_frequent_itemsets_cannot_be_listed(spark, public_data, tmp_path):
    lattice = sparkfcil.mine(
        public_data / "real" / "online_retail",
        basket="InvoiceNo",
        item="StockCode",
        where="InvoiceNo not like 'C%' and Quantity > 0",
        min_count=9,
        output=tmp_path / "out",
    )
    assert [lattice.rows[name] for name in ("closed_itemsets", "generators", "edges")] == [
        25_025,
        120_589,
        76_709,
    ]
