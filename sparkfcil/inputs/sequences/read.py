"""The way in for sequences: any supported source as customers and their visits."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import pyarrow as pa
from pyspark.sql import SparkSession

from sparkfcil.baskets import Tally
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches
from sparkfcil.inputs.files import Files
from sparkfcil.inputs.opening import Opened, Source, open_source, spark_errors
from sparkfcil.inputs.read import with_composed_accents
from sparkfcil.inputs.selection import select_items
from sparkfcil.inputs.sequences.events import read_events
from sparkfcil.inputs.sequences.nested import CHOICES, read_nested
from sparkfcil.inputs.sequences.options import SequenceReadOptions
from sparkfcil.inputs.sequences.source import SequenceSource
from sparkfcil.inputs.sequences.spmf import is_spmf_sequences, read_spmf
from sparkfcil.inputs.source import BasketSource, Decoder
from sparkfcil.inputs.text.delimited import DelimitedTable
from sparkfcil.inputs.text.head import read_head
from sparkfcil.redaction import redacted
from sparkfcil.visits import VisitBlock


def read_sequences(spark: SparkSession, source: Source, options: SequenceReadOptions) -> SequenceSource:
    """Check the options against the source, and settle how its times are written. `decode` reads the data."""
    label = os.fspath(source) if isinstance(source, str | os.PathLike) else "the DataFrame"
    with spark_errors(label, options):
        opened = open_source(spark, source, options)
        content = opened.content
        if isinstance(content, Files):
            found = _read_text(spark, content, options)
        else:
            found = (
                read_events(spark, content, options) if options.customer else read_nested(content, options)
            )
        given = options.given() | ({} if isinstance(options.lookup, str | None) else {"lookup": "DataFrame"})
        description = {"source": content.label, **given, "format": opened.format, **found.description}
        found = replace(found, description=redacted(description), label=content.label)
        return _with_chosen_items(spark, found, opened, options)


def _read_text(spark: SparkSession, files: Files, options: SequenceReadOptions) -> SequenceSource:
    head = read_head(files, options)
    named = list(filter(None, [options.customer, options.time, options.item]))
    if options.sequence_col:
        raise InputError(f"{head.name} is text, which has no arrays. Save them in Parquet or JSON Lines.")
    if not named:
        if is_spmf_sequences(head) or (options.format or "").lower() == "spmf":
            return read_spmf(head)
        raise InputError(f"{head.name} starts:{head.shown()}{CHOICES}")
    if options.header is None and all(map(str.isdecimal, named)):
        raise InputError(
            f"{head.name} starts:{head.shown()}With columns by position, add --header or --no-header."
        )
    table = DelimitedTable(head, named)
    found = read_events(spark, table, options)
    return replace(found, description=found.description | {"separator": table.head.dialect.separator})


def _with_chosen_items(
    spark: SparkSession, source: SequenceSource, opened: Opened, options: SequenceReadOptions
) -> SequenceSource:
    """Visits are baskets, so they pass through a source of baskets that has nothing left to decode."""
    baskets = BasketSource(
        source.frame, cast(Decoder, lambda blocks, _: blocks), source.item_type, paths=opened.paths
    )
    if opened.format == "json" and source.item_type == pa.string():
        baskets = with_composed_accents(baskets)
    baskets = select_items(spark, baskets, options)
    read, choose = source.decode, baskets.decode

    def decode(batches: Batches, tally: Tally) -> Iterator[VisitBlock]:
        for block in read(batches, tally):
            yield replace(block, visits=next(choose(iter([block.visits]), tally)))

    return replace(
        source, decode=decode, item_type=baskets.item_type, paths=baskets.paths, names=baskets.names
    )
