import gzip
import json
import random

import duckdb
import pyarrow.parquet as pq
import pytest
from chispa import assert_df_equality
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pyspark.sql import functions as F

import sparkfcil
from sparkfcil import InputError, LimitError
from sparkfcil.pipeline import encode
from sparkfcil.pipeline.balance import Split
from tests.lattices import BOOK_SHOP, databases, expected_rows, rows_of

ABSURD = [[i for i in range(40) if i != lacking] for lacking in range(40)]


def frame_of(spark, baskets, partitions=1):
    integers = any(isinstance(item, int) for basket in baskets for item in basket)
    schema = f"items array<{'long' if integers else 'string'}>"
    return spark.createDataFrame([(basket,) for basket in baskets], schema).repartition(partitions)


class Stored:
    """A result as pyarrow alone reads it."""

    def __init__(self, path):
        for name in ("closed_itemsets", "generators", "edges"):
            setattr(self, name, pq.read_table(path / name))


splits = st.builds(
    Split,
    tasks=st.integers(1, 7),
    buckets=st.integers(1, 4),
    prefix_depth=st.sampled_from([1, 2, 3, 16]),
    entries_per_task=st.sampled_from([10**6, 10**6, 10**6, 300]),
)


@settings(max_examples=10, phases=[Phase.generate])
@given(databases(), st.sampled_from([1, 3]), splits)
def test_agrees_with_brute_force_however_it_is_split(spark, tmp_path_factory, database, partitions, split):
    (baskets, count), output = database, tmp_path_factory.mktemp("result") / "out"
    sparkfcil.mine(frame_of(spark, baskets, partitions), min_count=count, split=split, output=output)
    assert rows_of(Stored(output)) == expected_rows(baskets, count)


@pytest.mark.parametrize("depth", [1, 3])
def test_shuffled_baskets_in_seven_files_give_the_same_rows(spark, tmp_path, depth):
    chance = random.Random(depth)
    baskets = [[item for item in "abcdefgh" if chance.random() < 0.7] for _ in range(70)]
    (tmp_path / "in").mkdir()
    for number in range(7):
        lines = (" ".join(chance.sample(basket, len(basket))) for basket in baskets[number::7])
        (tmp_path / "in" / f"{number}.dat").write_text("\n".join(lines))
    split = Split(tasks=9, buckets=3, prefix_depth=depth)
    lattice = sparkfcil.mine(tmp_path / "in", min_count=4, split=split, output=tmp_path / "out")
    assert lattice.manifest["tasks"] > 2
    assert rows_of(lattice) == expected_rows(baskets, 4)


def test_items_counted_by_spark_give_the_same_rows(spark, tmp_path):
    baskets = BOOK_SHOP * 4
    frame = frame_of(spark, baskets, encode.FEW_PARTITIONS + 2)
    sparkfcil.mine(frame, min_support="50%", output=tmp_path / "out")
    assert rows_of(Stored(tmp_path / "out")) == expected_rows(baskets, 12)


@pytest.mark.parametrize("split", [Split(), Split(tasks=3, buckets=2)])
def test_a_lattice_is_mined_once_and_can_be_stored(spark, tmp_path, split):
    source = tmp_path / "books.dat"
    source.write_text("\n".join(" ".join(basket) for basket in BOOK_SHOP))
    lattice = sparkfcil.mine(source, min_count=3, split=split)
    source.unlink()
    assert rows_of(lattice) == expected_rows(BOOK_SHOP, 3)
    assert lattice.items.union(lattice.items).count() == lattice.items.coalesce(1).count() * 2 == 14
    lattice.write(tmp_path / "out")
    loaded = sparkfcil.load(spark, tmp_path / "out")
    assert loaded.rows == lattice.rows == {"closed_itemsets": 9, "generators": 14, "edges": 12, "items": 7}
    top = [("".join(itemset["items"]), itemset["freq"]) for itemset in loaded.manifest["top_itemsets"]]
    assert sorted(top) == [("ALNP", 4), ("CLM", 4), ("DLN", 4), ("LN", 5), ("LP", 5)]
    assert_df_equality(loaded.generators, lattice.generators, ignore_row_order=True, ignore_nullable=True)
    lattice.unpersist()


def test_a_loaded_lattice_can_be_copied(spark, tmp_path):
    sparkfcil.mine(frame_of(spark, BOOK_SHOP), min_count=3, output=tmp_path / "a").write(tmp_path / "b")
    assert rows_of(Stored(tmp_path / "b")) == expected_rows(BOOK_SHOP, 3)
    assert sparkfcil.load(spark, tmp_path / "b").baskets == 6


def test_a_changed_file_is_read_again(spark, tmp_path):
    for text, expected in (("a b", [["a", "b"]]), ("c d", [["c", "d"]])):
        (tmp_path / "in.dat").write_text(text)
        lattice = sparkfcil.mine(tmp_path / "in.dat", min_count=1)
        assert [row["items"] for row in lattice.closed_itemsets.collect()] == expected


