"""The layouts in which each row of a table is a basket: array, one-hot, categorical, and a cell an item."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.baskets import BasketBlock, Tally, block_from_lists, relabelled
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches
from sparkfcil.inputs.group_columns import group_positions, key_values, schema_at
from sparkfcil.inputs.one_hot import one_hot_block
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.source import BasketSource
from sparkfcil.inputs.tables import Columns, Table, item_type_at, listed, position_of
from sparkfcil.inputs.weights import weighted, weights_of

_INDEX_NAMES = ("unnamed: 0", "__index_level_0__")  # what pandas calls a row index that had no name


def array_columns(table: Table) -> list[int]:
    return [at for at in range(len(table.names)) if table.is_array(at)]


def read_arrays(
    table: Table, options: ReadOptions, *, keys: bool, group_by: Sequence[str] = ()
) -> BasketSource:
    groups = group_positions(table, group_by, [options.items_col, options.weight])
    at = _items_column(table, options)
    name, separator = table.names[at], options.item_separator
    if separator and pa.types.is_string(table.type_of(at)):
        item_type = pa.string()
    elif table.is_array(at) and not separator:
        item_type = item_type_at(table, at, table.type_of(at).value_type)
    else:
        raise InputError(
            f"Column {name!r} of {table.label} holds {table.type_of(at)}. Baskets are arrays, or else text "
            "that is split by --item-separator."
        )

    def to_block(columns: Columns, tally: Tally) -> BasketBlock:
        if not separator:
            return block_from_lists(columns[0], tally)
        written_lists = columns[0].filter(pc.match_substring_regex(columns[0], r"^\s*\[.*\]\s*$"))
        if len(written_lists):
            raise InputError(
                f"Column {name!r} holds lists written as text, such as {written_lists[0].as_py()[:60]!r}. "
                "Save them as arrays, in Parquet or JSON Lines, or without brackets and quotes."
            )
        block = block_from_lists(pc.split_pattern(columns[0], separator), tally)
        return relabelled(block, pc.utf8_trim_whitespace(block.labels))

    others = [each for each in _free_columns(table, options) if each not in (at, *groups)] if keys else []
    return _source(table, options, [at], others, groups, to_block, item_type, null_baskets=True)


def read_cells(
    table: Table, options: ReadOptions, *, keys: bool, group_by: Sequence[str] = ()
) -> BasketSource:
    """The one-hot, table and baskets layouts, which differ in what item a cell stands for."""
    groups = group_positions(table, group_by, [options.weight])
    positions = [
        at
        for at in _free_columns(table, options)
        if at not in groups
        and table.names[at].lower() not in _INDEX_NAMES
        and (options.layout == "table" or table.names[at] not in table.partition_columns)
    ]
    names = [table.names[at].strip() for at in positions]
    if not names:
        raise InputError(f"{table.label} has no column left to make items of.")
    if len(set(names)) < len(names):
        twice = next(name for at, name in enumerate(names) if name in names[:at])
        raise InputError(f"{table.label} has two columns called {twice!r}. Rename one.")
    for at in positions:
        if pa.types.is_nested(table.type_of(at)) or pa.types.is_binary(table.type_of(at)):
            raise InputError(
                f"Column {table.names[at]!r} holds {table.type_of(at)}, which --layout {options.layout} "
                "cannot use. Leave it out with --ignore-column."
            )
    item_type = pa.string()
    if options.layout == "onehot":
        to_block = partial(one_hot_block, names)
    elif options.layout == "table":
        if any(name.partition("=")[0] in names for name in names if "=" in name):
            raise InputError(
                "A column's name is another's followed by =, so their items could merge. Rename it."
            )
        to_block = partial(_cells_block, [f"{name}=" for name in names], item_type)
    else:
        types = {item_type_at(table, at, table.type_of(at)) for at in positions}
        item_type = types.pop() if len(types) == 1 else item_type if item_type in types else pa.int64()
        to_block = partial(_cells_block, None, item_type)
    ignored = [position_of(table.names, name, table.label) for name in options.ignore_column]
    key_columns = (
        [at for at in dict.fromkeys(ignored) if table.names[at] and at not in groups] if keys else []
    )
    return _source(table, options, positions, key_columns, groups, to_block, item_type)


def _items_column(table: Table, options: ReadOptions) -> int:
    if options.items_col:
        return position_of(table.names, options.items_col, table.label)
    arrays = [at for at in array_columns(table) if at in _free_columns(table, options)]
    if len(arrays) == 1:
        return arrays[0]
    if usual := [at for at in arrays if table.names[at].lower() == "items"]:
        return usual[0]
    if len(table.names) == 1:
        return 0
    raise InputError(f"Name the column of baskets with --items-col. {table.label} has {listed(table.names)}.")


def _free_columns(table: Table, options: ReadOptions) -> list[int]:
    """The named columns that no option has claimed."""
    claimed = {
        position_of(table.names, name, table.label)
        for name in (*options.ignore_column, options.weight)
        if name
    }
    return [at for at, name in enumerate(table.names) if name.strip() and at not in claimed]


def _source(
    table: Table,
    options: ReadOptions,
    positions: list[int],
    key_columns: list[int],
    groups: list[int],
    to_block: Callable[[Columns, Tally], BasketBlock],
    item_type: pa.DataType,
    *,
    null_baskets: bool = False,
) -> BasketSource:
    weight = [position_of(table.names, options.weight, table.label)] if options.weight else []
    scan = table.scan([*positions, *key_columns, *groups, *weight], options.where)
    key_schema, group_schema = schema_at(table, key_columns), schema_at(table, groups)
    read, width = scan.read, len(positions)

    def decode(batches: Batches, tally: Tally) -> Iterator[BasketBlock]:
        for columns in read(batches, tally):
            if null_baskets and columns[0].null_count:
                tally["null baskets"] += columns[0].null_count
                columns = [column.filter(columns[0].is_valid()) for column in columns]
            block = to_block(columns[:width], tally)
            if key_schema:
                block = replace(
                    block, keys=pa.record_batch(columns[width:][: len(key_schema)], schema=key_schema)
                )
            if group_schema:
                values = map(key_values, columns[width + len(key_columns) :][: len(groups)])
                block = replace(block, groups=pa.record_batch(list(values), schema=group_schema))
            yield weighted(block, weights_of(columns[-1]), tally) if weight else block

    return BasketSource(scan.frame, decode, item_type, key_schema=key_schema, group_schema=group_schema)


def _cells_block(
    prefixes: list[str] | None, item_type: pa.DataType, columns: Columns, tally: Tally
) -> BasketBlock:
    """Each column is coded by itself, so that a prefix is joined to its distinct values only."""
    codes = np.empty((len(columns[0]), len(columns)), np.int32)
    labels, count = [], 0
    for at, column in enumerate(columns):
        if pa.types.is_floating(column.type):
            column = pc.if_else(pc.is_nan(column), None, column)
        coded = pc.dictionary_encode(column.cast(item_type), null_encoding="encode")
        values = coded.dictionary
        if item_type == pa.string():
            values = pc.if_else(pc.equal(pc.utf8_trim_whitespace(values), ""), None, values)
        labels.append(pc.binary_join_element_wise(prefixes[at], values, "") if prefixes else values)
        codes[:, at] = coded.indices.to_numpy() + count
        count += len(values)
    offsets = np.arange(len(codes) + 1, dtype=np.int64) * len(columns)
    block = relabelled(BasketBlock(offsets, codes.ravel(), None), pa.concat_arrays(labels))
    if blank := int(np.count_nonzero(block.codes < 0)):
        tally["null or blank items"] += blank
    return block
