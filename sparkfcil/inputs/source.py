"""What every reader returns: rows for Spark to scan, and the function that makes baskets of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from sparkfcil.baskets import BasketBlock, Tally

Decoder = Callable[[Iterator[pa.RecordBatch], Tally], Iterator[BasketBlock]]


@dataclass(frozen=True)
class BasketSource:
    """Baskets that have not been read yet.

    `decode` runs on the executors, once for each partition of `frame`, inside the stage that uses the
    baskets, so the input is scanned once. It counts what it drops and raises `InputError` on bad data.
    """

    frame: DataFrame
    decode: Decoder
    item_type: pa.DataType
    description: dict[str, Any] = field(default_factory=dict)  # for the manifest: JSON, free of secrets
    label: str = "the DataFrame"  # how messages refer to the input
    paths: tuple[str, ...] = ()  # the files or folders read, which publishing must never replace
    names: DataFrame | None = None  # columns `item` and `name`, one row an item
    key_schema: pa.Schema | None = None  # of `BasketBlock.keys`, where keys were asked for
    group_schema: pa.Schema | None = None  # of `BasketBlock.groups`
