import os

import pytest
from pyspark.sql import DataFrameWriterV2

import sparkfcil
from sparkfcil.cli.main import main
from sparkfcil.errors import InputError
from sparkfcil.results.catalog import save_tables
from tests.lake.sessions import BASKETS, closed_at, freq_by_itemset, needs, start_spark

pytestmark = needs("SPARKFCIL_LAKE_ICEBERG_JAR")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    settings = {
        "spark.driver.extraClassPath": os.environ["SPARKFCIL_LAKE_ICEBERG_JAR"],
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type": "hadoop",
        "spark.sql.catalog.lake.warehouse": str(tmp_path_factory.mktemp("iceberg")),
    }
    with start_spark(settings) as session:
        yield session


@pytest.fixture
def schema(spark, tmp_path):
    spark.sql(f"CREATE NAMESPACE lake.{tmp_path.name}")
    return f"lake.{tmp_path.name}"


def frames(spark, value, names):
    return {name: spark.sql(f"SELECT {value} AS v") for name in names}


def contents(spark, schema):
    names = [row.tableName for row in spark.sql(f"SHOW TABLES IN {schema}").collect()]
    return {name: [row[0] for row in spark.table(f"{schema}.{name}").collect()] for name in names}


def test_a_table_is_mined_and_its_lattice_is_saved_and_replaced(spark, schema, tmp_path):
    sales = [(till, item) for till, basket in enumerate(BASKETS) for item in basket]
    spark.createDataFrame(sales, "till int, item string").writeTo(f"{schema}.sales").create()
    lattice = sparkfcil.mine(f"{schema}.sales", min_count=4, basket=["till"], item="item", spark=spark)
    lattice.save_tables(f"{schema}.shop")
    assert freq_by_itemset(spark.table(f"{schema}.shop_closed_itemsets")) == closed_at(4)
    options = f"--basket till --item item --min-count 3 --save-table {schema}.shop --overwrite".split()
    assert main(["mine", f"{schema}.sales", str(tmp_path / "out"), *options]) == 0
    assert freq_by_itemset(spark.table(f"{schema}.shop_closed_itemsets")) == closed_at(3)
    assert spark.table(f"{schema}.shop_edges").count() == 12


def test_overwriting_keeps_history_and_drops_tables_of_the_previous_result(spark, schema):
    save_tables(frames(spark, 1, "ab"), f"{schema}.shop")
    save_tables(frames(spark, 2, "a"), f"{schema}.shop", overwrite=True, format="iceberg")
    assert contents(spark, schema) == {"shop_a": [2]}
    assert spark.table(f"{schema}.shop_a.snapshots").count() == 2


def test_a_failure_between_two_replacements_restores_the_first(spark, schema, monkeypatch):
    save_tables(frames(spark, 1, "ac") | {"b": spark.range(0)}, f"{schema}.shop")
    replace, calls = DataFrameWriterV2.createOrReplace, []

    def fail_last(writer):
        calls.append(writer)
        if len(calls) == 4:
            raise OSError("the catalog is down")
        replace(writer)

    monkeypatch.setattr(DataFrameWriterV2, "createOrReplace", fail_last)
    with pytest.raises(OSError, match="catalog is down"):
        save_tables(frames(spark, "'other type'", "abdc"), f"{schema}.shop", overwrite=True)
    assert contents(spark, schema) == {"shop_a": [1], "shop_b": [], "shop_c": [1]}


def test_another_table_is_never_replaced(spark, schema):
    spark.sql(f"CREATE TABLE {schema}.shop_a AS SELECT 7 AS v")
    with pytest.raises(InputError, match="not a sparkfcil result"):
        save_tables(frames(spark, 1, "a"), f"{schema}.shop", overwrite=True)
    assert contents(spark, schema) == {"shop_a": [7]}
