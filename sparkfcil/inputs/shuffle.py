"""Bringing the rows of each key together.

Tasks divide their rows by a hash of the key and shuffle them in parcels. The hash only chooses the
task: keys are then told apart by their own values, so the grouping is exact.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from sparkfcil.baskets import Tally
from sparkfcil.executors import Batches, core_count, deal, map_batches
from sparkfcil.inputs.buckets import gathered, scattered
from sparkfcil.inputs.tables import Columns, Scan
from sparkfcil.parcels import PIECES, Parcel, Parcels, packed, unpacked

_STORED_BYTES_A_TASK = 128 << 20
_MOST_TASKS = 1024  # more would make the parcels tiny; tasks spill instead
_ROWS, _TALLY = range(2)


def shuffled(
    scan: Scan, size: int | None, key_count: int, rows_of: Callable[[Columns, Tally], pa.Table]
) -> DataFrame:
    """A frame for `whole_keys`. `rows_of` gives rows that begin with the key's columns."""
    read, tasks = scan.read, _task_count(size, core_count(scan.frame.sparkSession))

    def scatter(batches: Batches) -> Parcels:
        tally = Tally()
        for columns in read(batches, tally):
            rows = rows_of(columns, tally)
            for task, part in scattered(rows, key_count, tasks) if rows.num_rows else ():
                yield from (Parcel(_ROWS, _compact(batch), task) for batch in part.to_batches())
        yield Parcel(_TALLY, pa.record_batch({reason: [count] for reason, count in tally.items()}))

    return deal(map_batches(scan.frame, lambda batches: packed(scatter(batches), tasks), PIECES), tasks)


def whole_keys(batches: Batches, key_count: int, tally: Tally) -> Iterator[pa.Table]:
    """Tables that each hold all the rows of some keys."""
    return gathered(_received(batches, tally), key_count)


def key_numbers(column: pa.ChunkedArray) -> np.ndarray:
    """From 0, in the order in which the values first occur."""
    return (
        pc.dictionary_encode(column.combine_chunks(), null_encoding="encode")
        .indices.to_numpy()
        .astype(np.int64)
    )


def _task_count(size: int | None, cores: int) -> int:
    wanted = 4 * cores if size is None else size // _STORED_BYTES_A_TASK
    return min(max(1, -(-wanted // cores)) * cores, _MOST_TASKS)


def _compact(rows: pa.RecordBatch) -> pa.RecordBatch:
    """Columns that repeat their values travel as dictionaries, since bytes are what a shuffle pays for."""
    for index, column in enumerate(rows.columns):
        if pa.types.is_string(column.type) or pa.types.is_int64(column.type):
            coded = pc.dictionary_encode(column)
            if 3 * len(coded.dictionary) < len(column):
                indices = coded.indices.cast(pa.from_numpy_dtype(np.min_scalar_type(len(coded.dictionary))))
                compact = pa.DictionaryArray.from_arrays(indices, coded.dictionary, safe=False)
                rows = rows.set_column(index, rows.schema.names[index], compact)
    return rows


def _received(batches: Batches, tally: Tally) -> Iterator[pa.Table]:
    for kind, batch, _ in unpacked(batches):
        if kind == _ROWS:
            columns = [c.dictionary_decode() if pa.types.is_dictionary(c.type) else c for c in batch.columns]
            yield pa.table(columns, names=batch.schema.names)
        else:
            tally.update(*batch.to_pylist())
