"""Bringing rows with equal keys together, in memory where they fit and through local files where not."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.executors import spill_folder
from sparkfcil.inputs.tables import chunks

GROUP_BYTES = 192 << 20  # the most that a task groups in memory
_FAN_OUT = 32
_MOST_LEVELS = 4  # beyond that, what is left is one key, which no hash can divide


def scattered(
    table: pa.Table, key_count: int, buckets: int, level: int = 0
) -> Iterator[tuple[int, pa.Table]]:
    """Divide rows by a hash of the first `key_count` columns. Each level has a hash of its own."""
    hashes = np.full(table.num_rows, level, np.uint64)
    for column in table.columns[:key_count]:
        hashes = _mixed(hashes + _numbers(column.combine_chunks()))
    bucket = ((hashes >> np.uint64(32)) * np.uint64(buckets) >> np.uint64(32)).astype(np.uint16)
    order = np.argsort(bucket, kind="stable")
    counts = np.bincount(bucket)
    table, ends = table.take(order), np.cumsum(counts)
    for index in np.flatnonzero(counts).tolist():
        yield index, table.slice(ends[index] - counts[index], counts[index])


def gathered(tables: Iterable[pa.Table], key_count: int, level: int = 1) -> Iterator[pa.Table]:
    """The same rows in tables of bounded size, each with all the rows of its keys. It may spill to disk."""
    tables, held, size = iter(tables), [], 0
    for table in tables:
        held.append(table)
        size += table.nbytes
        if size > GROUP_BYTES and level <= _MOST_LEVELS:
            yield from _spilled(chain(_drained(held), tables), key_count, level)
            return
    if held:
        yield pa.concat_tables(held)


def _spilled(tables: Iterator[pa.Table], key_count: int, level: int) -> Iterator[pa.Table]:
    with ExitStack() as stack:
        folder = spill_folder()
        files = [stack.enter_context(tempfile.TemporaryFile(dir=folder)) for _ in range(_FAN_OUT)]
        writers: dict[int, pa.RecordBatchStreamWriter] = {}
        for chunk in chunks(batch for table in tables for batch in table.to_batches()):
            for index, part in scattered(chunk.combine_chunks(), key_count, _FAN_OUT, level):
                if index not in writers:
                    writers[index] = pa.ipc.new_stream(files[index], part.schema)
                writers[index].write_table(part)
        for index, writer in writers.items():
            writer.close()
            files[index].seek(0)
            parts = (pa.Table.from_batches([batch]) for batch in pa.ipc.open_stream(files[index]))
            yield from gathered(parts, key_count, level + 1)


def _drained(held: list[pa.Table]) -> Iterator[pa.Table]:
    while held:
        yield held.pop()


def _numbers(column: pa.Array) -> np.ndarray:
    """A number for each value, equal for equal values in every process."""
    if pa.types.is_integer(column.type):
        return column.fill_null(0).to_numpy().astype(np.uint64)
    if pa.types.is_temporal(column.type):
        return _numbers(column.view(pa.int64() if column.type.bit_width == 64 else pa.int32()))
    coded = pc.dictionary_encode(column)
    values = coded.dictionary if pa.types.is_binary(column.type) else coded.dictionary.cast(pa.string())
    offsets = np.frombuffer(values.buffers()[1], np.int32, len(values) + 1)
    data = np.frombuffer(values.buffers()[2] or b"", np.uint8, offsets[-1])
    lengths = np.diff(offsets)
    # Each byte is weighted by a random number that belongs to its place in its text.
    weights = _mixed(np.arange(lengths.max(initial=0), dtype=np.uint64))
    places = np.arange(len(data), dtype=np.int32) - np.repeat(offsets[:-1], lengths)
    sums = np.append(np.uint64(0), np.cumsum(weights[places] * data))
    return np.append(np.diff(sums[offsets]), np.uint64(0))[coded.indices.fill_null(-1).to_numpy()]


def _mixed(values: np.ndarray) -> np.ndarray:
    values = (values + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return (values ^ (values >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
