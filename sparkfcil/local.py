"""Mining in this process, on one thread and without a JVM."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import pyarrow as pa

from sparkfcil.errors import InputError
from sparkfcil.limits import RowLimit
from sparkfcil.miner.labelling import schemas_for, table_batches
from sparkfcil.miner.whole import whole_bucket, whole_search
from sparkfcil.thresholds import Share, Threshold

Baskets: TypeAlias = Iterable[Collection[str] | Collection[int] | None] | pa.Array | pa.ChunkedArray

# About 6 GB of tables. All of a local result is in memory, so the limit is lower than on Spark.
MAX_LOCAL_ROWS = 200_000_000


@dataclass(frozen=True, repr=False)
class LocalLattice:
    """The lattice as Arrow tables, with the columns of a stored result."""

    closed_itemsets: pa.Table
    generators: pa.Table
    edges: pa.Table
    baskets: int
    min_count: int

    def __repr__(self) -> str:
        return (
            f"<LocalLattice of {self.baskets:,} baskets at count {self.min_count:,}: "
            f"{len(self.closed_itemsets):,} closed itemsets, {len(self.generators):,} generators, "
            f"{len(self.edges):,} edges>"
        )


def mine(
    baskets: Baskets,
    *,
    min_support: Share | None = None,
    min_count: int | None = None,
    max_rows: int = MAX_LOCAL_ROWS,
) -> LocalLattice:
    """Mine lists of strings or integers, or an Arrow list array. Give `min_support` or `min_count`."""
    threshold, limit = Threshold.of(min_support, min_count), RowLimit(max_rows)
    searcher = whole_search(_as_lists(baskets), threshold)
    root, bucket = searcher.root, whole_bucket(searcher, max_rows)
    batches: dict[str, list[pa.RecordBatch]] = {"closed_itemsets": [], "generators": [], "edges": []}
    for name, batch in table_batches(bucket, root.vocabulary, batches, limit, keep_coded=False):
        batches[name].append(batch)
    schemas = schemas_for(root.vocabulary)
    tables = {name: pa.Table.from_batches(batches[name], schemas[name]) for name in batches}
    return LocalLattice(**tables, baskets=root.baskets, min_count=root.min_count)


def _as_lists(baskets: Baskets) -> pa.Array:
    if isinstance(baskets, pa.ChunkedArray):
        return baskets.combine_chunks()
    if isinstance(baskets, pa.Array):
        return baskets
    try:
        lists = pa.array(baskets)
    except (pa.ArrowException, OverflowError, TypeError) as error:
        raise InputError(f"Baskets must be lists of strings, or lists of 64-bit integers: {error}") from None
    return _as_lists(lists.cast(pa.list_(pa.string())) if pa.types.is_null(lists.type) else lists)
