"""Every group's lattice, rules and recommendations are those of mining it alone, by either route."""

import csv
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

import sparkfcil
from sparkfcil import InputError, LimitError
from sparkfcil.baskets import Tally, block_from_lists
from sparkfcil.cli.main import main
from sparkfcil.groups import plan, rules
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.read import read_baskets
from sparkfcil.pipeline.balance import Split
from sparkfcil.questions.rule_index import RuleIndex
from tests.groups.stores import COUNTS, STORES, TABLES, by_group, rules_alone, tuples
from tests.lattices import expected_rows


@pytest.fixture(scope="module")
def sales(spark):
    """The long layout. Every store numbers its receipts from 0, and an empty basket has a null item."""
    rows = [
        (*key, receipt, item)
        for key, baskets in STORES.items()
        for receipt, basket in enumerate(baskets)
        for item in basket or [None]
    ]
    return spark.createDataFrame(rows, "`re.gion` string, id int, receipt int, item string")


def mined(sales, **options):
    return sparkfcil.mine(
        sales, basket="receipt", item="item", group_by=["re.gion", "ID"], min_support="10%", **options
    )


@pytest.fixture(scope="module")
def stored(sales, tmp_path_factory):
    """The largest store is over the budget of both mining and rules."""
    output = tmp_path_factory.mktemp("groups") / "lattice"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rules, "MOST_ROWS_PER_TASK", 110)
        return mined(sales, output=output, min_confidence=0.6, split=Split(entries_per_task=400, tasks=2))


def check_lattices(lattice):
    assert lattice.group_by == ("re.gion", "group_id")
    tables = [by_group(lattice.table(name).collect(), 2) for name in TABLES]
    groups = {tuple(row[:2]): row for row in lattice.groups.collect()}
    assert groups.keys() == STORES.keys()
    for key, baskets in STORES.items():
        wanted = expected_rows(baskets, COUNTS[key])
        assert [table[key] for table in tables] == wanted
        assert [groups[key][name] for name in ("baskets", "min_count", *TABLES)] == [
            len(baskets),
            COUNTS[key],
            *map(len, wanted),
        ]


def test_light_and_heavy_groups_are_published_together(stored):
    assert stored.manifest["heavy_groups"] == 1
    assert stored.manifest["tasks"] > 1
    assert stored.manifest["floored_groups"] == 2
    assert dict(stored.edges.dtypes)["group_id"] == "int"
    check_lattices(stored)
    found = by_group(stored.rules().collect(), 2)
    assert all(found[key] == tuples(rules_alone(key, min_confidence=0.6)) for key in STORES)
    assert sum(map(bool, found.values())) == 5


def test_a_survey_sets_apart_a_large_result_and_spark_keeps_all(sales, monkeypatch):
    monkeypatch.setattr(plan, "FEW_ITEMSETS", 0)
    monkeypatch.setattr(plan, "MOST_HELD_BYTES", 3700)
    options = {"min_confidence": 0.3, "top": 4, "by": "lift"}
    lattice = mined(sales, split=Split(tasks=2), **options)
    assert lattice.manifest["heavy_groups"] == 1
    check_lattices(lattice)
    found = by_group(lattice.rules().collect(), 2)
    assert all(found[key] == tuples(rules_alone(key, **options)) for key in STORES)
    lattice.unpersist()
    with pytest.raises(LimitError, match=r"come from re.gion=north"):
        mined(sales, max_rows=50)


