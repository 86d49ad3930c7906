from fractions import Fraction

import pytest

import sparkfcil
from sparkfcil.cli.main import main
from tests.changes import oracle
from tests.rules.oracle import baskets_of

OLD, NEW = baskets_of("abc*3 ab*2 a*2 cd*2 d"), baskets_of("abc*2 abe*4 bc*2 e*3 d")
CODES = dict(zip("abcde", ["10", "9", "100", "2", "3"], strict=True))  # ordered otherwise as text
THRESHOLDS, CONFIDENCE = (2, Fraction(1, 6)), Fraction(3, 5)


def coded(baskets):
    return [[CODES[item] for item in basket] for basket in baskets]


@pytest.fixture(scope="module")
def lattices(spark, tmp_path_factory):
    """The old one has integer items and no names, and the new one has text items and names."""
    folder = tmp_path_factory.mktemp("changes")
    numbers = spark.createDataFrame([(list(map(int, each)),) for each in coded(OLD)], "items array<int>")
    texts = spark.createDataFrame([(each,) for each in coded(NEW)], "items array<string>")
    names = {"lookup": spark.sql("select '3' c, 'eggs' n"), "lookup_key": "c", "lookup_name": "n"}
    return (
        sparkfcil.mine(numbers, min_count=2, min_confidence=0.6, output=folder / "old"),
        sparkfcil.mine(texts, min_support="1/6", min_confidence=0.6, output=folder / "new", **names),
    )


def test_the_command_publishes_the_changes_and_shows_the_greatest(spark, lattices, tmp_path, capsys):
    old, new = (each.path for each in lattices)
    assert main(["diff", old, new, str(tmp_path / "out"), "--quiet"]) == 0
    printed = capsys.readouterr().out
    expected = oracle.changes(coded(OLD), coded(NEW), THRESHOLDS, CONFIDENCE)
    tables = (
        spark.read.parquet(str(tmp_path / "out" / name)) for name in ("itemset_changes", "rule_changes")
    )
    assert oracle.keyed(*([row.asDict() for row in each.collect()] for each in tables)) == expected
    changes = [change for (left, _), (change, *_) in expected.items() if left is None]
    counts = [str(changes.count(change)) for change in ("new", "gone", "rising", "falling")]
    lines = [line.split() for line in printed.splitlines()]
    assert [*counts, "itemsets"] in lines and ["-", "58.3%", "new", "{eggs}"] in lines
    assert main(["diff", old, new, new, "--overwrite", "--quiet"]) == 2


def test_derived_rules_and_a_lattice_in_several_parts(lattices):
    options = {"min_change": Fraction(1, 10), "basis": "all"}
    changes = sparkfcil.diff(*lattices, min_confidence=0.5, partition_rows=8, **options)
    expected = oracle.changes(coded(OLD), coded(NEW), THRESHOLDS, Fraction(1, 2), **options)
    found = oracle.keyed([], [row.asDict() for row in changes.rules.collect()])
    assert found == {(left, right): row for (left, right), row in expected.items() if left is not None}


def test_each_group_is_compared_with_itself(spark, lattices, tmp_path):
    """The groups' column is an integer and then text, and has the name of one of the result's own."""
    stores = {1: (OLD, NEW), None: (NEW, OLD), 3: (OLD, []), 4: ([], NEW)}

    def mined(side, kind):
        rows = [(store, basket) for store, sides in stores.items() for basket in sides[side]]
        frame = spark.createDataFrame(rows, "store int, items array<string>")
        frame = frame.selectExpr(f"cast(store as {kind}) as change", "items")
        return sparkfcil.mine(frame, min_count=2, group_by="change", output=tmp_path / kind)

    old, new = mined(0, "int"), mined(1, "string")
    changes = sparkfcil.diff(old, new, min_confidence=0.6, output=tmp_path / "out")
    assert changes.itemsets.columns[:2] == changes.rules.columns[:2] == ["group_change", "change"]
    tables = [[row.asDict() for row in each.collect()] for each in (changes.itemsets, changes.rules)]
    for store, sides in stores.items():
        own = ([row for row in rows if row["group_change"] == (store and str(store))] for rows in tables)
        assert oracle.keyed(*own) == oracle.changes(*sides, (2, 2), CONFIDENCE)
    with pytest.raises(sparkfcil.InputError, match="OLD is grouped by 'change' and NEW by nothing"):
        sparkfcil.diff(old, lattices[1])


def test_paths_are_no_lattices():
    with pytest.raises(sparkfcil.InputError, match=r"sparkfcil\.load"):
        sparkfcil.diff("old", "new")
