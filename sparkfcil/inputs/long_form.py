"""The long layout: a row for each item of a basket, in any order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from sparkfcil.baskets import BasketBlock, Tally, block_from_lists
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches
from sparkfcil.inputs.group_columns import group_positions, key_values, schema_at
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.shuffle import key_numbers, shuffled, whole_keys
from sparkfcil.inputs.source import BasketSource
from sparkfcil.inputs.tables import Columns, Table, item_type_at, position_of
from sparkfcil.inputs.weights import weighted, weights_of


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
    group_count = len(groups)

    def decode(batches: Batches, tally: Tally) -> Iterator[BasketBlock]:
        for rows in whole_keys(batches, key_count, tally):
            yield group(rows, key_schema, tally, keys=keys, group_count=group_count)

    rows_of = partial(_keyed_rows, key_count=key_count, group_count=group_count)
    frame = shuffled(table.scan(positions, options.where), table.size(), key_count, rows_of)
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
    basket = key_numbers(rows[0])
    for column in rows.columns[1:key_count]:
        basket = key_numbers(pa.chunked_array([basket << 32 | key_numbers(column)]))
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


def _keyed_rows(columns: Columns, tally: Tally, *, key_count: int, group_count: int) -> pa.Table:
    keys = [key_values(column) for column in columns[:key_count]]
    rows = pa.table([*keys, *columns[key_count:]], names=[f"c{index}" for index in range(len(columns))])
    for index in range(group_count, key_count):
        if rows[index].null_count:
            tally["rows without a basket key"] += rows[index].null_count
            rows = rows.filter(rows[index].is_valid())
    if len(columns) > key_count + 1:
        rows = rows.set_column(key_count + 1, "weight", [weights_of(rows[key_count + 1].combine_chunks())])
    return rows
