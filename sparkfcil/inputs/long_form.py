"""The long layout: a row for each item of a basket, in any order.

Tasks divide their rows by a hash of the key and shuffle them in parcels. The hash only chooses the
task: baskets are then told apart by the key's own values, so the grouping is exact.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.baskets import BasketBlock, Tally, block_from_lists
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches, core_count, deal, map_batches
from sparkfcil.inputs.buckets import gathered, scattered
from sparkfcil.inputs.group_columns import group_positions, schema_at
from sparkfcil.inputs.group_columns import key_values as _key_values
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.source import BasketSource
from sparkfcil.inputs.tables import Columns, Table, item_type_at, position_of
from sparkfcil.inputs.weights import weighted, weights_of
from sparkfcil.parcels import PIECES, Parcel, Parcels, packed, unpacked

_STORED_BYTES_A_TASK = 128 << 20
_MOST_TASKS = 1024  # more would make the parcels tiny; tasks spill instead
_ROWS, _TALLY = range(2)


def read_long_form(
    table: Table, options: ReadOptions, *, keys: bool, group_by: Sequence[str] = ()
) -> BasketSource:
    """The group columns are part of a basket's key, since two stores may use the same receipt number."""
    named = [*options.basket, *filter(None, [options.item, options.weight])]
    positions = [position_of(table.names, name, table.label) for name in named]
    key_count = len(options.basket)
    if len(set(positions)) < len(positions):
        raise InputError("--basket, --item and --weight must name different columns.")
    groups = group_positions(table, group_by, [options.item, options.weight])
    own = [at for at in positions[:key_count] if at not in groups]
    positions, key_count = [*groups, *own, *positions[key_count:]], len(groups) + len(own)
    key_schema = pa.schema([(table.names[at], table.type_of(at)) for at in positions[:key_count]])
    for key in key_schema:
        if pa.types.is_nested(key.type):
            raise InputError(f"--basket {key.name} holds {key.type}. Name columns of plain values.")
    item_type = item_type_at(table, positions[key_count], table.type_of(positions[key_count]))
    scan = table.scan(positions, options.where)
    tasks = _task_count(table.size(), core_count(scan.frame.sparkSession))
    read, group_count = scan.read, len(groups)

    def scatter(batches: Batches) -> Parcels:
        tally = Tally()
        for columns in read(batches, tally):
            rows = _keyed_rows(columns, key_count, tally, group_count)
            for task, part in scattered(rows, key_count, tasks) if rows.num_rows else ():
                yield from (Parcel(_ROWS, _compact(batch), task) for batch in part.to_batches())
        yield Parcel(_TALLY, pa.record_batch({reason: [count] for reason, count in tally.items()}))

    def decode(batches: Batches, tally: Tally) -> Iterator[BasketBlock]:
        for rows in gathered(_received(batches, tally), key_count):
            yield group(rows, key_schema, tally, keys=keys, group_count=group_count)

    frame = deal(map_batches(scan.frame, lambda batches: packed(scatter(batches), tasks), PIECES), tasks)
    return BasketSource(
        frame,
        decode,
        item_type,
        key_schema=schema_at(table, own) if keys else None,
        group_schema=schema_at(table, groups),
    )


def group(
    rows: pa.Table, key_schema: pa.Schema, tally: Tally, *, keys: bool, group_count: int = 0
) -> BasketBlock:
    """Baskets from rows of the key's columns, group columns first, then the item and perhaps the weight."""
    key_count = len(key_schema)
    basket = _codes(rows[0])
    for column in rows.columns[1:key_count]:
        basket = _codes(pa.chunked_array([basket << 32 | _codes(column)]))
    order = np.sort(basket << 32 | np.arange(len(basket))) & 0xFFFFFFFF  # several times faster than argsort
    offsets = np.append(0, np.cumsum(np.bincount(basket)))
    first_rows = order[offsets[:-1]]
    items = block_from_lists(
        pa.ListArray.from_arrays([0, len(order)], rows[key_count].combine_chunks()), tally
    )
    block = BasketBlock(offsets, items.codes[order], items.labels)

    def of_baskets(part: slice) -> pa.RecordBatch | None:
        columns = [column.take(first_rows).combine_chunks() for column in rows.columns[part]]
        return pa.record_batch(columns, schema=pa.schema(list(key_schema)[part])) if columns else None

    block = replace(block, groups=of_baskets(slice(group_count)))
    if keys:
        block = replace(block, keys=of_baskets(slice(group_count, key_count)))
    if rows.num_columns == key_count + 1:
        return block
    weights = rows[key_count + 1].to_numpy()
    differs = weights != weights[first_rows][basket]
    if differs.any():
        key = ", ".join(str(column[int(differs.argmax())]) for column in rows.columns[:key_count])
        raise InputError(
            f"The rows of basket {key} differ in --weight. It is how many times the whole basket occurs, "
            "not an item's quantity."
        )
    return weighted(block, weights[first_rows], tally)


def _task_count(size: int | None, cores: int) -> int:
    wanted = 4 * cores if size is None else size // _STORED_BYTES_A_TASK
    return min(max(1, -(-wanted // cores)) * cores, _MOST_TASKS)


def _keyed_rows(columns: Columns, key_count: int, tally: Tally, group_count: int = 0) -> pa.Table:
    keys = [_key_values(column) for column in columns[:key_count]]
    rows = pa.table([*keys, *columns[key_count:]], names=[f"c{index}" for index in range(len(columns))])
    for index in range(group_count, key_count):
        if rows[index].null_count:
            tally["rows without a basket key"] += rows[index].null_count
            rows = rows.filter(rows[index].is_valid())
    if len(columns) > key_count + 1:
        rows = rows.set_column(key_count + 1, "weight", [weights_of(rows[key_count + 1].combine_chunks())])
    return rows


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


def _codes(column: pa.ChunkedArray) -> np.ndarray:
    return (
        pc.dictionary_encode(column.combine_chunks(), null_encoding="encode")
        .indices.to_numpy()
        .astype(np.int64)
    )
