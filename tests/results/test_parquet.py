import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sparkfcil.results import parquet
from sparkfcil.results.schemas import lattice_schemas


def written(schema, batches):
    sink, writer = pa.BufferOutputStream(), None
    for batch in batches:
        writer = writer or parquet.PartWriter(sink, schema, batch.schema)
        writer.write(batch)
    writer.close()
    return pq.ParquetFile(sink.getvalue())


def generators(items):
    lists = pa.ListArray.from_arrays([0, len(items)], items)
    return pa.record_batch({"closed_id": [1], "items": lists, "freq": [2]})


def test_row_groups_are_bounded_and_the_producer_may_reuse_its_buffer(monkeypatch):
    monkeypatch.setattr(parquet, "MIN_GROUP_ROWS", 30)
    monkeypatch.setattr(parquet, "MAX_GROUP_ROWS", 50)

    def batches():
        buffer, start = np.empty(120, np.int64), 0
        for size in (10, 10, 10, 120, 5):
            buffer[:size] = np.arange(start, start := start + size)
            yield pa.record_batch({"src": buffer[:size], "dst": buffer[:size]})

    file = written(lattice_schemas(pa.string())["edges"], batches())
    assert [file.metadata.row_group(i).num_rows for i in range(file.num_row_groups)] == [30, 50, 50, 20, 5]
    assert file.read()["src"].to_pylist() == list(range(155))


def test_items_read_back_plain_however_each_batch_coded_them():
    schema = lattice_schemas(pa.string())["generators"]
    narrow = pa.DictionaryArray.from_arrays(pa.array([1, 0], pa.int8()), ["a", "b"])
    wide = pa.array([str(i) for i in range(300)])
    for codings in ([narrow, wide.dictionary_encode(), wide], [wide, narrow]):
        table = written(schema, map(generators, codings)).read()
        assert table.schema == schema
        assert table["items"].to_pylist() == [items.to_pylist() for items in codings]


def test_no_effort_is_spent_on_ids():
    file = written(lattice_schemas(pa.int64())["generators"], [generators(pa.array([3, 8_000_000_000]))])
    ids, items, freq = (file.metadata.row_group(0).column(i) for i in range(3))
    assert (ids.has_dictionary_page, ids.is_stats_set, ids.compression) == (False, False, "UNCOMPRESSED")
    assert (items.has_dictionary_page, items.is_stats_set, freq.is_stats_set) == (True, False, True)
    assert file.read()["items"].to_pylist() == [[3, 8_000_000_000]]
