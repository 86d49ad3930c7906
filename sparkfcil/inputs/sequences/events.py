"""A row for each item that a customer took at some time, in any order.

Rows are shuffled by customer as those of long-form baskets are by their key, with times as ticks.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from sparkfcil.baskets import BasketBlock, Tally, block_from_lists
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches, core_count, deal, map_batches
from sparkfcil.inputs.buckets import gathered, scattered
from sparkfcil.inputs.group_columns import key_values
from sparkfcil.inputs.long_form import _ROWS, _TALLY, _codes, _compact, _received, _task_count
from sparkfcil.inputs.sequences.options import SequenceReadOptions
from sparkfcil.inputs.sequences.source import SequenceSource
from sparkfcil.inputs.sequences.survey import time_reader
from sparkfcil.inputs.sequences.times import TimeReader
from sparkfcil.inputs.tables import Columns, Table, item_type_at, position_of
from sparkfcil.inputs.text.delimited import DelimitedTable
from sparkfcil.parcels import PIECES, Parcel, Parcels, packed
from sparkfcil.visits import VisitBlock

# How exports spell null in a text file. Read as a name, it would make one customer of all anonymous rows.
_NULL_WORDS = pa.array(["NULL", "null", "NaN", "nan", "None", "NA", "N/A", "n/a", "#N/A", "\\N"])


def read_events(spark: SparkSession, table: Table, options: SequenceReadOptions) -> SequenceSource:
    named = filter(None, [options.customer, options.time, options.item])
    customer, time, item = positions = [position_of(table.names, name, table.label) for name in named]
    if len(set(positions)) < 3:
        raise InputError("--customer, --time and --item must name different columns.")
    if pa.types.is_nested(found := table.type_of(customer)):
        raise InputError(f"--customer {table.names[customer]} holds {found}. Name a column of plain values.")
    item_type = item_type_at(table, item, table.type_of(item))
    times = time_reader(spark, table, time, options)
    scan = table.scan(positions, options.where)
    read, tasks = scan.read, _task_count(table.size(), core_count(spark))
    is_text = isinstance(table, DelimitedTable)

    def scatter(batches: Batches) -> Parcels:
        tally = Tally()
        for columns in read(batches, tally):
            rows = _timed_rows(columns, times, tally, is_text=is_text)
            for task, part in scattered(rows, 1, tasks) if rows.num_rows else ():
                yield from (Parcel(_ROWS, _compact(batch), task) for batch in part.to_batches())
        yield Parcel(_TALLY, pa.record_batch({reason: [count] for reason, count in tally.items()}))

    def decode(batches: Batches, tally: Tally) -> Iterator[VisitBlock]:
        return (visits_of(rows, tally) for rows in gathered(_received(batches, tally), 1))

    frame = deal(map_batches(scan.frame, lambda batches: packed(scatter(batches), tasks), PIECES), tasks)
    description = {"times": times.spelling} | ({"time_zone": times.zone} if times.zone else {})
    return SequenceSource(frame, decode, item_type, times.clock, description)


def _timed_rows(columns: Columns, times: TimeReader, tally: Tally, *, is_text: bool) -> pa.Table:
    """The rows that have a customer and a time."""
    if is_text and (unnamed := pc.is_in(columns[0], _NULL_WORDS)).true_count:
        tally["rows with a word such as NULL or NA for a customer"] += unnamed.true_count
        columns = [column.filter(pc.invert(unnamed)) for column in columns]
    rows = pa.table({"customer": key_values(columns[0]), "time": times.ticks(columns[1]), "item": columns[2]})
    for name in ("customer", "time"):
        if rows[name].null_count:
            tally[f"rows without a {name}"] += rows[name].null_count
            rows = rows.filter(rows[name].is_valid())
    return rows


def visits_of(rows: pa.Table, tally: Tally) -> VisitBlock:
    """From all the rows of some customers."""
    coded = pc.dictionary_encode(rows["time"].combine_chunks())
    ticks, ranks = np.unique(coded.dictionary.to_numpy(), return_inverse=True)
    visit = _codes(rows["customer"]) << 32 | ranks[coded.indices.to_numpy()]
    order = np.argsort(visit)
    offsets = _runs(visit[order])
    visit = visit[order[offsets[:-1]]]
    items = block_from_lists(pa.ListArray.from_arrays([0, len(order)], rows["item"].combine_chunks()), tally)
    baskets = BasketBlock(offsets, items.codes[order], items.labels)
    return VisitBlock(baskets, _runs(visit >> 32), ticks[visit & 0xFFFFFFFF])


def _runs(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, and where the last one ends."""
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))
