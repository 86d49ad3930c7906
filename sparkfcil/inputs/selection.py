"""Choosing and renaming items: include and exclude lists, and the look-up table."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type

from sparkfcil.baskets import BasketBlock, Tally, relabelled
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches, collected_table, map_batches
from sparkfcil.inputs.files import Files, list_files, locate
from sparkfcil.inputs.opening import open_source
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.source import BasketSource
from sparkfcil.inputs.tables import Table, item_type_at, position_of
from sparkfcil.inputs.text.delimited import DelimitedTable
from sparkfcil.inputs.text.head import read_head
from sparkfcil.inputs.text.lines import as_utf8
from sparkfcil.redaction import redacted

MAX_LIST_BYTES = 32 << 20
MAX_LOOKUP_ITEMS = 2_000_000
_PAIRS = pa.schema([("item", pa.string()), ("value", pa.string())])


@dataclass(frozen=True)
class _Selection:
    """Items are matched as text, so that the list entry 42 names the integer item too."""

    include: pa.Array | None
    exclude: pa.Array | None
    categories: pa.Table | None

    def apply(self, block: BasketBlock, tally: Tally) -> BasketBlock:
        texts = block.labels.cast(pa.string())
        labels = block.labels
        if self.categories is not None:
            labels = (
                self.categories["value"].take(pc.index_in(texts, self.categories["item"])).combine_chunks()
            )

        def among(items: pa.Array) -> np.ndarray:
            return pc.or_(pc.is_in(texts, items), pc.is_in(labels.cast(pa.string()), items)).to_numpy(False)

        reasons = {}
        if self.exclude is not None:
            reasons["items removed by --exclude"] = among(self.exclude)
        if self.include is not None:
            reasons["items outside --include"] = ~among(self.include)
        reasons["items without a category in --lookup"] = labels.is_null().to_numpy(False)
        uses = np.bincount(block.codes + 1, minlength=len(labels) + 1)[1:]
        dropped = np.zeros(len(labels), bool)
        for reason, hit in reasons.items():
            if count := int(uses[hit & ~dropped].sum()):
                tally[reason] += count
            dropped |= hit
        return relabelled(block, pc.if_else(dropped, None, labels))


def select_items(spark: SparkSession, source: BasketSource, options: ReadOptions) -> BasketSource:
    include = _item_list(spark, options.include, options.include_file, options.encoding)
    exclude = _item_list(spark, options.exclude, options.exclude_file, options.encoding)
    paths = (*source.paths, *filter(None, [options.include_file, options.exclude_file]))
    source, categories = replace(source, paths=paths), None
    if options.lookup is not None:
        pairs, lookup_paths = _lookup_pairs(spark, options)
        source = replace(source, paths=paths + lookup_paths)
        if options.roll_up:
            source, categories = replace(source, item_type=pa.string()), _categories(pairs, options.roll_up)
        else:
            source = replace(source, names=_names(pairs, source.item_type))
    if include is None and exclude is None and categories is None:
        return source
    selection, unselected = _Selection(include, exclude, categories), source.decode

    def decode(batches: Batches, tally: Tally) -> Iterator[BasketBlock]:
        return (selection.apply(block, tally) for block in unselected(batches, tally))

    return replace(source, decode=decode)


def _item_list(spark: SparkSession, items: Sequence[str], path: str | None, encoding: str) -> pa.Array | None:
    if path is not None:
        label, found = redacted(path), locate(spark, path, {})
        if found is None or found[1]:
            raise InputError(f"The item list {label} is not a file.")
        data, complete = list_files(spark, label, *found, {}).head(MAX_LIST_BYTES)
        if not complete:
            raise InputError(
                f"The item list {label} is over {MAX_LIST_BYTES >> 20} MB. Join with it in Spark."
            )
        lines = [line.strip() for line in as_utf8(data, encoding, label).decode().split("\n")]
        # A spreadsheet quotes an item that holds a comma or a quote.
        unquoted = [line[1:-1].replace('""', '"') for line in lines if line[:1] == line[-1:] == '"']
        items = [*items, *lines, *unquoted]
    elif not items:
        return None
    return pa.array(
        [*items, *(unicodedata.normalize("NFC", item.strip()).replace("\u00a0", " ") for item in items)],
        pa.string(),
    )


def _lookup_pairs(spark: SparkSession, options: ReadOptions) -> tuple[DataFrame, tuple[str, ...]]:
    """Columns `item` and `value`, as text, from the rows that have both."""
    plain = ReadOptions(encoding=options.encoding)
    opened = open_source(spark, options.lookup, plain)
    named = list(filter(None, [options.lookup_key, options.roll_up or options.lookup_name]))
    content = opened.content
    table: Table = DelimitedTable(read_head(content, plain), named) if isinstance(content, Files) else content
    positions = [position_of(table.names, name, table.label) for name in named]
    for at in positions:
        item_type_at(table, at, table.type_of(at))
    scan = table.scan(positions, None)
    read = scan.read

    def pairs(batches: Batches) -> Batches:
        for columns in read(batches, Tally()):
            batch = pa.record_batch([column.cast(pa.string()) for column in columns], schema=_PAIRS)
            yield batch.filter(pc.not_equal(pc.utf8_trim_whitespace(batch["value"]), "")).drop_null()

    return map_batches(scan.frame, pairs, _PAIRS), opened.paths


def _names(pairs: DataFrame, item_type: pa.DataType) -> DataFrame:
    """An item with several names gets its commonest, so a sales table can be its own look-up table."""
    ranked = (
        pairs.groupBy("item", "value")
        .count()
        .select("item", F.struct(-F.col("count"), "value").alias("rank"))
    )
    names = ranked.groupBy("item").agg(F.min("rank")["value"].alias("name"))
    typed = F.expr(f"try_cast(item as {from_arrow_type(item_type).simpleString()})")
    return names.where(typed.cast("string") == F.col("item")).select(typed.alias("item"), "name")


def _categories(pairs: DataFrame, column: str) -> pa.Table:
    ranges = pairs.groupBy("item").agg(F.min("value").alias("value"), F.max("value").alias("other"))
    found = collected_table(ranges.limit(MAX_LOOKUP_ITEMS + 1))
    if not 0 < found.num_rows <= MAX_LOOKUP_ITEMS:
        raise InputError(f"--lookup must give a {column} for between 1 and {MAX_LOOKUP_ITEMS:,} items.")
    for row in found.filter(pc.not_equal(found["value"], found["other"])).slice(0, 1).to_pylist():
        raise InputError(
            f"--lookup puts the item {row['item']!r} in both {row['value']!r} and {row['other']!r}. "
            f"Give each item one {column}."
        )
    return found.select(["item", "value"]).cast(_PAIRS)
