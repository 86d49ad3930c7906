"""Small result tables, and ways to publish and inspect them."""

from pathlib import Path

import pyarrow as pa
from pyspark import TaskContext

from sparkfcil.errors import InputError
from sparkfcil.results.publish import publishing
from sparkfcil.results.schemas import items_of
from sparkfcil.results.tables import Tables

LABELS = ["a,b", '9"', "é", "=1+1", "<b>"]
SCHEMAS = {
    "sets": pa.schema([("id", pa.int64()), ("items", items_of(pa.string()))]),
    "edges": pa.schema([("src", pa.int64()), ("dst", pa.int64())]),
    "nothing": pa.schema([("items", items_of(pa.int32())), ("support", pa.float64())]),
}


def expected_rows(count):
    return {
        "sets": [{"id": i, "items": LABELS[: i % 6]} for i in range(count)],
        "edges": [{"src": i, "dst": -i} for i in range(count)],
        "nothing": [],
    }


def produce(batches, wanted):
    for batch in batches:
        for i in batch["id"].to_pylist():
            codes = pa.DictionaryArray.from_arrays(pa.array(range(i % 6), pa.int32()), LABELS)
            items = pa.ListArray.from_arrays([0, len(codes)], codes)
            if "sets" in wanted:
                yield "sets", pa.record_batch({"id": [i], "items": items})
            if "edges" in wanted:
                yield "edges", pa.record_batch({"src": [i], "dst": [-i]})


def fail_first_attempt(batches, wanted):
    yield from produce(batches, wanted)
    if TaskContext.get().attemptNumber() == 0:
        raise RuntimeError("lost after writing")


def find_bad_input(batches, wanted):
    yield from produce(batches, wanted)
    raise InputError("Line 3 is bad.")


def sample_tables(spark, count, producer=produce):
    return Tables(spark.range(count, numPartitions=2), producer, SCHEMAS)


def publish_sample(spark, path, count, producer=produce, **options):
    with publishing(spark, path, **options) as staging:
        staging.write(sample_tables(spark, count, producer))
        return staging.publish("sample", {"count": count})


def in_order(rows):
    return sorted(rows, key=lambda row: next(iter(row.values())))


def rows_of(result):
    return {name: in_order(row.asDict() for row in result.table(name).collect()) for name in SCHEMAS}


def snapshot(folder):
    """Every file and folder below `folder`, hidden ones too."""
    paths = Path(folder).rglob("*")
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in paths}