def test_constraints_apply_within_each_group(stored, tmp_path, monkeypatch):
    monkeypatch.setattr(rules, "MOST_ROWS_PER_TASK", 110)
    options = {"min_confidence": 0.2, "consequent_has": "10", "p_value": True}
    derived = stored.rules(**options, antecedent_lacks="bag", output=tmp_path / "r", csv=tmp_path / "r.csv")
    wanted = {key: tuples(rules_alone(key, **options)) for key in [("north", 1), ("north", None)]}
    wanted[None, 1] = tuples(rules_alone((None, 1), **options, antecedent_lacks="bag"))
    assert by_group(derived.collect(), 2) == wanted
    with open(tmp_path / "r.csv", encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header[:3] == ["re.gion", "group_id", "antecedent"]
    assert [row[:2] for row in (rows[0], rows[-1])] == [["", "{1}"], ["{north}", "{1}"]]
    with pytest.raises(InputError, match="Did you mean 'tea'"):
        stored.rules(min_confidence=0.5, antecedent_lacks="tee")


def test_a_basket_gets_the_rules_of_its_own_group(spark, stored):
    asked = [(*key, basket) for key in [*STORES, ("south", 1)] for basket in ([], ["a", "9"], ["tea", "new"])]
    as_text = [(region, None if store is None else str(store), basket) for region, store, basket in asked]
    baskets = spark.createDataFrame(as_text, "`re.gion` string, id string, items array<string>")
    found = sparkfcil.recommend(stored.path, baskets, top=2)
    assert found.columns[:5] == ["re.gion", "group_id", "basket", "rank", "item"]
    wanted = []
    for (*key, basket), shown in zip(asked, as_text, strict=True):
        if tuple(key) in STORES and (own := rules_alone(tuple(key), min_confidence=0.6)):
            index = RuleIndex(own.append_column("score", own["confidence"]))
            block = block_from_lists(pa.array([basket], pa.list_(pa.string())), Tally())
            offers = next(index.offers_for(block, 2))[1]
            described = zip(
                *(pa.array(column).to_pylist() for column in index.described(offers)), strict=True
            )
            wanted += [(*shown, rank, *offer) for rank, offer in enumerate(described, 1)]
    assert wanted
    assert by_group(found.collect(), 2) == by_group(wanted, 2)
    with pytest.raises(InputError, match=r"The rules are grouped by 're.gion', 'group_id'"):
        sparkfcil.recommend(stored.path, baskets.drop("id"))


def test_one_group_is_an_ordinary_lattice(stored):
    key = ("it's", 1)
    group = stored.group(**{"re.gion": "it's", "id": "1"})
    assert (group.group_by, group.baskets, group.min_count) == ((), 12, 2)
    assert sorted(map(tuple, group.closed_itemsets.collect())) == expected_rows(STORES[key], 2)[0]
    assert sorted(map(tuple, group.rules(min_confidence=0.5).collect())) == tuples(
        rules_alone(key, min_confidence=0.5)
    )
    for values, message in [({"re.gion": "north", "id": "x"}, "no group"), ({"id": 1}, "one value for each")]:
        with pytest.raises(InputError, match=message):
            stored.group(**values)
    for question in (stored.look_up, stored.itemsets, lambda: stored.support(stored.closed_itemsets)):
        with pytest.raises(InputError, match="--group group_id=VALUE"):
            question()


def test_types_weights_and_names_run_through(spark, tmp_path):
    moment = datetime(2024, 10, 27, 1, 30, tzinfo=UTC)
    first = (date(2024, 1, 2), Decimal("1.50"), True, 0.1, moment, moment.replace(tzinfo=None))
    second = (None, None, None, float("nan"), None, None)
    rows = [(*first, [1, 2], 3), (*first, [1], 1), (*first, [3], 0), *[(*second, [2, 4], 2)] * 2]
    types = "day date, price decimal(4,2), open boolean, size float, at timestamp, clock timestamp_ntz"
    frame = spark.createDataFrame(rows, f"{types}, items array<smallint>, times int")
    if spark.version.startswith("3."):
        with pytest.raises(InputError, match="timestamp_ntz"):
            sparkfcil.mine(frame, group_by="clock", min_count=2)
        frame = frame.withColumn("clock", frame.clock.cast("string"))
    names = {"lookup": spark.createDataFrame([(1, "tea")], "code int, text string"), "lookup_key": "code"}
    lattice = sparkfcil.mine(
        frame,
        group_by=frame.columns[:6],
        weight="times",
        min_count=2,
        min_confidence=0.7,
        lookup_name="text",
        **names,
        output=tmp_path / "out",
    )
    assert lattice.rules().dtypes[:7] == [*frame.dtypes[:6], ("antecedent", "array<smallint>")]
    key = tuple(frame.first()[:6])
    assert by_group(lattice.items.collect(), 6) == {
        key: [(1, 4, 1.0, "tea"), (2, 3, 0.75, "2")],
        (None,) * 6: [(2, 4, 1.0, "2"), (4, 4, 1.0, "4")],
    }
    group = lattice.group(**dict(zip(frame.columns, key, strict=False)))
    assert sorted(rule.consequent_names for rule in group.rules().collect()) == [
        ["tea"],
        ["tea"],
        ["tea", "2"],
    ]


def test_group_columns_are_not_items(spark, tmp_path):
    frame = spark.createDataFrame([("n", "1", "0")], "store string, tea string, jam string")
    batch = pa.record_batch([["1"], ["0"], [" "]], names=["c0", "c1", "c2"])
    for layout, items in [("onehot", ["tea"]), ("table", ["tea=1", "jam=0"]), ("baskets", ["1", "0"])]:
        source = read_baskets(spark, frame, ReadOptions(layout=layout), group_by=["store"])
        (block,) = source.decode(iter([batch]), Tally())
        assert block.labels.take(block.codes).to_pylist() == items
        assert block.groups.to_pylist() == [{"store": None}]
    (tmp_path / "lines.dat").write_text("1 2\n")
    for source, options, message in [
        (tmp_path / "lines.dat", {}, "a layout with columns"),
        (frame, {"basket": "tea", "item": "store"}, "holds the items"),
        (frame.selectExpr("array(1) items", "array(2) store"), {}, "text, numbers or dates"),
    ]:
        with pytest.raises(InputError, match=message):
            read_baskets(spark, source, ReadOptions(**options), group_by=["store"])


def test_the_commands(spark, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sales.csv").write_text(
        "store,receipt,item\n07,1,tea\n07,1,jam\n07,2,tea\n07,2,jam\n07,3,tea\n,1,egg\n"
    )
    reading = ["--basket", "store", "--basket", "receipt", "--item", "item"]
    mining = ["--min-support", "1%", "--group-by", "store", "--save-table", "grouped"]
    assert main(["mine", "sales.csv", "out", *reading, *mining]) == 0
    printed = capsys.readouterr().out
    for expected in ("2 (1 without a frequent item)", "raised it in 2 of the groups", "store=07"):
        assert expected in printed
    assert {row.store: row.baskets for row in spark.table("grouped_groups").collect()} == {"07": 3, None: 1}
    assert main(["rules", "out", "rules", "--min-confidence", "1"]) == 0
    assert "store=07  {jam} -> {tea}" in capsys.readouterr().out
    assert main(["support", "out", "jam", "--group", "store=07"]) == 0
    assert "2 of 3 baskets" in capsys.readouterr().out
    assert main(["support", "out", "jam"]) == 2
    assert "--group store=VALUE" in capsys.readouterr().err
