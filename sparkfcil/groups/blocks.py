"""Baskets with their groups, as they are kept in Spark and sent to tasks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sparkfcil.baskets import BasketBlock
from sparkfcil.groups.keys import runs
from sparkfcil.items import codes_of_labels
from sparkfcil.miner.arrays import narrowed, taken


@dataclass(frozen=True)
class GroupedBlock:
    """Free of dropped and repeated items."""

    baskets: BasketBlock
    groups: np.ndarray  # a number for each basket
    keys: pa.Array | None = None  # what the numbers stand for, until they are the job's own

    def batch(self) -> pa.RecordBatch:
        baskets, lengths = self.baskets, np.diff(self.baskets.offsets)
        arrays = {
            "lengths": narrowed(lengths, lengths.max()),
            "codes": narrowed(baskets.codes, len(baskets.labels)),
            "labels": baskets.labels,
            "weights": baskets.weights,
            "groups": narrowed(self.groups, self.groups.max()),
            "keys": self.keys,
        }
        lists = {
            name: pa.ListArray.from_arrays([0, len(a)], a) for name, a in arrays.items() if a is not None
        }
        return pa.record_batch(lists)

    @classmethod
    def of(cls, batch: pa.RecordBatch) -> "GroupedBlock":
        arrays = {name: batch[name].values for name in batch.schema.names}
        offsets = np.append(0, np.cumsum(arrays["lengths"].to_numpy(), dtype=np.int64))
        weights = arrays["weights"].to_numpy() if "weights" in arrays else None
        baskets = BasketBlock(offsets, arrays["codes"].to_numpy(), arrays["labels"], weights)
        return cls(baskets, arrays["groups"].to_numpy(), arrays.get("keys"))

    def divided(self, keys: pa.Array, part_of: np.ndarray) -> Iterator[tuple[int, "GroupedBlock"]]:
        """Numbered by `keys`, and divided by each group's part. Those of part -1 are left out."""
        groups = codes_of_labels(keys, self.keys)[self.groups]
        parts = np.append(part_of, -1)[groups]
        order = np.flatnonzero(parts >= 0)
        order = order[np.argsort(narrowed(parts[order], part_of.max(initial=0)), kind="stable")]
        for part, run in runs(parts[order]):
            yield part, GroupedBlock(with_own_labels(chosen(self.baskets, order[run])), groups[order[run]])


def chosen(block: BasketBlock, baskets: np.ndarray) -> BasketBlock:
    lists = taken(pa.LargeListArray.from_arrays(block.offsets, block.codes), baskets)
    weights = None if block.weights is None else block.weights[baskets]
    return BasketBlock(lists.offsets.to_numpy(), lists.values.to_numpy(), block.labels, weights)


def sliced(block: BasketBlock, baskets: slice) -> BasketBlock:
    offsets = block.offsets[baskets.start : baskets.stop + 1]
    weights = None if block.weights is None else block.weights[baskets]
    return BasketBlock(offsets - offsets[0], block.codes[offsets[0] : offsets[-1]], block.labels, weights)


def with_own_labels(block: BasketBlock) -> BasketBlock:
    """Without the labels that no basket uses. The others keep their order, and the codes are a new array."""
    if len(block.labels) < 16 * len(block.codes):
        is_used = np.zeros(len(block.labels), bool)
        is_used[block.codes] = True
        used = np.flatnonzero(is_used)
    else:
        used = np.unique(block.codes)
    new_code = np.empty(len(block.labels), np.int32)
    new_code[used] = np.arange(len(used))
    return BasketBlock(block.offsets, new_code[block.codes], taken(block.labels, used), block.weights)
