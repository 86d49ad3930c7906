"""A row for each customer, with an array of visits that are arrays of items, as MLlib's PrefixSpan takes."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.baskets import Tally, block_from_lists
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches
from sparkfcil.inputs.row_layouts import array_columns
from sparkfcil.inputs.sequences.clock import Clock
from sparkfcil.inputs.sequences.options import SequenceReadOptions
from sparkfcil.inputs.sequences.source import SequenceSource
from sparkfcil.inputs.tables import Table, listed, matches, position_of
from sparkfcil.items import item_type_of
from sparkfcil.visits import VisitBlock, counted_visits

CHOICES = """Say where the sequences are:
    --customer COL --time COL --item COL   each row is one item of a visit
    --sequence-col COL                     a column holds arrays of visits, which are arrays of items
    --format spmf                          -1 ends a visit, and -2 a customer's line"""


def read_nested(table: Table, options: SequenceReadOptions) -> SequenceSource:
    at = _sequence_column(table, options)
    name, found = table.names[at], table.type_of(at)
    if not _is_nested(table, at):
        remedy = f" To make each item a visit, select transform({name}, x -> array(x))." * table.is_array(at)
        raise InputError(f"Column {name!r} holds {found}, but a sequence is an array of arrays.{remedy}")
    try:
        item_type = item_type_of(found.value_type.value_type)
    except InputError:
        raise InputError(
            f"Items must be strings or integers, but column {name!r} holds {found}. "
            f"Convert it first, for example with cast({name} as array<array<string>>)."
        ) from None
    scan = table.scan([at], options.where)
    read = scan.read

    def decode(batches: Batches, tally: Tally) -> Iterator[VisitBlock]:
        return filter(len, (block_from_sequences(column, tally) for (column,) in read(batches, tally)))

    return SequenceSource(scan.frame, decode, item_type, Clock("visits"), {"sequence_col": name})


def block_from_sequences(sequences: pa.Array, tally: Tally) -> VisitBlock:
    """Null sequences and visits are dropped. Empty ones stay."""
    if sequences.null_count:
        tally["null sequences"] += sequences.null_count
        sequences = sequences.drop_null()
    visits = sequences.flatten()
    starts = np.append(0, np.cumsum(pc.list_value_length(sequences).to_numpy(), dtype=np.int64))
    if visits.null_count:
        tally["null visits"] += visits.null_count
        starts = np.append(0, np.cumsum(visits.is_valid().to_numpy(False)))[starts]
        visits = visits.drop_null()
    return counted_visits(block_from_lists(visits, tally), starts)


def _sequence_column(table: Table, options: SequenceReadOptions) -> int:
    if options.sequence_col:
        return position_of(table.names, options.sequence_col, table.label)
    arrays = array_columns(table)
    usual = [at for at in matches(table.names, "sequence") if at in arrays]
    found = usual or [at for at in arrays if _is_nested(table, at)]
    if len(found) != 1:
        raise InputError(f"{table.label} has the columns {listed(table.names)}.\n{CHOICES}")
    return found[0]


def _is_nested(table: Table, at: int) -> bool:
    return table.is_array(at) and pa.types.is_list(table.type_of(at).value_type)
