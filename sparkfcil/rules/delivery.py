"""Bringing a lattice to the tasks that derive its rules. A rule may need any closed subset: each gets all."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from urllib.parse import unquote, urlparse

import numpy as np
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sparkfcil.errors import LimitError
from sparkfcil.executors import Batches, core_count, deal, is_local, map_batches, partition_keys, spill_folder
from sparkfcil.items import Vocabulary
from sparkfcil.parcels import PIECES, Parcel, packed, unpacked
from sparkfcil.results.tables import Tables
from sparkfcil.rules.graph import COLUMNS, LinkedLattice, TableParts, coded, linked
from sparkfcil.rules.storage import Storage

# Rows of all three tables. A task needs about 60 bytes for each, and above this keeps them in files.
MOST_ROWS_ON_HEAP = 16_000_000
ROWS_PER_TASK = 20_000
# Every task costs one more copy of the lattice.
MOST_TASKS = 32
MAX_CLOSED = 2**31 - 1

_TABLES = list(COLUMNS)

# A lattice that Spark keeps, or the tables of a stored one.
Source = Tables | Callable[[str], DataFrame]
# Gives a partition's share and the lattice. The partition's own number would change in a caller's union.
Reader = Callable[[Batches], tuple[int, TableParts]]


@dataclass(frozen=True)
class Delivery:
    """`load` turns each of the `tasks` partitions of `frame` into the whole lattice and the task's number."""

    frame: DataFrame
    tasks: int
    load: Callable[[Batches], tuple[LinkedLattice, int]]


def delivery(
    spark: SparkSession, source: Source, vocabulary: Vocabulary, rows: dict[str, int] | None = None
) -> Delivery:
    """Without `rows`, the tables are counted."""
    frames = {} if isinstance(source, Tables) else {name: source(name) for name in _TABLES}
    files = _local_files(spark, frames)
    rows = rows or {
        name: sum(pq.read_metadata(path).num_rows for path in files[name]) if files else frame.count()
        for name, frame in frames.items()
    }
    if rows["closed_itemsets"] > MAX_CLOSED:
        raise LimitError(f"Rules take at most {MAX_CLOSED:,} closed itemsets. Mine with a higher threshold.")
    size = sum(rows[name] for name in _TABLES)
    tasks = max(1, min(core_count(spark), MOST_TASKS, size // ROWS_PER_TASK))
    is_large = size > MOST_ROWS_ON_HEAP
    if isinstance(source, Tables):
        produce = source.produce
        frame, read = _copied(
            source.frame, lambda batches: coded(produce(batches, _TABLES), vocabulary), tasks
        )
    elif files:
        frame = spark.range(tasks, numPartitions=tasks)

        def read(batches: Batches) -> tuple[int, TableParts]:
            return list(batches)[0]["id"][0].as_py(), coded(_from_files(files), vocabulary)  # noqa: RUF015
    else:
        frame, read = _copied(_united(frames), lambda batches: coded(_parted(batches), vocabulary), tasks)

    def load(batches: Batches) -> tuple[LinkedLattice, int]:
        share, parts = read(batches)
        return linked(parts, vocabulary, Storage(spill_folder() if is_large else None)), share

    return Delivery(frame, tasks, load)


def _local_files(spark: SparkSession, frames: dict[str, DataFrame]) -> dict[str, list[str]]:
    """In local mode tasks read the driver's disk with pyarrow, which saves a stage and Spark's row format."""
    if not is_local(spark):
        return {}
    uris = {name: [urlparse(uri) for uri in frame.inputFiles()] for name, frame in frames.items()}
    if not all(found and all(uri.scheme == "file" for uri in found) for found in uris.values()):
        return {}
    files = {name: [unquote(uri.path) for uri in found] for name, found in uris.items()}
    # One group's frame has the files of all groups, or else those of the baskets that it was mined from.
    edges = files.get("edges", [""])[0]
    is_whole = edges.endswith(".parquet") and pq.read_schema(edges).names == frames["edges"].columns
    return files if is_whole else {}


def _from_files(files: dict[str, list[str]]) -> TableParts:
    for name, paths in files.items():
        for path in paths:
            with pq.ParquetFile(path, read_dictionary=["items.list.element"] * (name != "edges")) as file:
                for group in range(file.num_row_groups):
                    table = file.read_row_group(group, COLUMNS[name], use_threads=False)
                    yield from ((name, batch) for batch in table.to_batches())


def _united(frames: dict[str, DataFrame]) -> DataFrame:
    marked = [
        frames[name].select(F.lit(kind).alias("kind"), *COLUMNS[name]) for kind, name in enumerate(_TABLES)
    ]
    return reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), marked)


def _parted(batches: Batches) -> TableParts:
    for batch in batches:
        for kind, name in enumerate(_TABLES):
            if (chosen := batch["kind"].to_numpy() == kind).any():
                yield name, batch.select(COLUMNS[name]).filter(chosen)


def _copied(frame: DataFrame, read: Callable[[Batches], TableParts], tasks: int) -> tuple[DataFrame, Reader]:
    if tasks == 1:
        return frame.coalesce(1), lambda batches: (0, read(batches))

    def send(batches: Batches) -> Batches:
        copies = (
            Parcel(_TABLES.index(name), part, to) for name, part in read(batches) for to in range(tasks)
        )
        return packed(copies, tasks)

    def receive(batches: Batches) -> tuple[int, TableParts]:
        first = next(filter(len, batches))
        share = int(np.argmax(partition_keys(tasks) == first["key"][0].as_py()))
        return share, ((_TABLES[parcel.kind], parcel.batch) for parcel in unpacked(chain([first], batches)))

    return deal(map_batches(frame, send, PIECES), tasks), receive
