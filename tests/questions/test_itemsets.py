import pyarrow.parquet as pq
import pytest

import sparkfcil
from sparkfcil import InputError, LimitError
from tests import naive
from tests.questions.lattices import BOOKSHOP, spelt


def expected(min_count, maximal=False, max_length=9):
    frequent = naive.frequent_itemsets(BOOKSHOP, min_count)
    kept = [
        s for s in frequent if 0 < len(s) <= max_length and not (maximal and any(s < t for t in frequent))
    ]
    return sorted((sorted(s), frequent[s], frequent[s] / len(BOOKSHOP)) for s in kept)


def found(rows):
    return sorted((row["items"], row["freq"], row["support"]) for row in rows)


def test_frequent_itemsets_with_their_names_at_exactly_the_limit(bookshop):
    rows = bookshop.itemsets(max_rows=49).collect()
    assert found(rows) == expected(3) and len(rows) == 49
    assert {spelt(row["items"]): row.names for row in rows}["AL"] == ["book a", "L"]
    with pytest.raises(LimitError, match="--max-length"):
        bookshop.itemsets(max_rows=48)


@pytest.mark.parametrize(
    ("options", "answer"),
    [
        ({"min_support": "60%", "max_length": 2}, expected(4, max_length=2)),
        ({"kind": "maximal"}, expected(3, maximal=True)),
        ({"kind": "maximal", "min_count": 4, "max_length": 3}, expected(4, maximal=True, max_length=3)),
        ({"min_count": 10**20}, []),
    ],
)
def test_thresholds_kinds_and_caps(bookshop, options, answer):
    itemsets = bookshop.itemsets(**options)
    assert itemsets.columns == ["items", "freq", "support", "names"]
    assert found(itemsets.collect()) == answer


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_count": 2}, "mined at a count of 3"),
        ({"max_length": 0}, "at least 1"),
        ({"kind": "all"}, "maximal"),
    ],
)
def test_refusals(bookshop, options, message):
    with pytest.raises(InputError, match=message):
        bookshop.itemsets(**options)


def test_the_command_on_a_lattice(spark, bookshop, command, tmp_path):
    output = tmp_path / "out"
    assert command("itemsets", bookshop.path, output, "--kind", "maximal", "--max-rows", 2)[0] == 3
    assert command("itemsets", bookshop.path, output, "--where", "1 = 1")[0] == 2
    assert command("itemsets", bookshop.path, bookshop.path, "--overwrite")[0] == 2
    assert not output.exists()
    assert command("itemsets", bookshop.path, output, "--save-table", "shop_questions")[0] == 0
    assert found(pq.read_table(output / "itemsets").to_pylist()) == expected(3)
    assert spark.table("shop_questions_itemsets").count() == 49
    assert "holds itemsets" in command("support", output, "A")[1]


def test_the_command_mines_baskets_first(command, tmp_path):
    baskets, output = tmp_path / "shop.dat", tmp_path / "out"
    baskets.write_text("\n".join(map(" ".join, BOOKSHOP)))
    assert "give a threshold" in command("itemsets", baskets, output)[1]
    assert (
        command("itemsets", baskets, output, "--min-count", 2, "--kind", "maximal", "--max-rows", 9)[0] == 0
    )
    assert found(pq.read_table(output / "itemsets").to_pylist()) == expected(2, maximal=True)


def test_an_astronomical_result_is_refused_but_its_pairs_are_listed(spark, public_data, tmp_path):
    where = "InvoiceNo not like 'C%' and Quantity > 0"
    reading = {"basket": "InvoiceNo", "item": "StockCode", "where": where}
    source = public_data / "real/online_retail"
    lattice = sparkfcil.mine(source, min_count=9, output=tmp_path / "lattice", spark=spark, **reading)
    with pytest.raises(LimitError):
        lattice.itemsets()
    pairs = {}
    for row in pq.read_table(tmp_path / "lattice/closed_itemsets").sort_by("freq").to_pylist():
        pairs |= {(a, b): row["freq"] for a in row["items"] for b in row["items"] if a <= b}
    rows = lattice.itemsets(max_length=2).collect()
    assert sorted(((row["items"][0], row["items"][-1]), row.freq) for row in rows) == sorted(pairs.items())
