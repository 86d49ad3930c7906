"""Customers as Arrow batches, and choosing those that a range of classes needs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sparkfcil.baskets import BasketBlock, Tally
from sparkfcil.miner.arrays import narrowed
from sparkfcil.miner.encoding import counted
from sparkfcil.sequences.goal import Goal
from sparkfcil.visits import VisitBlock


@dataclass(frozen=True)
class CountedBlock:
    """Customers whose visits have no dropped or repeated item."""

    starts: np.ndarray
    offsets: np.ndarray
    codes: np.ndarray
    times: np.ndarray
    labels: pa.Array
    freq: np.ndarray  # of each label, in customers

    @classmethod
    def of(cls, block: VisitBlock, tally: Tally) -> tuple["CountedBlock", BasketBlock]:
        """Also gives each customer's items as one basket. The given block is used up."""
        visits, _ = counted(block.visits, tally)
        everything = BasketBlock(visits.offsets[block.starts], visits.codes.copy(), visits.labels)
        purchases, freq = counted(everything, Counter())
        codes = narrowed(visits.codes, len(visits.labels))
        return cls(block.starts, visits.offsets, codes, block.times, visits.labels, freq), purchases

    def batch(self) -> pa.RecordBatch:
        return pa.record_batch(
            {name: pa.ListArray.from_arrays([0, len(a)], a) for name, a in vars(self).items()}
        )

    @classmethod
    def from_batch(cls, batch: pa.RecordBatch) -> "CountedBlock":
        arrays = {name: batch[name].values for name in batch.schema.names}
        return cls(labels=arrays.pop("labels"), **{name: array.to_numpy() for name, array in arrays.items()})


def project(
    block: CountedBlock, goal: Goal, class_ranges: Iterable[tuple[int, int]]
) -> Iterator[pa.RecordBatch]:
    """For each range, the customers who have one of its items and the pattern's elements.

    A row holds one customer's `visits`, as lists of class numbers, and their `times` where those matter.
    """
    root = goal.root
    class_of_label = root.class_of_code[root.vocabulary.codes_of(block.labels)]
    class_freq = np.zeros(len(root.classes) + 1, np.int64)
    class_freq[class_of_label] = block.freq
    items = class_of_label[block.codes]
    # Gaps are measured on the times, so a visit with no frequent item needs no bit.
    items, offsets = items[items >= 0], _running_count(items >= 0)[block.offsets]
    is_filled = np.diff(offsets) > 0
    offsets, starts = np.append(offsets[:-1][is_filled], len(items)), _running_count(is_filled)[block.starts]
    visits = pa.ListArray.from_arrays(offsets, narrowed(items, len(root.classes)))
    columns = {"visits": pa.ListArray.from_arrays(starts, visits)}
    if goal.is_timed:
        columns["times"] = pa.ListArray.from_arrays(starts, block.times[is_filled])
    customers, is_eligible = pa.record_batch(columns), _have_elements(goal, starts, offsets, items)
    for first, last in class_ranges:
        is_in_class = np.diff(_running_count((first <= items) & (items < last))[offsets[starts]]) > 0
        checksum = root.checksum(root.classes[first:last], class_freq[first:last])
        yield customers.filter(is_eligible & is_in_class).replace_schema_metadata({"checksum": str(checksum)})


def _have_elements(goal: Goal, starts: np.ndarray, offsets: np.ndarray, items: np.ndarray) -> np.ndarray:
    """Which customers have the pattern's required items, element after element."""
    following = starts[:-1]
    for side in goal.pattern:
        if side is not None:
            held = np.diff(_running_count(np.isin(items, side.required))[offsets])
            fitting = np.append(np.flatnonzero(held == len(side.required)), len(held))
            following = fitting[np.searchsorted(fitting[:-1], following)] + 1
    return following <= starts[1:]


def _running_count(flags: np.ndarray) -> np.ndarray:
    counts = np.zeros(len(flags) + 1, np.int64)
    np.cumsum(flags, out=counts[1:])
    return counts
