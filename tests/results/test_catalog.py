import pytest
from pyspark.sql import DataFrameWriter

from sparkfcil.errors import InputError, SparkfcilError
from sparkfcil.results import catalog
from sparkfcil.results.catalog import check_tables, save_tables
from sparkfcil.results.catalog_tables import TableFamily


@pytest.fixture
def schema(spark):
    spark.sql("CREATE SCHEMA saved")
    yield "saved"
    spark.sql("DROP SCHEMA saved CASCADE")


def frames(spark, value, names="ab"):
    return {name: spark.sql(f"SELECT {value} AS v") for name in names}


def contents(spark):
    names = [row.tableName for row in spark.sql("SHOW TABLES IN saved").collect() if not row.isTemporary]
    return {name: [row[0] for row in spark.table(f"saved.{name}").collect()] for name in names}


def test_overwriting_needs_the_option_and_replaces_the_whole_result(spark, schema):
    save_tables(frames(spark, 1), "saved.shop")
    with pytest.raises(InputError, match=r"saved\.shop_a already exists\. .*--overwrite"):
        check_tables(spark, "saved.shop", "ab")
    doubled = spark.table("saved.shop_a").selectExpr("v * 2 AS v")
    save_tables({"a": doubled}, "spark_catalog.saved.shop", overwrite=True, format="orc")
    assert contents(spark) == {"shop_a": [2]}


def test_a_failure_or_a_kill_between_renames_keeps_the_previous_tables(spark, schema, monkeypatch):
    monkeypatch.setattr(catalog, "EXCHANGE_SECONDS", 0)
    before = {"shop_a": [1], "shop_b": [1]}
    save_tables(frames(spark, 1), "saved.shop")
    failing = frames(spark, 2) | frames(spark, "CAST(raise_error('no luck') AS INT)", "b")
    with pytest.raises(Exception, match="no luck"):
        save_tables(failing, "saved.shop", overwrite=True)
    assert contents(spark) == before

    for renames in (1, 3):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            die_after(patch, renames)
            save_tables(frames(spark, 2), "saved.shop", overwrite=True)
        with pytest.raises(InputError, match="already exists"):
            save_tables(frames(spark, 3), "saved.shop")
        assert contents(spark) == before


def die_after(patch, renames):
    rename, done = TableFamily.rename, []

    def dead(*_):
        raise KeyboardInterrupt

    def counted(*arguments):
        rename(*arguments)
        done.append(arguments)
        if len(done) == renames:
            patch.setattr(TableFamily, "rename", dead)
            patch.setattr(TableFamily, "drop", dead)

    patch.setattr(TableFamily, "rename", counted)


def test_of_two_runs_the_earlier_fails(spark, schema, monkeypatch):
    insert = DataFrameWriter.insertInto

    def let_a_rival_in(writer, table):
        monkeypatch.undo()
        insert(writer, table)
        save_tables(frames(spark, 2, "a"), "saved.shop")

    monkeypatch.setattr(DataFrameWriter, "insertInto", let_a_rival_in)
    with pytest.raises(SparkfcilError, match="Another run is saving"):
        save_tables(frames(spark, 1, "a"), "saved.shop", overwrite=True)
    assert contents(spark) == {"shop_a": [2]}


def test_another_table_is_never_replaced(spark, schema):
    spark.sql("CREATE TABLE saved.shop_b USING parquet AS SELECT 7 AS v")
    with pytest.raises(InputError, match="shop_b already exists and is not a sparkfcil result"):
        save_tables(frames(spark, 1), "saved.shop", overwrite=True)
    assert contents(spark) == {"shop_b": [7]}


@pytest.mark.parametrize(
    ("prefix", "message"), [("nowhere.shop", "schema nowhere does not exist"), ("a; DROP b", "cannot start")]
)
def test_a_bad_prefix_is_refused_before_mining(spark, prefix, message):
    with pytest.raises(InputError, match=message):
        check_tables(spark, prefix, "ab")
