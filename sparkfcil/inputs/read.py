"""The way in: any supported source, in any layout, as baskets."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from sparkfcil.baskets import BasketBlock, Tally, relabelled
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches
from sparkfcil.inputs.files import Files
from sparkfcil.inputs.long_form import read_long_form
from sparkfcil.inputs.opening import Source, open_source, spark_errors
from sparkfcil.inputs.options import ReadOptions, flag
from sparkfcil.inputs.row_layouts import array_columns, read_arrays, read_cells
from sparkfcil.inputs.selection import select_items
from sparkfcil.inputs.source import BasketSource
from sparkfcil.inputs.tables import Table, listed
from sparkfcil.inputs.text.basket_head import is_spmf
from sparkfcil.inputs.text.basket_lines import read_basket_lines
from sparkfcil.inputs.text.burmeister import read_contexts
from sparkfcil.inputs.text.delimited import DelimitedTable
from sparkfcil.inputs.text.head import read_head
from sparkfcil.redaction import redacted

_CHOICES = """Say how it is laid out:
    --layout baskets          each row lists a basket's items
    --basket COL --item COL   each row is one item of a basket
    --items-col COL           a column holds each basket
    --layout onehot           each column is an item, present or not
    --layout table            each cell is the item column=value"""


def read_baskets(
    spark: SparkSession,
    source: Source,
    options: ReadOptions,
    *,
    keys: bool = False,
    group_by: Sequence[str] = (),
) -> BasketSource:
    """Check the options against the source's columns or first lines. The data is read later, by `decode`.

    With `keys`, blocks carry the columns that identify each basket, where the layout has any.
    With `group_by` they carry those columns apart, which are then neither items nor keys.
    """
    with spark_errors(
        os.fspath(source) if isinstance(source, str | os.PathLike) else "the DataFrame", options
    ):
        opened = open_source(spark, source, options)
        content = opened.content
        if not isinstance(content, Files):
            options = _with_table_layout(content, options)
            baskets = _read_table(content, options, keys, group_by)
            if opened.format == "json" and baskets.item_type == pa.string():
                baskets = with_composed_accents(baskets)
        elif opened.format == "cxt":
            for name in ("layout", "where", "weight", "ignore_column", "separator", "header"):
                if getattr(options, name):
                    raise InputError(
                        f"{flag(name)} does not apply to a .cxt file, which states its own layout."
                    )
            _refuse_groups(content, group_by)
            baskets = read_contexts(content, options, keys=keys)
        else:
            options, baskets = _read_text(content, options, keys, group_by)
        given = options.given()
        if not isinstance(options.lookup, str | None):
            given["lookup"] = "DataFrame"
        if baskets.group_schema:
            given["group_by"] = baskets.group_schema.names
        description = {"source": content.label, **given, "format": opened.format, **baskets.description}
        baskets = replace(baskets, description=redacted(description), label=content.label, paths=opened.paths)
        return select_items(spark, baskets, options)


def _with_table_layout(table: Table, options: ReadOptions) -> ReadOptions:
    if options.layout:
        return options
    if not array_columns(table):
        raise InputError(f"{table.label} has the columns {listed(table.names)}, and no array.\n{_CHOICES}")
    return replace(options, layout="array")


def _read_table(table: Table, options: ReadOptions, keys: bool, group_by: Sequence[str]) -> BasketSource:
    if options.layout == "long":
        return read_long_form(table, options, keys=keys, group_by=group_by)
    if options.layout == "array" or (
        options.layout == "baskets" and len(table.names) - len(group_by) == len(array_columns(table))
    ):
        return read_arrays(table, options, keys=keys, group_by=group_by)
    return read_cells(table, options, keys=keys, group_by=group_by)


def _read_text(
    files: Files, options: ReadOptions, keys: bool, group_by: Sequence[str]
) -> tuple[ReadOptions, BasketSource]:
    head = read_head(files, options)
    if options.layout is None:
        extensions, given = files.extensions(), (options.format or "").lower()
        numbers = is_spmf(head) and not extensions & {"csv", "tsv"}
        if not (numbers or extensions == {"dat"} or given in ("dat", "spmf")):
            raise InputError(f"{head.name} starts:{head.shown()}{_CHOICES}")
        options = replace(options, layout="baskets")
    if options.layout == "baskets":
        _refuse_groups(files, group_by)
        return options, read_basket_lines(head)
    if options.header is None and options.item and all(map(str.isdecimal, [*options.basket, options.item])):
        raise InputError(
            f"{head.name} starts:{head.shown()}With columns by position, add --header or --no-header."
        )
    named = [
        *options.basket,
        options.item,
        options.items_col,
        options.weight,
        *options.ignore_column,
        *group_by,
    ]
    table = DelimitedTable(
        head, list(filter(None, named)), every_column=options.layout in ("onehot", "table")
    )
    baskets = _read_table(table, options, keys, group_by)
    return options, replace(baskets, description={"separator": table.head.dialect.separator})


def _refuse_groups(files: Files, group_by: Sequence[str]) -> None:
    if group_by:
        raise InputError(
            f"{files.label} is read as bare baskets, which have no column {group_by[0]!r} to group by. "
            "Use a layout with columns: long, array, onehot or table."
        )


def with_composed_accents(source: BasketSource) -> BasketSource:
    """Spark parses JSON itself, so its items get here the one spelling of accents that other text has."""
    parsed = source.decode

    def decode(batches: Batches, tally: Tally) -> Iterator[BasketBlock]:
        for block in parsed(batches, tally):
            if pc.string_is_ascii(block.labels).false_count:
                labels = [unicodedata.normalize("NFC", label) for label in block.labels.to_pylist()]
                block = relabelled(block, pa.array(labels))
            yield block

    return replace(source, decode=decode)
