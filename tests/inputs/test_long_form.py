import datetime
import random
from collections import Counter, defaultdict
from decimal import Decimal

import pyarrow as pa
import pytest

from sparkfcil.errors import InputError
from sparkfcil.inputs import buckets
from sparkfcil.inputs.long_form import group
from tests.inputs.reading import bag, contents, read, read_in_tasks

LONG = {"basket": "order", "item": "item"}


def test_grouping_is_exact_across_partitions(spark):
    rows = [("a", "b,c", "A,B"), ("a,b", "c", "A"), ("a,b", "c", "B"), ("a", "b,c", "A,B"), ("d", "e", None)]
    rows += [(None, "c", "A"), ("a", " ", "A")]
    frame = spark.createDataFrame(rows, "k string, `l.m` string, item string").repartition(3)
    found = read_in_tasks(spark, frame, keys=True, basket=["K", "l.m"], item="item")
    assert found.keyed == {("a", "b,c"): {"A,B"}, ("a,b", "c"): {"A", "B"}, ("d", "e"): set()}
    assert found.baskets.total() == 3
    assert found.tally == {"rows without a basket key": 2, "null or blank items": 1}


def test_keys_and_items_keep_their_types(spark):
    frame = spark.sql(
        "select date'2024-01-02' day, timestamp'2024-01-02 03:04:05Z' at, 1.5 till, 2.0D shop, true open, "
        "explode(array(3, 8000000000)) item, 2 n"
    )
    found = read(spark, frame, keys=True, basket=frame.columns[:5], item="item", weight="n")
    moment = datetime.datetime(2024, 1, 2, 3, 4, 5, tzinfo=datetime.UTC)
    assert found.keyed == {(moment.date(), moment, Decimal("1.5"), 2.0, True): {3, 8000000000}}
    assert found.baskets.total() == 2


def test_daily_files_are_matched_by_name(spark, write):
    write("Order,Item,Price\n1,tea,1\n042,jam,1\nOrder,Item,Price\n42,jam,1\n", "days/1.csv")
    write("", "days/0.csv")
    path = write("\ufeffSales of day 2,,\r\n,,\r\nprice , ITEM ,order\r\n1,jam,1\r\n", "days/older/2.csv")
    found = read_in_tasks(spark, path.parent.parent, **LONG)
    assert found.baskets == bag("tea jam / jam / jam")
    assert found.tally == {"repeated header lines": 1, "blank lines": 1, "lines above the header": 1}


def test_partition_values_are_text_columns(spark, write):
    write("order;item\n1;tea\n2;milk 1,5%\n", "sales/shop=042/a.csv")
    path = write("order;item\n1;jam\n", "sales/shop=42/a.csv").parent.parent
    found = read(spark, path, keys=True, basket=["shop", "order"], item="item", where="`order` < 2")
    assert found.keyed == {("042", "1"): {"tea"}, ("42", "1"): {"jam"}}
    assert found.tally == {"rows removed by --where": 1}


def test_a_split_file_has_one_header(spark, write, setting):
    setting("spark.sql.files.maxPartitionBytes", "3000")
    path = write("order,item\n" + "".join(f"{row % 100},i{row // 100}\n" for row in range(1000)))
    assert read(spark, path, **LONG).baskets == {frozenset(f"i{item}" for item in range(10)): 100}


def test_an_item_may_be_called_total(spark, write):
    assert read(spark, write("item,order\ntea,1\nTotal,1\n"), **LONG).baskets == bag("tea Total")


def test_columns_by_position(spark, write):
    path = write("1,tea\n1,jam\n2,tea\n")
    with pytest.raises(InputError, match="--header or --no-header"):
        read(spark, path, basket=1, item="2")
    assert read(spark, path, basket=1, item="2", header=False).baskets == bag("tea jam / tea")


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("select 1 id, 'tea' item", LONG, "no column 'order'. Its columns are 'id', 'item'"),
        ("select 1 order, 1.5D item", LONG, r"cast\(item as string\)"),
        ("select array(1) order, 1 item", LONG, "plain values"),
        ("select 1 order, 1 item, 2 item", LONG, "2 columns called 'item'"),
        ("select 1 order", {"basket": "order", "item": "ORDER"}, "different columns"),
    ],
)
def test_unusable_columns(spark, query, options, message):
    with pytest.raises(InputError, match=message):
        read(spark, spark.sql(query), **options)


def test_a_weight_belongs_to_the_whole_basket():
    rows = pa.table({"key": ["a", "b", "b"], "item": ["x", "x", "y"], "weight": [1, 2, 0]})
    with pytest.raises(InputError, match="basket b differ in --weight"):
        group(rows, pa.schema([rows.field(0)]), Counter(), keys=False)


def test_a_task_spills_what_it_cannot_hold(monkeypatch):
    monkeypatch.setattr(buckets, "GROUP_BYTES", 20_000)
    rng, expected = random.Random(1), defaultdict(set)
    rows = [
        {"shop": f"s{rng.randrange(40)}", "order": rng.randrange(50), "item": n % 99} for n in range(30_000)
    ]
    rows += [{"shop": "one", "order": 0, "item": n} for n in range(2000)]  # too large by itself
    for row in rows:
        expected[row["shop"], row["order"]].add(row["item"])
    table = pa.Table.from_pylist(rows)
    parts = list(buckets.gathered((part for _, part in buckets.scattered(table, 2, 3)), 2))
    assert sorted(part.nbytes for part in parts)[-2] <= 20_000
    found = contents([group(part, table.schema.remove(2), Counter(), keys=True) for part in parts], {})
    assert found.keyed == expected
    assert found.baskets.total() == len(expected)


@pytest.mark.parametrize("keys", [range(0, 1 << 22, 1 << 10), [f"order {n}" for n in range(4096)]], ids=len)
def test_regular_keys_spread_evenly(keys):
    sizes = [part.num_rows for _, part in buckets.scattered(pa.table({"key": list(keys)}), 1, 8)]
    assert len(sizes) == 8 and min(sizes) > 400
