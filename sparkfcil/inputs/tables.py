"""Tables of named columns, as the layouts see them, and the one that wraps a DataFrame."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from inspect import signature
from typing import Any, Protocol

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T
from pyspark.sql.pandas.types import to_arrow_type

from sparkfcil.baskets import Tally
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches, plan_text
from sparkfcil.inputs.where import condition
from sparkfcil.items import item_type_of

CHUNK_BYTES = 16 << 20
REMOVED = "rows removed by --where"

# Some releases of PySpark assume UTC, and others must be told.
_IN_UTC: dict[str, Any] = {"timezone": "UTC"} if "timezone" in signature(to_arrow_type).parameters else {}

_SIZE = re.compile(r"Statistics\(sizeInBytes=([^ ]+) (\w+)")
_UNITS = ("B", "KiB", "MiB", "GiB", "TiB")

Columns = list[pa.Array]


@dataclass(frozen=True)
class Scan:
    """Rows for Spark to scan, and the function that gives a partition's columns in large chunks."""

    frame: DataFrame
    read: Callable[[Batches, Tally], Iterator[Columns]]


class Table(Protocol):
    label: str
    names: list[str]
    partition_columns: list[str]

    def type_of(self, position: int) -> pa.DataType: ...

    def is_array(self, position: int) -> bool: ...

    def scan(self, positions: Sequence[int], where: str | None) -> Scan: ...

    def size(self) -> int | None:
        """About how many bytes it takes in storage."""


@dataclass
class FrameTable:
    frame: DataFrame
    label: str
    partition_columns: list[str] = field(default_factory=list)
    columnar: bool = False  # so that a filter prunes files, and counting what it removed is cheap

    def __post_init__(self) -> None:
        self.names = self.frame.columns

    def type_of(self, position: int) -> pa.DataType:
        found = self.frame.schema[position].dataType
        try:
            return pa.string() if isinstance(found, T.NullType) else to_arrow_type(found, **_IN_UTC)
        except TypeError:
            raise InputError(
                f"Column {self.names[position]!r} has the type {found.simpleString()}. "
                "Cast it to string, or leave it out with --ignore-column."
            ) from None

    def is_array(self, position: int) -> bool:
        return isinstance(self.frame.schema[position].dataType, T.ArrayType)

    def size(self) -> int | None:
        return size_of(self.frame)

    def scan(self, positions: Sequence[int], where: str | None) -> Scan:
        types = [self.type_of(position) for position in positions]
        # Columns are taken by position, since Spark cannot tell `Tea` from `tea` by name.
        numbered = [f"n{position}" for position in range(len(self.names))]
        wanted = [f"n{position} as c{index}" for index, position in enumerate(positions)]
        if where is None:
            frame = self.frame.toDF(*numbered).selectExpr(*wanted)
        elif self.columnar:
            keep = condition(self.frame, where)
            removed = self.frame.where(~keep.eqNullSafe(True)).selectExpr("count(*) as removed")
            kept = self.frame.where(keep).toDF(*numbered).selectExpr(*wanted)
            frame = kept.unionByName(removed, allowMissingColumns=True)
        else:
            marked = self.frame.select("*", removal_mark(condition(self.frame, where)))
            frame = marked.toDF(*numbered, "removed").selectExpr(*wanted, "removed")

        def read(batches: Batches, tally: Tally) -> Iterator[Columns]:
            for chunk in chunks(batches):
                if where is not None:
                    chunk = without_removed(chunk, tally)
                if chunk.num_rows:
                    yield [chunk[index].combine_chunks().cast(type_) for index, type_ in enumerate(types)]

        return Scan(frame, read)


def removal_mark(keep: Column) -> Column:
    return F.when(~keep.eqNullSafe(True), 1).alias("removed")


def without_removed(chunk: pa.Table, tally: Tally) -> pa.Table:
    """A row whose `removed` is not null is no data, but stands for that many rows that --where removed."""
    if removed := int(chunk["removed"].drop_null().to_numpy().sum()):
        tally[REMOVED] += removed
    return chunk.filter(chunk["removed"].is_null())


def chunks(batches: Batches) -> Iterator[pa.Table]:
    """Join Spark's small batches, so that Python runs once for many rows."""
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        size += batch.get_total_buffer_size() * (8 if pa.bool_() in batch.schema.types else 1)
        if size >= CHUNK_BYTES:
            yield pa.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)


def size_of(frame: DataFrame) -> int | None:
    """Spark's estimate. Where it knows none, it gives a number beyond any storage."""
    found = _SIZE.search(plan_text(frame, "cost"))
    return int(float(found[1]) * 1024 ** _UNITS.index(found[2])) if found and found[2] in _UNITS else None


def item_type_at(table: Table, position: int, found: pa.DataType) -> pa.DataType:
    try:
        return item_type_of(found)
    except InputError:
        name = table.names[position]
        target = (
            "array<string>" if table.is_array(position) and found != table.type_of(position) else "string"
        )
        raise InputError(
            f"Items must be strings or integers, but column {name!r} holds {found}. "
            f"Convert it first, for example with cast({name} as {target})."
        ) from None


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def matches(names: Sequence[str], name: str) -> list[int]:
    """The positions of a column: by its exact name, or else whatever its case and padding."""
    exact = [position for position, each in enumerate(names) if each == name]
    return exact or [position for position, each in enumerate(names) if folded(each) == folded(name)]


def position_of(names: Sequence[str], name: str, label: str) -> int:
    """Where a column is, given its name or its position from 1."""
    found = matches(names, name)
    if len(found) > 1:
        raise InputError(f"{label} has {len(found)} columns called {name!r}. Rename all but one.")
    if found:
        return found[0]
    if name.isdecimal() and 1 <= int(name) <= len(names):
        return int(name) - 1
    raise InputError(f"{label} has no column {name!r}. Its columns are {listed(names)}.")


def listed(names: Sequence[str], limit: int = 20) -> str:
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(repr(name[:60]) for name in names[:limit]) + more
