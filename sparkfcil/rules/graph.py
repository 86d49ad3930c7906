"""From the rows of a lattice's tables, in any order, to the arrays that the rule kernels walk."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sparkfcil.errors import IntegrityError
from sparkfcil.items import Vocabulary
from sparkfcil.kernels.lattice.faces import Table
from sparkfcil.kernels.rules import graph as kernels
from sparkfcil.kernels.rules.graph import WIDE, Graph
from sparkfcil.miner.arrays import list_parts
from sparkfcil.pipeline.coded import codes_of_lists
from sparkfcil.rules.storage import Spool, Storage, blocks

# What rules need of each table.
COLUMNS = {
    "closed_itemsets": ["id", "freq", "items"],
    "generators": ["closed_id", "items"],
    "edges": ["src", "dst"],
}

TableParts = Iterable[tuple[str, pa.RecordBatch]]


@dataclass(frozen=True)
class LinkedLattice:
    graph: Graph
    ids: np.ndarray
    vocabulary: Vocabulary
    storage: Storage


def coded(parts: TableParts, vocabulary: Vocabulary) -> TableParts:
    """Only the needed columns, and codes for items."""
    for name, batch in parts:
        batch = batch.select(COLUMNS[name])
        if name != "edges":
            lists = batch["items"]
            if pa.types.is_dictionary(lists.type.value_type):
                offsets, values = lists.offsets.to_numpy(), lists.flatten()
                codes = vocabulary.codes_of(values.dictionary).take(values.indices.to_numpy())
                offsets = offsets - offsets[0]
            else:
                offsets, codes = codes_of_lists(vocabulary, lists)
            items = pa.LargeListArray.from_arrays(offsets, codes)
            batch = batch.set_column(batch.num_columns - 1, "items", items)
        yield name, batch


def linked(parts: TableParts, vocabulary: Vocabulary, storage: Storage) -> LinkedLattice:
    """The parts are `coded`."""
    numbers = {name: Spool(storage, np.int64) for name in ("id", "freq", "closed_id", "src", "dst")}
    lists = {name: _ListSpool(storage) for name in ("closed_itemsets", "generators")}
    for name, batch in parts:
        for column in COLUMNS[name]:
            if column == "items":
                lists[name].add(batch[column])
            else:
                numbers[column].add(batch[column].to_numpy())
    ids = numbers["id"].finished()
    item_offsets, items = lists["closed_itemsets"].finished()
    closed = _Numbering(ids, storage)
    edges = _edges(numbers["src"].finished(), numbers["dst"].finished(), closed, item_offsets, vocabulary)

    generator_offsets, places = closed.grouped(closed.rows_of(numbers["closed_id"].finished()))
    generators = storage.zeros(len(places), np.int64)
    for block in blocks(len(places)):
        generators[places[block]] = np.arange(block.start, block.stop)
    for block in blocks(len(ids)):
        _confirm((generator_offsets[1:][block] > generator_offsets[block]).all())
    graph = Graph(
        numbers["freq"].finished(),
        item_offsets,
        items,
        *edges,
        generator_offsets,
        generators,
        *lists["generators"].finished(),
    )
    return LinkedLattice(graph, ids, vocabulary, storage)


class _ListSpool:
    def __init__(self, storage: Storage) -> None:
        self._offsets, self._codes = Spool(storage, np.int64), Spool(storage, np.int32)
        self._offsets.add(np.zeros(1))

    def add(self, lists: pa.LargeListArray) -> None:
        offsets, codes = list_parts(lists, np.int32)
        _confirm(codes.min(initial=0) >= 0)
        self._offsets.add(offsets[1:] + self._codes.size)
        self._codes.add(codes)

    def finished(self) -> tuple[np.ndarray, np.ndarray]:
        return self._offsets.finished(), self._codes.finished(spare=1)


class _Numbering:
    """Finds the position of an id."""

    def __init__(self, ids: np.ndarray, storage: Storage) -> None:
        bits = max(4, int(len(ids) / 0.7).bit_length())
        self._table, self._count, self.storage = (
            Table(storage.zeros(2 << bits, np.int64), bits),
            len(ids),
            storage,
        )
        kernels.number(self._table, ids)

    def find(self, ids: np.ndarray, rows: np.ndarray) -> np.ndarray:
        kernels.look_up(self._table, ids, rows)
        return rows

    def rows_of(self, ids: np.ndarray) -> np.ndarray:
        rows = self.find(ids, self.storage.zeros(len(ids), np.int32))
        _confirm(rows.min(initial=0) >= 0)
        return rows

    def grouped(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        offsets, places = (
            self.storage.zeros(self._count + 2, np.int64),
            self.storage.zeros(len(rows), np.int64),
        )
        kernels.group(rows, offsets, places)
        return offsets[:-1], places


def _edges(
    src: np.ndarray, dst: np.ndarray, closed: _Numbering, item_offsets: np.ndarray, vocabulary: Vocabulary
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Grouped by target. A face of one item is found by its hash, which is the XOR of the two ids."""
    storage, sources, targets = closed.storage, closed.rows_of(src), closed.rows_of(dst)
    offsets, places = closed.grouped(targets)
    lengths = np.subtract(item_offsets[1:], item_offsets[:-1], out=storage.zeros(len(offsets) - 1, np.int32))
    hashes = _Numbering(vocabulary.hashes.copy(), Storage())
    lower, faces = storage.zeros(len(src), np.int32), storage.zeros(len(src), np.int32)
    for block in blocks(len(src)):
        face = hashes.find(src[block] ^ dst[block], np.empty(block.stop - block.start, np.int32))
        face[lengths.take(targets[block]) - lengths.take(sources[block]) != 1] = WIDE
        lower[places[block]], faces[places[block]] = sources[block], face
    return offsets, lower, faces


def _confirm(is_sound: bool | np.bool_) -> None:
    if not is_sound:
        raise IntegrityError("The lattice's tables do not belong together. Mine or copy it again.")
