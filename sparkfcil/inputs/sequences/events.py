"""A row for each item that a customer took at some time, in any order.

Rows are shuffled by customer as those of long-form baskets are by their key, with times as ticks.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from sparkfcil.baskets import BasketBlock, Tally, block_from_lists
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches
from sparkfcil.inputs.group_columns import key_values
from sparkfcil.inputs.sequences.options import SequenceReadOptions
from sparkfcil.inputs.sequences.source import SequenceSource
from sparkfcil.inputs.sequences.survey import time_reader
from sparkfcil.inputs.sequences.times import TimeReader
from sparkfcil.inputs.shuffle import key_numbers, shuffled, whole_keys
from sparkfcil.inputs.tables import Columns, Table, item_type_at, position_of
from sparkfcil.inputs.text.delimited import DelimitedTable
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

    def decode(batches: Batches, tally: Tally) -> Iterator[VisitBlock]:
        return (visits_of(rows, tally) for rows in whole_keys(batches, 1, tally))

    rows_of = partial(_timed_rows, times=times, is_text=isinstance(table, DelimitedTable))
    frame = shuffled(table.scan(positions, options.where), table.size(), 1, rows_of)
    description = {"times": times.spelling} | ({"time_zone": times.zone} if times.zone else {})
    return SequenceSource(frame, decode, item_type, times.clock, description)


def _timed_rows(columns: Columns, tally: Tally, *, times: TimeReader, is_text: bool) -> pa.Table:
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
    visit = key_numbers(rows["customer"]) << 32 | ranks[coded.indices.to_numpy()]
    order = np.argsort(visit)
    offsets = _runs(visit[order])
    visit = visit[order[offsets[:-1]]]
    items = block_from_lists(pa.ListArray.from_arrays([0, len(order)], rows["item"].combine_chunks()), tally)
    baskets = BasketBlock(offsets, items.codes[order], items.labels)
    return VisitBlock(baskets, _runs(visit >> 32), ticks[visit & 0xFFFFFFFF])


def _runs(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, and where the last one ends."""
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))