@pytest.mark.parametrize("baskets", [[["é", "a"], ["a"], ["\U0001f600"]], [[3, 8_000_000_000], [3], [-5]]])
def test_ids_can_be_computed_in_sql(spark, tmp_path, baskets):
    frame = frame_of(spark, baskets)
    closed = sparkfcil.mine(frame, min_count=1, output=tmp_path / "out").closed_itemsets
    assert closed.schema["items"].dataType.elementType == frame.schema["items"].dataType.elementType
    computed = F.expr("aggregate(items, 0L, (id, item) -> id ^ xxhash64(cast(item as string)))")
    assert [row[0] for row in closed.select(computed == F.col("id")).collect()] == [True] * 4


def test_empty_tables_open_everywhere(spark, tmp_path):
    sparkfcil.mine(frame_of(spark, [["p", "q"]] * 5), min_count=6, output=tmp_path / "out")
    assert rows_of(Stored(tmp_path / "out")) == [[], [], []]
    assert spark.read.parquet(str(tmp_path / "out" / "edges")).columns == ["src", "dst"]
    assert duckdb.sql(f"select items from '{tmp_path}/out/generators/*.parquet'").fetchall() == []


def test_the_manifest_says_what_was_done(spark, tmp_path):
    (tmp_path / "in.csv").write_text("tea,tea,jam\n\ntea\n")
    sparkfcil.mine(tmp_path / "in.csv", layout="baskets", min_support=0.6, output=tmp_path / "out")
    manifest = json.loads((tmp_path / "out" / "manifest.json").read_text())
    assert (manifest["baskets"], manifest["min_count"], manifest["parameters"]["min_support"]) == (2, 2, 0.6)
    assert manifest["dropped"] == {"repeated items": 1, "blank lines": 1}
    assert list(manifest["seconds"]) == ["encode", "plan", "mine"]


def test_weights_and_names(spark):
    frame = spark.createDataFrame([([1, 2], 3_000_000), ([1], 2)], "items array<int>, times long")
    names = spark.createDataFrame([(2, "jam")], "code int, label string")
    lattice = sparkfcil.mine(
        frame, min_count=1, weight="times", lookup=names, lookup_key="code", lookup_name="label"
    )
    assert sorted(map(tuple, lattice.closed_itemsets.select("items", "names", "freq").collect())) == [
        ([1], ["1"], 3_000_002),
        ([1, 2], ["1", "jam"], 3_000_000),
    ]


def test_an_absurd_threshold_is_refused_with_one_that_fits(spark, tmp_path):
    with pytest.raises(LimitError, match=r"e\+13 rows.*--min-count \d+.*--max-rows") as refusal:
        sparkfcil.mine(frame_of(spark, ABSURD), min_count=1, max_rows=10**6, output=tmp_path / "out")
    assert not any(tmp_path.iterdir())
    count = int(str(refusal.value).split("--min-count ")[1].split()[0])
    assert len(sparkfcil.local.mine(ABSURD, min_count=count, max_rows=10**6).edges) > 10**4


@pytest.mark.parametrize("stored", [True, False])
def test_the_limit_holds_for_the_true_total_with_generators(spark, tmp_path, stored):
    pairs = frame_of(spark, [[i for i in range(20) if i // 2 != lacking] for lacking in range(10)])
    with pytest.raises(LimitError, match="more than 50,000 rows"):
        output = tmp_path / "out" if stored else None
        sparkfcil.mine(pairs, min_count=1, max_rows=50_000, split=Split(buckets=4), output=output)
    assert not any(tmp_path.iterdir())


def test_a_file_that_is_cut_short_is_bad_input(spark, tmp_path):
    whole = gzip.compress("\n".join(f"{n} {n % 7}" for n in range(200_000)).encode())
    (tmp_path / "in.dat.gz").write_bytes(whole[: len(whole) // 2])
    named = "an input" if spark.version < "4" else r"\S*in.dat.gz"
    with pytest.raises(InputError, match=f"cannot read {named}: Unexpected end"):
        sparkfcil.mine(tmp_path / "in.dat.gz", min_count=2)


def test_nothing_frequent_in_many_partitions(spark):
    frame = frame_of(spark, [[item] for item in range(30)], encode.FEW_PARTITIONS + 2)
    lattice = sparkfcil.mine(frame, min_count=2)
    assert (rows_of(lattice), lattice.manifest["best_item_freq"]) == (
        [[(0, [], 30, 1.0, True)], [(0, [], 30)], []],
        1,
    )


def test_no_baskets_says_what_where_removed(spark):
    with pytest.raises(InputError, match=r"no baskets in the DataFrame.*6 .*--where"):
        sparkfcil.mine(frame_of(spark, BOOK_SHOP), min_count=1, where="size(items) > 99")


def test_a_profile_describes_the_baskets_and_estimates_the_lattice(spark):
    profile = sparkfcil.profile(frame_of(spark, BOOK_SHOP))
    assert (profile.baskets, profile.items, profile.lengths) == (6, 8, {4: 1, 5: 2, 6: 2, 7: 1})
    assert profile.longest[0].items == BOOK_SHOP[4]
    for row in profile.estimates.collect():
        closed, _, edges = expected_rows(BOOK_SHOP, row.min_count)
        assert (row.closed_itemsets, row.edges) == (len(closed), len(edges))
