"""A task's many small results as few large batches, with group columns, labels and names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.items import Vocabulary, codes_of_labels, item_hashes
from sparkfcil.miner.arrays import taken
from sparkfcil.miner.labelling import labelled

BATCH_ROWS = 1 << 17
# A small batch may pin a kernel's large buffers, so few are held as they come.
MOST_PINNED = 16
# Every batch carries the whole dictionary.
MOST_CODED_LABELS = 20_000

_NAMED = {
    "name": "item",
    "names": "items",
    "antecedent_names": "antecedent",
    "consequent_names": "consequent",
}

# A table's name, a group's number, and some rows of it with the task's codes for items.
Parts = Iterable[tuple[str, int, pa.RecordBatch]]


@dataclass(frozen=True)
class _GroupVocabulary(Vocabulary):
    """Its labels are the task's codes, so that an item is hashed and spelt out once for all groups."""

    known_hashes: np.ndarray | None = None

    @cached_property
    def hashes(self) -> np.ndarray:
        return np.asarray(self.known_hashes)


class TaskItems:
    """The items of all of a task's groups, sorted. `names` has the columns `item` and `name`."""

    def __init__(self, labels: pa.ChunkedArray, names: pa.Table | None) -> None:
        self.labels = pc.unique(labels).sort()
        self._hashes = item_hashes(self.labels)
        if names is not None:
            found = names["name"].take(pc.index_in(self.labels, value_set=names["item"])).combine_chunks()
            self.names = pc.coalesce(found, self.labels.cast(pa.string()))

    def codes_of(self, labels: pa.Array | pa.ChunkedArray) -> np.ndarray:
        return codes_of_labels(self.labels, labels)

    def vocabulary(self, codes: np.ndarray, freq: np.ndarray) -> Vocabulary:
        """Of one group. The codes must rise."""
        return _GroupVocabulary(pa.array(codes, pa.int32()), freq, None, self._hashes[codes])


def gathered(
    parts: Parts, items: TaskItems, values: pa.RecordBatch, schemas: dict[str, pa.Schema]
) -> Iterator[tuple[str, pa.RecordBatch]]:
    """`values` are the group columns by group number, with which all `schemas` start."""
    held: dict[str, _Held] = defaultdict(_Held)

    def finished(name: str) -> tuple[str, pa.RecordBatch]:
        numbers, batch = held.pop(name).joined()
        own = [_spelt(batch, column, items) for column in schemas[name].names[values.num_columns :]]
        return name, pa.record_batch([*taken(values, numbers).columns, *own], names=schemas[name].names)

    for name, group, batch in parts:
        if len(batch) and held[name].add(group, batch) >= BATCH_ROWS:
            yield finished(name)
    yield from map(finished, list(held))


class _Held:
    def __init__(self) -> None:
        self._groups: list[int] = []
        self._lengths: list[int] = []
        self._copies: list[pa.RecordBatch] = []
        self._pinned: list[pa.RecordBatch] = []
        self._rows = 0

    def add(self, group: int, batch: pa.RecordBatch) -> int:
        if len(self._pinned) == MOST_PINNED:
            self._copies.append(_concatenated(self._pinned))
            self._pinned = []
        self._pinned.append(batch)
        self._groups.append(group)
        self._lengths.append(len(batch))
        self._rows += len(batch)
        return self._rows

    def joined(self) -> tuple[np.ndarray, pa.RecordBatch]:
        return np.repeat(self._groups, self._lengths), _concatenated(self._copies + self._pinned)


def _concatenated(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    return pa.Table.from_batches(batches).combine_chunks().to_batches()[0]


def _spelt(batch: pa.RecordBatch, column: str, items: TaskItems) -> pa.Array:
    if column not in _NAMED and column not in _NAMED.values():
        return batch[column]
    codes, texts = (batch[_NAMED[column]], items.names) if column in _NAMED else (batch[column], items.labels)
    if not pa.types.is_list(codes.type):
        return taken(texts, codes)
    return labelled(codes, texts, keep_coded=column not in _NAMED and len(texts) <= MOST_CODED_LABELS)
