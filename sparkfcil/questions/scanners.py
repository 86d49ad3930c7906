"""The two ways to scan a lattice for one question: with pyarrow on the local disk, and with Spark."""

from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sparkfcil.errors import InputError
from sparkfcil.groups.columns import refuse_groups
from sparkfcil.pipeline.coded import vocabulary_from, vocabulary_of
from sparkfcil.questions.lookup import Answer, Item, Row, look_up
from sparkfcil.results.local import LocalResult

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice

MAX_THREADS = 8  # each holds one row group


def look_up_on_disk(stored: LocalResult, items: Iterable[Item]) -> Answer:
    """Imports neither pyspark nor Numba."""
    if stored.manifest["kind"] != "lattice":
        raise InputError(
            f"{stored.path} holds {stored.manifest['kind']}. Name the output of `sparkfcil mine`."
        )
    refuse_groups(stored.manifest.get("group_by", ()), "a look-up")
    vocabulary = vocabulary_from(stored.dataset("items").to_table())
    return look_up(FileScanner(stored), vocabulary, stored.manifest["baskets"], items)


def look_up_with_spark(lattice: "Lattice", items: Iterable[Item]) -> Answer:
    lattice.require_ungrouped("a look-up")
    return look_up(SparkScanner(lattice), vocabulary_of(lattice), lattice.baskets, items)


class FileScanner:
    """Row groups are read on several threads, and text stays dictionary-coded."""

    def __init__(self, stored: LocalResult) -> None:
        self._stored = stored

    def best_superset(self, items: pa.Array) -> Row | None:
        def best_in(file: pq.ParquetFile, group: int) -> list[Row]:
            best = []
            for batch in file.read_row_group(group, ["id", "items", "freq"], use_threads=False).to_batches():
                rows = _rows_holding(batch["items"], items)
                if len(rows):
                    best += batch.slice(rows[batch["freq"].to_numpy()[rows].argmax()], 1).to_pylist()
            return best

        return max(self._scan("closed_itemsets", best_in), key=lambda row: row["freq"], default=None)

    def rows_with(self, table: str, columns: list[str], ids: Collection[int]) -> list[Row]:
        wanted = pa.array(list(ids), pa.int64())

        def rows_in(file: pq.ParquetFile, group: int) -> list[Row]:
            keys = file.read_row_group(group, columns, use_threads=False)
            tests = (pc.equal(key, wanted[0]) if len(wanted) == 1 else pc.is_in(key, wanted) for key in keys)
            chosen = reduce(pc.or_, tests)
            if not pc.any(chosen).as_py():
                return []
            if table != "edges":
                keys = file.read_row_group(group, [*columns, "items", "freq"], use_threads=False)
            return keys.filter(chosen).to_pylist()

        return self._scan(table, rows_in)

    def _scan(self, table: str, read: Callable[[pq.ParquetFile, int], list[Row]]) -> list[Row]:
        def read_group(path: str, footer: pq.FileMetaData, group: int) -> list[Row]:
            coded = [column.path for column in footer.schema if column.path.startswith("items.")]
            with pq.ParquetFile(path, metadata=footer, read_dictionary=coded) as file:
                return read(file, group)

        footers = {path: pq.read_metadata(path) for path in self._stored.dataset(table).files}
        groups = [(path, each, at) for path, each in footers.items() for at in range(each.num_row_groups)]
        with ThreadPoolExecutor(min(pa.cpu_count(), MAX_THREADS)) as threads:
            return [row for rows in threads.map(lambda group: read_group(*group), groups) for row in rows]


def _rows_holding(lists: pa.ListArray, items: pa.Array) -> np.ndarray:
    if not len(items):
        return np.arange(len(lists))
    values = lists.flatten()
    if pa.types.is_dictionary(values.type):
        hits = pc.is_in(values.dictionary, items).to_numpy(zero_copy_only=False)[values.indices.to_numpy()]
    else:
        hits = np.isin(values.to_numpy(), items.to_numpy())
    offsets = lists.offsets.to_numpy()
    before = np.append(0, np.cumsum(hits, dtype=np.int32))[offsets - offsets[0]]
    return np.flatnonzero(np.diff(before) == len(items))


class SparkScanner:
    def __init__(self, lattice: "Lattice") -> None:
        self._lattice = lattice

    def best_superset(self, items: pa.Array) -> Row | None:
        from pyspark.sql import functions as F

        closed = self._lattice.closed_itemsets
        if len(items):
            closed = closed.where(F.size(F.array_except(F.lit(items.to_pylist()), "items")) == 0)
        best = closed.orderBy(F.desc("freq")).first()
        return best.asDict() if best else None

    def rows_with(self, table: str, columns: list[str], ids: Collection[int]) -> list[Row]:
        # As SQL text, because each literal of `isin` costs a call into the JVM.
        listed = ", ".join(f"{each:d}L" for each in ids)
        found = self._lattice.table(table).where(" or ".join(f"{name} in ({listed})" for name in columns))
        return [row.asDict() for row in found.collect()]
