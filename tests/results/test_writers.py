import json

import duckdb
import pyarrow.parquet as pq
import pytest

from sparkfcil.errors import InputError, IntegrityError
from sparkfcil.results import staging as staging_module
from sparkfcil.results.local import open_local_result
from sparkfcil.results.publish import publishing
from sparkfcil.results.stored import open_result
from tests.results.samples import (
    SCHEMAS,
    expected_rows,
    fail_first_attempt,
    find_bad_input,
    in_order,
    publish_sample,
    rows_of,
    sample_tables,
    snapshot,
)

both_writers = pytest.mark.parametrize("writer", ["arrow", "spark"])


@both_writers
def test_every_reader_gets_the_same_plain_tables_even_after_retried_tasks(spark, tmp_path, writer):
    out = tmp_path / "out"
    manifest = publish_sample(spark, out, 9, fail_first_attempt, writer=writer)

    assert manifest["rows"] == {"sets": 9, "edges": 9, "nothing": 0}
    assert manifest == json.loads((out / "manifest.json").read_text())
    assert list(tmp_path.rglob("_SUCCESS")) == [out / "_SUCCESS"]
    assert list(tmp_path.iterdir()) == [out]
    stored = open_result(spark, out)
    assert rows_of(stored) == expected_rows(9)
    for name, rows in expected_rows(9).items():
        assert spark.read.parquet(str(out / name)).schema == stored.table(name).schema
        for table in (pq.read_table(out / name), open_local_result(out).dataset(name).to_table()):
            assert table.schema == SCHEMAS[name]
            assert in_order(table.to_pylist()) == rows
        found = duckdb.sql(f"from '{out / name}/*.parquet' order by 1")
        assert found.columns == SCHEMAS[name].names
        assert found.fetchall() == [tuple(row.values()) for row in rows]


@both_writers
def test_bad_input_found_by_a_task_is_raised_as_itself_and_leaves_no_folder(spark, tmp_path, writer):
    with pytest.raises(InputError, match=r"^Line 3 is bad\.$"):
        publish_sample(spark, tmp_path / "new" / "parents" / "out", 4, find_bad_input, writer=writer)
    assert snapshot(tmp_path) == {}


def test_a_table_can_be_derived_from_a_staged_one_in_an_oddly_named_folder(spark, tmp_path):
    out = tmp_path / "day=1" / "é [1] {a,b} 10:30 %20 #*"
    with publishing(spark, out) as staging:
        staging.write(sample_tables(spark, 5))
        assert staging.write_frame("late", staging.table("edges").where("src > 2")) == 2
        assert staging.write_frame("none", staging.table("edges").where("false")) == 0
        staging.publish("sample", {})
    stored = open_result(spark, out)
    assert sorted(map(tuple, stored.table("late").collect())) == [(3, -3), (4, -4)]
    assert open_local_result(out).dataset("none").schema.names == ["src", "dst"]


def test_a_small_local_result_takes_one_job_to_publish_and_none_to_open(spark, tmp_path):
    spark.sparkContext.setJobGroup(tmp_path.name, "counted")
    publish_sample(spark, tmp_path / "out", 4)
    open_result(spark, tmp_path / "out").table("sets")
    spark.sparkContext.setJobGroup("other", "")
    assert len(spark.sparkContext.statusTracker().getJobIdsForGroup(tmp_path.name)) == 1


def test_a_speculative_attempt_that_finishes_during_the_move_adds_no_row(spark, tmp_path, monkeypatch):
    with publishing(spark, tmp_path / "out") as staging:
        staging.write(sample_tables(spark, 4))
        part = next(tmp_path.rglob("edges/*.parquet"))
        move = staging._store.move

        def late_move(source, target):
            part.with_name("part-00000-late.parquet").write_bytes(part.read_bytes())
            move(source, target)

        monkeypatch.setattr(staging._store, "move", late_move)
        staging.publish("sample", {})
    assert pq.read_table(tmp_path / "out" / "edges").num_rows == 4


@pytest.mark.parametrize(
    ("damage", "footers", "message"),
    [
        (lambda part: part.unlink(), 64, "missing"),
        (lambda part: part.write_bytes(part.read_bytes()[:-9]), 64, "cannot read"),
        (lambda part: pq.write_table(pq.read_table(part)[:1], part), 64, "finds 3 rows in edges, but 4"),
        (lambda part: pq.write_table(pq.read_table(part)[:1], part), 0, "finds 3 rows in edges, but 4"),
    ],
)
def test_damaged_files_are_not_published(spark, tmp_path, monkeypatch, damage, footers, message):
    monkeypatch.setattr(staging_module, "MAX_FOOTERS_ON_DRIVER", footers)
    with pytest.raises(IntegrityError, match=message), publishing(spark, tmp_path / "out") as staging:
        staging.write(sample_tables(spark, 4))
        damage(next(tmp_path.rglob("edges/*.parquet")))
        staging.publish("sample", {})
    assert snapshot(tmp_path) == {}


def test_many_files_are_confirmed_by_a_query(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(staging_module, "MAX_FOOTERS_ON_DRIVER", 0)
    assert publish_sample(spark, tmp_path / "out", 4)["rows"] == {"sets": 4, "edges": 4, "nothing": 0}
