"""Results that were stored in each format version keep opening. Never regenerate these folders."""

from pathlib import Path

import sparkfcil
from tests.lattices import expected_rows, rows_of

HERE = Path(__file__).parent


def test_format_1(spark):
    lines = (HERE.parents[1] / "examples" / "bookshop.csv").read_text().splitlines()
    lattice = sparkfcil.load(spark, HERE / "format-1")
    assert rows_of(lattice) == expected_rows([line.split(",") for line in lines], 3)
    assert (lattice.baskets, lattice.min_count, lattice.items.count()) == (6, 3, 7)
    assert sorted(lattice.rules().collect()) == sorted(lattice.rules(min_confidence=0.8).collect())
