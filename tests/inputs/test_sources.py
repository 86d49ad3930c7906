import json

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest

from sparkfcil.errors import InputError
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.read import read_baskets
from tests.inputs.reading import bag, read, read_in_tasks

TABLE = pa.table({"items": [["tea", "jam"], []]})


def test_formats_are_known_by_name_or_by_their_first_bytes(spark, write, tmp_path):
    pq.write_table(TABLE, tmp_path / "000000_0")
    pa.orc.write_table(TABLE, tmp_path / "a.orc")
    for path in (
        tmp_path / "000000_0",
        tmp_path / "a.orc",
        write(json.dumps(TABLE.to_pylist(), indent=1), "a.json"),
    ):
        assert read(spark, path).baskets == bag("tea jam / ")


def test_json_lines(spark, write):
    path = write('{"items": ["café"]}\n\n{"items": ["cafe\\u0301"]}\n', "a.jsonl")
    assert read(spark, path).baskets == bag("café / café")
    with pytest.raises(InputError, match="Spark cannot read"):
        read(spark, write('{"items": ["tea"]}\n{"items": [\n', "b.jsonl"))


def test_where_prunes_partitions_and_counts_their_rows(spark, tmp_path):
    for day in (1, 2):
        (tmp_path / f"day={day}").mkdir()
        pq.write_table(pa.table({"items": [[f"d{day}"]] * day}), tmp_path / f"day={day}" / "a.parquet")
    found = read_in_tasks(spark, tmp_path, where="day = 1")
    assert (found.baskets, found.tally) == (bag("d1"), {"rows removed by --where": 2})
    plan = read_baskets(spark, tmp_path, ReadOptions(where="day = 1")).frame._jdf.queryExecution().toString()
    assert "PartitionFilters: [isnotnull(day" in plan


def test_one_hot_files_may_add_columns(spark, tmp_path):
    pq.write_table(pa.table({"tea": [True]}), tmp_path / "1.parquet")
    pq.write_table(pa.table({"tea": [True], "jam": [True]}), tmp_path / "2.parquet")
    assert read(spark, tmp_path, layout="onehot").baskets == bag("tea / tea jam")


def test_a_glob_chooses_files(spark, write, tmp_path):
    for name, content in {"1.dat": "1 2\n", "2.dat": "3\n", "notes.txt": "hello\n"}.items():
        write(content, name)
    with pytest.raises(InputError, match="several kinds"):
        read(spark, tmp_path)
    assert read(spark, tmp_path / "*.dat").baskets == bag("1 2 / 3")
    (guarded,) = read_baskets(spark, tmp_path / "*.dat", ReadOptions()).paths
    assert guarded.endswith(f"{tmp_path}/2.dat")


def test_a_catalog_table(spark):
    spark.sql("select array('tea') items").createOrReplaceTempView("input_sales")
    assert read(spark, "input_sales").baskets == bag("tea")
    spark.catalog.dropTempView("input_sales")
    with pytest.raises(InputError, match="There is no file, folder or table input_sales"):
        read(spark, "input_sales")


def test_any_other_source_by_name_with_its_secrets_hidden(spark, write):
    path = write("<a><row><i>tea</i><i>jam</i></row></a>", "a.xml")
    options = {"format": "xml", "option": {"rowTag": "row", "password": "hunter2"}}
    assert read(spark, path, **options).baskets == bag("tea jam")
    description = json.dumps(read_baskets(spark, path, ReadOptions(**options)).description)
    assert "rowTag" in description and "hunter2" not in description
    with pytest.raises(InputError, match="Spark cannot read") as raised:
        read(spark, "-", format="jdbc", option={"url": "jdbc:none:db;password=hunter2", "dbtable": "t"})
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("files", "source", "message"),
    [
        ([], "absent.csv", "There is no file or folder"),
        ([], "*.csv", "There is no file or folder"),
        (["_SUCCESS"], "", "holds no files"),
        (["a.xlsx"], "a.xlsx", "Save its data as CSV"),
        (["a.parquet"], "a.parquet", "Spark cannot read"),
        (["_delta_log/0.json", "a.parquet"], "", "--format delta"),
        (["day=1/a.dat", "b.dat"], "", r"also b\.dat"),
        (["day=1/a.dat", "old/b.dat"], "", r"also b\.dat|Spark cannot read"),
    ],
)
def test_sources_that_cannot_be_read(spark, write, tmp_path, files, source, message):
    for name in files:
        write("1 2\n", name)
    with pytest.raises(InputError, match=message):
        read(spark, tmp_path / source)
